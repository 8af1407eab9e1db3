//! A real PostgreSQL: its place in the other suites, and what only it has.

use std::{
    env,
    net::SocketAddr,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::Duration,
};

use noughts::{
    net::SecretKey,
    protocol::{ArchiveRange, GameId},
    server::{
        ladder::Row,
        store::{
            Archive, ArchivedGame, Backups, Batch, Claim, Commit, Flush, Joined, ReadError, Reply,
            Rulings, Saved, SharedStore, SqliteStore, Store, WriteError,
            postgres::{DatabaseError, DatabaseUrl, PostgresArchive, PostgresStore},
        },
    },
};

use crate::{
    files::copy_of_fixture,
    shared::{ADDRESS, Database, Member},
    suite::{hosts_batch, result},
};

const KEY: SecretKey = SecretKey([1; 32]);

/// A new database, which is dropped with this.
pub struct Scratch {
    base_url: String,
    name: String,
}

pub struct Opened {
    url: String,
    store: PostgresStore,
    archive: PostgresArchive,
}

fn run_sql(url: &str, sql: &str) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let (client, connection) =
            tokio_postgres::connect(url, tokio_postgres::NoTls).await.unwrap();
        tokio::spawn(connection);
        client.batch_execute(sql).await.unwrap();
    });
}

impl Scratch {
    /// `None` without `NOUGHTS_TEST_DATABASE`.
    pub fn new() -> Option<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let base_url = env::var("NOUGHTS_TEST_DATABASE").ok()?;
        let name = format!(
            "noughts_test_{}_{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        run_sql(&base_url, &format!("CREATE DATABASE {name} TEMPLATE template0"));
        Some(Self { base_url, name })
    }

    fn required() -> Self {
        Self::new().expect("NOUGHTS_TEST_DATABASE is not set")
    }

    fn url(&self) -> String {
        format!("{}/{}", self.base_url.rsplit_once('/').unwrap().0, self.name)
    }

    pub fn open(&self) -> Opened {
        let (store, _) = PostgresStore::open(self.url().parse().unwrap(), &KEY).unwrap();
        Opened { url: self.url(), archive: store.reader().unwrap(), store }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        run_sql(&self.base_url, &format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

impl SharedStore for Opened {
    fn join(&mut self, address: SocketAddr) -> Result<Joined, WriteError> {
        self.store.join(address)
    }

    fn exchange(&mut self, commit: &Commit) -> Result<Reply, WriteError> {
        self.store.exchange(commit)
    }
}

impl Database for Opened {
    fn pass_time(&mut self, span: Duration) {
        let millis = span.as_millis();
        run_sql(
            &self.url,
            &format!(
                "UPDATE noughts.servers SET lease_ends_at = lease_ends_at - interval '{millis} ms'"
            ),
        );
    }

    fn archive(&self) -> &dyn Archive {
        &self.archive
    }
}

/// The only server of a cluster, whose batches are its commits.
struct Lone(Opened, Member);

/// Returns what the next server would find, unless there is no PostgreSQL.
pub fn as_a_lone_store(write: impl Fn(&mut dyn Store)) -> Option<Saved> {
    let scratch = Scratch::new()?;
    let mut database = scratch.open();
    let member = Member::join(&mut database);
    write(&mut Lone(database, member));
    Some(take_over(&mut scratch.open()))
}

/// All that a server has once it has joined and has adopted the one other.
fn take_over(database: &mut Opened) -> Saved {
    let joined = database.join(ADDRESS).unwrap();
    let mut member = Member::of(&joined);
    let other = member.commit(database, |_| {}).servers[0].epoch;
    let estate = member.commit(database, |commit| commit.succeeds = vec![other]).estates.remove(0);
    Saved {
        rows: joined.rows,
        rulings: joined.rulings,
        chunks: estate.chunks,
        rooms: estate.rooms,
        tournaments: estate.tournaments,
        next_game_serial: Some(joined.next_game_serial),
    }
}

impl Store for Lone {
    fn write(&mut self, batch: &Batch) -> Result<(), WriteError> {
        let commit = Commit { revision: 99, ..self.1.next(batch.clone()) };
        self.0
            .exchange(&commit)
            .map(|reply| assert!(matches!(reply, Reply::Report(it) if it.is_stored)))
    }

    fn limit_archive(&mut self, games: u32) -> Result<(), WriteError> {
        Ok(self.0.store.limit_archive(games)?)
    }

    fn take_flusher(&mut self) -> Option<Box<dyn Flush>> {
        None
    }

    fn take_reader(&mut self) -> Option<Box<dyn Archive>> {
        None
    }
}

impl Archive for Lone {
    fn game(&self, id: GameId) -> Result<Option<ArchivedGame>, ReadError> {
        self.0.archive.game(id)
    }

    fn history(&self, folded: &str, limit: usize) -> Result<Vec<ArchivedGame>, ReadError> {
        self.0.archive.history(folded, limit)
    }

    fn extent(&self) -> Result<Option<ArchiveRange>, ReadError> {
        self.0.archive.extent()
    }

    fn games_in(&self, range: ArchiveRange) -> Result<Vec<ArchivedGame>, ReadError> {
        self.0.archive.games_in(range)
    }

    fn season(&self, number: u32, from: u64, limit: usize) -> Result<Vec<Row>, ReadError> {
        self.0.archive.season(number, from, limit)
    }

    fn backups(&self) -> Option<&dyn Backups> {
        None
    }
}

#[test]
#[ignore = "needs NOUGHTS_TEST_DATABASE"]
fn servers_that_start_at_once_make_the_tables_once_and_get_one_key() {
    let scratch = Scratch::required();
    let open = |byte| {
        PostgresStore::open(scratch.url().parse().unwrap(), &SecretKey([byte; 32])).unwrap().1.0
    };
    let keys = thread::scope(|scope| {
        [1, 2, 3, 4, 5, 6].map(|byte| scope.spawn(move || open(byte))).map(|it| it.join().unwrap())
    });
    assert!(keys.iter().all(|key| *key == keys[0]));
}

#[test]
#[ignore = "needs NOUGHTS_TEST_DATABASE"]
fn a_newer_schema_is_refused() {
    let scratch = Scratch::required();
    scratch.open();
    run_sql(&scratch.url(), "UPDATE noughts.cluster SET version = 2");
    let refusal = PostgresStore::open(scratch.url().parse().unwrap(), &KEY).err().unwrap();
    assert!(matches!(refusal, DatabaseError::Newer { found: 2, known: 1 }));
}

#[test]
#[ignore = "needs NOUGHTS_TEST_DATABASE"]
fn a_cursor_skips_no_commit_and_a_claim_has_one_owner_however_servers_race() {
    let scratch = Scratch::required();
    let mut databases = [(); 4].map(|()| scratch.open());
    let members = databases.each_mut().map(|database| Member::join(database));
    let everyone = members.each_ref().map(|member| member.epoch);
    let finished = std::sync::Barrier::new(4);
    let race = |mut database: Opened, mut member: Member| {
        let (mut letters, mut owners) = (0, Vec::new());
        for round in 0..200 {
            let report = member.commit(&mut database, |commit| {
                commit.claims = vec![Claim::Name(round.to_string().into())];
                commit.letters = everyone.map(|to| (to, vec![0])).into();
            });
            letters += report.feed.len();
            owners.extend(report.owners);
        }
        finished.wait();
        (letters + member.commit(&mut database, |_| {}).feed.len(), owners)
    };
    let outcomes: Vec<_> = thread::scope(|scope| {
        let racers = databases
            .into_iter()
            .zip(members)
            .map(|(database, member)| scope.spawn(|| race(database, member)));
        racers.collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert!(outcomes.iter().all(|(letters, owners)| *letters == 800 && *owners == outcomes[0].1));
}

#[test]
#[ignore = "needs NOUGHTS_TEST_DATABASE"]
fn an_import_brings_a_folder_along_whole_and_only_into_an_empty_database() {
    for fixture in ["v1", "v2", "v2-evening"] {
        let (scratch, folder) = (Scratch::required(), copy_of_fixture(fixture));
        let (mut source, saved) = SqliteStore::open(folder.path()).unwrap();
        let mut ruling = hosts_batch();
        ruling.host.iter_mut().for_each(|host| {
            host.rulings = Rulings { revision: saved.rulings.revision + 1, ..host.rulings.clone() }
        });
        source.write(&Batch { next_game_serial: 5, ..ruling }).unwrap();
        let games = (10..2500).flat_map(|id| result(id, ["a", "c"]).games).collect();
        source.write(&Batch { games, next_game_serial: 5, ..Batch::default() }).unwrap();
        drop(source);

        let (source, saved) = SqliteStore::open(folder.path()).unwrap();
        let (mut database, key) = (scratch.open(), SecretKey([7; 32]));
        database.store.import(saved.clone(), &source, &key).unwrap();
        let again = database.store.import(saved.clone(), &source, &key);
        assert!(matches!(again, Err(DatabaseError::HasLadder)));
        assert_eq!(take_over(&mut database), saved);
        let everything = |archive: &dyn Archive| {
            (
                archive.games_in(archive.extent().unwrap().unwrap()).unwrap(),
                archive.season(1, 0, 99).unwrap(),
            )
        };
        assert!(everything(&database.archive) == everything(&source));
        assert_eq!(PostgresStore::open(scratch.url().parse().unwrap(), &KEY).unwrap().1.0, key.0);
    }
}

#[test]
fn no_error_quotes_any_part_of_a_password() {
    for url in [
        "mysql://u:hunter2@db/x",
        "postgres://u:hunter@hunter2@db/x",
        "postgres://u:hunter2/x",
        "postgres://db/x?user=u&password=a@hunter2",
        "postgres://u:p@db/x?hunter2=1",
        "postgres://u:p@db/x?sslmode=hunter2",
    ] {
        let error = url.parse::<DatabaseUrl>().err().unwrap();
        assert!(!format!("{error} {error:?}").contains("hunter"), "{error}");
    }
}

#[test]
fn a_password_may_have_the_marks_of_a_query() {
    let url = " postgres://u:a?b&c=d%40@db:6000/x?sslmode=require&connect_timeout=1\n";
    assert_eq!(url.parse::<DatabaseUrl>().unwrap().place(), "db port 6000");
}
