//! A game's history: its [`Setup`], and then every [`Fact`] in order. Both are plain data. They hold
//! spans of time and no moments, so the same history gives the same table on any clock. The journal
//! stores them, which freezes their layout: a new kind of fact goes at the end.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use super::terms::Terms;
use crate::{
    game::{Cell, Mark, Move, Variant},
    protocol::{ChatText, Departure, Ending, GameId, Name},
    score::Score,
};

/// All that is fixed before the first turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub id: GameId,
    pub variant: Variant,
    /// Moves that are on the board before play begins.
    pub opening: Vec<Move>,
    /// In turn order.
    pub contestants: Vec<Contestant>,
    pub terms: Terms,
    /// The folded code of the private room that it is played in.
    pub room: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contestant {
    pub name: Name,
    /// As it was when the game began.
    pub rank: u32,
    /// What their client was welcomed with. A later run of the server must repeat it, or that client
    /// takes this game to be gone.
    pub instance: u64,
}

/// Something that has happened at a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    /// Since the previous fact of this kind. It runs the mover's clock, or the absences in a pause.
    TimePassed(Duration),
    /// Also starts the next mover's clock.
    Moved(Move),
    Said {
        mark: Mark,
        #[serde(skip)]
        text: ChatText,
    },
    /// A player in the game is missing, so it pauses for up to `allowed`.
    WentAbsent {
        mark: Mark,
        allowed: Duration,
    },
    /// `charged` counts towards the total that this player may be absent.
    Returned {
        mark: Mark,
        charged: Duration,
    },
    AbsenceRanOut {
        mark: Mark,
    },
    /// Someone who is no longer playing cannot be heard, which holds up only a rematch.
    WentAway {
        mark: Mark,
    },
    CameBack {
        mark: Mark,
    },
    /// The mover is called to move, without a move having been made: after a pause, or because the
    /// previous mover has withdrawn. `None` means no clock.
    TurnBegan {
        time: Option<Duration>,
    },
    /// The terms make this cost the game. The facts that say so follow.
    Fouled {
        mark: Mark,
        foul: Foul,
    },
    Departed {
        mark: Mark,
        how: Departure,
    },
    /// Out of the turn order with this score, whatever the others go on to do.
    Withdrew {
        mark: Mark,
        score: Score,
    },
    Ended(GameResult),
    OfferedRematch {
        mark: Mark,
    },
    /// The mover's bank is empty. They lose at the next sign that they are there, so that a crash
    /// just before, which takes 2 s to notice, pauses the game instead.
    BankEmptied,
    /// The mover gets back this much, which ran while they were already cut off. It counts
    /// as absence, or a mover could think for free by falling silent again and again.
    BankRefunded(Duration),
    /// The server has restarted. The turn begins afresh once all the players are there, if that is
    /// within `wait`. Nothing is charged to anybody until then.
    Suspended {
        wait: Duration,
    },
    /// That wait ran out, so the game has no result.
    Aborted,
    /// It stands until somebody who has not offered one moves.
    OfferedDraw {
        mark: Mark,
    },
    /// By the host. It is never stored, since the journal changes the name in the setup instead.
    Renamed {
        mark: Mark,
        name: Name,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Foul {
    OutOfTime,
    BadMove(Cell),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameResult {
    pub winner: Option<Mark>,
    pub ending: Ending,
}
