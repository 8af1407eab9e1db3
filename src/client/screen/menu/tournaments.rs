//! The rows of the list of hosted tournaments, and of one's standings. Their headers change with
//! the time, and are `entrant`'s.

use super::item::{AWAITED, Item, listed};
use crate::{
    client::{
        Model,
        model::Standings,
        screen::{
            entrant::{counted, kind, summary},
            form::Form,
            names::isolated,
        },
    },
    protocol::{Name, Stage, StandingRow, TournamentFormat, TournamentStatus},
};

pub(super) fn list(model: &Model) -> Form<Item> {
    let mut form = Form::new("Tournaments", "Choose one to enter it, or to see its standings");
    for status in listed(&mut form, model.hosted.list.rows(), "The host has not made one.") {
        let label = format!("{} · {}", isolated(&status.code), kind(status));
        match status.code.parse() {
            Ok(code) => form.button(Item::Tournament(code), label, summary(status)),
            Err(_) => form.text(label, summary(status)),
        }
    }
    form
}

/// `None` until those of that tournament have arrived.
pub(super) fn viewed<'a>(model: &'a Model, code: &Name) -> Option<&'a Standings> {
    model.hosted.viewed.as_ref().filter(|it| code.matches(&it.status.code))
}

pub(super) fn standings(model: &Model, code: &Name) -> Form<Item> {
    let mut form = Form::new(format!("Tournament {}", isolated(code.shown())), "");
    let Some(standings) = viewed(model, code) else {
        form.text(AWAITED, "");
        return form;
    };
    let is_entered = model.entry().is_some_and(|entry| entry.code == *code);
    if let Some(label) = way_in(model, standings).filter(|_| !is_entered) {
        form.button(Item::Enter(code.clone()), label, kind(&standings.status));
    }
    add_rows(&mut form, model, standings);
    form
}

pub(super) fn own_standings(model: &Model) -> Form<Item> {
    let mut form = Form::new("", "");
    model.entry().into_iter().for_each(|entry| add_rows(&mut form, model, &entry.standings));
    form
}

/// The label of the button that enters it; `None` if the player cannot.
fn way_in(model: &Model, standings: &Standings) -> Option<&'static str> {
    let TournamentStatus { format, stage, round, rounds, .. } = standings.status;
    let has_rounds_left = rounds == 0 || round < rounds;
    match stage {
        _ if standings.has_ended() => None,
        Stage::SignUp => Some("Enter it"),
        _ if standings.row_of(&model.name).is_some() => Some("Go back into it"),
        _ if format == TournamentFormat::Swiss && has_rounds_left => Some("Enter it late"),
        _ => None,
    }
}

/// Every entrant's row is a button, so that the keyboard keeps its place as games begin and end.
fn add_rows(form: &mut Form<Item>, model: &Model, standings: &Standings) {
    let Standings { status, rows, .. } = standings;
    let has_scores = status.round > 0;
    let entrants = counted(status.entrants, "entrant");
    let heading = match rows.len() {
        listed if listed > 0 && listed < status.entrants as usize => {
            format!("{listed} of {entrants}")
        }
        _ => entrants,
    };
    let columns = match status.format {
        _ if !has_scores => "",
        TournamentFormat::Swiss => "won-drawn-lost · points (tie-break)",
        _ => "won-drawn-lost · points",
    };
    form.text(heading, columns);
    for row in rows.iter() {
        let (name, is_me) = (isolated(&row.name), model.is_me(&row.name));
        let label = if has_scores { format!("{}. {name}", row.place) } else { name };
        let state = match row.game {
            _ if is_me => Some("you"),
            Some(_) => Some("playing"),
            None => (!row.is_present && !standings.has_ended()).then_some("away"),
        };
        let score = has_scores.then(|| score(row, status.format));
        let remark = state.into_iter().chain(score.as_deref()).collect::<Vec<_>>().join(" · ");
        match (row.game.filter(|_| !is_me), row.name.parse()) {
            (Some(game), _) => form.button(Item::Watch(game), label, remark),
            (None, Ok(name)) => form.button(Item::Player(name), label, remark),
            (None, Err(_)) => form.text(label, remark),
        }
        if is_me {
            form.mark_as_own();
        }
    }
}

/// As in `2-0-1 · 4 points (7)`. Only a Swiss breaks ties, and gives points for a bye.
fn score(row: &StandingRow, format: TournamentFormat) -> String {
    let StandingRow { wins, draws, losses, points, buchholz, .. } = *row;
    let (games, total) = (format!("{wins}-{draws}-{losses}"), counted(points, "point"));
    let has_had_bye = points > wins.saturating_mul(2).saturating_add(draws);
    match format {
        TournamentFormat::Swiss if has_had_bye => format!("bye, {games} · {total} ({buchholz})"),
        TournamentFormat::Swiss => format!("{games} · {total} ({buchholz})"),
        _ => format!("{games} · {total}"),
    }
}
