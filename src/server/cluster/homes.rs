//! This server as a *home*: the connections that other servers relay to its hub. Each is given an id
//! here, so that the hub takes it for any other.

use std::collections::{BTreeMap, HashMap};

use super::{
    letter::{Letter, LineId, Outbox, ToFront},
    passport::{Handover, Input, Passport},
};
use crate::server::{
    event::ConnectionEvent,
    ids::{ConnectionId, Epoch},
    wire::Output,
};

struct Line {
    front: Epoch,
    id: LineId,
    /// How many inputs have come down it.
    received: u64,
    /// The number of the latest request for a receipt, which replaces any before it.
    receipt: u64,
    /// What the front last said of the client.
    is_heard: bool,
    /// The front has missed a renewal, so the hub takes the client to be silent.
    is_doubtful: bool,
}

#[derive(Default)]
pub struct Homes {
    lines: BTreeMap<ConnectionId, Line>,
    by_line: HashMap<(Epoch, LineId), ConnectionId>,
}

/// Relayed connections whose players can no longer be taken to be heard, and those who can again.
pub struct RelayChanges {
    pub doubted: Vec<ConnectionId>,
    pub regained: Vec<ConnectionId>,
}

impl Homes {
    pub fn is_relayed(&self, connection: ConnectionId) -> bool {
        self.lines.contains_key(&connection)
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn open(&mut self, connection: ConnectionId, front: Epoch, id: LineId) {
        self.by_line.insert((front, id), connection);
        self.lines.insert(
            connection,
            Line { front, id, received: 0, receipt: 0, is_heard: true, is_doubtful: false },
        );
    }

    /// An input for a line that has moved goes back to its front.
    pub fn receive(
        &mut self,
        front: Epoch,
        id: LineId,
        input: Input,
        outbox: &mut Outbox,
    ) -> Option<(ConnectionId, Input)> {
        let Some(&connection) = self.by_line.get(&(front, id)) else {
            outbox.post(front, Letter::ToFront(id, ToFront::Returned(input)));
            return None;
        };
        let line = self.lines.get_mut(&connection)?;
        line.received += 1;
        match &input {
            Input::Event(ConnectionEvent::Silent) => line.is_heard = false,
            Input::Event(ConnectionEvent::Heard) => line.is_heard = true,
            Input::Arrival(Passport::Player(traveller)) => line.is_heard = traveller.is_heard,
            _ => {}
        }
        if input.is_close() {
            self.remove(connection);
        }
        Some((connection, input))
    }

    pub fn receive_receipt(
        &self,
        front: Epoch,
        id: LineId,
        number: u64,
    ) -> Option<(ConnectionId, Input)> {
        let connection = *self.by_line.get(&(front, id))?;
        let delivered = Input::Event(ConnectionEvent::Delivered);
        (self.lines[&connection].receipt == number).then_some((connection, delivered))
    }

    pub fn send(&mut self, output: Output, outbox: &mut Outbox) {
        let Some(line) = self.lines.get_mut(&output.connection()) else { return };
        let (front, id) = (line.front, line.id);
        let letter = match output {
            Output::Send(_, bytes) => ToFront::Send(bytes),
            Output::RequestReceipt(_) => {
                line.receipt += 1;
                ToFront::RequestReceipt(line.receipt)
            }
            Output::Close(connection, reason) => {
                self.remove(connection);
                ToFront::Close(reason)
            }
        };
        outbox.post(front, Letter::ToFront(id, letter));
    }

    /// It is the front that opens the line to the next home, so a relay is never more than one hop.
    pub fn hand_back(&mut self, connection: ConnectionId, handover: Handover, outbox: &mut Outbox) {
        if let Some(Line { front, id, received, .. }) = self.remove(connection) {
            outbox.post(front, Letter::ToFront(id, ToFront::Moved { received, handover }));
        }
    }

    /// `is_sound` says whether a server has renewed its lease lately.
    pub fn review(&mut self, is_sound: impl Fn(Epoch) -> bool) -> RelayChanges {
        let (mut doubted, mut regained) = (Vec::new(), Vec::new());
        for (&connection, line) in &mut self.lines {
            match (
                std::mem::replace(&mut line.is_doubtful, !is_sound(line.front)),
                line.is_doubtful,
            ) {
                (false, true) => doubted.push(connection),
                (true, false) if line.is_heard => regained.push(connection),
                _ => {}
            }
        }
        RelayChanges { doubted, regained }
    }

    /// Returns the connections that are gone with it.
    pub fn handle_lost_server(&mut self, lost: Epoch) -> Vec<ConnectionId> {
        self.by_line.retain(|&(front, _), _| front != lost);
        self.lines
            .extract_if(.., |_, line| line.front == lost)
            .map(|(connection, _)| connection)
            .collect()
    }

    fn remove(&mut self, connection: ConnectionId) -> Option<Line> {
        let line = self.lines.remove(&connection)?;
        self.by_line.remove(&(line.front, line.id));
        Some(line)
    }
}
