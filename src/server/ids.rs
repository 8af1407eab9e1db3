//! The keys by which the parts refer to each other's things. Each is generational: once its player,
//! table or pool is gone it never names a successor. A part may take its caller's ids to be live.

use serde::{Deserialize, Serialize};

/// Later connections compare greater.
pub use crate::net::Peer as ConnectionId;
use crate::{game::Mark, protocol::Capabilities};

slotmap::new_key_type! {
    pub struct PlayerId;
    pub struct TableId;
    pub struct PoolId;
}

/// A hosted tournament. They count up, across restarts too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TournamentId(pub u64);

/// One server's membership of a cluster, from when it joins until it stops or loses its lease. A server
/// that joins again has a new one, so whatever names the old one is known to be out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Epoch(pub u64);

/// Where a player sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeatId {
    pub table: TableId,
    pub mark: Mark,
}

/// Where a player's messages go, and what may be sent there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipient {
    pub connection: ConnectionId,
    pub capabilities: Capabilities,
}
