//! What an expected value can be.

use serde_json::{Map, Number, Value};

use super::pattern::Pattern;
use crate::mocks::stubs::UrlPattern;
use crate::script::Script;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Matcher {
    pub span: Span,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// Against speech, it compares the words spoken, or the SSML when the text holds a tag.
    Text(Box<str>, Extent),
    /// Whole and literal.
    Equals(Box<Value>, LongNumbers),
    /// A subset of a map's keys, or the empty map.
    Map(Box<[(Box<str>, Matcher)]>),
    List(Box<[Matcher]>),
    /// A part of text, or an element of a list.
    Contains {
        part: Option<Box<Matcher>>,
        element: Box<Matcher>,
    },
    Regex(Pattern),
    Url(Box<(String, UrlPattern)>),
    AnyOf(Box<[Matcher]>),
    AllOf(Box<[Matcher]>),
    Not(Box<Matcher>),
    Exists(bool),
    Compare(Comparison, Number, LongNumbers),
    Length(Box<Matcher>),
    Script(Script),
    Translation(Box<Translation>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
}

#[derive(Clone, Debug)]
pub struct Translation {
    pub key: String,
    pub options: Map<String, Value>,
    pub extent: Extent,
}

/// The digits that an operand's doubles lack, as [`crate::document::Node::long_numbers`] gives them.
pub type LongNumbers = Option<Box<Value>>;
