//! Random players, variants, links and faults; then the network heals and everything must finish.
//! Of every four seeds, one is a one-shot tournament and one has a hosted one.
//!
//! `SEEDS=10000` runs that many, from `FIRST_SEED` or 0. `SEED=n` replays one and prints what each client saw.

use std::{
    env, panic,
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use noughts::{
    client::{AfterGame, Intent, LobbyIntent},
    game::{Cell, Rule, Variant},
    net::{Rng, SecretKey, link::Profile},
    protocol::{Farewell, Subject},
    server::{Abandon, Config, table::TimeControl},
    time::{ms, secs},
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use crate::{
    chaos_admin, chaos_hosted, chaos_tournament,
    durability::check_ladder_is_the_sum_of_the_archive,
    world::{Brain, World},
};

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

pub fn random_profile(rng: &mut Rng) -> Profile {
    Profile {
        loss: pick(rng, &[0.0, 0.0, 0.02, 0.1, 0.3, 0.5]),
        burst: pick(rng, &[0.0, 0.0, 0.1]),
        outage: ms(pick(rng, &[40, 800])),
        delay: ms(pick(rng, &[1, 20, 50, 300])),
        jitter: ms(pick(rng, &[0, 5, 25, 200])),
        duplicate: pick(rng, &[0.0, 0.2]),
        damage: pick(rng, &[0.0, 0.05]),
        rate: pick(rng, &[None, None, Some(4000.0)]),
        queue: ms(250),
    }
}

pub fn random_variant(rng: &mut Rng) -> Variant {
    loop {
        let rule = pick(rng, &[Rule::Line, Rule::Corners, Rule::AtLeast(3), Rule::Exactly(4)]);
        let (size, players) = (pick(rng, &[3, 3, 4, 5, 7]), pick(rng, &[2, 2, 2, 3, 3, 4, 8]));
        if let Ok(variant) = Variant::new(size, players, rule) {
            return variant;
        }
    }
}

fn think(world: &mut World, node: usize) {
    world.nodes[node].brain = Brain::Random(ms(pick(&mut world.rng, &[10, 500, 2000, 9000])));
}

pub fn launch(world: &mut World, name: &str, variants: &[Variant]) {
    world.profile = random_profile(&mut world.rng);
    let rng = &mut world.rng;
    let (variant, room) =
        (pick(rng, variants), pick(rng, &[None, None, None, None, Some("Den"), Some("dEN")]));
    let after_game =
        pick(rng, &[AfterGame::Ask, AfterGame::Follow, AfterGame::Find { games: None }]);
    let (key, patience) = (if rng.random_bool(0.05) { 3 } else { 2 }, secs(pick(rng, &[5, 5, 90])));
    let node = world.join_with(name, |config| {
        (config.wish, config.room) = (variant.into(), room.map(|code| code.parse().unwrap()));
        (config.after_game, config.identity, config.patience) =
            (after_game, SecretKey([key; 32]), patience);
    });
    if world.rng.random_bool(0.3) {
        world.nodes[node].use_line_protocol();
    }
    think(world, node);
}

pub fn disturb(world: &mut World, variants: &[Variant]) {
    let alive: Vec<usize> =
        (0..world.nodes.len()).filter(|&node| world.nodes[node].client.is_some()).collect();
    let anyone = world.rng.random_range(0..world.nodes.len());
    let node = alive.choose(&mut world.rng).copied().unwrap_or(anyone);
    let span = ms(pick(&mut world.rng, &[300, 1900, 2500, 6000, 35_000]));
    let (cell, coin) =
        (Cell::new(world.rng.random_range(0..4), world.rng.random_range(0..4)), world.rng.random());
    match world.rng.random_range(0..100) {
        0..5 => world.crash(node),
        5..20 => {
            let same_address = world.nodes[anyone].client.is_none() && coin;
            let new = world.relaunch(anyone);
            think(world, new);
            if same_address {
                world.nodes[new].address = world.nodes[anyone].address;
            }
        }
        20..24 => {
            launch(world, &world.nodes[anyone].config.name.to_string().to_uppercase(), variants)
        }
        24..29 => world.cut(node, true),
        29..31 if coin => world.nodes[node].up.cut = true,
        29..31 => world.nodes[node].down.cut = true,
        31..43 => (0..world.nodes.len()).for_each(|node| world.cut(node, false)),
        43..49 => world.nodes[node].address = world.new_address(),
        49..53 => world.sleep(node, span, coin),
        53..54 => world.stalled_until = world.now + span.min(secs(6)),
        54..57 if coin => world.host = None,
        54..55 => world.host.iter_mut().for_each(|host| host.server.shut_down(host.now)),
        55..57 => {
            // Often enough, in the middle of storing a move.
            let moves = |world: &World| world.host.as_ref().map(|_| world.stats().moves);
            let (before, limit) = (moves(world), world.now + secs(2));
            world.run_until(|world| {
                moves(world) != before || world.now >= limit || before.is_none()
            });
            let instant = world.write_time.mul_f64(world.rng.random());
            world.run_for(instant);
            world.host = None;
        }
        57..58 => world.disk.is_full = !world.disk.is_full,
        58..60 => {
            world.intend(node, Intent::Leave(if coin { Farewell::Quit } else { Farewell::Absent }))
        }
        60..63 => world.intend(node, Intent::Resign),
        63..75 => alive.into_iter().for_each(|node| world.intend(node, Intent::Rematch)),
        75..82 => world.intend(node, Intent::Find),
        82..88 => world.intend(node, Intent::Chat("hello".into())),
        88..90 => world.intend(node, Intent::Top),
        90..95 => world.intend(node, Intent::Place(cell)),
        _ => world.send_move(node, (cell.row, cell.col)),
    }
    if world.host.is_none() && world.rng.random_bool(0.4) {
        world.start_server();
    }
}

/// Someone uses the lobby: seeks, lists, watches, challenges or offers a draw.
pub fn visit_lobby(world: &mut World, variants: &[Variant]) {
    let alive: Vec<usize> =
        (0..world.nodes.len()).filter(|&node| world.nodes[node].client.is_some()).collect();
    let [Some(&node), Some(&other)] = [(); 2].map(|()| alive.choose(&mut world.rng)) else {
        return;
    };
    let [name, other_name] = [node, other].map(|node| world.nodes[node].config.name.clone());
    let tables = world.host.iter().flat_map(|host| host.server.tables());
    let games: Vec<_> =
        tables.map(|table| table.id()).chain(world.disk.games().map(|game| game.id)).collect();
    let game = games.choose(&mut world.rng).copied().unwrap_or_default();
    let challenge = |name| LobbyIntent::Challenge { name, size: None, rule: None };
    let steps = match world.rng.random_range(0..16) {
        0..4 => alive.iter().map(|&node| (node, LobbyIntent::Draw)).collect(),
        4 => vec![(node, LobbyIntent::Draw)],
        5..7 => vec![(node, challenge(other_name)), (other, LobbyIntent::Accept(name))],
        7 => vec![(node, challenge(other_name)), (other, LobbyIntent::Decline(name))],
        8 => vec![(node, challenge(other_name)), (other, challenge(name))],
        9..11 => vec![(node, LobbyIntent::Watch(Subject::Player(other_name.to_string())))],
        11 => vec![(node, LobbyIntent::Watch(Subject::Game(game)))],
        12 => vec![(node, LobbyIntent::Idle)],
        13 => {
            let room = pick(&mut world.rng, &[None, Some("den")]).map(|code| code.parse().unwrap());
            vec![(node, LobbyIntent::Seek { wish: pick(&mut world.rng, variants).into(), room })]
        }
        _ => {
            let lists = [
                LobbyIntent::Who,
                LobbyIntent::Games,
                LobbyIntent::History(Some(other_name)),
                LobbyIntent::Fetch(game),
            ];
            lists.map(|intent| (node, intent)).into()
        }
    };
    for (node, intent) in steps {
        world.intend(node, Intent::Lobby(intent));
        let wait = ms(pick(&mut world.rng, &[0, 0, 400]));
        world.run_for(wait);
    }
}

pub fn heal(world: &mut World) {
    world.disk.is_full = false;
    for node in &mut world.nodes {
        (node.up.cut, node.up.profile) = (false, Profile::lossy(0.0));
        (node.down.cut, node.down.profile) = (false, Profile::lossy(0.0));
        node.brain = Brain::Random(secs(1));
    }
    world.run_for(secs(7));
    if world.host.is_none() {
        world.start_server();
    }
    world.run_for(secs(35));

    // Every game that is under way must end by itself.
    let unfinished = |world: &World| {
        let tables = world.host.as_ref().unwrap().server.tables();
        tables
            .filter(|table| !world.watchdog.is_over(table.id()))
            .map(|table| table.id())
            .collect::<Vec<_>>()
    };
    let under_way = unfinished(world);
    world.run_until(|world| unfinished(world).iter().all(|id| !under_way.contains(id)));

    for node in 0..world.nodes.len() {
        let Some(client) = &world.nodes[node].client else { continue };
        assert!(!client.model().link.is_unavailable(), "a client has not found its way back");
        world.intend(node, Intent::Leave(Farewell::Quit));
    }
    world.run_for(secs(65));
    let stats = world.stats();
    assert_eq!((stats.connections, stats.players, stats.pools, stats.tables), (0, 0, 0, 0));
    assert_eq!(
        (stats.games_finished + stats.games_aborted, stats.store_lag),
        (stats.games_started, Duration::ZERO)
    );
    assert_eq!(world.host.as_ref().unwrap().server.poll_timeout(), None, "a timer is left");
    assert_eq!(stats.watchers, 0);
    check_ladder_is_the_sum_of_the_archive(&world.disk);
    assert!(world.nodes.iter().all(|node| node.client.is_none()), "a client has not exited");
    chaos_admin::check_exports(world);
}

fn new_world(seed: u64) -> World {
    let rng = &mut Rng::seed_from_u64(!seed);
    let config = Config {
        turn_time: secs(pick(rng, &[0, 2, 8, 20])),
        rejoin_time: secs(pick(rng, &[0, 4, 30, 30])),
        restore_time: secs(pick(rng, &[0, 10, 60, 60])),
        bank: rng
            .random_bool(0.25)
            .then_some(TimeControl { initial: secs(12), increment: secs(1) }),
        abandon: pick(rng, &[Abandon::Draw, Abandon::Forfeit]),
        open_names: rng.random_bool(0.2),
        max_players: pick(rng, &[6, 100, 100]),
        ..Config::default()
    };
    let mut world = World::new(seed, config, Profile::default());
    world.write_time = ms(pick(rng, &[2, 40, 40, 300]));
    world
}

fn run(world: &mut World) {
    let variants = [random_variant(&mut world.rng), random_variant(&mut world.rng)];
    let variants = &variants[..world.rng.random_range(1..=2)];
    for number in 0..variants[0].players() + world.rng.random_range(0..4) {
        launch(world, &format!("p{number}"), variants);
    }
    let pace = ms(pick(&mut world.rng, &[300, 1500, 4000]));
    let has_a_host = world.rng.random_bool(0.5);
    for _ in 0..60 {
        let wait = pace.mul_f64(world.rng.random());
        world.run_for(wait);
        disturb(world, variants);
        if world.rng.random_bool(0.3) {
            visit_lobby(world, variants);
        }
        match world.rng.random_range(0..200) {
            _ if !has_a_host => {}
            0 => chaos_admin::try_a_players_key(world),
            1..50 => chaos_admin::give_command(world),
            _ => {}
        }
    }
    heal(world);
}

/// Lines that show that the seeds reach what they are meant to.
const LANDMARKS: [&str; 11] = [
    "WATCHING",
    "CHALLENGED",
    "DRAW agreed",
    "PAST ",
    "ABORTED restart",
    "BANK",
    "ERR kicked",
    "ERR banned",
    "ERR muted",
    "NOTE The host has changed your name",
    "TOURNAMENT removed",
];

/// Returns how many games had a result, and the landmarks that some client saw.
fn run_seed(seed: u64) -> (u32, Vec<&'static str>) {
    let (mut world, run): (World, fn(&mut World)) = match seed % 4 {
        3 => (chaos_tournament::new_world(seed), chaos_tournament::run),
        1 => (new_world(seed), chaos_hosted::run),
        _ => (new_world(seed), run),
    };
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| run(&mut world)));
    for (number, node) in world.nodes.iter().enumerate().filter(|_| env::var_os("SEED").is_some()) {
        println!("--- client {number}, {}: {:?}", node.config.name, node.exit);
        node.lines.iter().for_each(|(at, line)| println!("{:>9} ms  {line}", at.micros() / 1000));
    }
    assert!(
        outcome.is_ok(),
        "at {:?}; replay with: SEED={seed} cargo test --test sim chaos::every_seed_keeps_the",
        world.now
    );
    let was_seen = |line: &&str| (0..world.nodes.len()).any(|node| world.said(node, line));
    (world.watchdog.results, LANDMARKS.into_iter().filter(was_seen).collect())
}

/// Runs the seeds that `SEED` or `SEEDS` ask for, or else the first `usual`, on every processor.
pub fn run_seeds<T: Send>(usual: u64, run: impl Fn(u64) -> T + Sync) -> Vec<T> {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    if let Some(seed) = number("SEED") {
        return vec![run(seed)];
    }
    let first = number("FIRST_SEED").unwrap_or(0);
    let (end, next) = (first + number("SEEDS").unwrap_or(usual), AtomicU64::new(first));
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&seed| seed < end);
    thread::scope(|scope| {
        let worker = |_| scope.spawn(|| std::iter::from_fn(take).map(&run).collect::<Vec<_>>());
        let workers: Vec<_> =
            (0..thread::available_parallelism().unwrap().get()).map(worker).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

#[test]
fn every_seed_keeps_the_invariants_and_ends_with_nothing_left() {
    let runs = run_seeds(300, run_seed);
    let seeds = runs.len() as u64;
    for landmark in LANDMARKS {
        let count = runs.iter().filter(|(_, seen)| seen.contains(&landmark)).count();
        println!("{count} seeds with {landmark}");
        assert!(count as u64 >= seeds / 50, "too few seeds reach {landmark}");
    }
    let results: u32 = runs.iter().map(|(results, _)| results).sum();
    println!("{seeds} seeds, {results} games");
    assert!(seeds == 1 || u64::from(results) > seeds, "too few games were played to tell");
}

#[test]
fn a_seed_replays_exactly() {
    let transcript = || {
        let mut world = new_world(5);
        world.tap = Some(Vec::new());
        run(&mut world);
        world.tap
    };
    assert!(transcript() == transcript());
}
