//! Snapshots, fault sweeps, coverage, annotations, the HTML report and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, Run, built, node, probe, repo};

const SNAPPED: &str = r#"given:
  persistence: { table: Scores }
  user: { accessToken: a-secret-token }
  env:
    Go: '{"do":[{"dynamodb":["PutItem",{"TableName":"Scores","Item":{"id":{"S":"me"},"best":{"N":"7"},"t":{"S":"a-secret-token"}}}]}],"reply":{"outputSpeech":{"type":"PlainText","text":"007"}}}'
cases:
  - { name: one, turns: [{ request: LaunchRequest }, { intent: Go, snapshot: true }] }
  - { name: two, turns: [{ intent: Go, snapshot: true }] }
"#;

#[test]
fn a_snapshot_is_compared_and_only_written_on_request() {
    let folder = Folder::new(&[("a.yaml", SNAPPED)]);
    let test = |flags: &[&str]| folder.test(&probe(), &[&["."], flags].concat());
    test(&[]).fails(&["turn 2: there is no snapshot of this turn", "--update-snapshots"]);
    assert!(!folder.path("a.snap.yaml").exists());
    test(&["--update-snapshots"]).passes(2);
    let written = folder.read("a.snap.yaml");
    assert!(
        written.contains("one [en-US]") && written.contains("best: 7") && !written.contains("a-secret-token"),
        "{written}"
    );
    test(&[]).passes(2);

    folder.write("a.yaml", SNAPPED.replace(r#""N":"7""#, r#""N":"8""#));
    test(&[]).fails(&["the snapshot differs", "0 passed, 2 failed"]).exits(1, &["best: 7\n   + ", "best: 8"]);
    assert_eq!(written, folder.read("a.snap.yaml"));
    test(&["--update-snapshots", "--filter", "two"]).passes(1);
    test(&[]).fails(&["PASS ./a.yaml › two", "FAIL ./a.yaml › one"]);

    folder.write("a.yaml", SNAPPED.replace("name: one", "name: renamed"));
    test(&["--update-snapshots"]).passes(2);
    assert!(!folder.read("a.snap.yaml").contains("one [en-US]"));
}

#[test]
fn a_snapshot_file_that_cannot_be_read_is_never_overwritten() {
    for (content, message) in
        [("<<<<<<< ours\nversion: 1", "cannot parse"), ("version: 2\nsnapshots: {}", "upgrade skill-sandbox")]
    {
        let folder = Folder::new(&[("a.yaml", SNAPPED), ("a.snap.yaml", content)]);
        folder.test(&probe(), &["a.yaml", "--update-snapshots"]).exits(2, &["a.snap.yaml:", message]);
        assert_eq!(folder.read("a.snap.yaml"), content);
    }
}

#[test]
fn snapshots_of_version_1_are_read() {
    let stored = "version: 1\nsnapshots:\n  a [en-US]:\n    turn 1:\n      response: { response: {}, sessionAttributes: {}, version: '1.0' }\n";
    Folder::new(&[("a.yaml", "turns: [{ intent: Go, snapshot: true }]"), ("a.snap.yaml", stored)])
        .test(&probe(), &["a.yaml"])
        .passes(1);
}

#[test]
fn a_sweep_finds_crashes_and_lost_writes() {
    let quiz = Run::of(
        crate::support::sandbox()
            .args(["test", &built("guest-examples/rust"), "--sweep-faults"])
            .arg(repo("guest-examples/cases/streak.yaml")),
    );
    quiz.fails(&[
        "turn 1: when dynamodb GetItem fails, an error leaves the handler",
        "operation: PutItem, nth: 1, retries: true",
        "--sweep-faults",
    ]);

    let folder = Folder::new(&[("a.yaml", &SNAPPED.replace(", snapshot: true", ""))]);
    folder.test(&probe(), &["a.yaml"]).passes(2);
    folder
        .test(&probe(), &["a.yaml", "--sweep-faults"])
        .fails(&["turn 2: when dynamodb PutItem fails, the skill answers as usual", "(fault: error)"]);
}

#[test]
fn a_sweep_passes_a_skill_that_copes() {
    let mut command = crate::support::sandbox();
    Run::of(
        command.args(["test", &built("guest-examples/http"), "--sweep-faults"]).arg(repo("guest-examples/http/cases")),
    )
    .passes(3);
}

fn quiz_cases(turns: &str) -> Folder {
    let (strings, models) = (repo("guest-examples/strings.json"), repo("guest-examples/models"));
    let given = format!(
        "given: {{ i18n: '{}', model: '{}', persistence: {{ table: Scores }} }}",
        strings.display(),
        models.display()
    );
    Folder::new(&[("skill-sandbox.yaml", &given), ("a.yaml", turns)])
}

#[test]
fn coverage_lists_what_was_not_reached_and_can_enforce_a_minimum() {
    let folder =
        quiz_cases("turns: [{ request: LaunchRequest }, { user: start a tough game }, { intent: AnswerIntent }]");
    let test = |flags: &[&str]| folder.test(&built("guest-examples/rust"), &[&["a.yaml"], flags].concat());
    test(&["--coverage", "--json", "report.json"]).passes(1).exits(
        0,
        &[
            "2 of 9 intents (22%)",
            "1 of 2 slots (50%)\n  not reached: AnswerIntent.n\n",
            "1 of 2 locales (50%)\n  not reached: de-DE\n",
            "5 of 15 i18n keys",
        ],
    );
    assert_eq!(folder.json("report.json")["summary"]["coverage"][1]["missed"][0], "AnswerIntent.n");
    test(&["--min-coverage", "22"]).passes(1);
    test(&["--min-coverage", "34"]).fails(&["coverage is below the minimum of 34%: intents 22%, i18n keys 33%"]);
    Folder::new(&[("a.yaml", "turns: [{ intent: Go }]")])
        .test(&probe(), &["a.yaml", "--min-coverage", "1"])
        .exits(2, &["needs an interaction model"]);
}

#[test]
fn failures_and_mistakes_become_annotations_on_github() {
    let folder = Folder::new(&[
        (
            "c/a,b.yaml",
            "name: '50%: off'\nturns: [{ intent: Go, withSessionAttributes: { a: \"x\\n::stop\" }, hasAttributes: { a: { $regex: y } } }]",
        ),
        ("c/bad.yaml", "turns: [{ intnt: Go }]"),
    ]);
    let on_github = |file| {
        Run::of(
            folder
                .command(&["test", &probe(), file])
                .env("GITHUB_ACTIONS", "true")
                .env("GITHUB_WORKSPACE", folder.path(""))
                .current_dir(folder.path("c")),
        )
    };
    on_github("a,b.yaml").fails(&[
        "\n::error file=c/a%2Cb.yaml,line=2,col=86,title=50%25%3A off [en-US]::turn 1: `a` in",
        "actual: x%0A::stop\n",
    ]);
    on_github("bad.yaml").exits(2, &["::error file=c/bad.yaml,line=1,col=11,title=skill-sandbox::unknown key `intnt`"]);
}

#[test]
fn the_html_report_works_in_a_browser_with_ten_thousand_cases() {
    let rows = String::from_iter((0..10_000).map(|n| format!("{{ n: {n} }}, ")));
    let hostile = r#"</script><img src=x onerror="document.title='hacked'">"#;
    let reply = serde_json::json!({ "outputSpeech": { "type": "PlainText", "text": hostile }, "card": { "type": "Simple", "title": hostile, "content": "On the card" } });
    let probed = serde_json::json!({ "do": [{ "log": hostile }], "reply": reply });
    let folder = quiz_cases(&format!(
        "cases:
  - {{ name: 'many ${{n}}', examples: [{rows}], turns: [{{ request: LaunchRequest }}] }}
  - {{ name: {}, tags: odd, turns: [{{ request: LaunchRequest }}, {{ intent: StartIntent, envelope: {{ probe: {probed} }}, says: Hello }}] }}",
        serde_json::json!(hostile)
    ));
    folder.test(&probe(), &["a.yaml", "--html", "report.html"]).fails(&["10000 passed, 1 failed"]);
    Run::of(node("tests/oracles/browser.mjs").arg(folder.path("report.html")).arg(hostile)).exits(0, &["checked"]);
}

#[test]
fn watch_reruns_when_a_case_a_named_file_or_the_skill_changes() {
    let folder = Folder::new(&[
        ("cases/a.yaml", "turns: [{ include: ../step.yaml }]"),
        ("step.yaml", "turns: [{ request: LaunchRequest }]"),
    ]);
    std::fs::copy(probe(), folder.path("skill.wasm")).unwrap();
    let mut command = folder.command(&["test", "skill.wasm", "cases", "--watch", "--json", "cases/report.json"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let (sender, summaries) = std::sync::mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    std::thread::spawn(move || {
        lines.filter(|line| line.contains(" passed, ")).try_for_each(|line| sender.send(line[..18].to_owned()))
    });
    let next = || summaries.recv_timeout(std::time::Duration::from_secs(120)).unwrap_or_default();
    let mut seen = vec![next()];
    folder.write("step.yaml", "turns: [{ request: LaunchRequest, says: 'Which city?' }]");
    seen.push(next());
    std::fs::copy(built("guest-examples/http"), folder.path("skill.wasm")).unwrap();
    seen.push(next());
    folder.write("cases/b.yaml", "turns: [{ request: LaunchRequest }]");
    seen.push(next());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen, ["1 passed, 0 failed", "0 passed, 1 failed", "1 passed, 0 failed", "2 passed, 0 failed"]);
}
