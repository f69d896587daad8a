//! Looks at what a job's commands write, and at what they do with a few chosen keys.
//!
//! Some bugs give the same wrong answer however a job is run, so no comparison of answers can find
//! them. The experiments find those, and tell apart bugs that change an answer in the same way.
//! They run in an extra run of the job, whose output and counters are thrown away.

mod habits;
mod stray;

use std::sync::{Arc, Mutex};

use anyhow::Result;
use job::InputFile;
use local::{HeldPair, Hooks, Role, RunStage};

pub use self::habits::Habits;
pub use self::stray::{Destination, StrayLines};
use crate::sample::Sample;

/// What the experiments have found out about one job.
#[derive(Clone, Default)]
pub struct Examination {
    pub combiner: Habits,
    pub reducer: Habits,
    /// For each command that has one, a line of its stdout that seems to belong in a log.
    pub stray_lines: Vec<(Role, Vec<u8>)>,
    /// Whether the mapper's keys hold more than a first field, or are whole lines with no tab.
    pub has_compound_keys: bool,
}

impl Examination {
    fn note_stray(&mut self, role: Role, line: Option<&[u8]>) {
        if self.stray_lines.iter().all(|(known, _)| *known != role) {
            self.stray_lines.extend(line.map(|line| (role, line.to_vec())));
        }
    }
}

/// Makes the local engine hand over the input of the combiner and of the reducer.
pub struct Examiner {
    sample: Arc<Sample>,
    stray_lines: StrayLines,
    /// The roles whose commands are the user's own.
    roles: Vec<Role>,
    /// The role that gets the mapper's lines.
    after_mapper: Role,
    /// The files of the sample that the job reads.
    drawn: Vec<InputFile>,
    found: Mutex<Examination>,
}

impl Examiner {
    pub fn new(
        sample: Arc<Sample>,
        drawn: Vec<InputFile>,
        job: &job::Job,
        roles: Vec<Role>,
    ) -> Examiner {
        let has_combiner =
            job.combiner.is_some() || job.reducer.as_ref().is_some_and(job::Command::is_aggregate);
        Examiner {
            sample,
            stray_lines: StrayLines::new(job),
            roles,
            after_mapper: if has_combiner { Role::Combiner } else { Role::Reducer },
            drawn,
            found: Mutex::default(),
        }
    }

    pub fn examination(&self) -> Examination {
        self.found.lock().unwrap().clone()
    }

    pub fn read_mapper_lines(&self, lines: &[&[u8]], destination: Destination) {
        if self.roles.contains(&Role::Mapper) {
            let input = || self.sample.text_of(&self.drawn).unwrap_or_default();
            let stray = self.stray_lines.find(lines, destination, input);
            self.found.lock().unwrap().note_stray(Role::Mapper, stray);
        }
    }

    fn experiment_on(&self, role: Role, pairs: &[HeldPair], run: RunStage) {
        let written = run(pairs.to_vec()).unwrap_or_default();
        let habits = Habits::of(role, pairs, &written, run);
        let destination =
            if role == Role::Combiner { Destination::Shuffle } else { Destination::Part };
        let stray =
            self.stray_lines.find(&lines(&written), destination, || lines(pairs).join(&b'\n'));
        let mut found = self.found.lock().unwrap();
        found.note_stray(role, stray);
        match role {
            Role::Combiner => found.combiner = habits,
            _ => found.reducer = habits,
        }
    }
}

impl Hooks for Examiner {
    fn choose_files(&self, _: Vec<InputFile>) -> Result<Vec<InputFile>> {
        Ok(self.drawn.clone())
    }

    fn substitute(&self, file: &InputFile) -> Option<InputFile> {
        self.sample.unpacked_head(file)
    }

    fn splits_per_file(&self) -> Option<u64> {
        Some(1)
    }

    fn changes_input(&self, role: Role) -> bool {
        role != Role::Mapper
    }

    fn change_input(
        &self,
        role: Role,
        pairs: Vec<HeldPair>,
        run: RunStage,
    ) -> Result<Vec<HeldPair>> {
        if role == self.after_mapper {
            self.read_mapper_lines(&lines(&pairs), Destination::Shuffle);
            self.found.lock().unwrap().has_compound_keys |= pairs.iter().any(is_compound);
        }
        // The combiner runs for each file, and one with enough keys will do.
        let is_known = role == Role::Combiner && self.found.lock().unwrap().combiner.keys >= 3;
        if self.roles.contains(&role) && !is_known {
            self.experiment_on(role, &pairs, run);
        }
        Ok(if role == Role::Combiner { pairs } else { Vec::new() })
    }
}

fn lines(pairs: &[HeldPair]) -> Vec<&[u8]> {
    pairs.iter().map(HeldPair::line).collect()
}

fn is_compound(pair: &HeldPair) -> bool {
    let is_whole_line = pair.key() == pair.line();
    let separators: &[u8] = if is_whole_line { b"\t ,;|" } else { b"\t,;|#" };
    pair.key().iter().any(|byte| separators.contains(byte))
}
