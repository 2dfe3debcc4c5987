//! Finds state that a skill keeps in globals, from replies that change after a cold start or with a second user.
//!
//! A new instance draws other random numbers, and so does one that has served somebody else. So one pair of replies
//! proves nothing. A difference counts only when it goes the same way under every one of many seeds.

use serde_json::{Value, json};

use super::moves::{Repertoire, WAIT};
use super::speech;
use super::stage::{Plan, Played, Stage, Step};
use super::state::stream_url;
use super::symptom::{Kind, Symptom};
use crate::host::HostError;
use crate::transcript::TurnRecord;

/// Chance alone puts a phrase in all replies of one kind and none of the other at most once in 4 to this power.
const SEEDS: u64 = 24;
/// Under some seeds the conversation takes another way, and breaks off.
const MIN_SEEDS: u64 = 16;

/// Plays conversations, and counts them.
pub struct Comparison<'a> {
    pub stage: &'a Stage<'a>,
    pub conversations: usize,
}

/// Something that is true of one reply and may not be of another.
#[derive(Clone, Debug)]
pub enum Mark {
    Says(String),
    Avoids(String),
    IsSilent(bool),
    EndsSession(bool),
    Plays(String),
}

/// The same conversation under other circumstances, which a sound skill does not notice.
/// `last_session` is the position at which its last session starts, and `stranger` is some other conversation.
pub fn disturbances(plan: &Plan, last_session: usize, stranger: &Plan, repertoire: &Repertoire) -> Vec<Plan> {
    let Some((last, earlier)) = plan.steps.split_last() else { return Vec::new() };
    let interleaved = |theirs: Vec<Step>| {
        let middle = if earlier.is_empty() { &[][..] } else { &theirs };
        plan.with_steps([&theirs, earlier, middle, std::slice::from_ref(last)].concat())
    };
    let alike = plan.steps.iter().map(|step| Step { action: repertoire.sibling(&step.action), ..step.clone() });
    let mut plans = vec![interleaved(as_other_user(alike)), interleaved(as_other_user(stranger.steps.clone()))];
    if last_session > 0 {
        plans.push(inherited(plan, last_session));
    }
    if !earlier.is_empty() {
        let steps = plan.steps.iter().enumerate();
        plans.push(plan.with_steps(steps.map(|(position, step)| Step { is_cold: position > 0, ..step.clone() })));
    }
    plans
}

/// The position at which the last session starts.
pub fn last_session(transcript: &[TurnRecord]) -> usize {
    let earlier = transcript.split_last().map_or(&[][..], |(_, earlier)| earlier);
    earlier.iter().rposition(|record| !record.outcome.session_is_open).map_or(0, |position| position + 1)
}

impl Comparison<'_> {
    pub fn play(&mut self, plan: &Plan) -> Result<Played, HostError> {
        self.conversations += 1;
        self.stage.play(plan)
    }

    /// How the last reply of a disturbed conversation differs from the one that its user would get undisturbed.
    pub fn divergence(&mut self, disturbed: &Plan, actual: Played) -> Result<Option<Symptom>, HostError> {
        let own = disturbed.steps.iter().filter(|step| !step.is_other_user);
        let calm = disturbed.with_steps(own.map(|step| Step { is_cold: false, ..step.clone() }));
        let expected = self.play(&calm)?;
        let (Some(one), Some(other)) = (expected.ending(), actual.ending()) else { return Ok(None) };
        let avoided = other.outcome.speech.iter().flat_map(|speech| speech::phrases(&speech.words));
        let mut marks = Mark::all_of(one);
        marks.extend(avoided.map(|phrase| Mark::Avoids(phrase.into())));
        marks.retain(|mark| mark.holds(one) && !mark.holds(other));
        let (kind, title, control) = if disturbed.has_other_user() {
            // Users may rightly affect each other through a table, and then they do so across instances too.
            (Kind::OtherUser, "another user's turns change the reply", Some((isolated(disturbed), true)))
        } else {
            // What any user would inherit is a leak, and there it is the warm reply that is wrong.
            let start = last_session(&expected.verdict.transcript);
            (Kind::ColdStart, "a cold start changes the reply", (start > 0).then(|| (inherited(&calm, start), false)))
        };
        self.keep_steady(&mut marks, &[(&calm, true), (disturbed, false)])?;
        if let Some((control, holds)) = &control {
            self.keep_steady(&mut marks, &[(control, *holds)])?;
        }
        Ok(marks.first().map(|mark| {
            let title = format!("{title}, so the skill keeps state in a global");
            Symptom::new(kind, title, String::new(), [disturbed.name().into()]).expecting(mark.expectation())
        }))
    }

    /// Keeps the marks that, under every seed, hold or do not hold at the end of each plan, as it says.
    pub fn keep_steady(&mut self, marks: &mut Vec<Mark>, plans: &[(&Plan, bool)]) -> Result<(), HostError> {
        let mut broken_off = 0;
        for offset in 1..=SEEDS {
            for (plan, holds) in plans {
                if marks.is_empty() {
                    return Ok(());
                }
                match self.play(&plan.reseeded(offset))?.ending() {
                    Some(record) => marks.retain(|mark| mark.holds(record) == *holds),
                    None => broken_off += 1,
                }
                if broken_off > SEEDS - MIN_SEEDS {
                    marks.clear();
                }
            }
        }
        Ok(())
    }
}

impl Mark {
    /// The most telling first.
    pub fn all_of(record: &TurnRecord) -> Vec<Self> {
        let speech = record.outcome.speech.as_ref();
        let phrases = speech.into_iter().flat_map(|speech| speech::phrases(&speech.words));
        let mut marks = Vec::from_iter(phrases.map(|phrase| Self::Says(phrase.into())));
        marks.extend(stream_url(record).map(|url| Self::Plays(url.into())));
        marks.extend([Self::IsSilent(speech.is_none()), Self::EndsSession(!record.outcome.session_is_open)]);
        marks
    }

    pub fn expectation(&self) -> Value {
        match self {
            Self::Says(phrase) => json!({ "saysLike": phrase }),
            Self::Avoids(phrase) => json!({ "saysLike": { "$not": phrase } }),
            Self::IsSilent(is_silent) => json!({ "saysNothing": is_silent }),
            Self::EndsSession(ends) => json!({ "shouldEndSession": ends }),
            Self::Plays(url) => json!({ "playsStream": { "url": url } }),
        }
    }

    fn holds(&self, record: &TurnRecord) -> bool {
        let speech = record.outcome.speech.as_ref();
        match self {
            Self::Says(phrase) => speech.is_some_and(|speech| speech.words.contains(phrase)),
            Self::Avoids(phrase) => speech.is_some_and(|speech| !speech.words.contains(phrase)),
            Self::IsSilent(is_silent) => speech.is_none() == *is_silent,
            Self::EndsSession(ends) => record.outcome.session_is_open != *ends,
            Self::Plays(url) => stream_url(record) == Some(url),
        }
    }
}

/// Without the waits, which would move the clock for both.
fn as_other_user(steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let timeless = steps.into_iter().filter(|step| step.action.name != WAIT);
    timeless.map(|step| Step { is_other_user: true, ..step }).collect()
}

/// Somebody else had the earlier sessions.
fn inherited(plan: &Plan, last_session: usize) -> Plan {
    let (earlier, last) = plan.steps.split_at(last_session);
    plan.with_steps(as_other_user(earlier.to_vec()).into_iter().chain(last.to_vec()))
}

/// The two users never share an instance.
fn isolated(plan: &Plan) -> Plan {
    let mut plan = plan.clone();
    for position in 1..plan.steps.len() {
        plan.steps[position].is_cold = plan.steps[position].is_other_user != plan.steps[position - 1].is_other_user;
    }
    plan
}
