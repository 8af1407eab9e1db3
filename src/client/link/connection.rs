//! All that a session and its transport say to each other.

use std::net::SocketAddr;

use bytes::Bytes;

use crate::{
    net::{self, Close, DialerEvent},
    time::Time,
};

/// What the transport reports. It dials again by itself whenever it has no connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConnectionEvent {
    /// A new connection stands. Whatever an earlier one had not delivered is gone.
    Opened,
    /// An encoded `ToClient`.
    Message(Bytes),
    /// The server has gone quiet, or has never answered.
    Silent { last_heard: Time },
    /// The server has answered a step of a handshake, though no connection stands yet.
    Answered,
    /// The server is no longer silent.
    Heard,
    /// `reason` is the server's encoded `Farewell`; empty if it gave none.
    Closed { reason: Bytes },
    /// No connection could be opened.
    Refused(net::Refusal),
}

/// What the transport is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConnectionCommand {
    /// An encoded `ToServer`, for the current connection. With none, it is dropped.
    Send(Bytes),
    /// Say goodbye with this encoded `Farewell`, and dial no more.
    Close { reason: Bytes },
    /// Dial these too whenever the server is lost.
    LearnServers(Vec<SocketAddr>),
    /// Dial these now, and keep the current connection until one of them has answered.
    Redirect(Vec<SocketAddr>),
}

impl ConnectionEvent {
    pub fn from_dialer(event: DialerEvent, last_heard: Time) -> Self {
        match event {
            DialerEvent::Connected => Self::Opened,
            DialerEvent::Refused(refusal) => Self::Refused(refusal),
            DialerEvent::Connection(event) => match event {
                net::Event::Message(message) => Self::Message(message),
                net::Event::Silent => Self::Silent { last_heard },
                net::Event::Heard => Self::Heard,
                net::Event::Closed(Close::Goodbye(reason)) => Self::Closed { reason },
                net::Event::Closed(Close::TimedOut | Close::Overrun) => {
                    Self::Closed { reason: Bytes::new() }
                }
            },
        }
    }
}
