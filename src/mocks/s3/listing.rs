//! ListObjects and ListObjectsV2.

use std::ops::Bound::{Included, Unbounded};

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as TOKEN;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Bucket;
use super::object::Object;
use super::route::Route;
use super::xml::{self, Error, element, text};
use crate::mocks::http::HttpResponse;

const PAGE: usize = 1000;
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

pub fn list(bucket: &Bucket, route: &Route) -> Result<HttpResponse, Error> {
    let is_v2 = route.operation == "ListObjectsV2";
    let given = |name| route.parameter(name).filter(|value| !value.is_empty());
    let (prefix, delimiter) = (given("prefix").unwrap_or_default(), given("delimiter"));
    let asked = given("max-keys").map_or(Ok(PAGE), str::parse);
    let max_keys = asked.map_err(|_| Error::invalid("Provided max-keys not an integer or within integer range"))?;
    let start = given(if is_v2 { "start-after" } else { "marker" });
    let token = given("continuation-token").filter(|_| is_v2);
    let after = token.map(decode_token).transpose()?.unwrap_or_else(|| start.unwrap_or_default().into());

    let mut remaining = entries(bucket, prefix, delimiter, &after);
    let page: Vec<_> = remaining.by_ref().take(max_keys.min(PAGE)).collect();
    let next = page.last().map(|(name, _)| *name).filter(|_| remaining.next().is_some());

    let is_encoded = given("encoding-type") == Some("url");
    let named = |tag: &str, name: &str| {
        if is_encoded { text(tag, utf8_percent_encode(name, ENCODED)) } else { text(tag, name) }
    };
    let mut fields = vec![text("Name", &route.bucket), named("Prefix", prefix), text("MaxKeys", max_keys)];
    fields.push(text("IsTruncated", next.is_some()));
    fields.extend(delimiter.map(|delimiter| named("Delimiter", delimiter)));
    fields.extend(is_encoded.then(|| text("EncodingType", "url")));
    if is_v2 {
        fields.push(text("KeyCount", page.len()));
        fields.extend(start.map(|start| named("StartAfter", start)));
        fields.extend(token.map(|token| text("ContinuationToken", token)));
        fields.extend(next.map(|next| text("NextContinuationToken", TOKEN.encode(next))));
    } else {
        fields.push(named("Marker", start.unwrap_or_default()));
        fields.extend(delimiter.and(next).map(|next| named("NextMarker", next)));
    }
    fields.extend(
        page.iter().filter_map(|(key, object)| Some(element("Contents", &(named("Key", key) + &facts((*object)?))))),
    );
    let folders = page.iter().filter(|(_, object)| object.is_none());
    fields.extend(folders.map(|(folder, _)| element("CommonPrefixes", &named("Prefix", folder))));
    Ok(xml::document("ListBucketResult", &fields.concat()))
}

/// Objects by their key, and common prefixes, which have no object, in one order.
fn entries<'a>(
    bucket: &'a Bucket,
    prefix: &'a str,
    delimiter: Option<&'a str>,
    after: &'a str,
) -> impl Iterator<Item = (&'a str, Option<&'a Object>)> {
    let mut last = after;
    bucket
        .range::<str, _>((Included(prefix.max(after)), Unbounded))
        .map_while(move |(key, object)| {
            let rest = key.strip_prefix(prefix)?;
            let folder = delimiter.and_then(|delimiter| Some(prefix.len() + rest.find(delimiter)? + delimiter.len()));
            Some(folder.map_or((key.as_str(), Some(object)), |end| (&key[..end], None)))
        })
        .filter(move |(name, _)| {
            let is_new = *name > last;
            last = last.max(name);
            is_new
        })
}

fn facts(object: &Object) -> String {
    let (modified, size) = (object.modified_iso(), object.body.len());
    [text("LastModified", modified), text("ETag", object.etag()), text("Size", size), text("StorageClass", "STANDARD")]
        .concat()
}

fn decode_token(token: &str) -> Result<String, Error> {
    let last_key = TOKEN.decode(token).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    last_key.ok_or_else(|| Error::invalid("The continuation token provided is incorrect"))
}
