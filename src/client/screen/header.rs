//! The top of a page: what is going on, and for how much longer.

use std::time::Duration;

use super::{
    names::{isolated, opponents, ranked},
    origin::Origin,
};
use crate::{
    client::{
        link::Link,
        model::{GameResult, Model, Pairing, Pause, Place, SignUp, Stage, Table, Watch},
    },
    game::Mark,
    protocol::{self, Subject, TournamentStatus, Verdict},
    time::{Time, secs},
};

/// With less than this left for our own move, the header is an alarm.
const SHORT_TIME: Duration = secs(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub headline: String,
    /// A smaller line below the headline.
    pub detail: String,
    /// Whole seconds: of the turn, the pause, or the wait for the server.
    pub countdown: Option<u64>,
    /// Something is wrong, or time is short.
    pub alarm: bool,
}

impl Header {
    pub(super) fn new(now: Time, model: &Model, origin: Origin) -> Self {
        if let Some(verdict) = model.verdict() {
            return Self::calm(verdict_sentence(verdict).into(), after_verdict(model, verdict));
        }
        match (model.link, model.shown_table()) {
            (Link::Refused, _) => Self::alarm("Turned away".into(), "", None),
            (Link::Unavailable { until: None }, _) => {
                Self::alarm("Server unavailable".into(), "Trying until you stop", None)
            }
            (Link::Unavailable { until: Some(until) }, _) => {
                let detail = match origin {
                    Origin::CommandLine => "Still trying; Noughts closes at 0",
                    _ => "Still trying; back to the start at 0",
                };
                Self::alarm("Server unavailable".into(), detail, Some(until - now))
            }
            (Link::Available, Some(table)) if !is_from_an_earlier_round(model, table) => {
                Self::at_table(now, model, table)
            }
            (Link::Available, _) => Self::waiting(now, model),
        }
    }

    /// The countdown as it is drawn: bare seconds while they have two digits.
    pub fn countdown_text(&self) -> Option<String> {
        self.countdown.map(|seconds| match seconds {
            0..100 => seconds.to_string(),
            _ => minutes_and_seconds(secs(seconds)),
        })
    }

    fn waiting(now: Time, model: &Model) -> Self {
        if let Place::Watching(Watch { subject, .. }) = &model.place {
            return match subject {
                Subject::Player(name) => Self::calm(
                    format!("Watching {}", isolated(name)),
                    "Their next game will show here".into(),
                ),
                Subject::Game(_) => Self::calm("Looking for the game".into(), String::new()),
            };
        }
        let headline = match model.stage() {
            None => "Finding Player",
            Some(Stage::Unknown) => "Waiting for the tournament",
            Some(Stage::SignUp(SignUp { entrants, ends_at, .. })) => {
                let countdown = Some(nearest_second(ends_at - now));
                let headline = format!("Tournament sign-up: {entrants} so far");
                return Self { countdown, ..Self::calm(headline, model.variant.to_string()) };
            }
            Some(Stage::Round { pairing: Pairing::Bye, .. }) => "You have a bye this round",
            Some(Stage::Round { .. }) => "Waiting for your next game",
        };
        Self::calm(headline.into(), setting(model))
    }

    fn at_table(now: Time, model: &Model, table: &Table) -> Self {
        let setting = setting(model);
        if let Some(until) = table.seats.iter().filter_map(|seat| seat.absent_until).min() {
            let absent = opponents(table, |seat| seat.absent_until.is_some());
            let headline = format!("Waiting for {}", absent.as_deref().unwrap_or("you"));
            let detail = match model.pause() {
                Some(Pause::Restart) if model.entry_at_table().is_some() => {
                    "The server restarted; at 0 whoever is here wins"
                }
                Some(Pause::Restart) => "The server restarted; at 0 the game ends with no result",
                _ if table.is_watched => "The game is paused",
                _ => "The game is paused; chat still works",
            };
            return Self::alarm(headline, detail, Some(until - now));
        }
        match (table.result, table.game.mover()) {
            (Some(GameResult { winner: Some(winner), .. }), _) => {
                Self::calm(format!("Player {} wins!", isolated(&table.seat(winner).name)), setting)
            }
            (Some(_), _) if !table.is_watched && table.seat(table.you).forfeit.is_some() => {
                Self::calm("The others drew".into(), setting)
            }
            (Some(GameResult { winner: None, .. }), _) => Self::calm("Match Drawn".into(), setting),
            (None, Some(_)) if table.is_halted => {
                Self::alarm("The game is paused".into(), "The server has stopped the clocks", None)
            }
            (None, Some(mover)) => Self::in_turn(now, table, mover, setting),
            // The last move has arrived, and the result is on its way.
            (None, None) => Self::calm(String::new(), setting),
        }
    }

    fn in_turn(now: Time, table: &Table, mover: Mark, setting: String) -> Self {
        let left = table.clock.map(|clock| clock.left(now));
        Self {
            headline: format!("{}'s turn ({mover})", ranked(table.seat(mover))),
            detail: if table.is_my_turn() { format!("Your move · {setting}") } else { setting },
            countdown: left.map(nearest_second),
            alarm: table.is_my_turn() && left.is_some_and(|left| left < SHORT_TIME),
        }
    }

    pub(super) fn calm(headline: String, detail: String) -> Self {
        Self { headline, detail, countdown: None, alarm: false }
    }

    fn alarm(headline: String, detail: &str, left: Option<Duration>) -> Self {
        Self { headline, detail: detail.into(), countdown: left.map(nearest_second), alarm: true }
    }
}

/// A player keeps their finished table until they are given another.
fn is_from_an_earlier_round(model: &Model, table: &Table) -> bool {
    let has_no_game =
        matches!(model.stage(), Some(Stage::Round { pairing, .. }) if pairing != Pairing::Seated);
    has_no_game && table.result.is_some()
}

fn verdict_sentence(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Won => "You won the tournament!",
        Verdict::Removed => "You are removed from the tournament",
        Verdict::Cancelled => "The tournament is cancelled",
        Verdict::Lost | Verdict::Other(_) => "The tournament is over for you",
    }
}

fn after_verdict(model: &Model, verdict: Verdict) -> String {
    match (verdict, model.stage()) {
        (Verdict::Cancelled, Some(Stage::SignUp(SignUp { entrants, needed, .. })))
            if entrants < needed =>
        {
            format!("It needed {needed} entrants, and had {entrants}")
        }
        (Verdict::Cancelled, Some(Stage::Unknown)) => "Too few signed up".into(),
        _ => setting(model),
    }
}

/// The variant, after the round or the room if there is one.
fn setting(model: &Model) -> String {
    let variant = model.shown_table().map_or(model.variant, |table| table.game.variant());
    if let (Some(entry), Some(table)) = (model.entry(), model.table()) {
        let status = &entry.standings.status;
        let name = entry.round_of(table.id).map(|round| match status.stage {
            protocol::Stage::Cancelled => "The tournament is cancelled".into(),
            _ => round_name(round, status),
        });
        return name.map_or_else(|| variant.to_string(), |name| format!("{name} · {variant}"));
    }
    match (model.stage(), model.current_room()) {
        _ if model.watched_table().is_some() => format!("Watching · {variant}"),
        (Some(Stage::Round { number, .. }), _) => format!("Round {number} · {variant}"),
        (Some(_), _) => format!("Tournament · {variant}"),
        (None, Some(room)) => format!("Room {} · {variant}", isolated(room.shown())),
        (None, None) => variant.to_string(),
    }
}

/// As in `Round 2 of 5`.
pub fn round_name(round: u32, status: &TournamentStatus) -> String {
    match status.rounds {
        0 => format!("Round {round}"),
        rounds => format!("Round {round} of {rounds}"),
    }
}

/// As in `2:05`.
pub fn minutes_and_seconds(span: Duration) -> String {
    let seconds = nearest_second(span);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// Rounded so that a countdown shows both its first number and 0, each for half a second.
pub(super) fn nearest_second(span: Duration) -> u64 {
    (span + Duration::from_millis(500)).as_secs()
}
