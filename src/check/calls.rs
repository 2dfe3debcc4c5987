//! `calls`: an ordered subsequence of the turn's mock calls.

use serde_json::{Value, json};

use super::Mismatch;
use super::explain::{Explanation, cut};
use super::matching::{Actual, Judge};
use crate::case::CallPattern;
use crate::mocks::journal::Call;
use crate::source::Place;

pub fn check(judge: Judge, patterns: &[CallPattern], place: Place, into: &mut Vec<Mismatch>) {
    let calls: Vec<(&Call, Value)> = judge.observed.record.effects.calls().map(|call| (call, view(call))).collect();
    let remote = || calls.iter().filter(|(call, _)| call.service.is_remote());
    let listed = || {
        let lines = remote()
            .map(|(call, _)| format!("{} {} {} {}", call.service.name(), call.operation, call.summary, call.body));
        Some(cut(Vec::from_iter(lines).join("\n"))).filter(|lines| !lines.is_empty())
    };
    if patterns.is_empty() && remote().next().is_some() {
        let message = format!("the skill made {} of the calls that `[]` rules out", remote().count());
        into.push(Mismatch { actual: listed(), ..Mismatch::new(place.clone(), message) });
    }
    let mut next = 0;
    for pattern in patterns {
        let mismatch = |message: &str| Mismatch {
            actual: listed(),
            ..Mismatch::new(place.source.place(pattern.call.span), message)
        };
        let matching = match matching_calls(judge, pattern, &calls) {
            Ok(matching) => matching,
            Err(error) => return into.push(mismatch(&error)),
        };
        if let Some(count) = &pattern.count {
            let noun = "the number of matching calls";
            Explanation { judge, noun, into }.check(count, Actual::Value(&matching.len().into()));
        }
        match matching.iter().find(|&&position| position >= next) {
            Some(position) => next = position + 1,
            None if matching.is_empty() && pattern.count.is_some() => {}
            None if matching.is_empty() => into.push(mismatch("no call matches")),
            None => into.push(mismatch("no call matches after the one listed above it")),
        }
    }
}

fn matching_calls(judge: Judge, pattern: &CallPattern, calls: &[(&Call, Value)]) -> Result<Vec<usize>, String> {
    let mut matching = Vec::new();
    for (position, (call, view)) in calls.iter().enumerate() {
        if (pattern.names_service || call.service.is_remote()) && judge.holds(&pattern.call, Actual::Value(view))? {
            matching.push(position);
        }
    }
    Ok(matching)
}

pub fn view(call: &Call) -> Value {
    let mut view = json!({ "service": call.service, "operation": call.operation });
    if let Some(url) = &call.url {
        view["url"] = url.as_str().into();
    }
    if let Some(speech) = &call.spoken {
        view["spoken"] = speech.as_str().into();
    }
    if !call.body.is_empty() {
        view["body"] = call.body_value();
    }
    view
}
