//! What the ladder and the store both know of a name.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{net::PublicKey, protocol::Name, score::Score};

/// Bounds the ranking's memory.
pub const MAX_POINTS: u32 = 10_000_000;

/// A name's place on the ladder. Accounts sort in order of first game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Account {
    pub seniority: u32,
    /// Where its entry is. The slot of a name that was removed is used again.
    pub slot: u32,
}

impl Account {
    /// The account of the row that was read `index`th at the start.
    pub(super) fn of_row(index: u32) -> Self {
        Self { seniority: index, slot: index }
    }
}

/// One name as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub folded: Arc<str>,
    pub shown: Arc<str>,
    /// `None` once released.
    pub owner: Option<PublicKey>,
    pub points: u32,
    pub tally: Tally,
}

impl Row {
    /// With no owner and no games.
    pub fn new(name: &Name) -> Self {
        let (folded, shown) = (name.folded().clone(), name.shown().clone());
        Self { folded, shown, owner: None, points: 0, tally: Tally::default() }
    }

    /// Takes in a rated game, and returns what it did to the points.
    pub fn count(&mut self, score: Score) -> i32 {
        self.tally.count(score);
        let before = self.points;
        self.points = before.saturating_add_signed(points_for(score)).min(MAX_POINTS);
        self.points as i32 - before as i32
    }
}

/// What a result is worth, unless it would take a total below 0 or above [`MAX_POINTS`].
pub fn points_for(score: Score) -> i32 {
    match score {
        Score::Win => 5,
        Score::Draw => 2,
        Score::Loss => -5,
    }
}

/// The rated games of one season.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Tally {
    fn count(&mut self, score: Score) {
        let count = match score {
            Score::Win => &mut self.wins,
            Score::Draw => &mut self.draws,
            Score::Loss => &mut self.losses,
        };
        *count = count.saturating_add(1);
    }
}

/// What to store in one transaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Folded names to delete first. One that has been taken again since is also among `rows`.
    pub removed: Vec<Arc<str>>,
    pub rows: Vec<Row>,
}
