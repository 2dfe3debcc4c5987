//! Every export of every built-in module of the pinned Node either works or fails by name.

use serde_json::{Value, json};

use crate::support::{Folder, Run, pinned_node, repo};

const SKILL: &str = "tests/skills/node/exports";
const FAILURES_BY_NAME: [&str; 2] = ["the sandbox does not support", "nothing answers GET"];

/// What is wrong with the modules that the cases describe, and how many calls were tried.
fn survey(cases: &str) -> (Vec<String>, u64) {
    let folder = Folder::new(&[("cases.json", cases)]);
    let run = folder.test(repo(SKILL).to_str().unwrap(), &["cases.json", "--json", "report.json"]);
    assert!(matches!(run.code, Some(0 | 1)), "{}", run.printed());
    let (mut faults, mut calls) = (Vec::new(), 0);
    for case in folder.json("report.json")["cases"].as_array().unwrap() {
        // A refusal fails its case, and the skill goes on to its answer all the same.
        let messages = case["mismatches"].as_array().unwrap().iter().map(|mismatch| text(&mismatch["message"]));
        // So does a request that no stub answers.
        let others = messages.filter(|message| !FAILURES_BY_NAME.iter().any(|start| message.starts_with(start)));
        faults.extend(others.map(|message| format!("{}: {message}", text(&case["name"]))));
        let answer = &case["turns"][0]["exchanges"][0]["response"]["sessionAttributes"];
        match answer["faults"].as_array() {
            Some(found) => faults.extend(found.iter().map(text)),
            None => faults.push(format!("{}: the skill did not answer", text(&case["name"]))),
        }
        calls += answer["calls"].as_u64().unwrap_or_default();
    }
    (faults, calls)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

#[test]
fn every_export_works_or_fails_by_name() {
    let native = Run::of(&mut pinned_node(&format!("{SKILL}/native.cjs")));
    let (faults, calls) = survey(&native.exits(0, &[]).stdout);
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    assert!(calls >= 6000, "only {calls} calls were tried");
}

#[test]
fn a_missing_export_and_an_error_that_node_lacks_are_named() {
    let claimed =
        json!({ "id": "async_hooks", "types": { "createHook": "function", "absent": "number" }, "errors": {} });
    let (faults, _) =
        survey(&json!({ "turns": [{ "intent": "Survey", "withSessionAttributes": claimed }] }).to_string());
    assert_eq!(faults.len(), 2, "{faults:?}");
    assert_eq!(faults[0], "async_hooks.absent is missing, and on Node number");
    assert!(faults[1].starts_with("async_hooks.createHook() gives TypeError"), "{faults:?}");
}
