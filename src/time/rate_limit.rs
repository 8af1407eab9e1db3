//! Limits on how often something may happen.

use std::time::Duration;

use super::{Time, secs};

/// A token bucket, for limiting a rate. It starts full.
///
/// Its whole state is the time at which it will be full again, so nothing has to refill it: taking
/// a token moves that time one interval later.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokenBucket {
    full_at: Time,
}

impl TokenBucket {
    /// Takes a token, if there is one, from a bucket that holds `burst` and gains one each `interval`.
    pub fn take(&mut self, now: Time, interval: Duration, burst: u32) -> bool {
        let full_at = now.max(self.full_at) + interval;
        let granted = full_at - now <= interval * burst;
        if granted {
            self.full_at = full_at;
        }
        granted
    }
}

/// A [`TokenBucket`] whose rate is part of its type: it holds `BURST` tokens and gains `PER_SECOND`.
#[derive(Clone, Copy, Debug, Default)]
pub struct RateLimit<const PER_SECOND: u32, const BURST: u32>(TokenBucket);

impl<const PER_SECOND: u32, const BURST: u32> RateLimit<PER_SECOND, BURST> {
    /// Takes a token, if there is one.
    pub fn take(&mut self, now: Time) -> bool {
        self.take_leaving(now, 0)
    }

    /// Whether [`Self::take`] would succeed.
    pub fn has_token(mut self, now: Time) -> bool {
        self.take(now)
    }

    /// Takes a token only if `reserve` more would be left.
    pub fn take_leaving(&mut self, now: Time, reserve: u32) -> bool {
        self.0.take(now, secs(1) / PER_SECOND, BURST - reserve)
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;
    use crate::time::ms;

    fn at(millis: u64) -> Time {
        Time::ZERO + ms(millis)
    }

    /// How many times in a row `take` succeeds.
    fn drain(take: impl FnMut() -> bool) -> usize {
        iter::repeat_with(take).take_while(|&granted| granted).count()
    }

    #[test]
    fn a_budget_allows_a_burst_and_then_its_rate() {
        let mut budget = RateLimit::<10, 3>::default();
        assert_eq!(drain(|| budget.take(at(0))), 3);
        assert_eq!(drain(|| budget.take(at(99))), 0);
        assert_eq!(drain(|| budget.take(at(100))), 1);
        assert_eq!(drain(|| budget.take(at(60_000))), 3, "idling saves up no more than the burst");
    }

    #[test]
    fn a_reserve_is_left_for_other_takers() {
        let mut budget = RateLimit::<1, 5>::default();
        assert_eq!(drain(|| budget.take_leaving(at(0), 2)), 3);
        assert_eq!(drain(|| budget.take(at(0))), 2);
    }
}
