//! The kinds of request, and what each means for the session.

pub const LAUNCH: &str = "LaunchRequest";
pub const INTENT: &str = "IntentRequest";
pub const SESSION_ENDED: &str = "SessionEndedRequest";
pub const CAN_FULFILL: &str = "CanFulfillIntentRequest";
pub const CONNECTIONS_RESPONSE: &str = "Connections.Response";
pub const SESSION_RESUMED: &str = "SessionResumedRequest";
pub const USER_EVENT: &str = "Alexa.Presentation.APL.UserEvent";
pub const EXCEPTION: &str = "System.ExceptionEncountered";
pub const STARTED: &str = "AudioPlayer.PlaybackStarted";
pub const NEARLY_FINISHED: &str = "AudioPlayer.PlaybackNearlyFinished";
pub const FINISHED: &str = "AudioPlayer.PlaybackFinished";
pub const STOPPED: &str = "AudioPlayer.PlaybackStopped";
pub const FAILED: &str = "AudioPlayer.PlaybackFailed";
pub const PLAY_BUTTON: &str = "PlaybackController.PlayCommandIssued";
pub const PAUSE_BUTTON: &str = "PlaybackController.PauseCommandIssued";
pub const NEXT_BUTTON: &str = "PlaybackController.NextCommandIssued";
pub const PREVIOUS_BUTTON: &str = "PlaybackController.PreviousCommandIssued";

/// Enough of them to catch a slip of the pen. A case may send any other.
pub const KNOWN: &[&str] = &[
    LAUNCH,
    INTENT,
    SESSION_ENDED,
    CAN_FULFILL,
    CONNECTIONS_RESPONSE,
    SESSION_RESUMED,
    USER_EVENT,
    EXCEPTION,
    STARTED,
    NEARLY_FINISHED,
    FINISHED,
    STOPPED,
    FAILED,
    PLAY_BUTTON,
    PAUSE_BUTTON,
    NEXT_BUTTON,
    PREVIOUS_BUTTON,
    "Alexa.Presentation.APLT.UserEvent",
    "Connections.Request",
    "Dialog.API.Invoked",
    "Display.ElementSelected",
    "Messaging.MessageReceived",
];

pub fn is_player_event(kind: &str) -> bool {
    kind.starts_with("AudioPlayer.") || kind.starts_with("PlaybackController.")
}

/// Whether `AudioPlayer.Play` may answer it.
pub fn may_start_stream(kind: &str) -> bool {
    !matches!(kind, STARTED | FINISHED | STOPPED)
}

/// Whether Alexa speaks and shows what the skill answers.
pub fn is_conversation(kind: &str) -> bool {
    has_session(kind) && kind != SESSION_ENDED
}

/// Events come without a session, and leave an open one as it is.
pub fn has_session(kind: &str) -> bool {
    const EVENTS: [&str; 6] = [
        "AlexaSkillEvent.",
        "AlexaHouseholdListEvent.",
        "Reminders.",
        "Messaging.",
        "Alexa.DataStore.",
        "Alexa.Authorization.",
    ];
    !(is_player_event(kind) || kind == EXCEPTION || EVENTS.iter().any(|family| kind.starts_with(family)))
}
