//! Who plays each game, and from which opening. Games are numbered from 0, and nothing here depends
//! on a result, so they can be played in any order.
//!
//! In each round every matchup plays a pair of games on the round's opening, with marks swapped. So a
//! match that is stopped early has given all its matchups about the same number of games.

use super::settings::{Openings, Settings};
use crate::{
    game::Move,
    server::one_shot::random_opening,
    tournament::{EntrantId, Seed},
};

impl Settings {
    pub fn total_games(&self) -> u64 {
        self.matchups().count() as u64 * self.games_per_matchup
    }

    /// From 0.
    pub(super) fn round_of(&self, game: u64) -> u64 {
        game / 2 / self.matchups().count() as u64
    }

    /// X and O.
    pub(super) fn players_of(&self, game: u64) -> [EntrantId; 2] {
        let index = game / 2 % self.matchups().count() as u64;
        let [first, second] = self.matchups().nth(index as usize).expect("it is below the count");
        if game.is_multiple_of(2) { [first, second] } else { [second, first] }
    }

    pub(super) fn opening_of(&self, game: u64) -> Vec<Move> {
        let round = self.round_of(game);
        match self.openings {
            Openings::Book(ref book) => book.opening(round),
            Openings::Random { moves } => {
                random_opening(self.variant, moves, Seed::for_opening(self.seed, round))
            }
        }
    }

    fn matchups(&self) -> impl Iterator<Item = [EntrantId; 2]> {
        let count = self.entrants.len();
        let firsts = if self.is_gauntlet { 0..1 } else { 0..count };
        firsts.flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
    }
}
