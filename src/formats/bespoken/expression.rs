//! `request.PATH: value`, which sets a part of the envelope before it is sent.

use serde_json::{Map, Value};

use super::subject::{self, Segment};
use super::unquoted;
use crate::document::{Node, Reader};

const MAX_INDEX: usize = 100;
const MAX_SEGMENTS: usize = 40;
const ATTRIBUTES: &str = "session.attributes";

/// The maps that an envelope has. A merge patch would add to them where Bespoken replaces them.
const FILLED_MAPS: [&str; 13] = [
    "session",
    ATTRIBUTES,
    "session.application",
    "session.user",
    "context",
    "context.AudioPlayer",
    "context.System",
    "context.System.user",
    "context.System.device",
    "context.System.device.supportedInterfaces",
    "request",
    "request.intent",
    "request.intent.slots",
];

/// The expressions of one step.
#[derive(Default)]
pub struct Changes {
    pub attributes: Map<String, Value>,
    /// A merge patch, or null.
    pub envelope: Value,
}

pub fn is_key(key: &str) -> bool {
    key.starts_with("request") || key.starts_with("set ")
}

impl Changes {
    /// In a test's first step the session has no attributes yet.
    pub fn add(&mut self, reader: &mut Reader, (key, value): &(Node, Node), is_first_step: bool) -> Option<()> {
        let path = key.text().split_once('.').map_or("", |(_, path)| path.trim());
        let Some(segments) = subject::segments(path).filter(|segments| (1..=MAX_SEGMENTS).contains(&segments.len()))
        else {
            return reader
                .expected(key, "`request.` and a path in the envelope, such as `request.session.user.userId`");
        };
        let is_removal = value.text() == "undefined";
        match (segments.as_slice(), cleaned(value)) {
            (_, Value::Object(attributes)) if path == ATTRIBUTES && is_first_step => self.attributes = attributes,
            (_, Value::Object(_)) if FILLED_MAPS.contains(&path) => {
                reader.error_with_hint(
                    key,
                    format!("`{path}` cannot be replaced as a whole"),
                    "set its fields one by one",
                );
            }
            ([Segment::Key("session"), Segment::Key("attributes"), Segment::Key(name)], new) if !is_removal => {
                self.attributes.insert((*name).to_owned(), new);
            }
            (_, new) => {
                let may_be_filled =
                    path.starts_with(ATTRIBUTES) && !is_first_step || path.contains("resolutionsPerAuthority");
                match place(&mut self.envelope, &segments, may_be_filled) {
                    Ok(place) => *place = if is_removal { Value::Null } else { new },
                    Err(message) => reader.error(key, message),
                }
            }
        }
        Some(())
    }
}

/// Creates what is missing on the way.
fn place<'v>(root: &'v mut Value, segments: &[Segment], may_be_filled: bool) -> Result<&'v mut Value, String> {
    segments.iter().try_fold(root, |value, segment| match *segment {
        Segment::Key(name) => {
            if !value.is_object() {
                *value = Map::new().into();
            }
            Ok(&mut value[name])
        }
        Segment::Index(index) if index > MAX_INDEX => Err(format!("this index is past the limit of {MAX_INDEX}")),
        Segment::Index(_) if may_be_filled => {
            Err("an element of a list that the request may already have cannot be set; set the whole list".into())
        }
        Segment::Index(index) => {
            let mut items = if let Value::Array(items) = value.take() { items } else { Vec::new() };
            items.resize(items.len().max(index + 1), Value::Null);
            *value = items.into();
            Ok(&mut value[index])
        }
    })
}

/// To Bespoken `"true"` is a boolean, with quotes or without.
fn cleaned(node: &Node) -> Value {
    match (node.as_map(), node.to_value()) {
        (Some(entries), _) => entries.iter().map(|(key, value)| (key.text(), cleaned(value))).collect(),
        (None, Value::String(text)) => text.parse::<bool>().map_or_else(|_| unquoted(&text).into(), Value::from),
        (None, value) => value,
    }
}
