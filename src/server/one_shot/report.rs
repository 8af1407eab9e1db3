//! A tournament's report. It holds nothing that the seed does not fix, and its field names are the
//! keys of the JSON.

use serde::Serialize;

use crate::{
    game::Move,
    server::table::GameRecord,
    tournament::{Fault, Format, Standings},
};

/// All of the report but its games, which are given out as they are played.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub format: Format,
    pub seed: u64,
    pub size: u8,
    pub win: String,
    /// False if the server was stopped before the end.
    pub finished: bool,
    pub rounds: u32,
    #[serde(flatten)]
    pub standings: Standings,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlayedGame {
    pub round: u32,
    /// In turn order.
    pub players: Vec<String>,
    pub moves: Vec<ReportedMove>,
    pub winner: Option<String>,
    pub reason: &'static str,
    /// The first fault that cost somebody this game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<&'static str>,
    /// The illegal moves among those faults.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused_moves: Vec<ReportedMove>,
}

/// Mark, row and column, which JSON shows as `["X", 0, 2]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ReportedMove(pub char, pub u8, pub u8);

impl From<&Move> for ReportedMove {
    fn from(Move { mark, cell }: &Move) -> Self {
        Self(mark.letter(), cell.row, cell.col)
    }
}

impl PlayedGame {
    pub(super) fn new(
        round: u32,
        record: &GameRecord,
        fault: Option<Fault>,
        refused_moves: &[Move],
    ) -> Self {
        let players: Vec<String> =
            record.seats.iter().map(|(contestant, _)| contestant.name.to_string()).collect();
        Self {
            round,
            moves: record.moves.iter().map(ReportedMove::from).collect(),
            winner: record.winner.map(|mark| players[mark.index()].clone()),
            reason: record.ending.word(),
            fault: fault.map(Fault::word),
            refused_moves: refused_moves.iter().map(ReportedMove::from).collect(),
            players,
        }
    }
}
