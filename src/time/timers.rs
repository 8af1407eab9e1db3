//! Wake-ups for many keys at once.

use std::collections::BTreeSet;

use super::Time;

/// A queue of wake-ups, at most one for each key.
///
/// Each key's owner keeps an `armed: Option<Time>`, the time of its entry here, and passes it to
/// every call. That finds the entry without a second map from keys to times.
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
    /// Makes sure that `key` is woken at `deadline` or sooner. With no deadline, changes nothing.
    pub fn arm(&mut self, key: K, armed: &mut Option<Time>, deadline: Option<Time>) {
        let Some(deadline) = deadline else { return };
        if armed.is_none_or(|current| deadline < current) {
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

    /// When the first wake-up is due.
    pub fn next(&self) -> Option<Time> {
        self.0.first().map(|&(deadline, _)| deadline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::ms;

    fn at(millis: u64) -> Time {
        Time::ZERO + ms(millis)
    }

    #[test]
    fn timers_wake_in_order_and_not_early() {
        let mut timers = Timers::default();
        timers.arm("late", &mut None, Some(at(20)));
        timers.arm("soon", &mut None, Some(at(10)));
        assert_eq!(timers.pop_due(at(9)), None);
        assert_eq!(timers.pop_due(at(20)), Some("soon"));
        assert_eq!(timers.pop_due(at(20)), Some("late"));
        assert_eq!(timers.next(), None);
    }

    #[test]
    fn a_wake_up_moves_earlier_but_never_later() {
        let (mut timers, mut armed) = (Timers::default(), None);
        for deadline in [Some(at(20)), Some(at(10)), Some(at(30)), None] {
            timers.arm("key", &mut armed, deadline);
        }
        assert_eq!((armed, timers.next()), (Some(at(10)), Some(at(10))));
        timers.cancel("key", armed);
        assert_eq!(timers.next(), None, "the key had only that one entry");
    }
}
