use std::time::Duration;

use super::*;
use crate::{
    game::{Cell, Mark, Move, Rule, Variant},
    protocol::{Departure, Ending, GameId, Refusal},
    score::Score,
    time::{ms, secs},
};

const X: Mark = Mark::X;
const O: Mark = Mark::O;

fn lenient() -> Terms {
    Terms::lenient(Some(secs(20)), secs(30), Abandon::Draw)
}

fn table_of(players: u8, terms: Terms) -> Table {
    let contestant =
        |mark: Mark| Contestant { name: mark.to_string().parse().unwrap(), rank: 1, instance: 1 };
    let variant = Variant::new(players + 1, players, Rule::Line).unwrap();
    let contestants = variant.marks().map(contestant).collect();
    Table::new(&Setup {
        id: GameId(1),
        variant,
        opening: Vec::new(),
        contestants,
        terms,
        room: None,
    })
}

/// Gives a command `after` some time, and applies what is decided.
fn run(table: &mut Table, after: Duration, command: Command) -> Decision {
    let decision = decide(table, after, command);
    decision.facts.iter().for_each(|fact| table.apply(fact));
    decision
}

fn act(table: &mut Table, after: Duration, mark: Mark, action: Action) -> Decision {
    run(table, after, Command::Player(mark, action))
}

fn wait(table: &mut Table, span: Duration) -> Vec<Fact> {
    run(table, span, Command::Timeout { random: 0 }).facts.into_vec()
}

fn move_to(turn: u16, row: u8, col: u8) -> Action {
    Action::Move { turn, cell: Cell::new(row, col) }
}

#[test]
fn a_move_is_the_time_that_it_took_and_the_move() {
    let facts = act(&mut table_of(2, lenient()), secs(4), X, move_to(0, 1, 1)).facts.into_vec();
    let played = Move { mark: X, cell: Cell::new(1, 1) };
    assert_eq!(facts, [Fact::TimePassed(secs(4)), Fact::Moved(played)]);
}

#[test]
fn a_bad_move_is_only_refused_unless_the_terms_are_strict() {
    let refused = act(&mut table_of(2, lenient()), secs(1), O, move_to(0, 0, 0));
    assert_eq!(
        refused,
        Decision { refusal: Some(Refusal::NotYourTurn), facts: Default::default() }
    );

    let mut table = table_of(2, Terms::strict(None));
    assert!(act(&mut table, secs(1), X, move_to(7, 0, 0)).facts.is_empty(), "only a late copy");
    let punished = act(&mut table, secs(1), X, move_to(0, 9, 9));
    assert_eq!(punished.refusal, Some(Refusal::OutOfRange));
    assert_eq!(punished.facts[1], Fact::Fouled { mark: X, foul: Foul::BadMove(Cell::new(9, 9)) });
    assert_eq!(table.result(), Some(GameResult { winner: Some(O), ending: Ending::Forfeit }));
}

#[test]
fn a_clock_that_runs_out_brings_a_random_move_after_the_backstop_or_else_a_loss_at_once() {
    let mut table = table_of(2, lenient());
    assert!(wait(&mut table, secs(22)).is_empty());
    assert!(matches!(wait(&mut table, secs(23))[..], [_, Fact::Moved(Move { mark: X, .. })]));

    let mut table = table_of(2, Terms::strict(Some(secs(1))));
    assert_eq!(wait(&mut table, secs(1))[1], Fact::Fouled { mark: X, foul: Foul::OutOfTime });
}

#[test]
fn the_clock_stands_still_during_a_pause() {
    let mut table = table_of(2, lenient());
    act(&mut table, secs(8), O, Action::FallSilent);
    assert_eq!((table.mover(), table.time_to_deadline()), (None, Some(secs(30))));
    let facts = act(&mut table, secs(25), O, Action::Return).facts.into_vec();
    let resumed = Fact::TurnBegan { time: Some(secs(12)) };
    assert_eq!(facts[1..], [Fact::Returned { mark: O, charged: secs(25) }, resumed]);
}

#[test]
fn among_three_an_absence_that_runs_out_scores_a_draw_and_the_rest_play_on() {
    let mut table = table_of(3, lenient());
    act(&mut table, secs(0), X, Action::Disconnect);
    wait(&mut table, secs(30));
    let absentee = table.seat(X);
    assert_eq!((absentee.score, absentee.departure), (Some(Score::Draw), Some(Departure::Gone)));
    assert_eq!((table.mover(), table.time_to_move()), (Some(O), Some(secs(20))));
}

#[test]
fn a_rematch_waits_for_someone_who_offered_it_and_then_fell_silent() {
    let mut table = table_of(2, lenient());
    for (mark, action) in [
        (X, Action::Resign),
        (X, Action::OfferRematch),
        (X, Action::FallSilent),
        (O, Action::OfferRematch),
    ] {
        assert_eq!(act(&mut table, secs(1), mark, action).refusal, None);
    }
    assert!(!table.is_rematch_agreed());
    act(&mut table, secs(1), X, Action::Return);
    assert!(table.is_rematch_agreed());
}

fn with_banks(turn_time: Option<Duration>) -> Table {
    let bank = Some(TimeControl { initial: secs(60), increment: secs(2) });
    table_of(2, Terms { turn_time, bank, ..lenient() })
}

const O_WINS_ON_TIME: Option<GameResult> =
    Some(GameResult { winner: Some(O), ending: Ending::Time });

#[test]
fn a_move_costs_its_time_less_the_increment_and_a_pause_costs_nothing() {
    let mut table = with_banks(None);
    act(&mut table, secs(4), O, Action::Disconnect);
    act(&mut table, secs(25), O, Action::Return);
    act(&mut table, secs(6), X, move_to(0, 1, 1));
    assert_eq!([X, O].map(|mark| table.bank_left(mark)), [Some(secs(52)), Some(secs(60))]);
    act(&mut table, secs(1), O, Action::Resign);
    assert_eq!(table.record().unwrap().move_times, [10_000]);
}

#[test]
fn with_a_turn_time_too_a_move_must_meet_both() {
    let mut table = with_banks(Some(secs(40)));
    assert_eq!(table.time_to_move(), Some(secs(40)));
    assert!(matches!(wait(&mut table, secs(43))[..], [_, Fact::Moved(_)]));
    wait(&mut table, secs(43));
    assert_eq!(table.time_to_move(), Some(secs(19)));
}

#[test]
fn an_empty_bank_loses_at_a_sign_of_life_at_a_move_or_at_the_backstop() {
    let ways = [
        Command::Player(X, Action::ShowLife),
        Command::Player(X, move_to(0, 0, 0)),
        Command::Timeout { random: 0 },
    ];
    for (way, after) in ways.into_iter().zip([1, 1, 3]) {
        let mut table = with_banks(None);
        assert_eq!(wait(&mut table, secs(60))[1..], [Fact::BankEmptied]);
        run(&mut table, secs(after), way);
        assert_eq!(table.result(), O_WINS_ON_TIME);
    }
}

#[test]
fn a_crash_just_before_the_bank_empties_pauses_the_game_with_the_time_that_was_left() {
    let mut table = with_banks(None);
    wait(&mut table, secs(60));
    act(&mut table, ms(500), X, Action::FallSilent);
    act(&mut table, secs(10), X, Action::Return);
    assert_eq!((table.mover(), table.time_to_move()), (Some(X), Some(ms(1500))));
}

#[test]
fn a_restart_charges_nobody_and_gives_the_whole_turn_back() {
    let mut table = with_banks(Some(secs(20)));
    act(&mut table, secs(15), O, Action::Disconnect);
    table.apply(&Fact::Suspended { wait: secs(300) });
    for (mark, action) in
        [(X, Action::Return), (X, Action::FallSilent), (O, Action::Return), (X, Action::Return)]
    {
        assert_eq!(table.mover(), None);
        act(&mut table, secs(70), mark, action);
    }
    assert_eq!((table.time_to_move(), table.bank_left(X)), (Some(secs(20)), Some(secs(60))));
    assert!(table.seats().all(|(_, seat)| seat.absent_for.is_zero()));
}

#[test]
fn if_anyone_is_still_missing_when_the_wait_ends_there_is_no_result() {
    let mut table = table_of(2, lenient());
    table.apply(&Fact::Suspended { wait: secs(300) });
    act(&mut table, secs(100), X, Action::Return);
    assert_eq!(wait(&mut table, secs(200))[1..], [Fact::Aborted]);
    assert_eq!((table.has_ended(), table.record()), (true, None));
}

#[test]
fn a_draw_offer_outlasts_its_maker_s_move_but_not_the_opponent_s() {
    for (moves_between, is_agreed) in [(1, true), (2, false)] {
        let mut table = table_of(2, lenient());
        act(&mut table, secs(1), X, Action::OfferDraw);
        for (turn, mark) in [(0, X), (1, O)].into_iter().take(moves_between) {
            act(&mut table, secs(1), mark, move_to(turn, 0, turn as u8));
        }
        act(&mut table, secs(1), O, Action::OfferDraw);
        assert_eq!(table.result().map(|result| result.ending), is_agreed.then_some(Ending::Agreed));
    }
}

#[test]
fn among_three_a_draw_is_agreed_when_the_only_one_against_it_resigns() {
    let mut table = table_of(3, lenient());
    let third = table.game().players().last().unwrap();
    for (mark, action) in [(X, Action::OfferDraw), (O, Action::OfferDraw), (third, Action::Resign)]
    {
        assert_eq!(table.result(), None);
        act(&mut table, secs(1), mark, action);
    }
    let scores: Vec<_> =
        table.record().unwrap().seats.into_iter().map(|(_, score)| score).collect();
    assert_eq!(scores, [Score::Draw, Score::Draw, Score::Loss]);
}

#[test]
fn the_silence_is_refunded_whoever_is_missed_first_and_counts_as_absence() {
    let mut table = with_banks(None);
    act(&mut table, ms(11_500), O, Action::FallSilent);
    act(&mut table, ms(500), X, Action::FallSilent);
    [O, X].into_iter().for_each(|mark| drop(act(&mut table, secs(0), mark, Action::Return)));
    assert_eq!((table.bank_left(X), table.seat(X).absent_for), (Some(secs(50)), ms(1750)));
}
