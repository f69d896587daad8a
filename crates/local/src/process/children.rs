//! The child processes that a job has running.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;

use host::{Killer, ProcessGroup};

#[derive(Default)]
pub struct Children(Mutex<State>);

#[derive(Default)]
struct State {
    running: Vec<Killer>,
    stopped: bool,
}

impl Children {
    /// The child must come back through [`Self::finish`].
    pub fn spawn(&self, command: Command) -> io::Result<ProcessGroup> {
        let child = ProcessGroup::spawn(command)?;
        let mut state = self.0.lock().unwrap();
        state.running.push(child.killer().clone());
        if state.stopped {
            child.killer().kill();
        }
        Ok(child)
    }

    pub fn finish(&self, child: ProcessGroup) -> io::Result<ExitStatus> {
        self.0.lock().unwrap().running.retain(|killer| killer.id() != child.killer().id());
        child.finish()
    }

    pub fn are_stopped(&self) -> bool {
        self.0.lock().unwrap().stopped
    }

    /// Kills every child, and any that starts later.
    pub fn stop_all(&self) {
        let mut state = self.0.lock().unwrap();
        state.stopped = true;
        state.running.iter().for_each(Killer::kill);
    }
}
