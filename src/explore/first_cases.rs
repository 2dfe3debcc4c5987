//! A project's first cases: one sound conversation for each intent, expecting what no seed changes.

use std::fs;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::globals::{Comparison, Mark};
use super::stage::Plan;
use super::{Error, Exploration, case_file};
use crate::document::Node;
use crate::locale::Locale;

const HEADER: &str =
    "# Written by `skill-sandbox init`, from what the skill answered. Check that it is what you meant.\n";

impl Exploration<'_> {
    /// Writes the cases of one locale, unless there is such a file. Gives the number of cases, all seen to pass.
    /// `settings` is what the file's `given` needs.
    pub fn write_first_cases(&self, locale: Locale, path: &Path, settings: &Node) -> Result<usize, Error> {
        let plans = self.most_telling(locale);
        let mut cases = plans.iter().map(|plan| self.case(plan)).collect::<Result<Vec<_>, _>>()?;
        while let Some(plan) = plans.first().filter(|_| !cases.is_empty()) {
            let text = HEADER.to_owned() + &case_file::file_text(plan, settings, cases.clone());
            if !case_file::create(path, &text)? {
                return Ok(0);
            }
            let runs = self.run_file(path);
            if runs.as_ref().is_ok_and(|runs| runs.iter().all(|(_, verdict)| verdict.passed())) {
                break;
            }
            fs::remove_file(path)?;
            cases = cases
                .into_iter()
                .zip(runs?)
                .filter(|(_, (_, verdict))| verdict.passed())
                .map(|(case, _)| case)
                .collect();
        }
        Ok(cases.len())
    }

    /// For each move, the conversation whose reply the fewest others share: its own handler's, and not a fallback's.
    fn most_telling(&self, locale: Locale) -> Vec<&Plan> {
        let seed = self.stage.given.mocks.seed;
        let is_wanted = |(plan, _): &&(Plan, u64)| plan.locale == locale && plan.seed == seed;
        let samples = Vec::from_iter(self.tally.samples.iter().filter(is_wanted));
        let mut best: IndexMap<&str, (usize, &Plan)> = IndexMap::new();
        for (plan, shape) in &samples {
            let sharers = samples.iter().filter(|(_, other)| other == shape).count();
            let known = best.entry(plan.name()).or_insert((sharers, plan));
            if sharers < known.0 {
                *known = (sharers, plan);
            }
        }
        best.into_values().map(|(_, plan)| plan).collect()
    }

    fn case(&self, plan: &Plan) -> Result<Value, Error> {
        let mut turns = self.turns(plan)?;
        let mut comparison = Comparison { stage: &self.stage, conversations: 0 };
        if let (Some(turn), Some(record)) = (turns.last_mut(), comparison.play(plan)?.ending()) {
            let mut marks = Mark::all_of(record);
            comparison.keep_steady(&mut marks, &[(plan, true)])?;
            let whole = record.outcome.speech.as_ref().map(|speech| &speech.words);
            let has_words = matches!(marks.first(), Some(Mark::Says(_)));
            for (position, mark) in marks.iter().enumerate() {
                let expectation = match mark {
                    Mark::Says(_) if position > 0 => continue,
                    Mark::Says(phrase) if Some(phrase) == whole => json!({ "says": phrase }),
                    Mark::IsSilent(_) if has_words => continue,
                    _ => mark.expectation(),
                };
                turn.extend(expectation.as_object().cloned().unwrap_or_default());
            }
            if record.effects.stored_attributes {
                turn.insert("storesAttributes".into(), true.into());
            }
        }
        Ok(json!({ "name": plan.name(), "turns": turns }))
    }
}
