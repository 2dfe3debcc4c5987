//! How new a state is, which decides how soon it gets a share of the budget.
//!
//! The nth value of anything ranks at about n. So a counter is followed as far as the budget goes, and random
//! values, or a long list of facts, hold up nothing that is newer.

use std::collections::{HashMap, HashSet};

use super::state::{State, hash};

/// The lowest goes first. Nothing is newer than 0.
pub type Rank = usize;

/// For a state that has nothing new but its combination of values.
const COMBINATION: Rank = 64;
/// For a wording that is known, but not from this move or not with these numbers. It may hide a global.
const VARIANT: Rank = 6;
/// One move has a few wordings for different situations. More than that are probably picked from a list.
const USUAL_WORDINGS: usize = 3;
const OUTLINES_PER_RANK: usize = 4;

/// What a locale has shown so far.
#[derive(Default)]
pub struct Atlas {
    states: HashSet<u64>,
    outlines: HashSet<u64>,
    shapes: HashSet<u64>,
    values: HashMap<u64, HashSet<u64>>,
}

pub struct News {
    pub state: Option<Rank>,
    /// How many wordings this move had before, if this one is new to it.
    pub wording: Option<usize>,
    /// Of the reply to this move, by its wording or else by what fills the wording.
    pub reply: Option<Rank>,
}

impl Atlas {
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Notes that the move of this name led to this state.
    pub fn note(&mut self, name: &str, state: &State) -> News {
        let wording = self.add(hash(name), state.shape);
        let by_wording = wording.map(|earlier| if earlier < USUAL_WORDINGS { 0 } else { earlier });
        let by_text = self.add(hash((name, state.shape)), state.text).map(|earlier| 3 * earlier);
        let reply = if wording.is_some() { by_wording } else { by_text };
        // After a session its last words matter only to a skill that keeps state in globals.
        let is_new_shape = state.is_open && self.shapes.insert(state.shape);
        let by_reply = reply.map(|rank| if is_new_shape { rank } else { rank + VARIANT });
        // Each new attribute that is stored makes a new kind of returning user.
        let is_returning = state.has_stored && !state.is_open;
        let by_leaves = state.leaves.iter().filter_map(|leaf| self.add(hash((leaf.outline, is_returning)), leaf.value));
        let by_leaves = by_leaves.min();
        let by_outline = self.outlines.insert(state.outline).then_some(self.outlines.len() / OUTLINES_PER_RANK);
        let is_new = self.states.insert(hash((state.text, &state.leaves)));
        let ranks = [by_reply, by_leaves, by_outline, is_new.then_some(COMBINATION)];
        News { state: ranks.into_iter().flatten().min(), wording, reply }
    }

    /// How many other values this has had, if the value is new.
    fn add(&mut self, of: u64, value: u64) -> Option<usize> {
        let values = self.values.entry(of).or_default();
        values.insert(value).then(|| values.len() - 1)
    }
}
