//! Intents and their slots, as Alexa sends them to a skill.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

const AUTHORITY: &str = "amzn1.er-authority.echo-sdk.";
const DYNAMIC: &str = "dynamic.";

/// The `intent` of an `IntentRequest`, or the `updatedIntent` of a dialog directive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intent {
    pub name: String,
    pub confirmation: Confirmation,
    pub slots: IndexMap<String, Slot>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slot {
    /// None when the slot is unfilled. Several travel as a `List`.
    pub values: Vec<SlotValue>,
    pub confirmation: Confirmation,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotValue {
    /// What the user said. The canonical name is only in `resolutions`.
    pub value: String,
    pub resolutions: Vec<Resolution>,
}

/// What one authority made of a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Resolution {
    pub slot_type: String,
    /// Whether the authority is the skill's dynamic entities rather than its model.
    pub dynamic: bool,
    /// Empty for `ER_SUCCESS_NO_MATCH`.
    pub matches: Vec<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    pub name: String,
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confirmation {
    #[default]
    None,
    Confirmed,
    Denied,
}

impl Intent {
    /// An unconfirmed intent with no slots.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Alexa's wire form. An intent without slots has no `slots` key.
    pub fn to_json(&self, skill_id: &str) -> Value {
        let mut intent = json!({ "name": self.name, "confirmationStatus": self.confirmation.as_str() });
        if !self.slots.is_empty() {
            let slots = self.slots.iter().map(|(name, slot)| (name.clone(), slot.to_json(name, skill_id)));
            intent["slots"] = Value::Object(slots.collect());
        }
        intent
    }

    /// Reads the wire form. SDKs write `null` for what is absent, so the two mean the same.
    pub fn from_json(intent: &Value) -> Result<Self, String> {
        let name = intent["name"].as_str().ok_or("the intent has no `name`")?;
        let slots = match &intent["slots"] {
            Value::Null => IndexMap::new(),
            Value::Object(slots) => slots
                .iter()
                .map(|(name, slot)| match Slot::from_json(slot) {
                    Ok(slot) => Ok((name.clone(), slot)),
                    Err(problem) => Err(format!("slot `{name}`: {problem}")),
                })
                .collect::<Result<_, _>>()?,
            _ => return Err("the intent's `slots` is not an object".into()),
        };
        Ok(Self { name: name.into(), confirmation: Confirmation::of(intent)?, slots })
    }
}

impl Slot {
    /// An unconfirmed slot with these values and no resolutions.
    pub fn filled(values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { values: values.into_iter().map(SlotValue::new).collect(), confirmation: Confirmation::None }
    }

    fn to_json(&self, name: &str, skill_id: &str) -> Value {
        let mut slot = Map::new();
        slot.insert("name".into(), name.into());
        if let [only] = self.values.as_slice() {
            only.write(&mut slot, skill_id);
        }
        slot.insert("confirmationStatus".into(), self.confirmation.as_str().into());
        let slot_value = match self.values.as_slice() {
            [] => return slot.into(),
            [only] => only.to_simple(skill_id),
            several => {
                let values: Vec<Value> = several.iter().map(|value| value.to_simple(skill_id)).collect();
                json!({ "type": "List", "values": values })
            }
        };
        slot.insert("source".into(), "USER".into());
        slot.insert("slotValue".into(), slot_value);
        slot.into()
    }

    fn from_json(slot: &Value) -> Result<Self, String> {
        if !(slot.is_object() || slot.is_null()) {
            return Err("expected an object with `name` and `value`".into());
        }
        // Skills change or clear a single slot through `value` and leave the stale `slotValue` beside it.
        let values = match (SlotValue::from_json(slot)?, slot["slotValue"]["values"].as_array()) {
            (Some(value), _) => vec![value],
            (None, Some(list)) => {
                list.iter().filter_map(|item| SlotValue::from_json(item).transpose()).collect::<Result<_, _>>()?
            }
            (None, None) => Vec::new(),
        };
        Ok(Self { values, confirmation: Confirmation::of(slot)? })
    }
}

impl SlotValue {
    /// A value with no resolutions.
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), resolutions: Vec::new() }
    }

    /// Every entity that some authority matched.
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.resolutions.iter().flat_map(|resolution| &resolution.matches)
    }

    fn to_simple(&self, skill_id: &str) -> Value {
        let mut simple = Map::new();
        simple.insert("type".into(), "Simple".into());
        self.write(&mut simple, skill_id);
        simple.into()
    }

    fn write(&self, object: &mut Map<String, Value>, skill_id: &str) {
        object.insert("value".into(), self.value.as_str().into());
        if !self.resolutions.is_empty() {
            let all: Vec<Value> = self.resolutions.iter().map(|resolution| resolution.to_json(skill_id)).collect();
            object.insert("resolutions".into(), json!({ "resolutionsPerAuthority": all }));
        }
    }

    fn from_json(holder: &Value) -> Result<Option<Self>, String> {
        let value = match &holder["value"] {
            Value::Null => return Ok(None),
            Value::String(text) if text.is_empty() => return Ok(None),
            Value::String(text) => text.clone(),
            scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
            _ => return Err("`value` is not a string".into()),
        };
        let resolutions = items(&holder["resolutions"]["resolutionsPerAuthority"]).map(Resolution::from_json).collect();
        Ok(Some(Self { value, resolutions }))
    }
}

impl Resolution {
    fn to_json(&self, skill_id: &str) -> Value {
        let authority = format!("{AUTHORITY}{}{skill_id}.{}", if self.dynamic { DYNAMIC } else { "" }, self.slot_type);
        if self.matches.is_empty() {
            return json!({ "authority": authority, "status": { "code": "ER_SUCCESS_NO_MATCH" } });
        }
        let values: Vec<Value> = self.matches.iter().map(Entity::to_json).collect();
        json!({ "authority": authority, "status": { "code": "ER_SUCCESS_MATCH" }, "values": values })
    }

    fn from_json(resolution: &Value) -> Self {
        let authority = resolution["authority"].as_str().unwrap_or_default();
        // Skill ids hold dots, and among type names only the built-in ones do.
        let type_start = authority.rfind(".AMAZON.").or_else(|| authority.rfind('.')).map_or(0, |dot| dot + 1);
        let entity = |item: &Value| {
            let id = item["value"]["id"].as_str().map(String::from);
            Some(Entity { name: item["value"]["name"].as_str()?.into(), id })
        };
        Self {
            slot_type: authority[type_start..].into(),
            dynamic: authority.strip_prefix(AUTHORITY).is_some_and(|rest| rest.starts_with(DYNAMIC)),
            matches: items(&resolution["values"]).filter_map(entity).collect(),
        }
    }
}

impl Entity {
    fn to_json(&self) -> Value {
        let mut value = json!({ "name": self.name });
        if let Some(id) = &self.id {
            value["id"] = id.as_str().into();
        }
        json!({ "value": value })
    }
}

impl Confirmation {
    /// The `confirmationStatus` on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::None => "NONE",
            Self::Confirmed => "CONFIRMED",
            Self::Denied => "DENIED",
        }
    }

    fn of(holder: &Value) -> Result<Self, String> {
        match &holder["confirmationStatus"] {
            Value::Null => Ok(Self::None),
            Value::String(status) => status.parse(),
            other => other.to_string().parse(),
        }
    }
}

impl std::str::FromStr for Confirmation {
    type Err = String;

    fn from_str(status: &str) -> Result<Self, String> {
        [Self::None, Self::Confirmed, Self::Denied]
            .into_iter()
            .find(|known| known.as_str() == status)
            .ok_or_else(|| format!("unknown confirmation status `{status}`; expected `NONE`, `CONFIRMED` or `DENIED`"))
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
