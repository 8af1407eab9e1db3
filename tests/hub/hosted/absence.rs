//! Entrants who drop out, leave and return.

use super::*;

fn in_the_first_break(settings: TournamentSettings, names: &str) -> Club {
    let mut club = Club::started(settings, names);
    club.finish_games();
    club
}

#[test]
fn a_short_drop_costs_nothing_and_a_long_one_only_that_game() {
    let mut club = Club::started(swiss(2), "abcd");
    club.happen("a", ConnectionEvent::Silent);
    club.wait(20);
    club.happen("a", ConnectionEvent::Heard);
    assert_eq!(club.playing(), "abcd");
    club.happen("a", ConnectionEvent::Silent);
    club.wait(31);
    assert!(!club.playing().contains('a') && club.points_of("a") == 0);
    club.happen("a", ConnectionEvent::Heard);
    club.finish_games();
    club.wait(10);
    assert_eq!(club.playing(), "abcd");
}

#[test]
fn a_swiss_leaves_out_whoever_is_absent_until_they_return_with_their_points() {
    let mut club = in_the_first_break(swiss(3), "abcde");
    club.quit("a");
    club.wait(10);
    assert_eq!(club.playing(), "bcde");
    club.enter("a");
    assert_eq!(latest_news(&club.take("a")).1.part, Part::Waiting);
    club.finish_games();
    club.quit("e");
    club.wait(10);
    assert_eq!((club.playing(), club.points_of("a")), ("abcd".into(), 2));
}

#[test]
fn in_a_round_robin_only_the_absentee_s_opponent_waits_and_only_once() {
    let mut club = in_the_first_break(of_format(TournamentFormat::RoundRobin), "abcd");
    club.happen("a", ConnectionEvent::Silent);
    club.wait(10);
    assert_eq!(club.games().len(), 1);
    club.finish_games();
    club.wait(29);
    assert_eq!(club.status().stage, Stage::Round);
    club.wait(1);
    assert_eq!(club.status().stage, Stage::Break);
    club.wait(10);
    club.finish_games();
    assert_eq!((club.status().stage, club.status().round), (Stage::Break, 3));
    let results = club.bench.hub.tournament_results(CODE, "a");
    assert_eq!(
        results.iter().map(|result| result.game.is_some()).collect::<Vec<_>>(),
        [true, false, false]
    );
}

#[test]
fn a_finalist_who_is_back_in_time_plays_and_one_who_has_left_loses() {
    let mut club = in_the_first_break(of_format(TournamentFormat::Knockout), "abcd");
    club.happen("a", ConnectionEvent::Silent);
    club.wait(35);
    club.happen("a", ConnectionEvent::Heard);
    club.wait(1);
    assert!(club.playing().contains('a'));

    let mut club = in_the_first_break(of_format(TournamentFormat::Knockout), "abcd");
    club.quit("a");
    club.wait(10);
    assert_eq!(club.status().stage, Stage::Finished);
    assert_ne!(club.rows()[0].name, "a");
}

#[test]
fn when_the_access_point_fails_in_a_break_the_round_waits_for_the_room() {
    let mut club = in_the_first_break(swiss(2), "abcdef");
    club.happen("cdef", ConnectionEvent::Silent);
    club.wait(200);
    club.happen("cde", ConnectionEvent::Heard);
    club.wait(20);
    assert_eq!(club.playing(), "");
    club.happen("f", ConnectionEvent::Heard);
    club.wait(1);
    assert_eq!(club.playing(), "abcdef");
}

#[test]
fn it_goes_on_without_most_of_the_room_after_the_restore_time() {
    let mut club = in_the_first_break(swiss(2), "abcdef");
    club.happen("cdef", ConnectionEvent::Silent);
    club.wait(299);
    assert_eq!(club.playing(), "");
    club.wait(3);
    assert_eq!(club.playing(), "ab");
}

#[test]
fn a_swiss_that_only_one_is_left_in_ends_as_it_stands() {
    let mut club = in_the_first_break(swiss(5), "ab");
    club.quit("b");
    club.wait(39);
    assert_eq!(club.status().stage, Stage::Break);
    club.wait(1);
    assert_eq!((verdicts(&club.take("a")), club.points()), (vec![Verdict::Won], "a2 b0".into()));
}

#[test]
fn whoever_was_away_at_the_end_gets_their_verdict_on_returning() {
    let mut club = in_the_first_break(swiss(2), "abc");
    club.quit("c");
    club.play_to_the_end();
    club.enter("c");
    assert_eq!(verdicts(&club.take("c")), [Verdict::Lost]);
}

#[test]
fn someone_in_a_casual_game_at_the_start_is_called_when_it_ends() {
    let mut club = Club::signing_up(of_format(TournamentFormat::Knockout), "ab");
    let friend = club.bench.sign_in_idle("z");
    club.ask("a", ToServer::Challenge { name: "z".into(), size: None, rule: None });
    club.bench.send(friend, &ToServer::Accept { name: "a".into() });
    club.start();
    club.wait(10);
    assert_eq!(club.playing(), "az");
    club.bench.resign(friend);
    club.wait(1);
    assert_eq!(club.playing(), "ab");
}

#[test]
fn rounds_of_walkovers_with_no_break_do_not_all_happen_in_one_instant() {
    let settings = TournamentSettings { break_ms: 0, ..of_format(TournamentFormat::RoundRobin) };
    let mut club = Club::started(settings, "abcdefghijklmnop");
    club.quit("bcdefghijklmnop");
    club.wait(0);
    assert_eq!(club.status().round, 2, "the first had games, and the second has only walkovers");
    club.wait(3600);
    assert_eq!(club.status().stage, Stage::Finished);
}
