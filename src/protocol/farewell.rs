//! Why a connection is closed.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::game::Variant;

/// The reason that a goodbye carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Farewell {
    /// The player is leaving, and forfeits any game.
    Quit,
    /// The player may come back, so any game pauses.
    Absent,
    Shutdown,
    /// Another client has signed in under the same name.
    Replaced,
    /// The peer sent a message that was malformed or out of place.
    Protocol,
    BadName,
    BadVariant,
    NameTaken,
    RoomFull,
    /// The room plays this variant, which contradicts the wish.
    RoomVariant(Variant),
    ServerFull,
    AddressFull,
    SignupClosed,
    /// Never sent: it only takes up [`Message::UNASSIGNED`].
    Unassigned,
    /// The host has ended this connection. The player may come back.
    Kicked,
    /// The host has barred this name or this key.
    Banned,
    /// The connection began with a host's request, and its key is not the host's.
    NotHost,
}

impl Message for Farewell {
    const TAGS: u8 = 17;
    const UNASSIGNED: u8 = 13;
}

impl Farewell {
    /// The word for it in the line protocol, logs and metrics.
    pub fn word(self) -> &'static str {
        match self {
            Self::Quit => "quit",
            Self::Absent => "absent",
            Self::Shutdown => "shutdown",
            Self::Replaced => "replaced",
            Self::Protocol => "protocol",
            Self::BadName => "bad-name",
            Self::BadVariant => "bad-variant",
            Self::NameTaken => "name-taken",
            Self::RoomFull => "room-full",
            Self::RoomVariant(_) => "room-variant",
            Self::ServerFull => "server-full",
            Self::AddressFull => "address-full",
            Self::SignupClosed => "signup-closed",
            Self::Unassigned => "other",
            Self::Kicked => "kicked",
            Self::Banned => "banned",
            Self::NotHost => "not-host",
        }
    }
}
