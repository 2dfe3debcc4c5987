//! The part of the response that an assertion is about.

use serde_json::json;

use super::config::misspelt;

const SHORTHANDS: [(&str, &str); 4] = [
    ("cardTitle", "response.card.title"),
    ("cardContent", "response.card.content"),
    ("cardImageURL", "response.card.image.largeImageUrl"),
    ("sessionEnded", "response.shouldEndSession"),
];
const SPEECH: [(&str, &str, &str); 2] =
    [("prompt", "saysLike", "response.outputSpeech"), ("reprompt", "repromptsLike", "response.reprompt.outputSpeech")];
const ROOTS: [&str; 8] =
    ["response", "sessionAttributes", "prompt", "reprompt", "cardTitle", "cardContent", "cardImageURL", "sessionEnded"];
/// The fields of a card, of speech and of a stream that are always text.
const TEXT_FIELDS: [&str; 10] =
    ["ssml", "text", "type", "title", "content", "smallImageUrl", "largeImageUrl", "url", "token", "playBehavior"];

pub struct Subject {
    /// There is none for what only JavaScript can read, such as the `length` of a list.
    pub native: Option<Native>,
    /// JavaScript that gives it from `response`. There is none where the path searches.
    pub access: Option<String>,
    pub shape: Shape,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Native {
    Key(&'static str),
    Path(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    /// The session's end, which is never text.
    Flag,
    Any,
}

#[derive(Clone, Copy)]
pub enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

impl Subject {
    /// The native speech keys do not see `<speak>`, so it matters whether the `expected` values could.
    pub fn new(written: &str, expected: &[String]) -> Self {
        let written = written.strip_prefix("$.").unwrap_or(written);
        if let Some(&(_, key, speech)) = SPEECH.iter().find(|(name, ..)| *name == written) {
            let sees_ends = |value: &String| {
                value.contains("<speak")
                    || value.contains("speak>")
                    || value.starts_with('/') && value.contains(['^', '$'])
            };
            let access = format!("response.{}", speech.replace('.', "?."));
            return Self {
                native: (!expected.iter().any(sees_ends)).then_some(Native::Key(key)),
                access: Some(format!("{access}?.ssml ?? {access}?.text")),
                shape: Shape::Text,
            };
        }
        let written = SHORTHANDS.iter().find(|(name, _)| *name == written).map_or(written, |(_, path)| path);
        let Some(segments) = segments(written) else {
            let root = if written.starts_with('$') { "" } else { "$." };
            let path = format!("{root}{}", written.replace("===", "==").replace("!==", "!="));
            return Self { native: Some(Native::Path(path)), access: None, shape: Shape::Any };
        };
        let (mut path, mut access) = ("$".to_owned(), "response".to_owned());
        for segment in &segments {
            let member = match segment {
                Segment::Key(name) if is_identifier(name) => format!(".{name}"),
                Segment::Key(name) => format!("[{}]", json!(name)),
                Segment::Index(index) => format!("[{index}]"),
            };
            path += &member;
            access += &format!("?.{}", member.trim_start_matches('.'));
        }
        let shape = match segments.as_slice() {
            [Segment::Key("response"), Segment::Key("shouldEndSession")] => Shape::Flag,
            [Segment::Key("response"), .., Segment::Key(last)] if TEXT_FIELDS.contains(last) => Shape::Text,
            _ => Shape::Any,
        };
        let is_length = matches!(segments.last(), Some(Segment::Key("length")));
        Self { native: (!is_length).then_some(Native::Path(path)), access: Some(access), shape }
    }
}

/// The first word of a path, and the word that it is a slip of. Nothing is ever found at such a path.
pub fn misspelt_root(written: &str) -> Option<(&str, &'static str)> {
    let root = written.split(['.', '[']).next()?;
    Some((root, misspelt(root, &ROOTS)?))
}

/// Of a path that names one place, such as `a.b[0]['c.d']`.
pub fn segments(path: &str) -> Option<Vec<Segment<'_>>> {
    let mut segments = Vec::new();
    let mut rest = path;
    while !rest.is_empty() {
        if let Some(inside) = rest.strip_prefix('[') {
            let (inside, after) = inside.split_once(']')?;
            let key = |quote: char| inside.strip_prefix(quote)?.strip_suffix(quote).filter(|key| !key.contains(quote));
            segments.push(key('\'').or(key('"')).map(Segment::Key).or(inside.parse().ok().map(Segment::Index))?);
            rest = after;
        } else {
            let named = if segments.is_empty() { rest } else { rest.strip_prefix('.')? };
            let (name, after) = named.split_at(named.find(['.', '[']).unwrap_or(named.len()));
            if matches!(name, "" | "*" | "$") || name.contains(char::is_whitespace) {
                return None;
            }
            segments
                .push(name.parse().ok().filter(|_| !segments.is_empty()).map_or(Segment::Key(name), Segment::Index));
            rest = after;
        }
    }
    Some(segments)
}

fn is_identifier(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && !name.is_empty()
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
