//! The client's end: keeps a connection to one server, dialling again whenever it has none.

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use bytes::Bytes;
use tracing::trace;

use super::{
    Counters, Event, PublicKey, Quality, Rng, SILENCE, SecretKey, Strain,
    connection::Connection,
    handshake::Attempt,
    packet::{Body, Packet},
};
use crate::time::{Time, earliest, ms};

/// Keeps a server that closes every connection at once from being dialled in a tight loop.
const REDIAL_WAIT: Duration = ms(150);
/// Lets a few probes of a silent connection go first, since it may only have been a blip.
const OTHER_ADDRESS_WAIT: Duration = ms(1500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DialerEvent {
    /// A new connection stands. Whatever an earlier one had not delivered is gone.
    Connected,
    /// `Silent` and `Heard` describe the server, across connections and before the first.
    Connection(Event),
    Refused(Refusal),
}

/// Why a handshake failed. The dialer keeps trying after `Busy` and stops after the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Busy,
    Version { oldest: u16, newest: u16 },
    WrongKey(PublicKey),
}

pub struct Dialer {
    rng: Rng,
    identity: SecretKey,
    server_key: Option<PublicKey>,
    addresses: Vec<SocketAddr>,
    current: Option<(Connection, SocketAddr)>,
    attempt: Option<Attempt>,
    /// When the server last showed a sign of life, unless it has since been reported silent.
    heard_at: Option<Time>,
    /// How many steps of a handshake have counted as such signs. One that keeps starting again is none.
    steps: u8,
    stopped: bool,
    outgoing: VecDeque<(SocketAddr, Packet)>,
    events: VecDeque<DialerEvent>,
    counters: Counters,
}

impl Dialer {
    /// Dials all of `addresses` and keeps the first to answer. With a `server_key`, refuses any other.
    pub fn new(
        now: Time,
        identity: SecretKey,
        addresses: Vec<SocketAddr>,
        server_key: Option<PublicKey>,
        mut rng: Rng,
    ) -> Self {
        Self {
            attempt: Some(Attempt::new(now, &identity, &mut rng)),
            rng,
            identity,
            server_key,
            addresses,
            current: None,
            heard_at: Some(now),
            steps: 0,
            stopped: false,
            outgoing: VecDeque::new(),
            events: VecDeque::new(),
            counters: Counters::default(),
        }
    }

    pub fn quality(&self) -> Option<Quality> {
        self.current.as_ref()?.0.quality()
    }

    /// How many messages await an ack.
    pub fn queued(&self) -> usize {
        self.current.as_ref().map_or(0, |(connection, _)| connection.queued())
    }

    /// Queues a message on the current connection. With none, it is dropped.
    pub fn send(&mut self, now: Time, message: Bytes) {
        let mut closed = None;
        if let Some((connection, _)) = &mut self.current {
            connection.send(now, message, |event| closed = Some(event));
        }
        self.relay(now, closed);
    }

    /// Says goodbye and stops dialling.
    pub fn close(&mut self, now: Time, reason: Bytes) {
        self.stopped = true;
        self.attempt = None;
        self.outgoing.clear();
        if let Some((connection, _)) = &mut self.current {
            connection.close(now, reason);
        }
    }

    /// Whether the dialer has stopped and has nothing more to send.
    pub fn is_done(&self) -> bool {
        self.stopped && self.current.as_ref().is_none_or(|(connection, _)| connection.is_done())
    }

    pub fn handle_datagram(&mut self, now: Time, from: SocketAddr, datagram: &mut [u8]) {
        let Some(Packet { id, body }) = Packet::decode(datagram) else { return };
        if !matches!(body, Body::Sealed { .. }) {
            trace!(%from, ?body, "received");
        }
        if self.attempt.as_ref().is_some_and(|attempt| attempt.id == id) {
            return self.handle_handshake(now, from, body, datagram);
        }
        let Some((connection, _)) = self.current.as_mut().filter(|(c, _)| c.id == id) else {
            return;
        };
        match body {
            Body::Sealed { number } => {
                let mut events = Vec::new();
                let emit = |event| events.push(event);
                let accepted = connection.handle_packet(
                    now,
                    number,
                    datagram,
                    Strain::Light,
                    &mut self.counters,
                    emit,
                );
                if accepted.is_some() && connection.is_open() {
                    // The server still has this connection, so any notice to the contrary was false.
                    self.attempt = None;
                    self.hear(now);
                }
                self.relay(now, events);
            }
            Body::Unknown if self.stopped => self.current = None,
            // Anyone on the path could forge this, so the old connection stays until a new one stands.
            Body::Unknown if self.attempt.is_none() => self.dial(now),
            _ => {}
        }
    }

    fn handle_handshake(&mut self, now: Time, from: SocketAddr, body: Body, datagram: &mut [u8]) {
        let Some(attempt) = &mut self.attempt else { return };
        let mut progress = false;
        match body {
            Body::Cookie(cookie) => {
                // An answer from elsewhere is another address of a host that we dialled once only.
                let dialled = self.addresses.iter().find(|&&address| address == from);
                let Some(&address) = dialled.or(self.addresses.first()) else { return };
                progress = attempt.handle_cookie(now, address, cookie);
            }
            Body::Welcome(welcome) => match attempt.handle_welcome(now, &welcome) {
                Some(key) if self.server_key.is_some_and(|pinned| pinned != key) => {
                    self.refuse(now, Refusal::WrongKey(key));
                }
                key => progress = key.is_some(),
            },
            Body::Sealed { number } => self.confirm(now, number, datagram),
            Body::Busy if attempt.unconfirmed().is_none() => {
                attempt.handle_busy(now, &mut self.rng);
                self.events.push_back(DialerEvent::Refused(Refusal::Busy));
            }
            Body::WrongVersion { oldest, newest } if attempt.address.is_none() => {
                self.refuse(now, Refusal::Version { oldest, newest });
            }
            Body::Unknown => self.dial(now + REDIAL_WAIT),
            _ => {}
        }
        if progress && self.heard_at.is_some() && self.steps < 2 {
            self.steps += 1;
            self.heard_at = Some(now);
        }
    }

    fn confirm(&mut self, now: Time, number: u32, packet: &mut [u8]) {
        let Some(connection) = self.attempt.as_mut().and_then(Attempt::unconfirmed) else { return };
        let mut events = Vec::new();
        let emit = |event| events.push(event);
        if connection
            .handle_packet(now, number, packet, Strain::Light, &mut self.counters, emit)
            .is_none()
        {
            return;
        }
        let Some(attempt) = self.attempt.take() else { return };
        let address = attempt.address.or(self.addresses.first().copied());
        self.current = attempt.into_connection().zip(address);
        self.events.push_back(DialerEvent::Connected);
        self.hear(now);
        self.relay(now, events);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        if !self.stopped && self.heard_at.take_if(|at| now >= *at + SILENCE).is_some() {
            self.events.push_back(DialerEvent::Connection(Event::Silent));
            // This host may have moved to a network that reaches only another of the addresses.
            let has_others = self.addresses.iter().filter(|to| !to.ip().is_loopback()).count() > 1;
            if has_others && self.attempt.is_none() {
                self.dial(now + OTHER_ADDRESS_WAIT);
            }
        }
        let mut events = Vec::new();
        if let Some((connection, _)) = &mut self.current {
            connection.handle_timeout(now, &mut self.counters, |event| events.push(event));
        }
        self.relay(now, events);
        if self.attempt.as_ref().is_some_and(|attempt| now >= attempt.give_up_at) {
            self.dial(now);
        }
    }

    /// When the current connection last heard the server.
    pub fn last_heard(&self) -> Option<Time> {
        self.current.as_ref().map(|(connection, _)| connection.last_heard())
    }

    pub fn poll_event(&mut self) -> Option<DialerEvent> {
        self.events.pop_front()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<SocketAddr> {
        if let Some((connection, address)) = &mut self.current
            && connection.poll_transmit(now, out).is_some()
        {
            return Some(*address);
        }
        if let Some(attempt) = &mut self.attempt
            && let Some(body) = attempt.poll_packet(now)
        {
            let packet = Packet { id: attempt.id, body };
            let wanted = |to: &&SocketAddr| attempt.address.is_none_or(|chosen| chosen == **to);
            let targets = self.addresses.iter().filter(wanted);
            self.outgoing.extend(targets.map(|&to| (to, packet.clone())));
        }
        let (to, packet) = self.outgoing.pop_front()?;
        trace!(%to, body = ?packet.body, "sent");
        packet.encode(out);
        Some(to)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        earliest([
            self.current.as_ref().and_then(|(connection, _)| connection.poll_timeout()),
            self.attempt.as_ref().map(|attempt| attempt.send_at.min(attempt.give_up_at)),
            self.heard_at.filter(|_| !self.stopped).map(|at| at + SILENCE),
        ])
    }

    fn dial(&mut self, start: Time) {
        if !self.stopped {
            self.attempt = Some(Attempt::new(start, &self.identity, &mut self.rng));
        }
    }

    fn refuse(&mut self, now: Time, refusal: Refusal) {
        self.close(now, Bytes::new());
        self.events.push_back(DialerEvent::Refused(refusal));
    }

    fn hear(&mut self, now: Time) {
        self.steps = 0;
        if self.heard_at.replace(now).is_none() {
            self.events.push_back(DialerEvent::Connection(Event::Heard));
        }
    }

    fn relay(&mut self, now: Time, events: impl IntoIterator<Item = Event>) {
        for event in events {
            match event {
                // `heard_at` reports these, since it outlives any one connection.
                Event::Silent | Event::Heard => continue,
                Event::Closed(_) if self.attempt.is_none() => self.dial(now + REDIAL_WAIT),
                Event::Closed(_) | Event::Message(_) => {}
            }
            self.events.push_back(DialerEvent::Connection(event));
        }
    }
}
