//! Mocha files for alexa-skill-test-framework and ask-sdk-test.

mod examples;
mod files;
mod parity;
mod state;
mod steps;

use std::os::unix::fs::symlink;

use crate::support::{Folder, Run, node, probe, repo};

/// The probe answers each request with what the test puts under its `probe`.
const HELPER: &str = r#"
const alexaTest = require("alexa-skill-test-framework");
alexaTest.initialize(require("./skill"), "amzn1.ask.skill.A", "amzn1.ask.account.U");
const order = (probe, request = alexaTest.getLaunchRequest()) => Object.assign(request, { probe });
const ssml = (text) => ({ type: "SSML", ssml: `<speak>${text}</speak>` });
const say = (text, more) => order({ reply: { outputSpeech: ssml(text), ...more } });
module.exports = { alexaTest, order, say, ssml };
"#;
/// The probe's `raw`, `reply` and `attributes`, for the real Mocha.
const SKILL: &str = r#"
exports.handler = async ({ probe = {}, ...envelope }) => probe.raw ? JSON.parse(probe.raw) : ({
  version: "1.0",
  sessionAttributes: probe.attributes ?? envelope.session.attributes,
  response: probe.reply ?? {},
});
"#;
/// It shares the first line with the test's own text, which so keeps its line numbers.
const IMPORT: &str = r#"const { alexaTest, order, say, ssml } = require("./helper");"#;

/// A project with the tests' packages installed.
fn project(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new(&[&[("helper.js", HELPER), ("skill.js", SKILL)], files].concat());
    symlink(repo("tests/node_modules"), folder.path("node_modules")).unwrap();
    folder
}

/// Runs one alexa-skill-test-framework file against the probe.
fn run(text: &str) -> Run {
    project(&[("a.test.js", &format!("{IMPORT}{text}"))]).test(&probe(), &["a.test.js"])
}

/// Whether each test of a file passes, in order: here, and under the real Mocha.
fn verdicts(folder: &Folder, skill: &str, file: &str) -> [Vec<bool>; 2] {
    let run = folder.test(skill, &[file, "--json", "ours.json"]);
    assert!(matches!(run.code, Some(0 | 1)), "{}", run.printed());
    let report = folder.json("ours.json");
    let ran = report["cases"].as_array().unwrap().iter().filter(|case| case["status"] != "skipped");
    [ran.map(|case| case["status"] == "passed").collect(), under_mocha(folder, file)]
}

fn under_mocha(folder: &Folder, file: &str) -> Vec<bool> {
    Run::of(node("tests/oracles/mocha.cjs").args([file, "theirs.json"]).current_dir(folder.path(""))).exits(0, &[]);
    serde_json::from_value(folder.json("theirs.json")).unwrap()
}
