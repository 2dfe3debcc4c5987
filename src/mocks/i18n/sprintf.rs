//! The `sprintf` of i18next-sprintf-postprocessor, which follows JavaScript's numbers and not C's.

use std::borrow::Cow;

use serde_json::Value;

use super::js;
use super::placeholders::{MAX_TEXT, check_length};

pub fn format(template: &str, arguments: &[Value]) -> Result<String, String> {
    let mut out = String::new();
    let mut unnumbered = arguments.iter();
    let mut named = None;
    let mut rest = template;
    while let Some((text, after)) = rest.split_once('%') {
        out.push_str(text);
        rest = after;
        if eat(&mut rest, '%') {
            out.push('%');
            continue;
        }
        let field = Field::parse(&mut rest).ok_or("sprintf found a `%` that starts no placeholder; write `%%`")?;
        let is_named = matches!(field.source, Source::Named(_));
        if *named.get_or_insert(is_named) != is_named {
            return Err("sprintf cannot mix named and positional placeholders".into());
        }
        let argument = match field.source {
            Source::Next => unnumbered.next().map(Cow::Borrowed),
            Source::Numbered(number) => arguments.get(number - 1).map(Cow::Borrowed),
            Source::Named(path) => {
                Some(lookup(arguments, path).ok_or_else(|| format!("sprintf has no value `{path}`"))?)
            }
        };
        let text = field.render(argument.as_deref()).ok_or_else(|| {
            let written = &after[..after.len() - rest.len()];
            let given = argument.map_or("a missing value".into(), |value| format!("`{value}`"));
            format!("sprintf cannot format {given} as `%{written}`")
        })?;
        out.push_str(&text);
        check_length(&out)?;
    }
    Ok(out + rest)
}

enum Source<'a> {
    Next,
    Numbered(usize),
    Named(&'a str),
}

struct Field<'a> {
    source: Source<'a>,
    always_signed: bool,
    padding: char,
    left_aligned: bool,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

impl<'a> Field<'a> {
    fn parse(rest: &mut &'a str) -> Option<Self> {
        let mut ahead = *rest;
        let source = if eat(&mut ahead, '(') {
            let (path, after) = ahead.split_once(')')?;
            *rest = after;
            Source::Named(path)
        } else if let Some(number) = digits(&mut ahead).filter(|_| !rest.starts_with('0') && eat(&mut ahead, '$')) {
            *rest = ahead;
            Source::Numbered(number)
        } else {
            Source::Next
        };
        let always_signed = eat(rest, '+');
        let padding = match eat(rest, '\'') {
            true => character(rest).filter(|&padding| padding != '$')?,
            false if eat(rest, '0') => '0',
            false => ' ',
        };
        let left_aligned = eat(rest, '-');
        let width = digits(rest).unwrap_or(0);
        let precision = if eat(rest, '.') { Some(digits(rest)?) } else { None };
        let conversion = character(rest).filter(|&conversion| "bcdefgijosuxX".contains(conversion))?;
        Some(Self { source, always_signed, padding, left_aligned, width, precision, conversion })
    }

    /// `None` where JavaScript throws, or coerces a value that is no number.
    fn render(&self, argument: Option<&Value>) -> Option<String> {
        let (sign, body) = match self.conversion {
            'j' => return (self.width == 0).then(|| argument.map(js::json).unwrap_or_default()),
            's' => ("", self.string(argument)),
            'd' | 'i' | 'e' | 'f' | 'g' => self.decimal(argument?)?,
            _ => ("", self.integer(argument?.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 9e15)? as i64)?),
        };
        let lacking = self.width.saturating_sub(sign.len() + body.encode_utf16().count());
        // Enough to pass the limit on text, and so be refused.
        let padding = self.padding.to_string().repeat(lacking.min(MAX_TEXT + 1));
        Some(match self.padding {
            _ if self.left_aligned => [sign, &body, &padding].concat(),
            '0' => [sign, &padding, &body].concat(),
            _ => [&padding, sign, &body].concat(),
        })
    }

    fn string(&self, argument: Option<&Value>) -> String {
        let text = match argument {
            None => "undefined".into(),
            Some(Value::Null) => "null".into(),
            Some(value) => js::text(value),
        };
        match self.precision {
            Some(length) => String::from_utf16_lossy(&text.encode_utf16().take(length).collect::<Vec<_>>()),
            None => text.into_owned(),
        }
    }

    fn decimal(&self, argument: &Value) -> Option<(&'static str, String)> {
        let is_numeric = argument.is_number() || (argument.is_string() && self.conversion != 'e');
        let text = is_numeric.then(|| js::text(argument))?;
        let signed = text.trim().parse::<f64>().ok().filter(|n| n.is_finite())?;
        let n = signed.abs();
        let body = match (self.conversion, self.precision) {
            ('d' | 'i', _) => {
                // `parseInt` reads the digits at the start of the text, so 1e21 is 1.
                let whole = text.trim().trim_start_matches(['+', '-']).split(['.', 'e', 'E']).next()?;
                js::number(whole.parse().ok()?)
            }
            ('e', None) => js::exponential(n),
            (_, None) => js::number(n),
            ('e', Some(decimals @ ..=100)) => js::fixed_exponential(n, decimals as i16),
            ('f', Some(decimals @ ..=100)) => js::fixed(n, decimals as i16),
            ('g', Some(digits @ 1..=100)) => js::precision(n, digits as i16),
            _ => return None,
        };
        let plus = if self.always_signed { "+" } else { "" };
        Some((if signed < 0.0 { "-" } else { plus }, body))
    }

    fn integer(&self, n: i64) -> Option<String> {
        let (sign, magnitude) = (if n < 0 { "-" } else { "" }, n.unsigned_abs());
        Some(match self.conversion {
            'b' => format!("{sign}{magnitude:b}"),
            'o' => format!("{sign}{magnitude:o}"),
            'x' => format!("{sign}{magnitude:x}"),
            'X' => format!("{sign}{magnitude:X}"),
            'c' => char::from_u32(u32::from(n as u16))?.into(),
            _ => (n as u32).to_string(),
        })
    }
}

/// A path such as `users[0].name`, into the first argument.
fn lookup<'a>(arguments: &'a [Value], path: &str) -> Option<Cow<'a, Value>> {
    let is_name = |name: &str| {
        !name.starts_with(|first: char| first.is_ascii_digit())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    };
    let mut names = path.split(['.', '[']).map(|step| step.strip_suffix(']').or(is_name(step).then_some(step)));
    names.try_fold(Cow::Borrowed(arguments.first()?), |parent, name| js::step(parent, name?))
}

fn eat(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected).map(|after| *rest = after).is_some()
}

fn character(rest: &mut &str) -> Option<char> {
    rest.chars().next().filter(|&first| eat(rest, first))
}

fn digits(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}
