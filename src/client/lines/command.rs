//! The commands of the line protocol, parsed leniently: any case, and full-width digits.

use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use super::lobby_command;
use crate::{client::LobbyIntent, game::Cell};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Move { cell: Cell, turn: Option<u16> },
    Chat(String),
    Resign,
    Rematch,
    Find,
    Top,
    Quit,
    Wait,
    Lobby(LobbyIntent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LineError {
    #[error("A line takes at most 4096 bytes.")]
    TooLong,
    #[error("The input is not UTF-8; save it in that encoding.")]
    Encoding,
    #[error("A move is a row and a column, counted from 0, as in MOVE 1 2.")]
    Move,
    #[error("The commands are MOVE, CHAT, RESIGN, REMATCH, FIND, TOP, QUIT and WAIT.")]
    Unknown,
    #[error("{0}")]
    Lobby(#[from] lobby_command::Mistake),
}

impl LineError {
    pub fn word(self) -> &'static str {
        match self {
            Self::TooLong => "too-long",
            Self::Lobby(mistake) => mistake.word(),
            _ => "syntax",
        }
    }
}

impl FromStr for Command {
    type Err = LineError;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let line = line.trim();
        let (word, rest) = line.split_once(is_separator).unwrap_or((line, ""));
        match word.nfkc().collect::<String>().to_ascii_uppercase().as_str() {
            "MOVE" => parse_move(rest),
            "CHAT" => Ok(Self::Chat(rest.trim().into())),
            "RESIGN" => Ok(Self::Resign),
            "REMATCH" => Ok(Self::Rematch),
            "FIND" => Ok(Self::Find),
            "TOP" => Ok(Self::Top),
            "QUIT" => Ok(Self::Quit),
            "WAIT" => Ok(Self::Wait),
            word if number(word).is_some() => parse_move(line),
            word => lobby_command::parse(word, rest)?.map(Self::Lobby).ok_or(LineError::Unknown),
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '，')
}

fn parse_move(fields: &str) -> Result<Command, LineError> {
    let fields: String = fields.nfkc().collect();
    let mut numbers = fields.split(is_separator).filter(|field| !field.is_empty()).map(number);
    let (Some(Some(row)), Some(Some(col))) = (numbers.next(), numbers.next()) else {
        return Err(LineError::Move);
    };
    // What the wire cannot carry becomes a value that the server is sure to refuse.
    let [row, col] = [row, col].map(|index| index.try_into().unwrap_or(u8::MAX));
    let turn = numbers.next().flatten().map(|turn| turn.try_into().unwrap_or(u16::MAX));
    Ok(Command::Move { cell: Cell::new(row, col), turn })
}

/// A whole number with an optional sign. One too large to hold is `i64::MAX`, which no board has.
fn number(field: &str) -> Option<i64> {
    let digits = field.strip_prefix(['-', '+']).unwrap_or(field);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| field.parse().unwrap_or(i64::MAX))
}
