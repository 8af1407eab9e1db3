//! Shares the archive's one queue between the hub and readers within this process. It answers in order.

use std::collections::VecDeque;

use tokio::sync::{OwnedSemaphorePermit, oneshot};

use crate::server::store::{Answer, Query, ReadError};

/// Whoever waits for the answer to a query.
pub struct Reader {
    pub answer: oneshot::Sender<Result<Answer, ReadError>>,
    /// It goes with the query, so that browsers which ask and hang up cannot lengthen the queue.
    pub _turn: OwnedSemaphorePermit,
}

#[derive(Default)]
pub struct LocalReads {
    unasked: VecDeque<(Query, Reader)>,
    /// `None` stands for the hub.
    askers: VecDeque<Option<Reader>>,
}

impl LocalReads {
    pub fn begin(&mut self, query: Query, reader: Reader) {
        self.unasked.push_back((query, reader));
    }

    pub fn poll_query(&mut self, of_hub: Option<Query>) -> Option<Query> {
        let (query, asker) = match of_hub {
            Some(query) => (query, None),
            None => self.unasked.pop_front().map(|(query, reader)| (query, Some(reader)))?,
        };
        self.askers.push_back(asker);
        Some(query)
    }

    /// Whom the next answer is for, unless it is for the hub.
    pub fn finish(&mut self) -> Option<Reader> {
        self.askers.pop_front().flatten()
    }
}
