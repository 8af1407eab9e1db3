use std::time::Duration;

use super::tournament;
use crate::time::secs;

/// What an absence that runs out means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Abandon {
    Draw,
    Forfeit,
}

#[derive(Clone, Debug)]
pub struct Config {
    /// Zero means no clock.
    pub turn_time: Duration,
    pub rejoin_time: Duration,
    pub abandon: Abandon,
    pub open_names: bool,
    pub max_players: usize,
    pub max_per_address: usize,
    pub tournament: Option<tournament::Config>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            turn_time: secs(20),
            rejoin_time: secs(30),
            abandon: Abandon::Draw,
            open_names: false,
            max_players: 100_000,
            max_per_address: 1000,
            tournament: None,
        }
    }
}
