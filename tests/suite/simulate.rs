//! `simulate` and `invoke`.

mod invoke;
mod saving;
mod terminal;

use serde_json::{Value, json};

use crate::support::{Folder, Run, built, probe, repo};

pub const OPEN: &str = "open number quiz";
pub const WELCOME: &str = "Welcome to Number Quiz. Shall we play?";

pub fn quiz() -> String {
    built("guest-examples/rust")
}

/// The quiz's models and strings, and settings that name them. `more` is further lines of `given`.
pub fn quiz_folder(more: &str) -> Folder {
    let folder = Folder::new(&[]);
    for file in ["models/en-US.json", "models/de-DE.json", "strings.json"] {
        folder.write(file, std::fs::read(repo("guest-examples").join(file)).unwrap());
    }
    let given = "given:\n  model: models\n  i18n: strings.json\n  persistence: { table: Scores }\n";
    folder.write("skill-sandbox.yaml", format!("{given}  {more}\n"));
    folder
}

/// Settings under which the probe follows these orders, by intent or request type.
pub fn probe_folder(orders: Value, mut given: Value) -> Folder {
    given["env"] = orders.as_object().unwrap().iter().map(|(name, orders)| (name, orders.to_string())).collect();
    // YAML takes this control character only as an escape, and `${` would be a variable.
    let settings = json!({ "given": given }).to_string().replace('\u{9b}', "\\u009b").replace("${", "$${");
    Folder::new(&[("skill-sandbox.yaml", &settings)])
}

pub fn saying(text: &str) -> Value {
    json!({ "reply": { "outputSpeech": { "type": "PlainText", "text": text }, "shouldEndSession": true } })
}

pub fn simulate(folder: &Folder, skill: &str, arguments: &[&str]) -> Run {
    Run::of(folder.command(&["simulate", skill]).args(arguments))
}

pub fn json_lines(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn phrases_are_printed_as_a_conversation() {
    let run = simulate(&quiz_folder(""), &quiz(), &[OPEN, "no"]);
    let lines = [
        "You   > open number quiz",
        "Alexa > Welcome to Number Quiz. Shall we play?",
        "        reprompt  Shall we play?",
        "You   > no",
        "Alexa > Goodbye.",
        "        session   ended",
    ];
    assert_eq!(Vec::from_iter(run.exits(0, &[]).stdout.lines()), lines);
    assert!(run.stderr.contains("PutItem Scores"), "{run:?}");
}

#[test]
fn the_locale_comes_from_the_flag_the_settings_or_the_only_model() {
    let locale = |folder: &Folder, flags: &[&str]| {
        let run = simulate(folder, &quiz(), &[&["/launch", "--output", "request"], flags].concat());
        json_lines(run.exits(0, &[]))[0]["request"]["locale"].clone()
    };
    assert_eq!(locale(&quiz_folder(""), &["--locale", "de-DE"]), "de-DE");
    assert_eq!(locale(&quiz_folder("locales: [de-DE, en-US]"), &[]), "de-DE");
    let german = quiz_folder("");
    std::fs::remove_file(german.path("models/en-US.json")).unwrap();
    assert_eq!(locale(&german, &[]), "de-DE");
    simulate(&german, &quiz(), &["/launch", "--locale", "fr-FR"]).exits(2, &["has no model `fr-FR.json`"]);
}

#[test]
fn source_is_built_on_demand() {
    simulate(
        &quiz_folder(""),
        repo("guest-examples/rust").to_str().unwrap(),
        &[OPEN, "--config", "skill-sandbox.yaml"],
    )
    .exits(0, &[WELCOME]);
}

#[test]
fn json_details_print_one_line_each_and_nothing_else() {
    let folder = quiz_folder("");
    let print = |detail| {
        json_lines(
            simulate(&folder, &quiz(), &[OPEN, "/state", "start a tough game", "--output", detail])
                .exits(0, &["clock"]),
        )
    };
    let (requests, responses, results) = (print("request"), print("response"), print("result"));
    assert_eq!([requests.len(), responses.len(), results.len()], [2; 3]);
    assert_eq!(requests[1]["request"]["intent"]["name"], "StartIntent");
    assert_eq!(responses[1]["sessionAttributes"]["hard"], true);
    assert_eq!(results[0]["result"]["alexaExecutionInfo"]["alexaResponses"][0]["content"]["caption"], WELCOME);
    let invocation = &results[1]["result"]["skillExecutionInfo"]["invocations"][0];
    assert_eq!(
        (&invocation["invocationRequest"]["body"], &invocation["invocationResponse"]["body"]),
        (&requests[1], &responses[1])
    );
}

#[test]
fn write_saves_what_is_printed_without_colours() {
    let folder = quiz_folder("");
    let plain = simulate(&folder, &quiz(), &[OPEN]);
    simulate(&folder, &quiz(), &[OPEN, "--write", "out/talk.txt", "--color", "always"]).exits(0, &["\u{1b}["]);
    assert_eq!(folder.read("out/talk.txt"), plain.stdout);
    simulate(&folder, &quiz(), &[OPEN, "--write", "out"]).exits(2, &["cannot write `out`"]).lacks(&[WELCOME]);
}

#[test]
fn piped_lines_move_the_clock_and_show_the_state() {
    let lines = "open number quiz\r\n\n/wait 1d\nopen number quiz\n/intent StartIntent level=hard\n/state\n/quit\nno\n";
    Run::with_input(&mut quiz_folder("timeZone: Europe/Berlin").command(&["simulate", &quiz()]), lines)
        .exits(
            0,
            &[
                "clock   2026-01-16T13:00:00+01:00 (Europe/Berlin)",
                "session open, with {\"a\":",
                "\"streak\":2",
                "table   Scores, 1 item\n",
            ],
        )
        .lacks(&["Goodbye"]);
}

#[test]
fn reset_forgets_the_stores_and_the_time() {
    simulate(&quiz_folder(""), &quiz(), &[OPEN, "/wait 3d", "/reset", "/state"])
        .exits(0, &["clock   2026-01-15T12:00:00", "session none", "stored  nothing", "Scores, 0 items"]);
}

#[test]
fn now_sets_the_time_that_the_skill_sees() {
    let folder = probe_folder(json!({ "LaunchRequest": { "do": [{ "now": 0 }] } }), json!({}));
    let seen = |now| {
        let run = simulate(&folder, &probe(), &["/launch", "--now", now, "--output", "response"]);
        json_lines(&run)[0]["sessionAttributes"]["results"][0][0].as_i64().unwrap()
    };
    assert_eq!(seen("2001-09-09T01:46:40Z"), 1_000_000_000_000);
    assert!((seen("real") - jiff::Timestamp::now().as_millisecond()).abs() < 60_000);
}

#[test]
fn silence_and_the_player_send_their_requests() {
    let stream = json!({ "url": "https://radio.example/a.mp3", "token": "a", "offsetInMilliseconds": 0 });
    let play = json!({ "type": "AudioPlayer.Play", "playBehavior": "REPLACE_ALL", "audioItem": { "stream": stream } });
    let orders = json!({ "LaunchRequest": { "reply": { "shouldEndSession": false } }, "Play": { "reply": { "directives": [play] } } });
    let (folder, lines) =
        (probe_folder(orders, json!({})), ["/launch", "/silence", "/intent Play", "/player nearlyFinished"]);
    simulate(&folder, &probe(), &lines).exits(0, &["directive AudioPlayer.Play https://radio.example/a.mp3"]);
    let sent = json_lines(&simulate(&folder, &probe(), &[&lines[..], &["--output", "request"]].concat()));
    let kinds = Vec::from_iter(sent.iter().map(|envelope| envelope["request"]["type"].as_str().unwrap()));
    let started = ["LaunchRequest", "SessionEndedRequest", "IntentRequest", "AudioPlayer.PlaybackStarted"];
    assert_eq!(kinds, [&started[..], &["AudioPlayer.PlaybackNearlyFinished"]].concat());
}

#[test]
fn crashes_problems_and_broken_rules_exit_1_and_warnings_do_not() {
    let orders = json!({
        "Throw": { "do": [{ "error": "no such tea" }] },
        "Panic": { "do": [{ "panic": "out of tea" }] },
        "Call": { "do": [{ "http": "https://tea.example/" }] },
        "Shape": { "raw": "[]" },
        "Ask": saying("Tea?"),
        "Fine": saying("Tea."),
    });
    let folder = probe_folder(orders, json!({}));
    let after =
        |intent: &str| simulate(&folder, &probe(), &["/intent Fine", &format!("/intent {intent}"), "/intent Fine"]);
    assert!(
        after("Throw")
            .fails(&["turn 2: the skill failed: no such tea", "at act (probe)"])
            .stdout
            .contains("(failed)\n")
    );
    assert_eq!(after("Panic").fails(&["out of tea"]).stdout.matches("Alexa > Tea.").count(), 2);
    after("Call").fails(&["https://tea.example/", "hint:"]);
    after("Shape").fails(&["[response-shape]"]);
    after("Ask").exits(0, &["warning: turn 2:", "[question-mark]"]);
    let failed = &json_lines(simulate(&folder, &probe(), &["/intent Throw", "--output", "result"]).fails(&[]))[0];
    assert_eq!(
        (&failed["status"], &failed["result"]["error"]["message"]),
        (&json!("FAILED"), &json!("turn 1: the skill failed: no such tea"))
    );
}

#[test]
fn words_that_match_nothing_exit_1() {
    simulate(&quiz_folder(""), &quiz(), &["open the pod bay doors"]).fails(&["turn 1:", "open the pod bay doors"]);
}

#[test]
fn mistakes_exit_2_before_anything_is_said() {
    let mistakes = [
        ("/wiat 1d", "did you mean `/wait`?"),
        ("/wait", "`/wait` needs an argument"),
        ("/wait 5", "has no unit"),
        ("/player finish", "did you mean `finished`?"),
        ("/intent A level", "`level` names no slot"),
        ("/intent A level='x", "a quote is not closed"),
        ("/request A [1]", "not a JSON object"),
        ("/state table", "did you mean `tables`?"),
        ("/save notes.txt", "ends in `.yaml`"),
        ("/quit now", "takes no argument"),
        (" ", "this phrase is empty"),
    ];
    let folder = quiz_folder("");
    for (line, message) in mistakes {
        simulate(&folder, &quiz(), &[OPEN, line]).exits(2, &[message]).lacks(&[WELCOME]);
    }
    simulate(&Folder::new(&[]), &probe(), &["hello"]).exits(2, &["words need an interaction model", "--model"]);
    simulate(&folder, "missing.wasm", &[OPEN]).exits(3, &["missing.wasm"]);
    let piped = |input: &str| Run::with_input(&mut folder.command(&["simulate", &quiz()]), input);
    piped("\n").exits(2, &["there is nothing to say"]);
    piped(&"a".repeat((1 << 20) + 1)).exits(2, &["longer than the limit of 1 MiB"]);
}

#[test]
fn text_from_the_skill_stays_text_and_the_token_stays_hidden() {
    let hostile = "a\u{1b}[2J\u{9b}\u{202e} ##[error] secret-token-1";
    let mut orders = saying(hostile);
    (orders["do"], orders["attributes"]) = (json!([{ "log": hostile }]), json!({ "note": hostile }));
    orders["reply"]["shouldEndSession"] = false.into();
    let given = json!({ "user": { "accessToken": "secret-token-1" }, "habits": { "lenientRules": true } });
    let folder = probe_folder(json!({ "LaunchRequest": orders }), given);
    for detail in ["speech", "request", "response", "result"] {
        let run = simulate(&folder, &probe(), &["/launch", "/state", "--output", detail, "--color", "always"]);
        run.exits(0, &["<hidden>"]).lacks(&["\u{1b}[2J", "\u{9b}", "\u{202e}", "##[", "secret-token-1"]);
    }
    let response = &json_lines(&simulate(&folder, &probe(), &["/launch", "--output", "response"]))[0];
    assert_eq!(response["sessionAttributes"]["note"], hostile.replace("secret-token-1", "<hidden>"));
}
