//! One binary, so that the suite links once and its tests share built guests.

mod dynamodb_parity;
mod i18n_parity;
mod node_skills;
mod python_skills;
mod support;
mod utterances;
