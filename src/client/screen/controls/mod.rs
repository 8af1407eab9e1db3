//! What a person is in the middle of: typing, choosing a cell, or answering a question.

mod buttons;
mod entrant;

use std::time::Duration;

pub(super) use self::buttons::DialogKind;
use self::entrant::Reading;
use super::{
    button::Direction,
    draft::Draft,
    input::{Action, Input},
    menu::{Choice, Menu},
    origin::Origin,
    request::Request,
};
use crate::{
    client::{
        Intent, Model,
        model::{Entry, Place},
    },
    game::Cell,
    protocol::{Farewell, GameId},
    time::{Time, secs},
};

/// How long a person waits for an opponent before a bot is offered.
pub const BOT_OFFER_AFTER: Duration = secs(15);
/// How often the top ten, or a tournament that the player only looks at, is fetched again.
const REFRESH: Duration = secs(2);

/// Who chooses the moves for the seat on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlayedBy {
    #[default]
    Person,
    /// The person only looks on and chats, and the board takes no input.
    Bot,
}

/// What is asked before a step that cannot be taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    Resign,
    Quit,
    Withdraw,
}

#[derive(Clone, Debug, Default)]
pub struct Controls {
    played_by: PlayedBy,
    origin: Origin,
    /// While it is open, it is shown in place of the game page.
    menu: Option<Menu>,
    /// `Model::arrivals` as last seen. A change means that the player has reached a table, the pool or
    /// a watched game, which closes the menu.
    arrivals: u32,
    /// Since when the player has been in the pool.
    waiting_since: Option<Time>,
    offers_bot: bool,
    request: Option<Request>,
    draft: Draft,
    /// Hidden until the keyboard is used on the board.
    cursor: Option<Cell>,
    /// Nothing has the focus at first, so that an Enter meant for the board answers no dialog.
    focus: Option<Action>,
    question: Option<Question>,
    showing_top: bool,
    /// When to fetch the list that is on screen again.
    refresh_at: Option<Time>,
    reading: Reading,
    /// A remark on the command line, which stderr alone would hide behind the screen.
    advice: Option<String>,
    muted: bool,
    /// As of the last look at the model.
    was_unavailable: bool,
    /// The game that the cursor, the focus and the question belong to.
    game: Option<GameId>,
}

impl Controls {
    pub fn new(played_by: PlayedBy) -> Self {
        Self { played_by, ..Self::default() }
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// What the last input or [`Self::follow`] has asked for that is not the client's to do.
    pub fn take_request(&mut self) -> Option<Request> {
        self.request.take()
    }

    pub(super) fn origin(&self) -> Origin {
        self.origin
    }

    pub(super) fn menu(&self) -> Option<&Menu> {
        self.menu.as_ref()
    }

    /// Shows `advice` until play is under way.
    pub fn advise(&mut self, advice: String) {
        self.advice = Some(advice);
    }

    pub(super) fn advice(&self) -> Option<&str> {
        self.advice.as_deref()
    }

    pub(super) fn played_by(&self) -> PlayedBy {
        self.played_by
    }

    pub(super) fn draft(&self) -> &str {
        self.draft.text()
    }

    pub(super) fn cursor(&self) -> Option<Cell> {
        self.cursor
    }

    pub(super) fn question(&self) -> Option<Question> {
        self.question
    }

    pub(super) fn is_showing_top(&self) -> bool {
        self.showing_top
    }

    pub(super) fn is_muted(&self) -> bool {
        self.muted
    }

    /// Drops what no longer applies, such as the question whether to resign a game that is over.
    pub fn follow(&mut self, model: &Model) {
        self.follow_with_menu(model);
        let game = model.shown_table().map(|table| table.id);
        if game != self.game {
            self.game = game;
            self.cursor = None;
            self.focus = None;
            self.question = None;
            // A game that starts must not be hidden behind the top ten.
            self.showing_top &= game.is_none();
        }
        self.question = self.question.filter(|question| match question {
            Question::Resign => model.game_in_progress().is_some(),
            Question::Quit => self.has_something_to_lose(model),
            Question::Withdraw => model.entry().is_some_and(Entry::is_competing),
        });
        self.showing_top &= !model.has_ended();
        self.cursor = self.cursor.filter(|_| !model.has_ended());
        self.advice.take_if(|_| model.table().is_some_and(|table| table.turn() >= 2));
        let was_unavailable =
            std::mem::replace(&mut self.was_unavailable, model.link.is_unavailable());
        // There are only seconds to answer in, and a stray Enter does no harm here.
        if !was_unavailable && model.link.is_unavailable() && self.question.is_none() {
            self.focus = Some(Action::KeepTrying);
            self.menu.iter_mut().for_each(|menu| menu.focus_on(Action::KeepTrying));
        }
        self.focus = self.focus.filter(|&action| self.is_enabled(model, action));
    }

    /// An idle player has no other page than the menu, nor an entrant with no board than the
    /// standings. One who has got what they chose from either has no more use for it.
    fn follow_with_menu(&mut self, model: &Model) {
        if std::mem::replace(&mut self.arrivals, model.arrivals) != model.arrivals {
            self.menu = None;
            self.waiting_since = None;
            self.reading = Reading::NotBegun;
        }
        self.menu.take_if(|menu| menu.has_own_standings() && model.entry().is_none());
        self.offers_bot &= self.waiting_since.is_some() && is_in_pool(model);
        if model.has_ended() || model.is_playing() {
            self.menu = None;
        } else if model.entry().is_some() && matches!(model.place, Place::Lobby | Place::Idle) {
            self.menu.get_or_insert_with(Menu::own_standings);
        } else if matches!(model.place, Place::Idle) {
            self.menu.get_or_insert_default();
        }
        if let Some(request) = self.menu.as_mut().and_then(|menu| menu.take_fetched(model)) {
            self.request = Some(request);
        }
    }

    /// What the client is to do as time passes, if anything.
    pub fn handle_timeout(&mut self, now: Time, model: &Model) -> Option<Intent> {
        self.follow(model);
        self.move_on_from_result(now, model);
        let is_alone = is_in_pool(model) && model.rating.is_some();
        self.waiting_since = is_alone.then(|| self.waiting_since.unwrap_or(now));
        self.offers_bot = self.waiting_since.is_some_and(|since| now - since >= BOT_OFFER_AFTER);
        let refresh = match &self.menu {
            Some(menu) => menu.refresh(),
            // An entrant's standings come unasked.
            None => (self.showing_top && model.entry().is_none()).then_some(Intent::RefreshTop),
        };
        if refresh.is_none() {
            self.refresh_at = None;
            return None;
        }
        let at = self.refresh_at.get_or_insert(now + REFRESH);
        if now < *at || model.link.is_unavailable() {
            return None;
        }
        *at = now + REFRESH;
        refresh
    }

    /// Returns what the client is to do about `input`, if anything.
    pub fn handle(&mut self, model: &Model, input: Input) -> Option<Intent> {
        self.follow(model);
        let has_a_seat = model.is_playing() || model.entry().is_some_and(Entry::is_competing);
        match input {
            Input::Closed if !has_a_seat => Some(Intent::Leave(Farewell::Quit)),
            // A slip of the mouse must not lose a game or a round, so the seat is kept.
            Input::Closed | Input::Interrupt => Some(Intent::Leave(Farewell::Absent)),
            Input::Escape if self.question.is_some() => self.press(model, Action::KeepPlaying),
            _ if self.menu.is_some() => self.handle_in_menu(model, input),
            _ => self.handle_at_board(model, input),
        }
    }

    fn handle_in_menu(&mut self, model: &Model, input: Input) -> Option<Intent> {
        let (buttons, origin) = (self.dialog_buttons(model), self.origin);
        match self.menu.as_mut()?.handle(model, origin, buttons, input)? {
            Choice::Intent(intent) => return Some(intent),
            Choice::Press(action) => return self.press(model, action),
            Choice::Request(request) => self.request = Some(request),
            Choice::Close => self.menu = None,
        }
        None
    }

    fn handle_at_board(&mut self, model: &Model, input: Input) -> Option<Intent> {
        let choices = self.choices(model);
        // An offer of a draw must not take the arrow keys away from the board.
        let arrows_choose = !choices.is_empty() && choices != [Action::AcceptDraw];
        match input {
            Input::Text(_) if matches!(model.place, Place::Watching(_)) => {}
            Input::Text(text) => {
                self.draft.append(&text);
                self.release_focus();
            }
            Input::Fill(text) => {
                self.draft = Draft::new(&text);
                self.release_focus();
            }
            Input::Backspace => self.draft.backspace(),
            Input::Enter => return self.enter(model),
            Input::Escape if self.showing_top => self.showing_top = false,
            Input::Escape if self.focus.is_some() => self.focus = None,
            Input::Escape if self.draft.text().is_empty() && self.origin.is_online() => {
                let has_standings = model.entry().is_some() && !model.is_playing();
                return self.press(model, if has_standings { Action::Top } else { Action::Menu });
            }
            Input::Escape => self.draft.clear(),
            Input::Tab => self.move_focus(model, self.tab_order(model), Direction::Forward),
            Input::BackTab => self.move_focus(model, self.tab_order(model), Direction::Back),
            Input::Arrow { rows: 0, cols } if arrows_choose => {
                self.move_focus(model, choices.to_vec(), Direction::of(cols));
            }
            Input::Arrow { rows, cols } => self.move_cursor(model, rows, cols),
            Input::Click(cell) => {
                if self.cursor.is_some() {
                    self.cursor = Some(cell);
                }
                return self.may_place(model).then_some(Intent::Place(cell));
            }
            Input::Press(action) => return self.press(model, action),
            _ => {}
        }
        None
    }

    fn may_place(&self, model: &Model) -> bool {
        self.played_by == PlayedBy::Person
            && self.question.is_none()
            && model.game_in_progress().is_some()
    }

    /// Gives Enter back to the chat and the board, unless a question must be answered first.
    fn release_focus(&mut self) {
        if self.question.is_none() {
            self.focus = None;
        }
    }

    /// Presses the focused button, or else sends the draft, or else plays the cursor's cell.
    fn enter(&mut self, model: &Model) -> Option<Intent> {
        if let Some(action) = self.focus {
            return self.press(model, action);
        }
        if !self.draft.is_blank() {
            let chat = Intent::Chat(self.draft.text().into());
            // A draft that is going to be refused is kept, so that it can be mended.
            if model.table().is_some() && self.draft.is_valid_message() {
                self.draft.clear();
            }
            return Some(chat);
        }
        self.draft.clear();
        let Some(cell) = self.cursor else {
            self.move_cursor(model, 0, 0);
            return None;
        };
        self.may_place(model).then_some(Intent::Place(cell))
    }

    /// Focuses the next enabled button of `order`, wrapping round at its end.
    fn move_focus(&mut self, model: &Model, mut order: Vec<Action>, direction: Direction) {
        order.retain(|&action| self.is_enabled(model, action));
        self.focus = direction.step(&order, self.focus);
    }

    /// The first press only shows the cursor: on the last move, or else in the middle.
    fn move_cursor(&mut self, model: &Model, rows: i8, cols: i8) {
        let Some(game) = model.table().map(|table| &table.game) else { return };
        let size = game.board().size();
        let step = |index: u8, by| index.saturating_add_signed(by).min(size - 1);
        self.cursor = Some(match (self.cursor, game.moves().last()) {
            (Some(at), _) => Cell::new(step(at.row, rows), step(at.col, cols)),
            (None, Some(last)) => last.cell,
            (None, None) => Cell::new(size / 2, size / 2),
        });
        self.release_focus();
    }
}

/// Whether the player waits for a casual game.
fn is_in_pool(model: &Model) -> bool {
    matches!(model.place, Place::Lobby) && model.entry().is_none()
}
