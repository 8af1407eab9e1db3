//! One strategy for each win rule. Each decides in O(1) whether a move wins.

use std::ops::RangeInclusive;

use super::{Board, Cell, Mark, Move, Rule, Variant, board::DIRECTIONS};

#[derive(Clone, Debug)]
pub(super) enum Judge {
    Lines(Lines),
    Corners,
    Runs(Runs),
}

impl Judge {
    pub(super) fn new(variant: Variant) -> Self {
        match variant.rule() {
            Rule::Line => Self::Lines(Lines::new(variant)),
            Rule::Corners => Self::Corners,
            Rule::AtLeast(run) => Self::Runs(Runs::new(variant, run..=u8::MAX)),
            Rule::Exactly(run) => Self::Runs(Runs::new(variant, run..=run)),
        }
    }

    /// Records a move that is already on `board`, and says whether it wins.
    pub(super) fn wins(&mut self, board: &Board, played: Move) -> bool {
        match self {
            Self::Lines(lines) => lines.wins(board.size(), played),
            Self::Corners => board.corners().iter().all(|&c| board.get(c) == Some(played.mark)),
            Self::Runs(runs) => runs.wins(board, played),
        }
    }
}

/// For each row, column and diagonal: who entered it first, and how many marks they have in it.
#[derive(Clone, Debug)]
pub(super) struct Lines(Box<[(Option<Mark>, u8)]>);

impl Lines {
    fn new(variant: Variant) -> Self {
        Self(vec![(None, 0); 2 * usize::from(variant.size()) + 2].into())
    }

    fn wins(&mut self, size: u8, Move { mark, cell: Cell { row, col } }: Move) -> bool {
        let lines = [
            Some(row),
            Some(size + col),
            (row == col).then_some(2 * size),
            (row + col == size - 1).then_some(2 * size + 1),
        ];
        let mut won = false;
        for line in lines.into_iter().flatten() {
            let (owner, count) = &mut self.0[usize::from(line)];
            if *owner.get_or_insert(mark) == mark {
                *count += 1;
                won |= *count == size;
            }
        }
        won
    }
}

/// The length of each run, kept at its two ends: a new mark can touch a run nowhere else.
#[derive(Clone, Debug)]
pub(super) struct Runs {
    winning: RangeInclusive<u8>,
    lengths: Box<[[u8; 4]]>,
}

impl Runs {
    fn new(variant: Variant, winning: RangeInclusive<u8>) -> Self {
        Self { winning, lengths: vec![[0; 4]; variant.cells()].into() }
    }

    fn wins(&mut self, board: &Board, Move { mark, cell }: Move) -> bool {
        let mut won = false;
        for (direction, step) in DIRECTIONS.into_iter().enumerate() {
            let [before, after] = [-1, 1].map(|sign| {
                let neighbour = board.offset(cell, step, sign);
                let own = neighbour.filter(|&next| board.get(next) == Some(mark));
                own.map_or(0, |next| self.lengths[board.index(next)][direction])
            });
            let length = before + 1 + after;
            for count in [-i32::from(before), i32::from(after)] {
                let end = board.offset(cell, step, count).expect("a run lies on the board");
                self.lengths[board.index(end)][direction] = length;
            }
            won |= self.winning.contains(&length);
        }
        won
    }
}
