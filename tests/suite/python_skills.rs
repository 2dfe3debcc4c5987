//! Unmodified skills, built from source.
