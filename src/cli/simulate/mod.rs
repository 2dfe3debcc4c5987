//! `skill-sandbox simulate`.

use super::exit::{Exit, Stop};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Exit, Stop> {
    Err(Stop::usage("`simulate` is not built yet"))
}
