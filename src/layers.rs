//! A list and a map that add to an inherited one without copying it.

use std::collections::BTreeMap;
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

/// By name. Only the entries that an inner layer changes are copied.
#[derive(Debug, Default)]
pub struct LayeredMap<V> {
    own: BTreeMap<String, V>,
    outer: Option<Arc<Self>>,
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

impl<V: Clone + Default> LayeredMap<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        self.layers().find_map(|layer| layer.get(name))
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.layers().all(BTreeMap::is_empty)
    }

    /// In no order, and once for each layer that has it.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.layers().flat_map(BTreeMap::keys)
    }

    /// In order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &V)> {
        let outermost_first = Vec::from_iter(self.layers()).into_iter().rev();
        BTreeMap::from_iter(outermost_first.flatten()).into_iter()
    }

    /// An entry to change, which is added if need be. Those who share the map keep it as it was.
    pub fn entry<'a>(map: &'a mut Arc<Self>, name: &str) -> &'a mut V {
        if Arc::get_mut(map).is_none() {
            *map = Arc::new(Self { own: BTreeMap::new(), outer: Some(map.clone()) });
        }
        let Self { own, outer } = Arc::get_mut(map).expect("it is not shared, or was just made");
        let inherited = || outer.as_ref().and_then(|outer| outer.get(name)).cloned().unwrap_or_default();
        own.entry(name.to_owned()).or_insert_with(inherited)
    }

    fn layers(&self) -> impl Iterator<Item = &BTreeMap<String, V>> {
        iter::successors(Some(self), |layer| layer.outer.as_deref()).map(|layer| &layer.own)
    }
}

impl<V> FromIterator<(String, V)> for LayeredMap<V> {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(entries: I) -> Self {
        Self { own: entries.into_iter().collect(), outer: None }
    }
}
