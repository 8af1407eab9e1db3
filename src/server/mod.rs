//! The server: admits, matches, referees and ranks. Uses `net`, `protocol` and `game`.
//!
//! [`Server`] does no I/O. After any `handle_*` call, drain `poll_event`, `poll_write` and
//! `poll_transmit`, then sleep until `poll_timeout`. [`driver`] does that with a socket and a
//! [`store`]. Its parts know nothing of each other; the `impl Server` blocks in `admission`,
//! `presence`, `requests` and `seating` tie them together.

mod admission;
mod config;
pub mod driver;
pub mod ladder;
mod lobby;
pub mod metrics;
mod presence;
mod ranking;
mod requests;
mod roster;
mod seating;
pub mod store;
mod table;
pub mod tournament;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use rand::{RngExt, SeedableRng};
use slab::Slab;

pub use config::{Abandon, Config};
pub use table::{GameRecord, Score, Table};

use self::{
    admission::Guests,
    ladder::{Ladder, Row},
    lobby::Lobby,
    roster::{PlayerId, Roster},
    seating::{Hosted, TableId},
    tournament::{Report, Tournament},
};
use crate::{
    net::{self, Listener, ListenerEvent, Path, Peer, Rng, SecretKey, Strain},
    protocol::{Farewell, Message, ToClient},
    time::{Time, Timers, earliest, secs},
};

/// Connections beyond `max_players`, so that a full server can still say so, and take rejoins.
const SPARE_CONNECTIONS: usize = 8192;
/// How long a finished tournament waits for its entrants to hear their verdicts and leave.
const TOURNAMENT_LINGER: Duration = secs(5);

#[derive(Debug)]
pub enum Event {
    GameOver(GameRecord),
    /// `None` if too few signed up. The server then shuts down by itself.
    TournamentOver(Option<Report>),
}

/// What a server holds now, and has done since it started.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub connections: usize,
    pub players: usize,
    pub pools: usize,
    pub tables: usize,
    pub games_started: u64,
    pub games_finished: u64,
    pub moves: u64,
    pub pauses: u64,
    pub refusals: BTreeMap<&'static str, u64>,
    /// How long the oldest result that is not yet stored has waited.
    pub store_lag: Duration,
    pub net: net::Counters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Running,
    Lingering { until: Time },
    ShuttingDown,
}

pub struct Server {
    config: Config,
    instance: u64,
    life: Life,
    rng: Rng,
    listener: Listener,
    guests: Guests,
    roster: Roster,
    lobby: Lobby,
    tables: Slab<Hosted>,
    table_timers: Timers<TableId>,
    tournament: Option<Tournament>,
    ladder: Ladder,
    events: VecDeque<Event>,
    stats: Stats,
}

impl Server {
    pub fn new(
        now: Time,
        config: Config,
        identity: SecretKey,
        ladder: Ladder,
        mut rng: Rng,
    ) -> Self {
        let connections = config.max_players.saturating_add(SPARE_CONNECTIONS);
        Self {
            instance: rng.random(),
            life: Life::Running,
            listener: Listener::new(identity, connections, Rng::from_rng(&mut rng)),
            rng,
            guests: Guests::default(),
            roster: Roster::default(),
            lobby: Lobby::default(),
            tables: Slab::new(),
            table_timers: Timers::default(),
            tournament: config.tournament.clone().map(|format| Tournament::new(now, format)),
            config,
            ladder,
            events: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    pub fn handle_datagram(&mut self, now: Time, path: Path, datagram: &mut [u8]) {
        self.listener.handle_datagram(now, path, datagram);
        self.settle(now);
    }

    /// The same as one at a time, but faster.
    pub fn handle_datagrams(&mut self, now: Time, batch: &mut [(Path, &mut [u8])]) {
        self.listener.prefetch(batch.iter().map(|(_, datagram)| &**datagram));
        for (path, datagram) in batch {
            self.handle_datagram(now, *path, datagram);
        }
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.listener.handle_timeout(now);
        if self.life == Life::ShuttingDown {
            return;
        }
        self.settle(now);
        self.expire_guests(now);
        self.run_table_timers(now);
        if let Some(tournament) = &mut self.tournament {
            tournament.handle_timeout(now);
        }
        self.settle(now);
    }

    /// The rows from the last [`Self::poll_write`] are safely stored, so players may see them.
    pub fn handle_stored(&mut self, now: Time) {
        for notice in self.ladder.handle_stored() {
            if let Some(player) = self.roster.by_name(&notice.folded) {
                let (points, rank) = self.ladder.rating(&notice.folded);
                let after = Some((notice.game, notice.change));
                self.tell(now, player, &ToClient::Rating { points, rank, after });
            }
        }
        self.settle(now);
    }

    pub fn set_strain(&mut self, strain: Strain) {
        self.listener.set_strain(strain);
    }

    /// Tells every client at once. Games in progress have no result.
    pub fn shut_down(&mut self, now: Time) {
        self.life = Life::ShuttingDown;
        self.listener.shut_down(now, &Farewell::Shutdown.encode());
    }

    /// Whether a shutdown has no more goodbyes to say.
    pub fn is_shut_down(&self) -> bool {
        self.listener.is_shut_down()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Rows to store in one transaction. There are no more until [`Self::handle_stored`].
    pub fn poll_write(&mut self) -> Option<Vec<Row>> {
        self.ladder.poll_write()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Path> {
        self.listener.poll_transmit(now, out)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let own = match self.life {
            Life::Running => self.tournament.as_ref().and_then(Tournament::poll_timeout),
            Life::Lingering { until } => Some(until),
            Life::ShuttingDown => return self.listener.poll_timeout(),
        };
        let (guests, tables) = (self.guests.poll_timeout(), self.table_timers.next());
        earliest([own, self.listener.poll_timeout(), guests, tables])
    }

    pub fn stats(&self, now: Time) -> Stats {
        Stats {
            connections: self.listener.occupancy(),
            players: self.roster.len(),
            pools: self.lobby.len(),
            tables: self.tables.len(),
            store_lag: self.ladder.unstored_since().map_or(Duration::ZERO, |since| now - since),
            net: self.listener.counters(),
            ..self.stats.clone()
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().map(|(_, hosted)| &hosted.table)
    }

    /// Follows up until nothing more happens. The tournament goes first, so that whoever it seats is
    /// still there.
    fn settle(&mut self, now: Time) {
        loop {
            if let Some(event) = self.tournament.as_mut().and_then(Tournament::poll_event) {
                self.handle_tournament_event(now, event);
            } else if let Some((peer, event)) = self.listener.poll_event() {
                self.handle_listener_event(now, peer, event);
            } else {
                break;
            }
        }
        if matches!(self.life, Life::Lingering { until } if now >= until || self.roster.len() == 0)
        {
            self.shut_down(now);
        }
    }

    fn handle_listener_event(&mut self, now: Time, peer: Peer, event: ListenerEvent) {
        let event = match event {
            ListenerEvent::Connected { key, path } => return self.greet(now, peer, key, path),
            ListenerEvent::Connection(event) => event,
        };
        match (self.roster.by_peer(peer), event) {
            (None, event) => self.handle_guest_event(now, peer, event),
            (Some(player), net::Event::Message(bytes)) => self.handle_request(now, player, &bytes),
            (Some(player), net::Event::Silent) => self.handle_silent(now, player),
            (Some(player), net::Event::Heard) => self.handle_heard(now, player),
            (Some(player), net::Event::Closed(close)) => self.handle_closed(now, player, &close),
        }
    }

    fn tell(&mut self, now: Time, player: PlayerId, message: &ToClient) {
        if let Some(peer) = self.roster[player].peer() {
            self.listener.send(now, peer, message.encode());
        }
    }

    fn count_refusal(&mut self, word: &'static str) {
        *self.stats.refusals.entry(word).or_default() += 1;
    }
}
