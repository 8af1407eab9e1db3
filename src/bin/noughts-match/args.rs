use std::{num::NonZeroUsize, path::PathBuf, thread, time::Duration};

use noughts::{
    arena::{self, Entrant, Kind, Openings, PlayerArgument, Settings},
    cli::{Failure, check_opening_length, parse_clock, parse_duration, random_seed},
    game::{Rule, Variant},
    record::Book,
    server::{one_shot::ShuffledBook, table::TimeControl},
    time::secs,
    tournament::Sprt,
};

const EXAMPLES: &str = "Examples:
  noughts-match 'exec:python3 bot.py' bot:standard
  noughts-match new=exec:./new old=exec:./old --sprt 0,20 --games 20000 --out run
  noughts-match engine:pbrain-figrid bot:hard --openings book.txt";

const MAX_PLAYERS: usize = 100;
const MAX_GAMES: u64 = 10_000_000;

fn parse_games(text: &str) -> Result<u64, String> {
    let is_fit = |games: &u64| (2..=MAX_GAMES).contains(games) && games.is_multiple_of(2);
    let games = text.trim().parse().ok().filter(is_fit);
    games.ok_or(format!("games are played in twos, so give an even number from 2 to {MAX_GAMES}"))
}

/// Plays bots against each other on this machine, and says which is stronger
#[derive(clap::Parser)]
#[command(name = "noughts-match", version, after_help = EXAMPLES)]
pub struct Args {
    /// Two or more of [NAME=]bot:standard (or random, easy, medium, hard), [NAME=]exec:COMMAND for a
    /// program that speaks the line protocol, and [NAME=]engine:PATH for a Gomocup engine
    #[arg(value_name = "PLAYER", required = true)]
    players: Vec<PlayerArgument>,
    /// Games for each two players, in twos on one opening with marks swapped
    #[arg(long, value_name = "N", default_value = "100", value_parser = parse_games)]
    games: u64,
    /// Rows and columns [default: 5, or 15 if an engine plays]
    #[arg(long)]
    size: Option<u8>,
    /// What wins: line, corners, K or exactly-K [default: 4, line on 3×3, or 5 if an engine plays]
    #[arg(long, value_name = "RULE")]
    win: Option<Rule>,
    /// Time for a move; 0 means no clock [default: 1s, or 0 with --clock]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    turn_time: Option<Duration>,
    /// A time bank for each player, and what each move adds to it, as in 10s+100ms
    #[arg(long, value_name = "BANK[+INCREMENT]", value_parser = parse_clock)]
    clock: Option<TimeControl>,
    /// The overrun that is forgiven
    #[arg(long, value_name = "DURATION", default_value = "100ms", value_parser = parse_duration)]
    margin: Duration,
    /// Begin games from this book's openings
    #[arg(long, value_name = "FILE", conflicts_with = "opening")]
    openings: Option<PathBuf>,
    /// Random moves made before play, if there is no book
    #[arg(long, value_name = "N", default_value = "2")]
    opening: u16,
    /// Games played at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
    /// Fixes the openings, and the choices of the built-in bots [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The first player plays each of the others, and they do not play each other
    #[arg(long)]
    gauntlet: bool,
    /// Stop once it is decided whether the first of two players is ELO0 or ELO1 stronger
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// Keep report.json, games.sgf and the players' logs here, as games end
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,
    /// Carry on the match in --out, which must have the same players and settings
    #[arg(long, requires = "out")]
    pub resume: bool,
}

impl Args {
    pub fn concurrency(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.concurrency.map_or_else(cores, usize::from)
    }

    pub fn settings(&self) -> Result<Settings, Failure> {
        if !(2..=MAX_PLAYERS).contains(&self.players.len()) {
            let problem = format!("a match takes 2 to {MAX_PLAYERS} players, such as bot:standard");
            return Err(Failure::usage(problem));
        }
        if self.sprt.is_some() && self.players.len() > 2 {
            return Err(Failure::usage("--sprt compares two players; leave out the others"));
        }
        let entrants = Entrant::name_all(&self.players).map_err(Failure::usage)?;
        let variant = self.variant(&entrants)?;
        let saved_seed = || arena::saved_seed(self.out.as_deref().filter(|_| self.resume)?);
        let seed = self.seed.or_else(saved_seed).unwrap_or_else(random_seed);
        let openings = if let Some(path) = &self.openings {
            let book = Book::open(path, variant).map_err(Failure::usage)?;
            Openings::Book(ShuffledBook::new(book, seed))
        } else {
            check_opening_length(self.opening, variant)?;
            Openings::Random { moves: self.opening }
        };
        let turn_time = self.turn_time.or(self.clock.is_none().then_some(secs(1)));
        Ok(Settings {
            entrants,
            is_gauntlet: self.gauntlet,
            games_per_matchup: self.games,
            variant,
            turn_time: turn_time.filter(|time| !time.is_zero()),
            bank: self.clock,
            margin: self.margin,
            openings,
            seed,
            sprt: self.sprt,
        })
    }

    fn variant(&self, entrants: &[Entrant]) -> Result<Variant, Failure> {
        let has_engine = entrants.iter().any(|entrant| matches!(entrant.kind, Kind::Engine(_)));
        let (usual_size, usual_run) = if has_engine { (15, 5) } else { (5, 4) };
        let size = self.size.unwrap_or(usual_size);
        let rule = self.win.unwrap_or(Rule::AtLeast(usual_run.min(size)));
        Variant::new(size, 2, rule).map_err(Failure::usage)
    }
}
