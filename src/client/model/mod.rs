//! What the player knows. Plain data, which a front end gets a copy of. Uses `protocol`, `record`
//! and `game`.
//!
//! Anyone may read a [`Model`], but only its own methods change a session's. It sends nothing and
//! decides nothing: it follows the server's messages, and reports each change as an [`Event`].
//! No message is trusted: text is made printable, and what cannot be true is a [`Contradiction`].

mod countdown;
mod follow;
mod hosted;
mod listing;
mod lobby;
mod note;
mod recap;
mod table;
mod top_ten;
mod tournament;

use std::{sync::Arc, time::Duration};

pub use countdown::Countdown;
pub use hosted::{Entry, Hosted, Standings};
pub use listing::Listing;
pub use lobby::{Challenge, Lobby};
pub use note::{Note, Topic};
pub use recap::Recap;
pub use table::{ChatLine, Forfeit, GameResult, Pause, PendingMove, Seat, Table};
pub use top_ten::TopTen;
pub use tournament::{Pairing, SignUp, Stage, Tournament};

use super::{
    config::{Config, Purpose},
    event::{Event, Go},
    exit::Kept,
    link::Link,
    sentences,
};
use crate::{
    game::{Cell, Variant},
    net::Quality,
    protocol::{Capabilities, GameId, Name, Refusal, Subject, ToClient, Verdict},
    time::Time,
};

#[derive(Clone, Debug)]
pub struct Model {
    pub name: Name,
    pub room: Option<Name>,
    /// The variant that the player waits for while in the lobby.
    pub variant: Variant,
    pub link: Link,
    /// How long a game waits for its players after a restart; `None` if a restart ends it.
    pub restore_time: Option<Duration>,
    /// The server has said that it is stopping, and has not been back since.
    pub has_shut_down: bool,
    pub quality: Option<Quality>,
    pub place: Place,
    /// Whether the player wants to be matched whenever they have no table.
    pub seeks: bool,
    /// Goes up each time that the player comes to a table, to the pool or to something to watch, so
    /// that a menu knows when to get out of the way.
    pub arrivals: u32,
    /// The game that the latest request named, if that was to watch or to fetch it.
    pub game_asked_for: Option<GameId>,
    pub lobby: Lobby,
    /// The game before the one at `place`, kept so that its result can be read during the next.
    pub last_game: Option<LastGame>,
    pub recap: Recap,
    /// The one-shot tournament, which takes the whole server. A hosted one looks the same until the
    /// server has said that the player is entered.
    pub tournament: Option<Tournament>,
    pub hosted: Hosted,
    /// What the server has said that it will use.
    pub capabilities: Capabilities,
    pub rating: Option<Rating>,
    pub top: TopTen,
    pub note: Option<Note>,
}

/// Where the player is.
#[derive(Clone, Debug)]
pub enum Place {
    /// Waiting for a game, or not yet signed in.
    Lobby,
    /// In a game, or still at the table of one that is over.
    Table(Box<Table>),
    /// Neither playing nor waiting to.
    Idle,
    Watching(Watch),
}

#[derive(Clone, Debug)]
pub struct Watch {
    pub subject: Subject,
    /// False while this connection has yet to be granted it.
    pub is_confirmed: bool,
    /// `None` until there is a game to see.
    pub table: Option<Box<Table>>,
}

impl Watch {
    /// Whether it is of one game, which is over.
    fn is_finished(&self) -> bool {
        let is_over = self.table.as_ref().is_some_and(|table| table.result.is_some());
        is_over && matches!(self.subject, Subject::Game(_))
    }
}

#[derive(Clone, Debug)]
pub enum LastGame {
    /// The player saw it end, or went out of it.
    Seen(Box<Table>),
    /// It ended without them, as this sentence says.
    Missed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub points: u32,
    pub rank: u32,
}

/// The server said something that cannot be true, such as a move on a taken cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contradiction;

impl Model {
    pub fn new(config: &Config) -> Self {
        Self {
            name: config.name.clone(),
            room: config.room.clone(),
            variant: config.wish.with_defaults_from(Variant::CLASSIC).unwrap_or(Variant::CLASSIC),
            link: Link::Available,
            restore_time: None,
            has_shut_down: false,
            quality: None,
            place: match config.purpose.clone() {
                Purpose::Play => Place::Lobby,
                Purpose::Idle => Place::Idle,
                Purpose::Watch(subject) => {
                    Place::Watching(Watch { subject, is_confirmed: false, table: None })
                }
            },
            seeks: config.purpose == Purpose::Play,
            arrivals: 0,
            game_asked_for: None,
            lobby: Lobby::default(),
            last_game: None,
            recap: Recap::None,
            tournament: None,
            hosted: Hosted::default(),
            capabilities: Capabilities::default(),
            rating: None,
            top: TopTen::default(),
            note: None,
        }
    }

    /// The one at which the player has a seat.
    pub fn table(&self) -> Option<&Table> {
        match &self.place {
            Place::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.place {
            Place::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn watched_table(&self) -> Option<&Table> {
        if let Place::Watching(watch) = &self.place { watch.table.as_deref() } else { None }
    }

    /// The one that the player sits at or watches.
    pub fn shown_table(&self) -> Option<&Table> {
        self.table().or(self.watched_table())
    }

    fn shown_table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.place {
            Place::Table(table) => Some(table),
            Place::Watching(watch) => watch.table.as_deref_mut(),
            Place::Lobby | Place::Idle => None,
        }
    }

    /// Whether the server takes seeks, challenges and the like. A one-shot tournament's does not.
    pub fn has_lobby(&self) -> bool {
        self.capabilities.contains(Capabilities::LOBBY) && self.tournament.is_none()
    }

    /// Whether the server can list the tournaments that it hosts.
    pub fn has_tournaments(&self) -> bool {
        self.has_lobby() && self.capabilities.contains(Capabilities::HOSTED)
    }

    /// For showing a game whose points count for nothing.
    pub fn without_points(&self) -> Self {
        let mut model = self.clone();
        model.table_mut().into_iter().for_each(|table| table.points_change = None);
        if let Some(LastGame::Seen(table)) = &mut model.last_game {
            table.points_change = None;
        }
        model
    }

    /// Whether `name` is this player's. The server may have it in another letter case.
    pub fn is_me(&self, name: &str) -> bool {
        self.name.matches(name)
    }

    /// Whether the player is in a game that goes on.
    pub fn is_playing(&self) -> bool {
        self.table().is_some_and(Table::is_playing)
    }

    /// The room that the player is waiting or playing in. A game by challenge is public, even for
    /// someone who was in a room and will go back to it.
    pub fn current_room(&self) -> Option<&Name> {
        let mut seats = self.table().into_iter().flat_map(|table| &table.seats);
        let opponent = self.lobby.opponent_by_challenge.as_ref();
        let is_by_challenge = seats.any(|seat| Some(&seat.name) == opponent);
        self.room.as_ref().filter(|_| !is_by_challenge)
    }

    /// One-shot or hosted.
    pub fn is_in_tournament(&self) -> bool {
        self.tournament.is_some() || self.entry().is_some()
    }

    /// The player's part in a hosted tournament.
    pub fn entry(&self) -> Option<&Entry> {
        self.hosted.entry.as_ref()
    }

    /// The same, while the player sits at one of its tables.
    pub fn entry_at_table(&self) -> Option<&Entry> {
        let game = self.table()?.id;
        self.entry().filter(|entry| entry.round_of(game).is_some())
    }

    pub fn stage(&self) -> Option<Stage> {
        self.tournament.as_ref().map(|tournament| tournament.stage)
    }

    /// How the one-shot tournament ended for this player.
    pub fn verdict(&self) -> Option<Verdict> {
        self.tournament.as_ref()?.verdict
    }

    /// Whether the server has had its last word, a verdict or a refusal. Nothing changes after it,
    /// so whatever the table shows is no longer going on.
    pub fn has_ended(&self) -> bool {
        self.verdict().is_some() || self.link == Link::Refused
    }

    /// The table of the game that the player is playing now.
    pub fn game_in_progress(&self) -> Option<&Table> {
        self.table().filter(|table| table.is_playing() && !self.has_ended())
    }

    /// Set while the server is lost during a game that would outlive its restart.
    pub fn kept_game(&self) -> Option<Kept> {
        let restore_time = self.restore_time?;
        (self.link.is_unavailable() && self.is_playing())
            .then_some(Kept { restore_time, is_certain: self.has_shut_down })
    }

    /// Why the game is paused, if it is.
    pub fn pause(&self) -> Option<Pause> {
        let pause = self.shown_table()?.pause?;
        Some(if self.restore_time.is_some() { pause } else { Pause::Absence })
    }

    /// Whether `message`, coming now, tells of a game that the player is no longer at.
    pub(super) fn is_recap(&self, message: &ToClient) -> bool {
        self.recap.includes(message)
    }

    pub(super) fn auto_move_at(&self) -> Option<Time> {
        self.table()?.auto_move_at()
    }

    /// The `Go` for our move, if one is due.
    pub(super) fn call_for_move(&self, now: Time) -> Option<Event> {
        let table = self.table().filter(|table| table.awaits_my_move())?;
        Some(Event::Go(Go {
            id: table.id,
            game: Arc::new(table.game.clone()),
            time_left: table.clock.map(|clock| clock.left(now)),
            bank: table.my_bank(now),
            round_trip: self.quality.map(|quality| quality.round_trip).unwrap_or_default(),
        }))
    }

    /// Whether a refused move may be followed by another. Only a one-shot tournament gives no second
    /// try, and its tables are those without `auto_move`.
    pub(super) fn may_retry_move(&self, game: GameId, turn: u16) -> bool {
        self.table().is_some_and(|table| table.is_at(game, turn) && table.auto_move)
    }

    /// How much longer the server keeps our seat, if it has not heard us for `absent_for`.
    pub(super) fn resumable_for(&self, absent_for: Duration) -> Option<Duration> {
        let table = self.table().filter(|table| table.is_playing())?;
        Some(table.rejoin_time.saturating_sub(absent_for)).filter(|left| !left.is_zero())
    }

    /// Makes a move pending if it is legal here and now, and returns whether it is.
    pub(super) fn hold_move(&mut self, game: GameId, turn: u16, cell: Cell) -> bool {
        self.table_mut().is_some_and(|table| table.hold_move(game, turn, cell))
    }

    pub(super) fn set_room(&mut self, room: Option<Name>) {
        self.hosted.entry.take_if(|entry| Some(&entry.code) != room.as_ref());
        self.room = room;
    }

    pub(super) fn set_quality(&mut self, quality: Option<Quality>) {
        self.quality = quality;
    }

    /// `link` became so at `since`. The server's clock stops while it is stalled, so ours does too.
    pub(super) fn set_link(&mut self, since: Time, link: Link) {
        if link == Link::Refused && self.link.is_unavailable() {
            // The last measurement is of a connection that has since gone silent.
            self.quality = None;
        }
        self.link = link;
        if link == Link::Available {
            self.note.take_if(|note| note.topic == Topic::Connection);
        }
        for clock in self.shown_table_mut().into_iter().flat_map(Table::running_clocks) {
            match link {
                Link::Available => *clock = clock.restarted(since),
                Link::Unavailable { .. } => *clock = clock.stopped(since),
                Link::Refused => {}
            }
        }
    }

    /// A server that has restarted holds another one-shot tournament, if any.
    pub(super) fn handle_restart(&mut self) {
        self.tournament = self.tournament.take().map(|_| Tournament::default());
    }

    /// A server that shuts down holds no seat for the usual time, though it may keep the game.
    pub(super) fn handle_shutdown(&mut self) {
        self.has_shut_down = true;
        if let Some(table) = self.table_mut() {
            table.rejoin_time = Duration::ZERO;
        }
    }

    #[must_use]
    pub(super) fn show_news(&mut self, now: Time, topic: Topic, text: String) -> Event {
        self.note = Some(Note::new(now, topic, &text));
        Event::Note(text)
    }

    #[must_use]
    pub(super) fn show_error(
        &mut self,
        now: Time,
        topic: Topic,
        code: &'static str,
        text: String,
    ) -> Event {
        self.note = Some(Note::new(now, topic, &text));
        Event::Error { code, text }
    }

    #[must_use]
    pub(super) fn show_refusal(&mut self, now: Time, why: Refusal) -> Event {
        let topic = Topic::refusal(why, self.table());
        self.show_error(now, topic, why.word(), sentences::refusal(why).into())
    }

    pub(super) fn clear_note(&mut self) {
        self.note.take_if(|note| note.topic != Topic::Announcement);
    }

    pub(super) fn clear_note_about_chat(&mut self) {
        self.note.take_if(|note| note.topic.is_about_chat());
    }
}
