//! Tells an error that was logged and swallowed from ordinary logging.

use std::sync::LazyLock;

use fancy_regex::Regex;
use serde_json::json;

use super::stage::Plan;
use super::symptom::{Kind, Symptom};
use crate::mocks::journal::{Entry, LogStream, Service};
use crate::transcript::TurnRecord;

const TRACEBACK: &str = "Traceback (most recent call last)";
/// A skill expects these of a store, and may well log them.
const EXPECTED_OF_STORES: [&str; 5] =
    ["NoSuchKey", "ConditionalCheckFailed", "TransactionCanceled", "ResourceInUse", "NotFound"];

/// What only a mistake in a program raises: the names of such errors, and the words of V8, Python and the ASK SDK.
static MISTAKE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:Type|Reference|Range|Key|Index|Attribute|Name|UnboundLocal|ZeroDivision)Error[:(]",
        r"|[Cc]annot (?:read|set|destructure) propert|is not a function|is not iterable",
        r"|object has no attribute|object is not (?:subscriptable|callable|iterable)",
        r"|Unable to find a suitable request handler",
    ))
});
/// What the catch-all handlers of Amazon's templates write.
static CATCH_ALL: LazyLock<Regex> = LazyLock::new(|| pattern("Error handled|Encountered following exception"));
/// The first line of a JavaScript stack, or the last of a traceback.
static RAISED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z.]*(?:Error|Exception)(?::| \[|$)"));

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn swallowed_error(plan: &Plan, name: &str, record: &TurnRecord, allowed: &[String]) -> Option<Symptom> {
    let lines =
        Vec::from_iter(record.effects.log_lines().flat_map(|line| line.split('\r')).filter(|line| !line.is_empty()));
    // An error is a fair answer to a service that refuses, as one does without the user's permission.
    let was_refused = record.effects.calls().any(|call| {
        call.status.is_some_and(|status| status >= 400) && matches!(call.service, Service::Alexa | Service::Http)
    });
    let error = find_error(&lines, was_refused, allowed)?;
    let title = format!("an error was logged and swallowed: {}", error.headline);
    let mut symptom =
        Symptom::of_error(Kind::SwallowedError, title, plan.shape_of(error.headline), raising_line(error.stack));
    // `Error handled: {}` says nothing of its cause.
    if symptom.sites.is_empty() && error.headline.ends_with("{}") {
        symptom.sites.insert(name.into());
    }
    Some(symptom.expecting(json!({ "logs": { "$not": error.marker } })))
}

/// Whether the error handler of one of Amazon's templates ran.
pub fn has_catch_all(record: &TurnRecord) -> bool {
    CATCH_ALL.is_match(&*record.effects.log()).unwrap_or(false)
}

/// Far too little for a finding by itself.
pub fn mentions_error(record: &TurnRecord) -> bool {
    let log = record.effects.log().to_lowercase();
    let is_on_stderr = |entry: &Entry| matches!(entry, Entry::Log { stream: LogStream::Stderr, .. });
    ["error", "exception", "fail"].iter().any(|word| log.contains(word))
        || record.effects.entries.iter().any(is_on_stderr)
}

/// The innermost line of the skill's own code in a JavaScript stack, or the innermost of a Python traceback.
pub fn raising_line<'a>(stack: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut innermost = None;
    for line in stack.into_iter().map(str::trim) {
        if line.starts_with("File \"") {
            innermost = Some(line.to_owned());
        } else if is_frame(line) && !["node_modules", "node:", "<input>"].iter().any(|name| line.contains(name)) {
            return line.rsplit_once(':').map(|(without_column, _)| without_column.to_owned());
        }
    }
    innermost
}

/// Every panic traps alike, and only the log tells them apart.
pub fn panicking_line(record: &TurnRecord) -> Option<String> {
    record.effects.log_lines().find_map(|line| Some(line.split_once("panicked at ")?.1.to_owned()))
}

#[derive(Debug)]
struct Logged<'a> {
    /// Text that is in the log for as long as the error is.
    marker: &'a str,
    headline: &'a str,
    stack: Vec<&'a str>,
}

fn find_error<'a>(lines: &[&'a str], was_refused: bool, allowed: &[String]) -> Option<Logged<'a>> {
    let is_expected = was_refused || lines.iter().any(|line| EXPECTED_OF_STORES.iter().any(|name| line.contains(name)));
    let first_frame = lines.iter().position(|line| is_frame(line) || line.contains(TRACEBACK));
    let after = |position: usize| lines[position..].iter().skip(1).copied();
    let raised = first_frame.and_then(|position| match lines[position].contains(TRACEBACK) {
        true => after(position).find(|line| !line.starts_with(' ')),
        false => lines[..position].iter().copied().rfind(|line| RAISED.is_match(line).unwrap_or(false)),
    });
    let found = |regex: &Regex, line: &'a str| {
        let found = regex.find(line).ok()??;
        // Lambda's Python puts the level, the time and the request id first.
        let start = line[..found.start()].rfind('\t').map_or(0, |tab| tab + 1);
        Some((found.as_str(), line[start..].trim()))
    };
    let anywhere = |regex| lines.iter().find_map(|line| found(regex, line));
    // A Python exception may have any name.
    let traced = || raised.filter(|_| lines.iter().any(|line| line.contains(TRACEBACK))).map(|line| (TRACEBACK, line));
    let unexpected = || raised.and_then(|line| found(&RAISED, line)).or_else(traced).or_else(|| anywhere(&CATCH_ALL));
    let mistake = raised.and_then(|line| found(&MISTAKE, line)).or_else(|| anywhere(&MISTAKE));
    let (marker, headline) = mistake.or_else(|| unexpected().filter(|_| !is_expected))?;
    let stack = lines[first_frame.unwrap_or(lines.len())..].to_vec();
    let is_allowed = allowed.iter().any(|text| headline.contains(text));
    (!is_allowed).then_some(Logged { marker, headline, stack })
}

/// `    at handle (/var/task/index.js:3:9)`
fn is_frame(line: &str) -> bool {
    let Some(place) = line.trim().strip_prefix("at ") else { return false };
    let numbers = place.trim_end_matches([')', ' ', '{']).rsplitn(3, ':');
    numbers.map(|part| part.parse::<u32>().is_ok()).eq([true, true, false]) && place.contains(['/', '.'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marker(log: &str, was_refused: bool) -> Option<&str> {
        find_error(&Vec::from_iter(log.lines()), was_refused, &[]).map(|error| error.marker)
    }

    #[test]
    fn errors_are_known_by_their_stack_their_words_or_the_templates() {
        let logs = [
            ("Error: no such level\n    at pick (/var/task/index.js:3:9)", "Error:"),
            ("~~~~ Error handled: {}", "Error handled"),
            ("Traceback (most recent call last):\n  File \"a.py\", line 3, in f\nBadLevel: 9", TRACEBACK),
            ("oops: Cannot read properties of undefined (reading 'x')", "Cannot read propert"),
            (
                "Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n    g()\nValueError: no",
                "ValueError:",
            ),
            ("[ERROR]\t2026-01-15\tid\t'NoneType' object has no attribute 'value'", "object has no attribute"),
        ];
        logs.into_iter().for_each(|(log, expected)| assert_eq!(marker(log, false), Some(expected), "{log}"));
    }

    #[test]
    fn ordinary_logging_is_no_error() {
        let logs = [
            "errors: 0, exceptions: none",
            "[ERROR]\t2026-01-15\tid\tno forecast for berlin",
            "Error: the user gave no city",
            "Session ended: {\"reason\":\"USER_INITIATED\",\"error\":null}",
            "Error budget reviewed\nat 12:30:00",
            "Trace: here\n    at pick (/var/task/index.js:3:9)",
            "NoSuchKey: The specified key does not exist.\nError: first visit\n    at load (/var/task/index.js:3:9)",
        ];
        logs.into_iter().for_each(|log| assert_eq!(marker(log, false), None, "{log}"));
    }

    #[test]
    fn after_a_refusal_only_a_mistake_counts() {
        assert_eq!(marker("Error handled: ServiceError: denied\n    at call (/var/task/a.js:1:2)", true), None);
        assert_eq!(marker("TypeError: x is null", true), Some("TypeError:"));
    }
}
