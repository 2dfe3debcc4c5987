//! `--coverage`: which intents, slots, locales and i18n keys a run reached.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Verdict;
use crate::alexa::request_types::INTENT;
use crate::case::Case;

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    intents: Names,
    slots: Names,
    locales: Names,
    keys: Names,
}

/// What there is to reach, and whether it was.
#[derive(Clone, Debug, Default)]
struct Names(BTreeMap<String, bool>);

#[derive(Clone, Debug, Serialize)]
pub struct Measure<'a> {
    pub name: &'static str,
    pub reached: usize,
    pub total: usize,
    pub missed: Vec<&'a str>,
}

impl Coverage {
    /// Of all that these cases' models and resources hold.
    pub fn new(cases: &[&Case]) -> Self {
        let mut coverage = Self::default();
        let (mut settings, mut models, mut resources) = (HashSet::new(), HashSet::new(), HashSet::new());
        for case in cases {
            if settings.insert(Arc::as_ptr(&case.given)) {
                let modelled = case.given.models.iter().flat_map(|models| models.locales());
                coverage
                    .locales
                    .offer(modelled.chain(case.given.locales.iter().copied()).map(|locale| locale.to_string()));
            }
            for intent in
                case.model.iter().filter(|model| models.insert(Arc::as_ptr(model))).flat_map(|model| model.intents())
            {
                coverage.intents.offer([intent.name.clone()]);
                coverage.slots.offer(intent.slots.iter().map(|slot| format!("{}.{}", intent.name, slot.name)));
            }
            coverage.keys.offer(
                case.given
                    .mocks
                    .i18n
                    .iter()
                    .filter(|i18n| resources.insert(Arc::as_ptr(i18n)))
                    .flat_map(|i18n| i18n.keys()),
            );
        }
        coverage
    }

    /// Only what the skill was really sent counts, and a slot only when it was filled.
    pub fn add(&mut self, verdict: &Verdict) {
        for record in &verdict.transcript {
            record.effects.translated.iter().for_each(|key| self.keys.reach(key));
            if !record.exchanges.is_empty() {
                self.locales.reach(record.locale.as_str());
            }
            for envelope in record
                .exchanges
                .iter()
                .filter(|exchange| exchange.request_type == INTENT)
                .map(|exchange| exchange.request_value())
            {
                let intent = &envelope["request"]["intent"];
                let name = intent["name"].as_str().unwrap_or_default();
                self.intents.reach(name);
                let is_filled =
                    |(_, slot): &(&String, &Value)| !slot["value"].is_null() || !slot["slotValue"].is_null();
                intent["slots"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(is_filled)
                    .for_each(|(slot, _)| self.slots.reach(&format!("{name}.{slot}")));
            }
        }
    }

    /// Without a model, the most telling measures are lacking.
    pub fn knows_intents(&self) -> bool {
        !self.intents.0.is_empty()
    }

    /// Those of which there is anything to reach.
    pub fn measures(&self) -> Vec<Measure<'_>> {
        let all =
            [("intents", &self.intents), ("slots", &self.slots), ("locales", &self.locales), ("i18n keys", &self.keys)];
        let measures = all.into_iter().filter(|(_, names)| !names.0.is_empty()).map(|(name, Names(names))| {
            let missed = Vec::from_iter(names.iter().filter(|(_, reached)| !**reached).map(|(name, _)| name.as_str()));
            Measure { name, reached: names.len() - missed.len(), total: names.len(), missed }
        });
        measures.collect()
    }
}

impl Measure<'_> {
    /// Rounded down, so that only all is 100.
    pub fn percent(&self) -> usize {
        self.reached * 100 / self.total
    }
}

impl Names {
    fn offer(&mut self, names: impl IntoIterator<Item = String>) {
        self.0.extend(names.into_iter().map(|name| (name, false)));
    }

    fn reach(&mut self, name: &str) {
        self.0.get_mut(name).into_iter().for_each(|reached| *reached = true);
    }
}
