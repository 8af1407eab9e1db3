//! Cases that last 10 s or more because a program has to sit out one of its own timeouts. As separate
//! tests, each would keep a core's test thread idle for that long. Tests start in the order of their
//! names, so this one is not left running alone at the end.

use std::thread;

use crate::{
    bots::{bots, engine},
    hosting::with_unread_log,
    process::{BOTS, Process, Server},
};

#[test]
fn programs_get_past_engines_and_logs_that_do_not_answer() {
    thread::scope(|scope| {
        scope.spawn(|| engines_with_quirks_play_a_round_robin(0));
        scope.spawn(|| engines_with_quirks_play_a_round_robin(3));
        scope.spawn(engines_that_chatter_suggest_or_stop_listening_finish_a_round_robin);
        scope.spawn(an_engine_that_hangs_is_named_and_ended);
        scope.spawn(a_log_that_nobody_reads_withholds_no_tournament_s_result);
    });
}

fn engines_with_quirks_play_a_round_robin(opening: u16) {
    let flags =
        "--tournament --format round-robin --max-entrants 4 --size 15 --win 5 --turn-time 30";
    let mut server = Server::start(&format!("{flags} --opening {opening}"));
    let mut engines = ["plain", "cr", "unknown", "mute"]
        .map(|name| server.client(&format!("{name} {}", engine(&server, name))));
    assert_eq!((engines.each_mut().map(Process::status), server.process.status()), ([0; 4], 0));
    assert!(server.process.out.seen[0].ends_with(",0]"), "{:#?}", server.process.err.seen);
    let first_moves = engines[0].out.seen.iter().filter(|line| line.starts_with("MOVED")).take(2);
    assert!(opening > 0 || first_moves.eq(["MOVED X 0 0", "MOVED O 1 0"]), "x,y is column, row");
}

fn engines_that_chatter_suggest_or_stop_listening_finish_a_round_robin() {
    let mut server = Server::start(
        "--tournament --format round-robin --max-entrants 4 --size 15 --win 5 --turn-time 30",
    );
    let mut engines = ["chatters", "suggests", "deaf", "brittle"]
        .map(|name| server.client(&format!("{name} {}", engine(&server, name))));
    assert_eq!((engines.each_mut().map(Process::status), server.process.status()), ([0; 4], 0));
    assert!(server.process.out.seen[0].ends_with(",0]"), "{:#?}", server.process.err.seen);
    assert_eq!(engines[0].err.seen, [""; 0], "chatter is not shown unless it is asked for");
}

fn an_engine_that_hangs_is_named_and_ended() {
    let server = Server::start("--turn-time 300ms");
    let _opponent = bots(&server, "1 --size 15 --win 5");
    server.client(&format!("mine {}", engine(&server, "hangs"))).fails(1, "did it flush");
}

fn a_log_that_nobody_reads_withholds_no_tournament_s_result() {
    let flags =
        "--tournament --turn-time 60 --max-entrants 2 --format round-robin --games-per-pair 20";
    let (mut server, port, _log) = with_unread_log(flags);
    let _bots = Process::start(BOTS, &format!("2 127.0.0.1 {port}"));
    server.expect("[2,0]");
    assert_eq!(server.status(), 0);
}
