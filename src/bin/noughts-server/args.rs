use std::{net::SocketAddr, path::PathBuf, time::Duration};

use clap::builder::RangedU64ValueParser;
use noughts::{
    cli::{
        Address, Failure, check_opening_length, entrant_limits, parse_clock, parse_duration,
        random_seed,
    },
    game::{Rule, Variant},
    protocol::{Name, SettingsError, TournamentSettings, Wish},
    record::Book,
    server::{Abandon, Config, one_shot, table::TimeControl},
    time::secs,
    tournament::Format,
};

const EXAMPLES: &str = "Examples:
  noughts-server                       every address, port 5555
  noughts-server 127.0.0.1 5555        this machine only
  noughts-server --web 8080            for phones and browsers too
  noughts-server --open-names          a classroom where players change machines
  noughts-server 4567 --tournament     one knockout, then exit";

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

/// Matches, referees and ranks games of Noughts
#[derive(clap::Parser)]
#[command(name = "noughts-server", version, after_help = EXAMPLES)]
pub struct Args {
    /// Where to listen, in either order or as IP:PORT [default: every address, port 5555]
    #[arg(value_name = "IP] [PORT")]
    pub address: Vec<String>,
    /// Where to keep the ladder, the games and the server's key [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Keep nothing on disk (also the default with port 0 or --tournament)
    #[arg(long, conflicts_with = "data_dir")]
    ephemeral: bool,
    /// The file that makes its holder the host, for noughts-admin; made if there is none [default: admin.key in the data folder]
    #[arg(long, value_name = "FILE")]
    pub admin_key: Option<PathBuf>,
    /// Time for a move; 0 means no clock [default: 20s, 1s in a tournament, 0 with --clock]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    turn_time: Option<Duration>,
    /// A time bank for each player, and what each move adds to it, as in 3m+2s. An empty bank loses
    #[arg(long, value_name = "BANK[+INCREMENT]", value_parser = parse_clock)]
    clock: Option<TimeControl>,
    /// How long a game that outlived a restart waits for its players; with 0 a restart ends it
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = parse_duration)]
    restore_time: Duration,
    /// The most finished games to keep; the oldest go first
    #[arg(long, value_name = "N", default_value = "1000000")]
    pub keep_games: u32,
    /// How long a game waits for an absent player [default: 30s, 0 in a tournament]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    rejoin_time: Option<Duration>,
    /// What an absence that runs out means
    #[arg(long, default_value = "draw", ignore_case = true)]
    abandon: Abandon,
    /// Refuse a name to another key only while its holder is heard
    #[arg(long)]
    open_names: bool,
    /// The most players at once
    #[arg(long, value_name = "N", default_value = "100000", value_parser = count(1, 10_000_000))]
    max_players: usize,
    /// The most players from one address
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count(1, 10_000_000))]
    max_per_address: usize,
    /// Serve Prometheus metrics here
    #[arg(long, value_name = "IP:PORT")]
    pub metrics: Option<SocketAddr>,
    #[cfg(feature = "web")]
    #[command(flatten)]
    pub web: crate::web::WebArgs,
    /// With the server stopped: free a name whose key was lost, keep its points, and exit
    #[arg(long, value_name = "NAME", conflicts_with_all = ["ephemeral", "tournament"])]
    pub release_name: Option<Name>,
    /// With the server stopped: make its data readable by Noughts 1.0 again, and exit
    #[arg(long, conflicts_with_all = ["ephemeral", "tournament", "release_name"])]
    pub downgrade_data: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    /// Run one tournament, print [winners,removed] and exit
    #[arg(long, help_heading = "Tournament")]
    tournament: bool,
    #[command(flatten)]
    pub contest: TournamentArgs,
}

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// Keep everything in this PostgreSQL database, and serve together with every other server that does
    #[arg(
        long,
        value_name = "URL",
        env = "NOUGHTS_DATABASE",
        hide_env_values = true,
        conflicts_with_all = ["data_dir", "ephemeral", "tournament", "release_name", "downgrade_data"],
        help_heading = "Several servers"
    )]
    pub database: Option<String>,
    /// Where players reach this server [default: the address that it listens on]
    #[arg(long, value_name = "HOST:PORT", requires = "database", help_heading = "Several servers")]
    pub advertise: Option<String>,
    /// Copy this data folder into an empty database, and exit
    #[arg(long, value_name = "DIR", requires = "database", help_heading = "Several servers")]
    pub import: Option<PathBuf>,
}

#[derive(clap::Args)]
#[group(requires = "tournament", multiple = true)]
#[command(next_help_heading = "Tournament")]
pub struct TournamentArgs {
    /// How entrants are paired
    #[arg(long, default_value = "knockout", ignore_case = true)]
    format: Format,
    /// The length of a sign-up period; there are at most two
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = parse_duration)]
    signup_time: Duration,
    /// The fewest entrants [default: 5, or --max-entrants if that is less]
    #[arg(long, value_name = "N", value_parser = count(2, 10_000))]
    min_entrants: Option<usize>,
    /// Sign-up ends at once at this many [default: 10, or --min-entrants if that is more]
    #[arg(long, value_name = "N", value_parser = count(2, 10_000))]
    max_entrants: Option<usize>,
    /// Rows and columns [default: 5]
    #[arg(long)]
    size: Option<u8>,
    /// What wins: line, corners, K or exactly-K [default: 4, or line on 3×3]
    #[arg(long, value_name = "RULE")]
    win: Option<Rule>,
    /// The most players at one table [default: 2]
    #[arg(long)]
    players: Option<u8>,
    /// Games for each pair in a round robin or a Swiss [default: 2, or 1 in a Swiss]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    games_per_pair: Option<u32>,
    /// The length of a Swiss [default: enough for the field]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(TournamentSettings::MAX_ROUNDS)))]
    rounds: Option<u32>,
    /// The pause between rounds
    #[arg(long = "break", value_name = "DURATION", default_value = "0", value_parser = parse_duration)]
    break_time: Duration,
    /// What an illegal or late move, or an absence, costs
    #[arg(long, default_value = "remove", ignore_case = true)]
    on_fault: one_shot::OnFault,
    /// Random moves made before play
    #[arg(long, value_name = "N", default_value = "0")]
    opening: u16,
    /// Begin games from this book's openings instead
    #[arg(long, value_name = "FILE", conflicts_with = "opening")]
    openings: Option<PathBuf>,
    /// Fixes seats and openings [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write every game and the standings here, as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

impl Args {
    pub fn config(&self) -> Result<Config, Failure> {
        let usual_turn_time = match (self.clock, self.tournament) {
            (Some(_), _) => Duration::ZERO,
            (None, true) => secs(1),
            (None, false) => secs(20),
        };
        Ok(Config {
            turn_time: self.turn_time.unwrap_or(usual_turn_time),
            bank: self.clock,
            restore_time: self.restore_time,
            rejoin_time: self.rejoin_time.unwrap_or(Config::default().rejoin_time),
            abandon: self.abandon,
            open_names: self.open_names,
            admin_key: None,
            max_players: self.max_players,
            max_per_address: self.max_per_address,
            tournament: self
                .tournament
                .then(|| self.contest.config(self.rejoin_time))
                .transpose()?,
        })
    }

    /// `None` if nothing is to be kept.
    pub fn data_folder(&self, address: &Address) -> Result<Option<PathBuf>, Failure> {
        if self.data_dir.is_some() || self.ephemeral || self.tournament || address.port == 0 {
            return Ok(self.data_dir.clone());
        }
        let folder = noughts::cli::default_data_folder(address.port)
            .ok_or_else(|| Failure::other("this account has no data folder; give --data-dir"))?;
        Ok(Some(folder))
    }
}

impl TournamentArgs {
    fn config(&self, rejoin_time: Option<Duration>) -> Result<one_shot::Config, Failure> {
        let usual = one_shot::Config::default();
        let rule = self.win.or((self.size == Some(3)).then_some(Rule::Line));
        let wish = Wish { size: self.size, players: self.players, rule };
        let variant = wish.with_defaults_from(usual.variant).map_err(Failure::usage)?;
        let (min_entrants, max_entrants) = entrant_limits(
            self.min_entrants,
            self.max_entrants,
            usual.min_entrants..=usual.max_entrants,
        )?
        .into_inner();
        if self.format == Format::RoundRobin && variant.players() != 2 {
            return Err(Failure::usage("a round robin has two at a table; leave out --players"));
        }
        self.check_swiss_flags(variant)?;
        if self.openings.is_some() && variant.players() != 2 {
            return Err(Failure::usage("a book's openings are for two; leave out --players"));
        }
        check_opening_length(self.opening, variant)?;
        let seed = self.seed.unwrap_or_else(random_seed);
        let book = self.openings.as_ref().map(|path| Book::open(path, variant));
        let book = book.transpose().map_err(Failure::usage)?;
        let usual_games = if self.format == Format::Swiss { 1 } else { usual.games_per_pair };
        Ok(one_shot::Config {
            format: self.format,
            variant,
            signup_time: self.signup_time,
            min_entrants,
            max_entrants,
            games_per_pair: self.games_per_pair.unwrap_or(usual_games),
            rounds: self.rounds,
            break_time: self.break_time,
            on_fault: self.on_fault,
            rejoin_time: rejoin_time.unwrap_or(usual.rejoin_time),
            opening: self.opening,
            book: book.map(|book| one_shot::ShuffledBook::new(book, seed)),
            seed,
        })
    }

    fn check_swiss_flags(&self, variant: Variant) -> Result<(), Failure> {
        let is_swiss = self.format == Format::Swiss;
        let most_games = TournamentSettings::MAX_GAMES_PER_PAIR;
        if !is_swiss && self.rounds.is_some() {
            Err(Failure::usage(SettingsError::RoundsOutsideSwiss))
        } else if is_swiss && variant.players() != 2 {
            Err(Failure::usage("a Swiss has two at a table; leave out --players"))
        } else if is_swiss && self.games_per_pair.is_some_and(|games| games > most_games) {
            Err(Failure::usage(format!("a Swiss has at most {most_games} games for each pair")))
        } else {
            Ok(())
        }
    }
}
