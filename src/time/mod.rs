//! Time as the state machines see it: a number that their driver hands in.

mod rate_limit;
mod timers;

use std::{
    num::NonZeroU64,
    ops::{Add, AddAssign, Sub},
    time::Duration,
};

pub use self::{
    rate_limit::{RateLimit, TokenBucket},
    timers::Timers,
};

/// A moment, in microseconds since the driver began. Half the size of an `Instant`, even when
/// optional, and a simulator can make one up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(NonZeroU64);

impl Time {
    /// Stored as 1, which leaves 0 free for `None`.
    pub const ZERO: Self = Self(NonZeroU64::MIN);

    /// Microseconds since [`Self::ZERO`].
    pub fn micros(self) -> u64 {
        self.0.get() - 1
    }
}

impl Default for Time {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(span.as_micros().try_into().unwrap_or(u64::MAX)))
    }
}

impl AddAssign<Duration> for Time {
    fn add_assign(&mut self, span: Duration) {
        *self = *self + span;
    }
}

/// The span from `earlier` to `self`, or zero if that is not earlier.
impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_micros(self.micros().saturating_sub(earlier.micros()))
    }
}

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// The first of some optional deadlines.
pub fn earliest(deadlines: impl IntoIterator<Item = Option<Time>>) -> Option<Time> {
    deadlines.into_iter().flatten().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> Time {
        Time::ZERO + ms(millis)
    }

    #[test]
    fn time_saturates_at_both_ends() {
        assert_eq!(at(5) - at(2), ms(3));
        assert_eq!(at(2) - at(5), Duration::ZERO);
        assert_eq!(at(2) + Duration::MAX, at(5) + Duration::MAX);
    }
}
