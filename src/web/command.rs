//! What a page says that its player has done.

use serde::Deserialize;

use super::view::action_name;
use crate::{
    client::screen::{Input, View},
    game::Cell,
    protocol::printable,
};

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Command {
    Place {
        row: u8,
        col: u8,
    },
    Press {
        action: String,
    },
    Choose {
        row: RowId,
    },
    Turn {
        row: RowId,
        by: i8,
    },
    /// The text of a form's field, or with no `row`, of the chat line. With `enter` it is sent.
    Type {
        row: Option<RowId>,
        text: String,
        enter: bool,
    },
    Escape,
}

/// A tap may arrive after its form has changed, as the second of a double tap does. So a row is
/// named by its label as well.
#[derive(Debug, Deserialize)]
pub(super) struct RowId {
    index: usize,
    label: String,
}

impl Command {
    /// Nothing, if it was meant for another page than `view`.
    pub(super) fn inputs(self, view: &View) -> Vec<Input> {
        let typed = |text, enter: bool| {
            [Input::Fill(text)].into_iter().chain(enter.then_some(Input::Enter))
        };
        let is_shown = |RowId { index, label }: &RowId| match view {
            View::Form(page) => page.rows.get(*index).is_some_and(|row| row.label == *label),
            View::Game(_) => false,
        };
        match self {
            Self::Place { row, col } => vec![Input::Click(Cell::new(row, col))],
            Self::Press { action } => press(view, &action).into_iter().collect(),
            Self::Choose { row } if is_shown(&row) => vec![Input::Choose(row.index)],
            Self::Turn { row, by } if is_shown(&row) => vec![Input::Turn { row: row.index, by }],
            Self::Type { row: Some(row), text, enter } if is_shown(&row) => {
                [Input::ScrollTo(row.index)].into_iter().chain(typed(text, enter)).collect()
            }
            Self::Type { row: None, text, enter } if matches!(view, View::Game(_)) => {
                // On a blank line, Enter would go to the board.
                let is_sent = enter && !printable(&text).trim().is_empty();
                typed(text, is_sent).collect()
            }
            Self::Escape => vec![Input::Escape],
            Self::Choose { .. } | Self::Turn { .. } | Self::Type { .. } => Vec::new(),
        }
    }
}

fn press(view: &View, name: &str) -> Option<Input> {
    let (toolbar, dialog) = match view {
        View::Game(page) => (&page.toolbar, &page.dialog),
        View::Form(page) => (&page.toolbar, &page.dialog),
    };
    let buttons = toolbar.iter().chain(dialog.iter().flat_map(|dialog| &dialog.buttons));
    buttons
        .map(|button| button.action)
        .find(|&action| action_name(action) == name)
        .map(Input::Press)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        client::screen::{Action, BotSetup},
        game::Variant,
    };

    #[test]
    fn a_command_for_a_page_that_has_gone_does_nothing() {
        let view = View::Form(BotSetup::new("alice".parse().unwrap(), Variant::CLASSIC).page());
        let inputs = |json: &str| serde_json::from_str::<Command>(json).unwrap().inputs(&view);
        assert_eq!(
            inputs(r#"{"do":"choose","row":{"index":1,"label":"Easy"}}"#),
            [Input::Choose(1)]
        );
        assert_eq!(inputs(r#"{"do":"press","action":"Back"}"#), [Input::Press(Action::Back)]);
        for stale in [
            r#"{"do":"choose","row":{"index":1,"label":"Gomoku"}}"#,
            r#"{"do":"choose","row":{"index":99,"label":"Easy"}}"#,
            r#"{"do":"press","action":"Resign"}"#,
            r#"{"do":"type","text":"hello","enter":true}"#,
        ] {
            assert_eq!(inputs(stale), [], "{stale}");
        }
    }
}
