use serde_json::{Value, json};

use crate::dialogs::stage::{Stage, direct};

const BEANS: &str = "amzn1.adg.product.beans";
const NAME: &str = "alexa::profile:given_name:read";
const PRODUCT: &str = "/v1/users/~current/skills/~current/inSkillProducts/amzn1.adg.product.beans";
const PROFILE: &str = "/v2/accounts/~current/settings/Profile.givenName";

fn send(name: &str, payload: Value) -> Value {
    direct(json!({ "type": "Connections.SendRequest", "name": name, "payload": payload, "token": "note" }))
}

fn fetch(path: &str) -> Value {
    let headers = json!({ "authorization": "Bearer sandbox-api-token" });
    json!({ "do": [{ "http": { "url": format!("https://api.amazonalexa.com{path}"), "headers": headers } }] })
}

/// `Buy`, `Upsell` and `Cancel` are about beans, and the skill looks them up when it hears back.
fn shop(product: Value) -> Stage {
    let beans = json!({ "InSkillProduct": { "productId": BEANS } });
    let offer = json!({ "InSkillProduct": { "productId": BEANS }, "upsellMessage": "Want beans?" });
    Stage::new(json!({
        "Buy": send("Buy", beans.clone()),
        "Upsell": send("Upsell", offer),
        "Cancel": send("Cancel", beans),
        "Connections.Response": fetch(PRODUCT),
    }))
    .given(json!({ "model": null, "user": { "products": [product] } }))
}

fn beans() -> Value {
    json!({ "referenceName": "beans" })
}

/// Two turns: the intent, and an answer that leads to this result and this many entitlements.
fn trade(intent: &str, answer: &str, result: &str, count: u8) -> String {
    format!(
        "
      - {{ intent: {intent}, shouldEndSession: true }}
      - {answer}
        sent:
          session: {{ new: true }}
          request:
            type: Connections.Response
            name: {intent}
            token: note
            status: {{ code: '200' }}
            payload: {{ purchaseResult: {result}, productId: {BEANS} }}
        check: >-
          (product => product.activeEntitlementCount === {count} && (product.entitled === 'ENTITLED') === {count} > 0)
          (JSON.parse(response.sessionAttributes.results[0].body))"
    )
}

#[test]
fn a_purchase_and_a_refund_change_what_the_user_owns() {
    let turns = [
        trade("Cancel", "user: yes", "NOT_ENTITLED", 0),
        trade("Buy", "user: no", "DECLINED", 0),
        trade("Upsell", "user: Alexa, yes", "ACCEPTED", 1),
        trade("Buy", "user: yes", "ALREADY_PURCHASED", 1),
        trade("Cancel", "intent: AMAZON.NoIntent", "DECLINED", 1),
        trade("Cancel", "intent: AMAZON.YesIntent", "ACCEPTED", 0),
    ];
    shop(beans()).passes(&turns.concat());
}

#[test]
fn a_consumable_adds_up_and_a_withdrawn_product_is_an_error() {
    let turns = [trade("Buy", "user: yes", "ACCEPTED", 1), trade("Buy", "user: yes", "ACCEPTED", 2)];
    shop(json!({ "referenceName": "beans", "type": "CONSUMABLE" })).passes(&turns.concat());
    shop(json!({ "referenceName": "beans", "purchasable": false })).passes(&trade("Buy", "user: yes", "ERROR", 0));
}

#[test]
fn a_written_response_is_filled_in_and_takes_effect() {
    let declined = "request: { type: Connections.Response, payload: { purchaseResult: DECLINED } }";
    let turns = [trade("Buy", declined, "DECLINED", 0), trade("Buy", "request: Connections.Response", "ACCEPTED", 1)];
    shop(beans()).passes(&turns.concat());
    shop(beans()).passes(
        "
      - intent: Buy
      - request: { type: Connections.Response, status: { code: '500' } }
        sent: { request: { token: note, payload: { purchaseResult: { $exists: false } } } }
        hasAttributes: { results: [{ body: { $contains: NOT_ENTITLED } }] }",
    );
}

#[test]
fn a_purchase_belongs_to_one_user() {
    let own = trade("Buy", "user: yes", "ACCEPTED", 1);
    shop(beans()).passes(&format!(
        "{own}
      - {{ intent: Buy, as: sam }}
      - {{ user: yes, as: sam, sent: {{ request: {{ payload: {{ purchaseResult: ACCEPTED }} }} }} }}"
    ));
}

#[test]
fn an_offer_is_spoken_and_lapses_when_the_user_moves_on() {
    for leaving in ["silence: true", "wait: 1s", "request: LaunchRequest"] {
        shop(beans()).passes(&format!(
            "
      - {{ intent: Upsell, says: Want beans? }}
      - {leaving}
      - {{ intent: AMAZON.YesIntent, sent: {{ request: {{ type: IntentRequest }} }} }}"
        ));
    }
}

#[test]
fn a_product_that_the_case_does_not_declare_is_an_error() {
    let run = shop(json!({ "referenceName": "mugs" })).run("\n      - intent: Buy\n      - user: yes");
    run.fails(&["no product in `given.user.products` has the `productId` `amzn1.adg.product.beans`"]);
}

/// Three rounds of asking for the given name: unanswered, denied, granted. `STATUS` in `report` stands for each.
fn check_consent(asking: Value, report: &str) {
    let orders =
        json!({ "Menu": asking, "Connections.Response": fetch(PROFILE), "SessionResumedRequest": fetch(PROFILE) });
    let granted = format!("{{ scopes: {{ '{NAME}': {{ status: GRANTED }} }} }}");
    let rounds = [
        ("silence: true", "NOT_ANSWERED", 403, "{ $exists: false }"),
        ("user: no", "DENIED", 403, "{ $exists: false }"),
        ("user: yes", "ACCEPTED", 200, &granted),
    ];
    let turns = rounds.map(|(answer, status, code, permissions)| {
        let report = report.replace("STATUS", status);
        format!(
            "
      - user: the menu
      - {answer}
        hasAttributes: {{ results: [{{ status: {code} }}] }}
        sent: {{ {report}, context: {{ System: {{ user: {{ permissions: {permissions} }} }} }} }}"
        )
    });
    Stage::new(orders).given(json!({ "user": { "profile": { "givenName": "Sam" } } })).passes(&turns.concat());
}

#[test]
fn a_permission_can_be_granted_by_voice() {
    check_consent(
        send("AskFor", json!({ "@type": "AskForPermissionsConsentRequest", "permissionScope": NAME })),
        &format!("request: {{ name: AskFor, token: note, payload: {{ status: STATUS, permissionScope: '{NAME}' }} }}"),
    );
}

#[test]
fn a_started_connection_resumes_its_session() {
    check_consent(
        direct(json!({
            "type": "Connections.StartConnection",
            "uri": "connection://AMAZON.AskForPermissionsConsent/2",
            "input": { "permissionScopes": [{ "permissionScope": NAME, "consentLevel": "ACCOUNT" }] },
            "token": "note",
        })),
        "session: { new: false }, request: { type: SessionResumedRequest, cause: { token: note, result: { status: STATUS } } }",
    );
}
