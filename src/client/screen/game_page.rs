//! The page with the board, on which a player waits for a game, plays it and reads its result.

use super::{
    button::{Button, Dialog},
    controls::{Controls, PlayedBy},
    header::{Header, minutes_and_seconds},
    list::List,
    names::{isolated, ranked},
    origin::Origin,
    outcome,
};
use crate::{
    client::model::{ChatLine, Model, Place, Rating, Seat, SignUp, Stage, Table},
    game::{Board, Cell, Mark, Move},
    protocol::{CHAT_LENGTH, Departure, length},
    time::Time,
};

#[derive(Clone, Debug, PartialEq)]
pub struct GamePage {
    /// Of the window or the terminal.
    pub title: String,
    pub header: Header,
    pub board: Board,
    /// The mark that a click would place now.
    pub to_place: Option<Mark>,
    /// Our move, until the server answers it.
    pub pending: Option<Move>,
    /// Where the latest move was made.
    pub last: Option<Cell>,
    pub winning: Vec<Cell>,
    pub cursor: Option<Cell>,
    pub seats: Vec<SeatLine>,
    /// What `chat` is, for a front end that names it.
    pub chat_title: &'static str,
    /// Oldest first, each beginning with who said it.
    pub chat: Vec<ChatLine>,
    pub muted: bool,
    /// Whether there is a line to type in.
    pub takes_text: bool,
    pub draft: String,
    /// Shown in place of an empty draft.
    pub draft_prompt: &'static str,
    /// As in `5/20`.
    pub draft_count: String,
    pub draft_too_long: bool,
    /// Shown in place of the seats and the chat.
    pub list: Option<List>,
    pub toolbar: Vec<Button>,
    pub dialog: Option<Dialog>,
    /// A refusal or other news.
    pub note: Option<String>,
    /// Shown when there is neither a dialog nor a note.
    pub hint: Hint,
    /// The result of the game before this one. Shown when there is no dialog.
    pub last_game: Option<String>,
    pub rating: String,
    pub quality: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SeatLine {
    pub mark: Mark,
    pub text: String,
    /// Such as `you` or `away`.
    pub status: String,
    /// The time bank, as in `2:05`; empty in a game without banks.
    pub bank: String,
    pub to_move: bool,
    /// The player has forfeited or left.
    pub out: bool,
}

impl GamePage {
    /// With nothing around it.
    pub(super) fn of_board(board: Board) -> Self {
        Self {
            title: String::new(),
            header: Header::calm(String::new(), String::new()),
            board,
            to_place: None,
            pending: None,
            last: None,
            winning: Vec::new(),
            cursor: None,
            seats: Vec::new(),
            chat_title: "",
            chat: Vec::new(),
            muted: false,
            takes_text: true,
            draft: String::new(),
            draft_prompt: "",
            draft_count: String::new(),
            draft_too_long: false,
            list: None,
            toolbar: Vec::new(),
            dialog: None,
            note: None,
            hint: Hint::default(),
            last_game: None,
            rating: String::new(),
            quality: String::new(),
        }
    }

    pub fn new(now: Time, model: &Model, controls: &Controls) -> Self {
        if controls.origin() != Origin::BotGame {
            return Self::from_model(now, model, controls);
        }
        let page = Self::from_model(now, &model.without_points(), controls);
        Self { rating: "Unrated".into(), quality: String::new(), ..page }
    }

    fn from_model(now: Time, model: &Model, controls: &Controls) -> Self {
        let table = model.shown_table();
        let is_watching = matches!(model.place, Place::Watching(_));
        let is_person = controls.played_by() == PlayedBy::Person;
        let draft_length = length(controls.draft().trim());
        let in_progress = model.game_in_progress();
        // A note would take the place of what a question says that its answer costs.
        let note =
            model.note.as_ref().filter(|note| now < note.until && controls.question().is_none());
        let list = List::new(model, controls);
        // Beside the standings, a rank on the ladder would be taken for a place in them.
        let is_top_ten = controls.is_showing_top() && model.entry().is_none();
        let ladder = model.rating.filter(|_| list.is_none() || is_top_ten);
        let hint = controls.advice().map_or_else(|| hint(model, controls.played_by()), Hint::plain);
        Self {
            title: title(model),
            header: Header::new(now, model, controls.origin()),
            board: table.map_or_else(|| Board::new(model.variant), |t| t.game.board().clone()),
            to_place: in_progress.filter(|t| is_person && t.awaits_my_move()).map(|t| t.you),
            pending: table.and_then(|t| Some(Move { mark: t.you, cell: t.pending?.cell })),
            last: table.and_then(|t| t.game.moves().last()).map(|last| last.cell),
            winning: table.map(|t| t.game.winning_cells()).unwrap_or_default(),
            cursor: controls.cursor(),
            seats: table.map(|t| seat_lines(now, model, t)).unwrap_or_default(),
            chat_title: if is_watching { "No chat" } else { "Chat" },
            chat: table.map(|t| chat_lines(t, controls.is_muted())).unwrap_or_default(),
            muted: controls.is_muted(),
            takes_text: !is_watching,
            draft: controls.draft().into(),
            draft_prompt: if model.table().is_some() && !model.has_ended() {
                "Type to chat"
            } else {
                ""
            },
            draft_count: format!("{draft_length}/{CHAT_LENGTH}"),
            draft_too_long: draft_length > CHAT_LENGTH,
            list,
            toolbar: controls.toolbar(model),
            dialog: Dialog::new(now, model, controls),
            note: note.map(|note| note.text.clone()),
            hint,
            last_game: model
                .last_game
                .as_ref()
                .filter(|_| !is_watching)
                .and_then(outcome::last_game),
            rating: ladder.map(rating).unwrap_or_default(),
            quality: quality(model),
        }
    }
}

fn title(model: &Model) -> String {
    let call =
        if model.game_in_progress().is_some_and(Table::is_my_turn) { "Your turn - " } else { "" };
    format!("{call}Noughts - {}", model.name)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hint {
    pub text: String,
    /// Whether it is of no use without a keyboard, as on a phone.
    pub is_about_keys: bool,
}

impl Hint {
    fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_about_keys: false }
    }

    fn about_keys(text: &str) -> Self {
        Self { text: text.into(), is_about_keys: true }
    }
}

fn hint(model: &Model, played_by: PlayedBy) -> Hint {
    let somebody_is_to_move = model.game_in_progress().is_some_and(|table| table.mover.is_some());
    match (model.stage(), played_by) {
        _ if model.link.is_unavailable() || model.has_ended() => Hint::default(),
        (Some(Stage::SignUp(SignUp { needed, most, .. })), _) if needed >= most => {
            Hint::plain(format!("It begins as soon as there are {most} entrants."))
        }
        (Some(Stage::SignUp(SignUp { needed, most, .. })), _) => Hint::plain(format!(
            "It begins at 0 if there are {needed} entrants, or as soon as there are {most}."
        )),
        _ if model.entry().is_some() && model.table().is_none() => {
            Hint::about_keys("Esc or F2 leads back to the standings.")
        }
        (None, PlayedBy::Person) if model.table().is_none() => {
            Hint::about_keys("Esc or F1 opens the menu.")
        }
        _ if !somebody_is_to_move => Hint::default(),
        (_, PlayedBy::Bot) => Hint::plain("A bot plays this seat. Type to chat."),
        _ => Hint::about_keys("Click a cell, or use the arrow keys and Enter. Type to chat."),
    }
}

fn rating(Rating { points, rank }: Rating) -> String {
    format!("Rank #{rank} · {points} points")
}

fn quality(model: &Model) -> String {
    match model.quality {
        Some(quality) if !model.link.is_unavailable() && !model.has_ended() => {
            format!("{} ms · {:.0}% loss", quality.round_trip.as_millis(), quality.loss * 100.0)
        }
        _ => String::new(),
    }
}

fn seat_lines(now: Time, model: &Model, table: &Table) -> Vec<SeatLine> {
    let line = |(mark, seat): (Mark, &Seat)| {
        // In a tournament everyone is moved on after a game, which is nothing to remark on.
        let has_left = seat.departure == Some(Departure::Gone) && !model.is_in_tournament();
        let state = match seat.forfeit {
            _ if has_left => Some("left"),
            _ if seat.is_away && !model.is_in_tournament() => Some("away"),
            _ if seat.wants_rematch => Some("rematch?"),
            _ if seat.offers_draw => Some("draw?"),
            Some(forfeit) => Some(outcome::status(forfeit)),
            None => seat.absent_until.map(|_| "away"),
        };
        let you = table.is_mine(mark).then_some("you");
        SeatLine {
            mark,
            text: ranked(seat),
            status: you.into_iter().chain(state).collect::<Vec<_>>().join(", "),
            bank: seat.bank.map(|bank| minutes_and_seconds(bank.left(now))).unwrap_or_default(),
            to_move: table.mover == Some(mark) && !model.has_ended(),
            out: has_left || seat.forfeit.is_some(),
        }
    };
    Mark::all().zip(&table.seats).map(line).collect()
}

fn chat_lines(table: &Table, others_muted: bool) -> Vec<ChatLine> {
    let with_speaker = |&ChatLine { mark, ref text }: &ChatLine| ChatLine {
        mark,
        text: format!("{}: {}", ranked(table.seat(mark)), isolated(text)),
    };
    let shown = table.chat.iter().filter(|line| !others_muted || line.mark == table.you);
    shown.map(with_speaker).collect()
}
