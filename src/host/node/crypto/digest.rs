//! The hash functions, and HMAC.

use hmac::{KeyInit, Mac, SimpleHmac};
use sha2::digest::common::hazmat::SerializableState;

use super::wrong_length;
use crate::host::node::value::{Answer, Arguments, Refusal, one};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digest {
    Md5,
    Ripemd160,
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    Sha512_224,
    Sha512_256,
    Sha3_224,
    Sha3_256,
    Sha3_384,
    Sha3_512,
}

/// Evaluates `$body` with `$name` as the type that implements `$digest`.
macro_rules! with_digest {
    ($digest:expr, $name:ident => $body:expr) => {
        with_digest!($digest, $name => $body;
            Md5 md5::Md5, Ripemd160 ripemd::Ripemd160, Sha1 sha1::Sha1,
            Sha224 sha2::Sha224, Sha256 sha2::Sha256, Sha384 sha2::Sha384, Sha512 sha2::Sha512,
            Sha512_224 sha2::Sha512_224, Sha512_256 sha2::Sha512_256,
            Sha3_224 sha3::Sha3_224, Sha3_256 sha3::Sha3_256, Sha3_384 sha3::Sha3_384, Sha3_512 sha3::Sha3_512)
    };
    ($digest:expr, $name:ident => $body:expr; $($variant:ident $implementation:ty),*) => {
        match $digest {
            $(Digest::$variant => {
                type $name = $implementation;
                $body
            })*
        }
    };
}
pub(super) use with_digest;

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let digest = Digest::named(arguments.text(0)?)?;
    if function == "hmac" {
        let (key, data) = (arguments.bytes(1)?, arguments.bytes(2)?);
        return with_digest!(digest, D => {
            let mac = SimpleHmac::<D>::new_from_slice(key).map_err(wrong_length)?;
            one(mac.chain_update(data).finalize().into_bytes().to_vec())
        });
    }
    let state = if arguments.has(2) { Some(arguments.bytes(2)?) } else { None };
    with_digest!(digest, D => hash::<D>(state, arguments.bytes(1)?, function == "hash"))
}

/// Gives the digest after the last data, and before that the state from which to go on.
fn hash<D: sha2::Digest + SerializableState>(state: Option<&[u8]>, data: &[u8], is_last: bool) -> Answer {
    let mut hasher = match state {
        Some(state) => D::deserialize(state.try_into().map_err(wrong_length)?).map_err(wrong_length)?,
        None => D::new(),
    };
    hasher.update(data);
    if is_last { one(hasher.finalize().to_vec()) } else { one(hasher.serialize().to_vec()) }
}

impl Digest {
    pub fn named(name: &str) -> Result<Self, Refusal> {
        Ok(match name {
            "md5" => Self::Md5,
            "ripemd160" => Self::Ripemd160,
            "sha1" => Self::Sha1,
            "sha224" => Self::Sha224,
            "sha256" => Self::Sha256,
            "sha384" => Self::Sha384,
            "sha512" => Self::Sha512,
            "sha512-224" => Self::Sha512_224,
            "sha512-256" => Self::Sha512_256,
            "sha3-224" => Self::Sha3_224,
            "sha3-256" => Self::Sha3_256,
            "sha3-384" => Self::Sha3_384,
            "sha3-512" => Self::Sha3_512,
            _ => return Err(Refusal::Unsupported(format!("the hash function `{name}`"))),
        })
    }

    pub fn output_bytes(self) -> usize {
        with_digest!(self, D => <D as sha2::Digest>::output_size())
    }
}
