use serde_json::{Value, json};

use super::{MODEL, requests, run_both_ways, says, settings, verdicts};
use crate::support::{Folder, Run, probe};

const TESTS: &str = "test/unit/shop.yml";

fn project(tests: &str, config: Value, orders: Value) -> Folder {
    let mut all =
        json!({ "locale": "en-US", "interactionModel": "../../model.json", "handler": "../../index.handler" });
    all.as_object_mut().unwrap().extend(config.as_object().unwrap().clone());
    Folder::new(&[
        (TESTS, tests),
        ("test/unit/testing.json", &format!("{all:#}")),
        ("model.json", MODEL),
        ("test/skill-sandbox.yaml", &settings(orders)),
    ])
}

#[track_caller]
fn run(folder: &Folder) -> Run {
    run_both_ways(folder, &probe(), "test", &[])
}

/// Of each request, the type or else the intent with its filled slots.
fn heard(folder: &Folder, case: usize) -> Vec<String> {
    let label = |sent: &Value| {
        let intent = &sent["request"]["intent"];
        let name = intent["name"].as_str().or(sent["request"]["type"].as_str()).unwrap().to_owned();
        let values = intent["slots"].as_object().into_iter().flatten().filter_map(|(_, slot)| slot["value"].as_str());
        values.fold(name, |label, value| format!("{label}/{value}"))
    };
    requests(folder, case).iter().map(label).collect()
}

#[test]
fn every_form_of_input() {
    let tests = "
- test: inputs
- open INVOCATION
- bring me green tea: ''
- Order
- Order drink=\"green tea\" size=007:
- anything:
  - intent: Order
    drink: milk
- anything:
  - intent: Order
  - slots: { size: 1.50 }
- AudioPlayer.PlaybackNearlyFinished
- SessionEndedRequest:
  - response: undefined
";
    let folder = project(tests, json!({ "findReplace": { "INVOCATION": "tea shop" } }), json!({}));
    run(&folder).passes(1);
    let orders = ["Order/green tea", "Order", "Order/green tea/007", "Order/milk", "Order/1.50"];
    let events = ["AudioPlayer.PlaybackNearlyFinished", "SessionEndedRequest"];
    assert_eq!(heard(&folder, 0), [&["LaunchRequest"][..], &orders, &events].concat());
}

#[test]
fn a_misspelt_intent_or_slot_is_not_heard_as_a_fallback() {
    let folder = project("- OdrerIntent\n---\n- Order drnik=tea\n", json!({}), json!({}));
    run(&folder).fails(&["has no intent `OdrerIntent`", "has no slot `drnik`", "0 passed, 2 failed"]);
}

#[test]
fn request_expressions_and_identity() {
    let tests = "
configuration: { userId: 1234, supportedInterfaces: 'Display, VideoApp' }
---
- LaunchRequest:
  - request.session.attributes.visits: 2
  - request.request.extra.list[1].on: 'true'
  - set x.context.System.apiAccessToken: undefined
  - sessionAttributes.visits: 2
";
    let config =
        json!({ "userId": "outer", "deviceId": "d", "applicationId": "app", "accessToken": "${UNSET}", "env": "vars" });
    let folder = project(tests, config, json!({}));
    folder.write("test/unit/vars", "# comment\nexport deviceId='from env'\n");
    run(&folder).passes(1);
    let sent = &requests(&folder, 0)[0];
    assert_eq!(sent["request"]["extra"], json!({ "list": [null, { "on": true }] }));
    let system = &sent["context"]["System"];
    assert_eq!(system["user"], json!({ "userId": "1234" }));
    assert_eq!([&system["device"]["deviceId"], &system["application"]["applicationId"]], ["from env", "app"]);
    assert_eq!(
        Vec::from_iter(system["device"]["supportedInterfaces"].as_object().unwrap().keys()),
        ["Display", "VideoApp"]
    );
    assert_eq!(system.get("apiAccessToken"), None);
}

#[test]
fn a_session_and_its_attributes_last_until_the_skill_ends_it() {
    let orders = json!({
        "LaunchRequest": { "attributes": { "a": 1 } },
        "Order": { "raw": r#"{"version":"1.0","response":{}}"# },
        "AMAZON.StopIntent": says("Bye.", true),
    });
    let folder = project("- LaunchRequest\n- Order\n- stop\n- Order\n---\n- Order\n", json!({}), orders);
    run(&folder).passes(2);
    let sent = [requests(&folder, 0), requests(&folder, 1)].concat();
    assert_eq!(
        Vec::from_iter(sent.iter().map(|sent| sent["session"]["new"].clone())),
        [true, false, false, true, true]
    );
    assert_eq!(sent[2]["session"]["attributes"], json!({ "a": 1 }));
}

#[test]
fn a_dialog_is_not_delegated_but_its_slots_add_up() {
    let delegates = "  - response.directives[0].type: Dialog.Delegate\n";
    let tests = format!("- Order drink=tea:\n{delegates}- Order size=large:\n{delegates}");
    let orders = json!({ "Order": { "reply": { "directives": [{ "type": "Dialog.Delegate" }] } } });
    let folder = project(&tests, json!({}), orders);
    let mut model: Value = serde_json::from_str(MODEL).unwrap();
    model["interactionModel"]["dialog"] = json!({ "delegationStrategy": "ALWAYS", "intents": [{ "name": "Order" }] });
    folder.write("model.json", model.to_string());
    run(&folder).passes(1);
    assert_eq!(heard(&folder, 0), ["Order/tea", "Order/tea/large"]);
    let states = Vec::from_iter(requests(&folder, 0).iter().map(|sent| sent["request"]["dialogState"].clone()));
    assert_eq!(states, ["STARTED", "IN_PROGRESS"]);
}

#[test]
fn goto_and_exit() {
    let test = |expected: &str| {
        format!(
            "---\n- LaunchRequest:\n  - prompt == {expected} goto last\n  - prompt: \"Tea goto help\"\n  - prompt: moon\n\
             - Order\n- help:\n  - exit\n- Order size=skipped\n- Order size=last:\n  - label: last\n- stop\n"
        )
    };
    let tests = [
        test("Tea"),
        test("Milk"),
        test("Milk").replace("Tea", "Milk"),
        test("Milk").replace("Tea", "Milk").replace("moon", "Tea"),
    ];
    let folder = project(&tests.concat(), json!({}), json!({ "LaunchRequest": says("Tea?", false) }));
    run(&folder).fails(&["Test 3", "3 passed, 1 failed"]);
    assert_eq!(heard(&folder, 0), ["LaunchRequest", "Order/last", "AMAZON.StopIntent"]);
    assert_eq!(heard(&folder, 1), ["LaunchRequest", "AMAZON.HelpIntent"]);
    assert_eq!(heard(&folder, 3), ["LaunchRequest", "Order", "AMAZON.HelpIntent"]);
}

#[test]
fn tags_only_and_skip() {
    let tests = "- test: a\n- tags: fast, x\n- Order\n---\n- tags: slow\n- test: b\n- Order\n---\n- test.skip: c\n---\n- test: d\n- Order\n";
    for (tests, config, ran) in [
        (tests.to_owned(), json!({}), "abd"),
        (tests.to_owned(), json!({ "include": ["fast", "slow"], "exclude": "x, y" }), "b"),
        (tests.to_owned(), json!({ "include": "all", "tags": "all" }), "abd"),
        (tests.replace("test: d", "test.only: d"), json!({}), "d"),
    ] {
        let folder = project(&tests, config, json!({}));
        run(&folder).passes(ran.len());
        let passed = verdicts(&folder, "before.json").into_iter().filter(|[.., status]| status == "passed");
        assert_eq!(String::from_iter(passed.map(|[name, ..]| name)), ran);
    }
    project(tests, json!({}), json!({})).test(&probe(), &["test", "--tag", "slow"]).passes(1);
}

#[test]
fn locale_files_give_each_locale_its_words() {
    let tests = "- test: $name\n- LaunchRequest: $hello there\n- Order drink=$drink\n---\n- bring me $drink\n";
    let orders = json!({ "LaunchRequest": says("Note: hi there", false) });
    let folder = project(tests, json!({ "locales": "en-US, en-GB" }), orders);
    folder.write("test/locales/en.yml", "$name: greets\r\n$hello: \"Note: hi\"\r\n$drink: green tea\r\n");
    folder.write("test/locales/en-GB.yml", "$hello: Note: hello\n");
    folder.write("test/locales/de.yml", "$hello: *unused: [\n");
    run(&folder).fails(&["greets [en-GB]", "does not contain `Note: hello there`", "3 passed, 1 failed"]);
    assert_eq!(heard(&folder, 0), ["LaunchRequest", "Order/green tea"]);
    assert_eq!(heard(&folder, 3), ["Order/green tea"]);
}

#[test]
fn the_tests_of_a_file_share_stored_data_but_locales_do_not() {
    let item = json!({ "id": { "S": "a" } });
    let orders = json!({
        "Order": { "do": [{ "dynamodb": ["PutItem", { "TableName": "Cups", "Item": item }] }] },
        "LaunchRequest": { "do": [{ "dynamodb": ["GetItem", { "TableName": "Cups", "Key": item }] }] },
    });
    let tests = "- LaunchRequest:\n  - sessionAttributes.results[0].Item: undefined\n- Order\n---\n\
                 - LaunchRequest:\n  - sessionAttributes.results[0].Item.id.S: a\n";
    run(&project(tests, json!({ "dynamo": "mock", "locales": "en-US,en-GB" }), orders.clone())).passes(4);
    run(&project(tests, json!({}), orders)).fails(&["1 passed, 1 failed"]);
}

#[test]
fn address_and_profile_mocks_answer_for_what_is_given() {
    let paths = [
        "v1/devices/d/settings/address",
        "v1/devices/d/settings/address/countryAndPostalCode",
        "v2/accounts/~current/settings/Profile.givenName",
        "v2/accounts/~current/settings/Profile.email",
    ];
    let headers = json!({ "authorization": "Bearer sandbox-api-token" });
    let calls = paths
        .map(|path| json!({ "http": { "url": format!("https://api.amazonalexa.com/{path}"), "headers": headers } }));
    for (configuration, statuses, body) in [
        ("address: { addressLine1: High Street, postalCode: 02134 }", [200, 200, 403, 403], "[0].body: '02134'"),
        ("address: { countryCode: GB }", [403, 200, 403, 403], "[1].body: GB"),
        ("userProfile: { givenName: Ada }", [403, 403, 200, 403], "[2].body: Ada"),
    ] {
        let lines =
            (0..).zip(statuses).map(|(index, status)| format!("[{index}].status: {status}")).chain([body.into()]);
        let assertions = String::from_iter(lines.map(|line| format!("  - sessionAttributes.results{line}\n")));
        let tests = format!("configuration:\n  {configuration}\n---\n- LaunchRequest:\n{assertions}");
        run(&project(&tests, json!({ "deviceId": "d" }), json!({ "LaunchRequest": { "do": calls } }))).passes(1);
    }
}

#[test]
fn what_cannot_be_honoured_is_named_with_its_line() {
    for (config, phrase) in [
        (json!({ "type": "e2e" }), "`type: e2e` cannot run"),
        (json!({ "platform": "google" }), "`platform: google` cannot run"),
        (json!({ "filter": "filter.js" }), "a `filter` is Node code"),
        (json!({ "lenientMod": true }), "did you mean `lenientMode`?"),
        (json!({ "locale": "xx-XX" }), "xx-XX"),
        (json!({ "interactionModel": "absent.json" }), "absent.json"),
        (json!({ "address": { "city": "York" } }), "needs `addressLine1` or `countryCode`"),
        (json!({ "supportedInterfaces": "Dispaly" }), "did you mean `Display`?"),
    ] {
        project("- Order\n", config, json!({})).run(&["list", "test"]).exits(2, &[phrase, "test/unit/testing.json:"]);
    }
    for (tests, phrase) in [
        ("- Order\n---\ntest: forgot the dashes\n", "not a list of steps"),
        ("- test: empty\n", "has no steps"),
        ("- Order:\n    prompt: Tea\n", "start each of these lines with `- `"),
        ("- Order:\n  - exit\n  - prompt: Tea\n", "never be checked"),
        ("- $PAUSE 2\n", "is for end-to-end tests"),
        ("configuration:\nlocale: de-DE\n---\n- Order\n", "stands outside `configuration`"),
    ] {
        project(tests, json!({}), json!({})).run(&["list", "test"]).exits(2, &[phrase, "test/unit/shop.yml:"]);
    }
    Folder::new(&[("a.yml", "- test: a\n- help\n")])
        .run(&["list", "."])
        .exits(2, &["`help` needs an interaction model"]);
}

#[test]
fn native_files_beside_a_testing_json_stay_native() {
    let folder = project("- Order\n", json!({}), json!({}));
    folder.write("test/unit/native.yml", "turns:\n  - request: LaunchRequest\n");
    folder.test(&probe(), &["test"]).passes(2);
    folder.write("test/unit/native.yml", "- name: a\n  turns:\n  - request: LaunchRequest\n");
    folder.run(&["list", "test"]).exits(2, &["expected a case file"]);
}
