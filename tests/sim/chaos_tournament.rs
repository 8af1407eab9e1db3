//! The chaos simulation's tournaments: a random format and field, in which some entrants fail in every
//! way they can. The watchdog checks that none of the others pays for it.

use noughts::{
    client::{Cause, Intent},
    net::{Rng, link::Profile},
    protocol::Farewell,
    server::{
        Config,
        one_shot::{self, OnFault, Outcome},
    },
    time::{ms, secs},
    tournament::Format,
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use crate::{
    chaos::{pick, random_profile, random_variant},
    world::{Brain, World},
};

pub fn new_world(seed: u64) -> World {
    let rng = &mut Rng::seed_from_u64(!seed);
    let format = pick(rng, &[Format::Knockout, Format::RoundRobin, Format::Swiss]);
    let mut variants = std::iter::repeat_with(|| random_variant(rng));
    let variant = variants.find(|v| format == Format::Knockout || v.players() == 2).unwrap();
    let tournament = one_shot::Config {
        format,
        variant,
        signup_time: secs(8),
        min_entrants: 2,
        max_entrants: 100,
        games_per_pair: pick(rng, &[1, 2, 3]),
        rounds: pick(rng, &[None, Some(5)]),
        break_time: secs(pick(rng, &[0, 0, 2])),
        on_fault: pick(rng, &[OnFault::Remove, OnFault::LoseGame]),
        rejoin_time: secs(pick(rng, &[0, 0, 4])),
        opening: pick(rng, &[0, 0, 3]),
        book: None,
        seed,
    };
    let opening = tournament.opening.into();
    let config = Config { turn_time: secs(3), tournament: Some(tournament), ..Config::default() };
    let mut world = World::new(seed, config, Profile::default());
    world.watchdog.opening = opening;
    world
}

fn enter(world: &mut World, is_healthy: bool) -> usize {
    let rng = &mut world.rng;
    let healthy_link =
        Profile { delay: ms(pick(rng, &[1, 50, 150])), ..Profile::lossy(pick(rng, &[0.0, 0.05])) };
    world.profile = if is_healthy || rng.random() { healthy_link } else { random_profile(rng) };
    let sound = [Brain::Random(ms(5)), Brain::Random(ms(5)), Brain::Random(ms(300)), Brain::Resign];
    let unsound = [Brain::Random(ms(5)), Brain::Random(secs(4)), Brain::Cheat, Brain::None];
    let (brain, uses_lines) = (pick(rng, if is_healthy { &sound } else { &unsound }), rng.random());
    let node = world.join(&format!("p{}", world.nodes.len()));
    world.nodes[node].brain = brain;
    if uses_lines {
        world.nodes[node].use_line_protocol();
    }
    if is_healthy {
        world.watchdog.healthy.insert(node);
    }
    node
}

fn fail(world: &mut World, node: usize) {
    match world.rng.random_range(0..7) {
        0 => world.crash(node),
        1 => world.cut(node, true),
        2 => world.sleep(node, ms(2500), false),
        3 => world.intend(node, Intent::Leave(Farewell::Quit)),
        4 => world.intend(node, Intent::Leave(Farewell::Absent)),
        5 => world.send_move(node, (0, 0)),
        _ => drop(world.relaunch(node)),
    }
}

pub fn run(world: &mut World) {
    let healthy: Vec<_> = (0..world.rng.random_range(0..4)).map(|_| enter(world, true)).collect();
    let others: Vec<_> = (0..world.rng.random_range(2..5)).map(|_| enter(world, false)).collect();
    world.run_for(secs(7));
    for _ in 0..6 {
        let wait = secs(2).mul_f64(world.rng.random());
        world.run_for(wait);
        let node = *others.choose(&mut world.rng).unwrap();
        fail(world, node);
    }
    world.run_until(|world| world.host.is_none());
    world.run_for(secs(10));

    let outcome = world.tournament.clone().expect("the server stopped with no outcome");
    for &node in &healthy {
        let exit = world.nodes[node].exit.as_ref().map(|(_, exit)| &exit.cause);
        assert_eq!(exit, Some(&Cause::Done), "healthy client {node} did not end well");
        let result = match &outcome {
            Outcome::TooFewEntrants => "cancelled",
            Outcome::Played(summary) => {
                let mut rows = summary.standings.rows.iter();
                rows.find(|row| row.name == format!("p{node}")).unwrap().result
            }
        };
        assert!(world.said(node, &format!("TOURNAMENT {result}")), "client {node} was not told");
    }
    if let Outcome::Played(summary) = outcome {
        let rows = &summary.standings.rows;
        assert!(summary.finished && rows.iter().all(|row| row.verdict.is_some()));
        assert_eq!(world.tournament_games.len(), world.watchdog.results as usize);
        assert!(world.tournament_games.is_sorted_by_key(|game| game.round));
        let is_healthy = |name: &String| healthy.iter().any(|node| *name == format!("p{node}"));
        let mut among_the_healthy =
            world.tournament_games.iter().filter(|game| game.players.iter().all(is_healthy));
        assert!(among_the_healthy.all(|game| game.fault.is_none()));
    }
}
