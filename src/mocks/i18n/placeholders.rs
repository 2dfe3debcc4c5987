//! The syntax inside a translation: `{{variable}}` and `$t(key, options)`.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{js, resources};

/// No Alexa response comes near this.
pub const MAX_TEXT: usize = 1 << 20;
/// i18next stops replacing here.
const MAX_REPLACEMENTS: usize = 1000;

pub struct Placeholder<'a> {
    pub span: Range<usize>,
    pub content: &'a str,
}

/// Fills in the variables. A missing one stays as written, and values are not expanded again.
pub fn interpolate(text: &str, variables: &Map<String, Value>, escape: bool) -> Result<String, String> {
    if !text.contains("{{") {
        return Ok(text.into());
    }
    let (text, raw_values) = replace(text, "{{-", &[], variables, false)?;
    Ok(replace(&text, "{{", &raw_values, variables, escape)?.0)
}

/// Each `$t(…)`. Its content may hold quoted text and one level of parentheses.
pub fn nestings(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find("$t(")?;
            from = start + "$t(".len();
            if let Some(length) = closing_parenthesis(&text.as_bytes()[from..]) {
                let content = &text[from..from + length];
                from += length + 1;
                return Some(Placeholder { span: start..from, content });
            }
        }
    })
}

/// Splits the content of a `$t(…)` into the key and the text of its options.
pub fn nested_call(content: &str) -> Result<(&str, Option<&str>), String> {
    let options_end = content.find('{').and_then(|open| content.rfind('}').filter(|&close| close > open));
    let end = options_end.map(|close| close + 1).or_else(|| content.find(',')).unwrap_or(content.len());
    refuse_format(content[end..].trim_matches([',', ' ']))?;
    let call = content[..end].trim();
    Ok(call.split_once(',').map_or((call, None), |(key, options)| (key, Some(options))))
}

/// JSON, in which single quotes may stand for double ones.
pub fn nested_options(text: &str) -> Result<Map<String, Value>, String> {
    let double_quotes = text.matches('"').count();
    let json = if double_quotes == 0 || double_quotes % 2 == 1 { &text.replace('\'', "\"") } else { text };
    serde_json::from_str(json)
        .map_err(|_| format!("the options `{}` of a nested `$t` are not JSON; is a variable missing?", text.trim()))
}

pub fn check_length(text: &str) -> Result<(), String> {
    if text.len() > MAX_TEXT { Err("the text grows past 1 MiB".into()) } else { Ok(()) }
}

/// Replaces the variables that start with `open` outside `skipped`, and says where the values went.
fn replace(
    text: &str,
    open: &str,
    skipped: &[Range<usize>],
    variables: &Map<String, Value>,
    escape: bool,
) -> Result<(String, Vec<Range<usize>>), String> {
    let (mut out, mut written) = (String::with_capacity(text.len()), Vec::new());
    let (mut from, mut copied) = (0, 0);
    while let Some(Placeholder { span, content }) = next_variable(text, open, from) {
        let after = skipped.partition_point(|value| value.end <= span.start);
        if let Some(value) = skipped.get(after).filter(|value| value.contains(&span.start)) {
            from = value.end;
            continue;
        }
        from = span.end;
        let (name, format) = content.split_once(',').unwrap_or((content, ""));
        let Some(value) = resources::find(variables, name.trim()) else { continue };
        if !value.is_null() {
            refuse_format(format.trim())?;
        }
        if written.len() == MAX_REPLACEMENTS {
            return Err(format!("the text has more than {MAX_REPLACEMENTS} variables, which is i18next's limit"));
        }
        out.push_str(&text[copied..span.start]);
        let start = out.len();
        let value = js::text(&value);
        if escape {
            push_escaped(&mut out, &value)
        } else {
            out.push_str(&value)
        }
        check_length(&out)?;
        written.push(start..out.len());
        copied = span.end;
    }
    out.push_str(&text[copied..]);
    Ok((out, written))
}

/// The content is at least one character, and all on one line.
fn next_variable<'a>(text: &'a str, open: &str, mut from: usize) -> Option<Placeholder<'a>> {
    loop {
        let start = from + text[from..].find(open)?;
        let inside = &text[start + open.len()..];
        let first = inside.chars().next()?.len_utf8();
        let content = &inside[..first + inside[first..].find("}}")?];
        match content.rfind(['\n', '\r', '\u{2028}', '\u{2029}']) {
            Some(line_end) => from = start + open.len() + line_end,
            None => return Some(Placeholder { span: start..start + open.len() + content.len() + 2, content }),
        }
    }
}

fn closing_parenthesis(text: &[u8]) -> Option<usize> {
    let (mut quote, mut inner) = (None, false);
    for (at, &byte) in text.iter().enumerate() {
        match (quote, byte) {
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(') if inner => return None,
            (None, b')') if !inner => return Some(at),
            (None, b'(' | b')') => inner = !inner,
            _ => {}
        }
    }
    None
}

fn push_escaped(out: &mut String, value: &str) {
    for character in value.chars() {
        match character {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\'' => out.push_str("&#39;"),
            '/' => out.push_str("&#x2F;"),
            other => out.push(other),
        }
    }
}

/// A format is either `Intl`'s or a function in the skill, and we have neither.
fn refuse_format(format: &str) -> Result<(), String> {
    match format {
        "" => Ok(()),
        _ => Err(format!("the format `{format}` is not supported; format the value first and pass the text")),
    }
}
