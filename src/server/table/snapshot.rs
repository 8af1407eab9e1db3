//! A table, described in messages.

use std::time::Duration;

use super::{Phase, Table};
use crate::{
    game::{Mark, Move},
    protocol::{Cells, ToClient},
    time::Time,
};

/// Three bytes each, which fits a message.
const MOVES_PER_MESSAGE: usize = 256;

impl Table {
    /// Everything that the player in seat `you` needs, whatever they knew before.
    pub(in crate::server) fn snapshot(&self, now: Time, you: Mark) -> Vec<ToClient> {
        let (id, variant) = (self.id, self.game.variant());
        let seats = || Mark::all().zip(&self.seats);
        let rejoin_ms = millis(self.terms.allowance(&self.seats[you.index()]));
        let mut out =
            vec![ToClient::Game { id, variant, you, auto_move: !self.terms.strict, rejoin_ms }];
        for (mark, seat) in seats() {
            out.push(ToClient::Seat { mark, rank: seat.who.rank, name: seat.who.name.to_string() });
        }
        for moves in self.game.moves().chunks(MOVES_PER_MESSAGE) {
            out.push(ToClient::History { moves: moves.to_vec() });
        }
        for (mark, text) in &self.chat {
            out.push(ToClient::Chat { mark: *mark, text: text.clone().into() });
        }
        out.extend(
            seats().filter_map(|(mark, s)| Some(ToClient::Left { mark, how: s.departure? })),
        );
        out.push(self.state(now, None));
        out.extend(self.pauses(now));
        if let Phase::Over { winner, ending } = self.phase {
            out.push(ToClient::Over { winner, ending });
        }
        out.extend(
            seats().filter(|(_, s)| s.wants_rematch).map(|(mark, _)| ToClient::Offer { mark }),
        );
        out
    }

    pub(super) fn state(&self, now: Time, moved: Option<Move>) -> ToClient {
        let (mover, clock_ms) = match (self.phase, self.game.mover()) {
            // At least 1, since 0 would say that there is no clock.
            (Phase::Playing { deadline }, Some(mover)) => {
                (Some(mover), deadline.map_or(0, |deadline| millis(deadline - now).max(1)))
            }
            _ => (None, 0),
        };
        let (turn, cells) = (self.game.moves().len() as u16, Cells::pack(self.game.board()));
        ToClient::State { moved, turn, mover, clock_ms, cells }
    }

    pub(super) fn pauses(&self, now: Time) -> impl Iterator<Item = ToClient> {
        self.absent()
            .map(move |(mark, until)| ToClient::Paused { mark, wait_ms: millis(until - now) })
    }

    /// For the log: `X alice, O bob`.
    pub(in crate::server) fn line_up(&self) -> String {
        let seats = Mark::all().zip(&self.seats);
        seats.map(|(mark, seat)| format!("{mark} {}", seat.who.name)).collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn millis(span: Duration) -> u32 {
    span.as_millis().try_into().unwrap_or(u32::MAX)
}
