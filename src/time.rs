//! Time as the state machines see it: a number that their driver hands in.

use std::{
    collections::BTreeSet,
    num::NonZeroU64,
    ops::{Add, AddAssign, Sub},
    time::Duration,
};

/// A moment, in microseconds since the driver began. Half the size of an `Instant`, even when
/// optional, and a simulator can make one up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(NonZeroU64);

impl Time {
    pub const ZERO: Self = Self(NonZeroU64::MIN);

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

/// One wake-up for each key. The key's owner stores when its own is `armed`.
///
/// A wake-up only ever moves earlier, so a heartbeat that pushes a deadline back costs nothing
/// here. The owner is then woken early, finds nothing due, and arms again.
#[derive(Debug)]
pub struct Timers<K>(BTreeSet<(Time, K)>);

impl<K> Default for Timers<K> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<K: Ord + Copy> Timers<K> {
    pub fn arm(&mut self, key: K, armed: &mut Option<Time>, deadline: Option<Time>) {
        if let Some(deadline) = deadline.filter(|&new| armed.is_none_or(|old| new < old)) {
            self.cancel(key, armed.replace(deadline));
            self.0.insert((deadline, key));
        }
    }

    pub fn cancel(&mut self, key: K, armed: Option<Time>) {
        if let Some(deadline) = armed {
            self.0.remove(&(deadline, key));
        }
    }

    /// Takes a key whose time has come. Its owner must then clear `armed`.
    pub fn pop_due(&mut self, now: Time) -> Option<K> {
        self.next().filter(|&deadline| deadline <= now)?;
        self.0.pop_first().map(|(_, key)| key)
    }

    pub fn next(&self) -> Option<Time> {
        self.0.first().map(|&(deadline, _)| deadline)
    }
}

/// A token bucket that starts with `BURST` tokens and gains `PER_SECOND`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget<const PER_SECOND: u32, const BURST: u32> {
    full_at: Time,
}

impl<const PER_SECOND: u32, const BURST: u32> Budget<PER_SECOND, BURST> {
    pub fn take(&mut self, now: Time) -> bool {
        self.take_leaving(now, 0)
    }

    /// Takes a token only if `reserve` more would be left.
    pub fn take_leaving(&mut self, now: Time, reserve: u32) -> bool {
        take_token(&mut self.full_at, now, secs(1) / PER_SECOND, BURST - reserve)
    }
}

/// A token bucket whose whole state is the time at which it will be full again.
pub fn take_token(full_at: &mut Time, now: Time, interval: Duration, burst: u32) -> bool {
    let after = now.max(*full_at) + interval;
    let granted = after - now <= interval * burst;
    if granted {
        *full_at = after;
    }
    granted
}
