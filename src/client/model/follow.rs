//! How the model follows the server's messages, and moves the player from place to place.

use std::collections::VecDeque;

use super::{
    Contradiction, Entry, Hosted, LastGame, Lobby, Model, Pairing, Place, Rating, Recap, Table,
    Topic, Tournament, Watch,
};
use crate::{
    client::{
        event::{Event, Leader},
        sentences,
    },
    game::Variant,
    protocol::{
        Abort, Assignment, Capabilities, GameId, Name, Refusal, Subject, ToClient, ToServer,
        TournamentStatus, printable,
    },
    time::{Time, ms},
};

impl Model {
    /// Follows one message from the server.
    pub(in crate::client) fn apply(
        &mut self,
        now: Time,
        message: &ToClient,
        events: &mut VecDeque<Event>,
    ) -> Result<(), Contradiction> {
        if self.is_recap(message) {
            return self.recap.apply(now, message, events);
        }
        match *message {
            ToClient::Welcome { capabilities, tournament, seated, variant, .. } => {
                self.capabilities = Capabilities(capabilities);
                self.lobby.handle_new_connection(events);
                self.hosted.handle_new_connection();
                self.handle_welcome(variant, tournament, seated);
            }
            ToClient::Rating { points, rank, after } => {
                self.rating = Some(Rating { points, rank });
                if let Some((game, change)) = after {
                    self.set_points_change(game, change);
                }
                events.push_back(Event::Rating { points, rank });
            }
            ToClient::Keeping { restore_ms } => self.restore_time = Some(ms(restore_ms.into())),
            ToClient::Waiting => {
                self.arrive_at(Place::Lobby);
                self.lobby.opponent_by_challenge = None;
                self.hosted.entry.iter_mut().for_each(Entry::handle_waiting);
                events.push_back(Event::Waiting);
            }
            ToClient::Seeking { variant } => self.variant = variant,
            ToClient::Idle => {
                self.seeks = false;
                self.move_to(Place::Idle);
                events.push_back(Event::Idle);
            }
            ToClient::Following { ref name } => {
                let subject = Subject::Player(printable(name));
                self.arrive_at(Place::Watching(Watch { subject, is_confirmed: true, table: None }));
                events.push_back(Event::Following(printable(name)));
            }
            ToClient::Watching { id, variant } => {
                self.watch(id, variant);
                events.push_back(Event::Game { id, variant });
            }
            ToClient::Game { id, variant, you, auto_move, rejoin_ms } => {
                let rejoin_time = ms(rejoin_ms.into());
                self.sit_at(Table { auto_move, rejoin_time, ..Table::new(id, variant, you) })?;
                events.push_back(Event::Game { id, variant });
            }
            ToClient::Recap => self.recap = Recap::Announced,
            ToClient::Aborted { why } if self.watched_table().is_some() => {
                self.abort_watched_game(now);
                events.push_back(Event::Aborted(why));
            }
            ToClient::Aborted { why } => {
                self.recap = Recap::Told(now);
                events.push_back(self.abort_game(why));
            }
            ToClient::MoveRefused { game, turn, why } => {
                if let Some(table) = self.table_mut() {
                    table.handle_move_refused(game, turn, why);
                }
                events.push_back(self.show_refusal(now, why));
            }
            ToClient::Refused { why } => events.push_back(self.handle_refusal(now, why)),
            ToClient::TopRow { rank, points, ref name } => {
                let leader = Leader { rank, points, name: printable(name) };
                self.top.add_row(leader.clone());
                events.push_back(Event::TopRow(leader));
            }
            ToClient::TopEnd => {
                self.top.end_list();
                if let Some(Rating { points, rank }) = &mut self.rating {
                    *rank = self.top.corrected_rank(*points, *rank);
                }
                events.push_back(Event::TopEnd);
            }
            ToClient::SignUp { .. }
            | ToClient::Round { .. }
            | ToClient::Bye
            | ToClient::Standing { .. }
            | ToClient::Tournament { .. } => self.follow_tournament(now, message, events),
            ToClient::Entered { ref status, ref assignment } => {
                self.enter(now, status, assignment, events)?;
            }
            ToClient::Withdrawn => self.leave_hosted_tournament(),
            _ if Hosted::is_concerned_by(message) => self.hosted.apply(now, message, events),
            ToClient::Note { ref text } => events.push_back(self.handle_note(now, printable(text))),
            ToClient::Renamed { ref name } => events.extend(self.take_new_name(now, name)),
            ToClient::Synced => {}
            _ if Lobby::is_concerned_by(message) => {
                self.lobby.apply(now, message, events)?;
                self.note_challenge(now, message);
            }
            _ => self.shown_table_mut().ok_or(Contradiction)?.apply(now, message, events)?,
        }
        if let (ToClient::Over { .. }, Place::Table(table)) = (message, &self.place) {
            self.hosted.entry.iter_mut().for_each(|entry| entry.handle_game_over(table.id));
        }
        if self.note.as_ref().is_some_and(|note| !note.topic.holds_at(self.table())) {
            self.note = None;
        }
        Ok(())
    }

    fn handle_welcome(&mut self, variant: Variant, has_tournament: bool, seated: bool) {
        self.variant = variant;
        self.restore_time = None;
        self.has_shut_down = false;
        // A reconnect leaves the player in the round that they were in.
        let may_be_one_shot = has_tournament && self.entry().is_none();
        self.tournament = may_be_one_shot.then(|| self.tournament.take().unwrap_or_default());
        self.tournament.iter_mut().for_each(Tournament::discard_partial_standings);
        self.top.discard_partial_list();
        self.recap = Recap::None;
        self.note.take_if(|note| note.topic == Topic::Connection);
        match &mut self.place {
            _ if seated => {}
            // The board stays up while the session asks for it again.
            Place::Watching(watch) => watch.is_confirmed = watch.is_finished(),
            _ => self.move_to(self.place_with_no_game()),
        }
    }

    /// Follows a message that both kinds of tournament send.
    fn follow_tournament(&mut self, now: Time, message: &ToClient, events: &mut VecDeque<Event>) {
        match (&mut self.hosted.entry, message) {
            (None, _) => self.tournament.get_or_insert_default().apply(now, message, events),
            // The `Entered` that follows these two says the same to a screen, and more.
            (Some(_), &ToClient::Round { number }) => events.push_back(Event::Round(number)),
            (Some(_), ToClient::Bye) => events.push_back(Event::Bye),
            (Some(entry), &ToClient::Tournament { verdict }) => {
                entry.conclude(&self.name, verdict, events);
            }
            (Some(_), _) => {}
        }
    }

    fn enter(
        &mut self,
        now: Time,
        status: &TournamentStatus,
        assignment: &Assignment,
        events: &mut VecDeque<Event>,
    ) -> Result<(), Contradiction> {
        // A round may begin while the player is still in a casual game.
        let is_at =
            |table: &Table, name: &str| table.seats.iter().any(|seat| seat.name == printable(name));
        let is_the_pairing = |table: &&Table| {
            table.result.is_none() && assignment.opponents.iter().all(|name| is_at(table, name))
        };
        let game = self.table().filter(is_the_pairing).map(|table| table.id);
        let entry = self.hosted.enter(now, status, assignment, events)?;
        game.into_iter().for_each(|game| entry.handle_seated(game));
        self.room = Some(entry.code.clone());
        self.variant = status.variant;
        self.tournament = None;
        Ok(())
    }

    pub(in crate::client) fn leave_hosted_tournament(&mut self) {
        self.set_room(None);
        self.seeks = false;
        if matches!(self.place, Place::Lobby) {
            self.move_to(Place::Idle);
        }
    }

    fn place_with_no_game(&self) -> Place {
        if self.seeks { Place::Lobby } else { Place::Idle }
    }

    /// Each reconnect signs in under the old name and is told again, which is no news.
    fn take_new_name(&mut self, now: Time, name: &str) -> Option<Event> {
        // Not parsed, since a server with a later Unicode may allow what would be refused here.
        let shown = printable(name);
        let name = Name::from_stored(shown.as_str().into(), Name::fold(&shown).into());
        let old = std::mem::replace(&mut self.name, name);
        let text = sentences::renamed(&self.name);
        (*shown != **old.shown()).then(|| self.show_news(now, Topic::Announcement, text))
    }

    fn handle_note(&mut self, now: Time, text: String) -> Event {
        if !self.recap.awaits_result(now) {
            return self.show_news(now, Topic::Announcement, text);
        }
        self.recap = Recap::None;
        self.last_game = Some(LastGame::Missed(text.clone()));
        Event::Note(text)
    }

    /// A snapshot of the game that we were in replaces all but what the server does not repeat.
    fn sit_at(&mut self, mut table: Table) -> Result<(), Contradiction> {
        if let Some(earlier) = self.table().filter(|earlier| earlier.id == table.id) {
            table.pending = earlier.pending;
            table.points_change = earlier.points_change;
            self.place = Place::Lobby;
        }
        table.check_seat(table.you)?;
        // `Welcome` does not say which kind of tournament it means. A one-shot one never has
        // `auto_move`, so this is a hosted one, which a player who resumes a casual game has yet to enter.
        self.tournament.take_if(|_| table.auto_move);
        if let Some(tournament) = &mut self.tournament {
            tournament.set_pairing(Pairing::Seated);
            table.has_vague_forfeits = !self.capabilities.contains(Capabilities::DETAILS);
        }
        self.hosted.entry.iter_mut().for_each(|entry| entry.handle_seated(table.id));
        self.note.take_if(|note| note.topic == Topic::Challenge);
        self.arrivals = self.arrivals.wrapping_add(1);
        self.move_to(Place::Table(Box::new(table)));
        Ok(())
    }

    fn move_to(&mut self, place: Place) {
        self.recap = Recap::None;
        if let Place::Table(left) = std::mem::replace(&mut self.place, place) {
            // With no result to keep, an older game's must not pass for this one's.
            self.last_game = (!left.is_playing()).then_some(LastGame::Seen(left));
        }
    }

    /// The points for a game are stored first, so they may arrive during the next.
    fn set_points_change(&mut self, game: GameId, change: i32) {
        let table = match (&mut self.place, &mut self.last_game) {
            (Place::Table(table), _) | (_, Some(LastGame::Seen(table))) if table.id == game => {
                table
            }
            _ => return,
        };
        table.points_change.get_or_insert(change);
    }

    #[must_use]
    pub(in crate::client) fn abort_game(&mut self, why: Abort) -> Event {
        // A game from before this run may be reported while the player is asking to watch another.
        if !matches!(self.place, Place::Watching(_)) {
            self.place = self.place_with_no_game();
        }
        self.last_game = Some(LastGame::Missed(sentences::abort(why).into()));
        Event::Aborted(why)
    }

    /// `request` is on its way to the server.
    pub(in crate::client) fn handle_request(&mut self, request: &ToServer) {
        self.lobby.handle_request(request);
        self.hosted.handle_request(request);
        match *request {
            ToServer::Watch { subject: Subject::Game(game), .. } | ToServer::Fetch { game, .. } => {
                self.game_asked_for = Some(game)
            }
            ToServer::Sync => {}
            _ => self.game_asked_for = None,
        }
    }

    /// The watch that a sign-in asked for is not to be had.
    pub(in crate::client) fn drop_unconfirmed_watch(&mut self) {
        if matches!(self.place, Place::Watching(Watch { is_confirmed: false, .. })) {
            self.place = Place::Idle;
        }
    }

    fn handle_refusal(&mut self, now: Time, why: Refusal) -> Event {
        self.drop_unconfirmed_watch();
        self.hosted.viewed.take_if(|_| why == Refusal::NoTournament);
        if why == Refusal::NoGame && self.game_asked_for.take().is_some() {
            return self.show_error(
                now,
                Topic::General,
                why.word(),
                sentences::NO_SUCH_GAME.into(),
            );
        }
        self.show_refusal(now, why)
    }

    /// The player has come to a place that they asked for.
    fn arrive_at(&mut self, place: Place) {
        self.seeks = matches!(place, Place::Lobby);
        self.arrivals = self.arrivals.wrapping_add(1);
        self.move_to(place);
    }

    /// A game that was not asked for by its id is the next one of the player who is followed.
    fn watch(&mut self, id: GameId, variant: Variant) {
        let table = Some(Box::new(Table::watched(id, variant)));
        match &mut self.place {
            Place::Watching(watch @ Watch { subject: Subject::Player(_), .. })
                if self.game_asked_for != Some(id) =>
            {
                watch.table = table
            }
            _ => {
                let watch = Watch { subject: Subject::Game(id), is_confirmed: true, table };
                self.arrive_at(Place::Watching(watch));
            }
        }
        self.game_asked_for.take_if(|asked_for| *asked_for == id);
    }

    fn abort_watched_game(&mut self, now: Time) {
        match &mut self.place {
            Place::Watching(Watch { subject: Subject::Player(_), table, .. }) => *table = None,
            place => *place = Place::Idle,
        }
        let _ = self.show_news(now, Topic::General, sentences::WATCHED_GAME_ABORTED.into());
    }

    /// For a screen. A line has already said as much, so there is no event.
    fn note_challenge(&mut self, now: Time, message: &ToClient) {
        let text = match *message {
            ToClient::Challenge { ref name, is_yours: false, .. } if self.is_playing() => {
                Some(format!("After this game, answer the challenge from {}.", printable(name)))
            }
            ToClient::Challenge { .. } => return self.clear_note(),
            ToClient::ChallengeOver { ref name, is_yours, how } if !self.is_playing() => {
                sentences::challenge_over(&printable(name), is_yours, how)
            }
            _ => None,
        };
        if let Some(text) = text {
            let _ = self.show_news(now, Topic::Challenge, text);
        }
    }
}
