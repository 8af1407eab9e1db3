//! Gets each request to the server that it is for. A request that has to wait for the database holds
//! up those behind it on its connection, so they are all carried out in order.

use std::collections::VecDeque;

use super::{
    Member,
    routing::{Step, Wait},
};
use crate::{
    protocol::ToServer,
    server::{
        cluster::{
            claims::Owner,
            inquiry::Findings,
            passport::{Handover, Input},
        },
        event::ConnectionEvent,
        hub::{Hub, REDIRECT_TIME},
        ids::{ConnectionId, Epoch},
        store::Claim,
        wire::Output,
    },
    time::Time,
};

/// A connection with more inputs than this waiting is closed.
const MAX_HELD: usize = 256;

pub(super) struct Held {
    wait: Wait,
    /// It is the first of these that waits.
    inputs: VecDeque<Input>,
    /// Its client was told to dial another server, and is still here.
    has_failed_redirect: bool,
}

impl Member {
    /// For a connection that this server's hub has.
    pub(super) fn dispatch(&mut self, now: Time, hub: &mut Hub, from: ConnectionId, input: Input) {
        if input.is_close() {
            self.held.remove(&from);
            hub.forget_connection(from);
            self.drain = self.drain.map(|(host, at)| (host, if host == from { now } else { at }));
        }
        let Some(held) = self.held.get_mut(&from).filter(|_| !hub.is_urgent(from, &input)) else {
            let held =
                Held { wait: Wait::Tick, inputs: [input].into(), has_failed_redirect: false };
            return self.attend(now, hub, from, held, None);
        };
        let is_silent = matches!(input, Input::Event(ConnectionEvent::Silent));
        let has_gone =
            is_silent && (held.has_failed_redirect || matches!(held.wait, Wait::Redirect { .. }));
        if has_gone || held.inputs.len() >= MAX_HELD {
            self.held.remove(&from);
            hub.hang_up(now, from);
        } else {
            held.inputs.push_back(input);
        }
    }

    pub(super) fn retry(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        findings: Option<Findings>,
    ) {
        if let Some(held) = self.held.remove(&from) {
            self.attend(now, hub, from, held, findings);
        }
    }

    pub(super) fn retry_overdue(&mut self, now: Time, hub: &mut Hub) {
        for held in self.held.values_mut() {
            if matches!(held.wait, Wait::Redirect { until, .. } if until <= now) {
                (held.wait, held.has_failed_redirect) = (Wait::Tick, true);
            }
        }
        self.retry_where(now, hub, |wait| wait == Wait::Tick);
    }

    /// Call it while the database's answers about claims are at hand. `lost` have been adopted.
    pub(super) fn take_up_answers(&mut self, now: Time, hub: &mut Hub, lost: &[Epoch]) {
        self.retry_where(now, hub, |wait| match wait {
            Wait::Claims => true,
            Wait::Tick => !lost.is_empty(),
            Wait::Redirect { to, .. } => lost.contains(&to),
            Wait::Findings | Wait::Leaving { .. } => false,
        });
        for variant in self.wanted_pools.clone() {
            if let Some(Owner::Elsewhere(owner)) = self.claims.owner(&Claim::Pool(variant)) {
                for connection in hub.movable_seekers(variant) {
                    self.send_unasked(now, hub, connection, owner, Input::request(&ToServer::Find));
                }
            }
        }
    }

    /// Moves a player for a request that is made on their behalf, unless they have one of their own.
    pub(super) fn send_unasked(
        &mut self,
        now: Time,
        hub: &mut Hub,
        who: ConnectionId,
        to: Epoch,
        request: Input,
    ) {
        if !self.held.contains_key(&who)
            && !hub.is_reading_for(who)
            && self.peers.address_of(to).is_some()
            && let Some(inputs) = hub.depart(now, who, request)
        {
            let wait = Wait::Leaving { to, batch: hub.next_batch(now) };
            self.held.insert(who, Held { wait, inputs: inputs.into(), has_failed_redirect: false });
        }
    }

    /// Call it only once the hub has no outputs, since its last words to that connection go first.
    /// Returns whether there was one to hand over.
    pub(super) fn hand_over_next(&mut self, now: Time, hub: &mut Hub) -> bool {
        let Some(connection) = self.leaving.pop_front() else { return false };
        if let Some(Held { wait: Wait::Leaving { to, .. }, inputs, has_failed_redirect }) =
            self.held.remove(&connection)
        {
            hub.forget_connection(connection);
            let handover =
                Handover { to, may_redirect: !has_failed_redirect, inputs: inputs.into() };
            match self.homes.is_relayed(connection) {
                true => self.homes.hand_back(connection, handover, &mut self.outbox),
                false => self.connect_to_home(now, hub, connection, handover),
            }
        }
        true
    }

    /// For a client that is connected to this server, and that no hub has at the moment.
    pub(super) fn connect_to_home(
        &mut self,
        now: Time,
        hub: &mut Hub,
        connection: ConnectionId,
        handover: Handover,
    ) {
        if handover.to == self.epoch {
            handover
                .inputs
                .into_iter()
                .for_each(|input| self.dispatch(now, hub, connection, input));
        } else if self.peers.contains(handover.to) {
            self.fronts.open(connection, handover, &mut self.outbox);
        } else {
            self.outputs.push_back(Output::Close(connection, Default::default()));
        }
    }

    /// Call it after each commit that is stored.
    pub(super) fn end_waits_for_the_store(&mut self) {
        let stored = self.commits.stored;
        if let Some(ruling) = self.ruling.take_if(|ruling| ruling.batch <= stored) {
            self.claims.mark_for_review(ruling.claims);
        }
        let may_leave =
            |held: &Held| matches!(held.wait, Wait::Leaving { batch, .. } if batch <= stored);
        self.leaving =
            self.held.iter().filter(|(_, held)| may_leave(held)).map(|(&id, _)| id).collect();
    }

    fn retry_where(&mut self, now: Time, hub: &mut Hub, is_over: impl Fn(Wait) -> bool) {
        let due = self.held.iter().filter(|(_, held)| is_over(held.wait)).map(|(&id, _)| id);
        for connection in due.collect::<Vec<_>>() {
            self.retry(now, hub, connection, None);
        }
    }

    /// Carries out inputs until one has to wait. `findings` are for the first.
    fn attend(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        mut held: Held,
        mut findings: Option<Findings>,
    ) {
        while let Some(input) = held.inputs.pop_front() {
            let step = match self.decide(now, hub, from, &input, findings.as_ref()) {
                Step::Go(_) if hub.is_reading_for(from) => Step::Wait(Wait::Tick),
                step => step,
            };
            let findings = findings.take().unwrap_or_default();
            let redirect = match step {
                Step::Go(to) if !held.has_failed_redirect => self.peers.address_of(to),
                _ => None,
            };
            held.wait = match step {
                Step::Skip => continue,
                Step::Handle => {
                    self.carry_out(now, hub, from, input, findings);
                    continue;
                }
                Step::Wait(wait) => {
                    held.inputs.push_front(input);
                    wait
                }
                Step::Go(to)
                    if redirect.is_some_and(|at| hub.redirect_guest(now, from, &input, at)) =>
                {
                    held.inputs.push_front(input);
                    Wait::Redirect { to, until: now + REDIRECT_TIME }
                }
                Step::Go(to) => {
                    let Some(first) = hub.depart(now, from, input) else { continue };
                    held.inputs = first.into_iter().chain(held.inputs).collect();
                    Wait::Leaving { to, batch: hub.next_batch(now) }
                }
            };
            self.held.insert(from, held);
            return;
        }
    }

    fn carry_out(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        input: Input,
        findings: Findings,
    ) {
        hub.with_findings(findings, |hub| hub.handle_input(now, from, input));
        if hub.is_host(from) {
            // A new tournament's code is public, and an earlier one of that code has been given another.
            self.claims.ask_unless_held(hub.claims_of_tournaments());
        }
    }
}
