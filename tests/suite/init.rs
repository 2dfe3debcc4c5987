//! `init`: what it finds out by running a skill, and that its cases pass.

use std::fs;

use crate::explore::{planted, probing};
use crate::support::{Folder, built, probe, repo};

#[track_caller]
fn holds(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "`{phrase}` is not in:\n{text}"));
}

/// What `init` prints about the probe when it makes these DynamoDB calls.
fn found_from(calls: &[&str]) -> String {
    let actions = Vec::from_iter(calls.iter().map(|call| format!(r#"{{"dynamodb": [{call}]}}"#))).join(", ");
    let folder = probing(&format!(r#"{{"do": [{actions}]}}"#), "");
    let run = folder.run(&["init", &probe()]);
    run.exits(0, &["kept      skill-sandbox.yaml"]);
    folder.test(&probe(), &["cases"]).exits(0, &[]).lacks(&["undeclared-table"]);
    run.stdout
}

#[test]
fn a_project_gets_settings_and_cases_that_pass_under_any_seed_and_catch_a_change() {
    let folder = planted(&[]);
    folder.run(&["init"]).exits(0, &["JavaScript in lambda", "en-US, de-DE", "next: skill-sandbox test . cases"]);
    let settings = folder.read("skill-sandbox.yaml");
    holds(&settings, &["model: models", "table: skill-table", "partitionKey: owner", "attributesName: data"]);
    holds(
        &folder.read("cases/first-en-US.yaml"),
        &["says: Goodbye.", "saysLike: What next?", "storesAttributes: true"],
    );
    folder.test(".", &["cases"]).passes(21);
    folder.test(".", &["cases", "--seed", "99"]).passes(21);

    folder.write("lambda/bugs.json", r#"["placeholder"]"#);
    folder.test(".", &["cases"]).fails(&["20 passed, 1 failed"]);
}

#[test]
fn beside_a_component_it_finds_the_models_the_strings_and_the_table_and_overwrites_nothing() {
    let folder = Folder::new(&[("cases/first-de-DE.yaml", "turns: [{ request: LaunchRequest }]")]);
    folder.write("quiz.wasm", fs::read(built("guest-examples/rust")).unwrap());
    for name in ["strings.json", "models/en-US.json", "models/de-DE.json"] {
        folder.write(name, fs::read(repo("guest-examples").join(name)).unwrap());
    }
    folder.run(&["init"]).exits(0, &["the component quiz.wasm", "kept      cases/first-de-DE.yaml"]);
    let written =
        || ["skill-sandbox.yaml", "cases/first-en-US.yaml", "cases/first-de-DE.yaml"].map(|name| folder.read(name));
    let before = written();
    holds(&before[0], &["i18n: strings.json", "table: Scores"]);
    assert_eq!(before[2], "turns: [{ request: LaunchRequest }]");
    folder.test("quiz.wasm", &["cases"]).passes(12);

    folder.run(&["init"]).exits(0, &["kept      skill-sandbox.yaml"]).lacks(&["wrote"]);
    assert_eq!(written(), before);
}

#[test]
fn a_hosted_bucket_and_its_prefix_are_found() {
    let skill = "exports.handler = async ({ context }) => {
        await fetch(`https://${process.env.S3_PERSISTENCE_BUCKET}.s3.amazonaws.com/users/${context.System.user.userId}`);
        return { version: '1.0', response: { card: { type: 'Simple', content: `${process.env.GREETING}` } } };
    };";
    let folder = Folder::new(&[("index.js", skill)]);
    folder.run(&["init"]).exits(0, &["model     none was found", "unset     GREETING"]);
    let settings = folder.read("skill-sandbox.yaml");
    holds(&settings, &["bucket: skill-bucket", "prefix: users"]);
    assert!(!settings.contains("env"), "{settings}");
    folder.test(".", &["cases"]).passes(4);
}

#[test]
fn keys_and_indexes_are_read_from_the_calls() {
    let put =
        r#""PutItem", {"TableName": "Games", "Item": {"at": {"N": "1"}, "who": {"S": "a"}, "level": {"S": "b"}}}"#;
    let query = r##""Query", {"TableName": "Games", "KeyConditionExpression": "#t > :t AND who = :w",
        "ExpressionAttributeNames": {"#t": "at"}, "ExpressionAttributeValues": {":t": {"N": "0"}, ":w": {"S": "a"}}}"##;
    let by_level = r##""Query", {"TableName": "Games", "IndexName": "ByLevel", "KeyConditionExpression": "#l = :l",
        "ExpressionAttributeNames": {"#l": "level"}, "ExpressionAttributeValues": {":l": {"S": "b"}}}"##;
    let table =
        r#"{"partitionKey":"who","sortKey":{"name":"at","type":"N"},"indexes":{"ByLevel":{"partitionKey":"level"}}}"#;
    holds(&found_from(&[put, query, by_level]), &[table]);
}

#[test]
fn nothing_is_written_for_what_is_no_skill_or_never_answers() {
    let folder = Folder::new(&[]);
    folder.run(&["init"]).exits(3, &["found no skill"]);
    folder.write("a.wasm", "");
    folder.write("b.wasm", "");
    folder.run(&["init"]).exits(2, &["several components here: a.wasm, b.wasm"]);
    folder.write("index.js", "exports.handler = async () => { throw new Error('out of order'); };");
    folder.run(&["init"]).exits(1, &["out of order", "no conversation went well"]);
    assert!(!folder.path("skill-sandbox.yaml").exists() && !folder.path("cases").exists());
}
