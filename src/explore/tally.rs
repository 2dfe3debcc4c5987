//! What a search has found and covered.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::End;
use super::stage::Plan;
use super::symptom::{Gap, Kind, Symptom};
use super::visit::{Task, Visit};
use crate::locale::Locale;

/// A skill with more than this has a few faults that show everywhere.
pub const MAX_FINDINGS: usize = 100;
const MAX_GAPS: usize = 100;

#[derive(Default)]
pub struct Tally {
    pub findings: Vec<Finding>,
    /// Each with how often it was met. Calls that differ only in their query or their slot values are one gap.
    pub gaps: IndexMap<String, (Gap, usize)>,
    /// The first sound conversation for each wording of each move's reply, with that wording.
    pub samples: Vec<(Plan, u64)>,
    pub coverage: Coverage,
}

/// One cause.
#[derive(Clone, Debug)]
pub struct Finding {
    pub plan: Plan,
    pub symptom: Symptom,
    /// The moves and locales in which it showed.
    pub moves: IndexSet<String>,
    pub locales: BTreeSet<Locale>,
}

#[derive(Debug, Default)]
pub struct Coverage {
    pub conversations: usize,
    /// Those in whose last turn the skill was called, and met no gap.
    pub answered: usize,
    /// Of one conversation with another that has cold starts or a second user.
    pub comparisons: usize,
    pub states: usize,
    /// New kinds of state from which the search had not gone on when it ended.
    pub kinds_left: usize,
    pub depth: usize,
    /// Whether each reached the skill.
    pub intents: IndexMap<String, bool>,
    pub locales: BTreeSet<Locale>,
    /// Moves that were not made again after they ran into a limit.
    pub retired: Vec<String>,
    pub end: End,
}

impl Tally {
    pub fn count(&mut self, task: &Task, visit: &Visit) {
        let (plan, coverage) = (task.plan(), &mut self.coverage);
        coverage.conversations += visit.conversations;
        coverage.answered += usize::from(visit.was_answered);
        coverage.locales.insert(plan.locale);
        match task {
            Task::Disturb(_) => coverage.comparisons += 1,
            _ => coverage.depth = coverage.depth.max(plan.steps.len()),
        }
        for intent in &visit.intents {
            coverage.intents.get_mut(intent).into_iter().for_each(|reached| *reached = true);
        }
        for gap in &visit.gaps {
            let key = plan.shape_of(gap.message.split('?').next().unwrap_or_default());
            if self.gaps.len() < MAX_GAPS || self.gaps.contains_key(&key) {
                self.gaps.entry(key).or_insert_with(|| (gap.clone(), 0)).1 += 1;
            }
        }
        for (plan, symptom) in &visit.symptoms {
            let (moves, locales) = ([plan.name().into()].into(), [plan.locale].into());
            self.add(Finding { plan: plan.clone(), symptom: symptom.clone(), moves, locales });
        }
    }

    /// Joins it to an earlier one with its cause, if there is one.
    pub fn add(&mut self, finding: Finding) {
        let is_full = self.findings.len() >= MAX_FINDINGS;
        match self.findings.iter_mut().find(|known| known.symptom.has_cause_of(&finding.symptom)) {
            Some(known) => {
                known.moves.extend(finding.moves);
                known.locales.extend(finding.locales);
                let mut symptom = finding.symptom;
                symptom.sites.append(&mut known.symptom.sites);
                known.symptom.sites.clone_from(&symptom.sites);
                let weight = |plan: &Plan| (plan.has_cold_start() || plan.has_other_user(), plan.steps.len());
                if weight(&finding.plan) < weight(&known.plan) {
                    (known.plan, known.symptom) = (finding.plan, symptom);
                }
            }
            None if is_full => {}
            None => self.findings.push(finding),
        }
    }

    pub fn has_global_read_by(&self, name: &str) -> bool {
        let is_global = |finding: &&Finding| matches!(finding.symptom.kind, Kind::ColdStart | Kind::OtherUser);
        self.findings.iter().filter(is_global).any(|finding| finding.moves.contains(name))
    }
}

impl Finding {
    pub fn title(&self) -> String {
        let Self { plan, symptom, .. } = self;
        let circumstance = match symptom.kind {
            Kind::ColdStart | Kind::OtherUser => "",
            _ if plan.has_cold_start() => "after a cold start, ",
            _ if plan.has_other_user() => "after another user's turns, ",
            _ => "",
        };
        format!("{circumstance}{}", symptom.title)
    }
}
