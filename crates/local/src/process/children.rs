//! The child processes that a job has running, so that one task's failure can stop the others.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;

use host::{Killer, ProcessGroup};

#[derive(Default)]
pub struct Children {
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    running: Vec<Killer>,
    is_stopped: bool,
}

impl Children {
    /// The child must come back through [`Self::finish`].
    pub fn spawn(&self, command: Command) -> io::Result<ProcessGroup> {
        let child = ProcessGroup::spawn(command)?;
        let mut state = self.state.lock().unwrap();
        state.running.push(child.killer().clone());
        if state.is_stopped {
            child.killer().kill();
        }
        Ok(child)
    }

    /// Forgets the child before it is reaped, since its id may then pass to another process.
    pub fn finish(&self, child: ProcessGroup) -> io::Result<ExitStatus> {
        self.state.lock().unwrap().running.retain(|killer| killer.id() != child.killer().id());
        child.finish()
    }

    pub fn are_stopped(&self) -> bool {
        self.state.lock().unwrap().is_stopped
    }

    /// Lets children run again, once those that were stopped have ended.
    pub fn resume(&self) {
        self.state.lock().unwrap().is_stopped = false;
    }

    /// Kills every child, and any that starts later.
    pub fn stop_all(&self) {
        let mut state = self.state.lock().unwrap();
        state.is_stopped = true;
        state.running.iter().for_each(Killer::kill);
    }
}
