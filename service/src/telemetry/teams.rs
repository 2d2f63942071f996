//! Which team a key's work is counted for. Callers choose labels, so their number is bounded.

use std::collections::HashSet;

use parking_lot::Mutex;

use crate::install::settings;
use crate::model::labels::Labels;

pub(super) struct Teams {
    label: String,
    limit: usize,
    known: Mutex<HashSet<String>>,
}

impl Teams {
    pub(super) fn new(settings: &settings::Metrics) -> Option<Self> {
        Some(Self {
            label: settings.team_label.as_ref()?.trim().to_ascii_lowercase(),
            limit: settings.max_teams,
            known: Mutex::default(),
        })
    }

    /// No label's value starts with an underscore.
    pub(super) fn of(&self, labels: &Labels) -> String {
        let Some(team) = labels.get(&self.label) else {
            return "_none".into();
        };
        let mut known = self.known.lock();
        if known.len() < self.limit && !known.contains(team) {
            known.insert(team.clone());
        }
        known.get(team).cloned().unwrap_or_else(|| "_other".into())
    }
}
