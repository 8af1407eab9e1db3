//! Tournaments, with the default times.

use std::collections::HashMap;

use noughts::{
    client::{Cause, Intent},
    game::{Rule, Variant},
    net::link::Profile,
    protocol::Farewell,
    server::{
        Config,
        one_shot::{self, Outcome, PlayedGame},
    },
    time::{Time, ms, secs},
    tournament::{Format, Standings},
};

use crate::world::{Brain, World};

#[derive(Debug, PartialEq)]
pub struct Report {
    pub rounds: u32,
    pub standings: Standings,
    pub games: Vec<PlayedGame>,
}

pub fn host(seed: u64, loss: f64, change: impl FnOnce(&mut one_shot::Config)) -> World {
    let mut tournament = one_shot::Config::default();
    change(&mut tournament);
    let opening = tournament.opening.into();
    let config = Config { turn_time: secs(1), tournament: Some(tournament), ..Config::default() };
    let mut world = World::new(seed, config, Profile::lossy(loss));
    world.watchdog.opening = opening;
    world
}

/// Signs them up in order.
pub fn enter(world: &mut World, brains: &[Brain]) {
    for &brain in brains {
        let node = world.join(&format!("bot{}", world.nodes.len()));
        world.nodes[node].brain = brain;
        world.expect(node, "WAITING");
    }
}

/// Runs until the server and every client have exited by themselves.
pub fn finish(world: &mut World) -> Report {
    world.run_until(|world| {
        world.host.is_none() && world.nodes.iter().all(|node| node.client.is_none())
    });
    assert!(
        world
            .nodes
            .iter()
            .flat_map(|node| &node.exit)
            .all(|(_, exit)| exit.cause != Cause::Unavailable)
    );
    let Some(Outcome::Played(summary)) = world.tournament.clone() else { panic!("no report") };
    assert!(summary.finished);
    let games = world.tournament_games.clone();
    Report { rounds: summary.rounds, standings: summary.standings, games }
}

fn second_of(world: &mut World, line: &str) -> u64 {
    (world.expect(0, line).0 - Time::ZERO).as_secs()
}

fn tables(report: &Report, round: u32) -> Vec<usize> {
    report.games.iter().filter(|game| game.round == round).map(|game| game.players.len()).collect()
}

#[test]
fn five_start_at_30_seconds() {
    let mut world = host(1, 0.0, |_| {});
    enter(&mut world, &[Brain::Standard; 5]);
    assert_eq!(second_of(&mut world, "ROUND 1"), 30);
    assert_eq!(finish(&mut world).standings.removed, 0);
}

#[test]
fn four_and_a_fifth_at_45_seconds_start_at_60() {
    let mut world = host(1, 0.0, |_| {});
    enter(&mut world, &[Brain::Standard; 4]);
    world.run_for(secs(45) - (world.now - Time::ZERO));
    enter(&mut world, &[Brain::Standard]);
    assert_eq!(second_of(&mut world, "ROUND 1"), 60);
}

#[test]
fn four_alone_are_sent_home_at_60_seconds_and_one_who_left_does_not_count() {
    let mut world = host(1, 0.0, |_| {});
    enter(&mut world, &[Brain::Standard; 5]);
    world.crash(2);
    assert_eq!(second_of(&mut world, "TOURNAMENT cancelled"), 60);
    assert_eq!(world.wait_for_exit(0).1.cause, Cause::Done);
    assert_eq!(world.tournament, Some(Outcome::TooFewEntrants));
}

#[test]
fn ten_start_at_once_and_an_eleventh_is_refused() {
    let mut world = host(1, 0.0, |_| {});
    enter(&mut world, &[Brain::Standard; 10]);
    assert!(second_of(&mut world, "ROUND 1") < 5);
    let late = world.join("late");
    world.expect(late, "ERR signup-closed");
    let report = finish(&mut world);
    assert_eq!((report.standings.rows.len(), report.standings.removed), (10, 0));
}

#[test]
fn a_field_that_only_draws_ends_and_nobody_has_two_byes_running() {
    let mut world = host(1, 0.0, |config| config.variant = Variant::CLASSIC);
    enter(&mut world, &[Brain::Standard; 5]);
    let report = finish(&mut world);
    assert_eq!((report.rounds, report.standings.winners, report.standings.removed), (2, 5, 0));
    let games = |node| world.count(node, "GAME");
    assert_eq!([0, 1, 2, 3, 4].map(games), [2, 2, 2, 1, 1]);
}

#[test]
fn a_field_where_everybody_fails_ends() {
    for format in [Format::Knockout, Format::RoundRobin, Format::Swiss] {
        let mut world = host(1, 0.0, |config| config.format = format);
        enter(&mut world, &[Brain::None; 10]);
        assert_eq!(finish(&mut world).standings.removed, 9, "the last is never asked to move");
        let mut world = host(1, 0.0, |config| config.format = format);
        enter(&mut world, &[Brain::Standard; 10]);
        (0..10).for_each(|node| world.crash(node));
        let standings = finish(&mut world).standings;
        assert_eq!((standings.winners, standings.removed), (0, 10));
    }
}

#[test]
fn a_cheat_a_sleeper_and_one_who_is_killed_make_three_and_the_rest_finish() {
    let mut world = host(1, 0.0, |_| {});
    let mut brains = [Brain::Standard; 10];
    (brains[0], brains[2]) = (Brain::Cheat, Brain::None);
    enter(&mut world, &brains);
    world.expect(4, "GAME");
    world.crash(4);
    let report = finish(&mut world);
    let removed: Vec<_> =
        report.standings.rows.iter().filter_map(|s| Some((&*s.name, s.removed_for?))).collect();
    assert_eq!(removed, [("bot0", "illegal-move"), ("bot2", "late-move"), ("bot4", "late-move")]);
    assert!(
        report.standings.removed == 3
            && report.standings.winners >= 1
            && world.said(0, "TOURNAMENT removed")
    );
}

#[test]
fn the_last_tables_shrink_so_that_nobody_sits_alone() {
    for (entrants, per_table, expected) in
        [(7, 3, vec![3, 2, 2]), (9, 4, vec![4, 3, 2]), (5, 8, vec![5])]
    {
        let variant = Variant::new(7, per_table, Rule::AtLeast(4)).unwrap();
        let mut world = host(1, 0.0, |config| config.variant = variant);
        enter(&mut world, &vec![Brain::Random(ms(5)); entrants]);
        assert_eq!(tables(&finish(&mut world), 1), expected);
    }
}

#[test]
fn in_a_round_robin_every_pair_plays_one_opening_with_marks_swapped() {
    let mut world =
        host(1, 0.0, |config| (config.format, config.opening) = (Format::RoundRobin, 3));
    enter(&mut world, &[Brain::Random(ms(5)); 5]);
    let report = finish(&mut world);
    let openings: HashMap<_, _> =
        report.games.iter().map(|g| ((&g.players[0], &g.players[1]), &g.moves[..3])).collect();
    assert_eq!((report.games.len(), openings.len()), (20, 20));
    assert!(openings.iter().all(|(&(x, o), opening)| openings[&(o, x)] == *opening));
    assert_eq!(report.standings.rows.iter().map(|standing| standing.points).sum::<u32>(), 40);
    let best = report.standings.rows[0].points;
    assert!(
        report
            .standings
            .rows
            .iter()
            .all(|standing| (standing.result == "won") == (standing.points == best))
    );
}

#[test]
fn in_a_round_robin_all_of_a_removed_player_s_games_go_to_the_opponents() {
    let mut world = host(1, 0.0, |config| {
        (config.format, config.variant) = (Format::RoundRobin, Variant::CLASSIC)
    });
    enter(&mut world, &[Brain::Standard; 5]);
    world.expect(1, "ROUND 5");
    world.intend(1, Intent::Leave(Farewell::Quit));
    let report = finish(&mut world);
    let points: Vec<_> = report.standings.rows.iter().map(|standing| standing.points).collect();
    assert_eq!(
        (points, report.standings.winners, report.standings.removed),
        (vec![10, 10, 10, 10, 0], 4, 1)
    );
}

#[test]
fn the_report_follows_from_the_seed_and_the_order_whatever_the_network_does() {
    let report = |network, seed| {
        let mut world = host(network, 0.1, |config| (config.seed, config.opening) = (seed, 2));
        enter(&mut world, &[Brain::Standard; 10]);
        finish(&mut world)
    };
    assert_eq!(report(1, 7), report(2, 7));
    assert_ne!(report(1, 7).games, report(1, 8).games);
}

#[test]
fn at_10_percent_loss_no_honest_bot_is_removed_in_100_tournaments() {
    for seed in 0..100 {
        let mut world = host(seed, 0.1, |config| config.seed = seed);
        enter(&mut world, &[Brain::Standard; 10]);
        assert_eq!(finish(&mut world).standings.removed, 0, "seed {seed}");
    }
}

#[test]
fn if_all_quit_in_round_one_nobody_wins() {
    for format in [Format::Knockout, Format::RoundRobin, Format::Swiss] {
        let mut world = host(1, 0.0, |config| config.format = format);
        enter(&mut world, &[Brain::None; 10]);
        world.expect(0, "GAME");
        for node in 0..10 {
            world.intend(node, Intent::Leave(Farewell::Quit));
            world.run_for(ms(80));
        }
        let standings = finish(&mut world).standings;
        assert_eq!((standings.winners, standings.removed), (0, 10));
    }
}

#[test]
fn resigning_at_a_table_of_three_and_then_quitting_is_no_fault() {
    let variant = Variant::new(7, 3, Rule::AtLeast(4)).unwrap();
    let mut world = host(1, 0.0, |config| (config.variant, config.min_entrants) = (variant, 3));
    enter(&mut world, &[Brain::Random(ms(500)); 3]);
    world.expect(0, "STATE");
    world.intend(0, Intent::Resign);
    world.intend(0, Intent::Finish(Farewell::Quit));
    assert_eq!(finish(&mut world).standings.removed, 0);
}

#[test]
fn the_report_names_the_taken_cell_that_a_cheat_played() {
    let mut world = host(1, 0.0, |config| config.min_entrants = 2);
    enter(&mut world, &[Brain::Cheat, Brain::Standard]);
    let game = finish(&mut world).games.remove(0);
    let (last, refused) = (game.moves.last().unwrap(), game.refused_moves[0]);
    assert_eq!((game.fault, refused.1, refused.2), (Some("illegal-move"), last.1, last.2));
}

#[test]
fn a_tournament_that_is_stopped_reports_the_games_so_far_as_unfinished() {
    let mut world = host(1, 0.0, |config| config.format = Format::RoundRobin);
    enter(&mut world, &[Brain::Standard; 10]);
    world.expect(0, "ROUND 3");
    world.host.iter_mut().for_each(|host| host.server.shut_down(host.now));
    world.run_until(|world| world.host.is_none());
    let Some(Outcome::Played(summary)) = &world.tournament else { panic!("no standings") };
    let rows = &summary.standings.rows;
    assert_eq!((summary.finished, summary.rounds, world.tournament_games.len()), (false, 3, 10));
    assert_eq!(rows.iter().map(|row| row.points).sum::<u32>(), 20);
    assert!(rows.iter().all(|row| row.result == "unfinished"));
}
