//! Puts arriving messages in order and drops repeats.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::outbox::{WINDOW_BYTES, WINDOW_MESSAGES};

#[derive(Default)]
pub(super) struct Inbox {
    pub delivered: u32,
    /// Rarely needed, so it takes no room until it is.
    early: Option<Box<Early>>,
}

/// Messages that came ahead of a gap.
#[derive(Default)]
struct Early {
    bytes: usize,
    messages: BTreeMap<u32, Bytes>,
}

impl Inbox {
    pub(super) fn accept(&mut self, sequence: u32, bytes: &[u8], mut deliver: impl FnMut(Bytes)) {
        // The last number is never used, so that the count of messages cannot wrap.
        let ahead = sequence.checked_sub(self.delivered).filter(|_| sequence < u32::MAX);
        let Some(ahead) = ahead.filter(|&ahead| (ahead as usize) < WINDOW_MESSAGES) else { return };
        if ahead > 0 {
            let early = self.early.get_or_insert_default();
            if early.bytes + bytes.len() <= WINDOW_BYTES && !early.messages.contains_key(&sequence)
            {
                early.bytes += bytes.len();
                early.messages.insert(sequence, Bytes::copy_from_slice(bytes));
            }
            return;
        }
        self.delivered += 1;
        deliver(Bytes::copy_from_slice(bytes));
        while let Some(early) = &mut self.early
            && let Some(next) = early.messages.remove(&self.delivered)
        {
            early.bytes -= next.len();
            self.delivered += 1;
            deliver(next);
        }
        self.early.take_if(|early| early.messages.is_empty());
    }
}
