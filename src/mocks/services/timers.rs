//! One user's timers.

use indexmap::IndexMap;
use jiff::fmt::temporal::SpanParser;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Call, Outcome, error, iso, ok, require};
use crate::mocks::http::HttpResponse;

const MOST: usize = 25;
const LONGEST: SignedDuration = SignedDuration::from_hours(2);
const LONGEST_LABEL: usize = 256;

#[derive(Default)]
pub struct Timers {
    by_id: IndexMap<String, Timer>,
    created: u64,
}

struct Timer {
    label: Option<String>,
    duration: SignedDuration,
    created: Timestamp,
    updated: Timestamp,
    /// As of `updated`.
    remaining: SignedDuration,
    is_paused: bool,
}

impl Timers {
    pub(super) fn serve(&mut self, call: &Call) -> Outcome {
        match call.operation {
            "CreateTimer" => return self.create(call),
            "GetTimer" => return ok(&self.find(call)?.describe(call.id, call.now)),
            "GetTimers" => {
                let timers: Vec<_> = self.by_id.iter().map(|(id, timer)| timer.describe(id, call.now)).collect();
                return ok(&json!({"totalCount": timers.len(), "timers": timers, "nextToken": null}));
            }
            "DeleteTimers" => self.by_id.clear(),
            "DeleteTimer" => {
                self.find(call)?;
                self.by_id.shift_remove(call.id);
            }
            _ => self.find(call)?.pause_or_resume(call)?,
        }
        Ok(HttpResponse::empty(200))
    }

    fn create(&mut self, call: &Call) -> Outcome {
        call.require_session()?;
        let timer = Timer::read(call)?;
        let active = || self.by_id.values().filter(|other| !other.has_rung(call.now));
        let is_unique = timer.label.is_none() || active().all(|other| other.label != timer.label);
        require(is_unique, "DUPLICATE_TIMER_LABEL", "Another timer has this label.")?;
        if active().count() == MOST {
            return Err(error(403, "MAX_TIMERS_EXCEEDED", "The user has too many timers."));
        }
        self.created += 1;
        let id = call.new_id(self.created);
        let description = timer.describe(&id, call.now);
        self.by_id.insert(id, timer);
        ok(&description)
    }

    fn find(&mut self, call: &Call) -> Outcome<&mut Timer> {
        self.by_id.get_mut(call.id).ok_or_else(|| error(404, "ALERT_NOT_FOUND", "There is no such timer."))
    }
}

impl Timer {
    fn read(call: &Call) -> Outcome<Self> {
        let body = call.body()?;
        let duration = body["duration"].as_str().and_then(|text| SpanParser::new().parse_duration(text).ok());
        let duration = duration
            .ok_or_else(|| error(400, "INVALID_DURATION_FORMAT", "`duration` must be ISO 8601, such as `PT10M`."))?;
        require(duration.is_positive() && duration <= LONGEST, "DURATION_OUT_OF_RANGE", "The most is two hours.")?;
        let label = body["timerLabel"].as_str().filter(|label| !label.is_empty());
        let invalid_unless = |condition, message| require(condition, "INVALID_INPUT", message);
        invalid_unless(label.is_none_or(|label| label.chars().count() <= LONGEST_LABEL), "`timerLabel` is too long.")?;
        invalid_unless(body["creationBehavior"].is_object(), "`creationBehavior` is missing.")?;
        let operation = &body["triggeringBehavior"]["operation"];
        let has_text = |field| operation[field][0]["text"].is_string();
        let is_complete = match operation["type"].as_str() {
            // A notification has nothing but its sound.
            Some("NOTIFY_ONLY") => body["triggeringBehavior"]["notificationConfig"]["playAudible"] != false,
            Some("ANNOUNCE") => has_text("textToAnnounce"),
            Some("LAUNCH_TASK") => has_text("textToConfirm") && operation["task"].is_object(),
            _ => false,
        };
        invalid_unless(is_complete, "`triggeringBehavior.operation` is missing or incomplete.")?;
        let (label, now) = (label.map(String::from), call.now);
        Ok(Self { label, duration, created: now, updated: now, remaining: duration, is_paused: false })
    }

    fn pause_or_resume(&mut self, call: &Call) -> Outcome<()> {
        call.require_session()?;
        let pauses = call.operation == "PauseTimer";
        if pauses {
            require(!self.is_paused, "TIMER_ALREADY_PAUSED", "The timer is paused already.")?;
            require(!self.has_rung(call.now), "INVALID_INPUT", "The timer has gone off.")?;
            self.remaining = self.rings().duration_since(call.now);
        } else {
            require(self.is_paused, "TIMER_IS_NOT_PAUSED", "The timer is not paused.")?;
        }
        (self.is_paused, self.updated) = (pauses, call.now);
        Ok(())
    }

    fn rings(&self) -> Timestamp {
        self.updated.checked_add(self.remaining).unwrap_or(Timestamp::MAX)
    }

    fn has_rung(&self, now: Timestamp) -> bool {
        !self.is_paused && self.rings() <= now
    }

    fn describe(&self, id: &str, now: Timestamp) -> Value {
        let running = if self.has_rung(now) { "OFF" } else { "ON" };
        json!({
            "id": id,
            "status": if self.is_paused { "PAUSED" } else { running },
            "duration": self.duration.to_string(),
            "timerLabel": self.label,
            "triggerTime": (!self.is_paused).then(|| iso(self.rings())),
            "createdTime": iso(self.created),
            "updatedTime": iso(self.updated),
            "remainingTimeWhenPaused": self.is_paused.then(|| self.remaining.to_string()),
        })
    }
}
