//! All that a user needs to fix a failed case. The terminal and JUnit show the same text.

use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use super::diagnostic::{self, Severity, width};
use super::text::{FAINT, inert, shortened};
use crate::case::Case;
use crate::check::Mismatch;
use crate::mocks::journal::{Call, Entry, Service};
use crate::run::Verdict;
use crate::secrets;
use crate::transcript::TurnRecord;

const SHOWN_TURNS: usize = 30;
const SHOWN_ENTRIES: usize = 40;
const SHOWN_STACK_LINES: usize = 30;
const LABEL_CHARACTERS: usize = 40;
const LINE_CHARACTERS: usize = 500;

/// The parts of the command line that a rerun of one case must repeat.
#[derive(Clone, Debug)]
pub struct Rerun {
    pub skill: String,
    pub flags: Vec<String>,
}

pub fn render(case: &Case, verdict: &Verdict, rerun: &Rerun) -> String {
    let mut rendered = String::new();
    verdict.mismatches.iter().for_each(|(turn, found)| rendered += &mismatch(Severity::Error, *turn, found));
    verdict
        .warnings
        .iter()
        .rev()
        .take(5)
        .rev()
        .for_each(|(turn, found)| rendered += &mismatch(Severity::Warning, *turn, found));
    rendered += &conversation(&verdict.transcript);
    let _ = writeln!(rendered, "\nrerun: {}", inert(&rerun.command(case)));
    rendered
}

/// The first line of a mismatch.
pub fn headline(turn: usize, mismatch: &Mismatch) -> String {
    let rule = mismatch.rule.map(|rule| format!(" [{}]", rule.name())).unwrap_or_default();
    format!("turn {turn}: {}{rule}", shortened(&mismatch.message, 4 * LINE_CHARACTERS))
}

pub fn mismatch(severity: Severity, turn: usize, mismatch: &Mismatch) -> String {
    let mut rendered = diagnostic::render(severity, &headline(turn, mismatch), Some(&mismatch.place));
    if let Some((text, within)) = &mismatch.excerpt {
        rendered += &diagnostic::excerpt(text, within.clone());
    }
    match (&mismatch.expected, &mismatch.actual) {
        (Some(expected), Some(actual)) => diff(&mut rendered, expected, actual),
        (None, Some(actual)) if actual.is_empty() => rendered += "   + (nothing)\n",
        (None, Some(actual)) => {
            actual.lines().take(SHOWN_ENTRIES).for_each(|line| rendered += &format!("   + {}\n", inert(line)))
        }
        (_, None) => {}
    }
    mismatch.hint.iter().for_each(|hint| diagnostic::hint(&mut rendered, hint));
    rendered + "\n"
}

/// Each turn with what Alexa said, and under it the mock calls, the log and any stack.
pub fn conversation(transcript: &[TurnRecord]) -> String {
    let first = transcript.len().saturating_sub(SHOWN_TURNS);
    let labels = Vec::from_iter(
        transcript[first..].iter().map(|record| inert(&shortened(&record.label(), LABEL_CHARACTERS)).into_owned()),
    );
    let column = labels.iter().map(|label| width(label)).max().unwrap_or(0) + 4;
    let mut rendered = if first > 0 { format!("      ({first} earlier turns)\n") } else { String::new() };
    for (position, (record, label)) in transcript[first..].iter().zip(labels).enumerate() {
        let heard = match (&record.outcome.speech, record.failure()) {
            (_, Some(_)) => "(failed)".into(),
            (Some(speech), _) => {
                shortened(if speech.words.is_empty() { speech.markup() } else { &speech.words }, LINE_CHARACTERS)
            }
            (None, _) => "(no speech)".into(),
        };
        let _ = writeln!(
            rendered,
            "{:>4}  {label}{}{}",
            first + position + 1,
            " ".repeat(column - width(&label)),
            inert(&heard)
        );
        rendered += &details(record);
    }
    rendered
}

/// What happened behind one turn.
pub fn details(record: &TurnRecord) -> String {
    let mut rendered = String::new();
    let mut line = |kind: &str, text: &str| {
        let _ = writeln!(rendered, "        {FAINT}{kind:<8}{FAINT:#}  {}", inert(&shortened(text, LINE_CHARACTERS)));
    };
    if record.exchanges.len() > 1 {
        line(
            "requests",
            &Vec::from_iter(record.exchanges.iter().map(|exchange| exchange.request_type.as_str())).join(", "),
        );
    }
    // Translations and looks at the clock would bury the rest. The JSON report has them.
    let is_routine =
        |entry: &&Entry| matches!(entry, Entry::Call(call) if call.service == Service::I18n || call.operation == "now");
    let entries = Vec::from_iter(record.effects.entries.iter().filter(|entry| !is_routine(entry)));
    let left_out = SHOWN_ENTRIES / 2..entries.len().saturating_sub(SHOWN_ENTRIES / 2);
    for (position, entry) in entries.into_iter().enumerate() {
        match entry {
            _ if position == left_out.start && !left_out.is_empty() => {
                line("", &format!("({} more lines)", left_out.len()))
            }
            _ if left_out.contains(&position) => {}
            Entry::Call(call) => line(call.service.name(), &describe_call(call)),
            Entry::Log { stream, text } => line(stream.name(), text),
        }
    }
    let stack = record.failure().and_then(|(_, failure)| failure.stack.as_deref());
    stack.into_iter().flat_map(str::lines).take(SHOWN_STACK_LINES).for_each(|frame| line("stack", frame));
    rendered
}

pub fn describe_call(call: &Call) -> String {
    let ending = match (call.fault, call.status) {
        (Some(effect), _) => format!(" (fault: {})", effect.name()),
        (_, Some(status @ 300..)) => format!(" (status {status})"),
        _ => String::new(),
    };
    format!("{} {}{ending}", call.operation, call.summary)
}

fn diff(into: &mut String, expected: &str, actual: &str) {
    let was_different = expected != actual;
    let [expected, actual] = [expected, actual].map(|text| format!("{}\n", secrets::hide(text)));
    if was_different && expected == actual {
        *into += "   (they differ in a value that is hidden)\n";
    }
    let diff = TextDiff::from_lines(&expected, &actual);
    for change in
        diff.grouped_ops(3).iter().flatten().flat_map(|operation| diff.iter_inline_changes_deadline(operation, None))
    {
        let (sign, style) = match change.tag() {
            ChangeTag::Delete => ('-', anstyle::AnsiColor::Red.on_default()),
            ChangeTag::Insert => ('+', anstyle::AnsiColor::Green.on_default()),
            ChangeTag::Equal => (' ', anstyle::Style::new()),
        };
        let _ = write!(into, "   {style}{sign} {style:#}");
        let pieces = Vec::from_iter(change.iter_strings_lossy());
        let whole = String::from_iter(pieces.iter().map(|(_, piece)| piece.trim_end_matches('\n')));
        // Pieces that are harmless apart need not be so together.
        if inert(&whole) != whole || whole.trim_start().starts_with("::") {
            let _ =
                writeln!(into, "{style}{}{style:#}", inert(&whole).replacen("::", "\\::", usize::from(sign == ' ')));
            continue;
        }
        for (differs, piece) in pieces {
            let style = if differs { style.bold().underline() } else { style };
            let _ = write!(into, "{style}{}{style:#}", piece.trim_end_matches('\n'));
        }
        into.push('\n');
    }
}

impl Rerun {
    pub fn command(&self, case: &Case) -> String {
        let file = case.file();
        let file = if file.starts_with('-') { format!("./{file}") } else { file };
        let mut words = vec![self.skill.as_str(), &file];
        let joined = format!("--filter={}", case.name);
        words.extend(if case.name.starts_with('-') { vec![joined.as_str()] } else { vec!["--filter", &case.name] });
        if case.given.locales.len() > 1 {
            words.extend(["--locale", case.locale.as_str()]);
        }
        words.extend(self.flags.iter().map(String::as_str));
        format!("skill-sandbox test {}", shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default())
    }
}
