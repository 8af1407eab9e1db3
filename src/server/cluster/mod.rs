//! What stands between the transport and the hub when several servers share a database. It does no
//! I/O. `docs/architecture.md` says how the parts below make one server out of many.
//!
//! | part | job |
//! | --- | --- |
//! | `node` | keeps or loses the lease, and joins again |
//! | `edge` | tells clients of the other servers, and pauses them while there is no lease |
//! | `member` | for one epoch: commits, and gets each request to the server that it is for |
//! | `claims`, `peers`, `seeks` | who has which name, room or pool; who is alive; who waits in vain |
//! | `fronts`, `homes` | the two ends of a relay, for a client that is not connected to its hub's server |
//! | `inquiries` | lists that take in every server |
//! | `letter`, `passport`, `inquiry` | what the servers say to each other |

mod claims;
mod edge;
mod fronts;
mod homes;
mod inquiries;
pub(super) mod inquiry;
mod letter;
mod member;
mod node;
pub(super) mod passport;
mod peers;
mod seeks;

pub(super) use self::node::Node;
pub use self::{
    inquiry::Inquiry,
    node::{Request, Response},
};
