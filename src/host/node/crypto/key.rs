//! Asymmetric keys to and from their DER structures.
//!
//! The runtime holds a key as its kind, which is `RSA` or the name of a curve, and the bytes of its two halves.

use pkcs8::der::asn1::{AnyRef, BitStringRef, ObjectIdentifier, OctetStringRef};
use pkcs8::der::oid::db::rfc5912::{ID_EC_PUBLIC_KEY, RSA_ENCRYPTION, SECP_256_R_1, SECP_384_R_1, SECP_521_R_1};
use pkcs8::der::oid::db::rfc8410::{ID_ED_25519, ID_X_25519};
use pkcs8::der::{Decode, Encode};
use pkcs8::pkcs5::pbes2::{self, Kdf, Pbkdf2Params};
use pkcs8::{AlgorithmIdentifierRef, EncryptedPrivateKeyInfoRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use rsa::pkcs1::{RsaPrivateKeyRef, RsaPublicKeyRef};
use sec1::EcPrivateKey;

use super::curve::{Curve, Nist};
use super::derivation::{check_pbkdf2_cost, check_scrypt_cost};
use super::{exactly, wrong_length};
use crate::host::node::value::{Answer, Arguments, Refusal, nothing, one};

/// OpenSSL's choice, for an encrypted key.
const PBKDF2_ITERATIONS: u32 = 2048;

#[derive(Clone, Copy)]
enum Kind {
    Rsa,
    Curve(Curve),
}

struct Key {
    kind: Kind,
    public: Vec<u8>,
    private: Option<Vec<u8>>,
}

pub fn call(function: &str, arguments: &Arguments) -> Answer {
    match function {
        "read" => match read(arguments.text(0)?, arguments.bytes(1)?)? {
            Some(key) => Ok(vec![key.kind.name().into(), key.public.into(), key.private.into()]),
            None => nothing(),
        },
        "write" => {
            let kind = Kind::named(arguments.text(1)?)?;
            let private = if arguments.has(3) { arguments.bytes(3)? } else { &[] };
            one(write(arguments.text(0)?, kind, arguments.bytes(2)?, private).map_err(wrong_length)?)
        }
        "decrypt" => decrypt(arguments.bytes(0)?, arguments.bytes(1)?),
        "encrypt" => encrypt(arguments.bytes(0)?, arguments.bytes(1)?, arguments.text(2)?, arguments.bytes(3)?),
        _ => Err(Refusal::unknown(function)),
    }
}

impl Kind {
    fn named(name: &str) -> Result<Self, Refusal> {
        if name == "RSA" { Ok(Self::Rsa) } else { Curve::named(name).map(Self::Curve) }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rsa => "RSA",
            Self::Curve(curve) => curve.name(),
        }
    }

    fn of(algorithm: &AlgorithmIdentifierRef) -> Result<Self, Refusal> {
        match algorithm.oid {
            RSA_ENCRYPTION => Ok(Self::Rsa),
            ID_EC_PUBLIC_KEY => Self::of_curve(algorithm.parameters_oid().ok()),
            oid => Self::of_curve(Some(oid)),
        }
    }

    fn of_curve(oid: Option<ObjectIdentifier>) -> Result<Self, Refusal> {
        let Some(oid) = oid else { return Err(Refusal::Unsupported("a key that does not name its curve".to_owned())) };
        let curve = Curve::ALL.into_iter().find(|curve| *oid_of(*curve) == oid);
        curve.map(Self::Curve).ok_or_else(|| {
            Refusal::Unsupported(format!("a key that is not RSA, P-256, P-384, P-521, Ed25519 or X25519, but {oid}"))
        })
    }

    fn algorithm(self) -> AlgorithmIdentifierRef<'static> {
        let (oid, parameters) = match self {
            Self::Rsa => (RSA_ENCRYPTION, Some(AnyRef::NULL)),
            Self::Curve(curve @ Curve::Nist(_)) => (ID_EC_PUBLIC_KEY, Some(oid_of(curve).into())),
            Self::Curve(curve) => (*oid_of(curve), None),
        };
        AlgorithmIdentifierRef { oid, parameters }
    }
}

fn oid_of(curve: Curve) -> &'static ObjectIdentifier {
    match curve {
        Curve::Nist(Nist::P256) => &SECP_256_R_1,
        Curve::Nist(Nist::P384) => &SECP_384_R_1,
        Curve::Nist(Nist::P521) => &SECP_521_R_1,
        Curve::Ed25519 => &ID_ED_25519,
        Curve::X25519 => &ID_X_25519,
    }
}

/// OpenSSL ignores whatever follows the structure.
fn parse<'a, T: Decode<'a>>(der: &'a [u8]) -> Option<T> {
    T::from_der_partial(der).ok().map(|(structure, _)| structure)
}

fn read(structure: &str, der: &[u8]) -> Result<Option<Key>, Refusal> {
    Ok(match structure {
        "pkcs1-public" => read_public(Kind::Rsa, der),
        "pkcs1" => read_private(Kind::Rsa, der),
        "spki" => {
            let Some(info) = parse::<SubjectPublicKeyInfoRef>(der) else { return Ok(None) };
            read_public(Kind::of(&info.algorithm)?, info.subject_public_key.raw_bytes())
        }
        "pkcs8" => {
            let Some(info) = parse::<PrivateKeyInfoRef>(der) else { return Ok(None) };
            read_private(Kind::of(&info.algorithm)?, info.private_key.as_bytes())
        }
        "sec1" => {
            let Some(key) = parse::<EcPrivateKey>(der) else { return Ok(None) };
            read_private(Kind::of_curve(key.parameters.and_then(|parameters| parameters.named_curve()))?, der)
        }
        _ => return Err(Refusal::unknown(structure)),
    })
}

fn read_public(kind: Kind, bytes: &[u8]) -> Option<Key> {
    let public = match kind {
        Kind::Rsa => parse::<RsaPublicKeyRef>(bytes)?.to_der().ok()?,
        Kind::Curve(Curve::Nist(nist)) => nist.point(bytes, false)?,
        Kind::Curve(Curve::Ed25519 | Curve::X25519) => exactly::<32>(bytes).ok()?.to_vec(),
    };
    Some(Key { kind, public, private: None })
}

fn read_private(kind: Kind, der: &[u8]) -> Option<Key> {
    let Kind::Curve(curve) = kind else {
        let key = parse::<RsaPrivateKeyRef>(der)?;
        return Some(Key { kind, public: key.public_key().to_der().ok()?, private: Some(key.to_der().ok()?) });
    };
    let private = match curve {
        Curve::Nist(_) => parse::<EcPrivateKey>(der)?.private_key,
        Curve::Ed25519 | Curve::X25519 => parse::<&OctetStringRef>(der)?.as_bytes(),
    };
    Some(Key { kind, public: curve.public_key(private)?, private: Some(private.to_vec()) })
}

fn write(structure: &str, kind: Kind, public: &[u8], private: &[u8]) -> pkcs8::der::Result<Vec<u8>> {
    let algorithm = kind.algorithm();
    if structure == "spki" {
        return SubjectPublicKeyInfoRef { algorithm, subject_public_key: BitStringRef::from_bytes(public)? }.to_der();
    }
    let is_wrapped = structure == "pkcs8";
    let inner = match kind {
        Kind::Rsa => private.to_vec(),
        Kind::Curve(curve @ Curve::Nist(_)) => {
            let parameters = if is_wrapped { None } else { Some((*oid_of(curve)).into()) };
            EcPrivateKey { private_key: private, parameters, public_key: Some(public) }.to_der()?
        }
        Kind::Curve(Curve::Ed25519 | Curve::X25519) => OctetStringRef::new(private)?.to_der()?,
    };
    if is_wrapped { PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&inner)?).to_der() } else { Ok(inner) }
}

fn decrypt(der: &[u8], passphrase: &[u8]) -> Answer {
    let unsupported = || Refusal::Unsupported("a key that is encrypted other than by PBES2 with AES".to_owned());
    let info = parse::<EncryptedPrivateKeyInfoRef>(der).ok_or_else(unsupported)?;
    match &info.encryption_algorithm.pbes2().ok_or_else(unsupported)?.kdf {
        Kdf::Pbkdf2(kdf) if kdf.prf != pbes2::Pbkdf2Prf::HmacWithSha1 => {
            check_pbkdf2_cost(kdf.iteration_count, kdf.salt.as_bytes(), 1)?;
        }
        Kdf::Scrypt(kdf) => {
            let (r, p) = (kdf.block_size.into(), kdf.parallelization.into());
            check_scrypt_cost(kdf.cost_parameter, r, p, kdf.salt.as_bytes())?;
        }
        _ => return Err(Refusal::Unsupported("a key whose passphrase is hashed with SHA-1".to_owned())),
    }
    one(info.decrypt(passphrase).ok().map(|document| document.as_bytes().to_vec()))
}

fn encrypt(der: &[u8], passphrase: &[u8], cipher: &str, seed: &[u8]) -> Answer {
    let seed = exactly::<32>(seed)?;
    let (salt, iv) = (&seed[..16], exactly(&seed[16..])?);
    let encryption = match cipher {
        "aes-128-cbc" => pbes2::EncryptionScheme::Aes128Cbc { iv },
        "aes-192-cbc" => pbes2::EncryptionScheme::Aes192Cbc { iv },
        "aes-256-cbc" => pbes2::EncryptionScheme::Aes256Cbc { iv },
        _ => return Err(Refusal::Unsupported(format!("encrypting a key with `{cipher}`"))),
    };
    let kdf = Pbkdf2Params::hmac_sha256(PBKDF2_ITERATIONS, salt).map_err(wrong_length)?.into();
    let info = PrivateKeyInfoRef::from_der(der).map_err(wrong_length)?;
    let encrypted =
        info.encrypt_with_params(pbes2::Parameters { kdf, encryption }, passphrase).map_err(wrong_length)?;
    one(encrypted.as_bytes().to_vec())
}
