//! The chat in a real pseudo-terminal.
#![cfg(unix)]

use std::process::Command;

use serde_json::json;

use super::{WELCOME, probe_folder, quiz, quiz_folder};
use crate::support::{Folder, Run, probe, repo};

/// Types each line's keys at a new prompt, waits for its text, and leaves with Ctrl-D.
fn chat(folder: &Folder, skill: &str, lines: &[(&str, &str)]) -> Run {
    let prompt = ("", "You   > ");
    let steps = Vec::from_iter(lines.iter().flat_map(|&line| [prompt, line]).chain([prompt, ("\u{4}", "")]));
    let sandbox = folder.command(&["simulate", skill]);
    let mut python = Command::new("python3");
    python.arg(repo("tests/suite/simulate/terminal.py")).arg(json!(steps).to_string());
    python.arg(sandbox.get_program()).args(sandbox.get_args()).current_dir(folder.path(""));
    Run::of(python.envs(sandbox.get_envs().filter_map(|(name, value)| Some((name, value?)))))
}

#[test]
fn the_chat_completes_remembers_forgives_and_saves() {
    let folder = quiz_folder("");
    let lines = [
        ("open the pod bay doors\r", "error: turn 1"),
        ("Open n\t\r", WELCOME),
        ("/wiat\r", "did you mean `/wait`?"),
        ("half a thought\u{3}", "\n"),
        ("/wa\t1d\r", "session   ended"),
        // Up three times, past the two commands.
        ("\u{1b}[A\u{1b}[A\u{1b}[A\r", "2 days"),
        ("/int\tSt\t l\thard\r", "plus"),
        ("/state ses\t\r", "\"hard\":true"),
        ("/help\r", "/silence"),
        ("/save skill-sandbox.yaml\r", "it exists"),
        ("/save chat.yaml\r", "it passes"),
    ];
    chat(&folder, &quiz(), &lines).exits(0, &["Try `open number quiz`"]);
    folder.test(&quiz(), &["chat.yaml"]).passes(1);
    assert_eq!(folder.read("chat.yaml").matches("user: open number quiz").count(), 2);
}

#[test]
fn the_chat_survives_a_crash_and_then_exits_1() {
    let folder = probe_folder(json!({ "Panic": { "do": [{ "panic": "out of tea" }] } }), json!({}));
    let lines =
        [("/intent Panic\r", "out of tea"), ("/output response\r", "\n"), ("/launch\r", "  \"version\": \"1.0\"")];
    chat(&folder, &probe(), &lines).fails(&["Try `/launch`"]);
}
