//! From PostgreSQL's signed columns back to the server's types.

use std::sync::Arc;

use tokio_postgres::Row;

use super::{connection::Result, error::DatabaseError};
use crate::{
    game::Variant,
    net::PublicKey,
    server::ladder::{self, Tally},
};

/// From a `bigint`.
pub(super) fn number<T: TryFrom<i64>>(row: &Row, column: &str) -> Result<T> {
    row.try_get::<_, i64>(column)?
        .try_into()
        .map_err(|_| DatabaseError::Damaged("range of a number"))
}

pub(super) fn text(row: &Row, column: &str) -> Result<Arc<str>> {
    Ok(row.try_get::<_, &str>(column)?.into())
}

/// From `size`, `players` and `win`.
pub(super) fn variant(row: &Row) -> Result<Variant> {
    let (size, players, win): (i32, i32, &str) =
        (row.try_get("size")?, row.try_get("players")?, row.try_get("win")?);
    let variant =
        || Variant::new(size.try_into().ok()?, players.try_into().ok()?, win.parse().ok()?).ok();
    variant().ok_or(DatabaseError::Damaged("record of a variant"))
}

pub(super) fn ladder_row(row: &Row) -> Result<ladder::Row> {
    let (folded, name): (_, &str) = (text(row, "folded")?, row.try_get("name")?);
    let owner: Option<&[u8]> = row.try_get("owner")?;
    Ok(ladder::Row {
        shown: if *folded == *name { folded.clone() } else { name.into() },
        folded,
        owner: owner.and_then(|key| key.try_into().ok()).map(PublicKey),
        points: number(row, "points")?,
        tally: Tally {
            wins: number(row, "wins")?,
            draws: number(row, "draws")?,
            losses: number(row, "losses")?,
        },
    })
}
