//! A cluster's database in memory, for a simulation. `postgres/commit.sql` does the same in SQL, and
//! one suite of tests holds the two together.

use std::{
    collections::{BTreeMap, HashMap},
    net::SocketAddr,
    sync::Arc,
};

use super::{
    batch::{ArchivedGame, Batch},
    claim::Claim,
    error::{ReadError, WriteError},
    memory::MemoryStore,
    query::{Answer, Query},
    rulings::Edit,
    shared::{
        Commit, Estate, FIRST_LEASE, FeedEntry, Joined, LEASE, Reply, Report, ServerRow,
        SharedStore, Standing,
    },
    tournaments::TournamentChanges,
    traits::Store,
};
use crate::{
    server::{
        ids::Epoch,
        ladder::{Changes, Row, Update},
    },
    time::Time,
};

#[derive(Clone, Debug)]
struct Server {
    address: SocketAddr,
    standing: Standing,
    lease_ends_at: Time,
    players: u32,
    cursor: u64,
    last_commit: u64,
    /// The server that has adopted it.
    heir: Option<Epoch>,
    /// Its journal, rooms and tournaments.
    own: MemoryStore,
}

#[derive(Clone, Debug, Default)]
pub struct MemoryDatabase {
    /// The database's own clock, which whoever runs it keeps set.
    pub now: Time,
    /// The ladder, the archive and the rulings.
    pub shared: MemoryStore,
    servers: BTreeMap<Epoch, Server>,
    last_epoch: u64,
    claims: HashMap<Claim, Epoch>,
    /// Each with its recipient, if it is a letter.
    feed: Vec<(Option<Epoch>, FeedEntry)>,
    last_position: u64,
    next_game_serial: u64,
    /// Rises with each commit that PostgreSQL would send a notification for.
    notifications: u64,
}

impl MemoryDatabase {
    pub fn claims(&self) -> impl Iterator<Item = (&Claim, Epoch)> {
        self.claims.iter().map(|(claim, &owner)| (claim, owner))
    }

    /// Whether it has joined, and has not been adopted.
    pub fn has_server(&self, epoch: Epoch) -> bool {
        self.servers.get(&epoch).is_some_and(|server| server.heir.is_none())
    }

    pub fn notifications(&self) -> u64 {
        self.notifications
    }

    pub fn read(&self, query: &Query) -> Result<Answer, ReadError> {
        let is_public =
            |code: &Arc<str>| self.claims.contains_key(&Claim::Tournament(code.clone()));
        query.clone().without_codes(is_public).run(&self.shared)
    }

    /// Stores the results and the games of `commit`, without a look at its epoch or its number. Only a
    /// test that plants that fault has a use for it.
    pub fn write_shared(&mut self, commit: &Commit) -> Result<(), WriteError> {
        let mut host = commit.batch.host.clone();
        for edit in host.iter_mut().flat_map(|host| &mut host.edits) {
            if let Edit::EndSeason { ladder, .. } = edit {
                *ladder = self.shared.rows().to_vec();
            }
        }
        self.shared.write(&Batch {
            host,
            ladder: commit.batch.ladder.clone(),
            ..Batch::default()
        })?;
        let mut games = commit.batch.games.clone();
        for update in &commit.updates {
            self.apply_update(update, &mut games)?;
        }
        self.shared.write(&Batch { games, ..Batch::default() })?;
        if let Some(bulletin) = commit.bulletin() {
            self.append(commit.epoch, None, bulletin);
        }
        Ok(())
    }

    fn apply_update(
        &mut self,
        update: &Update,
        games: &mut [ArchivedGame],
    ) -> Result<(), WriteError> {
        let name = update.name();
        let mut row = self.shared.row(name.folded()).cloned().unwrap_or_else(|| Row::new(name));
        let change = update.apply_to(&mut row);
        if let Update::Result { game: id, .. } = update {
            let seats =
                games.iter_mut().filter(|game| game.id == *id).flat_map(|game| &mut game.seats);
            seats.filter(|seat| seat.folded == row.folded).for_each(|seat| seat.change = change);
        }
        let ladder = Changes { removed: Vec::new(), rows: vec![row] };
        self.shared.write(&Batch { ladder, ..Batch::default() })
    }

    fn write(&mut self, commit: &Commit) -> Result<(), WriteError> {
        let me = commit.epoch;
        commit.settles.iter().try_for_each(|&estate| self.settle(me, estate))?;
        self.write_shared(commit)?;
        let own = Batch {
            host: None,
            ladder: Changes::default(),
            games: Vec::new(),
            ..commit.batch.clone()
        };
        self.server(me).own.write(&own)?;
        self.server(me).last_commit = commit.batch.number;
        self.next_game_serial = self.next_game_serial.max(commit.batch.next_game_serial);
        for claim in &commit.releases {
            if self.claims.get(claim) == Some(&me) {
                self.claims.remove(claim);
            }
        }
        for claim in &commit.claims {
            self.claims.entry(claim.clone()).or_insert(me);
        }
        for (to, bytes) in &commit.letters {
            if self.has_server(*to) {
                self.append(me, Some(*to), bytes.clone());
            }
        }
        let has_expired = |epoch: &&Epoch| {
            self.servers.get(epoch).is_some_and(|server| server.lease_ends_at <= self.now)
        };
        let dead: Vec<_> =
            commit.adopts.iter().filter(has_expired).chain(&commit.succeeds).copied().collect();
        dead.iter().for_each(|&epoch| self.adopt(me, epoch));
        if commit.resigns {
            let now = self.now;
            (self.server(me).standing, self.server(me).lease_ends_at) = (Standing::Resigned, now);
        }
        let is_news = commit.resigns || commit.batch.number == 1 || commit.batch.host.is_some();
        self.notifications += u64::from(is_news || !dead.is_empty() || !commit.letters.is_empty());
        Ok(())
    }

    fn settle(&mut self, me: Epoch, estate: Epoch) -> Result<(), WriteError> {
        if self.servers.get(&estate).is_none_or(|server| server.heir != Some(me)) {
            return Ok(());
        }
        let mut tournaments = TournamentChanges::default();
        let rows =
            self.servers.remove(&estate).into_iter().flat_map(|dead| dead.own.saved().tournaments);
        rows.for_each(|row| tournaments.put(row));
        self.claims.retain(|_, owner| *owner != estate);
        self.feed.retain(|(recipient, _)| *recipient != Some(estate));
        self.server(me).own.write(&Batch { tournaments, ..Batch::default() })
    }

    /// With whatever that server had adopted itself, and not settled.
    fn adopt(&mut self, me: Epoch, dead: Epoch) {
        if self.has_server(dead) {
            for (&epoch, server) in &mut self.servers {
                if epoch == dead || server.heir == Some(dead) {
                    server.heir = Some(me);
                }
            }
        }
    }

    fn append(&mut self, sender: Epoch, recipient: Option<Epoch>, bytes: Vec<u8>) {
        self.last_position += 1;
        let (position, is_letter) = (self.last_position, recipient.is_some());
        self.feed.push((recipient, FeedEntry { position, sender, is_letter, bytes }));
    }

    fn trim_feed(&mut self) {
        let living = self.servers.values().filter(|server| server.heir.is_none());
        let read_by_all = living.map(|server| server.cursor).min().unwrap_or(0);
        self.feed.retain(|(_, entry)| entry.position > read_by_all);
    }

    fn report(&self, commit: &Commit, is_stored: bool) -> Report {
        let me = commit.epoch;
        let is_unread = |(recipient, entry): &&(Option<Epoch>, FeedEntry)| {
            entry.position > commit.cursor && recipient.is_none_or(|to| to == me)
        };
        let row = |(&epoch, server): (&Epoch, &Server)| ServerRow {
            epoch,
            address: server.address,
            standing: server.standing,
            age: (self.now + LEASE) - server.lease_ends_at,
            players: server.players,
        };
        let estate = |(&epoch, server): (&Epoch, &Server)| {
            let saved = server.own.saved();
            Estate {
                epoch,
                chunks: saved.chunks,
                rooms: saved.rooms,
                tournaments: saved.tournaments,
            }
        };
        let with_heir = |heir| self.servers.iter().filter(move |(_, server)| server.heir == heir);
        let claims = commit.claims.iter().filter(|_| is_stored);
        Report {
            is_stored,
            owners: claims.map(|claim| self.claims.get(claim).copied()).collect(),
            feed: self.feed.iter().filter(is_unread).map(|(_, entry)| entry.clone()).collect(),
            servers: with_heir(None).map(row).collect(),
            estates: with_heir(Some(me)).filter(|_| is_stored).map(estate).collect(),
            next_game_serial: self.next_game_serial,
        }
    }

    fn server(&mut self, epoch: Epoch) -> &mut Server {
        self.servers.get_mut(&epoch).expect("its row was checked before the write")
    }
}

impl SharedStore for MemoryDatabase {
    fn join(&mut self, address: SocketAddr) -> Result<Joined, WriteError> {
        self.last_epoch += 1;
        let (epoch, cursor) = (Epoch(self.last_epoch), self.last_position);
        let server = Server {
            address,
            standing: Standing::Joining,
            lease_ends_at: self.now + FIRST_LEASE,
            players: 0,
            cursor,
            last_commit: 0,
            heir: None,
            own: MemoryStore::default(),
        };
        self.servers.insert(epoch, server);
        let (saved, next_game_serial) = (self.shared.saved(), self.next_game_serial);
        Ok(Joined { epoch, cursor, rows: saved.rows, rulings: saved.rulings, next_game_serial })
    }

    fn exchange(&mut self, commit: &Commit) -> Result<Reply, WriteError> {
        let found = self.servers.get_mut(&commit.epoch).filter(|server| server.heir.is_none());
        let Some(server) = found.filter(|server| commit.batch.number <= server.last_commit + 1)
        else {
            return Ok(Reply::Replaced);
        };
        let is_new = commit.batch.number > server.last_commit;
        if server.standing != Standing::Resigned {
            (server.standing, server.lease_ends_at) = (Standing::Serving, self.now + LEASE);
            (server.players, server.cursor) = (commit.players, server.cursor.max(commit.cursor));
        }
        let is_stale =
            is_new && commit.depends_on_rulings() && commit.revision < self.shared.revision();
        if is_new && !is_stale {
            self.write(commit)?;
        }
        self.trim_feed();
        Ok(Reply::Report(self.report(commit, !is_stale)))
    }
}
