//! Which entrants are here, and how long the tournament waits for each of the others.

use std::collections::BTreeSet;

use crate::{
    time::Time,
    tournament::{EntrantId, Fault},
};

/// An absence keeps the fault that it began with: falling silent, or closing the connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Present,
    Awaited {
        until: Time,
        fault: Fault,
    },
    /// Play goes on without them, though they may still come back.
    Missing(Fault),
}

pub(super) struct Attendance {
    /// By [`EntrantId`].
    entrants: Vec<Presence>,
    deadlines: BTreeSet<(Time, EntrantId)>,
}

impl Attendance {
    pub(super) fn new(entrants: usize) -> Self {
        Self { entrants: vec![Presence::Present; entrants], deadlines: BTreeSet::new() }
    }

    /// An absence that has begun already keeps its deadline.
    pub(super) fn wait_for(&mut self, entrant: EntrantId, until: Time, fault: Fault) {
        if self.is_present(entrant) {
            self.set(entrant, Presence::Awaited { until, fault });
        }
    }

    /// Returns false if they were missing already.
    pub(super) fn mark_missing(&mut self, entrant: EntrantId, fault: Fault) -> bool {
        let is_news = self.missing_for(entrant).is_none();
        if is_news {
            self.set(entrant, Presence::Missing(fault));
        }
        is_news
    }

    pub(super) fn mark_present(&mut self, entrant: EntrantId) {
        self.set(entrant, Presence::Present);
    }

    /// Makes an entrant who is awaited missing, and returns the fault. Does nothing to any other.
    pub(super) fn stop_waiting_for(&mut self, entrant: EntrantId) -> Option<Fault> {
        let Presence::Awaited { fault, .. } = self.entrants[entrant] else { return None };
        self.set(entrant, Presence::Missing(fault));
        Some(fault)
    }

    pub(super) fn first_overdue(&self, now: Time) -> Option<EntrantId> {
        self.deadlines.first().filter(|&&(until, _)| until <= now).map(|&(_, entrant)| entrant)
    }

    /// `None` if nobody is awaited.
    pub(super) fn next_deadline(&self) -> Option<Time> {
        self.deadlines.first().map(|&(until, _)| until)
    }

    pub(super) fn is_present(&self, entrant: EntrantId) -> bool {
        self.entrants[entrant] == Presence::Present
    }

    pub(super) fn is_awaited(&self, entrant: EntrantId) -> bool {
        matches!(self.entrants[entrant], Presence::Awaited { .. })
    }

    pub(super) fn missing_for(&self, entrant: EntrantId) -> Option<Fault> {
        match self.entrants[entrant] {
            Presence::Missing(fault) => Some(fault),
            Presence::Present | Presence::Awaited { .. } => None,
        }
    }

    fn set(&mut self, entrant: EntrantId, presence: Presence) {
        let before = std::mem::replace(&mut self.entrants[entrant], presence);
        if let Presence::Awaited { until, .. } = before {
            self.deadlines.remove(&(until, entrant));
        }
        if let Presence::Awaited { until, .. } = presence {
            self.deadlines.insert((until, entrant));
        }
    }
}
