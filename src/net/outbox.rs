//! Messages that await an ack, and which of them go into the next packet.

use std::collections::VecDeque;

use bytes::Bytes;

use super::{
    MAX_DATAGRAM, MAX_MESSAGE,
    frame::{Frame, MESSAGE_OVERHEAD},
    packet::TAG,
};

/// The window holds the largest snapshot of a game, so that one goes out without waiting.
pub(super) const WINDOW_MESSAGES: usize = 64;
pub(super) const WINDOW_BYTES: usize = 16 * 1024;
const QUEUE_MESSAGES: usize = 1024;
const QUEUE_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub(super) struct Outbox {
    queue: VecDeque<Bytes>,
    queued_bytes: u32,
    /// The sequence number of the front of the queue.
    acked: u32,
    /// How many from the front have been sent at least once.
    sent: u16,
    /// Where a resend has got to, and how many more packets it may fill.
    resend_from: u16,
    resend_packets: u8,
}

impl Outbox {
    /// Returns false, and queues nothing, if there is no room.
    pub(super) fn push(&mut self, message: Bytes) -> bool {
        assert!(message.len() <= MAX_MESSAGE, "every message fits a datagram");
        let room = self.queue.len() < QUEUE_MESSAGES
            && self.queued_bytes as usize + message.len() <= QUEUE_BYTES
            && self.acked < u32::MAX - QUEUE_MESSAGES as u32;
        if room {
            self.queued_bytes += message.len() as u32;
            self.queue.push_back(message);
        }
        room
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len()
    }

    pub(super) fn in_flight(&self) -> bool {
        self.sent > 0
    }

    /// Whether the peer could have `delivered` this many.
    pub(super) fn has_sent(&self, delivered: u32) -> bool {
        delivered <= self.acked + u32::from(self.sent)
    }

    /// Drops what the peer has delivered, and returns whether that was news.
    pub(super) fn acknowledge(&mut self, delivered: u32) -> bool {
        let count = delivered.saturating_sub(self.acked) as u16;
        for message in self.queue.drain(..usize::from(count)) {
            self.queued_bytes -= message.len() as u32;
        }
        self.acked += u32::from(count);
        self.sent -= count;
        self.resend_from = self.resend_from.saturating_sub(count);
        if self.queue.is_empty() {
            self.queue.shrink_to_fit();
        }
        count > 0
    }

    /// Sends the oldest messages again, in at most this many packets.
    pub(super) fn resend(&mut self, packets: u8) {
        self.resend_from = 0;
        self.resend_packets = self.resend_packets.max(packets);
    }

    pub(super) fn has_resend(&self) -> bool {
        self.resend_packets > 0 && self.resend_from < self.sent
    }

    pub(super) fn has_new(&self) -> bool {
        usize::from(self.sent) < self.window()
    }

    /// Appends what is due and fits to `packet`. Returns whether any of it is new.
    pub(super) fn fill(&mut self, packet: &mut Vec<u8>) -> bool {
        let room = MAX_DATAGRAM - TAG - packet.len();
        let all_fit = self.queued_bytes as usize + self.len() * MESSAGE_OVERHEAD <= room;
        let mut next = match (all_fit, self.has_resend()) {
            (true, _) => 0,
            (false, true) => self.resend_from,
            (false, false) => self.sent,
        };
        for bytes in self.queue.range(usize::from(next)..self.window()) {
            if packet.len() + MESSAGE_OVERHEAD + bytes.len() + TAG > MAX_DATAGRAM {
                break;
            }
            Frame::Message { sequence: self.acked + u32::from(next), bytes }.encode(packet);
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
        self.queue.iter().take(WINDOW_MESSAGES).take_while(fits).count()
    }
}
