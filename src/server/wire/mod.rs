//! Turns what has happened into the messages of `spec/game.md`. Nothing else in the server makes a
//! message for a client, or looks at what a client is capable of.

mod capabilities;
pub mod cluster;
mod hosted;
mod lists;
mod notice;
pub mod seat_view;
mod table;

use std::collections::{HashMap, VecDeque};

use bytes::Bytes;

use self::capabilities::newer_than_first_release;
pub(super) use self::{
    capabilities::{check_has_hosted, check_has_lobby},
    lists::{List, finished_game, live_game},
    notice::Notice,
    table::TableNow,
};
use super::{
    ids::{ConnectionId, Recipient},
    table::Fact,
};
use crate::{
    game::Mark,
    net::Backlog,
    protocol::{Capabilities, Farewell, Message, Refusal, ToClient},
};

/// What the transport is to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Send(ConnectionId, Bytes),
    /// Report `Delivered` once the client has everything sent so far.
    RequestReceipt(ConnectionId),
    /// With an encoded farewell, or with no bytes if there is none.
    Close(ConnectionId, Bytes),
}

impl Output {
    pub fn connection(&self) -> ConnectionId {
        let (Self::Send(to, _) | Self::RequestReceipt(to) | Self::Close(to, _)) = *self;
        to
    }
}

#[derive(Default)]
pub(super) struct Wire {
    /// Connections whose queue is close to full, as when a slow link watches two quick bots play. They
    /// get no news of their table until it has drained. The value says whether they have missed any.
    saturated: HashMap<ConnectionId, bool>,
    outputs: VecDeque<Output>,
}

impl Wire {
    pub(super) fn drain_outputs(&mut self) -> impl Iterator<Item = Output> {
        self.outputs.drain(..)
    }

    /// Returns whether the connection needs a snapshot, in place of what it has missed.
    pub(super) fn handle_backlog(&mut self, connection: ConnectionId, backlog: Backlog) -> bool {
        match backlog {
            Backlog::Small => return self.saturated.remove(&connection) == Some(true),
            Backlog::Large => {}
            Backlog::Critical => drop(self.saturated.entry(connection).or_default()),
        }
        false
    }

    pub(super) fn close(&mut self, connection: ConnectionId, farewell: Option<Farewell>) {
        let reason = farewell.map(|farewell| farewell.encode()).unwrap_or_default();
        self.outputs.push_back(Output::Close(connection, reason));
    }

    /// For what the host's connections are sent, which is worded already.
    pub(super) fn pass_on(&mut self, output: Output) {
        self.outputs.push_back(output);
    }

    /// A client that does not know the host's farewells is sent a note. Returns whether this one is,
    /// and then `Delivered` follows.
    pub(super) fn explain_farewell(&mut self, to: Recipient, why: Farewell) -> bool {
        if to.capabilities.contains(Capabilities::MODERATION) {
            return false;
        }
        let verb = if why == Farewell::Banned { "banned" } else { "removed" };
        self.tell_all([to], &format!("The host has {verb} you from this server."));
        self.outputs.push_back(Output::RequestReceipt(to.connection));
        true
    }

    /// Sends a note. Returns how many it went to.
    pub(super) fn tell_all(
        &mut self,
        all: impl IntoIterator<Item = Recipient>,
        text: &str,
    ) -> usize {
        let (bytes, before) = (ToClient::Note { text: text.into() }.encode(), self.outputs.len());
        self.outputs.extend(all.into_iter().map(|to| Output::Send(to.connection, bytes.clone())));
        self.outputs.len() - before
    }

    pub(super) fn tell(&mut self, to: Recipient, notice: Notice) {
        if matches!(notice, Notice::News(_)) && self.is_saturated(to) {
            return;
        }
        let needs_receipt = matches!(notice, Notice::Missed(_) | Notice::LostSeat(..));
        notice.describe(to.capabilities, |message| self.send(to, &message, message.encode()));
        if needs_receipt {
            self.outputs.push_back(Output::RequestReceipt(to.connection));
        }
    }

    /// Shows a fact that has just been applied to the table.
    pub(super) fn show(
        &mut self,
        audience: impl Iterator<Item = Recipient> + Clone,
        at: TableNow,
        fact: &Fact,
    ) {
        if *fact == Fact::BankEmptied {
            // Nothing is unacknowledged, so the receipt comes with the client's next packet.
            self.outputs.extend(audience.clone().map(|to| Output::RequestReceipt(to.connection)));
        }
        at.describe(fact, |message| {
            let bytes = message.encode();
            audience.clone().for_each(|to| self.send_table_news(to, &message, bytes.clone()));
        });
    }

    /// The same for those who only watch. What the players say and arrange among themselves stays theirs.
    pub(super) fn show_watchers(
        &mut self,
        watchers: impl Iterator<Item = Recipient> + Clone,
        at: TableNow,
        fact: &Fact,
    ) {
        if watchers.clone().next().is_none() {
            return;
        }
        at.describe_for_watchers(fact, |message| {
            let bytes = message.encode();
            watchers.clone().for_each(|to| self.send_table_news(to, &message, bytes.clone()));
        });
    }

    /// `you` is `None` for a watcher. Returns its size in bytes.
    pub(super) fn snapshot(&mut self, to: Recipient, at: TableNow, you: Option<Mark>) -> usize {
        let mut size = 0;
        at.snapshot(you, |message| {
            let bytes = message.encode();
            size += bytes.len();
            self.send_table_news(to, &message, bytes);
        });
        size
    }

    /// Returns its size in bytes.
    pub(super) fn send_list(&mut self, to: Recipient, list: List) -> usize {
        let mut size = 0;
        for message in list.messages() {
            let bytes = message.encode();
            size += bytes.len();
            self.send(to, &message, bytes);
        }
        size
    }

    pub(super) fn is_saturated(&self, to: Recipient) -> bool {
        self.saturated.contains_key(&to.connection)
    }

    fn send_table_news(&mut self, to: Recipient, message: &ToClient, bytes: Bytes) {
        if let Some(has_missed_news) = self.saturated.get_mut(&to.connection) {
            *has_missed_news = true;
            return;
        }
        self.send(to, message, bytes);
        if let ToClient::Over { .. } = message {
            self.outputs.push_back(Output::RequestReceipt(to.connection));
        }
    }

    /// `bytes` is the message encoded, which a whole table can share.
    fn send(&mut self, to: Recipient, message: &ToClient, bytes: Bytes) {
        let bytes = match newer_than_first_release(message) {
            Some((needed, stand_in)) if !to.capabilities.contains(needed) => {
                stand_in.map(|older| older.encode())
            }
            _ => Some(bytes),
        };
        self.outputs.extend(bytes.map(|bytes| Output::Send(to.connection, bytes)));
    }
}

/// What refuses a sign-in only refuses the request of someone who is signed in.
pub(super) fn refusal_for(farewell: Farewell) -> Refusal {
    match farewell {
        Farewell::BadName => Refusal::BadName,
        Farewell::BadVariant => Refusal::BadVariant,
        Farewell::RoomFull => Refusal::RoomFull,
        Farewell::RoomVariant(_) => Refusal::RoomVariant,
        Farewell::SignupClosed => Refusal::SignupClosed,
        _ => Refusal::Unavailable,
    }
}
