//! What a server holds now, and has done since it started.

use std::{collections::BTreeMap, time::Duration};

use crate::net;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub connections: usize,
    pub players: usize,
    pub watchers: usize,
    pub pools: usize,
    pub tables: usize,
    /// With those that were restored.
    pub games_started: u64,
    pub games_finished: u64,
    /// Restored games whose players did not all come back.
    pub games_aborted: u64,
    pub moves: u64,
    pub pauses: u64,
    pub refusals: BTreeMap<&'static str, u64>,
    /// How long the oldest change that is not yet stored has waited.
    pub store_lag: Duration,
    /// How often play has stopped waiting for the store.
    pub store_stalls: u64,
    /// Writes and flushes that failed. Only the driver knows of these.
    pub store_failures: u64,
    pub net: net::Counters,
}

impl Stats {
    pub fn games_in_progress(&self) -> u64 {
        self.games_started - self.games_finished - self.games_aborted
    }
}
