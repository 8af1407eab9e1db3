//! The way in for another thread of this process, such as the gateway for browsers. Its connections
//! carry the same messages as any other, over channels. It can also look at the hub without signing in.

use std::{
    collections::{HashMap, VecDeque},
    net::IpAddr,
    sync::Arc,
};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use crate::{
    net::{Close, PublicKey},
    server::{
        ConnectionEvent, ConnectionId, Hub, Output,
        cluster::Inquiry,
        store::{Answer, Query, ReadError},
    },
    time::Time,
};

/// Senders wait beyond this.
const MAX_QUEUED_REQUESTS: usize = 1024;
/// A connection with this many unread messages is closed, as one over UDP would be.
const MAX_UNREAD: usize = 1024;
const MAX_READS: usize = 4;

pub(super) type Look = Box<dyn FnOnce(Time, &Hub) + Send>;
type Reader = oneshot::Sender<Result<Answer, ReadError>>;

/// What the server says on a local connection. The channel closes with the connection.
#[derive(Debug)]
pub enum Delivery {
    Message(Bytes),
    /// Answer with [`Report::Delivered`] and this number, once the player has all that came before.
    ReceiptRequest(u64),
    /// An encoded `Farewell`, or nothing.
    Goodbye(Bytes),
}

/// What the other end of a local connection says.
#[derive(Debug)]
pub enum Report {
    Message(Bytes),
    Silent,
    Heard,
    Delivered(u64),
    Closed(Close),
}

pub struct Request(pub(super) RequestKind);

pub(super) enum RequestKind {
    Open {
        key: PublicKey,
        origin: IpAddr,
        opened: oneshot::Sender<LocalConnection>,
    },
    Report(ConnectionId, Report),
    /// `inquiry` is what the other servers of a cluster are asked first. The turn ends once the
    /// server has taken the request, so a look that waits for them holds up no other.
    Look {
        inquiry: Option<Inquiry>,
        look: Look,
        _turn: OwnedSemaphorePermit,
    },
    Read(Query, Reader),
}

/// For the server's driver.
pub type Requests = mpsc::Receiver<Request>;

/// Whoever has one must end it with [`Report::Closed`], unless the server has closed it.
pub struct LocalConnection {
    pub id: ConnectionId,
    pub deliveries: mpsc::Receiver<Delivery>,
}

/// Each call gives `None`, or does nothing, once the server has stopped.
#[derive(Clone)]
pub struct ServerHandle {
    requests: mpsc::Sender<Request>,
    /// Looks go one at a time, so that no crowd of onlookers can queue up ahead of a move.
    looks: Arc<Semaphore>,
    reads: Arc<Semaphore>,
}

impl ServerHandle {
    pub fn new() -> (Self, Requests) {
        let (requests, receiver) = mpsc::channel(MAX_QUEUED_REQUESTS);
        let (looks, reads) = (Semaphore::new(1).into(), Semaphore::new(MAX_READS).into());
        (Self { requests, looks, reads }, receiver)
    }

    /// The caller vouches that the player holds `key`, and is at `origin`.
    pub async fn open(&self, key: PublicKey, origin: IpAddr) -> Option<LocalConnection> {
        let (opened, connection) = oneshot::channel();
        self.send(RequestKind::Open { key, origin, opened }).await;
        connection.await.ok()
    }

    pub async fn report(&self, connection: ConnectionId, report: Report) {
        self.send(RequestKind::Report(connection, report)).await;
    }

    /// `look` runs on the server's thread, so it should only copy what it needs. In a cluster, what it
    /// sees takes in the other servers' answers to `inquiry`.
    pub async fn look<T: Send + 'static>(
        &self,
        inquiry: Option<Inquiry>,
        look: impl FnOnce(Time, &Hub) -> T + Send + 'static,
    ) -> Option<T> {
        let _turn = self.looks.clone().acquire_owned().await.ok()?;
        let (answer, answered) = oneshot::channel();
        let look = move |now, hub: &Hub| drop(answer.send(look(now, hub)));
        self.send(RequestKind::Look { inquiry, look: Box::new(look), _turn }).await;
        answered.await.ok()
    }

    /// Also `None` if the archive cannot be read.
    pub async fn read(&self, query: Query) -> Option<Answer> {
        let _turn = self.reads.acquire().await.ok()?;
        let (answer, answered) = oneshot::channel();
        self.send(RequestKind::Read(query, answer)).await;
        answered.await.ok()?.ok()
    }

    async fn send(&self, request: RequestKind) {
        let _ = self.requests.send(Request(request)).await;
    }
}

struct Outlet {
    deliveries: mpsc::Sender<Delivery>,
    /// The number of the latest request for a receipt, which replaces any before it.
    receipt: u64,
}

/// The server's end of every local connection.
#[derive(Default)]
pub(super) struct LocalConnections {
    outlets: HashMap<ConnectionId, Outlet>,
    events: VecDeque<(ConnectionId, ConnectionEvent)>,
}

impl LocalConnections {
    pub(super) fn open(
        &mut self,
        id: ConnectionId,
        key: PublicKey,
        origin: IpAddr,
    ) -> LocalConnection {
        let (sender, deliveries) = mpsc::channel(MAX_UNREAD);
        self.outlets.insert(id, Outlet { deliveries: sender, receipt: 0 });
        self.events.push_back((id, ConnectionEvent::Opened { key, origin }));
        LocalConnection { id, deliveries }
    }

    pub(super) fn handle_report(&mut self, id: ConnectionId, report: Report) {
        let Some(outlet) = self.outlets.get(&id) else { return };
        let event = match report {
            Report::Message(bytes) => ConnectionEvent::Message(bytes),
            Report::Silent => ConnectionEvent::Silent,
            Report::Heard => ConnectionEvent::Heard,
            Report::Delivered(number) if number == outlet.receipt => ConnectionEvent::Delivered,
            Report::Delivered(_) => return,
            Report::Closed(close) => {
                self.outlets.remove(&id);
                ConnectionEvent::Closed(close)
            }
        };
        self.events.push_back((id, event));
    }

    pub(super) fn handle_output(&mut self, output: Output) {
        let id = output.connection();
        let Some(outlet) = self.outlets.get_mut(&id) else { return };
        let delivery = match output {
            Output::Send(_, bytes) => Delivery::Message(bytes),
            Output::RequestReceipt(_) => {
                outlet.receipt += 1;
                Delivery::ReceiptRequest(outlet.receipt)
            }
            Output::Close(_, reason) => {
                let _ = outlet.deliveries.try_send(Delivery::Goodbye(reason));
                self.outlets.remove(&id);
                return;
            }
        };
        if let Err(mpsc::error::TrySendError::Full(_)) = outlet.deliveries.try_send(delivery) {
            self.handle_report(id, Report::Closed(Close::Overrun));
        }
    }

    pub(super) fn shut_down(&mut self, reason: &Bytes) {
        for (_, outlet) in self.outlets.drain() {
            let _ = outlet.deliveries.try_send(Delivery::Goodbye(reason.clone()));
        }
    }

    pub(super) fn poll_event(&mut self) -> Option<(ConnectionId, ConnectionEvent)> {
        self.events.pop_front()
    }

    pub(super) fn count(&self) -> usize {
        self.outlets.len()
    }
}

/// Shares the archive's one queue between the hub and local readers. It answers in order.
#[derive(Default)]
pub(super) struct LocalReads {
    unasked: VecDeque<(Query, Reader)>,
    /// `None` stands for the hub.
    askers: VecDeque<Option<Reader>>,
}

impl LocalReads {
    pub(super) fn begin(&mut self, query: Query, reader: Reader) {
        self.unasked.push_back((query, reader));
    }

    pub(super) fn poll_query(&mut self, of_hub: Option<Query>) -> Option<Query> {
        let (query, asker) = match of_hub {
            Some(query) => (query, None),
            None => self.unasked.pop_front().map(|(query, reader)| (query, Some(reader)))?,
        };
        self.askers.push_back(asker);
        Some(query)
    }

    /// Whom the next answer is for, unless it is for the hub.
    pub(super) fn finish(&mut self) -> Option<Reader> {
        self.askers.pop_front().flatten()
    }
}

#[cfg(test)]
mod tests {
    use std::{iter, net::Ipv4Addr};

    use super::*;

    fn opened() -> (LocalConnections, LocalConnection) {
        let mut connections = LocalConnections::default();
        let connection = connections.open(
            ConnectionId::local(1),
            PublicKey([0; 32]),
            Ipv4Addr::LOCALHOST.into(),
        );
        connections.poll_event();
        (connections, connection)
    }

    #[test]
    fn a_connection_that_is_not_read_is_closed_once_and_then_ignored() {
        let (mut connections, LocalConnection { id, deliveries }) = opened();
        (0..2 * MAX_UNREAD).for_each(|_| connections.handle_output(Output::Send(id, Bytes::new())));
        connections.handle_report(id, Report::Silent);
        let events: Vec<_> = iter::from_fn(|| connections.poll_event()).collect();
        assert!(matches!(events[..], [(_, ConnectionEvent::Closed(Close::Overrun))]));
        assert_eq!((deliveries.len(), deliveries.is_closed()), (MAX_UNREAD, true));
    }

    #[test]
    fn only_the_receipt_that_was_last_asked_for_counts() {
        let (mut connections, connection) = opened();
        (0..2).for_each(|_| connections.handle_output(Output::RequestReceipt(connection.id)));
        connections.handle_report(connection.id, Report::Delivered(1));
        assert!(connections.poll_event().is_none());
        connections.handle_report(connection.id, Report::Delivered(2));
        assert!(matches!(connections.poll_event(), Some((_, ConnectionEvent::Delivered))));
    }
}
