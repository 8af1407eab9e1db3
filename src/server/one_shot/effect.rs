//! What a tournament needs the rest of the server to do.

use std::time::Duration;

use super::report::{PlayedGame, Summary};
use crate::{
    protocol::Verdict,
    server::{ids::PlayerId, table::Booking},
    tournament::{Pairing, SignUpRules, Standing},
};

#[derive(Debug)]
pub enum Effect {
    /// They were ready only after sign-up had ended.
    TooLate(PlayerId),
    SignUp(Vec<PlayerId>, SignUpNews),
    /// For each who is still in.
    Round {
        player: PlayerId,
        number: u32,
        has_bye: bool,
    },
    /// The players leave their last tables, and sit down at this one.
    Book(Pairing, Booking),
    /// The next games of the report, in its order. The tournament keeps no copy.
    Played(Vec<PlayedGame>),
    /// The leaders, and this player if they are not among them.
    Standings(PlayerId, Vec<Standing>),
    Verdict(PlayerId, Verdict),
    Over(Outcome),
}

#[derive(Clone, Copy, Debug)]
pub struct SignUpNews {
    pub entrants: usize,
    pub rules: SignUpRules,
    pub ends_in: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// To its end, or until the server was stopped.
    Played(Box<Summary>),
    TooFewEntrants,
}
