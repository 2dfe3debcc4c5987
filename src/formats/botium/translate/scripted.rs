//! A convo as calls of the library in `js/`: one script for each line that can fail.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::super::project::Project;
use super::super::script::{Call, Sender, Step};
use super::memory::is_condition;
use super::plan::{Following, Plan, Round};
use super::{Entries, data};
use crate::alexa::speech;
use crate::case::{Given, units};
use crate::document::Node;
use crate::source::{Mistake, Place};

/// For each round. `scripts` collects what they are made of.
pub fn expectations(
    plan: &Plan,
    project: &Project,
    given: &Given,
    scripts: &mut BTreeSet<String>,
) -> Result<Vec<Entries>, Vec<Mistake>> {
    let mut paused = Duration::ZERO;
    let mut all = Vec::new();
    for (position, round) in plan.rounds.iter().enumerate() {
        paused += Duration::from_millis(round.after);
        let now = given.mocks.now.saturating_add(paused).unwrap_or(given.mocks.now);
        let mut turn = Turn { round, project, now, checks: Vec::new(), scripts };
        let opening = turn.me((position == 0).then_some(plan));
        for (position, following) in round.following.iter().enumerate() {
            let next =
                round.following.get(position + 1).map(|next| next.step).filter(|next| next.sender == Sender::Bot);
            turn.step(following, next).map_err(|mistake| vec![mistake])?;
        }
        if position + 1 == plan.rounds.len() {
            turn.end(plan);
        }
        let checks = (!turn.checks.is_empty()).then(|| ("check", Node::list(round.home().span, turn.checks)));
        all.push([("when", opening)].into_iter().chain(checks).collect());
    }
    Ok(all)
}

struct Turn<'a> {
    round: &'a Round<'a>,
    project: &'a Project,
    now: jiff::Timestamp,
    checks: Vec<Node>,
    scripts: &'a mut BTreeSet<String>,
}

impl Turn<'_> {
    /// `beginning` is the plan, for its first turn.
    fn me(&mut self, beginning: Option<&Plan>) -> Node {
        let Round { me, input, after, .. } = self.round;
        let begin = beginning.map(|plan| {
            let rows = plan.convo.memory.iter();
            let rows = rows.map(|(name, value)| json!(["SET_SCRIPTING_MEMORY", name.strip_prefix('$').unwrap_or(name), value]));
            let hooks = plan.begin.iter().flat_map(|step| &step.hooks).map(written).chain(rows);
            let asserters = plan.begin.iter().flat_map(|step| &step.asserters).map(written);
            filled(json!({ "name": plan.convo.name.text, "hooks": Value::from_iter(hooks), "asserters": Value::from_iter(asserters) }))
        });
        let step = json!({
            "text": input.text,
            "computed": input.is_computed(),
            "after": after,
            "hooks": Value::from_iter(me.hooks.iter().map(written)),
            "inputs": Value::from_iter(me.inputs.iter().filter(|input| input.name != "BUTTON").map(written)),
            "button": me.inputs.iter().any(|input| input.name == "BUTTON"),
            "begin": begin,
        });
        self.script(&me.place, "me", &[filled(step)])
    }

    /// `next` is the `#bot` step right after it.
    fn step(&mut self, Following { step, parameters, .. }: &Following, next: Option<&Step>) -> Result<(), Mistake> {
        let hooks = step.hooks.iter().map(|hook| self.with_offset(hook)).collect::<Result<Value, _>>()?;
        if step.sender == Sender::Me {
            self.check(&step.place, "aside", &[hooks]);
            return Ok(());
        }
        let group =
            |step: &Step| step.hooks.iter().find(|hook| is_condition(hook)).map(|hook| hook.args.get(1).cloned());
        let header = json!({
            "optional": step.optional,
            "followed": step.optional && next.is_some(),
            "groupGoesOn": group(step).is_some() && next.and_then(group) == group(step),
            "parameters": parameters,
            "hooks": hooks,
        });
        let header = Some(filled(header)).filter(|header| *header != json!({}));
        self.check(&step.place, "bot", header.as_slice());
        if step.has_text() {
            self.check(step.text_place(), if step.not { "saysNot" } else { "says" }, &self.texts(&step.text));
        }
        if let Some(expected) = &step.data {
            let mut lists = Map::new();
            self.collect_lists(expected, &mut lists);
            self.check(step.text_place(), "holds", &[expected.clone(), lists.into()]);
        }
        for call in step.asserters.iter().filter(|call| call.name != "PAUSE_ASSERTER") {
            let takes_lists = call.name.starts_with("TEXT") && call.name != "TEXT_WER";
            let resolve =
                |text: &String| self.project.resolve(text).filter(|_| takes_lists).unwrap_or(vec![text.clone()]);
            let call = Call { args: call.args.iter().flat_map(resolve).collect(), ..call.clone() };
            self.check(&call.place, "assert", written(&call).as_array().map_or(&[], Vec::as_slice));
        }
        if !step.hooks.is_empty() || self.has_globals() {
            let assignment = step.hooks.iter().find(|hook| hook.name == "ASSIGN_SCRIPTING_MEMORY");
            self.check(assignment.map_or(&step.place, |hook| &hook.place), "done", &[]);
        }
        Ok(())
    }

    fn end(&mut self, plan: &Plan) {
        let hooks = Value::from_iter(plan.end.iter().flat_map(|step| &step.hooks).map(written));
        if !plan.end.is_empty() || self.has_globals() || self.project.capabilities.flag("SCRIPTING_FORCE_BOT_CONSUMED")
        {
            let last = self.round.following.last().map_or(self.round.me, |last| last.step);
            self.check(&plan.end.first().unwrap_or(&last).place, "end", &[hooks]);
        }
        for call in plan.end.iter().flat_map(|step| &step.asserters) {
            self.check(&call.place, "assert", written(call).as_array().map_or(&[], Vec::as_slice));
        }
    }

    fn has_globals(&self) -> bool {
        self.project.capabilities.extensions.iter().any(|extension| extension.is_global)
    }

    fn texts(&self, text: &str) -> Vec<Value> {
        let normalises = self.project.capabilities.flag("SCRIPTING_NORMALIZE_TEXT");
        let normal = Some(speech::strip_tags(text)).filter(|normal| normalises && !normal.is_empty());
        let text = normal.unwrap_or_else(|| text.into());
        self.project.resolve(&text).unwrap_or(vec![text]).into_iter().map(Value::from).collect()
    }

    fn collect_lists(&self, expected: &Value, lists: &mut Map<String, Value>) {
        match expected {
            Value::String(text) => lists.extend(self.project.resolve(text).map(|texts| (text.clone(), texts.into()))),
            Value::Array(items) => items.iter().for_each(|item| self.collect_lists(item, lists)),
            Value::Object(fields) => fields.values().for_each(|field| self.collect_lists(field, lists)),
            _ => {}
        }
    }

    /// Scripts know no time zones, so a condition that names one is given its offset in minutes.
    fn with_offset(&self, hook: &Call) -> Result<Value, Mistake> {
        let mut hook = hook.clone();
        let condition =
            hook.args.first().filter(|_| is_condition(&hook)).and_then(|json| serde_json::from_str::<Value>(json).ok());
        if let Some(mut condition) = condition
            && let Some(zone) = condition["timeZone"].as_str()
        {
            let zone = units::time_zone(zone).map_err(|message| hook.mistake(message))?;
            condition["utcOffset"] = (zone.to_offset(self.now).seconds() / 60).into();
            hook.args[0] = condition.to_string();
        }
        Ok(written(&hook))
    }

    fn check(&mut self, place: &Place, method: &str, arguments: &[Value]) {
        let script = self.script(place, method, arguments);
        self.checks.push(script);
    }

    fn script(&mut self, place: &Place, method: &str, arguments: &[Value]) -> Node {
        let arguments = Vec::from_iter(arguments.iter().map(Value::to_string)).join(", ");
        let elsewhere = match Arc::ptr_eq(&place.source, &self.round.home().source) {
            true => String::new(),
            false => format!(".at({})", json!(format!("{}:{}", place.source.path.display(), place.line()))),
        };
        let script = format!("botium{elsewhere}.{method}({arguments})");
        let node = data(self.round.span_of(place), &script);
        self.scripts.insert(script);
        node
    }
}

/// `["!NAME", ...arguments]`.
fn written(call: &Call) -> Value {
    let name = format!("{}{}", if call.not { "!" } else { "" }, call.name);
    [name].into_iter().chain(call.args.iter().cloned()).collect()
}

/// Without the fields that say nothing.
fn filled(mut object: Value) -> Value {
    let blanks = [json!(null), json!(false), json!(0), json!([]), json!({})];
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !blanks.contains(value)));
    object
}
