//! RSA. A key is its DER in PKCS #1's form.

use std::ops::RangeInclusive;

use pkcs8::der::asn1::UintRef;
use pkcs8::der::{Decode, Encode};
use rsa::hazmat::{rsa_decrypt, rsa_encrypt};
use rsa::pkcs1::{DecodeRsaPrivateKey, DecodeRsaPublicKey, EncodeRsaPrivateKey};
use rsa::traits::PublicKeyParts;
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, Pss, PublicKey};

use super::digest::{Digest, with_digest};
use super::{seeded, wrong_length};
use crate::host::node::value::{Answer, Arguments, Refusal, Value, one};

/// Larger keys take many seconds to find, and the CPU limit cannot interrupt the host.
const GENERATED_BITS: RangeInclusive<usize> = 1024..=4096;
/// Enough for a private key of 8192 bits.
const MAX_KEY_BYTES: usize = 5000;

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let key = arguments.bytes(0)?;
    match function {
        "generate" => one(generate(key, arguments.number(1)? as usize, arguments.number(2)? as u64)?),
        "numbers" => Ok(numbers(key).unwrap_or_default().into_iter().map(|n| n.as_bytes().to_vec().into()).collect()),
        "fromNumbers" => one(from_numbers(arguments)?),
        "sign" => one(sign(&private_key(key)?, arguments)?),
        "verify" => one(verify(&public_key(key)?, arguments)?),
        "encrypt" => one(encrypt(&public_key(key)?, arguments)?),
        "decrypt" => one(decrypt(&private_key(key)?, arguments)?),
        "rawPublic" => {
            let key = public_key(key)?;
            one(raw(&key, arguments.bytes(1)?, &|number| rsa_encrypt(&key, number)))
        }
        "rawPrivate" => {
            let key = private_key(key)?;
            let unblinded = |number: &_| rsa_decrypt::<rand_chacha::ChaCha20Rng>(None, &key, number);
            one(raw(key.as_public_key(), arguments.bytes(1)?, &unblinded))
        }
        _ => Err(Refusal::unknown(function)),
    }
}

/// Both forms of a key are a sequence of integers. A private one has its version first.
fn numbers(der: &[u8]) -> Option<Vec<UintRef<'_>>> {
    Vec::from_der(der).ok()
}

fn from_numbers(arguments: &Arguments) -> Result<Vec<u8>, Refusal> {
    let mut numbers = Vec::new();
    for value in &arguments.0 {
        let Value::Bytes(bytes) = value else { return Err(Refusal::misuse("a number of a key is not bytes")) };
        numbers.push(UintRef::new(if bytes.is_empty() { &[0] } else { bytes }).map_err(wrong_length)?);
    }
    numbers.to_der().map_err(wrong_length)
}

fn unusable_key() -> Refusal {
    Refusal::Unsupported("an RSA key that is inconsistent, or that does not have 1024 to 8192 bits".to_owned())
}

fn public_key(der: &[u8]) -> Result<PublicKey, Refusal> {
    if der.len() > MAX_KEY_BYTES {
        return Err(unusable_key());
    }
    PublicKey::from_pkcs1_der(der).map_err(|_| unusable_key())
}

fn private_key(der: &[u8]) -> Result<PrivateKey, Refusal> {
    if der.len() > MAX_KEY_BYTES {
        return Err(unusable_key());
    }
    PrivateKey::from_pkcs1_der(der).map_err(|_| unusable_key())
}

fn generate(seed: &[u8], bits: usize, exponent: u64) -> Result<Vec<u8>, Refusal> {
    let refusal = || Refusal::Unsupported(format!("generating an RSA key of {bits} bits with the exponent {exponent}"));
    // With an even exponent the search would never end.
    if !GENERATED_BITS.contains(&bits) || exponent < 3 || exponent.is_multiple_of(2) {
        return Err(refusal());
    }
    let key = PrivateKey::new_with_exp(&mut seeded(seed)?, bits, exponent.into()).map_err(|_| refusal())?;
    Ok(key.to_pkcs1_der().map_err(|_| refusal())?.as_bytes().to_vec())
}

/// After the key come the hash function, the hash, and for PSS a seed and the length of the salt.
fn sign(key: &PrivateKey, arguments: &Arguments) -> Result<Option<Vec<u8>>, Refusal> {
    let (digest, hash) = (Digest::named(arguments.text(1)?)?, arguments.bytes(2)?);
    if !arguments.has(4) {
        return Ok(key.sign(pkcs1_scheme(digest), hash).ok());
    }
    let (mut random, salt_bytes) = (seeded(arguments.bytes(3)?)?, (arguments.number(4)? as usize).min(key.size()));
    Ok(with_digest!(digest, D => key.sign_with_rng(&mut random, Pss::<D>::new_with_salt(salt_bytes), hash)).ok())
}

/// As `sign`, with the signature for the seed. A negative length stands for a salt of any length.
fn verify(key: &PublicKey, arguments: &Arguments) -> Result<bool, Refusal> {
    let digest = Digest::named(arguments.text(1)?)?;
    let (hash, signature) = (arguments.bytes(2)?, arguments.bytes(3)?);
    if signature.len() != key.size() {
        return Ok(false);
    }
    if !arguments.has(4) {
        return Ok(key.verify(pkcs1_scheme(digest), hash, signature).is_ok());
    }
    let salt_len = usize::try_from(arguments.number(4)? as i32).ok();
    Ok(with_digest!(digest, D => key.verify(Pss { salt_len, ..Pss::<D>::new() }, hash, signature)).is_ok())
}

fn pkcs1_scheme(digest: Digest) -> Pkcs1v15Sign {
    with_digest!(digest, D => Pkcs1v15Sign::new::<D>())
}

/// After the key come the message, OAEP's hash function and label if that is the padding, and a seed.
fn encrypt(key: &PublicKey, arguments: &Arguments) -> Result<Option<Vec<u8>>, Refusal> {
    let (message, mut random) = (arguments.bytes(1)?, seeded(arguments.bytes(4)?)?);
    if !arguments.has(2) {
        return Ok(key.encrypt(&mut random, Pkcs1v15Encrypt, message).ok());
    }
    let (digest, label) = (Digest::named(arguments.text(2)?)?, arguments.bytes(3)?);
    Ok(with_digest!(digest, D => key.encrypt(&mut random, Oaep::<D>::new_with_label(label), message)).ok())
}

fn decrypt(key: &PrivateKey, arguments: &Arguments) -> Result<Option<Vec<u8>>, Refusal> {
    let ciphertext = arguments.bytes(1)?;
    if !arguments.has(2) {
        return Ok(key.decrypt(Pkcs1v15Encrypt, ciphertext).ok());
    }
    let (digest, label) = (Digest::named(arguments.text(2)?)?, arguments.bytes(3)?);
    Ok(with_digest!(digest, D => key.decrypt(Oaep::<D>::new_with_label(label), ciphertext)).ok())
}

/// One exponentiation, with no padding, of a number below the modulus.
fn raw(key: &PublicKey, block: &[u8], raise: &dyn Fn(&BoxedUint) -> rsa::Result<BoxedUint>) -> Option<Vec<u8>> {
    let number = BoxedUint::from_be_slice(block, key.n_bits_precision()).ok()?;
    if number >= *key.n().as_ref() {
        return None;
    }
    let bytes = raise(&number).ok()?.to_be_bytes();
    Some(bytes.get(bytes.len().checked_sub(key.size())?..)?.to_vec())
}
