//! Which buttons there are, when each can be pressed, and what it does.

use super::{Controls, PlayedBy, Question};
use crate::{
    client::{
        Intent, LobbyIntent, Model,
        link::Link,
        model::{Entry, Place, Stage, Table},
        screen::{Action, Button, Origin, Request, menu::Menu},
    },
    game::bot::Level,
    protocol::Farewell,
};

const BOTS: [Action; 3] =
    [Action::PlayBot(Level::Easy), Action::PlayBot(Level::Medium), Action::PlayBot(Level::Hard)];

/// What the box below the board, or below a menu, is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::client::screen) enum DialogKind {
    Question(Question),
    Verdict,
    Outage,
    DrawOffer,
    Challenge,
    OwnChallenge,
    BotOffer,
    /// Below an entrant's standings: their own share in the latest round.
    OwnRound,
    /// How the game has ended for the player, if it has.
    Result,
}

impl Controls {
    /// The most pressing one.
    pub(in crate::client::screen) fn dialog_kind(&self, model: &Model) -> Option<DialogKind> {
        let is_free = self.may_choose_games(model) && !model.is_playing();
        Some(match self.question {
            Some(question) => DialogKind::Question(question),
            None if model.verdict().is_some() => DialogKind::Verdict,
            // The reason for a refusal needs the room.
            None if model.has_ended() => return None,
            None if model.link.is_unavailable() => DialogKind::Outage,
            None if model.game_in_progress().is_some_and(has_draw_offer) => DialogKind::DrawOffer,
            None if is_free && !model.lobby.challenges.is_empty() => DialogKind::Challenge,
            None if is_free && model.lobby.own_challenge.is_some() => DialogKind::OwnChallenge,
            None if self.menu.as_ref().is_some_and(Menu::is_on_own_standings) => {
                DialogKind::OwnRound
            }
            None if self.menu.is_some() => return None,
            None if is_free && self.offers_bot && self.origin.is_online() => DialogKind::BotOffer,
            None => DialogKind::Result,
        })
    }

    pub(in crate::client::screen) fn dialog_buttons(&self, model: &Model) -> Vec<Button> {
        self.choices(model).iter().map(|&action| self.button(model, action)).collect()
    }

    pub(in crate::client::screen) fn toolbar(&self, model: &Model) -> Vec<Button> {
        let in_toolbar = |action| {
            let mut button = self.button(model, action);
            // Quit may be in the dialog too, and then shows its focus there.
            button.focused &= !self.choices(model).contains(&action);
            button
        };
        self.tools(model).into_iter().map(in_toolbar).collect()
    }

    /// The dialog's buttons, in order.
    pub(super) fn choices(&self, model: &Model) -> &'static [Action] {
        use Action::*;
        match self.dialog_kind(model) {
            Some(DialogKind::Question(Question::Resign)) => &[ConfirmResign, KeepPlaying],
            Some(DialogKind::Question(Question::Quit)) => &[ConfirmQuit, KeepPlaying],
            Some(DialogKind::Question(Question::Withdraw)) => &[ConfirmWithdraw, KeepPlaying],
            Some(DialogKind::Verdict) => &[Quit],
            // Both stay where they are, so that a double click on the first does not press the second.
            Some(DialogKind::Outage) => &[KeepTrying, StopTrying],
            Some(DialogKind::DrawOffer) if self.is_enabled(model, AcceptDraw) => &[AcceptDraw],
            Some(DialogKind::Challenge) => &[AcceptChallenge, DeclineChallenge],
            Some(DialogKind::OwnChallenge) => &[WithdrawChallenge],
            Some(DialogKind::BotOffer) => &BOTS,
            Some(DialogKind::OwnRound) if self.is_enabled(model, Find) => &[Find],
            Some(DialogKind::Result)
                if model.entry().is_some() && self.is_enabled(model, Replay) =>
            {
                &[Top, Replay]
            }
            Some(DialogKind::Result) if model.entry().is_some() => &[],
            Some(DialogKind::Result) if self.is_enabled(model, Find) => {
                &[Find, Rematch, Replay, Quit]
            }
            Some(DialogKind::Result) if self.is_enabled(model, Replay) => &[Replay],
            _ => &[],
        }
    }

    /// The dialog's buttons, and then the rest of the toolbar.
    pub(super) fn tab_order(&self, model: &Model) -> Vec<Action> {
        let choices = self.choices(model);
        let rest = self.tools(model).into_iter().filter(|action| !choices.contains(action));
        choices.iter().copied().chain(rest).collect()
    }

    pub(super) fn is_enabled(&self, model: &Model, action: Action) -> bool {
        let may_choose = self.may_choose_games(model);
        let finished = model.table().filter(|table| may_choose && !table.is_playing());
        let playing = model.game_in_progress();
        let is_about = |kind| self.dialog_kind(model) == Some(kind);
        match action {
            Action::Quit => true,
            _ if model.has_ended() => false,
            Action::Top => self.origin != Origin::BotGame,
            Action::Mute => !matches!(model.place, Place::Watching(_)),
            Action::KeepTrying => matches!(model.link, Link::Unavailable { until: Some(_) }),
            Action::StopTrying => model.link.is_unavailable(),
            Action::Resign => playing.is_some(),
            Action::ConfirmResign => self.question == Some(Question::Resign),
            Action::ConfirmQuit => self.question == Some(Question::Quit),
            Action::KeepPlaying => self.question.is_some(),
            Action::Withdraw => model.entry().is_some() && playing.is_none(),
            Action::ConfirmWithdraw => self.question == Some(Question::Withdraw),
            Action::Find => match model.entry() {
                Some(entry) => may_choose && playing.is_none() && !entry.is_still_in(),
                None => finished.is_some(),
            },
            Action::Rematch => finished.is_some_and(|table| {
                table.result.is_some()
                    && model.entry().is_none()
                    && !table.is_broken_up()
                    && !table.seat(table.you).wants_rematch
            }),
            Action::Draw | Action::AcceptDraw => playing
                .is_some_and(|table| self.has_draws(model) && !table.seat(table.you).offers_draw),
            Action::Replay => {
                may_choose && model.shown_table().is_some_and(|table| table.result.is_some())
            }
            Action::Menu => may_choose && (playing.is_none() || !self.origin.is_online()),
            Action::AcceptChallenge | Action::DeclineChallenge => is_about(DialogKind::Challenge),
            Action::WithdrawChallenge => is_about(DialogKind::OwnChallenge),
            Action::PlayBot(_) => is_about(DialogKind::BotOffer),
            _ => false,
        }
    }

    /// Whether quitting would cost a game, or a place in a tournament that has begun.
    pub(in crate::client::screen) fn has_something_to_lose(&self, model: &Model) -> bool {
        let is_competing = match model.stage() {
            Some(Stage::Round { .. }) => true,
            Some(Stage::Unknown) => model.table().is_some(),
            Some(Stage::SignUp(_)) => false,
            None => model.entry().is_some_and(Entry::is_competing),
        };
        !model.has_ended() && (model.is_playing() || is_competing) && self.origin != Origin::BotGame
    }

    pub(super) fn press(&mut self, model: &Model, action: Action) -> Option<Intent> {
        if !self.is_enabled(model, action) {
            return None;
        }
        self.focus = None;
        self.question = None;
        let challenger = || model.lobby.challenges.first()?.name.parse().ok();
        let lobby = |intent| Some(Intent::Lobby(intent));
        let is_entrant = model.entry().is_some();
        match action {
            Action::Top if is_entrant && !model.is_playing() => self.open_standings(),
            Action::Top => {
                self.showing_top = !self.showing_top;
                return (self.showing_top && !is_entrant).then_some(Intent::Top);
            }
            Action::Mute => self.muted = !self.muted,
            Action::Resign => self.ask(Question::Resign),
            Action::Quit if self.has_something_to_lose(model) => self.ask(Question::Quit),
            Action::ConfirmResign => return Some(Intent::Resign),
            Action::KeepTrying => return Some(Intent::KeepTrying),
            Action::StopTrying => return Some(Intent::StopTrying),
            Action::Withdraw if self.has_something_to_lose(model) => self.ask(Question::Withdraw),
            Action::Withdraw | Action::ConfirmWithdraw => return lobby(LobbyIntent::Withdraw),
            // A Find would ask for the same room, which is the tournament.
            Action::Find if is_entrant => {
                return lobby(LobbyIntent::Seek { wish: model.variant.into(), room: None });
            }
            Action::Find => return Some(Intent::Find),
            Action::Rematch => return Some(Intent::Rematch),
            Action::Quit | Action::ConfirmQuit => return Some(Intent::Leave(Farewell::Quit)),
            Action::Draw | Action::AcceptDraw => return lobby(LobbyIntent::Draw),
            Action::AcceptChallenge => return lobby(LobbyIntent::Accept(challenger()?)),
            Action::DeclineChallenge => return lobby(LobbyIntent::Decline(challenger()?)),
            Action::WithdrawChallenge => return lobby(LobbyIntent::Idle),
            Action::Menu if self.origin.is_online() => {
                self.menu = Some(if is_entrant { Menu::over_standings() } else { Menu::default() });
                self.showing_top = false;
            }
            Action::Menu => self.request = Some(Request::Back),
            Action::Replay => self.request = Some(Request::replay(model.shown_table()?.record())),
            Action::PlayBot(level) => {
                let (name, variant) = (model.name.clone(), model.variant);
                self.request = Some(Request::PlayBot { name, variant, level });
            }
            _ => {}
        }
        None
    }

    fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.focus = Some(Action::KeepPlaying);
        self.menu.iter_mut().for_each(|menu| menu.focus_on(Action::KeepPlaying));
    }

    fn may_choose_games(&self, model: &Model) -> bool {
        self.played_by == PlayedBy::Person && model.tournament.is_none()
    }

    /// A bot neither offers a draw nor takes one.
    fn has_draws(&self, model: &Model) -> bool {
        model.has_lobby() && self.origin.is_online() && self.played_by == PlayedBy::Person
    }

    /// The toolbar, in order. Draw and Menu share a place, as they are never both of use.
    fn tools(&self, model: &Model) -> [Action; 5] {
        let is_for_a_draw = model.is_playing() && self.has_draws(model);
        let shared = if is_for_a_draw { Action::Draw } else { Action::Menu };
        [Action::Top, Action::Mute, shared, Action::Resign, Action::Quit]
    }

    fn button(&self, model: &Model, action: Action) -> Button {
        let usual = Button::new(action, self.focus);
        let label = match action {
            Action::Top if self.showing_top => "Back",
            Action::Top if model.entry().is_some() => "Standings",
            Action::Mute if self.muted => "Unmute",
            Action::Menu if self.origin == Origin::BotGame => "Leave",
            _ => usual.label,
        };
        Button { label, enabled: self.is_enabled(model, action), ..usual }
    }
}

fn has_draw_offer(table: &Table) -> bool {
    table.seats.iter().any(|seat| seat.offers_draw)
}
