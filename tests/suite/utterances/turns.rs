//! `user:` and `intent:` turns with a model, through the binary.

use serde_json::{Value, json};

use crate::dialogs::stage::{Stage, ask, with};

fn cafe() -> Stage {
    Stage::new(json!({ "LaunchRequest": ask("Welcome."), "Menu": ask("Tea.") }))
}

fn entities(count: usize) -> Value {
    let values = Vec::from_iter(
        (0..count).map(|n| json!({ "id": format!("M{n}"), "name": { "value": format!("mocha{}", "h".repeat(n)) } })),
    );
    json!({ "type": "Dialog.UpdateDynamicEntities", "updateBehavior": "REPLACE", "types": [{ "name": "Drink", "values": values }] })
}

/// A turn whose drink the model does not list, and that expects these authorities to have their say.
fn mocha(authorities: &str) -> String {
    let slots = format!("{{ drink: {{ resolutions: {{ resolutionsPerAuthority: [{authorities}] }} }} }}");
    format!("\n      - {{ user: describe mocha, sent: {{ request: {{ intent: {{ slots: {slots} }} }} }} }}")
}

const UNLISTED: &str = "{ status: { code: ER_SUCCESS_NO_MATCH } }";
const ADDED: &str =
    "{ status: { code: ER_SUCCESS_NO_MATCH } }, { authority: { $contains: dynamic }, values: [{ value: { id: M0 } }] }";

#[test]
fn words_launch_ask_fall_back_and_exit() {
    cafe().passes(
        "
      - { user: 'Alexa, open Corner Cafe', sent: { session: { new: true }, request: { type: LaunchRequest } } }
      - { user: describe chai, sent: { session: { new: false }, request: { intent: { slots: { drink: { value: chai } } } } } }
      - { user: exit, shouldEndSession: true, sent: { request: { type: SessionEndedRequest, reason: USER_INITIATED } } }
      - { user: ask corner cafe for the menu, sent: { session: { new: true }, request: { intent: { name: Menu } } } }
      - { user: sing a song, sent: { request: { intent: { name: AMAZON.FallbackIntent } } } }",
    );
}

#[test]
fn spoken_dates_follow_the_clock_in_the_time_zone_of_the_device() {
    cafe().given(json!({ "now": "2026-03-01T23:30:00Z", "timeZone": "Asia/Tokyo" })).passes(
        "
      - wait: 24h
      - { user: book a table for today, sent: { request: { intent: { slots: { day: { value: '2026-03-03' } } } } } }",
    );
}

#[test]
fn words_that_cannot_be_resolved_fail_the_turn() {
    let mut stage = cafe();
    stage.model["interactionModel"]["languageModel"]["intents"].as_array_mut().unwrap().remove(0);
    stage.run("\n      - user: the venue").fails(&["matches no sample", "`the menu` (Menu)"]);
    cafe().run("\n      - user: open burger bar").fails(&["whose invocation name is `corner cafe`"]);
    cafe().given(json!({ "model": null })).run("\n      - user: the menu").fails(&["needs an interaction model"]);
}

#[test]
fn a_written_intent_is_checked_and_completed() {
    cafe().passes(
        "
      - { intent: Menu, sent: { request: { intent: { slots: { drink: { name: drink, value: { $exists: false } } } } } } }
      - intent: Menu
        slots: { drink: chai }
        check: request.request.intent.slots.drink.resolutions.resolutionsPerAuthority[0].values[0].value.id === 'TEA'",
    );
    cafe().run("\n      - intent: Menue").fails(&["has no intent `Menue`", "`Menu`"]);
    cafe().run("\n      - { intent: Menu, slots: { drinks: tea } }").fails(&["has no slot `drinks`"]);
}

#[test]
fn dynamic_entities_last_thirty_minutes_for_one_user() {
    let stage = Stage::new(json!({ "LaunchRequest": with(ask("Welcome."), entities(100)) }));
    let other = mocha(UNLISTED).replace("{ user:", "{ as: sam, user:");
    let (added, unlisted) = (mocha(ADDED), mocha(UNLISTED));
    stage.passes(&format!(
        "{unlisted}\n      - user: open corner cafe{added}{other}\n      - wait: 29m{added}\n      - wait: 1m{unlisted}"
    ));
}

#[test]
fn dynamic_entities_can_be_cleared() {
    let clear = json!({ "type": "Dialog.UpdateDynamicEntities", "updateBehavior": "CLEAR" });
    Stage::new(json!({ "LaunchRequest": with(ask("Welcome."), entities(1)), "Menu": with(ask("Tea."), clear) }))
        .passes(&format!("\n      - user: open corner cafe{}{}", mocha(ADDED), mocha(UNLISTED)));
}

#[test]
fn too_many_dynamic_entities_are_not_registered() {
    let stage = Stage::new(json!({ "LaunchRequest": with(ask("Welcome."), entities(101)) }));
    let run = stage.run(&format!("\n      - user: open corner cafe{}", mocha(UNLISTED)));
    run.passes(1).exits(0, &["there are 101 dynamic entities"]);
}
