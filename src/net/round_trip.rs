//! The round-trip time, and whether a queue is standing on the path.

use std::time::Duration;

use super::frame::Report;
use crate::time::{Time, ms, secs};

const REMEMBERED: u32 = 16;
/// The resend timeout until there is a sample.
const FIRST_TIMEOUT: Duration = ms(250);
/// The least round trip is that of the last one to two epochs, so that it follows a new route.
const EPOCH: Duration = secs(60);
/// A round trip this far above the least, beyond what jitter explains, was spent in a queue.
const QUEUE_MICROS: u32 = 15_000;
/// This many such samples running are a standing queue. Jitter also makes low samples; a queue never.
const QUEUE_SAMPLES: u8 = 4;

/// All in microseconds, which keeps a connection small.
pub(super) struct RoundTrip {
    /// The low bits of the times at which the latest packets left.
    sent_at: [u32; REMEMBERED as usize],
    largest_acked: u32,
    smoothed: Option<u32>,
    variation: u32,
    latest: u32,
    /// The mean step between samples, which a queue that fills and stays full hardly moves.
    jitter: u32,
    samples: u8,
    least: [u32; 2],
    epoch_end: Time,
    queued_samples: u8,
}

/// What a report says about a packet of ours that it is the first to name.
pub(super) struct Answer {
    /// How long ago that packet left.
    pub age: Duration,
    pub sample: Option<Duration>,
}

impl RoundTrip {
    pub(super) fn new(now: Time) -> Self {
        Self {
            sent_at: [0; REMEMBERED as usize],
            largest_acked: 0,
            smoothed: None,
            variation: 0,
            latest: 0,
            jitter: 0,
            samples: 0,
            least: [u32::MAX; 2],
            epoch_end: now + EPOCH,
            queued_samples: 0,
        }
    }

    pub(super) fn record_sent(&mut self, now: Time, number: u32) {
        self.sent_at[(number % REMEMBERED) as usize] = now.micros() as u32;
    }

    /// How long ago one of the latest packets left.
    pub(super) fn age(&self, now: Time, number: u32) -> Duration {
        micros((now.micros() as u32).wrapping_sub(self.sent_at[(number % REMEMBERED) as usize]))
    }

    pub(super) fn record_report(&mut self, now: Time, report: Report, last: u32) -> Option<Answer> {
        if report.largest <= self.largest_acked {
            return None;
        }
        self.largest_acked = report.largest;
        // A forgotten packet left before the oldest remembered one, which gives a lower bound.
        let number = report.largest.max(last.saturating_sub(REMEMBERED - 1));
        let age = self.age(now, number);
        let sample = (age.as_micros() as u32)
            .checked_sub(u32::from(report.held) * 100)
            .filter(|_| report.held != u16::MAX)
            .filter(|&sample| number == report.largest || sample > self.latest);
        if let Some(sample) = sample {
            self.add_sample(now, sample);
        }
        Some(Answer { age, sample: sample.map(micros) })
    }

    fn add_sample(&mut self, now: Time, sample: u32) {
        if now >= self.epoch_end {
            self.least = [self.least[1], u32::MAX];
            self.epoch_end = now + EPOCH;
        }
        self.least[1] = self.least[1].min(sample);
        let excess = sample - self.least[0].min(self.least[1]);
        let queued = excess > QUEUE_MICROS.saturating_add(self.jitter.saturating_mul(3));
        self.queued_samples = if queued { self.queued_samples.saturating_add(1) } else { 0 };
        match self.smoothed {
            None => (self.smoothed, self.variation) = (Some(sample), sample / 8),
            Some(smoothed) => {
                self.variation = blend(self.variation, smoothed.abs_diff(sample), 4);
                self.smoothed = Some(blend(smoothed, sample, 8));
                self.samples = (self.samples + 1).min(32);
                // Clipped, so that one long wait in a queue does not pass for jitter.
                let step = self.latest.abs_diff(sample).min(QUEUE_MICROS + 2 * self.jitter);
                self.jitter = blend(self.jitter, step, self.samples.into()).min(1_000_000);
            }
        }
        self.latest = sample;
    }

    pub(super) fn smoothed(&self) -> Option<Duration> {
        self.smoothed.map(micros)
    }

    /// When an ack is overdue.
    pub(super) fn timeout(&self) -> Duration {
        self.smoothed()
            .map_or(FIRST_TIMEOUT, |mean| mean + (4 * micros(self.variation)).max(ms(10)))
    }

    /// How much longer the latest round trip was than the path and its jitter explain.
    pub(super) fn queue_delay(&self) -> Duration {
        let least = self.least[0].min(self.least[1]);
        micros(self.latest.saturating_sub(least).saturating_sub(2 * self.jitter))
    }

    pub(super) fn has_standing_queue(&self) -> bool {
        self.queued_samples >= QUEUE_SAMPLES
    }
}

fn blend(mean: u32, sample: u32, weight: u64) -> u32 {
    ((u64::from(mean) * (weight - 1) + u64::from(sample)) / weight) as u32
}

fn micros(count: u32) -> Duration {
    Duration::from_micros(count.into())
}
