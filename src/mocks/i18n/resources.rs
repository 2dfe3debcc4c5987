//! The resource tree: its shape, its keys, and paths into it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use icu_locale_core::Locale;
use serde_json::{Map, Value};

use super::js;

pub const DEFAULT_NAMESPACE: &str = "translation";

type Namespaces = BTreeMap<String, Map<String, Value>>;

#[derive(Debug)]
pub struct Resources {
    languages: BTreeMap<String, Namespaces>,
    keys: BTreeSet<String>,
}

impl Resources {
    pub fn new(resources: Value) -> Result<Self, String> {
        let Value::Object(resources) = resources else {
            return Err(format!("i18n resources must be a map of languages; {SHAPE}"));
        };
        let some_are_bare = resources.values().filter_map(Value::as_object).any(holds_text);
        let mut languages = BTreeMap::new();
        let mut keys = BTreeSet::new();
        for (code, content) in resources {
            check_code(&code)?;
            let namespaces = namespaces(&code, content, some_are_bare)?;
            for (namespace, entries) in &namespaces {
                collect_keys(&qualified(namespace, ""), entries, &mut keys);
            }
            languages.insert(code, namespaces);
        }
        Ok(Self { languages, keys })
    }

    pub fn namespace(&self, language: &str, namespace: &str) -> Option<&Map<String, Value>> {
        self.languages.get(language)?.get(namespace)
    }

    pub fn languages(&self) -> impl Iterator<Item = &str> + Clone {
        self.languages.keys().map(String::as_str)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.keys.iter().map(String::as_str)
    }

    /// The listed key that holds `key`: itself, or the array that it points into.
    pub fn listed_key(&self, namespace: &str, key: &str) -> Option<&str> {
        let name = qualified(namespace, key);
        let mut holders = std::iter::successors(Some(&*name), |name| Some(name.rsplit_once('.')?.0));
        holders.find_map(|name| self.keys.get(name)).map(String::as_str)
    }
}

/// The key as reports spell it.
pub fn qualified<'a>(namespace: &str, key: &'a str) -> Cow<'a, str> {
    if namespace == DEFAULT_NAMESPACE { key.into() } else { format!("{namespace}:{key}").into() }
}

/// The value at a dotted path. Nested maps come first, then keys that contain dots themselves.
pub fn find<'a>(root: &'a Map<String, Value>, path: &str) -> Option<Cow<'a, Value>> {
    let whole = root.get(path).map(Cow::Borrowed);
    let Some((first, rest)) = path.split_once('.') else { return whole };
    let nested = root.get(first).and_then(|top| rest.split('.').try_fold(Cow::Borrowed(top), js::step));
    nested
        .filter(|value| !value.is_null())
        .or_else(|| whole.filter(|value| js::is_truthy(value)))
        .or_else(|| find_flat(root, path))
}

const SHAPE: &str = "write `{en: {translation: {KEY: text}}}`";

/// At each level the shortest run of segments that leads on wins, and is never taken back.
fn find_flat<'a>(root: &'a Map<String, Value>, path: &str) -> Option<Cow<'a, Value>> {
    // Each longer run is hashed anew, which is quadratic.
    const DOTS_IN_ONE_NAME: usize = 100;
    let mut parent: Option<&Value> = None;
    let mut rest = path;
    loop {
        let child =
            |name| parent.map_or_else(|| root.get(name).map(Cow::Borrowed), |parent| js::property(parent, name));
        let mut dots = rest.match_indices('.').take(DOTS_IN_ONE_NAME);
        let deeper = dots.find_map(|(dot, _)| match child(&rest[..dot])? {
            Cow::Borrowed(value) if js::is_container(value) || value.is_null() => Some((value, &rest[dot + 1..])),
            _ => None,
        });
        let Some((value, tail)) = deeper else { return child(rest) };
        (parent, rest) = (Some(value), tail);
    }
}

fn check_code(code: &str) -> Result<(), String> {
    let dashed = code.replace('_', "-");
    let has_language = dashed.split('-').next().is_some_and(|language| language.len() <= 3);
    match Locale::normalize(&dashed).ok().filter(|_| has_language) {
        Some(normal) if normal == code => Ok(()),
        Some(normal) => Err(format!("i18next would never look in the language `{code}`; did you mean `{normal}`?")),
        None => Err(format!("`{code}` is not a language code such as `en` or `en-US`; {SHAPE}")),
    }
}

fn holds_text(language: &Map<String, Value>) -> bool {
    !language.values().all(Value::is_object)
}

fn namespaces(code: &str, content: Value, some_are_bare: bool) -> Result<Namespaces, String> {
    let Value::Object(content) = content else {
        return Err(format!("the language `{code}` must be a map; {SHAPE}"));
    };
    if some_are_bare && !content.get(DEFAULT_NAMESPACE).is_some_and(Value::is_object) {
        return Ok([(DEFAULT_NAMESPACE.into(), content)].into());
    }
    let namespace = |(name, entries)| match entries {
        Value::Object(entries) => Ok((name, entries)),
        _ => Err(format!("`{name}` in `{code}` stands beside the namespace `{DEFAULT_NAMESPACE}`; move it inside")),
    };
    content.into_iter().map(namespace).collect()
}

fn collect_keys(prefix: &str, entries: &Map<String, Value>, keys: &mut BTreeSet<String>) {
    for (name, value) in entries {
        match value {
            Value::Object(inner) => collect_keys(&format!("{prefix}{name}."), inner, keys),
            Value::Null => {}
            _ => _ = keys.insert(format!("{prefix}{name}")),
        }
    }
}
