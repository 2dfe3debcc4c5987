use super::value::{Answer, Arguments, Refusal};
use crate::host::state::State;

pub fn call(_state: &mut State, function: &str, _arguments: &Arguments) -> Answer {
    Err(Refusal::unknown(function))
}
