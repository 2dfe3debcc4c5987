//! Cuts a conversation down to what its symptom needs.

use super::globals::Comparison;
use super::stage::{Plan, Stage};
use super::symptom::{Kind, Symptom};
use crate::host::HostError;

const MAX_ATTEMPTS: usize = 400;
/// A turn less shifts the random numbers, so a symptom that needs luck gets this many seeds.
const LUCKY_SEEDS: u64 = 24;

/// No single turn, pair of neighbouring turns or cold start can be taken from the result.
pub fn shrink(stage: &Stage, mut plan: Plan, mut symptom: Symptom) -> Result<(Plan, Symptom), HostError> {
    let mut seeds = 1;
    if !matches!(symptom.kind, Kind::Limit | Kind::ColdStart | Kind::OtherUser) {
        for offset in 1..=3 {
            seeds = seeds.max(reproduce(stage, &plan.reseeded(offset), &symptom)?.map_or(LUCKY_SEEDS, |_| 1));
        }
    }
    let mut attempts = 0;
    'smaller: loop {
        for candidate in smaller(&plan).into_iter().take(MAX_ATTEMPTS.saturating_sub(attempts)) {
            attempts += 1;
            for candidate in (0..seeds).map(|offset| candidate.reseeded(offset)) {
                if let Some(found) = reproduce(stage, &candidate, &symptom)? {
                    (plan, symptom) = (candidate, found);
                    continue 'smaller;
                }
            }
        }
        return Ok((plan, symptom));
    }
}

fn reproduce(stage: &Stage, plan: &Plan, symptom: &Symptom) -> Result<Option<Symptom>, HostError> {
    let played = stage.play(plan)?;
    let found = if matches!(symptom.kind, Kind::ColdStart | Kind::OtherUser) {
        Vec::from_iter(Comparison { stage, conversations: 0 }.divergence(plan, played)?)
    } else {
        let got_there = played.verdict.transcript.len() == plan.steps.len();
        if got_there { stage.judge(plan, &played, plan.steps.len() - 1).symptoms } else { Vec::new() }
    };
    Ok(found.into_iter().find(|found| found.has_cause_of(symptom)))
}

/// The boldest cuts first. The last turn stays, since it shows the symptom.
fn smaller(plan: &Plan) -> Vec<Plan> {
    let (steps, removable) = (&plan.steps, plan.steps.len() - 1);
    let mut lengths = Vec::from_iter(std::iter::successors(Some(removable), |length| Some(length / 2)).take(4));
    lengths.extend([2, 1]);
    lengths.retain(|length| (1..=removable).contains(length));
    lengths.sort_unstable_by(|one, other| other.cmp(one));
    lengths.dedup();
    let cuts = lengths.into_iter().flat_map(|length| (0..=removable - length).map(move |start| start..start + length));
    let mut plans = Vec::from_iter(cuts.map(|cut| plan.with_steps([&steps[..cut.start], &steps[cut.end..]].concat())));
    for position in (0..steps.len()).filter(|&position| steps[position].is_cold) {
        let mut warmer = plan.clone();
        warmer.steps[position].is_cold = false;
        plans.push(warmer);
    }
    if plan.has_other_user() {
        let mut alone = plan.clone();
        alone.steps.iter_mut().for_each(|step| step.is_other_user = false);
        plans.push(alone);
    }
    plans
}
