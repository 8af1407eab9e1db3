//! Routes each input to the parts that it concerns, and each part's effects onward. It knows who is
//! asked and in what order; what they decide is up to the parts. The hub sees connections and messages, never a datagram.
//!
//! After any `handle_*` call, drain `poll_output`, `poll_event`, `poll_write` and `poll_query`, and then sleep until
//! `poll_timeout`.

mod admin;
mod admin_lists;
mod admin_names;
mod admin_tournaments;
mod effects;
mod errands;
mod findings;
mod hosted;
mod lobby_requests;
mod onlookers;
mod requests;
mod restore;
mod rulings;
mod sharing;
mod sign_in;
mod tables;
mod travel;

use std::{collections::VecDeque, time::Duration};

use rand::SeedableRng;

use self::sharing::Sharing;
pub(super) use self::{
    errands::{Errand, NewName},
    travel::REDIRECT_TIME,
};
use super::{
    admins::Admins,
    challenges::Challenges,
    cluster::inquiry::Findings,
    config::Config,
    event::{ConnectionEvent, Event},
    hosted::Hosted,
    ids::{ConnectionId, PlayerId},
    journal::{Journal, Mode},
    ladder::{Ladder, StoredResult},
    leavers::Leavers,
    lobby::Lobby,
    moderation::Moderation,
    one_shot::OneShot,
    players::Players,
    reads::Reads,
    stats::Stats,
    store::{Batch, Query, Rulings, Saved},
    table::{self, Table, Tables},
    watchers::Watchers,
    wire::{Notice, Output, Wire},
};
use crate::{
    net::{PublicKey, Rng},
    protocol::Refusal,
    time::{Time, earliest},
};

pub struct Hub {
    players: Players,
    lobby: Lobby,
    challenges: Challenges,
    tables: Tables,
    watchers: Watchers,
    one_shot: OneShot,
    hosted: Hosted,
    ladder: Ladder,
    journal: Journal,
    reads: Reads,
    admins: Admins,
    moderation: Moderation,
    leavers: Leavers,
    wire: Wire,
    restore_time: Duration,
    /// Set for a server of a cluster.
    sharing: Option<Sharing>,
    /// What the other servers have to add to the answer that is being given.
    findings: Findings,
    events: VecDeque<Event>,
}

/// What the parts take from a store, or start with if there is none.
struct Stored {
    ladder: Ladder,
    mode: Mode,
    next_game_serial: Option<u64>,
}

impl Hub {
    /// For a server with no store, whose games end with it.
    pub fn new(now: Time, config: &Config, instance: u64, ladder: Ladder, rng: Rng) -> Self {
        Self::assemble(
            now,
            config,
            instance,
            Stored { ladder, mode: Mode::Unused, next_game_serial: None },
            rng,
        )
    }

    /// For a server with a store. Each game that it had in progress waits for its players.
    pub fn restore(now: Time, config: &Config, instance: u64, saved: Saved, rng: Rng) -> Self {
        let Saved { rows, rulings, chunks, rooms, tournaments, next_game_serial } = saved;
        let mut hub = Self::assemble(
            now,
            config,
            instance,
            Stored { ladder: Ladder::new(rows), mode: config.journal_mode(), next_game_serial },
            rng,
        );
        hub.restore_rulings(rulings);
        if hub.journal.is_recording() {
            hub.lobby.restore_rooms(rooms, now + config.restore_time);
        }
        if !hub.one_shot.has_tournament() {
            hub.hosted.restore(now, &tournaments);
        }
        for game in hub.journal.restore(now, chunks) {
            hub.restore_game(now, game);
        }
        hub.hosted.resume(now, |game| hub.tables.find_in_progress(game).is_some());
        hub.route_effects(now);
        hub
    }

    fn assemble(now: Time, config: &Config, instance: u64, stored: Stored, mut rng: Rng) -> Self {
        let tournament_variant = config.tournament.as_ref().map(|tournament| tournament.variant);
        Self {
            players: Players::new(config.admission_policy(), instance),
            lobby: Lobby::new(config.casual_terms(), tournament_variant, Rng::from_rng(&mut rng)),
            challenges: Challenges::new(config.casual_terms(), Rng::from_rng(&mut rng)),
            watchers: Watchers::default(),
            reads: Reads::default(),
            hosted: Hosted::new(config.hosted_defaults(), Rng::from_rng(&mut rng)),
            admins: Admins::new(config.admin_key),
            moderation: Moderation::new(Rulings::default()),
            leavers: Leavers::default(),
            tables: Tables::new(stored.next_game_serial, rng),
            one_shot: OneShot::new(now, config.tournament.clone(), config.tournament_terms()),
            ladder: stored.ladder,
            journal: Journal::new(stored.mode),
            wire: Wire::default(),
            restore_time: config.restore_time,
            sharing: None,
            findings: Findings::new(),
            events: VecDeque::new(),
        }
    }

    pub fn handle_connection(
        &mut self,
        now: Time,
        connection: ConnectionId,
        event: ConnectionEvent,
    ) {
        match (self.players.by_connection(connection), event) {
            (player, ConnectionEvent::Backlog(backlog)) => {
                self.route_backlog(now, connection, player, backlog)
            }
            (Some(player), event) => self.route_player_event(now, player, event),
            (None, event) if self.admins.contains(connection) => {
                self.route_admin_event(now, connection, event)
            }
            (None, event) => self.route_guest_event(now, connection, event),
        }
        self.route_effects(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.players.handle_timeout(now);
        self.admins.handle_timeout(now);
        self.close_overdue_leavers(now);
        self.lobby.handle_timeout(now);
        self.challenges.handle_timeout(now);
        while let Some((table, command)) = self.tables.poll_due(now) {
            let decision = self.tables.decide(now, table, command);
            self.route_facts(now, table, decision.facts);
            self.route_effects(now);
        }
        self.one_shot.handle_timeout(now);
        self.advance_tournaments(now);
    }

    /// The server is stopping. No other call may follow but those that store what is left.
    pub fn handle_shutdown(&mut self, now: Time) {
        self.one_shot.interrupt(now);
        self.route_effects(now);
    }

    /// The batch from the last [`Self::poll_write`] would survive a crash, so players may see its facts.
    pub fn handle_stored(&mut self, now: Time) {
        let begins_a_season = self.ladder.is_beginning_a_season();
        self.journal.handle_stored(self.ladder.handle_stored());
        if begins_a_season {
            self.tell_everyone_their_rating();
        }
        self.route_effects(now);
    }

    /// The batches up to this one would survive a power cut, so players may see their new ratings.
    pub fn handle_flushed(&mut self, now: Time, batch: u64) {
        self.admins.handle_flushed(now, batch);
        for result in self.journal.take_flushed(batch) {
            self.tell_result(&result);
        }
        self.route_effects(now);
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.journal.poll_output()
    }

    /// Whether games in progress are stored, and so moves wait for the store.
    pub fn keeps_journal(&self) -> bool {
        self.journal.is_recording()
    }

    /// Whether any output is waiting for the store.
    pub fn is_holding_outputs(&self) -> bool {
        self.journal.is_holding_outputs()
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// What to store in one transaction. There is no more until [`Self::handle_stored`].
    pub fn poll_write(&mut self, now: Time) -> Option<Batch> {
        if self.journal.is_writing() {
            return None;
        }
        let batch = self.journal.take_batch(
            now,
            self.ladder.poll_write(),
            self.tables.next_game_serial(),
        )?;
        let (host, tournaments) =
            (self.moderation.poll_write(), self.hosted.take_unstored_changes());
        Some(Batch { host, tournaments, ..batch })
    }

    /// A read of the archive, for [`Self::handle_answer`].
    pub fn poll_query(&mut self) -> Option<Query> {
        self.reads.poll_query()
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        earliest([
            self.players.poll_timeout(),
            self.lobby.poll_timeout(),
            self.challenges.poll_timeout(),
            self.tables.poll_timeout(),
            self.one_shot.poll_timeout(),
            self.hosted.poll_timeout(),
            self.journal.poll_timeout(),
            self.admins.poll_timeout(),
            self.leavers.poll_timeout(),
        ])
    }

    /// Whether this server existed for one tournament, and has nothing left to do.
    pub fn is_finished(&self, now: Time) -> bool {
        self.one_shot.is_finished(now, self.players.count())
    }

    /// What a watcher is sent can wait behind what players are.
    pub fn is_watching(&self, connection: ConnectionId) -> bool {
        let is_watcher = |player| self.watchers.is_watching(player);
        self.watchers.count() > 0 && self.players.by_connection(connection).is_some_and(is_watcher)
    }

    /// The key of whoever has this connection, if they are in a game that has not ended.
    pub fn key_if_playing(&self, connection: ConnectionId) -> Option<PublicKey> {
        let player = self.players.by_connection(connection)?;
        self.tables.is_playing(player).then(|| self.players.key(player))
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter()
    }

    /// All but the transport's figures.
    pub fn stats(&self, now: Time) -> Stats {
        let table::Counters { games_started, games_finished, games_aborted, moves, pauses } =
            self.tables.counters();
        Stats {
            players: self.players.count(),
            watchers: self.watchers.count(),
            pools: self.lobby.pool_count(),
            tables: self.tables.iter().len(),
            games_started,
            games_finished,
            games_aborted,
            moves,
            pauses,
            refusals: self.players.refusals().clone(),
            store_lag: self.journal.lag(now),
            store_stalls: self.journal.times_behind(),
            ..Stats::default()
        }
    }

    fn tell_result(&mut self, result: &StoredResult) {
        if let Some(player) = self.players.by_name(&result.folded_name) {
            let rating = self.ladder.rating(&result.folded_name);
            self.tell(player, Notice::Rating(rating, Some(result.points)));
        }
    }

    fn refuse(&mut self, now: Time, player: PlayerId, why: Refusal) {
        let why = self.players.record_refusal(now, player, why);
        self.tell(player, Notice::Refused(why));
    }

    fn tell(&mut self, player: PlayerId, notice: Notice) {
        if let Some(recipient) = self.players.recipient(player) {
            self.wire.tell(recipient, notice);
        }
    }
}
