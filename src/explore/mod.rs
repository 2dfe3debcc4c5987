//! Searches a skill's conversations for faults, and for what a project's first cases need. Nothing here prints.

mod apologies;
pub mod case_file;
mod clues;
pub mod first_cases;
mod globals;
mod logs;
mod moves;
mod novelty;
mod search;
pub mod settings;
mod shrink;
mod speech;
mod stage;
mod state;
mod symptom;
mod tally;
mod variables;
mod visit;

use std::ops::ControlFlow;
use std::time::Duration;
use std::{io, mem};

use self::search::Search;
use self::settings::Settings;
use self::stage::Stage;
use self::symptom::Lenience;
pub use self::symptom::{Gap, Kind};
pub use self::tally::{Coverage, Finding, MAX_FINDINGS, Tally};
use crate::host::{HostError, Skill};
use crate::locale::Locale;
use crate::run::{self, Schedule};
use crate::source::{Mistake, Source};

pub struct Options {
    /// The first gets the largest share of the budget.
    pub locales: Vec<Locale>,
    /// In conversations.
    pub budget: usize,
    /// The most turns in one conversation.
    pub depth: usize,
    /// The only option under which two runs can differ.
    pub time: Option<Duration>,
    /// Sentences and log lines with one of these in them are meant.
    pub allowed: Vec<String>,
    pub schedule: Schedule,
}

/// Told how much of the budget is spent, and how many causes have been found.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct Exploration<'a> {
    /// Its findings are as they were met, until [`Exploration::shrink`].
    pub tally: Tally,
    pub settings: Settings,
    stage: Stage<'a>,
    schedule: Schedule,
}

/// Why the search ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Exhausted,
    Budget,
    Time,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the settings cannot be read")]
    Mistakes(Vec<Mistake>),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn explore<'a>(
    skill: &'a Skill,
    mut settings: Settings,
    options: &Options,
    progress: Progress,
) -> Result<Exploration<'a>, Error> {
    let place = Source::new("--locale", String::new()).place(0..0);
    let models = options.locales.iter().map(|&locale| Ok((locale, settings.original.model(locale, &place)?)));
    let mut stage = Stage {
        skill,
        models: models.collect::<Result<_, Mistake>>().map_err(|mistake| vec![mistake])?,
        given: settings.load()?,
        lenience: Lenience {
            allowed: options.allowed.clone(),
            unset_variables: settings.unset_variables.clone(),
            ..Lenience::default()
        },
    };
    let mut search = Search::new(&stage, options);
    search.run(&mut stage, &mut settings, progress)?;
    Ok(Exploration { tally: search.tally, settings, stage, schedule: options.schedule })
}

impl Exploration<'_> {
    /// Cuts each finding down, joins those that then turn out to have one cause, and puts the worst first.
    pub fn shrink(&mut self) -> Result<(), Error> {
        let findings = mem::take(&mut self.tally.findings);
        let work = |found: &Finding| shrink::shrink(&self.stage, found.plan.clone(), found.symptom.clone());
        let flow = run::in_order(&findings, self.schedule, work, |found, shrunk| match shrunk {
            Ok((plan, symptom)) => {
                let mut symptom = symptom.clone();
                // What is left before the last turn is what wrote the global, and many intents may read that one.
                if matches!(symptom.kind, Kind::ColdStart | Kind::OtherUser) {
                    let writer = plan.steps.iter().rev().skip(1).map(|step| format!("after {}", step.action.name));
                    symptom.sites.extend(writer.take(1));
                }
                self.tally.add(Finding { plan: plan.clone(), symptom, ..found.clone() });
                ControlFlow::Continue(())
            }
            Err(error) => ControlFlow::Break(HostError(error.0.clone())),
        });
        self.tally.findings.sort_by_key(|finding| finding.symptom.kind);
        flow.break_value().map_or(Ok(()), |error| Err(error.into()))
    }
}

impl From<Vec<Mistake>> for Error {
    fn from(mistakes: Vec<Mistake>) -> Self {
        Self::Mistakes(mistakes)
    }
}
