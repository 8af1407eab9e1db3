//! A server dies, stops, is cut off or is drained, or the database goes away.

use noughts::{
    client::{AfterGame, Config, Intent},
    game::Cell,
    protocol::{AdminReply, AdminRequest, Farewell, Stage, TournamentSettings},
    server::{self, table::TimeControl},
    time::{ms, secs},
};

use super::{
    rig::Rig,
    together::{X_WINS, in_room, unmovable},
};
use crate::world::Brain;

/// Two moves into a game on the first of three servers.
fn in_mid_game() -> (Rig, [usize; 2]) {
    let mut rig = Rig::of(3);
    let pair = rig.seat([0, 0], |_| {});
    rig.play(pair, &X_WINS[..2]);
    (rig, pair)
}

#[track_caller]
fn finish(rig: &mut Rig, pair: [usize; 2]) {
    let played = rig.table(pair[0]).turn().into();
    rig.play(pair, &X_WINS[played..]);
    rig.expect(pair[0], "RATING 5");
    rig.run_for(secs(5));
    assert_eq!(
        (
            rig.ledger.check_archive(&rig.database.memory.shared),
            rig.database.memory.shared.games().count()
        ),
        (0, 1)
    );
}

#[test]
fn a_dead_server_s_game_goes_on_elsewhere_within_five_seconds_with_a_fresh_clock() {
    let (mut rig, pair) = in_mid_game();
    rig.run_for(secs(15));
    rig.players[pair[0]].lines.clear();
    let killed_at = rig.now;
    rig.kill(0);
    assert_eq!(rig.expect(pair[0], "TURN"), "TURN X 20000");
    assert!(rig.now - killed_at < secs(5), "{:?}", rig.now - killed_at);
    finish(&mut rig, pair);
}

#[test]
fn a_server_that_was_stopped_with_a_move_in_its_socket_comes_back_and_changes_nothing() {
    let (mut rig, pair) = in_mid_game();
    rig.machines[0].stopped_until = rig.now + secs(10);
    rig.intend(pair[0], Intent::Resign);
    rig.run_for(secs(12));
    assert_eq!(rig.server(0).unwrap().tables().count(), 0);
    finish(&mut rig, pair);
    rig.seat([0, 0], |_| {});
}

#[test]
fn the_players_of_a_server_that_is_cut_off_from_the_database_move_to_the_others() {
    let (mut rig, pair) = in_mid_game();
    rig.machines[0].is_cut = true;
    rig.intend(pair[0], Intent::Place(Cell::new(0, 1)));
    rig.run_for(secs(6));
    assert!(rig.table(pair[1]).mover.is_some());
    assert_ne!(rig.players[pair[1]].connected_to, Some(rig.machines[0].address));
    assert!(!rig.said(pair[0], "UNAVAILABLE"));
    rig.machines[0].is_cut = false;
    finish(&mut rig, pair);
}

#[test]
fn while_the_database_is_away_games_pause_and_say_why_and_then_go_on_where_they_were() {
    let mut rig = Rig::of(2);
    let pair = rig.seat([0, 1], unmovable);
    let home = rig.machine_of(pair[0]);
    rig.play(pair, &X_WINS[..2]);
    rig.database.is_down = true;
    rig.run_for(secs(600));
    for player in pair {
        rig.expect(player, "NOTE The server has lost its database");
        assert_eq!(
            (rig.table(player).turn(), rig.table(player).mover, rig.table(player).pending),
            (2, None, None)
        );
    }
    rig.database.is_down = false;
    finish(&mut rig, pair);
    assert_eq!(rig.machine_of(pair[0]), home);
}

#[test]
fn a_commit_whose_answer_is_lost_counts_once() {
    let (mut rig, pair) = in_mid_game();
    rig.database.lost_answers = 0.6;
    finish(&mut rig, pair);
    assert_eq!(rig.ledger.restored, 0);
}

#[test]
fn a_client_that_cannot_be_redirected_resumes_on_whichever_server_it_dials_next() {
    let mut rig = Rig::of(3);
    let pair = rig.seat([0, 0], unmovable);
    rig.play(pair, &X_WINS[..2]);
    rig.kill(0);
    rig.run_for(secs(60));
    let pair = [(pair[0], 1), (pair[1], 2)].map(|(player, machine)| {
        rig.join_with(&rig.players[player].config.name.to_string(), machine, unmovable)
    });
    rig.expect_of_each(&pair, "TURN X");
    finish(&mut rig, pair);
}

#[test]
fn a_player_whose_relay_dies_is_waited_for_as_after_a_restart() {
    let mut rig = Rig::of(2);
    let mut pair = rig.seat([0, 1], unmovable);
    let home = rig.machine_of(pair[0]);
    rig.kill(1 - home);
    rig.run_for(secs(120));
    let lost = pair.iter_mut().find(|player| rig.players[**player].client.is_none()).unwrap();
    *lost = rig.join_with(&rig.players[*lost].config.name.to_string(), home, unmovable);
    rig.expect(*lost, "TURN X");
    finish(&mut rig, pair);
}

#[test]
fn a_rolling_upgrade_loses_no_game_and_no_client_sees_an_outage() {
    let (mut rig, pair) = in_mid_game();
    for machine in [0, 1, 2] {
        rig.order(machine, AdminRequest::Drain);
        rig.run_until(|rig| rig.server(machine).is_none());
        rig.start(machine);
        rig.run_for(secs(2));
        assert!(rig.table(pair[0]).is_my_turn());
    }
    assert!(!rig.said(pair[0], "UNAVAILABLE"));
    finish(&mut rig, pair);
}

#[test]
fn the_last_server_refuses_to_be_drained() {
    let reply = Rig::of(1).command(0, AdminRequest::Drain);
    assert!(matches!(reply, AdminReply::Failed { text } if text.starts_with("no other server")));
}

#[test]
fn a_result_that_crosses_a_rename_goes_to_the_new_name() {
    let mut rig = Rig::of(2);
    let three = |config: &mut Config| (config.wish.size, config.wish.players) = (Some(5), Some(3));
    let [ann, bob, cy] = ["ann", "bob", "cy"].map(|name| rig.join_with(name, 0, three));
    rig.expect(ann, "TURN");
    rig.intend(ann, Intent::Leave(Farewell::Quit));
    rig.run_for(secs(1));
    rig.machines[0].stopped_until = rig.now + ms(1200);
    rig.intend(bob, Intent::Resign);
    rig.order(1, AdminRequest::Rename { old: "ann".into(), new: "zed".into() });
    rig.expect(cy, "RATING 5");
    let store = &rig.database.memory.shared;
    assert_eq!((store.row("ann"), store.row("zed").unwrap().tally.losses), (None, 1));
}

#[test]
fn a_hosted_swiss_finishes_though_each_server_that_runs_it_dies_in_turn() {
    let mut rig = Rig::of(3);
    let (code, settings) = (
        "cup".to_owned(),
        TournamentSettings { rounds: Some(4), rated: true, ..TournamentSettings::default() },
    );
    rig.order(0, AdminRequest::CreateTournament { code: code.clone(), settings });
    let entrants: Vec<_> = (0..8)
        .map(|number| {
            rig.join_with(&format!("e{number}"), number % 3, |config| {
                in_room("cup")(config);
                config.after_game = AfterGame::Follow;
            })
        })
        .collect();
    for &entrant in &entrants {
        rig.players[entrant].brain = Brain::Random(secs(1));
        rig.expect(entrant, "ENTERED");
    }
    rig.order(1, AdminRequest::StartTournament { code: code.clone() });
    let mut survivors = vec![0, 1, 2];
    for round in ["ROUND 2", "ROUND 3"] {
        rig.expect(entrants[0], round);
        rig.expect(entrants[0], "MOVED");
        let home = rig.machine_of(entrants[0]);
        rig.kill(home);
        survivors.retain(|&machine| machine != home);
    }
    rig.expect_of_each(&entrants, "TOURNAMENT");
    let reply = rig.command(survivors[0], AdminRequest::Standings { code, with_results: false });
    let AdminReply::Standings { status, rows, .. } = reply else { panic!("{reply:?}") };
    assert_eq!((status.stage, rig.database.memory.shared.games().count()), (Stage::Finished, 16));
    assert!(rows.iter().all(|row| row.wins + row.draws + row.losses == 4));
    assert_eq!(rig.ledger.check_archive(&rig.database.memory.shared), 0);
}

/// Returns them with X relayed, and the machine that relays X.
fn with_x_relayed(config: server::Config) -> (Rig, [usize; 2], usize) {
    let attempt = |seed| {
        let mut rig = Rig::new(seed, 2, config.clone());
        let pair = rig.seat([0, 1], unmovable);
        let front = 1 - rig.machine_of(pair[0]);
        (rig.players[pair[0]].connected_to == Some(rig.machines[front].address))
            .then_some((rig, pair, front))
    };
    (0..).find_map(attempt).unwrap()
}

#[test]
fn a_relay_that_dies_costs_no_move_and_no_game_even_where_an_absence_would() {
    let config = server::Config { turn_time: ms(500), rejoin_time: secs(0), ..Default::default() };
    let (mut rig, pair, front) = with_x_relayed(config);
    rig.kill(front);
    rig.run_for(secs(60));
    assert_eq!((rig.table(pair[1]).turn(), rig.table(pair[1]).result), (0, None));
}

#[test]
fn a_game_goes_on_when_its_relay_was_only_slow() {
    let (mut rig, pair, front) = with_x_relayed(server::Config::default());
    rig.machines[front].stopped_until = rig.now + ms(1900);
    rig.expect(pair[1], "PAUSED X");
    finish(&mut rig, pair);
    assert_eq!(rig.ledger.restored, 0);
}

#[test]
fn no_clock_runs_while_the_database_keeps_everybody_waiting() {
    let bank = Some(TimeControl { initial: secs(60), increment: secs(0) });
    let mut rig = Rig::new(1, 1, server::Config { bank, ..Default::default() });
    let pair = rig.seat([0, 0], |_| {});
    rig.intend(pair[0], Intent::Place(Cell::new(0, 0)));
    rig.database.is_down = true;
    rig.run_for(ms(1800));
    rig.database.is_down = false;
    rig.expect(pair[1], "GO 1");
    rig.intend(pair[1], Intent::Place(Cell::new(1, 1)));
    let left: u64 = rig.expect(pair[1], "BANK O").rsplit(' ').next().unwrap().parse().unwrap();
    assert!(left > 59_700 && rig.ledger.restored == 0, "{left}");
}
