//! How many dynamic entities Alexa takes from a skill, and how long she keeps them.

use std::time::Duration;

use super::model::DynamicEntities;
use super::reply::{DYNAMIC_ENTITIES, Reply};
use super::round::Round;
use super::rules::{Rule, Violation};

const LIFETIME: Duration = Duration::from_mins(30);
const MAX_VALUES: usize = 100;

/// One user's. They outlive the session.
#[derive(Default)]
pub struct Entities {
    pub values: DynamicEntities,
    expiry: Duration,
}

impl Entities {
    pub fn expire(&mut self, now: Duration) {
        if now >= self.expiry {
            self.values = DynamicEntities::default();
        }
    }
}

impl Round<'_> {
    pub fn update_entities(&mut self, reply: Reply) {
        for (_, directive) in reply.directives().filter(|(kind, _)| *kind == DYNAMIC_ENTITIES) {
            let mut values = DynamicEntities::default();
            let read = values.apply(directive).map(|()| values.slot_types().iter().map(|kind| kind.values.len()).sum());
            let problem = match read {
                Ok(0..=MAX_VALUES) => {
                    let expiry = self.world.clock.elapsed().saturating_add(LIFETIME);
                    self.user.entities = Entities { values, expiry };
                    continue;
                }
                Ok(count) => format!("there are {count} dynamic entities, and the limit is {MAX_VALUES}"),
                Err(problem) => problem,
            };
            self.report(Violation::new(Rule::DynamicEntities, problem).hint("none of them is registered"));
        }
    }
}
