//! The client: one player's state machine, and the things that play or show it. Uses `net`,
//! `protocol` and `game`.
//!
//! [`Client`] does no I/O. It takes datagrams and [`Intent`]s, keeps a [`Model`], and gives out
//! datagrams and [`Event`]s. [`driver`] runs it with a socket. A [`pilot`] or the [`lines`] protocol
//! answers its events; the window and the terminal draw a [`screen::View`] of its model.

pub mod driver;
mod event;
mod intents;
pub mod lines;
mod messages;
pub mod model;
pub mod pilot;
pub mod screen;
mod sentences;
#[cfg(feature = "terminal")]
pub mod terminal;
#[cfg(feature = "window")]
pub mod window;

use std::{collections::VecDeque, net::SocketAddr, time::Duration};

use rand::{RngExt, SeedableRng};
use tracing::trace;

pub use event::{Event, Go};
pub use intents::Intent;
pub use model::Model;

use crate::{
    net::{self, Close, Dialer, DialerEvent, PublicKey, Rng, SecretKey},
    protocol::{Farewell, GameId, Message, Name, SignIn, ToServer, Wish},
    time::{Time, earliest, secs},
};

/// The longest wait for a live server's last answers.
const SETTLE_TIME: Duration = secs(20);

#[derive(Clone, Debug)]
pub struct Config {
    pub name: Name,
    pub identity: SecretKey,
    pub addresses: Vec<SocketAddr>,
    pub server_key: Option<PublicKey>,
    pub wish: Wish,
    pub room: Option<Name>,
    pub patience: Duration,
    /// If false, the player is not matched until the first [`Intent::Find`].
    pub ready: bool,
    pub after_game: AfterGame,
}

impl Config {
    /// A person who wants the classic game.
    pub fn new(name: Name, identity: SecretKey, addresses: Vec<SocketAddr>) -> Self {
        Self {
            name,
            identity,
            addresses,
            server_key: None,
            wish: Wish::default(),
            room: None,
            patience: secs(5),
            ready: true,
            after_game: AfterGame::Ask,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterGame {
    Ask,
    /// Finds a new match, until this many games are finished.
    Find {
        games: Option<u32>,
    },
    /// Takes a rematch if one is offered, and finds a new match once somebody has left.
    Follow,
}

/// Why a client stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Done,
    Unavailable,
    Refused(String),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    pub cause: Cause,
    /// How long a game that was left unfinished can still be resumed.
    pub resumable_for: Option<Duration>,
}

enum Life {
    Running,
    /// About to leave, once the server has answered all that was sent.
    Settling {
        farewell: Farewell,
        since: Time,
        synced_at: Option<Time>,
    },
    Leaving(Exit),
}

pub struct Client {
    config: Config,
    rng: Rng,
    dialer: Dialer,
    life: Life,
    process: u64,
    attempt: u32,
    /// The run of the server that last welcomed this client.
    instance: Option<u64>,
    /// The current connection has signed in and knows where the player stands.
    signed_in: bool,
    /// The last sign-in asked to be matched.
    signed_in_ready: bool,
    turned_away_as_busy: bool,
    games_finished: u32,
    /// The last game that was counted, lest a snapshot count it again.
    last_finished: GameId,
    model: Model,
    events: VecDeque<Event>,
}

impl Client {
    pub fn new(now: Time, config: Config, mut rng: Rng) -> Self {
        let (identity, addresses) = (config.identity.clone(), config.addresses.clone());
        Self {
            dialer: Dialer::new(
                now,
                identity,
                addresses,
                config.server_key,
                Rng::from_rng(&mut rng),
            ),
            life: Life::Running,
            process: rng.random(),
            attempt: 0,
            instance: None,
            signed_in: false,
            signed_in_ready: false,
            turned_away_as_busy: false,
            games_finished: 0,
            last_finished: GameId::default(),
            model: Model::new(&config),
            events: VecDeque::new(),
            config,
            rng,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether more intents would only pile up behind those that await an ack.
    pub fn is_backlogged(&self) -> bool {
        self.dialer.queued() >= 32 && self.model.unavailable_until.is_none()
    }

    /// Set once the client has nothing more to do.
    pub fn exit(&self) -> Option<&Exit> {
        match &self.life {
            // A goodbye to a server that does not answer is not worth repeating.
            Life::Leaving(exit) if self.dialer.is_done() || exit.cause == Cause::Unavailable => {
                Some(exit)
            }
            _ => None,
        }
    }

    pub fn handle_datagram(&mut self, now: Time, from: SocketAddr, datagram: &mut [u8]) {
        self.dialer.handle_datagram(now, from, datagram);
        self.model.quality = self.dialer.quality();
        self.settle(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.dialer.handle_timeout(now);
        self.settle(now);
        if self.model.unavailable_until.is_some_and(|until| now >= until) {
            let busy = self.turned_away_as_busy.then(|| Cause::Refused(sentences::BUSY.into()));
            self.leave(now, Farewell::Absent, busy.unwrap_or(Cause::Unavailable));
        }
        if self.auto_move_at().is_some_and(|at| now >= at) {
            self.move_at_random(now);
        }
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<SocketAddr> {
        self.dialer.poll_transmit(now, out)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let own = [self.model.unavailable_until, self.auto_move_at(), self.settled_at()];
        let own = earliest(own).filter(|_| !matches!(self.life, Life::Leaving(_)));
        earliest([own, self.dialer.poll_timeout()])
    }

    fn settle(&mut self, now: Time) {
        while let Some(event) = self.dialer.poll_event() {
            if !matches!(self.life, Life::Leaving(_)) {
                self.handle_dialer_event(now, event);
            }
        }
        if let Life::Settling { farewell, .. } = self.life
            && self.settled_at().is_some_and(|at| now >= at)
        {
            self.leave(now, farewell, Cause::Done);
        }
    }

    /// A rating comes only once it is stored, so it is waited for a little.
    fn settled_at(&self) -> Option<Time> {
        let Life::Settling { since, synced_at, .. } = self.life else { return None };
        let Some(synced_at) = synced_at else {
            // The wait for a server that cannot be heard has its own limit.
            return self.model.unavailable_until.is_none().then_some(since + SETTLE_TIME);
        };
        let unrated =
            self.model.table.as_ref().is_some_and(|t| t.result.is_some() && t.change.is_none());
        Some(synced_at + if unrated { secs(1) } else { Duration::ZERO })
    }

    fn handle_dialer_event(&mut self, now: Time, event: DialerEvent) {
        match event {
            DialerEvent::Connected => {
                self.sign_in(now);
                self.handle_available(now);
            }
            DialerEvent::Connection(net::Event::Message(bytes)) => self.handle_message(now, &bytes),
            DialerEvent::Connection(net::Event::Silent) => self.handle_unavailable(now),
            DialerEvent::Connection(net::Event::Heard) => self.handle_available(now),
            DialerEvent::Connection(net::Event::Closed(close)) => self.handle_closed(now, &close),
            DialerEvent::Refused(net::Refusal::Busy) => {
                if !std::mem::replace(&mut self.turned_away_as_busy, true) {
                    self.note(now, "The server is busy; trying again.".into());
                }
            }
            DialerEvent::Refused(net::Refusal::Version { oldest, newest }) => {
                self.handle_refused(now, "version", sentences::wrong_version(oldest, newest));
            }
            DialerEvent::Refused(net::Refusal::WrongKey(key)) => {
                self.handle_refused(now, "server-key", sentences::wrong_key(key));
            }
        }
    }

    fn sign_in(&mut self, now: Time) {
        self.sign_out();
        (self.signed_in_ready, self.turned_away_as_busy) = (self.wants_a_game(), false);
        self.attempt += 1;
        let request = SignIn {
            capabilities: 0,
            process: self.process,
            attempt: self.attempt,
            reconnect: self.instance.is_some(),
            ready: self.signed_in_ready,
            name: self.config.name.to_string(),
            wish: self.config.wish,
            room: self.config.room.as_ref().map(Name::to_string),
        };
        self.send(now, &ToServer::SignIn(request));
    }

    fn wants_a_game(&self) -> bool {
        self.config.ready && matches!(self.life, Life::Running)
    }

    fn sign_out(&mut self) {
        if std::mem::take(&mut self.signed_in) {
            self.events.push_back(Event::SignedOut);
        }
    }

    fn handle_closed(&mut self, now: Time, close: &Close) {
        self.sign_out();
        // With no reason given, the dialer is already trying again.
        let Close::Goodbye(reason) = close else { return };
        match Farewell::decode(reason) {
            Err(_) if reason.is_empty() => {}
            Ok(Farewell::Shutdown) if self.model.verdict.is_some() => {
                self.leave(now, Farewell::Quit, Cause::Done);
            }
            Ok(Farewell::Shutdown) => {
                self.model.table.iter_mut().for_each(|table| table.rejoin_time = Duration::ZERO);
                self.handle_unavailable(now);
            }
            Ok(farewell) => {
                self.handle_refused(
                    now,
                    farewell.word(),
                    sentences::farewell(farewell, &self.config),
                );
            }
            Err(_) => self.handle_refused(now, "other", sentences::unknown_farewell(reason[0])),
        }
    }

    fn handle_refused(&mut self, now: Time, code: &'static str, text: String) {
        self.model.refused = true;
        self.complain(now, code, text.clone());
        self.leave(now, Farewell::Absent, Cause::Refused(text));
    }

    fn handle_unavailable(&mut self, now: Time) {
        if matches!(self.life, Life::Settling { farewell: Farewell::Quit, .. }) {
            self.leave(now, Farewell::Quit, Cause::Done);
        } else if self.model.unavailable_until.is_none() {
            self.model.unavailable_until = Some(now + self.config.patience);
            // The server's clock stops while it is stalled, so ours stops from when it went quiet.
            let stopped_at = self.dialer.last_heard().unwrap_or(now);
            self.model.table.iter_mut().for_each(|table| table.stop_clock(stopped_at));
            self.events.push_back(Event::Unavailable);
        }
    }

    fn handle_available(&mut self, now: Time) {
        if self.model.unavailable_until.take().is_some() {
            self.model.table.iter_mut().for_each(|table| table.restart_clock(now));
            self.events.push_back(Event::Available);
        }
    }

    fn leave(&mut self, now: Time, farewell: Farewell, cause: Cause) {
        if matches!(self.life, Life::Leaving(_)) {
            return;
        }
        let unheard =
            self.model.unavailable_until.map(|until| self.config.patience - (until - now));
        let may_resume = farewell != Farewell::Quit && !matches!(cause, Cause::Refused(_));
        let table = self.model.table.as_ref().filter(|table| may_resume && table.is_playing());
        let left = table.map(|table| table.rejoin_time.saturating_sub(unheard.unwrap_or_default()));
        self.life =
            Life::Leaving(Exit { cause, resumable_for: left.filter(|left| !left.is_zero()) });
        self.dialer.close(now, farewell.encode());
    }

    fn send(&mut self, now: Time, message: &ToServer) {
        trace!(?message, "sent");
        self.dialer.send(now, message.encode());
    }

    fn note(&mut self, now: Time, text: String) {
        self.model.show_note(now, &text);
        self.events.push_back(Event::Note(text));
    }

    fn complain(&mut self, now: Time, code: &'static str, text: String) {
        self.model.show_note(now, &text);
        self.events.push_back(Event::Error { code, text });
    }
}
