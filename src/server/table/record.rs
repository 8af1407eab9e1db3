use std::fmt;

use crate::{
    game::{Mark, Move},
    protocol::{Ending, GameId, Name},
    server::ladder::Account,
};

#[derive(Clone, Debug)]
pub struct Contestant {
    pub name: Name,
    /// As it was when the game began.
    pub rank: u32,
    pub account: Account,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Win,
    Draw,
    Loss,
}

impl Score {
    /// On the ladder.
    pub fn points(self) -> i32 {
        match self {
            Self::Win => 5,
            Self::Draw => 2,
            Self::Loss => -5,
        }
    }
}

/// A finished game.
#[derive(Clone, Debug)]
pub struct GameRecord {
    pub id: GameId,
    /// In turn order.
    pub seats: Vec<(Contestant, Score)>,
    pub moves: Vec<Move>,
    pub winner: Option<Mark>,
    pub ending: Ending,
}

impl fmt::Display for GameRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(mark) => write!(f, "{} wins", self.seats[mark.index()].0.name)?,
            None => write!(f, "draw")?,
        }
        write!(f, " ({}) after {} moves", self.ending.word(), self.moves.len())
    }
}
