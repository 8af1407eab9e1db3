//! Writing a connection's next packet.

use std::time::Duration;

use tracing::trace;

use super::{Connection, State};
use crate::{
    net::{
        frame::{self, Frame, Report},
        packet::{Body, Packet, SEALED_HEADER},
        pinger::Ping,
    },
    time::{Time, ms},
};

const GOODBYE_INTERVAL: Duration = ms(40);

impl Connection {
    /// Writes the next packet to `out`, if one is due.
    pub(in crate::net) fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> Option<()> {
        let is_live = match &mut self.state {
            State::Live => true,
            // A silent peer is sent only a client's probes, and the packet that ends a handshake.
            State::Silent if self.ping_due.is_some() => false,
            State::Silent if self.arrivals.is_empty() && self.answers.any_due() => false,
            State::Closing(goodbye) if goodbye.send_at <= now => {
                goodbye.sends_left -= 1;
                goodbye.send_at = now + GOODBYE_INTERVAL;
                let reason = goodbye.reason.clone();
                if goodbye.sends_left == 0 {
                    self.state = State::Done;
                }
                return self.write_single_frame(now, Frame::Goodbye(&reason), out);
            }
            _ => return None,
        };
        let messages_due = self.outbox.has_resend() || self.outbox.has_new();
        let frames = [
            self.ping_due.take().map(|ping| Frame::Ping { retry: ping == Ping::Retry }),
            self.pinger.as_mut().and_then(|pinger| pinger.take_response()).map(Frame::Response),
        ];
        if !messages_due && !self.answers.any_due() && frames == [None; 2] {
            return None;
        }
        self.answers.handle_packet_sent();
        self.begin_packet(now, out)?;
        frames.into_iter().flatten().for_each(|frame| frame.encode(out));
        if messages_due {
            let any_new = self.outbox.fill(out);
            if is_live {
                self.schedule.handle_messages_sent(now, any_new, &self.round_trip);
            }
        }
        self.seal(out);
        Some(())
    }

    /// Writes a packet with one frame and no messages.
    pub(in crate::net) fn write_single_frame(
        &mut self,
        now: Time,
        frame: Frame,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        self.begin_packet(now, out)?;
        frame.encode(out);
        self.seal(out);
        Some(())
    }

    /// Writes the header and the report. `None` if the packet numbers have run out.
    fn begin_packet(&mut self, now: Time, out: &mut Vec<u8>) -> Option<()> {
        self.last_sent = self.last_sent.checked_add(1)?;
        self.round_trip.record_sent(now, self.last_sent);
        Packet { id: self.id, body: Body::Sealed { number: self.last_sent } }.encode(out);
        let report = Report {
            delivered: self.inbox.delivered(),
            largest: self.arrivals.largest(),
            held: Report::held_for(now - self.arrivals.largest_at()),
            loss: self.schedule.loss_to_report(&self.arrivals),
        };
        report.encode(out);
        Some(())
    }

    fn seal(&self, out: &mut Vec<u8>) {
        if tracing::enabled!(tracing::Level::TRACE)
            && let Some((report, frames)) = frame::decode(&out[SEALED_HEADER..])
        {
            trace!(number = self.last_sent, ?report, ?frames, "sent");
        }
        self.keys.seal(self.last_sent, out);
    }
}
