//! `report.json`: a tournament's report, with ratings.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    outcome::FinishedGame,
    scoreboard::{Row, Scoreboard, SprtStatus},
    settings::Settings,
};
use crate::{
    record::Reason,
    report_spool::ReportSpool,
    server::one_shot::{PlayedGame, ReportedMove},
    tournament::{Estimate, Standing},
};

#[derive(Serialize)]
struct Summary {
    format: &'static str,
    seed: u64,
    size: u8,
    win: String,
    finished: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtStatus>,
    standings: Vec<RatedStanding>,
}

#[derive(Serialize)]
struct RatedStanding {
    #[serde(flatten)]
    standing: Standing,
    elo: Option<f64>,
    elo_margin: Option<f64>,
    faults: u32,
    pairs: [u64; 5],
}

#[derive(Serialize)]
struct ReportedGame<'a> {
    #[serde(flatten)]
    game: PlayedGame,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault_cause: Option<&'a str>,
}

pub(super) struct Report {
    path: PathBuf,
    games: ReportSpool,
}

impl Report {
    /// `name` is that of the report's file in `folder`.
    pub(super) fn new(folder: &Path, name: &str) -> io::Result<Self> {
        Ok(Self {
            path: folder.join(name),
            games: ReportSpool::new(tempfile::tempfile_in(folder)?),
        })
    }

    /// `game` must be the next by number.
    pub(super) fn add(&mut self, settings: &Settings, game: &FinishedGame) -> io::Result<()> {
        let players = game.names(settings).map(ToString::to_string);
        let played = PlayedGame {
            // As in a tournament, a pair swaps marks from one round to the next.
            round: (2 * settings.round_of(game.number) + game.number % 2 + 1) as u32,
            moves: game.moves.iter().map(ReportedMove::from).collect(),
            winner: game.winner.map(|mark| players[mark.index()].clone()),
            reason: Reason::from_word(&game.reason).word(),
            fault: game.offence.as_ref().map(|offence| offence.fault.word()),
            refused_moves: game.refused_move.iter().map(ReportedMove::from).collect(),
            players: players.into(),
        };
        let fault_cause = game.offence.as_ref().map(|offence| offence.cause.as_str());
        self.games.add(&ReportedGame { game: played, fault_cause })
    }

    /// Replaces the report in one step, so that a reader or a crash never finds half of one.
    pub(super) fn write(&mut self, scoreboard: &Scoreboard) -> io::Result<()> {
        let draft_path = self.path.with_extension("json.new");
        self.games.write_report(&summarise(scoreboard), File::create(&draft_path)?)?;
        fs::rename(draft_path, &self.path)
    }
}

fn summarise(scoreboard: &Scoreboard) -> Summary {
    let (settings, ranking) = (scoreboard.settings(), scoreboard.ranking());
    let finished = scoreboard.is_finished();
    let rate = |row: &&Row| {
        let Row { wins, draws, losses, faults, pairs, .. } = **row;
        let standing = Standing {
            entrant: 0,
            place: 0,
            verdict: None,
            name: row.name.to_string(),
            result: match (finished, row.percent() < ranking[0].percent()) {
                (false, _) => "unfinished",
                (true, false) => "won",
                (true, true) => "lost",
            },
            removed_for: None,
            points: row.points(),
            wins,
            draws,
            losses,
            buchholz: 0,
            sonneborn_berger: 0,
            byes: 0,
        };
        let Estimate { elo, margin } = pairs.estimate();
        RatedStanding { standing, elo, elo_margin: margin, faults, pairs: pairs.counts }
    };
    Summary {
        format: if settings.is_gauntlet { "gauntlet" } else { "round-robin" },
        seed: settings.seed,
        size: settings.variant.size(),
        win: settings.variant.rule().to_string(),
        finished,
        sprt: scoreboard.sprt(),
        standings: ranking.iter().map(rate).collect(),
    }
}
