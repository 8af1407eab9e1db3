//! Quick players make messages faster than a slower link carries them. That must cost the player on
//! the slower link nothing.

use noughts::{
    client::{Cause, Intent},
    game::{Rule, Variant},
    net::link::Profile,
    server::{
        Config,
        one_shot::{self, Outcome},
    },
    time::{ms, secs},
    tournament::Format,
};

use crate::world::{Brain, World};

fn slow_link() -> Profile {
    Profile { delay: ms(200), ..Profile::default() }
}

/// A long round robin on 3×3. Only the first entrant has the slow link.
fn round_robin(brains: &[Brain]) -> World {
    let tournament = one_shot::Config {
        format: Format::RoundRobin,
        variant: Variant::CLASSIC,
        min_entrants: brains.len(),
        max_entrants: brains.len(),
        games_per_pair: 1100,
        ..one_shot::Config::default()
    };
    let config = Config { turn_time: secs(1), tournament: Some(tournament), ..Config::default() };
    let mut world = World::new(1, config, slow_link());
    for &brain in brains {
        let node = world.join(&format!("bot{}", world.nodes.len()));
        world.nodes[node].brain = brain;
        world.expect(node, "WAITING");
        world.profile = Profile::default();
    }
    world
}

/// The names of those who were removed.
fn finish(world: &mut World) -> Vec<String> {
    world.run_until(|world| world.host.is_none());
    assert_eq!(world.wait_for_exit(0).1.cause, Cause::Done);
    assert_eq!(world.count(0, "WAITING"), 0, "it had to sign in again");
    let Some(Outcome::Played(summary)) = &world.tournament else { panic!("no standings") };
    let removed = summary.standings.rows.iter().filter(|row| row.removed_for.is_some());
    removed.map(|row| row.name.clone()).collect()
}

#[test]
fn a_quitter_in_a_long_round_robin_leaves_the_other_two_to_play_on() {
    let mut world = round_robin(&[Brain::Resign; 3]);
    world.expect(1, "ROUND 3");
    world.crash(2);
    assert_eq!(finish(&mut world), ["bot2"]);
    assert_eq!(world.count(0, "GAME"), 1100);
}

#[test]
fn sitting_out_a_thousand_instant_games_overruns_nobody() {
    let mut world = round_robin(&[Brain::Resign; 3]);
    assert!(finish(&mut world).is_empty());
    assert_eq!(world.count(0, "ROUND"), 3300);
}

#[test]
fn an_opponent_who_resigns_each_game_as_it_starts_overruns_nobody() {
    let mut world = round_robin(&[Brain::Standard, Brain::None]);
    for _ in 0..1100 {
        world.expect(1, "GAME");
        world.intend(1, Intent::Resign);
    }
    assert!(finish(&mut world).is_empty());
    assert_eq!(world.count(0, "WIN"), 1100);
}

#[test]
fn someone_who_has_resigned_and_stays_to_watch_two_quick_bots_sees_the_end() {
    let variant = Variant::new(32, 3, Rule::Line).unwrap();
    let mut world = World::new(1, Config::default(), slow_link());
    let watcher = world.join_with("watcher", |config| config.wish = variant.into());
    world.profile = Profile::default();
    for name in ["quick1", "quick2"] {
        let node = world.join_with(name, |config| config.wish = variant.into());
        world.nodes[node].brain = Brain::Random(ms(1));
    }
    world.expect(watcher, "STATE");
    world.intend(watcher, Intent::Resign);
    world.expect(watcher, "DRAW full");
    assert_eq!(world.board(watcher), world.board(1));
    assert_eq!(world.stats().refusals.get("overrun"), None);
}
