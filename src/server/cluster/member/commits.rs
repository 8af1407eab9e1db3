//! The exchange with the database: one commit at a time, and all that its reply brings.

use std::{sync::Arc, time::Duration};

use tracing::error;

use super::Member;
use crate::{
    server::{
        hub::Hub,
        ids::{ConnectionId, Epoch},
        store::{Bulletin, Commit, Edit, FeedEntry, Joined, LEASE, Report},
    },
    time::{Time, earliest, ms, secs},
};

const RENEWAL_INTERVAL: Duration = secs(1);
/// The least time from one commit's start to the next's. So however many moves there are, a server
/// makes at most 250 commits a second.
const COMMIT_INTERVAL: Duration = ms(4);
/// No player is shown anything while a commit is under way, so one that takes this long stops the clocks.
const STALL: Duration = ms(400);
const RETRY_WAIT: Duration = ms(100);

pub(super) struct Commits {
    /// The latest place in the feed, and the latest revision of the rulings, that have been taken in.
    cursor: u64,
    revision: u64,
    /// The number of the latest commit that is known to be stored.
    pub stored: u64,
    stage: Stage,
    sent_at: Time,
    /// When the commit that is under way was first sent.
    begun_at: Option<Time>,
    /// When the latest commit was sent that has been answered. The lease runs from no earlier.
    renewed_at: Time,
    /// The database has said that there is something to read.
    is_woken: bool,
    unsettled: Vec<Epoch>,
    earlier_epochs: Vec<Epoch>,
    is_resigning: bool,
}

enum Stage {
    Idle,
    Sent(Arc<Commit>),
    /// It failed, or was made before a ruling. It goes again under the same number.
    ToResend(Arc<Commit>, Time),
    Resigned,
}

impl Commits {
    pub(super) fn new(now: Time, joined: &Joined, earlier_epochs: Vec<Epoch>) -> Self {
        Self {
            cursor: joined.cursor,
            revision: joined.rulings.revision,
            stored: 0,
            stage: Stage::Idle,
            sent_at: Time::ZERO,
            begun_at: None,
            renewed_at: now,
            is_woken: true,
            unsettled: Vec::new(),
            earlier_epochs,
            is_resigning: false,
        }
    }
}

impl Member {
    /// By this server's own clock. From then on another may have its games.
    pub fn lease_ends_at(&self) -> Time {
        self.commits.renewed_at + LEASE
    }

    /// This epoch, and the earlier ones that it has not got as far as adopting.
    pub fn into_epochs(self) -> Vec<Epoch> {
        let mut epochs = self.commits.earlier_epochs;
        epochs.push(self.epoch);
        epochs
    }

    /// How long the commit that is under way has taken, if that is so long that players would notice.
    pub(super) fn stall(&self, now: Time) -> Option<Duration> {
        self.commits.begun_at.map(|at| now - at).filter(|&span| span >= STALL)
    }

    pub fn handle_wake(&mut self) {
        self.commits.is_woken = true;
    }

    /// The next commit is the last. From now on a reply changes nothing but that.
    pub fn resign(&mut self) {
        self.commits.is_resigning = true;
    }

    pub fn has_resigned(&self) -> bool {
        matches!(self.commits.stage, Stage::Resigned)
    }

    pub(super) fn next_commit_at(&self, hub: &Hub) -> Option<Time> {
        let Commits { ref stage, sent_at, is_woken, is_resigning, .. } = self.commits;
        let has_work = is_woken
            || is_resigning
            || hub.has_unstored_changes()
            || self.claims.has_changes()
            || !self.outbox.is_empty();
        let soonest = sent_at + COMMIT_INTERVAL;
        match stage {
            Stage::Sent(_) | Stage::Resigned => None,
            Stage::ToResend(_, at) => Some(*at),
            Stage::Idle if has_work => Some(soonest),
            Stage::Idle => {
                let adoption = self.peers.poll_timeout().map(|at| at.max(soonest));
                // A relay that has died must be noticed as soon as a client that has.
                let doubt = self.peers.next_doubt_at().filter(|_| !self.homes.is_empty());
                earliest([
                    Some(sent_at + RENEWAL_INTERVAL),
                    adoption,
                    doubt.map(|at| at.max(soonest)),
                ])
            }
        }
    }

    pub fn poll_commit(&mut self, now: Time, hub: &mut Hub) -> Option<Arc<Commit>> {
        self.claims.mark_for_review(hub.take_unused_claims());
        if let Stage::Idle = self.commits.stage {
            let ruling = self.ruling.as_ref().map_or(&[][..], |ruling| &ruling.claims);
            self.claims.release_unneeded(|claim| hub.needs(claim) || ruling.contains(claim));
        }
        self.next_commit_at(hub).filter(|&at| at <= now)?;
        let commit = match &self.commits.stage {
            Stage::ToResend(commit, _) => commit.clone(),
            _ => Arc::new(self.make_commit(now, hub)),
        };
        let commits = &mut self.commits;
        commits.begun_at.get_or_insert(now);
        (commits.stage, commits.sent_at, commits.is_woken) =
            (Stage::Sent(commit.clone()), now, false);
        Some(commit)
    }

    fn make_commit(&mut self, now: Time, hub: &mut Hub) -> Commit {
        let (releases, claims) = self.claims.take_changes();
        let resigns = self.commits.is_resigning;
        Commit {
            cursor: self.commits.cursor,
            revision: self.commits.revision,
            settles: std::mem::take(&mut self.commits.unsettled),
            releases,
            claims,
            letters: self.outbox.take(),
            adopts: if resigns { Vec::new() } else { self.peers.due_for_adoption(now) },
            succeeds: self.commits.earlier_epochs.clone(),
            resigns,
            ..hub.begin_commit(now, self.epoch)
        }
    }

    /// The commit may or may not have been stored. Its number tells the database which.
    pub fn handle_failure(&mut self, now: Time) {
        if let Stage::Sent(commit) = &self.commits.stage {
            self.commits.stage = Stage::ToResend(commit.clone(), now + RETRY_WAIT);
        }
    }

    /// `new_id` names each connection that another server begins to relay.
    pub fn handle_report(
        &mut self,
        now: Time,
        hub: &mut Hub,
        report: Report,
        new_id: &mut dyn FnMut() -> ConnectionId,
    ) {
        let Stage::Sent(mut commit) = std::mem::replace(&mut self.commits.stage, Stage::Idle)
        else {
            return;
        };
        self.commits.renewed_at = self.commits.sent_at;
        let Report { is_stored, owners, feed, servers, estates, next_game_serial } = report;
        self.commits.cursor = feed.last().map_or(self.commits.cursor, |entry| entry.position);
        let (letters, bulletins): (Vec<_>, Vec<_>) =
            feed.into_iter().partition(|entry| entry.is_letter);
        if is_stored {
            if let Some(stall) = self.stall(now) {
                hub.give_back_time(now, stall);
            }
            (self.commits.begun_at, self.is_stalled) = (None, false);
            self.commits.stored = commit.batch.number;
            self.commits.earlier_epochs.clear();
            hub.handle_stored(now);
        }
        for entry in bulletins {
            self.read_bulletin(now, hub, &entry, (!is_stored).then(|| Arc::make_mut(&mut commit)));
        }
        hub.handle_flushed(now, self.commits.stored);
        if !is_stored {
            let outdated = Arc::make_mut(&mut commit);
            (outdated.cursor, outdated.revision) = (self.commits.cursor, self.commits.revision);
            self.commits.stage = Stage::ToResend(commit.clone(), now);
        } else if commit.resigns {
            self.commits.stage = Stage::Resigned;
        }
        if self.commits.is_resigning {
            return;
        }
        hub.follow_game_serials(next_game_serial);
        let sound_before = self.peers.sound_others();
        let lost = self.peers.update(now, &servers);
        if self.peers.sound_others() != sound_before {
            self.review_relays(now, hub);
        }
        self.claims.handle_answers(self.epoch, &commit.claims, &owners);
        self.end_waits_for_the_store();
        if !estates.is_empty() {
            self.commits.unsettled.extend(estates.iter().map(|estate| estate.epoch));
            estates.into_iter().for_each(|estate| hub.adopt(now, estate));
            self.claims.ask_unless_held(hub.claims_of_players().chain(hub.claims_of_tournaments()));
        }
        self.take_up_answers(now, hub, &lost);
        self.claims.forget_answers();
        letters.iter().for_each(|entry| self.read_letters(now, hub, entry, new_id));
        lost.into_iter().for_each(|epoch| self.handle_lost_server(now, hub, epoch));
        self.take_up_findings(now, hub);
    }

    /// `unstored` is a commit that the database has sent back, and that needs any new names too.
    fn read_bulletin(
        &mut self,
        now: Time,
        hub: &mut Hub,
        entry: &FeedEntry,
        mut unstored: Option<&mut Commit>,
    ) {
        let Ok(bulletin) = postcard::from_bytes::<Bulletin>(&entry.bytes) else {
            return error!("cannot read server {}'s results; restart this server", entry.sender.0);
        };
        if let Some(host) = &bulletin.host {
            self.commits.revision = host.rulings.revision;
            for edit in &host.edits {
                if let (Edit::Rename { old, new }, Some(commit)) = (edit, &mut unstored) {
                    commit.rename(old, new);
                }
            }
        }
        hub.apply_bulletin(now, bulletin, entry.sender == self.epoch);
    }
}
