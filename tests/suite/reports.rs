//! What a run prints and writes.

use std::process::{Command, Stdio};

use crate::support::{Folder, Run, node, probe, repo, sandbox};

const FAILING: &str = r#"given:
  persistence: { table: Scores }
  env:
    LaunchRequest: '{"reply":{"outputSpeech":{"type":"PlainText","text":"What is 2 plus 2?"},"reprompt":{"outputSpeech":{"type":"PlainText","text":"Well?"}},"shouldEndSession":false}}'
    AnswerIntent: '{"do":[{"dynamodb":["PutItem",{"TableName":"Scores","Item":{"id":{"S":"me"}}}]},{"log":"score is now 1"}],"reply":{"outputSpeech":{"type":"PlainText","text":"Right! You have 1 points."}}}'
cases:
  - name: a right answer scores
    turns:
      - request: LaunchRequest
      - intent: AnswerIntent
        slots: { n: 4 }
        says: Right! You have 1 point.
  - { name: fine, turns: [{ request: LaunchRequest }] }
  - { name: later, skip: not built, turns: [{ request: LaunchRequest }] }
"#;

fn with_probe(cases: &str) -> Folder {
    let folder = Folder::new(&[("cases/quiz.yaml", cases)]);
    std::fs::copy(probe(), folder.path("skill.wasm")).unwrap();
    folder
}

#[test]
fn a_failure_tells_all_that_is_needed_to_fix_it() {
    let run = with_probe(FAILING).test("skill.wasm", &["cases"]);
    let expected = r#"FAIL cases/quiz.yaml › a right answer scores [en-US]
error: turn 2: speech differs
  --> cases/quiz.yaml:12:15
   |
12 |         says: Right! You have 1 point.
   |               ^^^^^^^^^^^^^^^^^^^^^^^^
   - Right! You have 1 point.
   + Right! You have 1 points.

   1  LaunchRequest       What is 2 plus 2?
   2  AnswerIntent n=4    Right! You have 1 points.
        dynamodb  PutItem Scores {id: "me"}
        stdout    score is now 1

rerun: skill-sandbox test skill.wasm cases/quiz.yaml --filter 'a right answer scores'

PASS cases/quiz.yaml › fine [en-US]
SKIP cases/quiz.yaml › later [en-US]: not built
1 passed, 1 failed, 1 skipped"#;
    assert_eq!(run.fails(&[]).stdout.rsplit_once(" in ").unwrap().0, expected);
}

#[test]
fn the_json_report_holds_verdicts_and_transcripts() {
    let folder = with_probe(FAILING);
    folder.test("skill.wasm", &["cases", "--json", "out/report.json"]).fails(&[]);
    let report = folder.json("out/report.json");
    assert_eq!(
        report["summary"],
        serde_json::json!({ "passed": 1, "failed": 1, "skipped": 1, "notRun": 0, "warnings": 0 })
    );
    let (mismatch, turn) = (&report["cases"][0]["mismatches"][0], &report["cases"][0]["turns"][1]);
    assert_eq!((&mismatch["line"], &mismatch["actual"]), (&12.into(), &"Right! You have 1 points.".into()));
    assert_eq!(turn["exchanges"][0]["request"]["request"]["intent"]["slots"]["n"]["value"], "4");
    assert_eq!(
        (&turn["effects"][0]["operation"], &turn["effects"][1]["text"]),
        (&"PutItem".into(), &"score is now 1".into())
    );
}

#[test]
fn the_junit_report_shows_the_same_caret() {
    let folder = with_probe(FAILING);
    folder.test("skill.wasm", &["cases", "--junit", "junit.xml", "--color", "always"]).fails(&["\x1b["]);
    let text = folder.read("junit.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let find = |name| xml.descendants().find(|node| node.has_tag_name(name)).unwrap();
    assert_eq!(["tests", "failures"].map(|name| find("testsuites").attribute(name)), [Some("3"), Some("1")]);
    assert_eq!(find("testcase").attribute("name"), Some("a right answer scores [en-US]"));
    assert_eq!(find("failure").attribute("message"), Some("turn 2: speech differs"));
    assert!(find("failure").text().unwrap().contains("^^^^^^^^^^^^^^^^^^^^^^^^\n   - Right! You have 1 point."));
    assert_eq!(find("skipped").attribute("message"), Some("not built"));
}

#[test]
fn text_from_a_skill_or_a_case_stays_text() {
    let hostile = r#"\e[2J\e]0;x\a\0]]><b>\u202E\n::error::x ##[error]x"#;
    let folder = with_probe(&format!(
        r#"cases:
  - name: "-it's $(touch a) `touch b` \e[2J"
    turns:
      - intent: Go
        envelope: {{ probe: {{ do: [{{ log: "{hostile}" }}], reply: {{ outputSpeech: {{ type: PlainText, text: "{hostile}" }} }} }} }}
        says: Other
        check: 'throw new Error(speech + "\n::error::x")'
  - {{ name: other, turns: [{{ intent: Go }}] }}"#
    ));
    let run = folder.test("skill.wasm", &["cases", "--junit", "junit.xml", "--json", "report.json"]);
    run.fails(&["\\u{1b}[2J"]).lacks(&["\x1b", "\x07", "\0", "\u{202e}", "##["]);
    assert!(!run.stdout.lines().any(|line| line.trim_start().starts_with("::")), "{}", run.stdout);
    assert!(
        roxmltree::Document::parse(&folder.read("junit.xml"))
            .unwrap()
            .descendants()
            .all(|node| !node.has_tag_name("b"))
    );
    assert!(folder.json("report.json")["cases"][0]["turns"][0]["speech"].as_str().unwrap().starts_with("\x1b[2J"));

    let rerun = run.stdout.lines().find_map(|line| line.strip_prefix("rerun: skill-sandbox ")).unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("\"$0\" {rerun}")])
        .arg(sandbox().get_program())
        .env("SKILL_SANDBOX_CACHE", folder.path("cache"));
    Run::of(shell.current_dir(folder.path(""))).fails(&["0 passed, 1 failed"]);
    assert!(!folder.path("a").exists() && !folder.path("b").exists());
}

#[test]
fn access_tokens_stay_out_of_reports() {
    let folder = with_probe(
        "{ given: { user: { accessToken: Atza|secret/token } }, turns: [{ intent: Go, sent: { session: { user: { id: 1 } } }, \
           envelope: { probe: { do: [{ log: Atza|secret/token }, { http: 'https://a.example/?t=Atza%7Csecret%2Ftoken' }] } } }] }",
    );
    folder
        .test("skill.wasm", &["cases", "--junit", "junit.xml", "--json", "report.json"])
        .fails(&["<hidden>"])
        .lacks(&["secret"]);
    assert!(!folder.read("junit.xml").contains("secret") && !folder.read("report.json").contains("secret"));
}

#[test]
fn output_that_cannot_be_written_is_no_success() {
    let folder = with_probe("turns: [{ intent: Go }]");
    folder
        .test("skill.wasm", &["cases", "--json", "/dev/full"])
        .exits(2, &["cannot write `/dev/full`"])
        .lacks(&["1 passed"]);
    folder.test("skill.wasm", &["cases", "--junit", "cases"]).exits(2, &["cannot write `cases`"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(folder.command(&["test", "skill.wasm", "cases"]).stdout(writer)).exits(2, &[]).lacks(&["panicked"]);
}

#[test]
fn a_killed_run_leaves_the_earlier_report_whole() {
    let slow = "  - turns: [{ intent: Go, envelope: { probe: { do: [{ loop: 1 }] } } }]\n";
    let folder = with_probe(&format!("given: {{ limits: {{ time: 200ms }} }}\ncases:\n{}", slow.repeat(200)));
    let earlier = r#"{"report":"skill-sandbox","version":1,"cases":[]}"#;
    folder.write("out/report.json", earlier);
    let mut child = folder
        .command(&["test", "skill.wasm", "cases", "--json", "out/report.json"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 4]).unwrap();
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(folder.read("out/report.json"), earlier);
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

#[test]
fn a_terminal_gets_a_progress_bar_in_place_of_a_line_for_each_case() {
    let folder = with_probe(FAILING);
    let mut terminal = Command::new("python3");
    terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(sandbox().get_program()).args([
        "test",
        "skill.wasm",
        "cases",
    ]);
    terminal.env("TERM", "xterm").env_remove("NO_COLOR").env("SKILL_SANDBOX_CACHE", folder.path("cache"));
    Run::of(terminal.current_dir(folder.path("")))
        .exits(0, &["1/3", "FAIL", "\x1b[", "1 passed, 1 failed"])
        .lacks(&["PASS"]);
}

#[test]
fn the_schema_accepts_the_examples_and_refuses_a_misspelt_key() {
    let folder = Folder::new(&[("bad.yaml", "cases: [{ turns: [{ intent: Go, sasy: Hi }] }]")]);
    folder.write("schema.json", &folder.run(&["schema"]).exits(0, &[]).stdout);
    let validate = |file| Run::of(node("tests/oracles/schema.mjs").arg(folder.path("schema.json")).arg(file));
    for file in [
        "cases/quiz.yaml",
        "cases/streak.yaml",
        "cases/steps/start.yaml",
        "cases/skill-sandbox.yaml",
        "http/cases/weather.yaml",
    ] {
        validate(repo("guest-examples").join(file)).exits(0, &[]);
    }
    validate(folder.path("bad.yaml")).exits(1, &["sasy"]);
}

#[test]
fn the_wit_and_completions_are_printed() {
    assert_eq!(Run::of(sandbox().arg("wit")).stdout, std::fs::read_to_string(repo("wit/skill.wit")).unwrap());
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Run::of(sandbox().args(["completions", shell])).exits(0, &["fail-fast"]);
    }
}
