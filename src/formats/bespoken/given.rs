//! What the settings come to: a native `given`, and what decides how the tests are translated.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Loaded;
use super::config::{self, Config};
use crate::alexa::Device;
use crate::alexa::device::{AUDIO_PLAYER, DISPLAY, VIDEO_APP};
use crate::alexa::model::Model;
use crate::case::library::Models;
use crate::document::{Node, Reader};
use crate::formats::Candidate;
use crate::locale::Locale;
use crate::mocks::services::{ADDRESS_FIELDS, PROFILE_FIELDS};
use crate::source::{Mistake, Span};

const FULL_ADDRESS: &str = "read::alexa:device:all:address";
const POSTAL_CODE: &str = "read::alexa:device:all:address:country_and_postal_code";

pub struct Setup {
    pub given: Value,
    pub locales: Vec<(Locale, Option<Arc<Model>>)>,
    pub tags: Vec<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub ignored_paths: Vec<String>,
    pub is_lenient: bool,
    /// The model's samples are in a file of their own, which `given.model` cannot name.
    pub has_legacy_samples: bool,
}

pub fn read(config: &mut Config, file: &Candidate) -> Loaded<Setup> {
    refuse_other_targets(config, file)?;
    let settings = file.settings()?;
    let locales = config.read(&["locales", "locale"], locales).unwrap_or_else(|| settings.locales.to_vec());
    let own_models = if file.library.flags().model.is_some() { None } else { models(config, file, &locales) };
    let mut given = json!({ "locales": locales });
    let fields = [
        (
            "model",
            own_models.as_ref().and_then(|models| Some(json!(std::path::absolute(models.path()).ok()?.to_str()?))),
        ),
        ("skillId", config.text("applicationId").map(Value::from)),
        ("user", user(config, &settings.mocks.account.permissions)),
        ("device", Some(device(config))),
        ("env", Some(config.environment()).filter(|variables| !variables.is_empty()).map(|variables| json!(variables))),
    ];
    for (name, value) in fields {
        value.into_iter().for_each(|value| given[name] = value);
    }
    given["habits"] = json!({
        "lenientRules": true,
        "session": "untilEnded",
        "attributes": "keep",
        "verbatimSpeech": true,
        "undelegatedDialogs": true,
    });
    if config.read(&["dynamo"], |reader, node| reader.one_of(node, "`dynamo` setting", &["mock"])).is_some() {
        given["habits"]["anyTable"] = true.into();
    }
    let (models, start) = (own_models.or_else(|| settings.models.clone()), file.source()?.place(Span::default()));
    let with_model = |locale| {
        let model = models.as_ref().map_or(Ok(None), |models| models.get(locale));
        model.map(|model| (locale, model)).map_err(|mistake| vec![mistake.or_at(&start)])
    };
    Ok(Setup {
        given,
        locales: locales.into_iter().map(with_model).collect::<Loaded<_>>()?,
        tags: config.list("tags"),
        include: config.list("include"),
        exclude: config.list("exclude"),
        ignored_paths: config.read(&["ignoreProperties"], ignored_paths).unwrap_or_default(),
        is_lenient: config.text("lenientMode").is_some_and(|mode| mode.eq_ignore_ascii_case("true")),
        has_legacy_samples: config.text("sampleUtterances").is_some() && file.library.flags().model.is_none(),
    })
}

fn refuse_other_targets(config: &mut Config, file: &Candidate) -> Loaded<()> {
    const HINT: &str = "only Bespoken's unit tests for Alexa run here; name their folder alone";
    for (name, supported) in [("type", "unit"), ("platform", "alexa"), ("invoker", "VirtualAlexaInvoker")] {
        config.read(&[name], |reader, node| {
            let other = reader.text(node).filter(|&value| value != supported)?;
            reader.error_with_hint(node, format!("tests with `{name}: {other}` cannot run in the sandbox"), HINT);
            Some(())
        });
    }
    config.read(&["filter"], |reader, node| {
        let hint = "change requests with `request.` lines, and stub HTTP calls in `skill-sandbox.yaml`";
        reader.error_with_hint(
            node,
            "a `filter` is Node code that runs beside the skill, which is not supported",
            hint,
        );
        Some(())
    });
    if config.mistakes.is_empty()
        && file.path.file_stem().is_some_and(|stem| Path::new(stem).extension() == Some("e2e".as_ref()))
    {
        let start = file.source()?.place(Span::default());
        config.mistakes.push(Mistake::at(start, "a file named `*.e2e.yml` holds end-to-end tests").hint(HINT));
    }
    if config.mistakes.is_empty() { Ok(()) } else { Err(std::mem::take(&mut config.mistakes)) }
}

fn locales(reader: &mut Reader, node: &Node) -> Option<Vec<Locale>> {
    let mut locales = indexmap::IndexSet::new();
    for name in config::names(reader, node) {
        locales.insert(name.parse().map_err(|message: String| reader.error(node, message)).ok()?);
    }
    if locales.is_empty() { reader.expected(node, "a locale") } else { Some(locales.into_iter().collect()) }
}

/// Those that the settings name, or else `models/<locale>.json` where that is there.
fn models(config: &mut Config, file: &Candidate, locales: &[Locale]) -> Option<Arc<Models>> {
    let context = config.context();
    let named = config.read(&["interactionModel", "intentSchema"], |reader, node| {
        let (path, place) = (context.join(reader.text(node)?), reader.place(node));
        let placed = |mistake: Mistake| mistake.or_at(&place);
        file.library.models(&path).map_err(|mistakes| reader.mistakes.extend(mistakes.into_iter().map(placed))).ok()
    });
    let covers = |models: &Arc<Models>| locales.iter().all(|&wanted| models.locales().any(|locale| locale == wanted));
    named.or_else(|| file.library.models(&context.join("models")).ok().filter(covers))
}

/// Bespoken's mocks answer for the data that they are given, so each piece of it comes with its permission.
fn user(config: &mut Config, already_granted: &[String]) -> Option<Value> {
    let mut user = Map::new();
    for (name, setting) in [("id", "userId"), ("accessToken", "accessToken")] {
        user.extend(config.text(setting).map(|value| (name.to_owned(), value.into())));
    }
    let mut permissions = Vec::new();
    let address = config.read(&["address"], |reader, node| {
        let address = fields(reader, node, "address field", ADDRESS_FIELDS);
        match ["addressLine1", "countryCode"].map(|name| address.contains_key(name)) {
            [true, _] => permissions.push(FULL_ADDRESS.to_owned()),
            [false, true] => permissions.push(POSTAL_CODE.to_owned()),
            _ => reader.error(node, "an address needs `addressLine1` or `countryCode`"),
        }
        Some(address)
    });
    let profile =
        config.read(&["userProfile"], |reader, node| Some(fields(reader, node, "profile field", PROFILE_FIELDS)));
    for field in profile.iter().flat_map(Map::keys) {
        permissions.push(format!("alexa::profile:{}:read", field.replace('N', "_n")));
    }
    user.extend(address.map(|address| ("address".into(), address.into())));
    user.extend(profile.map(|profile| ("profile".into(), profile.into())));
    if !permissions.is_empty() {
        permissions
            .extend(Vec::from_iter(already_granted.iter().filter(|scope| !permissions.contains(scope)).cloned()));
        user.insert("permissions".into(), permissions.into());
    }
    (!user.is_empty()).then(|| user.into())
}

/// As typed, since a postal code may start with a zero.
fn fields(reader: &mut Reader, node: &Node, what: &str, names: &[&'static str]) -> Map<String, Value> {
    let as_typed = |value: &Node| match value.as_map() {
        Some(parts) => parts.iter().map(|(name, part)| (name.text(), part.text())).collect(),
        None => Value::from(value.text()),
    };
    let filled = reader.map(node).iter().filter(|(_, value)| !value.is_null() && value.text() != "undefined");
    filled.filter_map(|(name, value)| Some((reader.one_of(name, what, names)?.to_owned(), as_typed(value)))).collect()
}

fn device(config: &mut Config) -> Value {
    let interfaces = config.read(&["supportedInterfaces"], |reader, node| {
        let names = config::names(reader, node);
        let known = |name: &String| reader.one_of(&super::text(node.span, name), "interface", Device::INTERFACES);
        Some(Vec::from_iter(names.iter().filter_map(known)))
    });
    let mut device = json!({ "interfaces": interfaces.unwrap_or(vec![AUDIO_PLAYER, DISPLAY, VIDEO_APP]) });
    config.text("deviceId").into_iter().for_each(|id| device["id"] = id.into());
    device
}

fn ignored_paths(reader: &mut Reader, node: &Node) -> Option<Vec<String>> {
    let ignored = node.get("alexa").filter(|alexa| alexa.get("type").is_some_and(|kind| kind.text() == "unit"))?;
    Some(config::names(reader, ignored.get("paths")?))
}
