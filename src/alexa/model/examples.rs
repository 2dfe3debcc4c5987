//! Things that a user could say: for completion, for exploring a skill, and for hints.

use super::phrases::Phrases;
use super::sample::fill_placeholders;
use super::{DynamicEntities, Expecting, IntentDefinition, Model, NearSample, Situation, SlotType, text};
use crate::locale::Locale;

const NEAREST_SAMPLES: usize = 3;

impl Model {
    /// A phrase that launches the skill, if the model has an invocation name.
    pub fn launch_phrase(&self, locale: Locale) -> Option<String> {
        self.invocation_name().map(|name| Phrases::of(locale).launch.replace("{name}", name))
    }

    /// The launch phrase, then [`Model::intent_examples`] for every intent.
    pub fn examples(&self, locale: Locale) -> impl Iterator<Item = String> {
        let intents = self.intents().flat_map(move |intent| self.intent_examples(intent, locale));
        self.launch_phrase(locale).into_iter().chain(intents)
    }

    /// A built-in intent's own phrases, then each sample with a value in every slot.
    pub fn intent_examples(&self, intent: &IntentDefinition, locale: Locale) -> impl Iterator<Item = String> {
        let filled = intent.samples.iter().map(|sample| {
            fill_placeholders(sample, |name| {
                let none = DynamicEntities::default();
                let value = intent.slot(name).and_then(|slot| self.slot_examples(&slot.slot_type, &none).next());
                value.unwrap_or(name).into()
            })
        });
        Phrases::of(locale).phrases_for(&intent.name).map(String::from).chain(filled)
    }

    /// Values for a slot of this type, at least one: the names that the model and the dynamic entities list, then
    /// plausible ones for a built-in type. Each works as a slot's value, and in an utterance in any locale.
    pub fn slot_examples<'a>(
        &'a self,
        slot_type: &str,
        dynamic: &'a DynamicEntities,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let lists = [self.slot_type(slot_type), dynamic.slot_type(slot_type)];
        let is_listed = lists.iter().flatten().any(|list| !list.values.is_empty());
        let invented = if is_listed && !slot_type.starts_with("AMAZON.") { &[] } else { plausible(slot_type) };
        let names = lists.into_iter().flatten().flat_map(|list: &SlotType| &list.values);
        names.map(|value| value.name.as_str()).chain(invented.iter().copied())
    }

    /// Only a failure comes here, so it may scan the model.
    pub(super) fn nearest_samples(&self, key: &str, situation: &Situation) -> Vec<NearSample> {
        let phrases = Phrases::of(situation.locale);
        let mut scored = Vec::new();
        for intent in self.intents() {
            let asked = match situation.expecting {
                Expecting::Slot { intent: name, slot } if name == intent.name => intent.slot(slot),
                _ => None,
            };
            let samples = asked.into_iter().flat_map(|slot| &slot.samples).chain(&intent.samples).map(String::as_str);
            for sample in samples.chain(phrases.phrases_for(&intent.name).take(1).map(|phrase| phrase as &str)) {
                let own_words = text::key(&fill_placeholders(sample, |_| " ".into()));
                scored.push((strsim::sorensen_dice(key, &own_words), &intent.name, sample));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near =
            |(_, intent, sample): (f64, &String, &str)| NearSample { intent: intent.clone(), sample: sample.into() };
        scored.into_iter().take(NEAREST_SAMPLES).map(near).collect()
    }
}

fn plausible(slot_type: &str) -> &'static [&'static str] {
    match slot_type.trim_start_matches("AMAZON.") {
        "NUMBER" => &["3", "0", "1", "42", "1000"],
        "Ordinal" => &["1", "2", "10"],
        "FOUR_DIGIT_NUMBER" => &["1984", "0042"],
        "PhoneNumber" => &["2025550143", "+442079460958"],
        "DATE" => &["2030-06-15", "2000-02-29", "2030-W24", "2030-W24-WE", "2030-06", "2030", "203X", "2030-SU"],
        "TIME" => &["14:30", "00:00", "23:59", "MO", "EV"],
        "DURATION" => &["PT10M", "PT1H30M", "PT45S", "P3D", "P2W"],
        "DayOfWeek" => &["monday", "saturday"],
        "Month" => &["january", "october"],
        "Color" => &["blue", "dark green"],
        "Country" => &["canada", "japan"],
        "Language" => &["french", "hindi"],
        "Animal" => &["otter", "polar bear"],
        "Food" => &["pancakes", "fish and chips"],
        "US_STATE" => &["oregon", "new mexico"],
        name if name.ends_with("FIRST_NAME") || name == "FirstName" => &["anna", "omar"],
        name if name.ends_with("CITY") || name == "City" => &["berlin", "new york"],
        _ => &["sunflower", "something else entirely"],
    }
}
