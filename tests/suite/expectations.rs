//! Each expectation key, where it holds and where it does not.

use crate::support::{check_both_ways, run_probe};

fn replying(reply: &str) -> String {
    format!("intent: Go, envelope: {{ probe: {{ reply: {reply} }} }}")
}

fn doing(actions: &str) -> String {
    format!("intent: Go, envelope: {{ probe: {{ do: [{actions}] }} }}")
}

#[test]
fn speech() {
    let ask = &replying(
        r#"{ outputSpeech: { type: SSML, ssml: "<speak> Fish &amp;  <emphasis level='strong'>chips</emphasis>.<break time='1s'/>Yes?</speak>" },
             reprompt: { outputSpeech: { type: PlainText, text: "Say yes." } }, shouldEndSession: false }"#.replace('\n', " ").as_str(),
    );
    let plain = &replying("{ outputSpeech: { type: PlainText, text: 11 points } }");
    let mute = &replying("{}");
    let empty = &replying("{ outputSpeech: { type: SSML, ssml: <speak></speak> } }");
    check_both_ways(
        "{}",
        &[
            (ask, "says: 'Fish & chips. Yes?'", "says: Fish & chips.", "speech differs"),
            (ask, "says: 'Fish &amp;   chips.Yes?'", "says: 'fish & chips. yes?'", "speech differs"),
            (ask, "says: [Other, 'Fish & chips. Yes?']", "says: [One, Two]", "speech is none of the 2 alternatives"),
            (
                ask,
                r#"says: "<speak>Fish &amp; <emphasis level='strong'>chips</emphasis>.<break time='1s'/>Yes?</speak>""#,
                r#"says: "Fish &amp; chips.<break time='1s'/>Yes?""#,
                "speech differs",
            ),
            (ask, "saysLike: '& chips'", "saysLike: emphasis", "speech does not contain `emphasis`"),
            (ask, r#"saysLike: "<break time='1s'/>""#, r#"saysLike: "<break time='2s'/>""#, "does not contain `<break"),
            (plain, "saysLike: ' 11 points'", "saysLike: ' 1 point'", "speech does not contain"),
            (
                &replying("{ outputSpeech: { type: PlainText, text: Grüße } }"),
                "says: Gru\u{308}ße",
                "saysLike: { $not: u\u{308} }",
                "should not contain",
            ),
            (plain, "saysLike: 11", "saysLike: 011", "does not contain `011`"),
            (ask, "reprompts: Say yes.", "reprompts: Say no.", "reprompt differs"),
            (ask, "repromptsLike: yes", "repromptsLike: Yes", "reprompt does not contain `Yes`"),
            (ask, "saysNothing: false", "saysNothing: true", "there is speech"),
            (ask, "repromptsNothing: false", "repromptsNothing: true", "there is a reprompt"),
            (mute, "saysNothing: true", "saysNothing: false", "there is no speech"),
            (mute, "repromptsNothing: true", "repromptsNothing: false", "there is no reprompt"),
            (empty, "saysNothing: true", "says: { $not: Hello }", "there is no speech"),
            (plain, "says: 11 points", "repromptsLike: points", "there is no reprompt"),
            (ask, "shouldEndSession: false", "shouldEndSession: true", "the session stayed open"),
            (plain, "shouldEndSession: true", "shouldEndSession: false", "the session ended"),
        ],
    );
}

#[test]
fn dialog() {
    let with = |directive| {
        replying(&format!("{{ outputSpeech: {{ type: PlainText, text: 'Well?' }}, directives: [{directive}] }}"))
    };
    let elicit = &with("{ type: Dialog.ElicitSlot, slotToElicit: size }");
    let confirm = &with("{ type: Dialog.ConfirmSlot, slotToConfirm: size }");
    let intent = &with("{ type: Dialog.ConfirmIntent }");
    check_both_ways(
        "{}",
        &[
            (elicit, "elicitsSlot: size", "elicitsSlot: drink", "the elicited slot differs"),
            (elicit, "shouldEndSession: false", "confirmsSlot: size", "no slot is up for confirmation"),
            (confirm, "confirmsSlot: size", "confirmsSlot: drink", "the slot to confirm differs"),
            (confirm, "confirmsIntent: false", "elicitsSlot: size", "no slot is elicited"),
            (intent, "confirmsIntent: true", "confirmsIntent: false", "the intent is up for confirmation"),
            (elicit, "confirmsIntent: false", "confirmsIntent: true", "the intent is not up for confirmation"),
        ],
    );
}

#[test]
fn cards() {
    let simple = &replying("{ card: { type: Simple, title: 007, content: green tea } }").replace("007", "'007'");
    let standard = &replying(
        "{ card: { type: Standard, title: Tea, text: black tea, \
           image: { smallImageUrl: 'https://a.example/s.png', largeImageUrl: 'https://a.example/l.png' } } }",
    );
    check_both_ways(
        "{}",
        &[
            (simple, "hasCardTitle: 007", "hasCardTitle: 7", "the card's title differs"),
            (simple, "hasCardContent: green tea", "hasCardContent: green", "the card's content differs"),
            (simple, "hasCardContentLike: green", "hasCardContentLike: black", "content does not contain `black`"),
            (standard, "hasCardText: black tea", "hasCardText: black", "the card's text differs"),
            (standard, "hasCardTextLike: black", "hasCardTextLike: green", "text does not contain `green`"),
            (
                standard,
                "hasSmallImageUrlLike: s.png",
                "hasSmallImageUrlLike: l.png",
                "small image URL does not contain",
            ),
            (
                standard,
                "hasLargeImageUrlLike: l.png",
                "hasLargeImageUrlLike: s.png",
                "large image URL does not contain",
            ),
            (standard, "hasCardTitle: Tea", "hasCardContent: black tea", "the card is of type Standard, not Simple"),
            (&replying("{}"), "hasCardTitle: { $exists: false }", "hasCardTitle: Tea", "there is no card"),
        ],
    );
}

#[test]
fn media() {
    let with = |directive| replying(&format!("{{ directives: [{directive}] }}"));
    let play = &with(
        "{ type: AudioPlayer.Play, playBehavior: ENQUEUE, audioItem: { stream: \
           { url: 'https://a.example/2.mp3', token: '2', expectedPreviousToken: '1', offsetInMilliseconds: 0 } } }",
    );
    let stop = &with("{ type: AudioPlayer.Stop }");
    let clear = &with("{ type: AudioPlayer.ClearQueue, clearBehavior: CLEAR_ALL }");
    let video = &with(
        "{ type: VideoApp.Launch, videoItem: { source: 'https://a.example/v.mp4', metadata: { title: T, subtitle: S } } }",
    );
    let document = &with(
        "{ type: Alexa.Presentation.APL.RenderDocument, token: home, document: { type: APL }, datasources: { d: { n: 1 } } }",
    );
    let whole =
        "playsStream: { behavior: ENQUEUE, url: 'https://a.example/2.mp3', token: 2, previousToken: 1, offset: 0 }";
    check_both_ways(
        "{ device: screen }",
        &[
            (play, whole, "playsStream: { token: 3 }", "`token` in the stream differs"),
            (play, "playsStream: true", "playsStream: { offset: 5 }", "`offset` in the stream differs"),
            (play, "stopsStream: false", "playsStream: { behavior: REPLACE_ALL }", "`behavior` in the stream differs"),
            (stop, "playsStream: false", "playsStream: { token: 2 }", "there is no AudioPlayer.Play directive"),
            (stop, "stopsStream: true", "stopsStream: false", "the stream is stopped"),
            (clear, "clearsQueue: CLEAR_ALL", "clearsQueue: CLEAR_ENQUEUED", "the clear behavior differs"),
            (clear, "clearsQueue: true", "stopsStream: true", "there is no AudioPlayer.Stop directive"),
            (
                video,
                "playsVideo: { source: { $contains: v.mp4 }, title: T, subtitle: S }",
                "playsVideo: { title: S }",
                "`title` in the video differs",
            ),
            (
                document,
                "rendersDocument: { token: home, document: { type: APL }, datasources: { d: { n: 1 } } }",
                "rendersDocument: { datasources: { d: { n: 2 } } }",
                "`datasources.d.n` in the rendered document differs",
            ),
            (
                document,
                "playsVideo: false",
                "rendersDocument: { token: away }",
                "`token` in the rendered document differs",
            ),
        ],
    );
}

#[test]
fn state() {
    let put = |id| {
        format!(
            "{{ dynamodb: [PutItem, {{ TableName: Scores, Item: {{ id: {{ S: {id} }}, attributes: {{ M: {{ best: {{ N: '7' }} }} }} }} }}] }}"
        )
    };
    let stores = &doing(&put("amzn1.ask.account.TEST"));
    let stores_another = &format!("{}, withStoredAttributes: {{ best: 7 }}", doing(&put("other")));
    let session = "intent: Go, withSessionAttributes: { round: 1, deep: { a: 1, b: 2 } }";
    check_both_ways(
        "{ persistence: { table: Scores }, dynamodb: { Log: { items: [{ id: a, n: 1 }, { id: b, n: 2 }] } } }",
        &[
            (
                session,
                "hasAttributes: { round: 1.0, deep: { a: 1 } }",
                "hasAttributes: { round: '1' }",
                "`round` in the session's attributes differs",
            ),
            (
                session,
                "hasAttributes: { gone: { $exists: false } }",
                "hasAttributes: { deep: { c: 3 } }",
                "`deep.c` in the session's attributes is missing",
            ),
            (
                stores,
                "storesAttributes: { best: 7 }",
                "storesAttributes: { best: 8 }",
                "`best` in the stored attributes differs",
            ),
            (
                stores_another,
                "storesAttributes: false",
                "storesAttributes: { best: 7 }",
                "this turn did not store the user's attributes",
            ),
            (
                session,
                "hasItems: { Log: [{ n: { $gt: 0 } }, { id: a }] }",
                "hasItems: { Log: [{ n: 3 }] }",
                "no item in `Log` matches",
            ),
            (
                session,
                "hasItems: { Log: [{ n: 2 }] }",
                "hasItems: { Log: [{ n: 2 }, { id: b }] }",
                "is taken by another listed item",
            ),
            (
                session,
                "hasItems: { Scores: { $length: 0 } }",
                "hasItems: { Logs: { $length: 0 } }",
                "there is no table `Logs`",
            ),
        ],
    );
}

#[test]
fn envelopes() {
    let turn = &replying("{ directives: [{ type: A.One, n: 1 }, { type: A.Two, n: 2 }] }");
    check_both_ways(
        "{}",
        &[
            (turn, "response: { version: '1.0' }", "response: { version: 1.0 }", "`version` in the response differs"),
            (
                turn,
                "response: { response: { directives: [{ n: 1 }, { n: 2 }] } }",
                "response: { response: { directives: [{ n: 1 }] } }",
                "has 2 elements, not 1",
            ),
            (
                turn,
                "sent: { request: { intent: { name: Go } } }",
                "sent: { session: { new: false } }",
                "`session.new` in the request differs",
            ),
            (
                turn,
                "paths: { '$.response.directives[0].n': 1 }",
                "paths: { $.response.card: { $not: 1 } }",
                "finds nothing in the response",
            ),
            (turn, "paths: { '$..n': [1, 2] }", "paths: { '$..n': 1 }", "differs"),
            ("silence: true", "saysNothing: true", "paths: { $.a: { $exists: false } }", "the skill was not called"),
            ("silence: true", "shouldEndSession: true", "sent: { a: { $exists: false } }", "the skill was not called"),
        ],
    );
}

#[test]
fn effects() {
    let busy = &doing(
        "{ dynamodb: [Scan, { TableName: Log }] }, { log: score 1 }, { sleep: 5 }, { warn: careful }, \
         { http: { method: POST, url: 'https://a.example/x?y=1', body: { n: 1, m: 2 } } }",
    );
    let idle = &doing("{ sleep: 5 }");
    check_both_ways(
        "{ dynamodb: { Log: {} }, http: [{ url: '*' }] }",
        &[
            (
                busy,
                "calls: [{ operation: Scan }, { service: http }]",
                "calls: [{ service: http }, { operation: Scan }]",
                "no call matches after the one",
            ),
            (
                busy,
                "calls: [{ url: '*/x?y=*', body: { n: 1 } }]",
                "calls: [{ service: http, body: { n: 2 } }]",
                "no call matches",
            ),
            (
                busy,
                "calls: [{ operation: PutItem, count: 0 }]",
                "calls: [{ operation: Scan, count: 2 }]",
                "the number of matching calls differs",
            ),
            (busy, "calls: [{ count: { $lte: 2 } }]", "calls: []", "the skill made 2 of the calls that `[]` rules out"),
            (idle, "calls: []", "calls: [{ service: dynamodb }]", "no call matches"),
            (
                idle,
                "calls: [{ service: clock, operation: sleep }]",
                "calls: [{ service: clock, operation: now }]",
                "no call matches",
            ),
            (busy, "logs: score 1", "logs: score 2", "the log does not contain `score 2`"),
            (busy, "logs: { $not: ERROR }", "logs: { $not: careful }", "the log should not contain `careful`"),
        ],
    );
}

#[test]
fn failure() {
    check_both_ways(
        "{}",
        &[
            (
                &doing("{ error: no such drink }"),
                "fails: such drink",
                "fails: such food",
                "the error does not contain `such food`",
            ),
            ("intent: Go", "saysNothing: true", "fails: anything", "the skill did not fail"),
        ],
    );
}

#[test]
fn fails_never_excuses_a_limit_a_crash_or_an_unanswered_call() {
    let case = |actions, text| format!("  - turns: [{{ {}, fails: {text} }}]\n", doing(actions));
    let cases = [
        case("{ sleep: 9000 }", "time"),
        case("{ panic: oh }", "crashed"),
        case("{ http: 'https://a.example' }, { error: oh }", "oh"),
    ];
    run_probe(&format!("cases:\n{}", cases.concat())).fails(&["0 passed, 3 failed"]);
}

#[test]
fn check() {
    let turn = &replying("{ outputSpeech: { type: PlainText, text: Two words } }");
    check_both_ways(
        "{}",
        &[
            (
                turn,
                "check: 'speech.split(\" \").length === 2'",
                "check: speech.length",
                "the check gave `9`, not `true`",
            ),
            (
                turn,
                "check: request.request.intent.name === 'Go'",
                "check: response.nothing.here",
                "the check failed: TypeError",
            ),
            (
                turn,
                "check: 'const v = response.version; v === \"1.0\"'",
                "check: 'if (false) return true'",
                "gave `undefined`",
            ),
            (
                turn,
                "check: ['return true', 'Promise.resolve(true)']",
                "check: ['true', 'false']",
                "the check gave `false`",
            ),
        ],
    );
}

#[test]
fn a_turn_reports_all_that_fail_and_the_case_ends_there() {
    run_probe("turns: [{ intent: Go, says: A, hasCardTitle: B }, { intent: Next, says: C }]")
        .fails(&["turn 1: there is no speech", "turn 1: there is no card"])
        .lacks(&["turn 2"]);
}
