//! The primitives behind Node's `crypto`.
//!
//! Each is a pure function of its arguments, so a start that called it can be replayed. The runtime's JavaScript keeps
//! whatever state there is, and passes in entropy.

mod digest;

use self::digest::Digest;
use super::value::{Answer, Arguments, Refusal, one};

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    match function {
        "hash" => one(Digest::named(arguments.text(0)?)?.hash(arguments.bytes(1)?)),
        "hmac" => one(Digest::named(arguments.text(0)?)?.hmac(arguments.bytes(1)?, arguments.bytes(2)?)),
        _ => Err(Refusal::unknown(function)),
    }
}
