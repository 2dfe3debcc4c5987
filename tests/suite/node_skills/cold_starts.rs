//! A slow top level is replayed where it can be, and no case can tell.

use serde_json::Value;

use super::{speaking, test_both_ways};
use crate::support::Folder;

/// Long enough that the second case records it, and large enough to grow the memory.
const SLOW: &str = "const squares = Array.from({ length: 400_000 }, (_, n) => n * n);";

fn skill(top_level: &str, expression: &str) -> Folder {
    Folder::new(&[("skill/index.js", &format!("{SLOW}\n{top_level}\nexports.handler = {};", speaking(expression)))])
}

/// Four rounds of these cases, each a `given` and the keys of one turn.
fn write_cases(folder: &Folder, cases: &[(&str, &str)]) {
    let case = |(given, keys): &(&str, &str)| {
        format!("- {{ name: a, given: {given}, turns: [{{ request: LaunchRequest, {keys} }}] }}\n")
    };
    folder.write("cases.yaml", format!("cases:\n{}", String::from_iter(cases.iter().map(case)).repeat(4)));
}

#[test]
fn each_case_gets_the_top_level_of_its_own_environment_and_nothing_of_another_case() {
    let top_level = "const word = process.env.WORD, hour = new Date(2030, 0, 1).getUTCHours(); let count = 0;";
    let folder = skill(top_level, "`${word} ${hour} ${++count} ${squares.pop()}`");
    let cases = [
        ("{ env: { WORD: one } }", "says: one 0 1 159999200001"),
        ("{ env: { WORD: two } }", "says: two 0 1 159999200001"),
        ("{ env: { WORD: two, TZ: Asia/Tokyo } }", "says: two 15 1 159999200001"),
    ];
    write_cases(&folder, &cases);
    folder.test("skill", &["cases.yaml", "--jobs", "1"]).passes(12);
}

#[test]
fn a_top_level_that_uses_more_than_its_environment_runs_in_each_case() {
    let stub = |body| format!("{{ http: [{{ url: 'https://a.example/', body: {body} }}] }}");
    let (one, two) = (stub("one"), stub("two"));
    let rows = [
        (
            "new Date().getFullYear() + ''",
            "{ now: 2031-01-01T00:00:00Z }",
            "{ now: 2032-01-01T00:00:00Z }",
            "2031",
            "2032",
        ),
        ("require('skill-sandbox:skill/clock').timeZone()", "{ timeZone: Asia/Tokyo }", "{}", "Asia/Tokyo", "UTC"),
        ("fetch('https://a.example/').then((answer) => answer.text())", &one, &two, "one", "two"),
    ];
    for (expression, first, second, says_first, says_second) in rows {
        let folder = skill(&format!("const found = {expression};"), "await found");
        write_cases(&folder, &[(first, &format!("says: {says_first}")), (second, &format!("says: {says_second}"))]);
        folder.test("skill", &["cases.yaml", "--jobs", "1"]).passes(8);
    }

    let folder = skill("console.log('loading');", "'a'");
    write_cases(&folder, &[("{}", "logs: loading")]);
    folder.test("skill", &["cases.yaml", "--jobs", "1"]).passes(4);
}

#[test]
fn a_replayed_start_leaves_the_log_the_clock_and_the_random_numbers_as_a_run_does() {
    let top_level = "console.log('at', Date.now()); const id = crypto.randomUUID(), drawn = Math.random();";
    let folder = skill(
        top_level,
        "[id, drawn, crypto.randomUUID(), Math.random(), require('crypto').randomBytes(4).toString('hex')].join()",
    );
    let givens = ["{ seed: 1 }", "{ seed: 1 }", "{ seed: 2 }", "{ seed: 1, now: 2031-01-01T00:00:00Z }"];
    write_cases(&folder, &givens.map(|given| (given, "logs: { $contains: at }")));
    test_both_ways(&folder, "skill").passes(16);
}

#[test]
fn a_top_level_draws_random_numbers_from_each_cases_seed() {
    let folder = skill("const drawn = Math.random();", "String(drawn)");
    write_cases(&folder, &[("{ seed: 1 }", "saysLike: '0.'"), ("{ seed: 2 }", "saysLike: '0.'")]);
    folder.test("skill", &["cases.yaml", "--jobs", "1", "--json", "report.json"]).passes(8);
    let report = folder.json("report.json");
    let drawn: Vec<&Value> = serde_json_path::JsonPath::parse("$..outputSpeech.text").unwrap().query(&report).all();
    assert_ne!(drawn[0], drawn[1]);
    assert_eq!(drawn, drawn[..2].repeat(4));
}

#[test]
fn a_top_level_that_other_cases_replay_still_meets_a_lower_memory_limit() {
    let folder = skill("const room = new Uint8Array(40 << 20);", "'a'");
    write_cases(&folder, &[("{}", "says: a"), ("{}", "says: a"), ("{ limits: { memory: 32MiB } }", "says: a")]);
    folder.test("skill", &["cases.yaml", "--jobs", "1"]).fails(&["memory limit of 32 MiB", "8 passed, 4 failed"]);
}

#[test]
fn the_top_levels_promises_settle_before_the_first_request() {
    let folder = skill("let state = 'waiting'; (async () => { await null; state = 'ready'; })();", "state");
    write_cases(&folder, &[("{}", "says: ready")]);
    folder.test("skill", &["cases.yaml"]).passes(4);
}
