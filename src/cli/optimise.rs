//! Cranelift's code for a component, made by a process of its own so that no run waits for it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::exit::{Exit, Stop};
use crate::cache::Cache;
use crate::host;

#[derive(clap::Args)]
pub struct Args {
    component: PathBuf,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    #[cfg(unix)]
    // SAFETY: it takes no pointer, and changes only this process's priority.
    unsafe {
        libc::nice(19);
    }
    host::optimise(&args.component, &Cache::open())?;
    Ok(Exit::Success)
}

/// If it cannot start, later runs are a little slower and otherwise the same.
pub fn start_in_background(component: &Path) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(["optimise", "--"]).arg(component).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Ok(mut child) = command.spawn() {
        std::thread::spawn(move || child.wait());
    }
}
