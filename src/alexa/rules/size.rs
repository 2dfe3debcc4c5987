//! How large a response, and some of its fields, may be.

use std::io;

use serde_json::Value;

use super::{Answered, Rule, Violation};
use crate::alexa::reply::{PLAY, Reply};

const MAX_BYTES: usize = 120 * 1024;
const MAX_CARD: usize = 8000;
const MAX_IMAGE_URL: usize = 2000;
const MAX_TOKEN: usize = 1024;
const MAX_STREAM_URL: usize = 8000;

pub fn check(answered: &Answered, found: &mut Vec<Violation>) {
    let reply = answered.reply;
    let bytes = size(reply.0);
    // Characters are at most as many as bytes, so no field of a small response can be too long.
    if bytes <= MAX_TOKEN {
        return;
    }
    if bytes > MAX_BYTES {
        found.push(too_large(reply, bytes));
    }
    let mut limit = |name: &str, texts: &[&Value], most: usize| {
        let length: usize = texts.iter().filter_map(|text| text.as_str()).map(|text| text.chars().count()).sum();
        if length > most {
            let message = format!("{name} has {length} characters, and the limit is {most}");
            found.push(Violation::new(Rule::FieldLength, message));
        }
    };
    let card = &reply.body()["card"];
    let (small, large) = (&card["image"]["smallImageUrl"], &card["image"]["largeImageUrl"]);
    limit("the card", &[&card["title"], &card["content"], &card["text"], small, large], MAX_CARD);
    limit("the card's `smallImageUrl`", &[small], MAX_IMAGE_URL);
    limit("the card's `largeImageUrl`", &[large], MAX_IMAGE_URL);
    if let Some(play) = reply.directive(PLAY) {
        limit("the stream's `token`", &[&play["audioItem"]["stream"]["token"]], MAX_TOKEN);
        limit("the stream's `url`", &[&play["audioItem"]["stream"]["url"]], MAX_STREAM_URL);
    }
}

fn too_large(reply: Reply, bytes: usize) -> Violation {
    let attributes = reply.0["sessionAttributes"].as_object().into_iter().flatten();
    let attribute = attributes.map(|(name, value)| (size(value), name.as_str())).max();
    let directive = reply.directives().map(|(kind, directive)| (size(directive), kind)).max();
    let mut message = format!("the response has {bytes} bytes, and the limit is {MAX_BYTES} (120 KB)");
    if let Some((bytes, name)) = attribute {
        message += &format!("; its largest session attribute is `{name}`, with {bytes}");
    }
    match directive.filter(|_| directive > attribute) {
        Some((bytes, kind)) => {
            Violation::new(Rule::ResponseSize, format!("{message}; its largest directive is `{kind}`, with {bytes}"))
        }
        None => Violation::new(Rule::ResponseSize, message).hint("keep large data in a table or a bucket"),
    }
}

/// As compact JSON.
fn size(value: &Value) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("counting cannot fail");
    counter.0
}
