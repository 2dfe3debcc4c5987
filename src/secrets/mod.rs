//! Keeps the user's access token out of whatever is printed or written.

pub mod files;

use serde_json::Value;

use crate::case::Given;

pub const HIDDEN: &str = "<hidden>";
/// Shorter than any real token, and replacing it everywhere would garble the text.
const MIN_SECRET_BYTES: usize = 8;

/// Wherever the skill has put it: as it is, in JSON, or in a URL.
pub fn hide(text: String, given: &Given) -> String {
    match given.alexa.access_token.as_deref().filter(|token| token.len() >= MIN_SECRET_BYTES) {
        Some(token) => {
            let in_json = Value::from(token).to_string();
            let in_url = String::from_iter(url::form_urlencoded::byte_serialize(token.as_bytes()));
            [token, &in_json[1..in_json.len() - 1], &in_url]
                .iter()
                .fold(text, |text, spelling| text.replace(spelling, HIDDEN))
        }
        None => text,
    }
}
