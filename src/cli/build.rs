//! `skill-sandbox build`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::exit::{Exit, Stop};
use crate::cache::Cache;

use crate::report::text::inert;
use crate::{atomic, build};

/// Compile a Rust, JavaScript, TypeScript or Python skill to a component
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  skill-sandbox build my-skill/ -o skill.wasm\n  skill-sandbox build lambda/ --handler src/app.handler"
)]
pub struct Args {
    /// The skill's folder, its entry file, or its ASK project
    source: PathBuf,

    /// Where to write the component
    #[arg(long, short, value_name = "FILE", default_value = "skill.wasm")]
    output: PathBuf,

    /// The handler, as Lambda spells it (`src/app.handler`), or its name alone
    #[arg(long, value_name = "NAME")]
    handler: Option<String>,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    if build::Language::of_file(&args.output).is_some() {
        return Err(Stop::usage(format!("`{}` is a name for source code, not for a component", args.output.display())));
    }
    let cache = Cache::open();

    // What cannot be loaded is not worth writing.
    let (_, parts) = super::skill::load(&args.source, args.handler.as_deref(), &cache, 1)?;
    let mut joined: Box<dyn Read> = Box::new(io::empty());
    for part in parts {
        joined = Box::new(joined.chain(File::open(part)?));
    }
    let output = args.output.display().to_string();
    atomic::replace(&args.output, &mut joined)
        .map_err(|error| Stop::usage(format!("cannot write `{output}`: {error}")))?;
    writeln!(io::stderr(), "wrote {}", inert(&output))?;
    Ok(Exit::Success)
}
