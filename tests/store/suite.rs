//! What every store does with the ladder, the archive and the journal.

use noughts::{
    game::{Cell, Mark, Move, Rule, Variant},
    net::PublicKey,
    protocol::{ArchiveRange, GameId, Name},
    record::{Conclusion, Player, Reason, Record, TimedMove},
    score::Score,
    server::{
        ladder::{Changes, Row, Tally},
        store::{
            ArchivedGame, ArchivedSeat, Batch, Chunk, Edit, FormerName, HostChanges, MemoryStore,
            Restricted, RoomChange, Rulings, Saved, SqliteStore, Store,
        },
    },
    time::ms,
};

/// Gives each kind of store to `write`, and returns what a restart would then find in each.
fn in_every_store(write: impl Fn(&mut dyn Store)) -> Vec<Saved> {
    let (folder, mut memory) = (tempfile::tempdir().unwrap(), MemoryStore::default());
    write(&mut memory);
    write(&mut SqliteStore::open(folder.path()).unwrap().0);
    let saved = [memory.saved(), SqliteStore::open(folder.path()).unwrap().1].into_iter();
    #[cfg(feature = "cluster")]
    let saved = saved.chain(crate::postgres::as_a_lone_store(write));
    saved.collect()
}

/// The first name wins.
pub fn result(id: u64, names: [&str; 2]) -> Batch {
    let played = Move { mark: Mark::X, cell: Cell::new(1, 2) };
    let player = |name: &str, score| Player { name: name.to_uppercase(), score: Some(score) };
    let record = Record {
        id: Some(id),
        variant: Variant::new(15, 2, Rule::Exactly(5)).unwrap(),
        players: vec![player(names[0], Score::Win), player(names[1], Score::Loss)],
        moves: vec![TimedMove { played, time: Some(ms(1250)) }],
        conclusion: Some(Conclusion { winner: Some(Mark::X), reason: Reason::Time }),
        ended_at: None,
    };
    let seats = names.map(|name| ArchivedSeat { folded: name.into(), change: 5 }).into();
    let rows = names.map(|name| Row {
        folded: name.into(),
        shown: name.into(),
        owner: None,
        points: 5,
        tally: Tally { wins: 1, draws: 2, losses: 3 },
    });
    Batch {
        ladder: Changes { removed: Vec::new(), rows: rows.into() },
        games: vec![ArchivedGame { id: GameId(id), record, room: Some("den".into()), seats }],
        ..Batch::default()
    }
}

pub fn history(store: &dyn Store, name: &str, limit: usize) -> Vec<u64> {
    store.history(name, limit).unwrap().iter().map(|game| game.id.0).collect()
}

#[test]
fn a_game_comes_back_whole_and_storing_it_twice_counts_it_once() {
    in_every_store(|store| {
        let batch = result((1 << 53) - 1, ["a", "b');--"]);
        (0..2).for_each(|_| store.write(&batch).unwrap());
        let mut games = store.history("a", 9).unwrap();
        assert_eq!(store.game(batch.games[0].id).unwrap().as_ref(), games.first());
        games[0].record.ended_at = None;
        assert_eq!((games, store.game(GameId(1)).unwrap()), (batch.games, None));
    });
}

#[test]
fn a_history_is_newest_first_and_the_oldest_games_go_first() {
    in_every_store(|store| {
        for (id, names) in [(5, ["a", "b"]), (2, ["c", "a"]), (9, ["b", "c"]), (7, ["a", "b"])] {
            store.write(&result(id, names)).unwrap();
        }
        assert_eq!([history(store, "a", 9), history(store, "a", 2)], [vec![7, 2, 5], vec![7, 2]]);
        assert_eq!(history(store, "nobody", 9), [0; 0]);
        store.limit_archive(3).unwrap();
        assert_eq!(history(store, "a", 9), [7, 2]);
        store.write(&result(1, ["b", "c"])).unwrap();
        assert_eq!([history(store, "a", 9), history(store, "c", 9)], [vec![7], vec![1, 9]]);
        store.limit_archive(0).unwrap();
        store.write(&result(3, ["a", "c"])).unwrap();
        assert_eq!(history(store, "a", 9), [0; 0]);
    });
}

#[test]
fn a_range_of_games_is_oldest_first_and_leaves_out_those_that_have_gone() {
    in_every_store(|store| {
        assert_eq!(store.extent().unwrap(), None);
        store.limit_archive(3).unwrap();
        [5, 2, 9, 7].into_iter().for_each(|id| store.write(&result(id, ["a", "b"])).unwrap());
        assert_eq!(store.extent().unwrap(), Some(ArchiveRange { first: 2, last: 4 }));
        let games = store.games_in(ArchiveRange { first: 1, last: 3 }).unwrap();
        assert_eq!(games.iter().map(|game| game.id.0).collect::<Vec<_>>(), [2, 9]);
    });
}

/// It ends season 1, renames `a` to `Zoë`, and has a game of a newcomer who is called `a`.
pub fn hosts_batch() -> Batch {
    let (name, key): (Name, _) = ("Zoë".parse().unwrap(), PublicKey([7; 32]));
    let muted = Restricted {
        name: "b".parse().unwrap(),
        is_banned: false,
        banned_key: None,
        is_muted: true,
    };
    let banned =
        Restricted { name: name.clone(), is_banned: true, banned_key: Some(key), is_muted: true };
    let rulings = Rulings {
        revision: 1,
        season: 2,
        is_chat_on: false,
        restricted: vec![muted, banned],
        former_names: vec![FormerName { folded: "a".into(), key, name: name.clone() }],
    };
    let edits = vec![
        Edit::EndSeason { number: 1, ladder: result(1, ["a", "b"]).ladder.rows },
        Edit::Rename { old: "a".into(), new: name },
    ];
    Batch { host: Some(HostChanges { edits, rulings }), ..result(2, ["a", "c"]) }
}

#[test]
fn the_hosts_changes_come_first_in_a_batch_and_are_made_once_however_often_it_is_stored() {
    for saved in in_every_store(|store| {
        store.write(&result(1, ["a", "b"])).unwrap();
        (0..2).for_each(|_| store.write(&hosts_batch()).unwrap());
        assert_eq!([history(store, "zoë", 9), history(store, "a", 9)], [[1], [2]]);
        assert_eq!(store.game(GameId(1)).unwrap().unwrap().record.players[0].name, "Zoë");
        let [zoe, b] = &store.season(1, 0, 9).unwrap()[..] else { panic!("not two rows") };
        assert_eq!((&*zoe.shown, zoe.points, zoe.tally.losses), ("Zoë", 5, 3));
        assert_eq!(store.season(1, 1, 9).unwrap(), std::slice::from_ref(b));
    }) {
        let rows: Vec<_> =
            saved.rows.iter().map(|row| (&*row.shown, row.points, row.tally.draws)).collect();
        assert_eq!(rows, [("Zoë", 0, 0), ("b", 0, 0), ("a", 5, 2), ("c", 5, 2)]);
        assert_eq!(saved.rulings, hosts_batch().host.unwrap().rulings);
    }
}

pub fn chunk(number: u64) -> Chunk {
    Chunk::new(number, GameId(number), 0, vec![7; 100])
}

#[test]
fn live_chunks_open_rooms_and_the_next_serial_are_there_at_the_next_start() {
    let room = |code: &str, variant| RoomChange { code: code.into(), variant };
    let classic = Some(Variant::CLASSIC);
    for saved in in_every_store(|store| {
        let rooms = vec![room("a", classic), room("b", classic)];
        store
            .write(&Batch { chunks: (0..3).map(chunk).collect(), rooms, ..Batch::default() })
            .unwrap();
        let (rooms, first_live_chunk) = (vec![room("a", None)], Some(2));
        store
            .write(&Batch {
                chunks: vec![chunk(3)],
                first_live_chunk,
                rooms,
                next_game_serial: 2048,
                ..Batch::default()
            })
            .unwrap();
    }) {
        let (chunks, rooms) = (vec![chunk(2), chunk(3)], vec![("b".into(), Variant::CLASSIC)]);
        assert_eq!(
            saved,
            Saved { chunks, rooms, next_game_serial: Some(2048), ..Saved::default() }
        );
    }
}
