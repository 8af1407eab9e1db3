//! Which packets get an answer, and how many.
//!
//! Every new message and every first ping is answered. Answers to mere copies are where the transport
//! saves datagrams, since an ack that is a little late delays no message.

use std::time::Duration;

use super::frame::Frame;
use crate::time::ms;

/// Copies that arrive within this long of an answer left the peer before that answer could reach it,
/// on all but the shortest paths.
const COPIES_SPAN: Duration = ms(80);
/// About as long as a datagram waits in a backlogged socket.
const BACKLOG_DELAY: Duration = ms(300);
/// A third retry in a row shows that our answer was lost, and is not just still on its way.
const MAX_IGNORED_RETRIES: u8 = 2;

/// What a packet asks of its receiver. One with several frames asks the greatest of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Request {
    Nothing,
    /// It holds only messages that have been delivered already.
    Copy,
    RetriedPing,
    /// A new message, or a first ping.
    New,
}

impl Request {
    /// `delivered` is the sequence number that is wanted next.
    pub(super) fn of(frames: &[Frame], delivered: u32) -> Self {
        let request = |frame: &Frame| match *frame {
            Frame::Message { sequence, .. } if sequence < delivered => Self::Copy,
            Frame::Ping { retry: true } => Self::RetriedPing,
            Frame::Message { .. } | Frame::Ping { retry: false } => Self::New,
            Frame::Challenge(_) | Frame::Response(_) | Frame::Goodbye(_) => Self::Nothing,
        };
        frames.iter().map(request).max().unwrap_or(Self::Nothing)
    }
}

/// What else decides whether a packet is answered.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    /// How long ago our latest packet left, unless the peer has reported it.
    pub unreported_for: Option<Duration>,
    /// How many copies of one message are worth answering, by the loss on the way back.
    pub answers_per_message: u8,
    /// Datagrams are queueing at our own socket.
    pub is_swamped: bool,
}

#[derive(Default)]
pub(super) struct Answers {
    /// How many packets the peer is owed, even if they hold only a report.
    due: u8,
    /// Packets answered since the last that asked something new, that one included.
    answered: u8,
    /// Retries that a swamped server has left unanswered since the peer last sent anything else.
    ignored_retries: u8,
}

impl Answers {
    /// Returns whether the packet will be answered.
    pub(super) fn handle_request(
        &mut self,
        request: Request,
        circumstances: Circumstances,
    ) -> bool {
        let is_on_its_way = |span| circumstances.unreported_for.is_some_and(|age| age < span);
        match request {
            Request::Nothing => {
                self.ignored_retries = 0;
                return false;
            }
            Request::New => (self.answered, self.ignored_retries) = (0, 0),
            Request::Copy
                if self.answered >= circumstances.answers_per_message
                    && is_on_its_way(COPIES_SPAN) =>
            {
                return false;
            }
            // The backlog's delay draws retries, and answering them all would keep it from draining.
            Request::Copy | Request::RetriedPing
                if circumstances.is_swamped
                    && is_on_its_way(BACKLOG_DELAY)
                    && self.ignored_retries < MAX_IGNORED_RETRIES =>
            {
                self.ignored_retries += 1;
                return false;
            }
            Request::Copy | Request::RetriedPing => {}
        }
        self.answered = self.answered.saturating_add(1);
        self.owe(1);
        true
    }

    /// Makes sure that at least this many packets follow.
    pub(super) fn owe(&mut self, packets: u8) {
        self.due = self.due.max(packets);
    }

    pub(super) fn any_due(&self) -> bool {
        self.due > 0
    }

    pub(super) fn handle_packet_sent(&mut self) {
        self.due = self.due.saturating_sub(1);
    }
}

#[cfg(test)]
mod tests {
    use super::{Request::*, *};

    const JUST_ANSWERED: Circumstances =
        Circumstances { unreported_for: Some(ms(10)), answers_per_message: 2, is_swamped: false };

    fn answered<const N: usize>(requests: [Request; N], circumstances: Circumstances) -> [bool; N] {
        let mut answers = Answers::default();
        requests.map(|request| answers.handle_request(request, circumstances))
    }

    #[test]
    fn a_packet_asks_the_most_that_any_of_its_frames_does() {
        let message = |sequence| Frame::Message { sequence, bytes: &[] };
        assert_eq!(Request::of(&[], 1), Nothing);
        assert_eq!(Request::of(&[message(0)], 1), Copy);
        assert_eq!(Request::of(&[message(0), Frame::Ping { retry: true }], 1), RetriedPing);
        assert_eq!(Request::of(&[message(0), message(5)], 1), New);
    }

    #[test]
    fn of_copies_in_quick_succession_only_the_first_are_answered() {
        assert_eq!(answered([New, Copy, Copy, New], JUST_ANSWERED), [true, true, false, true]);
        let little_loss = Circumstances { answers_per_message: 1, ..JUST_ANSWERED };
        assert_eq!(answered([New, Copy, RetriedPing], little_loss), [true, false, true]);
    }

    #[test]
    fn a_copy_is_answered_once_the_last_answer_is_old_or_has_arrived() {
        for unreported_for in [Some(COPIES_SPAN), None] {
            let circumstances = Circumstances { unreported_for, ..JUST_ANSWERED };
            assert_eq!(answered([New, Copy, Copy, Copy], circumstances), [true; 4]);
        }
    }

    #[test]
    fn a_swamped_server_ignores_at_most_two_retries_in_a_row() {
        let swamped = Circumstances { is_swamped: true, ..JUST_ANSWERED };
        let requests = [RetriedPing, RetriedPing, RetriedPing, New, RetriedPing];
        assert_eq!(answered(requests, swamped), [false, false, true, true, false]);
    }
}
