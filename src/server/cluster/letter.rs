//! What one server sends another, through the database's feed. So letters arrive once and in order,
//! and only if the commit that they were part of was stored.
//!
//! Servers of two releases read each other's during an upgrade, so the layout of these and of all that
//! is in them is frozen within a version of the schema.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    inquiry::{Finding, Inquiry},
    passport::{Handover, Input},
};
use crate::server::ids::Epoch;

/// A connection as it is relayed to one hub. The server that relays it numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LineId(pub u64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Letter {
    ToHome(LineId, ToHome),
    ToFront(LineId, ToFront),
    Inquiry { number: u64, inquiry: Inquiry },
    Finding { number: u64, finding: Option<Finding> },
}

/// From the *front*, which the client is connected to, to the *home*, whose hub serves it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToHome {
    Open {
        may_redirect: bool,
    },
    Input(Input),
    /// The client has all that came before the request for a receipt with this number.
    Delivered(u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ToFront {
    Send(Bytes),
    RequestReceipt(u64),
    Close(Bytes),
    /// The home has let the connection go, after `received` inputs. It returns any later ones.
    Moved {
        received: u64,
        handover: Handover,
    },
    Returned(Input),
}

/// For each recipient. More wait for the next commit, so that none holds the cluster's lock for long.
const MAX_LETTERS_PER_COMMIT: usize = 2000;

/// The letters for the next commit.
#[derive(Default)]
pub struct Outbox(BTreeMap<Epoch, Vec<Letter>>);

impl Outbox {
    pub fn post(&mut self, to: Epoch, letter: Letter) {
        self.0.entry(to).or_default().push(letter);
    }

    /// Whether letters are coming faster than the database takes them.
    pub fn is_backlogged(&self) -> bool {
        self.0.values().any(|letters| letters.len() > 25 * MAX_LETTERS_PER_COMMIT)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One entry of the feed for each recipient.
    pub fn take(&mut self) -> Vec<(Epoch, Vec<u8>)> {
        let encode = |(&to, letters): (&Epoch, &mut Vec<Letter>)| {
            let first: Vec<_> =
                letters.drain(..letters.len().min(MAX_LETTERS_PER_COMMIT)).collect();
            (to, postcard::to_allocvec(&first).expect("they are plain data"))
        };
        let entries = self.0.iter_mut().map(encode).collect();
        self.0.retain(|_, letters| !letters.is_empty());
        entries
    }
}
