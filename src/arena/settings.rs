//! Everything that fixes a match's games. How many are played at once is no part of it.

use std::{collections::BTreeMap, time::Duration};

use humantime::format_duration;

use super::entrant::Entrant;
use crate::{
    game::Variant,
    server::{one_shot::ShuffledBook, table::TimeControl},
    tournament::Sprt,
};

#[derive(Clone, Debug)]
pub struct Settings {
    /// At least two.
    pub entrants: Vec<Entrant>,
    /// The first entrant plays each of the others, and they do not play each other.
    pub is_gauntlet: bool,
    /// For each two entrants that meet. It is even.
    pub games_per_matchup: u64,
    /// For two players.
    pub variant: Variant,
    pub turn_time: Option<Duration>,
    pub bank: Option<TimeControl>,
    /// The overrun that is forgiven.
    pub margin: Duration,
    pub openings: Openings,
    pub seed: u64,
    /// About the first of two entrants.
    pub sprt: Option<Sprt>,
}

#[derive(Clone, Debug)]
pub enum Openings {
    Random { moves: u16 },
    Book(ShuffledBook),
}

/// Settings as text, each under the name by which a user knows it.
pub(super) type Description = BTreeMap<String, String>;

impl Settings {
    pub(super) fn describe(&self) -> Description {
        let span = |span| format_duration(span).to_string();
        let clock = |bank: TimeControl| format!("{}+{}", span(bank.initial), span(bank.increment));
        let openings = match &self.openings {
            Openings::Random { moves } => ("--opening", Some(moves.to_string())),
            Openings::Book(book) => ("--openings", Some(describe_book(book))),
        };
        let flags = [
            ("--gauntlet", self.is_gauntlet.then(|| "given".into())),
            ("--games", Some(self.games_per_matchup.to_string())),
            ("--size", Some(self.variant.size().to_string())),
            ("--win", Some(self.variant.rule().to_string())),
            ("--turn-time", self.turn_time.map(span)),
            ("--clock", self.bank.map(clock)),
            ("--margin", Some(span(self.margin))),
            ("--seed", Some(self.seed.to_string())),
            ("--sprt", self.sprt.map(|sprt| sprt.to_string())),
            openings,
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some((flag.into(), value?)));
        let players = (1..).zip(&self.entrants);
        flags
            .chain(players.map(|(n, entrant)| (format!("player {n}"), entrant.to_string())))
            .collect()
    }
}

/// By its contents, so that a book may move but not change.
fn describe_book(book: &ShuffledBook) -> String {
    let checksum = |opening| crc32fast::hash(&serde_json::to_vec(opening).unwrap_or_default());
    // A sum does not depend on the order, so another seed is not reported as another book too.
    let sum = book.openings().iter().map(checksum).fold(0, u32::wrapping_add);
    format!("a book of {} with checksum {sum:08x}", book.openings().len())
}

/// Such as `--games was 100, and is now 200`, for each setting that differs.
pub(super) fn differences(saved: &Description, given: &Description) -> Vec<String> {
    let added = given.keys().filter(|&name| !saved.contains_key(name));
    let difference = |name: &String| {
        let [was, is] =
            [saved, given].map(|side| side.get(name).map_or("not given", String::as_str));
        (was != is).then(|| format!("{name} was {was}, and is now {is}"))
    };
    saved.keys().chain(added).filter_map(difference).collect()
}
