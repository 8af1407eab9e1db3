//! The standings and the record of every game. It holds nothing that the seed does not fix.

use std::{cmp::Reverse, fmt};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::{Fault, Format, Tournament, pairing::Fixture};
use crate::{protocol::Verdict, server::Score};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Report {
    pub format: Format,
    pub seed: u64,
    pub size: u8,
    pub win: String,
    pub rounds: u32,
    pub winners: usize,
    /// How many cheated or failed.
    pub removed: usize,
    pub standings: Vec<Standing>,
    pub games: Vec<PlayedGame>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Standing {
    pub name: String,
    pub result: &'static str,
    pub removed_for: Option<&'static str>,
    pub points: u32,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PlayedGame {
    pub round: u32,
    /// In turn order.
    pub players: Vec<String>,
    /// Mark, row and column.
    pub moves: Vec<(char, u8, u8)>,
    pub winner: Option<String>,
    pub reason: &'static str,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    wins: u32,
    draws: u32,
    losses: u32,
}

impl Tally {
    pub(super) fn points(self) -> u32 {
        2 * self.wins + self.draws
    }
}

impl Tournament {
    pub(super) fn tallies(&self) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.entrants.len()];
        for fixture in &self.fixtures {
            for (seat, &place) in fixture.places.iter().enumerate() {
                match self.score(fixture, seat) {
                    Score::Win => tallies[place].wins += 1,
                    Score::Draw => tallies[place].draws += 1,
                    Score::Loss => tallies[place].losses += 1,
                }
            }
        }
        tallies
    }

    /// In a round robin all of a removed entrant's games, played or not, go to the opponents.
    fn score(&self, fixture: &Fixture, seat: usize) -> Score {
        let removed = |&place: &usize| self.entrants[place].fault.is_some();
        let stands = self.config.format == Format::Knockout || !fixture.places.iter().any(removed);
        match &fixture.record {
            Some(record) if stands => record.seats[seat].1,
            _ if removed(&fixture.places[seat]) => Score::Loss,
            _ => Score::Win,
        }
    }

    pub(super) fn report(&self) -> Report {
        let mut entrants: Vec<_> = self.entrants.iter().zip(self.tallies()).collect();
        entrants.sort_by_key(|(entrant, tally)| {
            (entrant.verdict.map(u8::from), Reverse(tally.points()))
        });
        let count = |verdict| entrants.iter().filter(|(e, _)| e.verdict == Some(verdict)).count();
        let standings = entrants.iter().map(|&(entrant, tally)| Standing {
            name: entrant.name.to_string(),
            result: entrant.verdict.map_or("", Verdict::word),
            removed_for: entrant.fault.map(Fault::word),
            points: tally.points(),
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
        });
        Report {
            format: self.config.format,
            seed: self.config.seed,
            size: self.config.variant.size(),
            win: self.config.variant.rule().to_string(),
            rounds: self.round,
            winners: count(Verdict::Won),
            removed: count(Verdict::Removed),
            standings: standings.collect(),
            games: self.fixtures.iter().filter_map(played_game).collect(),
        }
    }
}

fn played_game(fixture: &Fixture) -> Option<PlayedGame> {
    let record = fixture.record.as_ref()?;
    let players: Vec<String> = record.seats.iter().map(|(who, _)| who.name.to_string()).collect();
    Some(PlayedGame {
        round: fixture.round,
        moves: record.moves.iter().map(|m| (m.mark.letter(), m.cell.row, m.cell.col)).collect(),
        winner: record.winner.map(|mark| players[mark.index()].clone()),
        reason: record.ending.word(),
        players,
    })
}

/// The table of standings.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.standings.iter().map(|row| row.name.width()).fold(4, usize::max);
        write!(f, "{:width$}  points  won  drawn  lost  result", "name")?;
        for Standing { name, result, removed_for, points, wins, draws, losses } in &self.standings {
            let gap = " ".repeat(width - name.width());
            write!(f, "\n{name}{gap}  {points:6}  {wins:3}  {draws:5}  {losses:4}  {result}")?;
            if let Some(fault) = removed_for {
                write!(f, " ({fault})")?;
            }
        }
        Ok(())
    }
}
