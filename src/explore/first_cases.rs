//! A project's first cases: one sound conversation for each intent, expecting what no seed changes.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, mem};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::apologies::Apologies;
use super::globals::{Comparison, Mark};
use super::stage::Plan;
use super::{Error, Exploration, case_file};
use crate::alexa::request_types::LAUNCH;
use crate::case::write;
use crate::document::Node;
use crate::locale::Locale;

const HEADER: &str =
    "# Written by `skill-sandbox init`, from what the skill answered. Check that it is what you meant.\n";

impl Exploration<'_> {
    /// Forgets the conversations that never reached the skill, and those in which it apologised for an error.
    /// Gives each apology, with the moves that led to it.
    pub fn keep_sound_samples(&mut self) -> Result<IndexMap<String, IndexSet<String>>, Error> {
        let mut known = BTreeMap::new();
        for &locale in self.stage.models.keys() {
            known.insert(locale, Apologies::provoke(&self.stage, locale)?);
        }
        let mut heard = IndexMap::<_, IndexSet<_>>::new();
        for (plan, shape) in mem::take(&mut self.tally.samples) {
            let transcript = self.stage.play(&plan)?.verdict.transcript;
            let apology = transcript
                .iter()
                .zip(&plan.steps)
                .find_map(|(record, step)| Some((known[&plan.locale].find_in(record)?, step.action.name.clone())));
            if let Some((words, name)) = apology {
                heard.entry(words).or_default().insert(name);
            } else if transcript.iter().any(|record| record.response().is_some()) {
                self.tally.samples.push((plan, shape));
            }
        }
        Ok(heard)
    }

    /// The text of a locale's file and the number of its cases, all seen to pass. `None` if there is none.
    /// `settings` is what the file's `given` needs in `folder`.
    pub fn first_cases(
        &self,
        locale: Locale,
        folder: &Path,
        settings: &Node,
    ) -> Result<Option<(String, usize)>, Error> {
        let plans = self.most_telling(locale);
        let Some(plan) = plans.first() else { return Ok(None) };
        let cases = plans.iter().map(|plan| self.case(plan)).collect::<Result<Vec<_>, _>>()?;
        // Nothing is written yet, so the cases are tried in a hidden file that carries all their settings.
        let existing = folder.ancestors().find(|above| above.is_dir()).unwrap_or(Path::new("."));
        let trial = tempfile::Builder::new().prefix(".skill-sandbox-").suffix(".yaml").tempfile_in(existing)?;
        fs::write(&trial, case_file::file_text(plan, &self.settings.for_folder(existing), cases.clone()))?;
        let runs = cases.into_iter().zip(self.run_file(trial.path())?);
        let passing = Vec::from_iter(runs.filter(|(_, (_, verdict))| verdict.passed()).map(|(case, _)| case));
        let count = passing.len();
        Ok((count > 0).then(|| (HEADER.to_owned() + &case_file::file_text(plan, settings, passing), count)))
    }

    /// Whether opening the skill went well.
    pub fn launches(&self, locale: Locale) -> bool {
        self.tally.samples.iter().any(|(plan, _)| plan.locale == locale && plan.name() == LAUNCH)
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
        let turns = Vec::from_iter(turns.into_iter().map(write::without_secrets));
        Ok(json!({ "name": plan.name(), "turns": turns }))
    }
}
