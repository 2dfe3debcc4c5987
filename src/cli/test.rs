//! `skill-sandbox test`.

use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use super::exit::{Exit, Stop};
use super::selection::SelectionArgs;
use super::skill::SkillArgs;
use crate::build;
use crate::case::{Case, suite};
use crate::host::Skill;
use crate::report::{JsonReport, JunitReport, Reporter, Terminal};
use crate::run::{self, Event, Schedule, Summary};
use crate::source::Mistake;

pub const MAX_JOBS: u16 = 256;

/// Run case files and folders against a skill
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  skill-sandbox test skill.wasm cases/
  skill-sandbox test my-skill/ cases/quiz.yaml --filter 'right answer' --locale de-DE
  skill-sandbox test skill.wasm cases/ --partition hash:1/4 --junit report.xml")]
pub struct Args {
    #[command(flatten)]
    skill: SkillArgs,

    #[command(flatten)]
    selection: SelectionArgs,

    /// How many cases run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS.into()), help_heading = "Running")]
    jobs: Option<u16>,

    /// Stop at the first case, in file order, that fails
    #[arg(long, help_heading = "Running")]
    fail_fast: bool,

    /// Write a JUnit report
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,

    /// Write every case's verdict and transcript as JSON
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let started = Instant::now();
    let schedule = schedule(args.jobs);
    // A component loads while the cases are read. Source waits, since a build is slow and talks on the terminal.
    let loading = (args.skill.endpoint().is_none() && build::is_component(&args.skill.skill)).then(|| {
        let skill = args.skill.clone();
        thread::spawn(move || skill.load(schedule.jobs.get()))
    });
    let suite = suite::load(&args.selection.cases, &args.skill.library()?)?;
    let cases = args.selection.select(&suite)?;
    if args.skill.endpoint().is_some() {
        refuse_mocks(&cases)?;
    }
    let mut reporters = reporters(args)?;
    let skill = match loading {
        Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
        None => args.skill.load(schedule.jobs.get())?,
    };
    let mut report = |event: Event| reporters.iter_mut().try_for_each(|reporter| reporter.report(&event));
    let mut summary = run_cases(args, &skill, &cases, schedule, &mut report)?;
    (summary.files_passed_over, summary.time) = (suite.passed_over.len(), started.elapsed());
    report(Event::Ended(&summary))?;
    // Freeing a large suite piece by piece would only delay the exit.
    drop(cases);
    std::mem::forget((suite, skill));
    match summary {
        Summary { failed: 1.., .. } => Ok(Exit::Failed),
        Summary { passed: 0, .. } if !args.selection.is_partitioned() => {
            Err(Stop::Because(Exit::NothingSelected, "every selected case is skipped".into()))
        }
        _ => Ok(Exit::Success),
    }
}

pub fn schedule(jobs: Option<u16>) -> Schedule {
    let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get).min(MAX_JOBS.into());
    Schedule { jobs: NonZeroUsize::new(jobs.map_or_else(cores, usize::from)).unwrap_or(NonZeroUsize::MIN) }
}

/// The terminal comes last, so that its summary is only printed once the files are written.
fn reporters(args: &Args) -> io::Result<Vec<Box<dyn Reporter>>> {
    let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
    if let Some(path) = &args.junit {
        reporters.push(Box::new(JunitReport::create(path, args.skill.rerun())?));
    }
    if let Some(path) = &args.json {
        reporters.push(Box::new(JsonReport::create(path)?));
    }
    reporters.push(Box::new(Terminal::new(args.skill.rerun())));
    Ok(reporters)
}

fn refuse_mocks(cases: &[&Case]) -> Result<(), Vec<Mistake>> {
    let places = cases.iter().filter(|case| case.skip.is_none()).filter_map(|case| case.needs_mock());
    let hint = "test the skill's source or component instead, or leave this case out with `--skip`";
    let mistakes = Vec::from_iter(
        places.map(|place| Mistake::at(place, "this needs a mock, and an endpoint is outside the sandbox").hint(hint)),
    );
    if mistakes.is_empty() { Ok(()) } else { Err(suite::in_order(mistakes)) }
}

fn run_cases(
    args: &Args,
    skill: &Skill,
    cases: &[&Case],
    schedule: Schedule,
    report: &mut (impl FnMut(Event) -> io::Result<()> + Send),
) -> Result<Summary, Stop> {
    report(Event::Started { cases: cases.len() })?;
    let mut summary = Summary::default();
    let groups = Vec::from_iter(cases.chunk_by(|one, next| one.shares_with(next)));
    let work = |group: &&[&Case]| run::run_group(skill, group);
    let flow = run::in_order(&groups, schedule, work, |group, results| {
        let results = match results {
            Ok(results) => results,
            Err(error) => return ControlFlow::Break(Err(Stop::Because(Exit::NoSkill, error.to_string()))),
        };
        group.iter().zip(results).try_for_each(|(case, result)| {
            let event = match result {
                Some((verdict, time)) => {
                    summary.count(verdict);
                    Event::Finished { case, verdict, time: *time }
                }
                None => {
                    summary.skipped += 1;
                    Event::Skipped { case, reason: case.skip.as_deref().unwrap_or_default() }
                }
            };
            match report(event) {
                Err(error) => ControlFlow::Break(Err(error.into())),
                Ok(()) if args.fail_fast && summary.failed > 0 => ControlFlow::Break(Ok(())),
                Ok(()) => ControlFlow::Continue(()),
            }
        })
    });
    flow.break_value().transpose()?;
    summary.not_run = cases.len() - summary.passed - summary.failed - summary.skipped;
    Ok(summary)
}
