//! The interaction model, and what it makes of the user's words.

mod intent;

pub use intent::{Confirmation, Entity, Intent, Resolution, Slot, SlotValue};
