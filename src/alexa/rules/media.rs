//! Streams, videos and images must come over HTTPS. `speech` sees to the clips in SSML.

use serde_json::Value;

use super::{Answered, Rule, Violation};
use crate::alexa::reply::{PLAY, VIDEO};

pub fn check(answered: &Answered, found: &mut Vec<Violation>) {
    let mut require = |name: &str, url: &Value| {
        let Some(url) = url.as_str() else { return };
        if !url.trim_start().get(..8).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https://")) {
            let violation = Violation::new(Rule::HttpsMedia, format!("{name} is not an `https://` URL"));
            found.push(violation.excerpt(url, 0..url.find(':').unwrap_or(url.len())));
        }
    };
    let image = &answered.reply.body()["card"]["image"];
    // A card with an empty URL is shown without an image.
    for url in [&image["smallImageUrl"], &image["largeImageUrl"]].into_iter().filter(|url| *url != "") {
        require("the card's image", url);
    }
    for (kind, directive) in answered.reply.directives() {
        match kind {
            PLAY => require("the stream", &directive["audioItem"]["stream"]["url"]),
            VIDEO => require("the video", &directive["videoItem"]["source"]),
            _ => {}
        }
    }
}
