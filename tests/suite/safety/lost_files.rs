//! Outputs replace only their own kind, and files that belong together appear together.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::explore::probing;
use crate::python_skills::project;
use crate::support::{Folder, Run, probe};

const CASE: &str = r#"{"turns": [{"request": "LaunchRequest"}]}"#;

fn names_in(folder: &Folder, path: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(path)).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The command is killed as soon as it writes more than 4 KiB to a file.
fn run_until_a_large_write(folder: &Folder, arguments: &[&str]) -> Run {
    let inner = folder.command(arguments);
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -c 0 && ulimit -f 8 && exec \"$@\"", "sh"]).arg(inner.get_program()).args(arguments);
    Run::of(
        command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(folder.path("")),
    )
}

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    let files = [("a.json", CASE), ("b.json", CASE), ("index.html", "<!doctype html>"), ("__init__.py", "")];
    let folder = Folder::new(&files);
    folder.write("skill.wasm", fs::read(probe()).unwrap());
    for victim in ["a.json", "index.html", "__init__.py", "skill.wasm", "b.json.snap.yaml", "skill-sandbox.yaml"] {
        let before = fs::read(folder.path(victim)).ok();
        for command in [
            &["test", "skill.wasm", "b.json", "--json"][..],
            &["test", "skill.wasm", "b.json", "--junit"],
            &["test", "skill.wasm", "b.json", "--html"],
            &["simulate", "skill.wasm", "/launch", "--write"],
            &["build", "skill.wasm", "-o"],
        ] {
            folder.run(&[command, &[victim]].concat()).exits(2, &[&format!("cannot write `{victim}`")]);
        }
        assert_eq!(fs::read(folder.path(victim)).ok(), before);
    }
}

#[test]
fn an_output_replaces_its_own_kind_but_not_another_of_the_same_run() {
    let folder = Folder::new(&[("a.json", CASE)]);
    for _ in 0..2 {
        folder.test(&probe(), &["a.json", "--json", "j", "--junit", "x", "--html", "h"]).passes(1);
        folder.run(&["build", &probe(), "-o", "copy.wasm"]).exits(0, &[]);
        for detail in ["speech", "request", "response", "result"] {
            folder.run(&["simulate", &probe(), "/launch", "--output", detail, "--write", detail]).exits(0, &[]);
        }
    }
    folder.test(&probe(), &["a.json", "--junit", "j"]).exits(2, &["is not a JUnit report"]);
    folder.test(&probe(), &["a.json", "--json", "new", "--junit", "./new"]).exits(2, &["another output"]);
    folder.run(&["simulate", &probe(), "/launch", "/save s.yaml", "--write", "s.yaml"]).exits(2, &["`--write` goes"]);
}

#[test]
fn runs_that_update_one_snapshot_file_at_once_keep_each_others_snapshots() {
    let cases = (0..600).map(|n| json!({ "name": format!("c{n}"), "turns": [{ "intent": "Go", "snapshot": true }] }));
    let folder = Folder::new(&[("a.json", &json!({ "cases": Vec::from_iter(cases) }).to_string())]);
    let start = |part: &str| {
        let arguments = ["test", &probe(), "a.json", "--update-snapshots", "--partition", part];
        folder.command(&arguments).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut run in ["hash:1/3", "hash:2/3", "hash:3/3"].map(start) {
        assert!(run.wait().unwrap().success());
    }
    folder.test(&probe(), &["a.json"]).passes(600);
}

#[test]
fn settings_for_one_locale_keep_the_snapshots_of_another() {
    let folder = Folder::new(&[
        ("a.yaml", "turns: [{ intent: Go, snapshot: true }]"),
        ("en.yaml", "given: { locale: en-US }"),
        ("de.yaml", "given: { locale: de-DE }"),
    ]);
    for settings in ["en.yaml", "de.yaml"] {
        folder.test(&probe(), &["a.yaml", "--config", settings, "--update-snapshots"]).passes(1);
    }
    folder.test(&probe(), &["a.yaml", "--config", "en.yaml"]).passes(1);
}

#[test]
fn a_killed_convert_leaves_no_case_and_can_be_run_again() {
    let tree = |name: &str| json!({ "requestType": "IntentRequest", "name": name }).to_string();
    let folder = Folder::new(&[("trees/a.json", &tree("Go")), ("trees/b.json", &tree(&"Go".repeat(9000)))]);
    folder.write("old/notes.txt", "");
    for output in ["new", "old"] {
        assert_eq!(run_until_a_large_write(&folder, &["convert", "trees", "-o", output]).code, None);
        assert!(!folder.path(output).join("a.yaml").exists());
        folder.run(&["convert", "trees", "-o", output]).exits(0, &["converted 2 files"]);
        folder.test(&probe(), &[output]).passes(2);
    }
    assert_eq!(names_in(&folder, ""), [".git", "new", "old", "trees"]);
    assert_eq!(names_in(&folder, "old"), ["a.yaml", "b.yaml", "notes.txt"]);

    // What a kill between two renames leaves.
    fs::remove_file(folder.path("old/b.yaml")).unwrap();
    folder.write("old/skill-sandbox-unfinished.yaml", "This folder was only partly written.");
    folder.test(&probe(), &["old"]).exits(2, &["only partly written"]);
    folder.run(&["convert", "trees", "-o", "old"]).exits(0, &[]);
    folder.test(&probe(), &["old"]).passes(2);
}

#[test]
fn a_component_may_be_overwritten_while_it_is_in_use() {
    let source = "def lambda_handler(event, context):\n    return {'response': {'card': {'type': 'Simple', 'title': open('t').read()}}}";
    let folder = project(&[("lambda_function.py", source), ("t", "still here")]);
    folder.run(&["build", "."]).exits(0, &[]);
    let mut command = folder.command(&["simulate", "skill.wasm"]);
    let mut chat = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (chat.stdin.take().unwrap(), BufReader::new(chat.stdout.take().unwrap()));
    writeln!(input, "/help").unwrap();
    output.read_line(&mut String::new()).unwrap();
    folder.write("skill.wasm", "");
    writeln!(input, "/launch").unwrap();
    drop(input);
    assert!(io::read_to_string(output).unwrap().contains("still here"));
    assert!(chat.wait().unwrap().success());
}

#[test]
fn init_writes_no_settings_when_it_cannot_write_its_cases() {
    let folder = probing("{}", "");
    fs::remove_file(folder.path("skill-sandbox.yaml")).unwrap();
    folder.write("cases", "a file where the folder should be");
    folder.run(&["init", &probe(), "--model", "model.json"]).exits(2, &["cannot write `cases/first-en-US.yaml`"]);
    assert_eq!(names_in(&folder, ""), [".git", "cases", "model.json"]);
}

#[test]
fn not_even_a_forced_save_replaces_settings_or_snapshots() {
    let kept = [("skill-sandbox.yaml", "given: {}"), ("a.snap.yaml", "version: 1")];
    let folder = Folder::new(&kept);
    let save = |name: &str| folder.run(&["simulate", &probe(), "/launch", &format!("/save {name} --force")]);
    for (name, content) in kept {
        save(name).exits(2, &["cannot write"]);
        assert_eq!(folder.read(name), content);
    }
    folder.write("old.yaml", "turns: [{ intent: Old }]");
    save("old.yaml").exits(0, &["saved"]);
}
