//! The dialog model: which slots Alexa asks for, checks and confirms, and in what words.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::read::or_default;
use super::validation::WrittenValidation;
use super::{IntentDefinition, Model, Validation};

/// Every intent and slot named here is in the language model, and every prompt exists.
#[derive(Debug)]
pub struct Dialog {
    /// By name, in the model's order.
    pub intents: IndexMap<String, DialogIntent>,
}

#[derive(Debug)]
pub struct DialogIntent {
    pub name: String,
    /// The intent's own strategy, or else the skill's.
    pub delegation: Delegation,
    pub confirmation_required: bool,
    pub confirmation_prompt: Option<Arc<Prompt>>,
    /// In the order in which Alexa asks for them.
    pub slots: Vec<DialogSlot>,
}

#[derive(Debug)]
pub struct DialogSlot {
    pub name: String,
    pub elicitation_required: bool,
    pub elicitation_prompt: Option<Arc<Prompt>>,
    pub confirmation_required: bool,
    pub confirmation_prompt: Option<Arc<Prompt>>,
    pub validations: Vec<Validation>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Delegation {
    /// Alexa runs the dialog, and calls the skill when it is complete.
    Always,
    /// The skill gets every turn, and may answer with `Dialog.Delegate`. Models that predate the setting work so.
    #[default]
    SkillResponse,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a prompt, with `id` and `variations`")]
pub struct Prompt {
    pub id: String,
    /// At least one.
    pub variations: Vec<Variation>,
}

/// One wording of a prompt. Fill its `{slot}` placeholders with [`fill_placeholders`](super::fill_placeholders).
#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "type", content = "value")]
pub enum Variation {
    PlainText(String),
    #[serde(rename = "SSML")]
    Ssml(String),
}

impl Dialog {
    pub fn intent(&self, name: &str) -> Option<&DialogIntent> {
        self.intents.get(name)
    }

    /// Replaces ids with what they name.
    pub(super) fn link(written: WrittenDialog, prompts: Vec<Prompt>, model: &Model) -> Result<Self, String> {
        let prompts = Prompts(prompts.into_iter().map(|prompt| (prompt.id.clone(), Arc::new(prompt))).collect());
        let link = |intent: WrittenIntent| {
            let definition = model.require_intent(&intent.name)?;
            let linked = DialogIntent {
                name: intent.name.clone(),
                delegation: intent.delegation_strategy.or(written.delegation_strategy).unwrap_or_default(),
                confirmation_required: intent.confirmation_required,
                confirmation_prompt: prompts.optional(intent.prompts.confirmation)?,
                slots: intent
                    .slots
                    .into_iter()
                    .map(|slot| slot.link(definition, &prompts))
                    .collect::<Result<_, _>>()?,
            };
            Ok((intent.name, linked))
        };
        let intents: Result<_, String> = written.intents.into_iter().map(link).collect();
        Ok(Self { intents: intents.map_err(|problem| format!("in the dialog model: {problem}"))? })
    }
}

impl DialogIntent {
    pub fn slot(&self, name: &str) -> Option<&DialogSlot> {
        self.slots.iter().find(|slot| slot.name == name)
    }
}

struct Prompts(HashMap<String, Arc<Prompt>>);

impl Prompts {
    fn get(&self, id: &str) -> Result<Arc<Prompt>, String> {
        match self.0.get(id) {
            None => Err(format!("there is no prompt `{id}`; add it to `prompts`")),
            Some(prompt) if prompt.variations.is_empty() => Err(format!("prompt `{id}` has no variations")),
            Some(prompt) => Ok(Arc::clone(prompt)),
        }
    }

    fn optional(&self, id: Option<String>) -> Result<Option<Arc<Prompt>>, String> {
        id.filter(|id| !id.is_empty()).map(|id| self.get(&id)).transpose()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a dialog model")]
pub(super) struct WrittenDialog {
    delegation_strategy: Option<Delegation>,
    #[serde(default, deserialize_with = "or_default")]
    intents: Vec<WrittenIntent>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an intent of the dialog model")]
struct WrittenIntent {
    name: String,
    delegation_strategy: Option<Delegation>,
    #[serde(default, deserialize_with = "or_default")]
    confirmation_required: bool,
    #[serde(default, deserialize_with = "or_default")]
    prompts: PromptIds,
    #[serde(default, deserialize_with = "or_default")]
    slots: Vec<WrittenSlot>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a slot of the dialog model")]
struct WrittenSlot {
    name: String,
    #[serde(default, deserialize_with = "or_default")]
    elicitation_required: bool,
    #[serde(default, deserialize_with = "or_default")]
    confirmation_required: bool,
    #[serde(default, deserialize_with = "or_default")]
    prompts: PromptIds,
    #[serde(default, deserialize_with = "or_default")]
    validations: Vec<WrittenValidation>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "the ids of prompts, under `elicitation` and `confirmation`")]
struct PromptIds {
    #[serde(alias = "elicit")]
    elicitation: Option<String>,
    #[serde(alias = "confirm")]
    confirmation: Option<String>,
}

impl WrittenSlot {
    fn link(self, intent: &IntentDefinition, prompts: &Prompts) -> Result<DialogSlot, String> {
        intent.require_slot(&self.name)?;
        let validations = self
            .validations
            .into_iter()
            .map(|written| Ok(Validation { prompt: prompts.get(&written.prompt)?, rule: written.rule }));
        Ok(DialogSlot {
            name: self.name,
            elicitation_required: self.elicitation_required,
            elicitation_prompt: prompts.optional(self.prompts.elicitation)?,
            confirmation_required: self.confirmation_required,
            confirmation_prompt: prompts.optional(self.prompts.confirmation)?,
            validations: validations.collect::<Result<_, String>>()?,
        })
    }
}
