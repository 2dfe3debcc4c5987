//! The search: what to play next, and what to make of it.
//!
//! Work goes out in batches of a fixed size and comes back in order, so the number of threads changes nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use super::globals;
use super::moves::{Move, Repertoire, WAIT};
use super::novelty::{Atlas, Rank};
use super::settings::Settings;
use super::stage::{Plan, Stage};
use super::state::{State, hash};
use super::symptom::{Gap, Kind};
use super::tally::Tally;
use super::visit::{Task, Visit};
use super::{End, Error, Options, Progress};
use crate::case::Given;
use crate::host::HostError;
use crate::locale::Locale;
use crate::{run, secrets};

const BATCH: usize = 256;
/// A smaller batch would leave threads idle, so it is filled up with work of a later rank.
const SMALL_BATCH: usize = 32;
/// The code is the same in every locale, so those after the first are there for their wordings.
const OTHER_LOCALE: Rank = 8;
/// How often the less usual values of an intent's slots are tried, each time from another state.
const RARE_ROUNDS: usize = 3;
const RARE_VALUES_PER_RANK: usize = 100;
/// How many more seeds a new wording earns: at first, and once the reply is known to be random.
const RESEEDS: [usize; 2] = [4, 12];
const WORDINGS_PER_RANK: usize = 8;
/// A limit may take seconds to reach, so it costs this share of the budget.
const LIMIT_SHARE: usize = 10;

pub struct Search<'a> {
    options: &'a Options,
    locales: BTreeMap<Locale, Territory>,
    /// By rank, then depth, then age.
    queue: BTreeMap<(Rank, usize, usize), Job>,
    queued: usize,
    /// Taken from the queue, and not yet done.
    pending: VecDeque<Task>,
    /// Moves that ran into a limit, and are not made again.
    retired: BTreeSet<String>,
    spent: usize,
    seeds_used: u64,
    pub tally: Tally,
}

struct Territory {
    repertoire: Repertoire,
    atlas: Atlas,
    /// Conversations that showed a new wording, for a second user to have.
    known: Vec<Plan>,
    /// The conversations after which each intent's less usual values have been tried.
    rare_starts: HashMap<String, BTreeSet<u64>>,
}

enum Job {
    Expand(Plan, State),
    Try(Plan, Vec<Arc<Move>>),
    Reseed(Plan, usize),
    Disturb(Plan, usize),
}

/// Why a batch was broken off.
enum Pause {
    NewSettings(Arc<Given>),
    Retired,
    End(End),
    Failed(Error),
}

impl<'a> Search<'a> {
    pub fn new(stage: &Stage, options: &'a Options) -> Self {
        let territory = |locale: Locale| Territory {
            repertoire: Repertoire::new(stage.models[&locale].as_deref()),
            atlas: Atlas::default(),
            known: Vec::new(),
            rare_starts: HashMap::new(),
        };
        let mut search = Self {
            options,
            locales: options.locales.iter().map(|&locale| (locale, territory(locale))).collect(),
            queue: BTreeMap::new(),
            queued: 0,
            pending: VecDeque::new(),
            retired: BTreeSet::new(),
            spent: 0,
            seeds_used: 0,
            tally: Tally::default(),
        };
        for &locale in &options.locales {
            let start = Plan { locale, seed: stage.given.mocks.seed, steps: Vec::new() };
            search.enqueue(0, Job::Expand(start, State::default()));
        }
        let names = search.locales.values().flat_map(|territory| territory.repertoire.intent_names());
        search.tally.coverage.intents = names.map(|name| (name.to_owned(), false)).collect();
        search
    }

    pub fn run(&mut self, stage: &mut Stage, settings: &mut Settings, progress: Progress) -> Result<(), Error> {
        let deadline = self.options.time.and_then(|time| Instant::now().checked_add(time));
        let declared = settings.original.clone();
        let end = loop {
            self.refill();
            if self.pending.is_empty() {
                break End::Exhausted;
            }
            let batch = Vec::from_iter(self.pending.iter().take(BATCH).cloned());
            let work = |task: &Task| task.visit(stage, &declared);
            let flow = run::in_order(&batch, self.options.schedule, work, |task, visit| match visit {
                Ok(visit) => {
                    self.take_in(task, visit, settings)?;
                    progress(self.spent, self.tally.findings.len());
                    let is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
                    if is_late { ControlFlow::Break(Pause::End(End::Time)) } else { ControlFlow::Continue(()) }
                }
                Err(error) => ControlFlow::Break(Pause::Failed(HostError(error.0.clone()).into())),
            });
            match flow.break_value() {
                Some(Pause::NewSettings(given)) => {
                    (stage.given, stage.lenience.assumed_stores) = (given, settings.assumed_stores());
                }
                Some(Pause::Failed(error)) => return Err(error),
                Some(Pause::End(end)) => break end,
                Some(Pause::Retired) | None if self.spent >= self.options.budget => break End::Budget,
                Some(Pause::Retired) | None => {}
            }
        };
        let coverage = &mut self.tally.coverage;
        coverage.end = end;
        coverage.states = self.locales.values().map(|territory| territory.atlas.state_count()).sum();
        let newest = self.queue.iter().take_while(|((rank, ..), _)| *rank == 0);
        coverage.kinds_left = newest.filter(|(_, job)| matches!(job, Job::Expand(..))).count();
        Ok(())
    }

    fn enqueue(&mut self, rank: Rank, job: Job) {
        let (Job::Expand(plan, _) | Job::Try(plan, _) | Job::Reseed(plan, _) | Job::Disturb(plan, _)) = &job;
        let is_first = self.options.locales.first() == Some(&plan.locale);
        let is_for_wordings = rank == 0 && matches!(job, Job::Expand(..));
        let rank = if is_first || is_for_wordings { rank } else { 2 * rank + OTHER_LOCALE };
        self.queued += 1;
        self.queue.insert((rank, plan.steps.len(), self.queued), job);
    }

    /// Takes jobs of one rank only, since what they find may be newer than the rest.
    fn refill(&mut self) {
        let mut rank = None;
        loop {
            let Some(entry) = self.queue.first_entry().filter(|_| self.pending.len() < BATCH) else { return };
            if *rank.get_or_insert(entry.key().0) != entry.key().0 && self.pending.len() >= SMALL_BATCH {
                return;
            }
            let job = entry.remove();
            let tasks = self.tasks_of(job);
            self.pending.extend(tasks.into_iter().filter(|task| task.avoids(&self.retired)));
        }
    }

    fn tasks_of(&mut self, job: Job) -> Vec<Task> {
        let extended =
            |plan: &Plan, moves: Vec<_>| moves.into_iter().map(|next| Task::Extend(plan.then(next))).collect();
        match job {
            Job::Expand(plan, state) => extended(&plan, self.locales[&plan.locale].repertoire.moves_from(&state)),
            Job::Try(plan, moves) => extended(&plan, moves),
            Job::Reseed(plan, count) => {
                let first = self.seeds_used + 1;
                self.seeds_used += count as u64;
                (first..=self.seeds_used).map(|offset| Task::Reseed(plan.reseeded(offset))).collect()
            }
            Job::Disturb(plan, _) if self.tally.has_global_read_by(plan.name()) => Vec::new(),
            Job::Disturb(plan, last_session) => {
                let Territory { known, repertoire, .. } = &self.locales[&plan.locale];
                let stranger = known.get(hash((plan.seed, self.queue.len())) as usize % known.len().max(1));
                let plans = globals::disturbances(&plan, last_session, stranger.unwrap_or(&plan), repertoire);
                plans.into_iter().map(Task::Disturb).collect()
            }
        }
    }

    fn take_in(&mut self, task: &Task, visit: &Visit, settings: &mut Settings) -> ControlFlow<Pause> {
        if self.spent >= self.options.budget {
            return ControlFlow::Break(Pause::End(End::Budget));
        }
        // With new settings the task stays pending, and is done again.
        let learned = (!visit.clues.is_empty()).then(|| settings.learn(&visit.clues)).flatten();
        let translated = || visit.gaps.iter().any(Gap::lacks_translations).then(|| settings.find_translations())?;
        if let Some(given) = learned.or_else(translated) {
            return ControlFlow::Break(Pause::NewSettings(given));
        }
        self.pending.pop_front();
        visit.credentials.iter().for_each(|credential| secrets::learn(credential));
        self.spent += visit.conversations;
        self.tally.count(task, visit);
        if let Some(state) = &visit.state {
            self.follow(task, visit, state);
        }
        let Some((plan, _)) = visit.symptoms.iter().find(|(_, symptom)| symptom.kind == Kind::Limit) else {
            return ControlFlow::Continue(());
        };
        self.spent += self.options.budget / LIMIT_SHARE;
        self.retired.insert(plan.name().into());
        self.pending.retain(|task| task.avoids(&self.retired));
        self.tally.coverage.retired.push(plan.name().into());
        ControlFlow::Break(Pause::Retired)
    }

    fn follow(&mut self, task: &Task, visit: &Visit, state: &State) {
        let (plan, is_reseeded) = (task.plan(), matches!(task, Task::Reseed(_)));
        let Some(territory) = self.locales.get_mut(&plan.locale) else { return };
        let Some((last, earlier)) = plan.steps.split_last() else { return };
        let news = territory.atlas.note(plan.name(), state);
        let onward = news.state.filter(|_| plan.steps.len() < self.options.depth);
        let mut jobs = Vec::from_iter(onward.map(|rank| (rank, Job::Expand(plan.clone(), state.clone()))));
        if plan.name() != WAIT {
            jobs.extend(news.reply.map(|rank| (rank, Job::Disturb(plan.clone(), visit.last_session))));
            let reseed = || Job::Reseed(plan.clone(), RESEEDS[usize::from(is_reseeded)]);
            jobs.extend(news.wording.map(|earlier| (1 + earlier / WORDINGS_PER_RANK, reseed())));
        }
        if plan.name() != WAIT && news.wording.is_some() && !is_reseeded {
            territory.known.push(plan.clone());
            if visit.symptoms.iter().all(|(_, symptom)| symptom.kind == Kind::Warning) {
                self.tally.samples.push((plan.clone(), state.shape));
            }
            let starts = territory.rare_starts.entry(plan.name().into()).or_default();
            let rare = territory.repertoire.rare_moves(plan.name());
            let is_usual = !rare.iter().any(|rare| Arc::ptr_eq(rare, &last.action));
            let start = hash(Vec::from_iter(earlier.iter().map(|step| &step.action.name)));
            if starts.len() < RARE_ROUNDS && is_usual && starts.insert(start) {
                let rank = starts.len() * (1 + rare.len() / RARE_VALUES_PER_RANK);
                jobs.push((rank, Job::Try(plan.with_steps(earlier.to_vec()), rare.to_vec())));
            }
        }
        jobs.into_iter().for_each(|(rank, job)| self.enqueue(rank, job));
    }
}
