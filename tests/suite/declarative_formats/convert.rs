use serde_json::json;

use super::{MODEL, run_both_ways, says, settings};
use crate::support::{Folder, Run, probe, repo};

const BESPOKEN: &str = "- test: orders\n- LaunchRequest: Tea\n- Order drink=007:\n  - cardTitle: undefined\n";
const TREE: &str = r#"{"requestType": "LaunchRequest"}"#;

#[test]
fn the_cases_are_clean_and_their_paths_resolve() {
    let folder = Folder::new(&[
        ("test/unit/shop.test.yml", BESPOKEN),
        ("testing.json", r#"{"locale": "en-GB"}"#),
        ("models/en-GB.json", MODEL),
        ("skill-sandbox.yaml", &settings(json!({ "LaunchRequest": says("Tea?", false) }))),
    ]);
    // The settings at the root still apply, so they are not copied.
    folder.run(&["convert", "test", "-o", "out/cases"]).exits(0, &["converted 1 file"]).lacks(&["skill-sandbox.yaml"]);
    let written = folder.read("out/cases/unit/shop.test.yaml");
    for line in [
        "# Converted from ../../../test/unit/shop.test.yml",
        "model: ../../../models",
        "saysLike: Tea",
        "drink: \"007\"",
    ] {
        assert!(written.contains(&format!("{line}\n")), "`{line}` is not in:\n{written}");
    }
    folder.test(&probe(), &["out"]).passes(1);
}

#[test]
fn each_folder_keeps_the_settings_that_it_had() {
    let orders = "given:\n  i18n: { resources: 'strings.json' } # kept\n  env:\n    CODE: 007\n    \
                  LaunchRequest: '{\"do\": [{\"env\": \"CODE\"}, {\"translate\": [\"A\"]}]}'\n";
    let expects = |value: &str| format!("- LaunchRequest:\n  - sessionAttributes.results: {value}\n");
    let folder = Folder::new(&[
        ("tests/a/one.yml", &expects("007,tea")),
        ("tests/a/deep/two.yml", &expects("007,tea")),
        ("tests/a/skill-sandbox.yaml", orders),
        ("tests/a/strings.json", r#"{"en": {"translation": {"A": "tea"}}}"#),
        ("tests/b/three.yml", &expects("undefined")),
        ("out/skill-sandbox.yaml", &settings(json!({ "LaunchRequest": { "do": [{ "error": "wrong settings" }] } }))),
    ]);
    run_both_ways(&folder, &probe(), "tests", &[]).passes(3);
    folder.run(&["convert", "tests", "-o", "out"]).exits(0, &[]).lacks(&["deep/skill-sandbox.yaml"]);
    assert!(folder.read("out/a/skill-sandbox.yaml").contains("\"../../tests/a/strings.json\" } # kept"));
    folder.test(&probe(), &["out"]).passes(3);
}

#[test]
fn botium_scripts_take_their_support_code_along() {
    let folder = Folder::new(&[
        ("tests/right.convo.txt", "right\n\n#me\nopen tea shop\n\n#bot\ntea\nJSON_PATH $..outputSpeech\n"),
        ("tests/wrong.convo.txt", "wrong\n\n#me\nopen tea shop\n\n#bot\ntea\nJSON_PATH $..card\n"),
        ("model.json", MODEL),
        ("skill-sandbox.yaml", &settings(json!({ "LaunchRequest": says("Tea?", false) }))),
    ]);
    run_both_ways(&folder, &probe(), "tests", &["--model", "model.json"]).fails(&["1 passed, 1 failed"]);
    folder.run(&["convert", "tests", "-o", "out"]).exits(0, &["out/right.convo.hooks.js"]);
}

#[test]
fn variables_are_only_written_on_request() {
    let config = r#"{
        "env": "vars",
        "accessToken": "Bearer ${TOKEN}",
        "userId": "overridden",
        "findReplace": { "GREETING": "${WORD}", "NOWHERE": "${UNUSED}" },
        "virtualDeviceToken": "${UNUSED}"
    }"#;
    let folder = Folder::new(&[
        ("test/a.yml", "- LaunchRequest: GREETING\n"),
        ("testing.json", config),
        ("vars", "# keys\nAPI_KEY=secret-1\n"),
        ("skill-sandbox.yaml", &settings(json!({ "LaunchRequest": says("secret-4", false) }))),
    ]);
    let variables = [("TOKEN", "secret-2"), ("userId", "secret-3"), ("WORD", "secret-4"), ("UNUSED", "secret-5")];
    let convert =
        |flags: &[&str]| Run::of(folder.command(&["convert", "test", "-o", "out"]).args(flags).envs(variables));
    let named =
        ["`API_KEY` (vars:2)", "`TOKEN` (testing.json:3)", "`userId` (testing.json:4)", "`WORD` (testing.json:5)"];
    convert(&[]).exits(2, &named).lacks(&["secret-", "UNUSED"]);
    assert!(!folder.path("out").exists());
    convert(&["--inline-variables"]).exits(0, &[]);
    assert!(folder.read("out/a.yaml").contains("Bearer secret-2"));
    folder.test(&probe(), &["out"]).passes(1);
}

#[test]
fn botiums_variables_are_only_written_on_request() {
    let folder = Folder::new(&[
        ("tests/a.convo.txt", "a\n\n#me\nLaunchRequest\n\n#bot\n$env(WORD)\n"),
        ("botium.json", r#"{"botium": {"Capabilities": {"SCRIPTING_ENABLE_MEMORY": true}}}"#),
    ]);
    let variables = [("WORD", "secret-1"), ("BOTIUM_ALEXA_SMAPI_SKILLID", "secret-2")];
    Run::of(folder.command(&["convert", "tests", "-o", "out"]).envs(variables))
        .exits(2, &["`WORD`", "`BOTIUM_ALEXA_SMAPI_SKILLID`", "--inline-variables"])
        .lacks(&["secret-"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn a_mocha_file_is_refused_by_name() {
    let mocha = std::fs::read_to_string(repo("tests/manual/other-tools/test/quiz.test.js")).unwrap();
    let folder = Folder::new(&[("in/quiz.js", &mocha), ("in/tree.json", TREE)]);
    folder.run(&["convert", "in", "-o", "out"]).exits(2, &["`in/quiz.js` is a Mocha test", "nothing was written"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new(&[
        ("in/a.json", TREE),
        ("in/a.yml", "- LaunchRequest\n"),
        ("in/b.json", TREE),
        ("out/b.yaml", "mine"),
    ]);
    folder.run(&["convert", "in", "-o", "out"]).exits(2, &["`out/b.yaml` already exists", "nothing was written"]);
    assert_eq!(folder.read("out/b.yaml"), "mine");
    assert!(!folder.path("out/a.yaml").exists());
    folder.run(&["convert", "in", "-o", "out/b.yaml"]).exits(2, &["is not a folder"]);
    folder.run(&["convert", "in", "-o", "new"]).exits(0, &["new/a.yaml", "new/a.2.yaml", "converted 3 files"]);
    folder.test(&probe(), &["new"]).passes(3);
}

#[test]
fn a_mistake_or_no_foreign_test_writes_nothing() {
    let folder = Folder::new(&[("in/native.yaml", "turns: [{ request: LaunchRequest }]")]);
    folder.run(&["convert", "in", "-o", "out"]).exits(4, &["found no test"]);
    folder.write("in/a.json", TREE);
    folder.write("in/b.json", TREE.replace('}', ", \"chldren\": []}"));
    folder.run(&["convert", "in", "-o", "out"]).exits(2, &["in/b.json:1:"]);
    assert!(!folder.path("out").exists());
}
