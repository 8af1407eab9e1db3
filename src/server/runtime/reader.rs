//! Reads the archive, on a thread that does nothing else.

use std::sync::mpsc::{Receiver, Sender};

use tracing::error;

use crate::server::store::{Answer, Archive, Query, ReadError};

/// Answers in order, and calls `announce` after each. Returns when there can be no more queries.
pub(super) fn run(
    archive: &dyn Archive,
    queries: &Receiver<Query>,
    answers: &Sender<Result<Answer, ReadError>>,
    announce: impl Fn(),
) {
    let mut failures = 0u32;
    for query in queries {
        let answer = query.run(archive);
        if let Err(why) = &answer {
            // Players can ask as often as they like, so this is logged ever more seldom.
            failures = failures.saturating_add(1);
            if failures.is_power_of_two() {
                error!("cannot read the archive ({why})");
            }
        }
        // This fails only once the server has stopped.
        let _ = answers.send(answer);
        announce();
    }
}
