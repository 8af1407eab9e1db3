//! What a signed-in player may ask for.

use tracing::debug;

use super::{
    Server,
    roster::{Place, PlayerId},
    seating::TableId,
    tournament::Fault,
};
use crate::{
    game::{Cell, Mark},
    net::Close,
    protocol::{DecodeError, Farewell, GameId, Message, Refusal, ToClient, ToServer},
    time::Time,
};

impl Server {
    pub(super) fn handle_request(&mut self, now: Time, player: PlayerId, bytes: &[u8]) {
        let result = match ToServer::decode(bytes) {
            Ok(ToServer::Move { game, turn, cell }) => {
                return self.handle_move(now, player, game, turn, cell);
            }
            Ok(ToServer::Chat { game, text }) => self.chat(now, player, game, &text),
            Ok(ToServer::Resign { game }) => self.resign(now, player, game),
            Ok(ToServer::Rematch { game }) => self.offer_rematch(now, player, game),
            Ok(ToServer::Find) => self.find(now, player),
            Ok(ToServer::Top) => self.top(now, player),
            Ok(ToServer::Sync) => return self.tell(now, player, &ToClient::Synced),
            Err(DecodeError::UnknownTag(_)) => return,
            Ok(ToServer::SignIn(_)) | Err(DecodeError::Malformed) => {
                self.turn_away(now, self.roster[player].session.peer, Farewell::Protocol);
                return self.handle_closed(
                    now,
                    player,
                    &Close::Goodbye(Farewell::Protocol.encode()),
                );
            }
        };
        if let Err(why) = result {
            let why = self.refuse(now, player, why);
            self.tell(now, player, &ToClient::Refused { why });
        }
    }

    /// Notes a refusal, and returns the reason to give. Only what advances no game is rated.
    fn refuse(&mut self, now: Time, player: PlayerId, why: Refusal) -> Refusal {
        let within_rate = is_of_a_move_in_turn(why) || self.roster[player].requests.take(now);
        let why = if within_rate { why } else { Refusal::TooFast };
        debug!("{} was refused: {}", self.roster[player].name, why.word());
        self.count_refusal(why.word());
        why
    }

    fn seat_in(&self, player: PlayerId, game: GameId) -> Result<(TableId, Mark), Refusal> {
        match self.roster[player].place {
            Place::Seated(table, mark) if self.tables[table as usize].table.id() == game => {
                Ok((table, mark))
            }
            _ => Err(Refusal::NoGame),
        }
    }

    fn handle_move(&mut self, now: Time, player: PlayerId, game: GameId, turn: u16, cell: Cell) {
        let played = self.seat_in(player, game).and_then(|(table, mark)| {
            self.at_table(now, table, |table, out| table.play(now, mark, turn, cell, out))
        });
        let Err(why) = played else { return };
        let illegal = is_of_a_move_in_turn(why) || why == Refusal::NotYourTurn;
        let why = self.refuse(now, player, why);
        self.tell(now, player, &ToClient::MoveRefused { game, turn, why });
        if illegal {
            self.disqualify(now, player, Fault::Illegal);
        }
    }

    fn chat(
        &mut self,
        now: Time,
        player: PlayerId,
        game: GameId,
        text: &str,
    ) -> Result<(), Refusal> {
        let (table, mark) = self.seat_in(player, game)?;
        let text = text.parse()?;
        if !self.roster[player].chat.take(now) {
            return Err(Refusal::TooFast);
        }
        self.at_table(now, table, |table, out| table.chat(mark, text, out));
        Ok(())
    }

    fn resign(&mut self, now: Time, player: PlayerId, game: GameId) -> Result<(), Refusal> {
        let (table, mark) = self.seat_in(player, game)?;
        self.at_table(now, table, |table, out| table.resign(now, mark, out))
    }

    fn offer_rematch(&mut self, now: Time, player: PlayerId, game: GameId) -> Result<(), Refusal> {
        let (table, mark) = self.seat_in(player, game)?;
        if self.tournament.is_some() {
            return Err(Refusal::NoRematch);
        }
        self.at_table(now, table, |table, out| table.offer_rematch(mark, out))?;
        self.start_rematch_if_agreed(now, table);
        Ok(())
    }

    fn find(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        if self.is_playing(player) {
            return Err(Refusal::InGame);
        }
        // Asking twice changes nothing, and a tournament does its own matching.
        let place = self.roster[player].place;
        if place == Place::Idle || (place != Place::Waiting && self.tournament.is_none()) {
            self.stand_up(now, player);
            self.start_waiting(now, player);
        }
        Ok(())
    }

    fn top(&mut self, now: Time, player: PlayerId) -> Result<(), Refusal> {
        if !self.roster[player].requests.take_leaving(now, TOP_RESERVE) {
            return Err(Refusal::TooFast);
        }
        for (rank, points, name) in self.ladder.top() {
            self.tell(now, player, &ToClient::TopRow { rank, points, name: name.to_string() });
        }
        self.tell(now, player, &ToClient::TopEnd);
        Ok(())
    }
}

/// Holds a burst of `Top` to twenty, whose answers fit the connection's queue.
const TOP_RESERVE: u32 = 80;

fn is_of_a_move_in_turn(why: Refusal) -> bool {
    matches!(why, Refusal::Occupied | Refusal::OutOfRange)
}
