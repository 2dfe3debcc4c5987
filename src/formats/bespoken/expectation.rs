//! An assertion in one locale's words, as a native matcher or as a script.

use serde_json::json;

use super::assertion::{Assertion, Operator};
use super::pattern::{Pattern, contains, exists};
use super::subject::{self, Shape, Subject};
use super::text;
use super::words::LocalWords;
use crate::document::Node;
use crate::source::Span;

pub struct Expectation {
    pub span: Span,
    pub subject: Subject,
    test: Test,
}

enum Test {
    Missing,
    AnyOf(Vec<Pattern>),
    /// A missing value holds none of them.
    NoneOf(Vec<String>),
    Compare(&'static str, f64),
}

impl Expectation {
    pub fn new(assertion: &Assertion, words: LocalWords, is_lenient: bool) -> Result<Self, String> {
        let values = Vec::from_iter(assertion.values.iter().map(|value| words.within(value).into_owned()));
        let subject = Subject::new(&assertion.path, &values);
        let is_regex = |value: &String| value.trim_start().starts_with('/');
        let test = match (assertion.operator, values.as_slice()) {
            (Operator::Compare(sign), [bound]) if let Ok(bound) = bound.parse::<serde_json::Number>() => {
                Test::Compare(sign, bound.as_f64().unwrap_or_default())
            }
            (Operator::Compare(sign), _) => return Err(format!("`{sign}` compares with one number")),
            (Operator::Lacks, [only]) if only == "undefined" => Test::AnyOf(vec![Pattern::Anything]),
            (Operator::Lacks, _) if values.iter().any(|value| value.trim().is_empty()) => {
                return Err(
                    "every text contains the empty text; for a value that is there, write `!= undefined`".into()
                );
            }
            (Operator::Lacks, _) => Test::NoneOf(values),
            (_, [only]) if only == "undefined" => Test::Missing,
            (operator, _)
                if operator == Operator::Matches || operator == Operator::Colon && values.iter().any(is_regex) =>
            {
                Test::AnyOf(values.iter().map(|value| Pattern::regex(value.trim())).collect::<Result<_, _>>()?)
            }
            _ => Test::AnyOf(values.iter().map(|value| Pattern::wildcard(value, subject.shape, is_lenient)).collect()),
        };
        let expectation = Self { span: assertion.span, subject, test };
        match subject::misspelt_root(&assertion.path).filter(|_| expectation.accepts_missing()) {
            Some((root, meant)) => {
                Err(format!("a response has no `{root}`, so this would always pass; did you mean `{meant}`?"))
            }
            None => Ok(expectation),
        }
    }

    pub fn accepts_missing(&self) -> bool {
        matches!(self.test, Test::Missing | Test::NoneOf(_))
    }

    /// For the subject's native key or path.
    pub fn matcher(&self) -> Node {
        let span = self.span;
        let any_of = |mut matchers: Vec<Node>| match matchers.len() {
            1 => matchers.remove(0),
            _ => Node::map(span, [("$anyOf", Node::list(span, matchers))]),
        };
        // A search may have several hits, of which the first counts.
        let is_search = self.subject.access.is_none();
        let script = || {
            Node::map(
                span,
                [("$js", text(span, &self.script_for(if is_search { "[value].flat()[0]" } else { "value" })))],
            )
        };
        match &self.test {
            Test::Missing => exists(span, false),
            Test::AnyOf(patterns) if patterns.iter().any(|pattern| matches!(pattern, Pattern::Anything)) => {
                exists(span, true)
            }
            Test::AnyOf(patterns) if !is_search => {
                let matchers = patterns.iter().map(|pattern| pattern.matcher(span, &self.subject));
                matchers.collect::<Option<_>>().map_or_else(script, any_of)
            }
            Test::NoneOf(parts) if self.subject.shape == Shape::Text => {
                let found = any_of(parts.iter().map(|part| contains(span, part, &self.subject)).collect());
                any_of(vec![exists(span, false), Node::map(span, [("$not", found)])])
            }
            Test::NoneOf(_) => any_of(vec![exists(span, false), script()]),
            Test::AnyOf(_) | Test::Compare(..) => script(),
        }
    }

    /// JavaScript that tells whether it holds of `response`.
    pub fn condition(&self) -> Result<String, String> {
        let refusal =
            "a path that searches cannot decide a `goto`, or follow one; name one place, as in `directives[0].type`";
        let access = self.subject.access.as_deref().ok_or(refusal)?;
        Ok(match self.test {
            Test::Missing => format!("({access}) === undefined"),
            Test::NoneOf(_) => {
                format!("[{access}].every((value) => value === undefined || {})", self.script_for("value"))
            }
            _ => format!("[{access}].every((value) => value !== undefined && ({}))", self.script_for("value")),
        })
    }

    /// For a value that is there.
    fn script_for(&self, value: &str) -> String {
        match &self.test {
            Test::Missing => "false".to_owned(),
            Test::AnyOf(patterns) => Vec::from_iter(patterns.iter().map(|pattern| pattern.script(value))).join(" || "),
            Test::NoneOf(parts) => {
                let lacks = |part| {
                    format!(
                        "!(typeof {value} === \"string\" ? {value} : [{value}].flat().map(String)).includes({})",
                        json!(part)
                    )
                };
                Vec::from_iter(parts.iter().map(lacks)).join(" && ")
            }
            Test::Compare(sign, bound) => format!("!isNaN({value}) && parseFloat({value}) {sign} {bound}"),
        }
    }
}
