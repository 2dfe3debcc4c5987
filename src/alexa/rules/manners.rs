//! What Alexa accepts but a user, and so certification, does not.

use super::{Answered, Rule, Violation};
use crate::alexa::reply::{DELEGATE, Fate, RENDER_AUDIO, Reply};
use crate::alexa::request_types::{SESSION_ENDED, has_session};

/// Latin, Armenian, Arabic, reversed and full-width.
const QUESTION_MARKS: [char; 5] = ['?', '\u{55e}', '\u{61f}', '\u{2e2e}', '\u{ff1f}'];

pub fn check(answered: &Answered, report: &mut impl FnMut(Violation)) {
    let reply = answered.reply;
    if answered.cue.levels.is_verbatim {
        return verbatim_question_mark(reply).into_iter().for_each(report);
    }
    if !has_session(answered.kind) || answered.kind == SESSION_ENDED || !reply.body().is_object() {
        return;
    }
    let asks = reply.speech().is_some_and(|speech| speech.words.contains(QUESTION_MARKS));
    // Then the question is in the model, or in an audio document.
    let asks_elsewhere =
        || reply.directives().any(|(kind, _)| matches!(kind, DELEGATE | "Dialog.DelegateRequest" | RENDER_AUDIO));
    match reply.fate(answered.device) {
        Fate::Ends if asks => report(
            Violation::new(Rule::QuestionMark, "the speech asks a question, but the session ends")
                .hint("add a reprompt, or set `shouldEndSession` to false"),
        ),
        Fate::Listens if !asks && !asks_elsewhere() => {
            report(Violation::new(Rule::QuestionMark, "the session stays open, but the speech asks no question"));
        }
        _ => {}
    }
}

/// As the Mocha libraries have it: a mark anywhere in the text, and the flag alone, whatever the request was.
fn verbatim_question_mark(reply: Reply) -> Option<Violation> {
    let has_mark = reply.verbatim_speech().is_some_and(|text| text.contains(QUESTION_MARKS));
    let message = match (has_mark, reply.body()["shouldEndSession"] == false) {
        (true, false) => "the speech holds a question mark, but `shouldEndSession` is not false",
        (false, true) => "`shouldEndSession` is false, but the speech holds no question mark",
        _ => return None,
    };
    Some(Violation::new(Rule::QuestionMark, message))
}
