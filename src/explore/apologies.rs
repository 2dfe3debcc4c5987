//! Tells an error handler's apology from an answer, so that `init` does not record one as what the skill should say.
//!
//! Many handlers log nothing. So the skill is sent requests that it cannot have a handler for, and what it says to
//! those is its apology, if anything else suggests that it is one.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use fancy_regex::Regex;
use serde_json::json;

use super::logs::{self, pattern};
use super::stage::Stage;
use crate::alexa::Input;
use crate::alexa::reply::Reply;
use crate::alexa::request_types::LAUNCH;
use crate::case::Turn;
use crate::host::HostError;
use crate::locale::Locale;
use crate::run::{Conversation, Verdict};
use crate::source::Source;
use crate::transcript::TurnRecord;

/// An apology may be one of several, chosen at random.
const SEEDS: u64 = 8;

/// How skills apologise in Alexa's languages.
static REGRET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "(?i)sorry|apolog|oops|trouble|problem|error|went wrong|try again",
        "|entschuldig|tut mir leid|fehler|schiefge|désolé|erreur|lo siento|disculp|perd[oó]n",
        "|scusa|spiace|desculp|sinto muito|spijt|すみません|申し訳|ごめん|エラー|माफ|क्षमा|عذر|آسف",
    ))
});

pub struct Apologies(BTreeSet<String>);

impl Apologies {
    pub fn provoke(stage: &Stage, locale: Locale) -> Result<Self, HostError> {
        let request = |kind: &str| Input::Request { kind: kind.into(), fields: None };
        let intent = json!({ "intent": { "name": "SkillSandboxUnknownIntent", "confirmationStatus": "NONE" } });
        let unknown_intent =
            Input::Request { kind: "IntentRequest".into(), fields: intent.as_object().cloned().map(Box::new) };
        let welcomes = BTreeSet::from_iter(answers_to(request(LAUNCH), stage, locale)?.iter().flat_map(spoken));
        let mut wordings = BTreeSet::new();
        for record in answers_to(request("SkillSandbox.UnknownRequest"), stage, locale)? {
            // The ASK SDK gives this request to the error handler, unless one handler answers everything alike.
            let is_sdk = record.response().is_some_and(|response| response.get("userAgent").is_some());
            let is_apology = |words: &String| is_sdk && !welcomes.contains(words) || is_regret(words);
            wordings.extend(spoken(&record).filter(|words| is_apology(words) || logs::has_catch_all(&record)));
        }
        for record in answers_to(unknown_intent, stage, locale)? {
            wordings.extend(spoken(&record).filter(|words| is_regret(words) || logs::has_catch_all(&record)));
        }
        Ok(Self(wordings))
    }

    /// What the skill said in this turn, if that is an apology for an error.
    pub fn find_in(&self, record: &TurnRecord) -> Option<String> {
        let was_refused = record.effects.calls().any(|call| call.status.is_some_and(|status| status >= 400));
        let went_wrong = was_refused || logs::mentions_error(record);
        spoken(record)
            .find(|words| self.0.contains(words) || logs::has_catch_all(record) || went_wrong && is_regret(words))
    }
}

/// The first turn of a conversation, under several seeds.
fn answers_to(input: Input, stage: &Stage, locale: Locale) -> Result<Vec<TurnRecord>, HostError> {
    let turn = Arc::new(Turn::new(Source::new("init", String::new()).place(0..0), input));
    let mut records = Vec::new();
    for offset in 0..SEEDS {
        let mut given = stage.given.clone();
        Arc::make_mut(&mut given).mocks.seed = stage.given.mocks.seed.wrapping_add(offset);
        let mut verdict = Verdict::default();
        Conversation::new(stage.skill, &given, locale, None).take(&turn, &mut verdict)?;
        // A request that gets no answer may have taken the whole time limit.
        if verdict.transcript.iter().any(|record| record.failure().is_some()) {
            break;
        }
        records.append(&mut verdict.transcript);
    }
    Ok(records)
}

/// Also what Alexa does not play, such as the answer to the end of a session.
fn spoken(record: &TurnRecord) -> impl Iterator<Item = String> {
    let responses = record.exchanges.iter().filter_map(|exchange| exchange.response.as_deref().ok());
    responses.filter_map(|response| Some(Reply(response).speech()?.words))
}

fn is_regret(words: &str) -> bool {
    REGRET.is_match(words).unwrap_or(false)
}
