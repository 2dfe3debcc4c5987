//! Everything outside the skill, fresh for each case. Nothing here knows wasmtime.

mod aws;
pub mod clock;
pub mod dynamodb;
pub mod http;
pub mod i18n;
pub mod s3;
pub mod services;
