//! The tags, attributes and values of Amazon's SSML reference.
//!
//! A flaw is certain only where the reference rules it out. What Alexa may tolerate, and what Amazon adds to over
//! time, is doubtful.

use std::ops::Range;

use roxmltree::Node;

use super::Flaw;
use crate::locale::Locale;
use crate::suggest;

pub fn exists(name: &str) -> bool {
    TAGS.iter().any(|(known, _)| *known == name)
}

/// Positions are in the text that `element` was parsed from.
pub fn check(element: Node, locale: Locale) -> Vec<Flaw> {
    let source = element.document().input_text();
    let start = element.range().start + 1;
    let name = source[start..].split(|letter: char| letter.is_whitespace() || "/>".contains(letter)).next();
    let name = name.unwrap_or_default();
    let at = start..start + name.len();
    let Some((_, attributes)) = TAGS.iter().find(|(known, _)| *known == name) else {
        if matches!(name, "amazon:breath" | "amazon:auto-breaths") {
            return vec![Flaw::doubtful(at, format!("`<{name}>` belongs to Amazon Polly, and Alexa may reject it"))];
        }
        let hint = suggest::hint(name, TAGS.iter().map(|(known, _)| *known));
        return vec![Flaw::certain(at, format!("Alexa has no SSML tag `<{name}>`; {hint}"))];
    };

    let mut flaws = Vec::new();
    let mut has_unknown = false;
    for given in element.attributes() {
        let written = &source[given.range_qname()];
        match attributes.iter().find(|known| known.name == written) {
            Some(known) => {
                let at = Some(given.range_value()).filter(|at| !at.is_empty()).unwrap_or(given.range());
                flaws.extend(known.check(given.value(), at));
            }
            None => {
                has_unknown = true;
                let hint = suggest::hint(written, attributes.iter().map(|known| known.name));
                flaws.push(Flaw::doubtful(
                    given.range_qname(),
                    format!("`<{name}>` has no attribute `{written}`; {hint}"),
                ));
            }
        }
    }
    for needed in attributes.iter().filter(|known| known.required) {
        if !element.attributes().any(|given| &source[given.range_qname()] == needed.name) {
            // Polly's effects have other attributes in place of `name`.
            let certain = !(has_unknown && name == "amazon:effect");
            flaws.push(Flaw {
                certain,
                message: format!("`<{name}>` needs the attribute `{}`", needed.name),
                at: at.clone(),
            });
        }
    }
    if name == "speak" && element.parent_element().is_some_and(|parent| parent.parent_element().is_some()) {
        flaws.push(Flaw::doubtful(at.clone(), "`<speak>` is nested; the SDK may have added the outer one"));
    }
    if let Some(locales) = locales_of(name, element.attribute("name"))
        && !locales.contains(&locale.as_str())
    {
        flaws.push(Flaw::doubtful(at, format!("this `<{name}>` is known to work only in {}", locales.join(", "))));
    }
    flaws
}

struct Attribute {
    name: &'static str,
    required: bool,
    keywords: &'static [&'static str],
    /// Judges a value that is not a keyword.
    other: fn(&str) -> Verdict,
    /// What `other` takes, for messages.
    form: &'static str,
}

#[derive(PartialEq)]
enum Verdict {
    Valid,
    Doubtful,
    Invalid,
}

use Verdict::{Doubtful, Invalid, Valid};

const fn one_of(name: &'static str, keywords: &'static [&'static str]) -> Attribute {
    Attribute { name, required: false, keywords, other: |_| Invalid, form: "" }
}

const fn any(name: &'static str) -> Attribute {
    one_of(name, &[]).or("any text", |_| Valid)
}

const INTERPRETATIONS: &[&str] = &[
    "characters",
    "spell-out",
    "cardinal",
    "number",
    "ordinal",
    "digits",
    "fraction",
    "unit",
    "date",
    "time",
    "telephone",
    "address",
    "interjection",
    "expletive",
];

static TAGS: &[(&str, &[Attribute])] = &[
    ("speak", &[]),
    ("p", &[]),
    ("s", &[]),
    ("audio", &[one_of("src", &[]).or("an `https://` or `soundbank://` URL", audio_source).required()]),
    (
        "break",
        &[
            one_of("time", &[]).or("at most 10 seconds, as in `2s` or `500ms`", pause),
            one_of("strength", &["none", "x-weak", "weak", "medium", "strong", "x-strong"]),
        ],
    ),
    ("emphasis", &[one_of("level", &["strong", "moderate", "reduced"]).or("", |level| doubtful_if(level == "none"))]),
    (
        "prosody",
        &[
            one_of("rate", &["x-slow", "slow", "medium", "fast", "x-fast"]).or("a percentage from `20%` up", rate),
            one_of("pitch", &["x-low", "low", "medium", "high", "x-high"]).or("`-33.3%` to `+50%`", pitch),
            one_of("volume", &["silent", "x-soft", "soft", "medium", "loud", "x-loud"])
                .or("a change such as `-6dB`", volume),
        ],
    ),
    (
        "say-as",
        &[
            one_of("interpret-as", INTERPRETATIONS).required(),
            one_of("format", &["mdy", "dmy", "ymd", "md", "dm", "ym", "my", "d", "m", "y"]).or("", |_| Doubtful),
        ],
    ),
    (
        "phoneme",
        &[
            one_of("alphabet", &["ipa", "x-sampa"]).or("", |name| doubtful_if(name.starts_with("x-amazon"))),
            any("ph").required(),
        ],
    ),
    ("sub", &[any("alias").required()]),
    ("mark", &[any("name")]),
    ("w", &[one_of("role", &["amazon:VB", "amazon:VBD", "amazon:NN", "amazon:SENSE_1"]).or("", role)]),
    ("lang", &[one_of("xml:lang", &crate::locale::NAMES).or("", language).required()]),
    ("voice", &[any("name").required()]),
    ("amazon:effect", &[one_of("name", &["whispered"]).or("", |name| doubtful_if(name == "drc")).required()]),
    (
        "amazon:emotion",
        &[
            one_of("name", &["excited", "disappointed"]).required(),
            one_of("intensity", &["low", "medium", "high"]).required(),
        ],
    ),
    ("amazon:domain", &[one_of("name", &["conversational", "long-form", "music", "news", "fun"]).required()]),
    ("alexa:name", &[one_of("type", &["first"]).required(), any("personId").required()]),
];

impl Attribute {
    const fn or(self, form: &'static str, other: fn(&str) -> Verdict) -> Self {
        Self { form, other, ..self }
    }

    const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    fn check(&self, value: &str, at: Range<usize>) -> Option<Flaw> {
        let judge = |value: &str| if self.keywords.contains(&value) { Valid } else { (self.other)(value) };
        let verdict = judge(value);
        if verdict == Valid {
            return None;
        }
        let certain = verdict == Invalid && judge(&value.trim().to_lowercase()) == Invalid;
        let keywords = self.keywords.iter().map(|keyword| format!("`{keyword}`"));
        let expected: Vec<String> = keywords.chain(Some(self.form.into()).filter(|_| !self.form.is_empty())).collect();
        let problem = if certain { "is not a valid" } else { "is not a documented" };
        Some(Flaw {
            certain,
            message: format!("`{value}` {problem} `{}`; expected {}", self.name, expected.join(", ")),
            at,
        })
    }
}

fn locales_of(tag: &str, name: Option<&str>) -> Option<&'static [&'static str]> {
    Some(match (tag, name?) {
        ("amazon:emotion", _) => &["en-US", "en-GB", "de-DE", "ja-JP"],
        ("amazon:domain", "conversational") => &["en-US", "it-IT", "ja-JP"],
        ("amazon:domain", "long-form") => &["en-US"],
        ("amazon:domain", "music") => &["en-US", "en-CA", "en-GB", "de-DE"],
        ("amazon:domain", "news") => &["en-US", "en-AU", "es-US"],
        ("amazon:domain", "fun") => &["ja-JP"],
        _ => return None,
    })
}

fn doubtful_if(may_work: bool) -> Verdict {
    if may_work { Doubtful } else { Invalid }
}

fn audio_source(url: &str) -> Verdict {
    match url.split_once("://") {
        Some(("https" | "soundbank", rest)) if !rest.is_empty() => Valid,
        _ => Invalid,
    }
}

fn pause(time: &str) -> Verdict {
    match quantity(time, "ms").or_else(|| quantity(time, "s").map(|seconds| seconds * 1000.0)) {
        Some(0.0..=10_000.0) => Valid,
        _ => Invalid,
    }
}

fn rate(rate: &str) -> Verdict {
    match quantity(rate, "%") {
        Some(_) if is_signed(rate) => Doubtful,
        Some(20.0..) => Valid,
        Some(_) => Invalid,
        None => doubtful_if(rate == "default" || quantity(rate, "").is_some()),
    }
}

fn pitch(pitch: &str) -> Verdict {
    match quantity(pitch, "%") {
        Some(-33.3..=50.0) if is_signed(pitch) => Valid,
        Some(_) => Doubtful,
        None => doubtful_if(pitch == "default" || quantity(pitch, "st").is_some()),
    }
}

fn volume(volume: &str) -> Verdict {
    match quantity(volume, "dB") {
        Some(_) if is_signed(volume) => Valid,
        _ => doubtful_if(volume == "default" || quantity(&volume.to_lowercase(), "db").is_some()),
    }
}

fn role(role: &str) -> Verdict {
    match role.split_once(':') {
        // Earlier editions of the reference have `ivona:`.
        Some(("amazon" | "ivona", "VB" | "VBD" | "NN" | "SENSE_1" | "DT" | "IN" | "JJ")) => Valid,
        other => doubtful_if(matches!(other, Some(("amazon" | "ivona", _)))),
    }
}

fn language(tag: &str) -> Verdict {
    doubtful_if(tag.split('-').all(|part| matches!(part.len(), 2 | 3) && part.chars().all(char::is_alphanumeric)))
}

fn quantity(text: &str, unit: &str) -> Option<f64> {
    let number = text.strip_suffix(unit)?;
    number.chars().all(|letter| letter.is_ascii_digit() || "+-.".contains(letter)).then(|| number.parse().ok())?
}

fn is_signed(number: &str) -> bool {
    number.starts_with(['+', '-'])
}
