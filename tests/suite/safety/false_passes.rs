//! Verdicts that must be failures.

use serde_json::{Value, json};

use crate::simulate::{probe_folder, saying};
use crate::support::{Folder, Run, probe};

const KINDS: [&str; 6] = ["null", "flag", "number", "text", "list", "map"];

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "flag",
        Value::Number(_) => "number",
        Value::String(_) => "text",
        Value::Array(_) => "list",
        Value::Object(_) => "map",
    }
}

/// Every matcher, with the kinds of subject that it can say something about.
fn matchers() -> Vec<(Value, Vec<&'static str>)> {
    let mut matchers = vec![
        (json!(null), KINDS.to_vec()),
        (json!({ "$js": "value === 1" }), KINDS.to_vec()),
        (json!({ "$contains": "a" }), vec!["text", "list"]),
        (json!({ "$contains": { "best": 1 } }), vec!["list"]),
        (json!({ "$regex": "a" }), vec!["text"]),
        (json!({ "$t": "WORD" }), vec!["text"]),
        (json!({ "$length": 1 }), vec!["text", "list", "map"]),
        (json!({ "$anyOf": [1, "a"] }), vec!["number", "text"]),
    ];
    for value in [json!(true), json!(1), json!("a"), json!([]), json!([1]), json!({}), json!({ "best": 1 })] {
        matchers.push((json!({ "$equals": value }), vec![kind_of(&value)]));
        matchers.push((value.clone(), vec![kind_of(&value)]));
    }
    for comparison in ["$gt", "$gte", "$lt", "$lte"] {
        matchers.push((json!({ comparison: 1 }), vec!["number"]));
    }
    for (matcher, kinds) in matchers.clone() {
        matchers.push((json!({ "$not": matcher }), kinds.clone()));
        matchers.push((json!({ "$anyOf": [matcher, matcher] }), kinds.clone()));
        matchers.push((json!({ "$allOf": [matcher, matcher] }), kinds));
    }
    matchers
}

#[test]
fn a_matcher_or_its_negation_holds_of_a_fit_subject_and_neither_of_any_other() {
    let values = json!([null, true, false, 1, 5, "a", "other", [1], ["a", 2], { "best": 1 }, { "best": 2 }]);
    let subjects = Vec::from_iter(values.as_array().unwrap().iter().map(Some).chain([None]));
    let (mut cases, mut expected) = (Vec::new(), Vec::new());
    for (matcher, kinds) in matchers() {
        for subject in &subjects {
            let attributes = subject.map_or(json!({}), |value| json!({ "x": value }));
            for test in [matcher.clone(), json!({ "$not": matcher })] {
                let turn =
                    json!({ "intent": "Go", "withSessionAttributes": attributes, "hasAttributes": { "x": test } });
                cases.push(json!({ "turns": [turn] }));
            }
            let is_fit = subject.is_some_and(|value| kinds.contains(&kind_of(value)));
            expected.push((format!("{matcher} on {attributes}"), usize::from(is_fit)));
        }
    }
    let file = json!({ "given": { "i18n": { "en": { "WORD": "a" } } }, "cases": cases });
    let folder = Folder::new(&[("a.json", &file.to_string())]);
    folder.test(&probe(), &["a.json", "--json", "report.json"]).fails(&[]);
    let report = folder.json("report.json");
    let pairs = report["cases"].as_array().unwrap().chunks(2);
    assert_eq!(pairs.len(), expected.len());
    for (pair, (what, passes)) in pairs.zip(expected) {
        assert_eq!(pair.iter().filter(|case| case["status"] == "passed").count(), passes, "{what}");
    }
}

/// The same conversation for alexa-tester, Botium and Bespoken.
fn imported(orders: Value, given: Value) -> Folder {
    let folder = probe_folder(json!({ "LaunchRequest": orders }), given);
    folder.write("tests/tree.json", r#"{"requestType": "LaunchRequest", "shouldEndSession": true}"#);
    folder.write("tests/a.convo.txt", "launch\n\n#me\nLaunchRequest\n\n#bot\n");
    folder.write("tests/a.test.yml", "configuration: { dynamo: mock }\n---\n- test: launch\n- LaunchRequest\n");
    folder
}

#[test]
fn a_response_that_alexa_rejects_fails_in_every_format() {
    let mut orders = saying("");
    orders["reply"]["outputSpeech"] = json!({ "type": "SSML", "ssml": "<speak>salt & pepper</speak>" });
    imported(orders.clone(), json!({})).test(&probe(), &["tests"]).fails(&["[ssml]", "0 passed, 3 failed"]);
    imported(orders, json!({ "rules": { "ssml": "warn" } })).test(&probe(), &["tests"]).passes(3);

    // The device is the other tool's invention.
    let mut orders = saying("hello");
    let document = json!({ "type": "Alexa.Presentation.APL.RenderDocument", "token": "t", "document": {} });
    orders["reply"]["directives"] = json!([document]);
    imported(orders, json!({})).test(&probe(), &["tests"]).passes(3).exits(0, &["[directive-device]"]);
}

#[test]
fn once_a_table_is_declared_no_other_exists() {
    let mut orders = saying("hello");
    orders["do"] = json!([{ "dynamodb": ["GetItem", { "TableName": "Scroes", "Key": { "id": { "S": "a" } } }] }]);
    imported(orders.clone(), json!({})).test(&probe(), &["tests"]).passes(3).lacks(&["undeclared-table"]);
    let declared = json!({ "dynamodb": { "Scores": {} }, "rules": { "undeclared-table": "error" } });
    imported(orders, declared).test(&probe(), &["tests"]).fails(&["`Scroes`", "0 passed, 3 failed"]);
}

const DIALOG_MODEL: &str = r#"{"interactionModel": {
    "languageModel": {"invocationName": "probe", "intents": [
        {"name": "Go", "samples": ["go"]},
        {"name": "Order", "samples": ["order"], "slots": [{"name": "count", "type": "AMAZON.NUMBER"}]}]},
    "dialog": {"delegationStrategy": "ALWAYS", "intents": [{"name": "Order", "slots": [
        {"name": "count", "type": "AMAZON.NUMBER", "elicitationRequired": true, "prompts": {"elicitation": "ask"}}]}]},
    "prompts": [{"id": "ask", "variations": [{"type": "PlainText", "value": "How many?"}]}]}}"#;

fn init(orders: Value) -> (Folder, Run) {
    let folder = probe_folder(orders, json!({ "model": "model.json" }));
    folder.write("model.json", DIALOG_MODEL);
    let run = folder.run(&["init", &probe()]);
    (folder, run)
}

#[test]
fn init_writes_nothing_for_a_skill_that_only_fails_or_apologises() {
    let kinds = ["LaunchRequest", "IntentRequest", "SessionEndedRequest"];
    for orders in [json!({ "do": [{ "error": "cannot start" }] }), saying("Sorry, I had trouble doing that.")] {
        let (folder, run) = init(kinds.iter().map(|kind| (*kind, orders.clone())).collect());
        run.fails(&["no conversation went well"]).lacks(&["all passing"]);
        assert!(!folder.path("cases").exists());
    }
}

#[test]
fn init_records_no_apology_as_the_expected_speech() {
    let mut logged = saying("That did not work.");
    logged["do"] = json!([{ "http": "https://api.amazonalexa.com/v2/accounts/~current/settings/Profile.name" },
                          { "log": "Error handled: forbidden" }]);
    let (folder, run) = init(json!({
        "LaunchRequest": logged,
        "Go": saying("Sorry, that is the wrong answer."),
        "IntentRequest": saying("Oops, say that again."),
    }));
    run.exits(0, &["no case for LaunchRequest", "no case for Order", "none for the launch"]).lacks(&["all passing"]);
    let cases = folder.read("cases/first-en-US.yaml");
    assert!(cases.contains("wrong answer") && !cases.contains("Oops") && !cases.contains("did not work"), "{cases}");
}

#[test]
fn init_knows_the_sdks_error_handler_whatever_it_says() {
    let reply = json!({ "outputSpeech": { "type": "PlainText", "text": "Once more, please." } });
    let handled =
        json!({ "raw": json!({ "version": "1.0", "userAgent": "ask-node/2.14.0", "response": reply }).to_string() });
    let (folder, run) =
        init(json!({ "LaunchRequest": saying("Welcome."), "Go": handled, "SkillSandbox.UnknownRequest": handled }));
    run.exits(0, &["no case for Go"]);
    assert!(!folder.read("cases/first-en-US.yaml").contains("Once more"));
}
