//! Creating, entering and leaving, and what an entrant is told.

use super::*;

#[test]
fn a_host_s_mistakes_each_get_one_sentence() {
    let mut club = Club::signing_up(swiss(3), "a");
    club.bench.sign_in_to("z", "den");
    let (hub, now) = (&mut club.bench.hub, club.bench.now);
    let errors = [
        hub.create_tournament(now, "CUP", swiss(3)),
        hub.create_tournament(now, "Den", swiss(3)),
        hub.create_tournament(now, "two words", swiss(3)),
        hub.create_tournament(now, "long", swiss(101)),
        hub.start_tournament(now, "nope\u{1b}"),
        hub.start_tournament(now, "cup"),
    ];
    assert_eq!(
        errors.map(|error| error.unwrap_err().to_string()),
        [
            "the code CUP is in use by a tournament that has not ended",
            "the code Den is in use by a private room; choose another, or have its players leave",
            "that cannot be a tournament's code: it must have no spaces (try _ or - instead)",
            "--rounds must be from 1 to 100",
            &format!("no tournament has the code {}", printable("nope\u{1b}")),
            "tournament Cup needs two entrants to start, and has 1",
        ]
    );
    club.enter("b");
    club.start();
    let again = club.bench.hub.start_tournament(now, CODE).unwrap_err();
    assert_eq!(again.to_string(), "tournament Cup has already started");
    assert_eq!(club.bench.hub.tournament_statuses(now).len(), 1);
}

#[test]
fn entrants_wait_for_the_host_and_see_who_else_has_entered() {
    let mut club = Club::signing_up(swiss(3), "abc");
    club.wait(3600);
    assert_eq!(club.games().len(), 0);
    let messages = club.take("a");
    assert!(matches!(messages[0], ToClient::Welcome { tournament: true, .. }));
    let Some(ToClient::Standings { rows }) = messages.iter().nth_back(1) else { panic!() };
    assert_eq!(rows.iter().map(|row| &*row.name).collect::<String>(), "abc");
    let (status, assignment) = latest_news(&messages);
    assert_eq!((status.stage, status.entrants, status.rounds), (Stage::SignUp, 3, 3));
    assert_eq!(assignment.part, Part::Waiting);
}

#[test]
fn every_way_of_leaving_before_the_start_takes_an_entrant_off_the_list() {
    let mut club = Club::signing_up(swiss(3), "abcdef");
    assert_eq!(club.ask("a", ToServer::Withdraw), [ToClient::Withdrawn, ToClient::Idle]);
    assert_eq!(club.ask("b", ToServer::Idle), [ToClient::Withdrawn, ToClient::Idle]);
    assert_eq!(club.ask("c", seek(None))[0], ToClient::Withdrawn);
    club.quit("d");
    club.bench.sign_in_idle("e");
    club.happen("f", ConnectionEvent::Closed(Close::TimedOut));
    assert_eq!(club.points(), "f0");
    assert_eq!(club.ask("a", ToServer::Withdraw), refused(Refusal::NoTournament));
}

#[test]
fn an_entrant_is_told_the_round_and_opponent_or_bye_and_then_the_break() {
    let mut club = Club::started(swiss(2), "abc");
    let [first, second] = &club.games()[0].clone()[..] else { panic!() };
    let idle = ["a", "b", "c"].into_iter().find(|name| !club.playing().contains(name)).unwrap();
    let opponent = Assignment { part: Part::Playing, opponents: vec![second.clone()] };
    assert_eq!(latest_news(&club.take(first)).1, opponent);
    let messages = club.take(idle);
    assert!(messages.windows(2).any(|two| two == [ToClient::Round { number: 1 }, ToClient::Bye]));
    club.wait(5);
    club.finish_games();
    let (status, assignment) = latest_news(&club.take(first));
    assert_eq!((status.stage, status.break_ms), (Stage::Break, 10_000));
    assert_eq!(assignment.part, Part::Played);
    club.wait(9);
    assert_eq!(club.games().len(), 0);
    club.wait(1);
    assert_eq!((club.games().len(), club.status().round), (1, 2));
}

#[test]
fn whoever_finishes_early_can_watch_until_the_next_round_calls_them() {
    let mut club = Club::started(swiss(2), "abcd");
    let early = club.games()[0][0].clone();
    club.bench.resign(club.connections[&early]);
    let game = club.rows().iter().find_map(|row| row.game).unwrap();
    let answer = club.ask(&early, ToServer::Watch { subject: Subject::Game(game), room: None });
    assert!(!answer.is_empty() && !matches!(answer[0], ToClient::Refused { .. }));
    assert_eq!(club.bench.hub.stats(club.bench.now).watchers, 1);
    club.finish_games();
    club.wait(10);
    assert_eq!((club.playing(), club.bench.hub.stats(club.bench.now).watchers), ("abcd".into(), 0));
}

#[test]
fn a_latecomer_joins_a_swiss_until_its_last_round_and_no_other_format() {
    let mut club = Club::started(swiss(2), "abc");
    club.enter("d");
    club.finish_games();
    club.wait(10);
    assert_eq!(club.playing(), "abcd");
    let late = club.bench.sign_in_idle("e");
    assert_eq!(club.bench.ask(late, &seek(Some(CODE))), refused(Refusal::SignupClosed));

    let mut club = Club::started(of_format(TournamentFormat::RoundRobin), "abc");
    club.enter("d");
    assert_eq!((club.take("d"), club.status().entrants), (vec![], 3));
}

#[test]
fn casual_play_and_other_tournaments_go_on_beside_it_but_cannot_take_its_entrants() {
    let mut club = Club::started(swiss(2), "ab");
    club.bench.hub.create_tournament(club.bench.now, "other", swiss(1)).unwrap();
    let casual = ["w", "x"].map(|name| club.bench.sign_in(name));
    let _others = ["y", "z"].map(|name| club.bench.sign_in_to(name, "other"));
    club.bench.hub.start_tournament(club.bench.now, "other").unwrap();
    assert_eq!(club.playing(), "abwxyz");
    club.bench.resign(club.connections["a"]);
    club.bench.resign(casual[0]);
    let challenge = |name: &str| ToServer::Challenge { name: name.into(), size: None, rule: None };
    assert_eq!(club.bench.ask(casual[0], &challenge("a")), refused(Refusal::InGame));
    assert_eq!(club.ask("a", challenge("w")), refused(Refusal::InGame));
    let answer = club.bench.ask(casual[0], &ToServer::Tournaments);
    let [ToClient::Tournaments { rows }, ToClient::TournamentsEnd] = &answer[..] else { panic!() };
    assert_eq!(rows.iter().map(|row| &*row.code).collect::<Vec<_>>(), [CODE, "other"]);
}

#[test]
fn a_client_without_the_capability_gets_notes_and_no_message_that_it_does_not_know() {
    let mut club = Club::signing_up(swiss(1), "");
    club.bench.capabilities = Capabilities(0);
    club.enter("abc");
    club.start();
    club.play_to_the_end();
    let messages = ["a", "b", "c"].map(|name| club.take(name)).concat();
    assert!(messages.iter().all(|message| message.encode()[0] < 22), "{messages:?}");
    for text in ["You have a bye in this round.", "You are in place 3 of 3."] {
        assert!(messages.contains(&ToClient::Note { text: text.into() }), "{text}");
    }
    assert_eq!(verdicts(&messages).len(), 3);
    assert_eq!(club.ask("a", ToServer::Tournaments), refused(Refusal::Unsupported));
}

#[test]
fn cancelling_tells_everyone_and_frees_the_code_but_keeps_the_results() {
    let mut club = Club::started(swiss(3), "ab");
    club.finish_games();
    club.wait(10);
    club.bench.hub.cancel_tournament(club.bench.now, CODE).unwrap();
    club.finish_games();
    assert_eq!(verdicts(&club.take("b")), [Verdict::Cancelled]);
    assert_eq!((club.status().stage, club.points()), (Stage::Cancelled, "a2 b0".into()));
    club.bench.hub.create_tournament(club.bench.now, CODE, swiss(1)).unwrap();
    club.restart();
    let (old, rows) = club.bench.hub.tournament_standings(club.bench.now, "cup.1").unwrap();
    assert_eq!((old.stage, rows[0].points), (Stage::Cancelled, 2));
    assert_eq!((club.status().stage, club.status().entrants), (Stage::SignUp, 0));
}

#[test]
fn the_oldest_that_has_ended_makes_room_for_the_thousand_and_first() {
    let mut club = Club::signing_up(swiss(1), "");
    let (hub, now) = (&mut club.bench.hub, club.bench.now);
    (1..1000).for_each(|n| hub.create_tournament(now, &format!("t{n}"), swiss(1)).unwrap());
    let full = hub.create_tournament(now, "more", swiss(1)).unwrap_err().to_string();
    assert_eq!(full, "1000 tournaments have not ended, which is the limit; cancel one first");
    hub.cancel_tournament(now, "t7").unwrap();
    club.bench.deliver();
    club.bench.hub.create_tournament(now, "more", swiss(1)).unwrap();
    club.restart();
    let statuses = club.bench.hub.tournament_statuses(now);
    assert!(statuses.len() == 1000 && statuses.iter().all(|status| status.code != "t7"));
}

#[test]
fn a_large_field_gets_news_of_the_leaders_and_itself_at_a_bounded_rate() {
    let mut club = Club::signing_up(swiss(1), "");
    let all: Vec<_> = (0..200).map(|n| club.bench.sign_in_to(&format!("p{n}"), CODE)).collect();
    club.wait(2);
    club.bench.take(all[199]);
    for _ in 0..20 {
        club.bench.happen(all[0], ConnectionEvent::Silent);
        club.bench.happen(all[0], ConnectionEvent::Heard);
        club.wait(1);
    }
    let messages = club.bench.take(all[199]);
    let editions = messages.iter().filter(|message| matches!(message, ToClient::Entered { .. }));
    let rows = messages.iter().flat_map(|message| match message {
        ToClient::Standings { rows } => &rows[..],
        _ => &[],
    });
    assert_eq!(
        (editions.count(), rows.clone().count()),
        (11, 11 * 51),
        "one every 2 s, from 0 to 20"
    );
    assert_eq!(rows.last().unwrap().name, "p199");
}

#[test]
fn someone_who_gives_the_code_while_a_private_game_waits_for_them_has_entered_too() {
    let mut club = Club::signing_up(swiss(1), "a");
    let [_, friend] = ["b", "z"].map(|name| club.bench.sign_in_to(name, "den"));
    club.enter("b");
    assert_eq!((club.playing(), club.points()), ("bz".into(), "a0 b0".into()));
    club.bench.resign(friend);
    club.start();
    assert_eq!(club.playing(), "ab");
}

#[test]
fn a_room_whose_players_have_all_gone_idle_gives_up_its_code() {
    let mut bench = crate::bench::Bench::new(&Default::default());
    let player = bench.sign_in_to("z", "den");
    assert!(bench.hub.create_tournament(bench.now, "den", swiss(3)).is_err());
    bench.send(player, &ToServer::Idle);
    assert!(bench.hub.create_tournament(bench.now, "den", swiss(3)).is_ok());
}

#[test]
fn a_tournament_s_code_does_not_open_the_games_of_an_earlier_room() {
    let mut club = Club::signing_up(swiss(1), "a");
    let pair = ["y", "z"].map(|name| club.bench.sign_in_to(name, "den"));
    let fetch = ToServer::Fetch { game: club.bench.game_of(pair[0]), room: Some("den".into()) };
    club.bench.resign(pair[0]);
    assert!(matches!(club.ask("a", fetch.clone())[0], ToClient::Archived { .. }));
    pair.into_iter().for_each(|player| club.bench.send(player, &seek(None)));
    club.bench.hub.create_tournament(club.bench.now, "den", swiss(1)).unwrap();
    assert_eq!(club.ask("a", fetch), refused(Refusal::NoGame));
}

#[test]
fn a_code_of_full_length_is_filed_under_one_that_is_still_valid() {
    let mut club = Club::signing_up(swiss(1), "");
    let (hub, now, code) = (&mut club.bench.hub, club.bench.now, "é".repeat(20));
    hub.create_tournament(now, &code, swiss(1)).unwrap();
    hub.cancel_tournament(now, &code).unwrap();
    hub.create_tournament(now, &code, swiss(1)).unwrap();
    assert_eq!(hub.tournament_statuses(now)[2].code, "é".repeat(18) + ".1");
}

#[test]
fn a_tournament_s_code_does_not_open_the_games_of_a_room_that_wakes_up() {
    let mut club = Club::signing_up(swiss(1), "a");
    let mut pair = Vec::new();
    for name in ["y", "z"] {
        pair.push(club.bench.sign_in_to(name, "den"));
        club.bench.send(pair[pair.len() - 1], &ToServer::Idle);
    }
    club.bench.hub.create_tournament(club.bench.now, "den", swiss(1)).unwrap();
    pair.iter().for_each(|&player| club.bench.send(player, &ToServer::Find));
    let subject = Subject::Game(club.bench.game_of(pair[0]));
    let watch = ToServer::Watch { subject, room: Some("den".into()) };
    assert_eq!(club.ask("a", watch), refused(Refusal::NoGame));
}

#[test]
fn a_casual_game_has_no_rematch_once_a_player_s_tournament_has_begun() {
    let mut club = Club::signing_up(swiss(2), "abc");
    let outsider = club.bench.sign_in_idle("x");
    club.bench.send(outsider, &ToServer::Challenge { name: "a".into(), size: None, rule: None });
    club.ask("a", ToServer::Accept { name: "x".into() });
    let game = club.bench.game_of(outsider);
    club.start();
    club.bench.resign(outsider);
    assert_eq!(club.ask("a", ToServer::Rematch { game }), refused(Refusal::NoRematch));
}
