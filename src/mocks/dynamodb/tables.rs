//! Tables as a case declares them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use dynoxide::types::{MAX_ITEM_SIZE, item_size};
use dynoxide::validation::{validate_item_attribute_values, validate_table_name};
use dynoxide::{AttributeValue, Item};
use serde_json::{Value, json};

use super::plain;
use crate::layers::LayeredMap;

pub type Tables = LayeredMap<TableSpec>;

#[derive(Clone, Debug, Default)]
pub struct TableSpec {
    pub partition_key: Option<KeySpec>,
    pub sort_key: Option<KeySpec>,
    pub indexes: BTreeMap<String, IndexSpec>,
    /// Plain JSON maps.
    pub items: Arc<Vec<Value>>,
    /// The list of items again, with the text of each number that a double cannot hold.
    pub digits: Option<Arc<Value>>,
    /// It has a replica in every region.
    pub is_global: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeySpec {
    pub name: String,
    /// `None`: as in the seeded items, else a string.
    pub kind: Option<KeyKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    String,
    Number,
    Binary,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IndexSpec {
    /// `None`: a local index.
    pub partition_key: Option<KeySpec>,
    pub sort_key: Option<KeySpec>,
    /// The attributes that it holds beside the keys. `None`: all of them.
    pub projection: Option<Vec<String>>,
}

/// Finds, without starting the engine, what would keep this table from being created and seeded.
pub fn validate(name: &str, table: &TableSpec) -> Result<(), String> {
    check_name("table", name)?;
    table.check_keys().and_then(|()| table.check_items()).map_err(|reason| format!("table `{name}`: {reason}"))
}

impl KeyKind {
    /// DynamoDB's letter for it.
    pub fn code(self) -> &'static str {
        match self {
            Self::String => "S",
            Self::Number => "N",
            Self::Binary => "B",
        }
    }

    pub fn from_code(code: &str) -> Option<Self> {
        [Self::String, Self::Number, Self::Binary].into_iter().find(|kind| kind.code() == code)
    }

    /// The kind of a value in wire JSON, if a key can hold it.
    pub(super) fn of_wire(value: &Value) -> Option<Self> {
        Self::from_code(value.as_object()?.keys().next()?)
    }
}

const PARTITION_KEY: &str = "partitionKey";
const SORT_KEY: &str = "sortKey";

impl TableSpec {
    /// Items count as the same only if they are shared, since comparing them could take as long as storing them.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let Self { partition_key, sort_key, indexes, items, digits: _, is_global: _ } = self;
        (partition_key, sort_key, indexes) == (&other.partition_key, &other.sort_key, &other.indexes)
            && (Arc::ptr_eq(items, &other.items) || items.is_empty() && other.items.is_empty())
    }

    /// Each item, with its long numbers.
    pub(super) fn seeds(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let digits = self.digits.as_deref().unwrap_or_default();
        self.items.iter().enumerate().map(move |(position, item)| (item, &digits[position]))
    }

    /// The table that a wire `Key` addresses. Its first attribute is taken as the partition key.
    pub(super) fn implied_by_key(key: &Value) -> Option<Self> {
        let mut keys = key.as_object()?.iter().map(|(name, value)| wire_key(name, value));
        Some(Self { partition_key: Some(keys.next()?), sort_key: keys.next(), ..Self::default() })
    }

    /// The table of whichever ASK SDK wrote this wire item.
    pub(super) fn implied_by_item(item: &Value) -> Option<Self> {
        let key = ["id", "userId"].into_iter().find_map(|name| Some(wire_key(name, item.get(name)?)))?;
        Some(Self { partition_key: Some(key), ..Self::default() })
    }

    /// The role and name of each key that is a string only for want of a declaration or an item.
    pub(super) fn guessed_keys(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.keys().map(|(role, key)| (role, key.name.as_str())).filter(|(_, name)| self.known_kind(name).is_none())
    }

    /// The body of the CreateTable request.
    pub(super) fn creation(&self, name: &str) -> Value {
        let schema = |partition: &Option<KeySpec>, sort: &Option<KeySpec>| -> Value {
            let keys = [(partition.as_ref().or(self.partition_key.as_ref()), "HASH"), (sort.as_ref(), "RANGE")];
            keys.iter()
                .filter_map(|(key, role)| Some(json!({"AttributeName": (*key)?.name, "KeyType": role})))
                .collect()
        };
        let definition = |(name, kind): (String, KeyKind)| json!({"AttributeName": name, "AttributeType": kind.code()});
        let mut request = json!({
            "TableName": name,
            "BillingMode": "PAY_PER_REQUEST",
            "KeySchema": schema(&self.partition_key, &self.sort_key),
            "AttributeDefinitions": self.key_kinds().into_iter().map(definition).collect::<Value>(),
        });
        let describe = |(name, index): (&String, &IndexSpec)| {
            let keys = schema(&index.partition_key, &index.sort_key);
            let projection = match index.projection.as_deref() {
                None => json!({"ProjectionType": "ALL"}),
                Some([]) => json!({"ProjectionType": "KEYS_ONLY"}),
                Some(names) => json!({"ProjectionType": "INCLUDE", "NonKeyAttributes": names}),
            };
            json!({"IndexName": name, "KeySchema": keys, "Projection": projection})
        };
        let (global, local): (Vec<_>, _) = self.indexes.iter().partition(|(_, index)| index.partition_key.is_some());
        for (field, indexes) in [("GlobalSecondaryIndexes", global), ("LocalSecondaryIndexes", local)] {
            if !indexes.is_empty() {
                request[field] = indexes.into_iter().map(describe).collect();
            }
        }
        request
    }

    /// The keys of the table, then those of its indexes, each with its role.
    fn keys(&self) -> impl Iterator<Item = (&'static str, &KeySpec)> {
        self.key_pairs()
            .flat_map(|(partition, sort)| [(PARTITION_KEY, partition), (SORT_KEY, sort)])
            .filter_map(|(role, key)| Some((role, key?)))
    }

    fn key_pairs(&self) -> impl Iterator<Item = (Option<&KeySpec>, Option<&KeySpec>)> {
        let indexes = self.indexes.values().map(|index| (index.partition_key.as_ref(), index.sort_key.as_ref()));
        [(self.partition_key.as_ref(), self.sort_key.as_ref())].into_iter().chain(indexes)
    }

    fn known_kind(&self, name: &str) -> Option<KeyKind> {
        let declared = self.keys().filter(|(_, key)| key.name == name).find_map(|(_, key)| key.kind);
        declared.or_else(|| {
            let seeded = self.items.iter().find_map(|item| item.get(name))?;
            Some(if seeded.is_number() { KeyKind::Number } else { KeyKind::String })
        })
    }

    fn key_kinds(&self) -> Vec<(String, KeyKind)> {
        let names: indexmap::IndexSet<&str> = self.keys().map(|(_, key)| key.name.as_str()).collect();
        names.into_iter().map(|name| (name.into(), self.known_kind(name).unwrap_or(KeyKind::String))).collect()
    }

    fn check_keys(&self) -> Result<(), String> {
        if self.partition_key.is_none() {
            return Err("it has no `partitionKey`; add one, such as `partitionKey: id`".into());
        }
        let local = self.indexes.values().filter(|index| index.partition_key.is_none()).count();
        if local > 5 || self.indexes.len() - local > 20 {
            return Err("DynamoDB allows at most 5 local and 20 global indexes".into());
        }
        for (name, index) in &self.indexes {
            check_name("index", name)?;
            if index.partition_key.is_none() && (index.sort_key.is_none() || self.sort_key.is_none()) {
                return Err(format!(
                    "index `{name}` has no `partitionKey`, so it is local, and both it and the table need a `sortKey`"
                ));
            }
        }
        for (partition, sort) in self.key_pairs() {
            if let (Some(partition), Some(sort)) = (partition.or(self.partition_key.as_ref()), sort)
                && partition.name == sort.name
            {
                return Err(format!("`{}` cannot be both the partition key and the sort key", sort.name));
            }
        }
        for (_, key) in self.keys() {
            if !(1..=255).contains(&key.name.len()) {
                return Err("the name of a key must be 1 to 255 bytes long".into());
            }
            if key.kind.is_some() && key.kind != self.known_kind(&key.name) {
                return Err(format!("key `{}` is declared with two different types", key.name));
            }
        }
        Ok(())
    }

    fn check_items(&self) -> Result<(), String> {
        let kinds = self.key_kinds();
        let mut seen = HashMap::new();
        for (number, (item, long)) in (1..).zip(self.seeds()) {
            let key = plain::to_item(item, long, &kinds)
                .and_then(|item| self.check_item(&item, &kinds))
                .map_err(|reason| format!("item {number}: {reason}"))?;
            if let Some(first) = seen.insert(key, number) {
                return Err(format!("items {first} and {number} have the same key"));
            }
        }
        Ok(())
    }

    /// Returns the item's key, in a form in which `1` and `1.0` are equal.
    fn check_item(&self, item: &Item, kinds: &[(String, KeyKind)]) -> Result<Vec<Option<String>>, String> {
        for (name, kind) in kinds {
            if let Some(value) = item.get(name).filter(|value| value.type_name() != kind.code()) {
                return Err(format!("key `{name}` has type {}, not {}", value.type_name(), kind.code()));
            }
        }
        for (role, KeySpec { name, .. }) in self.keys() {
            let limit = if role == SORT_KEY { 1024 } else { 2048 };
            if item.get(name).is_some_and(|value| !(1..=limit).contains(&value.size())) {
                return Err(format!("key `{name}` must be 1 to {limit} bytes long"));
            }
        }
        if item_size(item) > MAX_ITEM_SIZE {
            return Err("it is larger than DynamoDB's limit of 400 KB".into());
        }
        validate_item_attribute_values(item).map_err(|error| error.to_string())?;
        let own_keys = self.partition_key.iter().chain(&self.sort_key);
        own_keys
            .map(|KeySpec { name, .. }| {
                item.get(name).map(AttributeValue::to_key_string).ok_or_else(|| format!("it lacks key `{name}`"))
            })
            .collect()
    }
}

fn wire_key(name: &str, value: &Value) -> KeySpec {
    KeySpec { name: name.into(), kind: KeyKind::of_wire(value) }
}

fn check_name(noun: &str, name: &str) -> Result<(), String> {
    if name.len() >= 3 && !name.contains(':') && validate_table_name(name).is_ok() {
        return Ok(());
    }
    Err(format!("`{name}` is not a valid {noun} name; use 3 to 255 letters, digits, `_`, `-` and `.`"))
}
