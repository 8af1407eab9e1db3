//! What an entrant of a hosted tournament sees and can do, from the menu to the final standings.

use noughts::{
    client::{
        Intent, LobbyIntent,
        link::ConnectionEvent,
        screen::{Action, Button, Input, Input::*, View},
    },
    game::{Mark, Variant},
    protocol::{
        Assignment, Capabilities, Ending, Farewell, GameId, Part, Refusal, Stage, StandingRow,
        Subject, ToClient, TournamentFormat, TournamentStatus, Verdict, Wish,
    },
    time::{Time, secs},
};

use crate::{
    pages::{NAMES, gomoku},
    scene::Scene,
};

const CAROLS_GAME: GameId = GameId(77);
const ENTRANTS: u32 = 24;

fn status(stage: Stage, round: u32) -> TournamentStatus {
    TournamentStatus {
        code: "club".into(),
        format: TournamentFormat::Swiss,
        variant: Variant::CLASSIC,
        stage,
        round,
        rounds: 5,
        entrants: ENTRANTS,
        games_left: if stage == Stage::Round { 3 } else { 0 },
        break_ms: if stage == Stage::Break { 10_000 } else { 0 },
    }
}

/// Alice has the given place. Carol plays on while a round lasts, and dave is away.
fn rows(status: &TournamentStatus, alices_place: u32) -> ToClient {
    let others = ["bob", "carol", "dave"].into_iter().chain(NAMES.into_iter().take(4));
    let mut others = others.map(String::from).chain((8..).map(|number| format!("pupil-{number}")));
    let row = |place| {
        let name = if place == alices_place { "alice".into() } else { others.next().unwrap() };
        let wins = status.round * (ENTRANTS - place) / (ENTRANTS - 1);
        StandingRow {
            place,
            points: 2 * wins,
            buchholz: status.round * (30 - place) / 5,
            sonneborn_berger: 1,
            wins,
            draws: 0,
            losses: status.round - wins,
            is_present: name != "dave",
            game: (name == "carol" && status.stage == Stage::Round).then_some(CAROLS_GAME),
            name,
        }
    };
    ToClient::Standings { rows: (1..=ENTRANTS).map(row).collect() }
}

impl Scene {
    fn news(&mut self, status: TournamentStatus, part: Part, alices_place: u32) -> &mut Self {
        let is_paired = matches!(part, Part::Playing | Part::Played | Part::Out);
        let opponents = is_paired.then(|| "bob".into()).into_iter().collect();
        let assignment = Assignment { part, opponents };
        self.tell(ToClient::Entered { status: status.clone(), assignment });
        self.tell(rows(&status, alices_place));
        self.tell(ToClient::StandingsEnd { was_asked: false, status: Some(status) })
    }

    fn wait_seconds(&mut self, seconds: u64) -> &mut Self {
        self.wait(secs(0));
        (0..seconds).for_each(|_| drop(self.wait(secs(1))));
        self
    }

    fn headline(&mut self) -> String {
        self.form().header.headline
    }
}

fn signed_up() -> Scene {
    let mut scene = Scene::tournament();
    scene.news(status(Stage::SignUp, 0), Part::Waiting, 4);
    scene
}

fn in_round(number: u32) -> Scene {
    let mut scene = signed_up();
    scene.tell(ToClient::Round { number }).news(status(Stage::Round, number), Part::Playing, 20);
    scene.begin(2);
    scene
}

fn just_finished(round: u32) -> Scene {
    let mut scene = in_round(round);
    scene.lose_by_a_line().news(status(Stage::Round, round), Part::Played, 20);
    scene
}

fn at_the_standings() -> Scene {
    let mut scene = just_finished(2);
    scene.wait_seconds(5);
    scene
}

fn watching_carol() -> Scene {
    let mut scene = at_the_standings();
    assert_eq!(scene.choose("carol"), lobby(LobbyIntent::Watch(Subject::Game(CAROLS_GAME))));
    scene.watch(CAROLS_GAME, ["carol", "pupil-9"]);
    scene
}

fn in_a_break() -> Scene {
    let mut scene = at_the_standings();
    scene.news(status(Stage::Break, 2), Part::Played, 6);
    scene
}

fn with_a_bye() -> Scene {
    let mut scene = in_a_break();
    scene.tell(ToClient::Round { number: 3 }).tell(ToClient::Bye);
    scene.news(status(Stage::Round, 3), Part::Bye, 5);
    scene
}

fn ended(place: u32, verdict: Verdict) -> Scene {
    let mut scene = just_finished(5);
    scene.news(status(Stage::Finished, 5), Part::Played, place);
    scene.tell(ToClient::Tournament { verdict }).wait_seconds(5);
    scene
}

fn at_the_list() -> Scene {
    let format = TournamentFormat::RoundRobin;
    let long = TournamentStatus { code: NAMES[3].into(), format, ..status(Stage::Break, 2) };
    let over =
        TournamentStatus { code: "may".into(), variant: gomoku(), ..status(Stage::Finished, 5) };
    let mut scene = Scene::idle();
    assert_eq!(scene.choose("Tournaments"), lobby(LobbyIntent::Tournaments));
    scene.tell(ToClient::Tournaments { rows: vec![status(Stage::SignUp, 0), long, over] });
    scene.tell(ToClient::TournamentsEnd);
    scene
}

fn looking_at(status: TournamentStatus) -> Scene {
    let mut scene = at_the_list();
    assert_eq!(scene.choose("club"), lobby(LobbyIntent::Standings("club".parse().ok())));
    scene.tell(rows(&status, 0));
    scene.tell(ToClient::StandingsEnd { was_asked: true, status: Some(status) });
    scene
}

fn lobby(intent: LobbyIntent) -> Option<Intent> {
    Some(Intent::Lobby(intent))
}

fn labels(buttons: &[Button]) -> Vec<&str> {
    buttons.iter().filter(|button| button.enabled).map(|button| button.label).collect()
}

/// More pages for the front ends to draw.
pub fn views() -> Vec<(&'static str, View)> {
    let mut beside_the_board = in_round(2);
    beside_the_board.input(Press(Action::Top));
    let mut withdrawing = in_a_break();
    withdrawing.input(Press(Action::Withdraw));
    vec![
        ("tournaments", at_the_list().view()),
        ("hosted-onlooker", looking_at(status(Stage::Round, 2)).view()),
        ("hosted-sign-up", signed_up().view()),
        ("hosted-game", beside_the_board.view()),
        ("hosted-result", just_finished(2).view()),
        ("hosted-standings", at_the_standings().view()),
        ("hosted-watching", watching_carol().view()),
        ("hosted-withdrawing", withdrawing.view()),
        ("hosted-bye", with_a_bye().view()),
        ("hosted-final", ended(3, Verdict::Lost).view()),
    ]
}

#[test]
fn the_menu_lists_tournaments_only_if_the_server_hosts_them() {
    let mut scene = Scene::signed_in(false, Capabilities::LOBBY);
    scene.input(Escape);
    assert!(scene.form().rows.iter().all(|row| row.label != "Tournaments"));
    assert_eq!(at_the_list().form().rows[0].value, "24 entrants · open to enter");
}

#[test]
fn a_tournament_is_entered_from_its_page_while_it_takes_entrants() {
    let mut scene = looking_at(status(Stage::SignUp, 0));
    let seek = LobbyIntent::Seek { wish: Wish::default(), room: "club".parse().ok() };
    assert_eq!(scene.input(Enter), lobby(seek));
    scene.tell(ToClient::Refused { why: Refusal::SignupClosed });
    assert_eq!(scene.form().note.unwrap(), "That tournament takes no more entrants.");
    scene.input(Enter);
    scene.tell(ToClient::Seeking { variant: Variant::CLASSIC }).tell(ToClient::Waiting);
    scene.news(status(Stage::SignUp, 0), Part::Waiting, 24);
    assert_eq!(scene.headline(), "Waiting for the host to start");

    let knockout =
        TournamentStatus { format: TournamentFormat::Knockout, ..status(Stage::Round, 1) };
    for (status, takes_entrants) in [
        (status(Stage::Break, 4), true),
        (status(Stage::Round, 5), false),
        (status(Stage::Cancelled, 1), false),
        (knockout, false),
    ] {
        let first_row = looking_at(status).form().rows.remove(0);
        assert_eq!(first_row.label == "Enter it late", takes_entrants);
    }
}

#[test]
fn standings_that_are_only_looked_at_are_fetched_again_and_stay_up_meanwhile() {
    let mut scene = looking_at(status(Stage::Round, 2));
    scene.wait(secs(0));
    let again = Intent::Refresh(LobbyIntent::Standings("club".parse().ok()));
    assert_eq!([1, 1].map(|seconds| scene.wait(secs(seconds))), [None, Some(again.clone())]);
    assert_eq!(scene.intend(again).form().rows.len(), 26);
}

#[test]
fn an_entrant_sees_who_has_entered_and_is_offered_no_other_game() {
    let mut scene = signed_up();
    let page = scene.wait_seconds(60).form();
    assert_eq!(page.header.detail, "club · Swiss · 3×3, 3 in a row · 5 rounds");
    let rows: Vec<_> = page.rows.iter().map(|row| (&*row.label, &*row.value)).take(5).collect();
    let expected =
        [("24 entrants", ""), ("bob", ""), ("carol", ""), ("dave", "away"), ("alice", "you")];
    assert_eq!(rows, expected);
    assert_eq!(page.dialog.unwrap().buttons, []);
    assert_eq!((scene.input(Escape), scene.request()), (None, None));
    scene.input(Press(Action::Menu));
    let menu: Vec<_> = scene.form().rows.into_iter().map(|row| row.label).collect();
    assert_eq!((&*menu[0], &**menu.last().unwrap()), ("Who is here", "Leave the tournament"));
    scene.input(Escape);
    assert_eq!(scene.headline(), "Waiting for the host to start");
}

#[test]
fn a_game_names_its_round_and_has_draw_offers_and_the_standings_beside_it() {
    let mut scene = in_round(2);
    assert!(scene.page().header.detail.starts_with("Your move · Round 2 of 5 · "));
    assert_eq!(labels(&scene.page().toolbar), ["Standings", "Mute", "Draw", "Resign", "Quit"]);
    assert_eq!(scene.input(Press(Action::Top)), None);
    let places: Vec<_> = scene.page().list.unwrap().rows.iter().map(|row| row.place).collect();
    assert_eq!(places, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20]);
}

#[test]
fn a_result_offers_no_rematch_and_gives_way_to_the_standings_once() {
    let mut scene = just_finished(2);
    assert_eq!(scene.dialog(), ["You lost by a line.", "Waiting for the round to end."]);
    assert_eq!(labels(&scene.page().dialog.unwrap().buttons), ["Standings", "Replay"]);
    assert_eq!([Action::Rematch, Action::Find].map(|it| scene.input(Press(it))), [None, None]);
    scene.input(Text("good ga".into()));
    assert!(matches!(scene.wait_seconds(20).view(), View::Game(_)), "she is typing");
    scene.input(Enter);
    let page = scene.wait_seconds(0).form();
    assert_eq!(page.header.detail, "club · Round 2 of 5 · 3 games to finish");
    assert_eq!(page.dialog.unwrap().heading, "Against bob: You lost by a line.");
    scene.input(Escape);
    assert!(matches!(scene.wait_seconds(20).view(), View::Game(_)), "she has gone back to it");
}

#[test]
fn the_players_own_row_is_marked_and_kept_in_view_until_they_choose_another() {
    let mut scene = at_the_standings();
    let current = |scene: &mut Scene| {
        let mut page = scene.form();
        page.rows.remove(page.current_row)
    };
    let own = current(&mut scene);
    assert_eq!(
        (&*own.label, &*own.value, own.is_you),
        ("20. alice", "you · 0-0-2 · 0 points (4)", true)
    );
    scene.news(status(Stage::Round, 2), Part::Played, 7);
    assert_eq!(current(&mut scene).label, "7. alice");
    scene.input(Home);
    scene.news(status(Stage::Round, 2), Part::Played, 9);
    assert_eq!(current(&mut scene).label, "1. bob");
}

#[test]
fn a_watcher_gets_back_by_escape_or_the_games_end_and_is_called_to_their_own() {
    let mut scene = watching_carol();
    assert_eq!(scene.page().hint.text, "Esc or F2 leads back to the standings.");
    assert!(scene.page().hint.is_about_keys);
    assert_eq!(scene.input(Escape), None, "an Idle could withdraw her");
    assert_eq!(scene.form().dialog.unwrap().heading, "Against bob: You lost by a line.");

    let mut scene = watching_carol();
    scene.tell(ToClient::Over { winner: Some(Mark::X), ending: Ending::Forfeit });
    scene.news(status(Stage::Break, 2), Part::Played, 20).wait_seconds(3);
    assert_eq!(scene.dialog(), ["carol won by forfeit.", "The next round begins in 7 s."]);
    assert_eq!(scene.wait_seconds(2).headline(), "Break before the next round");
    scene.news(status(Stage::Round, 3), Part::Playing, 20).begin(2);
    assert_eq!(scene.page().to_place, Some(Mark::X));
}

#[test]
fn a_break_counts_down_and_then_says_what_it_waits_for() {
    let mut scene = in_a_break();
    assert_eq!(scene.wait_seconds(4).form().header.countdown, Some(6));
    let header = scene.wait_seconds(7).form().header;
    assert_eq!((&*header.headline, header.countdown), ("Waiting for missing entrants", None));
}

#[test]
fn an_earlier_rounds_result_does_not_pass_for_this_ones() {
    let mut scene = with_a_bye();
    assert_eq!(scene.headline(), "You have a bye this round");
    assert_eq!(scene.form().dialog.unwrap().heading, "Round 3: a bye, which scores as a win");
    scene.news(status(Stage::Round, 4), Part::Played, 5);
    assert_eq!(scene.form().dialog.unwrap().heading, "Round 4: paired with bob");
    scene.news(status(Stage::Round, 5), Part::Waiting, 5);
    assert_eq!(scene.headline(), "This round began without you");
    scene.input(Escape);
    assert!(scene.page().header.detail.starts_with("Round 2 of 5"));
}

#[test]
fn withdrawing_asks_first_once_it_has_begun_and_leads_to_the_menu() {
    assert_eq!(signed_up().input(Press(Action::Withdraw)), lobby(LobbyIntent::Withdraw));
    let mut scene = in_a_break();
    for answer in [Enter, Escape] {
        assert_eq!(scene.input(Press(Action::Withdraw)), None);
        assert!(scene.form().dialog.unwrap().text.starts_with("You keep your points"));
        assert_eq!(scene.input(answer), None);
        assert_eq!(scene.form().dialog.unwrap().buttons, []);
    }
    let answers = [Press(Action::Withdraw), Input::LEFT, Enter].map(|input| scene.input(input));
    assert_eq!(answers[2], lobby(LobbyIntent::Withdraw));
    scene.tell(ToClient::Withdrawn).tell(ToClient::Idle);
    assert_eq!((scene.headline(), &*scene.form().rows[0].label), ("Menu".into(), "Tic-tac-toe"));
}

#[test]
fn quitting_says_what_it_costs_and_closing_the_window_is_only_an_absence() {
    let mut scene = in_round(2);
    scene.input(Press(Action::Quit));
    assert_eq!(scene.dialog()[1], "You lose this game. You keep your points, and may come back.");
    assert_eq!(in_a_break().input(Closed), Some(Intent::Leave(Farewell::Absent)));
    assert_eq!(signed_up().input(Closed), Some(Intent::Leave(Farewell::Quit)));
}

#[test]
fn a_restored_game_of_a_tournament_is_said_to_go_to_whoever_is_there() {
    let mut scene = in_round(2);
    scene.rejoin_paused(290_000);
    assert_eq!(scene.page().header.detail, "The server restarted; at 0 whoever is here wins");
}

#[test]
fn an_outage_has_no_limit_and_the_standings_are_back_after_it() {
    let mut scene = in_a_break();
    scene.event(ConnectionEvent::Silent { last_heard: Time::ZERO });
    assert_eq!(scene.wait_seconds(120).form().header.detail, "Trying until you stop");
    scene.reconnect().tell(ToClient::Waiting).tell(ToClient::Round { number: 2 });
    scene.news(status(Stage::Break, 2), Part::Played, 6);
    assert_eq!(scene.form().header.countdown, Some(10));
}

#[test]
fn the_final_standings_stay_and_lead_on_to_casual_play() {
    assert_eq!(ended(1, Verdict::Won).headline(), "You won the tournament!");
    for (place, ordinal) in [(2, "2nd"), (11, "11th"), (21, "21st"), (23, "23rd")] {
        let headline = ended(place, Verdict::Lost).headline();
        assert_eq!(headline, format!("You finished {ordinal} of 24"));
    }
    let mut scene = ended(3, Verdict::Lost);
    let page = scene.wait_seconds(600).form();
    assert_eq!(labels(&page.toolbar), ["Back", "Menu", "Quit"]);
    assert!(page.rows.iter().all(|row| !row.value.contains("away")));
    let seek = LobbyIntent::Seek { wish: Variant::CLASSIC.into(), room: None };
    assert_eq!(scene.input(Press(Action::Find)), lobby(seek));
    scene.tell(ToClient::Withdrawn).tell(ToClient::Seeking { variant: Variant::CLASSIC });
    let header = scene.tell(ToClient::Waiting).page().header;
    assert_eq!(
        (&*header.headline, header.detail),
        ("Finding Player", Variant::CLASSIC.to_string())
    );
}

#[test]
fn someone_who_is_knocked_out_can_go_on_watching() {
    let mut scene = just_finished(1);
    scene.news(status(Stage::Round, 1), Part::Out, 20);
    scene.tell(ToClient::Tournament { verdict: Verdict::Lost }).wait_seconds(5);
    scene.news(status(Stage::Round, 2), Part::Out, 20);
    assert_eq!(scene.headline(), "You are out of the tournament");
    assert_eq!(scene.choose("carol"), lobby(LobbyIntent::Watch(Subject::Game(CAROLS_GAME))));
}

#[test]
fn another_game_against_the_same_opponent_is_promised_only_once_the_news_says_so() {
    let mut scene = in_round(2);
    assert_eq!(scene.lose_by_a_line().dialog()[1], "Waiting for the round to end.");
    scene.news(status(Stage::Round, 2), Part::Playing, 20);
    assert_eq!(scene.dialog()[1], "Your next game is against bob.");
}

#[test]
fn a_game_that_outlasts_its_tournament_says_so() {
    let mut scene = in_round(2);
    scene.news(status(Stage::Cancelled, 2), Part::Waiting, 20);
    let page = scene.tell(ToClient::Tournament { verdict: Verdict::Cancelled }).page();
    assert!(page.to_place.is_some() && page.header.detail.contains("The tournament is cancelled"));
}

#[test]
fn points_that_no_game_accounts_for_are_said_to_be_a_byes() {
    let mut scene = with_a_bye();
    let ToClient::Standings { mut rows } = rows(&status(Stage::Round, 3), 1) else { panic!() };
    rows[0].wins -= 1;
    scene.tell(ToClient::Standings { rows });
    scene.tell(ToClient::StandingsEnd { was_asked: false, status: Some(status(Stage::Round, 3)) });
    assert_eq!(scene.form().rows[1].value, "you · bye, 2-0-0 · 6 points (17)");
}
