//! Interaction models, what users say, and what skills say.

use std::sync::LazyLock;

use serde_json::json;
use skill_sandbox::alexa::model::{DynamicEntities, Expecting, Model, Situation};
use skill_sandbox::alexa::speech::{self, Speech};
use skill_sandbox::alexa::ssml;
use skill_sandbox::locale::Locale;
use skill_sandbox::mocks::Setup;
use skill_sandbox::report::diagnostic;

const CONVERTED: [&str; 6] = ["NUMBER", "FOUR_DIGIT_NUMBER", "ORDINAL", "DATE", "TIME", "DURATION"];

pub fn model(text: &str) {
    let Ok(model) = Model::parse(text) else { return };
    let locale = locale_for(text);
    model.examples(locale).take(8).chain(model.launch_phrase(locale)).for_each(|words| say(&model, &words, locale));
}

pub fn utterance(text: &str) {
    static MODELS: LazyLock<[Model; 2]> = LazyLock::new(|| {
        let intents = CONVERTED.map(
            |kind| json!({ "name": kind, "samples": ["{x}"], "slots": [{ "name": "x", "type": format!("AMAZON.{kind}") }] }),
        );
        let spoken = json!({ "languageModel": { "invocationName": "the test", "intents": intents } }).to_string();
        [&spoken, include_str!("../../tests/suite/utterances/pizza.json")].map(|json| Model::parse(json).unwrap())
    });
    for locale in [Locale::default(), locale_for(text)] {
        MODELS.iter().for_each(|model| say(model, text, locale));
    }
}

pub fn ssml(text: &str) {
    for markup in [text, &format!("<speak>{text}</speak>")] {
        for flaw in ssml::check(markup, locale_for(text)) {
            diagnostic::excerpt(markup, flaw.at);
        }
        let heard = Speech::ssml(markup).followed_by(&Speech::plain(text));
        let _ = (heard.markup(), heard.wordings().count(), speech::holds_tag(markup), speech::inner_markup(markup));
        let _ = (ssml::is_only_words(markup), ssml::audio_clips(markup));
    }
}

fn say(model: &Model, words: &str, locale: Locale) {
    let setup = Setup::default();
    let (now, dynamic) = (&setup.now.to_zoned_datetime(setup.time_zone), &DynamicEntities::default());
    for session_open in [false, true] {
        let situation =
            Situation { locale, now, session_open, played_last: false, dynamic, expecting: Expecting::Anything };
        let _ = model.understand(words, &situation).map_err(|error| error.to_string());
    }
}

fn locale_for(text: &str) -> Locale {
    Locale::all().nth(text.len() % Locale::all().count()).unwrap()
}
