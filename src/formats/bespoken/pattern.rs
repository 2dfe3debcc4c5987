//! What one expected value accepts. Bespoken turns the actual value into text, and searches that.

use serde_json::{Value, json};

use super::subject::{Native, Shape, Subject};
use super::text;
use crate::case::pattern;
use crate::document::Node;
use crate::source::Span;

const WILDCARD: &str = r"[\s\S]*";
/// What `lenientMode` takes for a space.
const LENIENT_GAP: &str = "-\x0c\n\r\t\x0b .()\"',;:!?*^$";
const LENIENT_GAP_PATTERN: &str = r#"[-\f\n\r\t\v .()"',;:!?*^$]+"#;

pub enum Pattern {
    Anything,
    Literal(String),
    /// Unlike in Bespoken, `1` is not found in `10`.
    Number(String),
    /// `is_portable` where JavaScript and the native `$regex` read it alike.
    Regex {
        source: String,
        flags: String,
        is_portable: bool,
    },
}

impl Pattern {
    /// `*` stands for any text. `+ ^ $ ?` stand for themselves, and the rest is left to the regex engine.
    pub fn wildcard(expected: &str, shape: Shape, is_lenient: bool) -> Self {
        let expected = expected.trim();
        if let Some(number) = number(expected).filter(|_| shape != Shape::Text) {
            return Self::Number(number);
        }
        let parts: Vec<&str> = match is_lenient {
            true => expected.split(|letter| LENIENT_GAP.contains(letter)).filter(|word| !word.is_empty()).collect(),
            false => expected.split('*').filter(|part| !part.is_empty()).collect(),
        };
        let escaped = |part: &&str| {
            ["+", "^", "$", "?"].iter().fold((*part).to_owned(), |part, sign| part.replace(sign, &format!("\\{sign}")))
        };
        match parts.as_slice() {
            [] => Self::Anything,
            [only] if !only.contains(['.', '(', ')', '[', '{', '|', '\\']) && !only.trim().is_empty() => {
                Self::Literal((*only).to_owned())
            }
            _ => Self::Regex {
                source: Vec::from_iter(parts.iter().map(escaped)).join(if is_lenient {
                    LENIENT_GAP_PATTERN
                } else {
                    WILDCARD
                }),
                flags: String::new(),
                is_portable: is_portable(expected),
            },
        }
    }

    /// `/source/flags`, or a source alone.
    pub fn regex(expected: &str) -> Result<Self, String> {
        let (source, flags) = match expected.strip_prefix('/') {
            Some(rest) => {
                rest.rsplit_once('/').ok_or("text that starts with `/` is a regex, and this one is not closed")?
            }
            None => (expected, ""),
        };
        if !flags.chars().all(|flag| "dgimsuy".contains(flag)) {
            return Err(format!("text that starts with `/` is a regex, and `{flags}` are not its flags"));
        }
        if matches!(source, "" | ".*") {
            return Ok(Self::Anything);
        }
        let flags = flags.replace(['d', 'g'], "");
        Ok(Self::Regex {
            is_portable: is_portable(source) && !flags.contains(['u', 'y']),
            source: source.to_owned(),
            flags,
        })
    }

    /// A native matcher, where one accepts the same values.
    pub fn matcher(&self, span: Span, subject: &Subject) -> Option<Node> {
        let shape = subject.shape;
        let or_typed = |value: &Value, as_text| {
            Node::map(span, [("$anyOf", Node::list(span, [Node::from_value(span, value), as_text]))])
        };
        match (self, shape) {
            (Self::Anything, _) => Some(exists(span, true)),
            (Self::Literal(part), Shape::Text) => Some(contains(span, part, subject)),
            (Self::Literal(part), _) if matches!(part.as_str(), "true" | "false" | "null") => {
                let value = part.parse().ok()?;
                Some(if shape == Shape::Flag {
                    Node::from_value(span, &value)
                } else {
                    or_typed(&value, contains(span, part, subject))
                })
            }
            // A list is searched as its elements with commas between them.
            (Self::Literal(part), _) if !part.contains(',') => Some(contains(span, part, subject)),
            (Self::Regex { source, flags, is_portable: true }, Shape::Text) => {
                let source = if flags.is_empty() { source.clone() } else { format!("(?{flags}){source}") };
                (!source.trim().is_empty() && pattern::Pattern::new(&source).is_ok())
                    .then(|| Node::map(span, [("$regex", text(span, &source))]))
            }
            _ => None,
        }
    }

    /// JavaScript that tells whether `value`, which is there, is accepted.
    pub fn script(&self, value: &str) -> String {
        match self {
            Self::Anything => "true".to_owned(),
            Self::Literal(part) => format!("String({value}).includes({})", json!(part)),
            Self::Number(number) => {
                let digits = if number.contains('.') { number.replace('.', r"\.") + "0*" } else { number.clone() };
                format!(r"/(?<!\d|\d\.|^-){digits}(?!\d|\.\d*[1-9])/.test({value})")
            }
            Self::Regex { source, flags, .. } if flags.is_empty() => format!("RegExp({}).test({value})", json!(source)),
            Self::Regex { source, flags, .. } => format!("RegExp({}, \"{flags}\").test({value})", json!(source)),
        }
    }
}

pub fn contains(span: Span, part: &str, subject: &Subject) -> Node {
    match subject.native {
        Some(Native::Key(_)) => text(span, part),
        _ => Node::map(span, [("$contains", text(span, part))]),
    }
}

pub fn exists(span: Span, exists: bool) -> Node {
    Node::map(span, [("$exists", Node::from_value(span, &exists.into()))])
}

/// A decimal number, without the zeros that end its fraction. `007` is text.
fn number(text: &str) -> Option<String> {
    text.parse::<serde_json::Number>().ok().filter(|_| !text.contains(['e', 'E']))?;
    Some(if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned())
}

/// The dialects differ in classes, counts and the escapes that are letters.
fn is_portable(source: &str) -> bool {
    let escapes_a_sign = |rest: &str| rest.starts_with(|next| r".*+?^$()|/-".contains(next));
    !source.contains(['[', '{']) && !source.contains("(?") && source.split('\\').skip(1).all(escapes_a_sign)
}
