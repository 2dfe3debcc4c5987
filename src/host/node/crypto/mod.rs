//! The primitives behind Node's `crypto`.
//!
//! Each is a pure function of its arguments, so a start that called it can be replayed. The runtime's JavaScript keeps
//! whatever state there is, and passes in entropy. It also words Node's errors: a function here gives no result for
//! input that OpenSSL would reject, and a refusal for input that only the sandbox cannot handle.

mod certificate;
mod cipher;
mod curve;
mod derivation;
mod digest;
mod key;
mod rsa;

use rand_chacha::ChaCha20Rng;
use rand_core::SeedableRng;

use super::value::{Answer, Arguments, Refusal};

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    match function.split_once('.').unwrap_or((function, "")) {
        ("absorb" | "hash" | "hmac", _) => digest::call(function, arguments),
        ("certificate", _) => certificate::describe(arguments.bytes(0)?),
        ("cipher", function) => cipher::call(function, arguments),
        ("curve", function) => curve::call(function, arguments),
        ("derive", function) => derivation::call(function, arguments),
        ("key", function) => key::call(function, arguments),
        ("rsa", function) => rsa::call(function, arguments),
        _ => Err(Refusal::unknown(function)),
    }
}

fn exactly<const LENGTH: usize>(bytes: &[u8]) -> Result<[u8; LENGTH], Refusal> {
    bytes.try_into().map_err(wrong_length)
}

fn wrong_length<E>(_: E) -> Refusal {
    Refusal::misuse("a key, a seed or a block has the wrong length")
}

fn seeded(seed: &[u8]) -> Result<ChaCha20Rng, Refusal> {
    Ok(ChaCha20Rng::from_seed(exactly(seed)?))
}
