//! Snapshots of a component whose libraries have been loaded.
