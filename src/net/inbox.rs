//! Puts arriving messages in order and drops repeats.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::outbox::{WINDOW_BYTES, WINDOW_MESSAGES};

#[derive(Default)]
pub(super) struct Inbox {
    pub delivered: u32,
    early_bytes: u32,
    early: BTreeMap<u32, Bytes>,
}

impl Inbox {
    pub(super) fn accept(&mut self, sequence: u32, bytes: &[u8], mut deliver: impl FnMut(Bytes)) {
        // The last number is never used, so that the count of messages cannot wrap.
        let ahead = sequence.checked_sub(self.delivered).filter(|_| sequence < u32::MAX);
        let Some(ahead) = ahead else { return };
        if ahead > 0 {
            let fits = self.early_bytes as usize + bytes.len() <= WINDOW_BYTES;
            if (ahead as usize) < WINDOW_MESSAGES && fits && !self.early.contains_key(&sequence) {
                self.early_bytes += bytes.len() as u32;
                self.early.insert(sequence, Bytes::copy_from_slice(bytes));
            }
            return;
        }
        self.delivered += 1;
        deliver(Bytes::copy_from_slice(bytes));
        while let Some(next) = self.early.remove(&self.delivered) {
            self.early_bytes -= next.len() as u32;
            self.delivered += 1;
            deliver(next);
        }
        if self.early.is_empty() {
            // An emptied map keeps its last node.
            self.early = BTreeMap::new();
        }
    }
}
