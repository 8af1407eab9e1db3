//! The store of a cluster: one PostgreSQL database, in its schema `noughts`. Every call waits for its
//! answer, so each of the three connections here belongs on a thread of its own.

mod archive;
mod columns;
mod connection;
mod document;
mod error;
mod exchange;
mod import;
mod schema;
mod tls;
mod url;

use std::{net::SocketAddr, time::Duration};

use self::connection::{Connection, Result};
pub use self::{
    archive::PostgresArchive, error::DatabaseError, import::Imported, url::DatabaseUrl,
};
use super::{
    batch::Saved,
    error::WriteError,
    shared::{Commit, FIRST_LEASE, Joined, LEASE, Reply, SharedStore},
    traits::Archive,
};
use crate::{net::SecretKey, server::ids::Epoch, time::secs};

/// For work that nobody's game waits for.
const NO_LIMIT: Duration = secs(24 * 60 * 60);
/// A listener that has heard nothing for this long checks that its connection is alive.
const QUIET_TIME: Duration = secs(10);

pub struct PostgresStore {
    connection: Connection,
    keep_games: Option<u32>,
}

impl PostgresStore {
    /// Makes the tables if there are none. Returns the cluster's key too, which is then `new_key`.
    pub fn open(url: DatabaseUrl, new_key: &SecretKey) -> Result<(Self, SecretKey)> {
        let connection = Connection::new(url)?;
        let key =
            connection.run(NO_LIMIT, async |session| schema::ensure(session, new_key).await)?;
        Ok((Self { connection, keep_games: None }, key))
    }

    /// From now on the archive keeps only this many games, the newest.
    pub fn limit_archive(&mut self, games: u32) -> Result<()> {
        self.keep_games = Some(games);
        self.connection.run(NO_LIMIT, async |session| {
            let trim = "SELECT noughts.trim_archive($1) FROM noughts.lock()";
            while session.query_one(trim, &[&i64::from(games)]).await?.try_get(0)? {}
            Ok(())
        })
    }

    /// `saved` and `archive` are a data folder's, and `key` is its server's.
    pub fn import(
        &mut self,
        saved: Saved,
        archive: &dyn Archive,
        key: &SecretKey,
    ) -> Result<Imported> {
        self.connection
            .run(NO_LIMIT, async |session| import::run(session, saved, archive, key).await)
    }

    pub fn reader(&self) -> Result<PostgresArchive> {
        Connection::new(self.connection.url().clone()).map(PostgresArchive)
    }

    pub fn listener(&self) -> Result<Listener> {
        Connection::new(self.connection.url().clone()).map(Listener)
    }
}

impl SharedStore for PostgresStore {
    fn join(&mut self, address: SocketAddr) -> Result<Joined, WriteError> {
        Ok(self
            .connection
            .run(FIRST_LEASE, async |session| exchange::join(session, address).await)?)
    }

    fn exchange(&mut self, commit: &Commit) -> Result<Reply, WriteError> {
        let document = document::of(commit, self.keep_games);
        Ok(self
            .connection
            .run(LEASE, async |session| exchange::exchange(session, commit, &document).await)?)
    }
}

/// Hears when there is something to read at once. A notification that is missed costs only time, since
/// each server reads the feed every second anyway.
pub struct Listener(Connection);

impl Listener {
    /// Calls `wake` with the server that each notification is for, or `None` if it is for all. Returns
    /// when the connection fails, or when `wake` returns false.
    pub fn run(&self, mut wake: impl FnMut(Option<Epoch>) -> bool) -> Result<()> {
        self.0.run(Duration::MAX, async |session| {
            loop {
                let listen =
                    tokio::time::timeout(LEASE, session.client.batch_execute("LISTEN noughts"));
                listen.await.map_err(|_| DatabaseError::Timeout)??;
                while let Ok(Some(payload)) =
                    tokio::time::timeout(QUIET_TIME, session.notifications.recv()).await
                {
                    if !wake(payload.parse().ok().map(Epoch)) {
                        return Ok(());
                    }
                }
            }
        })
    }
}
