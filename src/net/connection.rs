//! One established connection: sealing, delivery, liveness and goodbye. Knows no address.

use std::time::Duration;

use bytes::Bytes;
use tracing::trace;

use super::{
    Close, Counters, Event, Quality, SILENCE, Strain,
    arrivals::Arrivals,
    frame::{self, Frame, MAX_GOODBYE, Report},
    inbox::Inbox,
    noise::{Keys, Side},
    outbox::Outbox,
    packet::{Body, Packet, SEALED_HEADER},
    round_trip::RoundTrip,
    schedule::Schedule,
};
use crate::time::{Time, earliest, ms, secs};

/// Unheard for this long, a connection is closed.
const TIMEOUT: Duration = secs(60);
const GOODBYES: u8 = 8;
const GOODBYE_INTERVAL: Duration = ms(40);
/// About as long as a datagram waits in a full socket.
const CROSSING: Duration = ms(300);
/// Retries that keep coming show that the answer was lost, not crossed.
const MAX_CROSSED: u8 = 2;
/// The most packets in one resend.
const RESEND_PACKETS: u8 = 4;
/// Packet numbers are nonces, so a connection closes before they run out, with some to spare.
const LAST_NUMBER: u32 = u32::MAX - (1 << 16);

enum State {
    Live,
    Silent,
    Closing(Box<Goodbye>),
    Done,
}

struct Goodbye {
    reason: Bytes,
    left: u8,
    send_at: Time,
}

/// What an endpoint needs to know about a packet that was accepted.
pub(super) struct Accepted {
    /// No packet with a larger number has arrived.
    pub newest: bool,

    pub response: Option<[u8; 8]>,
}

pub(super) struct Connection {
    pub id: u64,
    side: Side,
    keys: Keys,
    state: State,
    last_heard: Time,
    last_number: u32,
    acks_due: u8,
    /// Repeats left unanswered since the peer last sent anything else.
    crossed: u8,
    ping_due: Option<bool>,
    response_due: Option<[u8; 8]>,
    arrivals: Arrivals,
    inbox: Inbox,
    outbox: Outbox,
    round_trip: RoundTrip,
    schedule: Schedule,
}

impl Connection {
    pub(super) fn new(now: Time, side: Side, id: u64, keys: Keys) -> Self {
        Self {
            id,
            side,
            keys,
            state: State::Live,
            last_heard: now,
            last_number: 0,
            acks_due: 0,
            crossed: 0,
            ping_due: None,
            response_due: None,
            arrivals: Arrivals::new(now),
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            round_trip: RoundTrip::new(now),
            schedule: Schedule::new(now, side == Side::Client),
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
            self.begin_closing(Goodbye { reason, left: GOODBYES, send_at: now });
        }
    }

    /// Shows a client that has sent nothing sealed yet that its handshake succeeded.
    pub(super) fn confirm(&mut self) {
        if self.arrivals.largest == 0 {
            self.acks_due = 1;
        }
    }

    /// The peer has proved a new address, so whatever went to the old one is probably lost.
    pub(super) fn handle_new_path(&mut self) {
        self.outbox.resend(RESEND_PACKETS);
    }

    /// Returns `None`, having changed nothing, for a packet that is repeated, forged or malformed.
    pub(super) fn handle_packet(
        &mut self,
        now: Time,
        number: u32,
        packet: &mut [u8],
        strain: Strain,
        counters: &mut Counters,
        mut emit: impl FnMut(Event),
    ) -> Option<Accepted> {
        if !self.arrivals.is_new(number) {
            return None;
        }
        let (report, frames) = frame::decode(self.keys.open(number, packet)?)?;
        trace!(number, ?report, ?frames, "received");
        if report.largest > self.last_number || !self.outbox.has_sent(report.delivered) {
            return None;
        }
        let mut accepted = Accepted { newest: number > self.arrivals.largest, response: None };
        let goodbye = frames.iter().find_map(|frame| match frame {
            Frame::Goodbye(reason) => Some(Bytes::copy_from_slice(reason)),
            _ => None,
        });
        if let Some(reason) = goodbye {
            self.arrivals.record(now, number, false);
            self.handle_goodbye(now, reason, emit);
            return Some(accepted);
        }
        if !self.is_open() {
            return Some(accepted);
        }
        self.last_heard = now;
        if matches!(self.state, State::Silent) {
            self.state = State::Live;
            self.schedule.on_heard(now);
            self.outbox.resend(1);
            emit(Event::Heard);
        }
        if strain == Strain::Swamped {
            self.schedule.hold_back(now);
        }
        counters.lost += self.arrivals.record(now, number, !self.schedule.is_restrained(now));
        self.handle_report(now, report, accepted.newest, counters);
        if strain == Strain::Swamped && self.skips_as_crossed(now, report, &frames) {
            return Some(accepted);
        }
        for frame in frames {
            match frame {
                Frame::Message { sequence, bytes } => {
                    self.acks_due = self.acks_due.max(1);
                    self.inbox.accept(sequence, bytes, |bytes| emit(Event::Message(bytes)));
                }
                Frame::Ping { retry } => {
                    let twice = retry && self.schedule.allows_second_answer(now);
                    self.acks_due = self.acks_due.max(if twice { 2 } else { 1 });
                }
                Frame::Challenge(token) => {
                    self.response_due = Some(token);
                    // The ping's retries draw a new challenge if the response is lost.
                    self.schedule.ping_now(now);
                }
                Frame::Response(token) => accepted.response = Some(token),
                Frame::Goodbye(_) => {}
            }
        }
        Some(accepted)
    }

    /// Whether a packet only repeats what our latest, still on its way, will answer.
    fn skips_as_crossed(&mut self, now: Time, report: Report, frames: &[Frame]) -> bool {
        let is_repeat = |frame: &Frame| match *frame {
            Frame::Ping { retry } => retry,
            Frame::Message { sequence, .. } => sequence < self.inbox.delivered,
            _ => false,
        };
        if frames.is_empty() || !frames.iter().all(is_repeat) {
            self.crossed = 0;
            return false;
        }
        let skips = self.crossed < MAX_CROSSED
            && report.largest < self.last_number
            && self.round_trip.age(now, self.last_number) < CROSSING;
        self.crossed += u8::from(skips);
        skips
    }

    fn handle_goodbye(&mut self, now: Time, reason: Bytes, mut emit: impl FnMut(Event)) {
        if self.is_open() {
            // One answer lets the peer stop repeating itself.
            self.begin_closing(Goodbye { reason: Bytes::new(), left: 1, send_at: now });
            emit(Event::Closed(Close::Goodbye(reason)));
        } else if !matches!(&self.state, State::Closing(goodbye) if goodbye.send_at <= now) {
            self.state = State::Done;
        }
    }

    fn begin_closing(&mut self, goodbye: Goodbye) {
        self.state = State::Closing(Box::new(goodbye));
    }

    fn handle_report(&mut self, now: Time, report: Report, newest: bool, counters: &mut Counters) {
        if newest {
            self.schedule.on_reported_loss(now, report.loss);
        }
        if let Some(answer) = self.round_trip.record_report(now, report, self.last_number) {
            self.schedule.on_answer(now, answer.age, self.chance());
            if let Some(sample) = answer.sample {
                counters.round_trip_total += sample;
                counters.round_trip_samples += 1;
            }
            if self.round_trip.has_standing_queue() {
                self.schedule.on_standing_queue(now);
                self.arrivals.forget_loss();
            }
        }
        if self.outbox.acknowledge(report.delivered) {
            self.schedule.on_acked(now, self.outbox.in_flight(), &self.round_trip);
        }
    }

    pub(super) fn handle_timeout(
        &mut self,
        now: Time,
        counters: &mut Counters,
        mut emit: impl FnMut(Event),
    ) {
        if matches!(self.state, State::Live) && now >= self.last_heard + SILENCE {
            self.state = State::Silent;
            self.schedule.on_silent();
            emit(Event::Silent);
        }
        if !self.is_open() {
            return;
        }
        if now >= self.last_heard + TIMEOUT {
            self.state = State::Done;
            return emit(Event::Closed(Close::TimedOut));
        }
        if self.last_number >= LAST_NUMBER {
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
        let silent = matches!(self.state, State::Silent);
        if let Some(retry) = self.schedule.poll_ping(now, silent, &self.round_trip, self.chance()) {
            self.ping_due = Some(retry);
            self.outbox.resend(1);
        }
    }

    pub(super) fn poll_timeout(&self) -> Option<Time> {
        let silence = matches!(self.state, State::Live).then(|| self.last_heard + SILENCE);
        earliest([silence, self.poll_timeout_but_silence()])
    }

    /// For an owner that watches for [`SILENCE`] itself.
    pub(super) fn poll_timeout_but_silence(&self) -> Option<Time> {
        match &self.state {
            State::Live if self.last_number >= LAST_NUMBER => Some(self.last_heard),
            State::Live => self.schedule.next(),
            State::Silent => earliest([Some(self.last_heard + TIMEOUT), self.schedule.next()]),
            State::Closing(goodbye) => Some(goodbye.send_at),
            State::Done => None,
        }
    }

    /// Writes the next packet to `out`, if one is due.
    pub(super) fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<()> {
        let live = match &mut self.state {
            State::Live => true,
            State::Silent if self.side == Side::Client && self.ping_due.is_some() => false,
            // Nor may silence withhold the packet that ends the handshake.
            State::Silent if self.arrivals.largest == 0 && self.acks_due > 0 => false,
            State::Closing(goodbye) if goodbye.send_at <= now => {
                goodbye.left -= 1;
                goodbye.send_at = now + GOODBYE_INTERVAL;
                let reason = goodbye.reason.clone();
                if goodbye.left == 0 {
                    self.state = State::Done;
                }
                return self.write_alone(now, Frame::Goodbye(&reason), out);
            }
            _ => return None,
        };
        let data_due = self.outbox.has_resend() || self.outbox.has_new();
        let frames = [
            self.ping_due.take().map(|retry| Frame::Ping { retry }),
            self.response_due.take().map(Frame::Response),
        ];
        if !data_due && self.acks_due == 0 && frames == [None; 2] {
            return None;
        }
        self.acks_due = self.acks_due.saturating_sub(1);
        self.begin_packet(now, out)?;
        frames.into_iter().flatten().for_each(|frame| frame.encode(out));
        if data_due {
            let any_new = self.outbox.fill(out);
            if live {
                self.schedule.on_sent(now, any_new, &self.round_trip);
            }
        }
        self.seal(out);
        Some(())
    }

    /// Writes a packet with one frame and no messages.
    pub(super) fn write_alone(&mut self, now: Time, frame: Frame, out: &mut Vec<u8>) -> Option<()> {
        self.begin_packet(now, out)?;
        frame.encode(out);
        self.seal(out);
        Some(())
    }

    fn begin_packet(&mut self, now: Time, out: &mut Vec<u8>) -> Option<()> {
        self.last_number = self.last_number.checked_add(1)?;
        self.round_trip.record_sent(now, self.last_number);
        Packet { id: self.id, body: Body::Sealed { number: self.last_number } }.encode(out);
        let held = (now - self.arrivals.largest_at).as_micros() / 100;
        let report = Report {
            delivered: self.inbox.delivered,
            largest: self.arrivals.largest,
            held: held.try_into().unwrap_or(u16::MAX),
            loss: (self.arrivals.expected_loss() * 500.0) as u8,
        };
        report.encode(out);
        Some(())
    }

    fn seal(&self, out: &mut Vec<u8>) {
        if tracing::enabled!(tracing::Level::TRACE)
            && let Some((report, frames)) = frame::decode(&out[SEALED_HEADER..])
        {
            trace!(number = self.last_number, ?report, ?frames, "sent");
        }
        self.keys.seal(self.last_number, out);
    }

    /// A number in 0 to 1 that differs by connection and packet, to keep clients out of step.
    fn chance(&self) -> f32 {
        let mixed = (self.id ^ u64::from(self.last_number)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }
}
