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
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Throttle,
    Error,
    Hang,
}

/// The current turn's faults, each with the number of calls that it has matched.
#[derive(Debug, Default)]
pub struct Faults(Vec<(Fault, u32)>);

impl Faults {
    pub fn new(faults: impl IntoIterator<Item = Fault>) -> Self {
        Self(faults.into_iter().map(|fault| (fault, 0)).collect())
    }

    /// The positions of the faults whose call never came.
    pub fn unused(&self) -> impl Iterator<Item = usize> {
        let unused = |(fault, seen): &(Fault, u32)| *seen < fault.nth.unwrap_or(1);
        self.0.iter().enumerate().filter(move |(_, armed)| unused(armed)).map(|(position, _)| position)
    }

    pub(super) fn effect_on(&mut self, service: Service, operation: &str) -> Option<Effect> {
        let mut effect = None;
        for (fault, seen) in &mut self.0 {
            if fault.service == service && fault.operation.as_deref().is_none_or(|name| name == operation) {
                *seen += 1;
                if fault.nth.is_none_or(|nth| nth == *seen) {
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
