//! The inquiries that this server has made, until every other has answered.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{
    inquiry::{Finding, Findings, Inquiry},
    letter::{Letter, Outbox},
};
use crate::server::ids::{ConnectionId, Epoch};

/// Players are refused beyond this. The host, the projectors and this server itself ask only a few.
const MAX_OPEN: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    Connection(ConnectionId),
    /// Someone who has not signed in, by the number that the caller gave.
    Onlooker(u64),
    /// Those here who follow a player elsewhere.
    Followers,
}

struct Open {
    asker: Asker,
    inquiry: Inquiry,
    awaited: BTreeSet<Epoch>,
    findings: Findings,
}

#[derive(Default)]
pub struct Inquiries {
    open: BTreeMap<u64, Open>,
    last_number: u64,
    answered: VecDeque<(Asker, Findings)>,
}

impl Inquiries {
    pub fn is_full(&self) -> bool {
        self.open.len() >= MAX_OPEN
    }

    pub fn is_open_for(&self, asker: Asker) -> bool {
        self.open.values().any(|open| open.asker == asker)
    }

    pub fn ask(
        &mut self,
        asker: Asker,
        inquiry: Inquiry,
        of: BTreeSet<Epoch>,
        outbox: &mut Outbox,
    ) {
        self.last_number += 1;
        let number = self.last_number;
        of.iter()
            .for_each(|&to| outbox.post(to, Letter::Inquiry { number, inquiry: inquiry.clone() }));
        self.open.insert(number, Open { asker, inquiry, awaited: of, findings: Findings::new() });
        self.close_if_answered(number);
    }

    pub fn handle_finding(&mut self, from: Epoch, number: u64, finding: Option<Finding>) {
        if let Some(open) = self.open.get_mut(&number)
            && open.awaited.remove(&from)
        {
            open.findings.extend(finding.map(|finding| (from, finding)));
            self.close_if_answered(number);
        }
    }

    /// What that server had is now another's, which may have answered before it did. So all are asked
    /// again, unless that would tell their players something twice.
    pub fn handle_lost_server(
        &mut self,
        lost: Epoch,
        others: &BTreeSet<Epoch>,
        outbox: &mut Outbox,
    ) {
        let waiting = self.open.iter().filter(|(_, open)| open.awaited.contains(&lost));
        for number in waiting.map(|(&number, _)| number).collect::<Vec<_>>() {
            if let Inquiry::Tell { .. } = self.open[&number].inquiry {
                self.handle_finding(lost, number, None);
            } else if let Some(Open { asker, inquiry, .. }) = self.open.remove(&number) {
                self.ask(asker, inquiry, others.clone(), outbox);
            }
        }
    }

    pub fn poll_answered(&mut self) -> Option<(Asker, Findings)> {
        self.answered.pop_front()
    }

    fn close_if_answered(&mut self, number: u64) {
        if self.open[&number].awaited.is_empty()
            && let Some(open) = self.open.remove(&number)
        {
            self.answered.push_back((open.asker, open.findings));
        }
    }
}
