//! Tests as native cases, in one locale.

use indexmap::IndexMap;
use serde_json::Value;

use super::expectation::Expectation;
use super::expression::Changes;
use super::given::Setup;
use super::script::{Mark, Step, Test};
use super::subject::Native;
use super::words::LocalWords;
use super::{text, unquoted};
use crate::alexa::model::Model;
use crate::alexa::request_types::{self, SESSION_ENDED};
use crate::document::{Kind, Node, Reader};
use crate::source::{Mistake, Span};

type Keys = Vec<(&'static str, Node)>;

pub struct Writer<'a> {
    pub reader: &'a mut Reader,
    pub setup: &'a Setup,
    pub words: LocalWords<'a>,
    pub model: Option<&'a Model>,
}

/// A `goto`, whose target counts steps from 1.
struct Jump {
    condition: String,
    target: usize,
}

impl Writer<'_> {
    pub fn cases(&mut self, tests: &[Test]) -> Vec<Node> {
        let has_only = tests.iter().any(|test| test.mark == Mark::Only);
        tests.iter().map(|test| self.case(test, has_only)).collect()
    }

    fn case(&mut self, test: &Test, has_only: bool) -> Node {
        let span = test.name.span;
        let tags = Vec::from_iter(self.setup.tags.iter().chain(&test.tags));
        let is_among = |listed: &[String]| tags.iter().any(|tag| listed.contains(tag));
        let skip = match test.mark {
            Mark::Skip => Some("test.skip"),
            Mark::None if has_only => Some("another test is test.only"),
            _ if is_among(&self.setup.exclude) => Some("`exclude` has one of its tags"),
            _ if !self.setup.include.is_empty() && !is_among(&self.setup.include) => {
                Some("`include` has none of its tags")
            }
            _ => None,
        };
        let mut case = vec![("name", text(span, self.words.whole(unquoted(test.name.text()))))];
        if !tags.is_empty() {
            case.push(("tags", Node::list(span, tags.iter().map(|tag| text(span, tag)))));
        }
        case.extend(skip.map(|reason| ("skip", text(span, reason))));
        case.push(("turns", self.turns(&test.steps, span)));
        Node::map(span, case)
    }

    /// A step that may jump captures the number of the step to go on with, and the steps that it may pass ask for it.
    fn turns(&mut self, steps: &[Step], span: Span) -> Node {
        let mut furthest = 0;
        let mut turns = Vec::with_capacity(steps.len());
        for (number, step) in (1..).zip(steps) {
            let at = step.input.span;
            let mut turn = self.input(step);
            if number < furthest {
                turn.push(("when", text(at, &format!("vars.nextStep <= {number}"))));
            }
            turn.extend(self.changes(step, number == 1));
            let jumps = self.expectations(steps, number, &mut turn);
            let otherwise = if step.exit.is_some() { steps.len() + 1 } else { number + 1 };
            if !jumps.is_empty() || otherwise > number + 1 {
                furthest = jumps.iter().map(|jump| jump.target).fold(furthest.max(otherwise), usize::max);
                let choices =
                    String::from_iter(jumps.iter().map(|jump| format!("{} ? {} : ", jump.condition, jump.target)));
                let script = Node::map(at, [("$js", text(at, &format!("{choices}{otherwise}")))]);
                turn.push(("capture", Node::map(at, [("nextStep", script)])));
            }
            turns.push(Node::map(at, turn));
        }
        Node::list(span, turns)
    }

    fn input(&mut self, step: &Step) -> Keys {
        let span = step.input.span;
        let said = self.words.within(step.input.text());
        if request_types::KNOWN.contains(&&*said) || said.starts_with("AudioPlayer.") {
            return vec![("request", text(span, &said))];
        }
        let mut slots = Vec::new();
        for (name, value) in step.slots.iter().filter(|(_, value)| !value.is_null()) {
            slots.extend(self.reader.text_or_empty(value).map(|value| (name.text(), unquoted(value))));
        }
        if let Some(intent) = &step.intent {
            return self.intent(intent.span, intent.text(), &slots);
        }
        // The line is split first, so that a key may stand for a value of several words.
        let line = intent_line(step.input.text()).filter(|(_, slots)| !slots.is_empty()).or_else(|| intent_line(&said));
        if let Some((name, mut written)) = line {
            let name = self.words.whole(name);
            // A misspelt intent must not be heard as words, which AMAZON.FallbackIntent would answer.
            let is_meant = !written.is_empty() || name.ends_with("Intent");
            if is_meant || self.model.is_some_and(|model| model.intent(name).is_some()) {
                written.append(&mut slots);
                return self.intent(span, name, &written);
            }
        }
        let complaint = match self.model {
            _ if !slots.is_empty() => Some(("`slots` needs an intent".into(), "add `- intent: NAME`")),
            _ if said.starts_with("$PAUSE") => Some(("`$PAUSE` is for end-to-end tests".into(), "remove it")),
            _ if self.setup.has_legacy_samples => {
                Some(("the samples in `sampleUtterances` are not read".into(), "name a whole model with `--model`"))
            }
            None => {
                Some((format!("`{said}` needs an interaction model"), "name one with `interactionModel` or `--model`"))
            }
            Some(_) => None,
        };
        if let Some((message, hint)) = complaint {
            self.reader.error_with_hint(&step.input, message, hint);
        }
        vec![("user", text(span, &said))]
    }

    fn intent(&self, span: Span, name: &str, slots: &[(&str, &str)]) -> Keys {
        let mut keys = vec![("intent", text(span, name))];
        if !slots.is_empty() {
            let slots = Value::from_iter(slots.iter().map(|&(name, value)| (name, self.words.whole(value))));
            keys.push(("slots", Node::from_value(span, &slots)));
        }
        keys
    }

    fn changes(&mut self, step: &Step, is_first_step: bool) -> Keys {
        let mut changes = Changes::default();
        for expression in &step.expressions {
            changes.add(self.reader, expression, is_first_step);
        }
        let modifiers = [("withSessionAttributes", changes.attributes.into()), ("envelope", changes.envelope)];
        let filled = modifiers.into_iter().filter(|(_, value)| value.as_object().is_some_and(|map| !map.is_empty()));
        filled.map(|(key, value)| (key, Node::from_value(step.input.span, &value))).collect()
    }

    fn expectations(&mut self, steps: &[Step], number: usize, turn: &mut Keys) -> Vec<Jump> {
        let step = &steps[number - 1];
        let mut found = Found::default();
        for assertion in step.assertions.iter().filter(|assertion| !self.setup.ignored_paths.contains(&assertion.path))
        {
            let added = Expectation::new(assertion, self.words, self.setup.is_lenient).and_then(|expectation| {
                match &assertion.goto {
                    Some(label) => {
                        found
                            .jumps
                            .push(Jump { condition: expectation.condition()?, target: target(steps, number, label)? });
                    }
                    // Bespoken throws this response away, as Alexa does, so nothing is found in it.
                    None if step.input.text() == SESSION_ENDED && expectation.accepts_missing() => {}
                    None => found.add(&expectation)?,
                }
                Ok(())
            });
            let place = || self.reader.source.place(assertion.span);
            let mistake = added.err().map(|message| Mistake::at(place(), message));
            self.reader.mistakes.extend(mistake);
        }
        found.write(step.input.span, turn)
    }
}

/// What one step's assertions come to.
#[derive(Default)]
struct Found {
    matchers: IndexMap<Native, Vec<Node>>,
    checks: Vec<Node>,
    jumps: Vec<Jump>,
}

impl Found {
    fn add(&mut self, expectation: &Expectation) -> Result<(), String> {
        match &expectation.subject.native {
            Some(native) if self.jumps.is_empty() => {
                self.matchers.entry(native.clone()).or_default().push(expectation.matcher())
            }
            // A jump that is taken leaves the assertions after it unchecked.
            _ => {
                let jumped = String::from_iter(self.jumps.iter().map(|jump| format!("{} || ", jump.condition)));
                self.checks.push(text(expectation.span, &(jumped + &expectation.condition()?)));
            }
        }
        Ok(())
    }

    fn write(self, span: Span, turn: &mut Keys) -> Vec<Jump> {
        let mut paths = Vec::new();
        for (native, mut matchers) in self.matchers {
            let at = matchers[0].span;
            let matcher = if matchers.len() == 1 {
                matchers.remove(0)
            } else {
                Node::map(at, [("$allOf", Node::list(at, matchers))])
            };
            match native {
                Native::Key(key) => turn.push((key, matcher)),
                Native::Path(path) => paths.push((text(at, &path), matcher)),
            }
        }
        if !paths.is_empty() {
            turn.push(("paths", Node { span, kind: Kind::Map(paths.into()) }));
        }
        if !self.checks.is_empty() {
            turn.push(("check", Node::list(span, self.checks)));
        }
        self.jumps
    }
}

/// The number of the first step after step `from` that has this input or label.
fn target(steps: &[Step], from: usize, label: &str) -> Result<usize, String> {
    let is_named = |step: &Step| step.input.text() == label || step.label.as_deref() == Some(label);
    let found = steps[from..].iter().position(is_named).map(|distance| from + distance + 1);
    found.ok_or_else(|| format!("no later step is `{label}` or has that label, and `goto` only jumps forward"))
}

/// `Name slot=value slot="two words"`.
fn intent_line(line: &str) -> Option<(&str, Vec<(&str, &str)>)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter))
    };
    let (name, mut rest) = line.split_once(' ').unwrap_or((line, ""));
    let mut slots = Vec::new();
    while !rest.trim_start().is_empty() {
        let (slot, after) = rest.trim_start().split_once('=').filter(|(slot, _)| is_name(slot))?;
        let (value, after) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_once(' ').unwrap_or((after, "")),
        };
        slots.push((slot, value));
        rest = after;
    }
    is_name(name).then_some((name, slots))
}
