//! Finds the invocation name in an utterance, and the request around it.

use super::phrases::{PhraseSet, Phrases};
use super::text::{self, Span, Text};

/// How long a name may be when the model does not give it.
const MAX_WORDS_IN_UNKNOWN_NAME: usize = 4;

/// The ways in which an utterance may address the skill.
#[derive(Default)]
pub struct Invocation {
    /// `open NAME`
    pub launches: bool,
    /// `NAME`
    pub is_only_the_name: bool,
    /// Where the request of `ask NAME to REQUEST` or `REQUEST from NAME` may lie.
    pub requests: Vec<Span>,
    /// Whether it begins like a launch, whatever name follows.
    pub has_launch_word: bool,
}

impl Invocation {
    /// Without a `name`, any few words after a launch word count as one.
    pub fn find(text: &Text, said: Span, name: Option<&str>, phrases: &Phrases) -> Self {
        let then = |starts: &[usize], set: &PhraseSet| -> Vec<usize> {
            starts.iter().flat_map(|&start| set.ends(text, start..said.end)).collect()
        };
        let maybe = |starts: &[usize], set: &PhraseSet| [then(starts, set), starts.to_vec()].concat();

        let beginnings = maybe(&[said.start], &phrases.lead_ins);
        let after_verb = maybe(&then(&beginnings, &phrases.verbs), &phrases.articles);
        let names: Vec<Span> = match name.map(text::key) {
            Some(name) => said.clone().filter_map(|start| name_at(text, start..said.end, &name)).collect(),
            None => after_verb
                .iter()
                .flat_map(|&start| (start + 1..=said.end).take(MAX_WORDS_IN_UNKNOWN_NAME).map(move |end| start..end))
                .collect(),
        };

        let mut found = Self { has_launch_word: !after_verb.is_empty(), ..Self::default() };
        for name in names {
            let (follows_verb, comes_first) = (after_verb.contains(&name.start), beginnings.contains(&name.start));
            let after_name = maybe(&[name.end], &phrases.name_suffixes);
            let is_last = after_name.contains(&said.end);
            let after_closing_verb = then(&after_name, &phrases.closing_verbs);
            found.is_only_the_name |= comes_first && is_last;
            found.launches |= follows_verb && is_last;
            found.launches |= (follows_verb || comes_first) && after_closing_verb.contains(&said.end);

            let mut starts = Vec::new();
            if follows_verb {
                starts = maybe(&after_name, &phrases.connectors);
            } else if comes_first {
                starts =
                    [maybe(&after_closing_verb, &phrases.connectors), then(&after_name, &phrases.particles)].concat();
            }
            found.requests.extend(starts.into_iter().map(|start| start..said.end));
            if is_last {
                let reaches_name =
                    |&end: &usize| maybe(&then(&[end], &phrases.prepositions), &phrases.articles).contains(&name.start);
                for end in (said.start..name.start).filter(reaches_name) {
                    found.requests.extend(beginnings.iter().map(|&start| start..end));
                }
            }
        }
        found.requests.retain(|request| !request.is_empty());
        found
    }
}

fn name_at(text: &Text, within: Span, name: &str) -> Option<Span> {
    let end = (within.start + 1..=within.end).find(|&end| text.key(within.start..end).len() >= name.len())?;
    (text.key(within.start..end) == name).then_some(within.start..end)
}
