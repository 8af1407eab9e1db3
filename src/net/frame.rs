//! What a sealed packet holds: a report on the other direction, then frames.

use bytes::{Buf, BufMut};
use smallvec::SmallVec;

use super::MAX_MESSAGE;

/// Type, length and sequence number.
pub const MESSAGE_OVERHEAD: usize = 7;
pub const MAX_GOODBYE: usize = 64;

const MESSAGE: u8 = 1;
const PING: u8 = 2;
const GOODBYE: u8 = 3;
const CHALLENGE: u8 = 4;
const RESPONSE: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    /// How many messages have been delivered, which is the sequence number wanted next.
    pub delivered: u32,
    /// The largest packet number received; 0 before any.
    pub largest: u32,
    /// How long ago `largest` arrived, in tenths of a millisecond; `u16::MAX` if longer.
    pub held: u16,
    /// The share of packets lost, in steps of 0.2 %.
    pub loss: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    Message { sequence: u32, bytes: &'a [u8] },
    Ping { retry: bool },
    Goodbye(&'a [u8]),
    Challenge([u8; 8]),
    Response([u8; 8]),
}

/// Reads a whole plaintext, skipping frames of unknown types. `None` if any part is malformed.
pub fn decode(mut rest: &[u8]) -> Option<(Report, SmallVec<[Frame<'_>; 2]>)> {
    let report = Report {
        delivered: rest.try_get_u32().ok()?,
        largest: rest.try_get_u32().ok()?,
        held: rest.try_get_u16().ok()?,
        loss: rest.try_get_u8().ok()?,
    };
    let mut frames = SmallVec::new();
    while let Ok(kind) = rest.try_get_u8() {
        let length = rest.try_get_u16().ok()?;
        let mut body = rest.split_off(..usize::from(length))?;
        frames.push(match kind {
            MESSAGE => Frame::Message {
                sequence: body.try_get_u32().ok()?,
                bytes: (body.len() <= MAX_MESSAGE).then_some(body)?,
            },
            PING => Frame::Ping { retry: <[u8; 1]>::try_from(body).ok()? != [0] },
            GOODBYE => Frame::Goodbye((body.len() <= MAX_GOODBYE).then_some(body)?),
            CHALLENGE => Frame::Challenge(body.try_into().ok()?),
            RESPONSE => Frame::Response(body.try_into().ok()?),
            _ => continue,
        });
    }
    Some((report, frames))
}

impl Report {
    pub fn encode(self, out: &mut Vec<u8>) {
        out.put_u32(self.delivered);
        out.put_u32(self.largest);
        out.put_u16(self.held);
        out.put_u8(self.loss);
    }
}

impl Frame<'_> {
    pub fn encode(self, out: &mut Vec<u8>) {
        let mut put = |kind: u8, head: &[u8], tail: &[u8]| {
            out.put_u8(kind);
            out.put_u16((head.len() + tail.len()) as u16);
            out.put_slice(head);
            out.put_slice(tail);
        };
        match self {
            Self::Message { sequence, bytes } => put(MESSAGE, &sequence.to_be_bytes(), bytes),
            Self::Ping { retry } => put(PING, &[retry.into()], &[]),
            Self::Goodbye(reason) => put(GOODBYE, reason, &[]),
            Self::Challenge(token) => put(CHALLENGE, &token, &[]),
            Self::Response(token) => put(RESPONSE, &token, &[]),
        }
    }
}
