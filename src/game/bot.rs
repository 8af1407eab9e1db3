//! The built-in players.

use std::cmp::Reverse;

use super::{Board, Cell, Game, Mark, Move, Rule, board::DIRECTIONS, play::winning_cells};

/// The cells considered at all: every cell of a 5×5 board, and the most promising of a larger one.
const SHORTLIST: usize = 27;
/// The most move sequences that one search may have. A count, so that speed never changes a move.
const SEQUENCES: usize = 20_000;
/// Above any sum of line scores.
const WIN: i64 = 1 << 40;

/// The empty cell that `roll` picks: a uniform roll gives a uniform move. `None` once the game is
/// over.
pub fn random(game: &Game, roll: u64) -> Option<Cell> {
    game.mover()?;
    let empty = game.variant().cells() - game.moves().len();
    game.board().empty_cells().nth((roll % empty as u64) as usize)
}

/// The standard bot's move for whoever is to play. `None` once the game is over.
///
/// It searches its move, one reply from each opponent and its next move, assuming that all of them
/// play against it. It takes the soonest win and puts off a loss. Otherwise it scores each *open
/// line*, a set of cells that would win and holds one player's marks only: with `n` marks in it and
/// `m` missing, a line is worth `n² × 8^max(0, 4 − m)`. Its own lines count for it, the others'
/// against it, and ties go to the first cell in reading order.
///
/// It considers the 27 cells that add most to open lines, and at each step the best `w` of those,
/// where `w` is the largest number with `w^(players + 1) ≤ 20,000`.
///
/// ```
/// use noughts::game::{Cell, Game, Mark, Variant, bot};
///
/// let mut game = Game::new(Variant::CLASSIC);
/// game.play(Mark::X, Cell::new(0, 0))?;
/// game.play(Mark::O, Cell::new(1, 1))?;
/// game.play(Mark::X, Cell::new(0, 1))?;
/// assert_eq!(bot::standard(&game), Some(Cell::new(0, 2)));
/// # Ok::<(), noughts::game::Illegal>(())
/// ```
pub fn standard(game: &Game) -> Option<Cell> {
    let me = game.mover()?;
    let mut search = Search::new(game, me);
    let mut choices = search.most_promising(me, &search.shortlist, search.width);
    choices.sort();
    let mut best = (i64::MIN, None);
    for cell in choices {
        let value = search.value_of(Move { mark: me, cell }, search.depth, best.0, i64::MAX);
        if value > best.0 {
            best = (value, Some(cell));
        }
    }
    best.1
}

/// The marks in a set of cells that would win.
#[derive(Clone, Copy, Default)]
struct Line {
    by_player: [u8; 8],
    total: u8,
}

impl Line {
    fn is_open_to(self, mark: Mark) -> bool {
        self.by_player[mark.index()] == self.total
    }

    fn is_open(self) -> bool {
        self.by_player.contains(&self.total)
    }
}

struct Search<'a> {
    game: &'a Game,
    me: Mark,
    board: Board,
    needed: u8,
    lines: Vec<Line>,
    lines_through: Vec<Vec<usize>>,
    score: i64,
    shortlist: Vec<Cell>,
    depth: u32,
    width: usize,
}

impl<'a> Search<'a> {
    fn new(game: &'a Game, me: Mark) -> Self {
        let variant = game.variant();
        let board = Board::new(variant);
        let needed = variant.marks_to_win();
        let sets = winning_sets(&board, variant.rule(), needed);
        let mut lines_through = vec![Vec::new(); variant.cells()];
        for (line, cells) in sets.iter().enumerate() {
            cells.iter().for_each(|&cell| lines_through[board.index(cell)].push(line));
        }
        let depth = game.players().count() as u32 + 1;
        let fits = |width: &usize| width.saturating_pow(depth) <= SEQUENCES;
        let mut search = Self {
            game,
            me,
            board,
            needed,
            lines: vec![Line::default(); sets.len()],
            lines_through,
            score: 0,
            shortlist: Vec::new(),
            depth,
            width: (1..=SHORTLIST).rev().find(fits).unwrap_or(1),
        };
        game.moves().iter().for_each(|&played| search.change(played, 1));
        let empty: Vec<Cell> = search.board.empty_cells().collect();
        search.shortlist = search.most_promising(me, &empty, SHORTLIST);
        search
    }

    fn worth(&self, marks: u8) -> i64 {
        let missing = u32::from(self.needed - marks);
        i64::from(marks).pow(2) << (3 * 4u32.saturating_sub(missing))
    }

    fn line_score(&self, line: Line) -> i64 {
        match (line.is_open_to(self.me), line.is_open()) {
            (true, _) => self.worth(line.total),
            (false, true) => -self.worth(line.total),
            (false, false) => 0,
        }
    }

    /// Makes a move (`by` 1) or takes it back (`by` −1).
    fn change(&mut self, Move { mark, cell }: Move, by: i8) {
        self.board.set(cell, (by > 0).then_some(mark));
        for &index in &self.lines_through[self.board.index(cell)] {
            let before = self.lines[index];
            let mut after = before;
            after.total = after.total.wrapping_add_signed(by);
            after.by_player[mark.index()] = after.by_player[mark.index()].wrapping_add_signed(by);
            self.score += self.line_score(after) - self.line_score(before);
            self.lines[index] = after;
        }
    }

    fn lines_at(&self, cell: Cell) -> impl Iterator<Item = Line> {
        self.lines_through[self.board.index(cell)].iter().map(|&index| self.lines[index])
    }

    fn would_win(&self, played: Move) -> bool {
        let completes = |line: Line| line.total + 1 == self.needed && line.is_open_to(played.mark);
        self.lines_at(played.cell).any(completes)
            && !winning_cells(self.game.variant(), &self.board, played).is_empty()
    }

    /// A win first, then a block (the sooner its player moves the better), then the gain in lines.
    fn promise(&self, mark: Mark, cell: Cell) -> i64 {
        let (mut gain, mut decisive) = (0, false);
        for line in self.lines_at(cell).filter(|line| line.is_open()) {
            gain += self.worth(line.total + 1) * if line.is_open_to(mark) { 2 } else { 1 };
            decisive |= line.total + 1 == self.needed;
        }
        if !decisive {
            return gain;
        }
        let in_turn = std::iter::successors(Some(mark), |&mark| Some(self.game.after(mark)));
        let winner = in_turn.take(8).position(|mark| self.would_win(Move { mark, cell }));
        gain + winner.map_or(0, |wait| WIN * (8 - wait as i64))
    }

    fn most_promising(&self, mark: Mark, among: &[Cell], count: usize) -> Vec<Cell> {
        let empty = among.iter().copied().filter(|&cell| self.board.get(cell).is_none());
        let mut cells: Vec<Cell> = empty.collect();
        cells.sort_by_cached_key(|&cell| (Reverse(self.promise(mark, cell)), cell));
        cells.truncate(count);
        cells
    }

    /// Minimax with alpha-beta pruning, `depth` moves deep counting `played`.
    fn value_of(&mut self, played: Move, depth: u32, mut alpha: i64, mut beta: i64) -> i64 {
        if self.would_win(played) {
            let value = WIN + i64::from(depth);
            return if played.mark == self.me { value } else { -value };
        }
        self.change(played, 1);
        let mut value = self.score;
        if depth > 1 {
            let mark = self.game.after(played.mark);
            let replies = self.most_promising(mark, &self.shortlist, self.width);
            for &cell in &replies {
                let reply = self.value_of(Move { mark, cell }, depth - 1, alpha, beta);
                if mark == self.me {
                    alpha = alpha.max(reply);
                } else {
                    beta = beta.min(reply);
                }
                if alpha >= beta {
                    break;
                }
            }
            if !replies.is_empty() {
                value = if mark == self.me { alpha } else { beta };
            }
        }
        self.change(played, -1);
        value
    }
}

fn winning_sets(board: &Board, rule: Rule, length: u8) -> Vec<Vec<Cell>> {
    if rule == Rule::Corners {
        return vec![board.corners().to_vec()];
    }
    let run = |(start, step)| (0..length.into()).map(|n| board.offset(start, step, n)).collect();
    board.cells().flat_map(|start| DIRECTIONS.map(|step| (start, step))).filter_map(run).collect()
}
