//! Why the database cannot be used, in one sentence that says what to do. None has a password in it.

use std::{error::Error as _, io, path::PathBuf};

use tokio_postgres::error::SqlState;

use crate::{
    file_fault,
    protocol::printable,
    server::store::error::{ReadError, WriteError},
};

#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    /// It never quotes the URL, of which any part may be a piece of a password.
    #[error("the database's URL {0}; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")]
    Url(&'static str),
    #[error("cannot read sslrootcert: {}", file_fault::explain(.0, .1))]
    RootFile(PathBuf, io::Error),
    #[error("{0} has no certificate in PEM; give sslrootcert the file of the database's authority")]
    NoRoots(String),
    #[error(
        "cannot reach the database at {place} ({why}); check the address, and that PostgreSQL is running"
    )]
    Unreachable { place: String, why: String },
    #[error(
        "cannot set up TLS with the database at {place} ({why}); check sslmode and sslrootcert"
    )]
    Tls { place: String, why: String },
    #[error("the database at {0} refuses this user and password; check both in the URL")]
    Password(String),
    #[error(
        "the database at {place} refuses this connection ({why}); check the URL and pg_hba.conf"
    )]
    Refused { place: String, why: String },
    #[error("the database's user lacks a privilege ({0}); make that user the database's owner")]
    Privilege(String),
    #[error(
        "the database's encoding is {0}, which cannot hold every name; create it with --encoding=UTF8"
    )]
    Encoding(String),
    #[error(
        "the database is from a newer Noughts (schema {found}, where this one reads {known}), and was left \
         untouched; upgrade this server"
    )]
    Newer { found: i32, known: i32 },
    #[error("the database has a ladder already, and was left untouched; import into a new one")]
    HasLadder,
    #[error("the database has a server running, and was left untouched; stop every server first")]
    HasServer,
    #[error("the database's {0} is damaged; restore it from a backup")]
    Damaged(&'static str),
    #[error("the database has not answered in time")]
    Timeout,
    #[error("the database has failed: {0}")]
    Other(String),
    #[error("cannot read the data folder ({0}), and nothing was imported")]
    Source(#[from] ReadError),
}

impl DatabaseError {
    /// `place` is a host and a port.
    pub(super) fn of_connecting(place: String, error: &tokio_postgres::Error) -> Self {
        let (why, kind) = (reason(error), error.to_string());
        match error.code() {
            Some(&SqlState::INVALID_PASSWORD) => Self::Password(place),
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Self::Privilege(why),
            Some(&SqlState::CANNOT_CONNECT_NOW) => Self::Unreachable { place, why },
            Some(_) => Self::Refused { place, why },
            // The crate says what kind of error it is only in words.
            None if kind.contains("TLS") => Self::Tls { place, why },
            None if why.contains("password") => Self::Password(place),
            None => Self::Unreachable { place, why },
        }
    }
}

fn reason(error: &tokio_postgres::Error) -> String {
    printable(&match (error.as_db_error(), error.source()) {
        (Some(of_server), _) => of_server.message().to_owned(),
        (None, Some(cause)) => cause.to_string(),
        (None, None) => error.to_string(),
    })
}

impl From<tokio_postgres::Error> for DatabaseError {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.code() {
            Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Self::Privilege(reason(&error)),
            _ => Self::Other(reason(&error)),
        }
    }
}

impl From<DatabaseError> for WriteError {
    fn from(error: DatabaseError) -> Self {
        Self(error.to_string())
    }
}

impl From<DatabaseError> for ReadError {
    fn from(error: DatabaseError) -> Self {
        Self(error.to_string())
    }
}
