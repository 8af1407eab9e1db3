//! Draws the page with the board.

use super::{
    board,
    canvas::Style,
    frame::{BODY, Frame, SMALL, UNBOUNDED},
    layout::{Area, Layout},
    theme::{self, *},
};
use crate::client::{
    model::ChatLine,
    screen::{GamePage, Input, List},
};

impl Frame<'_> {
    pub(super) fn game_page(&mut self, layout: Layout, page: &GamePage) {
        self.header(layout.header, &page.header);
        let hovered = if let Some(&Input::Click(cell)) = self.hover { Some(cell) } else { None };
        board::paint(&mut self.canvas, layout.board, page, hovered);
        match &page.dialog {
            Some(dialog) => self.dialog(layout.footer, dialog, page.note.as_ref()),
            None => self.remarks(layout.footer, page),
        }
        self.buttons(layout.toolbar, &page.toolbar);
        self.card(layout.panel);
        let mut panel = layout.panel.inset(12.0, 10.0);
        if let Some(list) = &page.list {
            self.list(panel, list);
        } else {
            self.seats(&mut panel, page);
            self.chat(panel, page);
        }
        if page.takes_text {
            self.input(layout.input, page);
        }
        self.canvas.text(layout.status, &page.rating, SMALL);
        self.canvas.text(layout.status, &page.quality, SMALL.aligned(1.0));
    }

    /// The footer, when there is no dialog.
    fn remarks(&mut self, mut area: Area, page: &GamePage) {
        if let Some(last_game) = &page.last_game {
            let style = Style::new(13.0, INK).aligned(0.5);
            self.text_shrunk_to_fit(area.cut_top(28.0, 4.0), last_game, style, 10.0);
        } else {
            area = area.inset(0.0, 8.0);
        }
        if let Some(note) = &page.note {
            self.card(area);
            let style = Style { colour: ALARM, lines: 4, ..BODY.aligned(0.5) };
            self.canvas.text(area.inset(14.0, 0.0), note, style);
        } else {
            self.canvas.text(area, &page.hint.text, Style { lines: 4, ..SMALL.aligned(0.5) });
        }
    }

    fn seats(&mut self, panel: &mut Area, page: &GamePage) {
        let height = if page.seats.len() > 4 { 21.0 } else { 28.0 };
        for seat in &page.seats {
            let mut row = panel.cut_top(height, 0.0);
            if seat.to_move {
                self.canvas.card(row.inset(-5.0, 0.0), 5.0, SHADE);
            }
            board::mark(
                &mut self.canvas,
                row.cut_left(22.0, 4.0),
                seat.mark,
                if seat.out { 0.4 } else { 1.0 },
            );
            if !seat.bank.is_empty() {
                let style = if seat.to_move { BODY.bold() } else { BODY };
                let (width, _) = self.canvas.measure(&seat.bank, BODY.bold(), UNBOUNDED);
                self.canvas.text(row.cut_right(width + 2.0, 6.0), &seat.bank, style.aligned(1.0));
            }
            let (status, _) = self.canvas.measure(&seat.status, SMALL, UNBOUNDED);
            self.canvas.text(row.cut_right(status + 2.0, 4.0), &seat.status, SMALL.aligned(1.0));
            self.text_shrunk_to_fit(
                row,
                &seat.text,
                if seat.out { Style::new(14.0, FAINT) } else { BODY },
                11.0,
            );
        }
        if !page.seats.is_empty() {
            panel.cut_top(8.0, 0.0);
            self.canvas.fill(panel.cut_top(1.0, 6.0), RULE);
        }
    }

    /// From the newest up, in the largest type that shows all ten lines.
    fn chat(&mut self, mut area: Area, page: &GamePage) {
        if page.muted {
            self.canvas.text(area.cut_top(18.0, 2.0), "Others are muted", SMALL.aligned(0.5));
        }
        let style = |size, mark| Style { lines: 3, ..Style::new(size, theme::mark(mark)) };
        let mut fits = |&size: &f32| {
            let height = |ChatLine { mark, text }: &ChatLine| {
                self.canvas.measure(text, style(size, *mark), area.width).1 + 3.0
            };
            page.chat.iter().map(height).sum::<f32>() <= area.height
        };
        let size = [13.0, 12.0, 11.0].into_iter().find(&mut fits).unwrap_or(10.0);
        for ChatLine { mark, text } in page.chat.iter().rev() {
            let (_, height) = self.canvas.measure(text, style(size, *mark), area.width);
            if height > area.height {
                break;
            }
            self.canvas.text(
                area.cut_bottom(height, if size > 10.0 { 3.0 } else { 0.0 }),
                text,
                style(size, *mark),
            );
        }
    }

    fn list(&mut self, mut area: Area, list: &List) {
        let mut widest = |texts: &mut dyn Iterator<Item = String>, style| {
            texts.map(|text| self.canvas.measure(&text, style, UNBOUNDED).0).fold(0.0, f32::max)
        };
        let places = widest(&mut list.rows.iter().map(|row| row.place.to_string()), SMALL) + 2.0;
        let details = widest(&mut list.rows.iter().map(|row| row.detail.clone()), SMALL) + 2.0;
        let points = widest(&mut list.rows.iter().map(|row| row.points.to_string()), BODY);
        let points = points.max(42.0) + 2.0;
        let mut title = area.cut_top(28.0, 4.0);
        self.canvas.text(title, list.title, BODY.bold());
        if list.rows.is_empty() {
            return self.canvas.text(area.cut_top(28.0, 0.0), list.if_empty, SMALL);
        }
        self.canvas.text(title.cut_right(points, 8.0), "points", SMALL.aligned(1.0));
        self.canvas.text(title, list.detail_heading, SMALL.aligned(1.0));
        for entry in &list.rows {
            let mut row = area.cut_top(28.0, 0.0);
            if entry.is_you {
                self.canvas.card(row.inset(-5.0, 0.0), 5.0, SHADE);
            }
            let place = entry.place.to_string();
            self.canvas.text(row.cut_left(places, 10.0), &place, SMALL.aligned(1.0));
            self.canvas.text(
                row.cut_right(points, 8.0),
                &entry.points.to_string(),
                BODY.aligned(1.0),
            );
            self.canvas.text(row.cut_right(details, 4.0), &entry.detail, SMALL.aligned(1.0));
            self.text_shrunk_to_fit(row, &entry.name, BODY, 11.0);
        }
    }

    fn input(&mut self, area: Area, page: &GamePage) {
        self.card(area);
        let mut area = area.inset(10.0, 4.0);
        let count = if page.draft_too_long { Style::new(12.0, ALARM).bold() } else { SMALL };
        self.canvas.text(area.cut_right(52.0, 4.0), &page.draft_count, count.aligned(1.0));
        self.typed_text(area, &page.draft, page.draft_prompt, true);
    }
}
