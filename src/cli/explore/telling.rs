//! What `explore` prints.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use crate::explore::case_file::Written;
use crate::explore::{End, Exploration, Finding, MAX_FINDINGS, Tally};
use crate::report::diagnostic;
use crate::report::failure::{self, Rerun};
use crate::report::text::{BAD, DOUBTFUL, GOOD, inert, shortened};

const SHOWN_GAPS: usize = 10;
const SHOWN_NAMES: usize = 12;
const LINE_CHARACTERS: usize = 300;

pub fn finding(finding: &Finding, written: Option<&Written>, rerun: &Rerun) -> String {
    let (title, kind) = (finding.title(), finding.symptom.kind.name());
    let mut text = format!("{BAD}FOUND{BAD:#} {kind}: {}\n", inert(&shortened(&title, LINE_CHARACTERS)));
    let _ = writeln!(text, "  in {} [{}]", listed(&finding.moves), listed(&finding.locales));
    let Some(Written { path, is_new, case, verdict }) = written else {
        let turns = listed(finding.plan.steps.iter().map(|step| step.action.turn.input.label()));
        return text + &format!("  no case was written, since it would not fail; the turns were {turns}\n\n");
    };
    let verb = if *is_new { "wrote" } else { "already in" };
    let _ = writeln!(text, "  {verb} {}\n{}", inert(&path.to_string_lossy()), failure::render(case, verdict, rerun));
    text
}

pub fn gaps(tally: &Tally) -> String {
    let mut text = String::new();
    for (gap, count) in tally.gaps.values().take(SHOWN_GAPS) {
        let message = shortened(&gap.message, LINE_CHARACTERS);
        let _ = writeln!(text, "{DOUBTFUL}GAP{DOUBTFUL:#} {}", inert(&message));
        let _ = writeln!(text, "   {} could go no further", counted(*count, "conversation"));
        gap.hint.iter().for_each(|hint| diagnostic::hint(&mut text, hint));
        text.push('\n');
    }
    if let Some(more @ 1..) = tally.gaps.len().checked_sub(SHOWN_GAPS) {
        let _ = writeln!(text, "and {}\n", counted(more, "more gap"));
    }
    text
}

pub fn coverage(exploration: &Exploration, time: Duration) -> String {
    let coverage = &exploration.tally.coverage;
    let mut text = String::new();
    let mut line = |label: &str, words: String| text += &format!("{label:<10}{words}\n");
    let rate = coverage.conversations as f64 / time.as_secs_f64().max(1e-6);
    let conversations = counted(coverage.conversations, "conversation");
    line("explored", format!("{conversations} in {:.2}s ({rate:.0} a second)", time.as_secs_f64()));
    line("reached", format!("{}, up to {} deep", counted(coverage.states, "state"), counted(coverage.depth, "turn")));
    let missed = Vec::from_iter(coverage.intents.iter().filter(|(_, reached)| !**reached).map(|(name, _)| name));
    let missing = if missed.is_empty() { String::new() } else { format!("; not {}", listed(&missed)) };
    line("intents", format!("{} of {}{missing}", coverage.intents.len() - missed.len(), coverage.intents.len()));
    line("locales", listed(&coverage.locales));
    line("compared", format!("{} with cold starts or a second user", counted(coverage.comparisons, "conversation")));
    let mut assumed = exploration.settings.assumed(Path::new("."));
    assumed.shift_remove("model");
    for (key, value) in assumed {
        line("assumed", inert(&format!("{key}: {value}")).into());
    }
    if !coverage.retired.is_empty() {
        line("dropped", format!("{}, after running into a limit", listed(&coverage.retired)));
    }
    let reason = match coverage.end {
        End::Exhausted => "with no new state left to try",
        End::Budget => "at the budget",
        End::Time => "at the time limit",
    };
    let left = match coverage.kinds_left {
        0 => String::new(),
        kinds => format!(", with {} of state still to try; raise `--budget`", counted(kinds, "new kind")),
    };
    line("stopped", format!("{reason}{left}"));
    text
}

pub fn summary(written: usize, tally: &Tally, folder: &Path) -> String {
    let found = tally.findings.len();
    let style = if found == 0 { GOOD } else { BAD };
    let mut text = format!("{style}{}{style:#}, {}", counted(found, "finding"), counted(tally.gaps.len(), "gap"));
    if written > 0 {
        let _ = write!(text, "; {} in {}", counted(written, "case file"), inert(&folder.to_string_lossy()));
    }
    if found >= MAX_FINDINGS {
        text += "; that is the most that one run reports";
    }
    text + "\n"
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = Vec::from_iter(names.into_iter().map(|name| name.to_string()));
    if let Some(more @ 2..) = names.len().checked_sub(SHOWN_NAMES) {
        names.splice(SHOWN_NAMES.., [format!("and {more} more")]);
    }
    inert(&names.join(", ")).into()
}
