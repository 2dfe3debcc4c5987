//! The commands with an endpoint as their skill.

use serde_json::json;

use super::{Echo, Server, orders};
use crate::simulate::{OPEN, WELCOME, quiz, quiz_folder, simulate};
use crate::support::{Folder, Run};

const LAUNCH: &str = "turns: [{ request: LaunchRequest }]";

#[test]
fn cases_run_against_a_served_skill() {
    let (server, folder) = (Server::start(quiz_folder(""), &quiz(), &[]), quiz_folder(""));
    let cases = "
cases:
  - name: a game for ${id}
    examples: [{ id: a }, { id: b }, { id: c }, { id: d }]
    given: { user: { id: '${id}' } }
    turns:
      - { user: open number quiz, says: 'Welcome to Number Quiz. Shall we play?' }
      - { user: 'yes', capture: { answer: $.sessionAttributes.answer } }
      - { user: 'it is ${answer}', hasAttributes: { score: 1 } }";
    folder.write("cases/game.yaml", cases);
    folder.test(&server.url(), &["cases", "--jobs", "4"]).passes(4);
    // The endpoint remembers these users.
    folder.test(&server.url(), &["cases"]).fails(&["speech differs", "0 passed, 4 failed"]);
}

#[test]
fn an_error_behind_an_endpoint_fails_the_case_unless_it_is_expected() {
    let turn = "request: LaunchRequest, envelope: { probe: { do: [{ error: no tea }] } }";
    let (plain, expected) = (format!("turns: [{{ {turn} }}]"), format!("turns: [{{ {turn}, fails: no tea }}]"));
    let (server, folder) =
        (Server::of_probe(&[]), Folder::new(&[("plain.yaml", &plain), ("expected.yaml", &expected)]));
    folder.test(&server.url(), &["plain.yaml"]).fails(&["status 500", "no tea"]);
    folder.test(&server.url(), &["expected.yaml"]).passes(1);
}

#[test]
fn cases_that_need_a_mock_are_refused_before_anything_is_sent() {
    let server = Server::of_probe(&[]);
    let needy = [
        "given: { env: { A: b } }\nturns: [{ request: LaunchRequest }]",
        "given: { http: [{ url: 'https://tea.example/', json: 1 }] }\nturns: [{ request: LaunchRequest }]",
        "given: { persistence: { table: Scores } }\nturns: [{ request: LaunchRequest, withStoredAttributes: { a: 1 } }]",
        "turns: [{ request: LaunchRequest, calls: [] }]",
        "turns: [{ request: LaunchRequest, logs: tea }]",
        "turns: [{ request: LaunchRequest, coldStart: true }]",
        "turns: [{ request: LaunchRequest, faults: [{ service: dynamodb }] }]",
    ];
    for case in needy {
        Folder::new(&[("a.yaml", case)]).test(&server.url(), &["a.yaml"]).exits(2, &["this needs a mock"]);
    }
    assert_eq!(super::count(&server), 1);
}

#[test]
fn an_endpoint_that_stalls_meets_the_time_limit() {
    let folder = Folder::new(&[("a.yaml", &format!("given: {{ limits: {{ time: 200ms }} }}\n{LAUNCH}"))]);
    for partial in ["", "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{"] {
        folder.test(&Echo::answering(partial.into()).url, &["a.yaml"]).fails(&["the time limit of 200ms"]);
    }
}

#[test]
fn an_endpoint_that_is_gone_exits_3_from_every_command() {
    let url = format!("{}secret-path", Server::of_probe(&[]).url());
    let folder = Folder::new(&[("a.yaml", LAUNCH), ("a.json", &orders(json!([])).to_string())]);
    for (command, argument) in [("test", "a.yaml"), ("simulate", "/launch"), ("invoke", "a.json")] {
        folder.run(&[command, &url, argument]).exits(3, &["cannot reach the skill"]).lacks(&["secret-path"]);
    }
    let proxy = Server::start(folder, &url, &[]);
    proxy.post("/", &orders(json!([]))).is(503, "cannot reach the skill");
    proxy.stop().exits(3, &[]);
}

#[test]
fn simulate_talks_to_an_endpoint_and_saves_a_case_for_it() {
    let (server, folder) = (Server::start(quiz_folder(""), &quiz(), &[]), quiz_folder(""));
    simulate(&folder, &server.url(), &[OPEN, "yes", "/state", "/save a.yaml"])
        .exits(0, &[WELCOME, "an endpoint is outside the sandbox", "it was not tried out"]);
    server.post("/reset", &json!({})).is(200, "");
    folder.test(&server.url(), &["a.yaml"]).passes(1);
    simulate(&quiz_folder("env: { A: b }"), &server.url(), &[OPEN, "/save a.yaml"])
        .exits(2, &["this setting has no effect", "its settings need a mock"]);
}

#[test]
fn invoke_sends_the_very_characters() {
    let (endpoint, envelope) =
        (Echo::start(), r#"{ "request": {"type": "LaunchRequest"}, "n": 12345678901234567890123.50 }"#);
    Run::with_input(&mut Folder::new(&[]).command(&["invoke", &endpoint.url]), envelope).exits(0, &[]);
    assert_eq!(endpoint.body(), envelope);
}
