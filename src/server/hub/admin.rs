//! Where a host's connection and requests go, and the requests that concern the whole server.

use tracing::info;

use super::Hub;
use crate::{
    protocol::{
        AdminReply, AdminRequest, DecodeError, Farewell, NOTE_BYTES, NOTE_LENGTH, length, printable,
    },
    server::{
        admins::{self, NextStep},
        cluster::inquiry::Finding,
        event::{ConnectionEvent, Event},
        ids::ConnectionId,
        store::{HostQuery, Query},
        wire::{Notice, Output},
    },
    time::Time,
};

/// What follows from a request that has not been refused.
pub(super) enum Outcome {
    Reply(AdminReply),
    /// Something has changed, as this sentence says.
    Changed(String),
    /// Things were as the command would leave them. That too is said only once it is stored.
    Unchanged(String),
    /// The answer is in the store, and must reflect all that has happened so far.
    ReadLatest(HostQuery),
    /// The answer is the next page of such a read.
    ReadOn(HostQuery),
}

/// A refusal is one sentence for the host, and means that nothing has changed.
pub(super) type AdminResult = Result<Outcome, String>;

pub(super) const STORE_IS_BEHIND: &str =
    "the server has yet to store earlier changes; try again, or check its disk and log";

impl Hub {
    /// For a connection whose first message is a host's.
    pub(super) fn admit_admin(&mut self, now: Time, connection: ConnectionId, message: &[u8]) {
        if self.make_guest_an_admin(now, connection) {
            self.route_admin_message(now, connection, message);
        }
    }

    /// Returns whether they have the host's key. If not, they are turned away.
    pub(super) fn make_guest_an_admin(&mut self, now: Time, connection: ConnectionId) -> bool {
        self.players.hand_over_guest(now, connection, |key| self.admins.admit(connection, key))
    }

    pub(super) fn route_admin_event(
        &mut self,
        now: Time,
        connection: ConnectionId,
        event: ConnectionEvent,
    ) {
        match event {
            ConnectionEvent::Message(bytes) => self.route_admin_message(now, connection, &bytes),
            ConnectionEvent::Delivered => self.admins.handle_delivered(connection),
            ConnectionEvent::Closed(_) => self.admins.remove(connection),
            _ => {}
        }
    }

    pub(super) fn route_admins_effect(&mut self, effect: admins::Effect) {
        match effect {
            admins::Effect::Send(to, bytes) => self.wire.pass_on(Output::Send(to, bytes)),
            admins::Effect::RequestReceipt(to) => self.wire.pass_on(Output::RequestReceipt(to)),
            admins::Effect::Read(to, query) => self.reads.begin_for_host(to, Query::Host(query)),
        }
    }

    fn route_admin_message(&mut self, now: Time, connection: ConnectionId, message: &[u8]) {
        let result = match (AdminRequest::unwrap(message), self.admins.is_idle(connection)) {
            (None, _) => return,
            (Some(Err(DecodeError::Malformed)), _) | (_, false) => {
                self.admins.remove(connection);
                return self.wire.close(connection, Some(Farewell::Protocol));
            }
            (Some(Err(DecodeError::UnknownTag(_))), _) => {
                Err("this server is too old for that command; upgrade it".into())
            }
            (Some(Ok(request)), _) => self.carry_out(now, connection, request),
        };
        let step = match result {
            Err(text) => return self.admins.reply(connection, &AdminReply::Failed { text }),
            Ok(Outcome::Reply(reply)) => return self.admins.reply(connection, &reply),
            Ok(Outcome::ReadOn(query)) => return self.admins.read(connection, query),
            Ok(Outcome::ReadLatest(query)) => NextStep::Read(query),
            Ok(Outcome::Unchanged(text)) => NextStep::Confirm(text),
            Ok(Outcome::Changed(text)) => {
                info!("host: {text}");
                self.journal.request_batch(now);
                NextStep::Confirm(text)
            }
        };
        self.admins.after_storing(now, connection, self.journal.batch_with_everything(), step);
    }

    fn carry_out(&mut self, now: Time, from: ConnectionId, request: AdminRequest) -> AdminResult {
        match request {
            AdminRequest::Status => Ok(self.report_status(now)),
            AdminRequest::Players { from } => Ok(self.report_players(from)),
            AdminRequest::Games { from } => Ok(self.report_games(from)),
            AdminRequest::Bans => Ok(self.report_restrictions()),
            AdminRequest::Say { text } => self.say(&text),
            AdminRequest::Kick { name } => self.kick(now, &name),
            AdminRequest::Ban { name } => self.ban(now, &name),
            AdminRequest::Unban { name } => self.unban(&name),
            AdminRequest::Rename { old, new } => self.rename(now, &old, &new),
            AdminRequest::Release { name } => self.release(&name),
            AdminRequest::Chat { is_on } => self.set_chat(is_on),
            AdminRequest::Mute { name } => self.set_muted(&name, true),
            AdminRequest::Unmute { name } => self.set_muted(&name, false),
            AdminRequest::Ladder { season, from } => self.report_ladder(season, from),
            AdminRequest::Archive { rest: None } => Ok(Outcome::ReadLatest(HostQuery::Games(None))),
            AdminRequest::Archive { rest } => Ok(Outcome::ReadOn(HostQuery::Games(rest))),
            AdminRequest::Backup if self.ladder.is_shared() => {
                Err("this server's data is in PostgreSQL; back it up with pg_dump".into())
            }
            AdminRequest::Backup => Ok(Outcome::ReadLatest(HostQuery::BeginBackup)),
            AdminRequest::BackupPiece { offset } if self.admins.owns_backup(from) => {
                Ok(Outcome::ReadOn(HostQuery::BackupPiece { offset }))
            }
            AdminRequest::BackupPiece { .. } => {
                Err("a restart or another backup has interrupted this one; try again".into())
            }
            AdminRequest::Drain => Err(
                "this server has no --database, so no other can take its games; stop it as usual"
                    .into(),
            ),
            AdminRequest::NewSeason => self.begin_season(),
            AdminRequest::CreateTournament { code, settings } => {
                self.create_for_host(now, &code, settings)
            }
            AdminRequest::StartTournament { code } => self.start_for_host(now, &code),
            AdminRequest::CancelTournament { code } => self.cancel_for_host(now, &code),
            AdminRequest::Tournaments => Ok(self.report_tournaments(now)),
            AdminRequest::Standings { code, with_results } => {
                self.report_standings(now, &code, with_results)
            }
        }
    }

    fn say(&mut self, text: &str) -> AdminResult {
        let text = as_note(text).ok_or(format!("a note has 1 to {NOTE_LENGTH} characters"))?;
        let elsewhere = self.findings.iter().map(|(_, finding)| match finding {
            Finding::Told(count) => *count,
            _ => 0,
        });
        let count = elsewhere.sum::<usize>() + self.tell_everyone(&text);
        let plural = if count == 1 { "" } else { "s" };
        let text = format!("Told {count} player{plural}: {text}");
        info!("host: {text}");
        // A note is not stored, so its reply has nothing to wait for.
        Ok(Outcome::Reply(AdminReply::Done { text }))
    }

    /// Returns how many there are.
    pub(super) fn tell_everyone(&mut self, note: &str) -> usize {
        let everyone = self.players.iter().filter_map(|player| self.players.recipient(player));
        self.wire.tell_all(everyone, note)
    }

    fn set_chat(&mut self, is_on: bool) -> AdminResult {
        let word = if is_on { "on" } else { "off" };
        if self.moderation.is_chat_on() == is_on {
            return Ok(Outcome::Unchanged(format!("Chat was {word} already.")));
        }
        self.moderation.set_chat(is_on);
        Ok(Outcome::Changed(format!("Chat is {word}.")))
    }

    fn begin_season(&mut self) -> AdminResult {
        if self.moderation.is_backlogged() {
            return Err(STORE_IS_BEHIND.into());
        }
        let old = self.moderation.season();
        if self.sharing.is_some() {
            // The ladder follows when this comes back in the feed.
            self.moderation.end_season(Vec::new());
        } else {
            self.moderation.end_season(self.ladder.end_season());
            self.events.push_back(Event::SeasonEnded);
        }
        Ok(Outcome::Changed(format!(
            "Season {} has begun, and the last ladder is kept for export ladder --season {old}.",
            self.moderation.season()
        )))
    }

    /// For when a new season has been stored.
    pub(super) fn tell_everyone_their_rating(&mut self) {
        for player in self.players.iter().collect::<Vec<_>>() {
            let rating = self.ladder.rating(self.players.name(player).folded());
            self.tell(player, Notice::Rating(rating, None));
        }
    }
}

/// What players are shown of a host's text. `None` if it is empty or too long.
pub(super) fn as_note(typed: &str) -> Option<String> {
    let text = printable(typed).trim().to_owned();
    (!text.is_empty() && length(&text) <= NOTE_LENGTH && text.len() <= NOTE_BYTES).then_some(text)
}
