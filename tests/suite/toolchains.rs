//! Components straight from each toolchain, with nothing of ours in their build. `examples` covers cargo.

use std::fs;
use std::process::Command;

use crate::support::{Folder, Run, node, repo};

fn componentize(folder: &Folder, toolchain: &str, world: &str, source: &str) {
    folder.write("skill.js", source);
    Run::of(
        node("tests/guests/componentize.mjs")
            .args([toolchain, world, "skill.js", "skill.wasm"])
            .current_dir(folder.path("")),
    )
    .exits(0, &[]);
}

fn source(guest: &str) -> String {
    fs::read_to_string(repo(&format!("tests/guests/{guest}/skill.js"))).unwrap()
}

/// The bytes of compiled code in the folder's own cache.
fn compiled_bytes(folder: &Folder) -> u64 {
    let entries = fs::read_dir(folder.path("cache/entries")).unwrap().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("compiled-"))
        .map(|entry| entry.metadata().unwrap().len())
        .sum()
}

#[test]
fn componentize_qjs_with_an_async_export_and_after_a_rebuild() {
    let folder = Folder::new(&[("a.yaml", "turns: [{ request: LaunchRequest, says: It is 2026-01-15., repeat: 2 }]")]);
    let test = |compiler| {
        let mut command = folder.command(&["test", "skill.wasm", "a.yaml", "--json", "report.json"]);
        Run::of(command.env("SKILL_SANDBOX_CACHE", folder.path("cache")).env("SKILL_SANDBOX_COMPILER", compiler))
    };
    componentize(&folder, "qjs", "async-skill", &source("quickjs"));
    test("cranelift").passes(1);
    let optimised = folder.read("report.json");
    test("winch").passes(1);
    assert_eq!(optimised, folder.read("report.json"));

    let before = compiled_bytes(&folder);
    componentize(&folder, "qjs", "async-skill", &source("quickjs").replace("It is", "Today is"));
    test("").fails(&["+ Today is 2026-01-15."]);
    assert!(compiled_bytes(&folder) - before < before / 3, "the interpreter was compiled again");
}

#[test]
fn componentize_js_with_timers_and_fetch_and_after_a_rebuild() {
    let folder = Folder::new(&[(
        "a.yaml",
        "
given: { timeZone: Asia/Tokyo, http: [{ url: 'https://a.example/echo', body: Hello, delay: 2s }] }
turns:
  - request: LaunchRequest
    says: Hello in Asia/Tokyo after 5000.
    calls: [{ operation: POST, body: { n: 1 } }]
    logs: answered
    repeat: 2",
    )]);
    let test = || {
        let mut command = folder.command(&["test", "skill.wasm", "a.yaml"]);
        Run::of(command.env("SKILL_SANDBOX_CACHE", folder.path("cache")).env("SKILL_SANDBOX_COMPILER", "winch"))
    };
    componentize(&folder, "js", "skill", &source("starling"));
    test().passes(1);

    let before = compiled_bytes(&folder);
    componentize(&folder, "js", "skill", &source("starling").replace(" after ", " within "));
    test().fails(&["+ Hello in Asia/Tokyo within 5000."]);
    assert!(compiled_bytes(&folder) - before < before / 2, "the engine was compiled again");
}

#[test]
fn componentize_py() {
    let folder = Folder::new(&[("app.py", &fs::read_to_string(repo("guest-examples/python/app.py")).unwrap())]);
    let mut build = Command::new(repo("tests/.venv/bin/componentize-py"));
    build.arg("--wit-path").arg(repo("wit")).args([
        "--world",
        "skill",
        "componentize",
        "app",
        "--output",
        "skill.wasm",
    ]);
    Run::of(build.current_dir(folder.path(""))).exits(0, &[]);
    folder.test("skill.wasm", &[repo("guest-examples/cases").to_str().unwrap()]).exits(0, &["0 failed"]);
}
