//! Remembers what a build made, so that the next one only has to look at file times.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use blake3::Hash;
use serde::{Deserialize, Serialize};

use crate::atomic;
use crate::cache::{self, Cache};

/// Of the cache entries that a memo can name.
pub const KIND: &str = "node";

pub struct Memo<'a> {
    cache: &'a Cache,
    path: PathBuf,
}

pub struct Made {
    pub keys: Vec<Hash>,
    /// The cache's file for each key.
    pub paths: Vec<PathBuf>,
    /// A change to any of these calls for a new build.
    pub watched: Vec<PathBuf>,
}

#[derive(Deserialize, Serialize)]
struct Record {
    keys: Vec<String>,
    watched: Vec<PathBuf>,
    stamp: String,
}

impl<'a> Memo<'a> {
    pub fn open(cache: &'a Cache, key: Hash) -> Result<Self> {
        Ok(Self { cache, path: cache.folder("node-memo", key, |_| Ok(()))?.join("memo.json") })
    }

    /// `inputs` stands for what the caller has already looked at.
    pub fn recall_or(&self, inputs: &[u8], make: impl FnOnce() -> Result<Made>) -> Result<Made> {
        if let Some(made) = self.recall(inputs) {
            return Ok(made);
        }
        let made = make()?;
        let keys = made.keys.iter().map(Hash::to_string).collect();
        let record = Record { keys, watched: made.watched.clone(), stamp: stamp(inputs, &made.watched) };
        if let Ok(text) = serde_json::to_vec(&record) {
            // Only time is lost without it.
            let _ = atomic::write(&self.path, &text);
        }
        Ok(made)
    }

    fn recall(&self, inputs: &[u8]) -> Option<Made> {
        let record: Record = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        (record.stamp == stamp(inputs, &record.watched)).then_some(())?;
        let keys = record.keys.iter().map(|key| key.parse().ok()).collect::<Option<Vec<Hash>>>()?;
        let paths = keys.iter().map(|&key| self.cache.find_file(KIND, key)).collect::<Option<_>>()?;
        Some(Made { keys, paths, watched: record.watched })
    }
}

fn stamp(inputs: &[u8], watched: &[PathBuf]) -> String {
    cache::key([cache::fingerprint_all(watched).as_bytes(), inputs]).to_string()
}
