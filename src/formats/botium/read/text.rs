//! `.convo.txt`, `.pconvo.txt`, `.utterances.txt` and `.scriptingmemory.txt`.

use std::sync::Arc;

use super::super::capabilities::Capabilities;
use super::super::script::{Convo, Line, List, Script, Sender, Step, noting};
use super::Content;
use super::step::{self, Item};
use crate::source::{Mistake, Source};

pub fn read(source: &Arc<Source>, content: Content, capabilities: &Capabilities, script: &mut Script) {
    let lines = match capabilities.text("SCRIPTING_TXT_EOL") {
        Some(end) => source.text.split(end).map(|line| Line::within(source, line)).collect(),
        None => lines(source),
    };
    match content {
        Content::Convos | Content::Partials => {
            let (convos, mistakes) = script.shelf(content);
            convos.push(convo(&lines, capabilities, mistakes));
        }
        Content::Lists => {
            let examples = lines[1..].iter().map(|line| line.text.trim_end_matches(['\t', '\r']).to_owned());
            let examples = examples.filter(|example| !example.trim().is_empty()).collect();
            script.lists.push(List { name: Line::new(lines[0].text.trim(), &lines[0].place), examples });
        }
        Content::Memory => script.add_table_lines(&lines, capabilities),
    }
}

/// At least one, whichever system's line ends the text has.
pub fn lines(source: &Arc<Source>) -> Vec<Line> {
    let lines = source.text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.map(|line| Line::within(source, line)).collect()
}

fn convo(lines: &[Line], capabilities: &Capabilities, mistakes: &mut Vec<Mistake>) -> Convo {
    mistakes.extend(lines.iter().filter_map(misspelt_heading));
    let mut name = Line::new("", &lines[0].place);
    let mut steps = Vec::new();
    for section in lines.chunk_by(|_, line| heading(&line.text).is_none()) {
        let Some((sender, channel)) = heading(&section[0].text) else {
            name = section[0].clone();
            continue;
        };
        let items = section[1..].iter().cloned().map(Item::Line);
        let step = noting(mistakes, step::read(sender, &section[0].place, items, capabilities));
        steps.extend(step.map(|step| Step { channel: (!channel.is_empty()).then(|| channel.into()), ..step }));
    }
    Convo::new(name, steps)
}

fn heading(line: &str) -> Option<(Sender, &str)> {
    let words = line.strip_prefix('#')?;
    let (sender, channel) = words.split_once(' ').unwrap_or((words, ""));
    Some((Sender::named(sender)?, channel.trim()))
}

/// Botium takes `#Bot` for text, so that what follows it is said instead of checked.
fn misspelt_heading(line: &Line) -> Option<Mistake> {
    let word = line.text.trim().strip_prefix('#').filter(|_| heading(&line.text).is_none())?;
    let sender = Sender::named(&word.trim().trim_end_matches(':').to_lowercase())?;
    let hint = format!("write `#{}` at the very start of the line, with nothing after it", sender.name());
    Some(line.mistake("this does not start a section").hint(hint))
}
