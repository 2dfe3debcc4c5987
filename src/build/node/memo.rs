//! Remembers what a build made, so that the next one only has to look at file times.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use blake3::Hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::cache::{self, Cache};

/// Of the cache entries that a memo can name.
pub const KIND: &str = "node";

pub struct Memo<'a> {
    cache: &'a Cache,
    path: PathBuf,
}

pub struct Made<T> {
    pub keys: Vec<Hash>,
    /// The cache's file for each key.
    pub paths: Vec<PathBuf>,
    /// A change to any of these calls for a new build. That includes one appearing.
    pub watched: Vec<PathBuf>,
    pub notes: T,
}

#[derive(Deserialize, Serialize)]
struct Record<T> {
    keys: Vec<String>,
    watched: Vec<PathBuf>,
    stamp: String,
    notes: T,
}

impl<'a> Memo<'a> {
    pub fn open(cache: &'a Cache, key: Hash) -> Result<Self> {
        Ok(Self { cache, path: cache.folder("node-memo", key, |_| Ok(()))?.join("memo.json") })
    }

    /// `inputs` stands for what the caller has already looked at.
    pub fn recall_or<T: DeserializeOwned + Serialize>(
        &self,
        inputs: &[u8],
        make: impl FnOnce() -> Result<Made<T>>,
    ) -> Result<Made<T>> {
        if let Some(made) = self.recall(inputs) {
            return Ok(made);
        }
        let made = make()?;
        self.keep(inputs, &made);
        Ok(made)
    }

    pub fn recall<T: DeserializeOwned>(&self, inputs: &[u8]) -> Option<Made<T>> {
        let record: Record<T> = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        if record.stamp != stamp(inputs, &record.watched) {
            return None;
        }
        let keys = record.keys.iter().map(|key| key.parse().ok()).collect::<Option<Vec<Hash>>>()?;
        let paths = keys.iter().map(|&key| self.cache.find_file(KIND, key)).collect::<Option<_>>()?;
        Some(Made { keys, paths, watched: record.watched, notes: record.notes })
    }

    pub fn keep<T: Serialize>(&self, inputs: &[u8], made: &Made<T>) {
        let keys = made.keys.iter().map(Hash::to_string).collect();
        let stamp = stamp(inputs, &made.watched);
        if let Ok(text) = serde_json::to_vec(&Record { keys, watched: made.watched.clone(), stamp, notes: &made.notes })
        {
            // Only time is lost without it.
            let _ = atomic::write(&self.path, &text);
        }
    }
}

fn stamp(inputs: &[u8], watched: &[PathBuf]) -> String {
    cache::key([cache::fingerprint_all(watched).as_bytes(), inputs]).to_string()
}
