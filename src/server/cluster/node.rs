//! A server's life in a cluster, from one epoch to the next.
//!
//! There is one way to recover. A server that has lost its lease throws its hub away, joins again, and
//! adopts its own games from the database as any other server would. So nothing that it did without
//! the database's word can count.

use std::{collections::BTreeMap, net::SocketAddr, sync::Arc, time::Duration};

use rand::{RngExt, SeedableRng};
use tracing::{info, warn};

use super::{
    edge::Edge,
    inquiry::{Findings, Inquiry},
    member::Member,
};
use crate::{
    net::{Close, Rng},
    server::{
        config::Config,
        event::ConnectionEvent,
        hub::Hub,
        ids::{ConnectionId, Epoch},
        store::{Commit, Joined, Reply},
        wire::Output,
    },
    time::{Time, earliest, ms, secs},
};

const REJOIN_WAIT: Duration = ms(250);
/// A client tries a redirect for 4 s.
const REDIRECT_INTERVAL: Duration = ms(4500);
/// A screen shows a note for 15 s.
const NOTE_INTERVAL: Duration = secs(14);

/// For the database. There is no other until its [`Response`].
#[derive(Clone, Debug)]
pub enum Request {
    Join(SocketAddr),
    Exchange(Arc<Commit>),
}

#[derive(Debug)]
pub enum Response {
    Joined(Box<Joined>),
    Reply(Reply),
    /// Whoever runs the database's driver has logged why.
    Failed,
}

enum State {
    Member(Box<Member>),
    /// It has no lease. The hub is left as it was, and nothing that it says goes anywhere.
    Cut {
        epochs: Vec<Epoch>,
        rejoin_at: Time,
        redirect_at: Time,
        note_at: Time,
    },
    Stopped,
}

pub struct Node {
    config: Config,
    address: SocketAddr,
    rng: Rng,
    state: State,
    edge: Edge,
    is_awaiting_response: bool,
    is_stopping: bool,
    /// Onlookers' inquiries, which are made again after a new join.
    looks: BTreeMap<u64, Inquiry>,
}

impl Node {
    pub fn new(
        now: Time,
        config: Config,
        address: SocketAddr,
        joined: Joined,
        mut rng: Rng,
    ) -> (Self, Hub) {
        let (member, hub) = begin_epoch(now, &config, address, joined, Vec::new(), &mut rng);
        let node = Self {
            config,
            address,
            rng,
            state: State::Member(member),
            edge: Edge::new(address),
            is_awaiting_response: false,
            is_stopping: false,
            looks: BTreeMap::new(),
        };
        (node, hub)
    }

    pub fn has_lease(&self) -> bool {
        matches!(self.state, State::Member(_))
    }

    pub fn handle_connection(
        &mut self,
        now: Time,
        hub: &mut Hub,
        from: ConnectionId,
        event: ConnectionEvent,
    ) {
        if self.edge.handle_event(from, &event)
            && let State::Member(member) = &mut self.state
        {
            let event = match event {
                ConnectionEvent::Message(bytes) if !self.edge.charge(now, from, &bytes) => {
                    ConnectionEvent::Closed(Close::Overrun)
                }
                event => event,
            };
            member.handle_connection(now, hub, from, event);
        }
    }

    pub fn handle_timeout(&mut self, now: Time, hub: &mut Hub) {
        if matches!(&self.state, State::Member(member) if now >= member.lease_ends_at()) {
            warn!("the database has not answered in time; games are paused until it does");
            self.lose_lease(now, hub);
        }
        match &mut self.state {
            State::Member(member) if !self.is_stopping => {
                member.handle_timeout(now, hub);
            }
            State::Cut { redirect_at, note_at, .. } => {
                if now >= *note_at {
                    *note_at = now + NOTE_INTERVAL;
                    self.edge.pause();
                }
                if now >= *redirect_at {
                    *redirect_at = now + REDIRECT_INTERVAL;
                    self.edge.redirect_to_the_others();
                }
            }
            State::Member(_) | State::Stopped => {}
        }
    }

    /// The database has said that there is something new in the feed.
    pub fn handle_wake(&mut self) {
        if let State::Member(member) = &mut self.state {
            member.handle_wake();
        }
    }

    /// `new_id` names each connection that another server begins to relay.
    pub fn handle_response(
        &mut self,
        now: Time,
        hub: &mut Hub,
        response: Response,
        new_id: &mut dyn FnMut() -> ConnectionId,
    ) {
        self.is_awaiting_response = false;
        match (&mut self.state, response) {
            (State::Member(member), Response::Reply(Reply::Report(report))) => {
                let is_first = !member.knows_its_peers();
                member.handle_report(now, hub, report, new_id);
                for (&number, inquiry) in self.looks.iter().filter(|_| is_first) {
                    member.begin_look(now, hub, number, inquiry.clone());
                }
                self.edge.set_servers(member.peers().addresses());
                if member.has_resigned() {
                    self.state = State::Stopped;
                }
            }
            (State::Member(_), Response::Reply(Reply::Replaced)) => {
                warn!("this server was away for too long, and another has its games");
                self.lose_lease(now, hub);
                self.edge.hang_up_on_all();
            }
            (State::Member(member), _) => member.handle_failure(now),
            (State::Cut { epochs, .. }, Response::Joined(joined)) => {
                let epochs = std::mem::take(epochs);
                self.rejoin(now, hub, *joined, epochs);
            }
            (State::Cut { rejoin_at, .. }, Response::Failed) => *rejoin_at = now + REJOIN_WAIT,
            (State::Cut { .. } | State::Stopped, _) => {}
        }
    }

    /// Its findings come from [`Self::poll_look`], under the same number.
    pub fn begin_look(&mut self, now: Time, hub: &mut Hub, number: u64, inquiry: Inquiry) {
        self.looks.insert(number, inquiry.clone());
        if let State::Member(member) = &mut self.state
            && member.knows_its_peers()
        {
            member.begin_look(now, hub, number, inquiry);
        }
    }

    pub fn poll_look(&mut self) -> Option<(u64, Findings)> {
        let State::Member(member) = &mut self.state else { return None };
        member.poll_look().inspect(|(number, _)| drop(self.looks.remove(number)))
    }

    /// Stores what is left, and gives up the lease so that another server adopts the games at once.
    pub fn shut_down(&mut self) {
        self.is_stopping = true;
        self.edge.hang_up_on_those_who_can_move();
        match &mut self.state {
            State::Member(member) => member.resign(),
            State::Cut { .. } | State::Stopped => self.state = State::Stopped,
        }
    }

    /// Whether the host has asked this server to stop.
    pub fn is_drained(&self, now: Time) -> bool {
        matches!(&self.state, State::Member(member) if member.is_drained(now))
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.state, State::Stopped)
    }

    pub fn poll_output(&mut self, now: Time, hub: &mut Hub) -> Option<Output> {
        if !self.is_stopping {
            self.collect_outputs(now, hub);
        }
        self.edge.poll_output()
    }

    pub fn poll_request(&mut self, now: Time, hub: &mut Hub) -> Option<Request> {
        let request = match &mut self.state {
            State::Member(member) => Request::Exchange(member.poll_commit(now, hub)?),
            State::Cut { rejoin_at, .. } if now >= *rejoin_at && !self.is_awaiting_response => {
                Request::Join(self.address)
            }
            State::Cut { .. } | State::Stopped => return None,
        };
        self.is_awaiting_response = true;
        Some(request)
    }

    pub fn poll_timeout(&self, hub: &Hub) -> Option<Time> {
        match &self.state {
            State::Member(member) if self.is_stopping => member.poll_database_timeout(hub),
            State::Member(member) => member.poll_timeout(hub),
            State::Cut { rejoin_at, redirect_at, note_at, .. } => {
                let rejoin_at = Some(*rejoin_at).filter(|_| !self.is_awaiting_response);
                earliest([rejoin_at, Some(*redirect_at), Some(*note_at)])
            }
            State::Stopped => None,
        }
    }

    fn collect_outputs(&mut self, now: Time, hub: &mut Hub) {
        if let State::Member(member) = &mut self.state {
            while let Some(output) = member.poll_output(now, hub) {
                self.edge.pass_on(output);
            }
        }
    }

    fn lose_lease(&mut self, now: Time, hub: &mut Hub) {
        self.collect_outputs(now, hub);
        if let State::Member(member) = std::mem::replace(&mut self.state, State::Stopped)
            && !self.is_stopping
        {
            let epochs = member.into_epochs();
            self.state = State::Cut { epochs, rejoin_at: now, redirect_at: now, note_at: now };
        }
    }

    fn rejoin(&mut self, now: Time, hub: &mut Hub, joined: Joined, earlier: Vec<Epoch>) {
        let (member, new_hub) =
            begin_epoch(now, &self.config, self.address, joined, earlier, &mut self.rng);
        hub.replace_with(new_hub);
        self.edge.hang_up_on_all();
        self.state = State::Member(member);
    }
}

fn begin_epoch(
    now: Time,
    config: &Config,
    address: SocketAddr,
    joined: Joined,
    earlier: Vec<Epoch>,
    rng: &mut Rng,
) -> (Box<Member>, Hub) {
    info!("joined the cluster as server {}", joined.epoch.0);
    let member = Box::new(Member::new(now, &joined, earlier));
    (member, Hub::join(now, config, rng.random(), address, joined, Rng::from_rng(rng)))
}
