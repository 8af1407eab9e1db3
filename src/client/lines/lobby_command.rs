//! The commands that need a server with a lobby.

use unicode_normalization::UnicodeNormalization;

use crate::{
    client::LobbyIntent,
    game::{Variant, VariantError},
    protocol::{GameId, Name, NameError, Refusal, Subject, Wish},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mistake {
    #[error("Write it as {0}.")]
    Usage(&'static str),
    #[error("That is no game: {0}.")]
    Variant(#[from] VariantError),
    #[error("That is no room code: {0}.")]
    Room(NameError),
    #[error("No tournament has that code: {0}.")]
    Tournament(NameError),
    #[error("Nobody has that name: {0}.")]
    Player(#[from] NameError),
}

impl Mistake {
    /// The code that the server would have refused it with.
    pub fn word(self) -> &'static str {
        match self {
            Self::Usage(_) => Refusal::Syntax,
            Self::Variant(_) => Refusal::BadVariant,
            Self::Room(_) => Refusal::BadName,
            Self::Tournament(_) => Refusal::NoTournament,
            Self::Player(_) => Refusal::NoPlayer,
        }
        .word()
    }
}

/// `None` if `command`, which is in capitals, is not one of these.
pub(super) fn parse(command: &str, rest: &str) -> Result<Option<LobbyIntent>, Mistake> {
    let mut words = rest.split_whitespace();
    let mut first_word = |usage| words.next().ok_or(Mistake::Usage(usage));
    Ok(Some(match command {
        "SEEK" => {
            let (wish, room) = parse_settings(words, "SEEK size=15 players=2 win=5 room=CODE")?;
            // What is left out may come from the room, so only the server can judge it there.
            if room.is_none() {
                wish.with_defaults_from(Variant::CLASSIC)?;
            }
            LobbyIntent::Seek { wish, room }
        }
        "IDLE" => LobbyIntent::Idle,
        "WHO" => LobbyIntent::Who,
        "GAMES" => LobbyIntent::Games,
        "HISTORY" => LobbyIntent::History(words.next().map(str::parse).transpose()?),
        "WATCH" => LobbyIntent::Watch(parse_subject(first_word("WATCH NAME or WATCH ID")?)?),
        "CHALLENGE" => {
            const USAGE: &str = "CHALLENGE NAME size=15 win=5";
            let name = first_word(USAGE)?.parse()?;
            let (wish @ Wish { size, rule, players: None | Some(2) }, None) =
                parse_settings(words, USAGE)?
            else {
                return Err(Mistake::Usage(USAGE));
            };
            wish.with_defaults_from(Variant::CLASSIC)?;
            LobbyIntent::Challenge { name, size, rule }
        }
        "ACCEPT" => LobbyIntent::Accept(first_word("ACCEPT NAME")?.parse()?),
        "DECLINE" => LobbyIntent::Decline(first_word("DECLINE NAME")?.parse()?),
        "DRAW" => LobbyIntent::Draw,
        "STANDINGS" => {
            let code = words.next().map(str::parse).transpose();
            LobbyIntent::Standings(code.map_err(Mistake::Tournament)?)
        }
        "WITHDRAW" => LobbyIntent::Withdraw,
        _ => return Ok(None),
    }))
}

/// A number is a game's id. A player whose name is a number is given as `name=42`.
pub fn parse_subject(word: &str) -> Result<Subject, NameError> {
    let ascii: String = word.nfkc().collect();
    if let Some(id) = ascii.parse().ok().filter(|_| !ascii.starts_with(['0', '+'])) {
        return Ok(Subject::Game(GameId(id)));
    }
    let setting = word.split_once(['=', '＝']).filter(|(key, _)| Name::fold(key) == "name");
    let name: Name = setting.map_or(word, |(_, value)| value).parse()?;
    Ok(Subject::Player(name.to_string()))
}

fn parse_settings<'a>(
    words: impl Iterator<Item = &'a str>,
    usage: &'static str,
) -> Result<(Wish, Option<Name>), Mistake> {
    let (mut wish, mut room) = (Wish::default(), None);
    for word in words {
        let (key, value) = word.split_once(['=', '＝']).ok_or(Mistake::Usage(usage))?;
        let ascii: String = value.nfkc().collect();
        match Name::fold(key).as_str() {
            "size" => wish.size = Some(ascii.parse().map_err(|_| VariantError::Size)?),
            "players" => wish.players = Some(ascii.parse().map_err(|_| VariantError::Players)?),
            "win" => wish.rule = Some(ascii.parse()?),
            "room" => room = Some(value.parse().map_err(Mistake::Room)?),
            _ => return Err(Mistake::Usage(usage)),
        }
    }
    Ok((wish, room))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rule;

    #[test]
    fn settings_come_in_any_order_case_and_width() {
        let wish = Wish { size: Some(15), players: None, rule: Some(Rule::Exactly(5)) };
        let seek = LobbyIntent::Seek { wish, room: "Zoë=1".parse().ok() };
        assert_eq!(parse("SEEK", " Win=Exactly-5  room=Zoë=1 ｓｉｚｅ＝１５"), Ok(Some(seek)));
    }

    #[test]
    fn a_number_is_a_game_unless_it_is_said_to_be_a_name() {
        assert_eq!(parse_subject("42"), Ok(Subject::Game(GameId(42))));
        for (word, name) in [("name=42", "42"), ("007", "007"), ("bob", "bob")] {
            assert_eq!(parse_subject(word), Ok(Subject::Player(name.into())));
        }
    }

    #[test]
    fn each_mistake_has_the_code_of_its_kind() {
        for (command, rest, code) in [
            ("SEEK", "15", "syntax"),
            ("SEEK", "colour=red", "syntax"),
            ("SEEK", "size=999", "bad-variant"),
            ("SEEK", "win=5", "bad-variant"),
            ("SEEK", "room=", "bad-name"),
            ("WATCH", "", "syntax"),
            ("STANDINGS", "abcdefghijklmnopqrstu", "no-tournament"),
            ("CHALLENGE", "bob players=3 size=9", "syntax"),
            ("CHALLENGE", "bob win=4", "bad-variant"),
            ("ACCEPT", "abcdefghijklmnopqrstu", "no-player"),
        ] {
            assert_eq!(parse(command, rest).unwrap_err().word(), code, "{command} {rest}");
        }
    }
}
