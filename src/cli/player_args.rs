//! The flags that `noughts-client` and `noughts-bots` share.

use std::{net::SocketAddr, time::Duration};

use super::{failure::Failure, values::parse_duration};
use crate::{
    client::Config,
    game::{Rule, Variant},
    net::{PublicKey, SecretKey, link::Profile},
    protocol::{Name, Wish},
};

/// The flags of anything that plays.
#[derive(Clone, Debug, clap::Args)]
pub struct PlayerArgs {
    /// Rows and columns, 3 to 32 [default: 3]
    #[arg(long)]
    pub size: Option<u8>,
    /// Players in a game, 2 to 8 [default: 2]
    #[arg(long)]
    pub players: Option<u8>,
    /// What wins: line, corners, K (or more in a row) or exactly-K [default: line]
    #[arg(long, value_name = "RULE")]
    pub win: Option<Rule>,
    /// Play only with those who give the same code
    #[arg(long, value_name = "CODE")]
    pub room: Option<Name>,
    /// Refuse a server with any other key
    #[arg(long, value_name = "KEY")]
    pub server_key: Option<PublicKey>,
    /// How long to keep trying after "Server unavailable"
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = parse_duration)]
    pub patience: Duration,
    /// Impair this program's own traffic, both ways, as in loss=20,delay=50,jitter=5 (percent, ms)
    #[arg(long, value_name = "SETTINGS")]
    pub link: Option<Profile>,
    /// A bot stops after this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub games: Option<u32>,
}

impl PlayerArgs {
    pub fn wish(&self) -> Wish {
        Wish { size: self.size, players: self.players, rule: self.win }
    }

    pub fn variant(&self) -> Result<Variant, Failure> {
        self.wish().with_defaults_from(Variant::CLASSIC).map_err(Failure::usage)
    }

    pub fn config(&self, name: Name, key: SecretKey, server: &[SocketAddr]) -> Config {
        Config {
            wish: self.wish(),
            room: self.room.clone(),
            server_key: self.server_key,
            patience: self.patience,
            ..Config::new(name, key, server.to_vec())
        }
    }
}
