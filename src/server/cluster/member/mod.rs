//! One epoch of a server: all that it knows of the cluster while it has a lease.
//!
//! `commits` exchanges batches with the database, `requests` decides which server a request is for,
//! and `letters` takes in what the other servers say.

mod commits;
mod letters;
mod requests;
mod routing;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use self::{commits::Commits, requests::Held};
use super::{
    claims::Claims,
    fronts::Fronts,
    homes::Homes,
    inquiries::{Asker, Inquiries},
    inquiry::{Findings, Inquiry},
    letter::Outbox,
    passport::Input,
    peers::Peers,
    seeks::Seeks,
};
use crate::{
    game::Variant,
    protocol::ToServer,
    server::{
        event::ConnectionEvent,
        hub::Hub,
        ids::{ConnectionId, Epoch},
        store::{Claim, Joined},
        wire::Output,
    },
    time::{Time, earliest, ms, secs},
};

/// How often waits are looked at. None of them needs to be more exact.
const TICK: Duration = ms(250);
/// How often followers look for a player who is on another server.
const FOLLOW_INTERVAL: Duration = secs(1);
/// How often every claim is checked. This catches those whose use ends without a word, as when a
/// missed game is dropped.
const SWEEP_INTERVAL: Duration = secs(30);
/// Bounds the letter in which they are looked for.
const MAX_FOLLOWED: usize = 2000;

pub struct Member {
    epoch: Epoch,
    commits: Commits,
    peers: Peers,
    claims: Claims,
    inquiries: Inquiries,
    seeks: Seeks,
    fronts: Fronts,
    homes: Homes,
    outbox: Outbox,
    /// The connections that have a request waiting for the cluster.
    held: BTreeMap<ConnectionId, Held>,
    /// Those of them that the hub has let go, and that may now be handed over.
    leaving: VecDeque<ConnectionId>,
    ruling: Option<routing::PendingRuling>,
    /// The variants whose pools have been asked for, while somebody still waits for them.
    wanted_pools: Vec<Variant>,
    /// The host's connection that has asked this server to stop, and when it does so at the latest.
    drain: Option<(ConnectionId, Time)>,
    /// The hub's deadlines are put off until the database answers.
    is_stalled: bool,
    next_tick: Time,
    next_follow: Time,
    next_sweep: Time,
    outputs: VecDeque<Output>,
    looks: VecDeque<(u64, Findings)>,
}

impl Member {
    /// `earlier` are this server's own past epochs, whose games it takes again.
    pub fn new(now: Time, joined: &Joined, earlier: Vec<Epoch>) -> Self {
        Self {
            epoch: joined.epoch,
            commits: Commits::new(now, joined, earlier),
            peers: Peers::new(now, joined.epoch),
            claims: Claims::default(),
            inquiries: Inquiries::default(),
            seeks: Seeks::default(),
            fronts: Fronts::default(),
            homes: Homes::default(),
            outbox: Outbox::default(),
            held: BTreeMap::new(),
            leaving: VecDeque::new(),
            ruling: None,
            wanted_pools: Vec::new(),
            drain: None,
            is_stalled: false,
            next_tick: now + TICK,
            next_follow: now + FOLLOW_INTERVAL,
            next_sweep: now + SWEEP_INTERVAL,
            outputs: VecDeque::new(),
            looks: VecDeque::new(),
        }
    }

    pub fn peers(&self) -> &Peers {
        &self.peers
    }

    /// False until its first commit has been answered.
    pub fn knows_its_peers(&self) -> bool {
        self.peers.contains(self.epoch)
    }

    /// For a client that is connected to this server.
    pub fn handle_connection(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        event: ConnectionEvent,
    ) {
        if self.fronts.relays(from) {
            self.outputs.extend(self.fronts.forward(from, Input::Event(event), &mut self.outbox));
        } else {
            self.dispatch(now, hub, from, Input::Event(event));
        }
    }

    /// Its findings come from [`Self::poll_look`].
    pub fn begin_look(&mut self, now: Time, hub: &mut Hub, number: u64, inquiry: Inquiry) {
        self.inquire(Asker::Onlooker(number), inquiry);
        self.take_up_findings(now, hub);
    }

    pub fn poll_look(&mut self) -> Option<(u64, Findings)> {
        self.looks.pop_front()
    }

    pub fn handle_timeout(&mut self, now: Time, hub: &mut Hub) {
        self.is_stalled = self.stall(now).is_some();
        if !self.is_stalled {
            hub.handle_timeout(now);
        }
        if now < self.next_tick {
            return;
        }
        self.next_tick = now + TICK;
        hub.end_overdue_redirects(now);
        self.retry_overdue(now, hub);
        self.share_unmet_seeks(now, hub);
        if now >= self.next_follow {
            self.next_follow = now + FOLLOW_INTERVAL;
            self.look_for_the_followed(now, hub);
        }
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            self.claims.sweep(|claim| !hub.needs(claim));
        }
    }

    pub fn poll_timeout(&self, hub: &Hub) -> Option<Time> {
        let of_hub = hub.poll_timeout().filter(|_| !self.is_stalled);
        earliest([of_hub, Some(self.next_tick), self.poll_database_timeout(hub)])
    }

    /// The next commit or the lease's end: the only deadlines that a stopping server keeps.
    pub fn poll_database_timeout(&self, hub: &Hub) -> Option<Time> {
        earliest([self.next_commit_at(hub), Some(self.lease_ends_at())])
    }

    /// Whether the host has asked this server to stop, and has had the answer.
    pub fn is_drained(&self, now: Time) -> bool {
        self.drain.is_some_and(|(_, at)| now >= at)
    }

    /// For the clients that are connected to this server.
    pub fn poll_output(&mut self, now: Time, hub: &mut Hub) -> Option<Output> {
        loop {
            if let Some(output) = self.outputs.pop_front() {
                return Some(output);
            } else if let Some(output) = hub.poll_output() {
                self.route_output(hub, output);
            } else if let Some((connection, room)) = hub.poll_waiting_in_room() {
                // This player waits in a room that this server has not claimed. A `Find` asks who owns
                // it, and moves them there.
                if self.claims.owner(&room).is_none() {
                    self.dispatch(now, hub, connection, Input::request(&ToServer::Find));
                }
            } else if !self.hand_over_next(now, hub) {
                return None;
            }
        }
    }

    fn route_output(&mut self, hub: &mut Hub, output: Output) {
        let connection = output.connection();
        let is_relayed = self.homes.is_relayed(connection);
        if let Output::Close(..) = output {
            self.held.remove(&connection);
            hub.forget_connection(connection);
        }
        match is_relayed {
            true => self.homes.send(output, &mut self.outbox),
            false => self.outputs.push_back(output),
        }
    }

    fn inquire(&mut self, asker: Asker, inquiry: Inquiry) {
        self.inquiries.ask(asker, inquiry, self.peers.with_games().collect(), &mut self.outbox);
    }

    /// The first server to claim a variant's pool is where the others send their unmatched players.
    fn share_unmet_seeks(&mut self, now: Time, hub: &Hub) {
        let overdue = self.seeks.update(now, hub.unmet_seeks());
        for variant in overdue.into_iter().filter(|_| self.peers.count_sound_others() > 0) {
            self.claims.ask_unless_held([Claim::Pool(variant)].into_iter());
            if !self.wanted_pools.contains(&variant) {
                self.wanted_pools.push(variant);
            }
        }
        self.wanted_pools.retain(|&variant| hub.needs(&Claim::Pool(variant)));
    }

    fn look_for_the_followed(&mut self, now: Time, hub: &mut Hub) {
        let mut names = hub.followed_elsewhere();
        names.truncate(MAX_FOLLOWED);
        if !names.is_empty() && !self.inquiries.is_open_for(Asker::Followers) {
            self.inquire(Asker::Followers, Inquiry::Whereabouts(names));
            self.take_up_findings(now, hub);
        }
    }
}
