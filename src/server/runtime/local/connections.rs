//! The server's end of the connections from within this process.

use std::{
    collections::{HashMap, VecDeque},
    net::IpAddr,
};

use bytes::Bytes;
use tokio::sync::mpsc;

use super::{Delivery, LocalConnection, Report};
use crate::{
    net::{Close, PublicKey},
    server::{ConnectionEvent, ConnectionId, Output},
};

/// A connection with this many unread messages is closed, as one over UDP would be.
const MAX_UNREAD: usize = 1024;

struct Outlet {
    deliveries: mpsc::Sender<Delivery>,
    /// The number of the latest request for a receipt, which replaces any before it.
    receipt: u64,
}

#[derive(Default)]
pub struct LocalConnections {
    outlets: HashMap<ConnectionId, Outlet>,
    events: VecDeque<(ConnectionId, ConnectionEvent)>,
}

impl LocalConnections {
    pub fn open(&mut self, id: ConnectionId, key: PublicKey, origin: IpAddr) -> LocalConnection {
        let (sender, deliveries) = mpsc::channel(MAX_UNREAD);
        self.outlets.insert(id, Outlet { deliveries: sender, receipt: 0 });
        self.events.push_back((id, ConnectionEvent::Opened { key, origin }));
        LocalConnection { id, deliveries }
    }

    pub fn handle_report(&mut self, id: ConnectionId, report: Report) {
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

    pub fn handle_output(&mut self, output: Output) {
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

    pub fn shut_down(&mut self, reason: &Bytes) {
        for (_, outlet) in self.outlets.drain() {
            let _ = outlet.deliveries.try_send(Delivery::Goodbye(reason.clone()));
        }
    }

    pub fn poll_event(&mut self) -> Option<(ConnectionId, ConnectionEvent)> {
        self.events.pop_front()
    }

    pub fn count(&self) -> usize {
        self.outlets.len()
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
