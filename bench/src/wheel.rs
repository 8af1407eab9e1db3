//! Timers for a crowd, to the nearest tick above. An ordered set would cost the load generator more
//! than its players do.

use std::collections::BTreeMap;

use noughts::time::Time;

const TICK_MICROS: u64 = 500;

#[derive(Default)]
pub struct Wheel {
    /// Each key's tick. An entry in `ticks` that differs from it is stale.
    due: Vec<Option<u64>>,
    ticks: BTreeMap<u64, Vec<usize>>,
}

impl Wheel {
    pub fn set(&mut self, key: usize, deadline: Option<Time>) {
        self.due.resize(self.due.len().max(key + 1), None);
        let tick = deadline.map(|deadline| deadline.micros().div_ceil(TICK_MICROS));
        if std::mem::replace(&mut self.due[key], tick) != tick
            && let Some(tick) = tick
        {
            self.ticks.entry(tick).or_default().push(key);
        }
    }

    /// The keys of the first tick, if it has come.
    pub fn pop_due(&mut self, now: Time) -> Option<Vec<usize>> {
        let first = self.ticks.first_entry().filter(|at| at.key() * TICK_MICROS <= now.micros())?;
        let (tick, mut keys) = first.remove_entry();
        keys.retain(|&key| self.due[key].take_if(|due| *due == tick).is_some());
        Some(keys)
    }
}
