//! The host's commands, as players and the disk meet them.

use noughts::{
    admin::Fault,
    client::{Cause, Intent, LobbyIntent},
    game::{Cell, Rule, Variant},
    net::{SecretKey, link::Profile},
    protocol::{AdminReply, AdminRequest, LadderRow, Message, Subject, TournamentSettings},
    server::Config,
    time::{ms, secs},
};

use crate::{durability::check_ladder_is_the_sum_of_the_archive, host::HOST_KEY, world::World};

pub const X_WINS: [(u8, u8); 5] = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)];

/// Each has a key of their own. Returns them in turn order.
fn seat<const N: usize>(world: &mut World, names: [&str; N], variant: Variant) -> [usize; N] {
    let mut nodes = names.map(|name| {
        let key = SecretKey([100 + world.nodes.len() as u8; 32]);
        world.join_with(name, |config| {
            (config.identity, config.wish, config.patience) = (key, variant.into(), secs(60))
        })
    });
    world.run_until(|w| nodes.iter().all(|&node| w.said(node, "TURN X")));
    nodes.sort_by_key(|&node| world.table(node).you);
    nodes
}

/// X has won one game, and they are two moves into a second, in which the same player is X.
fn second_game() -> (World, [usize; 2]) {
    let mut world = World::clean();
    let [first_x, first_o] = seat(&mut world, ["alice", "bob"], Variant::CLASSIC);
    world.play(&[first_x, first_o], &X_WINS);
    let rematch = |world: &mut World| {
        let game = world.table(first_x).id;
        [first_x, first_o].into_iter().for_each(|node| world.intend(node, Intent::Rematch));
        world.run_until(|w| [first_x, first_o].iter().all(|&node| w.table(node).id != game));
    };
    rematch(&mut world);
    world.intend(first_o, Intent::Resign);
    world.expect(first_x, "WIN O forfeit");
    rematch(&mut world);
    world.play(&[first_x, first_o], &X_WINS[..2]);
    world.nodes.iter_mut().for_each(|node| node.lines.clear());
    (world, [first_x, first_o])
}

pub fn name_of(world: &World, node: usize) -> String {
    world.nodes[node].config.name.to_string()
}

pub fn rename(old: &str, new: &str) -> AdminRequest {
    AdminRequest::Rename { old: old.into(), new: new.into() }
}

pub fn restart(world: &mut World) {
    world.host = None;
    world.start_server();
    world.run_for(secs(4));
}

fn ladder(world: &mut World, season: Option<u32>) -> Vec<(String, u32, [u32; 3])> {
    let reply = world.command(AdminRequest::Ladder { season, from: 0 });
    let AdminReply::Ladder { page, .. } = reply else { panic!("{reply:?}") };
    let row =
        |LadderRow { name, points, wins, draws, losses }| (name, points, [wins, draws, losses]);
    let mut rows: Vec<_> = page.rows.into_iter().map(row).collect();
    rows.sort_by_key(|&(_, points, _)| std::cmp::Reverse(points));
    rows
}

/// The names in each archived game, oldest first.
fn archive(world: &mut World) -> Vec<String> {
    let reply = world.command(AdminRequest::Archive { rest: None });
    let AdminReply::Archive { games, .. } = reply else { panic!("{reply:?}") };
    games.iter().map(|finished| finished.game.names.join(" ")).collect()
}

fn top(world: &mut World, node: usize) -> Vec<String> {
    world.nodes[node].lines.clear();
    world.intend(node, Intent::Top);
    world.run_until(|w| w.said(node, "TOP END"));
    let lines = world.nodes[node].lines.iter().map(|(_, line)| line.clone());
    lines.filter(|line| line.starts_with("TOP ") && line != "TOP END").collect()
}

fn every_request(name: &str) -> Vec<AdminRequest> {
    use AdminRequest::*;
    let (name, code) = (|| name.to_owned(), || String::from("cup"));
    let all = vec![
        Status,
        Players { from: 0 },
        Games { from: 0 },
        Bans,
        Say { text: "hello".into() },
        Kick { name: name() },
        Ban { name: name() },
        Unban { name: name() },
        rename(&name(), "other"),
        Release { name: name() },
        Chat { is_on: false },
        Mute { name: name() },
        Unmute { name: name() },
        Ladder { season: None, from: 0 },
        Archive { rest: None },
        Backup,
        BackupPiece { offset: 0 },
        NewSeason,
        CreateTournament { code: "new".into(), settings: TournamentSettings::default() },
        StartTournament { code: code() },
        CancelTournament { code: code() },
        Tournaments,
        Standings { code: code(), with_results: true },
        Drain,
    ];
    assert!(all.iter().map(|request| request.encode()[0]).eq(0..AdminRequest::TAGS));
    all
}

#[test]
fn every_command_is_refused_to_a_players_key_and_changes_nothing() {
    let config = Config { open_names: true, turn_time: secs(0), ..Config::default() };
    let mut world = World::new(1, config, Profile::lossy(0.0));
    world
        .order(AdminRequest::CreateTournament { code: "cup".into(), settings: Default::default() });
    for name in ["one", "two"] {
        world.join_with(name, |config| config.room = "cup".parse().ok());
    }
    let [x, o] = seat(&mut world, ["admin", "host"], Variant::CLASSIC);
    world.play(&[x, o], &X_WINS[..2]);
    world.run_for(secs(3));
    let state =
        |world: &World| (world.disk.saved(), [x, o].map(|node| world.nodes[node].lines.len()));
    let before = state(&world);
    let key = world.nodes[x].config.identity.clone();
    for request in every_request(&name_of(&world, o)) {
        assert_eq!(world.command_with(key.clone(), request), Err(Fault::NotHost));
    }
    assert_eq!(state(&world), before);
    assert_eq!(world.stats().refusals["not-host"], u64::from(AdminRequest::TAGS));
}

#[test]
fn a_server_with_no_admin_key_has_no_host() {
    let mut world = World::clean();
    world.config.admin_key = None;
    restart(&mut world);
    assert_eq!(world.command_with(HOST_KEY, AdminRequest::Status), Err(Fault::NotHost));
}

#[test]
fn a_command_that_cannot_be_done_gets_one_sentence_and_changes_nothing() {
    let (mut world, _) = second_game();
    world.run_for(secs(1));
    let before = world.disk.saved();
    for request in every_request("nobody") {
        if format!("{request:?}").contains("nobody") {
            assert_eq!(world.refusal_of(request), "no player is called nobody; check the spelling");
        }
    }
    for (request, sentence) in [
        (rename("alice", "BOB"), "there is a player called bob already; choose another name"),
        (rename("alice", "bоb"), "bоb looks like the name bob; choose another"),
        (
            rename("alice", "a b"),
            "\"a b\" is not a name: it must have no spaces (try _ or - instead)",
        ),
        (
            AdminRequest::Release { name: "bob".into() },
            "bob is signed in, or has a game waiting; kick it first",
        ),
        (
            AdminRequest::Ladder { season: Some(2), from: 0 },
            "there is no season 2; the present one is season 1",
        ),
        (AdminRequest::Say { text: "\n".into() }, "a note has 1 to 120 characters"),
        (AdminRequest::Backup, "the server cannot copy its data: it keeps nothing on disk"),
    ] {
        assert_eq!(world.refusal_of(request), sentence);
    }
    assert_eq!(world.disk.saved(), before);
}

#[test]
fn a_rename_in_mid_game_shows_everywhere_and_the_game_goes_on_across_a_restart() {
    let (mut world, [x, o]) = second_game();
    let (old, other) = (name_of(&world, x), name_of(&world, o));
    let watcher = world.join_with("carol", |config| {
        config.purpose = noughts::client::Purpose::Watch(Subject::Player(old.clone()))
    });
    world.expect(watcher, "WATCHING");
    assert_eq!(world.order(rename(&old.to_uppercase(), "李明")), format!("Renamed {old} to 李明."));
    world.expect(x, "NOTE The host has changed your name to 李明.");
    world.expect(watcher, "FOLLOWING 李明");
    world.run_for(secs(1));
    assert_eq!(world.table(o).seats[0].name, "李明");
    world.crash(watcher);

    restart(&mut world);
    assert_eq!(world.table(o).seats[0].name, "李明");
    world.play(&[x, o], &X_WINS[2..]);
    world.expect(x, "RATING 15 1");
    assert_eq!(
        ladder(&mut world, None),
        [("李明".into(), 15, [3, 0, 0]), (other.clone(), 0, [0, 0, 3])]
    );
    assert_eq!(
        archive(&mut world),
        [format!("李明 {other}"), format!("{other} 李明"), format!("李明 {other}")]
    );
    assert_eq!(top(&mut world, o)[0], "TOP 1 15 李明");
    check_ladder_is_the_sum_of_the_archive(&world.disk);
}

#[test]
fn a_renamed_player_cannot_take_the_old_name_back_but_another_key_can_have_it() {
    let (mut world, [x, _]) = second_game();
    let old = name_of(&world, x);
    world.order(rename(&old, "first"));
    world.order(rename("first", "second"));
    restart(&mut world);
    for typed in [&*old, "first", "second"] {
        let key = world.nodes[x].config.identity.clone();
        let again = world.join_with(typed, |config| config.identity = key);
        world.expect(again, "RATING 10 1");
        world.expect(again, "SEAT X 1 second");
    }
    let newcomer = world.join(&old);
    world.expect(newcomer, "RATING 0 2");
    world.expect(newcomer, "WAITING");
}

#[test]
fn a_rename_reaches_a_result_that_is_not_stored_yet_and_one_that_was_missed() {
    let mut world = World::clean();
    let [x, o] = seat(&mut world, ["alice", "bob"], Variant::CLASSIC);
    let (winner, loser) = (name_of(&world, x), name_of(&world, o));
    world.play(&[x, o], &X_WINS[..3]);
    world.disk.is_full = true;
    world.play(&[x, o], &X_WINS[3..4]);
    world.crash(o);
    world.send_move(x, X_WINS[4]);
    world.expect(x, "WIN X line");
    for (old, new) in [(&winner, "won"), (&loser, "lost")] {
        assert!(world.refusal_of(rename(old, new)).contains("cannot store it"));
    }
    world.disk.is_full = false;
    world.run_for(secs(1));
    restart(&mut world);
    let o = world.relaunch(o);
    world.expect(o, "NOTE Your game ended while you were away: won won.");
    assert_eq!(archive(&mut world), ["won lost"]);
    assert_eq!(
        ladder(&mut world, None),
        [("won".into(), 5, [1, 0, 0]), ("lost".into(), 0, [0, 0, 1])]
    );
}

#[test]
fn a_ban_in_mid_game_loses_it_hides_the_name_and_outlives_a_restart() {
    let (mut world, [x, o]) = second_game();
    let (name, other) = (name_of(&world, x), name_of(&world, o));
    let said = world.order(AdminRequest::Ban { name: name.clone() });
    assert_eq!(said, format!("Banned {name}, who loses the game in progress."));
    world.expect(x, "ERR banned");
    assert!(matches!(world.wait_for_exit(x).1.cause, Cause::Refused(_)));
    world.expect(o, "WIN O forfeit");
    assert_eq!(world.expect(o, "RATING").1, "RATING 5 1");

    restart(&mut world);
    let key = world.nodes[x].config.identity.clone();
    for node in [world.join_with("disguise", |config| config.identity = key), world.join(&name)] {
        world.expect(node, "ERR banned");
    }
    world.expect(o, "WAITING");
    assert_eq!(top(&mut world, o), [format!("TOP 1 5 {other}")]);
    assert_eq!(ladder(&mut world, None), [(other.clone(), 5, [1, 0, 2])]);
    world.intend(o, Intent::Lobby(LobbyIntent::History(None)));
    assert!(world.expect(o, "PAST").1.ends_with(&format!("O (banned) {other}")));
    assert_eq!(archive(&mut world)[2], format!("{name} {other}"));
    check_ladder_is_the_sum_of_the_archive(&world.disk);

    world.order(AdminRequest::Unban { name: name.clone() });
    assert_eq!(top(&mut world, o).len(), 2);
    let x = world.relaunch(x);
    world.expect(x, "RATING 5 1");
}

#[test]
fn the_others_play_on_after_a_ban_among_three_and_the_name_stays_off_the_ladder() {
    let mut world = World::clean();
    let [x, o, a] =
        seat(&mut world, ["a", "b", "c"], Variant::new(5, 3, Rule::AtLeast(3)).unwrap());
    world.order(AdminRequest::Ban { name: name_of(&world, a) });
    restart(&mut world);
    world.intend(x, Intent::Lobby(LobbyIntent::Games));
    assert_eq!(world.expect(x, "LIVE").1, "LIVE END 1");
    world.play(&[x, o], &X_WINS);
    world.expect(x, "RATING 5 1");
    assert_eq!((top(&mut world, x).len(), world.disk.rows().len()), (2, 3));
}

#[test]
fn a_kick_loses_the_game_even_for_someone_absent_and_they_may_come_back() {
    let (mut world, [x, o]) = second_game();
    world.order(AdminRequest::Kick { name: name_of(&world, o) });
    world.expect(o, "ERR kicked");
    world.expect(x, "WIN X forfeit");
    world.intend(x, Intent::Find);
    let o = world.relaunch(o);
    world.expect(o, "TURN X");
    world.crash(x);
    restart(&mut world);
    world.expect(o, "PAUSED");
    let name = name_of(&world, x);
    world.order(AdminRequest::Kick { name: name.clone() });
    assert!(world.expect(o, "WIN").1.ends_with("forfeit"));
    assert_eq!(
        world.refusal_of(AdminRequest::Kick { name: name.clone() }),
        format!("{name} is not signed in")
    );
}

#[test]
fn mutes_and_the_chat_switch_are_stored_and_a_mute_follows_a_rename() {
    let (mut world, [x, o]) = second_game();
    let can_chat = |world: &mut World, node: usize| {
        world.run_for(secs(3));
        world.nodes[node].lines.clear();
        world.intend(node, Intent::Chat("hi".into()));
        world.run_for(secs(1));
        assert_ne!(world.said(node, "CHAT"), world.said(node, "ERR muted"));
        world.said(node, "CHAT")
    };
    world.order(AdminRequest::Mute { name: name_of(&world, x) });
    world.order(rename(&name_of(&world, x), "quiet"));
    restart(&mut world);
    assert_eq!([x, o].map(|node| can_chat(&mut world, node)), [false, true]);
    world.order(AdminRequest::Unmute { name: "quiet".into() });
    world.order(AdminRequest::Chat { is_on: false });
    restart(&mut world);
    assert_eq!([x, o].map(|node| can_chat(&mut world, node)), [false, false]);
    world.order(AdminRequest::Chat { is_on: true });
    assert!(can_chat(&mut world, x));
}

#[test]
fn a_note_stays_on_the_screen_when_its_reader_makes_a_move() {
    let (mut world, [x, _]) = second_game();
    world.order(AdminRequest::Say { text: "Last\ngame!".into() });
    world.expect(x, "NOTE Last game!");
    world.intend(x, Intent::Place(Cell::new(2, 2)));
    world.expect(x, "MOVED X 2 2");
    let note = world.nodes[x].client.as_ref().unwrap().model().note.as_ref();
    assert_eq!(note.unwrap().text, "Last game!");
}

#[test]
fn a_released_name_goes_to_the_next_key_with_its_points() {
    let (mut world, [x, _]) = second_game();
    let name = name_of(&world, x);
    world.order(AdminRequest::Kick { name: name.clone() });
    let stranger = world.join(&name);
    world.expect(stranger, "ERR name-taken");
    world.order(AdminRequest::Release { name: name.clone() });
    restart(&mut world);
    let heir = world.join(&name);
    world.expect(heir, "RATING 5 1");
}

#[test]
fn a_new_season_files_the_ladder_and_a_game_in_progress_counts_for_the_new_one() {
    let (mut world, [x, o]) = second_game();
    let (name, other) = (name_of(&world, x), name_of(&world, o));
    let first = ladder(&mut world, None);
    assert_eq!(first, [(name.clone(), 10, [2, 0, 0]), (other.clone(), 0, [0, 0, 2])]);
    world.nodes[x].lines.clear();
    world.order(AdminRequest::NewSeason);
    assert_eq!(world.expect(x, "RATING").1, "RATING 0 1");
    world.play(&[x, o], &X_WINS[2..]);
    assert_eq!(world.expect(x, "RATING").1, "RATING 5 1");
    restart(&mut world);
    assert_eq!(ladder(&mut world, Some(1)), first);
    assert_eq!(ladder(&mut world, Some(2)), [(name.clone(), 5, [1, 0, 0]), (other, 0, [0, 0, 1])]);
    world.order(rename(&name, "new"));
    assert_eq!(ladder(&mut world, Some(1))[0].0, "new");
    check_ladder_is_the_sum_of_the_archive(&world.disk);
}

#[test]
fn a_change_is_made_once_on_a_bad_link_and_is_never_sent_to_the_next_server() {
    let mut world = World::new(1, Config::default(), Profile::lossy(0.3));
    for season in 2..10 {
        assert!(world.order(AdminRequest::NewSeason).starts_with(&format!("Season {season} ")));
    }
    world.write_time = ms(900);
    let console = world.begin_command(HOST_KEY, AdminRequest::NewSeason);
    world.run_until(|w| w.disk.saved().rulings.season == 10);
    restart(&mut world);
    world.run_for(secs(20));
    assert_eq!(world.consoles[console].reply, Some(Err(Fault::Unconfirmed)));
    assert_eq!(world.disk.saved().rulings.season, 10);
    world.host = None;
    assert_eq!(world.command_with(HOST_KEY, AdminRequest::NewSeason), Err(Fault::Unavailable));
}
