use serde_json::json;

use super::{MODEL, run_both_ways, says, settings};
use crate::support::{Folder, probe};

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
