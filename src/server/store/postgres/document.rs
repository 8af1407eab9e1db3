//! A commit, as the JSON that `commit.sql` takes. A part that is empty is left out, and bytes are in hex.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::{
    game::Mark,
    score::Score,
    server::{
        ids::Epoch,
        ladder::{Row, Tally, Update, points_for},
        store::{
            batch::{ArchivedGame, Chunk, RoomChange},
            claim::Claim,
            moves,
            rulings::{Edit, HostChanges},
            shared::{Commit, LEASE},
            tournaments::TournamentRow,
        },
    },
};

pub(super) fn of(commit: &Commit, keep_games: Option<u32>) -> String {
    let batch = &commit.batch;
    let epochs = |all: &[Epoch]| all.iter().map(|epoch| epoch.0).collect::<Value>();
    let claims = |all: &[Claim]| all.iter().map(Claim::to_string).collect::<Value>();
    let letter =
        |(to, bytes): &(Epoch, _)| json!({ "recipient": to.0, "bytes": hex::encode(bytes) });
    let parts = [
        ("epoch", commit.epoch.0.into()),
        ("number", batch.number.into()),
        ("cursor", commit.cursor.into()),
        ("revision", commit.depends_on_rulings().then_some(commit.revision).into()),
        ("lease_ms", (LEASE.as_millis() as u64).into()),
        ("players", commit.players.into()),
        ("next_game_serial", batch.next_game_serial.into()),
        ("settles", epochs(&commit.settles)),
        ("host", batch.host.as_ref().map(host).into()),
        ("removed", batch.ladder.removed.iter().map(|name| &**name).collect()),
        ("rows", batch.ladder.rows.iter().map(row).collect()),
        ("updates", commit.updates.iter().map(update).collect()),
        ("games", games(commit)),
        ("keep_games", keep_games.into()),
        ("chunks", batch.chunks.iter().map(chunk).collect()),
        ("first_live_chunk", batch.first_live_chunk.into()),
        ("rooms", batch.rooms.iter().map(room).collect()),
        ("removed_tournaments", batch.tournaments.removed().collect()),
        ("tournaments", batch.tournaments.rows().map(tournament).collect()),
        ("releases", claims(&commit.releases)),
        ("claims", claims(&commit.claims)),
        ("bulletin", commit.bulletin().map(hex::encode).into()),
        ("letters", commit.letters.iter().map(letter).collect()),
        ("adopts", epochs(&commit.adopts)),
        ("succeeds", epochs(&commit.succeeds)),
        ("resigns", commit.resigns.then_some(true).into()),
    ];
    let is_empty = |part: &Value| part.is_null() || part.as_array().is_some_and(Vec::is_empty);
    let parts = parts.into_iter().filter(|(_, part)| !is_empty(part));
    Value::from(parts.map(|(key, part)| (key.to_owned(), part)).collect::<Map<_, _>>()).to_string()
}

pub(super) fn row(row: &Row) -> Value {
    let Tally { wins, draws, losses } = row.tally;
    json!({
        "folded": row.folded, "name": row.shown, "owner": row.owner.map(|key| key.to_string()),
        "points": row.points, "wins": wins, "draws": draws, "losses": losses,
    })
}

fn host(HostChanges { edits, rulings }: &HostChanges) -> Value {
    let edit = |edit: &Edit| match edit {
        Edit::Rename { old, new } => {
            json!({ "old": old, "folded": new.folded(), "name": new.shown() })
        }
        Edit::EndSeason { number, .. } => json!({ "season": number }),
    };
    let edits: Value = edits.iter().map(edit).collect();
    json!({ "revision": rulings.revision, "rulings": rulings, "edits": edits })
}

fn update(update: &Update) -> Value {
    let (kind, owner, points) = match *update {
        Update::Claim { key, .. } => ("claim", Some(key.to_string()), None),
        Update::Release { .. } => ("release", None, None),
        Update::Result { score, .. } => (score.word(), None, Some(points_for(score))),
    };
    let name = update.name();
    json!({ "kind": kind, "folded": name.folded(), "name": name.shown(), "owner": owner, "points": points })
}

fn games(commit: &Commit) -> Value {
    // From 1, as PostgreSQL's arrays count.
    let mut update_numbers = HashMap::new();
    for (update, number) in commit.updates.iter().zip(1u32..) {
        if let Update::Result { game, name, .. } = update {
            update_numbers.insert((*game, name.folded()), number);
        }
    }
    let game = |ArchivedGame { id, record, room, seats }: &ArchivedGame| {
        let seats =
            Mark::all().zip(seats.iter().zip(&record.players)).map(|(mark, (seat, player))| {
                json!({
                    "mark": u8::from(mark), "folded": seat.folded, "name": player.name,
                    "score": player.score.map(Score::word), "change": seat.change,
                    "update_number": update_numbers.get(&(*id, &seat.folded)),
                })
            });
        json!({
            "id": id.0, "ended_at": record.ended_at, "room": room,
            "size": record.variant.size(), "players": record.variant.players(),
            "win": record.variant.rule().to_string(),
            "winner": record.conclusion.and_then(|conclusion| conclusion.winner).map(u8::from),
            "reason": record.conclusion.map(|conclusion| conclusion.reason.word()),
            "moves": hex::encode(moves::encode(&record.moves)), "seats": seats.collect::<Value>(),
        })
    };
    commit.batch.games.iter().map(game).collect()
}

fn chunk(Chunk { number, game, offset, bytes, checksum }: &Chunk) -> Value {
    json!({ "number": number, "game": game.0, "start": offset, "bytes": hex::encode(bytes), "checksum": checksum })
}

fn room(RoomChange { code, variant }: &RoomChange) -> Value {
    match variant {
        Some(v) => {
            json!({ "code": code, "size": v.size(), "players": v.players(), "win": v.rule().to_string() })
        }
        None => json!({ "code": code }),
    }
}

fn tournament(TournamentRow { tournament, number, bytes, checksum }: &TournamentRow) -> Value {
    json!({ "tournament": tournament, "number": number, "bytes": hex::encode(bytes), "checksum": checksum })
}
