//! Signatures and key agreement on elliptic curves.
//!
//! A private key is its scalar or seed. A public key is its point, which on a NIST curve is in SEC1's form.

use ed25519_dalek::{Signer, Verifier};
use p256::ecdsa::signature::hazmat::{PrehashVerifier, RandomizedPrehashSigner};
use p256::elliptic_curve::Generate;
use p256::elliptic_curve::sec1::ToSec1Point;

use super::{exactly, seeded, wrong_length};
use crate::host::node::value::{Answer, Arguments, Refusal, one};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Curve {
    Nist(Nist),
    Ed25519,
    X25519,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nist {
    P256,
    P384,
    P521,
}

/// Evaluates `$body` with `$name` as the crate for `$curve`.
macro_rules! with_curve {
    ($curve:expr, $name:ident => $body:expr) => {
        match $curve {
            Nist::P256 => {
                use p256 as $name;
                $body
            }
            Nist::P384 => {
                use p384 as $name;
                $body
            }
            Nist::P521 => {
                use p521 as $name;
                $body
            }
        }
    };
}

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let (curve, key) = (Curve::named(arguments.text(0)?)?, arguments.bytes(1)?);
    match (function, curve) {
        ("publicKey", _) => one(curve.public_key(key)),
        ("generate", Curve::Nist(nist)) => {
            let mut random = seeded(key)?;
            one(with_curve!(nist, c => c::SecretKey::generate_from_rng(&mut random).to_bytes().to_vec()))
        }
        ("generate", Curve::Ed25519 | Curve::X25519) => one(key.to_vec()),
        ("point", Curve::Nist(nist)) => one(nist.point(key, arguments.flag(2))),
        ("agree", Curve::Nist(nist)) => one(nist.agree(key, arguments.bytes(2)?)),
        ("agree", Curve::X25519) => {
            let other = x25519_dalek::PublicKey::from(exactly(arguments.bytes(2)?)?);
            let secret = x25519_dalek::StaticSecret::from(exactly(key)?).diffie_hellman(&other);
            one(secret.was_contributory().then(|| secret.as_bytes().to_vec()))
        }
        ("sign", Curve::Nist(nist)) => {
            one(nist.sign(key, arguments.bytes(2)?, arguments.flag(3), arguments.bytes(4)?)?)
        }
        ("sign", Curve::Ed25519) => {
            one(ed25519_dalek::SigningKey::from_bytes(&exactly(key)?).sign(arguments.bytes(2)?).to_vec())
        }
        ("verify", Curve::Nist(nist)) => {
            one(nist.verify(key, arguments.bytes(2)?, arguments.flag(3), arguments.bytes(4)?).is_ok())
        }
        ("verify", Curve::Ed25519) => one(verify_ed25519(key, arguments.bytes(2)?, arguments.bytes(3)?).is_ok()),
        _ => Err(Refusal::unknown(function)),
    }
}

impl Curve {
    pub const ALL: [Self; 5] =
        [Self::Nist(Nist::P256), Self::Nist(Nist::P384), Self::Nist(Nist::P521), Self::Ed25519, Self::X25519];

    pub fn named(name: &str) -> Result<Self, Refusal> {
        let curve = Self::ALL.into_iter().find(|curve| curve.name() == name);
        curve.ok_or_else(|| Refusal::Unsupported(format!("the curve `{name}`")))
    }

    /// As in a JSON Web Key.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nist(Nist::P256) => "P-256",
            Self::Nist(Nist::P384) => "P-384",
            Self::Nist(Nist::P521) => "P-521",
            Self::Ed25519 => "Ed25519",
            Self::X25519 => "X25519",
        }
    }

    pub fn public_key(self, private: &[u8]) -> Option<Vec<u8>> {
        Some(match self {
            Self::Nist(nist) => with_curve!(nist, c => {
                c::SecretKey::from_slice(private).ok()?.public_key().to_sec1_point(false).as_bytes().to_vec()
            }),
            Self::Ed25519 => {
                ed25519_dalek::SigningKey::from_bytes(private.try_into().ok()?).verifying_key().as_bytes().to_vec()
            }
            Self::X25519 => x25519_dalek::x25519(private.try_into().ok()?, x25519_dalek::X25519_BASEPOINT_BYTES).into(),
        })
    }
}

impl Nist {
    /// The same point in the given form, if it is on the curve.
    pub fn point(self, point: &[u8], is_compressed: bool) -> Option<Vec<u8>> {
        with_curve!(self, c => {
            Some(c::PublicKey::from_sec1_bytes(point).ok()?.to_sec1_point(is_compressed).as_bytes().to_vec())
        })
    }

    fn agree(self, private: &[u8], public: &[u8]) -> Option<Vec<u8>> {
        with_curve!(self, c => {
            let other = c::PublicKey::from_sec1_bytes(public).ok()?;
            Some(c::SecretKey::from_slice(private).ok()?.diffie_hellman(&other).raw_secret_bytes().to_vec())
        })
    }

    fn sign(self, private: &[u8], hash: &[u8], is_der: bool, seed: &[u8]) -> Result<Vec<u8>, Refusal> {
        let (hash, mut random) = (self.widened(hash), seeded(seed)?);
        with_curve!(self, c => {
            let key = c::ecdsa::SigningKey::from_slice(private).map_err(wrong_length)?;
            let signature: c::ecdsa::Signature = key.sign_prehash_with_rng(&mut random, &hash).map_err(wrong_length)?;
            Ok(if is_der { signature.to_der().as_bytes().to_vec() } else { signature.to_vec() })
        })
    }

    fn verify(self, public: &[u8], hash: &[u8], is_der: bool, signature: &[u8]) -> Result<(), p256::ecdsa::Error> {
        with_curve!(self, c => {
            let read = if is_der { c::ecdsa::Signature::from_der } else { c::ecdsa::Signature::from_slice };
            c::ecdsa::VerifyingKey::from_sec1_bytes(public)?.verify_prehash(&self.widened(hash), &read(signature)?)
        })
    }

    /// OpenSSL takes a hash however short it is. Zeros in front leave the number the same.
    fn widened(self, hash: &[u8]) -> Vec<u8> {
        let whole_bytes: usize = match self {
            Self::P256 => 32,
            Self::P384 => 48,
            Self::P521 => 65,
        };
        [&vec![0; whole_bytes.saturating_sub(hash.len())], hash].concat()
    }
}

fn verify_ed25519(public: &[u8], message: &[u8], signature: &[u8]) -> Result<(), ed25519_dalek::SignatureError> {
    ed25519_dalek::VerifyingKey::try_from(public)?.verify(message, &ed25519_dalek::Signature::from_slice(signature)?)
}
