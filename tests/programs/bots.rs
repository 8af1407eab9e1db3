//! Tournaments, and programs that play a seat. A child shares its client's stderr, so waiting for a
//! client's status also shows that no child was left running.

use std::{fs, os::unix::fs::symlink};

use crate::process::{BOTS, Process, Server};

/// A link to the scripted engine, whose name picks its quirk.
fn engine(server: &Server, quirk: &str) -> String {
    let path = server.process.home.path().join(quirk);
    symlink(fs::canonicalize("tests/fixtures/engine.sh").unwrap(), &path).unwrap();
    format!("--engine {} --size 15 --win 5", path.display())
}

fn bots(server: &Server, arguments: &str) -> Process {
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
        ("sh -c \"sleep 100 & sleep 100\"", "did it flush its output?"),
        ("sh -c \"echo hello; sleep 100\"", "printed \"hello\""),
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
fn engines_with_quirks_play_a_round_robin_from_openings() {
    for opening in [0, 3] {
        let flags =
            "--tournament --format round-robin --max-entrants 4 --size 15 --win 5 --turn-time 30";
        let mut server = Server::start(&format!("{flags} --opening {opening}"));
        let mut engines = ["plain", "cr", "unknown", "mute"]
            .map(|name| server.client(&format!("{name} {}", engine(&server, name))));
        assert_eq!((engines.each_mut().map(Process::status), server.process.status()), ([0; 4], 0));
        assert!(server.process.out.seen[0].ends_with(",0]"), "{:#?}", server.process.err.seen);
        let first_moves =
            engines[0].out.seen.iter().filter(|line| line.starts_with("MOVED")).take(2);
        assert!(
            opening > 0 || first_moves.eq(["MOVED X 0 0", "MOVED O 1 0"]),
            "x,y is column, row"
        );
    }
}

#[test]
fn an_engine_that_refuses_crashes_or_hangs_is_named_and_ended() {
    for (quirk, cause) in [
        ("refuses", "ERROR unsupported rule"),
        ("crashes", "exit status: 7"),
        ("hangs", "did it flush"),
    ] {
        let server = Server::start(if quirk == "hangs" { "--turn-time 300ms" } else { "" });
        let _opponent = bots(&server, "1 --size 15 --win 5");
        server.client(&format!("mine {}", engine(&server, quirk))).fails(1, cause);
    }
}
