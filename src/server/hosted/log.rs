//! A tournament as it is stored: its head in row 0, which is rewritten, and then a row for each step.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    contest::Contest,
    step::{Head, Step},
};
use crate::{
    protocol::{Name, TournamentSettings},
    server::{ids::TournamentId, store::TournamentRow},
};

#[derive(Serialize, Deserialize)]
struct StoredHead {
    code: Name,
    settings: TournamentSettings,
    seed: u64,
    entrants: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Damage {
    #[error("its row {0} is missing or damaged")]
    Row(u32),
    #[error("its row {0} does not follow from those before it")]
    Sequence(u32),
}

pub(super) fn head_row(id: TournamentId, head: &Head) -> TournamentRow {
    let Head { code, settings, seed, entrants } = head.clone();
    encode(id, 0, &StoredHead { code, settings, seed, entrants })
}

/// `number` counts the tournament's steps from 1.
pub(super) fn step_row(id: TournamentId, number: u32, step: &Step) -> TournamentRow {
    encode(id, number, step)
}

/// `rows` are one tournament's, in order.
pub(super) fn replay(rows: &[TournamentRow]) -> Result<Contest, Damage> {
    let StoredHead { code, settings, seed, entrants } = decode(&rows[0], 0)?;
    settings.check().map_err(|_| Damage::Row(0))?;
    let mut contest = Contest::new(Head { code, settings, seed, entrants });
    for (row, number) in rows[1..].iter().zip(1..) {
        contest.apply(&decode(row, number)?).map_err(|_| Damage::Sequence(number))?;
    }
    contest.is_whole().then_some(contest).ok_or(Damage::Row(rows.len() as u32))
}

fn encode(id: TournamentId, number: u32, value: &impl Serialize) -> TournamentRow {
    TournamentRow::new(id.0, number, postcard::to_allocvec(value).expect("it is plain data"))
}

fn decode<T: DeserializeOwned>(row: &TournamentRow, number: u32) -> Result<T, Damage> {
    let is_sound = row.number == number && row.is_intact();
    postcard::from_bytes(&row.bytes).ok().filter(|_| is_sound).ok_or(Damage::Row(number))
}
