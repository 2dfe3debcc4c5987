//! The `{slot}` placeholders of samples and prompts.

/// Replaces each `{slot}` in a sample or a prompt with what `value` gives for that slot's name.
pub fn fill_placeholders(template: &str, mut value: impl FnMut(&str) -> String) -> String {
    parts(template).fold(String::new(), |filled, part| match part {
        Part::Words(words) => filled + words,
        Part::Slot(name) => filled + &value(name),
    })
}

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Words(&'a str),
    Slot(&'a str),
}

/// A brace that is never closed stays among the words.
pub(super) fn parts(template: &str) -> impl Iterator<Item = Part<'_>> {
    template.split_inclusive('}').flat_map(|piece| {
        match piece.strip_suffix('}').and_then(|open| open.rsplit_once('{')) {
            Some((words, inside)) => {
                // `AMAZON.LITERAL` slots are written `{an example|Name}`.
                let name = inside.rsplit_once('|').map_or(inside, |(_, name)| name);
                [Some(Part::Words(words)), Some(Part::Slot(name.trim()))]
            }
            None => [Some(Part::Words(piece)), None],
        }
        .into_iter()
        .flatten()
    })
}
