use std::{
    io::{self, IoSliceMut},
    net::{IpAddr, SocketAddr},
};

use quinn_udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};
use tokio::{io::Interest, net::UdpSocket};

use crate::net::Path;

/// The kernel may hand over many datagrams from one sender as one, up to this size.
const BUFFER: usize = 64 * 1024;
/// Asked for, to ride out bursts. The kernel may grant less.
const KERNEL_BUFFER: usize = 8 << 20;

/// Receives in batches, and answers from the address that was dialled.
pub struct ServerSocket {
    socket: UdpSocket,
    state: UdpSocketState,
    buffer: Box<[u8]>,
    /// Whether the socket has several addresses to choose a source from.
    wildcard: bool,
}

impl ServerSocket {
    /// Binds to `ip`, or to every address with none. Needs a tokio runtime.
    pub fn bind(ip: Option<IpAddr>, port: u16) -> io::Result<Self> {
        let socket = match ip {
            Some(ip) => super::open((ip, port).into())?,
            None => super::open_everywhere(port)?,
        };
        // A refusal leaves the default size, which serves all but the largest crowds.
        let _ = socket.set_recv_buffer_size(KERNEL_BUFFER);
        let _ = socket.set_send_buffer_size(KERNEL_BUFFER);
        let socket = UdpSocket::from_std(socket.into())?;
        Ok(Self {
            state: UdpSocketState::new((&socket).into())?,
            socket,
            buffer: vec![0; BUFFER * BATCH_SIZE].into(),
            wildcard: ip.is_none_or(|ip| ip.is_unspecified()),
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub async fn readable(&self) {
        // This fails only while the runtime shuts down.
        let _ = self.socket.readable().await;
    }

    /// Hands over one batch of what is waiting. Returns whether there may be more.
    pub fn receive(&mut self, mut handle: impl FnMut(Path, &mut [u8])) -> bool {
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let mut chunks = self.buffer.chunks_mut(BUFFER);
        let mut slices: [IoSliceMut; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(chunks.next().unwrap_or_default()));
        // Asks the kernel, not tokio, whose idea of readiness is stale after a stall.
        let count = match self.state.recv((&self.socket).into(), &mut slices, &mut metas) {
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            // An ICMP error for something sent earlier, which is only loss.
            Err(_) => return true,
        };
        for (meta, slice) in metas.iter().zip(&mut slices).take(count) {
            let path = Path { remote: meta.addr, local: meta.dst_ip.filter(|_| self.wildcard) };
            slice[..meta.len].chunks_mut(meta.stride.max(1)).for_each(|bytes| handle(path, bytes));
        }
        if count < BATCH_SIZE {
            // Tells tokio that the socket is drained, so that `readable` waits again.
            let drained = || Err::<(), _>(io::ErrorKind::WouldBlock.into());
            let _ = self.socket.try_io(Interest::READABLE, drained);
        }
        count == BATCH_SIZE
    }

    /// A datagram that cannot be sent is lost, like any other.
    pub fn send(&self, path: Path, contents: &[u8]) {
        let transmit = Transmit {
            destination: path.remote,
            ecn: None,
            contents,
            segment_size: None,
            src_ip: path.local,
        };
        let _ = self.state.try_send((&self.socket).into(), &transmit);
    }
}
