//! One input, and the requests that it causes.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::envelope::{Envelope, Request};
use super::reply::{self, Fate, Reply};
use super::request_types::{self as kinds, has_session};
use super::session::Session;
use super::{Asked, Cue, Input, Line, Outcome, Outgoing, SessionHabit, User, World, rules};
use crate::mocks::Visitor;

pub struct Round<'a> {
    pub world: &'a mut World,
    pub user: &'a mut User,
    pub cue: &'a Cue<'a>,
    pub outcome: Outcome,
    line: &'a mut dyn Line,
    sent: usize,
    /// The skill has failed, and what follows only winds things up.
    failed: bool,
    /// The cue's session attributes are for its first request.
    overwritten: bool,
}

/// Whether a request is what the input was about, or only came along with it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Subject,
    Incidental,
}

pub type Fields = Map<String, Value>;

pub fn fields<const N: usize>(entries: [(&str, Value); N]) -> Fields {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

impl<'a> Round<'a> {
    pub fn new(world: &'a mut World, user: &'a mut User, cue: &'a Cue<'a>, line: &'a mut dyn Line) -> Self {
        Self { world, user, cue, line, outcome: Outcome::default(), sent: 0, failed: false, overwritten: false }
    }

    pub fn play(mut self) -> Outcome {
        let acted = match self.cue.input {
            Input::Request { kind, fields } => {
                self.written_request(kind, fields.as_deref().cloned().unwrap_or_default());
                Ok(())
            }
            Input::Intent { intent, dialog_state } => self.written_intent(intent, *dialog_state),
            Input::Utterance(words) => self.hear(words),
            Input::Silence => {
                self.outcome.speech = self.user.session.as_mut().and_then(|session| session.reprompt.take());
                self.end_session("EXCEEDED_MAX_REPROMPTS");
                Ok(())
            }
            Input::Player(event) => self.move_player(*event),
            Input::Wait(duration) => {
                let until = self.world.clock.elapsed().saturating_add(*duration);
                self.end_session("EXCEEDED_MAX_REPROMPTS");
                self.resume_player();
                self.world.clock.advance_to(until);
                Ok(())
            }
        };
        self.outcome.refusal = acted.err();
        self.resume_player();
        if let Some(session) = &self.user.session {
            self.outcome.session_is_open = true;
            self.outcome.attributes = session.attributes.clone();
        }
        self.outcome
    }

    pub fn written_request(&mut self, kind: &str, mut fields: Fields) {
        match kind {
            _ if kinds::is_player_event(kind) => self.written_player_event(kind, fields),
            _ if !has_session(kind) => drop(self.exchange(kind, &fields, Role::Subject)),
            kinds::SESSION_ENDED => {
                fields.entry("reason").or_insert("USER_INITIATED".into());
                self.open_session();
                self.close_session(&fields, Role::Subject);
            }
            _ => {
                let renews = matches!(kind, kinds::LAUNCH | kinds::CONNECTIONS_RESPONSE | kinds::CAN_FULFILL);
                if renews && self.world.setup.habits.session == SessionHabit::Alexa {
                    self.user.session = None;
                }
                if kind == kinds::USER_EVENT
                    && let Some(token) = self.user.session.as_ref().and_then(|session| session.document_token.clone())
                {
                    fields.entry("token").or_insert(token);
                }
                if matches!(kind, kinds::LAUNCH | kinds::INTENT) {
                    self.interrupt_player();
                }
                self.converse(kind, &fields);
            }
        }
    }

    /// Sends a request within the session, which it opens if need be, and acts on the response.
    pub fn converse(&mut self, kind: &str, fields: &Fields) -> Option<Arc<Value>> {
        self.open_session();
        let Some(response) = self.exchange(kind, fields, Role::Subject) else {
            self.report_failure();
            return None;
        };
        let reply = Reply(&response);
        self.outcome.speech = match (self.outcome.speech.take(), reply.speech()) {
            (Some(earlier), Some(later)) => Some(earlier.followed_by(&later)),
            (earlier, later) => earlier.or(later),
        };
        self.outcome.reprompt = reply.reprompt();
        self.outcome.asked = reply.dialog_directive().and_then(asked_by);
        let habits = self.world.setup.habits;
        let before = self.user.session.as_ref().map(|session| session.attributes.clone()).unwrap_or_default();
        self.outcome.attributes = before.after(&response, habits.attributes);
        let fate = reply.fate(&self.world.setup.device);
        self.user.session.take_if(|_| match habits.session {
            SessionHabit::Alexa => fate == Fate::Ends,
            SessionHabit::UntilEnded => reply.body()["shouldEndSession"] == true,
            SessionHabit::Endless => false,
        });
        if let Some(session) = &mut self.user.session {
            session.attributes = self.outcome.attributes.clone();
            session.reprompt = self.outcome.reprompt.clone().filter(|_| fate == Fate::Listens);
            if let Some(document) = reply.directive(reply::RENDER) {
                session.document_token = document.get("token").cloned();
            }
        }
        self.obey_player_directives(reply);
        Some(response)
    }

    /// Ends the session, if one is open, from Alexa's side.
    pub fn end_session(&mut self, reason: &str) {
        if self.user.session.is_some() {
            self.open_session();
            self.close_session(&fields([("reason", reason.into())]), Role::Subject);
        }
    }

    /// One request and its response, which is checked against the rules.
    pub fn exchange(&mut self, kind: &str, fields: &Fields, role: Role) -> Option<Arc<Value>> {
        self.world.requests += 1;
        let id = format!("amzn1.echo-api.request.00000000-0000-4000-8000-{:012}", self.world.requests);
        let envelope = Envelope {
            setup: &self.world.setup,
            user: self.user,
            with_session: has_session(kind),
            player: self.user.player.state(self.world.clock.elapsed()),
            request: Request { kind, id: &id, now: self.world.clock.now(), locale: self.cue.locale, fields },
        };
        let envelope = envelope.to_text(self.cue.patch.filter(|_| role == Role::Subject));
        if let Some(session) = self.user.session.as_mut().filter(|_| has_session(kind)) {
            session.is_new = false;
        }
        if role == Role::Subject {
            self.outcome.subject = Some(self.sent);
        }
        self.sent += 1;
        let request_id = fields.get("requestId").and_then(Value::as_str).map_or(id, str::to_owned);
        let visitor = Visitor {
            identity: self.user.identity.clone(),
            request_id,
            request_type: kind.to_owned(),
            locale: self.cue.locale,
        };
        let response = self.line.send(Outgoing { envelope, visitor, is_error_notice: self.failed });
        match &response {
            Some(response) if !self.failed => {
                let answered = rules::Answered {
                    kind,
                    fields,
                    reply: Reply(response),
                    device: &self.world.setup.device,
                    cue: self.cue,
                };
                rules::check(&answered, &mut self.outcome.violations);
            }
            _ => self.failed = true,
        }
        response
    }

    fn open_session(&mut self) {
        let session = self.user.session.get_or_insert_with(|| {
            self.world.sessions += 1;
            Session::new(self.world.sessions)
        });
        if let Some(attributes) = self.cue.session_attributes.filter(|_| !self.overwritten) {
            session.attributes.overwrite(attributes);
            self.overwritten = true;
        }
    }

    /// Alexa does nothing with the response to this.
    fn close_session(&mut self, fields: &Fields, role: Role) {
        let response = self.exchange(kinds::SESSION_ENDED, fields, role);
        let habits = self.world.setup.habits;
        if let Some(session) = self.user.session.as_mut().filter(|_| habits.session == SessionHabit::Endless) {
            session.attributes = session.attributes.clone().after(&response.unwrap_or_default(), habits.attributes);
            return;
        }
        self.outcome.attributes = self.user.session.take().map(|session| session.attributes).unwrap_or_default();
    }

    fn report_failure(&mut self) {
        if self.world.setup.habits.written_requests_only {
            self.user.session.take_if(|_| self.world.setup.habits.session != SessionHabit::Endless);
            return;
        }
        let error = json!({ "type": "INVALID_RESPONSE", "message": "An exception occurred while dispatching the request to the skill." });
        self.close_session(&fields([("reason", "ERROR".into()), ("error", error)]), Role::Incidental);
    }
}

fn asked_by((kind, directive): (&str, &Value)) -> Option<Asked> {
    let slot = |key: &str| directive[key].as_str().map(str::to_owned);
    match kind {
        reply::ELICIT_SLOT => slot("slotToElicit").map(Asked::Slot),
        reply::CONFIRM_SLOT => slot("slotToConfirm").map(Asked::SlotConfirmation),
        reply::CONFIRM_INTENT => Some(Asked::IntentConfirmation),
        _ => None,
    }
}
