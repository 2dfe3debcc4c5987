//! What a user can do next.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::state::State;
use crate::alexa::model::{DynamicEntities, Intent, IntentDefinition, Model, Slot, SlotDefinition};
use crate::alexa::request_types::LAUNCH;
use crate::alexa::{Asked, Input, PlayerEvent};
use crate::case::Turn;
use crate::source::Source;

pub const WAIT: &str = "wait";
/// Alexa answers this one herself.
pub const NAVIGATE_HOME: &str = "AMAZON.NavigateHomeIntent";
/// Every model has these, so they can be sent where there is no model to look in.
const REQUIRED_INTENTS: [&str; 3] = ["AMAZON.HelpIntent", "AMAZON.StopIntent", "AMAZON.CancelIntent"];
/// Alexa takes these for her own questions, whether or not the model has them.
const CONFIRMATIONS: [&str; 2] = ["AMAZON.YesIntent", "AMAZON.NoIntent"];
const UNLISTED: &str = "something else entirely";
/// What Alexa sends for a number that she did not catch.
const UNHEARD_NUMBER: &str = "?";
const USUAL_VALUES: usize = 3;
const MAX_VALUES: usize = 500;
const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug)]
pub struct Move {
    /// The intent, or else the kind of input.
    pub name: String,
    pub turn: Arc<Turn>,
    /// The slot values in it, which a reply may echo.
    pub values: Vec<String>,
    /// A slot, and the keys of the session attribute that fills it, as a player who knows the answer would.
    pub recall: Option<(String, Vec<String>)>,
}

/// The moves of one locale.
pub struct Repertoire {
    launch: Arc<Move>,
    silence: Arc<Move>,
    waits: [Arc<Move>; 2],
    player: Vec<Arc<Move>>,
    intents: IndexMap<String, IntentMoves>,
    /// Bare values, by the name of the slot that Alexa asks for.
    answers: IndexMap<String, Vec<Arc<Move>>>,
    confirmations: Vec<Arc<Move>>,
}

#[derive(Default)]
struct IntentMoves {
    /// Tried from every state. The first has a value in each slot.
    usual: Vec<Arc<Move>>,
    /// The rest of the listed values.
    rare: Vec<Arc<Move>>,
}

type Filling<'a> = IndexMap<&'a str, &'a str>;

impl Move {
    fn new(name: &str, input: Input, values: Vec<String>) -> Arc<Self> {
        let turn = Turn::new(Source::new("explore", String::new()).place(0..0), input);
        Arc::new(Self { name: name.into(), turn: Arc::new(turn), values, recall: None })
    }

    fn intent(intent: Intent, values: Vec<String>) -> Arc<Self> {
        Self::new(&intent.name.clone(), Input::Intent { intent: Box::new(intent), dialog_state: None }, values)
    }
}

impl Repertoire {
    pub fn new(model: Option<&Model>) -> Self {
        let plain = |name: &str, input| Move::new(name, input, Vec::new());
        let player = |event: PlayerEvent| plain(&format!("player {}", event.name()), Input::Player(event));
        let mut repertoire = Self {
            launch: plain(LAUNCH, Input::Request { kind: LAUNCH.into(), fields: None }),
            silence: plain("silence", Input::Silence),
            waits: [DAY, 40 * DAY].map(|time| plain(WAIT, Input::Wait(time))),
            player: PlayerEvent::ALL.map(player).into(),
            intents: IndexMap::new(),
            answers: IndexMap::new(),
            confirmations: CONFIRMATIONS.map(|name| Move::intent(Intent::new(name), Vec::new())).into(),
        };
        match model {
            Some(model) => repertoire.learn(model),
            None => repertoire.intents.extend(REQUIRED_INTENTS.map(|name| {
                (name.into(), IntentMoves { usual: vec![Move::intent(Intent::new(name), vec![])], rare: vec![] })
            })),
        }
        repertoire
    }

    pub fn intent_names(&self) -> impl Iterator<Item = &str> {
        self.intents.keys().map(String::as_str)
    }

    pub fn moves_from(&self, state: &State) -> Vec<Arc<Move>> {
        let mut moves = match &state.asked {
            Some(Asked::Slot(slot)) => self.answers.get(slot).cloned().unwrap_or_default(),
            Some(_) => self.confirmations.clone(),
            None => Vec::new(),
        };
        moves.extend((!state.is_open).then(|| self.launch.clone()));
        for intent in self.intents.values() {
            moves.extend(intent.usual.iter().cloned());
            moves.extend(intent.usual.first().into_iter().flat_map(|filled| recalls(filled, state)));
        }
        if state.is_open {
            moves.push(self.silence.clone());
            return moves;
        }
        moves.extend(self.waits.iter().filter(|_| state.has_stored && !state.has_waited).cloned());
        moves.extend(self.player.iter().filter(|_| state.has_played).cloned());
        moves
    }

    pub fn rare_moves(&self, intent: &str) -> &[Arc<Move>] {
        self.intents.get(intent).map_or(&[], |moves| &moves.rare)
    }

    /// The same intent with other slot values, where it has any.
    pub fn sibling(&self, of: &Arc<Move>) -> Arc<Move> {
        let usual = self.intents.get(&of.name).map_or(&[][..], |moves| &moves.usual);
        let differs = |other: &&Arc<Move>| other.values.len() == of.values.len() && other.values != of.values;
        usual.iter().find(differs).filter(|_| of.recall.is_none()).unwrap_or(of).clone()
    }

    fn learn(&mut self, model: &Model) {
        for intent in model.intents().filter(|intent| intent.name != NAVIGATE_HOME) {
            let values = Vec::from_iter(intent.slots.iter().map(|slot| values_for(model, slot)));
            let mut seen = HashSet::new();
            let mut make = |filling: Filling| {
                let made = written(intent, &filling);
                seen.insert(made.turn.input.label()).then_some(made)
            };
            let slots = || intent.slots.iter().map(|slot| slot.name.as_str()).zip(&values);
            let full: Filling = slots().filter_map(|(name, (usual, _))| Some((name, &**usual.first()?))).collect();
            let with = |name, value| Filling::from_iter(full.clone().into_iter().chain([(name, value)]));
            let mut moves = IntentMoves::default();
            moves.usual.extend(make(full.clone()));
            for (name, (usual, rare)) in slots() {
                moves.usual.extend(usual.iter().filter_map(|value| make(with(name, value))));
                moves.usual.extend(make(full.clone().into_iter().filter(|(other, _)| *other != name).collect()));
                moves.rare.extend(rare.iter().filter_map(|value| make(with(name, value))));
                let say =
                    |value: &String| Move::new(&intent.name, Input::Utterance(value.clone()), vec![value.clone()]);
                self.answers.entry(name.into()).or_insert_with(|| usual.iter().map(say).collect());
            }
            moves.usual.extend(make(Filling::new()));
            self.intents.insert(intent.name.clone(), moves);
        }
    }
}

/// The values to try everywhere, and the rest.
fn values_for(model: &Model, slot: &SlotDefinition) -> (Vec<String>, Vec<String>) {
    let none = DynamicEntities::default();
    let mut usual = Vec::from_iter(model.slot_examples(&slot.slot_type, &none).take(MAX_VALUES).map(String::from));
    let rare = usual.split_off(usual.len().min(USUAL_VALUES));
    if let Some(listed) = model.slot_type(&slot.slot_type) {
        usual.extend(listed.values.iter().find_map(|value| value.synonyms.first().cloned()));
        usual.push(UNLISTED.into());
    } else if matches!(slot.slot_type.as_str(), "AMAZON.NUMBER" | "AMAZON.FOUR_DIGIT_NUMBER") {
        usual.push(UNHEARD_NUMBER.into());
    }
    (usual, rare)
}

fn written(intent: &IntentDefinition, filling: &Filling) -> Arc<Move> {
    let slots = filling.iter().map(|(&name, &value)| (name.to_owned(), Slot::filled([value]))).collect();
    Move::intent(Intent { slots, ..Intent::new(&intent.name) }, filling.values().map(|&value| value.into()).collect())
}

fn recalls<'a>(filled: &'a Move, state: &'a State) -> impl Iterator<Item = Arc<Move>> + 'a {
    let slots = match &filled.turn.input {
        Input::Intent { intent, .. } => Some(intent.slots.keys()),
        _ => None,
    };
    slots.into_iter().flatten().flat_map(move |slot| {
        state.secrets.iter().map(move |keys| {
            let recall = Some((slot.clone(), keys.clone()));
            Arc::new(Move {
                name: filled.name.clone(),
                turn: filled.turn.clone(),
                values: filled.values.clone(),
                recall,
            })
        })
    })
}
