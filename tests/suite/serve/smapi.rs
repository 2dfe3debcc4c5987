//! The simulation and invocation APIs.

use serde_json::{Value, json};

use super::{Server, orders};
use crate::simulate::{OPEN, WELCOME, probe_folder, quiz, quiz_folder};
use crate::support::{Run, node, probe, repo};

const V1: &str = "/v1/skills/any/simulations";

fn saying(content: &str, locale: &str) -> Value {
    json!({ "input": { "content": content }, "device": { "locale": locale } })
}

fn caption(simulation: &Value) -> &str {
    simulation["result"]["alexaExecutionInfo"]["alexaResponses"][0]["content"]["caption"].as_str().unwrap()
}

#[test]
fn ask_smapi_sdk_holds_a_conversation() {
    let server = Server::start(quiz_folder("skillId: amzn1.ask.skill.quiz"), &quiz(), &[]);
    let run = Run::of(node("tests/oracles/smapi.mjs").arg(server.url()));
    let seen: Value = serde_json::from_str(&run.exits(0, &[]).stdout).unwrap();
    assert_eq!(seen["paths"][0], "/auth/O2/token");
    assert_eq!((caption(&seen["opened"]), &seen["opened"]["status"]), (WELCOME, &json!("SUCCESSFUL")));
    let level = &seen["started"]["result"]["alexaExecutionInfo"]["consideredIntents"][0]["slots"]["level"];
    assert_eq!(level["resolutions"]["resolutionsPerAuthority"][0]["values"], json!([{ "name": "hard", "id": "HARD" }]));
    let answered = &seen["answered"]["result"]["skillExecutionInfo"];
    assert_eq!(answered["invocationResponse"]["body"]["sessionAttributes"]["score"], 1);
    assert_eq!(
        answered["invocationRequest"]["body"]["session"]["application"]["applicationId"],
        "amzn1.ask.skill.quiz"
    );
    let renewed = &seen["renewed"]["result"]["skillExecutionInfo"]["invocations"][0]["invocationRequest"]["body"];
    assert_eq!((&renewed["session"]["new"], &renewed["session"]["attributes"]), (&json!(true), &json!({})));
    assert_eq!(seen["unmatched"]["status"], "FAILED");
    for version in 0..2 {
        let response = &seen["invoked"][version]["result"]["skillExecutionInfo"]["invocationResponse"]["body"];
        assert_eq!(response["sessionAttributes"]["score"], 1);
    }
    assert_eq!(seen["missing"], 404);
}

#[test]
fn another_locale_has_its_own_model_and_a_new_session() {
    let server = Server::start(quiz_folder(""), &quiz(), &[]);
    server.post(V1, &saying(OPEN, "en-US")).is(200, WELCOME);
    server.post(V1, &saying("ja", "de-DE")).is(200, "\"new\":true").is(200, "AMAZON.YesIntent");
    server.post(V1, &saying("sieben", "de-DE")).is(200, "\"new\":false");
}

#[test]
fn a_simulation_reaches_a_skill_behind_an_endpoint() {
    let skill = Server::start(quiz_folder(""), &quiz(), &[]);
    let result = Server::start(quiz_folder(""), &skill.url(), &[]).post(V1, &saying(OPEN, "en-US")).json();
    assert_eq!(caption(&result), WELCOME);
    assert_eq!(
        result["result"]["skillExecutionInfo"]["invocationRequest"]["endpoint"],
        format!("http://{}", skill.address)
    );
}

#[test]
fn what_smapi_refuses_is_refused() {
    let server = Server::start(quiz_folder("skillId: any"), &quiz(), &[]);
    let with = |key: &str, value: Value| {
        let mut request = saying(OPEN, "en-US");
        request[key] = value;
        server.post(V1, &request)
    };
    server.post(V1, &json!({ "input": { "content": OPEN } })).is(400, "missing field `device`");
    server.post(V1, &saying(" ", "en-US")).is(400, "is empty");
    server.post(V1, &saying(OPEN, "en-NZ")).is(400, "not an Alexa locale");
    server.post(V1, &saying(OPEN, "fr-FR")).is(400, "has no model");
    with("session", json!({ "mode": "NEW" })).is(400, "FORCE_NEW_SESSION");
    with("simulation", json!({ "type": "NFI_ISOLATED_SIMULATION" })).is(400, "only `DEFAULT`");
    with("simulation", json!({ "type": "DEFAULT" })).is(200, WELCOME);
    server.post("/v1/skills/other/simulations", &saying(OPEN, "en-US")).is(404, "the only skill here is `any`");
    server.post("/v2/skills/any/stages/beta/simulations", &saying(OPEN, "en-US")).is(404, "");
    let invocation = json!({ "endpointRegion": "default", "skillRequest": { "body": orders(json!([])) } });
    server.post("/v1/skills/any/invocations", &invocation).is(400, "NA, EU, FE");
}

#[test]
fn results_tell_of_failures_and_virtual_time_and_hide_the_token() {
    let given = json!({ "model": repo("guest-examples/models"), "user": { "accessToken": "secret-token-1" } });
    let folder = probe_folder(json!({ "LaunchRequest": { "raw": "[]", "do": [{ "sleep": 1500 }] } }), given);
    let server = Server::start(folder, &probe(), &[]);
    let answer = server.post(V1, &saying(OPEN, "en-US"));
    answer.is(200, "\"FAILED\"").is(200, "[response-shape]").is(200, "Milliseconds\":1500").is(200, "<hidden>");
    assert!(!answer.body.contains("secret-token-1"));
    let invocation =
        json!({ "endpointRegion": "EU", "skillRequest": { "body": orders(json!([{ "error": "no tea" }])) } });
    server.post("/v2/skills/any/stages/development/invocations", &invocation).is(200, "\"FAILED\"").is(200, "no tea");
}

#[test]
fn only_the_latest_results_are_kept() {
    let survivors = |server: &Server, simulations: usize| {
        let ids = Vec::from_iter((0..simulations).map(|_| server.post(V1, &saying(OPEN, "en-US")).json()["id"].take()));
        [0, 1].map(|nth| server.get(&format!("{V1}/{}", ids[nth].as_str().unwrap())).status)
    };
    let serving = |orders: Value| {
        let folder =
            probe_folder(json!({ "LaunchRequest": orders }), json!({ "model": repo("guest-examples/models") }));
        Server::start(folder, &probe(), &[])
    };
    assert_eq!(survivors(&serving(json!({})), 1001), [404, 200]);
    // Eight of these fit in 32 MiB.
    assert_eq!(survivors(&serving(json!({ "reply": { "padding": "a".repeat(4_000_000) } })), 9), [404, 200]);
}
