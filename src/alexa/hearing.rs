//! What the user's words, or an intent that a case wrote, come to.

use std::sync::Arc;

use super::model::{Expecting, Intent, Situation, Understood};
use super::request_types as kinds;
use super::round::{Fields, Round, fields};

impl Round<'_> {
    pub fn hear(&mut self, words: &str) -> Result<(), String> {
        let model = self.cue.model.ok_or("`user` needs an interaction model; name one in `given.model`")?;
        let now = self.world.clock.now().to_zoned_datetime(self.world.time_zone.clone());
        let situation = Situation {
            locale: self.cue.locale,
            now: &now,
            session_open: self.user.session.is_some(),
            played_last: self.user.player.has_stream(),
            dynamic: &Default::default(),
            expecting: Expecting::Anything,
        };
        match model.understand(words, &situation).map_err(|error| error.to_string())? {
            Understood::Launch => self.written_request(kinds::LAUNCH, Fields::new()),
            Understood::Exit => self.end_session("USER_INITIATED"),
            Understood::Intent { intent, .. } => self.send_intent(intent, None),
            Understood::Answer { .. } | Understood::Confirmation { .. } => {}
        }
        Ok(())
    }

    pub fn written_intent(&mut self, intent: &Intent, dialog_state: Option<&str>) -> Result<(), String> {
        let mut intent = intent.clone();
        let completed = self.cue.model.map(|model| model.complete(&mut intent, &Default::default()));
        if !self.world.setup.habits.written_requests_only {
            completed.transpose()?;
        }
        for (name, slot) in &mut intent.slots {
            let resolutions = slot.values.iter_mut().flat_map(|value| &mut value.resolutions);
            resolutions
                .filter(|resolution| resolution.slot_type.is_empty())
                .for_each(|resolution| resolution.slot_type.clone_from(name));
        }
        self.send_intent(intent, dialog_state);
        Ok(())
    }

    fn send_intent(&mut self, intent: Intent, dialog_state: Option<&str>) {
        let mut fields = fields([("intent", intent.to_json(&self.world.setup.skill_id))]);
        fields.extend(dialog_state.map(|state| ("dialogState".into(), state.into())));
        let intent = Arc::new(intent);
        self.outcome.understood = Some(intent.clone());
        self.outcome.delivered.push(intent);
        self.interrupt_player();
        self.converse(kinds::INTENT, &fields);
    }
}
