//! The hard level's search: alpha-beta, a move deeper each time until its work is used up. It assumes
//! that all the others play against it.

use std::cmp::Reverse;

use super::position::Position;
use crate::game::{Cell, Game, Mark, Move};

/// In the units of [`Position::work`]. It is not a time limit, so that a slow machine plays as well.
/// Even an unoptimised build does this much well within the half second that a move may take.
const MAX_WORK: usize = 3_000_000;
/// How many cells are tried for the move itself, and for each later one. Both cover all of 3×3.
pub(super) const FIRST_WIDTH: usize = 16;
const WIDTH: usize = 9;
/// How many cells are tried for each opponent in a game of three or more. Few suffice, since opponents
/// seldom combine against the bot.
const CROWD_WIDTH: usize = 2;
/// How many double threats in a row are followed past the search's depth.
const EXTRA_DEPTH: i32 = 4;
/// Above any player's strength.
const WIN: i64 = 1 << 40;
/// Moves within this of the best count as equal, so that games differ. In gomoku it is a fraction of
/// the worth of two in a row.
const MARGIN: i64 = 12;

/// The work ran out, so the search at this depth is unfinished.
struct OutOfWork;

struct Search<'a, 'b> {
    game: &'a Game,
    position: &'a mut Position<'b>,
    me: Mark,
}

/// The moves that the deepest finished search found best, for a player who cannot win at once.
pub(super) fn best_cells(game: &Game, position: &mut Position, me: Mark) -> Vec<Cell> {
    let deepest = position.empty_cells() as i32;
    let mut search = Search { game, position, me };
    let mut ranked = search.candidates(me, FIRST_WIDTH);
    let mut best = ranked[..1].to_vec();
    for depth in 1..=deepest {
        let Ok(mut values) = search.values(&ranked, depth) else { break };
        // The next search prunes more if it begins with the best.
        values.sort_by_key(|&(_, value)| Reverse(value));
        ranked = values.iter().map(|&(cell, _)| cell).collect();
        let top = values[0].1;
        let is_best = |&&(_, value): &&(Cell, i64)| value >= least_equal_to(top);
        best = values.iter().filter(is_best).map(|&(cell, _)| cell).collect();
        if is_decided(top) || ranked.len() == 1 {
            break;
        }
    }
    best
}

fn is_decided(value: i64) -> bool {
    value.abs() > WIN / 2
}

/// A later win is not as good as a sooner one, or the bot might put it off for ever.
fn least_equal_to(value: i64) -> i64 {
    if is_decided(value) { value } else { value - MARGIN }
}

impl Search<'_, '_> {
    /// The value of each of `cells`. It is exact for the best and their equals, and lower for the rest.
    fn values(&mut self, cells: &[Cell], depth: i32) -> Result<Vec<(Cell, i64)>, OutOfWork> {
        let mut values = Vec::new();
        let mut alpha = i64::MIN;
        for &cell in cells {
            let value = self.after(Move { mark: self.me, cell }, depth - 1, alpha, i64::MAX)?;
            if value > alpha {
                alpha = alpha.max(least_equal_to(value) - 1);
            }
            values.push((cell, value));
        }
        Ok(values)
    }

    fn is_duel(&self) -> bool {
        self.position.players().len() == 2
    }

    /// A player must block if the next one is about to win. Otherwise they try what looks best.
    fn candidates(&mut self, mover: Mark, width: usize) -> Vec<Cell> {
        let next = self.game.player_after(mover);
        if self.position.can_win_at_once(next) {
            return self.position.winning_cells(next);
        }
        self.position.most_promising(mover, width).into_iter().map(|(cell, _)| cell).collect()
    }

    fn after(&mut self, played: Move, depth: i32, alpha: i64, beta: i64) -> Result<i64, OutOfWork> {
        if self.position.work() > MAX_WORK {
            return Err(OutOfWork);
        }
        self.position.make(played);
        let value = self.minimax(self.game.player_after(played.mark), depth, alpha, beta);
        self.position.unmake(played);
        value
    }

    /// The position's value to the bot, with `mover` to play and `depth` free moves left to look at.
    fn minimax(
        &mut self,
        mover: Mark,
        depth: i32,
        mut alpha: i64,
        mut beta: i64,
    ) -> Result<i64, OutOfWork> {
        let is_mine = mover == self.me;
        if self.position.empty_cells() == 0 {
            return Ok(0);
        }
        if self.position.can_win_at_once(mover) {
            // More empty cells mean a sooner win.
            let value = WIN + self.position.empty_cells() as i64;
            return Ok(if is_mine { value } else { -value });
        }
        let must_block = self.position.can_win_at_once(self.game.player_after(mover));
        let may_stop = depth <= 0 && !must_block;
        let mut value = match (may_stop, is_mine) {
            (true, _) => self.estimate(mover),
            (false, true) => i64::MIN,
            (false, false) => i64::MAX,
        };
        let is_refuted = |value, alpha, beta| if is_mine { value >= beta } else { value <= alpha };
        let cells = if !may_stop {
            self.candidates(mover, if is_mine || self.is_duel() { WIDTH } else { CROWD_WIDTH })
        } else if depth > -EXTRA_DEPTH && !is_refuted(value, alpha, beta) {
            // An estimate would miss that an open three, say, is as good as won.
            self.position.cells_where(mover, |prospect| prospect.threats >= 2)
        } else {
            Vec::new()
        };
        // A block is no choice, so it costs no depth.
        let depth = if must_block { depth } else { depth - 1 };
        for cell in cells {
            (alpha, beta) =
                if is_mine { (alpha.max(value), beta) } else { (alpha, beta.min(value)) };
            let reply = self.after(Move { mark: mover, cell }, depth, alpha, beta)?;
            value = if is_mine { value.max(reply) } else { value.min(reply) };
            if is_refuted(value, alpha, beta) {
                break;
            }
        }
        Ok(value)
    }

    /// The bot's strength less its opponent's. Lines count for more to the player who is about to
    /// add to them.
    fn estimate(&self, mover: Mark) -> i64 {
        // A bot that fears every small loss to several opponents only ever blocks. So among three or
        // more, the search looks for wins and losses alone.
        if !self.is_duel() {
            return 0;
        }
        let strength = |mark: Mark| {
            i64::from(self.position.strength(mark)) * if mark == mover { 3 } else { 2 }
        };
        strength(self.me) - strength(self.game.player_after(self.me))
    }
}
