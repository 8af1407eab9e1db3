//! Openings, random or from a book, which keep deterministic players from playing one game over and
//! over.

use std::sync::Arc;

use crate::{
    game::{Game, Move, Variant},
    record::Book,
    tournament::Seed,
};

/// A book's openings in the order in which they are played.
#[derive(Clone, Debug)]
pub struct ShuffledBook(Arc<[Vec<Move>]>);

impl ShuffledBook {
    pub fn new(book: Book, seed: u64) -> Self {
        let mut openings = book.into_openings();
        Seed::for_book(seed).shuffle(&mut openings);
        Self(openings.into())
    }

    pub fn openings(&self) -> &[Vec<Move>] {
        &self.0
    }

    /// Every opening is used once before any is used again.
    pub fn opening(&self, number: u64) -> Vec<Move> {
        self.0[(number % self.0.len() as u64) as usize].clone()
    }
}

/// Up to `length` random moves, none of which ends the game.
pub fn random_opening(variant: Variant, length: u16, seed: Seed) -> Vec<Move> {
    let mut game = Game::new(variant);
    let mut cells: Vec<_> = game.board().cells().collect();
    seed.shuffle(&mut cells);
    for cell in cells {
        let is_short = game.moves().len() < length.into();
        let Some(mark) = game.mover().filter(|_| is_short) else { break };
        let mut next = game.clone();
        if next.play(mark, cell).is_ok() && next.outcome().is_none() {
            game = next;
        }
    }
    game.moves().to_vec()
}
