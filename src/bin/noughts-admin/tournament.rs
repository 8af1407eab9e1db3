//! `tournament`: creating, starting and following hosted tournaments.

use std::time::Duration;

use noughts::{
    cli::{self, Failure},
    protocol::{
        AdminReply, AdminRequest, EntrantGame, Name, Stage, StandingRow, TournamentStatus,
        printable,
    },
    time::ms,
};
use serde_json::json;

use crate::{
    args::{Listing, Tournament},
    output::{print_json_list, print_line, print_table},
    remote::{Remote, nonsense},
};

/// How often `--wait` asks whether the tournament is over.
const POLL_INTERVAL: Duration = ms(250);

pub fn run(server: &mut Remote, command: Tournament) -> Result<(), Failure> {
    let change = match command {
        Tournament::Create { code, settings } => AdminRequest::CreateTournament {
            code: code.to_string(),
            settings: settings.settings()?,
        },
        Tournament::Start { code, wait: true } => return start_and_wait(server, &code),
        Tournament::Start { code, .. } => AdminRequest::StartTournament { code: code.to_string() },
        Tournament::Cancel { code } => AdminRequest::CancelTournament { code: code.to_string() },
        Tournament::Standings { code, listing: Listing { json } } => {
            let standings = Standings::fetch(server, &code, json)?;
            return if json { standings.print_json() } else { standings.print_table() };
        }
        Tournament::List(listing) => return list(server, listing),
    };
    print_line(&server.change(change)?)
}

pub struct Standings {
    pub status: TournamentStatus,
    pub rows: Vec<StandingRow>,
    /// For each row, if they were asked for.
    pub results: Vec<Vec<EntrantGame>>,
}

impl Standings {
    pub fn fetch(server: &mut Remote, code: &Name, with_results: bool) -> Result<Self, Failure> {
        match server.ask(AdminRequest::Standings { code: code.to_string(), with_results })? {
            AdminReply::Standings { status, rows, results } => Ok(Self { status, rows, results }),
            _ => Err(nonsense()),
        }
    }

    pub fn print_json(&self) -> Result<(), Failure> {
        print_json_list(self.rows.iter().zip(&self.results).map(|(row, results)| {
            json!({
                "place": row.place,
                "name": row.name,
                "points": row.points,
                "buchholz": row.buchholz,
                "sonneborn_berger": row.sonneborn_berger,
                "wins": row.wins,
                "draws": row.draws,
                "losses": row.losses,
                "present": row.is_present,
                "results": results,
            })
        }))
    }

    /// How the tournament stands goes to stderr, so that stdout has the table alone.
    fn print_table(&self) -> Result<(), Failure> {
        report_progress(&self.status);
        let is_over = self.status.stage.has_ended();
        let row = |row: &StandingRow| {
            let now = match (row.is_present, row.game) {
                _ if is_over => "",
                (false, _) => "absent",
                (true, Some(_)) => "playing",
                (true, None) => "here",
            };
            [
                row.place.to_string(),
                row.name.clone(),
                row.points.to_string(),
                row.buchholz.to_string(),
                row.sonneborn_berger.to_string(),
                row.wins.to_string(),
                row.draws.to_string(),
                row.losses.to_string(),
                now.into(),
            ]
        };
        let header =
            ["place", "name", "points", "buchholz", "s-b", "wins", "draws", "losses", "now"];
        print_table(header, self.rows.iter().map(row))
    }
}

fn start_and_wait(server: &mut Remote, code: &Name) -> Result<(), Failure> {
    cli::say(printable(&server.change(AdminRequest::StartTournament { code: code.to_string() })?));
    let mut round = 0;
    let standings = loop {
        server.wait(POLL_INTERVAL);
        let standings = Standings::fetch(server, code, false)?;
        if standings.status.stage.has_ended() {
            break standings;
        }
        if std::mem::replace(&mut round, standings.status.round) != round {
            report_progress(&standings.status);
        }
    };
    standings.print_table()?;
    match standings.status.stage {
        Stage::Cancelled => Err(Failure::other(format!("{code} was cancelled before its end"))),
        _ => Ok(()),
    }
}

fn list(server: &mut Remote, Listing { json }: Listing) -> Result<(), Failure> {
    let AdminReply::Tournaments { rows } = server.ask(AdminRequest::Tournaments)? else {
        return Err(nonsense());
    };
    if json {
        return print_json_list(rows.iter().map(|status| {
            json!({
                "code": status.code,
                "format": status.format.word(),
                "size": status.variant.size(),
                "players": status.variant.players(),
                "win": status.variant.rule().to_string(),
                "stage": status.stage.word(),
                "round": status.round,
                "rounds": status.rounds,
                "entrants": status.entrants,
                "games_left": status.games_left,
            })
        }));
    }
    let row = |status: TournamentStatus| {
        let count = |count: u32| if count > 0 { count.to_string() } else { String::new() };
        [
            status.code,
            status.format.word().into(),
            status.variant.size().to_string(),
            status.variant.rule().to_string(),
            status.entrants.to_string(),
            status.stage.word().into(),
            count(status.round),
            count(status.rounds),
        ]
    };
    let header = ["code", "format", "size", "win", "entrants", "stage", "round", "rounds"];
    print_table(header, rows.into_iter().map(row))
}

fn report_progress(status: &TournamentStatus) {
    let TournamentStatus { code, round, rounds, games_left, .. } = status;
    let state = match status.stage {
        Stage::SignUp => "is open for sign-up".into(),
        Stage::Round => format!("is in round {round} of {rounds}; games left: {games_left}"),
        Stage::Break if *round == 0 => "is about to begin".into(),
        Stage::Break => format!("has a break after round {round} of {rounds}"),
        Stage::Finished => "has finished".into(),
        Stage::Cancelled => "was cancelled".into(),
        Stage::Other(_) => "is under way".into(),
    };
    cli::say(printable(&format!("{code} {state}.")));
}
