//! Games, absences and tournaments.

use std::time::Duration;

use noughts::{
    game::{Cell, Mark, Move, bot},
    net::Close,
    protocol::{Abort, Capabilities, Departure, Ending, Message, ToClient, Verdict},
    server::{
        Config, ConnectionEvent, Event,
        one_shot::{self, Outcome},
    },
    time::secs,
    tournament::Format,
};

use crate::bench::Bench;

#[test]
fn a_whole_game_ends_with_a_result_and_then_ratings() {
    let (mut bench, [x, o]) = Bench::with_game();
    for (player, row, col) in [(x, 0, 0), (o, 1, 0), (x, 0, 1), (o, 1, 1), (x, 0, 2)] {
        bench.play(player, Cell::new(row, col));
    }
    let (game, _, board) = bench.inboxes[&o].seat.clone().unwrap();
    assert_eq!(board.board().to_string(), "XXXOO....");
    let over = ToClient::Over { winner: Some(Mark::X), ending: Ending::Line };
    let rating =
        |points, rank, change| ToClient::Rating { points, rank, after: Some((game, change)) };
    assert!(bench.take(x).ends_with(&[over.clone(), rating(5, 1, 5)]));
    assert!(bench.take(o).ends_with(&[over, rating(0, 2, 0)]));
}

#[test]
fn a_crash_pauses_the_game_and_a_new_connection_resumes_it_with_the_clock_as_it_stood() {
    let (mut bench, [x, o]) = Bench::with_game();
    bench.play(x, Cell::new(1, 1));
    bench.wait(secs(3));
    let name_of_o = bench.name_of(Mark::O, x);
    bench.happen(o, ConnectionEvent::Silent);
    assert_eq!(bench.take(x), [ToClient::Paused { mark: Mark::O, wait_ms: 30_000 }]);
    bench.wait(secs(25));

    let o = bench.sign_in(&name_of_o);
    let (for_x, for_o) = (bench.take(x), bench.take(o));
    assert_eq!(for_x[0], ToClient::Resumed { mark: Mark::O, rejoin_ms: 30_000 });
    assert!(matches!(for_x[1..], [ToClient::State { mover: Some(Mark::O), clock_ms: 17_000, .. }]));
    assert!(matches!(for_o[0], ToClient::Welcome { seated: true, .. }));
    let moves = vec![Move { mark: Mark::X, cell: Cell::new(1, 1) }];
    assert!(for_o.ends_with(&[ToClient::History { moves }, for_x[1].clone()]));
    bench.play(o, Cell::new(0, 0));
    assert!(bench.inboxes[&x].is_called_to_move);
}

#[test]
fn a_tournament_runs_from_sign_up_to_verdicts_past_an_entrant_who_quits() {
    let tournament = one_shot::Config { format: Format::RoundRobin, ..one_shot::Config::default() };
    let mut bench = Bench::new(&Config { tournament: Some(tournament), ..Config::default() });
    let entrants = ["a", "b", "c", "d", "e"].map(|name| bench.sign_in(name));
    bench.wait(secs(30));
    bench.happen(entrants[4], ConnectionEvent::Closed(Close::TimedOut));
    while let Some(&mover) = entrants[..4].iter().find(|e| bench.inboxes[e].is_called_to_move) {
        let inbox = bench.inboxes.get_mut(&mover).unwrap();
        inbox.is_called_to_move = false;
        let cell = bot::standard(&inbox.seat.as_ref().unwrap().2).unwrap();
        bench.play(mover, cell);
    }
    let report = std::iter::from_fn(|| bench.hub.poll_event()).find_map(|event| match event {
        Event::TournamentOver(Outcome::Played(report)) => Some(report),
        _ => None,
    });
    let standings = report.unwrap().standings;
    assert_eq!((standings.removed, standings.rows[4].removed_for), (1, Some("quit")));
    assert_eq!(standings.rows.iter().map(|row| row.points).sum::<u32>(), 40);
    let won = ToClient::Tournament { verdict: Verdict::Won };
    let told = entrants.iter().filter(|entrant| bench.inboxes[entrant].messages.contains(&won));
    assert!(standings.winners > 0 && told.count() == standings.winners);
    assert!(!bench.hub.is_finished(bench.now) && bench.hub.is_finished(bench.now + secs(5)));
}

const X_RESIGNED: ToClient = ToClient::Over { winner: Some(Mark::O), ending: Ending::Forfeit };

#[test]
fn someone_who_was_away_when_the_game_ended_is_told_the_result_however_they_went() {
    let text = "Your game ended while you were away: you won by forfeit.".into();
    let note = ToClient::Note { text };
    let ways =
        [None, Some(ConnectionEvent::Silent), Some(ConnectionEvent::Closed(Close::TimedOut))];
    for (way, capabilities) in
        ways.iter().flat_map(|way| [(way, Capabilities::ALL), (way, Capabilities(0))])
    {
        let (mut bench, [x, o]) = Bench::with_game();
        let name = bench.name_of(Mark::O, x);
        way.iter().for_each(|event| bench.happen(o, event.clone()));
        bench.resign(x);
        bench.capabilities = capabilities;
        let o = bench.sign_in(&name);
        let told = bench.take(o);
        if capabilities == Capabilities::ALL {
            assert_eq!(told[2], ToClient::Recap);
            assert!(told.ends_with(&[X_RESIGNED, note.clone(), ToClient::Waiting]), "{told:?}");
        } else {
            let expired = ToClient::Aborted { why: Abort::Expired };
            assert_eq!(told[2..], [expired, note.clone(), ToClient::Waiting]);
        }
    }
}

#[test]
fn someone_whose_absence_drew_the_game_is_shown_it_and_told_the_result() {
    let (mut bench, [x, o]) = Bench::with_game();
    let name = bench.name_of(Mark::O, x);
    bench.happen(o, ConnectionEvent::Silent);
    bench.happen(o, ConnectionEvent::Closed(Close::TimedOut));
    bench.run_for(secs(31));
    let o = bench.sign_in(&name);
    let told = bench.take(o);
    assert_eq!(told[2], ToClient::Recap);
    let [.., over, aborted, ToClient::Note { text }, ToClient::Waiting] = &told[..] else {
        panic!("{told:?}");
    };
    assert_eq!(*over, ToClient::Over { winner: None, ending: Ending::Absent });
    assert_eq!(*aborted, ToClient::Aborted { why: Abort::Expired });
    assert!(text.contains("draw"), "{text}");
}

#[test]
fn someone_whose_client_had_the_result_is_not_told_it_again() {
    let (mut bench, [x, o]) = Bench::with_game();
    let name = bench.name_of(Mark::O, x);
    bench.resign(x);
    bench.happen(o, ConnectionEvent::Delivered);
    let o = bench.sign_in(&name);
    assert_eq!(bench.take(o)[2..], [ToClient::Waiting]);
}

#[test]
fn a_result_that_is_sent_to_a_new_connection_outlives_a_crash_until_it_is_acknowledged() {
    for is_acknowledged in [false, true] {
        let mut bench = Bench::new(&Config::default());
        bench.restart(&Config::default());
        let [alice, bob] = ["alice", "bob"].map(|name| bench.sign_in(name));
        bench.resign(alice);
        bench.reconnecting = Some(bob);
        let bob = bench.sign_in("bob");
        assert!(matches!(bench.take(bob)[0], ToClient::Welcome { seated: true, .. }));
        if is_acknowledged {
            bench.happen(bob, ConnectionEvent::Delivered);
        }
        bench.restart(&Config::default());
        let bob = bench.sign_in("bob");
        assert_eq!(bench.take(bob).contains(&ToClient::Recap), !is_acknowledged);
    }
}

#[test]
fn an_opponent_who_falls_silent_after_the_game_is_shown_as_away() {
    let (mut bench, [x, o]) = Bench::with_game();
    bench.resign(x);
    bench.take(x);
    bench.happen(o, ConnectionEvent::Silent);
    bench.happen(o, ConnectionEvent::Heard);
    assert_eq!(
        bench.take(x),
        [true, false].map(|is_away| ToClient::Away { mark: Mark::O, is_away })
    );
}

#[test]
fn an_entrant_is_told_of_sign_up_a_bye_a_timeout_and_the_standings_if_its_client_can_read_them() {
    let tournament = one_shot::Config { min_entrants: 3, ..one_shot::Config::default() };
    let mut bench = Bench::new(&Config { tournament: Some(tournament), ..Config::default() });
    bench.capabilities = Capabilities(0);
    let old = bench.sign_in("old");
    bench.capabilities = Capabilities::ALL;
    let [new, last] = ["new", "last"].map(|name| bench.sign_in(name));
    bench.wait(secs(1));
    let news = ToClient::SignUp { entrants: 3, needed: 3, most: 10, ends_in_ms: 29_000 };
    assert_eq!(bench.take(last).last(), Some(&news));
    bench.wait(secs(29));
    assert_eq!(bench.take(last), [ToClient::Round { number: 1 }, ToClient::Bye]);

    // Nobody moves, so X's clock runs out in both rounds.
    [20, 20, 3].into_iter().for_each(|seconds| bench.wait(secs(seconds)));
    let (for_old, for_new) = (bench.take(old), [bench.take(new), bench.take(last)].concat());
    assert!(for_new.contains(&ToClient::Left { mark: Mark::X, how: Departure::OutOfTime }));
    assert!(for_old.contains(&ToClient::Left { mark: Mark::X, how: Departure::Resigned }));
    assert!(for_old.iter().all(|message| message.encode()[0] < ToClient::UNASSIGNED));
    let rows = for_new.iter().filter(|message| matches!(message, ToClient::Standing { .. }));
    assert_eq!(rows.count(), 3);
}

#[test]
fn a_turn_time_that_is_no_whole_number_of_microseconds_still_runs_out() {
    let turn_time = Duration::from_nanos(500);
    let mut bench = Bench::new(&Config { turn_time, ..Config::default() });
    let [alice, _] = ["alice", "bob"].map(|name| bench.sign_in(name));
    let moves = |bench: &Bench| bench.inboxes[&alice].seat.as_ref().unwrap().2.moves().len();
    bench.wait(secs(3));
    assert_eq!(moves(&bench), 0);
    bench.wait(Duration::from_micros(1));
    assert_eq!(moves(&bench), 1);
}

#[test]
fn a_missed_result_is_told_again_until_a_client_has_acknowledged_it() {
    let (mut bench, [x, o]) = Bench::with_game();
    let name = bench.name_of(Mark::O, x);
    bench.resign(x);
    bench.happen(o, ConnectionEvent::Closed(Close::TimedOut));
    let recaps = [false, true, true].map(|acknowledges| {
        let o = bench.sign_in_idle(&name);
        if acknowledges {
            bench.happen(o, ConnectionEvent::Delivered);
        }
        bench.take(o).contains(&ToClient::Recap)
    });
    assert_eq!(recaps, [true, true, false]);
}
