//! The `messages` habit: replies wait in a queue, and each turn's expectations read the oldest.

use std::collections::VecDeque;

use crate::alexa::speech::{self, Speech};
use crate::transcript::TurnRecord;

#[derive(Default)]
pub struct Inbox {
    unread: VecDeque<String>,
}

impl Inbox {
    /// `silence` stands for a reply without speech.
    pub fn deliver(&mut self, record: &mut TurnRecord, silence: &str) {
        self.unread.extend(record.effects.calls().filter_map(|call| call.spoken.clone()));
        let output = record.response().map(|response| &response["response"]["outputSpeech"]);
        let written = output
            .and_then(|output| output["text"].as_str().filter(|text| !text.is_empty()).or(output["ssml"].as_str()));
        let heard = record.outcome.speech.as_ref().map(Speech::markup);
        self.unread.push_back(written.or(heard).unwrap_or(silence).to_owned());
        record.outcome.speech = self.unread.pop_front().map(|text| Speech::plain(&speech::strip_tags(&text)));
        if !self.unread.is_empty() {
            // The message that was read is not this turn's response, so nothing may be concluded from that.
            record.outcome.subject = None;
        }
    }
}
