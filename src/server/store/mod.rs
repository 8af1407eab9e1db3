//! Where the ladder, the archive and the journal are kept. The hub hands out batches and is told when
//! each is stored, so only a driver ever calls a [`Store`]. The servers of a cluster have one
//! [`SharedStore`] between them instead.

mod batch;
mod claim;
mod error;
mod folder;
mod host_query;
mod memory;
mod memory_shared;
mod moves;
#[cfg(feature = "cluster")]
pub mod postgres;
mod query;
mod rulings;
mod shared;
mod sqlite;
mod tournaments;
mod traits;

pub use self::{
    batch::{ArchivedGame, ArchivedSeat, Batch, Chunk, RoomChange, Saved},
    claim::Claim,
    error::{OpenError, ReadError, WriteError},
    folder::{ADMIN_KEY, SERVER_KEY},
    host_query::{HostAnswer, HostQuery},
    memory::MemoryStore,
    memory_shared::MemoryDatabase,
    query::{Answer, Query},
    rulings::{Edit, FormerName, HostChanges, Restricted, Rulings},
    shared::{
        Bulletin, Commit, Estate, FeedEntry, Joined, LEASE, Reply, Report, ServerRow, SharedStore,
        Standing,
    },
    sqlite::SqliteStore,
    tournaments::{TournamentChanges, TournamentRow},
    traits::{Archive, Backups, Flush, Store},
};
