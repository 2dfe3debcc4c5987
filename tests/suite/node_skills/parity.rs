//! The same conversations on native Node and in the sandbox give the same responses and stored items.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{run, test_both_ways};
use crate::support::{Folder, Run, pinned_node, repo};

const PACKAGES: &str = "tests/skills/node/packages";
const EXPRESSIONS: &str = "tests/skills/node/expressions";
/// What the manual lists as lacking, and a part of what the sandbox gives instead.
const KNOWN_DIFFERENCES: [(&str, &str); 2] =
    [("process › a monitor of the event loop", "does not support"), ("util › a copy through v8", "does not support")];
const PRINTED: &str = "(printed)";
const REQUESTS: &str = "(requests)";

/// What one intent did: each of its results by name, its standard output, and the requests that it sent.
type Observed = BTreeMap<String, String>;

/// The skill's standard output on Node, and a case file that expects what it did there.
fn run_natively(skill: &str, intents: &[&str]) -> (String, String) {
    let folder = Folder::new(&[]);
    let mut native = pinned_node("tests/skills/node/native.cjs");
    // Lambda starts Node 22 with these flags and this locale.
    native.env("NODE_OPTIONS", "--no-experimental-require-module --no-experimental-detect-module");
    native.env("LC_ALL", "en_US.UTF-8");
    native.args(["index.js", "given.json"].map(|file| repo(skill).join(file)));
    let printed = Run::of(native.arg(folder.path("cases.json")).args(intents)).exits(0, &[]).stdout.clone();
    assert_eq!(folder.json("cases.json")["cases"][0]["turns"].as_array().unwrap().len(), intents.len());
    (printed, folder.read("cases.json"))
}

/// A case file that expects what the skill did on Node.
fn recorded(skill: &str, intents: &str) -> String {
    let (_, cases) = run_natively(skill, &intents.split_whitespace().collect::<Vec<_>>());
    cases
}

fn first_attributes(cases: &Value) -> &Value {
    &cases["cases"][0]["turns"][0]["response"]["sessionAttributes"]["$equals"]
}

fn observed(attributes: &Value, printed: &str, requests: &[String]) -> Observed {
    let mut observed: Observed = serde_json::from_value(attributes["results"].clone()).unwrap();
    observed.insert(PRINTED.to_owned(), printed.to_owned());
    observed.insert(REQUESTS.to_owned(), requests.join("\n"));
    observed
}

fn result_names(observed: &Observed) -> Vec<&str> {
    observed.keys().map(String::as_str).filter(|name| ![PRINTED, REQUESTS].contains(name)).collect()
}

/// Every intent that the skill lists, each in a process of its own.
fn observe_natively(skill: &str) -> BTreeMap<String, Observed> {
    let list: Value = serde_json::from_str(&recorded(skill, "List")).unwrap();
    let intents: Vec<String> = serde_json::from_value(first_attributes(&list)["intents"].clone()).unwrap();
    let mut all = BTreeMap::new();
    for intent in intents {
        let (printed, cases) = run_natively(skill, &[&intent]);
        let cases: Value = serde_json::from_str(&cases).unwrap();
        let requests: Vec<String> = serde_json::from_value(cases["x-requests"].clone()).unwrap();
        let printed = printed.strip_suffix('\n').unwrap_or(&printed);
        all.insert(intent, observed(first_attributes(&cases), printed, &requests));
    }
    all
}

/// Each turn in a case of its own. An `Err` says why that case failed.
fn observe_in_sandbox(skill: &str, turns: &[Value]) -> Vec<Result<Observed, String>> {
    let given: Value = serde_json::from_slice(&std::fs::read(repo(skill).join("given.json")).unwrap()).unwrap();
    let cases: Vec<Value> = turns.iter().map(|turn| json!({ "turns": [turn] })).collect();
    // In a case file, `${` would start a variable.
    let file = json!({ "given": given, "cases": cases }).to_string().replace("${", "$${");
    let folder = Folder::new(&[("cases.yaml", &file)]);
    let run = test_both_ways(&folder, repo(skill).to_str().unwrap());
    assert!(matches!(run.code, Some(0 | 1)), "{}", run.printed());
    let report = folder.json("accelerated.json");
    let reported = report["cases"].as_array().unwrap();
    assert_eq!(reported.len(), turns.len());
    reported.iter().map(observed_in_report).collect()
}

fn observed_in_report(case: &Value) -> Result<Observed, String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    if case["status"] != "passed" {
        let mismatches = case["mismatches"].as_array().unwrap();
        return Err(mismatches.iter().map(|mismatch| text(&mismatch["message"])).collect::<Vec<_>>().join("; "));
    }
    let turn = &case["turns"][0];
    let (mut lines, mut requests) = (Vec::new(), Vec::new());
    for effect in turn["effects"].as_array().unwrap() {
        if effect["stream"] == "stdout" {
            lines.push(text(&effect["text"]));
        } else if effect["service"] == "http" {
            let request = ["operation", "url", "body"].map(|field| text(&effect[field])).join(" ");
            requests.push(request.trim_end().to_owned());
        }
    }
    Ok(observed(&turn["exchanges"][0]["response"]["sessionAttributes"], &lines.join("\n"), &requests))
}

fn difference(intent: &str, name: &str, native: &Observed, sandboxed: &Result<Observed, String>) -> Option<String> {
    let expected = &native[name];
    let actual = match sandboxed {
        Ok(observed) if observed.get(name) == Some(expected) => return None,
        Ok(observed) => observed.get(name).cloned().unwrap_or_else(|| "nothing".to_owned()),
        Err(reason) => format!("the case failed: {reason}"),
    };
    Some(format!("{intent} › {name}\n  on Node:        {expected}\n  in the sandbox: {actual}"))
}

/// A failed case does not say which expression is to blame, and hides those after it. So each runs again alone.
fn differences_one_by_one(skill: &str, intent: &str, native: &Observed) -> Vec<String> {
    let names = result_names(native);
    let turn = |name| json!({ "intent": intent, "withSessionAttributes": { "only": name } });
    let outcomes = observe_in_sandbox(skill, &names.iter().map(turn).collect::<Vec<_>>());
    names.iter().zip(&outcomes).filter_map(|(name, outcome)| difference(intent, name, native, outcome)).collect()
}

/// All that the sandbox does differently from Node, with both values.
fn differences(skill: &str, native: &BTreeMap<String, Observed>) -> Vec<String> {
    let turns: Vec<Value> = native.keys().map(|intent| json!({ "intent": intent })).collect();
    let mut found = Vec::new();
    for ((intent, expected), outcome) in native.iter().zip(observe_in_sandbox(skill, &turns)) {
        match (&outcome, result_names(expected).as_slice()) {
            (Ok(_), _) => found.extend(expected.keys().filter_map(|name| difference(intent, name, expected, &outcome))),
            (Err(_), [only]) => found.extend(difference(intent, only, expected, &outcome)),
            (Err(reason), _) => {
                let blamed = differences_one_by_one(skill, intent, expected);
                if blamed.is_empty() {
                    found.push(format!("{intent}\n  the case failed: {reason}"));
                }
                found.extend(blamed);
            }
        }
    }
    found
}

#[track_caller]
fn assert_same_in_sandbox(skill: &str, native: &BTreeMap<String, Observed>, known: &[(&str, &str)]) {
    let mut found = differences(skill, native);
    for (name, instead) in known {
        let position = found.iter().position(|difference| difference.starts_with(name) && difference.contains(instead));
        found.remove(position.unwrap_or_else(|| panic!("`{name}` no longer differs in the known way")));
    }
    assert!(found.is_empty(), "{} differences from Node:\n\n{}", found.len(), found.join("\n\n"));
}

#[test]
fn packages_do_their_jobs_as_on_node() {
    assert!(repo(PACKAGES).join("node_modules").is_dir(), "the packages are missing; `scripts/setup` installs them");
    let native = observe_natively(PACKAGES);
    assert!(native.len() >= 100, "only {} packages ran", native.len());
    assert!(native["pino"][PRINTED].contains("score is 3"));
    assert!(native["undici"][REQUESTS].contains(r#"POST https://api.example.test/scores {"score":7}"#));
    assert_same_in_sandbox(PACKAGES, &native, &[("node-ical", "`calendar: iso8601`")]);
}

#[test]
fn expressions_have_the_values_that_they_have_on_node() {
    let native = observe_natively(EXPRESSIONS);
    let count: usize = native.values().map(|file| result_names(file).len()).sum();
    assert!(count >= 500, "only {count} expressions ran");
    for (name, value) in native.values().flatten() {
        assert!(!value.contains("<never settled>"), "`{name}` never settles on Node");
    }
    assert_same_in_sandbox(EXPRESSIONS, &native, &KNOWN_DIFFERENCES);
}

#[test]
fn each_difference_is_named_with_both_values() {
    let claimed = [("distinct values", "[1,2]"), ("a spoken list", "\"tea, milk and jam\""), (PRINTED, "hello")];
    let claimed = claimed.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let found = differences(EXPRESSIONS, &BTreeMap::from([("idioms".to_owned(), Observed::from(claimed))]));
    let expected = [
        "idioms › (printed)\n  on Node:        hello\n  in the sandbox: ",
        "idioms › distinct values\n  on Node:        [1,2]\n  in the sandbox: [2,1]",
    ];
    assert_eq!(found, expected);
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
