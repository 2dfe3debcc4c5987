//! Delegation, elicitation, confirmation, validation and chaining, through the binary.

pub mod stage;

use serde_json::{Value, json};

use self::stage::{Stage, ask, direct, tell, with};

fn delegate() -> Value {
    json!({ "type": "Dialog.Delegate" })
}

fn delegate_to(intent: Value) -> Value {
    json!({ "type": "Dialog.Delegate", "updatedIntent": intent })
}

fn cafe() -> Stage {
    Stage::new(json!({
        "Order": tell("Ordered."),
        "Book": direct(delegate()),
        "Book.COMPLETED": tell("Booked."),
        "AMAZON.HelpIntent": ask("Say order."),
    }))
}

#[test]
fn alexa_runs_an_automatic_dialog_and_calls_the_skill_once() {
    cafe().passes(
        "
      - { user: ask corner cafe to order a drink, says: Which drink?, reprompts: Which drink?, elicitsSlot: drink }
      - { user: chai, says: How many cups of chai?, elicitsSlot: cups, shouldEndSession: false }
      - { user: make it two, says: Really 2?, confirmsSlot: cups }
      - { user: yes, says: Shall I order 2 chai?, confirmsIntent: true }
      - user: yes
        says: Ordered.
        confirmsIntent: false
        sent:
          session: { new: true }
          request:
            dialogState: COMPLETED
            intent:
              confirmationStatus: CONFIRMED
              slots:
                cups: { value: '2', confirmationStatus: CONFIRMED }
                drink: { value: chai, resolutions: { resolutionsPerAuthority: [{ values: [{ value: { id: TEA } }] }] } }",
    );
}

#[test]
fn a_turn_that_alexa_answers_has_no_response_to_check() {
    cafe().run("\n      - { user: order a drink, response: { version: '1.0' } }").fails(&["the skill was not called"]);
}

#[test]
fn a_denied_slot_is_asked_again_and_a_denied_intent_completes() {
    cafe().passes(
        "
      - { user: order a drink }
      - { user: nine cups of tea, says: Really 9? }
      - { user: no, says: How many cups of tea? }
      - { user: one, says: Really 1? }
      - { user: yes }
      - { user: no, sent: { request: { dialogState: COMPLETED, intent: { confirmationStatus: DENIED } } } }",
    );
}

#[test]
fn a_new_value_needs_a_new_confirmation() {
    cafe().passes(
        "
      - { user: order two cups of tea }
      - { user: yes, confirmsIntent: true }
      - { user: order coffee, says: Shall I order 2 coffee? }
      - { user: order three cups of coffee, says: Really 3? }",
    );
}

#[test]
fn another_intent_leaves_the_dialog_but_nonsense_does_not() {
    cafe().passes(
        "
      - { user: order tea, elicitsSlot: cups }
      - { user: purple monkeys, says: How many cups of tea?, elicitsSlot: cups }
      - { user: help, says: Say order., sent: { request: { dialogState: { $exists: false } } } }
      - { user: order a drink, says: Which drink? }",
    );
}

#[test]
fn silence_brings_the_prompt_again_and_ends_the_dialog() {
    cafe().passes(
        "
      - { user: order tea }
      - silence: true
        says: How many cups of tea?
        shouldEndSession: true
        sent: { request: { type: SessionEndedRequest, reason: EXCEEDED_MAX_REPROMPTS } }
      - { user: order a drink, says: Which drink? }",
    );
}

#[test]
fn a_value_stays_text_in_an_ssml_prompt() {
    cafe().passes(
        "
      - intent: Order
        slots: { drink: <b> & c }
        says: We have no <emphasis>&lt;b&gt; &amp; c</emphasis>. What else?",
    );
}

#[test]
fn under_manual_delegation_the_skill_gets_every_turn() {
    cafe().passes(
        "
      - { user: book a table, says: Which day?, elicitsSlot: day, sent: { request: { dialogState: STARTED } } }
      - user: tomorrow
        elicitsSlot: guests
        sent: { session: { new: false }, request: { dialogState: IN_PROGRESS } }
      - user: four
        says: Booked.
        sent: { request: { dialogState: COMPLETED, intent: { slots: { day: { value: '2026-01-16' }, guests: { value: '4' } } } } }",
    );
}

#[test]
fn the_seed_picks_the_variation() {
    let picks = |seed: u64| {
        let run = cafe()
            .given(json!({ "seed": seed }))
            .run("\n      - { user: book a table for today, says: For how many? }");
        if run.code != Some(0) {
            run.fails(&["How many guests?"]);
        }
        run.code == Some(0)
    };
    let first = Vec::from_iter((0..8).map(picks));
    assert!(first.contains(&true) && first.contains(&false), "{first:?}");
    assert_eq!(first, Vec::from_iter((0..8).map(picks)));
}

#[test]
fn a_written_intent_is_as_if_spoken_unless_it_has_a_dialog_state() {
    cafe().passes(
        "
      - { intent: Order, slots: { drink: tea }, elicitsSlot: cups }
      - { intent: Order, slots: { cups: 2 }, says: Really 2? }
      - { intent: AMAZON.YesIntent, says: Shall I order 2 tea? }
      - { intent: Order, confirmationStatus: CONFIRMED, says: Ordered. }
      - intent: Order
        dialogState: STARTED
        says: Ordered.
        sent: { request: { dialogState: STARTED, intent: { slots: { cups: { value: { $exists: false } } } } } }",
    );
}

#[test]
fn the_skill_may_fill_a_slot_as_it_delegates() {
    let updated =
        json!({ "name": "Book", "slots": { "day": { "name": "day", "value": "2026-05-01" }, "guests": null } });
    Stage::new(json!({ "Book.STARTED": direct(delegate_to(updated)), "Book.IN_PROGRESS": direct(delegate()) })).passes(
        "
      - { user: book a table, elicitsSlot: guests }
      - { user: two, sent: { request: { dialogState: COMPLETED, intent: { slots: { day: { value: '2026-05-01' } } } } } }",
    );
}

#[test]
fn the_skill_may_ask_in_its_own_words() {
    let steer = |text, directive| with(ask(text), directive);
    let elicit = json!({ "type": "Dialog.ElicitSlot", "slotToElicit": "guests" });
    let turns = |answer: &str, expected: &str| {
        format!(
            "
      - {{ user: book a table for today, says: Well?, repromptsNothing: true }}
      - {{ user: {answer}, sent: {{ request: {{ dialogState: IN_PROGRESS, intent: {expected} }} }} }}"
        )
    };
    for (directive, answer, expected) in [
        (elicit, "six", "{ slots: { day: { value: '2026-01-15' }, guests: { value: '6' } } }"),
        (
            json!({ "type": "Dialog.ConfirmSlot", "slotToConfirm": "day" }),
            "no",
            "{ confirmationStatus: NONE, slots: { day: { confirmationStatus: DENIED } } }",
        ),
        (json!({ "type": "Dialog.ConfirmIntent", "updatedIntent": null }), "no", "{ confirmationStatus: DENIED }"),
    ] {
        Stage::new(json!({ "Book.STARTED": steer("Well?", directive) })).passes(&turns(answer, expected));
    }
}

#[test]
fn a_skill_may_chain_to_another_intent() {
    let order = json!({ "name": "Order", "slots": { "drink": { "name": "drink", "value": "tea" } } });
    Stage::new(json!({
        "LaunchRequest": with(ask("Welcome."), delegate_to(order)),
        "Menu": direct(delegate_to(json!({ "name": "Book" }))),
        "Book": direct(delegate()),
    }))
    .passes(
        "
      - { user: open corner cafe, says: Welcome. How many cups of tea?, sent: { request: { type: LaunchRequest } } }
      - { user: the menu, says: Which day?, sent: { request: { dialogState: STARTED, intent: { name: Book } } } }",
    );
}

#[test]
fn endless_delegation_is_stopped() {
    Stage::new(json!({ "Menu": direct(delegate_to(json!({ "name": "Book" }))), "Book": direct(delegate_to(json!({ "name": "Menu" }))) }))
        .run("\n      - user: the menu")
        .fails(&["the skill delegated 10 times in a row"]);
}

#[test]
fn every_validation_rule_asks_again_until_it_holds() {
    for (slot, rule, wrong, right) in [
        ("drink", json!({ "type": "hasEntityResolutionMatch" }), "milk", "chai"),
        ("drink", json!({ "type": "isInSet", "values": ["tea"] }), "coffee", "tea"),
        ("drink", json!({ "type": "isNotInSet", "values": ["tea"] }), "tea", "coffee"),
        ("guests", json!({ "type": "isGreaterThan", "value": "2" }), "two", "three"),
        ("guests", json!({ "type": "isGreaterThanOrEqualTo", "value": "2" }), "one", "two"),
        ("guests", json!({ "type": "isLessThan", "value": "2" }), "two", "one"),
        ("guests", json!({ "type": "isLessThanOrEqualTo", "value": "2" }), "three", "two"),
        ("day", json!({ "type": "isInDuration", "start": "P1D", "end": "P7D" }), "today", "tomorrow"),
        ("day", json!({ "type": "isNotInDuration", "start": "P1D", "end": "P7D" }), "tomorrow", "today"),
    ] {
        let (intent, opening) = if slot == "drink" { ("Order", "order a drink") } else { ("Book", "book a table") };
        let mut validation = rule;
        validation["prompt"] = "day".into();
        let prompts = json!({ "elicitation": "drink" });
        let planned =
            json!({ "name": slot, "elicitationRequired": true, "prompts": prompts, "validations": [validation] });
        let mut stage = cafe();
        stage.model["interactionModel"]["dialog"]["intents"] = json!([{ "name": intent, "slots": [planned] }]);
        stage.passes(&format!(
            "
      - {{ user: {opening}, says: Which drink? }}
      - {{ user: {wrong}, says: Which day?, elicitsSlot: {slot} }}
      - {{ user: {right}, sent: {{ request: {{ dialogState: COMPLETED }} }} }}"
        ));
    }
}

#[test]
fn a_required_slot_with_no_prompt_is_an_error() {
    let mut stage = cafe();
    stage.model["interactionModel"]["dialog"]["intents"][0]["slots"][0]["prompts"] = json!({});
    stage.run("\n      - user: order a drink").fails(&["requires elicitation of the slot `drink` of `Order`"]);
}

#[test]
fn each_user_has_a_dialog_of_their_own() {
    cafe().passes(
        "
      - { user: order tea }
      - { user: order coffee, as: sam }
      - { user: two, confirmsSlot: cups }
      - { user: yes, says: Shall I order 2 tea? }",
    );
}

#[test]
fn delegating_with_no_model_warns() {
    let run = cafe().given(json!({ "model": null })).run("\n      - { intent: Book, shouldEndSession: false }");
    run.passes(1).exits(0, &["is not carried out without an interaction model", "[dialog-model]"]);
}

#[test]
fn written_requests_only_turns_delegation_off() {
    cafe().given(json!({ "habits": { "writtenRequestsOnly": true } })).passes(
        "
      - { intent: Order, says: Ordered., sent: { request: { dialogState: { $exists: false } } } }
      - { user: order tea, says: Ordered. }
      - { intent: Book, saysNothing: true }
      - { intent: Unknown, sent: { request: { intent: { name: Unknown } } } }
      - { intent: Menu, slots: { size: big }, sent: { request: { intent: { slots: { size: { value: big } } } } } }",
    );
}

#[test]
fn undelegated_dialogs_send_each_turn_once_and_add_up_its_slots() {
    Stage::new(json!({ "Order": direct(delegate()) })).given(json!({ "habits": { "undelegatedDialogs": true } })).passes(
        "
      - { user: order tea, saysNothing: true, sent: { request: { dialogState: STARTED } } }
      - intent: Order
        slots: { cups: 2 }
        response: { response: { directives: [{ type: Dialog.Delegate }] } }
        sent: { request: { dialogState: IN_PROGRESS, intent: { slots: { drink: { value: tea }, cups: { value: '2' } } } } }",
    );
}
