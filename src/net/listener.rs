//! The server's end: routes datagrams to handshakes and connections, and follows clients that move.

use std::{
    collections::{HashMap, VecDeque},
    hint::black_box,
};

use bytes::Bytes;
use rand::RngExt;
use slab::Slab;
use smallvec::SmallVec;

use super::{
    Counters, Event, Path, PublicKey, Rng, SILENCE, SecretKey, Strain,
    connection::{Accepted, Connection},
    cookie::Claim,
    frame::Frame,
    handshake::Reception,
    packet::{Body, Packet, VERSION},
    recency::Recency,
};
use crate::time::{Budget, Time, Timers, earliest};

/// Names one connection, and never a later one. Later connections compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Peer {
    serial: u64,
    slot: u32,
}

impl Peer {
    /// A small number that no other connection has while this one lasts.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListenerEvent {
    Connected { key: PublicKey, path: Path },
    Connection(Event),
}

struct Slot {
    serial: u64,
    connection: Connection,
    path: Path,
    moving: Option<Box<Move>>,
    armed: Option<Time>,
    in_ready: bool,
}

/// An address that a client has been heard from but has not yet proved.
struct Move {
    path: Path,
    token: [u8; 8],
    challenge_due: bool,
}

pub struct Listener {
    rng: Rng,
    reception: Reception,
    slots: Slab<Slot>,
    by_id: HashMap<u64, u32>,
    serial: u64,
    timers: Timers<u32>,
    /// The connections that have not fallen silent.
    heard: Recency,
    /// Connections that may have something to send, or a new deadline.
    ready: VecDeque<u32>,
    answers: VecDeque<(Path, Packet)>,
    events: VecDeque<(Peer, ListenerEvent)>,
    notices: Budget<10_000, 1000>,
    max_connections: usize,
    strain: Strain,
    shutting_down: bool,
    counters: Counters,
}

impl Listener {
    pub fn new(identity: SecretKey, max_connections: usize, mut rng: Rng) -> Self {
        Self {
            reception: Reception::new(identity, &mut rng),
            rng,
            slots: Slab::new(),
            by_id: HashMap::new(),
            serial: 0,
            timers: Timers::default(),
            heard: Recency::new(),
            ready: VecDeque::new(),
            answers: VecDeque::new(),
            events: VecDeque::new(),
            notices: Budget::default(),
            max_connections,
            strain: Strain::Light,
            shutting_down: false,
            counters: Counters::default(),
        }
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Connections and handshakes under way.
    pub fn occupancy(&self) -> usize {
        self.slots.len() + self.reception.len()
    }

    pub fn set_strain(&mut self, strain: Strain) {
        self.strain = strain;
    }

    /// Queues a message. One for a connection that has closed is dropped.
    pub fn send(&mut self, now: Time, peer: Peer, message: Bytes) {
        if self.wake(peer) {
            let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));
            self.slots[peer.slot as usize].connection.send(now, message, emit);
        }
    }

    pub fn close(&mut self, now: Time, peer: Peer, reason: Bytes) {
        if self.wake(peer) {
            self.slots[peer.slot as usize].connection.close(now, reason);
        }
    }

    /// Says goodbye to everyone and ignores newcomers.
    pub fn shut_down(&mut self, now: Time, reason: &Bytes) {
        self.shutting_down = true;
        let slots: Vec<u32> = self.slots.iter().map(|(slot, _)| slot as u32).collect();
        for slot in slots {
            self.close(now, self.peer(slot), reason.clone());
        }
    }

    /// Whether every goodbye has been said since [`Self::shut_down`].
    pub fn is_shut_down(&self) -> bool {
        self.shutting_down && self.slots.is_empty()
    }

    /// Draws the connections that these datagrams are for into the cache. In a crowd each is a cache
    /// miss, and tight loops let the processor wait for many at once.
    pub fn prefetch<'a>(&self, datagrams: impl Iterator<Item = &'a [u8]>) {
        let ids = datagrams.filter_map(Packet::peek_id);
        let slots: SmallVec<[u32; 32]> =
            ids.filter_map(|id| self.by_id.get(&id).copied()).collect();
        for slot in slots {
            let Slot { serial, connection, in_ready, .. } = &self.slots[slot as usize];
            black_box((*serial, *in_ready, connection.last_heard(), connection.queued()));
            black_box(self.heard.heard(slot));
        }
    }

    pub fn handle_datagram(&mut self, now: Time, path: Path, datagram: &mut [u8]) {
        self.counters.received += 1;
        if self.route(now, path, datagram).is_none() {
            self.counters.discarded += 1;
        }
    }

    fn route(&mut self, now: Time, path: Path, datagram: &mut [u8]) -> Option<()> {
        let Packet { id, body } = Packet::decode(datagram)?;
        let answer = match (body, self.by_id.get(&id).copied()) {
            (Body::Sealed { number }, Some(slot)) => {
                return self.handle_sealed(now, path, slot, number, datagram);
            }
            _ if self.shutting_down => return None,
            (Body::Finish(_), Some(slot)) if self.slots[slot as usize].path == path => {
                self.slots[slot as usize].connection.confirm();
                self.wake(self.peer(slot));
                return Some(());
            }
            (Body::Hello { version: VERSION, ephemeral, cookie }, None) => {
                let claim = Claim { address: path.remote, id, ephemeral };
                let full = self.occupancy() >= self.max_connections;
                let strain = if full { Strain::Overloaded } else { self.strain };
                self.reception.handle_hello(now, path, (claim, cookie), strain, &mut self.rng)?
            }
            (Body::Hello { .. }, None) => Body::WrongVersion { oldest: VERSION, newest: VERSION },
            (Body::Finish(message), None) if self.reception.knows(id) => {
                let (connection, path, key) = self.reception.handle_finish(now, id, &message)?;
                self.admit(now, connection, path, key);
                return Some(());
            }
            (Body::Sealed { .. } | Body::Finish(_), None) if !self.reception.knows(id) => {
                if self.notices.take(now) {
                    self.answers.push_back((path, Packet { id, body: Body::Unknown }));
                }
                return None;
            }
            _ => return None,
        };
        self.counters.handshakes_refused += u64::from(answer == Body::Busy);
        self.answers.push_back((path, Packet { id, body: answer }));
        Some(())
    }

    fn admit(&mut self, now: Time, mut connection: Connection, path: Path, key: PublicKey) {
        connection.confirm();
        self.serial += 1;
        let (id, serial) = (connection.id, self.serial);
        let slot = Slot { serial, connection, path, moving: None, armed: None, in_ready: false };
        let peer = Peer { serial, slot: self.slots.insert(slot) as u32 };
        self.by_id.insert(id, peer.slot);
        self.heard.touch(peer.slot, now);
        self.wake(peer);
        self.events.push_back((peer, ListenerEvent::Connected { key, path }));
    }

    fn handle_sealed(
        &mut self,
        now: Time,
        path: Path,
        slot: u32,
        number: u32,
        packet: &mut [u8],
    ) -> Option<()> {
        let peer = self.peer(slot);
        let slot = &mut self.slots[slot as usize];
        let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));

        let accepted = slot.connection.handle_packet(
            now,
            number,
            packet,
            self.strain,
            &mut self.counters,
            emit,
        )?;

        self.heard.touch(peer.slot, now);
        if path != slot.path {
            slot.follow(path, &accepted, &mut self.rng);
        }
        self.wake(peer);
        Some(())
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.reception.handle_timeout(now);
        while let Some((slot, _)) = self.heard.oldest().filter(|&(_, at)| at + SILENCE <= now) {
            self.heard.remove(slot);
            self.run_timers(now, slot);
        }
        while let Some(slot) = self.timers.pop_due(now) {
            self.slots[slot as usize].armed = None;
            self.run_timers(now, slot);
        }
    }

    fn run_timers(&mut self, now: Time, slot: u32) {
        let peer = self.peer(slot);
        let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));
        self.slots[slot as usize].connection.handle_timeout(now, &mut self.counters, emit);
        self.wake(peer);
    }

    pub fn poll_event(&mut self) -> Option<(Peer, ListenerEvent)> {
        self.events.pop_front()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Path> {
        while let Some(&index) = self.ready.front() {
            let slot = &mut self.slots[index as usize];
            if let Some(path) = slot.poll_transmit(now, out) {
                self.counters.sent += 1;
                return Some(path);
            }
            self.ready.pop_front();
            slot.in_ready = false;
            match slot.connection.poll_timeout_but_silence() {
                // Cheaper now than a wake-up for nothing once the connection has left the cache.
                None => self.timers.cancel(index, slot.armed.take()),
                deadline => self.timers.arm(index, &mut slot.armed, deadline),
            }
            if slot.connection.is_done() {
                self.heard.remove(index);
                self.by_id.remove(&self.slots.remove(index as usize).connection.id);
            }
        }
        let (path, packet) = self.answers.pop_front()?;
        packet.encode(out);
        self.counters.sent += 1;
        Some(path)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let silence = self.heard.oldest().map(|(_, at)| at + SILENCE);
        earliest([silence, self.timers.next(), self.reception.poll_timeout()])
    }

    fn peer(&self, slot: u32) -> Peer {
        Peer { serial: self.slots[slot as usize].serial, slot }
    }

    /// Has `poll_transmit` look at a connection. Returns whether it still exists.
    fn wake(&mut self, peer: Peer) -> bool {
        let found = self.slots.get_mut(peer.slot as usize).filter(|s| s.serial == peer.serial);
        let Some(slot) = found else { return false };
        if !std::mem::replace(&mut slot.in_ready, true) {
            self.ready.push_back(peer.slot);
        }
        true
    }
}

impl Slot {
    /// Messages keep to the old address until the new one has echoed a challenge, so that nobody can
    /// aim them at a third party, and one copied packet raced from elsewhere diverts nothing.
    fn follow(&mut self, path: Path, accepted: &Accepted, rng: &mut Rng) {
        match self.moving.as_mut().filter(|moving| moving.path == path) {
            Some(moving) if accepted.response == Some(moving.token) => {
                (self.path, self.moving) = (path, None);
                self.connection.handle_new_path();
            }
            _ if !accepted.newest => {}
            Some(moving) => moving.challenge_due = true,
            None => {
                self.moving =
                    Some(Box::new(Move { path, token: rng.random(), challenge_due: true }));
            }
        }
    }

    fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Path> {
        if let Some(moving) = &mut self.moving
            && std::mem::take(&mut moving.challenge_due)
            && self.connection.is_open()
        {
            self.connection.write_alone(now, Frame::Challenge(moving.token), out)?;
            return Some(moving.path);
        }
        self.connection.poll_transmit(now, out).map(|()| self.path)
    }
}
