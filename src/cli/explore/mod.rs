//! `skill-sandbox explore`.

mod survey;
mod telling;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use self::survey::Survey;
pub use self::telling::{counted, gaps, listed};
use super::exit::{Exit, Stop};
use super::skill::SkillArgs;
use super::test;
use crate::case::relocate::relative;
use crate::case::units;
use crate::explore::{self, Options};
use crate::locale::Locale;
use crate::report::failure::Rerun;

pub const DEFAULT_DEPTH: u16 = 30;
const DEFAULT_FOLDER: &str = "explored";
const MAX_BUDGET: i64 = 10_000_000;

/// Search a skill's conversations for faults, and write each as a case file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skill-sandbox explore my-skill/
  skill-sandbox explore skill.wasm --model models/ --out cases/found
  skill-sandbox explore my-skill/ --budget 100000 --seed 7 --time 5m")]
pub struct Args {
    #[command(flatten)]
    skill: SkillArgs,

    /// Where the case files go [default: `explored`, beside skill-sandbox.yaml or else here]
    #[arg(long, short, value_name = "DIR", help_heading = "Search")]
    out: Option<PathBuf>,

    /// How many conversations to have [default: a few seconds' worth, by the skill's language]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_BUDGET), help_heading = "Search")]
    budget: Option<u32>,

    /// The most turns in one conversation
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH, value_parser = clap::value_parser!(u16).range(1..=200), help_heading = "Search")]
    depth: u16,

    /// Also stop searching after this long, such as `30s`; what is found then depends on the machine
    #[arg(long, value_name = "DURATION", value_parser = units::duration, help_heading = "Search")]
    time: Option<Duration>,

    /// Only these locales [default: each that has a model]
    #[arg(long, value_delimiter = ',', help_heading = "Search")]
    locale: Vec<Locale>,

    /// A sentence or a logged error that contains this is meant; repeat it for several
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = "Search")]
    allow: Vec<String>,

    /// How many conversations run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=test::MAX_JOBS.into()), help_heading = "Search")]
    jobs: Option<u16>,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let survey = Survey::new(&args.skill)?;
    if survey.settings.original.models.is_none() {
        return Err(Stop::usage("found no interaction model\nhint: name it with `--model`, or in `given.model`"));
    }
    let options = Options {
        locales: survey.locales(&args.locale)?,
        budget: args.budget.map_or_else(|| survey.default_budget(), |budget| budget as usize),
        depth: args.depth.into(),
        time: args.time,
        allowed: args.allow.clone(),
        schedule: test::schedule(args.jobs),
    };
    let here = Path::new(".");
    let beside_settings =
        survey.settings_file.as_ref().map(|file| relative(&file.with_file_name(DEFAULT_FOLDER), here).into());
    let folder = args.out.clone().or(beside_settings).unwrap_or(DEFAULT_FOLDER.into());
    if folder.is_file() {
        return Err(Stop::usage(format!("`{}` is a file\nhint: `--out` names a folder", folder.display())));
    }
    let skill = args.skill.load(options.schedule.jobs.get())?;
    let started = Instant::now();
    let mut exploration = survey.explore(&skill, &options)?;
    let searched = started.elapsed();
    exploration.shrink()?;

    // A written case carries its settings, and needs only to find the handler.
    let flags = args.skill.handler.iter().flat_map(|handler| ["--handler".into(), handler.clone()]).collect();
    let rerun = Rerun { flags, ..args.skill.rerun() };
    let tell = |text: String| anstream::stdout().write_all(text.as_bytes());
    let mut found = 0;
    for finding in &exploration.tally.findings {
        let written = exploration.write_finding(finding, &folder)?;
        found += usize::from(written.is_some());
        tell(telling::finding(finding, written.as_ref(), &rerun))?;
    }
    tell(gaps(&exploration.tally))?;
    tell(telling::coverage(&exploration, searched))?;
    if exploration.tally.coverage.answered == 0 {
        return Err(Stop::usage("nothing could be explored: the skill did not get through a single turn"));
    }
    tell(telling::summary(found, &exploration.tally, &folder))?;
    Ok(if exploration.tally.findings.is_empty() { Exit::Success } else { Exit::Failed })
}

impl From<explore::Error> for Stop {
    fn from(error: explore::Error) -> Self {
        match error {
            explore::Error::Mistakes(mistakes) => mistakes.into(),
            explore::Error::Host(error) => error.into(),
            explore::Error::Io(error) => error.into(),
        }
    }
}
