//! What the transport's heartbeat events mean for a player. Nothing else pauses a game.

use tracing::{debug, info};

use super::{
    Server,
    roster::{Place, PlayerId, Presence},
    tournament::Fault,
};
use crate::{
    net::Close,
    protocol::{Farewell, Message},
    time::Time,
};

impl Server {
    pub(super) fn handle_silent(&mut self, now: Time, player: PlayerId) {
        debug!("{} is silent", self.roster[player].name);
        self.roster[player].presence = Presence::Silent;
        self.lobby.stop_waiting(self.roster[player].pool, player);
        if self.tournament.is_some() {
            self.disqualify(now, player, Fault::Silent);
        } else if let Place::Seated(table, mark) = self.roster[player].place {
            self.at_table(now, table, |table, out| table.handle_absent(now, mark, out));
        }
    }

    pub(super) fn handle_heard(&mut self, now: Time, player: PlayerId) {
        debug!("{} is heard again", self.roster[player].name);
        self.roster[player].presence = Presence::Heard;
        // The connection kept its queue, so it brings all that they missed.
        self.ladder.set_missed(&self.roster[player].name, false);
        match self.roster[player].place {
            Place::Idle => {}
            Place::Waiting => self.offer_for_matching(now, player),
            Place::Seated(table, mark) => {
                self.at_table(now, table, |table, out| table.handle_return(now, mark, out));
                self.start_rematch_if_agreed(now, table);
            }
        }
    }

    pub(super) fn handle_closed(&mut self, now: Time, player: PlayerId, close: &Close) {
        let quit =
            matches!(close, Close::Goodbye(why) if Farewell::decode(why) == Ok(Farewell::Quit));
        if *close == Close::Overrun {
            info!("{} was disconnected for not taking their messages", self.roster[player].name);
            self.count_refusal("overrun");
        }
        self.roster.disconnect(player);
        match self.roster[player].place {
            Place::Seated(table, mark)
                if !quit && self.tournament.is_none() && self.is_playing(player) =>
            {
                self.at_table(now, table, |table, out| table.handle_absent(now, mark, out));
            }
            _ => {
                self.disqualify(now, player, Fault::Quit);
                self.stand_up(now, player);
                self.forget(player);
            }
        }
    }

    /// Frees the name, and the place in a room, of a player who has no connection and no seat.
    pub(super) fn forget(&mut self, id: PlayerId) {
        let player = self.roster.remove(id);
        debug!("{} left", player.name);
        self.lobby.leave(player.pool, id);
    }
}
