//! Where each event on a player's connection goes.

use super::Hub;
use crate::{
    game::Cell,
    net::Backlog,
    protocol::{ADMIN_TAG, DecodeError, Farewell, GameId, Message, Refusal, ToServer},
    server::{
        event::ConnectionEvent,
        ids::{ConnectionId, PlayerId, SeatId},
        table::Action,
        wire::{self, Notice},
    },
    time::Time,
};

impl Hub {
    pub(super) fn route_player_event(
        &mut self,
        now: Time,
        player: PlayerId,
        event: ConnectionEvent,
    ) {
        match event {
            ConnectionEvent::Opened { .. } | ConnectionEvent::Backlog(_) => {}
            ConnectionEvent::Delivered => {
                self.tables.handle_delivered(player, self.players.name(player));
                self.inform_table(now, player, Action::ShowLife);
            }
            ConnectionEvent::Message(bytes) => self.route_request(now, player, &bytes),
            ConnectionEvent::Silent => {
                self.players.handle_silent(player);
                self.lobby.handle_silent(player);
                self.one_shot.handle_silent(now, player);
                self.note_attendance(now, player);
                self.inform_table(now, player, Action::FallSilent);
            }
            ConnectionEvent::Heard => {
                self.players.handle_heard(player);
                self.one_shot.handle_return(now, player);
                let keeps_place = self.lobby.handle_heard(player);
                self.note_attendance(now, player);
                // Otherwise their return could begin a rematch just as they are turned away.
                if keeps_place {
                    self.inform_table(now, player, Action::Return);
                }
            }
            ConnectionEvent::Closed(close) => self.players.handle_closed(player, &close),
        }
    }

    pub(super) fn route_backlog(
        &mut self,
        now: Time,
        connection: ConnectionId,
        player: Option<PlayerId>,
        backlog: Backlog,
    ) {
        // Their tournament's news was left out while they were this far behind.
        let to = player.and_then(|player| self.players.recipient(player));
        let needs_news =
            backlog == Backlog::Small && to.is_some_and(|to| self.wire.is_saturated(to));
        let needs_snapshot = self.wire.handle_backlog(connection, backlog);
        let Some(player) = player else { return };
        if let Some(seat) = self.tables.seat_of(player).filter(|_| needs_snapshot) {
            self.send_snapshot(now, player, seat);
        }
        if let Some(table) = self.watchers.table_of(player).filter(|_| needs_snapshot) {
            self.catch_watcher_up(now, player, table);
        }
        if needs_news {
            self.note_attendance(now, player);
        }
        self.one_shot.handle_backlog(now, player, backlog > Backlog::Small);
    }

    pub(super) fn route_request(&mut self, now: Time, player: PlayerId, bytes: &[u8]) {
        let result = match ToServer::decode(bytes) {
            Ok(ToServer::Move { game, turn, cell }) => {
                return self.play(now, player, game, turn, cell);
            }
            Ok(ToServer::Chat { game, text }) => self.chat(now, player, game, &text),
            Ok(ToServer::Resign { game }) => self.act_in(now, player, game, Action::Resign),
            Ok(ToServer::Rematch { game }) => self.offer_rematch(now, player, game),
            Ok(ToServer::Find) => self.find(now, player),
            Ok(ToServer::Top) => (self.players.check_top(now, player))
                .map(|()| self.tell(player, Notice::Top(self.ladder.top()))),
            Ok(ToServer::Sync) => return self.sync(player),
            Err(DecodeError::UnknownTag(ADMIN_TAG)) => Err(Refusal::Unsupported),
            Err(DecodeError::UnknownTag(_)) => return,
            Ok(ToServer::SignIn(_)) | Err(DecodeError::Malformed) => {
                return self.players.turn_away(player, Farewell::Protocol);
            }
            Ok(
                request @ (ToServer::Tournaments | ToServer::Standings { .. } | ToServer::Withdraw),
            ) => self.route_hosted_request(now, player, request),
            Ok(request) => self.route_lobby_request(now, player, request),
        };
        if let Err(why) = result {
            self.refuse(now, player, why);
        }
    }

    /// The refusal goes ahead of any facts, which say what it has cost.
    fn play(&mut self, now: Time, player: PlayerId, game: GameId, turn: u16, cell: Cell) {
        let seat = self.tables.seat_in(player, game);
        let decision =
            seat.map(|seat| self.tables.decide_for(now, seat, Action::Move { turn, cell }));
        if let Some(why) = decision.as_ref().map_or_else(|&why| Some(why), |made| made.refusal) {
            let why = self.players.record_refusal(now, player, why);
            self.tell(player, Notice::MoveRefused { game, turn, why });
        }
        if let (Ok(seat), Ok(decision)) = (seat, decision) {
            self.route_facts(now, seat.table, decision.facts);
        }
    }

    fn chat(
        &mut self,
        now: Time,
        player: PlayerId,
        game: GameId,
        text: &str,
    ) -> Result<(), Refusal> {
        let seat = self.tables.seat_in(player, game)?;
        self.moderation.check_chat(self.players.name(player))?;
        let text = self.players.check_chat(now, player, text)?;
        self.act(now, seat, Action::Chat(text))
    }

    fn offer_rematch(&mut self, now: Time, player: PlayerId, game: GameId) -> Result<(), Refusal> {
        let seat = self.tables.seat_in(player, game)?;
        // As with a challenge, an entrant of a tournament that has begun stays free for its rounds.
        for (_, seated) in self.tables.players_at(seat.table) {
            self.check_not_in_tournament(seated).map_err(|_| Refusal::NoRematch)?;
        }
        self.act(now, seat, Action::OfferRematch)
    }

    fn sync(&mut self, player: PlayerId) {
        if !self.players.recipient(player).is_some_and(|to| self.reads.hold_sync(to.connection)) {
            self.tell(player, Notice::Synced);
        }
    }

    fn find(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        if self.tables.may_seek(player)? {
            self.lobby.check_place(player).map_err(wire::refusal_for)?;
            self.stand_up(now, player);
            self.redirect_if_relayed(now, player);
            self.lobby.seek(player);
        }
        Ok(())
    }

    fn act_in(
        &mut self,
        now: Time,
        player: PlayerId,
        game: GameId,
        action: Action,
    ) -> Result<(), Refusal> {
        self.act(now, self.tables.seat_in(player, game)?, action)
    }

    pub(super) fn act(&mut self, now: Time, seat: SeatId, action: Action) -> Result<(), Refusal> {
        let decision = self.tables.decide_for(now, seat, action);
        self.route_facts(now, seat.table, decision.facts);
        decision.refusal.map_or(Ok(()), Err)
    }
}
