use serde_json::json;

use super::{OPEN, WELCOME, probe_folder, quiz, quiz_folder, saying, simulate};
use crate::support::probe;

#[test]
fn a_saved_conversation_passes_and_fails_once_the_skill_says_something_else() {
    let folder = quiz_folder("locales: [en-US, de-DE]");
    let lines =
        [OPEN, "yes", "/intent AnswerIntent n=007", "/silence", "/wait 1d 2h", OPEN, "no", "/save cases/game.yaml"];
    simulate(&folder, &quiz(), &lines).exits(0, &["saved `cases/game.yaml`; it passes"]);
    let saved = folder.read("cases/game.yaml");
    assert!(saved.starts_with("given:\n  locale: en-US\ncases:") && saved.contains(WELCOME), "{saved}");
    folder.test(&quiz(), &["cases"]).passes(1);
    assert_eq!(std::fs::read_dir(folder.path("cases")).unwrap().count(), 1);
    folder.write("strings.json", folder.read("strings.json").replace("Goodbye.", "Bye."));
    folder.test(&quiz(), &["cases"]).fails(&["turn 7: speech differs"]);
}

#[test]
fn flags_and_settings_from_elsewhere_are_carried() {
    let folder = quiz_folder("");
    std::fs::remove_file(folder.path("skill-sandbox.yaml")).unwrap();
    let given =
        "given:\n  locales: [en-US]\n  i18n: { resources: ../strings.json }\n  persistence: { table: Scores }\n";
    folder.write("conf/own.yaml", format!("{given}  env: {{ PIN: 007 }}\n"));
    let flags = [
        "--config",
        "conf/own.yaml",
        "--model",
        "models",
        "--seed",
        "9",
        "--now",
        "2030-01-01T00:00:00Z",
        "--locale",
        "de-DE",
    ];
    simulate(&folder, &quiz(), &[&["/launch", "ja", "/save a/b/c.yaml"], &flags[..]].concat()).exits(0, &["it passes"]);
    let saved = folder.read("a/b/c.yaml").replace('"', "'");
    for setting in [
        "resources: ../../strings.json",
        "model: ../../models",
        "seed: 9",
        "2030-01-01T00:00:00Z",
        "locale: de-DE",
        "PIN: 007",
    ] {
        assert!(saved.contains(setting), "`{setting}` is not in:\n{saved}");
    }
    folder.test(&quiz(), &["a/b/c.yaml"]).passes(1);
}

#[test]
fn settings_at_the_destination_that_change_the_outcome_stop_the_save() {
    let folder = quiz_folder("");
    folder.write("strict/skill-sandbox.yaml", "given:\n  dynamodb: { Scores: { partitionKey: id, items: [{ id: amzn1.ask.account.TEST, attributes: { best: 3 } }] } }");
    simulate(&folder, &quiz(), &[OPEN, "/save strict/a.yaml"])
        .exits(2, &["cannot save `strict/a.yaml`", "turn 1: speech differs"]);
    assert_eq!(std::fs::read_dir(folder.path("strict")).unwrap().count(), 1);
}

#[test]
fn nothing_is_overwritten_unasked() {
    let folder = quiz_folder("");
    folder.write("mine.yaml", "# mine");
    simulate(&folder, &quiz(), &[OPEN, "/save mine.yaml"]).exits(2, &["it exists", "--force"]);
    simulate(&folder, &quiz(), &["/save mine.yaml --force"]).exits(2, &["nothing has been said yet"]);
    assert_eq!(folder.read("mine.yaml"), "# mine");
    simulate(&folder, &quiz(), &[OPEN, "/save mine.yaml --force"]).exits(0, &[]);
    folder.test(&quiz(), &["mine.yaml"]).passes(1);
}

#[test]
fn speech_that_looks_like_syntax_survives() {
    let texts =
        ["You are #1: ${x}", "no", "1.50", "a <b> c", "R&amp;D & co", "$regex", "- 'x\" \\", "日本語\u{85}です"];
    let ssml =
        |inner| json!({ "reply": { "outputSpeech": { "type": "SSML", "ssml": format!("<speak>{inner}</speak>") } } });
    let mut orders = json!({ "Clip": ssml("<break time='1s'/>"), "Escaped": ssml("&lt;b&gt; &amp;amp;") });
    let mut lines = vec![
        "/intent Escaped".to_owned(),
        "/intent Clip note='${y} #2' list=a list=b".to_owned(),
        r#"/request Messaging.MessageReceived {"message": {"a": "${z}"}}"#.to_owned(),
    ];
    for (number, text) in texts.into_iter().enumerate() {
        orders[format!("Say{number}")] = saying(text);
        lines.push(format!("/intent Say{number}"));
    }
    let folder = probe_folder(orders, json!({}));
    lines.push("/save odd.yaml".into());
    simulate(&folder, &probe(), &Vec::from_iter(lines.iter().map(String::as_str))).exits(0, &["it passes"]);
    assert_eq!(folder.read("odd.yaml").matches("says:").count(), texts.len() + 2);
    folder.test(&probe(), &["odd.yaml"]).passes(1);
}

#[test]
fn a_failure_is_saved_as_a_case_that_repeats_it_and_a_slip_is_left_out() {
    let folder = probe_folder(json!({ "Throw": { "do": [{ "error": "no tea" }] } }), json!({}));
    simulate(&folder, &probe(), &["/launch", "/intent Throw", "/save bug.yaml"]).fails(&["it fails at turn 2"]);
    folder.test(&probe(), &["bug.yaml"]).fails(&["turn 2: the skill failed: no tea"]);
    let folder = quiz_folder("");
    simulate(&folder, &quiz(), &["open the pod bay doors", OPEN, "/save a.yaml"]).fails(&["it passes"]);
    assert!(!folder.read("a.yaml").contains("pod bay"));
}
