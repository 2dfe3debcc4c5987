//! Samples as a tree, so that matching follows the utterance and never scans the model.
//!
//! An edge is either the key of all the words between two slots, or a slot's type.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use super::IntentDefinition;
use super::filling::{Cost, Filler};
use super::sample::{self, Part};
use super::text::{self, Span};

#[derive(Debug)]
pub struct Grammar {
    /// The root is first.
    nodes: Vec<Node>,
    samples: Vec<Sample>,
}

#[derive(Debug)]
pub struct Sample {
    /// An index into the model's intents.
    pub intent: usize,
    pub written: String,
    /// Indexes into the intent's slots, in the order in which they are said.
    pub slots: Vec<usize>,
    /// The length of the sample's own words.
    pub fixed: usize,
}

/// One way to hear an utterance.
#[derive(Clone)]
pub struct Reading<'a> {
    pub sample: &'a Sample,
    /// The words of each of the sample's slots.
    pub spans: Vec<Span>,
    pub cost: Cost,
    order: usize,
}

#[derive(Debug, Default)]
struct Node {
    words: HashMap<String, usize>,
    longest_words: usize,
    slots: Vec<SlotEdge>,
    /// The samples that end here.
    samples: Vec<usize>,
}

#[derive(Debug)]
struct SlotEdge {
    slot_type: String,
    multiple: bool,
    to: usize,
}

impl Grammar {
    /// Takes each sample with its intent and that intent's index.
    pub fn new<'a>(samples: impl Iterator<Item = (usize, &'a IntentDefinition, &'a str)>) -> Self {
        let mut grammar = Self { nodes: vec![Node::default()], samples: Vec::new() };
        for (index, intent, written) in samples {
            grammar.add(index, intent, written);
        }
        grammar
    }

    /// The cheapest readings of these words, one for each intent, in the model's order.
    pub fn readings<'a>(&'a self, filler: &mut Filler<'a>, span: Span) -> Vec<Reading<'a>> {
        Search { grammar: self, filler, end: span.end, seen: HashMap::new() }.from(0, span.start).to_vec()
    }

    fn add(&mut self, index: usize, intent: &IntentDefinition, written: &str) {
        let mut sample = Sample { intent: index, written: written.into(), slots: Vec::new(), fixed: 0 };
        let mut at = 0;
        for part in sample::parts(written) {
            let fresh = self.nodes.len();
            let node = &mut self.nodes[at];
            match part {
                Part::Words(words) => {
                    let key = text::key(words);
                    if !key.is_empty() {
                        sample.fixed += key.len();
                        node.longest_words = node.longest_words.max(key.len());
                        at = *node.words.entry(key).or_insert(fresh);
                    }
                }
                Part::Slot(name) => {
                    let Some(position) = intent.slots.iter().position(|slot| slot.name == name) else { return };
                    sample.slots.push(position);
                    at = node.slot_edge(
                        &intent.slots[position].slot_type,
                        intent.slots[position].multiple_values,
                        fresh,
                    );
                }
            }
            if at == fresh {
                self.nodes.push(Node::default());
            }
        }
        if at != 0 {
            self.nodes[at].samples.push(self.samples.len());
            self.samples.push(sample);
        }
    }
}

impl Node {
    /// Where this slot leads: to `fresh`, unless another sample came this way.
    fn slot_edge(&mut self, slot_type: &str, multiple: bool, fresh: usize) -> usize {
        let existing = self.slots.iter().find(|edge| edge.slot_type == slot_type && edge.multiple == multiple);
        existing.map(|edge| edge.to).unwrap_or_else(|| {
            self.slots.push(SlotEdge { slot_type: slot_type.into(), multiple, to: fresh });
            fresh
        })
    }
}

struct Search<'a, 'f> {
    grammar: &'a Grammar,
    filler: &'f mut Filler<'a>,
    end: usize,
    /// Without this, slots that take anything would make the search exponential.
    seen: HashMap<(usize, usize), Rc<[Reading<'a>]>>,
}

impl<'a> Search<'a, '_> {
    /// The best readings of the words from `start` on, by the samples below this node.
    fn from(&mut self, index: usize, start: usize) -> Rc<[Reading<'a>]> {
        if let Some(readings) = self.seen.get(&(index, start)) {
            return Rc::clone(readings);
        }
        let (grammar, text) = (self.grammar, self.filler.text);
        let node = &grammar.nodes[index];
        let mut best = Vec::new();
        if start == self.end {
            for &order in &node.samples {
                let sample = &grammar.samples[order];
                best.push(Reading { sample, spans: Vec::new(), cost: Cost::default(), order });
            }
        }
        for end in (start + 1..=self.end).take_while(|&end| text.key(start..end).len() <= node.longest_words) {
            if let Some(&next) = node.words.get(text.key(start..end)) {
                best.extend_from_slice(&self.from(next, end));
            }
        }
        for edge in &node.slots {
            for end in start + 1..=self.end {
                // The rest goes first: it rarely matches, and then the slot's type need not be indexed.
                let rest = self.from(edge.to, end);
                let Some(first) = rest.first() else { continue };
                let Some(cost) = self.filler.cost(&edge.slot_type, edge.multiple, start..end) else { continue };
                let cost = cost + first.cost;
                if best.last().is_none_or(|other| cost <= other.cost) {
                    best.extend(rest.iter().map(|reading| {
                        let spans = std::iter::once(start..end).chain(reading.spans.iter().cloned()).collect();
                        Reading { spans, cost, ..*reading }
                    }));
                }
            }
        }
        let best = cheapest(best);
        self.seen.insert((index, start), Rc::clone(&best));
        best
    }
}

/// Within one intent, a tie goes to the sample with more words of its own, then to the earlier one.
fn cheapest(mut readings: Vec<Reading>) -> Rc<[Reading]> {
    let least = readings.iter().map(|reading| reading.cost).min();
    readings.retain(|reading| Some(reading.cost) == least);
    readings.sort_by_key(|reading| (reading.sample.intent, Reverse(reading.sample.fixed), reading.order));
    readings.dedup_by_key(|reading| reading.sample.intent);
    readings.into()
}
