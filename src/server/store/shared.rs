//! What a server of a cluster says to the database, and hears back. It joins once, and from then on
//! all that it does is to exchange a [`Commit`] for a [`Reply`].

use std::{net::SocketAddr, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    batch::{Batch, Chunk},
    claim::Claim,
    error::WriteError,
    rulings::{HostChanges, Rulings},
    tournaments::TournamentRow,
};
use crate::{
    game::Variant,
    protocol::Name,
    server::{
        ids::Epoch,
        ladder::{Row, Update},
    },
    time::secs,
};

/// A server that has not committed for this long, by the database's clock, may be replaced.
pub const LEASE: Duration = secs(3);
/// The same for one that has just joined, and is still reading the ladder.
pub const FIRST_LEASE: Duration = secs(60);

pub trait SharedStore {
    /// `address` is where players reach this server.
    fn join(&mut self, address: SocketAddr) -> Result<Joined, WriteError>;

    /// Stores all of `commit` or none, and then reads. After an error it may have been stored, and
    /// giving it again is harmless.
    fn exchange(&mut self, commit: &Commit) -> Result<Reply, WriteError>;
}

/// All that the servers share, as of one place in the feed.
#[derive(Clone, Debug)]
pub struct Joined {
    pub epoch: Epoch,
    pub cursor: u64,
    /// Oldest name first.
    pub rows: Vec<Row>,
    pub rulings: Rulings,
    /// 0 if no server has stored one.
    pub next_game_serial: u64,
}

/// One transaction, which also renews the lease. Its parts take effect in the order of these fields.
#[derive(Clone, Debug)]
pub struct Commit {
    pub epoch: Epoch,
    /// The place in the feed that this server has read up to.
    pub cursor: u64,
    /// That of the latest rulings that it has read. A ruling since may have changed a name in here.
    pub revision: u64,
    /// How many players it has, by which the servers choose who adopts.
    pub players: u32,
    /// Estates that `batch` has taken in. Their journals, rooms and claims are deleted, and their
    /// tournaments become this server's.
    pub settles: Vec<Epoch>,
    /// Its number rises by one with each commit. Its chunks and rooms are this server's own.
    pub batch: Batch,
    pub updates: Vec<Update>,
    pub releases: Vec<Claim>,
    /// Each is granted unless some server has it.
    pub claims: Vec<Claim>,
    /// Each goes into the feed for one server alone.
    pub letters: Vec<(Epoch, Vec<u8>)>,
    /// Each becomes this server's estate if its lease has run out.
    pub adopts: Vec<Epoch>,
    /// This server's own earlier epochs, which become its estates whatever their leases say.
    pub succeeds: Vec<Epoch>,
    /// This is its last commit, and its lease ends with it.
    pub resigns: bool,
}

impl Commit {
    /// One that only renews the lease and stores `batch`.
    pub fn new(epoch: Epoch, batch: Batch) -> Self {
        Self {
            epoch,
            cursor: 0,
            revision: 0,
            players: 0,
            settles: Vec::new(),
            batch,
            updates: Vec::new(),
            releases: Vec::new(),
            claims: Vec::new(),
            letters: Vec::new(),
            adopts: Vec::new(),
            succeeds: Vec::new(),
            resigns: false,
        }
    }

    /// Whether it has names that a ruling could have changed.
    pub fn depends_on_rulings(&self) -> bool {
        !self.updates.is_empty() || !self.batch.games.is_empty()
    }

    /// `old` is folded. Logs in the journal are left, since the next commit writes them afresh.
    pub fn rename(&mut self, old: &str, new: &Name) {
        self.updates.iter_mut().for_each(|update| update.rename(old, new));
        self.batch.games.iter_mut().for_each(|game| game.rename(old, new));
    }

    /// What goes into the feed for every server, if anything.
    pub fn bulletin(&self) -> Option<Vec<u8>> {
        (self.batch.host.is_some() || !self.updates.is_empty()).then(|| {
            let bulletin =
                Bulletin { host: self.batch.host.clone(), updates: self.updates.clone() };
            postcard::to_allocvec(&bulletin).expect("it is plain data")
        })
    }
}

/// What one commit did to the ladder and the rulings. Servers of two releases read each other's, so the
/// layout is frozen within a version of the schema.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bulletin {
    /// It comes first.
    pub host: Option<HostChanges>,
    pub updates: Vec<Update>,
}

#[derive(Clone, Debug)]
pub enum Reply {
    /// Nothing was stored, and nothing ever will be under that epoch.
    Replaced,
    Report(Report),
}

#[derive(Clone, Debug)]
pub struct Report {
    /// If not, the commit was made before a ruling that is in `feed`, and only the lease was renewed.
    pub is_stored: bool,
    /// Who has each of the commit's claims, if it was stored.
    pub owners: Vec<Option<Epoch>>,
    /// All that follows the commit's cursor, in order.
    pub feed: Vec<FeedEntry>,
    /// Those that have not been adopted, this one among them.
    pub servers: Vec<ServerRow>,
    /// Those that this server has adopted and not settled, if the commit was stored.
    pub estates: Vec<Estate>,
    pub next_game_serial: u64,
}

#[derive(Clone, Debug)]
pub struct FeedEntry {
    pub position: u64,
    pub sender: Epoch,
    /// Otherwise it is a [`Bulletin`].
    pub is_letter: bool,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServerRow {
    pub epoch: Epoch,
    pub address: SocketAddr,
    pub standing: Standing,
    /// Since it renewed its lease. The longer first lease counts as a renewal still to come.
    pub age: Duration,
    pub players: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has yet to commit anything.
    Joining,
    Serving,
    Resigned,
}

/// What a server that has died or stopped leaves to the one that adopts it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estate {
    pub epoch: Epoch,
    /// In the order of their numbers.
    pub chunks: Vec<Chunk>,
    /// By folded code.
    pub rooms: Vec<(Arc<str>, Variant)>,
    /// In order of tournament and then number.
    pub tournaments: Vec<TournamentRow>,
}
