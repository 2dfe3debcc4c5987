//! Keys from passwords and from other keys.
//!
//! The CPU limit cannot interrupt the host, so the cost of each call is bounded beforehand. The bounds leave room for
//! the usual settings for storing passwords.

use hkdf::SimpleHkdf;
use hmac::SimpleHmac;

use super::digest::{Digest, with_digest};
use super::wrong_length;
use crate::host::node::value::{Answer, Arguments, Refusal, one};

const MAX_KEY_BYTES: usize = 64 << 10;
const MAX_PBKDF2_ROUNDS: f64 = 3e6;
/// For `N * r * p`. At `p` = 1 that takes 256 MiB.
const MAX_SCRYPT_BLOCKS: f64 = (1 << 21) as f64;
/// Node's own limit.
const MAX_HKDF_INFO_BYTES: usize = 1024;
const HASH_BLOCK_BYTES: usize = 64;

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let (secret, salt, length) = (arguments.bytes(0)?, arguments.bytes(1)?, arguments.number(2)? as usize);
    if length > MAX_KEY_BYTES {
        return Err(Refusal::Unsupported(format!("deriving a key of more than {MAX_KEY_BYTES} bytes")));
    }
    let mut key = vec![0; length];
    match function {
        "hkdf" => {
            let (digest, info) = (Digest::named(arguments.text(3)?)?, arguments.bytes(4)?);
            if info.len() > MAX_HKDF_INFO_BYTES {
                return Err(Refusal::misuse("HKDF's `info` is too long"));
            }
            let result = with_digest!(digest, D => SimpleHkdf::<D>::new(Some(salt), secret).expand(info, &mut key));
            return one(result.ok().and(Some(key)));
        }
        "pbkdf2" => {
            let (digest, iterations) = (Digest::named(arguments.text(3)?)?, arguments.number(4)? as u32);
            check_pbkdf2_cost(iterations, salt, length.div_ceil(digest.output_bytes()))?;
            with_digest!(digest, D => pbkdf2::pbkdf2::<SimpleHmac<D>>(secret, salt, iterations, &mut key))
                .map_err(wrong_length)?;
        }
        "scrypt" => {
            let [cost, r, p] = [arguments.number(3)?, arguments.number(4)?, arguments.number(5)?].map(|n| n as u32);
            check_scrypt_cost(cost.into(), r, p, salt)?;
            let parameters = scrypt::Params::new(cost.trailing_zeros() as u8, r, p)
                .map_err(|_| Refusal::Unsupported("these parameters of scrypt".to_owned()))?;
            if length > 0 {
                scrypt::scrypt(secret, salt, &parameters, &mut key).map_err(wrong_length)?;
            }
        }
        _ => return Err(Refusal::unknown(function)),
    }
    one(key)
}

/// Each block of the key takes all the iterations, and hashes the salt again.
pub fn check_pbkdf2_cost(iterations: u32, salt: &[u8], blocks: usize) -> Result<(), Refusal> {
    if (f64::from(iterations) + (salt.len() / HASH_BLOCK_BYTES) as f64) * blocks as f64 > MAX_PBKDF2_ROUNDS {
        return Err(Refusal::Unsupported(format!("PBKDF2 with more than {MAX_PBKDF2_ROUNDS} rounds in all")));
    }
    Ok(())
}

pub fn check_scrypt_cost(cost: u64, r: u32, p: u32, salt: &[u8]) -> Result<(), Refusal> {
    let lanes = f64::from(r) * f64::from(p);
    if cost.max(2) as f64 * lanes > MAX_SCRYPT_BLOCKS {
        return Err(Refusal::Unsupported(format!("scrypt with `N * r * p` above {MAX_SCRYPT_BLOCKS}")));
    }
    // It begins with a PBKDF2 of four blocks for each lane.
    check_pbkdf2_cost(1, salt, 4 * lanes as usize)
}
