//! The client's end: keeps a connection to one server, dialling again whenever it has none.

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use bytes::Bytes;
use tracing::trace;

use super::{
    Counters, Event, Pace, PublicKey, Quality, Rng, SILENCE, SecretKey, Strain,
    connection::Connection,
    handshake::ClientHandshake,
    packet::{Body, Packet},
    targets::Targets,
};
use crate::time::{Time, earliest, ms};

/// Keeps a server that closes every connection at once from being dialled in a tight loop.
const REDIAL_WAIT: Duration = ms(150);
/// Lets a few probes of a silent connection go first, since it may only have been a blip.
const OTHER_ADDRESS_WAIT: Duration = ms(1500);
/// The same where there are other servers, one of which takes over within a second or two.
const OTHER_SERVER_WAIT: Duration = ms(400);

/// A handshake's `Cookie` and `Welcome` each put off the report of silence. Later ones do not, or a
/// handshake that keeps starting again would hide a server that cannot be reached.
const MAX_HANDSHAKE_STEPS: u8 = 2;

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

/// A connection, and the address of the server that it goes to.
struct Current {
    connection: Connection,
    address: SocketAddr,
}

pub struct Dialer {
    rng: Rng,
    identity: SecretKey,
    server_key: Option<PublicKey>,
    targets: Targets,
    current: Option<Current>,
    /// It may run beside `current`, which it replaces if it succeeds.
    handshake: Option<ClientHandshake>,
    /// When the server last showed a sign of life, unless it has since been reported silent.
    heard_at: Option<Time>,
    /// Handshake answers that have counted as signs of life since the last sealed packet.
    handshake_steps: u8,
    /// When the latest of those came, even if the server had been reported silent by then.
    last_handshake_step: Option<Time>,
    /// It was closed or refused, and dials no more.
    stopped: bool,
    /// Handshake packets, one copy for each address that is being tried.
    outgoing: VecDeque<(SocketAddr, Packet)>,
    events: VecDeque<DialerEvent>,
    /// A connection needs somewhere to count. Only a server reports its counters.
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
            handshake: Some(ClientHandshake::new(now, &identity, &mut rng)),
            rng,
            identity,
            server_key,
            targets: Targets::new(addresses),
            current: None,
            heard_at: Some(now),
            handshake_steps: 0,
            last_handshake_step: None,
            stopped: false,
            outgoing: VecDeque::new(),
            events: VecDeque::new(),
            counters: Counters::default(),
        }
    }

    pub fn quality(&self) -> Option<Quality> {
        self.current.as_ref()?.connection.quality()
    }

    /// How many messages await an ack.
    pub fn queued(&self) -> usize {
        self.current.as_ref().map_or(0, |current| current.connection.queued())
    }

    /// Queues a message on the current connection. With none, it is dropped.
    pub fn send(&mut self, now: Time, message: Bytes) {
        let mut closed = None;
        if let Some(Current { connection, .. }) = &mut self.current {
            connection.send(now, message, |event| closed = Some(event));
        }
        self.forward_events(now, closed);
    }

    /// For the current connection. A new one starts at [`Pace::Steady`].
    pub fn set_pace(&mut self, pace: Pace) {
        if let Some(Current { connection, .. }) = &mut self.current {
            connection.set_pace(pace);
        }
    }

    /// Names other servers with the same key, to be dialled too whenever this one is lost.
    pub fn learn_servers(&mut self, addresses: &[SocketAddr]) {
        if let Some(current) = &self.current {
            self.targets.learn(current.address, addresses);
        }
    }

    /// Tries once for a connection to one of these, and keeps the current one unless that succeeds.
    pub fn redirect(&mut self, now: Time, addresses: &[SocketAddr]) {
        if let Some(current) = self.current.as_ref().filter(|_| !self.stopped)
            && self.targets.begin_redirect(current.address, addresses)
        {
            self.handshake = Some(ClientHandshake::new(now, &self.identity, &mut self.rng));
        }
    }

    /// Says goodbye and stops dialling.
    pub fn close(&mut self, now: Time, reason: Bytes) {
        self.stopped = true;
        self.handshake = None;
        self.outgoing.clear();
        if let Some(Current { connection, .. }) = &mut self.current {
            connection.close(now, reason);
        }
    }

    /// Whether the dialer has stopped and has nothing more to send.
    pub fn is_done(&self) -> bool {
        self.stopped && self.current.as_ref().is_none_or(|current| current.connection.is_done())
    }

    pub fn handle_datagram(&mut self, now: Time, from: SocketAddr, datagram: &mut [u8]) {
        let Some(Packet { id, body }) = Packet::decode(datagram) else { return };
        if !matches!(body, Body::Sealed { .. }) {
            trace!(%from, ?body, "received");
        }
        if self.handshake.as_ref().is_some_and(|handshake| handshake.id == id) {
            return self.handle_handshake(now, from, body, datagram);
        }
        let Some(Current { connection, .. }) =
            self.current.as_mut().filter(|current| current.connection.id == id)
        else {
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
                    // The server still has this connection, so the handshake to replace it is needless.
                    self.handshake.take_if(|_| !self.targets.is_redirected());
                    self.mark_heard(now);
                }
                self.forward_events(now, events);
            }
            Body::Unknown if self.stopped => self.current = None,
            // Anyone on the path could forge this, so the old connection stays until a new one stands.
            Body::Unknown if !self.is_dialling_all() => self.dial(now),
            _ => {}
        }
    }

    fn handle_handshake(&mut self, now: Time, from: SocketAddr, body: Body, datagram: &mut [u8]) {
        let Some(handshake) = &mut self.handshake else { return };
        let mut progress = false;
        match body {
            Body::Cookie(cookie) => {
                // A host with several addresses may answer from one that we did not dial. We then
                // keep to the first that we did.
                let dialled = self.targets.iter().find(|&address| address == from);
                let Some(address) = dialled.or(self.targets.iter().next()) else { return };
                progress = handshake.handle_cookie(now, address, cookie);
            }
            // Before a cookie there is no address whose key could be checked, so it is dropped.
            Body::Welcome(welcome) if let Some(address) = handshake.address => {
                match handshake.handle_welcome(now, &welcome) {
                    Some(key) if !self.targets.accept(address, key) => self.dial(now + REDIAL_WAIT),
                    Some(key) if self.server_key.is_some_and(|pinned| pinned != key) => {
                        self.refuse(now, Refusal::WrongKey(key));
                    }
                    key => progress = key.is_some(),
                }
            }
            Body::Sealed { number } => self.handle_first_sealed(now, number, datagram),
            Body::Busy if handshake.unconfirmed().is_none() => {
                handshake.handle_busy(now, &mut self.rng);
                if !self.targets.is_redirected() {
                    self.events.push_back(DialerEvent::Refused(Refusal::Busy));
                }
            }
            // It may come from a stranger who now has an address that a server named.
            Body::WrongVersion { .. } if self.targets.knows_other_servers() => {}
            Body::WrongVersion { oldest, newest } if handshake.address.is_none() => {
                self.refuse(now, Refusal::Version { oldest, newest });
            }
            Body::Unknown => self.dial(now + REDIAL_WAIT),
            _ => {}
        }
        if progress && self.handshake_steps < MAX_HANDSHAKE_STEPS {
            self.handshake_steps += 1;
            self.last_handshake_step = Some(now);
            // Only a connection ends a silence that has been reported.
            self.heard_at = self.heard_at.and(Some(now));
        }
    }

    /// The server's first sealed packet ends the handshake, whose connection becomes the current one.
    fn handle_first_sealed(&mut self, now: Time, number: u32, packet: &mut [u8]) {
        let Some(connection) = self.handshake.as_mut().and_then(ClientHandshake::unconfirmed)
        else {
            return;
        };
        let mut events = Vec::new();
        let emit = |event| events.push(event);
        if connection
            .handle_packet(now, number, packet, Strain::Light, &mut self.counters, emit)
            .is_none()
        {
            return;
        }
        let Some(handshake) = self.handshake.take() else { return };
        let address = handshake.address;
        self.targets.end_redirect();
        self.current = handshake
            .into_connection()
            .zip(address)
            .map(|(connection, address)| Current { connection, address });
        self.events.push_back(DialerEvent::Connected);
        self.mark_heard(now);
        self.forward_events(now, events);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        if !self.stopped && self.heard_at.take_if(|at| now >= *at + SILENCE).is_some() {
            self.events.push_back(DialerEvent::Connection(Event::Silent));
            if let Some(wait) = self.wait_before_dialling().filter(|_| !self.is_dialling_all()) {
                self.dial(now + wait);
            }
        }
        let mut events = Vec::new();
        if let Some(Current { connection, .. }) = &mut self.current {
            connection.handle_timeout(now, &mut self.counters, |event| events.push(event));
        }
        self.forward_events(now, events);
        if self.handshake.as_ref().is_some_and(|handshake| now >= handshake.give_up_at) {
            if self.targets.is_redirected() && self.heard_at.is_some() {
                self.targets.end_redirect();
                self.handshake = None;
            } else {
                self.dial(now);
            }
        }
    }

    /// After a silence. `None` if there is nowhere else to dial.
    fn wait_before_dialling(&self) -> Option<Duration> {
        if self.targets.knows_other_servers() {
            return Some(OTHER_SERVER_WAIT);
        }
        self.targets.has_several_routes().then_some(OTHER_ADDRESS_WAIT)
    }

    fn is_dialling_all(&self) -> bool {
        self.handshake.is_some() && !self.targets.is_redirected()
    }

    /// When the current connection last heard the server.
    pub fn last_heard(&self) -> Option<Time> {
        self.current.as_ref().map(|current| current.connection.last_heard())
    }

    /// When the server last took a handshake a step further. On a slow link it does so while it
    /// counts as silent, and a caller should then not give up on it.
    pub fn last_handshake_step(&self) -> Option<Time> {
        self.last_handshake_step
    }

    pub fn poll_event(&mut self) -> Option<DialerEvent> {
        self.events.pop_front()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<SocketAddr> {
        if let Some(Current { connection, address }) = &mut self.current
            && connection.poll_transmit(now, out).is_some()
        {
            return Some(*address);
        }
        if let Some(handshake) = &mut self.handshake
            && let Some(body) = handshake.poll_packet(now)
        {
            let packet = Packet { id: handshake.id, body };
            let wanted = |to: &SocketAddr| handshake.address.is_none_or(|chosen| chosen == *to);
            let targets = self.targets.iter().filter(wanted);
            self.outgoing.extend(targets.map(|to| (to, packet.clone())));
        }
        let (to, packet) = self.outgoing.pop_front()?;
        trace!(%to, body = ?packet.body, "sent");
        packet.encode(out);
        Some(to)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        earliest([
            self.current.as_ref().and_then(|current| current.connection.poll_timeout()),
            self.handshake.as_ref().map(|handshake| handshake.send_at.min(handshake.give_up_at)),
            self.heard_at.filter(|_| !self.stopped).map(|at| at + SILENCE),
        ])
    }

    /// Begins a new handshake, whose first packet leaves at `start`.
    fn dial(&mut self, start: Time) {
        self.targets.end_redirect();
        if !self.stopped {
            self.handshake = Some(ClientHandshake::new(start, &self.identity, &mut self.rng));
        }
    }

    fn refuse(&mut self, now: Time, refusal: Refusal) {
        self.close(now, Bytes::new());
        self.events.push_back(DialerEvent::Refused(refusal));
    }

    fn mark_heard(&mut self, now: Time) {
        self.handshake_steps = 0;
        if self.heard_at.replace(now).is_none() {
            self.events.push_back(DialerEvent::Connection(Event::Heard));
        }
    }

    /// Passes a connection's events on, and dials again if it has closed.
    fn forward_events(&mut self, now: Time, events: impl IntoIterator<Item = Event>) {
        for event in events {
            match event {
                // `heard_at` reports these, since it outlives any one connection.
                Event::Silent | Event::Heard => continue,
                Event::Closed(_) if !self.is_dialling_all() => self.dial(now + REDIAL_WAIT),
                Event::Closed(_) | Event::Message(_) => {}
            }
            self.events.push_back(DialerEvent::Connection(event));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::net::noise::{Exchange, Side};

    /// The first packet that the dialer has to send.
    fn next_packet(dialer: &mut Dialer, now: Time) -> Packet {
        let mut datagram = Vec::new();
        dialer.poll_transmit(now, &mut datagram).unwrap();
        Packet::decode(&datagram).unwrap()
    }

    #[test]
    fn a_welcome_that_comes_before_any_cookie_is_dropped() {
        let (now, server) = (Time::ZERO, "192.0.2.1:1".parse().unwrap());
        let mut dialer =
            Dialer::new(now, SecretKey([1; 32]), vec![server], None, Rng::seed_from_u64(1));
        let Packet { id, body: Body::Hello { ephemeral, .. } } = next_packet(&mut dialer, now)
        else {
            panic!("it begins with a Hello");
        };
        let mut exchange = Exchange::new(Side::Server, id, &SecretKey([2; 32]), SecretKey([3; 32]));
        exchange.read(&ephemeral).unwrap();
        let welcome = Body::Welcome(exchange.write().unwrap());
        let mut answer_to = |body: Body| {
            let mut datagram = Vec::new();
            Packet { id, body }.encode(&mut datagram);
            dialer.handle_datagram(now, server, &mut datagram);
            let sent = dialer.poll_transmit(now, &mut datagram);
            sent.map(|_| Packet::decode(&datagram).unwrap().body)
        };
        assert!(answer_to(welcome.clone()).is_none());
        assert!(matches!(answer_to(Body::Cookie([7; 20])), Some(Body::Hello { .. })));
        assert!(matches!(answer_to(welcome), Some(Body::Finish(_))));
    }
}
