//! Botium's Markdown: a heading for the kind, one for each name, and nested bullets.

use std::sync::Arc;

use super::super::capabilities::Capabilities;
use super::super::script::{Convo, Line, List, Script, Sender, Step, noting};
use super::step::{self, Item};
use super::{Content, text};
use crate::source::{Mistake, Source};
use crate::suggest;

const SECTIONS: [(&str, Content); 3] =
    [("Convos", Content::Convos), ("PartialConvos", Content::Partials), ("Utterances", Content::Lists)];
/// The two headings, then a sender, a line and an argument.
const DEEPEST: usize = 4;

/// A heading or a bullet. Headings have the depths 0 and 1.
struct Entry {
    depth: usize,
    line: Line,
}

/// A manual may have a heading `Utterances` too, but not as its only kind of title.
pub fn fits(source: &Arc<Source>) -> bool {
    let entries = outline(source);
    let titles: Vec<_> = entries.iter().filter(|entry| entry.depth == 0).map(content).collect();
    first_step(&entries).is_some()
        || titles.iter().flatten().any(|&content| content != Content::Lists)
        || !titles.is_empty() && titles.iter().all(Option::is_some)
}

pub fn read(source: &Arc<Source>, capabilities: &Capabilities, script: &mut Script) -> Result<(), Mistake> {
    let entries = outline(source);
    for (title, section) in children(&entries) {
        let Some(content) = content(title) else {
            let Some(step) = first_step(section) else { continue };
            return Err(step.line.mistake("this convo is not under `# Convos` or `# PartialConvos`"));
        };
        let depths_before = [0].into_iter().chain(section.iter().map(|entry| entry.depth));
        for (entry, before) in section.iter().zip(depths_before) {
            if entry.depth > before + 1 {
                return Err(entry.line.mistake("this list has no `##` heading above it to name it"));
            } else if entry.depth > DEEPEST {
                return Err(entry.line.mistake("lists go three deep at most: a sender, its lines and their arguments"));
            }
        }
        for (name, below) in children(section) {
            if content == Content::Lists {
                let examples = children(below).map(|(example, _)| example.line.text.clone()).collect();
                script.lists.push(List { name: name.line.clone(), examples });
            } else {
                let (convos, mistakes) = script.shelf(content);
                let steps = children(below).map(|(sender, lines)| step(&sender.line, lines, capabilities));
                convos.push(Convo::new(name.line.clone(), steps.filter_map(|step| noting(mistakes, step))));
            }
        }
    }
    Ok(())
}

fn content(title: &Entry) -> Option<Content> {
    SECTIONS.iter().find(|(name, _)| title.depth == 0 && title.line.text == *name).map(|(_, content)| *content)
}

/// A bullet `me` beside a bullet `bot` is a convo, whatever stands above it.
fn first_step(entries: &[Entry]) -> Option<&Entry> {
    let bullet = |sender: &str| entries.iter().find(|entry| entry.depth == 2 && entry.line.text == sender);
    bullet("bot").and(bullet("me"))
}

fn step(heading: &Line, lines: &[Entry], capabilities: &Capabilities) -> Result<Step, Mistake> {
    let Some(sender) = Sender::named(&heading.text.to_lowercase()) else {
        let hint = suggest::hint(&heading.text, Sender::NAMES);
        return Err(heading.mistake(format!("unknown section `{}`", heading.text)).hint(hint));
    };
    let items = children(lines).map(|(Entry { line, .. }, below)| {
        let arguments = Vec::from_iter(below.iter().map(|argument| argument.line.text.as_str())).join("|");
        Item::Line(Line::new(format!("{} {arguments}", line.text).trim_end(), &line.place))
    });
    step::read(sender, &heading.place, items, capabilities)
}

/// Each of the outermost entries, with all that is below it.
fn children(mut entries: &[Entry]) -> impl Iterator<Item = (&Entry, &[Entry])> {
    std::iter::from_fn(move || {
        let (first, rest) = entries.split_first()?;
        let below;
        (below, entries) = rest.split_at(rest.iter().take_while(|entry| entry.depth > first.depth).count());
        Some((first, below))
    })
}

/// The headings and bullets, without paragraphs and code.
fn outline(source: &Arc<Source>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    // For each bullet that is open, the column at which its text starts.
    let mut columns: Vec<usize> = Vec::new();
    let (mut is_code, mut may_continue, mut paragraph) = (false, false, None);
    for line in text::lines(source) {
        let words = line.text.trim();
        let indentation = &line.text[..line.text.len() - line.text.trim_start().len()];
        let column =
            indentation.chars().fold(0, |column, space| column + if space == '\t' { 4 - column % 4 } else { 1 });
        let (marker, rest) = words.split_once([' ', '\t']).unwrap_or((words, ""));
        let (continues, above) = (std::mem::take(&mut may_continue), paragraph.take());
        let is_all = |character| words.chars().all(|other| other == character);
        let is_numbered = marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
        if words.starts_with("```") || words.starts_with("~~~") {
            is_code = !is_code;
        } else if is_code || words.is_empty() {
        } else if is_all('=') || is_all('-') && words.len() > 1 {
            entries.extend(above.map(|line| Entry { depth: usize::from(is_all('-')), line }));
        } else if column < 4 && marker.chars().all(|character| character == '#') {
            columns.clear();
            let line = Line::new(rest.trim_end_matches('#').trim(), &line.place);
            entries.extend((marker.len() <= 2).then(|| Entry { depth: marker.len() - 1, line }));
        } else if ["-", "*", "+"].contains(&marker) || is_numbered && !continues {
            while columns.pop_if(|start| *start > column).is_some() {}
            columns.push(column + marker.len() + 1);
            entries.push(Entry { depth: columns.len() + 1, line: Line::new(rest.trim(), &line.place) });
            may_continue = true;
        } else if let Some(bullet) = entries.last_mut().filter(|_| continues) {
            bullet.line.text += &format!("\n{words}");
            may_continue = true;
        } else if let Some(depth) = columns.iter().rposition(|&start| start <= column) {
            // A second paragraph of a bullet counts as one more bullet.
            entries.push(Entry { depth: depth + 2, line: Line::new(words, &line.place) });
            may_continue = true;
        } else {
            paragraph = Some(Line::new(words, &line.place));
        }
    }
    entries
}
