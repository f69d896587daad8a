//! Has the tasks' logs name the user's files, where a task knew only a link or a copy.

use job::{Event, Events, Lane};

use crate::staging::Inputs;

/// Passes on all events.
pub struct WithOriginalNames<'a> {
    pub inputs: &'a Inputs,
    pub events: &'a dyn Events,
}

impl Events for WithOriginalNames<'_> {
    fn send(&self, event: Event) {
        self.send_in(Lane::default(), event);
    }

    fn send_in(&self, lane: Lane, event: Event) {
        if let Event::TaskLog { task, line } = event
            && let Some(renamed) = self.inputs.with_original_names(&String::from_utf8_lossy(line))
        {
            self.events.send_in(lane, Event::TaskLog { task, line: renamed.as_bytes() });
        } else {
            self.events.send_in(lane, event);
        }
    }

    fn wants_keys(&self) -> bool {
        self.events.wants_keys()
    }
}
