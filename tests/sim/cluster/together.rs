//! Players on different servers, while nothing fails.

use noughts::{
    client::{AfterGame, Config, Intent, LobbyIntent, Purpose},
    net::SecretKey,
    protocol::{AdminReply, AdminRequest, Farewell, Subject, TournamentSettings, Wish},
    server::{
        self, Viewer,
        store::{Answer, Claim, Query},
    },
    time::{ms, secs},
};

use super::rig::Rig;
use crate::world::Brain;

pub const X_WINS: [(u8, u8); 5] = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)];

/// As a released client or a browser is.
pub fn unmovable(config: &mut Config) {
    config.can_change_server = false;
}

pub fn in_room(code: &str) -> impl Fn(&mut Config) {
    move |config| config.room = code.parse().ok()
}

fn challenge(name: &str) -> LobbyIntent {
    LobbyIntent::Challenge { name: name.parse().unwrap(), size: None, rule: None }
}

#[test]
fn two_who_wait_on_different_servers_meet_on_one_within_two_seconds_and_every_server_ranks_them() {
    let mut rig = Rig::of(3);
    let start = rig.now;
    let pair = rig.seat([0, 1], |_| {});
    assert!(rig.now - start < ms(2600), "{:?}", rig.now - start);
    assert_eq!(rig.players[pair[0]].connected_to, rig.players[pair[1]].connected_to);
    rig.play(pair, &X_WINS);
    assert_eq!(rig.expect(pair[0], "RATING 5"), "RATING 5 1");
    let reader = rig.join_idle("reader", 2);
    rig.intend(reader, Intent::Top);
    assert_eq!(rig.expect(reader, "TOP"), format!("TOP 1 5 {}", rig.players[pair[0]].config.name));
}

#[test]
fn clients_that_cannot_be_redirected_play_and_chat_through_a_relay_and_see_no_reconnect() {
    let mut rig = Rig::of(2);
    let pair = rig.seat([0, 1], unmovable);
    assert_ne!(rig.players[pair[0]].connected_to, rig.players[pair[1]].connected_to);
    for (from, to) in [(0, 1), (1, 0)] {
        rig.intend(pair[from], Intent::Chat(format!("from {from}")));
        rig.run_until(|rig| {
            rig.players[pair[to]].lines.iter().any(|line| line.ends_with(&format!("from {from}")))
        });
    }
    rig.play(pair, &X_WINS);
    rig.expect(pair[0], "RATING 5");
    assert!(!rig.said(pair[1], "GAME") && !rig.said(pair[1], "PAUSED"));
}

#[test]
fn a_client_that_cannot_reach_the_advertised_address_is_relayed_instead() {
    for room in [None, "den".parse().ok()] {
        let mut rig = Rig::of(2);
        rig.is_split = true;
        let pair = rig.seat([0, 1], |config| config.room = room.clone());
        rig.play(pair, &X_WINS);
        rig.expect(pair[0], "RATING 5");
    }
}

#[test]
fn a_room_is_one_room_and_its_game_is_listed_only_to_those_with_its_code() {
    let mut rig = Rig::of(3);
    rig.seat([0, 1], in_room("Den"));
    let third = rig.join_with("third", 2, in_room("dEN"));
    rig.expect(third, "ERR room-full");
    let stranger = rig.join_idle("stranger", 2);
    rig.ask(stranger, LobbyIntent::Games);
    assert_eq!(rig.expect(stranger, "LIVE"), "LIVE END 0");
    rig.ask(stranger, LobbyIntent::Seek { wish: Wish::default(), room: "den".parse().ok() });
    rig.expect(stranger, "ERR room-full");
    rig.ask(stranger, LobbyIntent::Who);
    assert_eq!(rig.expect(stranger, "PLAYER END"), "PLAYER END 3");
}

#[test]
fn a_name_is_signed_in_once_and_has_one_owner() {
    let mut rig = Rig::of(3);
    let [first, second] = [0, 1].map(|machine| {
        rig.join_with("Ann", machine, |config| {
            config.identity = SecretKey([machine as u8 * 8 + 8; 32])
        })
    });
    rig.run_for(secs(2));
    let (owner, other) = if rig.said(first, "WAITING") { (first, second) } else { (second, first) };
    assert!(rig.said(other, "ERR name-taken") && rig.said(owner, "WAITING"));
    let key = rig.players[owner].config.identity.clone();
    let again = rig
        .join_with("ANN", 2, |config| (config.identity, config.can_change_server) = (key, false));
    rig.expect(again, "WAITING");
    rig.expect(owner, "ERR replaced");
}

#[test]
fn a_challenge_crosses_servers_and_requests_behind_it_keep_their_order() {
    let mut rig = Rig::of(3);
    let [ann, bob, _] =
        [("ann", 0), ("bob", 1), ("cy", 2)].map(|(name, at)| rig.join_idle(name, at));
    for intent in [
        challenge("nobody"),
        challenge("cy"),
        LobbyIntent::Who,
        challenge("bob"),
        LobbyIntent::Games,
    ] {
        rig.ask(ann, intent);
    }
    for line in [
        "ERR no-player",
        "CHALLENGING cy",
        "PLAYER END 3",
        "WITHDRAWN cy",
        "CHALLENGING bob",
        "LIVE END",
    ] {
        rig.expect(ann, line);
    }
    rig.expect(bob, "CHALLENGED ann");
    rig.ask(bob, LobbyIntent::Accept("ann".parse().unwrap()));
    rig.expect_of_each(&[ann, bob], "TURN X");
}

#[test]
fn a_watcher_sees_a_game_elsewhere_and_a_follower_goes_where_the_player_goes() {
    let mut rig = Rig::of(3);
    let pair = rig.seat([0, 0], |_| {});
    let (game, name) = (rig.table(pair[0]).id, rig.players[pair[0]].config.name.to_string());
    let watcher =
        rig.join_with("watcher", 1, |config| config.purpose = Purpose::Watch(Subject::Game(game)));
    let follower = rig
        .join_with("follower", 2, |config| config.purpose = Purpose::Watch(Subject::Player(name)));
    rig.expect_of_each(&[watcher, follower], "WATCHING");
    rig.play(pair, &X_WINS);
    rig.expect_of_each(&[watcher, follower], "WIN X");
    let host = rig.join_idle("host", 1);
    rig.ask(pair[0], challenge("host"));
    rig.expect(host, "CHALLENGED");
    rig.ask(host, LobbyIntent::Accept(rig.players[pair[0]].config.name.clone()));
    rig.expect(follower, "WATCHING");
    assert_eq!(rig.machine_of(host), 1);
}

#[test]
fn the_host_s_commands_reach_players_on_every_server() {
    let mut rig = Rig::of(3);
    let pair = rig.seat([1, 1], |_| {});
    let (idle, [x, o]) =
        (rig.join_idle("idle", 2), pair.map(|it| rig.players[it].config.name.to_string()));
    assert_eq!(rig.order(0, AdminRequest::Say { text: "hi".into() }), "Told 3 players: hi");
    let AdminReply::Status(status) = rig.command(0, AdminRequest::Status) else { panic!() };
    assert_eq!((status.players, status.games), (3, 1));
    let taken = rig.command(0, AdminRequest::Rename { old: x.clone(), new: "IDLE".into() });
    assert!(matches!(taken, AdminReply::Failed { text } if text.contains("already")));
    rig.order(0, AdminRequest::Rename { old: x, new: "Zed".into() });
    rig.expect(pair[1], "SEAT X 1 Zed");
    let banned = rig.order(2, AdminRequest::Ban { name: o.clone() });
    assert_eq!(banned, format!("Banned {o}, who loses the game in progress."));
    rig.expect(pair[0], "RATING 5");
    let again = rig.join(&o, 0);
    rig.expect(again, "ERR banned");
    rig.intend(idle, Intent::Top);
    assert_eq!([rig.expect(idle, "TOP"), rig.expect(idle, "TOP")], ["TOP 1 5 Zed", "TOP END"]);
    rig.order(2, AdminRequest::NewSeason);
    rig.expect(pair[0], "RATING 0");
    let AdminReply::Ladder { page, .. } =
        rig.command(0, AdminRequest::Ladder { season: Some(1), from: 0 })
    else {
        panic!()
    };
    assert_eq!(
        page.rows.iter().map(|row| (&*row.name, row.points)).collect::<Vec<_>>(),
        [("Zed", 5)]
    );
    rig.order(0, AdminRequest::Kick { name: "idle".into() });
    rig.expect(idle, "ERR kicked");
}

#[test]
fn the_host_s_list_of_players_has_a_page_for_each_server() {
    let mut rig = Rig::of(3);
    rig.join_idle("a", 0);
    rig.join_idle("c", 2);
    let (mut names, mut next) = (Vec::new(), Some(0));
    while let Some(from) = next {
        let AdminReply::Players(page) = rig.command(1, AdminRequest::Players { from }) else {
            panic!()
        };
        names.extend(page.rows.into_iter().map(|row| row.name));
        next = page.next;
    }
    assert_eq!(names, ["a", "c"]);
}

#[test]
fn a_tournament_s_code_does_not_open_an_earlier_room_s_games_on_another_server() {
    let mut rig = Rig::of(2);
    let pair = rig.seat([0, 0], in_room("cup"));
    rig.play(pair, &X_WINS);
    let game = rig.table(pair[0]).id;
    pair.iter().for_each(|&player| rig.intend(player, Intent::Leave(Farewell::Quit)));
    rig.run_for(secs(1));
    rig.order(
        0,
        AdminRequest::CreateTournament {
            code: "cup".into(),
            settings: TournamentSettings::default(),
        },
    );
    rig.run_for(secs(1));
    let viewer = Viewer::onlooker("cup".parse().ok().as_ref());
    let found = rig.database.memory.read(&Query::Game(game, viewer)).unwrap();
    assert_eq!(found, Answer::Game(None));
}

#[test]
fn commits_follow_batches_and_a_heartbeat_makes_none() {
    let mut rig = Rig::of(1);
    let players: Vec<_> = (0..40)
        .map(|number| rig.join_with(&format!("p{number}"), 0, |it| it.ready = false))
        .collect();
    rig.run_for(secs(2));
    let idle = rig.database.commits;
    rig.run_for(secs(10));
    assert_eq!(rig.database.commits - idle, 10, "one renewal a second");
    players.iter().for_each(|&player| rig.intend(player, Intent::Leave(Farewell::Quit)));
    rig.run_for(secs(1));
    assert_eq!(rig.database.memory.claims().collect::<Vec<_>>(), [] as [(&Claim, _); 0]);

    rig.profile.delay = ms(1);
    rig.profile.jitter = ms(0);
    for number in 0..60 {
        let bot = rig.join_with(&format!("b{number}"), 0, |it| {
            it.after_game = AfterGame::Find { games: None }
        });
        rig.players[bot].brain = Brain::Random(ms(5));
    }
    let before = rig.database.commits;
    rig.run_for(secs(1));
    let (commits, moves) =
        (rig.database.commits - before, rig.server(0).unwrap().stats(rig.now).moves);
    assert!(commits <= 251 && moves > 5 * commits, "{commits} commits for {moves} moves");
}

#[test]
fn a_player_who_floods_a_relay_is_hung_up_on() {
    let mut rig = Rig::of(2);
    let pair = rig.seat([0, 1], unmovable);
    for _ in 0..40 {
        (0..5)
            .for_each(|_| rig.ask(pair[0], LobbyIntent::Watch(Subject::Player("x".repeat(1000)))));
        rig.run_for(ms(20));
    }
    rig.expect(pair[1], "PAUSED X");
    rig.expect(pair[1], "RESUMED X");
}

#[test]
fn one_address_cannot_pass_its_limit_by_sending_its_players_to_another_server() {
    let mut rig = Rig::new(1, 2, server::Config { max_per_address: 2, ..Default::default() });
    rig.join_idle("star", 1);
    rig.shared_ip = Some([10, 0, 0, 1]);
    let purpose = Purpose::Watch(Subject::Player("star".into()));
    let is_let_in = |number| {
        let fan = rig.join_with(&format!("fan{number}"), 0, |it| it.purpose = purpose.clone());
        rig.run_for(secs(1));
        !rig.said(fan, "ERR address-full")
    };
    assert_eq!([0, 1, 2, 3, 4].map(is_let_in), [true, true, true, true, false]);
}

#[test]
fn moving_to_another_server_gives_nobody_a_name_that_has_passed_to_another_key() {
    let mut rig = Rig::of(2);
    let renamed = rig.join_idle("old", 0);
    rig.order(0, AdminRequest::Rename { old: "old".into(), new: "new".into() });
    rig.intend(renamed, Intent::Leave(Farewell::Quit));
    rig.run_for(secs(1));
    let pair = ["new", "other"].map(|name| rig.join(name, 1));
    rig.expect_of_each(&pair, "TURN X");
    rig.intend(pair[0], Intent::Leave(Farewell::Quit));
    let again = rig.join_idle("old", 0);
    rig.ask(again, challenge("other"));
    assert!(rig.expect(pair[1], "CHALLENGED").starts_with("CHALLENGED old"));
}

#[test]
fn a_backup_is_refused_with_the_tool_to_use() {
    let reply = Rig::of(2).command(0, AdminRequest::Backup);
    assert!(matches!(&reply, AdminReply::Failed { text } if text.contains("pg_dump")), "{reply:?}");
}

#[test]
fn a_list_that_the_other_servers_add_to_counts_as_one_request() {
    let mut rig = Rig::of(2);
    let asker = rig.join_idle("asker", 0);
    rig.run_for(secs(5));
    // Most of a burst of 100, so that charging each twice would overdraw it.
    (0..80).for_each(|_| rig.ask(asker, LobbyIntent::Games));
    rig.run_for(secs(10));
    let lines = rig.players[asker].lines.iter();
    assert_eq!(lines.filter(|line| line.starts_with("LIVE END")).count(), 80);
}
