//! The round-trip time, and whether a queue is standing on the path.

use std::time::Duration;

use super::frame::Report;
use crate::time::{Time, ms, secs};

/// The send times of this many of the latest packets are kept.
const REMEMBERED: u32 = 16;
/// Send times are kept to this, and so wrap after 13 s. That is twice the longest that a peer can report
/// having held a packet, and far longer than a peer can go unheard without being silent.
const TICK_MICROS: u32 = 200;
/// The resend timeout until there is a sample.
const FIRST_TIMEOUT: Duration = ms(250);
/// The least by which the resend timeout exceeds the round trip.
const MIN_TIMEOUT_MARGIN: Duration = ms(10);
/// The minimum round trip is that of the last one to two epochs, so that it follows a new route.
const EPOCH: Duration = secs(60);
/// A round trip this far above the minimum, beyond what jitter explains, was spent in a queue.
const QUEUE_MICROS: u32 = 15_000;
/// This many such samples in a row mean a standing queue. Jitter would have made a low one by then.
const QUEUE_SAMPLES: u8 = 4;
/// Jitter is a moving average over about this many steps.
const JITTER_STEPS: u8 = 32;
const MAX_JITTER_MICROS: u32 = 1_000_000;

/// Spans are `u32` microseconds, which keeps a connection small.
pub(super) struct RoundTrip {
    /// When each of the latest packets left, by packet number, in [`ticks`].
    sent_at: [u16; REMEMBERED as usize],
    /// The same for the very latest, in microseconds, since a peer may leave it unanswered for longer.
    last_sent_at: u32,
    largest_acked: u32,
    /// RFC 6298's SRTT; `None` before the first sample.
    smoothed: Option<u32>,
    /// RFC 6298's RTTVAR.
    variation: u32,
    latest: u32,
    /// The mean step from one sample to the next. Unlike `variation`, it hardly moves when a queue
    /// fills and stays full.
    jitter: u32,
    jitter_steps: u8,
    minimum: Minimum,
    epoch_end: Time,
    /// How many samples in a row have shown a queue.
    queued_samples: u8,
}

/// The shortest round trip lately, which is the path's own with no queue.
struct Minimum {
    last_epoch: u32,
    this_epoch: u32,
}

impl Minimum {
    fn get(&self) -> u32 {
        self.last_epoch.min(self.this_epoch)
    }
}

/// The first news that one of our packets has arrived.
pub(super) struct Ack {
    /// How long ago that packet left.
    pub age: Duration,
    /// Its round trip, less the time that the peer held it, if that can be told.
    pub sample: Option<Duration>,
}

impl RoundTrip {
    pub(super) fn new(now: Time) -> Self {
        Self {
            sent_at: [0; REMEMBERED as usize],
            last_sent_at: 0,
            largest_acked: 0,
            smoothed: None,
            variation: 0,
            latest: 0,
            jitter: 0,
            jitter_steps: 0,
            minimum: Minimum { last_epoch: u32::MAX, this_epoch: u32::MAX },
            epoch_end: now + EPOCH,
            queued_samples: 0,
        }
    }

    pub(super) fn record_sent(&mut self, now: Time, number: u32) {
        self.sent_at[(number % REMEMBERED) as usize] = ticks(now);
        self.last_sent_at = now.micros() as u32;
    }

    pub(super) fn since_last_sent(&self, now: Time) -> Duration {
        micros((now.micros() as u32).wrapping_sub(self.last_sent_at))
    }

    /// How long ago a packet left. One that is forgotten gets the age of the oldest that is
    /// remembered, which is a lower bound.
    pub(super) fn age(&self, now: Time, number: u32, last_sent: u32) -> Duration {
        let number = number.max(last_sent.saturating_sub(REMEMBERED - 1));
        let sent_at = self.sent_at[(number % REMEMBERED) as usize];
        micros(u32::from(ticks(now).wrapping_sub(sent_at)) * TICK_MICROS)
    }

    /// `None` unless the report names a later packet than any report before it.
    pub(super) fn record_report(
        &mut self,
        now: Time,
        report: Report,
        last_sent: u32,
    ) -> Option<Ack> {
        if report.largest <= self.largest_acked {
            return None;
        }
        self.largest_acked = report.largest;
        // The age of a forgotten packet is worth a sample only if it shows that the round trip has grown.
        let is_exact = last_sent - report.largest < REMEMBERED;
        let age = self.age(now, report.largest, last_sent);
        let sample = report
            .held_micros()
            // The age is rounded, so on a very short path it can come out a tick less than the hold.
            .filter(|&held| held <= age.as_micros() as u32 + TICK_MICROS)
            .map(|held| (age.as_micros() as u32).saturating_sub(held))
            .filter(|&sample| is_exact || sample > self.latest);
        if let Some(sample) = sample {
            self.look_for_queue(now, sample);
            self.update_averages(sample);
        }
        Some(Ack { age, sample: sample.map(micros) })
    }

    fn look_for_queue(&mut self, now: Time, sample: u32) {
        if now >= self.epoch_end {
            self.minimum = Minimum { last_epoch: self.minimum.this_epoch, this_epoch: u32::MAX };
            self.epoch_end = now + EPOCH;
        }
        self.minimum.this_epoch = self.minimum.this_epoch.min(sample);
        let excess = sample - self.minimum.get();
        let queued = excess > QUEUE_MICROS.saturating_add(self.jitter.saturating_mul(3));
        self.queued_samples = if queued { self.queued_samples.saturating_add(1) } else { 0 };
    }

    fn update_averages(&mut self, sample: u32) {
        let previous = std::mem::replace(&mut self.latest, sample);
        let Some(smoothed) = self.smoothed else {
            self.smoothed = Some(sample);
            self.variation = sample / 8;
            return;
        };
        self.variation = moving_average(self.variation, smoothed.abs_diff(sample), 4);
        self.smoothed = Some(moving_average(smoothed, sample, 8));
        // Clipped, so that one long wait in a queue does not pass for jitter.
        let step = previous.abs_diff(sample).min(QUEUE_MICROS + 2 * self.jitter);
        self.jitter_steps = (self.jitter_steps + 1).min(JITTER_STEPS);
        self.jitter =
            moving_average(self.jitter, step, self.jitter_steps.into()).min(MAX_JITTER_MICROS);
    }

    pub(super) fn smoothed(&self) -> Option<Duration> {
        self.smoothed.map(micros)
    }

    /// How long after a packet leaves its ack is overdue.
    pub(super) fn timeout(&self) -> Duration {
        match self.smoothed() {
            Some(mean) => mean + (4 * micros(self.variation)).max(MIN_TIMEOUT_MARGIN),
            None => FIRST_TIMEOUT,
        }
    }

    /// How much longer the latest round trip was than the path and its jitter explain.
    pub(super) fn queue_delay(&self) -> Duration {
        micros(self.latest.saturating_sub(self.minimum.get()).saturating_sub(2 * self.jitter))
    }

    pub(super) fn has_standing_queue(&self) -> bool {
        self.queued_samples >= QUEUE_SAMPLES
    }
}

fn ticks(time: Time) -> u16 {
    (time.micros() / u64::from(TICK_MICROS)) as u16
}

/// Moves `mean` one `span`th of the way to `sample`.
fn moving_average(mean: u32, sample: u32, span: u64) -> u32 {
    ((u64::from(mean) * (span - 1) + u64::from(sample)) / span) as u32
}

fn micros(count: u32) -> Duration {
    Duration::from_micros(count.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sender on a clock of its own.
    struct Sender {
        round_trip: RoundTrip,
        now: Time,
        last_sent: u32,
    }

    impl Sender {
        fn new() -> Self {
            Self { round_trip: RoundTrip::new(Time::ZERO), now: Time::ZERO, last_sent: 0 }
        }

        fn send_and_wait(&mut self, wait: Duration) {
            self.last_sent += 1;
            self.round_trip.record_sent(self.now, self.last_sent);
            self.now += wait;
        }

        fn hear(&mut self, largest: u32, held: Duration) -> Option<Ack> {
            let report = Report { delivered: 0, largest, held: Report::held_for(held), loss: 0 };
            self.round_trip.record_report(self.now, report, self.last_sent)
        }

        fn measure(&mut self, samples_ms: &[u64]) {
            for &sample in samples_ms {
                self.send_and_wait(ms(sample));
                self.hear(self.last_sent, Duration::ZERO);
            }
        }
    }

    #[test]
    fn a_sample_leaves_out_the_time_that_the_peer_held_the_packet() {
        let mut sender = Sender::new();
        sender.send_and_wait(ms(130));
        let ack = sender.hear(1, ms(30)).unwrap();
        assert_eq!((ack.age, ack.sample), (ms(130), Some(ms(100))));
        assert!(sender.hear(1, ms(30)).is_none(), "a packet is acked once");
    }

    #[test]
    fn a_hold_that_is_unknown_or_impossible_gives_no_sample() {
        for (age, held) in [(secs(8), secs(7)), (ms(50), ms(60))] {
            let mut sender = Sender::new();
            sender.send_and_wait(age);
            assert_eq!(sender.hear(1, held).unwrap().sample, None);
        }
    }

    #[test]
    fn a_forgotten_packet_can_raise_the_estimate_but_not_lower_it() {
        for (spacing, sample) in [(ms(1), None), (ms(10), Some(ms(160)))] {
            let mut sender = Sender::new();
            sender.measure(&[100]);
            (0..20).for_each(|_| sender.send_and_wait(spacing));
            assert_eq!(sender.hear(2, Duration::ZERO).unwrap().sample, sample);
        }
    }

    #[test]
    fn samples_are_right_where_the_stored_times_wrap() {
        let mut sender = Sender::new();
        sender.now += micros(u32::from(u16::MAX) * TICK_MICROS) - ms(50);
        sender.measure(&[100]);
        assert_eq!(sender.round_trip.smoothed(), Some(ms(100)));
    }

    #[test]
    fn the_timeout_closes_in_on_a_steady_round_trip() {
        let mut sender = Sender::new();
        assert_eq!(sender.round_trip.timeout(), ms(250));
        sender.measure(&[80]);
        assert_eq!(sender.round_trip.timeout(), ms(120));
        sender.measure(&[80; 20]);
        assert_eq!(sender.round_trip.timeout(), ms(90));
    }

    #[test]
    fn four_slow_samples_in_a_row_are_a_standing_queue() {
        let mut sender = Sender::new();
        sender.measure(&[100; 40]);
        sender.measure(&[150; 3]);
        assert!(!sender.round_trip.has_standing_queue());
        sender.measure(&[150]);
        assert!(sender.round_trip.has_standing_queue());
        assert!((ms(48)..=ms(50)).contains(&sender.round_trip.queue_delay()));
        sender.measure(&[100]);
        assert!(!sender.round_trip.has_standing_queue());
    }

    #[test]
    fn the_same_samples_on_a_jittery_path_are_no_queue() {
        let mut sender = Sender::new();
        sender.measure(&[100, 150].repeat(20));
        sender.measure(&[150; 4]);
        assert!(!sender.round_trip.has_standing_queue());
    }

    #[test]
    fn a_longer_route_stops_looking_like_a_queue_within_two_epochs() {
        let mut sender = Sender::new();
        sender.measure(&[100; 40]);
        sender.measure(&[500; 200]);
        assert!(sender.round_trip.has_standing_queue());
        sender.measure(&[500; 40]);
        assert!(!sender.round_trip.has_standing_queue());
    }
}
