//! What Alexa, and Amazon's certification, demand of every response.

mod manners;
mod shape;

use std::ops::Range;

use serde_json::{Map, Value};

use super::reply::Reply;
use super::{Cue, Device};

/// Declares the rules, each with its name and its default level.
macro_rules! rules {
    ($($variant:ident $name:literal $level:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule { $($variant),* }

        impl Rule {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn default_level(self) -> Level {
                match self { $(Self::$variant => Level::$level),* }
            }
        }
    };
}

rules! {
    ResponseShape "response-shape" Error,
    QuestionMark "question-mark" Warn,
    UndeclaredTable "undeclared-table" Warn,
    PendingWrite "pending-write" Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    Warn,
    Error,
}

/// The level of each rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    chosen: [Option<Level>; Rule::ALL.len()],
    /// A rule whose level nobody chose at most warns.
    pub is_lenient: bool,
    /// Speech is the response's own text, and not what the user hears.
    pub is_verbatim: bool,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub message: String,
    pub hint: Option<String>,
    /// Text from the response, and the bytes of it to point at.
    pub excerpt: Option<(String, Range<usize>)>,
}

/// A response, with what it answers.
pub struct Answered<'a> {
    pub kind: &'a str,
    pub fields: &'a Map<String, Value>,
    pub reply: Reply<'a>,
    pub device: &'a Device,
    pub cue: &'a Cue<'a>,
}

/// Adds the violations of the rules that are not off.
pub fn check(answered: &Answered, violations: &mut Vec<Violation>) {
    let mut report = |violation: Violation| {
        if answered.cue.levels.of(violation.rule) != Level::Off {
            violations.push(violation);
        }
    };
    shape::check(answered, &mut report);
    manners::check(answered, &mut report);
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warn, Self::Off];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

impl Levels {
    pub fn of(&self, rule: Rule) -> Level {
        self.chosen[rule as usize].unwrap_or(rule.default_level().min(if self.is_lenient {
            Level::Warn
        } else {
            Level::Error
        }))
    }

    pub fn set(&mut self, levels: &[(Rule, Level)]) {
        levels.iter().for_each(|&(rule, level)| self.chosen[rule as usize] = Some(level));
    }
}

impl Violation {
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self { rule, message: message.into(), hint: None, excerpt: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
