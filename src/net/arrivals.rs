//! Which packets have arrived: the replay window, and the loss that its gaps show.

use crate::time::Time;

const WINDOW: u32 = u64::BITS;
/// A longer gap is an outage, which repeats sent close together would not have bridged.
const MAX_COUNTED_GAP: u32 = 8;
/// The estimate averages over this many packets.
const MEMORY: u8 = 64;
/// A new connection assumes a bad link, with the weight of a few packets: repeats cost little for
/// its first seconds, whereas learning the hard way costs a round trip for each loss.
const PRIOR_LOSS: f32 = 0.25;
const PRIOR_WEIGHT: u8 = 16;

pub(super) struct Arrivals {
    pub largest: u32,
    pub largest_at: Time,
    /// Bit `n` is set if packet `largest − n` has arrived.
    seen: u64,
    /// Bit `n` is set if packet `largest − n` was counted as lost.
    counted: u64,
    /// The share lost, less what remains of the prior.
    observed: f32,
    /// What remains of the prior.
    assumed: f32,
    weight: u8,
}

impl Arrivals {
    pub(super) fn new(now: Time) -> Self {
        Self {
            largest: 0,
            largest_at: now,
            seen: 1,
            counted: 0,
            observed: 0.0,
            assumed: PRIOR_LOSS,
            weight: PRIOR_WEIGHT,
        }
    }

    pub(super) fn is_new(&self, number: u32) -> bool {
        self.largest.checked_sub(number).is_none_or(|age| age < WINDOW && self.seen >> age & 1 == 0)
    }

    /// Records a new, authentic packet, and returns the change in the number lost. A gap counts only
    /// if `telling`: loss to an outage or a full queue is no reason to send more.
    pub(super) fn record(&mut self, now: Time, number: u32, telling: bool) -> i64 {
        if let Some(age) = self.largest.checked_sub(number) {
            self.seen |= 1 << age;
            if self.counted >> age & 1 == 0 {
                return 0;
            }
            let gain = 1.0 / f32::from(self.weight);
            self.observed = (self.observed - gain * (1.0 - gain).powi(age as i32)).max(0.0);
            return -1;
        }
        let step = number - self.largest;
        let lost = if telling && step - 1 <= MAX_COUNTED_GAP { step - 1 } else { 0 };
        self.seen = self.seen.unbounded_shl(step) | 1;
        self.counted = self.counted.unbounded_shl(step) | ((1 << lost) - 1) << 1;
        (self.largest, self.largest_at) = (number, now);
        (0..lost).for_each(|_| self.average(1.0));
        self.average(0.0);
        lost.into()
    }

    /// The loss so far was probably a full queue's, and must not bring the repeats back that filled it.
    pub(super) fn forget_loss(&mut self) {
        (self.observed, self.assumed, self.counted) = (0.0, 0.0, 0);
    }

    fn average(&mut self, sample: f32) {
        self.weight = MEMORY.min(self.weight + 1);
        let gain = 1.0 / f32::from(self.weight);
        self.observed += (sample - self.observed) * gain;
        self.assumed -= self.assumed * gain;
    }

    /// The estimate that the peer should send by.
    pub(super) fn expected_loss(&self) -> f32 {
        self.observed + self.assumed
    }

    /// The loss that was really seen, for people to read.
    pub(super) fn observed_loss(&self) -> f32 {
        self.observed / (1.0 - self.assumed / PRIOR_LOSS).max(f32::EPSILON)
    }
}
