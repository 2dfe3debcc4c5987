//! One line of a chat: words for the skill, or a command.

use std::path::PathBuf;

use clap::ValueEnum;

use super::output::Detail;
use super::state::Part;
use crate::alexa::model::{Intent, SlotValue};
use crate::alexa::{Input, PlayerEvent, request_types};
use crate::case::units;
use crate::source::{Mistake, Place, Source};
use crate::suggest;

/// Each with its arguments and what it does.
pub const COMMANDS: [(&str, &str, &str); 12] = [
    ("/launch", "", "send a LaunchRequest"),
    ("/intent", "NAME [SLOT=VALUE]...", "send an intent"),
    ("/request", "TYPE [JSON]", "send any request, with these fields"),
    ("/silence", "", "say nothing until the session ends"),
    ("/wait", "DURATION", "move the clock on, by `90s` or `2d`"),
    ("/player", "EVENT", "move the audio player, or press one of its buttons"),
    ("/state", "[session|stored|tables]", "show the clock, the session and what the skill has stored"),
    ("/output", "DETAIL", "print `speech`, `request`, `response` or `result` from now on"),
    ("/save", "FILE [--force]", "write the conversation as a case file"),
    ("/reset", "", "start again, with a fresh instance, fresh mocks and the first time"),
    ("/help", "", "list the commands"),
    ("/quit", "", "leave"),
];

pub struct Line {
    pub command: Command,
    pub place: Place,
}

pub enum Command {
    Take(Input),
    State(Option<Part>),
    Output(Detail),
    Save(PathBuf, Overwrite),
    Reset,
    Help,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    Never,
    Allowed,
}

pub fn help() -> String {
    COMMANDS.iter().map(|(name, arguments, job)| format!("  {:<32}{job}\n", format!("{name} {arguments}"))).collect()
}

impl Line {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let text = text.trim();
        let place = Source::new("input", text.to_owned()).place(0..text.len());
        let command = match text {
            "" => Err(Mistake::new("this phrase is empty").hint("`/silence` says nothing")),
            _ if text.starts_with('/') => command(text),
            _ => Ok(Command::Take(Input::Utterance(text.to_owned()))),
        };
        Ok(Self { command: command.map_err(|mistake| mistake.or_at(&place))?, place })
    }
}

fn command(text: &str) -> Result<Command, Mistake> {
    let (name, rest) = first_word(text);
    let Some((_, arguments, _)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
        let hint = suggest::hint(name, COMMANDS.iter().map(|(known, ..)| *known));
        return Err(Mistake::new(format!("unknown command `{name}`")).hint(hint));
    };
    let command = match (name, rest) {
        ("/launch", "") => request(request_types::LAUNCH).map(Command::Take),
        ("/silence", "") => Ok(Command::Take(Input::Silence)),
        ("/state", "") => Ok(Command::State(None)),
        ("/reset", "") => Ok(Command::Reset),
        ("/help", "") => Ok(Command::Help),
        ("/quit", "") => Ok(Command::Quit),
        (_, "") => Err(format!("`{name}` needs an argument")),
        ("/intent", _) => intent(rest).map(Command::Take),
        ("/request", _) => request(rest).map(Command::Take),
        ("/wait", _) => units::duration(rest).map(|duration| Command::Take(Input::Wait(duration))),
        ("/player", _) => player(rest).map(Command::Take),
        ("/state", _) => choice(rest).map(|part| Command::State(Some(part))),
        ("/output", _) => choice(rest).map(Command::Output),
        ("/save", _) => save(rest),
        _ => Err(format!("`{name}` takes no argument")),
    };
    command
        .map_err(|message| Mistake::new(message).hint(format!("write `{}`", format!("{name} {arguments}").trim_end())))
}

/// The names that clap gives to the variants.
pub fn choices<T: ValueEnum>() -> Vec<String> {
    T::value_variants().iter().filter_map(|variant| Some(variant.to_possible_value()?.get_name().to_owned())).collect()
}

fn choice<T: ValueEnum>(typed: &str) -> Result<T, String> {
    T::from_str(typed, true).map_err(|_| {
        format!("there is no `{typed}`; {}", suggest::hint(typed, choices::<T>().iter().map(String::as_str)))
    })
}

fn player(typed: &str) -> Result<Input, String> {
    let event = PlayerEvent::ALL.into_iter().find(|event| event.name() == typed);
    event
        .map(Input::Player)
        .ok_or_else(|| format!("unknown player event `{typed}`; {}", suggest::hint(typed, PlayerEvent::NAMES)))
}

/// A slot that is named twice gets both values.
fn intent(text: &str) -> Result<Input, String> {
    let (name, slots) = first_word(text);
    let mut intent = Intent::new(name);
    for word in shlex::split(slots).ok_or("a quote is not closed")? {
        let pair = word.split_once('=').filter(|(slot, _)| !slot.is_empty());
        let (slot, value) =
            pair.ok_or_else(|| format!("`{word}` names no slot; a value with spaces goes in quotes"))?;
        intent.slots.entry(slot.to_owned()).or_default().values.push(SlotValue::new(value));
    }
    Ok(Input::Intent { intent: Box::new(intent), dialog_state: None })
}

fn request(text: &str) -> Result<Input, String> {
    let (kind, json) = first_word(text);
    let fields = (!json.is_empty()).then(|| serde_json::from_str(json)).transpose();
    let fields = fields.map_err(|error| format!("the request's fields are not a JSON object: {error}"))?;
    Ok(Input::Request { kind: kind.into(), fields })
}

/// The path is taken as typed, since on Windows it has backslashes.
fn save(text: &str) -> Result<Command, String> {
    let (path, overwrite) = match text.strip_suffix("--force").or_else(|| text.strip_prefix("--force ")) {
        Some(path) => (path.trim(), Overwrite::Allowed),
        None => (text, Overwrite::Never),
    };
    let path = PathBuf::from(path.trim_matches(['"', '\'']));
    match crate::case::resources::has_extension(&path, &["yaml", "yml"]) {
        true => Ok(Command::Save(path, overwrite)),
        false => Err("a case file's name ends in `.yaml`".into()),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}
