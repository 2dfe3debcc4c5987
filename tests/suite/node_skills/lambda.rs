//! The runtime behaves as Lambda's does, or says that it cannot.

use serde_json::Value;

use crate::support::{Folder, Run, repo};

const SKILL: &str = "tests/skills/node/faults";
const STUB: &str = "{ http: [{ url: 'https://api.example.test/scores', status: 201, delay: 50ms }] }";

fn run_turns(given: &str, turns: &str) -> Run {
    super::run(SKILL, &format!("cases: [{{ name: a case, given: {given}, turns: [{turns}] }}]"))
}

fn finds(intent: &str, found: &str) -> String {
    format!("{{ intent: {intent}, response: {{ sessionAttributes: {{ found: {found} }} }} }}")
}

#[test]
fn the_top_level_sees_the_cases_environment_and_clock() {
    let given = "{ now: 2031-05-06T07:08:09Z, env: { TABLE: Mine } }";
    run_turns(given, &finds("Start", "{ table: Mine, time: '2031-05-06T07:08:09.000Z' }")).passes(1);
}

#[test]
fn randomness_follows_the_seed() {
    let folder =
        Folder::new(&[("cases.yaml", "cases: [{ name: a, turns: [{ intent: Start, response: { version: 0 } }] }]")]);
    let draws = |seed: &str| {
        folder.test(repo(SKILL).to_str().unwrap(), &["cases.yaml", "--seed", seed, "--json", "report.json"]).fails(&[]);
        let found = serde_json_path::JsonPath::parse("$..found['random', 'id']").unwrap();
        found.query(&folder.json("report.json")).into_iter().take(2).cloned().collect::<Vec<Value>>()
    };
    let (first, other) = (draws("1"), draws("2"));
    assert_eq!(first, draws("1"));
    assert!(first[0] != other[0] && first[1] != other[1], "{first:?} {other:?}");
}

#[test]
fn every_kind_of_handler_answers() {
    let turns = [
        finds("Callback", "callback"),
        finds("Succeed", "succeed"),
        finds("Context", "[3000, 5000, string]"),
        finds("Argument", "none"),
        "{ intent: Fail, fails: refused }".into(),
    ];
    run_turns("{}", &turns.join(",")).passes(1);
    run_turns("{ env: { SKILL_SANDBOX_DEBUG_ARGUMENT: true } }", &finds("Argument", "true")).passes(1);
    run_turns("{}", "{ intent: Silent, saysLike: Done }").fails(&["not an envelope"]);
}

#[test]
fn timers_are_frozen_between_requests() {
    let turns = [finds("Frozen", "not yet"), "{ wait: 1s }".into(), finds("Frozen", "fired")];
    run_turns("{}", &turns.join(",")).passes(1);
}

#[test]
fn a_callback_waits_for_an_empty_event_loop() {
    run_turns("{}", &finds("Interval", "interval")).fails(&["still waiting after the time limit"]);
    run_turns("{ env: { IMPATIENT: yes } }", &finds("Interval", "interval")).passes(1);
}

#[test]
fn stack_traces_show_the_users_files_and_lines() {
    for intent in ["Throw", "TimerThrows"] {
        let run = run_turns("{}", &format!("{{ intent: {intent}, saysLike: Done }}"));
        run.fails(&["RangeError: out of questions", "explode", " (nested.js:2:"]).lacks(&["/var/task", "<input>"]);
    }
    let cases = "cases: [{ name: a, turns: [{ request: LaunchRequest, says: 20 points }, { intent: A, says: b }] }]";
    super::run("tests/skills/node/typescript", cases).fails(&[
        "turn 2",
        "at points (src/score.ts:12:",
        "(src/index.ts:6:",
    ]);
}

#[test]
fn an_unhandled_rejection_fails_the_turn() {
    run_turns("{}", &finds("Dropped", "dropped")).fails(&[
        "UnhandledPromiseRejection",
        "out of questions",
        "nested.js:2:",
    ]);
    run_turns("{}", &vec![finds("Caught", "100"); 3].join(",")).passes(1);
    run_turns("{ env: { AWAITED: 99 } }", &finds("Caught", "99")).fails(&["UnhandledPromiseRejection"]);
}

#[test]
fn an_error_that_ends_the_process_brings_a_cold_start() {
    let after = |failure: &str, time: &str| {
        let turns = [finds("Succeed", "succeed"), "{ wait: 1h }".into(), failure.into(), finds("Start", time)];
        run_turns("{ now: 2030-01-01T00:00:00Z }", &turns.join(",")).passes(1);
    };
    after("{ intent: Throw, fails: out of questions }", "{ time: { $regex: T00 } }");
    after("{ intent: Dropped, fails: out of questions }", "{ time: { $regex: T01 } }");
    after("{ intent: Exit, fails: exited with status 2 }", "{ time: { $regex: T01 } }");
}

#[test]
fn a_write_that_is_still_pending_is_reported() {
    run_turns(STUB, &finds("Forgetful", "forgetful"))
        .fails(&["POST https://api.example.test/scores was still pending"]);
    run_turns(STUB, &finds("Hasty", "hasty"))
        .passes(1)
        .exits(0, &["still pending when the handler called back [late-write]"]);
    run_turns(STUB, &finds("Careful", "201")).passes(1).lacks(&["pending"]);
}

#[test]
fn what_the_sandbox_lacks_fails_the_case_though_the_skill_swallows_it() {
    let uses = [
        ("Spawn", "`child_process.execSync`", "index.js:62:"),
        ("Thread", "`worker_threads.Worker`", "index.js:63:"),
        ("AddOn", "`add-on.node`", "index.js:64:"),
    ];
    for (intent, name, line) in uses {
        run_turns("{}", &format!("{{ intent: {intent}, says: Done. }}")).fails(&["does not support", name, line]);
    }
}

#[test]
fn only_the_scratch_folder_takes_writes_and_a_cold_start_empties_it() {
    let cold = finds("Write", "[EROFS, x]").replace("intent:", "coldStart: true, intent:");
    run_turns("{}", &[finds("Write", "[EROFS, x]"), finds("Write", "[EROFS, xx]"), cold].join(",")).passes(1);
}
