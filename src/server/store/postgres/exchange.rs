//! Joining, and each commit with the read that follows it.

use std::net::SocketAddr;

use tokio_postgres::Row;

use super::{
    columns::{self, number},
    connection::{Result, Session},
    error::DatabaseError,
    schema,
};
use crate::{
    protocol::GameId,
    server::{
        ids::Epoch,
        ladder,
        store::{
            batch::Chunk,
            claim::Claim,
            shared::{
                Commit, Estate, FIRST_LEASE, FeedEntry, Joined, LEASE, Reply, Report, ServerRow,
                Standing,
            },
            tournaments::TournamentRow,
        },
    },
    time::ms,
};

pub(super) const COMMIT: &str = "SELECT noughts.commit($1::text::jsonb)";

/// One statement, so one snapshot: a server's letters are never seen without the server. It is apart
/// from the commit so that no lock is held while its rows are sent.
const READ: &str = "
    SELECT 'feed' AS kind, position AS place, sender AS server, recipient AS other, bytes,
           NULL AS address, NULL AS standing, NULL::bigint AS players, NULL::bigint AS serial
    FROM noughts.feed WHERE recipient IN (0, $1) AND position > $2
    UNION ALL
    SELECT 'server', ceil(extract(epoch FROM lease_ends_at - clock_timestamp()) * 1000)::bigint, epoch, heir, NULL,
           address, standing, players, next_game_serial
    FROM noughts.servers
    UNION ALL
    SELECT 'claim', place, (SELECT server FROM noughts.claims WHERE claim = asked), NULL, NULL, NULL, NULL, NULL, NULL
    FROM unnest($3::text[]) WITH ORDINALITY AS claims (asked, place)
    ORDER BY place";

pub(super) async fn join(session: &mut Session, address: SocketAddr) -> Result<Joined> {
    schema::check_version(session).await?;
    let lease_ms = FIRST_LEASE.as_millis() as i32;
    let own = session
        .query_one("SELECT * FROM noughts.join($1, $2)", &[&address.to_string(), &lease_ms])
        .await?;
    // The feed is kept from that cursor on, so nothing falls between it and this snapshot.
    session.client.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let select = "
        SELECT rulings::text, (SELECT coalesce(max(position), 0) FROM noughts.feed WHERE recipient = 0) AS position,
               greatest(next_game_serial, (SELECT max(next_game_serial) FROM noughts.servers)) AS serial
        FROM noughts.cluster";
    let cluster = session.query_one(select, &[]).await?;
    let rows = read_ladder(session).await?;
    session.client.batch_execute("COMMIT").await?;
    let rulings =
        cluster.try_get::<_, Option<&str>>("rulings")?.map(serde_json::from_str).transpose();
    Ok(Joined {
        epoch: Epoch(number(&own, "epoch")?),
        cursor: number::<u64>(&own, "feed_cursor")?.max(number(&cluster, "position")?),
        rows,
        rulings: rulings
            .map_err(|_| DatabaseError::Damaged("list of the host's rulings"))?
            .unwrap_or_default(),
        next_game_serial: number(&cluster, "serial")?,
    })
}

/// A page at a time, so that millions of names are not in memory twice.
async fn read_ladder(session: &mut Session) -> Result<Vec<ladder::Row>> {
    let declare = "DECLARE ladder CURSOR FOR
                   SELECT folded, name, owner, points::bigint, wins, draws, losses FROM noughts.players ORDER BY id";
    session.client.batch_execute(declare).await?;
    let mut rows = Vec::new();
    loop {
        let page = session.query("FETCH 20000 FROM ladder", &[]).await?;
        if page.is_empty() {
            return Ok(rows);
        }
        page.iter().try_for_each(|row| columns::ladder_row(row).map(|row| rows.push(row)))?;
    }
}

pub(super) async fn exchange(
    session: &mut Session,
    commit: &Commit,
    document: &str,
) -> Result<Reply> {
    let (write, read) = (session.prepare(COMMIT).await?, session.prepare(READ).await?);
    let (me, cursor) = (commit.epoch.0 as i64, commit.cursor as i64);
    let claims: Vec<_> = commit.claims.iter().map(Claim::to_string).collect();
    // Both are sent before either is answered, in this order, so the exchange takes one round trip.
    let (outcome, rows) = tokio::try_join!(
        biased;
        async { session.client.query_one(&write, &[&document]).await },
        async { session.client.query(&read, &[&me, &cursor, &claims]).await },
    )?;
    let is_stored = match outcome.try_get(0)? {
        "stored" => true,
        "stale" => false,
        _ => return Ok(Reply::Replaced),
    };
    let (mut report, estates) = interpret(commit.epoch, is_stored, &rows)?;
    if report.servers.iter().all(|server| server.epoch != commit.epoch) {
        return Ok(Reply::Replaced);
    }
    for epoch in estates.into_iter().filter(|_| is_stored) {
        report.estates.push(read_estate(session, epoch).await?);
    }
    Ok(Reply::Report(report))
}

/// Returns the estates that are still to be read too.
fn interpret(me: Epoch, is_stored: bool, rows: &[Row]) -> Result<(Report, Vec<Epoch>)> {
    let (mut owners, mut feed, mut servers, mut estates) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut next_game_serial = 0;
    for row in rows {
        let epoch = |column| {
            row.try_get::<_, Option<i64>>(column).map(|found| found.map(|it| Epoch(it as u64)))
        };
        match (row.try_get("kind")?, epoch("server")?, epoch("other")?) {
            ("claim", owner, _) => owners.extend(is_stored.then_some(owner)),
            ("feed", Some(sender), recipient) => feed.push(FeedEntry {
                position: number(row, "place")?,
                sender,
                is_letter: recipient == Some(me),
                bytes: row.try_get("bytes")?,
            }),
            ("server", Some(epoch), None) => {
                next_game_serial = next_game_serial.max(number(row, "serial")?);
                servers.push(server_row(epoch, row)?);
            }
            ("server", Some(epoch), heir) if heir == Some(me) => estates.push(epoch),
            _ => {}
        }
    }
    servers.sort_by_key(|server| server.epoch);
    estates.sort();
    Ok((
        Report { is_stored, owners, feed, servers, estates: Vec::new(), next_game_serial },
        estates,
    ))
}

fn server_row(epoch: Epoch, row: &Row) -> Result<ServerRow> {
    let lease_left_ms: i64 = row.try_get("place")?;
    let address = row.try_get::<_, &str>("address")?.parse();
    Ok(ServerRow {
        epoch,
        address: address.map_err(|_| DatabaseError::Damaged("address of a server"))?,
        standing: match row.try_get("standing")? {
            "joining" => Standing::Joining,
            "serving" => Standing::Serving,
            _ => Standing::Resigned,
        },
        age: ms((LEASE.as_millis() as i64).saturating_sub(lease_left_ms).max(0) as u64),
        players: number(row, "players")?,
    })
}

/// Nothing else writes to it any longer, so these need no common snapshot.
async fn read_estate(session: &mut Session, epoch: Epoch) -> Result<Estate> {
    let server = epoch.0 as i64;
    let chunk = |row: &Row| {
        Ok(Chunk {
            number: number(row, "number")?,
            game: GameId(number(row, "game")?),
            offset: number(row, "start")?,
            bytes: row.try_get("bytes")?,
            checksum: number(row, "checksum")?,
        })
    };
    let room = |row: &Row| Ok((columns::text(row, "code")?, columns::variant(row)?));
    let tournament = |row: &Row| {
        Ok(TournamentRow {
            tournament: number(row, "tournament")?,
            number: number(row, "number")?,
            bytes: row.try_get("bytes")?,
            checksum: number(row, "checksum")?,
        })
    };
    let chunks = session
        .query("SELECT * FROM noughts.journal WHERE server = $1 ORDER BY number", &[&server])
        .await?;
    let rooms = session
        .query("SELECT * FROM noughts.rooms WHERE server = $1 ORDER BY code", &[&server])
        .await?;
    let select = "SELECT * FROM noughts.tournaments WHERE server = $1 ORDER BY tournament, number";
    let tournaments = session.query(select, &[&server]).await?;
    // A damaged row costs only what it is part of. Failing here would stop every server in turn.
    Ok(Estate {
        epoch,
        chunks: chunks.iter().flat_map::<Result<_>, _>(chunk).collect(),
        rooms: rooms.iter().flat_map::<Result<_>, _>(room).collect(),
        tournaments: tournaments.iter().flat_map::<Result<_>, _>(tournament).collect(),
    })
}
