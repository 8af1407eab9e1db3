//! Seeks, lists, watching, challenges and draw offers.

use noughts::{
    game::{Cell, Mark, Rule, Variant},
    net::{Backlog, Close, MAX_MESSAGE},
    protocol::*,
    server::{Config, ConnectionEvent, ConnectionId},
    time::secs,
};

use crate::bench::Bench;

fn refused(why: Refusal) -> Vec<ToClient> {
    vec![ToClient::Refused { why }]
}

fn seek_room(code: &str) -> ToServer {
    ToServer::Seek { wish: Wish::default(), room: Some(code.into()) }
}

fn watch(subject: Subject, room: Option<&str>) -> ToServer {
    ToServer::Watch { subject, room: room.map(String::from) }
}

fn challenge(name: &str) -> ToServer {
    ToServer::Challenge { name: name.into(), size: Some(15), rule: Some(Rule::AtLeast(5)) }
}

/// alice and bob at a table in the room "den", and carol idle.
fn private_game() -> (Bench, [ConnectionId; 3], GameId) {
    let mut bench = Bench::new(&Config::default());
    let players = ["alice", "bob", "carol"].map(|name| bench.sign_in_idle(name));
    players[..2].iter().for_each(|&player| bench.send(player, &seek_room("Den")));
    let game = bench.game_of(players[0]);
    (bench, players, game)
}

#[test]
fn idling_leaves_the_pool_and_the_room_and_a_later_find_asks_for_the_last_seek() {
    let mut bench = Bench::new(&Config::default());
    let [a, b, c] = ["a", "b", "c"].map(|name| bench.sign_in_idle(name));
    let answer = bench.ask(a, &seek_room("den"));
    assert_eq!(answer, [ToClient::Seeking { variant: Variant::CLASSIC }, ToClient::Waiting]);
    assert_eq!(bench.ask(a, &ToServer::Idle), [ToClient::Idle]);
    assert_eq!(bench.ask(b, &seek_room("den")).last(), Some(&ToClient::Waiting));
    bench.send(c, &seek_room("den"));
    assert_eq!(bench.ask(a, &ToServer::Find), refused(Refusal::RoomFull));
    assert_eq!(bench.ask(b, &ToServer::Idle), refused(Refusal::InGame));
    bench.resign(b);
    bench.send(b, &ToServer::Idle);
    bench.send(c, &ToServer::Find);
    bench.send(a, &ToServer::Find);
    assert_eq!(bench.game_of(a), bench.game_of(c));
}

#[test]
fn playing_a_challenge_does_not_take_back_a_place_in_a_room() {
    let mut bench = Bench::new(&Config::default());
    let [a, b, c, x] = ["a", "b", "c", "x"].map(|name| bench.sign_in_idle(name));
    bench.send(a, &seek_room("den"));
    bench.send(a, &ToServer::Idle);
    bench.send(b, &seek_room("den"));
    bench.send(x, &challenge("a"));
    bench.send(a, &ToServer::Accept { name: "x".into() });
    bench.resign(a);
    bench.send(c, &seek_room("den"));
    assert_eq!(bench.game_of(b), bench.game_of(c));
    assert_eq!(bench.ask(a, &ToServer::Find), refused(Refusal::RoomFull));
}

#[test]
fn no_rematch_begins_for_someone_whose_place_was_taken_while_they_were_silent() {
    let (mut bench, [alice, bob, carol], game) = private_game();
    bench.resign(alice);
    bench.send(alice, &ToServer::Rematch { game });
    bench.happen(alice, ConnectionEvent::Silent);
    bench.send(carol, &seek_room("den"));
    bench.send(bob, &ToServer::Rematch { game });
    bench.happen(alice, ConnectionEvent::Heard);
    assert_eq!(bench.hub.stats(bench.now).games_started, 1);
}

#[test]
fn who_says_what_each_is_doing() {
    let (mut bench, [.., carol], _) = private_game();
    let (dave, _erin) = (bench.sign_in_idle("dave"), bench.sign_in("erin"));
    bench.send(dave, &watch(Subject::Player("ALICE".into()), None));
    let answer = bench.ask(carol, &ToServer::Who);
    let [ToClient::Players { rows }, ToClient::PlayersEnd { count: 5 }] = &answer[..] else {
        panic!("{answer:?}")
    };
    let words: Vec<_> = rows.iter().map(|row| row.activity.word()).collect();
    assert_eq!(words, ["playing", "playing", "idle", "watching", "waiting"]);
}

#[test]
fn lists_stop_at_a_hundred_rows_fit_their_messages_and_are_rationed() {
    let mut bench = Bench::new(&Config::default());
    for number in 0..300 {
        bench.sign_in(&format!("{number:03}{}", "🇳🇿".repeat(15)));
    }
    let asker = bench.sign_in_idle("asker");
    let (mut players, mut games) = (0, 0);
    for (request, end) in [
        (ToServer::Who, ToClient::PlayersEnd { count: 301 }),
        (ToServer::Games { room: None }, ToClient::LiveEnd { count: 150 }),
    ] {
        let answer = bench.ask(asker, &request);
        assert_eq!(answer.last(), Some(&end));
        for message in answer {
            assert!(message.encode().len() <= MAX_MESSAGE);
            match message {
                ToClient::Players { rows } => players += rows.len(),
                ToClient::Live { games: rows } => games += rows.len(),
                _ => {}
            }
        }
    }
    assert!(players == 100 && (90..=100).contains(&games), "{players}, {games}");
    assert_eq!(bench.ask(asker, &ToServer::Who), refused(Refusal::TooFast));
    bench.wait(secs(2));
    assert!(bench.ask(asker, &ToServer::Who).len() > 1);
}

#[test]
fn a_watcher_joins_in_mid_game_reads_no_chat_cannot_act_and_pauses_nothing() {
    let (mut bench, [x, o]) = Bench::with_game();
    let (game, watcher) = (bench.game_of(x), bench.sign_in_idle("carol"));
    let chat = ToServer::Chat { game, text: "secret".into() };
    bench.play(x, Cell::new(1, 1));
    bench.send(x, &chat);
    let snapshot = bench.ask(watcher, &watch(Subject::Game(game), None));
    use ToClient::{History, Seat, State, Watching};
    assert!(matches!(
        snapshot[..],
        [Watching { .. }, Seat { .. }, Seat { .. }, History { .. }, State { turn: 1, .. }]
    ));
    for request in [chat.clone(), ToServer::Resign { game }, ToServer::Draw { game }] {
        assert_eq!(bench.ask(watcher, &request), refused(Refusal::NoGame));
    }
    let answer = bench.ask(watcher, &ToServer::Move { game, turn: 1, cell: Cell::new(0, 0) });
    assert_eq!(answer, [ToClient::MoveRefused { game, turn: 1, why: Refusal::NoGame }]);
    bench.send(o, &chat);
    bench.happen(watcher, ConnectionEvent::Silent);
    bench.play(o, Cell::new(0, 0));
    assert!(matches!(bench.take(watcher)[..], [State { turn: 2, mover: Some(Mark::X), .. }]));
    bench.happen(watcher, ConnectionEvent::Closed(Close::TimedOut));
    assert_eq!(bench.hub.stats(bench.now).watchers, 0);
}

#[test]
fn a_follower_goes_with_the_player_into_the_rematch() {
    let (mut bench, [x, o]) = Bench::with_game();
    let (game, follower) = (bench.game_of(x), bench.sign_in_idle("carol"));
    let answer = bench.ask(follower, &watch(Subject::Player("Bob".into()), None));
    assert_eq!(answer[0], ToClient::Following { name: "bob".into() });
    bench.resign(x);
    [x, o].into_iter().for_each(|player| bench.send(player, &ToServer::Rematch { game }));
    let rematch = ToClient::Watching { id: bench.game_of(x), variant: Variant::CLASSIC };
    assert!(
        matches!(&bench.take(follower)[..3], [ToClient::Left { .. }, ToClient::Over { .. }, next] if *next == rematch)
    );
}

#[test]
fn a_private_game_is_seen_only_with_its_code_or_by_its_players_during_it_and_after() {
    let (mut bench, [alice, _, carol], game) = private_game();
    let hidden = [ToClient::LiveEnd { count: 0 }];
    assert_eq!(bench.ask(carol, &ToServer::Games { room: Some("other".into()) }), hidden);
    assert_eq!(bench.ask(carol, &watch(Subject::Game(game), None)), refused(Refusal::NoGame));
    assert_eq!(bench.ask(carol, &watch(Subject::Player("alice".into()), None)).len(), 1);
    assert_eq!(bench.ask(carol, &ToServer::Games { room: Some("DEN".into()) }).len(), 2);
    assert_eq!(bench.ask(alice, &ToServer::Games { room: None }).len(), 2);
    assert_eq!(bench.ask(carol, &watch(Subject::Game(game), Some("DEN"))).len(), 4);

    bench.resign(alice);
    bench.send(alice, &seek_room("elsewhere"));
    for (asker, room, may_see) in
        [(carol, None, false), (carol, Some("den"), true), (alice, None, true)]
    {
        let room = || room.map(String::from);
        let history =
            bench.ask(asker, &ToServer::History { name: Some("bob".into()), room: room() });
        assert_eq!(
            (history.len(), history.last()),
            (1 + usize::from(may_see), Some(&ToClient::PastEnd))
        );
        let record = bench.ask(asker, &ToServer::Fetch { game, room: room() });
        assert_eq!(record == refused(Refusal::NoGame), !may_see, "{record:?}");
    }
}

#[test]
fn an_agreed_draw_can_be_fetched_with_its_times_and_synced_waits_for_that() {
    let (mut bench, [x, o]) = Bench::with_game();
    let game = bench.game_of(x);
    bench.wait(secs(4));
    bench.play(x, Cell::new(1, 1));
    assert_eq!(bench.ask(x, &ToServer::Draw { game }), [ToClient::Proposed { mark: Mark::X }]);
    assert_eq!(
        bench.ask(o, &ToServer::Draw { game })[1],
        ToClient::Over { winner: None, ending: Ending::Agreed }
    );
    bench.take(x);
    for request in [ToServer::Fetch { game, room: None }, ToServer::Sync] {
        bench.hub.handle_connection(bench.now, x, ConnectionEvent::Message(request.encode()));
    }
    bench.wait(secs(0));
    use ToClient::{Archived, ArchivedEnd, ArchivedMoves, Synced};
    let answer = bench.take(x);
    let [Archived { game, .. }, ArchivedMoves { moves }, ArchivedEnd, Synced] = &answer[..] else {
        panic!("{answer:?}")
    };
    assert_eq!((game.ending, moves.len(), moves[0].ms), (Ending::Agreed, 1, Some(4000)));
}

#[test]
fn a_challenge_is_declined_lapses_or_takes_both_out_of_the_pool_into_its_game() {
    let mut bench = Bench::new(&Config::default());
    let (alice, bob) = (bench.sign_in("alice"), bench.sign_in_idle("bob"));
    let over = |how| vec![ToClient::ChallengeOver { name: "bob".into(), is_yours: true, how }];
    assert_eq!(bench.ask(alice, &challenge("alice")), refused(Refusal::NoPlayer));
    bench.ask(alice, &challenge("BOB"));
    assert!(
        matches!(&bench.take(bob)[..], [.., ToClient::Challenge { name, is_yours: false, .. }] if name == "alice")
    );
    bench.send(bob, &ToServer::Decline { name: "alice".into() });
    assert_eq!(bench.take(alice), over(ChallengeEnd::Declined));
    bench.ask(alice, &challenge("bob"));
    bench.wait(secs(60));
    assert_eq!(bench.take(alice), over(ChallengeEnd::Lapsed));
    assert_eq!(
        bench.ask(bob, &ToServer::Accept { name: "alice".into() }),
        refused(Refusal::NoPlayer)
    );

    bench.ask(alice, &challenge("bob"));
    bench.send(bob, &ToServer::Accept { name: "alice".into() });
    let told = bench.take(alice);
    assert_eq!(told[..1], over(ChallengeEnd::Accepted));
    assert!(matches!(told[1], ToClient::Game { variant, .. } if variant.size() == 15));
    let carol = bench.sign_in("carol");
    assert_eq!(bench.take(carol).last(), Some(&ToClient::Waiting));
}

#[test]
fn the_sixth_challenge_in_a_row_is_too_fast() {
    let mut bench = Bench::new(&Config::default());
    let [alice, _] = ["alice", "bob"].map(|name| bench.sign_in_idle(name));
    let is_refused =
        [(); 6].map(|()| bench.ask(alice, &challenge("bob")) == refused(Refusal::TooFast));
    assert_eq!(is_refused, [false, false, false, false, false, true]);
}

#[test]
fn a_released_client_is_neither_challenged_nor_offered_a_draw() {
    let mut bench = Bench::new(&Config::default());
    let new = bench.sign_in_idle("new");
    bench.capabilities = Capabilities(0);
    let old = bench.sign_in("old");
    assert_eq!(bench.ask(new, &challenge("old")), refused(Refusal::Unsupported));
    bench.send(new, &ToServer::Find);
    let game = bench.game_of(new);
    assert_eq!(bench.ask(new, &ToServer::Draw { game }), refused(Refusal::Unsupported));
    assert!(bench.take(old).iter().all(|message| message.encode()[0] < ToClient::UNASSIGNED));
}

#[test]
fn someone_who_leaves_a_table_to_watch_it_gets_nothing_ahead_of_the_snapshot() {
    let (mut bench, [x, o]) = Bench::with_game();
    let name = bench.name_of(Mark::O, o);
    bench.resign(x);
    let answer = bench.ask(x, &watch(Subject::Player(name), None));
    assert!(matches!(answer[..2], [ToClient::Following { .. }, ToClient::Watching { .. }]));
}

#[test]
fn a_watcher_who_was_behind_while_the_table_closed_is_not_left_looking_at_it() {
    let (mut bench, [alice, bob, carol], game) = private_game();
    let dave = bench.sign_in_idle("dave");
    bench.send(carol, &watch(Subject::Game(game), Some("den")));
    bench.send(dave, &watch(Subject::Player("alice".into()), Some("den")));
    for watcher in [carol, dave] {
        bench.happen(watcher, ConnectionEvent::Backlog(Backlog::Critical));
        bench.take(watcher);
    }
    bench.resign(alice);
    [alice, bob].into_iter().for_each(|player| bench.send(player, &ToServer::Idle));
    for watcher in [carol, dave] {
        bench.happen(watcher, ConnectionEvent::Backlog(Backlog::Small));
    }
    assert_eq!(bench.take(carol), [ToClient::Idle]);
    assert_eq!(bench.take(dave), [ToClient::Following { name: "alice".into() }]);
}
