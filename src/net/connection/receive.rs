//! What a packet that arrives does to a connection.

use std::time::Duration;

use bytes::Bytes;
use tracing::trace;

use super::{Accepted, Connection, Goodbye, State};
use crate::{
    net::{
        Close, Counters, Event, Strain,
        answers::{Circumstances, Request},
        frame::{self, Frame, Report},
        shared_link::{Evidence, Heartbeat},
    },
    time::{Time, ms},
};

/// A peer that has had no packet of ours for this long is about to report silence. Answering its
/// retries twice from then on keeps false silences rare, and it seldom comes to that.
const NEARLY_SILENT: Duration = ms(1450);

impl Connection {
    /// Returns `None`, having changed nothing, for a packet that is repeated, forged or malformed.
    pub(in crate::net) fn handle_packet(
        &mut self,
        now: Time,
        number: u32,
        packet: &mut [u8],
        strain: Strain,
        counters: &mut Counters,
        mut emit: impl FnMut(Event),
    ) -> Option<Accepted> {
        if !self.arrivals.is_new(number) {
            return None;
        }
        let (report, frames) = frame::decode(self.keys.open(number, packet)?)?;
        trace!(number, ?report, ?frames, "received");
        // It cannot have received what was never sent.
        if report.largest > self.last_sent || !self.outbox.has_sent(report.delivered) {
            return None;
        }
        let is_newest = number > self.arrivals.largest();
        let mut accepted = Accepted { is_newest, response: None, evidence: Evidence::default() };
        let goodbye = frames.iter().find_map(|frame| match frame {
            Frame::Goodbye(reason) => Some(Bytes::copy_from_slice(reason)),
            _ => None,
        });
        if let Some(reason) = goodbye {
            self.arrivals.record(now, number, false);
            self.handle_goodbye(now, reason, emit);
            return Some(accepted);
        }
        if !self.is_open() {
            return Some(accepted);
        }
        self.last_heard = now;
        if matches!(self.state, State::Silent) {
            self.state = State::Live;
            self.schedule.handle_heard(now);
            self.outbox.resend(1);
            emit(Event::Heard);
        }
        if strain == Strain::Swamped {
            self.schedule.handle_socket_backlog(now);
        }
        let count_as_loss = !self.schedule.is_restrained(now);
        counters.lost += self.arrivals.record(now, number, count_as_loss);
        accepted.evidence.delay_micros = self.handle_report(now, report, is_newest, counters);
        self.plan_answer(now, report, Request::of(&frames, self.inbox.delivered()), strain);
        for frame in frames {
            match frame {
                Frame::Message { sequence, bytes } => {
                    self.inbox.accept(sequence, bytes, |bytes| emit(Event::Message(bytes)));
                }
                Frame::Ping { retry } => accepted.evidence.heartbeat = self.count_heartbeat(retry),
                Frame::Challenge(token) => {
                    self.pinger.iter_mut().for_each(|pinger| pinger.handle_challenge(now, token));
                }
                Frame::Response(token) => accepted.response = Some(token),
                // Dealt with above.
                Frame::Goodbye(_) => {}
            }
        }
        Some(accepted)
    }

    fn plan_answer(&mut self, now: Time, report: Report, request: Request, strain: Strain) {
        let circumstances = Circumstances {
            unreported_for: (report.largest < self.last_sent)
                .then(|| self.round_trip.since_last_sent(now)),
            answers_per_message: self.schedule.answers_per_message(),
            is_swamped: strain == Strain::Swamped,
        };
        if self.answers.handle_request(request, circumstances)
            && request == Request::RetriedPing
            && self.round_trip.age(now, report.largest, self.last_sent) >= NEARLY_SILENT
            && self.schedule.take_second_answer(now)
        {
            self.answers.owe(2);
        }
    }

    /// A run of retries counts once, since on a long path one loss draws a dozen.
    fn count_heartbeat(&mut self, retry: bool) -> Option<Heartbeat> {
        match (retry, std::mem::replace(&mut self.peer_is_retrying, retry)) {
            (false, _) => Some(Heartbeat::Arrived),
            (true, false) => Some(Heartbeat::Failed),
            (true, true) => None,
        }
    }

    fn handle_goodbye(&mut self, now: Time, reason: Bytes, mut emit: impl FnMut(Event)) {
        if self.is_open() {
            // One answer lets the peer stop repeating itself.
            self.begin_closing(Goodbye { reason: Bytes::new(), sends_left: 1, send_at: now });
            emit(Event::Closed(Close::Goodbye(reason)));
            return;
        }
        // The peer has answered our goodbye, or said its own. One of ours that is due still leaves.
        let ours_is_due = matches!(&self.state, State::Closing(goodbye) if goodbye.send_at <= now);
        if !ours_is_due {
            self.state = State::Done;
        }
    }

    /// Returns [`Evidence::delay_micros`], if the report times a round trip.
    fn handle_report(
        &mut self,
        now: Time,
        report: Report,
        is_newest: bool,
        counters: &mut Counters,
    ) -> Option<i32> {
        let (mean, mut delay_micros) = (self.round_trip.smoothed(), None);
        if is_newest {
            let loss = self.schedule.believed_loss(report);
            self.schedule.handle_reported_loss(now, loss, self.arrivals.is_young());
        }
        if let Some(ack) = self.round_trip.record_report(now, report, self.last_sent) {
            let spread = self.spread();
            if let Some(pinger) = &mut self.pinger {
                pinger.handle_packet_acked(now, ack.age, &self.round_trip, spread);
            }
            if let Some(sample) = ack.sample {
                counters.round_trip_total += sample;
                counters.round_trip_samples += 1;
                let excess = |mean: Duration| sample.as_micros() as i64 - mean.as_micros() as i64;
                delay_micros = mean.and_then(|mean| excess(mean).try_into().ok());
            }
            if self.round_trip.has_standing_queue() {
                self.schedule.handle_standing_queue(now);
                self.arrivals.forget_loss();
            }
        }
        if self.outbox.acknowledge(report.delivered) {
            self.schedule.handle_messages_acked(now, self.outbox.any_in_flight(), &self.round_trip);
        }
        delay_micros
    }
}
