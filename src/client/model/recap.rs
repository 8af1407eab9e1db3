//! A game that ended while the player was away, as the server tells it afterwards.

use std::{collections::VecDeque, time::Duration};

use super::{Contradiction, table::Table};
use crate::{
    client::event::Event,
    protocol::{GameId, ToClient},
    time::{Time, secs},
};

/// The server sends a missed game's result straight after the rest, or not at all if it has none.
const RESULT_WAIT: Duration = secs(2);

/// How far the telling has come. The player is at no time seated at the table that it shows.
#[derive(Clone, Debug, Default)]
pub enum Recap {
    #[default]
    None,
    Announced,
    Replaying(Box<Table>),
    /// At this time the game had been told, or said to be gone.
    Told(Time),
}

impl Recap {
    /// The game that is being replayed.
    pub fn game(&self) -> Option<GameId> {
        if let Self::Replaying(table) = self { Some(table.id) } else { None }
    }

    /// Whether a `Note` that comes now has that game's result. A later one is an announcement.
    pub(super) fn awaits_result(&self, now: Time) -> bool {
        matches!(*self, Self::Told(at) if now < at + RESULT_WAIT)
    }

    /// Whether `message` belongs to the snapshot of that game.
    pub(super) fn includes(&self, message: &ToClient) -> bool {
        match self {
            Self::None | Self::Told(_) => false,
            Self::Announced => matches!(message, ToClient::Game { .. }),
            Self::Replaying(_) => Table::is_concerned_by(message),
        }
    }

    /// Follows a message that it [includes](Self::includes).
    pub(super) fn apply(
        &mut self,
        now: Time,
        message: &ToClient,
        events: &mut VecDeque<Event>,
    ) -> Result<(), Contradiction> {
        match (&mut *self, message) {
            (Self::Announced, &ToClient::Game { id, variant, you, .. }) => {
                let table = Table::new(id, variant, you);
                table.check_seat(you)?;
                *self = Self::Replaying(Box::new(table));
                events.push_back(Event::Game { id, variant });
            }
            (Self::Replaying(table), _) => {
                table.apply(now, message, events)?;
                if table.result.is_some() {
                    *self = Self::Told(now);
                }
            }
            _ => return Err(Contradiction),
        }
        Ok(())
    }
}
