//! Calls that a turn makes fail on purpose.

use serde::Serialize;

use super::journal::Service;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub service: Service,
    /// `None` for any operation.
    pub operation: Option<String>,
    /// Which of the turn's matching calls fails, from 1. `None` for all of them, an SDK's retries included.
    pub nth: Option<u32>,
    /// With `nth`: each repetition of that very call fails too, so that an SDK runs out of retries.
    pub retries: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Throttle,
    Error,
    Hang,
}

/// The current turn's faults.
#[derive(Debug, Default)]
pub struct Faults(Vec<Armed>);

#[derive(Debug)]
struct Armed {
    fault: Fault,
    matched: u32,
    /// What the call that it hit asked for.
    hit: Option<blake3::Hash>,
}

impl Faults {
    pub fn new(faults: impl IntoIterator<Item = Fault>) -> Self {
        Self(faults.into_iter().map(|fault| Armed { fault, matched: 0, hit: None }).collect())
    }

    /// The positions of the faults whose call never came.
    pub fn unused(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().filter(|(_, armed)| armed.hit.is_none()).map(|(position, _)| position)
    }

    pub(super) fn effect_on(&mut self, service: Service, operation: &str, url: &str, body: &str) -> Option<Effect> {
        let mut effect = None;
        for Armed { fault, matched, hit } in &mut self.0 {
            if fault.service == service && fault.operation.as_deref().is_none_or(|name| name == operation) {
                *matched += 1;
                let this = crate::cache::key([operation, url, body]);
                if fault.nth.is_none_or(|nth| nth == *matched) || fault.retries && *hit == Some(this) {
                    *hit = Some(this);
                    effect = effect.or(Some(fault.effect));
                }
            }
        }
        effect
    }
}

impl Effect {
    pub const ALL: [Self; 3] = [Self::Throttle, Self::Error, Self::Hang];

    pub fn name(self) -> &'static str {
        match self {
            Self::Throttle => "throttle",
            Self::Error => "error",
            Self::Hang => "hang",
        }
    }
}
