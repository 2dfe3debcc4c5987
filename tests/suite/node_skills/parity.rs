//! The same conversations on native Node and in the sandbox give the same responses and stored items.

use serde_json::Value;

use super::run;
use crate::support::{Run, node, repo};

/// A case file that expects what the skill did on Node.
fn recorded(skill: &str, intents: &str) -> String {
    let mut native = node("tests/skills/node/native.cjs");
    // Lambda's Node can `require` an ES module, as `uuid` is.
    native.env("NODE_OPTIONS", "--experimental-require-module");
    native.args(["index.js", "given.json"].map(|file| repo(skill).join(file))).args(intents.split_whitespace());
    let cases = Run::of(&mut native).exits(0, &[]).stdout.clone();
    let turns = &serde_json::from_str::<Value>(&cases).unwrap()["cases"][0]["turns"];
    assert_eq!(turns.as_array().unwrap().len(), intents.split_whitespace().count());
    cases
}

#[test]
fn libraries_and_node_apis_answer_as_on_node() {
    let skill = "tests/skills/node/libraries";
    let intents = "Adapter Adapter S3Adapter DynamoV2 DynamoV3 S3V2 S3V3 Https Fetch NodeFetch Axios \
                   I18next Luxon Moment Small Bytes Urls Files Loop Formats Zone OtherService";
    let cases = recorded(skill, intents);
    assert!(cases.contains("\"hasItems\"") && cases.contains("ConditionalCheckFailedException"));
    run(skill, &cases).passes(1);
    run(skill, &cases.replace("hello from dotenv", "something else")).fails(&["turn 15", "hello from dotenv"]);
}

#[test]
fn what_the_sdk_refuses_is_never_sent() {
    let skill = "tests/skills/node/libraries";
    let mut cases: Value = serde_json::from_str(&recorded(skill, "Refused")).unwrap();
    assert_eq!(cases.to_string().matches("InvalidParameterType").count(), 4);
    cases["cases"][0]["turns"][0]["calls"] = serde_json::json!([{ "operation": "PutItem", "count": 0 }]);
    run(skill, &cases.to_string()).passes(1);
}

#[test]
fn the_first_kit_answers_as_on_node() {
    let skill = "tests/skills/node/legacy";
    let cases = recorded(skill, "Visit Visit");
    assert!(cases.contains("Visit 2.") && cases.contains("\"hasItems\""));
    run(skill, &cases).passes(1);
}

#[test]
fn es_modules_answer_as_on_node() {
    let skill = "tests/skills/node/modules";
    run(skill, &recorded(skill, "Count Count")).passes(1);
}

#[test]
fn the_sdks_own_retries_meet_faults() {
    let cases = "
given: { dynamodb: { Players: { partitionKey: id }, Notes: { partitionKey: id } } }
cases:
  - name: version 2 retries a throttled read
    turns:
      - intent: Adapter
        faults: [{ service: dynamodb, operation: GetItem, nth: 1, effect: throttle }]
        calls: [{ operation: GetItem, count: 2 }, { operation: PutItem, count: 1 }]
  - name: version 3 gives up in the end
    turns:
      - intent: DynamoV3
        faults: [{ service: dynamodb, operation: UpdateItem, effect: throttle }]
        fails: ProvisionedThroughputExceededException
";
    run("tests/skills/node/libraries", cases).passes(2);
}
