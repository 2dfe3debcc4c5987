//! What the tests share.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Node, running a script of this repository. An AWS SDK in it can only reach loopback.
pub fn node(script: &str) -> Command {
    assert!(repo("tests/node_modules").is_dir(), "the tests' packages are missing; `scripts/test` installs them");
    let mut command = Command::new("node");
    command.arg(repo(script)).envs([
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_REGION", "us-east-1"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:9"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);
    command
}
