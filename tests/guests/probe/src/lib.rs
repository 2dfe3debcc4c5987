//! A skill that does what each request tells it to.
//!
//! Its orders are JSON, from the envelope's `probe`, or else from the environment variable that is named after the
//! intent (`Order.COMPLETED`, or `Order`) or the request type:
//! `{reply, attributes, raw, do: [{ACTION: ARGUMENT}]}`. What the actions give goes into
//! the session attribute `results`.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};
use skill_sandbox_guest::bindings::skill_sandbox::skill::{clock, dynamodb, http, i18n};
use skill_sandbox_guest::bindings::{self, HandlerError};

struct Probe;

bindings::export!(Probe);

static REQUESTS: AtomicU32 = AtomicU32::new(0);

impl bindings::Guest for Probe {
    fn handle(envelope: String) -> Result<String, HandlerError> {
        REQUESTS.fetch_add(1, Relaxed);
        let envelope: Value = serde_json::from_str(&envelope).unwrap();
        let request = &envelope["request"];
        let from_environment = |name: &Value| serde_json::from_str(&std::env::var(name.as_str()?).ok()?).ok();
        let [intent, state] =
            [&request["intent"]["name"], &request["dialogState"]].map(|name| name.as_str().unwrap_or_default());
        let orders = envelope.get("probe").cloned().or_else(|| from_environment(&format!("{intent}.{state}").into()));
        let orders = orders.or_else(|| from_environment(&request["intent"]["name"]));
        let orders = orders.or_else(|| from_environment(&request["type"])).unwrap_or_default();
        let mut attributes = orders.get("attributes").unwrap_or(&envelope["session"]["attributes"]).clone();
        if let Some(actions) = orders["do"].as_array() {
            let actions = actions.iter().flat_map(|action| action.as_object().unwrap());
            attributes["results"] =
                actions.map(|(name, argument)| act(name, argument, request)).collect::<Result<_, _>>()?;
        }
        let reply = orders.get("reply").cloned().unwrap_or(json!({}));
        let response = json!({ "version": "1.0", "sessionAttributes": attributes, "response": reply });
        Ok(orders["raw"].as_str().map_or_else(|| response.to_string(), str::to_owned))
    }
}

fn act(name: &str, argument: &Value, request: &Value) -> Result<Value, HandlerError> {
    let text = argument.as_str().unwrap_or_default();
    let number = argument.as_u64().unwrap_or_default();
    let locale = request["locale"].as_str().unwrap_or_default();
    let parsed = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    let options = || argument.get(1).map(Value::to_string).unwrap_or_default();
    Ok(match name {
        "dynamodb" => {
            parsed(&dynamodb::call(argument[0].as_str().unwrap(), &options()).unwrap_or_else(|error| error.body))
        }
        "http" => send(argument),
        "translate" => i18n::translate(locale, argument[0].as_str().unwrap(), &options()).into(),
        "resource" => parsed(&i18n::resource_json(locale, text, "")),
        "exists" => i18n::exists(locale, text, "").into(),
        "now" => json!([clock::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64]),
        "zone" => json!([clock::time_zone(), clock::utc_offset()]),
        "random" => getrandom::u32().unwrap().into(),
        "env" => std::env::var(text).ok().into(),
        "requests" => REQUESTS.load(Relaxed).into(),
        "read" => std::fs::read_to_string(text).unwrap_or_else(|error| format!("{:?}", error.kind())).into(),
        "connect" => std::net::TcpStream::connect(text).is_ok().into(),
        "error" => return Err(HandlerError { message: text.into(), stack: Some("at act (probe)".into()) }),
        "recurse" => recurse(0).into(),
        _ => {
            misbehave(name, text, number);
            Value::Null
        }
    })
}

fn misbehave(name: &str, text: &str, number: u64) {
    match name {
        "log" => println!("{text}"),
        "warn" => eprintln!("{text}"),
        "sleep" => clock::sleep(number),
        "wasiSleep" => std::thread::sleep(Duration::from_millis(number)),
        "spin" => {
            let started = Instant::now();
            while started.elapsed() < Duration::from_millis(number) {}
        }
        "loop" => while black_box(true) {},
        "eat" => (0..number).for_each(|_| std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 20)))),
        "flood" => loop {
            println!("{}", text.repeat(100));
        },
        "hammer" => loop {
            i18n::translate("en-US", text, "");
        },
        "exit" => std::process::exit(1),
        "panic" => panic!("{text}"),
        _ => panic!("unknown action `{name}`"),
    }
}

fn send(argument: &Value) -> Value {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let headers = argument["headers"].as_object().into_iter().flatten();
    let request = http::Request {
        method: argument["method"].as_str().unwrap_or("GET").into(),
        url: text(argument.get("url").unwrap_or(argument)),
        headers: headers.map(|(name, value)| (name.clone(), text(value))).collect(),
        body: argument.get("body").map(text).unwrap_or_default().into(),
    };
    match http::send(&request) {
        Ok(http::Response { status, headers, body }) => {
            json!({ "status": status, "headers": Value::from_iter(headers), "body": String::from_utf8_lossy(&body) })
        }
        Err(error) => json!({ "error": error }),
    }
}

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(depth + 1)) + 1 } else { depth }
}
