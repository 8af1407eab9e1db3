//! Servers are killed, stopped, cut off and drained, and the database restarts; then all heals and every
//! game must finish. In even seeds the players do nothing but play on good links, and so none may be
//! charged anything. In odd ones they and the host do all that they can.
//!
//! `SEEDS=10000` runs that many, and `SEED=n` replays one and prints what each client saw.

use std::{any::Any, env, panic};

use noughts::{
    client::{AfterGame, Intent, LobbyIntent},
    game::{Rule, Variant},
    net::{Rng, link::Profile},
    protocol::{AdminReply, AdminRequest, Farewell, Stage, Subject, TournamentSettings},
    record::Reason,
    server::{Config, store::Claim},
    time::{ms, secs},
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};

use super::rig::Rig;
use crate::{
    chaos::{pick, run_seeds},
    world::Brain,
};

const SERVERS: usize = 3;
const CUP: &str = "cup";

fn launch(rig: &mut Rig, name: &str, is_wild: bool) {
    let rng = &mut rig.rng;
    let for_three = Variant::new(4, 3, Rule::AtLeast(3)).unwrap();
    let variant = pick(
        rng,
        &[
            Variant::CLASSIC,
            Variant::CLASSIC,
            Variant::CLASSIC,
            if is_wild { for_three } else { Variant::CLASSIC },
        ],
    );
    let room =
        pick(rng, &[None, None, None, Some("den"), Some(CUP), Some(CUP)]).filter(|_| is_wild);
    let (machine, can_move, loss) =
        (rng.random_range(0..SERVERS), rng.random_bool(0.7), pick(rng, &[0.0, 0.0, 0.3]));
    rig.profile = Profile::lossy(if is_wild { loss } else { 0.0 });
    let player = rig.join_with(name, machine, |config| {
        (config.wish, config.room) = (variant.into(), room.map(|code| code.parse().unwrap()));
        (config.can_change_server, config.patience) = (can_move, secs(600));
        config.after_game = AfterGame::Find { games: None };
    });
    rig.players[player].brain = Brain::Random(ms(pick(&mut rig.rng, &[300, 1500])));
}

fn break_something(rig: &mut Rig) {
    let (index, now) = (rig.rng.random_range(0..SERVERS), rig.now);
    match rig.rng.random_range(0..20) {
        0..3 => rig.kill(index),
        3..6 => {
            rig.machines[index].stopped_until =
                now + ms(pick(&mut rig.rng, &[500, 2500, 3500, 10_000]))
        }
        6..9 => rig.machines[index].is_cut = true,
        9..11 => rig.database.is_down = true,
        11 => rig.begin_command(index, AdminRequest::Drain),
        12 => rig.machines[index].process.iter_mut().for_each(|it| it.server.shut_down(it.now)),
        13..17 => mend(rig),
        _ => {}
    }
    if rig.rng.random_bool(0.4) {
        rig.database.is_down = false;
    }
}

fn mend(rig: &mut Rig) {
    rig.database.is_down = false;
    for index in 0..SERVERS {
        rig.machines[index].is_cut = false;
        if rig.server(index).is_none() {
            rig.start(index);
        }
    }
}

fn use_the_lobby(rig: &mut Rig) {
    let [player, other] = [(); 2].map(|()| rig.rng.random_range(0..rig.players.len()));
    let [name, other_name] = [player, other].map(|it| rig.players[it].config.name.clone());
    let games: Vec<_> = (0..SERVERS)
        .filter_map(|it| rig.server(it))
        .flat_map(|it| it.tables())
        .map(|it| it.id())
        .collect();
    let game = games.choose(&mut rig.rng).copied().unwrap_or_default();
    let room =
        pick(&mut rig.rng, &[None, Some("den"), Some(CUP)]).map(|code| code.parse().unwrap());
    if rig.rng.random_bool(0.5) {
        // Or most would be refused for being in a game.
        [player, other].into_iter().for_each(|it| {
            [Intent::Resign, Intent::Lobby(LobbyIntent::Idle)]
                .into_iter()
                .for_each(|intent| rig.intend(it, intent))
        });
        rig.run_for(ms(200));
        [player, other].into_iter().for_each(|it| rig.ask(it, LobbyIntent::Idle));
    }
    match rig.rng.random_range(0..14) {
        0..3 => {
            rig.ask(player, LobbyIntent::Challenge { name: other_name, size: None, rule: None });
            rig.run_for(ms(300));
            rig.ask(other, LobbyIntent::Accept(name));
        }
        3..5 => rig.ask(player, LobbyIntent::Watch(Subject::Player(other_name.to_string()))),
        5 => rig.ask(player, LobbyIntent::Watch(Subject::Game(game))),
        6..9 => rig.ask(player, LobbyIntent::Seek { wish: Variant::CLASSIC.into(), room }),
        9 => rig.intend(player, Intent::Find),
        10 => rig.players[player].client = None,
        11 => rig.intend(player, Intent::Leave(Farewell::Quit)),
        _ => launch(rig, &name.to_string(), true),
    }
    let list = [
        LobbyIntent::Who,
        LobbyIntent::Games,
        LobbyIntent::Tournaments,
        LobbyIntent::History(None),
        LobbyIntent::Standings(CUP.parse().ok()),
    ];
    let list = list.choose(&mut rig.rng).unwrap().clone();
    rig.ask(player, list);
}

fn give_a_command(rig: &mut Rig) {
    let original = rig.players.choose(&mut rig.rng).unwrap().config.name.clone();
    let rulings = rig.database.memory.shared.saved().rulings;
    let renamed = rulings.former_names.iter().find(|former| former.folded == *original.folded());
    let name = renamed.map_or(&original, |former| &former.name).to_string();
    let request = match rig.rng.random_range(0..12) {
        0..3 => AdminRequest::Rename {
            old: name,
            new: format!("{original}{}", pick(&mut rig.rng, &["", "~a", "~b"])),
        },
        3 => AdminRequest::Ban { name },
        4 => AdminRequest::Unban {
            name: rulings.restricted.first().map_or(name, |it| it.name.to_string()),
        },
        5 => AdminRequest::Kick { name },
        6 => AdminRequest::Release { name },
        7 => AdminRequest::NewSeason,
        8 => AdminRequest::Say { text: "hello".into() },
        _ => AdminRequest::StartTournament { code: CUP.into() },
    };
    let machine = rig.rng.random_range(0..SERVERS);
    rig.begin_command(machine, request);
}

fn heal(rig: &mut Rig) {
    (rig.profile, rig.database.lost_answers) = (Profile::lossy(0.0), 0.0);
    for player in &mut rig.players {
        (player.wire.up.profile, player.wire.down.profile) = (rig.profile, rig.profile);
    }
    for _ in 0..4 {
        mend(rig);
        rig.run_for(secs(5));
    }
    for (number, client) in rig.players.iter().map(|it| &it.client).enumerate() {
        assert!(
            client.iter().all(|it| !it.model().link.is_unavailable()),
            "client {number} has not found its way back"
        );
    }
    let unfinished = |rig: &Rig| -> Vec<_> {
        let tables = (0..SERVERS).flat_map(|it| rig.server(it).unwrap().tables());
        tables.filter(|table| !table.has_ended()).map(|table| table.id()).collect()
    };
    let under_way = unfinished(rig);
    rig.run_until(|rig| unfinished(rig).iter().all(|game| !under_way.contains(game)));
    check_everyone_is_signed_in_once(rig);
}

fn leave(rig: &mut Rig) {
    (0..rig.players.len()).for_each(|player| rig.intend(player, Intent::Leave(Farewell::Quit)));
    let is_empty = |rig: &Rig, it| rig.server(it).unwrap().stats(rig.now).players == 0;
    rig.run_until(|rig| (0..SERVERS).all(|it| is_empty(rig, it)));
    rig.run_for(secs(2));
}

fn check_everyone_is_signed_in_once(rig: &mut Rig) {
    for player in 0..rig.players.len() {
        rig.players[player].lines.push("(healed)".into());
        rig.intend(player, Intent::Top);
    }
    // A request is lost if it is made just as its client changes servers.
    for _ in 0..8 {
        rig.run_for(ms(700));
        let is_unanswered = |rig: &Rig, player: usize| {
            let mut since =
                rig.players[player].lines.iter().rev().take_while(|line| *line != "(healed)");
            rig.players[player].client.is_some() && !since.any(|line| line == "TOP END")
        };
        let unanswered: Vec<_> =
            (0..rig.players.len()).filter(|&it| is_unanswered(rig, it)).collect();
        if unanswered.is_empty() {
            let clients = rig.players.iter().filter_map(|player| player.client.as_ref());
            let mut names: Vec<_> = clients.map(|client| client.model().name.folded()).collect();
            names.sort();
            return assert!(
                names.is_sorted_by(|a, b| a < b),
                "a name is signed in twice: {names:?}"
            );
        }
        unanswered.into_iter().for_each(|player| rig.intend(player, Intent::Top));
    }
    panic!("a client is connected, and no server serves it");
}

fn check_every_server_has_the_database_s_ladder(rig: &mut Rig) {
    let saved = rig.database.memory.shared.saved();
    let is_banned = |folded: &str| {
        saved.rulings.restricted.iter().any(|it| it.is_banned && **it.name.folded() == *folded)
    };
    let rows = saved.rows.iter().filter(|row| !is_banned(&row.folded));
    let expected: Vec<_> =
        rows.map(|row| (row.shown.to_string(), row.points, row.tally.losses)).collect();
    for machine in 0..SERVERS {
        let AdminReply::Ladder { season, page } =
            rig.command(machine, AdminRequest::Ladder { season: None, from: 0 })
        else {
            panic!()
        };
        let found: Vec<_> =
            page.rows.into_iter().map(|row| (row.name, row.points, row.losses)).collect();
        assert_eq!((season, &found), (saved.rulings.season, &expected), "on machine {machine}");
    }
}

fn check_nobody_was_charged(rig: &Rig, archived_before_quitting: usize) {
    for game in rig.database.memory.shared.games().take(archived_before_quitting) {
        let reason = game.record.conclusion.unwrap().reason;
        assert!(
            matches!(reason, Reason::Line | Reason::Full),
            "game {} ended by {reason:?}",
            game.id
        );
    }
    assert!((0..rig.players.len()).all(|player| !rig.said(player, "NOTE Time ran out")));
    let claims = rig.database.memory.claims().map(|(claim, _)| claim);
    assert!(claims.filter(|claim| matches!(claim, Claim::Pool(_) | Claim::Rulings)).count() == 0);
}

fn run(rig: &mut Rig, is_wild: bool) {
    if is_wild {
        let settings =
            TournamentSettings { rounds: Some(3), rated: true, ..TournamentSettings::default() };
        rig.order(0, AdminRequest::CreateTournament { code: CUP.into(), settings });
    }
    (0..rig.rng.random_range(4..8)).for_each(|number| launch(rig, &format!("p{number}"), is_wild));
    rig.run_for(secs(2));
    for _ in 0..16 {
        break_something(rig);
        let wait = secs(2).mul_f64(rig.rng.random());
        rig.run_for(wait);
        if is_wild {
            use_the_lobby(rig);
            if rig.rng.random_bool(0.5) {
                give_a_command(rig);
            }
            rig.run_for(wait / 2);
        }
    }
    heal(rig);
    let archived = rig.database.memory.shared.games().count();
    leave(rig);
    let without_result = rig.ledger.check_archive(&rig.database.memory.shared);
    check_every_server_has_the_database_s_ladder(rig);
    if is_wild {
        let reply = rig.command(1, AdminRequest::Tournaments);
        assert!(
            matches!(&reply, AdminReply::Tournaments { rows } if rows.len() == 1 && rows[0].stage != Stage::Cancelled),
            "{reply:?}"
        );
    } else {
        assert_eq!(without_result, 0);
        check_nobody_was_charged(rig, archived);
    }
}

/// Lines that show that the seeds reach what they are meant to.
const LANDMARKS: [&str; 6] = [
    "WATCHING",
    "CHALLENGED",
    "ROUND 2",
    "NOTE The server has lost",
    "NOTE The host has changed",
    "ERR replaced",
];

struct Outcome {
    /// What went wrong.
    failure: Option<String>,
    games: usize,
    adopted: usize,
    landmarks: Vec<&'static str>,
}

fn message_of(panic: &dyn Any) -> Option<&str> {
    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied())
}

fn run_seed(seed: u64, ignores_epochs: bool) -> Outcome {
    let rng = &mut Rng::seed_from_u64(!seed);
    let is_wild = seed % 2 == 1;
    let config = Config { restore_time: secs(if is_wild { 30 } else { 300 }), ..Config::default() };
    let mut rig = Rig::new(seed, SERVERS as u8, config);
    rig.database.delay = ms(pick(rng, &[1, 1, 30]));
    (rig.database.lost_answers, rig.database.ignores_epochs) =
        (pick(rng, &[0.0, 0.05]), ignores_epochs);
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| run(&mut rig, is_wild)));
    for (number, player) in rig.players.iter().enumerate().filter(|_| env::var_os("SEED").is_some())
    {
        println!(
            "--- client {number}, {}: {:?}\n{}",
            player.config.name,
            player.exit,
            player.lines.join("\n")
        );
    }
    let was_seen = |line: &&str| (0..rig.players.len()).any(|player| rig.said(player, line));
    Outcome {
        failure: outcome
            .err()
            .map(|why| format!("seed {seed} at {:?}: {:?}", rig.now, message_of(&*why))),
        games: rig.database.memory.shared.games().count(),
        adopted: rig.ledger.restored,
        landmarks: LANDMARKS.into_iter().filter(was_seen).collect(),
    }
}

#[test]
fn every_seed_keeps_every_seen_move_and_counts_each_game_once() {
    let outcomes = run_seeds(80, |seed| run_seed(seed, false));
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.failure.as_ref()).collect();
    assert!(
        failures.is_empty(),
        "{failures:#?}; replay with: SEED=n cargo test --test sim cluster::chaos::every"
    );
    let (games, adopted) = outcomes
        .iter()
        .fold((0, 0), |(games, adopted), it| (games + it.games, adopted + it.adopted));
    println!("{} seeds, {games} games, {adopted} adoptions of a game", outcomes.len());
    for landmark in LANDMARKS {
        let count = outcomes.iter().filter(|outcome| outcome.landmarks.contains(&landmark)).count();
        println!("{count} seeds with {landmark}");
        assert!(count >= outcomes.len() / 50, "too few seeds reach {landmark}");
    }
    assert!(adopted >= outcomes.len() - 1, "too few games were adopted to tell");
}

#[test]
fn a_database_that_takes_a_write_from_a_replaced_server_is_caught() {
    let failure =
        (0..100).find_map(|seed| run_seed(2 * seed, true).failure).expect("no seed noticed");
    let symptoms = ["forked", "taken back", "exactly once", "sum of the archive"];
    assert!(symptoms.iter().any(|symptom| failure.contains(symptom)), "{failure}");
}
