//! What the player knows of the server's hosted tournaments, and of their own part in one.

use std::{collections::VecDeque, sync::Arc};

use super::{Contradiction, listing::Listing};
use crate::{
    client::{event::Event, sentences},
    protocol::{
        Assignment, GameId, Name, Part, Stage, StandingRow, ToClient, ToServer, TournamentFormat,
        TournamentStatus, Verdict, printable,
    },
    time::{Time, ms},
};

/// More than fit in the 24 KiB at which a server ends a list.
const MAX_ROWS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Hosted {
    pub list: Listing<TournamentStatus>,
    /// The standings that the player last asked for.
    pub viewed: Option<Standings>,
    /// The tournament that the player has entered. It stays after the verdict, until they leave.
    pub entry: Option<Entry>,
    /// Only the message after the last row says whose standings these are.
    arriving: Vec<StandingRow>,
}

/// How one tournament stands.
#[derive(Clone, Debug)]
pub struct Standings {
    pub status: TournamentStatus,
    /// It means nothing outside a break.
    pub break_ends_at: Time,
    /// Best first, and perhaps not all. Shared, since a screen gets a copy after every packet.
    pub rows: Arc<[StandingRow]>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub code: Name,
    pub standings: Standings,
    pub assignment: Assignment,
    pub verdict: Option<Verdict>,
    /// The player's latest game in it, and that game's round. A game by challenge is not one.
    latest_game: Option<(GameId, u32)>,
    /// Whether its line has been printed since the last `WAITING`.
    is_announced: bool,
}

impl Standings {
    fn new(now: Time, status: &TournamentStatus, rows: Arc<[StandingRow]>) -> Self {
        let break_ends_at = now + ms(status.break_ms.into());
        Self { status: made_printable(status), break_ends_at, rows }
    }

    pub fn has_ended(&self) -> bool {
        self.status.stage.has_ended()
    }

    pub fn row_of(&self, name: &Name) -> Option<&StandingRow> {
        self.rows.iter().find(|row| name.matches(&row.name))
    }

    /// As in `You finished joint 3rd of 24`; `None` until the tournament has been played out.
    pub fn final_place(&self, name: &Name) -> Option<String> {
        let place = self.row_of(name).filter(|_| self.status.stage == Stage::Finished)?.place;
        let is_shared = self.rows.iter().filter(|row| row.place == place).count() > 1;
        Some(sentences::final_place(place, is_shared, self.status.entrants))
    }
}

impl Entry {
    /// Whether the player may yet be given a game in it.
    pub fn is_still_in(&self) -> bool {
        self.verdict.is_none() && self.assignment.part != Part::Out && !self.standings.has_ended()
    }

    /// Whether it has begun, and the player is still in.
    pub fn is_competing(&self) -> bool {
        self.is_still_in() && self.standings.status.stage != Stage::SignUp
    }

    /// `None` unless `game` is the player's latest in this tournament.
    pub fn round_of(&self, game: GameId) -> Option<u32> {
        self.latest_game.filter(|&(latest, _)| latest == game).map(|(_, round)| round)
    }

    /// The player is playing `game`. When a round begins this is known after the assignment, and
    /// after a reconnect before it.
    pub(super) fn handle_seated(&mut self, game: GameId) {
        let is_paired = matches!(self.assignment.part, Part::Playing | Part::Played);
        if is_paired && self.is_competing() && self.round_of(game).is_none() {
            self.latest_game = Some((game, self.standings.status.round));
        }
    }

    /// Marks the round as played at once, since the next `Entered` may take a second. That one sets
    /// `Playing` again if the pair has another game.
    pub(super) fn handle_game_over(&mut self, game: GameId) {
        let is_of_this_round = self.round_of(game) == Some(self.standings.status.round);
        if is_of_this_round && self.assignment.part == Part::Playing {
            self.assignment.part = Part::Played;
        }
    }

    pub(super) fn handle_waiting(&mut self) {
        self.is_announced = false;
    }

    /// A screen shows the final standings, and the line protocol gets the player's place in a note.
    pub(super) fn conclude(&mut self, name: &Name, verdict: Verdict, events: &mut VecDeque<Event>) {
        self.verdict = Some(verdict);
        events.extend(self.standings.final_place(name).map(|place| Event::Note(place + ".")));
        events.push_back(Event::Tournament(verdict));
    }
}

impl Hosted {
    /// Whether `message` is one that [`Self::apply`] follows.
    pub(super) fn is_concerned_by(message: &ToClient) -> bool {
        use ToClient::*;
        matches!(
            message,
            Tournaments { .. } | TournamentsEnd | Standings { .. } | StandingsEnd { .. }
        )
    }

    pub(super) fn apply(&mut self, now: Time, message: &ToClient, events: &mut VecDeque<Event>) {
        match message {
            ToClient::Tournaments { rows } => {
                rows.iter().for_each(|status| self.list.add_row(made_printable(status)));
            }
            ToClient::TournamentsEnd => self.list.end_list(0),
            ToClient::Standings { rows } => {
                let room = MAX_ROWS - self.arriving.len();
                let clean = |row: &StandingRow| StandingRow { name: printable(&row.name), ..*row };
                self.arriving.extend(rows.iter().take(room).map(clean));
            }
            ToClient::StandingsEnd { was_asked, status } => {
                self.end_standings(now, *was_asked, status.as_ref(), events);
            }
            _ => {}
        }
    }

    /// Follows an `Entered`, and returns the entry that it describes.
    pub(super) fn enter(
        &mut self,
        now: Time,
        status: &TournamentStatus,
        assignment: &Assignment,
        events: &mut VecDeque<Event>,
    ) -> Result<&mut Entry, Contradiction> {
        let earlier = self.entry.take();
        // One that has ended becomes `CODE.1` when its code is used again, which may be too long.
        let known_code = earlier.as_ref().map(|earlier| earlier.code.clone());
        let code = status.code.parse().ok().or(known_code).ok_or(Contradiction)?;
        let rows = earlier.as_ref().map(|earlier| earlier.standings.rows.clone());
        let opponents = assignment.opponents.iter().map(|name| printable(name)).collect();
        let mut entry = Entry {
            code,
            standings: Standings::new(now, status, rows.unwrap_or_default()),
            assignment: Assignment { part: assignment.part, opponents },
            verdict: None,
            latest_game: earlier.as_ref().and_then(|earlier| earlier.latest_game),
            is_announced: true,
        };
        // A host may use a code again, and the old verdict must not hang over the new tournament.
        if !entry.is_still_in() {
            entry.verdict = earlier.as_ref().and_then(|earlier| earlier.verdict);
        }
        // News comes after every game. A line for each would bury a person who reads them.
        let gist = |of: &TournamentStatus| (of.stage, of.round, of.rounds, of.entrants);
        let is_known = |old: Entry| old.is_announced && gist(&old.standings.status) == gist(status);
        if !earlier.is_some_and(is_known) {
            events.push_back(Event::Entered(entry.standings.status.clone()));
        }
        Ok(self.entry.insert(entry))
    }

    /// `request` is on its way to the server.
    pub(super) fn handle_request(&mut self, request: &ToServer) {
        match request {
            ToServer::Tournaments => self.list.expire(),
            ToServer::Standings { .. } => self.viewed = None,
            _ => {}
        }
    }

    /// Forgets lists that a lost connection cut short.
    pub(super) fn handle_new_connection(&mut self) {
        self.list.discard_partial_list();
        self.arriving.clear();
    }

    fn end_standings(
        &mut self,
        now: Time,
        was_asked: bool,
        status: Option<&TournamentStatus>,
        events: &mut VecDeque<Event>,
    ) {
        let rows: Arc<[StandingRow]> = std::mem::take(&mut self.arriving).into();
        if was_asked {
            events.extend(standing_events(&rows, status));
            self.viewed = status.map(|status| Standings::new(now, status, rows));
        } else if let Some(entry) = &mut self.entry {
            entry.standings.rows = rows;
        }
    }
}

fn standing_events(
    rows: &[StandingRow],
    status: Option<&TournamentStatus>,
) -> impl Iterator<Item = Event> {
    let is_swiss = match status {
        Some(status) => status.format == TournamentFormat::Swiss,
        // A one-shot tournament does not name its format, but only a Swiss has a Buchholz score.
        None => rows.iter().any(|row| row.buchholz > 0),
    };
    let event = move |row: &StandingRow| Event::AskedStanding {
        place: row.place,
        points: row.points,
        tiebreak: if is_swiss { row.buchholz } else { row.sonneborn_berger },
        name: row.name.clone(),
    };
    rows.iter().map(event).chain([Event::StandingEnd])
}

fn made_printable(status: &TournamentStatus) -> TournamentStatus {
    TournamentStatus { code: printable(&status.code), ..*status }
}
