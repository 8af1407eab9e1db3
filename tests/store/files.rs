//! What SQLite's files must survive.

use std::{fs, path::Path};

use noughts::{
    game::{Mark, Variant},
    net::{Rng, SecretKey},
    record::{Conclusion, Reason},
    server::{
        Config, Hub, Server,
        store::{Archive, Batch, Saved, SqliteStore, Store},
    },
    time::Time,
};
use rand::SeedableRng;
use tempfile::TempDir;

use crate::suite::{chunk, history, hosts_batch, result};

pub fn copy_of_fixture(version: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let fixture = Path::new("tests/fixtures").join(version).join(SqliteStore::FILE);
    fs::copy(fixture, folder.path().join(SqliteStore::FILE)).unwrap();
    folder
}

fn format_of(folder: &Path) -> u8 {
    const USER_VERSION: usize = 63;
    fs::read(folder.join(SqliteStore::FILE)).unwrap()[USER_VERSION]
}

/// The migration only appends to SQLite's log, so a kill leaves the file and some part of that log.
#[test]
fn the_migration_survives_being_killed_at_any_point() {
    let original = copy_of_fixture("v1");
    let (_store, expected) = SqliteStore::open(original.path()).unwrap();
    let read = |name| fs::read(original.path().join(name)).unwrap();
    let (file, log) = (read("ladder.sqlite"), read("ladder.sqlite-wal"));
    assert!(format_of(original.path()) == 1 && log.len() > 5 * 4096 && expected.rows.len() == 2);
    for length in (0..log.len()).step_by(1030).chain([log.len()]) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("ladder.sqlite"), &file).unwrap();
        fs::write(folder.path().join("ladder.sqlite-wal"), &log[..length]).unwrap();
        let (mut store, saved) = SqliteStore::open(folder.path()).unwrap();
        assert_eq!(saved, expected, "with {length} bytes of log");
        store.write(&result(1, ["bob", "new"])).unwrap();
        drop(store);
        assert_eq!(format_of(folder.path()), 2);
    }
}

#[test]
fn a_version_2_file_opens_whole_with_its_archive_its_room_and_its_game_in_progress() {
    let folder = copy_of_fixture("v2");
    let (store, saved) = SqliteStore::open(folder.path()).unwrap();
    let points: Vec<_> = saved.rows.iter().map(|row| (&*row.shown, row.points)).collect();
    assert_eq!(points, [("Zoë", 5), ("bob", 0)]);
    assert_eq!(saved.rooms, [("den".into(), Variant::CLASSIC)]);
    let record = &store.history("zoë", 9).unwrap()[0].record;
    assert_eq!((record.moves.len(), &*record.players[0].name), (5, "Zoë"));
    assert_eq!(record.conclusion, Some(Conclusion { winner: Some(Mark::X), reason: Reason::Line }));
    let server = Server::restore(
        Time::ZERO,
        Config::default(),
        SecretKey([1; 32]),
        saved,
        Rng::seed_from_u64(1),
    );
    let boards: Vec<_> = server.tables().map(|table| table.game().board().to_string()).collect();
    assert_eq!(boards, ["O...X...."]);
}

#[test]
fn a_version_2_file_opens_whole_with_its_tournament_in_mid_round_and_the_host_s_rulings() {
    let folder = copy_of_fixture("v2-evening");
    let (_store, saved) = SqliteStore::open(folder.path()).unwrap();
    let muted = saved.rulings.restricted.iter().filter(|entry| entry.is_muted);
    assert_eq!(muted.map(|entry| entry.name.to_string()).collect::<Vec<_>>(), ["bob"]);
    assert_eq!(&*saved.rulings.former_names[0].folded, "alice");
    let hub = Hub::restore(Time::ZERO, &Config::default(), 1, saved, Rng::seed_from_u64(1));
    let (status, rows) = hub.tournament_standings(Time::ZERO, "cup").unwrap();
    assert_eq!((&*status.code, status.round, status.rounds, status.games_left), ("Cup", 2, 3, 1));
    let game = hub.tables().next().map(|table| table.id());
    let rows: Vec<_> = rows.iter().map(|row| (&*row.name, row.points, row.game == game)).collect();
    assert_eq!(rows, [("carol", 3, false), ("bob", 3, false), ("Zoë", 0, true), ("late", 0, true)]);
}

#[test]
fn going_back_to_format_1_and_forward_again_loses_only_the_games_in_progress() {
    let folder = copy_of_fixture("v2");
    let (store, before) = SqliteStore::open(folder.path()).unwrap();
    store.downgrade().unwrap();
    assert_eq!(format_of(folder.path()), 1);
    let (store, after) = SqliteStore::open(folder.path()).unwrap();
    assert_eq!(after, Saved { chunks: Vec::new(), rooms: Vec::new(), ..before });
    assert_eq!(history(&store, "bob", 9).len(), 1);
}

#[test]
fn no_damaged_page_outside_the_ladder_prevents_the_start_or_stops_later_results() {
    let original = tempfile::tempdir().unwrap();
    let batch = Batch { chunks: (0..100).map(chunk).collect(), ..result(1, ["a", "b"]) };
    SqliteStore::open(original.path()).unwrap().0.write(&batch).unwrap();
    let file = fs::read(original.path().join(SqliteStore::FILE)).unwrap();
    // The first three pages are the schema, the players and their index.
    for page in 3..file.len() / 4096 {
        let (folder, mut damaged) = (tempfile::tempdir().unwrap(), file.clone());
        damaged[page * 4096..][..4096].fill(0xFF);
        fs::write(folder.path().join(SqliteStore::FILE), damaged).unwrap();
        for id in [2, 3] {
            let (mut store, saved) = SqliteStore::open(folder.path()).unwrap();
            assert_eq!(saved.rows.len(), 2);
            let batch = Batch { chunks: vec![chunk(500 + id)], ..result(id, ["a", "b"]) };
            store.write(&batch).or_else(|_| store.write(&batch)).unwrap();
            assert_eq!(history(&store, "a", 1), [id], "page {page}");
        }
        let (mut store, _) = SqliteStore::open(folder.path()).unwrap();
        store.write(&hosts_batch()).or_else(|_| store.write(&hosts_batch())).unwrap();
        drop(store);
        let refusal = SqliteStore::open(folder.path()).unwrap().0.downgrade().unwrap_err();
        assert!(refusal.to_string().contains("damaged page") && format_of(folder.path()) == 2);
    }
}

#[test]
fn games_that_a_host_has_deleted_by_hand_get_in_nobody_s_way() {
    let folder = copy_of_fixture("v2");
    let by_hand = rusqlite::Connection::open(folder.path().join(SqliteStore::FILE)).unwrap();
    by_hand.execute("DELETE FROM games", []).unwrap();
    drop(by_hand);
    let (mut store, _) = SqliteStore::open(folder.path()).unwrap();
    store.write(&result(1, ["bob", "new"])).unwrap();
    assert_eq!(history(&store, "bob", 9), [1]);
}
