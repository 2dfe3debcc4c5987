//! Runs the programs that builds need.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

/// Runs a command to its end and returns its standard output. A failure shows all that it printed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = match command.stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("building this skill needs `{program}`, which is not on the PATH")
        }
        output => output?,
    };
    if !output.status.success() {
        let printed = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        bail!("`{program}` failed ({}):\n{}", output.status, String::from_utf8_lossy(printed).trim_end());
    }
    Ok(output.stdout)
}
