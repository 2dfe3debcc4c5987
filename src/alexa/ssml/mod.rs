//! Checks SSML against the subset that Alexa speaks.

mod tags;

use std::ops::Range;

use roxmltree::{Document, Error, Node};

use crate::locale::Locale;

/// Alexa knows these prefixes without a declaration, and an XML parser does not.
const OPENING: &str = r#"<_ xmlns:amazon="amazon" xmlns:alexa="alexa">"#;
const CLOSING: &str = "</_>";

#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    /// Whether Alexa surely rejects the response. Otherwise this deserves only a warning.
    pub certain: bool,
    pub message: String,
    /// Bytes of the SSML, on character boundaries. Empty only if the SSML is.
    pub at: Range<usize>,
}

/// The flaws of an `outputSpeech.ssml`, in order. If it is not well-formed XML, only the first is found.
pub fn check(ssml: &str, locale: Locale) -> Vec<Flaw> {
    let wrapped = wrap(ssml);
    let mut flaws = match Document::parse(&wrapped) {
        Ok(document) => {
            let elements = document.root_element().descendants().skip(1).filter(Node::is_element);
            let of_tags = elements.flat_map(|element| tags::check(element, locale));
            root_flaw(document.root_element()).into_iter().chain(of_tags).collect()
        }
        Err(error) => vec![syntax_flaw(&error, &wrapped)],
    };
    for flaw in &mut flaws {
        let last = ssml.floor_char_boundary(ssml.len().saturating_sub(1));
        let start = ssml.floor_char_boundary(flaw.at.start.saturating_sub(OPENING.len())).min(last);
        flaw.at = start..ssml.ceil_char_boundary(flaw.at.end.saturating_sub(OPENING.len()).max(start + 1));
    }
    flaws.sort_by_key(|flaw| flaw.at.start);
    flaws
}

/// Whether this is `<speak>` around text that can have no flaw. Most speech is, and needs no parser.
pub fn is_only_words(ssml: &str) -> bool {
    let is_safe = |byte: u8| !matches!(byte, b'<' | b'&' | b']' | 0..=8 | 11 | 12 | 14..=31);
    let words = ssml.strip_prefix("<speak>").and_then(|rest| rest.strip_suffix("</speak>"));
    words.is_some_and(|words| words.bytes().all(is_safe) && !words.contains(['\u{fffe}', '\u{ffff}']))
}

/// Where `opening`, which stands for `<`, first comes with the name of one of Alexa's tags.
pub fn tag_after(opening: &str, text: &str) -> Option<Range<usize>> {
    text.match_indices(opening).find_map(|(start, _)| {
        let rest = &text[start + opening.len()..];
        let rest = rest.strip_prefix('/').unwrap_or(rest);
        let after = rest.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || ":-".contains(letter));
        let is_tag = tags::exists(&rest[..rest.len() - after.len()]) && after.starts_with([' ', '>', '/', '&']);
        is_tag.then_some(start..text.len() - after.len())
    })
}

/// How many `<audio>` tags there are. Malformed SSML has none.
pub fn audio_clips(ssml: &str) -> usize {
    let count = |document: Document| document.descendants().filter(|node| node.has_tag_name("audio")).count();
    Document::parse(&wrap(ssml)).map_or(0, count)
}

impl Flaw {
    fn certain(at: Range<usize>, message: impl Into<String>) -> Self {
        Self { certain: true, message: message.into(), at }
    }

    fn doubtful(at: Range<usize>, message: impl Into<String>) -> Self {
        Self { certain: false, message: message.into(), at }
    }
}

fn wrap(ssml: &str) -> String {
    // A declaration may only come first, so it gives way to as many spaces.
    let declaration = ssml.trim_start().starts_with("<?xml").then(|| ssml.find("?>")).flatten().map_or(0, |at| at + 2);
    format!("{OPENING}{}{}{CLOSING}", " ".repeat(declaration), &ssml[declaration..])
}

fn root_flaw(wrapper: Node) -> Option<Flaw> {
    let is_content =
        |node: &Node| node.is_element() || node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty());
    let mut content = wrapper.children().filter(is_content);
    match content.next() {
        Some(root) if root.has_tag_name("speak") => {
            content.next().map(|extra| Flaw::certain(extra.range(), "nothing may follow `</speak>`; move this inside"))
        }
        other => Some(Flaw::certain(
            other.map_or(0..0, |node| node.range()),
            "SSML must be wrapped in `<speak>` and `</speak>`",
        )),
    }
}

fn syntax_flaw(error: &Error, wrapped: &str) -> Flaw {
    let at = match error {
        Error::UnexpectedEndOfStream | Error::UnclosedRootNode => wrapped.len(),
        _ => offset(wrapped, error.pos()),
    };
    let through = |mark: char, end: char| {
        let start = wrapped[..wrapped.ceil_char_boundary(at + 1)].rfind(mark).unwrap_or(at);
        start..wrapped[start..].find(end).map_or(start, |length| start + length + 1)
    };
    let (at, message) = match error {
        Error::MalformedEntityReference(_) => {
            (through('&', '&'), "a bare `&` is not allowed; write `&amp;` or `and`".into())
        }
        Error::UnknownEntityReference(name, _) => {
            (through('&', ';'), format!("`&{name};` is not an XML entity; write the character itself"))
        }
        Error::UnexpectedCloseTag(open, close, _) if close == "_" => (at..at, format!("`<{open}>` is never closed")),
        Error::UnexpectedCloseTag(open, close, _) if open == "_" => {
            (through('<', '>'), format!("`</{close}>` closes nothing"))
        }
        Error::UnexpectedCloseTag(open, close, _) => (
            through('<', '>'),
            format!("`</{close}>` comes while `<{open}>` is open; close that first, or write `<{open}/>`"),
        ),
        Error::InvalidName(_) if wrapped[..at].ends_with('<') => {
            (at - 1..at, "a bare `<` is not allowed; write `&lt;` or `less than`".into())
        }
        Error::UnknownNamespace(prefix, _) => {
            (at..at + prefix.len(), format!("unknown prefix `{prefix}:`; Alexa has `amazon:` and `alexa:`"))
        }
        _ => {
            // The parser's own position counts the wrapper.
            let problem = error.to_string().replace(&format!(" at {}", error.pos()), "");
            (at..at, format!("the SSML is not well-formed XML: {problem}"))
        }
    };
    Flaw::certain(at, message)
}

fn offset(text: &str, position: roxmltree::TextPos) -> usize {
    let line: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
    text[line..].char_indices().nth(position.col as usize - 1).map_or(text.len(), |(column, _)| line + column)
}
