//! Messages that await an ack, and which of them go into the next packet.

use bytes::Bytes;
use smallvec::SmallVec;

use super::{
    Backlog, MAX_DATAGRAM, MAX_MESSAGE,
    frame::{Frame, MESSAGE_OVERHEAD},
    packet::AUTH_TAG,
};

/// The most that may be sent and not yet acked. It holds the largest snapshot of a game, so that one
/// goes out without waiting.
pub(super) const WINDOW_MESSAGES: usize = 64;
pub(super) const WINDOW_BYTES: usize = 16 * 1024;
/// The most that may wait for an ack, sent or not.
const QUEUE_MESSAGES: usize = 1024;
const QUEUE_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub(super) struct Outbox {
    /// How many messages have been acked, which is the sequence number of the first in the queue.
    acked: u32,
    /// Most connections are idle, and an idle one keeps none.
    queue: Option<Box<Queue>>,
}

#[derive(Default)]
struct Queue {
    /// Every message that has not been acked, oldest first. There are seldom more than two.
    messages: SmallVec<[Bytes; 2]>,
    bytes: usize,
    /// How many from the front have been sent at least once.
    sent: usize,
    /// The place that a resend has got to.
    resend_from: usize,
    /// How many more packets that resend may fill.
    resend_packets: u8,
}

impl Outbox {
    /// Returns false, and queues nothing, if there is no room.
    pub(super) fn push(&mut self, message: Bytes) -> bool {
        assert!(message.len() <= MAX_MESSAGE, "every message fits a datagram");
        let queue = self.queue.get_or_insert_default();
        let has_room = queue.messages.len() < QUEUE_MESSAGES
            && queue.bytes + message.len() <= QUEUE_BYTES
            // Sequence numbers must not wrap.
            && self.acked < u32::MAX - QUEUE_MESSAGES as u32;
        if has_room {
            queue.bytes += message.len();
            queue.messages.push(message);
        }
        has_room
    }

    pub(super) fn len(&self) -> usize {
        self.queue.as_ref().map_or(0, |queue| queue.messages.len())
    }

    pub(super) fn backlog(&self) -> Backlog {
        let Some(queue) = &self.queue else { return Backlog::Small };
        let exceeds_half = |messages: usize, bytes: usize| {
            queue.messages.len() > messages / 2 || queue.bytes > bytes / 2
        };
        if exceeds_half(QUEUE_MESSAGES, QUEUE_BYTES) {
            Backlog::Critical
        } else if exceeds_half(WINDOW_MESSAGES, WINDOW_BYTES) {
            Backlog::Large
        } else {
            Backlog::Small
        }
    }

    /// How many messages the peer has acked in all.
    pub(super) fn acked(&self) -> u32 {
        self.acked
    }

    pub(super) fn any_in_flight(&self) -> bool {
        self.in_flight() > 0
    }

    /// Whether this many messages have been sent, so that the peer could have `delivered` them.
    pub(super) fn has_sent(&self, delivered: u32) -> bool {
        delivered <= self.acked + self.in_flight() as u32
    }

    /// Drops what the peer has delivered, and returns whether that was news.
    pub(super) fn acknowledge(&mut self, delivered: u32) -> bool {
        let count = delivered.saturating_sub(self.acked) as usize;
        let Some(queue) = self.queue.as_mut().filter(|_| count > 0) else { return false };
        queue.bytes -= queue.messages.drain(..count).map(|message| message.len()).sum::<usize>();
        queue.sent -= count;
        queue.resend_from = queue.resend_from.saturating_sub(count);
        self.acked = delivered;
        self.queue.take_if(|queue| queue.messages.is_empty());
        true
    }

    /// Sends the oldest messages again, in at most this many packets.
    pub(super) fn resend(&mut self, packets: u8) {
        if let Some(queue) = &mut self.queue {
            queue.resend_from = 0;
            queue.resend_packets = queue.resend_packets.max(packets);
        }
    }

    pub(super) fn has_resend(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.has_resend())
    }

    /// Whether a message that has never been sent fits the window.
    pub(super) fn has_new(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.sent < queue.window())
    }

    /// Appends what is due and fits to `packet`. Returns whether any of it is new.
    pub(super) fn fill(&mut self, packet: &mut Vec<u8>) -> bool {
        self.queue.as_mut().is_some_and(|queue| queue.fill(self.acked, packet))
    }

    fn in_flight(&self) -> usize {
        self.queue.as_ref().map_or(0, |queue| queue.sent)
    }
}

impl Queue {
    fn has_resend(&self) -> bool {
        self.resend_packets > 0 && self.resend_from < self.sent
    }

    fn fill(&mut self, first_sequence: u32, packet: &mut Vec<u8>) -> bool {
        let room = MAX_DATAGRAM - AUTH_TAG - packet.len();
        let all_fit = self.bytes + self.messages.len() * MESSAGE_OVERHEAD <= room;
        // Unacked messages ride along with a new one if they all fit, which costs no extra packet.
        let mut next = if all_fit {
            0
        } else if self.has_resend() {
            self.resend_from
        } else {
            self.sent
        };
        for bytes in &self.messages[next..self.window()] {
            if packet.len() + MESSAGE_OVERHEAD + bytes.len() + AUTH_TAG > MAX_DATAGRAM {
                break;
            }
            Frame::Message { sequence: first_sequence + next as u32, bytes }.encode(packet);
            next += 1;
        }
        self.resend_from = next;
        self.resend_packets =
            if next >= self.sent { 0 } else { self.resend_packets.saturating_sub(1) };
        let any_new = next > self.sent;
        self.sent = self.sent.max(next);
        any_new
    }

    /// How many messages from the front may be in flight.
    fn window(&self) -> usize {
        let mut bytes = 0;
        let fits = |message: &&Bytes| {
            bytes += message.len();
            bytes <= WINDOW_BYTES
        };
        self.messages.iter().take(WINDOW_MESSAGES).take_while(fits).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::frame::{self, Report};

    fn holding(count: usize, length: usize) -> Outbox {
        let mut outbox = Outbox::default();
        for _ in 0..count {
            assert!(outbox.push(vec![0; length].into()));
        }
        outbox
    }

    /// Sends all that is due, and returns the sequence numbers in each packet.
    fn packets(outbox: &mut Outbox) -> Vec<Vec<u32>> {
        let sequence = |frame: &Frame| match *frame {
            Frame::Message { sequence, .. } => sequence,
            other => panic!("{other:?} is no message"),
        };
        let mut packets = Vec::new();
        while outbox.has_new() || outbox.has_resend() {
            let mut packet = Vec::new();
            Report { delivered: 0, largest: 0, held: 0, loss: 0 }.encode(&mut packet);
            outbox.fill(&mut packet);
            assert!(packet.len() + AUTH_TAG <= MAX_DATAGRAM);
            packets.push(frame::decode(&packet).unwrap().1.iter().map(sequence).collect());
        }
        packets
    }

    #[test]
    fn small_messages_ride_along_until_they_are_acked() {
        let mut outbox = holding(2, 10);
        assert_eq!(packets(&mut outbox), [[0, 1]]);
        assert!(outbox.acknowledge(1));
        outbox.push(Bytes::new());
        assert_eq!(packets(&mut outbox), [[1, 2]]);
    }

    #[test]
    fn a_resend_takes_the_oldest_messages_in_so_many_packets() {
        let mut outbox = holding(4, MAX_MESSAGE);
        assert_eq!(packets(&mut outbox), [[0], [1], [2], [3]]);
        outbox.acknowledge(1);
        outbox.resend(2);
        assert_eq!(packets(&mut outbox), [[1], [2]]);
    }

    #[test]
    fn the_window_limits_messages_and_bytes_and_an_ack_moves_it() {
        for (mut outbox, window) in [(holding(100, 1), 64), (holding(20, 1024), 16)] {
            assert!(packets(&mut outbox).concat().into_iter().eq(0..window));
            assert!(outbox.has_sent(window) && !outbox.has_sent(window + 1));
            outbox.acknowledge(1);
            assert_eq!(packets(&mut outbox).concat().last(), Some(&window));
        }
    }

    #[test]
    fn an_old_ack_is_no_news() {
        let mut outbox = holding(3, 1);
        packets(&mut outbox);
        assert_eq!([2, 2, 1].map(|count| outbox.acknowledge(count)), [true, false, false]);
        assert_eq!(outbox.len(), 1);
    }

    #[test]
    fn a_full_queue_refuses_more() {
        assert!(!holding(QUEUE_MESSAGES, 0).push(Bytes::new()));
        assert!(!holding(QUEUE_BYTES / 1024, 1024).push(Bytes::from_static(b"x")));
    }
}
