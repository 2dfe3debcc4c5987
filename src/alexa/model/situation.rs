//! What goes into [`Model::understand`](super::Model::understand), and what comes out.

use std::fmt;

use indexmap::IndexMap;
use jiff::ZonedDateTime;

use super::{DynamicEntities, Intent, Slot, phrases};
use crate::locale::Locale;

pub(super) const MAX_CHARACTERS: usize = 1000;
pub(super) const MAX_WORDS: usize = 200;

/// What the device knows when the user speaks.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    pub locale: Locale,
    /// In the device's time zone.
    pub now: &'a ZonedDateTime,
    pub session_open: bool,
    /// Whether this skill's audio is the last thing that played. Outside a session, the player's intents then come
    /// first, declared or not.
    pub played_last: bool,
    pub dynamic: &'a DynamicEntities,
    pub expecting: Expecting<'a>,
}

/// The question that the user is answering.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Expecting<'a> {
    #[default]
    Anything,
    Slot {
        intent: &'a str,
        slot: &'a str,
    },
    /// Of a slot or of an intent.
    Confirmation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Understood {
    /// This can be said in an open session too.
    Launch,
    /// The user leaves, and the skill gets only a `SessionEndedRequest`.
    Exit,
    /// `intent` has all its slots and resolutions. `one_shot` says whether the invocation name came with it.
    Intent { intent: Intent, one_shot: bool },
    /// Only after [`Expecting::Slot`]: the slots of that intent that these words fill, with their resolutions. They
    /// may be more than the one that was asked for, or others.
    Answer { slots: IndexMap<String, Slot> },
    /// Only after [`Expecting::Confirmation`]: yes or no.
    Confirmation { confirmed: bool },
}

/// Displays as a message of several lines, with the samples.
#[derive(Clone, Debug, PartialEq)]
pub struct NotUnderstood {
    /// Cut short if it is too long.
    pub utterance: String,
    pub reason: Reason,
    /// The samples that tie, or else the nearest ones.
    pub samples: Vec<NearSample>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    Ambiguous,
    NoMatch,
    /// No session is open, and a launch word is followed by something other than the invocation name.
    NotAddressed {
        invocation_name: String,
    },
    NoWords,
    TooLong,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NearSample {
    pub intent: String,
    pub sample: String,
}

impl fmt::Display for NotUnderstood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 8;
        write!(f, "`{}` ", self.utterance)?;
        match &self.reason {
            Reason::Ambiguous => write!(f, "is ambiguous; reword it, or name the intent")?,
            Reason::NoMatch => write!(f, "matches no sample, and the model has no `{}`", phrases::FALLBACK)?,
            Reason::NotAddressed { invocation_name } => {
                write!(
                    f,
                    "matches no sample and does not open the skill, whose invocation name is `{invocation_name}`"
                )?;
            }
            Reason::NoWords => write!(f, "has no words to say")?,
            Reason::TooLong => write!(f, "is too long; the limit is {MAX_WORDS} words or {MAX_CHARACTERS} characters")?,
        }
        if !self.samples.is_empty() {
            write!(f, "\n{}:", if self.reason == Reason::Ambiguous { "it fits" } else { "nearest samples" })?;
        }
        for near in self.samples.iter().take(LISTED) {
            write!(f, "\n  `{}` ({})", near.sample, near.intent)?;
        }
        match self.samples.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl std::error::Error for NotUnderstood {}
