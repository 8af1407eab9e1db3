//! Where the gateway is, as players know it, and who is calling it.

use std::{
    fmt::Write,
    net::{IpAddr, SocketAddr},
    str::FromStr,
};

use axum::http::{
    HeaderMap, Uri,
    header::{COOKIE, HOST, ORIGIN},
    uri::Authority,
};

use crate::{
    net::{Path, SecretKey, io::outward_addresses},
    protocol::Name,
};

const KEY_COOKIE: &str = "noughts_key";
/// The longest that browsers allow. Each visit starts it again.
const KEY_LIFETIME_SECONDS: u32 = 400 * 24 * 60 * 60;

/// As a browser writes it in `Origin`: lower case, with no path and no default port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(String);

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const SHAPE: &str = "a URL is like https://games.example.org or http://192.168.1.7:8080";
        let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| SHAPE)?;
        let (scheme, default_port) = match uri.scheme_str() {
            Some("http") => ("http", ":80"),
            Some("https") => ("https", ":443"),
            _ => return Err(SHAPE),
        };
        let authority = uri.authority().filter(|at| is_host_and_port(at)).ok_or(SHAPE)?.as_str();
        if uri.path() != "/" || uri.query().is_some() {
            return Err("the pages must be at the root of their site, so give a URL with no path");
        }
        Ok(Self(format!("{scheme}://{}", authority.trim_end_matches(default_port))))
    }
}

fn is_host_and_port(authority: &Authority) -> bool {
    let is_bare = authority.as_str() == authority.host();
    let has_port = authority.port_u16().is_some() && !authority.as_str().contains('@');
    !authority.host().is_empty() && (is_bare || has_port)
}

pub(super) struct Site {
    bound: SocketAddr,
    public_url: Option<PublicUrl>,
    proxies: Vec<IpAddr>,
}

impl Site {
    pub(super) fn new(
        bound: SocketAddr,
        public_url: Option<PublicUrl>,
        proxies: Vec<IpAddr>,
    ) -> Self {
        Self { bound, public_url, proxies }
    }

    /// The address to hand to others. The one by which `request` came serves, unless that is
    /// `localhost`, as on the teacher's own laptop.
    pub(super) fn url(&self, request: Option<&HeaderMap>) -> String {
        if let Some(PublicUrl(url)) = &self.public_url {
            return url.clone();
        }
        if let Some(host) = request.and_then(host).filter(|host| !is_this_machine(host)) {
            return format!("http://{host}");
        }
        match outward_addresses(self.bound.ip()).first() {
            Some(&ip) => format!("http://{}", SocketAddr::new(ip, self.bound.port())),
            None if self.bound.ip().is_loopback() => format!("http://{}", self.bound),
            None => format!("http://localhost:{}", self.bound.port()),
        }
    }

    /// Whether one of our own pages has made the request. Any other site's could play as its visitor.
    pub(super) fn is_own_origin(&self, request: &HeaderMap) -> bool {
        let Some(origin) = request.get(ORIGIN).and_then(|origin| origin.to_str().ok()) else {
            return false;
        };
        let authority = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        self.public_url.as_ref().is_some_and(|PublicUrl(url)| url == origin)
            || host(request).zip(authority).is_some_and(|(host, authority)| host == authority)
    }

    pub(super) fn is_proxy(&self, peer: IpAddr) -> bool {
        self.proxies.contains(&peer)
    }

    /// Each proxy adds its own caller at the end of `X-Forwarded-For`. What comes before the last of
    /// those, the browser may have written itself.
    pub(super) fn browser_address(&self, peer: IpAddr, request: &HeaderMap) -> IpAddr {
        let lines = request.get_all("x-forwarded-for").into_iter().rev();
        // Split as bytes, or one that is not ASCII in the browser's part would hide the proxy's part too.
        let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut hops =
            hops.map_while(|hop| str::from_utf8(hop).ok()?.trim().parse::<IpAddr>().ok());
        let mut address = peer;
        while self.is_proxy(address)
            && let Some(caller) = hops.next()
        {
            address = caller.to_canonical();
        }
        address
    }

    /// `Lax`, since with `Strict` a link from another site would come without the key, and be given
    /// a new one in its place.
    pub(super) fn key_cookie(&self, key: &SecretKey, request: &HeaderMap) -> String {
        let secure_host = self.public_url.as_ref().and_then(|url| url.0.strip_prefix("https://"));
        let is_secure = host(request).zip(secure_host).is_some_and(|(host, secure)| host == secure);
        format!(
            "{KEY_COOKIE}={}; Max-Age={KEY_LIFETIME_SECONDS}; Path=/; HttpOnly; SameSite=Lax{}",
            hex::encode(key.0),
            if is_secure { "; Secure" } else { "" }
        )
    }
}

/// The player's key, from their cookie.
pub(super) fn key(request: &HeaderMap) -> Option<SecretKey> {
    // Another site on the same host may have set a cookie that is not ASCII.
    let lines = request.get_all(COOKIE).into_iter();
    let cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies
        .filter_map(|cookie| str::from_utf8(cookie).ok())
        .find_map(|cookie| cookie.trim().strip_prefix(KEY_COOKIE)?.strip_prefix('=')?.parse().ok())
}

/// What limits by address count it under.
pub(super) fn origin_of(address: IpAddr) -> IpAddr {
    Path::from(SocketAddr::new(address, 0)).origin()
}

/// Escaped as JavaScript's `encodeURIComponent` would, but for a few more marks.
pub(super) fn room_path(code: &Name) -> String {
    let mut path = String::from("/room/");
    for byte in code.shown().bytes() {
        match byte {
            b'-' | b'_' | b'.' => path.push(byte.into()),
            _ if byte.is_ascii_alphanumeric() => path.push(byte.into()),
            _ => write!(path, "%{byte:02X}").expect("a string takes any text"),
        }
    }
    // A browser takes `.` and `..` for folders, escaped or not. A code is trimmed when it is read.
    if matches!(&**code.shown(), "." | "..") {
        path.push_str("%20");
    }
    path
}

fn host(request: &HeaderMap) -> Option<Authority> {
    request.get(HOST)?.to_str().ok()?.parse().ok().filter(is_host_and_port)
}

fn is_this_machine(authority: &Authority) -> bool {
    match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || ip.is_unspecified(),
        Err(_) => authority.host().eq_ignore_ascii_case("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use axum::http::{HeaderName, HeaderValue};

    use super::*;

    fn site(public_url: Option<&str>) -> Site {
        let public_url = public_url.map(|url| url.parse().unwrap());
        Site::new(([192, 0, 2, 7], 8080).into(), public_url, vec![[10, 0, 0, 1].into()])
    }

    fn request(headers: &[(&'static str, &str)]) -> HeaderMap {
        let header = |&(name, value): &(&'static str, &str)| {
            (HeaderName::from_static(name), HeaderValue::from_bytes(value.as_bytes()).unwrap())
        };
        headers.iter().map(header).collect()
    }

    #[test]
    fn a_public_url_is_kept_as_browsers_write_an_origin() {
        let parse = |text: &str| text.parse().map(|PublicUrl(url)| url);
        assert_eq!(parse(" HTTPS://Example.org:443/").unwrap(), "https://example.org");
        assert_eq!(parse("http://[::1]:8080").unwrap(), "http://[::1]:8080");
        for bad in ["example.org", "ftp://a", "https://a/b", "http://a@b", "http://a:99999", ""] {
            assert!(parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_our_own_pages_may_open_a_socket() {
        let site = site(Some("https://example.org"));
        let allows =
            |origin| site.is_own_origin(&request(&[("host", "pi:80"), ("origin", origin)]));
        assert!(allows("http://pi:80") && allows("https://example.org"));
        for foreign in ["http://pi:81", "http://example.org", "https://example.org.test", "null"] {
            assert!(!allows(foreign), "{foreign}");
        }
        assert!(!site.is_own_origin(&request(&[("host", "pi:80")])));
    }

    #[test]
    fn a_forwarded_address_is_believed_only_as_far_as_named_proxies_vouch_for_it() {
        let address = |peer: &str, forwarded| {
            let request = request(&[("x-forwarded-for", forwarded)]);
            site(None).browser_address(peer.parse().unwrap(), &request).to_string()
        };
        assert_eq!(address("192.0.2.9", "192.0.2.1"), "192.0.2.9");
        assert_eq!(address("10.0.0.1", "192.0.2.1, 192.0.2.2"), "192.0.2.2");
        assert_eq!(address("10.0.0.1", "192.0.2.1, 10.0.0.1"), "192.0.2.1");
        assert_eq!(address("10.0.0.1", "192.0.2.1, unknown"), "10.0.0.1");
    }

    #[test]
    fn a_projector_on_the_server_itself_shows_an_address_that_others_can_reach() {
        let shown = |host| site(None).url(Some(&request(&[("host", host)])));
        assert_eq!(shown("pi.local:8080"), "http://pi.local:8080");
        for host in ["localhost:8080", "127.0.0.1:8080", "[::1]:8080", "[::]:8080"] {
            assert_eq!(shown(host), "http://192.0.2.7:8080");
        }
    }

    #[test]
    fn a_room_s_path_is_one_that_a_browser_leaves_as_it_is() {
        let paths = ["a.b", "é/?", ".", "..", "..."].map(|code| room_path(&code.parse().unwrap()));
        assert_eq!(
            paths,
            ["/room/a.b", "/room/%C3%A9%2F%3F", "/room/.%20", "/room/..%20", "/room/..."]
        );
    }

    #[test]
    fn the_key_is_found_among_other_sites_cookies() {
        let cookie = site(None).key_cookie(&SecretKey([7; 32]), &HeaderMap::new());
        let line = format!("a=é; {}; b=c", cookie.split(';').next().unwrap());
        assert_eq!(key(&request(&[("cookie", &line)])).map(|key| key.0), Some([7; 32]));
        assert!(key(&request(&[("cookie", "noughts_key=07")])).is_none());
    }
}
