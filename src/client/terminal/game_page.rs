//! Draws the page with the board.

use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint::*, Layout, Position, Rect},
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::{Block, Borders, Paragraph, Widget, Wrap},
};
use unicode_width::UnicodeWidthStr;

use super::{
    board::Grid,
    widgets::{Widgets, wrap},
};
use crate::client::{
    model::ChatLine,
    screen::{GamePage, List, without_isolates},
};

impl Widgets {
    pub(super) fn draw_game(&mut self, frame: &mut Frame, grid: &mut Grid, page: &GamePage) {
        let area = frame.area();
        let [header, body, footer, toolbar] =
            Layout::vertical([Length(2), Fill(1), Length(3), Length(1)]).areas(area);
        let [board, side] =
            Layout::horizontal([Fill(1), Length((area.width * 2 / 5 + 3).min(60))]).areas(body);
        let buffer = frame.buffer_mut();
        self.draw_header(buffer, header, &page.header);
        grid.draw(buffer, board, page, self.palette);
        self.draw_footer(buffer, footer, page);
        Line::from(page.quality.as_str()).dim().right_aligned().render(toolbar, buffer);
        self.draw_buttons(buffer, toolbar, &page.toolbar);
        let block = Block::new().borders(Borders::LEFT).border_style(Style::new().dim());
        let [panel, input] = Layout::vertical([Fill(1), Length(1)]).areas(block.inner(side));
        block.render(side, buffer);
        match &page.list {
            Some(list) => draw_list(buffer, panel, list, &page.rating),
            None => self.draw_table(buffer, panel, page),
        }
        if page.takes_text {
            let caret = self.draw_input(buffer, input, page);
            frame.set_cursor_position(caret);
        }
    }

    fn draw_footer(&mut self, buffer: &mut Buffer, area: Rect, page: &GamePage) {
        let note = page
            .note
            .as_deref()
            .map(|note| Line::styled(without_isolates(note), self.palette.note()));
        let Some(dialog) = &page.dialog else {
            let last_game =
                page.last_game.as_deref().map(|text| without_isolates(text).bold().into());
            let remark = note.unwrap_or(Line::from(page.hint.text.as_str()).dim());
            let text: Vec<Line> = last_game.into_iter().chain([remark]).collect();
            return Paragraph::new(text).wrap(Wrap { trim: true }).render(area, buffer);
        };
        self.draw_dialog(buffer, area, dialog, page.note.as_deref());
    }

    fn draw_table(&self, buffer: &mut Buffer, area: Rect, page: &GamePage) {
        let [seats, chat] =
            Layout::vertical([Length(page.seats.len() as u16), Fill(1)]).areas(area);
        for (seat, row) in page.seats.iter().zip(seats.rows()) {
            let status =
                if seat.status.is_empty() { String::new() } else { format!(" ({})", seat.status) };
            let name = without_isolates(&seat.text);
            let bank = if seat.bank.is_empty() { String::new() } else { format!("{} ", seat.bank) };
            let room = usize::from(row.width).saturating_sub(3 + bank.len() + status.width());
            let line = Line::from(vec![
                if seat.to_move { ">" } else { " " }.into(),
                Span::styled(format!("{} ", seat.mark), self.palette.mark(seat.mark).bold()),
                if seat.to_move { bank.bold() } else { bank.into() },
                wrap(&name, room).swap_remove(0).into(),
                status.into(),
            ]);
            if seat.out { line.dim() } else { line }.render(row, buffer);
        }
        let title = format!(" {}{} ", page.chat_title, if page.muted { " (muted)" } else { "" });
        let block = Block::new()
            .borders(Borders::TOP)
            .title(title)
            .title(Line::from(page.rating.as_str()).right_aligned());
        let inner = block.inner(chat);
        block.border_style(Style::new().dim()).render(chat, buffer);
        let lines = page.chat.iter().flat_map(|ChatLine { mark, text }| {
            let parts = wrap(&without_isolates(text), inner.width.into());
            parts.into_iter().map(|part| Line::styled(part, self.palette.mark(*mark)))
        });
        lines.rev().zip(inner.rows().rev()).for_each(|(line, row)| line.render(row, buffer));
    }

    /// Returns where the caret goes.
    fn draw_input(&self, buffer: &mut Buffer, area: Rect, page: &GamePage) -> Position {
        let [text, count] =
            Layout::horizontal([Fill(1), Length(page.draft_count.len() as u16 + 1)]).areas(area);
        let shown =
            wrap(&page.draft, usize::from(text.width).saturating_sub(3)).pop().unwrap_or_default();
        let line = Line::from(format!("> {shown}"));
        let caret = Position::new(text.x + (line.width() as u16).min(text.width), text.y);
        let prompt = if shown.is_empty() { page.draft_prompt } else { "" };
        Line::from_iter(line.into_iter().chain([prompt.dim()])).render(text, buffer);
        let style =
            if page.draft_too_long { self.palette.alarm(true).bold() } else { Style::new().dim() };
        Line::styled(page.draft_count.as_str(), style).right_aligned().render(count, buffer);
        caret
    }
}

fn draw_list(buffer: &mut Buffer, area: Rect, list: &List, rating: &str) {
    let details = list.rows.iter().map(|row| row.detail.len());
    let detail_width = details.fold(list.detail_heading.len(), usize::max);
    let columns = |place: &str, points: &str, detail: &str, name: &str| {
        Line::from(format!("{place:>4} {points:>6} {detail:>detail_width$} {name}"))
    };
    let mut lines = vec![Line::from(format!(" {}", list.title)).bold()];
    lines.push(if list.rows.is_empty() {
        Line::from(format!(" {}", list.if_empty)).dim()
    } else {
        columns("#", "points", list.detail_heading, "name").dim()
    });
    lines.extend(list.rows.iter().map(|row| {
        let line = columns(&row.place.to_string(), &row.points.to_string(), &row.detail, &row.name);
        if row.is_you { line.bold() } else { line }
    }));
    if !rating.is_empty() {
        lines.extend([Line::default(), Line::from(format!(" You: {rating}"))]);
    }
    Paragraph::new(lines).render(area, buffer);
}
