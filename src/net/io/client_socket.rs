use std::{io, net::SocketAddr};

use rand::RngExt;
use socket2::SockRef;
use tokio::net::UdpSocket;

use crate::{
    net::{
        MAX_DATAGRAM,
        link::{Link, Profile},
    },
    time::{Time, earliest},
};

/// The most datagrams read before timers and input get their turn.
const BATCH: usize = 256;

/// One socket for both families, behind an impaired link if one was asked for.
pub struct ClientSocket {
    socket: UdpSocket,
    dual_stack: bool,
    impaired: Option<Box<Impaired>>,
}

struct Impaired {
    outward: Link<SocketAddr>,
    inward: Link<SocketAddr>,
}

impl ClientSocket {
    /// Needs a tokio runtime.
    pub fn open(profile: Option<Profile>) -> io::Result<Self> {
        let socket = UdpSocket::from_std(super::open_everywhere(0)?.into())?;
        let link = |profile| Link::new(profile, super::entropy().random());
        let impaired = profile.map(|p| Box::new(Impaired { outward: link(p), inward: link(p) }));
        Ok(Self { dual_stack: socket.local_addr()?.is_ipv6(), socket, impaired })
    }

    pub async fn readable(&self) {
        // This fails only while the runtime shuts down.
        let _ = self.socket.readable().await;
    }

    /// Hands over what has arrived by `now`.
    pub fn receive(&mut self, now: Time, mut handle: impl FnMut(SocketAddr, &mut [u8])) {
        // One byte over, so that a datagram that is too long still looks it.
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..BATCH {
            let (length, mut from) = match self.socket.try_recv_from(&mut buffer) {
                Ok(received) => received,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // An ICMP error for something sent earlier, which is only loss.
                Err(_) => continue,
            };
            from.set_ip(from.ip().to_canonical());
            match &mut self.impaired {
                Some(links) => links.inward.send(now, from, &buffer[..length]),
                None => handle(from, &mut buffer[..length]),
            }
        }
        while let Some((from, mut bytes)) =
            self.impaired.as_mut().and_then(|links| links.inward.poll_arrival(now))
        {
            handle(from, &mut bytes);
        }
    }

    pub fn send(&mut self, now: Time, to: SocketAddr, datagram: &[u8]) {
        match &mut self.impaired {
            Some(links) => links.outward.send(now, to, datagram),
            None => self.transmit(to, datagram),
        }
    }

    /// Sends what the impaired link has held long enough, and returns whether it holds no more.
    pub fn flush(&mut self, now: Time) -> bool {
        while let Some((to, bytes)) =
            self.impaired.as_mut().and_then(|links| links.outward.poll_arrival(now))
        {
            self.transmit(to, &bytes);
        }
        self.impaired.as_ref().is_none_or(|links| links.outward.poll_timeout().is_none())
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let links = self.impaired.as_ref()?;
        earliest([links.outward.poll_timeout(), links.inward.poll_timeout()])
    }

    /// A datagram that cannot be sent is lost, like any other.
    fn transmit(&self, mut to: SocketAddr, datagram: &[u8]) {
        if let (SocketAddr::V4(v4), true) = (to, self.dual_stack) {
            to.set_ip(v4.ip().to_ipv6_mapped().into());
        }
        let _ = SockRef::from(&self.socket).send_to(datagram, &to.into());
    }
}
