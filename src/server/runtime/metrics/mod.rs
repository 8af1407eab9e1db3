//! The server's figures, for Prometheus.

mod endpoint;
mod page;

use std::{io, net::SocketAddr, sync::OnceLock, thread};

use tokio::{net::TcpListener, runtime, sync::watch};

use self::page::Page;
use crate::{net::io::listen_for_tcp, server::Stats};

/// Set once metrics are being served.
static LATEST: OnceLock<watch::Sender<Page>> = OnceLock::new();

/// Serves on a thread of its own, so that no scrape can delay a game. Call it outside any runtime.
/// Returns the address that it bound.
pub fn serve(address: SocketAddr) -> io::Result<SocketAddr> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = runtime.block_on(async { TcpListener::from_std(listen_for_tcp(address)?) })?;
    let bound = listener.local_addr()?;
    let latest = LATEST.get_or_init(watch::Sender::default).subscribe();
    thread::Builder::new().spawn(move || runtime.block_on(endpoint::run(listener, latest)))?;
    Ok(bound)
}

/// `load` is the share of the time that the server's thread was working.
pub(super) fn publish(stats: &Stats, load: f64) {
    if let Some(latest) = LATEST.get() {
        latest.send_replace(Page { stats: stats.clone(), load });
    }
}
