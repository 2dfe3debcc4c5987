//! `skill-sandbox explore`.

use super::exit::{Exit, Stop};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Exit, Stop> {
    Err(Stop::usage("`explore` is not built yet"))
}
