//! A [`Hub`] behind a [`Listener`]: datagrams in, datagrams out.

use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

use rand::{RngExt, SeedableRng};

use super::local::{LocalConnections, LocalReads, Look, Request, RequestKind};
use crate::{
    net::{self, Backlog, Listener, ListenerEvent, Path, Rng, SecretKey, Strain},
    protocol::{Farewell, Message},
    server::{
        Config, ConnectionEvent, ConnectionId, Event, Hub, Output, Stats,
        cluster::{self, Inquiry, Node},
        ladder::Ladder,
        store::{Answer, Batch, Joined, Query, ReadError, Saved},
        table::Table,
    },
    time::{Time, earliest},
};

/// Connections beyond `max_players`, so that a full server can still say so, and take rejoins.
const SPARE_CONNECTIONS: usize = 8192;

/// After any `handle_*` call, drain `poll_event`, `poll_write`, `poll_query` and `poll_transmit`, and then sleep
/// until `poll_timeout`. A server of a cluster has `poll_database` in the place of `poll_write`.
pub struct Server {
    listener: Listener,
    local: LocalConnections,
    local_reads: LocalReads,
    hub: Hub,
    /// Set for a server of a cluster. All that goes to and from the hub then passes through it.
    node: Option<Node>,
    /// Calls of `ServerHandle::look` that wait for the other servers' answers, by inquiry number.
    looks: BTreeMap<u64, Look>,
    /// The longest that any game waits for a player.
    rejoin_time: Duration,
    /// The connections whose backlog is not small, and what the hub was last told of each.
    backlogs: BTreeMap<ConnectionId, Backlog>,
    /// From then on the hub is left as it is, so no game gets a result that the shutdown caused.
    is_shutting_down: bool,
}

impl Server {
    /// With no store: its games end with it.
    pub fn new(now: Time, config: Config, identity: SecretKey, ladder: Ladder, rng: Rng) -> Self {
        Self::with_hub(&config, identity, rng, |instance, rng| {
            Hub::new(now, &config, instance, ladder, rng)
        })
    }

    /// Carries on from what a store has saved, and keeps its games there.
    pub fn restore(now: Time, config: Config, identity: SecretKey, saved: Saved, rng: Rng) -> Self {
        Self::with_hub(&config, identity, rng, |instance, rng| {
            Hub::restore(now, &config, instance, saved, rng)
        })
    }

    /// One of a cluster, which players reach at `address`.
    pub fn join(
        now: Time,
        config: Config,
        identity: SecretKey,
        address: SocketAddr,
        joined: Joined,
        rng: Rng,
    ) -> Self {
        let mut node = None;
        let server = Self::with_hub(&config, identity, rng, |_, rng| {
            let (new_node, hub) = Node::new(now, config.clone(), address, joined, rng);
            node = Some(new_node);
            hub
        });
        Self { node, ..server }
    }

    fn with_hub(
        config: &Config,
        identity: SecretKey,
        mut rng: Rng,
        hub: impl FnOnce(u64, Rng) -> Hub,
    ) -> Self {
        let instance = rng.random();
        let connections = config.max_players.saturating_add(SPARE_CONNECTIONS);
        let mut listener = Listener::new(identity, connections, Rng::from_rng(&mut rng));
        listener.await_host(config.admin_key);
        Self {
            listener,
            local: LocalConnections::default(),
            local_reads: LocalReads::default(),
            hub: hub(instance, rng),
            node: None,
            looks: BTreeMap::new(),
            rejoin_time: config.longest_rejoin_time(),
            backlogs: BTreeMap::new(),
            is_shutting_down: false,
        }
    }

    pub fn handle_datagram(&mut self, now: Time, path: Path, datagram: &mut [u8]) {
        self.handle_datagrams(now, &mut [(path, datagram)]);
    }

    /// Faster than one at a time, since the transport's code and then the hub's each stay in the
    /// processor's cache for the whole batch.
    pub fn handle_datagrams(&mut self, now: Time, batch: &mut [(Path, &mut [u8])]) {
        self.listener.prefetch(batch.iter().map(|(_, datagram)| &**datagram));
        for (path, datagram) in batch {
            self.listener.handle_datagram(now, *path, datagram);
        }
        self.exchange(now);
    }

    pub fn handle_request(&mut self, now: Time, Request(request): Request) {
        match request {
            RequestKind::Open { .. } if self.is_shutting_down => {}
            RequestKind::Open { key, origin, opened } => {
                let id = self.listener.next_local_peer();
                // If nobody takes it, it is closed for not signing in.
                let _ = opened.send(self.local.open(id, key, origin));
            }
            RequestKind::Report(connection, report) => self.local.handle_report(connection, report),
            RequestKind::Look { inquiry, look, .. } => self.begin_look(now, inquiry, look),
            RequestKind::Read(query, reader) => {
                self.local_reads.begin(self.hub.without_public_codes(query), reader)
            }
        }
        self.exchange(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        // Silences first, so that a clock does not run out on a player who has just been found absent.
        self.listener.handle_timeout(now);
        self.exchange(now);
        if !self.is_shutting_down {
            self.report_drained_backlogs(now);
        }
        match &mut self.node {
            Some(node) => node.handle_timeout(now, &mut self.hub),
            None if self.is_shutting_down => {}
            None => self.hub.handle_timeout(now),
        }
        self.exchange(now);
    }

    /// What a server of a cluster has for its database. There is no more until the response.
    pub fn poll_database(&mut self, now: Time) -> Option<cluster::Request> {
        self.node.as_mut()?.poll_request(now, &mut self.hub)
    }

    pub fn handle_database(&mut self, now: Time, response: cluster::Response) {
        if let Some(node) = &mut self.node {
            node.handle_response(now, &mut self.hub, response, &mut || {
                self.listener.next_local_peer()
            });
            self.exchange(now);
        }
    }

    /// The database has said that there is something for this server to read.
    pub fn handle_database_news(&mut self) {
        self.node.iter_mut().for_each(Node::handle_wake);
    }

    /// False while a server of a cluster is without its database.
    pub fn is_serving(&self) -> bool {
        self.node.as_ref().is_none_or(Node::has_lease)
    }

    /// The batch from the last [`Self::poll_write`] would survive a crash.
    pub fn handle_stored(&mut self, now: Time) {
        self.hub.handle_stored(now);
        self.exchange(now);
    }

    /// The batches up to this one would survive a power cut.
    pub fn handle_flushed(&mut self, now: Time, batch: u64) {
        self.hub.handle_flushed(now, batch);
        self.exchange(now);
    }

    /// The answer to the oldest query from [`Self::poll_query`] that has had none.
    pub fn handle_answer(&mut self, now: Time, answer: Result<Answer, ReadError>) {
        match self.local_reads.finish() {
            Some(reader) => {
                drop(reader.answer.send(answer.map(|found| self.hub.hide_banned_names(found))))
            }
            None => self.hub.handle_answer(now, answer),
        }
        self.exchange(now);
    }

    pub fn poll_query(&mut self) -> Option<Query> {
        self.local_reads.poll_query(self.hub.poll_query())
    }

    pub fn set_strain(&mut self, strain: Strain) {
        self.listener.set_strain(strain);
    }

    /// Tells every client at once. Games in progress stay as they are, for the next run.
    pub fn shut_down(&mut self, now: Time) {
        if !std::mem::replace(&mut self.is_shutting_down, true) {
            self.hub.handle_shutdown(now);
            if let Some(node) = &mut self.node {
                node.shut_down();
                self.pass_on_outputs(now);
            }
        }
        self.listener.shut_down(now, &Farewell::Shutdown.encode());
        self.local.shut_down(&Farewell::Shutdown.encode());
    }

    /// Whether a shutdown has no more goodbyes to say.
    pub fn is_shut_down(&self) -> bool {
        self.listener.is_shut_down() && self.node.as_ref().is_none_or(Node::is_stopped)
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.hub.poll_event()
    }

    /// What to store in one transaction. There is no more until [`Self::handle_stored`].
    pub fn poll_write(&mut self, now: Time) -> Option<Batch> {
        self.hub.poll_write(now)
    }

    /// Whether games in progress are stored, and so moves wait for the store.
    pub fn keeps_journal(&self) -> bool {
        self.hub.keeps_journal()
    }

    /// Whether any message is waiting for [`Self::handle_stored`].
    pub fn is_holding_messages(&self) -> bool {
        self.hub.is_holding_outputs()
    }

    /// Replaces the contents of `out` with the next datagram, and returns where it goes.
    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Path> {
        self.listener.poll_transmit(now, out)
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        let hub = match &self.node {
            Some(node) => node.poll_timeout(&self.hub),
            None => self.hub.poll_timeout().filter(|_| !self.is_shutting_down),
        };
        earliest([hub, self.listener.poll_timeout()])
    }

    pub fn stats(&self, now: Time) -> Stats {
        let connections = self.listener.occupancy() + self.local.count();
        Stats { connections, net: self.listener.counters(), ..self.hub.stats(now) }
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.hub.tables()
    }

    /// Passes events and outputs between the two until neither has any. Sending can itself cause an
    /// event, since it closes a connection whose queue is full.
    fn exchange(&mut self, now: Time) {
        loop {
            self.pass_on_outputs(now);
            let event = self.listener.poll_event().map(|(to, event)| (to, connection_event(event)));
            let Some((connection, event)) = event.or_else(|| self.local.poll_event()) else {
                break;
            };
            if matches!(event, ConnectionEvent::Silent | ConnectionEvent::Closed(_))
                && let Some(key) = self.hub.key_if_playing(connection)
            {
                self.listener.await_return(connection, key, now + self.rejoin_time);
            }
            if !self.is_shutting_down {
                self.report(now, connection, event);
            }
        }
        self.listener.set_ignoring_newcomers(!self.is_serving());
        self.finish_looks(now);
        let is_drained = self.node.as_ref().is_some_and(|node| node.is_drained(now));
        if !self.is_shutting_down && (is_drained || self.hub.is_finished(now)) {
            self.shut_down(now);
        }
    }

    fn report(&mut self, now: Time, connection: ConnectionId, event: ConnectionEvent) {
        match &mut self.node {
            Some(node) => node.handle_connection(now, &mut self.hub, connection, event),
            None => self.hub.handle_connection(now, connection, event),
        }
    }

    fn poll_output(&mut self, now: Time) -> Option<Output> {
        match &mut self.node {
            Some(node) => node.poll_output(now, &mut self.hub),
            None => self.hub.poll_output(),
        }
    }

    fn pass_on_outputs(&mut self, now: Time) {
        while let Some(output) = self.poll_output(now) {
            match output {
                _ if output.connection().is_local() => self.local.handle_output(output),
                Output::Send(connection, bytes) => {
                    match self.hub.is_watching(connection) {
                        true => self.listener.send_unhurried(now, connection, bytes),
                        false => self.listener.send(now, connection, bytes),
                    }
                    self.report_growing_backlog(now, connection);
                }
                Output::RequestReceipt(connection) => self.listener.request_receipt(connection),
                Output::Close(connection, reason) => self.listener.close(now, connection, reason),
            }
        }
    }

    fn begin_look(&mut self, now: Time, inquiry: Option<Inquiry>, look: Look) {
        let Some((node, inquiry)) = self.node.as_mut().zip(inquiry) else {
            return look(now, &self.hub);
        };
        let number = self.looks.last_key_value().map_or(0, |(last, _)| last + 1);
        self.looks.insert(number, look);
        node.begin_look(now, &mut self.hub, number, inquiry);
    }

    fn finish_looks(&mut self, now: Time) {
        while let Some((number, findings)) = self.node.as_mut().and_then(Node::poll_look) {
            if let Some(look) = self.looks.remove(&number) {
                self.hub.with_findings(findings, |hub| look(now, hub));
            }
        }
    }

    fn report_growing_backlog(&mut self, now: Time, connection: ConnectionId) {
        let backlog = self.listener.backlog(connection);
        let reported = || self.backlogs.get(&connection).copied().unwrap_or(Backlog::Small);
        if backlog > Backlog::Small && backlog > reported() && !self.is_shutting_down {
            self.backlogs.insert(connection, backlog);
            self.report(now, connection, ConnectionEvent::Backlog(backlog));
        }
    }

    fn report_drained_backlogs(&mut self, now: Time) {
        let has_drained =
            |&connection: &_, _: &mut _| self.listener.backlog(connection) == Backlog::Small;
        for (connection, _) in self.backlogs.extract_if(.., has_drained).collect::<Vec<_>>() {
            self.report(now, connection, ConnectionEvent::Backlog(Backlog::Small));
        }
    }
}

fn connection_event(event: ListenerEvent) -> ConnectionEvent {
    match event {
        ListenerEvent::Connected { key, path } => {
            ConnectionEvent::Opened { key, origin: path.origin() }
        }
        ListenerEvent::Connection(net::Event::Message(bytes)) => ConnectionEvent::Message(bytes),
        ListenerEvent::Delivered => ConnectionEvent::Delivered,
        ListenerEvent::Connection(net::Event::Silent) => ConnectionEvent::Silent,
        ListenerEvent::Connection(net::Event::Heard) => ConnectionEvent::Heard,
        ListenerEvent::Connection(net::Event::Closed(close)) => ConnectionEvent::Closed(close),
    }
}
