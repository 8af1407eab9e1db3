//! The server's end: routes datagrams to handshakes and connections, and follows clients that move.

mod slot;

use std::{collections::VecDeque, hint::black_box, num::NonZeroU32};

use bytes::Bytes;
use slab::Slab;
use smallvec::SmallVec;

use self::slot::Slot;
use super::{
    Backlog, Counters, Event, Path, PublicKey, Rng, SILENCE, SecretKey, Strain,
    cookie::Claim,
    handshake::{Established, Room, ServerHandshakes},
    paced::Paced,
    packet::{Body, Packet, VERSION},
    recency::Recency,
    shared_link::SharedLinks,
};
use crate::{
    id_index::IdIndex,
    time::{RateLimit, Time, Timers, earliest},
};

/// Names one connection, and never a later one. Later connections compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Every player keeps one, and a quarter of it would be padding.
#[repr(Rust, packed(4))]
pub struct Peer {
    serial: u64,
    slot: u32,
}

impl Peer {
    /// For whatever stands in for a listener. `serial` must rise with each connection, and `slot`
    /// becomes its [`Self::index`].
    pub fn new(serial: u64, slot: u32) -> Self {
        Self { serial, slot }
    }

    /// For a connection from within this process, which has no slot and so no [`Self::index`].
    pub fn local(serial: u64) -> Self {
        Self { serial, slot: u32::MAX }
    }

    pub fn is_local(self) -> bool {
        self.slot == u32::MAX
    }

    /// From 1, in the order in which connections were made.
    pub fn serial(self) -> u64 {
        self.serial
    }

    /// A small number that no other connection has while this one lasts.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListenerEvent {
    Connected {
        key: PublicKey,
        path: Path,
    },
    Connection(Event),
    /// The answer to [`Listener::request_receipt`].
    Delivered,
}

pub struct Listener {
    rng: Rng,
    handshakes: ServerHandshakes,
    slots: Slab<Slot>,
    /// The slot of each connection id.
    by_id: IdIndex<u32>,
    last_serial: u64,
    /// Every deadline of a connection except its silence, which `heard` tracks more cheaply.
    timers: Timers<u32>,
    /// The connections that have not fallen silent.
    heard: Recency,
    shared_links: SharedLinks,
    /// Connections that may have something to send, or a new deadline.
    ready: VecDeque<u32>,
    /// Connections with a message that can wait for its turn to be sent.
    unhurried: Paced<Peer>,
    /// Packets that belong to no connection: handshake answers and `Unknown`.
    plain_answers: VecDeque<(Path, Packet)>,
    events: VecDeque<(Peer, ListenerEvent)>,
    /// Limits how often a packet for no connection is answered with `Unknown`.
    unknown_answers: RateLimit<10_000, 1000>,
    max_connections: usize,
    strain: Strain,
    shutting_down: bool,
    is_ignoring_newcomers: bool,
    counters: Counters,
}

impl Listener {
    pub fn new(identity: SecretKey, max_connections: usize, mut rng: Rng) -> Self {
        Self {
            handshakes: ServerHandshakes::new(identity, &mut rng),
            rng,
            slots: Slab::new(),
            by_id: IdIndex::default(),
            last_serial: 0,
            timers: Timers::default(),
            heard: Recency::new(),
            shared_links: SharedLinks::default(),
            ready: VecDeque::new(),
            unhurried: Paced::default(),
            plain_answers: VecDeque::new(),
            events: VecDeque::new(),
            unknown_answers: RateLimit::default(),
            max_connections,
            strain: Strain::Light,
            shutting_down: false,
            is_ignoring_newcomers: false,
            counters: Counters::default(),
        }
    }

    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Connections and handshakes under way.
    pub fn occupancy(&self) -> usize {
        self.slots.len() + self.handshakes.len()
    }

    /// Names a connection from within this process, in order with the listener's own.
    pub fn next_local_peer(&mut self) -> Peer {
        self.last_serial += 1;
        Peer::local(self.last_serial)
    }

    pub fn set_strain(&mut self, strain: Strain) {
        self.strain = strain;
    }

    /// While this is set no handshake begins, so a client that dials several servers ends up at another.
    pub fn set_ignoring_newcomers(&mut self, is_ignoring: bool) {
        self.is_ignoring_newcomers = is_ignoring;
    }

    /// Lets this key in even while the server is overloaded.
    pub fn await_host(&mut self, key: Option<PublicKey>) {
        self.handshakes.awaited.set_host(key);
    }

    /// Lets `key` back in until `until`, even while the server is overloaded. `peer` is its
    /// connection, which is silent or has just closed.
    pub fn await_return(&mut self, peer: Peer, key: PublicKey, until: Time) {
        if let Some(slot) = find(&self.slots, peer) {
            self.handshakes.awaited.add(key, slot.path.origin(), until);
        }
    }

    /// Queues a message. One for a connection that has closed is dropped.
    pub fn send(&mut self, now: Time, peer: Peer, message: Bytes) {
        if self.mark_ready(peer) {
            let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));
            self.slots[peer.slot as usize].connection.send(now, message, emit);
        }
    }

    /// The same for a message that many are sent at once, and that none of them is waiting to answer.
    /// It keeps its place among that connection's messages, but may leave some milliseconds later.
    pub fn send_unhurried(&mut self, now: Time, peer: Peer, message: Bytes) {
        let Some(slot) = find_mut(&mut self.slots, peer) else { return };
        let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));
        slot.connection.send(now, message, emit);
        if !std::mem::replace(&mut slot.is_in_unhurried_queue, true) {
            self.unhurried.push(peer);
        }
    }

    /// `Small` for a connection that has closed.
    pub fn backlog(&self, peer: Peer) -> Backlog {
        find(&self.slots, peer).map_or(Backlog::Small, |slot| slot.connection.backlog())
    }

    /// Asks for a [`ListenerEvent::Delivered`] once the peer has every message sent so far. It
    /// replaces any earlier request.
    pub fn request_receipt(&mut self, peer: Peer) {
        if let Some(slot) = find_mut(&mut self.slots, peer) {
            let sent = slot.connection.acked() + slot.connection.queued() as u32;
            slot.receipt_at = NonZeroU32::new(sent);
        }
    }

    pub fn close(&mut self, now: Time, peer: Peer, reason: Bytes) {
        if self.mark_ready(peer) {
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

    /// Loads the connections that these datagrams are for into the processor's cache, by reading a
    /// field from each part of them. With many connections each read is a cache miss, and a tight
    /// loop lets the processor wait for several at once.
    pub fn prefetch<'a>(&self, datagrams: impl Iterator<Item = &'a [u8]>) {
        let ids = datagrams.filter_map(Packet::peek_id);
        let slots: SmallVec<[u32; 32]> = ids.filter_map(|id| self.slot_of(id)).collect();
        for slot in slots {
            let Slot { serial, connection, is_in_ready_queue, membership, .. } =
                &self.slots[slot as usize];
            black_box((*serial, *is_in_ready_queue, connection.last_heard(), connection.queued()));
            black_box(self.heard.heard_at(slot));
            self.shared_links.prefetch(*membership);
        }
    }

    pub fn handle_datagram(&mut self, now: Time, path: Path, datagram: &mut [u8]) {
        self.counters.received += 1;
        if self.route(now, path, datagram).is_none() {
            self.counters.discarded += 1;
        }
    }

    /// `None` if the datagram is discarded.
    fn route(&mut self, now: Time, path: Path, datagram: &mut [u8]) -> Option<()> {
        let Packet { id, body } = Packet::decode(datagram)?;
        let answer = match (body, self.slot_of(id)) {
            (Body::Sealed { number }, Some(slot)) => {
                return self.handle_sealed(now, path, slot, number, datagram);
            }
            _ if self.shutting_down => return None,
            (Body::Hello { .. }, _) if self.is_ignoring_newcomers => return None,
            // The client is still sending `Finish`, so our first sealed packet was lost.
            (Body::Finish(_), Some(slot)) if self.slots[slot as usize].path == path => {
                self.slots[slot as usize].connection.confirm();
                self.mark_ready(self.peer(slot));
                return Some(());
            }
            (Body::Hello { version: VERSION, ephemeral, cookie }, None) => {
                let claim = Claim { address: path.remote, id, ephemeral };
                let full = self.occupancy() >= self.max_connections;
                let room = if full { Room::Full } else { Room::Under(self.strain) };
                self.handshakes.handle_hello(now, path, claim, cookie, room, &mut self.rng)?
            }
            (Body::Hello { .. }, None) => Body::WrongVersion { oldest: VERSION, newest: VERSION },
            (Body::Finish(message), None) if self.handshakes.is_pending(id) => {
                let established = self.handshakes.handle_finish(now, id, &message)?;
                self.admit(now, established);
                return Some(());
            }
            (Body::Sealed { .. } | Body::Finish(_), None) if !self.handshakes.is_pending(id) => {
                if self.unknown_answers.take(now) {
                    self.plain_answers.push_back((path, Packet { id, body: Body::Unknown }));
                }
                return None;
            }
            _ => return None,
        };
        self.counters.handshakes_refused += u64::from(answer == Body::Busy);
        self.plain_answers.push_back((path, Packet { id, body: answer }));
        Some(())
    }

    fn admit(&mut self, now: Time, established: Established) {
        let Established { mut connection, path, client_key: key } = established;
        connection.confirm();
        let membership = self.shared_links.join(path.origin());
        if !self.shared_links.allows_guess(now, membership) {
            connection.wait_for_real_loss();
        }
        self.last_serial += 1;
        let serial = self.last_serial;
        let slot = Slot::new(serial, connection, path, membership);
        let peer = Peer { serial, slot: self.slots.insert(slot) as u32 };
        self.by_id.insert(peer.slot, |slot| self.slots[slot as usize].connection.id);
        self.heard.touch(peer.slot, now);
        self.mark_ready(peer);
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
        if slot.receipt_at.take_if(|due| slot.connection.acked() >= due.get()).is_some() {
            self.events.push_back((peer, ListenerEvent::Delivered));
        }
        self.heard.touch(peer.slot, now);
        if path != slot.path && slot.handle_other_path(path, &accepted, &mut self.rng) {
            self.shared_links.leave(slot.membership, slot.path.origin());
            (slot.path, slot.membership) = (path, self.shared_links.join(path.origin()));
            slot.connection.handle_migration();
        }
        let repeats = self.shared_links.record(now, &mut slot.membership, accepted.evidence);
        slot.connection.allow_repeats(repeats);
        self.mark_ready(peer);
        Some(())
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.handshakes.handle_timeout(now);
        while let Some((slot, _)) = self.heard.oldest().filter(|&(_, at)| at + SILENCE <= now) {
            self.heard.remove(slot);
            self.run_timers(now, slot);
        }
        while let Some(slot) = self.timers.pop_due(now) {
            self.slots[slot as usize].armed = None;
            self.run_timers(now, slot);
        }
        for peer in self.unhurried.take_due(now) {
            if self.mark_ready(peer) {
                self.slots[peer.index()].is_in_unhurried_queue = false;
            }
        }
    }

    fn run_timers(&mut self, now: Time, slot: u32) {
        let peer = self.peer(slot);
        let emit = |event| self.events.push_back((peer, ListenerEvent::Connection(event)));
        self.slots[slot as usize].connection.handle_timeout(now, &mut self.counters, emit);
        self.mark_ready(peer);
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
            slot.is_in_ready_queue = false;
            match slot.connection.poll_timeout_except_silence() {
                // The connection is in the processor's cache now, so cancelling its timer costs less
                // than a later wake-up that finds nothing to do.
                None => self.timers.cancel(index, slot.armed.take()),
                deadline => self.timers.arm(index, &mut slot.armed, deadline),
            }
            if slot.connection.is_done() {
                self.heard.remove(index);
                self.shared_links.leave(slot.membership, slot.path.origin());
                self.by_id.remove(index, self.slots.remove(index as usize).connection.id);
            }
        }
        let (path, packet) = self.plain_answers.pop_front()?;
        packet.encode(out);
        self.counters.sent += 1;
        Some(path)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let silence = self.heard.oldest().map(|(_, at)| at + SILENCE);
        let unhurried = self.unhurried.poll_timeout();
        earliest([silence, self.timers.next(), self.handshakes.poll_timeout(), unhurried])
    }

    fn slot_of(&self, id: u64) -> Option<u32> {
        self.by_id.find(id, |slot| self.slots[slot as usize].connection.id)
    }

    fn peer(&self, slot: u32) -> Peer {
        Peer { serial: self.slots[slot as usize].serial, slot }
    }

    /// Has `poll_transmit` look at a connection. Returns whether it still exists.
    fn mark_ready(&mut self, peer: Peer) -> bool {
        let Some(slot) = find_mut(&mut self.slots, peer) else { return false };
        if !std::mem::replace(&mut slot.is_in_ready_queue, true) {
            self.ready.push_back(peer.slot);
        }
        true
    }
}

/// `None` once the connection has gone, even if another now has its slot.
fn find(slots: &Slab<Slot>, peer: Peer) -> Option<&Slot> {
    slots.get(peer.index()).filter(|slot| slot.serial == peer.serial)
}

fn find_mut(slots: &mut Slab<Slot>, peer: Peer) -> Option<&mut Slot> {
    slots.get_mut(peer.index()).filter(|slot| slot.serial == peer.serial)
}
