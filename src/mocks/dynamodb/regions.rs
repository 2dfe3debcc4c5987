//! A table is in one region. A case does not say in which, so it is in the first in which the skill uses it.

use dynoxide::DynoxideError;
use serde_json::Value;

use super::{Answer, DynamoDb, Request};

impl DynamoDb {
    pub(super) fn answer_in(&mut self, region: &str, request: &Request) -> Answer {
        let tables = indexmap::IndexSet::<&str>::from_iter(request.targets().iter().map(|target| target.table));
        if let Some(table) = tables.iter().find(|table| self.is_elsewhere(table, region)) {
            return self.answer_for_other_region(table, region, request.operation);
        }
        let mut answer = self.answer(request);
        for table in tables {
            if request.operation == "DeleteTable" && answer.status == 200 {
                self.regions.remove(table);
            } else if !self.regions.contains_key(table) && self.needs_region(table) {
                self.regions.insert(table.to_owned(), region.to_owned());
            }
        }
        if request.operation == "ListTables"
            && let Ok(mut body) = serde_json::from_str::<Value>(&answer.body)
            && let Some(Value::Array(names)) = body.get_mut("TableNames")
        {
            names.retain(|name| !self.is_elsewhere(name.as_str().unwrap_or_default(), region));
            answer.body = body.to_string();
        } else if request.operation.ends_with("Table") {
            answer.body = answer.body.replace("arn:aws:dynamodb:us-east-1:", &format!("arn:aws:dynamodb:{region}:"));
        }
        answer
    }

    fn is_elsewhere(&self, table: &str, region: &str) -> bool {
        self.regions.get(table).is_some_and(|own| own != region)
    }

    fn needs_region(&self, table: &str) -> bool {
        let is_global = self.declared.get(table).is_some_and(|spec| spec.is_global);
        !is_global && self.engine.as_ref().is_some_and(|engine| engine.has_table(table))
    }

    fn answer_for_other_region(&self, table: &str, region: &str, operation: &str) -> Answer {
        let reason = format!(
            "table `{table}` is in {}, where the skill first used it, and not in {region}; \
             if the function runs in one of the two, set `AWS_REGION` under `given.env`, \
             and if it is a global table, declare it with `global: true`",
            self.regions[table]
        );
        // The first would make a second table of one name, and the other would fail for some of its statements only.
        if matches!(operation, "CreateTable" | "BatchExecuteStatement") {
            return Answer::refused(reason);
        }
        let mut answer = Answer::from(DynoxideError::ResourceNotFoundException("Requested resource not found".into()));
        answer.add_hint(&reason);
        answer
    }
}
