use std::{path::PathBuf, time::Duration};

use noughts::{
    cli::{Failure, parse_clock, parse_duration},
    game::{Rule, Variant},
    net::{PublicKey, link::Profile},
    protocol::{BankSettings, Name, TournamentFormat, TournamentSettings, Wish},
    server::table::TimeControl,
};

const EXAMPLES: &str = "Examples:
  noughts-admin players
  noughts-admin rename rude-name pupil7
  noughts-admin tournament create CUP --rounds 5
  noughts-admin tournament start CUP --wait
  noughts-admin export ladder > ladder.csv
  noughts-admin --server 192.168.1.7:5555 --key admin.key status";

/// Runs a Noughts server as its host: moderation, tournaments, exports and backups
#[derive(clap::Parser)]
#[command(name = "noughts-admin", version, after_help = EXAMPLES, arg_required_else_help = false)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: ConnectionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// The running server [default: localhost:5555]
    #[arg(long, global = true, value_name = "HOST:PORT")]
    pub server: Option<String>,
    /// The host's key [default: admin.key in the default data folder for the port]
    #[arg(long, global = true, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Refuse a server with any other key
    #[arg(long, global = true, value_name = "KEY")]
    pub server_key: Option<PublicKey>,
    /// How long to keep trying a server that does not answer [default: 5s; 5m once --wait is waiting]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_duration)]
    pub patience: Option<Duration>,
    /// Impair this program's own traffic, both ways, as in loss=20,delay=50,jitter=5 (percent, ms)
    #[arg(long, global = true, value_name = "SETTINGS")]
    pub link: Option<Profile>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// How the server stands
    Status(Listing),
    /// Everyone who is signed in
    Players(Listing),
    /// The games in progress, private ones too
    Games(Listing),
    /// The names that are banned or muted
    Bans(Listing),
    /// Show everyone a note
    Say {
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// End a player's connection. They lose any game, and may come back
    Kick(Player),
    /// Kick a player, bar their name and their key, and hide the name from lists
    Ban(Player),
    /// Lift a ban
    Unban(Player),
    /// Change a name everywhere that it is shown, and keep its points
    Rename {
        #[arg(allow_hyphen_values = true)]
        old: Name,
        #[arg(allow_hyphen_values = true)]
        new: Name,
    },
    /// Free a name whose key was lost, and keep its points
    Release(Player),
    /// Turn chat on or off for everyone
    Chat {
        #[arg(ignore_case = true)]
        setting: Switch,
    },
    /// Turn chat off for one player
    Mute(Player),
    /// Let a muted player chat again
    Unmute(Player),
    /// Write the ladder, the finished games or a tournament's standings to stdout
    #[command(subcommand, arg_required_else_help = false)]
    Export(Export),
    /// Copy the server's data into a folder on this machine, which --data-dir can open
    Backup {
        /// A new or empty folder
        folder: PathBuf,
    },
    /// File the ladder away, and start everyone at 0
    NewSeason {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Move this server's games to the others that share its database, and stop it
    Drain,
    /// Tournaments that run beside casual play
    #[command(subcommand, arg_required_else_help = false)]
    Tournament(Tournament),
}

#[derive(Clone, Copy, clap::Args)]
pub struct Listing {
    /// For scripts
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args)]
pub struct Player {
    #[arg(allow_hyphen_values = true)]
    pub name: Name,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(clap::Subcommand)]
pub enum Export {
    /// Every name, with its rank, points, wins, draws and losses
    Ladder {
        /// A season that has been filed away [default: the present one]
        #[arg(long, value_name = "N")]
        season: Option<u32>,
        #[arg(long, default_value = "csv", ignore_case = true)]
        format: TableFormat,
    },
    /// Every finished game that the server keeps, oldest first
    Games {
        #[arg(long, default_value = "csv", ignore_case = true)]
        format: GamesFormat,
    },
    /// A tournament's standings, with each entrant's results
    Standings {
        code: Name,
        #[arg(long, default_value = "csv", ignore_case = true)]
        format: TableFormat,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TableFormat {
    Csv,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum GamesFormat {
    Csv,
    Json,
    Sgf,
}

#[derive(clap::Subcommand)]
pub enum Tournament {
    /// Open a tournament for sign-up. Players enter it with --room CODE
    Create {
        code: Name,
        #[command(flatten)]
        settings: SettingsArgs,
    },
    /// Begin its first round
    Start {
        code: Name,
        /// Return only when it is over, and print the standings
        #[arg(long)]
        wait: bool,
    },
    /// End it now, with no winner
    Cancel { code: Name },
    /// Who has entered, or how they stand
    Standings {
        code: Name,
        #[command(flatten)]
        listing: Listing,
    },
    /// Every tournament that the server keeps
    List(Listing),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Swiss,
    RoundRobin,
    Knockout,
}

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// How entrants are paired
    #[arg(long, default_value = "swiss", ignore_case = true)]
    format: Format,
    /// The rounds of a Swiss [default: enough for the field]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Rows and columns, 3 to 32 [default: 3]
    #[arg(long)]
    size: Option<u8>,
    /// Players in a game; more than 2 only in a knockout [default: 2]
    #[arg(long)]
    players: Option<u8>,
    /// What wins: line, corners, K (or more in a row) or exactly-K [default: line]
    #[arg(long, value_name = "RULE")]
    win: Option<Rule>,
    /// Time for a move; 0 means no clock [default: the server's, or 0 with --clock]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    turn_time: Option<Duration>,
    /// A time bank for each player, and what each move adds to it, as in 3m+2s. An empty bank loses
    #[arg(long, value_name = "BANK[+INCREMENT]", value_parser = parse_clock)]
    clock: Option<TimeControl>,
    /// Games for each pair [default: 2 in a round robin, else 1]
    #[arg(long, value_name = "N")]
    games_per_pair: Option<u32>,
    /// Random moves made before play
    #[arg(long, value_name = "N", default_value = "0")]
    opening: u16,
    /// The pause between rounds
    #[arg(long = "break", value_name = "DURATION", default_value = "10s", value_parser = parse_duration)]
    pause: Duration,
    /// Count its games on the ladder
    #[arg(long)]
    rated: bool,
}

impl SettingsArgs {
    pub fn settings(&self) -> Result<TournamentSettings, Failure> {
        // A duration is at most a day, which fits.
        let millis = |span: Duration| span.as_millis() as u32;
        let wish = Wish { size: self.size, players: self.players, rule: self.win };
        let settings = TournamentSettings {
            format: match self.format {
                Format::Swiss => TournamentFormat::Swiss,
                Format::RoundRobin => TournamentFormat::RoundRobin,
                Format::Knockout => TournamentFormat::Knockout,
            },
            rounds: self.rounds,
            variant: wish.with_defaults_from(Variant::CLASSIC).map_err(Failure::usage)?,
            turn_time_ms: self.turn_time.map(millis),
            bank: self.clock.map(|TimeControl { initial, increment }| BankSettings {
                initial_ms: millis(initial),
                increment_ms: millis(increment),
            }),
            games_per_pair: self.games_per_pair,
            opening: self.opening,
            break_ms: millis(self.pause),
            rated: self.rated,
        };
        settings.check().map_err(Failure::usage)?;
        Ok(settings)
    }
}
