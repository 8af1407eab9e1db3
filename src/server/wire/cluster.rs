//! What a server of a cluster says to a client apart from its hub, which may be on another server or
//! may have stopped.

use std::net::SocketAddr;

use bytes::Bytes;

use crate::protocol::{Capabilities, MAX_SERVERS, Message, ToClient, ToServer};

/// Whether a client with these capabilities dials the servers that it is told of.
pub fn can_change_server(capabilities: Capabilities) -> bool {
    capabilities.contains(Capabilities::CLUSTER)
}

/// The same for the client that sent this, if it is a sign-in.
pub fn sender_can_change_server(message: &[u8]) -> Option<bool> {
    let Ok(ToServer::SignIn(request)) = ToServer::decode(message) else { return None };
    Some(can_change_server(Capabilities(request.capabilities)))
}

pub fn servers(addresses: impl Iterator<Item = SocketAddr>) -> Bytes {
    ToClient::Servers { addresses: addresses.take(MAX_SERVERS).collect() }.encode()
}

pub fn redirect(addresses: impl Iterator<Item = SocketAddr>) -> Bytes {
    ToClient::Redirect { addresses: addresses.take(MAX_SERVERS).collect() }.encode()
}

pub fn note_of_lost_database() -> Bytes {
    let text =
        "The server has lost its database. Games are paused until it is back, and nothing is lost.";
    ToClient::Note { text: text.into() }.encode()
}

/// Follows what one client is sent, in order to stop its clock at the very board that it has. The hub
/// cannot do that, since its tables are ahead by the moves that the database never took.
#[derive(Default)]
pub struct RunningTurn {
    /// The `State` that began it.
    state: Option<Bytes>,
}

impl RunningTurn {
    pub fn follow(&mut self, message: &Bytes) {
        use ToClient::*;
        match ToClient::decode(message) {
            Ok(State { mover, .. }) => self.state = mover.map(|_| message.clone()),
            Ok(
                Over { .. }
                | Aborted { .. }
                | Paused { .. }
                | Waiting
                | Idle
                | Withdrawn
                | Recap
                | Game { .. }
                | Watching { .. }
                | Following { .. }
                | Seeking { .. },
            ) => self.state = None,
            _ => {}
        }
    }

    /// A `State` in which nobody is to move, unless the client is in such a state already.
    pub fn stop(&mut self) -> Option<Bytes> {
        let Ok(ToClient::State { turn, cells, .. }) = ToClient::decode(&self.state.take()?) else {
            return None;
        };
        Some(ToClient::State { moved: None, turn, mover: None, clock_ms: 0, cells }.encode())
    }
}
