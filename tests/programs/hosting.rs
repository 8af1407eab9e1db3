//! What lasts across restarts, and what an operator sees.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
    thread,
    time::Duration,
};

use noughts::server::store::SqliteStore;

use crate::process::{BOTS, CLIENT, Process, SERVER, Server, Stream, X_WINS, play};

#[test]
fn names_points_and_the_server_s_key_last_and_a_name_can_be_released() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--turn-time 0 --data-dir {}", folder.path().display());
    let mut server = Server::start(&flags);
    let key = server.process.logged("server key ");
    Process::start(SERVER, &format!("127.0.0.1 0 {flags}")).fails(1, "another server is using");
    let mut players = server.seat::<2>("");
    play(&mut players, X_WINS);
    let winner = players[0].name_of('X');
    drop(players);
    // This client has a home, and so a key, of its own.
    let stranger = |server: &Server| {
        Process::start(CLIENT, &format!("{winner} {} --server-key {key}", server.port))
    };
    stranger(&server).fails(4, "belongs to another key");
    server.process.signal("TERM");
    assert_eq!(server.process.status(), 0);

    let server = Server::start(&flags);
    stranger(&server).fails(4, "belongs to another key");
    drop(server);
    Process::start(SERVER, &format!("{flags} --release-name nobody")).fails(1, "not on the ladder");
    assert_eq!(
        Process::start(SERVER, &format!("{flags} --release-name {}", winner.to_uppercase()))
            .status(),
        0
    );
    let server = Server::start(&flags);
    assert_eq!(stranger(&server).expect("RATING"), "RATING 5 1");
}

#[test]
fn a_name_that_is_released_in_mid_game_stays_released_when_the_game_is_restored() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--data-dir {}", folder.path().display());
    let server = Server::start(&flags);
    let mut players = ["a", "b"].map(|name| server.client(name));
    players[0].expect("TURN");
    players[0].say("RESIGN");
    for player in &mut players {
        player.expect("WIN");
        player.say("REMATCH");
    }
    players[0].expect("TURN");
    drop((server, players));
    assert_eq!(Process::start(SERVER, &format!("{flags} --release-name a")).status(), 0);

    let mut server = Server::start(&format!("{flags} --restore-time 1ms"));
    server.process.logged("has no result");
    // This client has a home, and so a key, of its own.
    Process::start(CLIENT, &format!("a {}", server.port)).expect("WAITING");
}

/// Standard bots always draw on 3×3, so a pair's totals only rise, and are equal after whole games.
#[test]
fn fifty_kills_of_a_busy_server_lose_no_rating_that_was_shown_and_split_no_game() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["a1", "a2", "b1", "b2", "c1", "c2"];
    let mut shown: HashMap<&str, u32> = HashMap::new();
    for kill in 0..50 {
        let server = Server::start(&format!("--open-names --data-dir {}", folder.path().display()));
        let mut bots = names
            .map(|name| server.client(&format!("{name} --bot standard --room {}", &name[..1])));
        for bot in &mut bots {
            (0..2 + kill % 5).for_each(|_| drop(bot.expect("RATING")));
        }
        drop(server);
        for (name, bot) in names.into_iter().zip(&mut bots) {
            bot.child.kill().unwrap();
            let last = bot.out.all().iter().rfind(|line| line.starts_with("RATING")).unwrap();
            shown.insert(name, last.split(' ').nth(1).unwrap().parse().unwrap());
        }
        // From a copy, so that the next server has to recover the original by itself.
        let copy = tempfile::tempdir().unwrap();
        for file in folder.path().read_dir().unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
        let rows = SqliteStore::open(copy.path()).unwrap().1.rows;
        let stored = names.map(|name| rows.iter().find(|row| &*row.shown == name).unwrap().points);
        assert!(
            names.iter().zip(stored).all(|(name, points)| points >= shown[name]),
            "{stored:?} {shown:?}"
        );
        assert!(
            stored.chunks(2).all(|pair| pair[0] == pair[1] && pair[0] > 2 * kill),
            "{stored:?}"
        );
    }
}

/// A server, and the address of its metrics.
fn with_metrics() -> (Server, String) {
    let mut server = Server::start("--turn-time 0 --metrics 127.0.0.1:0");
    let address = server.process.logged("serving metrics on ");
    (server, address)
}

fn get(address: &str, path: &str) -> String {
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
    stream.read_to_string(&mut page).unwrap();
    page
}

#[test]
fn metrics_count_players_games_and_refusals_from_zero() {
    let (server, address) = with_metrics();
    assert!(get(&address, "/metrics").contains("{reason=\"not-your-turn\"} 0\n"));
    assert!(get(&address, "/health").ends_with("\r\n\r\nOK"));
    let [_x, mut o] = server.seat("");
    o.say("0 0");
    let wanted = [
        "noughts_players 2",
        "noughts_games 1",
        "noughts_refusals_total{reason=\"not-your-turn\"} 1",
    ];
    let scrape = |_| {
        thread::sleep(Duration::from_millis(20));
        get(&address, "/metrics")
    };
    assert!(
        (0..3000)
            .map(scrape)
            .any(|page| wanted.iter().all(|wanted| page.lines().any(|line| line == *wanted)))
    );
}

#[test]
fn the_log_names_those_who_draw_and_those_who_leave() {
    let mut server = Server::start("--turn-time 0");
    let mut players = server.seat::<2>("");
    play(&mut players, "0,0 0,1 0,2 1,1 1,0 1,2 2,1 2,0 2,2");
    let [x, o] = ['X', 'O'].map(|mark| players[0].name_of(mark));
    assert_eq!(server.process.logged("draw (full) after 9 moves "), format!("between {x} and {o}"));
    players[0].say("QUIT");
    assert_eq!(server.process.logged(&format!("{x} left: ")), "quit");
}

#[test]
fn a_look_alike_is_refused_and_the_log_says_of_whom() {
    let mut server = Server::start("");
    let mut alice = server.client("alice");
    alice.expect("RATING");
    Process::start(CLIENT, &format!("\u{430}lice {}", server.port)).fails(4, "another key");
    server.process.logged("\"\u{430}lice\" looks like \"alice\"");
}

/// As when its terminal is paused. These games log several times what the pipe and the backlog hold.
#[test]
fn a_log_that_nobody_reads_stops_no_game_and_counts_what_it_drops() {
    let (mut server, port, log) = with_unread_log("");
    assert_eq!(Process::start(BOTS, &format!("2 127.0.0.1 {port} --games 300")).status(), 0);
    server.err = Stream::new(log);
    server.logged("log lines were dropped");
}

/// A server that logs every packet, its port, and the rest of its log.
pub fn with_unread_log(flags: &str) -> (Process, String, impl Read + Send + use<>) {
    let (reader, writer) = io::pipe().unwrap();
    let server = Process::start_with(SERVER, &format!("127.0.0.1 0 {flags}"), |command| {
        command.env("RUST_LOG", "noughts=trace").stderr(writer);
    });
    let (mut log, mut first) = (BufReader::new(reader), String::new());
    log.read_line(&mut first).unwrap();
    (server, first.trim().rsplit_once(':').unwrap().1.into(), log)
}
