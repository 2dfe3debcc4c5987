use serde_json::{Value, json};

use super::{OPEN, json_lines, probe_folder, quiz, quiz_folder, saying, simulate};
use crate::support::{Folder, Run, probe};

fn invoke(input: &str, flags: &[&str]) -> Run {
    Run::with_input(Folder::new(&[]).command(&["invoke", &probe()]).args(flags), input)
}

fn launch(orders: Value) -> Value {
    json!({ "request": { "type": "LaunchRequest", "locale": "en-US" }, "probe": orders })
}

#[test]
fn what_simulate_sent_gets_the_same_responses_again() {
    let (folder, lines) = (quiz_folder(""), [OPEN, "yes", "seven", "/wait 1d", OPEN]);
    simulate(&folder, &quiz(), &[&lines[..], &["--output", "request", "--write", "sent.jsonl"]].concat()).exits(0, &[]);
    let responses = simulate(&folder, &quiz(), &[&lines[..], &["--output", "response"]].concat());
    assert_eq!(json_lines(&responses).len(), 5);
    assert_eq!(folder.run(&["invoke", &quiz(), "sent.jsonl"]).exits(0, &["2 days"]).stdout, responses.stdout);
}

#[test]
fn envelopes_come_in_a_row_or_in_a_list_and_share_an_instance() {
    let one = launch(json!({ "do": [{ "requests": 0 }] }));
    let run = invoke(&format!("{one:#}{one}\n[{one}, {one}]"), &["-"]);
    let counts =
        json_lines(run.exits(0, &[])).into_iter().map(|response| response["sessionAttributes"]["results"][0].clone());
    assert_eq!(Value::from_iter(counts), json!([1, 2, 3, 4]));
}

#[test]
fn the_clock_follows_the_timestamps_forwards_unless_now_is_given() {
    let at = |second| {
        let mut envelope = launch(json!({ "do": [{ "now": 0 }] }));
        envelope["request"]["timestamp"] = jiff::Timestamp::from_second(second).unwrap().to_string().into();
        envelope
    };
    let input = json!([at(1000), at(5000), at(2000)]).to_string();
    let seconds = |run: &Run| {
        Vec::from_iter(
            json_lines(run)
                .iter()
                .map(|response| response["sessionAttributes"]["results"][0][0].as_i64().unwrap() / 1000),
        )
    };
    assert_eq!(seconds(invoke(&input, &[]).exits(0, &["warning: turn 3:", "never goes back"])), [1000, 5000, 5000]);
    assert_eq!(seconds(invoke(&input, &["--now", "1970-01-01T00:00:07Z"]).exits(0, &[]).lacks(&["warning"])), [7; 3]);
}

#[test]
fn locale_replaces_the_envelopes_own() {
    let folder = quiz_folder("");
    let sent = simulate(&folder, &quiz(), &[OPEN, "--output", "request"]).stdout;
    Run::with_input(&mut folder.command(&["invoke", &quiz(), "--locale", "de-DE"]), &sent).exits(0, &["Willkommen"]);
}

#[test]
fn a_hidden_access_token_is_put_back() {
    let folder = probe_folder(json!({}), json!({ "user": { "accessToken": "secret-token-1" } }));
    let sent = simulate(&folder, &probe(), &["/launch", "--output", "request"]);
    sent.exits(0, &["<hidden>"]).lacks(&["secret-token-1"]);
    let endpoint = crate::serve::Echo::start();
    Run::with_input(&mut folder.command(&["invoke", &endpoint.url]), &sent.stdout).exits(0, &[]);
    assert_eq!(endpoint.received()["context"]["System"]["user"]["accessToken"], "secret-token-1");
}

#[test]
fn a_failure_prints_null_in_its_place_and_exits_1() {
    let run = invoke(
        &json!([launch(json!({ "do": [{ "log": "brewing" }, { "error": "no tea" }] })), launch(saying("Tea."))])
            .to_string(),
        &[],
    );
    let responses = json_lines(run.fails(&["turn 1: the skill failed: no tea", "brewing", "standard input:1:2"]));
    assert_eq!((&responses[0], &responses[1]["response"]["outputSpeech"]["text"]), (&Value::Null, &json!("Tea.")));
}

#[test]
fn rules_and_unanswered_calls_are_checked() {
    invoke(&launch(json!({ "raw": "[]" })).to_string(), &[]).fails(&["[response-shape]"]);
    invoke(&launch(saying("Tea?")).to_string(), &[]).exits(0, &["[question-mark]"]);
    invoke(&launch(json!({ "do": [{ "http": "https://tea.example/" }] })).to_string(), &[])
        .fails(&["https://tea.example/"]);
}

#[test]
fn bad_input_exits_2_and_sends_nothing() {
    let good = launch(saying("Tea."));
    invoke("", &[]).exits(2, &["holds no request envelope"]);
    invoke(&format!("{good}\n{{\"request\": "), &[])
        .exits(2, &["this is not JSON", "standard input:2"])
        .lacks(&["version"]);
    invoke(&format!("[{good},\n 7]"), &[]).exits(2, &["not a request envelope", "standard input:2:2"]);
    invoke(&format!("{}{}", "[".repeat(5000), "]".repeat(5000)), &[]).exits(2, &["recursion limit"]);
    Folder::new(&[]).run(&["invoke", &probe(), "none.json"]).exits(2, &["cannot read `none.json`"]);
}
