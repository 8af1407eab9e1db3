//! Tournaments, and programs that play a seat. A child shares its client's stderr, so waiting for a
//! client's status also shows that no child was left running.

use std::{fs, os::unix::fs::symlink};

use crate::process::{BOTS, CLIENT, Process, Server};

/// A link to the scripted engine, whose name picks its quirk.
pub fn engine(server: &Server, quirk: &str) -> String {
    let path = server.process.home.path().join(quirk);
    symlink(fs::canonicalize("tests/fixtures/engine.sh").unwrap(), &path).unwrap();
    format!("--engine {} --size 15 --win 5", path.display())
}

pub fn bots(server: &Server, arguments: &str) -> Process {
    Process::start(BOTS, &format!("{arguments} 127.0.0.1 {}", server.port))
}

#[test]
fn ten_bots_play_a_knockout_and_everything_exits_by_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let mut server = Server::start(&format!(
        "--tournament --turn-time 30 --signup-time 600 --report {}",
        path.display()
    ));
    let mut halves = [bots(&server, "5"), bots(&server, "5")];
    assert_eq!((halves.each_mut().map(Process::status), server.process.status()), ([0, 0], 0));
    let report: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert_eq!(server.process.out.seen, [format!("[{},0]", report["winners"])]);
    assert!(report["winners"] != 0 && report["standings"].as_array().unwrap().len() == 10);
}

#[test]
fn five_bots_play_a_swiss_with_every_option() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let mut server = Server::start(&format!(
        "--tournament --format swiss --rounds 4 --max-entrants 5 --break 10ms --clock 10m+1s \
         --on-fault lose-game --rejoin-time 60 --signup-time 600 --report {}",
        path.display()
    ));
    assert_eq!((bots(&server, "5").status(), server.process.status()), (0, 0));
    let report: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert_eq!(server.process.out.seen, [format!("[{},0]", report["winners"])]);
    assert!(report["format"] == "swiss" && report["games"].as_array().unwrap().len() == 8);
    assert!(report["standings"][0]["buchholz"].as_u64().unwrap() > 0);
}

#[test]
fn the_report_is_whole_before_the_last_line_is_printed() {
    let mut server = Server::start(
        "--tournament --turn-time 30 --signup-time 600 --max-entrants 5 --report /dev/stdout",
    );
    assert_eq!((bots(&server, "5").status(), server.process.status()), (0, 0));
    let [report, last_line] = &server.process.out.seen[..] else { panic!("two lines are printed") };
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    assert_eq!(*last_line, format!("[{},0]", report["winners"]));
}

#[test]
fn too_few_entrants_leave_stdout_empty_and_exit_1() {
    let mut server = Server::start("--tournament --signup-time 100ms");
    server.process.fails(1, "too few entrants");
    assert!(server.process.out.seen.is_empty());
}

#[test]
fn a_program_plays_game_after_game_in_one_process() {
    let server = Server::start("");
    let _opponent = bots(&server, "1");
    let script = "for cell in 0,0 0,1 0,2 1,0 1,1 1,2 2,0 2,1 2,2; do all=\"$all $cell\"; done; \
                  while read -r word rest; do case $word in GAME) set -- $all; echo CHAT $$;; GO) echo $1; shift;; esac; done";
    let command = shlex::try_join(["sh", "-c", script]).unwrap();
    let mut client =
        server.client(&format!("mine --games 3 --exec {}", shlex::try_quote(&command).unwrap()));
    assert_eq!(client.status(), 0);
    let pids: Vec<_> = client
        .out
        .seen
        .iter()
        .filter_map(|line| line.strip_prefix("CHAT "))
        .map(|rest| &rest[2..])
        .collect();
    assert_eq!(pids, [pids[0]; 3]);
}

#[test]
fn a_program_that_crashes_hangs_or_prints_nonsense_is_named_and_ended() {
    for (command, cause) in [
        ("sh -c \"exit 7\"", "`sh -c exit 7` ended early (exit status: 7)"),
        ("sh -c \"sleep 100 & exit 7\"", "ended early (exit status: 7)"),
        ("sh -c \"sleep 100 & sleep 100\"", "did it flush its output?"),
        ("sh -c \"echo hello; sleep 100\"", "printed \"hello\""),
        ("sh -c \"echo MOVE 1; sleep 100\"", "A move is a row and a column"),
        ("sh -c \"echo SEEK size=99; sleep 100\"", "did it flush its output?"),
        ("sh -c \"yes WAIT\"", "did it flush its output?"),
        ("/no/such/bot", "cannot run `/no/such/bot`"),
    ] {
        let server = Server::start("--turn-time 200ms");
        let _opponent = bots(&server, "1");
        server.client(&format!("mine --exec '{command}'")).fails(1, cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_does_not_outlive_a_killed_client() {
    let server = Server::start("");
    let mut client = server.client("mine --exec 'sh -c \"echo started >&2; exec sleep 100\"'");
    client.logged("started");
    client.signal("KILL");
    assert_eq!(client.err.all(), ["started"]);
}

#[test]
fn an_engine_s_chatter_is_logged_at_debug_level() {
    let server = Server::start("");
    let arguments = format!("mine 127.0.0.1 {} {}", server.port, engine(&server, "chatters"));
    let mut client = Process::start_with(CLIENT, &arguments, |command| {
        command.env("RUST_LOG", "debug");
    });
    assert_eq!(client.logged("MESSAGE Gr"), "\u{FFFD}\u{FFFD}e");
    client.logged("depth 3 score 12");
}

#[test]
fn an_engine_that_refuses_crashes_or_cheats_is_named_and_ended() {
    for (quirk, cause) in [
        ("refuses", "ERROR unsupported rule"),
        ("crashes", "exit status: 7"),
        ("orphans", "exit status: 7"),
        ("cheats", "\"99,99\", which is no legal move"),
    ] {
        let server = Server::start(if quirk == "refuses" { "--turn-time 300ms" } else { "" });
        let _opponent = bots(&server, "1 --size 15 --win 5");
        server.client(&format!("mine {}", engine(&server, quirk))).fails(1, cause);
    }
}

#[test]
fn an_engine_that_overruns_once_is_named_and_plays_on() {
    let server = Server::start("--turn-time 1");
    let _opponent = bots(&server, "1 --size 15 --win 5");
    let folder = server.process.home.path();
    let flags = format!("{} --engine-dir {}", engine(&server, "overruns"), folder.display());
    let mut client = server.client(&format!("mine {flags}"));
    client.expect("NOTE Time ran out");
    client.expect("STATE");
    fs::write(folder.join("go-on"), "").unwrap();
    assert!(client.logged("overran its time").contains("--margin"));
    // A move of its own follows its call with no note in between.
    let moves_by_itself = |_| {
        client.expect("GO ");
        client.expect("").starts_with("MOVED")
    };
    assert!((0..20).any(moves_by_itself));
}

#[test]
fn an_engine_runs_in_its_folder_with_its_margin_and_every_process_is_told_to_end() {
    let server = Server::start("--turn-time 100");
    let _opponent = bots(&server, "1 --size 15 --win 5");
    let home = fs::canonicalize(server.process.home.path()).unwrap();
    engine(&server, "tidy");
    fs::create_dir(home.join("work")).unwrap();
    let flags = "--engine ./tidy --engine-dir work --margin 90s --size 15 --win 5 --games 2";
    let arguments = format!("mine 127.0.0.1 {} --patience 60 {flags}", server.port);
    let mut client = Process::start_with(CLIENT, &arguments, |command| {
        command.current_dir(&home);
    });
    assert_eq!(client.status(), 0);
    let said = |prefix: &str| -> Vec<&str> {
        client.err.seen.iter().filter_map(|line| line.strip_prefix(prefix)).collect()
    };
    // One is tried with `RESTART`, two play a game each, and one is left as the spare.
    assert_eq!(said("started in "), [home.join("work").to_str().unwrap(); 4]);
    assert_eq!((said("ending").len(), said("input closed").len()), (4, 0));
    let limits = said("told timeout_turn ");
    assert!(!limits.is_empty() && limits.iter().all(|ms| ms.parse::<u32>().unwrap() <= 9000));
}

#[test]
fn the_engine_s_flags_need_an_engine_and_a_real_folder() {
    Process::start(CLIENT, "mine --bot random --margin 1").fails(2, "add --engine");
    Process::start(CLIENT, "mine --engine x --engine-dir /no/such").fails(2, "is not a folder");
}

#[test]
fn a_program_that_resigns_one_game_of_a_tournament_plays_the_next() {
    let mut server = Server::start(
        "--tournament --format round-robin --max-entrants 2 --games-per-pair 2 --turn-time 30",
    );
    let _opponent = bots(&server, "1");
    let script = "while read -r word rest; do case $word in \
                  STATE) before=${rest%%.*}; n=${#before};; \
                  GO) if [ $again ]; then echo $((n / 5)) $((n % 5)); else echo RESIGN; again=1; fi;; \
                  esac; done";
    let command = shlex::try_join(["sh", "-c", script]).unwrap();
    let mut client = server.client(&format!("mine --exec {}", shlex::try_quote(&command).unwrap()));
    assert_eq!((client.status(), server.process.status()), (0, 0));
    let lines = &client.out.seen;
    assert!(!lines.iter().any(|line| line.starts_with("ERR")), "{lines:#?}");
    assert_eq!(lines.iter().filter(|line| line.ends_with(" forfeit")).count(), 1, "{lines:#?}");
}

#[test]
fn a_refused_bot_is_reported_while_the_others_play() {
    let server = Server::start("--max-players 4");
    let mut bots = bots(&server, "10 --think 1 --patience 60");
    assert!(bots.logged("has stopped: ").starts_with("The server is full"));
    bots.signal("TERM");
    bots.fails(4, "of 10 bots: The server is full");
}
