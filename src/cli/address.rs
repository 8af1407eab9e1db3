//! A host and a port, in any of the ways that people write them.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs},
};

use unicode_normalization::UnicodeNormalization;

use super::Failure;

pub const DEFAULT_PORT: u16 = 5555;
/// The most addresses of one name that are dialled.
const MAX_ADDRESSES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub host: Option<String>,
    pub port: u16,
}

impl Address {
    /// `HOST PORT`, `PORT HOST`, `HOST:PORT`, `[::1]:5555`, `::1 5555`, a lone host, a lone port or
    /// nothing.
    pub fn parse(words: &[String]) -> Result<Self, Failure> {
        Self::parse_with_default_port(words, DEFAULT_PORT)
    }

    pub fn parse_with_default_port(words: &[String], default_port: u16) -> Result<Self, Failure> {
        // NFKC turns the full-width digits of an East Asian keyboard into ASCII.
        let text: String = words.join(" ").nfkc().collect();
        let bad = |why: &str| Failure::usage(format!("{text:?} is not an address: {why}"));
        let (mut hosts, mut ports) = (Vec::new(), Vec::new());
        for word in text.split_whitespace() {
            let (host, port) = split_host_and_port(word);
            hosts.extend(host);
            ports.extend(port);
        }
        if hosts.len() > 1 || ports.len() > 1 || !hosts.iter().all(|host| is_host(host)) {
            return Err(bad("give one host and one port, as in 192.168.1.7 5555"));
        }
        let port = ports.pop().map_or(Ok(default_port), str::parse);
        let port = port.map_err(|_| bad("a port is a number up to 65535"))?;
        Ok(Self { host: hosts.pop().map(String::from), port })
    }

    /// Every address of the host, which is `localhost` if none was given.
    pub fn resolve(&self) -> Result<Vec<SocketAddr>, Failure> {
        let host = self.host.as_deref().unwrap_or("localhost");
        // Both families, whatever the hosts file says, since the server may have bound either.
        if host.eq_ignore_ascii_case("localhost") {
            let loopback: [IpAddr; 2] = [[127, 0, 0, 1].into(), Ipv6Addr::LOCALHOST.into()];
            return Ok(loopback.map(|ip| (ip, self.port).into()).into());
        }
        let found = (host, self.port).to_socket_addrs().into_iter().flatten();
        let mut addresses: Vec<SocketAddr> = found.take(MAX_ADDRESSES).collect();
        addresses.iter_mut().for_each(|address| address.set_ip(address.ip().to_canonical()));
        if addresses.is_empty() {
            return Err(Failure::other(match host.split_once('%') {
                Some((_, zone)) => format!("this machine has no interface {zone}; check its name"),
                None => format!("cannot find the host {host}; check its spelling"),
            }));
        }
        Ok(addresses)
    }

    /// Where a server is to listen. `None` means on every address.
    pub fn resolve_local(&self) -> Result<Option<SocketAddr>, Failure> {
        self.host.as_ref().map(|_| Ok(self.resolve()?[0])).transpose()
    }

    /// As [`Self::resolve`], for a program that is going to dial.
    pub fn resolve_server(&self) -> Result<Vec<SocketAddr>, Failure> {
        if self.port == 0 {
            return Err(Failure::usage(
                "port 0 cannot be dialled; give the port that the server logged",
            ));
        }
        self.resolve()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.host.as_deref().unwrap_or("localhost"), self.port)
    }
}

/// One word as a host, a port, or both.
fn split_host_and_port(word: &str) -> (Option<&str>, Option<&str>) {
    if word.bytes().all(|byte| byte.is_ascii_digit()) {
        return (None, Some(word));
    }
    if let Some((host, rest)) = word.strip_prefix('[').and_then(|word| word.split_once(']')) {
        // Anything but `:PORT` after the bracket becomes an empty port, which is then refused.
        let port = (!rest.is_empty()).then(|| rest.strip_prefix(':').unwrap_or(""));
        return (Some(host), port);
    }
    match word.split_once(':') {
        Some((host, port)) if !port.contains(':') => {
            ((!host.is_empty()).then_some(host), Some(port))
        }
        // With several colons it is a bare IPv6 address.
        _ => (Some(word), None),
    }
}

/// An IP address, perhaps with a zone as in `fe80::1%eth0`, or a name. A name needs a letter, so
/// that a mistyped `192.168.1` is not taken for one.
fn is_host(host: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "-._".contains(c));
    match host.split_once('%') {
        Some((ip, zone)) => ip.parse::<Ipv6Addr>().is_ok() && is_name(zone),
        None => {
            host.parse::<IpAddr>().is_ok() || (is_name(host) && host.contains(char::is_alphabetic))
        }
    }
}
