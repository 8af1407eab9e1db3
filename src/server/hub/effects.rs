//! Where each part's effects go.

use super::Hub;
use crate::{
    protocol::{Farewell, GameId},
    server::{
        challenges,
        event::Event,
        ids::PlayerId,
        lobby, one_shot, players,
        store::{ArchivedGame, Claim},
        table::{self, Action, Booking, GameRecord},
        wire::Notice,
    },
    time::Time,
};

impl Hub {
    /// Runs until no part has an effect left. Tables go first, so that a tournament hears of a foul
    /// and a result before it acts on either. Players go last, so that a round or a match
    /// that is already decided is seated before the next departure is looked at.
    pub(super) fn route_effects(&mut self, now: Time) {
        loop {
            if let Some(effect) = self.tables.poll_effect() {
                self.route_table_effect(now, effect);
            } else if let Some(effect) = self.one_shot.poll_effect() {
                self.route_one_shot_effect(now, effect);
            } else if let Some(effect) = self.hosted.poll_effect() {
                self.route_hosted_effect(now, effect);
            } else if let Some(effect) = self.challenges.poll_effect() {
                match effect {
                    challenges::Effect::Tell(player, news) => {
                        self.tell(player, Notice::Challenge(news))
                    }
                    challenges::Effect::Book(booking) => drop(self.move_to_new_table(now, booking)),
                }
            } else if let Some(effect) = self.lobby.poll_effect() {
                self.route_lobby_effect(now, effect);
            } else if let Some(effect) = self.players.poll_effect() {
                self.route_players_effect(now, effect);
            } else if let Some(effect) = self.admins.poll_effect() {
                self.route_admins_effect(effect);
            } else {
                break;
            }
        }
        if self.hosted.has_unstored_changes() || self.ladder.has_proposals() {
            self.journal.request_batch(now);
        }
        self.journal.gate(now, self.wire.drain_outputs());
    }

    fn route_table_effect(&mut self, now: Time, effect: table::Effect) {
        match effect {
            table::Effect::Fouled(player, mark, foul) => {
                self.one_shot.handle_foul(now, player, mark, foul)
            }
            table::Effect::Scored(player, score) => {
                self.lobby.handle_out_of_game(player);
                self.one_shot.handle_score(now, player, score);
                self.note_attendance(now, player);
            }
            table::Effect::LostSeat(player, why) => {
                self.players.handle_lost_seat(player, why);
                self.one_shot.handle_lost_seat(now, player);
            }
            table::Effect::Informed(game, mark) => self.journal.record_informed(now, game, mark),
            table::Effect::GameAborted(game, names) => {
                self.ladder.handle_game_over(now, &names);
                self.hosted.handle_game_aborted(now, game);
            }
            table::Effect::MissedEnd(player) => self.players.handle_missed_end(player),
            table::Effect::Vacated(player) => self.players.handle_unseated(player),
            table::Effect::GameOver(record) => self.route_result(now, record),
            table::Effect::Rematch(booking) => drop(self.open_table(now, booking)),
        }
    }

    fn route_result(&mut self, now: Time, record: GameRecord) {
        let scores = record.seats.iter().map(|(contestant, score)| (&contestant.name, *score));
        let changes = match record.rated {
            true => self.ladder.record(now, record.id, scores),
            false => {
                record.seats.iter().for_each(|(who, _)| self.ladder.keep(&who.name));
                vec![0; record.seats.len()]
            }
        };
        self.ladder.handle_game_over(now, record.seats.iter().map(|(who, _)| &who.name));
        self.journal.record_finished(now, ArchivedGame::new(&record, &changes));
        self.one_shot.handle_game_over(now, &record);
        self.hosted.handle_game_over(now, &record);
        self.events.push_back(Event::GameOver(record));
    }

    fn route_one_shot_effect(&mut self, now: Time, effect: one_shot::Effect) {
        match effect {
            one_shot::Effect::TooLate(player) => {
                self.players.turn_away(player, Farewell::SignupClosed)
            }
            one_shot::Effect::SignUp(players, news) => {
                players.into_iter().for_each(|player| self.tell(player, Notice::SignUp(news)));
            }
            one_shot::Effect::Round { player, number, has_bye } => {
                self.tell(player, Notice::Round { number, has_bye })
            }
            one_shot::Effect::Played(games) => self.events.push_back(Event::TournamentGames(games)),
            one_shot::Effect::Standings(player, rows) => self.tell(player, Notice::Standings(rows)),
            one_shot::Effect::Book(pairing, booking) => {
                let game = self.move_to_new_table(now, booking);
                self.one_shot.handle_table_opened(pairing, game);
            }
            one_shot::Effect::Verdict(player, verdict) => {
                self.tell(player, Notice::Verdict(verdict))
            }
            one_shot::Effect::Over(outcome) => {
                self.events.push_back(Event::TournamentOver(outcome))
            }
        }
    }

    fn route_lobby_effect(&mut self, now: Time, effect: lobby::Effect) {
        match effect {
            lobby::Effect::Waiting(player) => {
                self.tell(player, Notice::Waiting);
                self.note_waiting(player);
            }
            lobby::Effect::Matched(booking) => drop(self.open_table(now, booking)),
            lobby::Effect::RoomChanged { code, from, to } => {
                self.note_unused(|| Claim::Code(code.clone()));
                self.journal.record_room(now, code, from, to);
            }
            lobby::Effect::Displaced(player, why) => self.players.turn_away(player, why),
            lobby::Effect::Enter(player) => {
                self.one_shot.enter(now, player, self.players.name(player))
            }
            lobby::Effect::EnterHosted(player, id) => self.enter_tournament(now, player, id),
        }
    }

    fn route_players_effect(&mut self, now: Time, effect: players::Effect) {
        match effect {
            players::Effect::Close(connection, farewell) => self.wire.close(connection, farewell),
            players::Effect::Dismiss(to, why) if self.wire.explain_farewell(to, why) => {
                self.leavers.add(now, to.connection, why);
                self.close_overdue_leavers(now);
            }
            players::Effect::Dismiss(to, why) => self.wire.close(to.connection, Some(why)),
            players::Effect::Disconnected(player) => {
                self.tables.keep_undelivered_result(player);
                self.part_with(now, player, Action::Disconnect)
            }
            players::Effect::Quit(player) => {
                if let Some(id) = self.lobby.tournament_of(player) {
                    self.hosted.leave(now, id, self.players.name(player));
                }
                self.part_with(now, player, Action::Leave)
            }
            players::Effect::Forgotten(player, name) => {
                self.lobby.leave(player);
                self.note_unused(|| Claim::Name(name.folded().clone()));
            }
            players::Effect::LostSeat(player, why) => {
                let game = self.tables.missed_game(self.players.name(player)).cloned();
                self.tell(player, Notice::LostSeat(why, game));
                self.lobby.seek(player);
            }
        }
    }

    pub(super) fn close_overdue_leavers(&mut self, now: Time) {
        while let Some((connection, why)) = self.leavers.pop_due(now) {
            self.wire.close(connection, Some(why));
        }
    }

    pub(super) fn move_to_new_table(&mut self, now: Time, booking: Booking) -> GameId {
        booking.players.iter().for_each(|&player| self.stand_up(now, player));
        self.open_table(now, booking)
    }

    /// For a player whose connection has closed.
    fn part_with(&mut self, now: Time, player: PlayerId, action: Action) {
        self.lobby.handle_silent(player);
        self.challenges.handle_disconnected(player);
        self.watchers.stop(player);
        match action {
            Action::Leave => self.one_shot.handle_quit(now, player),
            _ => self.one_shot.handle_disconnected(now, player),
        }
        self.note_attendance(now, player);
        match self.tables.seat_of(player) {
            Some(_) => self.inform_table(now, player, action),
            None => self.players.handle_unseated(player),
        }
    }
}
