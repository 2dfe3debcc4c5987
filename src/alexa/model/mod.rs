//! The interaction model, and what it makes of spoken words.
