//! AES and ChaCha20. A block mode takes whole blocks, and a stream mode is told how far its stream has got.

use aes::cipher::block_padding::NoPadding;
use aes::cipher::{
    BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit, StreamCipher,
    StreamCipherSeek,
};
use aes::{Aes128, Aes192, Aes256, Block};
use chacha20::ChaCha20;
use ctr::{Ctr32BE, Ctr128BE};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

use super::wrong_length;
use crate::host::node::value::{Answer, Arguments, Refusal, one};

const AES_BLOCK_BYTES: u64 = 16;
const CHACHA_BLOCK_BYTES: u64 = 64;

/// Evaluates `$body` with `$name` as the AES that takes `$key`.
macro_rules! with_aes {
    ($key:expr, $name:ident => $body:expr) => {
        match $key.len() {
            16 => {
                type $name = Aes128;
                $body
            }
            24 => {
                type $name = Aes192;
                $body
            }
            _ => {
                type $name = Aes256;
                $body
            }
        }
    };
}

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    let (key, iv, mut data) = (arguments.bytes(0)?, arguments.bytes(1)?, arguments.bytes(2)?.to_vec());
    let position = || Ok::<_, Refusal>(u64::from(arguments.number(3)? as u32));
    match function {
        "ecb" => ecb(key, &mut data, arguments.flag(3))?,
        "cbc" => cbc(key, iv, &mut data, arguments.flag(3))?,
        "ctr" => with_aes!(key, Aes => apply::<Ctr128BE<Aes>>(key, iv, position()?, &mut data))?,
        // In both, the first block of the stream goes into the tag.
        "gcm" => gcm(key, iv, AES_BLOCK_BYTES + position()?, &mut data)?,
        "chacha20-poly1305" => apply::<ChaCha20>(key, iv, CHACHA_BLOCK_BYTES + position()?, &mut data)?,
        "gcm.tag" => return one(gcm_tag(key, iv, arguments.bytes(3)?, &data)?),
        "chacha20-poly1305.tag" => return one(poly1305_tag(key, iv, arguments.bytes(3)?, &data)?),
        _ => return Err(Refusal::unknown(function)),
    }
    one(data)
}

fn ecb(key: &[u8], data: &mut [u8], is_encrypting: bool) -> Result<(), Refusal> {
    let (blocks, _) = Block::slice_as_chunks_mut(data);
    with_aes!(key, Aes => {
        let aes = Aes::new_from_slice(key).map_err(wrong_length)?;
        if is_encrypting { aes.encrypt_blocks(blocks) } else { aes.decrypt_blocks(blocks) }
    });
    Ok(())
}

fn cbc(key: &[u8], iv: &[u8], data: &mut [u8], is_encrypting: bool) -> Result<(), Refusal> {
    let length = data.len();
    with_aes!(key, Aes => if is_encrypting {
        let encryptor = cbc::Encryptor::<Aes>::new_from_slices(key, iv).map_err(wrong_length)?;
        encryptor.encrypt_padded::<NoPadding>(data, length).map_err(wrong_length)?;
    } else {
        let decryptor = cbc::Decryptor::<Aes>::new_from_slices(key, iv).map_err(wrong_length)?;
        decryptor.decrypt_padded::<NoPadding>(data).map_err(wrong_length)?;
    });
    Ok(())
}

fn apply<C>(key: &[u8], iv: &[u8], position: u64, data: &mut [u8]) -> Result<(), Refusal>
where
    C: KeyIvInit + StreamCipher + StreamCipherSeek,
{
    let mut cipher = C::new_from_slices(key, iv).map_err(wrong_length)?;
    cipher.try_seek(position).map_err(wrong_length)?;
    cipher.try_apply_keystream(data).map_err(wrong_length)
}

/// The crates that do all of GCM take a message whole, and fix the length of the IV when they are compiled.
fn gcm(key: &[u8], iv: &[u8], position: u64, data: &mut [u8]) -> Result<(), Refusal> {
    let first_counter = if iv.len() == 12 { [iv, &1u32.to_be_bytes()].concat() } else { ghash(key, &[], iv)? };
    with_aes!(key, Aes => apply::<Ctr32BE<Aes>>(key, &first_counter, position, data))
}

fn gcm_tag(key: &[u8], iv: &[u8], associated: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut tag = ghash(key, associated, ciphertext)?;
    gcm(key, iv, 0, &mut tag)?;
    Ok(tag)
}

fn ghash(key: &[u8], first: &[u8], second: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut hash_key = [0; 16];
    ecb(key, &mut hash_key, true)?;
    let bit_lengths = [first, second].map(|part| (8 * part.len() as u64).to_be_bytes());
    Ok(hash_parts(GHash::new(&hash_key.into()), [first, second, bit_lengths.as_flattened()]))
}

fn poly1305_tag(key: &[u8], nonce: &[u8], associated: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut hash_key = [0; 32];
    apply::<ChaCha20>(key, nonce, 0, &mut hash_key)?;
    let lengths = [associated, ciphertext].map(|part| (part.len() as u64).to_le_bytes());
    Ok(hash_parts(Poly1305::new(&hash_key.into()), [associated, ciphertext, lengths.as_flattened()]))
}

fn hash_parts(mut hash: impl UniversalHash, parts: [&[u8]; 3]) -> Vec<u8> {
    for part in parts {
        hash.update_padded(part);
    }
    hash.finalize().to_vec()
}
