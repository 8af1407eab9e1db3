//! Decides what becomes of one request: it is carried out here, it waits for the cluster, or it goes to
//! another server.

use std::time::Duration;

use tracing::info;

use super::Member;
use crate::{
    protocol::{AdminReply, Refusal},
    server::{
        cluster::{
            claims::Owner,
            inquiries::Asker,
            inquiry::{Findings, Inquiry},
            passport::Input,
        },
        hub::{Errand, Hub, NewName},
        ids::{ConnectionId, Epoch},
        store::Claim,
    },
    time::{Time, secs},
};

/// How long a server that is to stop waits for the host to take its answer.
const DRAIN_REPLY_TIME: Duration = secs(2);

/// A ruling of the host's that has yet to come back in the feed.
pub(super) struct PendingRuling {
    pub batch: u64,
    /// They are kept until then, and other requests for them wait.
    pub claims: Vec<Claim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wait {
    /// For the database to say whose some claims are.
    Claims,
    Findings,
    /// For a moment, since its owner may have died, or a ruling or a read is under way.
    Tick,
    /// For its client to dial another server.
    Redirect {
        to: Epoch,
        until: Time,
    },
    /// The hub has let it go. It goes once this batch, which releases its name, is stored.
    Leaving {
        to: Epoch,
        batch: u64,
    },
}

pub(super) enum Step {
    Handle,
    /// It has been answered.
    Skip,
    Wait(Wait),
    Go(Epoch),
}

impl Member {
    pub(super) fn decide(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        input: &Input,
        findings: Option<&Findings>,
    ) -> Step {
        let errand = hub.errand(now, from, input);
        match (&errand, findings) {
            (Errand::Local, _) | (Errand::List(_), Some(_)) => Step::Handle,
            (Errand::At(claims), _) => self.locate(claims, claims.len()),
            (Errand::List(inquiry) | Errand::Visit(inquiry), None) => {
                let is_allowed = hub.may_inquire(now, from, &errand);
                self.ask_the_others(now, hub, from, inquiry.clone(), is_allowed)
            }
            (Errand::Visit(_), Some(findings)) => {
                findings.first().map_or(Step::Handle, |&(at, _)| self.go(at))
            }
            (Errand::Ruling { subject, new_name }, _) => {
                self.begin_ruling(now, hub, from, subject.clone(), new_name.as_ref())
            }
            (Errand::Drain, _) => {
                let reply = self.drain(now, hub, from);
                hub.reply_to_host(now, from, &reply);
                Step::Skip
            }
        }
    }

    /// Asks for all of `claims` in one commit. If another server owns one of the first
    /// `routing_claims` of them, the request goes there.
    fn locate(&mut self, claims: &[Claim], routing_claims: usize) -> Step {
        let ruling = self.ruling.as_ref().map_or(&[][..], |ruling| &ruling.claims);
        if claims.iter().any(|claim| ruling.contains(claim)) {
            return Step::Wait(Wait::Tick);
        }
        let Some(owners) =
            claims.iter().map(|claim| self.claims.owner(claim)).collect::<Option<Vec<_>>>()
        else {
            claims.iter().for_each(|claim| self.claims.ask(claim.clone()));
            return Step::Wait(Wait::Claims);
        };
        match owners[..routing_claims].iter().find(|&&owner| owner != Owner::Here) {
            Some(&Owner::Elsewhere(owner)) => self.go(owner),
            _ => Step::Handle,
        }
    }

    fn go(&self, to: Epoch) -> Step {
        self.peers.address_of(to).map_or(Step::Wait(Wait::Tick), |_| Step::Go(to))
    }

    fn ask_the_others(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        inquiry: Inquiry,
        is_within_rate_limits: bool,
    ) -> Step {
        if self.peers.with_games().next().is_none() {
            return Step::Handle;
        }
        if !hub.is_host(from) && (self.inquiries.is_full() || !is_within_rate_limits) {
            hub.refuse_request(now, from, Refusal::TooFast);
            return Step::Skip;
        }
        self.inquire(Asker::Connection(from), inquiry);
        Step::Wait(Wait::Findings)
    }

    /// One ruling is made at a time in the whole cluster, by a server that has read all before it.
    fn begin_ruling(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        subject: Option<Claim>,
        new_name: Option<&NewName>,
    ) -> Step {
        let routing_claims = usize::from(subject.is_some());
        let new_claim = new_name.map(|name| name.claim.clone());
        let claims: Vec<_> = subject.into_iter().chain([Claim::Rulings]).chain(new_claim).collect();
        let step = self.locate(&claims, routing_claims);
        let is_here = |claim| self.claims.owner(claim) == Some(Owner::Here);
        match (step, new_name.filter(|name| !is_here(&name.claim))) {
            (Step::Handle, Some(taken)) => {
                hub.reply_to_host(now, from, &AdminReply::Failed { text: taken.refusal.clone() });
                Step::Skip
            }
            (Step::Handle, None) if is_here(&Claim::Rulings) => {
                self.ruling = Some(PendingRuling { batch: hub.next_batch(now), claims });
                Step::Handle
            }
            (Step::Handle, None) => Step::Wait(Wait::Tick),
            (step, _) => step,
        }
    }

    fn drain(&mut self, now: Time, hub: &Hub, from: ConnectionId) -> AdminReply {
        let refusal = if self.homes.is_relayed(from) {
            "drain must be a connection's first command"
        } else if self.peers.count_sound_others() == 0 {
            "no other server is running to take this one's games; start one first"
        } else {
            self.drain.get_or_insert((from, now + DRAIN_REPLY_TIME));
            let games = hub.tables().filter(|table| !table.has_ended()).count();
            let text = format!("This server is stopping. Games that move to another: {games}.");
            info!("host: {text}");
            return AdminReply::Done { text };
        };
        AdminReply::Failed { text: refusal.into() }
    }
}
