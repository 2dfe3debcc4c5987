//! The mocks as a skill meets them.

use std::time::{Duration, Instant};

use crate::support::{Folder, probe, run_probe};

fn act(given: &str, actions: &str, expectations: &str) -> crate::support::Run {
    run_probe(&format!(
        "given: {given}\nturns: [{{ intent: Go, envelope: {{ probe: {{ do: [{actions}] }} }}, {expectations} }}]"
    ))
}

#[test]
fn each_case_gets_fresh_tables_and_a_fresh_instance() {
    run_probe(
        "
given:
  dynamodb: { Log: { items: [{ id: a, n: 1 }] } }
x-add: &add
  intent: Go
  envelope:
    probe:
      do:
        - requests: 1
        - dynamodb:
            - UpdateItem
            - { TableName: Log, Key: { id: { S: a } }, UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': { N: '1' } } }
cases:
  - examples: [{ run: 1 }, { run: 2 }, { run: 3 }]
    turns:
      - { <<: *add, hasItems: { Log: [{ n: 2 }] }, paths: { '$.sessionAttributes.results[0]': 1 } }
      - { <<: *add, hasItems: { Log: [{ n: 3 }] }, paths: { '$.sessionAttributes.results[0]': 2 } }",
    )
    .passes(3);
}

#[test]
fn an_index_of_a_declared_table_can_be_queried() {
    act(
        "{ dynamodb: { Games: { partitionKey: user, sortKey: at, indexes: { Top: { partitionKey: level, sortKey: score } }, \
           items: [{ user: a, at: 1, level: x, score: 9 }, { user: b, at: 2, level: x, score: 10 }] } } }",
        "{ dynamodb: [Query, { TableName: Games, IndexName: Top, ScanIndexForward: false, KeyConditionExpression: '#l = :x', \
           ExpressionAttributeNames: { '#l': level }, ExpressionAttributeValues: { ':x': { S: x } } }] }",
        "paths: { '$..user.S': [b, a] }",
    )
    .passes(1);
}

#[test]
fn an_undeclared_table_says_what_to_declare() {
    let expectation = "hasAttributes: { results: [{ __type: { $contains: ResourceNotFoundException }, message: { $contains: given.dynamodb } }] }";
    act("{}", "{ dynamodb: [Scan, { TableName: Scores }] }", expectation)
        .exits(0, &["the table `Scores`, which is not declared", "persistence: { table: Scores }"]);
}

#[test]
fn dynamodb_answers_over_http_too() {
    act(
        "{ dynamodb: { Log: { items: [{ id: a }] } } }",
        "{ http: { method: POST, url: 'https://dynamodb.eu-west-1.amazonaws.com/', headers: { X-Amz-Target: DynamoDB_20120810.Scan }, body: { TableName: Log } } }",
        "hasAttributes: { results: [{ status: 200, body: { $contains: '\"Count\":1' } }] }, calls: [{ service: dynamodb, operation: Scan }]",
    )
    .passes(1);
}

#[test]
fn an_index_holds_only_its_projection_and_an_arn_has_a_real_region() {
    let index = "{ ByTeam: { partitionKey: team, projection: [best] } }";
    act(
        &format!("{{ dynamodb: {{ Log: {{ indexes: {index}, items: [{{ id: a, team: red, best: 1, note: x }}] }} }} }}"),
        "{ dynamodb: [Scan, { TableName: Log, IndexName: ByTeam }] }, { dynamodb: [DescribeTable, { TableName: Log }] }",
        "hasAttributes: { results: [{ Items: [{ best: { N: '1' }, note: { $exists: false } }] }, \
                                    { Table: { TableArn: { $contains: ':us-east-1:' } } }] }",
    )
    .passes(1);
}

#[test]
fn a_call_for_dynamodb_to_another_host_fails_the_case() {
    act(
        "{ dynamodb: { Log: { items: [{ id: a }] } } }",
        "{ http: { method: POST, url: 'http://localhost:8000/', headers: { X-Amz-Target: DynamoDB_20120810.Scan }, body: { TableName: Log } } }",
        "shouldEndSession: true",
    )
    .fails(&["nothing answers POST http://localhost:8000/", "remove the client's `endpoint`"]);
}

#[test]
fn one_clock_serves_the_import_wasi_and_the_timestamp() {
    let started = Instant::now();
    run_probe(
        "
given: { now: '2026-07-01T00:00:00+02:00', timeZone: Europe/Berlin, limits: { time: 2h } }
turns:
  - intent: Go
    envelope: { probe: { do: [{ now: 1 }, { sleep: 1800000 }, { wasiSleep: 1800000 }, { now: 1 }, { zone: 1 }] } }
    sent: { request: { timestamp: '2026-06-30T22:00:00Z' } }
    hasAttributes: { results: [[1782856800000, 1782856800000], null, null, [1782860400000, 1782860400000], [Europe/Berlin, 7200]] }
  - intent: Go
    sent: { request: { timestamp: '2026-06-30T23:00:00Z' } }
    check: Date.now() === 1782860400000 && new Date().getHours() === 23",
    )
    .passes(1);
    assert!(started.elapsed() < Duration::from_secs(1800), "the sleeps took real time");
}

#[test]
fn spinning_on_the_clock_ends_as_it_would_on_lambda() {
    act("{}", "{ spin: 100 }", "check: Date.now() >= Date.parse(request.request.timestamp) + 100").passes(1);
}

#[test]
fn random_numbers_follow_the_seed() {
    let folder = Folder::new(&[(
        "a.yaml",
        "turns: [{ intent: Go, envelope: { probe: { do: [{ random: 1 }] } }, capture: { r: { $js: Math.random() } } }, { intent: Go, slots: { r: '${r}' } }]",
    )]);
    let drawn = |seed| {
        folder.test(&probe(), &["a.yaml", "--seed", seed, "--json", "out.json"]).passes(1);
        let turns = folder.json("out.json")["cases"][0]["turns"].take();
        [turns[0]["exchanges"][0]["response"]["sessionAttributes"].clone(), turns[1]["input"].clone()]
    };
    let (first, again, other) = (drawn("1"), drawn("1"), drawn("2"));
    assert_eq!(first, again);
    assert!(first[0] != other[0] && first[1] != other[1]);
}

#[test]
fn the_skill_and_the_case_share_translations() {
    let given =
        "{ locale: de-DE, i18n: { fallback: en, resources: { de: { HI: 'Hallo {{name}}' }, en: { ANY: [a, b] } } } }";
    let expectation = "hasAttributes: { results: [{ $t: HI, name: Welt }, { $t: ANY }, [a, b], false] }, check: \"t('HI', { name: 1 }) === 'Hallo 1'\"";
    act(
        given,
        "{ translate: [HI, { name: Welt }] }, { translate: [ANY] }, { resource: ANY }, { exists: HO }",
        expectation,
    )
    .passes(1);
    act(given, "{ translate: [HO] }", "saysNothing: true").fails(&["missing translation `HO` for `de-DE`"]);
    act("{}", "{ translate: [HO] }", "saysNothing: true")
        .fails(&["missing translation `HO` for `en-US`", "given.i18n"]);
}

#[test]
fn resources_load_from_each_usual_layout() {
    let case =
        |path: &str| format!("  - given: {{ i18n: {path} }}\n    turns: [{{ intent: Go, check: t('A') === 'ä😀' }}]\n");
    let cases = format!(
        "cases:\n{}",
        ["one.json", "one.yaml", "flat", "nested", "strings.js", "strings.mjs"].map(case).concat()
    );
    let folder = Folder::new(&[
        ("cases.yaml", &cases),
        ("one.json", "{\n\t\"en\": {\"translation\": {\"A\": \"\\u00e4\\ud83d\\ude00\"}}\n}"),
        ("one.yaml", "en-US: { translation: { A: ä😀 } }"),
        ("flat/en.json", r#"{"A": "ä😀"}"#),
        ("nested/en/translation.json", r#"{"A": "ä😀"}"#),
        ("strings.js", "module.exports = { en: { translation: { A: 'ä' + '😀' } } };"),
        ("strings.mjs", "export default { en: { translation: { A: 'ä😀' } } };"),
    ]);
    folder.test(&probe(), &["."]).passes(6);
}

#[test]
fn stubs_answer_in_order_and_take_virtual_time() {
    act(
        "{ http: [{ method: post, url: 'https://a.example/*', status: 201 }, { url: 'https://a.example/q?x=a b', json: { n: 1 }, delay: 2s }, \
           { url: 'https://a.example', body: root, headers: { X-A: 1 } }] }",
        "{ http: { method: POST, url: 'https://a.example/q' } }, { http: 'https://a.example/q?x=a%20b' }, { http: 'https://a.example/' }",
        "hasAttributes: { results: [{ status: 201 }, { body: '{\"n\":1}', headers: { content-type: application/json } }, { body: root, headers: { x-a: '1' } }] }, \
         check: Date.now() === Date.parse(request.request.timestamp) + 2000",
    )
    .passes(1);
}

#[test]
fn an_unanswered_call_fails_the_case_though_the_skill_shrugs_it_off() {
    act("{ http: [{ url: 'https://a.example/a' }] }", "{ http: 'https://a.example/a?b' }", "saysNothing: true").fails(
        &["nothing answers GET https://a.example/a?b", "- { method: GET, url: \"https://a.example/a?b\", json: {} }"],
    );
}

#[test]
fn the_host_is_out_of_reach() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    act("{}", &format!("{{ connect: '{}' }}", listener.local_addr().unwrap()), "saysNothing: true")
        .fails(&["the skill tried to open a socket"]);
    assert!(listener.accept().is_err());
    let actions = format!(
        "{{ read: '{}' }}, {{ env: PATH }}, {{ env: AWS_REGION }}",
        crate::support::repo("Cargo.toml").display()
    );
    act("{}", &actions, "hasAttributes: { results: [NotFound, null, us-east-1] }").passes(1);
}

#[test]
fn faults_hit_the_chosen_call() {
    let given = "{ dynamodb: { Log: {} }, http: [{ url: '*' }] }";
    let scans = "{ dynamodb: [Scan, { TableName: Log }] }, ".repeat(3);
    let throttled = "{ __type: { $contains: ProvisionedThroughputExceeded } }";
    let fault = |more| format!("faults: [{{ service: dynamodb, operation: Scan, nth: 2, effect: throttle, {more} }}]");
    act(
        given,
        &scans,
        &format!("{}, hasAttributes: {{ results: [{{ Count: 0 }}, {throttled}, {{ Count: 0 }}] }}", fault("")),
    )
    .passes(1);
    act(
        given,
        &scans,
        &format!(
            "{}, hasAttributes: {{ results: [{{ Count: 0 }}, {throttled}, {throttled}] }}",
            fault("retries: true")
        ),
    )
    .passes(1);
    let get = "{ http: 'https://a.example' }";
    act(given, get, "faults: [{ service: http }], hasAttributes: { results: [{ status: 500 }] }").passes(1);
    act(given, get, "faults: [{ service: http, effect: hang }]")
        .fails(&["still waiting after the time limit of 8s", "(fault: hang)"]);
    act(given, get, "faults: [{ service: http, nth: 2 }]").fails(&["the call that this fault is for never came"]);
}
