//! The libraries' DynamoDB mock takes one table and one user. This needs no engine, so most tests never start one.

use serde::Deserialize;
use serde_json::Value;

/// `js/native.js` writes it as a turn's script.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    table: String,
    partition_key: String,
    user_id: Option<String>,
    /// By a skill-sandbox.yaml.
    declared: Vec<String>,
}

impl Table {
    /// Names the first of a turn's calls that the mock would reject.
    pub fn check(&self, calls: &[Value]) -> Result<(), String> {
        let Self { table, partition_key, user_id, declared } = self;
        for call in calls.iter().filter(|call| call["service"] == "dynamodb") {
            let (operation, item) = match call["operation"].as_str() {
                Some(operation @ "GetItem") => (operation, &call["body"]["Key"]),
                Some(operation @ "PutItem") => (operation, &call["body"]["Item"]),
                _ => continue,
            };
            let named = call["body"]["TableName"].as_str().unwrap_or_default();
            let key = item[partition_key]["S"].as_str();
            let fault = if named != table {
                let is_declared = declared.iter().any(|other| other == named);
                (!is_declared).then(|| format!("names the table `{named}`, but the test's table is `{table}`"))
            } else if let (Some(key), Some(user)) = (key, user_id) {
                (key != user).then(|| format!("is for the user `{key}`, but the test's user is `{user}`"))
            } else {
                key.is_none().then(|| format!("has no text under `{partition_key}`, the test's partition key"))
            };
            if let Some(fault) = fault {
                return Err(format!("the skill's {operation} {fault}"));
            }
        }
        Ok(())
    }
}
