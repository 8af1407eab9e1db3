//! A server and bot opponents inside this process.

use std::{future::pending, net::Ipv4Addr, time::Duration};

use noughts::{
    cli::Failure,
    client::{
        AfterGame, Config,
        driver::Driver,
        pilot::{Bot, Pilot, Stderr},
    },
    game::{Variant, bot::Level},
    net::{
        SecretKey,
        io::{ServerSocket, entropy},
    },
    server::{self, Server, ladder::Ladder, runtime::Writer},
    time::{Time, ms},
};
use tokio::task::JoinSet;

/// Long enough to see whose turn it is.
pub const THINKING: Duration = ms(500);

pub struct Demo {
    pub variant: Variant,
    /// With none, the standard bot plays.
    pub level: Option<Level>,
    /// Zero means no clock; with none, the server's usual one.
    pub turn_time: Option<Duration>,
    pub think: Duration,
}

impl Demo {
    /// Starts them on the current runtime, and points `guest` at the server. They run until the
    /// result is dropped.
    pub fn start(self, guest: &mut Config) -> Result<JoinSet<()>, Failure> {
        let bound = ServerSocket::bind(Some(Ipv4Addr::LOCALHOST.into()), 0);
        let (address, socket) =
            bound.and_then(|socket| Ok((socket.address()?, socket))).map_err(|error| {
                Failure::other(format!(
                    "cannot listen on 127.0.0.1 ({error}); check that loopback is up"
                ))
            })?;
        guest.addresses = vec![address];
        let mut config = server::Config::default();
        config.turn_time = self.turn_time.unwrap_or(config.turn_time);
        let server = Server::new(Time::ZERO, config, new_key(), Ladder::default(), entropy());
        let mut tasks = JoinSet::new();
        tasks.spawn(async {
            server::runtime::driver::run(
                server,
                socket,
                None,
                Writer::start(None),
                None,
                pending(),
            )
            .await;
        });
        let prefix = self.level.map_or_else(|| "bot".into(), |level| format!("{level}-bot"));
        let names = (1..).filter_map(|number| format!("{prefix}-{number}").parse().ok());
        let opponents = usize::from(self.variant.players()) - 1;
        for name in names.filter(|name| *name != guest.name).take(opponents) {
            let (identity, after_game) = (new_key(), AfterGame::Follow);
            let config = Config { name, identity, after_game, ready: true, ..guest.clone() };
            let mut driver = Driver::new(config, None);
            let pilot = Pilot::Bot(self.level.map_or(Bot::Standard, Bot::from), self.think);
            tasks.spawn(pilot.run(driver.events(), driver.intents(), Stderr::Discard));
            tasks.spawn(async { drop(driver.run(pending()).await) });
        }
        Ok(tasks)
    }
}

/// Nothing of a demo is kept, so neither is any key.
pub fn new_key() -> SecretKey {
    SecretKey::generate(&mut entropy())
}
