use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use skill_sandbox::alexa::model::{Reason, fill_placeholders};
use skill_sandbox::locale::Locale;

use super::*;

struct Dice(ChaCha8Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<'a>(&mut self, among: &[&'a str]) -> &'a str {
        among[self.below(among.len())]
    }

    /// One to `most` words, from a vocabulary of this size.
    fn words(&mut self, most: usize, vocabulary: usize) -> String {
        let word = |dice: &mut Self| {
            let n = dice.below(vocabulary);
            [n, n / 10, n / 100].map(|n| ["ba", "ke", "di", "fo", "gu", "la", "me", "pi", "ro", "su"][n % 10]).concat()
        };
        (0..=self.below(most)).map(|_| word(self)).collect::<Vec<_>>().join(" ")
    }
}

/// Each intent has 40 samples. A small vocabulary makes samples and values collide.
fn generated(seed: u64, intents: usize, types: usize, values: usize, vocabulary: usize) -> String {
    let dice = &mut Dice::new(seed);
    let intents: Vec<Value> = (0..intents)
        .map(|n| {
            let slots = json!([
                { "name": "a", "type": format!("T{}", dice.below(types)) },
                { "name": "b", "type": format!("T{}", dice.below(types)) },
                { "name": "c", "type": format!("AMAZON.{}", dice.pick(&spoken::CONVERTED)) },
            ]);
            let shapes = ["{w}", "{w} {a}", "{a} {w}", "{w} {a} {w} {b}", "{w} {a} {b}", "{w} {c} {w}"];
            let sample = |_| {
                let shape = dice.pick(&shapes);
                fill_placeholders(
                    shape,
                    |name| if name == "w" { dice.words(4, vocabulary) } else { format!("{{{name}}}") },
                )
            };
            json!({ "name": format!("I{n}"), "slots": slots, "samples": (0..40).map(sample).collect::<Vec<_>>() })
        })
        .collect();
    let types: Vec<Value> = (0..types)
        .map(|n| {
            let value =
                |id| json!({ "id": format!("V{id}"), "name": { "value": dice.words(3, vocabulary), "synonyms": [] } });
            json!({ "name": format!("T{n}"), "values": (0..values).map(value).collect::<Vec<_>>() })
        })
        .collect();
    json!({ "interactionModel": { "languageModel": { "invocationName": "big one", "intents": intents, "types": types } } })
        .to_string()
}

fn large() -> String {
    generated(0, 250, 50, 1000, 1000)
}

/// Returns how many samples resolved, and how many were ambiguous.
fn say_every_sample(model: &Model, seed: u64) -> (usize, usize) {
    let (device, mut dice) = (Device::new(), Dice::new(seed));
    let (mut resolved, mut ambiguous) = (0, 0);
    for intent in model.intents() {
        let values = |slot_type| model.slot_examples(slot_type, &device.dynamic).collect::<Vec<_>>();
        let values: Vec<_> = intent.slots.iter().map(|slot| (&slot.name, values(&slot.slot_type))).collect();
        for sample in &intent.samples {
            let said = fill_placeholders(sample, |name| {
                dice.pick(&values.iter().find(|slot| slot.0 == name).unwrap().1).into()
            });
            match model.understand(&said, &device.in_session("en-US")) {
                Ok(Understood::Intent { intent: heard, .. }) if heard.name == intent.name => resolved += 1,
                Err(error)
                    if error.reason == Reason::Ambiguous
                        && error.samples.iter().any(|near| near.intent == intent.name) =>
                {
                    ambiguous += 1;
                }
                other => panic!("seed {seed}: `{said}`, from `{sample}` of {}, gave {other:?}", intent.name),
            }
        }
    }
    (resolved, ambiguous)
}

#[test]
fn every_sample_resolves_to_its_own_intent_or_is_ambiguous() {
    for seed in 0..10 {
        assert_eq!(say_every_sample(&pizza(), seed), (14, 0));
        for (model, samples) in
            [(include_str!("../dialogs/cafe.json"), 7), (include_str!("../../../guest-examples/models/en-US.json"), 7)]
        {
            assert_eq!(say_every_sample(&Model::parse(model).unwrap(), seed), (samples, 0));
        }
        assert_eq!(say_every_sample(&models::legacy(), seed), (2, 0));
        let (resolved, ambiguous) = say_every_sample(&Model::parse(&generated(seed, 5, 3, 6, 8)).unwrap(), seed);
        assert!(resolved > 0 && ambiguous > 0, "seed {seed} should give both: {resolved}, {ambiguous}");
    }
}

#[test]
fn a_large_model_resolves_every_sample() {
    let (resolved, ambiguous) = say_every_sample(&Model::parse(&large()).unwrap(), 0);
    assert!(resolved + ambiguous == 10_000 && resolved > 9_000, "{resolved} resolved, {ambiguous} ambiguous");
}

#[test]
fn no_jumble_of_words_panics() {
    let words: Vec<&str> = "a and half of the to in ago next may oh point minus billion hundred twenty first hours years \
        am 0 12 999999999 99999999999999999999999 -1 1.5 2:3 1/1 9999-W52 P 1e9 und vor halb uhr einhalb billionen tage \
        mille milliards et un vingt cent y mil millones e milhões miliardi en miljard x open 星 を ٣ ـ ́ İ ½ , + 20"
        .split(' ')
        .collect();
    let (mut dice, device, locales) = (Dice::new(0), Device::new(), Locale::all().collect::<Vec<_>>());
    let mut understood = 0;
    for model in spoken::CONVERTED.map(spoken::model_with) {
        for _ in 0..1500 {
            let said: Vec<&str> = (0..=dice.below(4)).map(|_| dice.pick(&words)).collect();
            let locale = locales[dice.below(locales.len())];
            understood += usize::from(model.understand(&said.join(" "), &device.idle(locale.as_str())).is_ok());
        }
    }
    assert!(understood > 100, "the jumbles reach too little: {understood}");
}
