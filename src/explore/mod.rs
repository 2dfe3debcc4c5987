//! The search for failing conversations.
