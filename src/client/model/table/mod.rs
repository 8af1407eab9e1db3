//! The table that the player sits at.

mod follow;

use std::{collections::VecDeque, time::Duration};

use super::countdown::Countdown;
use crate::{
    client::bank::Bank,
    game::{Cell, Game, Mark, Variant},
    protocol::{Departure, Ending, GameId, Refusal},
    record::{Conclusion, Player, Reason, Record, TimedMove},
    score::Score,
    time::Time,
};

#[derive(Clone, Debug)]
pub struct Table {
    pub id: GameId,
    /// It means nothing if `is_watched`.
    pub you: Mark,
    /// The player has no seat here, and only looks on.
    pub is_watched: bool,
    /// One for each mark of the variant.
    pub seats: Vec<Seat>,
    /// As the server has confirmed it.
    pub game: Game,
    /// `None` while the game is paused or over.
    pub mover: Option<Mark>,
    pub clock: Option<Countdown>,
    /// What a move adds to a time bank. The server does not say, so it is measured at each move.
    pub increment: Duration,
    /// `None` while the game is not paused.
    pub pause: Option<Pause>,
    /// The server has called nobody to move, though no move was made: it has lost its database, say.
    pub is_halted: bool,
    pub pending: Option<PendingMove>,
    /// Oldest first.
    pub chat: VecDeque<ChatLine>,
    pub result: Option<GameResult>,
    /// The points that this game gained or lost, once the server has stored them.
    pub points_change: Option<i32>,
    /// Whether a random move is played when the clock runs out. In a one-shot tournament it is not.
    pub auto_move: bool,
    /// How long the server keeps this seat if the player goes absent.
    pub rejoin_time: Duration,
    /// In a tournament, a server of the first release calls every forfeit a resignation.
    pub has_vague_forfeits: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Seat {
    pub name: String,
    pub rank: u32,
    /// `None` in a game without time banks. Only the mover's runs.
    pub bank: Option<Countdown>,
    /// While the game is paused for this player, when the server stops waiting.
    pub absent_until: Option<Time>,
    /// The latest: a player who resigns is later gone as well.
    pub departure: Option<Departure>,
    /// Why the player went out of the game before its end.
    pub forfeit: Option<Forfeit>,
    /// The player is no longer playing, and cannot be heard.
    pub is_away: bool,
    pub wants_rematch: bool,
    pub offers_draw: bool,
}

/// Why the game waits, which decides what comes of it if nobody returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// A player went absent. Those who stayed get a draw or a win.
    Absence,
    /// The server has restarted. The game ends with no result.
    Restart,
    /// Either: the pause began before we came, and has no longer to run than an absence may last.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forfeit {
    Resigned,
    Left,
    OutOfTime,
    BadMove,
    Silent,
    Unexplained,
}

/// A move of ours that the server has not yet answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PendingMove {
    pub cell: Cell,
    pub turn: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChatLine {
    pub mark: Mark,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameResult {
    /// `None` for a draw.
    pub winner: Option<Mark>,
    pub ending: Ending,
}

impl GameResult {
    pub fn conclusion(self) -> Conclusion {
        Conclusion { winner: self.winner, reason: Reason::from_word(self.ending.word()) }
    }
}

impl Table {
    /// An empty table, which the rest of the server's snapshot fills.
    pub fn new(id: GameId, variant: Variant, you: Mark) -> Self {
        Self {
            id,
            you,
            is_watched: false,
            seats: vec![Seat::default(); variant.players().into()],
            game: Game::new(variant),
            mover: None,
            clock: None,
            increment: Duration::ZERO,
            pause: None,
            is_halted: false,
            pending: None,
            chat: VecDeque::new(),
            result: None,
            points_change: None,
            auto_move: false,
            rejoin_time: Duration::ZERO,
            has_vague_forfeits: false,
        }
    }

    /// As [`Self::new`], for an onlooker.
    pub fn watched(id: GameId, variant: Variant) -> Self {
        Self { is_watched: true, ..Self::new(id, variant, Mark::X) }
    }

    pub fn is_mine(&self, mark: Mark) -> bool {
        !self.is_watched && mark == self.you
    }

    /// The game so far. The client does not know how long each move took.
    pub fn record(&self) -> Record {
        let player = |(mark, seat): (Mark, &Seat)| {
            let score = self.result.map(|result| match result.winner {
                Some(winner) if winner == mark => Score::Win,
                None if seat.forfeit.is_none() => Score::Draw,
                _ => Score::Loss,
            });
            Player { name: seat.name.clone(), score }
        };
        Record {
            id: Some(self.id.0),
            variant: self.game.variant(),
            players: Mark::all().zip(&self.seats).map(player).collect(),
            moves: self
                .game
                .moves()
                .iter()
                .map(|&played| TimedMove { played, time: None })
                .collect(),
            conclusion: self.result.map(GameResult::conclusion),
            ended_at: None,
        }
    }

    /// The number of moves made.
    pub fn turn(&self) -> u16 {
        self.game.moves().len() as u16
    }

    /// Whether a move for `turn` of `game` would be the next one here.
    pub fn is_at(&self, game: GameId, turn: u16) -> bool {
        self.id == game && self.turn() == turn
    }

    pub fn is_my_turn(&self) -> bool {
        self.mover.is_some_and(|mover| self.is_mine(mover))
    }

    /// Whether it is our turn, and no move for it is on its way.
    pub fn awaits_my_move(&self) -> bool {
        self.is_my_turn() && self.pending.is_none()
    }

    /// Whether the game goes on, with this player in it.
    pub fn is_playing(&self) -> bool {
        !self.is_watched && self.result.is_none() && self.seat(self.you).departure.is_none()
    }

    /// Whether the game is over, and the points for it have yet to arrive.
    pub fn awaits_rating(&self) -> bool {
        self.result.is_some() && self.points_change.is_none()
    }

    /// Whether anyone has left the table, which rules out a rematch.
    pub fn is_broken_up(&self) -> bool {
        self.seats.iter().any(|seat| seat.departure == Some(Departure::Gone))
    }

    pub fn seat(&self, mark: Mark) -> &Seat {
        &self.seats[mark.index()]
    }

    /// Why the server would refuse our playing `cell`, if it would.
    pub fn check_move(&self, cell: Cell) -> Result<(), Refusal> {
        if self.mover.is_none() {
            return Err(Refusal::Paused);
        }
        self.game.check(self.you, cell).map_err(Refusal::from)
    }

    /// When the client plays a random move for a player who has made none.
    pub fn auto_move_at(&self) -> Option<Time> {
        let Countdown::Until(deadline) = self.clock? else { return None };
        // An empty bank loses the game, and a random move must not hide that.
        let is_the_bank = self.my_bank(deadline).is_some_and(|bank| bank.left.is_zero());
        (self.auto_move && self.awaits_my_move() && !is_the_bank).then_some(deadline)
    }

    pub fn my_bank(&self, now: Time) -> Option<Bank> {
        Some(Bank { left: self.seat(self.you).bank?.left(now), increment: self.increment })
    }

    /// The turn clock and the mover's bank.
    pub(super) fn running_clocks(&mut self) -> impl Iterator<Item = &mut Countdown> {
        let bank = self.mover.and_then(|mover| self.seats[mover.index()].bank.as_mut());
        self.clock.iter_mut().chain(bank)
    }
}
