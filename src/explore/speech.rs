//! Finds what a program let slip into its speech, and leaves alone the same words where a writer meant them.

use std::sync::LazyLock;

use fancy_regex::Regex;
use serde_json::json;

use super::logs::pattern;
use super::stage::Plan;
use super::symptom::{Kind, Symptom};
use crate::transcript::TurnRecord;

static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"undefined|NaN|None|null|Invalid Date|\[object [A-Z][A-Za-z]+\]",
        r"|(?<placeholder>\{\{[^{}]*\}\}|\$?\{[A-Za-z0-9_.]*\}|%(?:[0-9]\$|\([a-z_]+\))?[sd])",
        r"|(?<key>[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+|^[a-z][A-Za-z_]+(?:[.:][a-z][A-Za-z_]{3,})+$)",
    ))
});
const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', '。', '！', '？', '।'];
/// Where "undefined" is a fact.
const MATHEMATICS: [&str; 7] = ["zero", "divid", "divis", "slope", "tangent", "logarithm", "mathemat"];
const HONEST_BEFORE: [&str; 10] =
    ["an", "or", "say", "word", "called", "means", "left", "remains", "largely", "choose"];
const HONEST_AFTER: [&str; 12] = [
    "of",
    "other",
    "the",
    "whatsoever",
    "taken",
    "behavior",
    "behaviour",
    "hypothesis",
    "set",
    "pointer",
    "value",
    "term",
];

pub fn garbled(plan: &Plan, name: &str, record: &TurnRecord, allowed: &[String]) -> Vec<Symptom> {
    let mut symptoms: Vec<Symptom> = Vec::new();
    let outcome = &record.outcome;
    for (noun, key, speech) in
        [("speech", "saysLike", &outcome.speech), ("reprompt", "repromptsLike", &outcome.reprompt)]
    {
        let words = speech.as_ref().map_or("", |speech| &speech.words);
        for slip in slips(words, record.locale.language()) {
            let is_said_by_user = plan
                .steps
                .iter()
                .flat_map(|step| &step.action.values)
                .any(|said| said.split(' ').any(|word| word.eq_ignore_ascii_case(slip.word)));
            let is_echo = is_said_by_user || slip.word == name;
            if is_echo || allowed.iter().any(|text| slip.sentence.contains(text)) {
                continue;
            }
            let (kind, title, sites) = if slip.is_key {
                (Kind::MissingTranslation, format!("the {noun} holds the key `{}`", slip.word), Vec::new())
            } else {
                let sites = vec![name.into(), plan.shape_of(slip.sentence)];
                (Kind::GarbledSpeech, format!("the {noun} holds `{}`", slip.word), sites)
            };
            if symptoms.iter().all(|known| known.essence != slip.word) {
                let symptom = Symptom::new(kind, title, slip.word.into(), sites);
                symptoms.push(symptom.expecting(json!({ key: { "$not": slip.phrase } })));
            }
        }
    }
    symptoms
}

/// Parts of a speech that could stand as an expectation, the longest kind first.
pub fn phrases(words: &str) -> impl Iterator<Item = &str> {
    let sentences = words.split_inclusive(SENTENCE_ENDS).map(str::trim);
    let spaces = Vec::from_iter(words.match_indices(' ').map(|(at, _)| at).chain([words.len()]));
    let runs = (1..=4).rev().flat_map(move |length| {
        let starts = [0].into_iter().chain(spaces.iter().map(|at| at + 1));
        Vec::from_iter(starts.zip(spaces.iter().skip(length - 1)).map(|(start, &end)| &words[start..end]))
    });
    [words].into_iter().chain(sentences).chain(runs).filter(|phrase| phrase.contains(char::is_alphanumeric))
}

#[derive(Debug)]
struct Slip<'a> {
    word: &'a str,
    /// The word, with the one before it where the same speech also has the word in an honest use.
    phrase: &'a str,
    sentence: &'a str,
    is_key: bool,
}

fn slips<'a>(words: &'a str, language: &str) -> Vec<Slip<'a>> {
    let (mut slips, mut honest) = (Vec::new(), Vec::new());
    for captures in SUSPECT.captures_iter(words).flatten() {
        let Some(found) = captures.get(0) else { continue };
        let (word, before, after) = (found.as_str(), &words[..found.start()], &words[found.end()..]);
        let start = before.rfind(SENTENCE_ENDS).map_or(0, |at| words.ceil_char_boundary(at + 1));
        let end = after.find(SENTENCE_ENDS).map_or(words.len(), |at| found.end() + at);
        let is_joined = |neighbour: Option<char>| neighbour.is_some_and(|character| character.is_ascii_alphabetic());
        let (joins_left, joins_right) = (is_joined(before.chars().next_back()), is_joined(after.chars().next()));
        let is_key = captures.name("key").is_some();
        let is_slip = match word {
            _ if captures.name("placeholder").is_some() => !(word.starts_with('%') && joins_right),
            // It is part of no other word, and a program often glues it to one.
            "undefined" if joins_left || joins_right => true,
            _ if joins_left || joins_right => false,
            "undefined" | "None" | "null" => {
                !is_meant(word, &words[start..found.start()], &words[found.end()..end], language)
            }
            _ => true,
        };
        let lead = before.trim_end().rfind(' ').map_or(0, |space| space + 1);
        let slip = Slip { word, phrase: &words[lead..found.end()], sentence: words[start..end].trim(), is_key };
        if is_slip { slips.push(slip) } else { honest.push(word) }
    }
    slips.iter_mut().filter(|slip| !honest.contains(&slip.word)).for_each(|slip| slip.phrase = slip.word);
    slips
}

/// `before` and `after` are the rest of the word's sentence.
fn is_meant(word: &str, before: &str, after: &str, language: &str) -> bool {
    let previous = before.split_whitespace().next_back().unwrap_or_default();
    let next = after.strip_prefix(' ').and_then(|rest| rest.split([' ', ',']).next()).unwrap_or_default();
    let is_quoted = before.ends_with(['"', '\'', '“', '‘']);
    let sentence = format!("{before}{word}{after}").to_lowercase();
    let is_idiom = ["second to none", "bar none", "null and void"].iter().any(|idiom| sentence.contains(idiom));
    let fits = HONEST_BEFORE.contains(&&*previous.to_lowercase()) || HONEST_AFTER.contains(&next);
    is_quoted
        || is_idiom
        || match word {
            "undefined" => fits && next != "of" || MATHEMATICS.iter().any(|topic| sentence.contains(topic)),
            // It is the German for zero.
            "null" => fits && next != "of" || language == "de",
            // A writer gives it a capital at the start of a sentence or of an entry, and in a title.
            _ => {
                let is_title = previous.starts_with(char::is_uppercase) && before.split_whitespace().count() > 1;
                fits || previous.is_empty() || previous.ends_with(':') || is_title && !previous.ends_with(',')
            }
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(words: &str) -> Vec<&str> {
        slips(words, "en").iter().map(|slip| slip.phrase).collect()
    }

    #[test]
    fn what_a_program_lets_slip_is_found() {
        let speeches = [
            ("Your score is undefined.", "undefined"),
            ("undefined", "undefined"),
            ("undefinedWhat next?", "undefined"),
            ("Question undefined of 5.", "undefined"),
            ("You have NaN points.", "NaN"),
            ("Hello None, welcome.", "None"),
            ("Welcome back, None!", "None"),
            ("None of that. Your pet is None.", "is None"),
            ("Hello null.", "null"),
            ("It is [object Object].", "[object Object]"),
            ("Hello {{name}}.", "{{name}}"),
            ("Hello ${name}.", "${name}"),
            ("Hello {0}.", "{0}"),
            ("You have %d points.", "%d"),
            ("WELCOME_MSG What next?", "WELCOME_MSG"),
            ("menu.help", "menu.help"),
            ("こんにちは。undefinedさん。", "undefined"),
        ];
        speeches.into_iter().for_each(|(words, phrase)| assert_eq!(found(words), [phrase], "{words}"));
    }

    #[test]
    fn honest_speech_is_left_alone() {
        let speeches = [
            "None of the answers is right. None.",
            "Sorry, None of them fits.",
            "Allergies: None.",
            "Say Small, Large, or None.",
            "Christie wrote And Then There Were None.",
            "Nonetheless, our service is second to None.",
            "Division by zero is undefined.",
            "That is an undefined term.",
            "The deal is null and void, so we annulled it.",
            "Nan took 20%discount and 50% off.",
            "amazon.com",
            "Ask NASA or the BBC.",
        ];
        speeches.into_iter().for_each(|words| assert_eq!(found(words), [""; 0], "{words}"));
        assert!(slips("Du hast null Punkte.", "de").is_empty());
    }
}
