use serde_json::{Value, json};

use super::{MODEL, requests, run_both_ways, says, settings};
use crate::support::{Folder, probe};

fn folder(inputs: &[&str], order: Value) -> Folder {
    let replay = json!({ "skillId": "amzn1.ask.skill.tea", "locale": "en-GB", "type": "text", "userInput": inputs });
    Folder::new(&[
        ("tests/order.json", &format!("{replay:#}")),
        ("skill-package/interactionModels/custom/en-GB.json", MODEL),
        ("skill-sandbox.yaml", &settings(json!({ "LaunchRequest": says("Tea?", false), "Order": order }))),
    ])
}

const INPUTS: [&str; 3] = ["open tea shop", " bring me green tea ", ".quit"];

#[test]
fn a_replay_says_each_input_in_its_locale() {
    let mut order = says("Here.", true);
    order["do"] = json!([{ "dynamodb": ["PutItem", { "TableName": "Orders", "Item": { "id": { "S": "1" } } }] }]);
    let folder = folder(&INPUTS, order);
    run_both_ways(&folder, &probe(), "tests", &[]).passes(1).lacks(&["warning"]);
    let [launch, order] = &requests(&folder, 0)[..] else { panic!("expected two requests") };
    assert_eq!(launch["session"]["application"]["applicationId"], "amzn1.ask.skill.tea");
    assert_eq!(order["request"]["locale"], "en-GB");
    assert_eq!(order["request"]["intent"]["slots"]["drink"]["value"], "green tea");
}

#[test]
fn a_crash_or_a_broken_rule_fails_at_its_input() {
    for (order, phrase) in
        [(json!({ "do": [{ "error": "no kettle" }] }), "no kettle"), (json!({ "raw": "{}" }), "response-shape")]
    {
        run_both_ways(&folder(&INPUTS, order), &probe(), "tests", &[]).fails(&[phrase, "tests/order.json:7:"]);
    }
}

#[test]
fn mistakes_are_not_passed_over() {
    for (inputs, phrase) in [
        (&["open tea shop", " "][..], "this text is empty"),
        (&["open tea shop", ".quit", "stop"], "would never be said"),
        (&[".quit"], "quits before it says anything"),
        (&["open tea shop", ".record a.json"], "is a command"),
        (&[], "needs at least one utterance"),
    ] {
        folder(inputs, json!({})).run(&["list", "tests"]).exits(2, &[phrase]);
    }
    for (replay, phrase) in [
        (r#"{"userInput": ["hi"], "locale": "en-US"}"#, "needs `skillId`"),
        (r#"{"skillId": "a", "locale": "en-US", "type": "text", "userInputs": ["hi"]}"#, "did you mean `userInput`?"),
        (r#"{"skillId": "a", "userInput": ["hi"}"#, "cannot parse"),
    ] {
        Folder::new(&[("tests/a.json", replay)]).run(&["list", "tests"]).exits(2, &[phrase, "tests/a.json:1:"]);
    }
}
