//! The chat at a terminal: line editing, history and completion.

use std::cell::OnceCell;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config, Context, Editor};

use super::chat::Chat;
use super::command::{COMMANDS, Line, choices};
use super::output::{Detail, PROMPT};
use super::state::Part;
use crate::alexa::{PlayerEvent, request_types};
use crate::cli::exit::{Exit, Stop};
use crate::cli::talk::Stage;
use crate::report::diagnostic;
use crate::report::text::{FAINT, inert, is_unsafe};

struct Completions<'a> {
    stage: &'a Stage<'a>,
    /// Whole lines. A large model has many, so they wait for the first Tab.
    lines: OnceCell<Vec<String>>,
}

pub fn converse(chat: &mut Chat) -> Result<(), Stop> {
    let stage = chat.talk.stage;
    let broken = |error: ReadlineError| Stop::usage(format!("cannot read from the terminal: {error}"));
    // The prompt stays out of a pipe.
    let behavior = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).behavior(behavior);
    let mut editor = Editor::<_, DefaultHistory>::with_config(config.build()).map_err(broken)?;
    editor.set_helper(Some(Completions { stage, lines: OnceCell::new() }));
    let opening = stage.model.as_ref().and_then(|model| model.launch_phrase(stage.locale));
    let opening = inert(opening.as_deref().unwrap_or("/launch")).into_owned();
    tell(&format!("{FAINT}Try `{opening}`. Tab completes, /help lists the commands, and Ctrl-D leaves.{FAINT:#}\n"))?;
    loop {
        let text = match editor.readline(PROMPT) {
            Ok(text) if text.trim().is_empty() => continue,
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(broken(error)),
        };
        match Line::parse(&text).map_err(Stop::from).and_then(|line| chat.obey(line)) {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => return Ok(()),
            Err(Stop::Mistakes(mistakes)) => tell(&diagnostic::mistakes(&mistakes))?,
            Err(stop @ Stop::Because(Exit::BadInput, _)) => drop(stop.tell()),
            Err(stop) => return Err(stop),
        }
    }
}

fn tell(text: &str) -> io::Result<()> {
    anstream::stderr().write_all(text.as_bytes())
}

impl Completions<'_> {
    fn all_lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(COMMANDS.map(|(name, arguments, _)| match arguments {
            "" => name.to_owned(),
            _ => format!("{name} "),
        }));
        lines.extend(PlayerEvent::NAMES.map(|event| format!("/player {event}")));
        lines.extend(request_types::KNOWN.iter().map(|kind| format!("/request {kind}")));
        lines.extend(choices::<Part>().iter().map(|part| format!("/state {part}")));
        lines.extend(choices::<Detail>().iter().map(|detail| format!("/output {detail}")));
        if let Some(model) = &self.stage.model {
            for intent in model.intents() {
                lines.push(format!("/intent {}", intent.name));
                lines.extend(intent.slots.iter().map(|slot| format!("/intent {} {}=", intent.name, slot.name)));
            }
            lines.extend(model.examples(self.stage.locale));
        }
        lines.retain(|line| !line.contains(is_unsafe));
        lines.sort();
        lines.dedup();
        lines
    }
}

impl Completer for Completions<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..position].to_lowercase();
        // A command is completed a word at a time, and a phrase as a whole.
        let is_offered = |line: &&String| match line.to_lowercase().strip_prefix(&typed) {
            Some(rest) => !line.starts_with('/') || !rest.trim_end().contains(' '),
            None => false,
        };
        Ok((0, self.lines.get_or_init(|| self.all_lines()).iter().filter(is_offered).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Completions<'_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completions<'_> {}
impl rustyline::validate::Validator for Completions<'_> {}
impl rustyline::Helper for Completions<'_> {}
