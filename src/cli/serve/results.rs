//! The latest simulations, for clients that poll.

use std::collections::VecDeque;

use bytes::Bytes;

use crate::cli::talk::smapi;

const MAX_RESULTS: usize = 1000;
const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Results {
    /// Ids and JSON, the oldest first.
    kept: VecDeque<(String, Bytes)>,
    bytes: usize,
    issued: usize,
}

impl Results {
    pub fn next_id(&mut self) -> String {
        self.issued += 1;
        smapi::simulation_id(self.issued)
    }

    /// The newest is kept whatever its size.
    pub fn keep(&mut self, id: String, json: Bytes) {
        self.bytes += json.len();
        while (self.kept.len() >= MAX_RESULTS || self.bytes > MAX_BYTES)
            && let Some((_, oldest)) = self.kept.pop_front()
        {
            self.bytes -= oldest.len();
        }
        self.kept.push_back((id, json));
    }

    pub fn find(&self, id: &str) -> Option<Bytes> {
        self.kept.iter().rev().find(|(other, _)| other == id).map(|(_, json)| json.clone())
    }
}
