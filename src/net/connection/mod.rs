//! One established connection: sealing, delivery, liveness and goodbye. Knows no address.

mod receive;
mod transmit;

use std::time::Duration;

use bytes::Bytes;

use super::{
    Backlog, Close, Counters, Event, Pace, Quality, SILENCE,
    answers::Answers,
    arrivals::Arrivals,
    frame::MAX_GOODBYE,
    inbox::Inbox,
    noise::{Keys, Side},
    outbox::Outbox,
    pinger::{Outlook, Ping, Pinger},
    round_trip::RoundTrip,
    schedule::Schedule,
    shared_link::{Evidence, Repeats},
};
use crate::time::{Time, earliest, secs};

/// Unheard for this long, a connection is closed.
const TIMEOUT: Duration = secs(60);
/// A goodbye is sent this many times, unless it is answered sooner.
const GOODBYES: u8 = 8;
/// The most packets in one resend.
const RESEND_PACKETS: u8 = 4;
/// Packet numbers are nonces, so a connection closes before they run out, with some to spare.
const MAX_PACKET_NUMBER: u32 = u32::MAX - (1 << 16);

enum State {
    Live,
    /// The peer has gone unheard for [`SILENCE`].
    Silent,
    /// Boxed, so that open connections do not pay for its size.
    Closing(Box<Goodbye>),
    /// Nothing more will be sent, so the owner may drop the connection.
    Done,
}

struct Goodbye {
    reason: Bytes,
    sends_left: u8,
    send_at: Time,
}

/// What an endpoint needs to know about a packet that was accepted.
pub(super) struct Accepted {
    /// No packet with a larger number has arrived.
    pub is_newest: bool,
    /// The token that it echoed, if it answers a challenge.
    pub response: Option<[u8; 8]>,
    pub evidence: Evidence,
}

pub(super) struct Connection {
    pub id: u64,
    keys: Keys,
    state: State,
    last_heard: Time,
    /// The number of the last packet sent.
    last_sent: u32,
    answers: Answers,
    /// The last ping from the peer was a retry.
    peer_is_retrying: bool,
    ping_due: Option<Ping>,
    arrivals: Arrivals,
    inbox: Inbox,
    outbox: Outbox,
    round_trip: RoundTrip,
    schedule: Schedule,
    /// Only a client pings. Boxed, so that a server's connections do not pay for its size.
    pinger: Option<Box<Pinger>>,
}

impl Connection {
    pub(super) fn new(now: Time, side: Side, id: u64, keys: Keys) -> Self {
        Self {
            id,
            keys,
            state: State::Live,
            last_heard: now,
            last_sent: 0,
            answers: Answers::default(),
            peer_is_retrying: false,
            ping_due: None,
            arrivals: Arrivals::new(now),
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            round_trip: RoundTrip::new(now),
            schedule: Schedule::new(),
            pinger: (side == Side::Client).then(|| Box::new(Pinger::new(now))),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.state, State::Live | State::Silent)
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self.state, State::Done)
    }

    pub(super) fn last_heard(&self) -> Time {
        self.last_heard
    }

    pub(super) fn queued(&self) -> usize {
        self.outbox.len()
    }

    pub(super) fn backlog(&self) -> Backlog {
        self.outbox.backlog()
    }

    pub(super) fn acked(&self) -> u32 {
        self.outbox.acked()
    }

    pub(super) fn quality(&self) -> Option<Quality> {
        let round_trip = self.round_trip.smoothed()?;
        Some(Quality { round_trip, loss: self.arrivals.observed_loss() })
    }

    /// Queues a message, or closes the connection if the queue is full.
    pub(super) fn send(&mut self, now: Time, message: Bytes, mut emit: impl FnMut(Event)) {
        if self.is_open() && !self.outbox.push(message) {
            self.close(now, Bytes::new());
            emit(Event::Closed(Close::Overrun));
        }
    }

    /// Says goodbye, ahead of anything still queued.
    pub(super) fn close(&mut self, now: Time, reason: Bytes) {
        assert!(reason.len() <= MAX_GOODBYE, "a reason fits its frame");
        if self.is_open() {
            self.begin_closing(Goodbye { reason, sends_left: GOODBYES, send_at: now });
        }
    }

    /// Shows a client that has sent nothing sealed yet that its handshake succeeded.
    pub(super) fn confirm(&mut self) {
        if self.arrivals.is_empty() {
            self.answers.owe(1);
        }
    }

    pub(super) fn set_pace(&mut self, pace: Pace) {
        self.pinger.iter_mut().for_each(|pinger| pinger.set_pace(pace));
    }

    /// Neither end will send repeats until a packet has really been lost.
    pub(super) fn wait_for_real_loss(&mut self) {
        self.schedule.wait_for_real_loss();
    }

    /// The peer obeys too, since it is told of no loss that may not bring repeats.
    pub(super) fn allow_repeats(&mut self, allowed: Repeats) {
        self.schedule.allow_repeats(allowed);
    }

    /// The peer has proved a new address, so whatever went to the old one is probably lost.
    pub(super) fn handle_migration(&mut self) {
        self.outbox.resend(RESEND_PACKETS);
    }

    fn begin_closing(&mut self, goodbye: Goodbye) {
        self.state = State::Closing(Box::new(goodbye));
    }

    pub(super) fn handle_timeout(
        &mut self,
        now: Time,
        counters: &mut Counters,
        mut emit: impl FnMut(Event),
    ) {
        if matches!(self.state, State::Live) && now >= self.last_heard + SILENCE {
            self.state = State::Silent;
            self.schedule.handle_silent();
            emit(Event::Silent);
        }
        if !self.is_open() {
            return;
        }
        if now >= self.last_heard + TIMEOUT {
            self.state = State::Done;
            return emit(Event::Closed(Close::TimedOut));
        }
        if self.last_sent >= MAX_PACKET_NUMBER {
            self.close(now, Bytes::new());
            return emit(Event::Closed(Close::Overrun));
        }
        if self.schedule.poll_resend(now) {
            counters.resends += 1;
            self.outbox.resend(RESEND_PACKETS);
        }
        if self.schedule.poll_repeat(now) {
            counters.early_repeats += 1;
            self.outbox.resend(1);
        }
        if let Some(ping) = self.poll_ping(now) {
            self.ping_due = Some(ping);
            self.outbox.resend(1);
        }
    }

    fn poll_ping(&mut self, now: Time) -> Option<Ping> {
        let spread = self.spread();
        let pinger = self.pinger.as_mut()?;
        let outlook = match self.state {
            State::Silent => Outlook::Silent,
            _ => self.schedule.outlook(now, self.arrivals.observed_loss()),
        };
        let ping = pinger.poll_ping(now, outlook, &self.round_trip, spread)?;
        (ping == Ping::First || self.schedule.take_ping_retry(now)).then_some(ping)
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        let silence = matches!(self.state, State::Live).then(|| self.last_heard + SILENCE);
        earliest([silence, self.poll_timeout_except_silence()])
    }

    /// For an owner that watches for [`SILENCE`] itself.
    pub(super) fn poll_timeout_except_silence(&self) -> Option<Time> {
        let ping = self.pinger.as_ref().map(|pinger| pinger.poll_timeout());
        match &self.state {
            // A time that has passed, so that `handle_timeout` closes the connection at once.
            State::Live if self.last_sent >= MAX_PACKET_NUMBER => Some(self.last_heard),
            State::Live => earliest([self.schedule.poll_timeout(), ping]),
            State::Silent => {
                earliest([Some(self.last_heard + TIMEOUT), self.schedule.poll_timeout(), ping])
            }
            State::Closing(goodbye) => Some(goodbye.send_at),
            State::Done => None,
        }
    }

    /// A number in 0 to 1 that differs by connection and packet, to keep clients out of step.
    fn spread(&self) -> f32 {
        // Fibonacci hashing, whose top 24 bits fit an `f32` exactly. It spares each connection a
        // random generator.
        let mixed = (self.id ^ u64::from(self.last_sent)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }
}
