//! `noughts-admin` against a real server.

use std::{collections::HashMap, fs, path::Path, process::Command};

use noughts::{
    record::Games,
    server::store::{Archive, SqliteStore},
};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{ADMIN, BOTS, CLIENT, Process, SERVER, Server, X_WINS, play};

/// A server with a data folder.
pub struct Club {
    pub server: Server,
    pub folder: TempDir,
}

impl Club {
    pub fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { server: Self::serve(&folder.path().join("data")), folder }
    }

    fn serve(data: &Path) -> Server {
        Server::start(&format!("--data-dir {} --turn-time 0", data.display()))
    }

    pub fn admin(&self, command: &str) -> Process {
        let (port, key) = (self.server.port, self.folder.path().join("data/admin.key"));
        let connection = format!("--server 127.0.0.1:{port} --key {} --patience 60", key.display());
        Process::start(ADMIN, &format!("{connection} {command}"))
    }

    /// The stdout of a command that must succeed.
    #[track_caller]
    pub fn run(&self, command: &str) -> Vec<String> {
        let mut admin = self.admin(command);
        assert_eq!(admin.status(), 0, "{:?}", admin.err.seen);
        admin.out.seen.clone()
    }

    #[track_caller]
    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(command).concat()).unwrap()
    }

    /// With a key of their own.
    fn player(&self, name_and_flags: &str) -> Process {
        let port = self.server.port;
        Process::start(CLIENT, &format!("--patience 60 {name_and_flags} 127.0.0.1 {port}"))
    }

    /// X wins a game, and then the host gives X and O these names.
    fn play_and_rename(&self, names: [&str; 2]) {
        let mut players = self.server.seat::<2>("");
        play(&mut players, X_WINS);
        for (mark, new) in ['X', 'O'].into_iter().zip(names) {
            self.run(&format!("rename {} '{new}'", players[0].name_of(mark)));
        }
        // So that the next game's players are new.
        names.into_iter().for_each(|name| drop(self.run(&format!("kick '{name}'"))));
        names.into_iter().for_each(|name| drop(self.run(&format!("release '{name}'"))));
    }
}

#[test]
fn the_host_sees_mutes_kicks_and_bans_and_the_clients_say_why_they_stop() {
    let club = Club::open();
    let [mut alice, mut bob] =
        ["alice", "bob"].map(|name| club.player(&format!("{name} --room den")));
    [&mut alice, &mut bob].into_iter().for_each(|player| drop(player.expect("TURN X")));
    let words = |line: &String| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(club.run("mute ALICE"), ["Muted alice."]);
    assert_eq!(
        club.run("players").iter().map(words).collect::<Vec<_>>(),
        [
            "name rank points activity room address notes",
            "alice 1 0 playing den 127.0.0.1 muted",
            "bob 1 0 playing den 127.0.0.1 -"
        ]
    );
    assert_eq!(club.json("games --json")[0]["id"], club.json("players --json")[0]["game"]);
    assert_eq!(club.json("status --json")["players"], 2);
    alice.say("CHAT hello");
    alice.expect("ERR muted");
    assert_eq!(club.run("say Five minutes left"), ["Told 2 players: Five minutes left"]);
    bob.expect("NOTE Five minutes left");

    club.run("kick bob");
    bob.expect("ERR kicked");
    bob.fails(4, "The host has removed you");
    assert!(alice.expect("WIN").ends_with("forfeit"));
    club.run("ban alice");
    alice.expect("ERR banned");
    alice.fails(4, "The host has banned");
    assert_eq!(
        club.run("bans").iter().map(words).collect::<Vec<_>>(),
        ["name banned muted", "alice yes yes"]
    );
    club.admin("kick carol").fails(1, "no player is called carol");
    let mut server = club.server.process;
    assert_eq!(server.logged("host: Banned "), "alice.");
}

#[test]
fn the_key_is_found_by_the_port_and_no_other_will_do() {
    let home = tempfile::tempdir().unwrap();
    let key = home.path().join("host.key");
    let server = Server::start(&format!("--admin-key {}", key.display()));
    let admin = |flags: &str| {
        let arguments = format!("--server 127.0.0.1:{} --patience 60 {flags}", server.port);
        Process::start_with(ADMIN, &arguments, |command: &mut Command| {
            command.env("HOME", home.path());
        })
    };
    let mut lost = admin("status");
    lost.fails(1, "give --key");
    let usual = lost.err.seen[0].strip_prefix("error: there is no ").unwrap().split(';').next();
    let usual = Path::new(usual.unwrap());
    assert!(
        usual.starts_with(home.path()) && usual.ends_with(format!("{}/admin.key", server.port))
    );
    fs::create_dir_all(usual.parent().unwrap()).unwrap();
    fs::copy(&key, usual).unwrap();
    assert_eq!(admin("new-season --yes").status(), 0);
    assert_eq!(admin("export ladder --season 1").status(), 0);
    admin(&format!("backup {}/copy", home.path().display())).fails(1, "keeps nothing on disk");

    let mut player = server.client("admin");
    player.expect("WAITING");
    let players_key = server.process.home.path().join("shared.key");
    admin(&format!("--key {} ban admin", players_key.display())).fails(4, "is not the host's key");
    let mut keyless = Process::start(SERVER, "127.0.0.1 0");
    let address = keyless.logged("listening on ");
    Process::start(
        ADMIN,
        &format!("--server {address} --key {} --patience 60 status", key.display()),
    )
    .fails(4, "needs --admin-key");
}

#[test]
fn exports_keep_names_as_text_and_their_games_can_be_read_back() {
    let club = Club::open();
    for names in [["=1+1", "+1"], ["-1", "@a"], ["李明", "a,\"b"]] {
        club.play_and_rename(names);
    }
    let mut ladder = club.run("export ladder");
    ladder[1..].sort();
    assert_eq!(
        ladder,
        [
            "\u{FEFF}rank,name,points,wins,draws,losses",
            "1,'-1,5,1,0,0",
            "1,'=1+1,5,1,0,0",
            "1,李明,5,1,0,0",
            "4,\"a,\"\"b\",0,0,0,1",
            "4,'+1,0,0,0,1",
            "4,'@a,0,0,0,1",
        ]
    );
    assert_eq!(club.json("export ladder --format json")[0]["name"], "=1+1");
    let games = club.run("export games");
    assert!(
        games.len() == 4 && games[1].ends_with(",3,line,,'=1+1,'+1,,'=1+1,line,5"),
        "{games:?}"
    );
    let [json, sgf] = ["json", "sgf"].map(|format| {
        let text = club.run(&format!("export games --format {format}")).join("\n");
        let games = Games::read(text.as_bytes(), None).unwrap();
        (1..=games.count())
            .map(|number| games.get(number).unwrap().record.clone())
            .collect::<Vec<_>>()
    });
    assert_eq!((json.len(), &*json[2].players[0].name, json[2].moves.len()), (3, "李明", 5));
    assert_eq!(json, sgf);

    for (answer, status, season) in [("", 1, 1), ("no", 1, 1), ("Y", 0, 2)] {
        let mut admin = club.admin("new-season");
        admin.logged("all 6 names");
        admin.say(answer);
        assert_eq!(admin.status(), status);
        assert_eq!(club.json("status --json")["season"], season);
    }
    assert_eq!(club.run("export ladder")[1].split(',').skip(2).collect::<String>(), "0000");
    let mut filed = club.run("export ladder --season 1");
    filed[1..].sort();
    assert_eq!(filed, ladder);
}

#[test]
fn a_backup_has_the_host_s_key_even_if_that_was_read_from_a_pipe() {
    let club = Club::open();
    let key = fs::read_to_string(club.folder.path().join("data/admin.key")).unwrap();
    let (port, copy) = (club.server.port, club.folder.path().join("copy"));
    let connection = format!("--server 127.0.0.1:{port} --key /dev/stdin --patience 60");
    let mut admin = Process::start(ADMIN, &format!("{connection} backup {}", copy.display()));
    admin.say(key.trim_end());
    drop(admin.child.stdin.take());
    assert_eq!(admin.status(), 0, "{:?}", admin.err.seen);
    assert_eq!(fs::read_to_string(copy.join("admin.key")).unwrap(), key);
}

#[test]
fn a_backup_taken_under_load_opens_whole() {
    let mut club = Club::open();
    let key = club.server.process.logged("server key ");
    let _bots = Process::start(
        BOTS,
        &format!("20 127.0.0.1 {} --prefix bot --patience 60", club.server.port),
    );
    (0..300).for_each(|_| drop(club.server.process.logged(" over: ")));
    club.run("mute bot-1");
    let copy = club.folder.path().join("copy");
    club.run(&format!("backup {}", copy.display()));
    club.admin(&format!("backup {}", copy.display())).fails(1, "is not empty");

    let check = rusqlite::Connection::open(copy.join(SqliteStore::FILE)).unwrap();
    assert_eq!(
        check.query_one("PRAGMA integrity_check", [], |row| row.get(0)),
        Ok("ok".to_owned())
    );
    drop(check);
    let (store, saved) = SqliteStore::open(&copy).unwrap();
    let games = store.games_in(store.extent().unwrap().unwrap()).unwrap();
    let mut sums = HashMap::<_, i32>::new();
    for seat in games.iter().flat_map(|game| &game.seats) {
        *sums.entry(seat.folded.clone()).or_default() += seat.change;
    }
    assert!(games.len() >= 300);
    assert_eq!(
        sums,
        saved.rows.iter().map(|row| (row.folded.clone(), row.points as i32)).collect()
    );
    drop(store);

    club.server = Club::serve(&copy);
    assert_eq!(club.server.process.logged("server key "), key);
    assert_eq!(club.json("bans --json")[0]["name"], "bot-1");
    assert_eq!(club.run("export games").len(), games.len() + 1);
    assert!(!club.server.process.err.seen.iter().any(|line| line.contains("damaged")));
}

#[test]
fn a_tournament_is_created_waited_for_through_a_crash_and_exported() {
    let mut club = Club::open();
    club.run("tournament create cup --rounds 2 --break 0");
    club.admin("tournament create CUP").fails(1, "the code CUP is in use");
    club.admin("tournament start cup").fails(1, "needs two entrants");
    let mut players = ["=1+1", "Zoë"].map(|name| club.player(&format!("{name} --room cup")));
    players.iter_mut().for_each(|player| drop(player.expect("WAITING")));
    assert_eq!(club.json("tournament list --json")[0]["entrants"], 2);
    assert_eq!(club.json("players --json")[0]["room"], "cup");
    let mut waiting = club.admin("tournament start cup --wait");
    waiting.logged("is in round 1 of 2");
    club.admin("tournament start cup").fails(1, "has already started");

    let (address, data) =
        (format!("127.0.0.1 {}", club.server.port), club.folder.path().join("data"));
    club.server.process.child.kill().unwrap();
    club.server.process.child.wait().unwrap();
    club.server = Server::start_at(&address, &format!("--data-dir {}", data.display()));
    for _ in &players {
        club.server.process.logged(" rejoined ");
    }
    players[1].say("RESIGN");
    players[1].expect("ROUND 2");
    players[1].expect("TURN X");
    // A second RESIGN could count as the answer to the GO that the restart repeated.
    players[1].say("QUIT");
    assert_eq!(waiting.status(), 0);
    let table: Vec<Vec<_>> =
        waiting.out.seen.iter().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(table, [["place", "name", "points"], ["1", "=1+1", "4"], ["2", "Zoë", "0"]]);
    assert_eq!(
        club.run("export standings cup"),
        [
            "\u{FEFF}place,name,points,buchholz,sonneborn_berger,wins,draws,losses,round_1,round_2",
            "1,'=1+1,4,0,0,2,0,0,win against Zoë,win against Zoë",
            "2,Zoë,0,8,0,0,0,2,loss against =1+1,loss against =1+1",
        ]
    );
    let result = &club.json("export standings cup --format json")[0]["results"][1];
    assert_eq!(result["game"], club.json("export games --format json")[1]["id"]);
}
