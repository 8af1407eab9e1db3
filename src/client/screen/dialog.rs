//! The words of a client's dialog: a question, an offer, or how a game ended.

use super::{
    button::Dialog,
    controls::{Controls, DialogKind, Question},
    entrant,
    names::{isolated, opponents},
    origin::Origin,
    outcome,
    picker::brief,
};
use crate::{
    client::model::{Challenge, Entry, Model, Pairing, Pause, Seat, Stage, Table},
    protocol::Departure,
    time::Time,
};

impl Dialog {
    /// `None` if there is nothing to ask or to tell.
    pub(super) fn new(now: Time, model: &Model, controls: &Controls) -> Option<Self> {
        let (heading, text) = match controls.dialog_kind(model)? {
            DialogKind::Question(question) => ask(model, question),
            DialogKind::Verdict => (final_result(model), String::new()),
            DialogKind::Outage => outage(model, controls.origin()),
            DialogKind::DrawOffer => draw_offer(model.table()?),
            DialogKind::Challenge => {
                challenge(now, "A challenge from", model.lobby.challenges.first()?)
            }
            DialogKind::OwnChallenge => {
                challenge(now, "You have challenged", model.lobby.own_challenge.as_ref()?)
            }
            DialogKind::BotOffer => (
                "Play a bot while you wait?".into(),
                "That game is unrated, and ends when a player comes.".into(),
            ),
            DialogKind::OwnRound => entrant::own_round(model, model.entry()?),
            DialogKind::Result => after_game(now, model)?,
        };
        Some(Self { heading, text, buttons: controls.dialog_buttons(model) })
    }
}

fn ask(model: &Model, question: Question) -> (String, String) {
    let cost_of_leaving = || {
        let cost = model.entry().map(|entry| entrant::cost_of_leaving(entry, model.is_playing()));
        cost.unwrap_or("You will be removed from it.").into()
    };
    let is_competing = model.tournament.is_some() || model.entry().is_some_and(Entry::is_competing);
    let heading = match question {
        Question::Withdraw => return ("Withdraw from the tournament?".into(), cost_of_leaving()),
        Question::Quit if is_competing => {
            return ("Quit the tournament?".into(), cost_of_leaving());
        }
        Question::Quit => "Quit this game?",
        Question::Resign => "Resign this game?",
    };
    let is_alone = model.table().is_some_and(is_alone_in_play);
    let cost = match model.pause() {
        _ if question == Question::Quit && model.link.is_unavailable() => {
            "The server may not hear of it, and then takes you to be absent."
        }
        Some(_) if is_alone && model.entry_at_table().is_some() => {
            "It is a loss. If you wait and nobody returns, you win."
        }
        Some(_) if model.entry_at_table().is_some() => "It counts as a loss.",
        Some(Pause::Restart) => "It is a loss. If someone never returns, the game has no result.",
        Some(Pause::Unknown) if is_alone => {
            "It is a loss. If you wait and nobody returns, you lose nothing."
        }
        // The host chooses whether that is a draw or a win, and the client is not told which.
        Some(Pause::Absence) if is_alone => {
            "It is a loss. If you wait and nobody returns, you get at least a draw."
        }
        _ => "It counts as a loss.",
    };
    (heading.into(), cost.into())
}

/// What becomes of the player's game while the server cannot be heard.
fn outage(model: &Model, origin: Origin) -> (String, String) {
    let heading = match model.kept_game() {
        Some(kept) if kept.is_certain => "The server has stopped, and your game is kept",
        Some(_) => "If the server has stopped, your game is kept",
        None if model.has_shut_down => "The server has stopped",
        None => "The server does not answer",
    };
    let text = match model.kept_game() {
        Some(kept) => kept.instruction(origin.means_to_resume()),
        None if model.is_playing() && !model.has_shut_down && model.tournament.is_none() => {
            "If the fault is in the network, your seat is held for a while.".into()
        }
        None if model.restore_time.is_some() && model.entry().is_some_and(Entry::is_still_in) => {
            "The tournament is kept, and you are back in it as soon as the server answers.".into()
        }
        None => String::new(),
    };
    (heading.into(), text)
}

fn draw_offer(table: &Table) -> (String, String) {
    if table.seat(table.you).offers_draw {
        let undecided = opponents(table, |seat| !seat.offers_draw && seat.departure.is_none());
        let text = undecided.map(|names| format!("Waiting for {names}; their move turns it down."));
        return ("You have offered a draw".into(), text.unwrap_or_default());
    }
    let offering = opponents(table, |seat| seat.offers_draw).unwrap_or_default();
    (format!("Draw offered by {offering}"), "Your next move turns it down.".into())
}

/// `heading` is followed by the other player's name.
fn challenge(now: Time, heading: &str, challenge: &Challenge) -> (String, String) {
    let Challenge { name, variant, lapses_at } = challenge;
    let seconds = (*lapses_at - now).as_secs();
    (
        format!("{heading} {}", isolated(name)),
        format!("{}. It lapses in {seconds} s.", brief(*variant)),
    )
}

/// Whether every other player who is still in the game is absent.
fn is_alone_in_play(table: &Table) -> bool {
    let is_present = |seat: &Seat| seat.departure.is_none() && seat.absent_until.is_none();
    opponents(table, is_present).is_none()
}

/// The last game of a tournament that is over for this player.
fn final_result(model: &Model) -> String {
    let summary = model.table().and_then(outcome::summary);
    summary.map_or_else(|| "Quit when you are ready.".into(), |text| format!("Last game: {text}"))
}

fn after_game(now: Time, model: &Model) -> Option<(String, String)> {
    let table = model.shown_table()?;
    let summary = outcome::summary(table)?;
    if let Some(entry) = model.entry().filter(|_| table.result.is_some()) {
        return Some((summary, entrant::outlook(now, model, entry)));
    }
    Some(match model.stage() {
        _ if table.is_watched => (summary, String::new()),
        _ if table.result.is_none() => (summary, "The others play on.".into()),
        None => (summary, rematch_sentence(table)),
        Some(Stage::Round { pairing: Pairing::Awaited | Pairing::Bye, .. }) => {
            (format!("Last game: {summary}"), "Waiting for the other tables.".into())
        }
        Some(_) => (summary, "Waiting for the next round, or the standings.".into()),
    })
}

/// Where a rematch stands; empty if nobody has offered one, left or gone away.
fn rematch_sentence(table: &Table) -> String {
    let has_offered = table.seat(table.you).wants_rematch;
    if let Some(gone) = opponents(table, |seat| seat.departure == Some(Departure::Gone)) {
        format!("{gone} left the table.")
    } else if let Some(away) = opponents(table, |seat| seat.is_away) {
        let verb = if away.contains(", ") { "are" } else { "is" };
        let offer = if has_offered { "Rematch offered, but " } else { "" };
        format!("{offer}{away} {verb} away.")
    } else if has_offered {
        match opponents(table, |seat| !seat.wants_rematch) {
            Some(undecided) => format!("Rematch offered; waiting for {undecided}."),
            None => "Rematch agreed.".into(),
        }
    } else if let Some(offering) = opponents(table, |seat| seat.wants_rematch) {
        format!("Rematch offered by {offering}.")
    } else {
        String::new()
    }
}
