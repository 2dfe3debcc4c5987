//! Where a skill keeps each user's attributes, in the layout of the ASK SDK's persistence adapters.

use serde_json::{Value, json};

use super::Mocks;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Persistence {
    Table { table: String, partition_key: String, attributes_name: String },
    Bucket { bucket: String, prefix: String },
}

impl Persistence {
    pub(super) fn is_item_of(&self, user_id: &str, written_table: &str, key: &Value) -> bool {
        matches!(self, Self::Table { table, partition_key, .. } if table == written_table && key[partition_key] == user_id)
    }

    pub(super) fn is_object_of(&self, user_id: &str, written_bucket: &str, key: &str) -> bool {
        matches!(self, Self::Bucket { bucket, prefix } if bucket == written_bucket && key == object_key(prefix, user_id))
    }
}

impl Mocks {
    /// `None` when nothing is stored for this user, or the case declares no persistence.
    pub fn stored_attributes(&mut self, user_id: &str) -> Option<Value> {
        match self.setup.persistence.as_deref()? {
            Persistence::Table { table, partition_key, attributes_name } => {
                let mut item = self.dynamodb.get(table, &json!({ partition_key: user_id }))?;
                item.get_mut(attributes_name).map(Value::take)
            }
            Persistence::Bucket { bucket, prefix } => {
                serde_json::from_slice(self.s3.get(bucket, &object_key(prefix, user_id))?).ok()
            }
        }
    }

    pub fn store_attributes(&mut self, user_id: &str, attributes: &Value) -> Result<(), String> {
        match self.setup.persistence.as_deref().ok_or("the case declares no `given.persistence`")? {
            Persistence::Table { table, partition_key, attributes_name } => {
                self.dynamodb.put(table, &json!({ partition_key: user_id, attributes_name: attributes }))
            }
            Persistence::Bucket { bucket, prefix } => {
                self.s3.put(bucket, &object_key(prefix, user_id), attributes.to_string().into_bytes());
                Ok(())
            }
        }
    }
}

/// The adapters join the two as a path.
fn object_key(prefix: &str, user_id: &str) -> String {
    match prefix.trim_end_matches('/') {
        "" => user_id.to_owned(),
        folder => format!("{folder}/{user_id}"),
    }
}
