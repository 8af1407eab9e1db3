//! Where the database is, and how to connect to it.

use std::{path::PathBuf, str::FromStr};

use percent_encoding::percent_decode_str;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    error::DatabaseError,
    tls::{self, Verification},
};

/// It has no `Debug` or `Display`, since it holds a password.
#[derive(Clone)]
pub struct DatabaseUrl {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl DatabaseUrl {
    /// Its first host and port, for a person.
    pub fn place(&self) -> String {
        let port = self.config.get_ports().first().copied().unwrap_or(5432);
        match self.config.get_hosts().first() {
            Some(Host::Tcp(host)) => format!("{host} port {port}"),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => format!("{} port {port}", folder.display()),
            None => format!("port {port}"),
        }
    }
}

/// `sslmode` and `sslrootcert` mean what they do to `psql`. tokio-postgres reads all the rest.
impl FromStr for DatabaseUrl {
    type Err = DatabaseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ESCAPES: &str = "is malformed (in a password, @ is %40, % is %25 and a space is %20)";
        let text = text.trim();
        if !["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme)) {
            return Err(DatabaseError::Url("does not begin with postgres://"));
        }
        // Otherwise the end of a password would be taken for the host, and be shown in an error.
        let has_it_in_query =
            text.split_once('@').is_some_and(|(before, _)| before.contains("password="));
        if has_it_in_query || text.matches('@').count() > 1 {
            return Err(DatabaseError::Url(ESCAPES));
        }
        let host_start = text.find('@').unwrap_or(0);
        let query_start = text[host_start..].find('?').map_or(text.len(), |at| host_start + at);
        let (base, query) = text.split_at(query_start);
        let (mut mode, mut roots, mut others) = ("prefer", None, Vec::new());
        for parameter in query.split(['?', '&']).filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = value,
                Some(("sslrootcert", value)) => {
                    roots = Some(PathBuf::from(&*percent_decode_str(value).decode_utf8_lossy()));
                }
                _ => others.push(parameter),
            }
        }
        if roots.take_if(|path| path.as_os_str() == "system").is_some() {
            mode = "verify-full";
        }
        let (mode, verification) = interpret_mode(mode, roots.is_some())?;
        let mut config: Config = format!("{base}?{}", others.join("&")).parse().map_err(|_| {
            DatabaseError::Url("is malformed, or has a parameter that is not supported")
        })?;
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            return Err(DatabaseError::Url("names no host"));
        }
        config.ssl_mode(mode).application_name("noughts");
        Ok(Self { config, tls: tls::connector(verification, roots.as_deref())? })
    }
}

fn interpret_mode(mode: &str, has_roots: bool) -> Result<(SslMode, Verification), DatabaseError> {
    Ok(match mode {
        "disable" => (SslMode::Disable, Verification::None),
        "allow" | "prefer" => (SslMode::Prefer, Verification::None),
        "require" if !has_roots => (SslMode::Require, Verification::None),
        "require" | "verify-ca" if has_roots => (SslMode::Require, Verification::Authority),
        // Any web site has a certificate from one of the system's authorities.
        "verify-ca" => {
            return Err(DatabaseError::Url("has sslmode=verify-ca, which needs sslrootcert=FILE"));
        }
        "verify-full" => (SslMode::Require, Verification::AuthorityAndHost),
        _ => {
            let choices = "has an sslmode other than disable, allow, prefer, require, verify-ca and verify-full";
            return Err(DatabaseError::Url(choices));
        }
    })
}
