//! A download that behaves as TCP Reno does with selective acks. It fills whatever queue it finds.

use std::{collections::BTreeSet, time::Duration};

use noughts::time::{Time, secs};

pub const SEGMENT: [u8; 1200] = [0; 1200];
/// With the headers that a link adds, as long as a bare TCP ack.
pub const ACK: [u8; 12] = [0; 12];
/// A segment is lost once one that left this many later is acked.
const REORDERING: u64 = 3;
/// RFC 6298's least retransmission timeout, which a path this short never exceeds.
const TIMEOUT: Duration = secs(1);

/// Segments are only counted, so a resend is a new number like any other.
pub struct Download {
    /// In segments.
    window: f64,
    slow_start_below: f64,
    in_flight: BTreeSet<u64>,
    next: u64,
    /// The window has been halved for any loss before this segment.
    recovered_from: u64,
    last_progress: Time,
    timeout: Duration,
}

impl Download {
    pub fn new(now: Time) -> Self {
        Self {
            window: 10.0,
            slow_start_below: f64::INFINITY,
            in_flight: BTreeSet::new(),
            next: 0,
            recovered_from: 0,
            last_progress: now,
            timeout: TIMEOUT,
        }
    }

    pub fn handle_ack(&mut self, now: Time, segment: u64) {
        if !self.in_flight.remove(&segment) {
            return;
        }
        (self.last_progress, self.timeout) = (now, TIMEOUT);
        self.window += if self.window < self.slow_start_below { 1.0 } else { 1.0 / self.window };
        while let Some(&lost) =
            self.in_flight.first().filter(|&&first| first + REORDERING <= segment)
        {
            self.in_flight.remove(&lost);
            if lost >= self.recovered_from {
                self.window = self.back_off();
            }
        }
    }

    /// The next segment to send, if the window has room.
    pub fn poll_transmit(&mut self, now: Time) -> Option<u64> {
        if now - self.last_progress >= self.timeout {
            self.back_off();
            self.in_flight.clear();
            (self.window, self.last_progress, self.timeout) = (1.0, now, 2 * self.timeout);
        }
        (self.in_flight.len() < self.window as usize).then(|| {
            self.in_flight.insert(self.next);
            self.next += 1;
            self.next - 1
        })
    }

    fn back_off(&mut self) -> f64 {
        self.recovered_from = self.next;
        self.slow_start_below = (self.window / 2.0).max(2.0);
        self.slow_start_below
    }
}
