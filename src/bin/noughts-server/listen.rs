//! Opens the server's ports, and tells the host how to reach them.

use std::net::{IpAddr, SocketAddr};

use noughts::{
    cli::{Address, Failure, explain_listen_error},
    net::{
        SecretKey,
        io::{ServerSocket, outward_addresses},
    },
    server::runtime::metrics,
};
use tracing::info;

/// Needs a runtime.
pub fn for_players(address: &Address) -> Result<(ServerSocket, SocketAddr), Failure> {
    let at = address.resolve_local()?;
    let socket = match at {
        Some(at) => ServerSocket::bind_to(at),
        None => ServerSocket::bind(None, address.port),
    };
    let bound = socket.and_then(|socket| socket.address().map(|bound| (socket, bound)));
    bound.map_err(|error| Failure::other(explain_listen_error(&error, "UDP", at, address.port)))
}

/// Call it outside any runtime.
pub fn for_metrics(at: SocketAddr) -> Result<SocketAddr, Failure> {
    metrics::serve(at).map_err(|error| {
        let why = explain_listen_error(&error, "TCP", Some(at), at.port());
        Failure::other(format!("cannot serve metrics on {at}: {why}"))
    })
}

/// `keeping` completes the sentence "keeping …".
pub fn announce(
    bound: SocketAddr,
    metrics_at: Option<SocketAddr>,
    identity: &SecretKey,
    keeping: &str,
) {
    info!("listening on {bound}");
    info!("server key {}", identity.public());
    let (addresses, port) = (outward_addresses(bound.ip()), bound.port());
    if addresses.is_empty() {
        info!("only this machine can reach it: noughts-client NAME {port}");
    }
    for ip in addresses {
        match ip {
            // A zone means something only on the machine that uses it, so ours would be no help.
            IpAddr::V6(ip) if ip.is_unicast_link_local() => info!(
                "a friend on this link can join with: noughts-client NAME {ip}%THEIR_INTERFACE {port}"
            ),
            _ => info!("a friend can join with: noughts-client NAME {ip} {port}"),
        }
    }
    info!("keeping {keeping}");
    if let Some(at) = metrics_at {
        info!("serving metrics on {at}");
    }
}
