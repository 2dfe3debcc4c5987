//! Memory follows the size of the input.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Run, probe};

const MEASURE: &str = "
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)";

/// The cases must pass.
#[track_caller]
fn assert_megabytes_at_most(limit: usize, file: &Value, flags: &[&str]) {
    let folder = Folder::new(&[("a.json", &file.to_string())]);
    let inner = folder.command(&[&["test", &probe(), "a.json", "--jobs", "2"], flags].concat());
    let mut command = Command::new("python3");
    command.args(["-c", MEASURE]).arg(inner.get_program()).args(inner.get_args()).current_dir(folder.path(""));
    let run = Run::of(command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?)))));
    let used: usize = run.exits(0, &[]).stdout.trim().parse().unwrap();
    assert!(used <= limit, "it took {used} MB");
}

#[test]
fn patterns_do_not_all_stay_compiled() {
    let case = |n| {
        let pattern = json!({ "$regex": format!(r"(?i)^\w+ \w{{1,20}}|x{n}") });
        json!({ "turns": [{ "intent": "Go", "withSessionAttributes": { "a": "hi there" }, "hasAttributes": { "a": pattern } }] })
    };
    assert_megabytes_at_most(300, &json!({ "cases": Value::from_iter((0..300).map(case)) }), &[]);
}

#[test]
fn cases_do_not_copy_the_stubs_variables_and_objects_that_they_inherit() {
    let stubs = (0..3000).map(|n| json!({ "url": format!("https://a.example/{n}") }));
    let variables = Value::from_iter((0..1000).map(|n| (format!("V{n}"), "outer")));
    let objects = Value::from_iter((0..3000).map(|n| (format!("k{n}"), "outer")));
    let own = json!({ "http": [{ "url": "https://b.example/" }], "env": { "V1": "own" }, "s3": { "media": { "k1": "own" } } });
    let actions = json!([
        { "http": "https://a.example/2999" },
        { "env": "V1" },
        { "env": "V2" },
        { "http": "https://media.s3.amazonaws.com/k1" },
        { "http": "https://media.s3.amazonaws.com/k2" },
    ]);
    let results = json!([{ "status": 200 }, "own", "outer", { "body": "own" }, { "body": "outer" }]);
    let turn =
        json!({ "intent": "Go", "envelope": { "probe": { "do": actions } }, "hasAttributes": { "results": results } });
    let mut cases = vec![json!({ "given": own, "turns": [{ "intent": "Go" }] }); 1500];
    cases.push(json!({ "given": own, "turns": [turn] }));
    let given = json!({ "http": Value::from_iter(stubs), "env": variables, "s3": { "media": objects } });
    let file = json!({ "given": given, "cases": cases });
    assert_megabytes_at_most(200, &file, &[]);
}

#[test]
fn a_flood_of_empty_log_lines_costs_about_its_bytes() {
    let mut actions = vec![json!({ "log": "\n".repeat(100_000) }); 30];
    actions.push(json!({ "log": "the end" }));
    let turn = json!({ "intent": "Go", "envelope": { "probe": { "do": actions } }, "logs": "\n\nthe end" });
    assert_megabytes_at_most(250, &json!({ "turns": [turn] }), &["--json", "j", "--html", "h", "--junit", "x"]);
}

#[test]
fn cases_do_not_copy_the_tables_and_buckets_that_they_inherit() {
    let names = || (0..1000).map(|n| format!("name{n}"));
    let given = json!({
        "dynamodb": Value::from_iter(names().map(|name| (name, json!({ "sortKey": "at" })))),
        "s3": Value::from_iter(names().map(|name| (name, json!({})))),
    });
    let item = json!({ "id": "a", "at": "noon" });
    let own = json!({ "dynamodb": { "name1": { "items": [item] } }, "s3": { "name1": { "key": "own" } } });
    let mut cases = vec![json!({ "given": own, "turns": [{ "intent": "Go" }] }); 1500];
    cases.push(json!({ "given": own, "turns": [{ "intent": "Go", "hasItems": { "name1": [item] } }] }));
    cases.push(json!({ "turns": [{ "intent": "Go", "hasItems": { "name1": { "$length": 0 } } }] }));
    assert_megabytes_at_most(200, &json!({ "given": given, "cases": cases }), &[]);
}
