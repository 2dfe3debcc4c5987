//! declarative_formats
