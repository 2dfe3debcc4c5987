//! `skill-sandbox invoke`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::exit::{Exit, Stop};
use super::skill::SkillArgs;
use crate::alexa::Outgoing;
use crate::locale::Locale;
use crate::mocks::{Identity, Visitor};
use crate::report::diagnostic::{self, Severity};
use crate::report::text::inert;
use crate::run::Conversation;
use crate::source::{Mistake, Source};

/// Send request envelopes as they are, and print the responses
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skill-sandbox invoke skill.wasm launch.json\n  cat requests.jsonl | skill-sandbox invoke my-skill/"
)]
pub struct Args {
    #[command(flatten)]
    skill: SkillArgs,

    /// JSON envelopes, one after another or in a list [default: standard input]
    file: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let envelopes = read_envelopes(args.file.as_deref())?;
    let given = args.skill.given(&args.skill.library()?)?;
    let skill = args.skill.load(1)?;
    let mut conversation = Conversation::new(&skill, &given, Locale::default(), None);
    let mut exit = Exit::Success;
    for envelope in envelopes {
        let exchange = conversation.invoke(Outgoing {
            envelope: envelope.to_string(),
            visitor: visitor_of(&envelope),
            is_error_notice: false,
        })?;
        let effects = conversation.mocks().lock().journal.take();
        let mut notes = String::from_iter(effects.log_lines().map(|line| format!("log: {}\n", inert(line))));
        for problem in &effects.problems {
            notes += &diagnostic::render(Severity::Error, &problem.message, None);
            problem.hint.iter().for_each(|hint| diagnostic::hint(&mut notes, hint));
            exit = Exit::Failed;
        }
        match exchange.response {
            Ok(response) => writeln!(io::stdout(), "{response}")?,
            Err(failure) => {
                notes += &diagnostic::render(
                    Severity::Error,
                    &format!("{}\n{}", failure.message, failure.stack.unwrap_or_default()),
                    None,
                );
                exit = Exit::Failed;
            }
        }
        anstream::stderr().write_all(notes.as_bytes())?;
    }
    Ok(exit)
}

fn read_envelopes(file: Option<&Path>) -> Result<Vec<Value>, Mistake> {
    let source = match file.filter(|file| *file != Path::new("-")) {
        Some(file) => Source::read(file)?,
        None => Source::decode(Path::new("standard input"), io::stdin(), 0)?,
    };
    let mut envelopes = Vec::new();
    for value in serde_json::Deserializer::from_str(&source.text).into_iter::<Value>() {
        match value.map_err(|error| {
            Mistake::at(source.place_at(error.line(), error.column()), format!("this is not JSON: {error}"))
        })? {
            Value::Array(list) => envelopes.extend(list),
            envelope => envelopes.push(envelope),
        }
    }
    if envelopes.is_empty() || !envelopes.iter().all(|envelope| envelope["request"].is_object()) {
        return Err(Mistake::new(format!("`{}` does not hold request envelopes", source.path.display()))
            .hint("each is a JSON object with a `request`"));
    }
    Ok(envelopes)
}

fn visitor_of(envelope: &Value) -> Visitor {
    let text = |path: &str| envelope.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
    let identity = Identity {
        user_id: text("/context/System/user/userId"),
        device_id: text("/context/System/device/deviceId"),
        api_access_token: text("/context/System/apiAccessToken"),
        consent_token: text("/context/System/user/permissions/consentToken"),
    };
    Visitor {
        identity: Arc::new(identity),
        request_id: text("/request/requestId"),
        request_type: text("/request/type"),
        locale: text("/request/locale").parse().unwrap_or_default(),
        ..Visitor::default()
    }
}
