//! Makes the tables, or checks their version.

use super::{
    connection::{Result, Session},
    error::DatabaseError,
};
use crate::net::SecretKey;

const VERSION: i32 = 1;
/// The lock of `noughts.lock()`, which does not exist yet. Its holder may be a long import.
const BEGIN: &str = "BEGIN; SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(1313821779)";

/// Returns the cluster's key, which is `new_key` if the tables had to be made.
pub(super) async fn ensure(session: &mut Session, new_key: &SecretKey) -> Result<SecretKey> {
    let encoding: String = session.query_one("SHOW server_encoding", &[]).await?.try_get(0)?;
    // SQL_ASCII does no conversion, so it holds UTF-8 unchanged.
    if !["UTF8", "SQL_ASCII"].contains(&&*encoding) {
        return Err(DatabaseError::Encoding(encoding));
    }
    if !exists(session).await? {
        // Of two servers that start at once, the second finds the tables when it gets the lock.
        begin_alone(session).await?;
        if !exists(session).await? {
            session
                .client
                .batch_execute(concat!(include_str!("schema.sql"), include_str!("commit.sql")))
                .await?;
            let insert = "INSERT INTO noughts.cluster (version, server_key) VALUES ($1, $2)";
            session.query(insert, &[&VERSION, &&new_key.0[..]]).await?;
        }
        session.client.batch_execute("COMMIT").await?;
    }
    check_version(session).await?;
    let row = session.query_one("SELECT server_key FROM noughts.cluster", &[]).await?;
    let key = row.try_get::<_, &[u8]>(0)?.try_into();
    key.map(SecretKey).map_err(|_| DatabaseError::Damaged("server key"))
}

pub(super) async fn check_version(session: &mut Session) -> Result<()> {
    match session.query_one("SELECT version FROM noughts.cluster", &[]).await?.try_get(0)? {
        VERSION => Ok(()),
        found => Err(DatabaseError::Newer { found, known: VERSION }),
    }
}

/// Begins a transaction that has the cluster's lock.
pub(super) async fn begin_alone(session: &mut Session) -> Result<()> {
    Ok(session.client.batch_execute(BEGIN).await?)
}

/// A query, and not `to_regclass`, whose cache may be from before the wait for the lock.
async fn exists(session: &mut Session) -> Result<bool> {
    let select = "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'noughts' AND tablename = 'cluster')";
    Ok(session.query_one(select, &[]).await?.try_get(0)?)
}
