//! The fields of an X.509 certificate.

use serde::Serialize;
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::asn1::Any;
use x509_cert::der::{Decode, Encode, Tag, Tagged};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, SubjectAltName};
use x509_cert::name::Name;

use crate::host::node::value::{Answer, Value, json};

/// The OID and the text of each attribute. A value that is not text in UTF-8 or ASCII is `None`.
type Attributes = Vec<(String, Option<String>)>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    subject: Vec<Attributes>,
    issuer: Vec<Attributes>,
    /// A name of a kind that the sandbox does not print is `None`.
    alternative_names: Option<Vec<Option<String>>>,
    extended_key_usage: Option<Vec<String>>,
    extensions: Vec<String>,
    is_authority: bool,
    serial_number: Vec<u8>,
    signature_algorithm: String,
    valid_from_seconds: u64,
    valid_to_seconds: u64,
}

/// Gives the fields, the certificate's own DER, its public key, the part that is signed, and the signature.
pub fn describe(der: &[u8]) -> Answer {
    Ok(try_describe(der).unwrap_or_default())
}

fn try_describe(der: &[u8]) -> x509_cert::der::Result<Vec<Value>> {
    let (certificate, rest) = CertificateInner::<Raw>::from_der_partial(der)?;
    let signed = certificate.tbs_certificate();
    let may_sign = signed.get_extension::<KeyUsage>()?.is_none_or(|(_, usage)| usage.key_cert_sign());
    let fields = Fields {
        subject: attributes(signed.subject()),
        issuer: attributes(signed.issuer()),
        alternative_names: signed
            .get_extension::<SubjectAltName>()?
            .map(|(_, names)| names.0.iter().map(alternative_name).collect()),
        extended_key_usage: signed
            .get_extension::<ExtendedKeyUsage>()?
            .map(|(_, usages)| usages.0.iter().map(ToString::to_string).collect()),
        extensions: signed.extensions().into_iter().flatten().map(|extension| extension.extn_id.to_string()).collect(),
        is_authority: may_sign && signed.get_extension::<BasicConstraints>()?.is_some_and(|(_, basic)| basic.ca),
        serial_number: signed.serial_number().as_bytes().to_vec(),
        signature_algorithm: certificate.signature_algorithm().oid.to_string(),
        valid_from_seconds: signed.validity().not_before.to_unix_duration().as_secs(),
        valid_to_seconds: signed.validity().not_after.to_unix_duration().as_secs(),
    };
    let whole = &der[..der.len() - rest.len()];
    let parts = Vec::<Any>::from_der(whole)?;
    Ok(vec![
        json(&fields),
        whole.to_vec().into(),
        signed.subject_public_key_info().to_der()?.into(),
        // As it was written: encoding the fields again might change their bytes.
        parts.first().map(Encode::to_der).transpose()?.into(),
        certificate.signature().raw_bytes().to_vec().into(),
    ])
}

fn attributes(name: &Name) -> Vec<Attributes> {
    let text = |value: &Any| {
        let is_ascii = value.value().is_ascii() && value.tag() != Tag::BmpString;
        let is_text = is_ascii || value.tag() == Tag::Utf8String;
        is_text.then(|| String::from_utf8_lossy(value.value()).into_owned())
    };
    name.iter_rdn().map(|part| part.iter().map(|pair| (pair.oid.to_string(), text(&pair.value))).collect()).collect()
}

/// As Node prints it.
fn alternative_name(name: &GeneralName) -> Option<String> {
    let (kind, text) = match name {
        GeneralName::DnsName(text) => ("DNS", text.to_string()),
        GeneralName::Rfc822Name(text) => ("email", text.to_string()),
        GeneralName::UniformResourceIdentifier(text) => ("URI", text.to_string()),
        GeneralName::IpAddress(address) => match address.as_bytes() {
            [a, b, c, d] => ("IP Address", format!("{a}.{b}.{c}.{d}")),
            bytes => {
                let groups = bytes.as_chunks().0.iter().map(|pair| format!("{:X}", u16::from_be_bytes(*pair)));
                ("IP Address", groups.collect::<Vec<_>>().join(":"))
            }
        },
        _ => return None,
    };
    let needs_quotes = text.chars().any(|character| character.is_control() || "\"\\,'".contains(character));
    (!needs_quotes).then(|| format!("{kind}:{text}"))
}
