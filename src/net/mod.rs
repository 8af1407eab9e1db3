//! Reliable, ordered, encrypted messages over UDP, with heartbeats. Knows nothing of games.
//!
//! [`Listener`] and [`Dialer`] are the two ends, and neither does I/O. After any `handle_*` call,
//! drain `poll_event` and then `poll_transmit`, and sleep until `poll_timeout`. [`io`] holds the
//! sockets and clocks that drivers feed them from. `spec/transport.md` defines the wire format.
//!
//! | Layer | Files |
//! | --- | --- |
//! | The two ends | `listener`, `dialer` with its `targets` |
//! | Making a connection | `handshake`, `cookie`, `noise`, `keys` |
//! | A connection | `connection`, with `outbox`, `inbox`, `arrivals`, `answers`, `round_trip`, `schedule` and `pinger` |
//! | Connections together | `shared_link`, `origins` |
//! | Bytes on the wire | `packet` outside the encryption, `frame` inside it |
//!
//! Uses `time` and `id_index`.

mod answers;
mod arrivals;
mod connection;
mod cookie;
mod dialer;
pub mod frame;
mod handshake;
mod inbox;
pub mod io;
mod keys;
pub mod link;
mod listener;
mod noise;
mod origins;
mod outbox;
mod paced;
pub mod packet;
mod pinger;
mod recency;
mod round_trip;
mod schedule;
mod shared_link;
mod targets;

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use dialer::{Dialer, DialerEvent, Refusal};
pub use keys::{PublicKey, SecretKey};
pub use listener::{Listener, ListenerEvent, Peer};
pub use origins::{OriginCounts, OriginRateLimits};

use crate::time::secs;

/// The generator behind every key, cookie and id. Seeded in tests, so that a run can be replayed.
pub type Rng = rand::rngs::ChaCha20Rng;

/// Fits the smallest IPv6 path, so nothing is ever fragmented.
pub const MAX_DATAGRAM: usize = 1200;
/// Every message fits one datagram, beside any other frames.
pub const MAX_MESSAGE: usize = 1100;
/// How long a peer goes unheard before it is [`Event::Silent`].
pub const SILENCE: Duration = secs(2);

/// What happens on an established connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Message(Bytes),
    /// Nothing has arrived for [`SILENCE`]. The connection keeps its keys and its queue.
    Silent,
    /// A packet has arrived after [`Event::Silent`].
    Heard,
    /// The last event, unless this side closed the connection itself.
    Closed(Close),
}

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Close {
    /// The peer said goodbye, with the application's reason; empty if it gave none.
    Goodbye(Bytes),
    /// Nothing has arrived for a minute.
    TimedOut,
    /// The peer left too much unacknowledged, or the packet numbers ran out.
    Overrun,
}

/// The two ends of a datagram's journey, as the server sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    pub remote: SocketAddr,
    /// The address that was dialled, which answers must come from.
    pub local: Option<IpAddr>,
}

impl From<SocketAddr> for Path {
    fn from(remote: SocketAddr) -> Self {
        Self { remote, local: None }
    }
}

impl Path {
    /// What limits per address count by: an IPv4 address, or the /64 that an IPv6 host may own.
    pub fn origin(self) -> IpAddr {
        const NETWORK_BITS: u128 = u128::MAX << 64;
        match self.remote.ip().to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & NETWORK_BITS).into(),
            ip => ip,
        }
    }
}

/// How much is waiting for a peer's acks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Backlog {
    /// Under half the window, so that a burst of new messages would leave at once.
    Small,
    /// New messages may have to wait their turn.
    Large,
    /// Over half of what the queue holds. A connection whose queue fills is closed.
    Critical,
}

/// How hard a server is working, which decides who may cost it a key exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strain {
    /// Anyone may.
    Light,
    /// Each origin's handshakes are rate-limited, so that no single one can overload it.
    Heavy,
    /// Newcomers are turned away, so that games in progress keep the processor.
    Overloaded,
    /// Datagrams queue at the socket. Newcomers are turned away, and there are no early repeats and
    /// fewer answers to retries: the queue's delay makes clients retry, and answering every retry
    /// would keep the queue from draining.
    Swamped,
}

/// How often a client pings. Either way, each end notices the other's crash within [`SILENCE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Rides out an outage of a second.
    Steady,
    /// A third fewer pings while none is being lost, for a player who is in no game. An outage of
    /// half a second may then count as silence.
    Relaxed,
}

/// How a connection is doing, for display.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    pub round_trip: Duration,
    /// The share of recent packets that did not arrive here, 0 to 1.
    pub loss: f32,
}

/// Running totals over all of an endpoint's connections.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub received: u64,
    pub sent: u64,
    /// Datagrams that were malformed, forged, repeated or for no connection.
    pub discarded: u64,
    /// Gaps in the packet numbers that arrived, less those filled late.
    pub lost: i64,
    /// Messages sent again because their ack was overdue.
    pub resends: u64,
    /// Messages sent again before any ack could be back, because the link is lossy.
    pub early_repeats: u64,
    pub round_trip_total: Duration,
    pub round_trip_samples: u64,
    pub handshakes_refused: u64,
}
