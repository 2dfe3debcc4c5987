//! A list that adds to an inherited one without copying it.

use std::iter;
use std::sync::Arc;

/// Cheap to clone and to add to, however long it is.
#[derive(Debug)]
pub struct Layers<T>(Option<Arc<Layer<T>>>);

#[derive(Debug)]
struct Layer<T> {
    own: Vec<T>,
    outer: Layers<T>,
}

impl<T> Layers<T> {
    /// Puts these before all that is there.
    pub fn add(&mut self, own: Vec<T>) {
        if !own.is_empty() {
            self.0 = Some(Arc::new(Layer { own, outer: self.clone() }));
        }
    }

    /// The innermost layer comes first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        iter::successors(self.0.as_deref(), |layer| layer.outer.0.as_deref()).flat_map(|layer| &layer.own)
    }
}

impl<T> FromIterator<T> for Layers<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut layers = Self::default();
        layers.add(items.into_iter().collect());
        layers
    }
}

impl<T> Clone for Layers<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Default for Layers<T> {
    fn default() -> Self {
        Self(None)
    }
}
