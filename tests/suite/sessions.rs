//! Requests as Alexa sends them, and sessions that open and end as on Alexa.

use crate::support::run_probe;

const ASKS: &str = r#"given:
  env:
    Ask: '{"attributes":{"n":1},"reply":{"outputSpeech":{"type":"PlainText","text":"Well?"},"reprompt":{"outputSpeech":{"type":"PlainText","text":"Hello?"}},"shouldEndSession":false}}'
    Forget: '{"attributes":null,"reply":{"outputSpeech":{"type":"PlainText","text":"So?"},"shouldEndSession":null}}'
    End: '{"reply":{"shouldEndSession":true}}'
    Throw: '{"do":[{"error":"oh"}]}'
    SessionEndedRequest: '{"do":[{"log":"ended"}]}'
"#;

#[track_caller]
fn converse(turns: &str) {
    run_probe(&format!("{ASKS}turns:{turns}")).passes(1);
}

#[test]
fn a_request_is_filled_in() {
    converse(
        "
  - request: LaunchRequest
    sent:
      version: '1.0'
      session:
        new: true
        sessionId: { $regex: ^amzn1.echo-api.session. }
        application: { applicationId: amzn1.ask.skill.TEST }
        attributes: {}
        user: { $equals: { userId: amzn1.ask.account.TEST } }
      context:
        System: { apiEndpoint: 'https://api.amazonalexa.com', device: { supportedInterfaces: { $equals: { AudioPlayer: {} } } } }
        AudioPlayer: { playerActivity: IDLE }
      request: { type: LaunchRequest, locale: en-US, timestamp: '2026-01-15T12:00:00Z', requestId: { $regex: ^amzn1.echo-api.request. } }
  - request: { type: Games.Custom, locale: xx, payload: { n: 1 } }
    envelope: { context: { AudioPlayer: null, Extra: 1 } }
    sent: { request: { type: Games.Custom, locale: xx, payload: { n: 1 } }, context: { Extra: 1, AudioPlayer: { $exists: false } } }
  - { request: AlexaSkillEvent.SkillEnabled, locale: de_de, sent: { session: { $exists: false }, request: { locale: de-DE } } }",
    );
}

#[test]
fn the_user_and_the_device_are_as_given() {
    run_probe(
        "
given:
  skillId: amzn1.ask.skill.mine
  user: { id: me, accessToken: linked-token, permissions: ['alexa::profile:email:read'] }
  device: { id: kitchen, interfaces: [Alexa.Presentation.APL], viewport: { shape: ROUND } }
turns:
  - request: LaunchRequest
    sent:
      session: { application: { applicationId: amzn1.ask.skill.mine }, user: { userId: me, accessToken: linked-token } }
      context:
        System:
          user: { permissions: { consentToken: { $exists: true } } }
          device: { deviceId: kitchen, supportedInterfaces: { Alexa.Presentation.APL: { $exists: true }, AudioPlayer: { $exists: false } } }
        Viewport: { shape: ROUND, dpi: 160 }",
    )
    .passes(1);
}

#[test]
fn slots_take_every_form() {
    converse(
        "
  - intent: Order
    confirmationStatus: CONFIRMED
    dialogState: IN_PROGRESS
    slots:
      empty:
      many: [a, b]
      synonym: { value: big, type: Size, resolves: [{ name: large, id: 007 }], confirmationStatus: DENIED }
      unknown: { value: huge, type: Size, resolves: [] }
    sent:
      request:
        dialogState: IN_PROGRESS
        intent:
          confirmationStatus: CONFIRMED
          slots:
            empty: { $equals: { name: empty, confirmationStatus: NONE } }
            many: { value: { $exists: false }, slotValue: { type: List, values: [{ value: a }, { value: b }] } }
            synonym:
              value: big
              confirmationStatus: DENIED
              resolutions:
                resolutionsPerAuthority:
                  - authority: amzn1.er-authority.echo-sdk.amzn1.ask.skill.TEST.Size
                    status: { code: ER_SUCCESS_MATCH }
                    values: [{ value: { name: large, id: '007' } }]
            unknown: { resolutions: { resolutionsPerAuthority: [{ status: { code: ER_SUCCESS_NO_MATCH } }] } }",
    );
}

#[test]
fn scalars_reach_the_skill_as_typed() {
    run_probe(
        "
given: { env: { A: no, B: 1.50 } }
turns:
  - intent: Go
    slots: { a: yes, b: no, c: 007, d: 1.50, e: 10:30, f: true, g: 1e3 }
    envelope: { probe: { do: [{ env: A }, { env: B }] } }
    check: Object.values(request.request.intent.slots).map((slot) => slot.value).join() === 'yes,no,007,1.50,10:30,true,1e3'
    hasAttributes: { results: ['no', '1.50'] }",
    )
    .passes(1);
}

#[test]
fn attributes_last_while_they_are_echoed() {
    converse(
        "
  - { intent: Ask, sent: { session: { new: true } }, capture: { n: $.sessionAttributes.n } }
  - { intent: Forget, withSessionAttributes: { m: 2 }, sent: { session: { new: false, attributes: { n: 1, m: 2 } } }, shouldEndSession: false }
  - { intent: Ask, sent: { session: { new: false, attributes: {} } } }",
    );
}

#[test]
fn an_ended_session_is_followed_by_a_new_one() {
    converse(
        "
  - { intent: Ask, capture: { first: { $js: request.session.sessionId } } }
  - { intent: End, hasAttributes: { n: 1 }, logs: { $not: ended } }
  - { intent: Ask, sent: { session: { new: true, attributes: {}, sessionId: { $not: '${first}' } } } }
  - { request: LaunchRequest, sent: { session: { new: true, attributes: {} } } }",
    );
}

#[test]
fn silence_brings_the_reprompt_and_then_the_end() {
    converse(
        "
  - intent: Ask
  - silence: true
    says: Hello?
    shouldEndSession: true
    sent: { request: { type: SessionEndedRequest, reason: EXCEEDED_MAX_REPROMPTS }, session: { attributes: { n: 1 } } }
  - { silence: true, saysNothing: true, logs: { $not: ended } }",
    );
}

#[test]
fn waiting_ends_the_session_and_moves_the_clock_exactly() {
    converse(
        "
  - intent: Ask
  - wait: 1d 90m
  - { intent: Ask, sent: { session: { new: true }, request: { timestamp: '2026-01-16T13:30:00Z' } } }",
    );
}

#[test]
fn an_error_ends_the_session_and_the_case_goes_on() {
    converse(
        "
  - intent: Ask
  - { intent: Throw, fails: oh, shouldEndSession: true, logs: ended, sent: { request: { type: IntentRequest } } }
  - { intent: Ask, sent: { session: { new: true } } }",
    );
}

#[test]
fn users_have_sessions_of_their_own_on_one_instance() {
    converse(
        "
  - intent: Ask
  - intent: Go
    as: guest
    envelope: { probe: { do: [{ requests: 1 }] } }
    sent: { session: { new: true, attributes: {}, user: { userId: { $not: amzn1.ask.account.TEST } } } }
    hasAttributes: { results: [2] }
  - intent: Go
    coldStart: true
    envelope: { probe: { do: [{ requests: 1 }] } }
    hasAttributes: { n: 1, results: [1] }",
    );
}

#[test]
fn the_question_mark_rule_warns_until_it_is_raised() {
    let turn = |text: &str, rest: &str, level: &str| {
        let reply = format!("{{ outputSpeech: {{ type: SSML, ssml: \"<speak>{text}</speak>\" }}, {rest} }}");
        run_probe(&format!(
            "turns: [{{ intent: Go, rules: {{ {level} }}, envelope: {{ probe: {{ reply: {reply} }} }} }}]"
        ))
    };
    let raised = "question-mark: error";
    turn("Ready?", "shouldEndSession: true", "")
        .passes(1)
        .exits(0, &["warning: turn 1: the speech asks a question, but the session ends"]);
    turn("Ready?", "shouldEndSession: true", "question-mark: off").passes(1).lacks(&["question-mark]"]);
    turn("Ready？", "", raised).fails(&["asks a question, but the session ends [question-mark]"]);
    turn("Ready.", "shouldEndSession: false", raised)
        .fails(&["the session stays open, but the speech asks no question"]);
    turn("Ready?", "shouldEndSession: false", raised).passes(1);
    turn("<audio src='https://a.example/a.mp3?v=1'/>Bye.", "shouldEndSession: true", raised).passes(1);
    let delegate = "{ shouldEndSession: false, directives: [{ type: Dialog.Delegate }] }";
    run_probe(&format!(
        "turns: [{{ intent: Go, rules: {{ {raised} }}, envelope: {{ probe: {{ reply: {delegate} }} }} }}]"
    ))
    .lacks(&["[question-mark]"]);
}
