//! Turns what has happened into the messages of `spec/game.md`. Nothing else in the server makes a
//! message for a client, or looks at what a client is capable of.

pub mod cluster;
mod hosted;
mod lists;
mod notice;
pub mod seat_view;
mod table;

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use bytes::Bytes;

use self::table::{millis, result_note};
pub(super) use self::{
    lists::{List, finished_game, live_game},
    notice::Notice,
    table::TableNow,
};
use super::{
    challenges::{LAPSE_TIME, News, Status},
    ids::{ConnectionId, Recipient},
    ladder::{Leader, PointsChange, Rating},
    one_shot::{SignUpNews, verdict_code},
    table::{Fact, MissedGame},
};
use crate::{
    game::Mark,
    net::Backlog,
    protocol::{Abort, Capabilities, Departure, Ending, Farewell, Message, Refusal, ToClient},
    tournament::Standing,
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
        let needs_receipt = matches!(notice, Notice::Missed(_) | Notice::LostSeat(..));
        let is_saturated = self.is_saturated(to);
        let mut send = |message: ToClient| self.send(to, &message, &message.encode());
        match notice {
            Notice::Welcome { instance, has_tournament, is_seated, variant } => {
                send(ToClient::Welcome {
                    capabilities: Capabilities::ALL.shared_with(to.capabilities).0,
                    instance,
                    tournament: has_tournament,
                    seated: is_seated,
                    variant,
                })
            }
            Notice::Rating(Rating { points, rank }, after) => {
                let after = after.map(|PointsChange { game, change }| (game, change));
                send(ToClient::Rating { points, rank, after });
            }
            Notice::Keeping(wait) => send(ToClient::Keeping { restore_ms: millis(wait) }),
            Notice::Seeking(variant) => send(ToClient::Seeking { variant }),
            Notice::Idle => send(ToClient::Idle),
            Notice::Following(name) => send(ToClient::Following { name: name.to_string() }),
            Notice::Renamed(name) => send(ToClient::Renamed { name: name.to_string() }),
            Notice::Challenge(news) => send(describe_challenge(news)),
            Notice::Waiting => send(ToClient::Waiting),
            Notice::Missed(game) => describe_missed_game(&game, to.capabilities, send),
            Notice::LostSeat(why, game) => {
                send(ToClient::Aborted { why });
                game.and_then(|game| result_note(&game.table, game.mark))
                    .into_iter()
                    .for_each(send);
            }
            Notice::Refused(why @ Refusal::Muted)
                if !to.capabilities.contains(Capabilities::MODERATION) =>
            {
                send(ToClient::Refused { why });
                send(ToClient::Note { text: "The host has turned your chat off.".into() });
            }
            Notice::Refused(why) => send(ToClient::Refused { why }),
            Notice::MoveRefused { game, turn, why } => {
                send(ToClient::MoveRefused { game, turn, why })
            }
            Notice::Top(leaders) => {
                for Leader { name, rating: Rating { points, rank } } in leaders {
                    send(ToClient::TopRow { rank, points, name: name.to_string() });
                }
                send(ToClient::TopEnd);
            }
            Notice::Synced => send(ToClient::Synced),
            Notice::SignUp(SignUpNews { entrants, rules, ends_in }) => send(ToClient::SignUp {
                entrants: entrants as u32,
                needed: rules.min_entrants as u32,
                most: rules.max_entrants as u32,
                ends_in_ms: millis(ends_in),
            }),
            Notice::Round { number, has_bye } => {
                send(ToClient::Round { number });
                if has_bye {
                    send(ToClient::Bye);
                }
            }
            Notice::Standings(rows) => {
                rows.into_iter().filter_map(describe_standing).for_each(send)
            }
            Notice::Verdict(verdict) => send(ToClient::Tournament { verdict }),
            Notice::HostedRound { number, has_bye } => {
                hosted::describe_round(number, has_bye, to.capabilities).into_iter().for_each(send)
            }
            Notice::Assigned(status, assignment) => send(ToClient::Entered { status, assignment }),
            Notice::News(_) if is_saturated => {}
            Notice::News(news) => {
                hosted::describe_news(news, to.capabilities).into_iter().for_each(send)
            }
            Notice::HostedVerdict(news, verdict) => {
                hosted::describe_verdict(news, verdict, to.capabilities).into_iter().for_each(send)
            }
            Notice::Withdrawn => send(ToClient::Withdrawn),
            Notice::Redirect(address) => send(ToClient::Redirect { addresses: vec![address] }),
        }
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
            audience.clone().for_each(|to| self.send_table_news(to, &message, &bytes));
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
            watchers.clone().for_each(|to| self.send_table_news(to, &message, &bytes));
        });
    }

    /// `you` is `None` for a watcher. Returns its size in bytes.
    pub(super) fn snapshot(&mut self, to: Recipient, at: TableNow, you: Option<Mark>) -> usize {
        let mut size = 0;
        at.snapshot(you, |message| {
            let bytes = message.encode();
            size += bytes.len();
            self.send_table_news(to, &message, &bytes);
        });
        size
    }

    /// Returns its size in bytes.
    pub(super) fn send_list(&mut self, to: Recipient, list: List) -> usize {
        let mut size = 0;
        for message in list.messages() {
            let bytes = message.encode();
            size += bytes.len();
            self.send(to, &message, &bytes);
        }
        size
    }

    pub(super) fn is_saturated(&self, to: Recipient) -> bool {
        self.saturated.contains_key(&to.connection)
    }

    fn send_table_news(&mut self, to: Recipient, message: &ToClient, bytes: &Bytes) {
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
    fn send(&mut self, to: Recipient, message: &ToClient, bytes: &Bytes) {
        let bytes = match newer_than_first_release(message) {
            Some((needed, stand_in)) if !to.capabilities.contains(needed) => {
                stand_in.map(|older| older.encode())
            }
            _ => Some(bytes.clone()),
        };
        self.outputs.extend(bytes.map(|bytes| Output::Send(to.connection, bytes)));
    }
}

/// The capability that a message needs, and what a client without it gets instead.
fn newer_than_first_release(message: &ToClient) -> Option<(Capabilities, Option<ToClient>)> {
    Some(match *message {
        ToClient::SignUp { .. }
        | ToClient::Bye
        | ToClient::Standing { .. }
        | ToClient::Away { .. }
        | ToClient::Recap => (Capabilities::DETAILS, None),
        ToClient::Left { mark, how } if !matches!(how, Departure::Gone | Departure::Resigned) => {
            (Capabilities::DETAILS, Some(ToClient::Left { mark, how: Departure::Resigned }))
        }
        ToClient::Proposed { .. } => (Capabilities::LOBBY, None),
        ToClient::Entered { .. } | ToClient::Withdrawn => (Capabilities::HOSTED, None),
        ToClient::Renamed { ref name } => {
            let text = format!("The host has changed your name to {name}.");
            (Capabilities::MODERATION, Some(ToClient::Note { text }))
        }
        ToClient::Servers { .. } | ToClient::Redirect { .. } => (Capabilities::CLUSTER, None),
        ToClient::Keeping { .. } => (Capabilities::RESTARTS, None),
        ToClient::Banks { .. } => (Capabilities::BANKS, None),
        ToClient::Over { winner, ending: Ending::Time } => {
            (Capabilities::BANKS, Some(ToClient::Over { winner, ending: Ending::Forfeit }))
        }
        ToClient::MoveRefused { game, turn, why: Refusal::OutOfTime } => {
            (Capabilities::BANKS, Some(ToClient::MoveRefused { game, turn, why: Refusal::NoGame }))
        }
        _ => return None,
    })
}

fn describe_missed_game(
    game: &MissedGame,
    capabilities: Capabilities,
    mut send: impl FnMut(ToClient),
) {
    let MissedGame { table, mark, lost_seat } = game;
    // A client that did not know of recaps would take the snapshot to mean that it has a seat.
    let has_recap = capabilities.contains(Capabilities::DETAILS) && table.result().is_some();
    if has_recap {
        send(ToClient::Recap);
        TableNow { table, elapsed: Duration::ZERO }.game_so_far(Some(*mark), &mut send);
    }
    if *lost_seat || !has_recap {
        let has_no_result = table.has_ended() && table.result().is_none();
        send(ToClient::Aborted {
            why: if has_no_result { Abort::Restart } else { Abort::Expired },
        });
    }
    result_note(table, *mark).into_iter().for_each(send);
}

fn describe_challenge(News { other, is_yours, status }: News) -> ToClient {
    let name = other.to_string();
    match status {
        Status::Open(variant) => {
            ToClient::Challenge { name, is_yours, variant, lapses_in_ms: millis(LAPSE_TIME) }
        }
        Status::Over(how) => ToClient::ChallengeOver { name, is_yours, how },
    }
}

pub(super) fn check_has_lobby(capabilities: Capabilities) -> Result<(), Refusal> {
    capabilities.contains(Capabilities::LOBBY).then_some(()).ok_or(Refusal::Unsupported)
}

pub(super) fn check_has_hosted(capabilities: Capabilities) -> Result<(), Refusal> {
    capabilities.contains(Capabilities::HOSTED).then_some(()).ok_or(Refusal::Unsupported)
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

fn describe_standing(row: Standing) -> Option<ToClient> {
    let Standing { place, points, wins, draws, losses, verdict, name, .. } = row;
    let verdict = verdict_code(verdict?);
    Some(ToClient::Standing { place, points, wins, draws, losses, verdict, name })
}
