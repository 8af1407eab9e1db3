//! Sees all that goes into and out of one end, and holds it to `spec/transport.md`. Every check here
//! applies whatever the peer does.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bytes::Bytes;
use noughts::{
    net::{
        Close, Event,
        frame::{self, Frame},
    },
    time::{Time, ms, secs},
};

use super::sealing::Side;

// The spec's figures, and not the code's, so that a change to one of them is noticed.
const REPLAY_WINDOW: u32 = 64;
const WINDOW: Load = Load { messages: 64, bytes: 16 * 1024 };
const QUEUE: Load = Load { messages: 1024, bytes: 64 * 1024 };
const SILENCE: Duration = secs(2);
const TIMEOUT: Duration = secs(60);
const LONGEST_RESEND_WAIT: Duration = secs(1);
/// How long after a packet of its own an end may leave copies of old messages unanswered.
const COPIES_EXCUSED: Duration = ms(100);
/// A standing queue takes this many slow round trips.
const QUEUE_SAMPLES: usize = 4;
const GOODBYES: u8 = 8;

struct Load {
    messages: usize,
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Live,
    Silent,
    Closed { goodbyes_left: u8 },
}

pub struct Witness {
    side: Side,
    state: State,
    /// The event that the latest input calls for, until the end has given it.
    close_due: Option<Close>,
    is_answer_due: bool,
    heard_at: Time,

    /// Every message that the application has sent, by sequence number.
    queued: Vec<Bytes>,
    acked: usize,
    unacked_bytes: usize,
    messages_sent: u32,
    packets_sent: u32,
    /// When each of those left.
    sent_at: Vec<Time>,
    largest_reported: u32,
    /// Which bound how long a standing queue may put a resend off.
    round_trips: Vec<Duration>,
    /// When the oldest unacked message last left, or became the oldest.
    resend_wait_from: Time,

    accepted: BTreeSet<u32>,
    /// What has arrived under each sequence number. A hostile peer may send several things.
    offered: BTreeMap<u32, Vec<Vec<u8>>>,
    received: Vec<Bytes>,

    /// The client's port and the token, for each challenge that was sent.
    challenges: Vec<(u16, [u8; 8])>,
    proved_ports: BTreeSet<u16>,
}

impl Witness {
    pub fn new(now: Time, side: Side, client_port: u16) -> Self {
        Self {
            side,
            state: State::Live,
            close_due: None,
            is_answer_due: false,
            heard_at: now,
            queued: Vec::new(),
            acked: 0,
            unacked_bytes: 0,
            messages_sent: 0,
            packets_sent: 0,
            sent_at: Vec::new(),
            largest_reported: 0,
            round_trips: Vec::new(),
            resend_wait_from: now,
            accepted: BTreeSet::new(),
            offered: BTreeMap::new(),
            received: Vec::new(),
            challenges: Vec::new(),
            proved_ports: [client_port].into(),
        }
    }

    /// The application sends a message.
    pub fn see_send(&mut self, message: &Bytes) {
        if !self.is_open() || self.close_due.is_some() {
            return;
        }
        if self.unacked() < QUEUE.messages && self.unacked_bytes + message.len() <= QUEUE.bytes {
            self.unacked_bytes += message.len();
            self.queued.push(message.clone());
        } else {
            self.close_due = Some(Close::Overrun);
        }
    }

    /// The application closes the connection.
    pub fn see_close(&mut self) {
        if self.is_open() {
            self.state = State::Closed { goodbyes_left: GOODBYES };
        }
    }

    /// An authentic packet arrives. Returns whether section 5 accepts it.
    pub fn see_arrival(&mut self, now: Time, port: u16, number: u32, plaintext: &[u8]) -> bool {
        let Some((report, frames)) = frame::decode(plaintext) else { return false };
        let is_too_old = self.largest_accepted().saturating_sub(number) >= REPLAY_WINDOW;
        let is_new = number != 0 && !is_too_old && !self.accepted.contains(&number);
        if !is_new || report.largest > self.packets_sent || report.delivered > self.messages_sent {
            return false;
        }
        if !self.is_open() {
            return true;
        }
        self.accepted.insert(number);
        self.close_due = frames.iter().find_map(|frame| match frame {
            Frame::Goodbye(reason) => Some(Close::Goodbye(Bytes::copy_from_slice(reason))),
            _ => None,
        });
        if self.close_due.is_none() {
            self.heard_at = now;
            while self.acked < report.delivered as usize {
                self.unacked_bytes -= self.queued[self.acked].len();
                self.acked += 1;
                self.resend_wait_from = now;
            }
            self.see_report(now, report.largest);
            let has_just_sent = report.largest < self.packets_sent
                && self.sent_at.last().is_some_and(|&at| now - at < COPIES_EXCUSED);
            frames.into_iter().for_each(|frame| self.see_frame_arrive(port, frame, has_just_sent));
        }
        true
    }

    fn see_report(&mut self, now: Time, largest: u32) {
        if largest > self.largest_reported {
            self.largest_reported = largest;
            // The end keeps its send times to a fraction of a millisecond.
            let round_trip = now - self.sent_at[largest as usize - 1] + ms(1);
            self.round_trips.push(round_trip);
        }
    }

    fn longest_resend_wait(&self) -> Duration {
        let slowest =
            self.round_trips.iter().max().filter(|_| self.round_trips.len() >= QUEUE_SAMPLES);
        slowest.map_or(LONGEST_RESEND_WAIT, |&slowest| LONGEST_RESEND_WAIT.max(slowest * 3 / 2))
    }

    fn see_frame_arrive(&mut self, port: u16, frame: Frame, has_just_sent: bool) {
        match frame {
            Frame::Message { sequence, bytes } => {
                self.is_answer_due |= !(has_just_sent && (sequence as usize) < self.received.len());
                // What is too far ahead must not be kept, so it is never to be delivered.
                if (sequence as usize) < self.next_missing() + WINDOW.messages {
                    self.offered.entry(sequence).or_default().push(bytes.to_vec());
                }
            }
            Frame::Ping { .. } => self.is_answer_due = true,
            Frame::Challenge(_) => self.is_answer_due |= self.side == Side::Client,
            Frame::Response(token) if self.challenges.contains(&(port, token)) => {
                self.proved_ports.insert(port);
            }
            Frame::Response(_) | Frame::Goodbye(_) => {}
        }
    }

    /// The most messages that the end can have delivered.
    fn next_missing(&self) -> usize {
        let is_missing = |sequence: &usize| !self.offered.contains_key(&(*sequence as u32));
        (self.received.len()..).find(is_missing).unwrap()
    }

    /// A swamped server may leave retries unanswered.
    pub fn excuse_answer(&mut self) {
        self.is_answer_due = false;
    }

    pub fn check_event(&mut self, now: Time, event: Event) {
        assert!(self.is_open(), "{event:?} came after the close");
        match event {
            Event::Message(bytes) => {
                let offers = self.offered.remove(&(self.received.len() as u32));
                let was_offered = offers.is_some_and(|offers| offers.iter().any(|o| *o == bytes));
                assert!(was_offered, "message {} is not what arrived", self.received.len());
                assert_eq!(self.state, State::Live, "a message comes after Heard");
                self.received.push(bytes);
            }
            Event::Silent => {
                assert!(now - self.heard_at >= SILENCE, "a false silence");
                assert_eq!(std::mem::replace(&mut self.state, State::Silent), State::Live);
            }
            Event::Heard => {
                assert_eq!(self.heard_at, now, "nothing was heard");
                assert_eq!(std::mem::replace(&mut self.state, State::Live), State::Silent);
            }
            Event::Closed(Close::TimedOut) => {
                assert!(now - self.heard_at >= TIMEOUT, "an early timeout");
                self.state = State::Closed { goodbyes_left: 0 };
            }
            Event::Closed(close) => {
                let goodbyes_left = if close == Close::Overrun { GOODBYES } else { 1 };
                assert_eq!(Some(close), self.close_due.take(), "a close needs its cause");
                self.state = State::Closed { goodbyes_left };
            }
        }
    }

    /// The end sends a packet, from or to the client's `port`.
    pub fn check_packet(&mut self, now: Time, port: u16, number: u32, plaintext: &[u8]) {
        self.packets_sent += 1;
        self.sent_at.push(now);
        assert_eq!(number, self.packets_sent, "a packet number is a nonce, and is used once");
        let (report, frames) = frame::decode(plaintext).expect("it is well formed");
        assert_eq!(report.delivered as usize, self.received.len());
        if self.side == Side::Server {
            assert_ne!(self.state, State::Silent, "a silent client is sent nothing");
            if let [Frame::Challenge(token)] = frames[..] {
                return self.challenges.push((port, token));
            }
            assert!(self.proved_ports.contains(&port), "an unproved address got {frames:?}");
        }
        if let State::Closed { goodbyes_left } = &mut self.state {
            assert!(matches!(frames[..], [Frame::Goodbye(_)]), "{frames:?} follow the close");
            *goodbyes_left = goodbyes_left.checked_sub(1).expect("too many goodbyes");
            return;
        }
        assert_eq!(report.largest, self.largest_accepted());
        self.is_answer_due = false;
        for frame in frames {
            if let Frame::Message { sequence, bytes } = frame {
                assert!(sequence as usize >= self.acked, "an acked message is sent again");
                assert!(sequence <= self.messages_sent, "a message is skipped");
                assert!(bytes == self.queued[sequence as usize], "message {sequence} has changed");
                self.messages_sent = self.messages_sent.max(sequence + 1);
                if sequence as usize == self.acked {
                    self.resend_wait_from = now;
                }
            }
        }
        let in_flight = &self.queued[self.acked..self.messages_sent as usize];
        assert!(in_flight.len() <= WINDOW.messages);
        assert!(in_flight.iter().map(Bytes::len).sum::<usize>() <= WINDOW.bytes);
    }

    /// The end has been woken, and has nothing more to give. `deadline` is when it next wants to be.
    pub fn check_at_rest(&self, now: Time, deadline: Option<Time>) {
        assert!(deadline.is_none_or(|at| at > now), "{deadline:?} has passed, so a driver spins");
        assert_eq!(self.close_due, None, "the connection should have closed");
        let limit = match self.state {
            State::Live => SILENCE,
            State::Silent => TIMEOUT,
            State::Closed { .. } => return,
        };
        assert!(deadline.is_some_and(|at| at <= self.heard_at + limit), "it would oversleep");
        assert!(!self.is_answer_due, "a packet is unanswered");
        if self.is_live() && self.unacked() > 0 {
            let latest = self.resend_wait_from + self.longest_resend_wait();
            assert!(deadline <= Some(latest), "a message is not resent");
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.state, State::Closed { .. })
    }

    pub fn is_live(&self) -> bool {
        self.state == State::Live
    }

    pub fn queued(&self) -> &[Bytes] {
        &self.queued
    }

    pub fn unacked(&self) -> usize {
        self.queued.len() - self.acked
    }

    pub fn received(&self) -> &[Bytes] {
        &self.received
    }

    pub fn messages_sent(&self) -> u32 {
        self.messages_sent
    }

    pub fn packets_sent(&self) -> u32 {
        self.packets_sent
    }

    pub fn largest_accepted(&self) -> u32 {
        self.accepted.last().copied().unwrap_or(0)
    }

    pub fn latest_token(&self) -> [u8; 8] {
        self.challenges.last().map(|&(_, token)| token).unwrap_or_default()
    }
}
