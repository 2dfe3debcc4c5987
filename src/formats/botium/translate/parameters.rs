//! `CONVO_STEP_PARAMETERS`.

use serde_json::{Map, Value};

use super::super::capabilities::{Capabilities, text_of};
use super::super::script::{Call, Step};
use super::super::vocabulary::MATCHING_MODES;
use crate::source::Mistake;
use crate::suggest;

pub type Parameters = Map<String, Value>;

const CAPABILITY: &str = "SCRIPTING_CONVO_STEP_PARAMETERS";
const KEYS: [&str; 4] = ["stepTimeout", "matchingMode", "matchingModeWer", "ignoreNotMatchedBotResponses"];

pub fn configured(capabilities: &Capabilities) -> Result<Parameters, Mistake> {
    let parameters = match capabilities.get(CAPABILITY) {
        None => Ok(Parameters::new()),
        Some(Value::Object(parameters)) => checked(parameters.clone()),
        Some(_) => Err(format!("`{CAPABILITY}` must be a JSON object")),
    };
    parameters.map_err(|message| capabilities.mistake(CAPABILITY, message))
}

/// `outer` with the step's own over it.
pub fn of_step(step: &Step, outer: &Parameters) -> Result<Parameters, Mistake> {
    let mut parameters = outer.clone();
    for hook in step.hooks.iter().filter(|hook| hook.name == "CONVO_STEP_PARAMETERS") {
        parameters.extend(written(hook).and_then(checked).map_err(|message| hook.mistake(message))?);
    }
    Ok(parameters)
}

fn written(hook: &Call) -> Result<Parameters, String> {
    if let Some(json) = hook.args.first().filter(|first| first.trim_start().starts_with('{')) {
        return serde_json::from_str(json).map_err(|error| format!("these parameters are not valid JSON: {error}"));
    }
    let pair = |argument: &String| {
        let (key, value) = argument.split_once(':').ok_or_else(|| format!("`{argument}` is not `name:value`"))?;
        Ok((key.trim().to_owned(), value.trim().into()))
    };
    hook.args.iter().map(pair).collect()
}

/// Other keys may be for a custom asserter.
fn checked(parameters: Parameters) -> Result<Parameters, String> {
    for (key, value) in &parameters {
        let value = text_of(value);
        match key.as_str() {
            "matchingMode" if !MATCHING_MODES.contains(&value.as_str()) => {
                let hint = suggest::hint(&value, MATCHING_MODES.iter().copied());
                return Err(format!("unknown matching mode `{value}`; {hint}"));
            }
            "stepTimeout" | "matchingModeWer" if !value.parse::<f64>().is_ok_and(f64::is_finite) => {
                return Err(format!("`{key}` must be a number, not `{value}`"));
            }
            key if let Some(meant) = suggest::nearest(key, KEYS).filter(|&meant| meant != key) => {
                return Err(format!("unknown parameter `{key}`; did you mean `{meant}`?"));
            }
            _ => {}
        }
    }
    Ok(parameters)
}
