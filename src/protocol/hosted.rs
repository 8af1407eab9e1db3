//! Hosted tournaments: a host's settings, how one stands, and the rows of its standings.

use serde::{Deserialize, Serialize};

use super::{GameId, Part, Stage, TournamentFormat};
use crate::{game::Variant, score::Score};

/// What a host chooses when creating a tournament.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentSettings {
    pub format: TournamentFormat,
    /// For a Swiss. `None` means enough for the field.
    pub rounds: Option<u32>,
    pub variant: Variant,
    /// 0 means no limit. With neither this nor a bank, games have the server's usual clock.
    pub turn_time_ms: Option<u32>,
    pub bank: Option<BankSettings>,
    /// `None` means two in a round robin, and otherwise one.
    pub games_per_pair: Option<u32>,
    /// How many random moves are made before play.
    pub opening: u16,
    /// The pause between rounds.
    pub break_ms: u32,
    /// Whether its games count on the ladder.
    pub rated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BankSettings {
    pub initial_ms: u32,
    pub increment_ms: u32,
}

impl Default for TournamentSettings {
    fn default() -> Self {
        Self {
            format: TournamentFormat::Swiss,
            rounds: None,
            variant: Variant::CLASSIC,
            turn_time_ms: None,
            bank: None,
            games_per_pair: None,
            opening: 0,
            break_ms: 10_000,
            rated: false,
        }
    }
}

/// Why settings do not fit together, in the words of the flags that give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("this server does not know that format")]
    UnknownFormat,
    #[error("only a Swiss has a number of rounds to choose; leave out --rounds")]
    RoundsOutsideSwiss,
    #[error("--rounds must be from 1 to {}", TournamentSettings::MAX_ROUNDS)]
    Rounds,
    #[error("in a knockout a pair plays until one wins; leave out --games-per-pair")]
    GamesPerPairInKnockout,
    #[error("--games-per-pair must be from 1 to {}", TournamentSettings::MAX_GAMES_PER_PAIR)]
    GamesPerPair,
    #[error("only a knockout has more than two at a table; leave out --players")]
    Players,
    #[error("--opening can fill at most half the board, which is {0} moves")]
    Opening(u16),
    #[error("--clock needs some time in the bank")]
    EmptyBank,
}

impl TournamentSettings {
    pub const MAX_ROUNDS: u32 = 100;
    pub const MAX_GAMES_PER_PAIR: u32 = 10;

    pub fn check(&self) -> Result<(), SettingsError> {
        let is_knockout = self.format == TournamentFormat::Knockout;
        let is_outside = |count: Option<u32>, most| count.is_some_and(|n| !(1..=most).contains(&n));
        let half_the_board = u16::from(self.variant.size()).pow(2) / 2;
        if let TournamentFormat::Other(_) = self.format {
            Err(SettingsError::UnknownFormat)
        } else if self.rounds.is_some() && self.format != TournamentFormat::Swiss {
            Err(SettingsError::RoundsOutsideSwiss)
        } else if is_outside(self.rounds, Self::MAX_ROUNDS) {
            Err(SettingsError::Rounds)
        } else if is_knockout && is_outside(self.games_per_pair, 1) {
            Err(SettingsError::GamesPerPairInKnockout)
        } else if is_outside(self.games_per_pair, Self::MAX_GAMES_PER_PAIR) {
            Err(SettingsError::GamesPerPair)
        } else if self.variant.players() != 2 && !is_knockout {
            Err(SettingsError::Players)
        } else if self.opening > half_the_board {
            Err(SettingsError::Opening(half_the_board))
        } else if self.bank.is_some_and(|bank| bank.initial_ms == 0) {
            Err(SettingsError::EmptyBank)
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentStatus {
    /// As the host typed it.
    pub code: String,
    pub format: TournamentFormat,
    pub variant: Variant,
    pub stage: Stage,
    /// The latest round to have begun, or 0.
    pub round: u32,
    /// How many are planned, or 0 if that depends on who has yet to enter.
    pub rounds: u32,
    pub entrants: u32,
    /// The tables of this round that have not finished.
    pub games_left: u32,
    /// What is left of the break. At 0, a break goes on only to wait for missing entrants.
    pub break_ms: u32,
}

/// An entrant's share in the latest round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    pub part: Part,
    pub opponents: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandingRow {
    /// From 1. Equals share one.
    pub place: u32,
    pub points: u32,
    /// The first tie-break of a Swiss: the opponents' points, added up.
    pub buchholz: u32,
    pub sonneborn_berger: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub is_present: bool,
    /// The game of this tournament that they are playing now.
    pub game: Option<GameId>,
    pub name: String,
}

/// One of an entrant's results, as a crosstable shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntrantGame {
    pub round: u32,
    /// `None` for a bye, and for a game that was decided by who was there.
    pub game: Option<GameId>,
    /// Empty for a bye.
    pub opponents: Vec<String>,
    pub score: Score,
}

impl Stage {
    /// Whether the tournament was played out or cancelled.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Cancelled)
    }
}
