//! A convo's steps checked and grouped into turns, with all that can be worked out before it runs.

use super::super::project::Project;
use super::super::script::{Call, Convo, Sender, Step, noting};
use super::super::vocabulary::Role;
use super::input::{Input, is_update};
use super::memory::Known;
use super::parameters::{self, Parameters};
use super::span_in;
use crate::source::{Mistake, Place, Span};

pub struct Plan<'a> {
    pub convo: &'a Convo,
    /// `#begin`, and hooks that come before anything is said.
    pub begin: Vec<&'a Step>,
    pub rounds: Vec<Round<'a>>,
    pub end: Vec<&'a Step>,
    /// A mandatory `#bot` step before the first `#me`.
    pub unprompted: Option<&'a Step>,
    /// It asks what becomes of words that the model does not understand.
    pub expects_no_intent: bool,
}

/// One turn.
pub struct Round<'a> {
    pub me: &'a Step,
    pub input: Input,
    /// The milliseconds of the pauses since the turn before.
    pub after: u64,
    /// `#bot` steps, and `#me` steps that only run hooks.
    pub following: Vec<Following<'a>>,
}

pub struct Following<'a> {
    pub step: &'a Step,
    /// As the step begins.
    pub known: Known,
    pub parameters: Parameters,
}

impl<'a> Plan<'a> {
    pub fn of(convo: &'a Convo, project: &Project) -> Result<Self, Vec<Mistake>> {
        let capabilities = &project.capabilities;
        let mut mistakes: Vec<Mistake> = convo.steps.iter().flat_map(|step| check(step, project)).collect();
        if !mistakes.is_empty() {
            return Err(mistakes);
        }
        let steps = || convo.steps.iter().map(|step| &**step);
        let of = |sender| Vec::from_iter(steps().filter(|step| step.sender == sender));
        let is_no_intent = |call: &Call| call.name == "INTENT" && !call.not && call.args == ["None"];
        let expects_no_intent = steps().any(|step| step.asserters.iter().any(is_no_intent));
        let (begin, end) = (of(Sender::Begin), of(Sender::End));
        let mut plan = Self { convo, begin, rounds: Vec::new(), end, unprompted: None, expects_no_intent };
        let updates = Vec::from_iter(plan.begin.iter().flat_map(|step| &step.hooks).filter(|hook| is_update(hook)));
        let mut shared = noting(&mut mistakes, parameters::configured(capabilities)).unwrap_or_default();
        let mut known = Known::default();
        plan.begin.iter().for_each(|step| known.run_hooks(step));
        convo.memory.iter().for_each(|(name, value)| known.set(name, Some(value)));
        let mut after = 0;
        for step in &plan.begin {
            shared = noting(&mut mistakes, parameters::of_step(step, &shared)).unwrap_or_default();
            after += noting(&mut mistakes, pauses(step, &known)).unwrap_or(0);
        }
        for step in steps().filter(|step| matches!(step.sender, Sender::Me | Sender::Bot)) {
            // Their code may do anything to the memory.
            if capabilities.extensions.iter().any(|extension| extension.role == Role::Hook) {
                known.forget_all();
            }
            let input = (step.sender == Sender::Me).then(|| Input::of(step, &updates, &known, capabilities));
            match (input.and_then(|input| noting(&mut mistakes, input)).flatten(), plan.rounds.last_mut()) {
                (Some(input), _) => {
                    plan.rounds.push(Round {
                        me: step,
                        input,
                        after: std::mem::take(&mut after),
                        following: Vec::new(),
                    });
                }
                (None, Some(round)) => {
                    let parameters = noting(&mut mistakes, parameters::of_step(step, &shared)).unwrap_or_default();
                    round.following.push(Following { step, known: known.clone(), parameters });
                }
                (None, None) if step.sender == Sender::Me => plan.begin.push(step),
                (None, None) => plan.unprompted = plan.unprompted.or((!step.optional).then_some(step)),
            }
            if step.sender == Sender::Bot && capabilities.flag("SCRIPTING_ENABLE_MEMORY") {
                let texts = project.resolve(&step.text).unwrap_or_else(|| vec![step.text.clone()]);
                texts
                    .into_iter()
                    .chain(step.data.as_ref().map(ToString::to_string))
                    .for_each(|text| known.forget_in(&text));
            }
            known.run_hooks(step);
            after += noting(&mut mistakes, pauses(step, &known)).unwrap_or(0);
        }
        if plan.rounds.is_empty() && plan.unprompted.is_none() && mistakes.is_empty() {
            mistakes.push(convo.name.mistake("this convo has no `#me` step, so it would test nothing"));
        }
        if mistakes.is_empty() { Ok(plan) } else { Err(mistakes) }
    }
}

impl Round<'_> {
    /// Where the turn's failures point. Its steps may lie in several files, and its nodes only in one.
    pub fn home(&self) -> &Place {
        self.following.first().map_or(&self.me.place, |first| &first.step.place)
    }

    pub fn span_of(&self, place: &Place) -> Span {
        span_in(&self.home().source, place, self.home().span)
    }
}

fn check(step: &Step, project: &Project) -> Vec<Mistake> {
    let capabilities = &project.capabilities;
    let roles = Role::ALL.into_iter().zip([&step.asserters, &step.hooks, &step.inputs]);
    let calls =
        roles.flat_map(|(role, calls)| calls.iter().map(move |call| capabilities.check_call(role, call, step.sender)));
    let is_list = |word: &str| project.lists.contains_key(word) || project.lists.contains_key(&step.text);
    let lines = step.lines.iter().filter(|_| step.data.is_none());
    let lines = lines.map(|line| capabilities.check_text(line, step.sender, is_list));
    let mut mistakes: Vec<Mistake> = calls.chain(lines).filter_map(Result::err).collect();
    let at_text = |message: String| Mistake::at(step.text_place().clone(), message);
    if mistakes.is_empty() && step.is_message() && matches!(step.sender, Sender::Begin | Sender::End) {
        mistakes.push(at_text(format!("text does nothing under `#{}`", step.sender.name())));
    }
    if step.not && step.data.is_some() && step.sender == Sender::Bot {
        mistakes.push(at_text("JSON cannot be negated".into()).hint("use `!JSON_PATH`"));
    }
    let texts = step.asserters.iter().filter(|call| call.name.starts_with("TEXT")).flat_map(|call| &call.args);
    for (list, _) in texts.chain([&step.text]).filter_map(|text| project.list_in(text)) {
        if list.examples.is_empty() {
            mistakes.push(list.name.mistake(format!("the utterance list `{}` has no examples", list.name.text)));
        }
    }
    if let Some(channel) = step.channel.as_ref().filter(|channel| step.sender == Sender::Bot && *channel != "default") {
        let mistake = Mistake::at(step.place.clone(), format!("a skill does not answer on the channel `{channel}`"));
        mistakes.push(mistake.hint("the text to expect goes on the line below `#bot`"));
    }
    mistakes
}

/// In milliseconds.
fn pauses(step: &Step, known: &Known) -> Result<u64, Mistake> {
    let is_pause = |call: &&Call| call.name == "PAUSE" || call.name == "PAUSE_ASSERTER" && step.sender != Sender::Bot;
    let length = |call: &Call| {
        let length = call.args.first().and_then(|length| known.apply(length)?.trim().parse::<u32>().ok());
        length
            .map(u64::from)
            .ok_or_else(|| call.mistake(format!("`{}` takes a whole number of milliseconds", call.name)))
    };
    step.calls().filter(is_pause).map(length).sum()
}
