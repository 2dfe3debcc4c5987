//! Why a value does not match, in words and with the place of the matcher that failed.

use serde_json::Value;

use super::Mismatch;
use super::matching::{self, Actual, Judge, Truth};
use crate::case::matcher::{Comparison, Extent, Matcher, Test};

/// Of one expectation. A list of a thousand wrong elements is one mistake.
const MAX_MISMATCHES: usize = 20;
const MAX_SHOWN_BYTES: usize = 10_000;
const ONE_LINE_BYTES: usize = 100;

pub struct Explanation<'a> {
    pub judge: Judge<'a>,
    /// What the subject is called.
    pub noun: &'a str,
    pub into: &'a mut Vec<Mismatch>,
}

/// JSON, on one line where it is short.
pub fn show(value: &Value) -> String {
    let line = value.to_string();
    cut(if line.len() <= ONE_LINE_BYTES { line } else { format!("{value:#}") })
}

pub fn cut(mut text: String) -> String {
    if text.len() > MAX_SHOWN_BYTES {
        text.truncate(text.floor_char_boundary(MAX_SHOWN_BYTES));
        text.push('…');
    }
    text
}

impl Explanation<'_> {
    /// Adds at least one mismatch, unless the value matches.
    pub fn check(mut self, matcher: &Matcher, actual: Actual) {
        let before = self.into.len();
        self.visit(matcher, actual, "");
        self.into.truncate(before + MAX_MISMATCHES);
    }

    fn visit(&mut self, matcher: &Matcher, actual: Actual, path: &str) {
        let truth = self.judge.test(matcher, actual);
        if truth == Ok(Truth::Yes) {
            return;
        }
        let before = self.into.len();
        match (&matcher.test, actual) {
            (Test::AllOf(matchers), _) => matchers.iter().for_each(|matcher| self.visit(matcher, actual, path)),
            (Test::Map(entries), Actual::Value(Value::Object(map))) => {
                for (key, matcher) in entries {
                    let at = self.into.len();
                    self.visit(
                        matcher,
                        map.get(&**key).into(),
                        &if path.is_empty() { key.to_string() } else { format!("{path}.{key}") },
                    );
                    if let Some(mismatch) = self.into.get_mut(at).filter(|_| !map.contains_key(&**key)) {
                        mismatch.hint = crate::suggest::nearest(key, map.keys().map(String::as_str))
                            .map(|near| format!("there is `{near}`"));
                        mismatch.actual = actual.value().map(|parent| show(&parent));
                    }
                }
            }
            (Test::List(matchers), Actual::Value(Value::Array(items))) if matchers.len() == items.len() => {
                for (position, (matcher, item)) in matchers.iter().zip(items).enumerate() {
                    self.visit(matcher, Actual::Value(item), &format!("{path}[{position}]"));
                }
            }
            _ => {}
        }
        // Also where a script changed its mind the second time: the failure must not get lost.
        if self.into.len() == before {
            let noun = if path.is_empty() { self.noun.to_owned() } else { format!("`{path}` in {}", self.noun) };
            let place = self.judge.observed.record.turn.place.source.place(matcher.span);
            self.into.push(match truth {
                Ok(_) => self.leaf(matcher, actual, Mismatch::new(place, noun)),
                Err(error) => Mismatch::new(place, error),
            });
        }
    }

    /// `mismatch` comes with the subject's name as its message.
    fn leaf(&self, matcher: &Matcher, actual: Actual, mut mismatch: Mismatch) -> Mismatch {
        let Some(value) = actual.value() else {
            mismatch.message += " is missing";
            return mismatch;
        };
        let texts = self.expected_texts(matcher, actual);
        let as_markup = texts.iter().any(|(_, as_markup)| *as_markup)
            || matches!(&matcher.test, Test::Regex(regex) if matching::regex_holds_tag(regex.as_str()));
        let as_text = !matches!(matcher.test, Test::Equals(..) | Test::Compare(..));
        mismatch.actual = Some(
            actual
                .readings(as_markup)
                .next()
                .filter(|_| as_text)
                .map_or_else(|| show(&value), |text| cut(text.to_owned())),
        );
        let complaint = match (&matcher.test, texts.as_slice()) {
            (Test::Equals(expected, _), _) => {
                mismatch.expected = Some(show(expected));
                if value.as_str().is_some_and(|text| *text == expected.to_string()) {
                    mismatch.hint = Some(format!("it is text; write `\"{expected}\"` in quotes"));
                }
                "differs".to_owned()
            }
            (_, [(only, _)]) if extent(matcher) == Extent::Whole => {
                mismatch.expected = Some(cut(only.clone()));
                "differs".to_owned()
            }
            (_, [(only, _)]) => format!("does not contain `{only}`"),
            (_, [_, ..]) => {
                mismatch.expected = Some(cut(Vec::from_iter(texts.iter().map(|(text, _)| text.as_str())).join("\n")));
                let verb = if extent(matcher) == Extent::Whole { "is" } else { "contains" };
                format!("{verb} none of the {} alternatives", texts.len())
            }
            (Test::Exists(false), _) => "should not exist".to_owned(),
            (Test::Not(inner), _) if self.judge.test(inner, actual) == Ok(Truth::Yes) => {
                format!("should not {}", self.wish(inner))
            }
            (Test::Not(inner), _) => {
                format!("is {}, or lacks a part, so it cannot be said not to {}", kind(&value), self.wish(inner))
            }
            (Test::List(matchers), _) if value.is_array() => {
                format!("has {} elements, not {}", matching::length(&value).unwrap_or(0), matchers.len())
            }
            (Test::Length(inner), _) if let Some(length) = matching::length(&value) => {
                format!("has length {length}, which should {}", self.wish(inner))
            }
            (Test::Compare(..), _) if !value.is_number() => format!("is {}, not a number", kind(&value)),
            (Test::Regex(regex), _) => format!("does not match `{}`", regex.as_str()),
            (Test::Contains { element, .. }, _) if value.is_array() => {
                format!("has no element that would {}", self.wish(element))
            }
            (Test::Contains { part: Some(part), .. }, _) if value.is_string() => {
                format!("does not {}", self.wish(part))
            }
            _ => format!("should {}", self.wish(matcher)),
        };
        mismatch.message += &format!(" {complaint}");
        mismatch
    }

    /// The texts of which the subject should be or contain one, if the matcher is that simple.
    fn expected_texts(&self, matcher: &Matcher, actual: Actual) -> Vec<(String, bool)> {
        let normalised = |text: &str| {
            let (text, as_markup) = actual.normalise(text);
            (text.into_owned(), as_markup)
        };
        match &matcher.test {
            Test::Text(text, _) => vec![normalised(text)],
            Test::Translation(translation) => match self.judge.translations(translation).map(|found| found.value) {
                Ok(Value::Array(variants)) => variants.iter().filter_map(Value::as_str).map(normalised).collect(),
                resource => resource.iter().filter_map(Value::as_str).map(normalised).collect(),
            },
            Test::AnyOf(matchers) => {
                let each: Vec<_> = matchers.iter().map(|matcher| self.expected_texts(matcher, actual)).collect();
                if each.iter().any(Vec::is_empty) { Vec::new() } else { each.concat() }
            }
            _ => Vec::new(),
        }
    }

    /// What the matcher wants, to follow "should".
    pub fn wish(&self, matcher: &Matcher) -> String {
        let joined = |matchers: &[Matcher], word: &str| {
            Vec::from_iter(matchers.iter().map(|matcher| self.wish(matcher))).join(word)
        };
        let verb = if extent(matcher) == Extent::Whole { "be" } else { "contain" };
        cut(match &matcher.test {
            Test::Text(text, _) => format!("{verb} `{text}`"),
            Test::Translation(translation) => format!("{verb} the translation `{}`", translation.key),
            Test::Equals(value, _) => format!("be `{value}`"),
            Test::Map(entries) if entries.is_empty() => "be an empty map".to_owned(),
            Test::Map(entries) => format!(
                "be a map with this {}",
                Vec::from_iter(entries.iter().map(|(key, _)| format!("`{key}`"))).join(" and ")
            ),
            Test::List(matchers) => format!("be a list of these {} elements", matchers.len()),
            Test::Contains { part: Some(part), .. } => self.wish(part),
            Test::Contains { element, .. } => format!("have an element that would {}", self.wish(element)),
            Test::Regex(regex) => format!("match `{}`", regex.as_str()),
            Test::Url(url) => format!("match `{}`", url.0),
            Test::AnyOf(matchers) => joined(matchers, " or "),
            Test::AllOf(matchers) => joined(matchers, " and "),
            Test::Not(inner) => format!("not {}", self.wish(inner)),
            Test::Exists(true) => "exist".to_owned(),
            Test::Exists(false) => "be missing".to_owned(),
            Test::Compare(Comparison::Greater, bound, _) => format!("be greater than {bound}"),
            Test::Compare(Comparison::GreaterOrEqual, bound, _) => format!("be at least {bound}"),
            Test::Compare(Comparison::Less, bound, _) => format!("be less than {bound}"),
            Test::Compare(Comparison::LessOrEqual, bound, _) => format!("be at most {bound}"),
            Test::Length(inner) => format!("have a length that would {}", self.wish(inner)),
            Test::Script(_) => "satisfy the script".to_owned(),
        })
    }
}

fn extent(matcher: &Matcher) -> Extent {
    match &matcher.test {
        Test::Text(_, extent) => *extent,
        Test::Translation(translation) => translation.extent,
        Test::AnyOf(matchers) => matchers.first().map_or(Extent::Whole, extent),
        _ => Extent::Whole,
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
