//! The hash functions, and HMAC.

use hmac::{KeyInit, Mac, SimpleHmac};

use crate::host::node::value::Refusal;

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

    pub fn hash(self, data: &[u8]) -> Vec<u8> {
        with_digest!(self, D => <D as sha2::Digest>::digest(data).to_vec())
    }

    pub fn hmac(self, key: &[u8], data: &[u8]) -> Vec<u8> {
        with_digest!(self, D => {
            let mac = SimpleHmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
            mac.chain_update(data).finalize().into_bytes().to_vec()
        })
    }
}
