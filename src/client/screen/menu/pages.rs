//! The rows of each page of the menu.

use std::time::{Duration, UNIX_EPOCH};

use super::{
    item::{AWAITED, Item, listed},
    tournaments,
};
use crate::{
    client::{
        Intent, LobbyIntent, Model,
        model::{Entry, Listing, Place, Rating},
        screen::{
            draft::Draft,
            form::Form,
            names::{isolated, versus},
            picker::{Picker, brief, presets},
        },
    },
    protocol::{Name, PastGame},
};

/// The start of the year 10,000, from which humantime writes no date.
const LAST_DATE: u64 = 253_402_300_800;

#[derive(Clone, Debug, Default)]
pub(super) enum Page {
    #[default]
    Main,
    Variant(Picker),
    Room {
        code: Draft,
        picker: Picker,
    },
    /// With a name that is being typed, to reach a player who is not listed.
    Players(Draft),
    Player {
        name: Name,
        picker: Picker,
    },
    Games,
    /// With no name, the player's own.
    History(Option<Name>),
    Ladder,
    Tournaments,
    /// Of the tournament with this code.
    Standings(Name),
    /// Of the tournament that the player has entered.
    OwnStandings {
        follows_own_row: bool,
    },
}

impl Page {
    /// What fetches its list, if it has one.
    pub(super) fn query(&self) -> Option<Intent> {
        match self {
            Self::Players(_) => Some(Intent::Lobby(LobbyIntent::Who)),
            Self::Games => Some(Intent::Lobby(LobbyIntent::Games)),
            Self::History(name) => Some(Intent::Lobby(LobbyIntent::History(name.clone()))),
            Self::Ladder => Some(Intent::Top),
            Self::Tournaments => Some(Intent::Lobby(LobbyIntent::Tournaments)),
            Self::Standings(code) => {
                Some(Intent::Lobby(LobbyIntent::Standings(Some(code.clone()))))
            }
            _ => None,
        }
    }

    pub(super) fn draft_mut(&mut self) -> Option<&mut Draft> {
        match self {
            Self::Room { code: draft, .. } | Self::Players(draft) => Some(draft),
            _ => None,
        }
    }

    pub(super) fn picker_mut(&mut self) -> Option<&mut Picker> {
        match self {
            Self::Variant(picker) | Self::Room { picker, .. } | Self::Player { picker, .. } => {
                Some(picker)
            }
            _ => None,
        }
    }

    pub(super) fn form(&self, model: &Model) -> Form<Item> {
        match self {
            Self::Main => main(model),
            Self::Variant(picker) => {
                let mut form = Form::new("Another game", "You meet those who choose the same");
                picker.add_rows(&mut form, Item::Variant);
                form.button(Item::Seek, "Find a match", "");
                form
            }
            Self::Room { code, picker } => {
                let mut form =
                    Form::new("A room", "Only those who give its code play or see its games");
                form.field(Item::JoinRoom, "Code", code, "any word that you agree on");
                form.button(Item::JoinRoom, "Join it", "and play whatever it plays");
                picker.add_rows(&mut form, Item::Variant);
                form.button(Item::MakeRoom, "Make it", "for that game");
                form
            }
            Self::Players(typed) => players(model, typed),
            Self::Player { name, picker } => player(model, name, *picker),
            Self::Games => games(model),
            Self::History(name) => history(model, name.as_ref()),
            Self::Ladder => ladder(model),
            Self::Tournaments => tournaments::list(model),
            Self::Standings(code) => tournaments::standings(model, code),
            Self::OwnStandings { .. } => tournaments::own_standings(model),
        }
    }
}

/// A server with no lobby plays only the variant that was signed in for.
fn main(model: &Model) -> Form<Item> {
    let Some(Rating { points, rank }) = model.rating else {
        let mut form = Form::new("Signing in", isolated(model.name.shown()));
        form.text(AWAITED, "");
        return form;
    };
    let name = isolated(model.name.shown());
    let mut form = Form::new("Menu", format!("{name} · Rank #{rank} · {points} points"));
    // Choosing another game would take an entrant out of their tournament without a word.
    if !model.entry().is_some_and(Entry::is_still_in) {
        ways_to_play(&mut form, model);
    }
    if model.has_lobby() {
        form.button(Item::Players, "Who is here", "to challenge or watch");
        form.button(Item::Games, "Games in progress", "to watch");
        form.button(Item::History(None), "My games", "to replay");
    }
    form.button(Item::Ladder, "The ladder", "the top ten");
    form.button(Item::File, "Replay a file", "SGF, PSQ or JSON");
    if let Some(entry) = model.entry() {
        form.button(Item::Withdraw, "Leave the tournament", isolated(entry.code.shown()));
    }
    match model.place {
        _ if !model.has_lobby() => {}
        Place::Lobby | Place::Table(_) if model.entry().is_some() => {}
        Place::Lobby => form.button(Item::Idle, "Stop waiting", model.variant.to_string()),
        Place::Table(_) => form.button(Item::Idle, "Leave the table", ""),
        Place::Watching(_) => form.button(Item::Idle, "Stop watching", ""),
        Place::Idle => {}
    }
    form
}

fn ways_to_play(form: &mut Form<Item>, model: &Model) {
    let room = model.room.as_ref().filter(|_| model.entry().is_none());
    let room = room.map(|room| format!("room {}", isolated(room.shown())));
    let is_waiting = matches!(model.place, Place::Lobby);
    if model.has_lobby() {
        if let Some(room) = room.as_ref().filter(|_| !is_waiting) {
            form.button(Item::Find, format!("Play in {room}"), brief(model.variant));
        }
        for (name, variant) in presets() {
            form.button(Item::Preset(variant), name, brief(variant));
        }
        form.button(Item::OtherVariant, "Another game", "any size, rule and number of players");
        form.button(Item::Room, "Make or join a room", "to play with friends");
    } else if model.is_in_tournament() {
        form.button(Item::Find, "Enter the tournament", model.variant.to_string());
    } else if !is_waiting {
        let label = room.map_or_else(|| "Find a match".into(), |room| format!("Play in {room}"));
        form.button(Item::Find, label, model.variant.to_string());
    }
    if model.has_tournaments() {
        form.button(Item::Tournaments, "Tournaments", "to enter, or see the standings");
    }
    form.button(Item::Bot, "Play a bot", "unrated");
}

fn players(model: &Model, typed: &Draft) -> Form<Item> {
    let list = &model.lobby.players;
    let mut form = Form::new("Who is here", extent(list, "signed in"));
    form.field(Item::TypedPlayer, "Name", typed, "type one, or choose below");
    for row in listed(&mut form, list.rows(), "Nobody is here.") {
        let activity = if model.is_me(&row.name) { "you" } else { row.activity.word() };
        player_row(&mut form, model, row.rank, &row.name, activity.into());
    }
    form
}

fn ladder(model: &Model) -> Form<Item> {
    let own = model.rating.map(|own| format!("You are #{}, with {} points", own.rank, own.points));
    let mut form = Form::new("The ladder", own.unwrap_or_default());
    for row in listed(&mut form, model.top.rows(), "Nobody has finished a game yet.") {
        player_row(&mut form, model, row.rank, &row.name, format!("{} points", row.points));
    }
    form
}

fn player_row(form: &mut Form<Item>, model: &Model, rank: u32, name: &str, remark: String) {
    let label = format!("#{rank}  {}", isolated(name));
    match name.parse().ok().filter(|_| model.has_lobby()) {
        Some(name) => form.button(Item::Player(name), label, remark),
        None => form.text(label, remark),
    }
}

fn player(model: &Model, name: &Name, picker: Picker) -> Form<Item> {
    let mut form = Form::new(isolated(name.shown()), "");
    if *name != model.name {
        if !model.entry().is_some_and(Entry::is_competing) {
            picker.add_rows(&mut form, Item::Variant);
            form.button(Item::Challenge(name.clone()), "Challenge", "to that game");
        }
        form.button(Item::Follow(name.clone()), "Watch", "their games, as they play them");
    }
    form.button(Item::History(Some(name.clone())), "Past games", "to replay");
    form
}

fn games(model: &Model) -> Form<Item> {
    let list = &model.lobby.games;
    let mut form = Form::new("Games in progress", extent(list, "to watch"));
    for game in listed(&mut form, list.rows(), "Nobody is playing just now.") {
        let players = versus(game.names.iter().map(String::as_str));
        form.button(Item::Watch(game.id), players, brief(game.variant));
    }
    form
}

fn history(model: &Model, name: Option<&Name>) -> Form<Item> {
    let headline = name
        .map_or_else(|| "My games".into(), |name| format!("Games of {}", isolated(name.shown())));
    let mut form = Form::new(headline, "The newest first; choose one to replay it");
    let name = name.unwrap_or(&model.name);
    for game in listed(&mut form, model.lobby.history.rows(), "No finished game is kept.") {
        let players = versus(game.names.iter().map(String::as_str));
        let label = format!("{}: {players}", result_for(game, name));
        let remark: Vec<_> = [brief(game.variant)].into_iter().chain(date(game.ended_at)).collect();
        form.button(Item::Replay(game.id), label, remark.join(" · "));
    }
    form
}

fn result_for(game: &PastGame, name: &Name) -> &'static str {
    match game.winner {
        Some(winner) if name.matches(&game.names[winner.index()]) => "Won",
        Some(_) => "Lost",
        None => "Drawn",
    }
}

/// In UTC.
fn date(unix_time: u64) -> Option<String> {
    let known = Some(unix_time).filter(|time| (1..LAST_DATE).contains(time))?;
    let moment = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(known)).to_string();
    Some(moment.split_once('T')?.0.into())
}

/// As in `The first 100 of 2345 signed in`.
fn extent<Row>(list: &Listing<Row>, what: &str) -> String {
    match list.rows().map(<[Row]>::len) {
        None => String::new(),
        Some(listed) if listed < list.total() => {
            format!("The first {listed} of {} {what}", list.total())
        }
        Some(listed) => format!("{listed} {what}"),
    }
}
