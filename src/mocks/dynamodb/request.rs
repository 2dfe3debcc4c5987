//! A wire request, read loosely for the tables and keys that it names. The engine judges it.

use dynoxide::{AttributeValue, DynoxideError};
use serde::Deserialize;
use serde_json::Value;

use super::plain;
use super::tables::{KeyKind, TableSpec};

pub struct Request<'a> {
    pub operation: &'a str,
    pub text: &'a str,
    pub json: Value,
}

/// One place at which a request names a table.
pub struct Target<'a> {
    pub table: &'a str,
    /// Wire JSON, null if absent.
    pub key: &'a Value,
    pub item: &'a Value,
}

impl<'a> Request<'a> {
    pub fn parse(operation: &'a str, text: &'a str) -> Result<Self, DynoxideError> {
        match serde_json::from_str(text) {
            Ok(json @ Value::Object(_)) => Ok(Self { operation, text, json }),
            Ok(_) => Err(DynoxideError::SerializationException("the request must be a JSON object".into())),
            Err(error) => Err(wire_error(&error)),
        }
    }

    /// Each action or statement of a batch or transaction, then the request itself.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        let json = &self.json;
        let statements = list(&json["Statements"]).chain(list(&json["TransactStatements"]));
        list(&json["TransactItems"]).flat_map(members).chain(statements).chain([json])
    }

    pub fn targets(&self) -> Vec<Target<'_>> {
        let mut targets = Vec::new();
        for (table, requests) in self.json["RequestItems"].as_object().into_iter().flatten() {
            let table = table_name(table);
            targets.extend(list(&requests["Keys"]).map(|key| Target { table, key, item: &Value::Null }));
            targets.extend(list(requests).flat_map(members).map(|write| Target::new(table, write)));
        }
        for part in self.parts() {
            let named = part["TableName"].as_str().or(part["ResourceArn"].as_str()).map(table_name);
            let table = named.or_else(|| statement_table(part["Statement"].as_str()?));
            targets.extend(table.map(|table| Target::new(table, part)));
        }
        targets
    }

    /// One short line. `key_names` gives the key attributes of a table.
    pub fn summary(&self, key_names: impl FnOnce(&str) -> Vec<String>) -> String {
        let line = match (self.targets().as_slice(), self.json["Statement"].as_str()) {
            (_, Some(statement)) => statement.into(),
            ([], _) => String::new(),
            ([target], _) => {
                let details = ["IndexName", "KeyConditionExpression"].map(|field| self.json[field].as_str());
                let key = target.describe_key(key_names);
                let words = [Some(target.table), key.as_deref()].into_iter().chain(details);
                words.flatten().collect::<Vec<_>>().join(" ")
            }
            (targets, _) => {
                let tables: indexmap::IndexSet<&str> = targets.iter().map(|target| target.table).collect();
                format!("{} ({} items)", Vec::from_iter(tables).join(", "), targets.len())
            }
        };
        const LONGEST: usize = 160;
        let shown = line.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
        shown.chain(line.chars().nth(LONGEST).map(|_| '…')).collect()
    }

    /// The type other than string that the request seems to give to this attribute.
    pub fn kind_given_to(&self, name: &str) -> Option<KeyKind> {
        let unusual = |value| KeyKind::of_wire(value).filter(|kind| *kind != KeyKind::String);
        let targets = self.targets();
        let mut direct = targets.iter().flat_map(|t| [t.key, t.item]).filter_map(|map| map.get(name)).peekable();
        if direct.peek().is_some() {
            return direct.find_map(unusual);
        }
        // An expression: take the first placeholder after the attribute's name or alias.
        let mut names = self.json["ExpressionAttributeNames"].as_object().into_iter().flatten();
        let spelled = names.find(|(_, real)| *real == name).map_or(name, |(alias, _)| alias);
        let expression = self.json["KeyConditionExpression"].as_str().or(self.json["UpdateExpression"].as_str())?;
        let words = expression.split(|c: char| !c.is_alphanumeric() && !"#:_".contains(c));
        let placeholder = words.skip_while(|word| *word != spelled).find(|word| word.starts_with(':'))?;
        unusual(&self.json["ExpressionAttributeValues"][placeholder])
    }
}

impl<'a> Target<'a> {
    pub fn implied_table(&self) -> Option<TableSpec> {
        TableSpec::implied_by_key(self.key).or_else(|| TableSpec::implied_by_item(self.item))
    }

    fn new(table: &'a str, part: &'a Value) -> Self {
        Self { table, key: &part["Key"], item: &part["Item"] }
    }

    fn describe_key(&self, key_names: impl FnOnce(&str) -> Vec<String>) -> Option<String> {
        let (source, names) = match self.key.as_object() {
            Some(key) => (key, key.keys().cloned().collect()),
            None => (self.item.as_object()?, key_names(self.table)),
        };
        let describe = |name: &String| {
            let value = AttributeValue::deserialize(source.get(name)?).ok()?;
            Some(format!("{name}: {}", plain::from_attribute(&value)))
        };
        let parts: Vec<String> = names.iter().filter_map(describe).collect();
        (!parts.is_empty()).then(|| format!("{{{}}}", parts.join(", ")))
    }
}

/// The engine does some validation while it deserialises, and marks those errors with a prefix.
pub fn wire_error(error: &serde_json::Error) -> DynoxideError {
    let text = error.to_string();
    let text = text.strip_suffix(&format!(" at line {} column {}", error.line(), error.column())).unwrap_or(&text);
    let breaks_a_rule = ["missing field", "unknown variant", "invalid type: null", "AttributeValue"];
    match text.split_once(':') {
        Some((mark, message)) if mark.starts_with("VALIDATION") => DynoxideError::ValidationException(message.into()),
        Some((mark, message)) if mark.starts_with("SERIALIZATION") => {
            DynoxideError::SerializationException(message.into())
        }
        _ if text == "recursion limit exceeded" => {
            DynoxideError::ValidationException("Nesting Levels have exceeded supported limits".into())
        }
        _ if breaks_a_rule.iter().any(|words| text.contains(words)) => DynoxideError::ValidationException(text.into()),
        _ => DynoxideError::SerializationException(text.into()),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn members(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_object().into_iter().flat_map(|map| map.values())
}

/// A table may be named by its ARN.
pub fn table_name(name_or_arn: &str) -> &str {
    name_or_arn.split_once(":table/").map_or(name_or_arn, |(_, name)| name)
}

fn statement_table(statement: &str) -> Option<&str> {
    let leads_to_table = |word: &str| ["FROM", "INTO", "UPDATE"].iter().any(|lead| lead.eq_ignore_ascii_case(word));
    let word = statement.split_whitespace().skip_while(|word| !leads_to_table(word)).nth(1)?;
    match word.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => word.split(['.', ';', ')']).next(),
    }
}
