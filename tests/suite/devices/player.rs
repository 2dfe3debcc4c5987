use serde_json::{Value, json};

use crate::dialogs::stage::{Stage, ask, direct, tell, with};

fn play(behavior: &str, token: Value, previous: Value) -> Value {
    let stream = json!({ "url": "https://example.com/a.mp3", "token": token, "expectedPreviousToken": previous, "offsetInMilliseconds": 500 });
    json!({ "type": "AudioPlayer.Play", "playBehavior": behavior, "audioItem": { "stream": stream } })
}

fn start(token: &str) -> Value {
    play("REPLACE_ALL", token.into(), Value::Null)
}

/// A launch plays `one`, and `two` follows it. Starts and stops are logged.
fn radio(changes: Value) -> Stage {
    let mut orders = json!({
        "LaunchRequest": with(tell("Playing."), start("one")),
        "AudioPlayer.PlaybackStarted": { "do": [{ "log": "started" }] },
        "AudioPlayer.PlaybackStopped": { "do": [{ "log": "stopped" }] },
        "AudioPlayer.PlaybackNearlyFinished": direct(play("ENQUEUE", "two".into(), "one".into())),
        "AMAZON.PauseIntent": direct(json!({ "type": "AudioPlayer.Stop" })),
        "AMAZON.HelpIntent": ask("Which station?"),
    });
    orders.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Stage::new(orders)
}

const STARTED: &str = "logs: { $equals: started }";

#[test]
fn the_queue_plays_in_order_and_offsets_follow_the_clock() {
    radio(json!({})).passes(&format!(
        "
      - {{ request: LaunchRequest, playsStream: {{ token: one }}, {STARTED}, sent: {{ context: {{ AudioPlayer: {{ playerActivity: IDLE }} }} }} }}
      - wait: 90s
      - player: nearlyFinished
        playsStream: {{ behavior: ENQUEUE, token: two, previousToken: one }}
        sent:
          session: {{ $exists: false }}
          context: {{ AudioPlayer: {{ token: one, playerActivity: PLAYING }} }}
          request: {{ token: one, offsetInMilliseconds: 90500 }}
      - {{ player: finished, {STARTED}, sent: {{ request: {{ type: AudioPlayer.PlaybackFinished, token: one }} }} }}
      - wait: 1s
      - {{ player: finished, logs: {{ $equals: '' }}, sent: {{ request: {{ token: two, offsetInMilliseconds: 1500 }} }} }}
      - {{ intent: Menu, sent: {{ context: {{ AudioPlayer: {{ token: two, playerActivity: FINISHED }} }} }} }}"
    ));
}

#[test]
fn talking_interrupts_the_stream_until_the_session_ends() {
    radio(json!({})).passes(
        "
      - request: LaunchRequest
      - wait: 10s
      - user: ask corner cafe for help
        logs: { $equals: stopped }
        sent: { context: { AudioPlayer: { playerActivity: STOPPED, offsetInMilliseconds: 10500 } } }
      - wait: 5s
      - { user: the menu, logs: \"stopped\\nstarted\", sent: { context: { AudioPlayer: { offsetInMilliseconds: 15500 } } } }"
    );
}

#[test]
fn stop_pauses_the_stream_and_its_offset() {
    radio(json!({})).passes(
        "
      - request: LaunchRequest
      - { user: stop, stopsStream: true, logs: { $equals: stopped }, sent: { request: { intent: { name: AMAZON.PauseIntent } } } }
      - wait: 1h
      - user: resume
        sent: { context: { AudioPlayer: { token: one, offsetInMilliseconds: 500, playerActivity: STOPPED } } }",
    );
}

#[test]
fn exit_stops_the_stream() {
    let run = radio(json!({}))
        .run("\n      - request: LaunchRequest\n      - { user: exit, logs: stopped }\n      - player: finished");
    run.fails(&["turn 3: `finished` needs a stream that is playing"]);
}

#[test]
fn buttons_reach_the_skill_and_a_new_stream_empties_the_queue() {
    radio(json!({ "PlaybackController.NextCommandIssued": direct(start("three")) })).passes(
        "
      - request: LaunchRequest
      - { player: play, sent: { request: { type: PlaybackController.PlayCommandIssued } } }
      - { player: pause, sent: { request: { type: PlaybackController.PauseCommandIssued } } }
      - { player: previous, sent: { request: { type: PlaybackController.PreviousCommandIssued } } }
      - player: nearlyFinished
      - { player: next, playsStream: { token: three }, logs: \"stopped\\nstarted\" }
      - { player: finished, logs: { $equals: '' }, sent: { request: { token: three } } }",
    );
}

#[test]
fn the_queue_can_be_cleared_or_replaced() {
    let clear = |behavior| json!({ "type": "AudioPlayer.ClearQueue", "clearBehavior": behavior });
    let after = |directive, turns: &str| {
        let opening = "\n      - request: LaunchRequest\n      - player: nearlyFinished";
        radio(json!({ "PlaybackController.NextCommandIssued": direct(directive) }))
            .passes(&format!("{opening}{turns}"));
    };
    after(clear("CLEAR_ALL"), "\n      - { player: next, logs: { $equals: stopped } }");
    after(clear("CLEAR_ENQUEUED"), "\n      - player: next\n      - { player: finished, logs: { $equals: '' } }");
    after(
        play("REPLACE_ENQUEUED", "three".into(), Value::Null),
        "\n      - player: next\n      - player: finished\n      - { player: finished, sent: { request: { token: three } } }",
    );
}

#[test]
fn a_stream_enqueued_after_the_last_has_finished_plays_at_once() {
    radio(json!({ "Menu": direct(play("ENQUEUE", "two".into(), "one".into())) })).passes(&format!(
        "\n      - request: LaunchRequest\n      - player: finished\n      - {{ intent: Menu, {STARTED} }}"
    ));
}

#[test]
fn a_stream_with_the_wrong_previous_token_is_dropped() {
    let stage =
        radio(json!({ "AudioPlayer.PlaybackNearlyFinished": direct(play("ENQUEUE", "two".into(), "zero".into())) }));
    let run = stage.run(
        "\n      - request: LaunchRequest\n      - player: nearlyFinished\n      - { player: finished, logs: { $equals: '' } }",
    );
    run.passes(1).exits(0, &["the stream `two` is to follow `zero`, but the last stream is `one`"]);
}

#[test]
fn numbers_as_tokens_come_back_as_strings() {
    radio(json!({
        "LaunchRequest": direct(play("REPLACE_ALL", 0.into(), Value::Null)),
        "AudioPlayer.PlaybackNearlyFinished": direct(play("ENQUEUE", 1.into(), "0".into())),
    }))
    .passes(&format!(
        "
      - request: LaunchRequest
      - {{ player: nearlyFinished, sent: {{ request: {{ token: '0' }} }} }}
      - {{ player: finished, {STARTED} }}"
    ));
}

#[test]
fn a_failed_stream_may_be_replaced() {
    radio(json!({ "AudioPlayer.PlaybackFailed": direct(start("spare")) })).passes(&format!(
        "
      - request: LaunchRequest
      - player: failed
        {STARTED}
        sent: {{ request: {{ token: one, error: {{ type: MEDIA_ERROR_SERVICE_UNAVAILABLE }}, currentPlaybackState: {{ token: one }} }} }}"
    ));
}

#[test]
fn a_skill_that_fails_on_an_event_is_told_so() {
    radio(json!({
        "AudioPlayer.PlaybackNearlyFinished": { "do": [{ "error": "no feed" }] },
        "System.ExceptionEncountered": { "do": [{ "log": "told" }] },
    }))
    .passes("\n      - request: LaunchRequest\n      - { player: nearlyFinished, fails: no feed, logs: told }");
}

#[test]
fn an_event_needs_a_player_and_a_stream() {
    let event = "\n      - player: nearlyFinished";
    radio(json!({})).run(event).fails(&["needs a stream that is playing"]);
    radio(json!({}))
        .given(json!({ "device": { "interfaces": ["VideoApp"] } }))
        .run(event)
        .fails(&["has no audio player"]);
    radio(json!({}))
        .run(&format!("\n      - request: LaunchRequest\n      - intent: AMAZON.HelpIntent{event}"))
        .fails(&["waits for the open session to end"]);
}

#[test]
fn a_written_event_may_be_about_any_stream() {
    radio(json!({})).passes(
        "\n      - { request: { type: AudioPlayer.PlaybackNearlyFinished, token: one }, playsStream: { token: two } }",
    );
}

#[test]
fn written_requests_only_turns_events_off() {
    radio(json!({}))
        .given(json!({ "habits": { "writtenRequestsOnly": true } }))
        .passes("\n      - { request: LaunchRequest, playsStream: { token: one }, logs: { $equals: '' } }");
}
