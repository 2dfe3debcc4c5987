//! Skills that misbehave, and files that are no skills.

use crate::support::{Folder, probe, run_probe};

#[test]
fn a_misbehaving_skill_fails_its_own_case_and_the_run_goes_on() {
    let rows = [
        ("do: [{ loop: 1 }]", "time: 300ms", "the skill was still running after the time limit of 300ms"),
        ("do: [{ sleep: 18446744073709551615 }]", "", "still waiting after the time limit of 8s"),
        ("do: [{ wasiSleep: 8001 }]", "", "still waiting after the time limit of 8s"),
        ("do: [{ recurse: 1 }]", "", "overflow"),
        ("do: [{ eat: 40 }]", "memory: 32MiB", "the skill needed more than the memory limit of 32 MiB"),
        ("do: [{ flood: spam }]", "", "the skill logged more than 4 MiB in one turn"),
        ("do: [{ hammer: A }]", "time: 1m", "the skill made more than 100000 mock calls in one turn"),
        ("do: [{ panic: out of tea }]", "", "the skill crashed: it trapped"),
        ("do: [{ exit: 1 }]", "", "the skill exited with status 1"),
        ("do: [{ error: out of milk }]", "", "the skill failed: out of milk"),
        ("raw: <html>", "", "the skill's response is not JSON"),
        ("raw: '42'", "", "is not an envelope"),
    ];
    let case = |(orders, limits, _): &(&str, &str, &str)| {
        format!(
            "  - given: {{ limits: {{ {limits} }} }}\n    turns: [{{ intent: Go, envelope: {{ probe: {{ {orders} }} }} }}]\n  - turns: [{{ intent: Go }}]\n"
        )
    };
    let folder = Folder::new(&[(
        "a.yaml",
        &format!("given: {{ i18n: {{ en: {{ A: a }} }} }}\ncases:\n{}", String::from_iter(rows.iter().map(case))),
    )]);
    let run = folder.test(&probe(), &["a.yaml"]);
    run.fails(&["12 passed, 12 failed", "out of tea", "at act (probe)", "at probe::"]);
    for (report, (.., message)) in run.stdout.split("FAIL ").skip(1).zip(rows) {
        assert!(report.contains(message), "`{message}` is not in:\n{report}");
    }
    assert!(run.stdout.len() < 100_000, "a flood must not fill the report");
}

#[test]
fn what_stays_within_the_limits_passes() {
    run_probe("turns: [{ intent: Go, repeat: 2, envelope: { probe: { do: [{ sleep: 8000 }, { eat: 40 }] } } }]")
        .passes(1);
}

#[test]
fn a_file_that_is_no_skill_is_explained() {
    let folder = Folder::new(&[("a.yaml", "turns: [{ intent: Go }]"), ("text.wasm", "hello"), ("empty.wasm", "")]);
    let exporting = |name: &str| {
        format!(
            r#"(component (core module $m (func (export "f"))) (core instance $i (instantiate $m)) (func (export "{name}") (canon lift (core func $i "f"))))"#
        )
    };
    for (name, text) in [
        ("core.wasm", "(module)"),
        ("other.wasm", &exporting("run")),
        ("typed.wasm", &exporting("handle")),
        ("import.wasm", r#"(component (import "acme:bank/vault" (instance (export "open" (func)))))"#),
    ] {
        folder.write(name, wat::parse_str(text).unwrap());
    }
    folder.write("cut.wasm", &std::fs::read(probe()).unwrap()[..5000]);
    for (name, phrases) in [
        ("core.wasm", ["a core WebAssembly module, not a component", "wasm32-wasip2"]),
        ("other.wasm", ["it exports `run`", "wasi:http/incoming-handler"]),
        ("typed.wasm", ["`handle` has the wrong type", "handle: func(request: string)"]),
        ("import.wasm", ["acme:bank/vault", "a skill may import WASI 0.2"]),
        ("text.wasm", ["not a WebAssembly component", "SKILL is a component"]),
        ("empty.wasm", ["cannot load `empty.wasm`", "it is empty"]),
        ("cut.wasm", ["cannot load `cut.wasm`", "end-of-file"]),
        ("gone.wasm", ["cannot load `gone.wasm`", "No such file"]),
        (".git", ["found no skill in", "--handler"]),
    ] {
        folder.test(name, &["a.yaml"]).exits(3, &phrases);
    }
}
