//! What `simulate` prints of a turn.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::alexa::Input;
use crate::alexa::reply::{self, Reply};
use crate::alexa::request_types::has_session;
use crate::atomic::Spool;
use crate::case::relocate::real;
use crate::cli::exit::Stop;
use crate::cli::outputs::{self, Kind};
use crate::cli::talk::smapi::{self, Version};
use crate::cli::talk::{Stage, Taken, show};
use crate::report::text::{FAINT, GOOD, envelope_without_secrets, inert};
use crate::transcript::TurnRecord;

pub const PROMPT: &str = "You   > ";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Detail {
    /// The conversation
    Speech,
    /// Each request envelope, as `invoke` reads it
    Request,
    /// Each response envelope
    Response,
    /// The result of a SMAPI v2 simulation
    Result,
}

pub struct Output {
    pub detail: Detail,
    pub is_interactive: bool,
    copy: Option<(Spool, PathBuf)>,
}

impl Output {
    pub fn new(detail: Detail, file: Option<&Path>, is_interactive: bool) -> Result<Self, Stop> {
        let kind = if detail == Detail::Response { Kind::Responses } else { Kind::Transcript };
        let open = |path: &Path| {
            outputs::check(&[(kind, path)], &[])?;
            Ok::<_, Stop>((Spool::create(path).map_err(cannot_write(path))?, path.to_owned()))
        };
        Ok(Self { detail, is_interactive, copy: file.map(open).transpose()? })
    }

    pub fn turn(&mut self, taken: &Taken, stage: &Stage) -> io::Result<()> {
        let exchanges = taken.record.exchanges.iter();
        let text = match self.detail {
            Detail::Speech => {
                let said = format!("{PROMPT}{}\n", inert(&said(&taken.record)));
                let is_on_screen = self.is_interactive && io::stdout().is_terminal();
                if is_on_screen {
                    self.keep(&said)?
                } else {
                    self.print(&said)?
                };
                answer(&taken.record)
            }
            Detail::Request => {
                exchanges.map(|exchange| show::json(&envelope_without_secrets(exchange.request_value()))).collect()
            }
            Detail::Response => {
                exchanges.map(|exchange| show::json(exchange.response.as_deref().unwrap_or_default())).collect()
            }
            Detail::Result => {
                show::json(&smapi::simulation(&smapi::simulation_id(taken.number), taken, Version::V2, stage))
            }
        };
        self.print(&text)?;
        anstream::stderr().write_all(show::notes(taken).as_bytes())
    }

    /// A command's answer, which must not get between lines of JSON.
    pub fn aside(&mut self, text: &str) -> io::Result<()> {
        if self.detail == Detail::Speech { self.print(text) } else { anstream::stderr().write_all(text.as_bytes()) }
    }

    /// Refuses a further output, such as a saved case, that the copy would replace at the end.
    pub fn check_apart_from(&self, other: &Path) -> Result<(), Stop> {
        match &self.copy {
            Some((_, path)) if real(path) == real(other) => {
                Err(Stop::usage(format!("cannot write `{}`: `--write` goes there", other.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<(), Stop> {
        self.copy.map_or(Ok(()), |(mut spool, path)| spool.commit().map_err(cannot_write(&path)))
    }

    fn print(&mut self, text: &str) -> io::Result<()> {
        self.keep(text)?;
        anstream::stdout().write_all(text.as_bytes())
    }

    fn keep(&mut self, text: &str) -> io::Result<()> {
        self.copy.as_mut().map_or(Ok(()), |(spool, _)| write!(spool, "{}", anstream::adapter::strip_str(text)))
    }
}

pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Stop {
    move |error| Stop::usage(format!("cannot write `{}`: {error}", path.display()))
}

fn said(record: &TurnRecord) -> String {
    match record.input() {
        Input::Utterance(words) => words.clone(),
        _ => record.label(),
    }
}

/// What the user hears, and under it what else the response holds.
fn answer(record: &TurnRecord) -> String {
    let outcome = &record.outcome;
    let mut text = match (&outcome.speech, record.failure()) {
        (Some(speech), _) => format!("{GOOD}Alexa >{GOOD:#} {}\n", show::heard(speech)),
        (None, Some(_)) => format!("{GOOD}Alexa >{GOOD:#} (failed)\n"),
        (None, None) if record.exchanges.is_empty() || matches!(record.input(), Input::Wait(_)) => String::new(),
        (None, None) => format!("{GOOD}Alexa >{GOOD:#} (no speech)\n"),
    };
    let mut line = |kind: &str, detail: &str| text += &format!("        {FAINT}{kind:<9}{FAINT:#} {}\n", inert(detail));
    outcome.reprompt.iter().for_each(|speech| line("reprompt", &show::heard(speech)));
    for reply in record.exchanges.iter().filter_map(|exchange| exchange.response.as_deref().ok()).map(Reply) {
        let card = &reply.body()["card"];
        let parts = Vec::from_iter(["title", "content", "text"].iter().filter_map(|key| card[key].as_str()));
        if let Some(kind) = card["type"].as_str() {
            line("card", &if parts.is_empty() { kind.to_owned() } else { parts.join(": ") });
        }
        for (kind, directive) in reply.directives() {
            let url = directive["audioItem"]["stream"]["url"].as_str().filter(|_| kind == reply::PLAY);
            line("directive", &url.map_or_else(|| kind.to_owned(), |url| format!("{kind} {url}")));
        }
    }
    if !outcome.session_is_open && record.exchanges.iter().any(|exchange| has_session(&exchange.request_type)) {
        line("session", "ended");
    }
    text
}
