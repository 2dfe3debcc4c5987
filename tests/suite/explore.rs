//! `explore`, on a skill with a planted bug of each kind, on the same skill without them, and on the examples.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Folder, Run, built, probe, repo};

/// Each bug, the file that it becomes, how it is reported, and the length of its shortest conversation.
const PLANTED: [(&str, &str, &str, usize); 13] = [
    ("crash", "crash-answer", "there is no prize", 4),
    ("rareCrash", "crash-fact", "(reading 'trim')", 1),
    ("hang", "limit-nap", "still waiting after the time limit", 1),
    ("swallow", "swallowed-error-price", "logged and swallowed: TypeError", 1),
    ("shape", "rule-cancel", "[response-shape]", 1),
    ("question", "warning-stop", "[question-mark]", 1),
    ("translation", "missing-translation-help-msg", "the key `HELP_MSG`", 1),
    ("undefined", "garbled-speech-price", "holds `undefined`", 1),
    ("nan", "garbled-speech-launch", "holds `NaN`", 3),
    ("none", "garbled-speech-name", "holds `None`", 1),
    ("placeholder", "garbled-speech-fallback", "holds `{{example}}`", 1),
    ("cold", "cold-start-look", "a cold start changes the reply", 2),
    ("leak", "other-user-buy", "another user's turns change the reply", 2),
];
const ONE_INTENT: &str = r#"{"interactionModel": {"languageModel": {"invocationName": "probe", "intents": [{"name": "Go", "samples": ["go"]}]}}}"#;

/// A copy of the planted skill, with these of its bugs.
pub fn planted(bugs: &[&str]) -> Folder {
    let folder = Folder::new(&[]);
    for name in ["lambda/index.js", "lambda/table.js", "lambda/package.json", "models/en-US.json", "models/de-DE.json"]
    {
        folder.write(name, fs::read(repo("tests/skills/planted").join(name)).unwrap());
    }
    plant(&folder, bugs);
    folder
}

/// A project in which the probe follows these orders on the intent `Go`. `settings` are more lines of `given`.
pub fn probing(orders: &str, settings: &str) -> Folder {
    let settings = format!("given:\n  model: model.json\n  env:\n    Go: '{orders}'\n  {settings}\n");
    Folder::new(&[("model.json", ONE_INTENT), ("skill-sandbox.yaml", &settings)])
}

fn plant(folder: &Folder, bugs: &[&str]) {
    folder.write("lambda/bugs.json", serde_json::to_string(bugs).unwrap());
}

fn files(folder: &Folder, name: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder.path(name)).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())).collect()
}

fn explore_probe(folder: &Folder, arguments: &[&str]) -> Run {
    Run::of(folder.command(&["explore", &probe(), "--budget", "200"]).args(arguments))
}

#[test]
fn each_planted_bug_becomes_a_shortest_case_that_fails_until_it_is_fixed() {
    let folder = planted(&PLANTED.map(|(bug, ..)| bug));
    let run = folder.run(&["explore", ".", "--budget", "3000"]);
    run.fails(&PLANTED.map(|(_, _, report, _)| report)).fails(&["13 findings, 0 gaps; 13 case files in explored"]);
    folder.test(".", &["explored"]).fails(&["0 passed, 13 failed"]);

    plant(&folder, &[]);
    folder.test(".", &["explored", "--json", "fixed.json"]).passes(13);
    let report = folder.json("fixed.json");
    for (_, file, _, turns) in PLANTED {
        let mut cases = report["cases"].as_array().unwrap().iter();
        let case = cases.find(|case| case["file"] == format!("explored/{file}.yaml")).expect(file);
        assert_eq!(case["turns"].as_array().unwrap().len(), turns, "{file}");
    }
}

#[test]
fn a_sound_skill_with_random_replies_a_cache_and_a_shared_table_has_no_findings() {
    let folder = planted(&[]);
    let run = folder.run(&["explore", ".", "--budget", "2000", "--seed", "5"]);
    run.exits(0, &["intents   14 of 14", "locales   de-DE, en-US", "0 findings, 0 gaps"]);
    run.lacks(&["compared  0 "]);
    assert!(!folder.path("explored").exists());
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let folder = planted(&["rareCrash", "leak", "hang", "nan"]);
    let explore = |jobs: &str| {
        let run = folder.run(&["explore", ".", "--budget", "400", "--jobs", jobs, "--out", jobs]);
        let is_steady = |line: &&str| ["FOUND", "reached", "compared"].iter().any(|label| line.starts_with(label));
        (Vec::from_iter(run.fails(&[]).stdout.lines().filter(is_steady).map(String::from)), files(&folder, jobs))
    };
    assert_eq!(explore("1"), explore("5"));
}

#[test]
fn the_examples_have_no_findings() {
    let examples = fs::read_dir(repo("guest-examples")).unwrap().map(|entry| entry.unwrap().path());
    let is_quiz = |path: &std::path::PathBuf| {
        path.is_dir() && !["cases", "models", "http"].iter().any(|name| path.ends_with(name))
    };
    let quizzes = Vec::from_iter(examples.filter(is_quiz));
    assert!(quizzes.len() >= 5, "{quizzes:?}");
    for quiz in quizzes {
        let folder = Folder::new(&[]);
        let run = Run::of(
            folder.command(&["explore", "--budget", "300", "--model"]).arg(repo("guest-examples/models")).arg(quiz),
        );
        run.exits(0, &["intents   8 of 8", "0 findings, 0 gaps"]);
    }
}

#[test]
fn an_unanswered_call_is_a_gap_and_a_stub_closes_it() {
    let model = r#"{"interactionModel": {"languageModel": {"invocationName": "sky", "intents": [
        {"name": "Weather", "slots": [{"name": "city", "type": "AMAZON.City"}], "samples": ["weather in {city}"]}]}}}"#;
    let folder = Folder::new(&[("en-GB.json", model)]);
    let explore =
        || folder.run(&["explore", &built("guest-examples/http"), "--model", "en-GB.json", "--budget", "300"]);
    explore()
        .exits(0, &["GAP nothing answers GET https://weather.example/now", "add a stub", "en-GB", "0 findings, 1 gap"]);

    folder.write("skill-sandbox.yaml", "given: { http: [{ url: 'https://weather.example/*', json: { degrees: 9 } }] }");
    explore().exits(0, &["0 findings, 0 gaps"]);
}

#[test]
fn a_key_that_one_language_lacks_is_found_and_its_case_carries_the_settings() {
    let strings = fs::read_to_string(repo("guest-examples/strings.json")).unwrap();
    let folder = Folder::new(&[("settings/strings.json", &strings.replace("\"GOODBYE\": \"Tsch", "\"BYE\": \"Tsch"))]);
    let models = repo("guest-examples/models");
    folder.write(
        "settings/quiz.yaml",
        format!("given: {{ i18n: strings.json, model: {models:?}, env: {{ PIN: 007 }} }}"),
    );
    let skill = built("guest-examples/rust");
    let run = folder.run(&["explore", &skill, "--config", "settings/quiz.yaml", "--out", "found", "--budget", "500"]);
    run.fails(&["missing translation `GOODBYE` for `de-DE`", "1 finding, 0 gaps"]);
    let case = folder.read("found/missing-translation-goodbye.yaml");
    assert!(case.contains("i18n: ../settings/strings.json") && case.contains("PIN: 007\n"), "{case}");
    folder.test(&skill, &["found"]).fails(&["0 passed, 1 failed"]);

    folder.write("settings/strings.json", strings);
    folder.test(&skill, &["found"]).passes(1);
}

#[test]
fn a_panic_and_an_endless_loop_are_found() {
    explore_probe(&probing(r#"{"do": [{"panic": "oh no"}]}"#, ""), &[]).fails(&["FOUND crash", "oh no", "1 finding"]);
    let looping = probing(r#"{"do": [{"loop": 0}]}"#, "limits: { time: 100ms }");
    explore_probe(&looping, &[]).fails(&["FOUND limit: the skill was still running", "dropped   Go", "1 finding"]);
}

#[test]
fn a_delegated_dialog_is_answered_to_its_end() {
    let model = r#"{"interactionModel": {
        "languageModel": {"invocationName": "probe", "intents": [
            {"name": "Go", "samples": ["go"], "slots": [{"name": "n", "type": "AMAZON.NUMBER"}]}]},
        "dialog": {"delegationStrategy": "ALWAYS", "intents": [{
            "name": "Go", "confirmationRequired": true, "prompts": {"confirmation": "ask"},
            "slots": [{"name": "n", "type": "AMAZON.NUMBER", "elicitationRequired": true, "prompts": {"elicitation": "ask"}}]}]},
        "prompts": [{"id": "ask", "variations": [{"type": "PlainText", "value": "Well?"}]}]}}"#;
    let folder = probing(r#"{"do": [{"error": "oh no"}]}"#, "");
    folder.write("model.json", model);
    explore_probe(&folder, &[]).fails(&["1  Go n=3", "turn 2: the skill failed: oh no", "1 finding"]);
}

#[test]
fn no_file_is_overwritten_and_none_is_written_twice() {
    let folder = probing(r#"{"do": [{"error": "oh no"}]}"#, "");
    folder.write("explored/crash-go.yaml", "mine");
    explore_probe(&folder, &[]).fails(&["wrote explored/crash-go-2.yaml"]);
    explore_probe(&folder, &[]).fails(&["already in explored/crash-go-2.yaml"]);
    assert_eq!(Vec::from_iter(files(&folder, "explored").into_keys()), ["crash-go-2.yaml", "crash-go.yaml"]);
    assert_eq!(folder.read("explored/crash-go.yaml"), "mine");
}

#[test]
fn what_is_allowed_or_turned_off_is_no_finding() {
    let orders = r#"{"reply": {"outputSpeech": {"type": "PlainText", "text": "Is the rest undefined?"}}}"#;
    explore_probe(&probing(orders, ""), &[]).fails(&["holds `undefined`", "[question-mark]", "2 findings"]);
    explore_probe(&probing(orders, "rules: { question-mark: off }"), &["--allow", "rest undefined"]).exits(0, &[]);
}

#[test]
fn a_failure_over_a_table_that_nobody_filled_is_a_gap() {
    let orders = r#"{"do": [{"dynamodb": ["Scan", {"TableName": "Facts"}]}, {"error": "no facts"}]}"#;
    explore_probe(&probing(orders, ""), &[])
        .exits(0, &["GAP the skill reads `Facts`", "no facts", "0 findings, 1 gap"]);
    explore_probe(&probing(orders, "dynamodb: { Facts: {} }"), &[]).fails(&["FOUND crash: no facts"]);
}

#[test]
fn the_time_limit_ends_the_search() {
    let folder = planted(&[]);
    folder.run(&["explore", ".", "--budget", "10000000", "--time", "200ms"]).exits(0, &["stopped   at the time limit"]);
}

#[test]
fn what_cannot_be_explored_is_refused() {
    Folder::new(&[]).run(&["explore", &probe()]).exits(2, &["found no interaction model", "--model"]);
    let folder = probing(r#"{"do": [{"http": "https://a.example/"}]}"#, "");
    folder.run(&["explore", "http://127.0.0.1:9/"]).exits(2, &["an endpoint is outside the sandbox"]);
    explore_probe(&folder, &["--out", "model.json"]).exits(2, &["`model.json` is a file"]);
    planted(&[]).run(&["explore", ".", "--locale", "fr-FR"]).exits(2, &["no interaction model for `fr-FR`"]);

    let settings = folder.read("skill-sandbox.yaml");
    folder.write("skill-sandbox.yaml", settings.replace("    Go:", "    LaunchRequest: &calls") + "    Go: *calls\n");
    explore_probe(&folder, &[]).exits(2, &["GAP nothing answers", "nothing could be explored"]);
}
