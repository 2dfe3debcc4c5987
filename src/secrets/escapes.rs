//! Undoes the escapes of URLs, JSON, Python's and JavaScript's strings, and XML, and remembers where each byte stood.
//!
//! Every encoder escapes other characters, so undoing them finds more than any list of encodings would.

use std::ops::Range;

const MAX_ENTITY_BYTES: usize = 10;

pub struct Unescaped {
    pub bytes: Vec<u8>,
    /// For each byte, where it starts in the first text, and then that text's length.
    origins: Vec<usize>,
}

impl Unescaped {
    /// `None` if the text holds no escape.
    pub fn of(text: &[u8]) -> Option<Self> {
        let first = (0..text.len()).find(|&at| escape_at_start(&text[at..]).is_some())?;
        let mut unescaped = Self { bytes: text[..first].to_vec(), origins: (0..first).collect() };
        let mut at = first;
        while at < text.len() {
            if let Some((bytes, length)) = escape_at_start(&text[at..]) {
                unescaped.bytes.extend(bytes);
                unescaped.origins.resize(unescaped.bytes.len(), at);
                at += length;
            } else {
                unescaped.bytes.push(text[at]);
                unescaped.origins.push(at);
                at += 1;
            }
        }
        unescaped.origins.push(text.len());
        Some(unescaped)
    }

    /// With one more layer undone.
    pub fn again(&self) -> Option<Self> {
        let mut inner = Self::of(&self.bytes)?;
        inner.origins.iter_mut().for_each(|origin| *origin = self.origins[*origin]);
        Some(inner)
    }

    pub fn origin_of(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start]..self.origins[range.end]
    }
}

/// What the escape stands for, and its length.
fn escape_at_start(text: &[u8]) -> Option<(Vec<u8>, usize)> {
    match text {
        [b'%', rest @ ..] => Some((vec![hex(rest, 2)? as u8], 3)),
        [b'\\', b'x', rest @ ..] => Some((vec![hex(rest, 2)? as u8], 4)),
        [b'\\', b'u', rest @ ..] => {
            let second = rest.get(4..).and_then(|rest| hex(rest.strip_prefix(b"\\u")?, 4));
            let character = char::decode_utf16([hex(rest, 4)?].into_iter().chain(second)).next()?.ok()?;
            Some((character.to_string().into(), 6 * character.len_utf16()))
        }
        [b'\\', b'n', ..] => Some((vec![b'\n'], 2)),
        [b'\\', b'r', ..] => Some((vec![b'\r'], 2)),
        [b'\\', b't', ..] => Some((vec![b'\t'], 2)),
        [b'\\', next, ..] if next.is_ascii_punctuation() => Some((vec![*next], 2)),
        [b'&', ..] => {
            let length = 1 + text.iter().take(MAX_ENTITY_BYTES).position(|&byte| byte == b';')?;
            let entity = str::from_utf8(&text[..length]).ok()?;
            let decoded = html_escape::decode_html_entities(entity);
            (decoded != entity).then(|| (decoded.as_bytes().to_vec(), length))
        }
        _ => None,
    }
}

fn hex(text: &[u8], digits: usize) -> Option<u16> {
    let digits = text.get(..digits).filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
