//! The way in for another thread of this process, such as the gateway for browsers. Its connections
//! carry the same messages as any other, over channels. It can also look at the hub without signing in.

mod connections;
mod reads;

use std::{net::IpAddr, sync::Arc};

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

pub(super) use self::{
    connections::LocalConnections,
    reads::{LocalReads, Reader},
};
use crate::{
    net::{Close, PublicKey},
    server::{
        ConnectionId, Hub,
        cluster::Inquiry,
        store::{Answer, Query},
    },
    time::Time,
};

/// Senders wait beyond this.
const MAX_QUEUED_REQUESTS: usize = 1024;
/// The most queries of the archive that wait or run at once.
const MAX_READS: usize = 4;

pub(super) type Look = Box<dyn FnOnce(Time, &Hub) + Send>;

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
        let _turn = self.reads.clone().acquire_owned().await.ok()?;
        let (answer, answered) = oneshot::channel();
        self.send(RequestKind::Read(query, Reader { answer, _turn })).await;
        answered.await.ok()?.ok()
    }

    async fn send(&self, request: RequestKind) {
        let _ = self.requests.send(Request(request)).await;
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        task::{Context, Waker},
    };

    use super::*;
    use crate::server::privacy::Viewer;

    #[test]
    fn readers_who_give_up_keep_their_turns_until_the_archive_has_answered() {
        let (handle, mut requests) = ServerHandle::new();
        let ask_and_give_up = || {
            let reading = pin!(handle.read(Query::History("alice".into(), Viewer::onlooker(None))));
            assert!(reading.poll(&mut Context::from_waker(Waker::noop())).is_pending());
        };
        (0..2 * MAX_READS).for_each(|_| ask_and_give_up());
        assert_eq!(requests.len(), MAX_READS);
        drop(requests.try_recv());
        ask_and_give_up();
        assert_eq!(requests.len(), MAX_READS);
    }
}
