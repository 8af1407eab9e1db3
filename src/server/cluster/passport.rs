//! What goes with a connection from one hub to another.

use std::net::IpAddr;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{
    net::PublicKey,
    protocol::{Message, SignIn, ToServer},
    server::{event::ConnectionEvent, ids::Epoch},
};

/// All that a hub of a cluster can be told of a connection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    Event(ConnectionEvent),
    /// In the place of `Opened`, for a connection that another hub has admitted.
    Arrival(Passport),
}

impl Input {
    /// As if the client had sent it.
    pub fn request(request: &ToServer) -> Self {
        Self::Event(ConnectionEvent::Message(request.encode()))
    }

    pub fn is_close(&self) -> bool {
        matches!(self, Self::Event(ConnectionEvent::Closed(_)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Passport {
    Player(Box<Traveller>),
    Host,
}

/// A player who is signed in and in no game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traveller {
    pub key: PublicKey,
    pub origin: IpAddr,
    /// With the variant and the room that they had.
    pub sign_in: SignIn,
    /// What their client was welcomed with.
    pub instance: u64,
    pub is_heard: bool,
    pub pursuit: Pursuit,
    /// What they have come to ask. With none, they have come for a game.
    pub request: Option<Bytes>,
}

/// What a traveller's client takes them to be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pursuit {
    Seeking,
    /// Watching, or sitting at a finished game.
    Occupied,
    Idle,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handover {
    pub to: Epoch,
    /// False if the client has been redirected there already, and did not get through.
    pub may_redirect: bool,
    /// The first is an `Opened` or an `Arrival`.
    pub inputs: Vec<Input>,
}
