//! Between bytes and text.

use std::fmt::Write;

use base64::Engine;
use base64::alphabet::STANDARD as ALPHABET;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::Encoding;
use unicode_width::UnicodeWidthStr;

use super::value::{Answer, Arguments, Refusal, one};

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &ALPHABET,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// No character of any encoding is longer.
const LONGEST_CHARACTER_BYTES: usize = 4;

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let bytes = arguments.bytes(0)?;
    match function {
        "decode" => match arguments.text(1)? {
            "base64" => one(STANDARD.encode(bytes)),
            "base64url" => one(URL_SAFE_NO_PAD.encode(bytes)),
            "hex" => one(to_hex(bytes)),
            _ => one(String::from_utf8_lossy(bytes).into_owned()),
        },
        "encode" => match arguments.text(1)? {
            "hex" => one(from_hex(bytes)),
            _ => one(from_base64(bytes)),
        },
        "isUtf8" => one(str::from_utf8(bytes).is_ok()),
        "width" => one(arguments.text(0)?.width()),
        "convert" => convert(bytes, arguments.text(1)?, arguments.flag(2)),
        _ => Err(Refusal::unknown(function)),
    }
}

fn to_hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    for byte in bytes {
        let _ = write!(text, "{byte:02x}");
    }
    text
}

/// Node stops at the first pair that is not hexadecimal.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    text.as_chunks().0.iter().map_while(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

/// Node takes both alphabets, passes over any other character, and stops at the padding.
fn from_base64(text: &[u8]) -> Vec<u8> {
    let standard = |&byte: &u8| match byte {
        b'-' | b'+' => Some(b'+'),
        b'_' | b'/' => Some(b'/'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    };
    let mut digits: Vec<u8> = text.iter().take_while(|&&byte| byte != b'=').filter_map(standard).collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT_BASE64.decode(digits).unwrap_or_default()
}

/// The text, how many bytes it took, and whether any were malformed. Unless these are the last bytes of their
/// stream, it leaves those at the end that more could complete.
fn convert(bytes: &[u8], label: &str, is_last: bool) -> Answer {
    let Some(encoding) = Encoding::for_label(label.as_bytes()) else {
        return Err(Refusal::Unsupported(format!("the encoding `{label}`")));
    };
    if encoding == encoding_rs::ISO_2022_JP && !is_last {
        return Err(Refusal::Unsupported("decoding `iso-2022-jp` as a stream".to_owned()));
    }
    let mut used = bytes.len();
    if !is_last {
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut finished = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(bytes, &mut finished, false);
        let ends = (bytes.len().saturating_sub(LONGEST_CHARACTER_BYTES)..=bytes.len()).rev();
        let gives_the_same = |end: &usize| encoding.decode_without_bom_handling(&bytes[..*end]).0 == finished;
        used = ends.into_iter().find(gives_the_same).unwrap_or(used);
    }
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[..used]);
    Ok(vec![text.into_owned().into(), used.into(), is_malformed.into()])
}
