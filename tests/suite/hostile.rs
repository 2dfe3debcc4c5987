//! Small files that stand for much, and odd ones that are valid all the same.

use serde_json::json;

use crate::support::{Folder, Run, probe, run_probe};

const GO: &str = "turns: [{ intent: Go }]";

fn list_capped(content: &str) -> Run {
    Run::of(&mut Folder::new(&[("a.yaml", content)]).capped(&["list", "a.yaml"]))
}

/// 64 bytes count as a value, so text reaches a limit sooner than a list does.
fn megabyte() -> String {
    "x".repeat(1 << 20)
}

#[test]
fn what_a_file_multiplies_counts_against_the_limits() {
    let (text, rows) = (megabyte(), "{ a: 1 }, ".repeat(5000));
    let fork = "{ branches: [{ turns: [{ intent: A }] }, { turns: [{ intent: B }] }] }, ";
    let columns = String::from_iter((0..1001).map(|n| format!("c{n}: 1, ")));
    let (expansion, uses) = ("past the limit of 10000000 turns", "'${a}', ".repeat(5000));
    for (content, message) in [
        (format!("examples: [{{ a: {text} }}]\nturns: [{{ intent: Go, says: [{uses}] }}]"), "limit of 1000000 values"),
        (format!("examples: [{rows}]\nturns: [{{ intent: Go, says: {text} }}]"), expansion),
        (format!("examples: [{rows}]\ngiven: {{ skillId: {text} }}\n{GO}"), expansion),
        (
            format!(
                "given: {{ env: {{ A: {text} }} }}\ncases: [{{ examples: [{rows}], given: {{ env: {{}} }}, {GO} }}]"
            ),
            expansion,
        ),
        (format!("name: {text}\nturns: [{}]", fork.repeat(12)), expansion),
        (format!("examples: [{{ {columns} }}]\n{GO}"), "more columns than the limit"),
        (
            "examples: [{ n: 100000 }]\nturns: [{ intent: A, repeat: '${n}' }, { intent: B }]".into(),
            "limit of 100000 turns",
        ),
        (
            format!("turns: [{{ intent: A, slots: {{ a: {{ value: [{}], resolves: [a] }} }} }}]", "a, ".repeat(21)),
            "limit of 20",
        ),
        (format!("turns: [{{ intent: A, paths: {{ '${}': 1 }} }}]", "..*".repeat(8)), "than the limit"),
    ] {
        list_capped(&content).exits(2, &[message]);
    }
}

#[test]
fn captures_stubs_and_dollar_signs_cost_no_more_than_their_size() {
    let captures = String::from_iter((0..4000).map(|n| format!("v{n}: $.a, ")));
    let own_stub = format!("  - {{ given: {{ http: [{{ url: '*' }}] }}, {GO} }}\n");
    for content in [
        format!("turns:\n  - {{ intent: Go, capture: {{ {captures} }} }}\n{}", "  - intent: ${v1}\n".repeat(10_000)),
        format!("given: {{ http: [{{ url: '*', body: {} }}] }}\ncases:\n{}", megabyte(), own_stub.repeat(2500)),
        format!("turns: [{{ intent: Go, says: '{}' }}]", "${".repeat(300_000)),
    ] {
        list_capped(&content).exits(0, &["a.yaml"]);
    }
}

#[test]
fn a_captured_value_counts_against_the_limit_too() {
    let orders = json!({ "probe": { "attributes": { "a": "x".repeat(100_000) } } });
    let first = format!("{{ intent: Go, envelope: {orders}, capture: {{ a: $.sessionAttributes.a }} }}");
    run_probe(&format!("turns: [{first}, {{ intent: Go, says: [{}] }}]", "'${a}', ".repeat(1000)))
        .fails(&["limit of 1000000 values"]);
}

#[test]
fn speech_too_long_to_check_fails_even_where_its_length_is_allowed() {
    let attributes = String::from_iter((0..10_000).map(|n| format!(" a{n}='1'")));
    let speech = json!({ "type": "SSML", "ssml": format!("<speak><p{attributes}/></speak>") });
    let turn = json!({ "intent": "Go", "envelope": { "probe": { "reply": { "outputSpeech": speech } } } });
    run_probe(&json!({ "given": { "rules": { "speech-length": "off" } }, "turns": [turn] }).to_string())
        .fails(&["limit of 64000 characters for checking SSML"]);
}

#[test]
fn a_json_key_may_be_longer_than_yaml_allows() {
    let key = "word ".repeat(400);
    let turn = json!({ "intent": "Go", "withSessionAttributes": { &key: 1 }, "hasAttributes": { &key: 1 } });
    Folder::new(&[("a.json", &json!({ "turns": [turn] }).to_string())]).test(&probe(), &["a.json"]).passes(1);
}

#[test]
fn a_numbered_namesake_never_takes_the_name_of_another_case() {
    let cases = String::from_iter(["a", "a", "a (2)", "a"].map(|name| format!("  - {{ name: {name}, {GO} }}\n")));
    let listed = list_capped(&format!("cases:\n{cases}")).stdout;
    let expected = ["a", "a (3)", "a (2)", "a (4)"].map(|name| format!("a.yaml › {name} [en-US]"));
    assert_eq!(Vec::from_iter(listed.lines()), expected);
}
