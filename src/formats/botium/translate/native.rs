//! Native expectations for a convo in which they mean exactly what Botium's do.

use serde_json::json;

use super::super::project::Project;
use super::super::script::{Call, Sender, Step};
use super::super::vocabulary::Role;
use super::memory::Known;
use super::plan::{Following, Plan, Round};
use super::{Entries, data};
use crate::alexa::speech;
use crate::case::Given;
use crate::document::Node;
use crate::source::Span;

/// The plan has already done all that these do.
const SETTLED_HOOKS: [&str; 6] =
    ["PAUSE", "INCLUDE", "UPDATE_CUSTOM", "SET_SCRIPTING_MEMORY", "CLEAR_SCRIPTING_MEMORY", "CONVO_STEP_PARAMETERS"];
const MOST_WILDCARDS: usize = 10;

/// For each round, or `None` if the convo needs the library.
pub fn expectations(plan: &Plan, project: &Project, given: &Given) -> Option<Vec<Entries>> {
    let capabilities = &project.capabilities;
    let changes_text = ["SCRIPTING_NORMALIZE_TEXT_REMOVE_CHARACTERES", "SCRIPTING_NORMALIZE_TEXT_REMOVE_REGEXP"];
    let is_extended = |role, call: &Call| capabilities.extension(role, &call.name).is_some();
    let is_settled = |hook: &Call| SETTLED_HOOKS.contains(&hook.name.as_str()) && !is_extended(Role::Hook, hook);
    let is_plain = |step: &Step| {
        step.hooks.iter().all(is_settled)
            && !step.asserters.iter().any(|call| step.sender != Sender::Bot || is_extended(Role::Asserter, call))
    };
    let needs_library = plan.expects_no_intent
        || !capabilities.flag("SCRIPTING_NORMALIZE_TEXT")
        || changes_text.iter().any(|name| capabilities.get(name).is_some())
        || capabilities.flag("SCRIPTING_FORCE_BOT_CONSUMED")
        || capabilities
            .number("WAITFORBOTTIMEOUT")
            .is_some_and(|limit| u128::from(limit) < given.limits.time.as_millis())
        || capabilities.extensions.iter().any(|extension| extension.is_global)
        || !plan.convo.steps.iter().all(|step| is_plain(step));
    if needs_library {
        return None;
    }
    let of_round = |(position, round): (usize, &Round)| match round.following.as_slice() {
        _ if round.input.is_computed() => None,
        [] if position + 1 == plan.rounds.len() => Some(Entries::new()),
        [only] if only.step.sender == Sender::Bot => Bot { round, following: only, project }.expectations(),
        _ => None,
    };
    plan.rounds.iter().enumerate().map(of_round).collect()
}

/// The one `#bot` step of a round.
struct Bot<'a> {
    round: &'a Round<'a>,
    following: &'a Following<'a>,
    project: &'a Project,
}

impl Bot<'_> {
    fn expectations(&self) -> Option<Entries> {
        let Following { step, known, parameters } = self.following;
        let capabilities = &self.project.capabilities;
        if step.optional || step.data.is_some() || parameters.keys().any(|key| key != "matchingMode") {
            return None;
        }
        let (mut entries, mut speech, mut known) = (Entries::new(), Vec::new(), known.clone());
        if step.has_text() {
            let span = self.round.span_of(step.text_place());
            let mode = parameters.get("matchingMode").or(capabilities.get("SCRIPTING_MATCHING_MODE"))?.as_str()?;
            let text = speech::strip_tags(&step.text);
            let texts = self.project.resolve(&text).unwrap_or_else(|| vec![text]);
            let memory = capabilities.flag("SCRIPTING_ENABLE_MEMORY").then_some(&known);
            let matchers = texts.iter().map(|text| matcher(span, mode, text, memory)).collect::<Option<_>>()?;
            speech.push(negated(step.not, combined(span, "$anyOf", matchers)));
            texts.iter().for_each(|text| known.forget_in(text));
        }
        for call in &step.asserters {
            let span = self.round.span_of(&call.place);
            match (call.name.as_str(), call.args.as_slice()) {
                ("INTENT", [name]) if !call.not && entries.is_empty() => {
                    let sent = json!({ "request": { "intent": { "name": known.apply(name)? } } });
                    entries.push(("sent", Node::from_value(span, &sent)));
                }
                _ => speech.push(negated(call.not, self.text_asserter(span, call, &known)?)),
            }
        }
        let said = speech.first().map(|first| first.span).map(|span| combined(span, "$allOf", speech));
        entries.extend(
            said.map(|said| said.get("$contains").map_or(("says", said.clone()), |part| ("saysLike", part.clone()))),
        );
        Some(entries)
    }

    fn text_asserter(&self, span: Span, call: &Call, known: &Known) -> Option<Node> {
        let (name, case) = call.name.strip_suffix("_IC").map_or((call.name.as_str(), ""), |name| (name, "IgnoreCase"));
        let (name, operator) =
            name.strip_suffix("_ALL").map_or((name.trim_end_matches("_ANY"), "$anyOf"), |name| (name, "$allOf"));
        let mode = match name {
            "TEXT" | "TEXT_EQUALS" => "equals",
            "TEXT_CONTAINS" => "include",
            "TEXT_WILDCARD" => "wildcard",
            "TEXT_WILDCARDEXACT" => "wildcardExact",
            "TEXT_REGEXP" => "regexp",
            _ => return None,
        };
        let texts = call.args.iter().flat_map(|text| self.project.resolve(text).unwrap_or_else(|| vec![text.clone()]));
        let matchers = texts.map(|text| matcher(span, &format!("{mode}{case}"), &known.apply(&text)?, None));
        let matchers: Vec<Node> = matchers.collect::<Option<_>>()?;
        (!matchers.is_empty()).then(|| combined(span, operator, matchers))
    }
}

fn matcher(span: Span, mode: &str, text: &str, memory: Option<&Known>) -> Option<Node> {
    let text = speech::strip_tags(text);
    let text = memory.map_or(Some(text.clone()), |known| known.apply(&text))?;
    // Native text has its tags and its spaces read in ways of its own.
    if text.is_empty() || text.contains('<') || speech::collapse(&text) != text {
        return None;
    }
    let kind = mode.trim_end_matches("IgnoreCase").trim_end_matches("LowerCase");
    let ignores_case = kind != mode;
    let stars = if kind.starts_with("wildcard") { text.matches('*').count() } else { 0 };
    let is_whole = matches!(kind, "equals" | "wildcardExact");
    let pattern = match kind {
        "wer" => return None,
        "regexp" if is_portable(&text) => text,
        "regexp" => return None,
        _ if stars > MOST_WILDCARDS => return None,
        _ if stars > 0 => Vec::from_iter(text.split('*').map(fancy_regex::escape)).join(".*"),
        _ if ignores_case => fancy_regex::escape(&text).into_owned(),
        _ if is_whole => return Some(data(span, &text)),
        _ => return Some(Node::map(span, [("$contains", data(span, &text))])),
    };
    let (start, end) = if is_whole { ("^", "$") } else { ("", "") };
    let flags = if ignores_case { "(?i)" } else { "" };
    Some(Node::map(span, [("$regex", data(span, &format!("{flags}{start}{pattern}{end}")))]))
}

/// Whether JavaScript and `$regex` surely read it alike. Their classes, escapes and groups differ.
fn is_portable(pattern: &str) -> bool {
    !pattern.contains(['\\', '[', '{']) && !["(?", "++", "*+", "?+"].iter().any(|syntax| pattern.contains(syntax))
}

fn combined(span: Span, operator: &str, mut matchers: Vec<Node>) -> Node {
    match matchers.len() {
        1 => matchers.remove(0),
        _ => Node::map(span, [(operator, Node::list(span, matchers))]),
    }
}

fn negated(not: bool, matcher: Node) -> Node {
    if not { Node::map(matcher.span, [("$not", matcher)]) } else { matcher }
}
