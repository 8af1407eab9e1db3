//! `noughts-fish server`.

use std::{ops::RangeInclusive, path::PathBuf, pin::pin, time::Duration};

use clap::value_parser;
use noughts::{
    cli::{self, Address, Failure, parse_duration},
    fish::{
        Board, Manager,
        remote::{self, NAME_TIME, Reception},
    },
    server::runtime::ReportFile,
    tournament::SignUpRules,
};
use tokio::net::TcpListener;
use tracing::info;

const USUAL_ENTRANTS: RangeInclusive<usize> = 5..=10;
/// Two players have eight penguins, and so do four.
const MIN_TILES: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen, in either order or as IP:PORT; with no IP, on every address
    #[arg(value_name = "[IP] PORT", required = true)]
    address: Vec<String>,
    /// The length of a sign-up period; there are at most two
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = parse_duration)]
    signup_time: Duration,
    /// The fewest entrants [default: 5, or --max-entrants if that is less]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=1000))]
    min_entrants: Option<u16>,
    /// Sign-up ends at once at this many [default: 10, or --min-entrants if that is more]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(2..=1000))]
    max_entrants: Option<u16>,
    /// Time to answer each call; 0 means no clock
    #[arg(long, value_name = "DURATION", default_value = "1s", value_parser = parse_duration)]
    turn_time: Duration,
    /// Rows of the board
    #[arg(long, value_name = "N", default_value = "5", value_parser = value_parser!(u8).range(1..=100))]
    rows: u8,
    /// Tiles in each row
    #[arg(long, value_name = "N", default_value = "5", value_parser = value_parser!(u8).range(1..=100))]
    columns: u8,
    /// Fish on each tile, 1 to 5
    #[arg(long, value_name = "N", default_value = "2", value_parser = value_parser!(u8).range(1..=5))]
    fish: u8,
    /// Write every game, every removal and the standings here, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Args {
    fn board(&self) -> Result<Board, Failure> {
        let board = Board::full(self.rows.into(), self.columns.into(), self.fish);
        let board = board.map_err(Failure::usage)?;
        if board.tiles().count() < MIN_TILES {
            return Err(Failure::usage(format!(
                "the penguins need at least {MIN_TILES} tiles; raise --rows or --columns"
            )));
        }
        Ok(board)
    }

    fn reception(&self) -> Result<Reception, Failure> {
        let (fewest, most) =
            (self.min_entrants.map(usize::from), self.max_entrants.map(usize::from));
        let (min_entrants, max_entrants) =
            cli::entrant_limits(fewest, most, USUAL_ENTRANTS)?.into_inner();
        Ok(Reception {
            rules: SignUpRules { period: self.signup_time, min_entrants, max_entrants },
            name_time: NAME_TIME,
            turn_time: if self.turn_time.is_zero() { Duration::MAX } else { self.turn_time },
        })
    }
}

pub async fn run(args: &Args) -> Result<(), Failure> {
    let (address, board, reception) =
        (Address::parse(&args.address)?, args.board()?, args.reception()?);
    let report_path = args.report.as_deref();
    let open_report = |path| ReportFile::new(path).map_err(|why| Failure::unwritable(path, &why));
    let report = report_path.map(open_report).transpose()?;
    // If this fails, fewer nameless connections can wait.
    let sockets = reception.rules.max_entrants + Reception::MAX_NAMELESS;
    let _ = rlimit::increase_nofile_limit(2 * sockets as u64);
    let mut stop = pin!(cli::stop_signal());
    let listener = listen(&address)?;
    let players = tokio::select! {
        gathered = reception.gather(listener) => gathered.map_err(|count| {
            Failure::other(format!(
                "too few entrants signed up ({count} of {}); lower --min-entrants or raise --signup-time",
                reception.rules.min_entrants
            ))
        })?,
        () = &mut stop => return Err(Failure::other("stopped before the tournament began")),
    };
    let mut manager = Manager::new(board, players);
    let keep_games = |games| {
        if let Some(report) = &report {
            report.add(games);
        }
    };
    tokio::select! {
        () = manager.run(keep_games) => {}
        () = stop => {}
    }
    let summary = manager.summary();
    cli::publish_results(report, &summary, &summary.standings, summary.finished)
}

fn listen(address: &Address) -> Result<TcpListener, Failure> {
    let (at, port) = (address.resolve_local()?, address.port);
    let cannot = |error| Failure::other(cli::explain_listen_error(&error, "TCP", at, port));
    let listener = at.map_or_else(|| remote::listen_everywhere(port), remote::listen);
    let listener = listener.map_err(cannot)?;
    info!("listening on {}", listener.local_addr().map_err(cannot)?);
    Ok(listener)
}
