//! From a new connection to a player who knows where they stand.

use super::Hub;
use crate::{
    protocol::{ADMIN_TAG, DecodeError, Farewell, Message, ToServer},
    server::{
        event::ConnectionEvent,
        ids::{ConnectionId, PlayerId, SeatId},
        ladder::Registration,
        lobby::Seek,
        one_shot::Participation,
        players::Applicant,
        table::Action,
        wire::Notice,
    },
    time::Time,
};

impl Hub {
    pub(super) fn route_guest_event(
        &mut self,
        now: Time,
        connection: ConnectionId,
        event: ConnectionEvent,
    ) {
        match event {
            ConnectionEvent::Opened { key, origin } => {
                self.players.add_guest(now, connection, key, origin);
            }
            ConnectionEvent::Message(bytes) => match ToServer::decode(&bytes) {
                Ok(ToServer::SignIn(request)) => {
                    if let Some(mut applicant) =
                        self.players.take_applicant(now, connection, request)
                        && let Err(why) = self.sign_in(now, &mut applicant)
                    {
                        self.players.reject(now, &applicant, why);
                    }
                }
                Err(DecodeError::UnknownTag(ADMIN_TAG)) => {
                    self.admit_admin(now, connection, &bytes)
                }
                Err(DecodeError::UnknownTag(_)) => {}
                Ok(_) | Err(DecodeError::Malformed) => self.players.reject_guest(connection),
            },
            ConnectionEvent::Delivered => {
                if let Some(why) = self.leavers.remove(connection) {
                    self.wire.close(connection, Some(why));
                }
            }
            ConnectionEvent::Closed(_) => self.players.remove_guest(connection),
            _ => {}
        }
    }

    /// Every part that can refuse is asked before anything changes.
    fn sign_in(&mut self, now: Time, applicant: &mut Applicant) -> Result<(), Farewell> {
        let is_renamed = self.apply_new_name(applicant);
        let registration = self.look_up(now, applicant);
        self.moderation.check_sign_in(&applicant.name, applicant.key())?;
        let takes_newcomers = self.one_shot.admits(&applicant.name);
        let known = self.players.check_admission(now, applicant, registration, takes_newcomers)?;
        let seat = known.and_then(|id| self.tables.seat_to_resume(id, applicant.is_reconnecting));
        let seek = Seek { wish: applicant.wish, room: applicant.room.as_deref(), tournament: None };
        let seek = self.resolve_seek(seek, &applicant.name);
        let reservation = match (known, seat) {
            (Some(player), Some(_)) => self.lobby.reserve_for_seated(seek.ok(), player),
            _ => self.lobby.reserve(seek?, known)?,
        };
        // The table hears of it between the old connection and the new. So the others are told, and
        // the new client gets only a snapshot, in which the game has resumed.
        if let Some(player) = known {
            self.players.evict(player, applicant);
            self.one_shot.handle_backlog(now, player, false);
            self.challenges.handle_disconnected(player);
            self.watchers.stop(player);
            self.tables.keep_undelivered_result(player);
            self.inform_table(
                now,
                player,
                if seat.is_some() { Action::Return } else { Action::Leave },
            );
        }
        let player = self.players.connect(applicant);
        self.one_shot.handle_signed_in(player, &applicant.name);
        if seat.is_some() {
            self.one_shot.handle_return(now, player);
        }
        self.ladder.handle_signed_in(now, &applicant.name);
        self.join_pool(now, player, reservation);
        self.welcome(now, player, seat, applicant.wants_a_game);
        if self.sharing.is_some() {
            // A server that has been replaced, and has yet to find out, must not welcome anybody.
            self.journal.request_batch(now);
        }
        if is_renamed {
            self.tell(player, Notice::Renamed(applicant.name.clone()));
        }
        Ok(())
    }

    /// Gives the applicant's name the form that the ladder has it in, and says whose it is.
    pub(super) fn look_up(&mut self, now: Time, applicant: &mut Applicant) -> Registration {
        applicant.name = self.ladder.identify(&applicant.name, Some(applicant.key()));
        let is_signed_in = |folded: &str| self.players.by_name(folded).is_some();
        for removed in self.ladder.make_room_for(now, &applicant.name, is_signed_in) {
            // Whoever takes that name next is somebody else.
            self.tables.take_missed_game(removed.folded());
        }
        self.ladder.registration(&applicant.name, applicant.key())
    }

    fn welcome(&mut self, now: Time, player: PlayerId, seat: Option<SeatId>, wants_a_game: bool) {
        let missed = self.tables.missed_game(self.players.name(player)).cloned();
        let at_table = seat.map(|seat| (self.tables.table(seat.table), seat.mark));
        let variant =
            at_table.map_or(self.lobby.variant_for(player), |(table, _)| table.game().variant());
        let known_game = at_table.or(missed.as_ref().map(|game| (&*game.table, game.mark)));
        let instance = known_game.map(|(table, mark)| table.seat(mark).contestant.instance);
        let instance = self.players.choose_instance(player, instance);
        let has_tournament =
            self.one_shot.has_tournament() || self.lobby.tournament_of(player).is_some();
        let is_seated = seat.is_some();
        self.tell(player, Notice::Welcome { instance, has_tournament, is_seated, variant });
        let rating = self.ladder.rating(self.players.name(player).folded());
        self.tell(player, Notice::Rating(rating, None));
        if self.journal.is_recording() {
            self.tell(player, Notice::Keeping(self.restore_time));
        }
        let wants_a_game = wants_a_game || self.tournament_entered(player).is_some();
        if let Some(seat) = seat {
            // A result is kept until its snapshot is acknowledged, since the server may crash first.
            if !self.tables.has_undelivered_result(player) {
                self.tables.take_missed_game(self.players.name(player).folded());
            }
            self.ladder.claim(self.players.name(player), self.players.key(player));
            self.send_snapshot(now, player, seat);
            if let Some(id) = self.lobby.tournament_of(player).filter(|_| wants_a_game) {
                self.enter_tournament(now, player, id);
            }
            return;
        }
        if let Some(game) = missed {
            self.tell(player, Notice::Missed(game));
        }
        match self.one_shot.participation(player) {
            Participation::Finished(verdict) => self.tell(player, Notice::Verdict(verdict)),
            Participation::NotEntered if !wants_a_game => {}
            Participation::NotEntered | Participation::StillIn => self.lobby.seek(player),
        }
    }
}
