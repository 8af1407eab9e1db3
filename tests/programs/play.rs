//! Games, crashes and signals.

use std::collections::HashMap;

use crate::process::{CLIENT, Process, Server, X_WINS, play};

#[test]
fn five_clients_that_share_a_new_key_file_make_two_games_and_leave_one_waiting() {
    let mut server = Server::start("");
    let mut clients = ["a", "b", "c", "d", "e"].map(|name| server.client(name));
    clients.iter_mut().for_each(|client| drop(client.expect("WAITING")));
    (0..2).for_each(|_| drop(server.process.logged(" started: ")));
    let mut tables = HashMap::new();
    for client in &mut clients {
        client.say("TOP");
        client.expect("TOP END");
        *tables
            .entry(client.out.seen.iter().find(|line| line.starts_with("GAME")).cloned())
            .or_insert(0) += 1;
    }
    assert_eq!(tables.remove(&None), Some(1));
    assert_eq!(tables.into_values().collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn refused_moves_and_a_one_sided_rematch_change_nothing() {
    let server = Server::start("--turn-time 0");
    let [mut x, mut o] = server.seat("");
    o.say("0 0");
    o.expect("ERR not-your-turn");
    x.say("MOVE 1 1");
    o.expect("GO 1");
    for (cell, error) in [("1 1", "ERR occupied"), ("9 9", "ERR out-of-range")] {
        o.say(cell);
        o.expect(error);
    }
    o.say("0 0\nRESIGN");
    assert_eq!(x.expect("MOVED O"), "MOVED O 0 0");
    assert_eq!(x.expect("STATE"), "STATE O...X....");
    x.expect("WIN X forfeit");
    x.say("REMATCH\nREMATCH\nCHAT again?");
    o.expect("CHAT X again?");
    let count = |prefix| o.out.seen.iter().filter(|line| line.starts_with(prefix)).count();
    assert_eq!([count("GAME"), count("OFFER X")], [1, 1]);
    o.say("REMATCH");
    assert_eq!([o.expect("YOU"), o.expect("STATE")], ["YOU X", "STATE ........."]);
}

#[test]
fn a_game_finishes_at_30_percent_loss_on_both_clients() {
    let server = Server::start("--turn-time 0");
    let mut players = ["a", "b"].map(|name| {
        server.client(&format!("{name} --bot random --games 1 --link loss=30,delay=50"))
    });
    let results = players
        .each_mut()
        .map(|p| p.out.find(|line| line.starts_with("WIN") || line == "DRAW full"));
    assert_eq!(results[0], results[1]);
    assert_eq!(players.each_mut().map(Process::status), [0, 0]);
}

#[test]
fn every_kind_of_variant_is_played_through_the_server() {
    let seat = |flags| (Server::start("--turn-time 0"), flags);
    let (server, flags) = seat("--size 4 --players 3");
    assert_eq!(
        play(&mut server.seat::<3>(flags), "0,0 0,1 0,2 1,1 1,0 1,2 2,2 2,0 2,1 3,3"),
        "WIN X line"
    );
    let six = "7,0 0,0 7,1 0,1 7,2 0,2 7,4 0,3 7,5 9,9 7,3";
    for (flags, moves, result) in [
        ("--win corners", "0,0 1,0 0,2 1,1 2,0 1,2 2,2", "WIN X corners"),
        ("--size 15 --win 5", six, "WIN X line"),
        ("--size 15 --win exactly-5", &format!("{six} 0,4"), "WIN O line"),
    ] {
        let (server, flags) = seat(flags);
        assert_eq!(play(&mut server.seat::<2>(flags), moves), result);
    }
}

#[test]
fn a_file_scripts_a_game_and_its_end_is_an_absence() {
    let server = Server::start("--turn-time 0");
    let [mut x, mut o] = server.seat("");
    x.say("\u{FEFF}wait\r\n0,0\r\nWAIT\r\n0,1\r\nWAIT\r\n0,2\r\nWAIT\r\nQUIT");
    o.say("WAIT\n1 0\nWAIT\nnonsense\n1 1\nCHAT brb");
    o.child.stdin.take();
    assert_eq!(o.status(), 0);
    for line in ["ERR syntax", "MOVED O 1 1", "CHAT O brb"] {
        assert!(o.out.seen.iter().any(|seen| seen.starts_with(line)), "{line}: {:?}", o.out.seen);
    }
    // X's last move races O's leaving, so the game is either won or paused.
    x.out.find(|line| line.starts_with("PAUSED O") || line == "WIN X line");
}

#[test]
fn an_empty_input_signs_in_and_exits() {
    let server = Server::start("");
    let mut client = server.client("alice --link delay=20");
    client.child.stdin.take();
    assert_eq!(client.status(), 0);
    assert_eq!(client.out.seen, ["RATING 0 1", "WAITING"]);
}

#[test]
fn a_killed_client_pauses_the_game_and_the_same_command_resumes_it() {
    let server = Server::start("--turn-time 0");
    let [mut x, mut o] = server.seat("");
    x.say("1 1\nCHAT hello");
    o.expect("CHAT");
    o.signal("KILL");
    x.expect("PAUSED O 30000");
    let mut o = server.client(&x.name_of('O'));
    ["YOU O", "MOVED X 1 1", "CHAT X hello", "STATE ....X....", "GO 1"]
        .into_iter()
        .for_each(|line| drop(o.expect(line)));
    x.expect("RESUMED O");
}

#[test]
fn a_signal_is_an_absence_that_says_how_long_is_left() {
    let server = Server::start("--rejoin-time 1s --abandon forfeit");
    let [mut x, mut o] = server.seat("");
    o.signal("INT");
    o.logged("within 1 s");
    assert_eq!(o.status(), 0);
    x.expect("PAUSED O 1000");
    x.expect("WIN X forfeit");
}

#[test]
fn a_killed_or_stopped_server_is_unavailable_and_the_client_exits_3() {
    for signal in ["KILL", "TERM"] {
        let mut server = Server::start("");
        let mut client = server.client("alice --patience 1s");
        client.expect("WAITING");
        server.process.signal(signal);
        client.expect("UNAVAILABLE");
        client.fails(3, "Server unavailable");
        assert!(signal == "KILL" || server.process.status() == 0);
    }
}

#[test]
fn a_stalled_server_pauses_nobody() {
    let server = Server::start("--turn-time 0");
    let mut players = server.seat::<2>("");
    server.process.signal("STOP");
    players.iter_mut().for_each(|player| drop(player.expect("UNAVAILABLE")));
    server.process.signal("CONT");
    players[0].say("0,0");
    players[1].expect("MOVED X");
    assert!(!players[1].out.seen.iter().any(|line| line.starts_with("PAUSED")));
}

#[test]
fn a_second_client_replaces_the_first_and_a_third_player_finds_the_room_full() {
    let server = Server::start("--turn-time 0");
    let [mut x, o] = server.seat("--room Den");
    server.client("third --room dEN").fails(4, "room is full");
    let again = server.client(&o.name_of('X').to_uppercase());
    x.fails(4, "Another client signed in");
    assert_eq!(play(&mut [again, o], X_WINS), "WIN X line");
}

#[test]
fn the_demo_plays_one_game_by_itself_with_no_display_and_writes_no_file() {
    for flags in ["--demo", "--demo bot-1 --size 5 --players 3 --win 4"] {
        let mut demo = Process::start(
            CLIENT,
            &format!(
                "{flags}{}",
                if cfg!(target_os = "macos") { " --ui lines --bot standard --games 1" } else { "" }
            ),
        );
        assert_eq!(demo.status(), 0);
        assert_eq!(
            demo.out
                .seen
                .iter()
                .filter(|line| line.starts_with("WIN") || line.starts_with("DRAW"))
                .count(),
            1
        );
        assert_eq!(demo.home.path().read_dir().unwrap().count(), 0);
    }
}
