//! Connections in the order in which they were last heard.
//!
//! Every heartbeat moves a silence deadline, and always to the back of the line. A list does that in
//! constant time, where a general timer would be most of a heartbeat's cost outside the kernel.

use crate::time::Time;

/// A ring through `nodes[0]`, with key `k` at `k + 1`. A node that is not in it points to itself.
pub(super) struct Recency {
    nodes: Vec<Node>,
}

struct Node {
    older: u32,
    newer: u32,
    heard: Time,
}

impl Node {
    fn alone(at: u32) -> Self {
        Self { older: at, newer: at, heard: Time::ZERO }
    }
}

impl Recency {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::alone(0)] }
    }

    /// Makes `key` the newest. `now` never goes back.
    pub(super) fn touch(&mut self, key: u32, now: Time) {
        let at = key + 1;
        self.nodes.extend((self.nodes.len() as u32..=at).map(Node::alone));
        self.remove(key);
        let newest = std::mem::replace(&mut self.nodes[0].older, at);
        self.nodes[newest as usize].newer = at;
        self.nodes[at as usize] = Node { older: newest, newer: 0, heard: now };
    }

    /// Takes out a key that has been touched, if it is still here.
    pub(super) fn remove(&mut self, key: u32) {
        let at = key + 1;
        let Node { older, newer, .. } =
            std::mem::replace(&mut self.nodes[at as usize], Node::alone(at));
        self.nodes[older as usize].newer = newer;
        self.nodes[newer as usize].older = older;
    }

    pub(super) fn heard(&self, key: u32) -> Time {
        self.nodes[key as usize + 1].heard
    }

    /// The key that has gone unheard longest, and when it was heard.
    pub(super) fn oldest(&self) -> Option<(u32, Time)> {
        let at = self.nodes[0].newer;
        Some((at.checked_sub(1)?, self.nodes[at as usize].heard))
    }
}
