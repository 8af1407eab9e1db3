//! What a cluster's database does. The simulator's, in memory, must do the same as PostgreSQL.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use noughts::{
    game::Variant,
    net::PublicKey,
    protocol::{GameId, Name},
    score::Score,
    server::{
        Epoch,
        ladder::{Ladder, Update},
        store::{
            Archive, Batch, Bulletin, Claim, Commit, Edit, Joined, LEASE, MemoryDatabase, Reply,
            Report, RoomChange, SharedStore, Standing, TournamentChanges, TournamentRow,
        },
    },
};

use crate::suite::{chunk, hosts_batch, result};

pub const ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V6(Ipv6Addr::LOCALHOST), 5555);

pub trait Database: SharedStore {
    /// Makes every lease that much older.
    fn pass_time(&mut self, span: Duration);

    fn archive(&self) -> &dyn Archive;
}

impl Database for MemoryDatabase {
    fn pass_time(&mut self, span: Duration) {
        self.now += span;
    }

    fn archive(&self) -> &dyn Archive {
        &self.shared
    }
}

fn in_every_database(test: impl Fn(&mut dyn Database)) {
    test(&mut MemoryDatabase::default());
    #[cfg(feature = "cluster")]
    crate::postgres::Scratch::new().into_iter().for_each(|scratch| test(&mut scratch.open()));
}

/// A server, as far as the database can tell.
pub struct Member {
    pub epoch: Epoch,
    number: u64,
    cursor: u64,
}

impl Member {
    pub fn join(database: &mut dyn Database) -> Self {
        Self::of(&database.join(ADDRESS).unwrap())
    }

    pub fn of(joined: &Joined) -> Self {
        Self { epoch: joined.epoch, number: 0, cursor: joined.cursor }
    }

    pub fn next(&mut self, batch: Batch) -> Commit {
        self.number += 1;
        Commit {
            cursor: self.cursor,
            ..Commit::new(self.epoch, Batch { number: self.number, ..batch })
        }
    }

    #[track_caller]
    pub fn commit(
        &mut self,
        database: &mut dyn Database,
        change: impl FnOnce(&mut Commit),
    ) -> Report {
        let mut commit = self.next(Batch::default());
        change(&mut commit);
        let report = report(database, &commit);
        self.cursor = report.feed.last().map_or(self.cursor, |entry| entry.position);
        report
    }
}

#[track_caller]
fn report(database: &mut dyn Database, commit: &Commit) -> Report {
    match database.exchange(commit).unwrap() {
        Reply::Report(report) => report,
        Reply::Replaced => panic!("it has been replaced"),
    }
}

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

/// The first name wins.
fn add_game(commit: &mut Commit, id: u64, names: [&str; 2]) {
    commit.batch.games.extend(result(id, names).games);
    let scores = names.into_iter().zip([Score::Win, Score::Loss]);
    commit.updates.extend(scores.map(|(who, score)| Update::Result {
        game: GameId(id),
        name: name(who),
        score,
    }));
}

fn points(database: &mut dyn Database) -> Vec<(String, u32)> {
    database
        .join(ADDRESS)
        .unwrap()
        .rows
        .iter()
        .map(|row| (row.shown.to_string(), row.points))
        .collect()
}

#[test]
fn a_claim_goes_to_the_first_to_ask_until_that_server_releases_it() {
    in_every_database(|database| {
        let [mut a, mut b] = [(); 2].map(|()| Member::join(database));
        let claims = [Claim::Name("x');--\\\"é".into()), Claim::Pool(Variant::CLASSIC)];
        assert_eq!(a.commit(database, |it| it.claims = claims[..1].into()).owners, [Some(a.epoch)]);
        let report = b.commit(database, |it| {
            (it.releases, it.claims) = (claims.clone().into(), claims.clone().into())
        });
        assert_eq!(report.owners, [Some(a.epoch), Some(b.epoch)]);
        a.commit(database, |it| it.releases = claims.clone().into());
        assert_eq!(
            b.commit(database, |it| it.claims = claims.clone().into()).owners,
            [Some(b.epoch); 2]
        );
    });
}

#[test]
fn a_commit_that_is_given_twice_is_stored_once_and_answered_alike() {
    in_every_database(|database| {
        let [mut a, mut b] = [(); 2].map(|()| Member::join(database));
        let mut commit = a.next(Batch { chunks: vec![chunk(0)], ..Batch::default() });
        add_game(&mut commit, 7, ["a", "b"]);
        (commit.claims, commit.letters) = (vec![Claim::Rulings], vec![(b.epoch, vec![1])]);
        for _ in 0..2 {
            let report = report(database, &commit);
            assert_eq!(
                (report.is_stored, report.owners, report.feed.len()),
                (true, vec![Some(a.epoch)], 1)
            );
        }
        let feed = b.commit(database, |_| {}).feed;
        assert_eq!(feed.iter().map(|entry| entry.is_letter).collect::<Vec<_>>(), [false, true]);
        assert_eq!(points(database), [("a".into(), 5), ("b".into(), 0)]);
    });
}

#[test]
fn a_copy_that_follows_the_feed_is_the_ladder_and_the_archive_has_what_each_game_did() {
    in_every_database(|database| {
        let mut members = [(); 2].map(|()| Member::join(database));
        let (mut reader, mut copy) = (Member::join(database), Ladder::shared(Vec::new()));
        for id in 0..70 {
            members[id as usize % 2].commit(database, |commit| {
                let names = ["a", "b", "c", "d", "e"];
                let [one, other] = [id % 5, (id % 5 + 1 + id % 3) % 5].map(|at| names[at as usize]);
                commit.updates.push(match id % 4 {
                    0 => Update::Release { name: name(one) },
                    1 => Update::Result { game: GameId(999), name: name(one), score: Score::Draw },
                    _ => Update::Claim {
                        name: name(&one.to_uppercase()),
                        key: PublicKey([id as u8; 32]),
                    },
                });
                add_game(commit, id + 1, [one, other]);
            });
        }
        for entry in reader.commit(database, |_| {}).feed {
            for update in postcard::from_bytes::<Bulletin>(&entry.bytes).unwrap().updates {
                let Some(result) = copy.apply(&update) else { continue };
                let seats = database
                    .archive()
                    .game(result.points.game)
                    .unwrap()
                    .into_iter()
                    .flat_map(|game| game.seats);
                assert!(
                    seats
                        .filter(|seat| seat.folded == result.folded_name)
                        .all(|seat| seat.change == result.points.change)
                );
            }
        }
        let rows = database.join(ADDRESS).unwrap().rows;
        assert_eq!((rows.len(), copy.page(0, 9).rows), (5, rows.iter().collect()));
    });
}

#[test]
fn results_from_before_a_ruling_are_sent_back_with_it() {
    in_every_database(|database| {
        let [mut host, mut other] = [(); 2].map(|()| Member::join(database));
        host.commit(database, |commit| add_game(commit, 1, ["a", "b"]));
        host.commit(database, |commit| commit.batch.host = hosts_batch().host);
        let mut late = other.next(Batch::default());
        add_game(&mut late, 2, ["a", "b"]);
        let refusal = report(database, &late);
        assert!(!refusal.is_stored && database.archive().game(GameId(2)).unwrap().is_none());
        let ruling =
            postcard::from_bytes::<Bulletin>(&refusal.feed[1].bytes).unwrap().host.unwrap();
        let Edit::Rename { old, new } = &ruling.edits[1] else { panic!() };
        late.rename(old, new);
        late.revision = ruling.rulings.revision;
        assert!(report(database, &late).is_stored);
        assert_eq!(points(database), [("Zoë".into(), 5), ("b".into(), 0)]);
        assert_eq!(database.archive().season(1, 0, 1).unwrap()[0].points, 5);
    });
}

fn leave_an_estate(commit: &mut Commit) {
    let mut tournaments = TournamentChanges::default();
    tournaments.put(TournamentRow::new(u64::from(u32::MAX) << 31, 0, vec![9]));
    let rooms = vec![RoomChange { code: "den".into(), variant: Some(Variant::CLASSIC) }];
    commit.batch = Batch {
        chunks: vec![chunk(0)],
        rooms,
        tournaments,
        next_game_serial: 77,
        ..commit.batch.clone()
    };
    commit.claims = vec![Claim::Rulings];
}

#[test]
fn a_server_is_adopted_only_once_its_lease_has_run_out_and_can_then_store_nothing() {
    in_every_database(|database| {
        let [mut dead, mut heir, mut rival] = [(); 3].map(|()| Member::join(database));
        let epoch = dead.epoch;
        dead.commit(database, leave_an_estate);
        assert_eq!(heir.commit(database, |it| it.adopts = vec![epoch]).estates, []);
        database.pass_time(LEASE);
        let [estate] = &heir.commit(database, |it| it.adopts = vec![epoch]).estates[..] else {
            panic!()
        };
        assert_eq!(
            (&estate.chunks[..], estate.rooms.len(), estate.tournaments.len()),
            (&[chunk(0)][..], 1, 1)
        );
        let report = rival
            .commit(database, |it| (it.adopts, it.claims) = (vec![epoch], vec![Claim::Rulings]));
        assert_eq!(
            (report.estates, report.owners, report.servers.len()),
            (vec![], vec![Some(epoch)], 2)
        );
        let mut late = dead.next(Batch::default());
        add_game(&mut late, 1, ["a", "b"]);
        assert!(matches!(database.exchange(&late).unwrap(), Reply::Replaced));
        assert_eq!(points(database), []);
        let report = heir
            .commit(database, |it| (it.settles, it.claims) = (vec![epoch], vec![Claim::Rulings]));
        assert_eq!((report.estates, report.owners), (vec![], vec![Some(heir.epoch)]));
        assert_eq!(database.join(ADDRESS).unwrap().next_game_serial, 77);
    });
}

#[test]
fn an_heir_that_dies_passes_on_what_it_had_not_settled_and_the_tournaments_that_it_had() {
    for is_settled in [false, true] {
        in_every_database(|database| {
            let [mut first, mut second, mut third] = [(); 3].map(|()| Member::join(database));
            let epochs = [first.epoch, second.epoch];
            first.commit(database, leave_an_estate);
            second.commit(database, |it| it.succeeds = vec![epochs[0]]);
            let last = second.commit(database, |it| {
                (it.settles, it.resigns) = (epochs[..is_settled.into()].into(), true)
            });
            assert_eq!(last.servers[0].standing, Standing::Resigned);
            let estates = third.commit(database, |it| it.adopts = vec![epochs[1]]).estates;
            let found: Vec<_> =
                estates.iter().map(|it| (it.chunks.len(), it.tournaments.len())).collect();
            assert_eq!(found, if is_settled { vec![(0, 1)] } else { vec![(1, 1), (0, 0)] });
        });
    }
}

#[test]
fn a_server_whose_commits_the_database_has_lost_must_join_again() {
    in_every_database(|database| {
        let mut member = Member::join(database);
        member.next(Batch::default());
        assert!(matches!(
            database.exchange(&member.next(Batch::default())).unwrap(),
            Reply::Replaced
        ));
    });
}
