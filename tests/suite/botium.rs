//! Botium scripts, against Botium's own compiler and runner, and through the binary.

mod files;
mod samples;
mod verdicts;

use serde_json::{Value, json};

use crate::support::{Folder, Run, node};

/// Botium's answer to each question. `tests/oracles/botium.mjs` lists them.
fn ask_botium(folder: &Folder, questions: &[Value]) -> Vec<Value> {
    let mut oracle = node("tests/oracles/botium.mjs");
    oracle.env("BOTIUM_ANALYTICS", "false").current_dir(folder.path(""));
    let run = Run::with_input(&mut oracle, &json!(questions).to_string());
    serde_json::from_str(&run.exits(0, &[]).stdout).unwrap()
}

/// The probe's orders, by intent or request type.
fn replies() -> Value {
    let says = |ssml: &str| json!({ "outputSpeech": { "type": "SSML", "ssml": format!("<speak>{ssml}</speak>") }, "shouldEndSession": false });
    let progressive = json!({ "http": {
        "method": "POST",
        "url": "https://api.amazonalexa.com/v1/directives",
        "headers": { "authorization": "Bearer sandbox-api-token" },
        "body": {
            "header": { "requestId": "amzn1.echo-api.request.00000000-0000-4000-8000-000000000001" },
            "directive": { "type": "VoicePlayer.Speak", "speech": "One moment" },
        },
    } });
    let mut menu = says("1. Tea\n2. Coffee");
    let image = json!({ "smallImageUrl": "https://example.com/s.png", "largeImageUrl": "https://example.com/l.png" });
    menu["card"] = json!({ "type": "Standard", "title": "Menu", "text": "Tea and\ncoffee", "image": image });
    let stream = json!({ "url": "https://example.com/song.mp3", "token": "t", "offsetInMilliseconds": 0 });
    let play = json!({ "type": "AudioPlayer.Play", "playBehavior": "REPLACE_ALL", "audioItem": { "stream": stream } });
    json!({
        "LaunchRequest": { "reply": says("Welcome to the tea shop.") },
        "Hello": { "reply": says("Hello <emphasis>dear</emphasis>   guest.<break time=\"1s\"/>Tea &amp; cake?") },
        "Order": { "reply": says("Order 42 is green tea"), "attributes": { "id": 42, "cups": [{ "size": 1 }, { "size": 3 }] } },
        "Menu": { "reply": menu },
        "Music": { "reply": { "directives": [play] } },
        "Jingle": { "reply": says("<audio src=\"https://example.com/ding.mp3\"/>") },
        "Brew": { "reply": says("Your tea is ready"), "do": [progressive] },
        "Slow": { "reply": says("At last"), "do": [{ "sleep": 3000 }] },
    })
}

/// These files, with settings under which the probe gives [`replies`].
fn shop(capabilities: &Value, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new(files);
    let orders = replies().as_object().unwrap().clone().into_iter().map(|(name, orders)| (name, orders.to_string()));
    let given = json!({ "env": Value::from_iter(orders), "now": "2026-01-31T21:05:09Z" });
    folder.write("skill-sandbox.yaml", json!({ "given": given }).to_string());
    folder.write("botium.json", json!({ "botium": { "Capabilities": capabilities } }).to_string());
    folder
}
