//! A `View` as JSON. `web/frames.d.ts` describes the same shapes for the scripts.
//!
//! These types borrow from the view, since a busy gateway writes some thousands of them a second.

use serde::Serialize;

use super::files::Download;
use crate::{
    client::screen::{self, Action, Replay, RowKind},
    game::{self, Cell},
};

/// All that a page is told about its screen.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ScreenFrame<'a> {
    pub view: View<'a>,
    /// How many of its commands the view has taken in, so that the page does not undo newer typing.
    pub handled: u32,
    /// What the latest command asked to save.
    pub download: Option<&'a Download>,
    /// The host may have changed it.
    pub name: Option<&'a str>,
    /// The page keeps its address in step, so that it comes back to the same room after a restart.
    pub room: Option<&'a str>,
    pub round_trip_ms: Option<u128>,
}

impl<'a> ScreenFrame<'a> {
    /// For a page that has not signed in.
    pub(super) fn new(
        view: &'a screen::View,
        handled: u32,
        download: Option<&'a Download>,
    ) -> Self {
        let view = View::new(view);
        Self { view, handled, download, name: None, room: None, round_trip_ms: None }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "one lasts only while it is written out")]
pub(super) enum View<'a> {
    Game(GamePage<'a>),
    Form(FormPage<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GamePage<'a> {
    title: &'a str,
    header: Header<'a>,
    board: Board,
    to_place: Option<char>,
    pending: Option<Pending>,
    seats: Vec<Seat<'a>>,
    chat_title: &'a str,
    chat: Vec<ChatLine<'a>>,
    draft: Option<Draft<'a>>,
    list: Option<List<'a>>,
    toolbar: Vec<Button>,
    dialog: Option<Dialog<'a>>,
    note: Option<&'a str>,
    hint: &'a str,
    is_hint_about_keys: bool,
    last_game: Option<&'a str>,
    rating: &'a str,
}

#[derive(Serialize)]
pub(super) struct FormPage<'a> {
    title: &'a str,
    header: Header<'a>,
    rows: Vec<Row<'a>>,
    toolbar: Vec<Button>,
    dialog: Option<Dialog<'a>>,
    note: Option<&'a str>,
}

#[derive(Serialize)]
struct Header<'a> {
    headline: &'a str,
    detail: &'a str,
    countdown: Option<String>,
    alarm: bool,
}

/// Cells are numbered in reading order.
#[derive(Serialize)]
pub(super) struct Board {
    size: u8,
    cells: String,
    last: Option<usize>,
    winning: Vec<usize>,
}

#[derive(Serialize)]
struct Pending {
    mark: char,
    cell: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seat<'a> {
    mark: char,
    text: &'a str,
    status: &'a str,
    bank: &'a str,
    to_move: bool,
    out: bool,
}

#[derive(Serialize)]
struct ChatLine<'a> {
    mark: char,
    text: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Draft<'a> {
    text: &'a str,
    prompt: &'a str,
    count: &'a str,
    too_long: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    title: &'a str,
    detail_heading: &'a str,
    if_empty: &'a str,
    rows: Vec<ListRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ListRow<'a> {
    place: u32,
    name: &'a str,
    detail: &'a str,
    points: u32,
    is_you: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    kind: &'a str,
    label: &'a str,
    value: &'a str,
    prompt: &'a str,
    is_you: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dialog<'a> {
    heading: &'a str,
    text: &'a str,
    is_about_keys: bool,
    buttons: Vec<Button>,
}

#[derive(Serialize)]
struct Button {
    action: String,
    label: &'static str,
    enabled: bool,
    focused: bool,
    primary: bool,
}

impl<'a> View<'a> {
    fn new(view: &'a screen::View) -> Self {
        match view {
            screen::View::Game(page) => Self::Game(game_page(page)),
            screen::View::Form(page) => Self::Form(form_page(page)),
        }
    }
}

impl Board {
    pub(super) fn new(board: &game::Board, last: Option<Cell>, winning: &[Cell]) -> Self {
        Self {
            size: board.size(),
            cells: board.to_string(),
            last: last.map(|cell| cell_number(board, cell)),
            winning: winning.iter().map(|&cell| cell_number(board, cell)).collect(),
        }
    }
}

/// What a page calls a button, in order to press it.
pub(super) fn action_name(action: Action) -> String {
    format!("{action:?}")
}

fn cell_number(board: &game::Board, cell: Cell) -> usize {
    usize::from(cell.row) * usize::from(board.size()) + usize::from(cell.col)
}

fn game_page(page: &screen::GamePage) -> GamePage<'_> {
    let chat = page.chat.iter().map(|line| ChatLine { mark: line.mark.letter(), text: &line.text });
    let draft = Draft {
        text: &page.draft,
        prompt: page.draft_prompt,
        count: &page.draft_count,
        too_long: page.draft_too_long,
    };
    GamePage {
        title: &page.title,
        header: header(&page.header),
        board: Board::new(&page.board, page.last, &page.winning),
        to_place: page.to_place.map(|mark| mark.letter()),
        pending: page.pending.map(|pending| Pending {
            mark: pending.mark.letter(),
            cell: cell_number(&page.board, pending.cell),
        }),
        seats: page.seats.iter().map(seat).collect(),
        chat_title: page.chat_title,
        chat: chat.collect(),
        draft: (page.takes_text && !page.draft_prompt.is_empty()).then_some(draft),
        list: page.list.as_ref().map(list),
        toolbar: page.toolbar.iter().map(button).collect(),
        dialog: page.dialog.as_ref().map(dialog),
        note: page.note.as_deref(),
        hint: &page.hint.text,
        is_hint_about_keys: page.hint.is_about_keys,
        last_game: page.last_game.as_deref(),
        rating: &page.rating,
    }
}

fn form_page(page: &screen::FormPage) -> FormPage<'_> {
    FormPage {
        title: &page.title,
        header: header(&page.header),
        rows: page.rows.iter().map(row).collect(),
        toolbar: page.toolbar.iter().map(button).collect(),
        dialog: page.dialog.as_ref().map(dialog),
        note: page.note.as_deref(),
    }
}

fn header(header: &screen::Header) -> Header<'_> {
    let screen::Header { headline, detail, alarm, .. } = header;
    Header { headline, detail, countdown: header.countdown_text(), alarm: *alarm }
}

fn seat(seat: &screen::SeatLine) -> Seat<'_> {
    let screen::SeatLine { mark, ref text, ref status, ref bank, to_move, out } = *seat;
    Seat { mark: mark.letter(), text, status, bank, to_move, out }
}

fn list(list: &screen::List) -> List<'_> {
    let screen::List { title, detail_heading, ref rows, if_empty } = *list;
    List { title, detail_heading, if_empty, rows: rows.iter().map(list_row).collect() }
}

fn list_row(row: &screen::ListRow) -> ListRow<'_> {
    let screen::ListRow { place, ref name, ref detail, points, is_you } = *row;
    ListRow { place, name, detail, points, is_you }
}

fn row(row: &screen::Row) -> Row<'_> {
    let (kind, prompt) = match row.kind {
        RowKind::Text => ("text", ""),
        RowKind::Button => ("button", ""),
        RowKind::Field { prompt } => ("field", prompt),
        RowKind::Choice => ("choice", ""),
    };
    Row { kind, label: &row.label, value: &row.value, prompt, is_you: row.is_you }
}

fn dialog(screen::Dialog { heading, text, buttons }: &screen::Dialog) -> Dialog<'_> {
    let buttons = buttons.iter().map(button).collect();
    Dialog { heading, text, is_about_keys: text == Replay::KEYS, buttons }
}

fn button(button: &screen::Button) -> Button {
    let screen::Button { action, label, enabled, focused } = *button;
    Button { action: action_name(action), label, enabled, focused, primary: button.is_primary() }
}
