//! From a resource to its translation: containers, variables, nesting and post-processing.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::error::Failure;
use super::resolve::{self, Query};
use super::{I18n, I18nError, Translation, js, placeholders, sprintf};

const MAX_DEPTH: usize = 32;
/// Bounds the work of one translation: the bytes that it handles, and `LOOKUP_COST` for each key.
const BUDGET: usize = 16 << 20;
const LOOKUP_COST: usize = 256;

type Options = Map<String, Value>;

pub fn translate(i18n: &I18n, locale: &str, key: &str, options: &Options) -> Result<Translation, I18nError> {
    let mut translator = Translator { i18n, locale, used_keys: IndexSet::new(), spent: 0 };
    let value = translator.value(Call { key, options, depth: 0, nested_in: None, as_written: None })?;
    Ok(Translation { value, used_keys: translator.used_keys.into_iter().map(String::from).collect() })
}

struct Translator<'a> {
    i18n: &'a I18n,
    locale: &'a str,
    used_keys: IndexSet<&'a str>,
    spent: usize,
}

#[derive(Clone, Copy)]
struct Call<'a> {
    key: &'a str,
    options: &'a Options,
    depth: usize,
    /// The key whose `$t(…)` made this call.
    nested_in: Option<&'a str>,
    /// For a member of an array or a map: what to answer if its path leads nowhere.
    as_written: Option<&'a Value>,
}

impl Translator<'_> {
    fn value(&mut self, call: Call) -> Result<Value, I18nError> {
        self.try_value(call).map_err(|failure| failure.naming(call.key, self.locale))
    }

    fn try_value(&mut self, call: Call) -> Result<Value, Failure> {
        if call.depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep; do its keys refer to each other?").into());
        }
        self.spend(LOOKUP_COST + call.key.len())?;
        let query = Query::new(self.i18n, self.locale, call.key, call.options)?;
        let Some(found) = query.resolve()? else {
            return match (query.default_value()?, call.as_written) {
                (Some(default), _) if js::is_container(default) => {
                    Err("a `defaultValue` that is an array or a map is not supported".to_string().into())
                }
                (Some(default), _) => self.scalar(default, call),
                (None, Some(member)) if query.key == call.key => {
                    self.spend(size(member))?;
                    Ok(member.clone())
                }
                (None, _) => Err(query.missing(call.key).into()),
            };
        };
        if !found.value.is_object() {
            self.used_keys.extend(self.i18n.resources.listed_key(found.namespace, &found.key));
        }
        match (&*found.value, call.options.get("joinArrays").and_then(Value::as_str)) {
            (Value::Array(items), Some(separator)) => {
                self.spend(items.len().saturating_mul(separator.len()))?;
                self.text(&items.iter().map(js::text).collect::<Vec<_>>().join(separator), call)
            }
            (Value::Array(items), None) => {
                let members = items.iter().enumerate().map(|(index, item)| (format!("{}.{index}", found.key), item));
                Ok(self.members(members, &query, call)?.into())
            }
            (Value::Object(map), _) => {
                let members = map.iter().map(|(name, item)| (format!("{}.{name}", query.key), item));
                Ok(Value::Object(map.keys().cloned().zip(self.members(members, &query, call)?).collect()))
            }
            (scalar, _) => self.scalar(scalar, call),
        }
    }

    /// Each member is looked up anew by its path, so it has plurals and fallbacks of its own.
    fn members<'v>(
        &mut self,
        members: impl Iterator<Item = (String, &'v Value)>,
        query: &Query,
        call: Call,
    ) -> Result<Vec<Value>, Failure> {
        let mut options = self.copy(call.options)?;
        options.insert("joinArrays".into(), false.into());
        options.insert("ns".into(), query.namespaces.clone().into());
        let (options, depth) = (&options, call.depth + 1);
        members
            .map(|(key, item)| {
                Ok(self.value(Call { key: &key, options, depth, nested_in: None, as_written: Some(item) })?)
            })
            .collect()
    }

    fn scalar(&mut self, value: &Value, call: Call) -> Result<Value, Failure> {
        match value {
            Value::String(text) => self.text(text, call),
            other => Ok(post_process(other.clone(), call.options)?),
        }
    }

    fn text(&mut self, template: &str, call: Call) -> Result<Value, Failure> {
        self.spend(template.len())?;
        let value = if call.options.get("skipInterpolation").is_some_and(js::is_truthy) {
            template.into()
        } else {
            let text = placeholders::interpolate(template, variables(call.options), self.escapes(call.options)?)?;
            self.spend(text.len())?;
            // When a variable brings in a `$t(…)` of its own, i18next expands none at all.
            let nestings = placeholders::nestings(&text).count();
            let nests = nestings > 0 && nestings <= placeholders::nestings(template).count();
            if nests && !is_off(call.options, "nest") { self.nest(&text, call)? } else { text.into() }
        };
        let value = post_process(value, call.options)?;
        self.spend(size(&value))?;
        Ok(value)
    }

    fn nest(&mut self, text: &str, call: Call) -> Result<Value, Failure> {
        let (mut out, mut copied) = (String::new(), 0);
        for nesting in placeholders::nestings(text) {
            let (key, own_options) = placeholders::nested_call(nesting.content)?;
            let options = self.nested_options(own_options, call.options)?;
            // i18next cuts the shortest loops, and leaves a gap.
            let loops = call.nested_in == Some(key) && !call.options.get("context").is_some_and(js::is_truthy);
            let nested =
                Call { key, options: &options, depth: call.depth + 1, nested_in: Some(call.key), as_written: None };
            let value = if loops { Value::Null } else { self.value(nested)? };
            if nesting.span.len() == text.len() && js::is_truthy(&value) {
                return Ok(value);
            }
            out.push_str(&text[copied..nesting.span.start]);
            out.push_str(&js::text(&value));
            placeholders::check_length(&out)?;
            copied = nesting.span.end;
        }
        Ok((out + &text[copied..]).into())
    }

    fn nested_options(&mut self, own: Option<&str>, outer: &Options) -> Result<Options, String> {
        let mut options = self.copy(variables(outer))?;
        options.insert("applyPostProcessor".into(), false.into());
        options.swap_remove("defaultValue");
        if let Some(interpolation) = outer.get("interpolation") {
            options.insert("interpolation".into(), interpolation.clone());
        }
        if let Some(own) = own {
            let own = placeholders::interpolate(own, &options, self.escapes(outer)?)?;
            options.extend(placeholders::nested_options(&own)?);
        }
        Ok(options)
    }

    fn escapes(&self, options: &Options) -> Result<bool, String> {
        let Some(Value::Object(settings)) = options.get("interpolation") else { return Ok(self.i18n.escape) };
        match settings.keys().find(|name| *name != "escapeValue") {
            Some(name) => Err(format!("the option `interpolation.{name}` is not supported")),
            None => Ok(settings.get("escapeValue").map_or(self.i18n.escape, js::is_truthy)),
        }
    }

    fn copy(&mut self, options: &Options) -> Result<Options, String> {
        self.spend(map_size(options))?;
        Ok(options.clone())
    }

    fn spend(&mut self, cost: usize) -> Result<(), String> {
        self.spent = self.spent.saturating_add(cost);
        if self.spent > BUDGET { Err("it expands to too much text; do its keys multiply?".into()) } else { Ok(()) }
    }
}

fn variables(options: &Options) -> &Options {
    options.get("replace").and_then(Value::as_object).unwrap_or(options)
}

fn is_off(options: &Options, name: &str) -> bool {
    options.get(name) == Some(&Value::Bool(false))
}

fn post_process(value: Value, options: &Options) -> Result<Value, String> {
    if is_off(options, "applyPostProcessor") {
        return Ok(value);
    }
    if let Some(name) = resolve::names(options, "postProcess").into_iter().flatten().find(|name| *name != "sprintf") {
        return Err(format!("the post-processor `{name}` is not supported; only `sprintf` is"));
    }
    let arguments = match options.get("sprintf") {
        Some(Value::Array(arguments)) => arguments.as_slice(),
        Some(named @ Value::Object(_)) => std::slice::from_ref(named),
        _ => return Ok(value),
    };
    let template = value.as_str().ok_or_else(|| format!("sprintf needs text, and the resource is `{value}`"))?;
    sprintf::format(template, arguments).map(Value::from)
}

/// Roughly the bytes that a copy takes.
fn size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size).sum(),
            Value::Object(map) => map_size(map),
            _ => 0,
        }
}

fn map_size(map: &Options) -> usize {
    map.iter().map(|(name, value)| name.len() + size(value)).sum()
}
