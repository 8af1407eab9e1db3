//! A one-shot tournament with other than its strict defaults: a Swiss, breaks, a time bank, faults
//! that only lose a game, and a time to rejoin.

use noughts::{
    client::Intent,
    game::Variant,
    net::link::Profile,
    protocol::Farewell,
    server::{
        Config,
        one_shot::{self, OnFault},
        table::TimeControl,
    },
    time::{ms, secs},
    tournament::{Format, Standing},
};

use crate::{
    tournament::{Report, enter, finish, host},
    world::{Brain, World},
};

const QUICK: Brain = Brain::Random(ms(5));
const SLOW: Brain = Brain::Random(ms(600));

/// It begins as soon as these have entered.
fn begin(brains: &[Brain], change: impl FnOnce(&mut one_shot::Config)) -> World {
    let mut world = host(1, 0.0, |config| {
        (config.min_entrants, config.max_entrants) = (brains.len(), brains.len());
        change(config);
    });
    enter(&mut world, brains);
    world
}

fn swiss(config: &mut one_shot::Config) {
    (config.format, config.games_per_pair) = (Format::Swiss, 1);
}

fn row<'a>(report: &'a Report, name: &str) -> &'a Standing {
    report.standings.rows.iter().find(|row| row.name == name).unwrap()
}

fn rounds_played_by(report: &Report, name: &str) -> Vec<u32> {
    let own = report.games.iter().filter(|game| game.players.iter().any(|player| player == name));
    own.map(|game| game.round).collect()
}

fn faults(report: &Report) -> Vec<&'static str> {
    report.games.iter().filter_map(|game| game.fault).collect()
}

#[test]
fn a_swiss_of_nine_has_four_rounds_and_its_points_follow_from_the_games_and_byes() {
    let mut world = begin(&[QUICK; 9], swiss);
    let report = finish(&mut world);
    assert_eq!((report.rounds, report.games.len(), report.standings.removed), (4, 16, 0));
    for row in &report.standings.rows {
        let own = report.games.iter().filter(|game| game.players.contains(&row.name));
        let points =
            own.map(|game| game.winner.as_ref().map_or(1, |w| 2 * u32::from(*w == row.name)));
        assert_eq!(row.points, points.sum::<u32>() + 2 * row.byes);
        assert_eq!(world.count(row.entrant, "BYE") as u32, row.byes);
        assert!(world.said(row.entrant, &format!("TOURNAMENT {}", row.result)));
    }
}

#[test]
fn a_swiss_pair_plays_one_opening_from_both_sides_and_the_report_follows_from_the_seed() {
    let report = |network| {
        let mut world = host(network, 0.1, |config| {
            (config.format, config.rounds, config.opening) = (Format::Swiss, Some(2), 3);
        });
        enter(&mut world, &[Brain::Standard; 10]);
        finish(&mut world)
    };
    let games = report(1).games;
    assert_eq!(games.len(), 20);
    for pair in games.chunks(2) {
        assert!(pair[0].players.iter().eq(pair[1].players.iter().rev()));
        assert_eq!((pair[0].round, &pair[0].moves[..3]), (pair[1].round, &pair[1].moves[..3]));
    }
    assert_eq!(report(1), report(2));
}

#[test]
fn a_break_comes_between_rounds_but_not_after_the_last() {
    let mut world = begin(&[Brain::Standard; 2], |config| {
        (config.format, config.variant) = (Format::RoundRobin, Variant::CLASSIC);
        config.break_time = secs(20);
    });
    let mut seconds_from_result_to = |line| {
        let result_at = world.expect(0, "DRAW").0;
        (world.expect(0, line).0 - result_at).as_secs_f64().round()
    };
    assert_eq!(seconds_from_result_to("ROUND 2"), 20.0);
    assert_eq!(seconds_from_result_to("TOURNAMENT won"), 0.0);
}

#[test]
fn an_empty_bank_is_a_late_move() {
    let tournament = one_shot::Config { min_entrants: 2, max_entrants: 2, ..Default::default() };
    let bank = Some(TimeControl { initial: secs(5), increment: secs(0) });
    let config =
        Config { turn_time: secs(0), bank, tournament: Some(tournament), ..Config::default() };
    let mut world = World::new(1, config, Profile::lossy(0.0));
    enter(&mut world, &[Brain::None, QUICK]);
    let report = finish(&mut world);
    assert_eq!(
        (report.games[0].reason, row(&report, "bot0").removed_for),
        ("time", Some("late-move"))
    );
}

#[test]
fn with_lose_game_a_cheat_and_a_sleeper_lose_each_game_and_stay_in() {
    for (brain, fault) in [(Brain::Cheat, "illegal-move"), (Brain::None, "late-move")] {
        let mut world = begin(&[brain, Brain::Standard, Brain::Standard], |config| {
            (config.format, config.on_fault) = (Format::RoundRobin, OnFault::LoseGame);
        });
        let report = finish(&mut world);
        assert_eq!((faults(&report), report.standings.removed), (vec![fault; 4], 0));
        assert_eq!((row(&report, "bot0").result, row(&report, "bot0").losses), ("lost", 4));
    }
}

#[test]
fn with_lose_game_one_who_quits_a_swiss_is_left_out_until_they_are_started_again() {
    let mut world = begin(&[QUICK; 5], |config| {
        swiss(config);
        (config.rounds, config.break_time, config.on_fault) = (Some(4), secs(5), OnFault::LoseGame);
    });
    world.expect(1, "ROUND 1");
    world.intend(0, Intent::Leave(Farewell::Quit));
    world.expect(1, "ROUND 2");
    let (again, stranger) = (world.relaunch(0), world.join("stranger"));
    world.nodes[again].brain = QUICK;
    world.expect(stranger, "ERR signup-closed");
    let report = finish(&mut world);
    let (rounds, byes) = (rounds_played_by(&report, "bot0"), row(&report, "bot0").byes);
    assert!(!rounds.contains(&2) && rounds.len() as u32 + byes == 3, "{rounds:?}");
    assert!(report.standings.removed == 0 && world.said(again, "TOURNAMENT"));
}

#[test]
fn with_lose_game_the_opponents_of_one_who_has_crashed_win_without_playing() {
    let mut world = begin(&[SLOW; 3], |config| {
        (config.format, config.on_fault) = (Format::RoundRobin, OnFault::LoseGame);
        config.break_time = secs(3);
    });
    world.expect(0, "GAME");
    world.crash(0);
    let report = finish(&mut world);
    assert_eq!(rounds_played_by(&report, "bot0").len(), 1);
    assert_eq!((row(&report, "bot0").losses, report.standings.removed), (4, 0));
}

#[test]
fn with_lose_game_a_lone_entrant_waits_30_seconds_for_an_opponent_and_then_wins() {
    let one_has_quit = || {
        let mut world = begin(&[SLOW; 2], |config| {
            (config.format, config.on_fault) = (Format::RoundRobin, OnFault::LoseGame);
        });
        world.expect(0, "GAME");
        world.intend(0, Intent::Leave(Farewell::Quit));
        world.run_for(secs(29));
        world
    };
    let report = finish(&mut one_has_quit());
    assert_eq!((row(&report, "bot0").removed_for, report.standings.winners), (Some("quit"), 1));

    let mut world = one_has_quit();
    let again = world.relaunch(0);
    world.nodes[again].brain = QUICK;
    let report = finish(&mut world);
    assert_eq!((report.games.len(), report.standings.removed), (2, 0));
}

#[test]
fn with_a_time_to_rejoin_a_drop_or_a_crash_in_mid_game_only_pauses_it() {
    for has_crashed in [false, true] {
        let mut world = begin(&[SLOW; 2], |config| config.rejoin_time = secs(30));
        world.expect(0, "GO");
        world.cut(0, true);
        world.expect(1, "PAUSED");
        if has_crashed {
            world.crash(0);
            world.run_for(secs(25));
            let again = world.relaunch(0);
            world.nodes[again].brain = QUICK;
        } else {
            world.run_for(secs(3));
            world.cut(0, false);
        }
        let report = finish(&mut world);
        assert_eq!((faults(&report), report.standings.removed), (vec![], 0));
    }
}

#[test]
fn the_next_round_and_a_pair_s_next_game_wait_for_one_who_may_rejoin() {
    let mut world = begin(&[QUICK; 2], |config| {
        (config.format, config.break_time) = (Format::RoundRobin, secs(5));
        config.rejoin_time = secs(30);
    });
    world.expect(0, "GAME");
    world.run_until(|world| !world.tournament_games.is_empty());
    world.intend(0, Intent::Leave(Farewell::Absent));
    world.run_for(secs(25));
    assert!(!world.said(1, "ROUND 2"));
    let again = world.relaunch(0);
    world.nodes[again].brain = QUICK;
    let report = finish(&mut world);
    assert_eq!((report.games.len(), faults(&report), report.standings.removed), (2, vec![], 0));

    let mut world = begin(&[Brain::None; 2], |config| {
        (config.format, config.rejoin_time) = (Format::Swiss, secs(30));
    });
    world.expect(0, "GAME");
    world.intend(0, Intent::Leave(Farewell::Absent));
    world.expect(1, "PAUSED");
    world.intend(1, Intent::Resign);
    world.nodes[1].brain = QUICK;
    world.expect(1, "WIN");
    world.run_for(secs(25));
    assert!(!world.said(1, "GAME"));
    let again = world.relaunch(0);
    world.nodes[again].brain = QUICK;
    let report = finish(&mut world);
    assert_eq!((report.games.len(), faults(&report), report.standings.removed), (2, vec![], 0));
}

#[test]
fn a_time_to_rejoin_excuses_no_late_move_no_quit_and_no_longer_absence() {
    let removed_for = |brain, act: fn(&mut World)| {
        let mut world = begin(&[brain, Brain::Standard], |config| config.rejoin_time = secs(10));
        world.expect(0, "GO");
        act(&mut world);
        row(&finish(&mut world), "bot0").removed_for
    };
    let move_late = |world: &mut World| {
        world.run_for(ms(1200));
        world.send_move(0, (4, 4));
        assert!(world.expect(0, "ERR").1.contains("time"));
    };
    let quit = |world: &mut World| world.intend(0, Intent::Leave(Farewell::Quit));
    assert_eq!(removed_for(Brain::None, |_| {}), Some("late-move"));
    assert_eq!(removed_for(Brain::None, move_late), Some("late-move"));
    assert_eq!(removed_for(SLOW, quit), Some("quit"));
    assert_eq!(removed_for(SLOW, |world| world.crash(0)), Some("silent"));
}

#[test]
fn two_who_both_stay_away_from_their_game_both_lose_it() {
    let mut world = begin(&[SLOW; 4], |config| {
        swiss(config);
        (config.rounds, config.rejoin_time, config.on_fault) =
            (Some(1), secs(5), OnFault::LoseGame);
    });
    world.expect(3, "GAME");
    (0..4).for_each(|node| world.crash(node));
    let rows = finish(&mut world).standings.rows;
    assert!(rows.iter().all(|row| (row.points, row.losses) == (0, 1)));
}
