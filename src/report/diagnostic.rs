//! A message with a caret under the place that it is about.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::text::{self, inert};
use crate::secrets;
use crate::source::{Mistake, Place};

/// A longer line is generated, and showing it helps nobody.
const MAX_LINE_BYTES: usize = 4000;
const MAX_MISTAKES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// With colours, which the output stream takes out where they are not wanted.
pub fn render(severity: Severity, message: &str, place: Option<&Place>) -> String {
    let level = if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut lines = message.lines();
    let mut group = Group::with_title(level.primary_title(inert(lines.next().unwrap_or_default()).into_owned()));
    if let Some(place) = place {
        let path = inert(&place.source.path.to_string_lossy()).into_owned();
        let (line, within) = place.first_line();
        group = if line.len() > MAX_LINE_BYTES {
            group.element(Origin::path(path).line(place.line()).char_column(place.column()))
        } else {
            let (line, within) = inert_with_range(line, within);
            group.element(
                Snippet::source(line)
                    .path(path)
                    .line_start(place.line())
                    .annotation(AnnotationKind::Primary.span(within)),
            )
        };
    }
    let mut rendered = Renderer::styled().render(&[group]) + "\n";
    quote(&mut rendered, lines);
    rendered
}

/// Text from a response, with a caret under a part of it.
pub fn excerpt(text: &str, within: Range<usize>) -> String {
    let within = text.floor_char_boundary(within.start)..text.floor_char_boundary(within.end.max(within.start));
    let (text, within) = rewritten(text, within, secrets::hide);
    let (start, end) =
        (text.floor_char_boundary(within.start.saturating_sub(50)), text.floor_char_boundary(within.start + 70));
    let (line, within) = inert_with_range(&text[start..end], within.start - start..within.end.min(end) - start);
    let (before, after) = (if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" });
    let line = line.replace('\t', " ");
    let indent = " ".repeat(width(before) + width(&line[..within.start]));
    format!(
        "   > {before}{line}{after}\n   > {indent}{}{}{:#}\n",
        text::BAD,
        "^".repeat(width(&line[within]).max(1)),
        text::BAD
    )
}

pub fn hint(into: &mut String, hint: &str) {
    let mut lines = hint.lines();
    let _ = writeln!(into, "   hint: {}", inert(lines.next().unwrap_or_default()));
    quote(into, lines);
}

pub fn mistakes(mistakes: &[Mistake]) -> String {
    // A file with a mistake may not have been read as far as its secrets.
    for place in mistakes.iter().take(MAX_MISTAKES).filter_map(|mistake| mistake.place.as_ref()) {
        let line = Some(place.first_line().0).filter(|line| line.len() <= MAX_LINE_BYTES).unwrap_or_default();
        secrets::names::secrets_of_settings_line(line).iter().for_each(|secret| secrets::learn(secret));
    }
    let mut rendered = String::new();
    for mistake in mistakes.iter().take(MAX_MISTAKES) {
        rendered += &render(Severity::Error, &mistake.message, mistake.place.as_ref());
        mistake.hint.iter().for_each(|text| hint(&mut rendered, text));
        rendered.push('\n');
    }
    // Past a screenful, each still gets a line.
    for mistake in mistakes.iter().skip(MAX_MISTAKES) {
        let at = mistake.place.as_ref().map(|place| format!("{}:{}: ", place.source.path.display(), place.line()));
        let _ = writeln!(rendered, "error: {}", inert(&(at.unwrap_or_default() + &mistake.message)));
    }
    rendered
}

pub fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// Indented. A line that began with `::` would be a command to GitHub Actions even so.
fn quote<'a>(into: &mut String, lines: impl Iterator<Item = &'a str>) {
    for line in lines {
        let guard = if line.trim_start().starts_with("::") { "\\" } else { "" };
        let _ = writeln!(into, "         {guard}{}", inert(line));
    }
}

fn inert_with_range(line: &str, within: Range<usize>) -> (String, Range<usize>) {
    rewritten(line, within, inert)
}

/// A text is rewritten whole, since pieces that are harmless apart need not be so together. The range moves with it.
fn rewritten(text: &str, within: Range<usize>, rewrite: fn(&str) -> Cow<'_, str>) -> (String, Range<usize>) {
    let whole = rewrite(text).into_owned();
    let [start, end] = [within.start, within.end].map(|at| whole.floor_char_boundary(rewrite(&text[..at]).len()));
    (whole, start..end.max(start))
}
