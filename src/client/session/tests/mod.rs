//! A session against a scripted server, with no transport.

mod hosted;
mod lobby;

use std::time::Duration;

use rand::SeedableRng;

use super::*;
use crate::{
    client::{AfterGame, Bank, model::LastGame},
    game::{Game, Mark, Move, Variant},
    protocol::{Abort, Capabilities, Cells, Ending, Message, ToClient, Verdict},
    time::secs,
};

const GAME: GameId = GameId(1);

/// Alice's session, and the server's side of her game, in which she is X.
struct Scene {
    session: Session,
    now: Time,
    game: Game,
    capabilities: Capabilities,
}

#[derive(Debug, PartialEq)]
enum Sent {
    Message(ToServer),
    Goodbye(Farewell),
}

impl Scene {
    fn new(config: &Config) -> Self {
        let session = Session::new(config, Rng::seed_from_u64(1));
        let game = Game::new(Variant::CLASSIC);
        Self { session, now: Time::ZERO, game, capabilities: Capabilities::default() }
    }

    /// It is Alice's turn on an empty board, and all that was said so far is forgotten.
    fn seated() -> Self {
        Self::seated_with(&Config::alice())
    }

    fn seated_with(config: &Config) -> Self {
        let mut scene = Self::new(config);
        scene.open();
        scene.welcome(1, true);
        scene.snapshot();
        scene.lines();
        scene
    }

    fn event(&mut self, event: ConnectionEvent) {
        self.session.handle_connection_event(self.now, event);
    }

    /// Returns whether the sign-in asks to be matched.
    fn open(&mut self) -> bool {
        self.event(ConnectionEvent::Opened);
        let [Sent::Message(ToServer::SignIn(sign_in))] = &self.sent()[..] else {
            panic!("a connection begins with one sign-in");
        };
        sign_in.ready
    }

    fn tell(&mut self, message: &ToClient) {
        self.event(ConnectionEvent::Message(message.encode()));
    }

    fn welcome(&mut self, instance: u64, seated: bool) {
        let variant = Variant::CLASSIC;
        self.tell(&ToClient::Welcome {
            capabilities: self.capabilities.0,
            instance,
            tournament: false,
            seated,
            variant,
        });
    }

    fn snapshot(&mut self) {
        let (variant, you) = (Variant::CLASSIC, Mark::X);
        self.tell(&ToClient::Game { id: GAME, variant, you, auto_move: true, rejoin_ms: 30_000 });
        self.state(None);
    }

    /// Tells of the game as one that O has won without Alice.
    fn recap(&mut self) {
        self.tell(&ToClient::Recap);
        self.snapshot();
        self.tell(&ToClient::Over { winner: Some(Mark::O), ending: Ending::Forfeit });
    }

    fn state(&mut self, moved: Option<Move>) {
        self.tell(&ToClient::State {
            moved,
            turn: self.game.moves().len() as u16,
            mover: self.game.mover(),
            clock_ms: 20_000,
            cells: Cells::pack(self.game.board()),
        });
    }

    fn confirm(&mut self, mark: Mark, cell: Cell) {
        self.game.play(mark, cell).unwrap();
        self.state(Some(Move { mark, cell }));
    }

    fn intend(&mut self, intent: Intent) {
        self.session.handle_intent(self.now, intent);
    }

    fn wait(&mut self, span: Duration) {
        self.now += span;
        self.session.handle_timeout(self.now);
    }

    fn sent(&mut self) -> Vec<Sent> {
        let decode = |command| match command {
            ConnectionCommand::Send(bytes) => Sent::Message(ToServer::decode(&bytes).unwrap()),
            ConnectionCommand::Close { reason } => {
                Sent::Goodbye(Farewell::decode(&reason).unwrap())
            }
            other => panic!("{other:?} follows from no message in these tests"),
        };
        std::iter::from_fn(|| self.session.poll_command()).map(decode).collect()
    }

    fn lines(&mut self) -> String {
        std::iter::from_fn(|| self.session.poll_event()).filter_map(|event| event.line()).collect()
    }
}

fn sent_move(turn: u16, cell: Cell) -> Sent {
    Sent::Message(ToServer::Move { game: GAME, turn, cell })
}

#[test]
fn a_whole_game_needs_no_transport() {
    let mut scene = Scene::seated();
    for col in 0..3 {
        let cell = Cell::new(0, col);
        scene.intend(Intent::Place(cell));
        assert_eq!(scene.sent(), [sent_move(2 * u16::from(col), cell)]);
        scene.confirm(Mark::X, cell);
        if col < 2 {
            scene.confirm(Mark::O, Cell::new(1, col));
        }
    }
    scene.tell(&ToClient::Over { winner: Some(Mark::X), ending: Ending::Line });
    assert!(scene.lines().ends_with("GO 4 20000\nMOVED X 0 2\nSTATE XXXOO....\nWIN X line\n"));

    scene.intend(Intent::Finish(Farewell::Quit));
    scene.tell(&ToClient::Rating { points: 5, rank: 1, after: Some((GAME, 5)) });
    scene.tell(&ToClient::Synced);
    scene.wait(Duration::ZERO);
    assert_eq!(scene.sent(), [Sent::Message(ToServer::Sync), Sent::Goodbye(Farewell::Quit)]);
    assert_eq!(scene.session.exit(), Some(&Exit::new(Cause::Done)));
}

#[test]
fn a_move_made_with_no_connection_is_sent_after_the_next_snapshot() {
    let mut scene = Scene::seated();
    scene.event(ConnectionEvent::Closed { reason: Default::default() });
    scene.intend(Intent::Place(Cell::new(1, 1)));
    assert_eq!(scene.sent(), []);
    scene.open();
    scene.welcome(1, true);
    scene.snapshot();
    assert_eq!(scene.sent(), [sent_move(0, Cell::new(1, 1))]);
    assert!(!scene.lines().contains("GO"));
}

#[test]
fn the_clock_stands_while_the_server_is_silent_and_a_random_move_follows_at_zero() {
    let mut scene = Scene::seated();
    scene.wait(secs(3));
    scene.event(ConnectionEvent::Silent { last_heard: Time::ZERO + secs(1) });
    scene.wait(secs(4));
    scene.event(ConnectionEvent::Heard);
    assert_eq!(scene.session.poll_timeout(), Some(scene.now + secs(19)));
    scene.wait(secs(19));
    assert!(matches!(scene.sent()[..], [Sent::Message(ToServer::Move { turn: 0, .. })]));
    assert_eq!(scene.lines(), format!("UNAVAILABLE\nAVAILABLE\nNOTE {}\n", sentences::RANDOM_MOVE));
}

#[test]
fn giving_up_on_the_server_says_how_long_the_seat_is_kept() {
    let mut scene = Scene::seated();
    scene.event(ConnectionEvent::Silent { last_heard: scene.now });
    scene.wait(secs(5));
    let exit = Exit { resumable_for: Some(secs(25)), ..Exit::new(Cause::Unavailable) };
    assert_eq!((scene.session.exit(), scene.session.poll_timeout()), (Some(&exit), None));
    assert_eq!(scene.sent(), [Sent::Goodbye(Farewell::Absent)]);
}

#[test]
fn a_restarted_server_with_no_seat_for_us_aborts_the_game() {
    let mut scene = Scene::seated();
    scene.open();
    scene.welcome(2, false);
    assert_eq!(scene.lines(), "ABORTED restart\n");
    assert!(scene.session.model().table().is_none());
}

#[test]
fn a_player_who_becomes_ready_during_the_sign_in_asks_for_a_game_once() {
    let mut scene = Scene::new(&Config { ready: false, ..Config::alice() });
    scene.open();
    scene.intend(Intent::Find);
    scene.welcome(1, false);
    assert_eq!((scene.sent(), scene.lines()), (vec![Sent::Message(ToServer::Find)], String::new()));
}

#[test]
fn an_unknown_message_is_skipped_and_an_impossible_one_ends_the_session() {
    let mut scene = Scene::seated();
    scene.event(ConnectionEvent::Message(vec![200].into()));
    assert_eq!(scene.session.exit(), None);
    scene.state(Some(Move { mark: Mark::X, cell: Cell::new(9, 9) }));
    assert_eq!(scene.session.exit().unwrap().cause, Cause::Failed(sentences::NONSENSE.into()));
}

fn bot_for(games: u32) -> Config {
    Config { after_game: AfterGame::Find { games: Some(games) }, ..Config::alice() }
}

#[test]
fn a_recap_is_printed_but_seats_nobody_and_does_not_count_for_a_new_run() {
    let mut scene = Scene::new(&bot_for(1));
    scene.open();
    scene.welcome(1, false);
    scene.recap();
    assert_eq!(scene.lines(), "GAME 1 3 line\nSTATE .........\nTURN X 20000\nWIN O forfeit\n");
    assert!(scene.session.model().table().is_none() && !scene.session.connector.is_signed_in());
    scene.tell(&ToClient::Waiting);
    scene.wait(secs(60));
    assert_eq!((scene.sent(), scene.session.exit()), (vec![], None));
}

#[test]
fn a_recap_of_this_runs_last_game_ends_it_before_it_can_be_matched_again() {
    let mut scene = Scene::seated_with(&bot_for(1));
    assert!(!scene.open());
    scene.welcome(1, false);
    scene.recap();
    scene.tell(&ToClient::Synced);
    scene.wait(Duration::ZERO);
    assert_eq!(scene.sent(), [Sent::Message(ToServer::Sync), Sent::Goodbye(Farewell::Quit)]);
}

#[test]
fn only_a_note_that_follows_a_missed_game_at_once_is_its_result() {
    for (wait, is_result) in [(Duration::ZERO, true), (secs(60), false)] {
        let mut scene = Scene::new(&bot_for(1));
        scene.open();
        scene.welcome(1, false);
        scene.tell(&ToClient::Aborted { why: Abort::Expired });
        scene.now += wait;
        scene.tell(&ToClient::Note { text: "Hello".into() });
        let last_game = &scene.session.model().last_game;
        assert_eq!(matches!(last_game, Some(LastGame::Missed(text)) if text == "Hello"), is_result);
    }
}

#[test]
fn a_last_game_that_is_gone_with_no_recap_is_played_again() {
    let mut scene = Scene::seated_with(&bot_for(1));
    scene.open();
    scene.welcome(2, false);
    scene.tell(&ToClient::Synced);
    assert_eq!(scene.sent(), [ToServer::Sync, ToServer::Find].map(Sent::Message));
}

#[test]
fn a_recap_that_a_lost_connection_cuts_short_leaves_the_next_game_alone() {
    let mut scene = Scene::seated_with(&bot_for(2));
    assert!(scene.open());
    scene.welcome(1, false);
    scene.tell(&ToClient::Recap);
    scene.open();
    scene.welcome(1, true);
    scene.snapshot();
    assert!(scene.lines().ends_with("GO 0 20000\n"));
}

#[test]
fn the_later_messages_have_lines_and_standings_are_capped() {
    let mut scene = Scene::seated();
    let standing = |place| ToClient::Standing {
        place,
        points: 4,
        wins: 2,
        draws: 0,
        losses: 1,
        verdict: Verdict::Lost,
        name: "b\nob".into(),
    };
    for (message, lines) in [
        (ToClient::Away { mark: Mark::O, is_away: true }, "AWAY O\n"),
        (ToClient::Away { mark: Mark::O, is_away: false }, "BACK O\n"),
        (ToClient::SignUp { entrants: 1, needed: 2, most: 3, ends_in_ms: 4 }, "SIGNUP 1 2 3 4\n"),
        (ToClient::Bye, "BYE\n"),
        (standing(1), "STANDING 1 4 0 b ob\n"),
    ] {
        scene.tell(&message);
        assert_eq!(scene.lines(), lines);
    }
    (2..=50).for_each(|place| scene.tell(&standing(place)));
    scene.tell(&ToClient::Tournament { verdict: Verdict::Lost });
    assert!(scene.lines().ends_with("STANDING END\nTOURNAMENT lost\n"));
    let kept = &scene.session.model().tournament.as_ref().unwrap().standings;
    assert_eq!((kept.len(), kept[10].place), (11, 50));
}

#[test]
fn keep_trying_lifts_the_limit_for_one_outage() {
    let mut scene = Scene::seated();
    scene.event(ConnectionEvent::Silent { last_heard: scene.now });
    scene.intend(Intent::KeepTrying);
    scene.event(ConnectionEvent::Answered);
    scene.wait(secs(3600));
    assert_eq!(scene.session.exit(), None);
    scene.event(ConnectionEvent::Heard);
    scene.intend(Intent::StopTrying);
    scene.event(ConnectionEvent::Silent { last_heard: scene.now });
    assert_eq!(scene.session.poll_timeout(), Some(scene.now + secs(5)));
    scene.intend(Intent::StopTrying);
    assert_eq!(scene.session.exit().unwrap().cause, Cause::Unavailable);
}

#[test]
fn a_game_is_said_to_be_kept_only_as_surely_as_that_is_known() {
    const KEPT: &str = "your game is kept. The same command resumes it, within 5 min of the \
                        server's return.";
    let outcome = |keeps: bool, loss| {
        let mut scene = Scene::seated();
        if keeps {
            scene.tell(&ToClient::Keeping { restore_ms: 300_000 });
        }
        scene.event(loss);
        scene.wait(secs(5));
        (scene.lines(), scene.session.exit().unwrap().how_to_resume())
    };
    let shutdown = || ConnectionEvent::Closed { reason: Farewell::Shutdown.encode() };
    let stopped = format!("The server has stopped, and {KEPT}");
    assert_eq!(
        outcome(true, shutdown()),
        (format!("UNAVAILABLE\nNOTE {stopped}\n"), Some(stopped))
    );
    assert_eq!(outcome(false, shutdown()), ("UNAVAILABLE\n".into(), None));
    let unsure = format!(
        "Run the same command within 25 s to resume your game. If the server has stopped, {KEPT}"
    );
    let silence = ConnectionEvent::Silent { last_heard: Time::ZERO };
    assert_eq!(outcome(true, silence), ("UNAVAILABLE\n".into(), Some(unsure)));
}

#[test]
fn a_random_move_follows_the_turn_limit_but_never_an_empty_bank() {
    for (bank_ms, moves) in [(20_000, 0), (20_001, 1)] {
        let mut scene = Scene::seated();
        scene.tell(&ToClient::Banks { ms: vec![bank_ms, 7] });
        scene.wait(secs(1));
        scene.state(None);
        let banks = format!("STATE .........\nBANK X {bank_ms}\nBANK O 7\nTURN X 20000\n");
        assert!(scene.lines().starts_with(&banks));
        scene.wait(secs(20));
        assert_eq!(scene.sent().len(), moves);
    }
}

#[test]
fn the_increment_is_what_a_move_adds_to_the_running_bank() {
    let mut scene = Scene::seated();
    scene.tell(&ToClient::Banks { ms: vec![60_000, 60_000] });
    scene.state(None);
    scene.wait(secs(5));
    scene.tell(&ToClient::Banks { ms: vec![57_000, 60_000] });
    scene.confirm(Mark::X, Cell::new(0, 0));
    let bank = scene.session.model().table().unwrap().my_bank(scene.now + secs(9));
    assert_eq!(bank, Some(Bank { left: secs(57), increment: secs(2) }));
}
