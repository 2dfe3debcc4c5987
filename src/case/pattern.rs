//! A regular expression that is kept as its text, and compiled when it is needed.
//!
//! Compiled, a line such as `\w{1,20}` takes megabytes, so only the latest ones stay in that form.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use fancy_regex::{Regex, RegexBuilder};

const SMALL_BYTES: usize = 64 << 10;
/// What a pattern counts for that needs more than [`SMALL_BYTES`]. A smaller one counts for one.
const LARGE_WEIGHT: usize = 32;
const MAX_WEIGHT: usize = 1024;

/// It is known to compile.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<str>);

#[derive(Default)]
struct Compiled {
    regexes: HashMap<Arc<str>, Arc<Regex>>,
    /// The oldest first, each with its weight.
    order: VecDeque<(Arc<str>, usize)>,
    weight: usize,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, String> {
        let pattern = Self(text.into());
        pattern.compiled()?;
        Ok(pattern)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn compiled(&self) -> Result<Arc<Regex>, String> {
        if let Some(regex) = compiled().regexes.get(&self.0) {
            return Ok(regex.clone());
        }
        let (regex, weight) = match RegexBuilder::new(&self.0).delegate_size_limit(SMALL_BYTES).build() {
            Ok(small) => (small, 1),
            Err(_) => {
                (Regex::new(&self.0).map_err(|error| format!("this is not a valid regex: {error}"))?, LARGE_WEIGHT)
            }
        };
        let regex = Arc::new(regex);
        compiled().keep(self.0.clone(), regex.clone(), weight);
        Ok(regex)
    }
}

impl Compiled {
    fn keep(&mut self, text: Arc<str>, regex: Arc<Regex>, weight: usize) {
        // Another thread may have compiled it meanwhile.
        if self.regexes.insert(text.clone(), regex).is_none() {
            self.order.push_back((text, weight));
            self.weight += weight;
        }
        while self.weight > MAX_WEIGHT
            && let Some((oldest, weight)) = self.order.pop_front()
        {
            self.regexes.remove(&oldest);
            self.weight -= weight;
        }
    }
}

fn compiled() -> MutexGuard<'static, Compiled> {
    static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner)
}
