//! The keys that a map may hold. The reader and the JSON Schema for editors both go by them.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Any,
    /// Any scalar, taken as typed.
    Text,
    Flag,
    Count,
    Choice(&'static [&'static str]),
    List(&'static Shape),
    OneOrMany(&'static Shape),
    /// A map with these keys and no others.
    Fields(&'static [&'static [Key]]),
    /// A map with any keys.
    Map(&'static Shape),
    Either(&'static [Shape]),
    /// One of the schema's definitions.
    Named(&'static str),
}

pub const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

impl Shape {
    pub fn json_schema(self) -> Value {
        // `${name}` may stand for a value of any type.
        let or_variable = |schema: Value| json!({ "anyOf": [schema, { "type": "string", "pattern": "\\$\\{" }] });
        match self {
            Self::Any => json!({}),
            Self::Text => json!({ "type": ["string", "number", "boolean"] }),
            Self::Flag => or_variable(json!({ "type": "boolean" })),
            Self::Count => or_variable(json!({ "type": "integer", "minimum": 0 })),
            Self::Choice(names) => or_variable(json!({ "enum": names })),
            Self::List(item) => or_variable(json!({ "type": "array", "items": item.json_schema() })),
            Self::OneOrMany(item) => json!({ "anyOf": [item.json_schema(), Self::List(item).json_schema()] }),
            Self::Map(value) => or_variable(json!({ "type": "object", "additionalProperties": value.json_schema() })),
            Self::Either(shapes) => json!({ "anyOf": Vec::from_iter(shapes.iter().map(|shape| shape.json_schema())) }),
            Self::Named(name) => json!({ "$ref": format!("#/definitions/{name}") }),
            Self::Fields(groups) => {
                let described = |key: &Key| {
                    let mut schema = key.shape.json_schema();
                    schema["description"] = key.about.into();
                    (key.name.to_owned(), schema)
                };
                let properties: Map<String, Value> = groups.iter().copied().flatten().map(described).collect();
                json!({ "type": "object", "properties": properties, "patternProperties": { "^<<$": {} }, "additionalProperties": false })
            }
        }
    }
}
