//! The hub's side of a shared database: what it sends there, what it takes from the feed and from
//! servers that have died, and which claims it has a use for.

use std::{
    collections::{BTreeMap, HashSet, VecDeque},
    net::SocketAddr,
    sync::Arc,
    time::Duration,
};

use tracing::info;

use super::{Hub, Stored};
use crate::{
    game::Variant,
    net::Rng,
    protocol::Name,
    server::{
        config::Config,
        event::Event,
        ids::{ConnectionId, Epoch, PlayerId},
        journal::Mode,
        ladder::Ladder,
        moderation::Moderation,
        store::{Bulletin, Claim, Commit, Edit, Estate, HostChanges, Joined},
    },
    time::Time,
};

pub(super) struct Sharing {
    pub epoch: Epoch,
    /// Where players reach this server.
    pub address: SocketAddr,
    /// The connections that another server relays, and whose clients may yet be redirected here.
    pub relayed: HashSet<ConnectionId>,
    /// Those that have been, each with when the wait for its client ends.
    pub redirected: VecDeque<(Time, ConnectionId)>,
    /// Claims that may no longer be needed.
    unused: Vec<Claim>,
    /// Those who have begun to wait in a room, which may be another server's.
    waiting_in_rooms: Vec<PlayerId>,
}

impl Hub {
    /// For a server that has joined a cluster. It has no games until it adopts some.
    pub(in crate::server) fn join(
        now: Time,
        config: &Config,
        instance: u64,
        address: SocketAddr,
        Joined { epoch, rows, rulings, next_game_serial, .. }: Joined,
        rng: Rng,
    ) -> Self {
        let ladder = Ladder::shared(rows);
        let stored =
            Stored { ladder, mode: Mode::Shared, next_game_serial: Some(next_game_serial) };
        let mut hub = Self::assemble(now, config, instance, stored, rng);
        hub.restore_rulings(rulings);
        hub.hosted.number_for(epoch);
        hub.sharing = Some(Sharing {
            epoch,
            address,
            relayed: HashSet::new(),
            redirected: VecDeque::new(),
            unused: Vec::new(),
            waiting_in_rooms: Vec::new(),
        });
        hub.follow_game_serials(next_game_serial);
        hub
    }

    /// Takes the place of a hub that has lost its lease. The archive still owes that one some answers.
    pub(in crate::server) fn replace_with(&mut self, successor: Self) {
        self.reads = std::mem::replace(self, successor).reads;
    }

    pub(in crate::server) fn has_unstored_changes(&self) -> bool {
        self.journal.has_unbatched_changes()
    }

    /// The number of the batch that will hold all that has happened, or happens before the next commit.
    pub(in crate::server) fn next_batch(&mut self, now: Time) -> u64 {
        self.journal.request_batch(now);
        self.journal.batch_with_everything()
    }

    /// The hub's share of the next commit. There is no other until [`Self::handle_stored`].
    pub(in crate::server) fn begin_commit(&mut self, now: Time, epoch: Epoch) -> Commit {
        self.journal.request_batch(now);
        let batch = self.poll_write(now).expect("there is a change, and no batch is being written");
        let edits = batch.host.iter().flat_map(|host| host.edits.clone()).collect::<Vec<_>>();
        let mut commit = Commit {
            updates: self.ladder.take_proposals(),
            players: self.players.count() as u32,
            ..Commit::new(epoch, batch)
        };
        for edit in edits {
            if let Edit::Rename { old, new } = edit {
                commit.rename(&old, &new);
            }
        }
        commit
    }

    /// For the last `span` the database has kept every player waiting.
    pub(in crate::server) fn give_back_time(&mut self, now: Time, span: Duration) {
        self.tables.give_back_time(now, span);
    }

    pub(in crate::server) fn follow_game_serials(&mut self, next_serial: u64) {
        if let Some(sharing) = &self.sharing {
            self.tables.follow_cluster(sharing.epoch, next_serial);
        }
    }

    pub(in crate::server) fn apply_bulletin(
        &mut self,
        now: Time,
        bulletin: Bulletin,
        is_own: bool,
    ) {
        if let Some(changes) = bulletin.host {
            self.apply_host_changes(now, changes, is_own);
        }
        for update in &bulletin.updates {
            self.ladder.apply(update).inspect(|result| self.tell_result(result));
        }
        self.route_effects(now);
    }

    /// A ruling of this server's own is in `moderation` already, and a ban has been enforced.
    fn apply_host_changes(
        &mut self,
        now: Time,
        HostChanges { edits, rulings }: HostChanges,
        is_own: bool,
    ) {
        let banned = |moderation: &Moderation| -> BTreeMap<_, _> {
            moderation.banned().map(|name| (name.folded().clone(), name.clone())).collect()
        };
        let mut banned_before = banned(&self.moderation);
        if !is_own {
            self.moderation = Moderation::new(rulings);
        }
        for edit in edits {
            match edit {
                Edit::Rename { old, new } => {
                    if banned_before.remove(&old).is_some() {
                        banned_before.insert(new.folded().clone(), new.clone());
                    }
                    self.rename_everywhere(now, &Name::from_stored(old.clone(), old), &new);
                }
                Edit::EndSeason { .. } => {
                    self.ladder.apply_new_season();
                    self.events.push_back(Event::SeasonEnded);
                    self.tell_everyone_their_rating();
                }
            }
        }
        for (folded, name) in banned(&self.moderation) {
            if banned_before.remove(&folded).is_none() {
                self.enforce_ban(now, &name);
            }
        }
        banned_before.values().for_each(|name| self.lift_ban(name));
    }

    /// Each of its games waits here for its players. The next commit must settle it.
    pub(in crate::server) fn adopt(
        &mut self,
        now: Time,
        Estate { epoch, chunks, rooms, tournaments }: Estate,
    ) {
        for (code, variant) in &rooms {
            self.journal.record_room(now, code.clone(), None, Some(*variant));
        }
        self.lobby.restore_rooms(rooms, now + self.restore_time);
        self.hosted.adopt(now, &tournaments);
        let games = self.journal.adopt(now, chunks);
        let count = games.iter().filter(|game| !game.table.has_ended()).count();
        games.into_iter().for_each(|game| self.restore_game(now, game));
        self.hosted.resume(now, |game| self.tables.find_in_progress(game).is_some());
        self.route_effects(now);
        self.catch_up_on_rulings(now);
        self.route_effects(now);
        info!("took over from server {}; games waiting for their players: {count}", epoch.0);
    }

    /// An estate knows nothing of what the host has ruled since its server last read the feed.
    fn catch_up_on_rulings(&mut self, now: Time) {
        let is_out_of_date = |(folded, key, new): (&_, _, &Name)| {
            let old = Name::from_stored(Arc::clone(folded), Arc::clone(folded));
            let is_in_play = match self.players.by_name(folded) {
                Some(player) => self.players.key(player) == key,
                None => self.tables.has_missed_game(folded) || self.hosted.is_entered(&old),
            };
            let is_free = self.ladder.row(folded).is_none()
                && self.name_given_by_host(&old, key).is_some()
                && self.players.by_name(new.folded()).is_none();
            (is_in_play && is_free && old != *new).then(|| (old, new.clone()))
        };
        for (old, new) in
            self.moderation.former_names().filter_map(is_out_of_date).collect::<Vec<_>>()
        {
            self.rename_in_play(now, &old, &new);
        }
        let is_at_large =
            |name: &&Name| self.players.by_name(name.folded()).is_some() || self.hosted.shows(name);
        for name in self.moderation.banned().filter(is_at_large).cloned().collect::<Vec<_>>() {
            self.enforce_ban(now, &name);
        }
    }

    pub(in crate::server) fn needs(&self, claim: &Claim) -> bool {
        match claim {
            Claim::Name(name) => {
                self.players.by_name(name).is_some() || self.tables.has_missed_game(name)
            }
            Claim::Code(code) => self.lobby.has_room_code(code) || self.hosted.has_code(code),
            Claim::Tournament(code) => self.hosted.has_code(code),
            Claim::Pool(variant) => !self.lobby.open_queue(*variant).is_empty(),
            Claim::Rulings => false,
        }
    }

    /// Those for every name and room here.
    pub(in crate::server) fn claims_of_players(&self) -> impl Iterator<Item = Claim> {
        let signed_in = self.players.iter().map(|player| self.players.name(player).folded());
        let names =
            signed_in.chain(self.tables.names_with_missed_games()).cloned().map(Claim::Name);
        names.chain(self.lobby.room_codes().cloned().map(Claim::Code))
    }

    pub(in crate::server) fn claims_of_tournaments(&self) -> impl Iterator<Item = Claim> {
        let codes = self.hosted.codes().map(Name::folded);
        codes.flat_map(|code| [Claim::Code(code.clone()), Claim::Tournament(code.clone())])
    }

    pub(in crate::server) fn take_unused_claims(&mut self) -> Vec<Claim> {
        self.sharing.as_mut().map(|sharing| std::mem::take(&mut sharing.unused)).unwrap_or_default()
    }

    /// The connection of someone who has begun to wait in a room, and that room's claim.
    pub(in crate::server) fn poll_waiting_in_room(&mut self) -> Option<(ConnectionId, Claim)> {
        loop {
            let player = self.sharing.as_mut()?.waiting_in_rooms.pop()?;
            if let Some(to) =
                self.players.recipient(player).filter(|_| self.lobby.is_seeking(player))
                && let Some(code) = self.lobby.room_of(player)
            {
                return Some((to.connection, Claim::Code(code.clone())));
            }
        }
    }

    /// Each variant that somebody waits for in the open, and who has waited longest.
    pub(in crate::server) fn unmet_seeks(&self) -> impl Iterator<Item = (Variant, PlayerId)> {
        self.lobby.heads_of_open_queues()
    }

    pub(super) fn note_unused(&mut self, claim: impl FnOnce() -> Claim) {
        if let Some(sharing) = &mut self.sharing {
            sharing.unused.push(claim());
        }
    }

    pub(super) fn note_waiting(&mut self, player: PlayerId) {
        if let Some(sharing) = &mut self.sharing {
            sharing.waiting_in_rooms.push(player);
        }
    }
}
