//! Finds a queue that keeps filling and draining, as one does that a download shares.
//!
//! To one connection that looks like jitter. But jitter is each connection's own and averages out over
//! a crowd, while a shared queue delays them all at once.

use std::time::Duration;

use super::Repeats;
use crate::time::{Time, ms, secs};

/// A batch has at least this many round trips, and lasts at least this long. A download takes a
/// second or more to fill a queue, and a server's own hiccups are much shorter than a batch.
const BATCH: u32 = 16;
const BATCH_SPAN: Duration = ms(250);
/// No round trip counts for more than this, so only a delay to much of a batch can make a swing.
const CLIP_MICROS: i32 = 15_000;
/// A batch's mean must be this far from the usual, and this many standard errors more.
const SWING_MICROS: f32 = 5000.0;
const STANDARD_ERRORS: f32 = 3.0;
/// A swing counts if there was another within this long, and then turns repeats off for as long.
const MEMORY: Duration = secs(10);
/// Even one shows that the link can fill. For this long, only plainly bad radio gets repeats.
const WARINESS: Duration = secs(120);

#[derive(Default)]
pub(super) struct CommonDelay {
    batch: Batch,
    last_swing: Option<Time>,
    queue_until: Time,
}

#[derive(Default)]
struct Batch {
    since: Time,
    count: u32,
    sum: f32,
    sum_of_squares: f32,
}

impl CommonDelay {
    pub(super) fn repeats(&self, now: Time) -> Repeats {
        match self.last_swing {
            _ if now < self.queue_until => Repeats::Never,
            Some(at) if now - at < WARINESS => Repeats::Sparingly,
            _ => Repeats::Freely,
        }
    }

    /// `micros` is by how much one round trip exceeded its connection's mean.
    pub(super) fn record(&mut self, now: Time, micros: i32) {
        let (batch, micros) = (&mut self.batch, micros.clamp(-CLIP_MICROS, CLIP_MICROS));
        batch.count += 1;
        batch.sum += micros as f32;
        batch.sum_of_squares += (micros as f32).powi(2);
        if batch.count < BATCH || now - batch.since < BATCH_SPAN {
            return;
        }
        let batch = std::mem::replace(batch, Batch { since: now, ..Batch::default() });
        if batch.is_swing() && self.last_swing.replace(now).is_some_and(|last| now - last < MEMORY)
        {
            self.queue_until = now + MEMORY;
        }
    }
}

impl Batch {
    fn is_swing(&self) -> bool {
        let count = self.count as f32;
        let mean = self.sum / count;
        let variance = (self.sum_of_squares / count - mean * mean).max(0.0);
        mean.abs() > SWING_MICROS + STANDARD_ERRORS * (variance / count).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Records a round trip every 5 ms for 3 s, each delayed as `delay_ms` says for its millisecond.
    fn after(delay_ms: impl Fn(i32) -> i32) -> CommonDelay {
        let mut delay = CommonDelay::default();
        for millis in (0..3000).step_by(5) {
            delay.record(Time::ZERO + ms(millis as u64), 1000 * delay_ms(millis));
        }
        delay
    }

    fn repeats_at(delay: &CommonDelay, seconds: [u64; 3]) -> [Repeats; 3] {
        seconds.map(|second| delay.repeats(Time::ZERO + secs(second)))
    }

    #[test]
    fn jitter_of_any_size_is_no_queue() {
        let jitter = after(|millis| if millis % 10 == 0 { 80 } else { -80 });
        assert_eq!(jitter.repeats(Time::ZERO + secs(3)), Repeats::Freely);
    }

    #[test]
    fn nor_are_short_stalls_of_the_server() {
        let stalls = after(|millis| if millis % 1000 < 60 { 60 - millis % 1000 } else { 0 });
        assert_eq!(stalls.repeats(Time::ZERO + secs(3)), Repeats::Freely);
    }

    #[test]
    fn a_sawtooth_that_everyone_shares_is() {
        let sawtooth = after(|millis| millis % 1000 / 20 - 25);
        let expected = [Repeats::Never, Repeats::Sparingly, Repeats::Freely];
        assert_eq!(repeats_at(&sawtooth, [12, 13, 123]), expected);
    }

    #[test]
    fn one_swing_only_makes_it_wary() {
        let once = after(|millis| if (1010..1250).contains(&millis) { 30 } else { 0 });
        let expected = [Repeats::Sparingly, Repeats::Sparingly, Repeats::Freely];
        assert_eq!(repeats_at(&once, [3, 121, 122]), expected);
    }
}
