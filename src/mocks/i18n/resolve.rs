//! From a key and its options to a resource: namespaces, then languages, then context and plural forms.

use std::borrow::Cow;

use icu_locale_core::Locale;
use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::plurals::Suffix;
use super::resources::{self, DEFAULT_NAMESPACE};
use super::{I18n, I18nError, Plurals, js, placeholders};
use crate::suggest;

/// Options that change i18next's answer in ways that we do not follow.
const UNSUPPORTED_OPTIONS: [&str; 4] = ["keySeparator", "nsSeparator", "ignoreJSONStructure", "returnDetails"];

pub struct Query<'a> {
    i18n: &'a I18n,
    options: &'a Map<String, Value>,
    pub locale: &'a str,
    pub namespaces: Vec<&'a str>,
    /// Without its namespace.
    pub key: Cow<'a, str>,
    count: Option<f64>,
    /// With its separator.
    context: Option<String>,
}

pub struct Found<'a> {
    pub value: Cow<'a, Value>,
    pub namespace: &'a str,
    /// With the suffixes that matched.
    pub key: String,
}

impl<'a> Query<'a> {
    pub fn new(i18n: &'a I18n, locale: &'a str, key: &'a str, options: &'a Map<String, Value>) -> Result<Self, String> {
        if let Some(name) = options.keys().find(|name| UNSUPPORTED_OPTIONS.contains(&name.as_str())) {
            return Err(format!("the option `{name}` is not supported"));
        }
        let locale = options.get("lng").and_then(Value::as_str).filter(|lng| !lng.is_empty()).unwrap_or(locale);
        let (namespaces, key) = match key.split_once(':').filter(|_| names_a_namespace(key)) {
            Some((namespace, key)) => (vec![namespace], key.replace(':', ".").into()),
            None => (names(options, "ns").unwrap_or_else(|| vec![DEFAULT_NAMESPACE]), key.into()),
        };
        let count = match options.get("count") {
            None | Some(Value::String(_)) => None,
            Some(Value::Number(count)) => count.as_f64(),
            Some(other) => return Err(format!("`count` must be a number, not `{other}`")),
        };
        let context = options
            .get("context")
            .filter(|context| context.is_number() || context.as_str().is_some_and(|text| !text.is_empty()))
            .map(|context| format!("_{}", js::text(context)));
        Ok(Self { i18n, options, locale, namespaces, key, count, context })
    }

    pub fn resolve(&self) -> Result<Option<Found<'a>>, String> {
        let languages = self.languages();
        for &namespace in &self.namespaces {
            for language in &languages {
                let Some(entries) = self.i18n.resources.namespace(language, namespace) else { continue };
                let suffixes = self.suffixes(language, self.is_ordinal())?;
                for context in self.context.as_deref().into_iter().chain([""]) {
                    for (kind, form) in suffixes.iter().copied().chain([("", "")]) {
                        let key = [&self.key, context, kind, form].concat();
                        if let Some(value) = resources::find(entries, &key).filter(|value| !value.is_null()) {
                            return Ok(Some(Found { value, namespace, key }));
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    /// A null is passed over, but in the last place that i18next looks, it counts as existing.
    pub fn ends_on_null(&self) -> bool {
        let languages = self.languages();
        let last = languages.last().zip(self.namespaces.last());
        let value = last.and_then(|(language, namespace)| self.bare_value(language, namespace));
        value.is_some_and(|value| value.is_null())
    }

    /// `defaultValue`, or its plural form.
    pub fn default_value(&self) -> Result<Option<&'a Value>, String> {
        let mut suffixes = self.suffixes(self.locale, self.is_ordinal())?;
        if self.is_ordinal() {
            // Unlike a key, a default falls back to the cardinal's own form, and never to `_zero`.
            suffixes.truncate(1);
            suffixes.extend(self.suffixes(self.locale, false)?.pop());
        }
        let mut forms =
            suffixes.iter().filter_map(|(kind, form)| self.options.get(&format!("defaultValue{kind}{form}")));
        let default = forms.find(|value| js::is_truthy(value)).or_else(|| self.options.get("defaultValue"));
        Ok(default.filter(|value| !value.is_null()))
    }

    pub fn missing(&self, key: &str) -> I18nError {
        I18nError::Missing { key: key.into(), locale: self.locale.into(), hint: self.hint() }
    }

    fn hint(&self) -> Option<String> {
        let resources = &self.i18n.resources;
        let namespace = self.namespaces.first()?;
        let name = resources::qualified(namespace, &self.key);
        let holds = |language: &&str| self.bare_value(language, namespace).is_some_and(|value| !value.is_null());
        let holders: Vec<_> = resources.languages().filter(holds).collect();
        if !holders.is_empty() {
            return Some(format!("it is only in `{}`", holders.join("`, `")));
        }
        let forms = ["_other", "_one", "_plural", "_0", "_ordinal_other"];
        if forms.iter().any(|form| resources.keys().any(|key| key.strip_suffix(form) == Some(&name))) {
            let Some(count) = self.count else {
                return Some("it has only plural forms, so pass a number as `count`".into());
            };
            let suffixes = self.suffixes(self.locale, self.is_ordinal()).ok()?;
            let (kind, form) = if self.is_ordinal() { suffixes.first() } else { suffixes.last() }?;
            return Some(format!("a count of {} needs the form `{name}{kind}{form}`", js::number(count)));
        }
        suggest::nearest(&name, resources.keys()).map(|key| format!("did you mean `{key}`?"))
    }

    fn bare_value(&self, language: &str, namespace: &str) -> Option<Cow<'a, Value>> {
        resources::find(self.i18n.resources.namespace(language, namespace)?, &self.key)
    }

    fn is_ordinal(&self) -> bool {
        self.i18n.plurals == Plurals::V4 && self.options.get("ordinal").is_some_and(js::is_truthy)
    }

    fn suffixes(&self, language: &str, ordinal: bool) -> Result<Vec<Suffix>, String> {
        self.count.map_or(Ok(Vec::new()), |count| self.i18n.plurals.suffixes(language, count, ordinal))
    }

    fn languages(&self) -> IndexSet<Cow<'a, str>> {
        if let Some(languages) = names(self.options, "lngs") {
            return languages.into_iter().map(Cow::from).collect();
        }
        let mut codes = vec![self.locale];
        if let Some((language, rest)) = self.locale.split_once(['-', '_']) {
            codes.extend(self.locale.rsplit_once('-').filter(|_| rest.contains('-')).map(|(script, _)| script));
            codes.push(language);
        }
        match names(self.options, "fallbackLng") {
            Some(fallback) => codes.extend(fallback),
            None if self.options.get("fallbackLng") == Some(&Value::Bool(false)) => {}
            None => codes.extend(self.i18n.fallback.iter().map(String::as_str)),
        }
        let canonical = |code: &'a str| code.contains('-').then(|| Locale::normalize(code).ok()).flatten();
        codes.into_iter().map(|code| canonical(code).unwrap_or(code.into())).collect()
    }
}

/// An option that is one name or a list of them.
pub fn names<'a>(options: &'a Map<String, Value>, option: &str) -> Option<Vec<&'a str>> {
    match options.get(option)? {
        Value::String(name) if !name.is_empty() => Some(vec![name]),
        Value::Array(names) => Some(names.iter().filter_map(Value::as_str).collect()),
        _ => None,
    }
}

/// A colon in a key that reads like a sentence is only a colon.
fn names_a_namespace(key: &str) -> bool {
    let head = key.find('.').filter(|&dot| dot > 0).map_or(key, |dot| &key[..dot]);
    !head.contains([' ', ',', '?', '!', ';']) && placeholders::nestings(key).next().is_none()
}
