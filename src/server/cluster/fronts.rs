//! This server as a *front*: the connections that clients have to it, but that another server's hub
//! serves. Their inputs go there by letter, and its outputs come back so.

use std::collections::{BTreeMap, HashMap};

use super::{
    letter::{Letter, LineId, Outbox, ToFront, ToHome},
    passport::{Handover, Input},
};
use crate::{
    net::Close,
    server::{
        event::ConnectionEvent,
        ids::{ConnectionId, Epoch},
        wire::Output,
    },
};

/// The most inputs that wait for a move to end. A client's own window keeps it well below this.
const MAX_WAITING: usize = 256;

struct Route {
    home: Epoch,
    line: LineId,
    /// How many inputs have gone down the line.
    sent: u64,
    /// The number of the home's latest request for a receipt.
    receipt: u64,
    moving: Option<Moving>,
}

/// The home has let it go, and has yet to return some inputs that were on their way to it.
struct Moving {
    handover: Handover,
    unreturned: u64,
    /// They came after all of those.
    later: Vec<Input>,
}

pub enum Effect {
    Output(Output),
    HandOver(ConnectionId, Handover),
}

#[derive(Default)]
pub struct Fronts {
    routes: BTreeMap<ConnectionId, Route>,
    by_line: HashMap<LineId, ConnectionId>,
    last_line: u64,
}

impl Fronts {
    pub fn relays(&self, connection: ConnectionId) -> bool {
        self.routes.contains_key(&connection)
    }

    pub fn open(&mut self, connection: ConnectionId, handover: Handover, outbox: &mut Outbox) {
        let Handover { to: home, may_redirect, inputs } = handover;
        self.last_line += 1;
        let (line, sent) = (LineId(self.last_line), inputs.len() as u64);
        let letters = [ToHome::Open { may_redirect }]
            .into_iter()
            .chain(inputs.into_iter().map(ToHome::Input));
        letters.for_each(|letter| outbox.post(home, Letter::ToHome(line, letter)));
        self.by_line.insert(line, connection);
        self.routes.insert(connection, Route { home, line, sent, receipt: 0, moving: None });
    }

    /// Returns a `Close` if too much is waiting already, for the database or for a move to end.
    pub fn forward(
        &mut self,
        connection: ConnectionId,
        input: Input,
        outbox: &mut Outbox,
    ) -> Option<Output> {
        if outbox.is_backlogged() && matches!(input, Input::Event(ConnectionEvent::Message(_))) {
            self.forward(connection, Input::Event(ConnectionEvent::Closed(Close::Overrun)), outbox);
            return Some(Output::Close(connection, Default::default()));
        }
        let route = self.routes.get_mut(&connection)?;
        let is_close = input.is_close();
        match (&mut route.moving, input) {
            (Some(moving), _) if moving.later.len() >= MAX_WAITING => {
                return self.hang_up(connection);
            }
            (Some(_), Input::Event(ConnectionEvent::Delivered)) => {}
            (Some(moving), input) => moving.later.push(input),
            (None, Input::Event(ConnectionEvent::Delivered)) => {
                outbox
                    .post(route.home, Letter::ToHome(route.line, ToHome::Delivered(route.receipt)));
            }
            (None, input) => {
                route.sent += 1;
                outbox.post(route.home, Letter::ToHome(route.line, ToHome::Input(input)));
            }
        }
        if is_close {
            self.remove(connection);
        }
        None
    }

    pub fn handle_letter(&mut self, line: LineId, letter: ToFront) -> Option<Effect> {
        let connection = *self.by_line.get(&line)?;
        let route = self.routes.get_mut(&connection)?;
        match letter {
            ToFront::Send(bytes) => return Some(Effect::Output(Output::Send(connection, bytes))),
            ToFront::RequestReceipt(number) => {
                route.receipt = number;
                return Some(Effect::Output(Output::RequestReceipt(connection)));
            }
            ToFront::Close(reason) => {
                self.remove(connection);
                return Some(Effect::Output(Output::Close(connection, reason)));
            }
            ToFront::Moved { received, handover } => {
                let unreturned = route.sent.saturating_sub(received);
                route.moving = Some(Moving { handover, unreturned, later: Vec::new() });
            }
            ToFront::Returned(input) => {
                let moving = route.moving.as_mut()?;
                moving.handover.inputs.push(input);
                moving.unreturned -= 1;
            }
        }
        let Moving { mut handover, later, .. } =
            route.moving.take_if(|moving| moving.unreturned == 0)?;
        handover.inputs.extend(later);
        self.remove(connection);
        Some(Effect::HandOver(connection, handover))
    }

    /// Their clients dial again, and are then sent to whichever server has adopted that one.
    pub fn handle_lost_server(&mut self, lost: Epoch) -> Vec<Output> {
        let orphans = self.routes.iter().filter(|(_, route)| route.home == lost);
        let orphans: Vec<_> = orphans.map(|(&connection, _)| connection).collect();
        orphans.into_iter().filter_map(|connection| self.hang_up(connection)).collect()
    }

    fn hang_up(&mut self, connection: ConnectionId) -> Option<Output> {
        self.remove(connection).map(|_| Output::Close(connection, Default::default()))
    }

    fn remove(&mut self, connection: ConnectionId) -> Option<Route> {
        let route = self.routes.remove(&connection)?;
        self.by_line.remove(&route.line);
        Some(route)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(byte: u8) -> Input {
        Input::Event(ConnectionEvent::Message(vec![byte].into()))
    }

    #[test]
    fn inputs_keep_their_order_across_a_move_though_some_were_on_their_way_to_the_old_home() {
        let (mut fronts, outbox) = (Fronts::default(), &mut Outbox::default());
        let (connection, line) = (ConnectionId::local(1), LineId(1));
        let handover =
            |to, byte| Handover { to: Epoch(to), may_redirect: true, inputs: vec![message(byte)] };
        fronts.open(connection, handover(2, 1), outbox);
        fronts.forward(connection, message(2), outbox);
        let moved = ToFront::Moved { received: 1, handover: handover(3, 1) };
        assert!(fronts.handle_letter(line, moved).is_none());
        fronts.forward(connection, message(3), outbox);
        let Some(Effect::HandOver(_, next)) =
            fronts.handle_letter(line, ToFront::Returned(message(2)))
        else {
            panic!("the move has not ended");
        };
        assert_eq!(format!("{:?}", next.inputs), format!("{:?}", [1, 2, 3].map(message)));
    }
}
