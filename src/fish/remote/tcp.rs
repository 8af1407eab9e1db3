//! Opening the sockets.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use tokio::{
    net::{TcpListener, TcpStream},
    time::{Instant, sleep, timeout},
};

use crate::{
    net::io::listen_for_tcp,
    time::{ms, secs},
};

const RETRY_INTERVAL: Duration = ms(100);
/// How long one address has to answer. It leaves TCP time to repeat a lost first packet.
const CONNECT_TIME: Duration = secs(2);

/// Every address of both families, or of IPv4 alone on a host without IPv6.
pub fn listen_everywhere(port: u16) -> io::Result<TcpListener> {
    listen((Ipv6Addr::UNSPECIFIED, port).into()).or_else(|error| match error.kind() {
        io::ErrorKind::AddrInUse => Err(error),
        _ => listen((Ipv4Addr::UNSPECIFIED, port).into()),
    })
}

/// Needs a tokio runtime.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    TcpListener::from_std(listen_for_tcp(address)?)
}

/// Connects to the first of `addresses` that answers, and tries them all again until `patience` has
/// passed. The error is that of the last attempt.
pub async fn dial(addresses: &[SocketAddr], patience: Duration) -> io::Result<TcpStream> {
    let deadline = Instant::now() + patience;
    let mut last_error = io::ErrorKind::AddrNotAvailable.into();
    loop {
        for &address in addresses {
            match connect(address).await {
                Ok(stream) => return Ok(stream),
                Err(error) => last_error = error,
            }
        }
        if Instant::now() >= deadline {
            return Err(last_error);
        }
        sleep(RETRY_INTERVAL).await;
    }
}

async fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let attempt = timeout(CONNECT_TIME, TcpStream::connect(address)).await;
    let stream = attempt.map_err(|_| io::ErrorKind::TimedOut)??;
    // With no server there, the kernel may pick the dialled port as ours and connect us to ourselves.
    if stream.local_addr()? == address {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_nodelay(true)?;
    Ok(stream)
}
