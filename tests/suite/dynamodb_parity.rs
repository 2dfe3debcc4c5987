//! The DynamoDB mock against dynalite, on generated requests. `docs/dynamodb.md` lists where the two differ.

mod generator;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};
use skill_sandbox::mocks::clock::Clock;
use skill_sandbox::mocks::dynamodb::DynamoDb;

use self::generator::Generator;
use crate::support;

const SEEDS: u64 = 40;
const REQUESTS_FOR_EACH_SEED: usize = 100;

#[test]
fn generated_requests_get_dynalites_answers() {
    let dynalite = Dynalite::start();
    let mut differences = Vec::new();
    let mut outcomes = BTreeMap::<String, usize>::new();
    for seed in 0..SEEDS {
        let mut mock = empty_mock();
        for (operation, request) in Generator::new(seed).script(REQUESTS_FOR_EACH_SEED) {
            let mut call_mock = |body: &Value| parse(&mock.call(operation, &body.to_string()).body);
            let ours = observe(operation, &request, &mut call_mock);
            let theirs = observe(operation, &request, &mut |body| dynalite.call(operation, body));
            let outcome = |answer: &Value| answer["error"].as_str().unwrap_or("ok").to_owned();
            *outcomes.entry(format!("{operation} {}", outcome(&ours.0))).or_default() += 1;
            if ours.0 != theirs.0 && !is_order_of_checks(&ours.0, &theirs.1) {
                differences
                    .push(format!("seed {seed}: {operation} {request}\n    ours: {}\n  theirs: {}", ours.1, theirs.1));
                // The tables may differ from here on.
                break;
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    println!("{outcomes:#?}");
    for operation in
        ["PutItem", "UpdateItem", "DeleteItem", "GetItem", "Query", "Scan", "BatchGetItem", "BatchWriteItem"]
    {
        let count = |outcome| outcomes.get(&format!("{operation} {outcome}")).copied().unwrap_or(0);
        assert!(count("ok") >= 50 && count("ValidationException") >= 10, "too few of {operation}: {outcomes:#?}");
    }
    assert!(outcomes["UpdateItem ConditionalCheckFailedException"] >= 20, "{outcomes:#?}");
}

#[test]
fn generated_requests_get_the_same_bytes_every_time() {
    for seed in 0..SEEDS {
        let (mut first, mut second) = (empty_mock(), empty_mock());
        for (operation, request) in Generator::new(seed).script(REQUESTS_FOR_EACH_SEED) {
            let [a, b] =
                [&mut first, &mut second].map(|mock| format!("{:?}", mock.call(operation, &request.to_string())));
            assert_eq!(a, b, "{operation} {request}");
        }
    }
}

/// An update that both fails its condition and gives an index key the wrong type. Neither side writes.
fn is_order_of_checks(ours: &Value, theirs: &Value) -> bool {
    ours["error"] == "ConditionalCheckFailedException"
        && theirs["message"].as_str().is_some_and(|message| message.contains("Type mismatch for Index Key"))
}

fn empty_mock() -> DynamoDb {
    DynamoDb::new(Arc::default(), Clock::new(jiff::Timestamp::UNIX_EPOCH))
}

fn parse(body: &str) -> Value {
    serde_json::from_str(body).unwrap()
}

/// What must be equal on both sides, and the last raw answer. Reads follow their pages to the end.
fn observe(operation: &str, request: &Value, call: &mut dyn FnMut(&Value) -> Value) -> (Value, Value) {
    let mut request = request.clone();
    let mut pages = Vec::new();
    loop {
        let raw = call(&request);
        if let Some(kind) = raw["__type"].as_str() {
            return (json!({"error": kind.rsplit('#').next()}), raw);
        }
        let mut page = raw.clone();
        // dynalite sends an empty map where DynamoDB leaves the field out.
        page.as_object_mut().unwrap().retain(|field, value| field != "Attributes" || *value != json!({}));
        sort_unordered(&mut page);
        pages.push(page);
        match raw.get("LastEvaluatedKey") {
            Some(key) => request["ExclusiveStartKey"] = key.clone(),
            None => break,
        }
        assert!(pages.len() < 1000, "{operation} pages for ever: {request}");
    }
    let total = |field| pages.iter().filter_map(|page| page[field].as_u64()).sum::<u64>();
    let seen = match operation {
        "CreateTable" => pages[0]["TableDescription"]["KeySchema"].clone(),
        // DynamoDB promises no order for a scan, nor among items with the same key in an index.
        "Scan" | "Query" if operation == "Scan" || request.get("IndexName").is_some() => {
            let mut items: Vec<_> = pages.iter().filter_map(|page| page["Items"].as_array()).flatten().collect();
            let index_key = if request["IndexName"] == "ByGroup" { "score" } else { "label" };
            let order: Vec<_> = items.iter().filter(|_| operation == "Query").map(|item| &item[index_key]).collect();
            items.sort_by_cached_key(ToString::to_string);
            json!({"items": items, "order": order, "count": total("Count"), "scanned": total("ScannedCount")})
        }
        _ => json!(pages),
    };
    (seen, json!(pages))
}

/// Sorts attributes, the members of sets and the items of a batch.
fn sort_unordered(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(sort_unordered),
        Value::Object(fields) => {
            fields.sort_keys();
            for (name, value) in fields {
                sort_unordered(value);
                let is_unordered = matches!(name.as_str(), "SS" | "NS" | "BS") || name.starts_with("Table");
                if let Some(members) = value.as_array_mut().filter(|_| is_unordered) {
                    members.sort_by_cached_key(ToString::to_string);
                }
            }
        }
        _ => {}
    }
}

struct Dynalite {
    process: Child,
    url: String,
    agent: ureq::Agent,
}

impl Dynalite {
    fn start() -> Self {
        let mut command = support::node("tests/oracles/dynalite.mjs");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut port = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut port).unwrap();
        let port: u16 = port.trim().parse().expect("dynalite did not start");
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Self { process, url: format!("http://127.0.0.1:{port}/"), agent }
    }

    fn call(&self, operation: &str, body: &Value) -> Value {
        let request = (self.agent.post(&self.url))
            .header("content-type", "application/x-amz-json-1.0")
            .header("x-amz-target", format!("DynamoDB_20120810.{operation}"))
            .header("x-amz-date", "20260101T000000Z")
            .header("authorization", "AWS4-HMAC-SHA256 Credential=dummy, SignedHeaders=host, Signature=dummy");
        let mut response = request.send(body.to_string()).unwrap_or_else(|error| panic!("{operation} {body}: {error}"));
        if operation == "CreateTable" {
            // It activates the table from a timer.
            let name = json!({"TableName": body["TableName"]});
            while self.call("DescribeTable", &name)["Table"]["TableStatus"] == "CREATING" {}
        }
        parse(&response.body_mut().read_to_string().unwrap())
    }
}

impl Drop for Dynalite {
    fn drop(&mut self) {
        // Waiting closes its stdin first, which ends it.
        _ = self.process.wait();
    }
}
