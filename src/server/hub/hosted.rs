//! Where a host's commands about tournaments go, and the requests and effects of `spec/hosted.md`.

use super::Hub;
use crate::{
    protocol::{
        EntrantGame, Farewell, LIST_ROWS, Name, Refusal, StandingRow, ToServer, TournamentSettings,
        TournamentStatus,
    },
    server::{
        hosted::{Attendee, Effect, HostedError, RollCall},
        ids::{PlayerId, TournamentId},
        lobby::{Reservation, Seek},
        store::Query,
        wire::{self, List, Notice},
    },
    time::Time,
};

impl Hub {
    /// Opens a tournament for sign-up. Players enter it by giving `code` as their room.
    pub fn create_tournament(
        &mut self,
        now: Time,
        code: &str,
        settings: TournamentSettings,
    ) -> Result<(), HostedError> {
        let code: Name = code.parse()?;
        if self.one_shot.has_tournament() {
            return Err(HostedError::OneShot);
        } else if self.lobby.has_room(code.folded()) {
            return Err(HostedError::CodeIsARoom(code));
        }
        self.hosted.create(now, code, settings)?;
        self.route_effects(now);
        Ok(())
    }

    pub fn start_tournament(&mut self, now: Time, code: &str) -> Result<(), HostedError> {
        self.hosted.start(now, code)?;
        self.advance_tournaments(now);
        Ok(())
    }

    pub fn cancel_tournament(&mut self, now: Time, code: &str) -> Result<(), HostedError> {
        self.hosted.cancel(now, code)?;
        self.advance_tournaments(now);
        Ok(())
    }

    /// Those that have not ended, oldest first, and then the others, newest first.
    pub fn tournament_statuses(&self, now: Time) -> Vec<TournamentStatus> {
        self.hosted.statuses(now).collect()
    }

    pub fn tournament_standings(
        &self,
        now: Time,
        code: &str,
    ) -> Result<(TournamentStatus, Vec<StandingRow>), HostedError> {
        let id = self.hosted.named(code)?;
        Ok(self.hosted.standings(now, id, &self.call_roll(id)).expect("it has just been found"))
    }

    /// One entrant's row of the crosstable. `name` is as the standings show it.
    pub fn tournament_results(&self, code: &str, name: &str) -> Vec<EntrantGame> {
        self.hosted.named(code).map_or_else(|_| Vec::new(), |id| self.hosted.results(id, name))
    }

    /// See [`Query::without_codes`].
    pub fn without_public_codes(&self, query: Query) -> Query {
        query.without_codes(|code| self.hosted.has_code(code))
    }

    /// One at a time, so that each roll call is true when its games are seated.
    pub(super) fn advance_tournaments(&mut self, now: Time) {
        self.route_effects(now);
        while let Some(id) = self.hosted.poll_due(now) {
            self.hosted.advance(now, id, &self.call_roll(id));
            self.route_effects(now);
        }
    }

    pub(super) fn route_hosted_request(
        &mut self,
        now: Time,
        player: PlayerId,
        request: ToServer,
    ) -> Result<(), Refusal> {
        wire::check_has_hosted(self.players.capabilities(player))?;
        self.players.check_request(now, player)?;
        match request {
            ToServer::Tournaments => {
                self.check_list(now, player)?;
                let rows = self.gather_tournaments(now, LIST_ROWS);
                self.send_list(now, player, List::Tournaments(rows));
                Ok(())
            }
            ToServer::Standings { code } => self.send_standings(now, player, code),
            ToServer::Withdraw => {
                self.check_is_free(player)?;
                self.lobby.tournament_of(player).ok_or(Refusal::NoTournament)?;
                self.withdraw(now, player);
                self.idle(now, player)
            }
            _ => Err(Refusal::Unsupported),
        }
    }

    pub(super) fn route_hosted_effect(&mut self, now: Time, effect: Effect) {
        match effect {
            Effect::Book { tournament, fixture, booking } => {
                let game = self.move_to_new_table(now, booking);
                self.hosted.handle_table_opened(now, tournament, fixture, game);
            }
            Effect::Round { player, number, has_bye } => {
                self.tell(player, Notice::HostedRound { number, has_bye })
            }
            Effect::Assigned(player, status, assignment) => {
                self.tell(player, Notice::Assigned(status, assignment))
            }
            Effect::News(player, news) => self.tell(player, Notice::News(news)),
            Effect::Verdict(player, news, verdict) => {
                self.tell(player, Notice::HostedVerdict(news, verdict))
            }
        }
    }

    /// Says which tournament a seek's room is, if it is one that would let `name` in.
    pub(super) fn resolve_seek<'a>(
        &self,
        seek: Seek<'a>,
        name: &Name,
    ) -> Result<Seek<'a>, Farewell> {
        let Some(id) = seek.room.and_then(|code| self.hosted.named(code).ok()) else {
            return Ok(seek);
        };
        self.hosted.check_entry(id, name)?;
        Ok(Seek { tournament: self.hosted.variant(id).map(|variant| (id, variant)), ..seek })
    }

    /// Moves a player to the pool that was reserved. Returns whether they left a tournament for it.
    pub(super) fn join_pool(&mut self, now: Time, player: PlayerId, place: Reservation) -> bool {
        let before = self.lobby.tournament_of(player);
        self.lobby.join(player, place);
        let left = before.filter(|&id| self.lobby.tournament_of(player) != Some(id));
        left.inspect(|&id| self.hosted.leave(now, id, self.players.name(player))).is_some()
    }

    /// For a player who has asked for a game in a tournament's pool.
    pub(super) fn enter_tournament(&mut self, now: Time, player: PlayerId, id: TournamentId) {
        let name = self.players.name(player);
        match self.hosted.enter(now, id, name) {
            Ok(()) => {
                // Or somebody else could take their place in the standings while they are away.
                self.ladder.claim(name, self.players.key(player));
                self.ladder.keep(name);
                self.hosted.greet(now, id, player, &self.call_roll(id));
            }
            Err(why) => self.players.turn_away(player, why),
        }
    }

    /// The tournament that the player has as their room, and has entered.
    pub(super) fn tournament_entered(&self, player: PlayerId) -> Option<TournamentId> {
        let id = self.lobby.tournament_of(player)?;
        self.hosted.has_entrant(id, self.players.name(player)).then_some(id)
    }

    /// Call it whenever [`Self::call_roll`] might find this player otherwise than before.
    pub(super) fn note_attendance(&mut self, now: Time, player: PlayerId) {
        if let Some(id) = self.lobby.tournament_of(player) {
            self.hosted.handle_attendance_changed(now, id);
        }
    }

    /// To idle is to stop waiting, which before a tournament's start means to leave it.
    pub(super) fn withdraw_if_only_waiting(&mut self, now: Time, player: PlayerId) {
        let is_occupied =
            self.tables.seat_of(player).is_some() || self.watchers.is_watching(player);
        if !is_occupied
            && self.tournament_entered(player).is_some_and(|id| self.hosted.is_in_sign_up(id))
        {
            self.withdraw(now, player);
        }
    }

    /// A challenge would make them absent from their next round.
    pub(super) fn check_not_in_tournament(&self, player: PlayerId) -> Result<(), Refusal> {
        let may_call = |id| self.hosted.may_call_on(id, self.players.name(player));
        if self.lobby.tournament_of(player).is_some_and(may_call) {
            return Err(Refusal::InGame);
        }
        Ok(())
    }

    pub(super) fn withdraw(&mut self, now: Time, player: PlayerId) {
        let place = self.lobby.reserve(Seek::default(), Some(player));
        self.join_pool(now, player, place.expect("the open pool takes anyone"));
        self.tell(player, Notice::Withdrawn);
    }

    fn send_standings(
        &mut self,
        now: Time,
        player: PlayerId,
        code: Option<String>,
    ) -> Result<(), Refusal> {
        self.check_list(now, player)?;
        let of = |id| self.hosted.standings(now, id, &self.call_roll(id));
        let hosted = |(status, rows)| List::Standings(rows, Some(status));
        let list = match (code, self.lobby.tournament_of(player)) {
            (Some(code), _) => self.gather_standings(now, &code).map(hosted),
            (None, Some(id)) => of(id).map(hosted),
            (None, None) => self.one_shot.standings().map(|rows| List::Standings(rows, None)),
        };
        self.send_list(now, player, list.ok_or(Refusal::NoTournament)?);
        Ok(())
    }

    fn call_roll(&self, id: TournamentId) -> RollCall {
        let attendee = |name: &Name| {
            let player = self.players.by_name(name.folded())?;
            let seat = self.tables.seat_of(player).filter(|_| self.tables.is_playing(player));
            let game = seat.map(|seat| self.tables.table(seat.table).id());
            (self.lobby.tournament_of(player) == Some(id)).then(|| Attendee {
                player,
                is_heard: self.players.is_heard(player),
                is_busy: game.is_some_and(|game| self.hosted.tournament_of_game(game) != Some(id)),
            })
        };
        RollCall(self.hosted.entrants(id).iter().map(attendee).collect())
    }
}
