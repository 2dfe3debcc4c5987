//! What Alexa says, as markup and as the words that are spoken.

use std::borrow::Cow;

use serde_json::Value;

/// The user hears a gap at these, even where the markup has no space.
const PAUSES: [&str; 4] = ["break", "p", "s", "audio"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Speech {
    /// Tags dropped, entities decoded, spaces collapsed.
    pub words: String,
    /// What is inside `<speak>`, with spaces collapsed, where that differs from the words.
    markup: Option<String>,
    /// The words without the spaces that stand for pauses, where there are any.
    joined: Option<String>,
    pub is_ssml: bool,
}

impl Speech {
    /// From an `outputSpeech`. `None` when there is nothing to hear.
    pub fn from_output(output: &Value) -> Option<Self> {
        let speech = match output["type"].as_str() {
            Some("PlainText") => Self::plain(output["text"].as_str()?),
            _ => Self::ssml(output["ssml"].as_str()?),
        };
        Some(speech).filter(|speech| !speech.markup().is_empty())
    }

    pub fn plain(text: &str) -> Self {
        Self { words: collapse(text).into_owned(), markup: None, joined: None, is_ssml: false }
    }

    pub fn ssml(ssml: &str) -> Self {
        let markup = inner_markup(ssml);
        if !markup.contains(['<', '&']) {
            return Self { words: markup.into_owned(), markup: None, joined: None, is_ssml: true };
        }
        let (words, joined) = (spoken(&markup, true), spoken(&markup, false));
        Self { joined: (joined != words).then_some(joined), words, markup: Some(markup.into_owned()), is_ssml: true }
    }

    pub fn markup(&self) -> &str {
        self.markup.as_deref().unwrap_or(&self.words)
    }

    /// The ways to write down the words: `one<break/>two` is `one two`, and also `onetwo` to whoever just drops the tag.
    pub fn wordings(&self) -> impl Iterator<Item = &str> {
        [self.words.as_str()].into_iter().chain(self.joined.as_deref())
    }

    /// This, and then `next`.
    pub fn followed_by(&self, next: &Self) -> Self {
        let as_ssml = |speech: &Self| {
            if speech.is_ssml {
                speech.markup().to_owned()
            } else {
                html_escape::encode_text(&speech.words).into_owned()
            }
        };
        Self::ssml(&format!("{} {}", as_ssml(self), as_ssml(next)))
    }
}

pub fn holds_tag(text: &str) -> bool {
    next_tag(text).is_some()
}

/// What is inside `<speak>`, or all of it where that is missing, with spaces collapsed.
pub fn inner_markup(ssml: &str) -> Cow<'_, str> {
    let ssml = ssml.trim();
    let inside = match next_tag(ssml) {
        Some(("", tag, rest)) if tag_name(tag) == "speak" => rest.strip_suffix("</speak>").unwrap_or(rest),
        _ => ssml,
    };
    collapse(inside)
}

/// Botium's normal form. Any tag that starts with `<p` or `<br` leaves a space, `<prosody>` and `<break>` too.
pub fn strip_tags(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, (tag, after))) =
        rest.split_once('<').and_then(|(before, open)| Some((before, open.split_once('>')?)))
    {
        words.push_str(before);
        if tag.starts_with('p') || tag.starts_with("br") || tag == "/p" {
            words.push(' ');
        }
        rest = after;
    }
    let words = (words + rest).replace(|character: char| character.is_ascii_control(), " ");
    let entities = [("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"), ("&#39;", "'"), ("&quot;", "\"")];
    collapse(&entities.iter().fold(words, |words, (entity, character)| words.replace(entity, character))).into_owned()
}

/// Trimmed, with one space for each run of white space.
pub fn collapse(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.contains("  ") || text.contains(|character: char| character != ' ' && character.is_whitespace()) {
        Vec::from_iter(text.split_whitespace()).join(" ").into()
    } else {
        text.into()
    }
}

fn spoken(markup: &str, space_for_pauses: bool) -> String {
    let mut words = String::with_capacity(markup.len());
    let (mut rest, mut paused) = (markup, false);
    loop {
        let (text, tag, after) = next_tag(rest).unwrap_or((rest, "", ""));
        if paused && text.starts_with(char::is_alphanumeric) {
            words.push(' ');
        }
        words.push_str(&html_escape::decode_html_entities(text));
        if tag.is_empty() {
            return collapse(&words).into_owned();
        }
        paused = space_for_pauses && (paused && text.is_empty() || PAUSES.contains(&tag_name(tag)));
        rest = after;
    }
}

/// The text before the first tag, the tag, and the rest. Speech that is not well-formed must still be readable.
fn next_tag(text: &str) -> Option<(&str, &str, &str)> {
    let opens_tag = |&(at, _): &(usize, &str)| {
        text[at + 1..].starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
    };
    let (start, _) = text.match_indices('<').find(opens_tag)?;
    let rest = &text[start..];
    let length = if rest.starts_with("<!--") {
        rest.find("-->")? + 3
    } else {
        let mut quote = None;
        let closes = |character: char| {
            match quote {
                None if character == '"' || character == '\'' => quote = Some(character),
                Some(open) if open == character => quote = None,
                _ => {}
            }
            quote.is_none() && character == '>'
        };
        rest.find(closes)? + 1
    };
    Some((&text[..start], &rest[..length], &rest[length..]))
}

fn tag_name(tag: &str) -> &str {
    tag.trim_start_matches(['<', '/']).split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default()
}
