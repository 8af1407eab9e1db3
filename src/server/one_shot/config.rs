//! A host's choices for a tournament.

use std::time::Duration;

use super::opening::{ShuffledBook, random_opening};
use crate::{
    game::{Move, Rule, Variant},
    time::secs,
    tournament::{Format, OnDraw, Pairing, Rules, Seating, SignUpRules},
};

/// What an illegal or late move, or an absence that runs out, costs an entrant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum OnFault {
    Remove,
    LoseGame,
}

#[derive(Clone, Debug)]
pub struct Config {
    pub format: Format,
    /// Its number of players is the most at one table.
    pub variant: Variant,
    pub signup_time: Duration,
    pub min_entrants: usize,
    pub max_entrants: usize,
    pub games_per_pair: u32,
    /// For a Swiss. `None` means enough for the field.
    pub rounds: Option<u32>,
    /// The pause between rounds.
    pub break_time: Duration,
    pub on_fault: OnFault,
    /// How long an entrant may be absent before it is a fault.
    pub rejoin_time: Duration,
    /// How many random moves are made before play.
    pub opening: u16,
    /// Takes the place of random moves. It is for two players.
    pub book: Option<ShuffledBook>,
    pub seed: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            format: Format::Knockout,
            variant: Variant::new(5, 2, Rule::AtLeast(4)).expect("four in a row fit 5×5"),
            signup_time: secs(30),
            min_entrants: 5,
            max_entrants: 10,
            games_per_pair: 2,
            rounds: None,
            break_time: Duration::ZERO,
            on_fault: OnFault::Remove,
            rejoin_time: Duration::ZERO,
            opening: 0,
            book: None,
            seed: 0,
        }
    }
}

impl Config {
    pub(super) fn sign_up_rules(&self) -> SignUpRules {
        let Self { signup_time, min_entrants, max_entrants, .. } = *self;
        SignUpRules { period: signup_time, min_entrants, max_entrants }
    }

    /// `earlier_games` are those that this table has played in this round.
    pub(super) fn opening_for(
        &self,
        pairing: &Pairing,
        variant: Variant,
        earlier_games: usize,
    ) -> Vec<Move> {
        match &self.book {
            Some(book) => book.opening(self.opening_number(pairing.round, earlier_games as u64)),
            None => random_opening(variant, self.opening, pairing.opening_seed),
        }
    }

    /// Which of a book's openings a game begins with. Each serves two games of a pair.
    fn opening_number(&self, round: u32, earlier_games: u64) -> u64 {
        let (earlier, per_pair) = (u64::from(round - 1), u64::from(self.games_per_pair));
        match self.format {
            Format::Knockout => earlier,
            Format::RoundRobin => {
                earlier / per_pair * per_pair.div_ceil(2) + earlier % per_pair / 2
            }
            Format::Swiss => earlier * per_pair.div_ceil(2) + earlier_games / 2,
        }
    }

    pub(super) fn rules(&self) -> Rules {
        let Self { format, variant, games_per_pair, rounds, seed, .. } = *self;
        let per_game = variant.players().into();
        let (seating, on_draw) = (Seating::Shuffled, OnDraw::AllAdvance);
        Rules { format, per_game, seating, on_draw, games_per_pair, rounds, seed }
    }
}
