//! One binary, so that the suite links once and its tests share built guests.

mod botium;
mod declarative_formats;
mod devices;
mod dialogs;
mod dynamodb_parity;
mod explore;
mod i18n_parity;
mod init;
mod mocha;
mod node_skills;
mod python_skills;
mod rules;
mod serve;
mod simulate;
mod support;
mod test_options;
mod utterances;
