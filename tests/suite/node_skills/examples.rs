//! This project's example skills, and those of other test tools, as their packages install them.

use std::fs;

use super::{cases_both_ways, run};
use crate::support::{Folder, Run, built, repo};

const QUIZ_CASES: usize = 31;
const HELLO: &str = "says: Hello World!";
const STORES: &str = "says: Hello World!, hasItems: { TestTable: [{ mapAttr: { foo: bar } }] }";
const VARIES: &str = "reprompts: ['How are you?', 'How do you feel?']";

#[test]
fn the_quiz_on_the_wit_passes_its_cases() {
    let [skill, cases] = ["guest-examples/js", "guest-examples/cases"].map(|path| repo(path).display().to_string());
    cases_both_ways(&Folder::new(&[]), &skill, &cases).passes(QUIZ_CASES);
}

#[test]
fn the_quiz_on_the_ask_sdk_gets_its_packages_and_then_needs_no_node() {
    let skill = built("guest-examples/ask-sdk-node");
    let written = fs::read_dir(repo("guest-examples/ask-sdk-node/lambda")).unwrap().flatten();
    assert!(written.map(|entry| entry.file_name()).all(|name| name != "node_modules" && name != "package-lock.json"));
    let folder = Folder::new(&[]);
    let mut test = folder.command(&["test", &skill]);
    Run::of(test.arg(repo("guest-examples/cases")).env("PATH", "")).passes(QUIZ_CASES);
    cases_both_ways(&folder, &skill, repo("guest-examples/cases").to_str().unwrap()).passes(QUIZ_CASES);
}

/// Each example, by the end of its entry file's path, answers a launch as expected.
fn answer(package: &str, examples: &[(&str, &str)]) {
    for (entry, expectation) in examples {
        let skill = format!("tests/node_modules/{package}/examples/skill-sample-nodejs{entry}");
        let given = "given: { dynamodb: { TestTable: { partitionKey: userId } }, device: screen }";
        let turn = format!("{{ request: LaunchRequest, {expectation} }}");
        run(&skill, &format!("{given}\ncases: [{{ name: '{entry}', turns: [{turn}] }}]")).passes(1);
    }
}

#[test]
fn the_examples_of_alexa_skill_test_framework_answer() {
    let examples = [
        ("-ask2/helloworld.js", "saysLike: Welcome to the Alexa Skills Kit"),
        ("-ask2-dynamodb/helloworld.js", STORES),
        ("-audioplayer/audioplayer.js", HELLO),
        ("-dynamodb/dynamodb.js", STORES),
        ("-fact/spacefact.js", "saysLike: your fact, hasCardTitle: { $contains: Space Facts }"),
        ("-hello-world/helloworld.js", HELLO),
        ("-multi-strings/multi-strings.js", VARIES),
        ("-slots-and-synonyms/slots-and-synonyms.js", "saysLike: a fact about a US City"),
    ];
    answer("alexa-skill-test-framework", &examples);
}

#[test]
fn the_typescript_examples_of_ask_sdk_test_answer() {
    let examples = [
        ("/helloworld.ts", "saysLike: Welcome to the Alexa Skills Kit"),
        ("-apl/apl.ts", "says: Check out my APL!"),
        ("-apla/apla.ts", "says: Check out my APL for Audio!"),
        ("-audioplayer/audioplayer.ts", HELLO),
        ("-dynamodb/helloworld.ts", STORES),
        ("-multistring/helloworld.ts", VARIES),
        ("-profileapi/helloworld.ts", "saysLike: not allowed to view your profile"),
    ];
    answer("ask-sdk-test", &examples);
}
