//! The client: one player's state machine, and the things that play or show it. Uses `net`,
//! `protocol`, `record` and `game`.
//!
//! | part | job |
//! | --- | --- |
//! | [`link`] | signs in, and notices when the server is lost and regained |
//! | [`model`] | what the player knows, kept up to date from the server's messages |
//! | [`Session`] | joins those two, and acts on the player's [`Intent`]s; knows no transport |
//! | [`Client`] | a session on a UDP [`Dialer`]; does no I/O |
//! | [`driver`] | runs a client with a socket and a clock |
//! | [`screen`] | turns the model into a page, for the window or the terminal to draw |
//! | [`lines`], [`pilot`] | answer the session's [`Event`]s for a script or a bot |

mod bank;
mod config;
pub mod driver;
mod event;
mod exit;
mod intent;
pub mod lines;
pub mod link;
pub mod model;
pub mod pilot;
pub mod screen;
mod sentences;
mod session;
#[cfg(feature = "terminal")]
pub mod terminal;
#[cfg(feature = "window")]
pub mod window;

use std::net::SocketAddr;

use rand::SeedableRng;

pub use bank::Bank;
pub use config::{AfterGame, Config, Purpose};
pub use event::{Event, Go, Leader, Standing};
pub use exit::{Cause, Exit, Kept};
pub use intent::{Intent, LobbyIntent};
pub use model::Model;
pub use sentences::NO_SUCH_GAME;
pub use session::Session;

use self::link::{ConnectionCommand, ConnectionEvent};
use crate::{
    net::{Dialer, Pace, Rng},
    time::{Time, earliest},
};

/// With this many messages unacknowledged, a script's next command waits.
const MAX_BACKLOG: usize = 32;

/// A [`Session`] over encrypted UDP.
///
/// After any `handle_*` call, drain `poll_event` and `poll_transmit`, then sleep until
/// `poll_timeout`.
pub struct Client {
    dialer: Dialer,
    session: Session,
}

impl Client {
    pub fn new(now: Time, config: Config, mut rng: Rng) -> Self {
        let dialer = Dialer::new(
            now,
            config.identity.clone(),
            config.addresses.clone(),
            config.server_key,
            Rng::from_rng(&mut rng),
        );
        Self { dialer, session: Session::new(&config, rng) }
    }

    pub fn model(&self) -> &Model {
        self.session.model()
    }

    /// Whether more intents would only pile up behind those that await an ack.
    pub fn is_backlogged(&self) -> bool {
        self.dialer.queued() >= MAX_BACKLOG && !self.model().link.is_unavailable()
    }

    /// Set once the session has ended and its goodbye has been said.
    pub fn exit(&self) -> Option<&Exit> {
        // A goodbye to a server that does not answer is not worth repeating.
        self.session.exit().filter(|exit| self.dialer.is_done() || exit.cause == Cause::Unavailable)
    }

    pub fn handle_datagram(&mut self, now: Time, from: SocketAddr, datagram: &mut [u8]) {
        let earlier_step = self.dialer.last_handshake_step();
        self.dialer.handle_datagram(now, from, datagram);
        if self.dialer.last_handshake_step() != earlier_step {
            self.session.handle_connection_event(now, ConnectionEvent::Answered);
        }
        self.session.set_quality(self.dialer.quality());
        self.relay(now);
    }

    pub fn handle_intent(&mut self, now: Time, intent: Intent) {
        self.session.handle_intent(now, intent);
        self.relay(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.dialer.handle_timeout(now);
        self.relay(now);
        self.session.handle_timeout(now);
        self.relay(now);
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.session.poll_event()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<SocketAddr> {
        self.dialer.poll_transmit(now, out)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        earliest([self.session.poll_timeout(), self.dialer.poll_timeout()])
    }

    /// Passes commands to the dialer and events to the session, until neither has any left.
    fn relay(&mut self, now: Time) {
        self.obey_commands(now);
        while let Some(event) = self.dialer.poll_event() {
            let last_heard = self.dialer.last_heard().unwrap_or(now);
            let event = ConnectionEvent::from_dialer(event, last_heard);
            self.session.handle_connection_event(now, event);
            self.obey_commands(now);
        }
        self.session.leave_if_finished(now);
        self.obey_commands(now);
        // A false silence would pause a game, or cost an entrant a round.
        let has_stake = self.model().is_playing() || self.model().is_in_tournament();
        self.dialer.set_pace(if has_stake { Pace::Steady } else { Pace::Relaxed });
    }

    fn obey_commands(&mut self, now: Time) {
        while let Some(command) = self.session.poll_command() {
            match command {
                ConnectionCommand::Send(message) => self.dialer.send(now, message),
                ConnectionCommand::Close { reason } => self.dialer.close(now, reason),
                ConnectionCommand::LearnServers(addresses) => self.dialer.learn_servers(&addresses),
                ConnectionCommand::Redirect(addresses) => self.dialer.redirect(now, &addresses),
            }
        }
    }
}
