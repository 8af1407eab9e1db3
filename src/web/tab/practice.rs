//! An unrated game against bots, refereed by a hub that has no other players and no transport.

use std::{net::Ipv4Addr, sync::LazyLock, time::Duration};

use rand::RngExt;
use tokio::sync::oneshot;
use tracing::{Dispatch, dispatcher, subscriber::NoSubscriber};

use super::player::Player;
use crate::{
    client::{
        AfterGame, Config, Event, Intent, Session,
        driver::Remote,
        link::{self, ConnectionCommand},
    },
    game::{Variant, bot::Level},
    net::{
        Close, PublicKey, SecretKey,
        io::{Clock, entropy},
    },
    protocol::Name,
    server::{self, ConnectionEvent, ConnectionId, Hub, Output, ladder::Ladder},
    time::{Time, ms},
    web::limits::Permit,
};

/// Long enough to see whose turn it is.
const THINKING: Duration = ms(400);
/// The host's log is for the real server's players and games.
static NO_LOG: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));

pub(super) struct Practice {
    hub: Hub,
    /// Has the connection numbered 0, and the bots have those after it.
    player: Player,
    bots: Vec<Bot>,
    _place: Permit,
}

struct Bot {
    session: Session,
    level: Level,
    /// The move that it is choosing, and the earliest time to make it.
    thought: Option<(oneshot::Receiver<Intent>, Time)>,
}

impl Practice {
    pub(super) fn new(
        name: Name,
        variant: Variant,
        level: Level,
        clock: Clock,
        place: Permit,
    ) -> (Self, Remote) {
        let now = clock.now();
        let seat =
            |name| Config { wish: variant.into(), ..Config::new(name, SecretKey([0; 32]), vec![]) };
        let names = (1..).filter_map(|number| format!("{level}-bot-{number}").parse().ok());
        let bots = names.filter(|other| *other != name).take(usize::from(variant.players()) - 1);
        let bot = |name| {
            let config = Config { after_game: AfterGame::Follow, ..seat(name) };
            Bot { session: Session::new(&config, entropy()), level, thought: None }
        };
        let (player, remote) = Player::new(&seat(name.clone()), clock);
        let config = server::Config { turn_time: Duration::ZERO, ..server::Config::default() };
        let hub = Hub::new(now, &config, 0, Ladder::default(), entropy());
        let mut practice = Self { hub, player, bots: bots.map(bot).collect(), _place: place };
        for number in 0..=practice.bots.len() {
            let (key, origin) = (PublicKey([0; 32]), Ipv4Addr::LOCALHOST.into());
            practice.hub.handle_connection(
                now,
                id(number),
                ConnectionEvent::Opened { key, origin },
            );
            practice.session(number).handle_connection_event(now, link::ConnectionEvent::Opened);
        }
        (practice, remote)
    }

    /// Returns whether the player's model has changed.
    pub(super) fn catch_up(&mut self, now: Time) -> bool {
        dispatcher::with_default(&NO_LOG, || {
            let has_acted = self.player.catch_up(now);
            self.hub.handle_timeout(now);
            while self.exchange(now) {}
            self.player.catch_up(now) || has_acted
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.player.session().exit().is_some()
    }

    /// Passes on all that anybody has to say. Returns whether the hub had anything.
    fn exchange(&mut self, now: Time) -> bool {
        while let Some(command) = self.player.poll_command() {
            self.hub.handle_connection(now, id(0), event_for(command));
        }
        for (number, bot) in (1..).zip(&mut self.bots) {
            bot.catch_up(now);
            while let Some(command) = bot.session.poll_command() {
                self.hub.handle_connection(now, id(number), event_for(command));
            }
        }
        while let Some(batch) = self.hub.poll_write(now) {
            self.hub.handle_stored(now);
            self.hub.handle_flushed(now, batch.number);
        }
        while self.hub.poll_event().is_some() {}
        let mut has_spoken = false;
        while let Some(output) = self.hub.poll_output() {
            has_spoken = true;
            let connection = output.connection();
            let event = match output {
                Output::Send(_, bytes) => link::ConnectionEvent::Message(bytes),
                Output::Close(_, reason) => link::ConnectionEvent::Closed { reason },
                Output::RequestReceipt(_) => {
                    self.hub.handle_connection(now, connection, ConnectionEvent::Delivered);
                    continue;
                }
            };
            self.session(connection.index()).handle_connection_event(now, event);
        }
        has_spoken
    }

    fn session(&mut self, number: usize) -> &mut Session {
        match number.checked_sub(1) {
            Some(bot) => &mut self.bots[bot].session,
            None => self.player.session_mut(),
        }
    }
}

impl Bot {
    fn catch_up(&mut self, now: Time) {
        while let Some(event) = self.session.poll_event() {
            let Event::Go(go) = event else { continue };
            let (level, (answer, answered)) = (self.level, oneshot::channel());
            self.thought = Some((answered, now + THINKING));
            tokio::task::spawn_blocking(move || {
                // The player may have left, or resigned, while this waited for the thread.
                if !answer.is_closed()
                    && let Some(cell) = level.choose(&go.game, entropy().random())
                {
                    let _ = answer.send(Intent::Move {
                        cell,
                        game: Some(go.id),
                        turn: Some(go.turn()),
                    });
                }
            });
        }
        if let Some((answered, _)) = self.thought.as_mut().filter(|(_, due)| now >= *due)
            && let Ok(intent) = answered.try_recv()
        {
            self.thought = None;
            self.session.handle_intent(now, intent);
        }
    }
}

fn id(number: usize) -> ConnectionId {
    ConnectionId::new(number as u64 + 1, number as u32)
}

fn event_for(command: ConnectionCommand) -> ConnectionEvent {
    match command {
        ConnectionCommand::Send(bytes) => ConnectionEvent::Message(bytes),
        ConnectionCommand::Close { reason } => ConnectionEvent::Closed(Close::Goodbye(reason)),
        ConnectionCommand::LearnServers(_) | ConnectionCommand::Redirect(_) => {
            unreachable!("a hub of its own names no other server")
        }
    }
}
