//! The clients that are connected to this server, whichever hub serves them, and what they are told
//! about the cluster itself. It outlasts the hub when the lease is lost.

use std::{
    collections::{BTreeMap, VecDeque},
    net::SocketAddr,
    time::Duration,
};

use bytes::Bytes;

use crate::{
    server::{
        event::ConnectionEvent,
        ids::ConnectionId,
        wire::{
            Output,
            cluster::{self as wire, RunningTurn},
        },
    },
    time::{Time, secs},
};

/// A player's messages may have to go through the database before any hub can limit them. So each has
/// an allowance here, which is far above what the quickest bot needs.
const BYTES_PER_SECOND: u32 = 4096;
const CREDIT: Duration = secs(4);
/// What a shorter message counts as.
const LEAST_BYTES: usize = 16;

#[derive(Default)]
struct Client {
    /// `None` until it has signed in, which the host never does.
    can_change_server: Option<bool>,
    turn: RunningTurn,
    /// When the messages that it has sent will have been paid for.
    paid_at: Time,
}

pub struct Edge {
    own_address: SocketAddr,
    servers: Vec<SocketAddr>,
    clients: BTreeMap<ConnectionId, Client>,
    outputs: VecDeque<Output>,
}

impl Edge {
    pub fn new(own_address: SocketAddr) -> Self {
        Self {
            own_address,
            servers: Vec::new(),
            clients: BTreeMap::new(),
            outputs: VecDeque::new(),
        }
    }

    /// Returns false for what is left over from a connection that this side has closed.
    pub fn handle_event(&mut self, connection: ConnectionId, event: &ConnectionEvent) -> bool {
        match (event, self.clients.get_mut(&connection)) {
            (ConnectionEvent::Opened { .. }, _) => {
                drop(self.clients.insert(connection, Client::default()))
            }
            (ConnectionEvent::Backlog(_), None) => {}
            (_, None) => return false,
            (ConnectionEvent::Closed(_), _) => drop(self.clients.remove(&connection)),
            (ConnectionEvent::Message(bytes), Some(client))
                if client.can_change_server.is_none() =>
            {
                client.can_change_server = wire::sender_can_change_server(bytes);
                if client.can_change_server == Some(true) {
                    let servers = wire::servers(self.servers.iter().copied());
                    self.outputs.push_back(Output::Send(connection, servers));
                }
            }
            _ => {}
        }
        true
    }

    /// Returns false, and closes the connection, if this message is beyond its allowance.
    pub fn charge(&mut self, now: Time, connection: ConnectionId, message: &[u8]) -> bool {
        let player = self.clients.get_mut(&connection).filter(|it| it.can_change_server.is_some());
        let Some(Client { paid_at, .. }) = player else { return true };
        *paid_at =
            now.max(*paid_at) + secs(message.len().max(LEAST_BYTES) as u64) / BYTES_PER_SECOND;
        let is_allowed = *paid_at <= now + CREDIT;
        if !is_allowed {
            self.pass_on(Output::Close(connection, Bytes::new()));
        }
        is_allowed
    }

    /// Takes in what a hub has for a client.
    pub fn pass_on(&mut self, output: Output) {
        match (&output, self.clients.get_mut(&output.connection())) {
            (_, None) => return,
            (Output::Send(_, bytes), Some(client)) => client.turn.follow(bytes),
            (Output::Close(connection, _), _) => drop(self.clients.remove(connection)),
            (Output::RequestReceipt(_), _) => {}
        }
        self.outputs.push_back(output);
    }

    pub fn set_servers(&mut self, servers: Vec<SocketAddr>) {
        if servers != self.servers {
            self.servers = servers;
            self.tell_those_who_can_move(&wire::servers(self.servers.iter().copied()));
        }
    }

    /// Stops every client's clock, and says why.
    pub fn pause(&mut self) {
        let note = wire::note_of_lost_database();
        for (&to, client) in
            self.clients.iter_mut().filter(|(_, it)| it.can_change_server.is_some())
        {
            let messages = client.turn.stop().into_iter().chain([note.clone()]);
            self.outputs.extend(messages.map(|bytes| Output::Send(to, bytes)));
        }
    }

    /// This server cannot tell whether it alone has lost the database. If so, another answers them.
    pub fn redirect_to_the_others(&mut self) {
        let others: Vec<_> =
            self.servers.iter().copied().filter(|&at| at != self.own_address).collect();
        if !others.is_empty() {
            self.tell_those_who_can_move(&wire::redirect(others.into_iter()));
        }
    }

    /// With no farewell, so that each dials again.
    pub fn hang_up_on_all(&mut self) {
        let all = std::mem::take(&mut self.clients).into_keys();
        self.outputs.extend(all.map(|connection| Output::Close(connection, Bytes::new())));
    }

    /// On shutdown, clients that know another server are closed with no farewell, so that they dial it.
    pub fn hang_up_on_those_who_can_move(&mut self) {
        let has_others = self.servers.iter().any(|&at| at != self.own_address);
        let leaving =
            self.clients.extract_if(.., |_, it| has_others && it.can_change_server == Some(true));
        self.outputs.extend(leaving.map(|(connection, _)| Output::Close(connection, Bytes::new())));
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn tell_those_who_can_move(&mut self, message: &Bytes) {
        let clients =
            self.clients.iter().filter(|(_, client)| client.can_change_server == Some(true));
        self.outputs.extend(clients.map(|(&to, _)| Output::Send(to, message.clone())));
    }
}
