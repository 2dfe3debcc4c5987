//! An engine that holds a case's declared tables, and nothing else.
//!
//! Setting up SQLite and seeding a table take longer than most cases. So a thread keeps its engine, with a copy of the
//! database as the last case got it. The next case's database is that copy, with any tables that it declares
//! differently made anew.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Once};

use dynoxide::actions::vector_lifecycle::VectorIndexLifecycle;
use dynoxide::storage::Storage;
use dynoxide::{DynoxideError, Result};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, ffi};
use serde_json::json;

use super::{Engine, Table};
use crate::mocks::aws;
use crate::mocks::clock::Clock;
use crate::mocks::dynamodb::{TableSpec, Tables};

const PAGE_SIZE: usize = 4096;

thread_local! {
    static SPARE: Cell<Option<Engine>> = const { Cell::new(None) };
}

/// The database before any request.
pub struct Beginning {
    declared: Arc<Tables>,
    database: Connection,
    tables: HashMap<String, Table>,
}

impl Engine {
    pub fn start(declared: &Arc<Tables>, clock: &Clock) -> std::result::Result<Self, String> {
        let cannot_start = |error: DynoxideError| format!("cannot start DynamoDB: {error}");
        let spare = SPARE.take().and_then(|spare| spare.rewind(clock).ok());
        let mut engine = spare.map_or_else(|| Self::empty(clock), Ok).map_err(cannot_start)?;

        let earlier = engine.beginning.declared.clone();
        let (unwanted, missing) = (only_in(&earlier, declared), only_in(declared, &earlier));
        for &(table, _) in &unwanted {
            engine.dispatch("DeleteTable", &json!({ "TableName": table }).to_string()).map_err(cannot_start)?;
            engine.tables.remove(table);
        }
        for &(table, spec) in &missing {
            engine.create(table, spec).map_err(|reason| format!("cannot set up table `{table}`: {reason}"))?;
        }
        if !unwanted.is_empty() || !missing.is_empty() {
            engine.watch_tables().map_err(cannot_start)?;
            copy(engine.storage.conn(), &mut engine.beginning.database).map_err(cannot_start)?;
            (engine.beginning.declared, engine.beginning.tables) = (declared.clone(), engine.tables.clone());
        }
        Ok(engine)
    }

    /// Leaves it for this thread's next case.
    pub fn release(self) {
        let _ = SPARE.try_with(|spare| spare.set((!self.has_failed).then_some(self)));
    }

    fn empty(clock: &Clock) -> Result<Self> {
        static CONFIGURE: Once = Once::new();
        // SQLite counts its memory under one lock, on which cases in parallel would queue.
        // SAFETY: this is the process's only way into SQLite, so nothing else is inside it yet.
        CONFIGURE.call_once(|| _ = unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0) });
        let storage = Storage::memory()?;
        storage.conn().pragma_update(None, "max_page_count", aws::STORAGE_LIMIT / PAGE_SIZE)?;
        // No DynamoDB table has a space in its name.
        storage.conn().execute_batch(r#"CREATE TABLE "write log" (table_name, item_json)"#)?;
        let beginning =
            Beginning { declared: Arc::default(), database: storage.backup_to_memory()?, tables: HashMap::new() };
        Ok(Self::at(beginning, storage, clock))
    }

    fn rewind(self, clock: &Clock) -> Result<Self> {
        let Self { mut storage, beginning, .. } = self;
        // This also makes the engine forget what it has cached about each.
        storage.list_table_names()?.iter().try_for_each(|table| storage.delete_table_metadata(table).map(drop))?;
        copy(&beginning.database, storage.conn_mut())?;
        Ok(Self::at(beginning, storage, clock))
    }

    /// `storage` must hold the beginning.
    fn at(beginning: Beginning, storage: Storage, clock: &Clock) -> Self {
        let mut tables = beginning.tables.clone();
        tables.values_mut().for_each(|table| table.created = clock.since_epoch());
        Self {
            storage: storage.with_clock(Arc::new(clock.clone())),
            vector_indexes: VectorIndexLifecycle::new(),
            clock: clock.clone(),
            tables,
            transactions: HashMap::new(),
            has_failed: false,
            beginning,
        }
    }
}

fn only_in<'a>(these: &'a Tables, those: &Tables) -> Vec<(&'a String, &'a TableSpec)> {
    these.iter().filter(|(name, spec)| !those.get(name).is_some_and(|other| other.is_same(spec))).collect()
}

fn copy(from: &Connection, to: &mut Connection) -> Result<()> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        unfinished => Err(DynoxideError::InternalServerError(format!("a copy ended as {unfinished:?}"))),
    }
}
