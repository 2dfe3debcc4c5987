use super::value::{Answer, Arguments, Refusal};

#[derive(Default)]
pub struct Streams;

pub fn call(_streams: &mut Streams, function: &str, _arguments: &Arguments) -> Answer {
    Err(Refusal::unknown(function))
}
