//! Where dynoxide answers otherwise than DynamoDB, or otherwise from one run to the next.

use dynoxide::types::{normalize_dynamo_number, validate_dynamo_number};
use dynoxide::validation::validate_item_attribute_values;
use dynoxide::{AttributeValue, DynoxideError, Item, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::engine::Engine;
use super::request::{Request, table_name, wire_error};

/// Runs the request on the engine, and corrects the outcome.
pub fn run(engine: &Engine, request: &Request) -> Result<Value> {
    check_depth(request)?;
    if request.json["RequestItems"].as_object().is_some_and(|tables| tables.keys().any(|name| table_name(name) != name))
    {
        return Err(DynoxideError::UnsupportedCapability("batches that name a table by its ARN".into()));
    }
    if request.text.contains(r#""NS""#) || request.text.contains(":table/") {
        let mut json = request.json.clone();
        normalize(&mut json);
        return run_normalized(engine, &Request { operation: request.operation, text: &json.to_string(), json });
    }
    run_normalized(engine, request)
}

fn run_normalized(engine: &Engine, request: &Request) -> Result<Value> {
    let outcome = match request.operation {
        "Query" | "Scan" => {
            check_filter(engine, &request.json).and_then(|()| engine.dispatch(request.operation, request.text))
        }
        "UpdateItem" => update(engine, request),
        _ => engine.dispatch(request.operation, request.text),
    };
    match outcome {
        Err(error) if is_fault_of_request(&error) => Err(first_of_several_faults(engine, request).unwrap_or(error)),
        outcome => outcome,
    }
}

/// The engine's parsers recurse without a bound, and would overflow the stack.
fn check_depth(request: &Request) -> Result<()> {
    const DEEPEST: usize = 64;
    let fields = request.parts().filter_map(Value::as_object).flatten();
    let expressions = fields.filter(|(name, _)| name.ends_with("Expression") || *name == "Statement");
    if expressions.filter_map(|(_, text)| text.as_str()).any(|text| depth(text) > DEEPEST) {
        return Err(DynoxideError::UnsupportedCapability(format!("expressions nested more than {DEEPEST} deep")));
    }
    Ok(())
}

/// Each open bracket is a level, and so is each `NOT` that is still waiting for its operand.
fn depth(expression: &str) -> usize {
    let (mut enclosing, mut depth, mut deepest) = (Vec::new(), 0, 0);
    let (mut quote, mut word) = (None, String::new());
    for c in expression.chars() {
        if quote.is_some() || c == '\'' || c == '"' {
            quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
            continue;
        }
        if c.is_alphanumeric() || "_#:".contains(c) {
            word.push(c.to_ascii_uppercase());
            continue;
        }
        match std::mem::take(&mut word).as_str() {
            "NOT" => depth += 1,
            "AND" | "OR" => depth = enclosing.last().map_or(0, |outer| outer + 1),
            _ => {}
        }
        if "([{".contains(c) {
            enclosing.push(depth);
            depth += 1;
        } else if ")]}".contains(c) {
            depth = enclosing.pop().unwrap_or(0);
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The engine compares the members of number sets as text, so it would not delete `1.5` when given `1.50`.
/// Nor does it take an ARN for a table's name.
fn normalize(value: &mut Value) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(normalize),
        Value::Object(fields) => {
            for member in fields.get_mut("NS").and_then(Value::as_array_mut).into_iter().flatten() {
                if let Some(digits) = member.as_str().filter(|digits| validate_dynamo_number(digits).is_ok()) {
                    *member = normalize_dynamo_number(digits).into();
                }
            }
            if let Some(Value::String(table)) = fields.get_mut("TableName") {
                *table = table_name(table).into();
            }
            fields.values_mut().for_each(normalize);
        }
        _ => {}
    }
}

/// The engine finds an undefined value in a filter only if an item gets that far, and reversed bounds never.
/// It checks a condition in full, so the filter goes in as the condition of a delete that has no key.
fn check_filter(engine: &Engine, request: &Value) -> Result<()> {
    let Some(filter) = request.get("FilterExpression") else { return Ok(()) };
    let mut probe = json!({"TableName": "probe", "Key": {}, "ConditionExpression": filter});
    for field in ["ExpressionAttributeNames", "ExpressionAttributeValues"] {
        probe[field] = request[field].clone();
    }
    let message = engine.dispatch("DeleteItem", &probe.to_string()).err().map(|error| error.to_string());
    match message.as_ref().and_then(|message| message.split_once("Invalid ConditionExpression")) {
        Some((_, fault)) => Err(DynoxideError::ValidationException(format!("Invalid FilterExpression{fault}"))),
        None => Ok(()),
    }
}

/// The engine returns the key as the old item when there was none, and a whole list for one updated element.
fn update(engine: &Engine, request: &Request) -> Result<Value> {
    let json = &request.json;
    let run = || engine.dispatch(request.operation, request.text);
    let read = |projection: Option<&[String]>| {
        let mut get = json!({"TableName": json["TableName"], "Key": json["Key"]});
        if let Some(paths) = projection {
            get["ProjectionExpression"] = paths.join(",").into();
            for alias in paths.iter().flat_map(|path| path.split(['.', '['])).filter(|name| name.starts_with('#')) {
                get["ExpressionAttributeNames"][alias] = json["ExpressionAttributeNames"][alias].clone();
            }
        }
        engine.dispatch("GetItem", &get.to_string()).map(|mut found| found["Item"].take())
    };
    let paths = updated_paths(json["UpdateExpression"].as_str().unwrap_or_default());
    let enters_list = paths.iter().any(|path| path.contains('['));
    let (attributes, mut response) = match json["ReturnValues"].as_str() {
        Some("ALL_OLD") => (read(None), run()?),
        Some("UPDATED_OLD") if enters_list => (read(Some(&paths)), run()?),
        Some("UPDATED_NEW") if enters_list => run().map(|response| (read(Some(&paths)), response))?,
        _ => return run(),
    };
    if let (Ok(attributes), Some(fields)) = (attributes, response.as_object_mut()) {
        fields.remove("Attributes");
        if attributes.as_object().is_some_and(|attributes| !attributes.is_empty()) {
            fields.insert("Attributes".into(), attributes);
        }
    }
    Ok(response)
}

/// The path with which each action of an update expression starts.
fn updated_paths(expression: &str) -> Vec<String> {
    let spaced = ["(", ")", ",", "="].iter().fold(expression.to_owned(), |text, c| text.replace(c, &format!(" {c} ")));
    let mut paths: Vec<String> = Vec::new();
    let (mut depth, mut is_in_path) = (0, false);
    for word in spaced.split_whitespace() {
        depth += i32::from(word == "(") - i32::from(word == ")");
        let is_clause = ["SET", "REMOVE", "ADD", "DELETE"].iter().any(|clause| clause.eq_ignore_ascii_case(word));
        if is_clause || (word == "," && depth == 0) {
            paths.push(String::new());
            is_in_path = true;
        } else if word == "=" || word.starts_with(':') {
            is_in_path = false;
        } else if let Some(path) = paths.last_mut().filter(|_| is_in_path) {
            path.push_str(word);
        }
    }
    paths
}

/// The engine reports whichever fault its hash maps give first. This is the first in the request's own order.
fn first_of_several_faults(engine: &Engine, request: &Request) -> Option<DynoxideError> {
    let mut faults = Vec::new();
    for (field, mark) in [("ExpressionAttributeNames", '#'), ("ExpressionAttributeValues", ':')] {
        for placeholders in request.parts().filter_map(|part| part[field].as_object()) {
            let malformed = placeholders.keys().filter(|key| !key.starts_with(mark) || !key.is_ascii());
            let describe = |key| format!("{field} contains invalid key: Syntax error; key: \"{key}\"");
            faults.extend(malformed.map(describe).map(DynoxideError::ValidationException));
        }
    }
    let placeholders = request.parts().map(|part| &part["ExpressionAttributeValues"]);
    let targets = request.targets();
    let maps = targets.iter().flat_map(|target| [target.key, target.item]).chain(placeholders);
    faults.extend(maps.filter_map(Value::as_object).flat_map(Map::values).flat_map(faults_in_value).take(2));
    if faults.len() > 1 {
        return faults.into_iter().next();
    }
    ["RequestItems", "Expected", "AttributeUpdates", "QueryFilter", "ScanFilter"].into_iter().find_map(|field| {
        let entries = request.json[field].as_object().filter(|entries| (2..=100).contains(&entries.len()))?;
        let mut alone = request.json.clone();
        alone.as_object_mut()?.remove("ConditionalOperator");
        entries.iter().find_map(|(name, entry)| {
            alone[field] = json!({name: entry});
            engine.dry_run(request.operation, &alone.to_string()).err().filter(is_fault_of_request)
        })
    })
}

fn is_fault_of_request(error: &DynoxideError) -> bool {
    matches!(error.short_error_code(), "ValidationError" | "ResourceNotFound")
}

fn faults_in_value(value: &Value) -> Vec<DynoxideError> {
    match (&value["M"], &value["L"]) {
        (Value::Object(map), _) => map.values().flat_map(faults_in_value).take(2).collect(),
        (_, Value::Array(list)) => list.iter().flat_map(faults_in_value).take(2).collect(),
        _ => {
            let read = AttributeValue::deserialize(value).map_err(|error| wire_error(&error));
            let checked = read.and_then(|value| validate_item_attribute_values(&Item::from([("a".into(), value)])));
            checked.err().into_iter().collect()
        }
    }
}
