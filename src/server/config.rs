//! A host's choices, and what each part takes from them.

use std::time::Duration;

use super::{
    hosted,
    journal::Mode,
    one_shot,
    players::Policy,
    table::{Abandon, OnAbsence, Terms, TimeControl},
};
use crate::{net::PublicKey, time::secs};

#[derive(Clone, Debug)]
pub struct Config {
    /// The limit for each move. Zero means none.
    pub turn_time: Duration,
    pub bank: Option<TimeControl>,
    /// How long a game that has outlived a restart waits for its players. With zero, none does.
    pub restore_time: Duration,
    pub rejoin_time: Duration,
    pub abandon: Abandon,
    pub open_names: bool,
    /// Whoever holds this key is the host. With none, nobody is.
    pub admin_key: Option<PublicKey>,
    pub max_players: usize,
    pub max_per_address: usize,
    /// If set, the server runs this one tournament and then stops.
    pub tournament: Option<one_shot::Config>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            turn_time: secs(20),
            bank: None,
            restore_time: secs(300),
            rejoin_time: secs(30),
            abandon: Abandon::Draw,
            open_names: false,
            admin_key: None,
            max_players: 100_000,
            max_per_address: 1000,
            tournament: None,
        }
    }
}

impl Config {
    pub(super) fn admission_policy(&self) -> Policy {
        let Self { open_names, max_players, max_per_address, .. } = *self;
        Policy { open_names, max_players, max_per_address }
    }

    pub(super) fn casual_terms(&self) -> Terms {
        Terms { bank: self.bank, ..Terms::lenient(self.clock(), self.rejoin_time, self.abandon) }
    }

    pub(super) fn tournament_terms(&self) -> Terms {
        let on_absence = match self.tournament.as_ref().map(|tournament| tournament.rejoin_time) {
            None | Some(Duration::ZERO) => OnAbsence::Forfeit,
            Some(rejoin_time) => OnAbsence::Pause { rejoin_time, then: Abandon::Forfeit },
        };
        Terms { bank: self.bank, on_absence, ..Terms::strict(self.clock()) }
    }

    pub(super) fn hosted_defaults(&self) -> hosted::Defaults {
        let Self { rejoin_time, restore_time, .. } = *self;
        hosted::Defaults { terms: self.casual_terms(), rejoin_time, restore_time }
    }

    pub(super) fn longest_rejoin_time(&self) -> Duration {
        let of_tournament = self.tournament.as_ref().map(|tournament| tournament.rejoin_time);
        self.rejoin_time.max(of_tournament.unwrap_or_default())
    }

    /// For a server that has a store.
    pub(super) fn journal_mode(&self) -> Mode {
        match (&self.tournament, self.restore_time) {
            (Some(_), _) => Mode::Unused,
            (None, Duration::ZERO) => Mode::Clearing,
            (None, _) => Mode::Recording,
        }
    }

    fn clock(&self) -> Option<Duration> {
        Some(self.turn_time).filter(|time| !time.is_zero())
    }
}
