//! A turn in the JSON of SMAPI's simulation and invocation APIs.

use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Stage, Taken};
use crate::check::Mismatch;
use crate::report::failure;
use crate::report::text::envelope_without_secrets;
use crate::transcript::Exchange;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
}

/// Shaped as a UUID, as Amazon's are.
pub fn simulation_id(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

pub fn simulation(id: &str, taken: &Taken, version: Version, stage: &Stage) -> Value {
    let (record, outcome) = (&taken.record, &taken.record.outcome);
    let captions =
        outcome.speech.iter().map(|speech| json!({ "type": "Speech", "content": { "caption": speech.words } }));
    let mut result = json!({ "alexaExecutionInfo": { "alexaResponses": Value::from_iter(captions) } });
    let describe = |(position, exchange)| {
        let duration = if outcome.subject == Some(position) { taken.duration } else { Duration::ZERO };
        invocation_of(exchange, duration, stage)
    };
    let mut invocations = record.exchanges.iter().enumerate().map(describe);
    match version {
        Version::V1 => {
            if let Some(invocation) = outcome.subject.and_then(|position| invocations.nth(position)) {
                result["skillExecutionInfo"] = invocation;
            }
        }
        Version::V2 => {
            let intents =
                outcome.understood.iter().map(|intent| considered(intent.to_json(&stage.given.alexa.skill_id)));
            result["alexaExecutionInfo"]["consideredIntents"] = intents.collect();
            result["skillExecutionInfo"] = json!({ "invocations": Value::from_iter(invocations) });
        }
    }
    let (status, result) = with_status(result, complaint(taken, |_| true));
    json!({ "id": id, "status": status, "result": result })
}

/// The two versions have one shape.
pub fn invocation(taken: &Taken, stage: &Stage) -> Value {
    let info = taken.record.subject().map(|exchange| invocation_of(exchange, taken.duration, stage));
    let (status, result) = with_status(json!({ "skillExecutionInfo": info }), unseen_failure(taken));
    json!({ "status": status, "result": result })
}

/// What went wrong that a client cannot tell from the response. The client itself judges a response by the rules.
pub fn unseen_failure(taken: &Taken) -> Option<String> {
    let violations = &taken.record.outcome.violations;
    complaint(taken, |mismatch| violations.iter().all(|violation| mismatch.rule != Some(violation.rule)))
}

fn complaint(taken: &Taken, counts: impl Fn(&Mismatch) -> bool) -> Option<String> {
    let counted = taken.findings.mismatches.iter().filter(|mismatch| counts(mismatch));
    let lines = Vec::from_iter(counted.map(|mismatch| failure::headline(taken.number, mismatch)));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn with_status(mut result: Value, complaint: Option<String>) -> (&'static str, Value) {
    let Some(message) = complaint else { return ("SUCCESSFUL", result) };
    result["error"] = json!({ "message": message });
    ("FAILED", result)
}

fn invocation_of(exchange: &Exchange, duration: Duration, stage: &Stage) -> Value {
    let body = envelope_without_secrets(exchange.request_value());
    let mut invocation = json!({ "invocationRequest": { "endpoint": stage.endpoint_name(), "body": body } });
    if let Ok(response) = &exchange.response {
        invocation["invocationResponse"] = json!({ "body": response });
    }
    invocation["metrics"] = json!({ "skillExecutionTimeInMilliseconds": duration.as_millis() as u64 });
    invocation
}

/// SMAPI's slots have fewer fields than a request's, and no `value` around a resolved name and id.
fn considered(mut intent: Value) -> Value {
    let slots = intent.get_mut("slots").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for slot in slots.filter_map(Value::as_object_mut) {
        slot.retain(|key, _| matches!(key.as_str(), "name" | "value" | "confirmationStatus" | "resolutions"));
        let authorities = slot.get_mut("resolutions").and_then(|all| all["resolutionsPerAuthority"].as_array_mut());
        let lists =
            authorities.into_iter().flatten().filter_map(|authority| authority.get_mut("values")?.as_array_mut());
        lists.flatten().for_each(|resolved| *resolved = resolved["value"].take());
    }
    intent
}
