//! A job's child processes. Each leads a process group, so that whatever it starts ends with it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::Mutex;

use job::cleanup::{self, Guard};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

#[derive(Default)]
pub struct Children(Mutex<State>);

#[derive(Default)]
struct State {
    running: Vec<Pid>,
    stopped: bool,
}

impl Children {
    /// Takes `command` whole, since it holds the child's ends of the pipes and must close them.
    pub fn spawn(&self, mut command: Command) -> io::Result<Child<'_>> {
        let ((process, group), killer) = cleanup::guarded(|| {
            let process = command.process_group(0).spawn()?;
            let group = Pid::from_child(&process);
            Ok(((process, group), move || kill(group)))
        })?;
        let mut state = self.0.lock().unwrap();
        state.running.push(group);
        if state.stopped {
            kill(group);
        }
        Ok(Child { children: self, process, group, killer })
    }

    /// Kills every child, and any that starts later.
    pub fn stop_all(&self) {
        let mut state = self.0.lock().unwrap();
        state.stopped = true;
        state.running.iter().copied().for_each(kill);
    }
}

/// It is reaped last of all, so that its number cannot pass to a stranger whom we might kill.
pub struct Child<'a> {
    children: &'a Children,
    process: std::process::Child,
    group: Pid,
    killer: Guard,
}

impl Child<'_> {
    pub fn kill(&self) {
        kill(self.group);
    }

    /// Waits for the process to end, and says whether it exited with status 0.
    pub fn wait_for_success(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let ended = retry_on_intr(|| waitid(WaitId::Pid(self.group), options));
        ended.ok().flatten().and_then(|status| status.exit_status()) == Some(0)
    }

    pub fn reap(mut self) -> io::Result<ExitStatus> {
        self.children.0.lock().unwrap().running.retain(|&group| group != self.group);
        drop(self.killer);
        self.process.wait()
    }
}

fn kill(group: Pid) {
    let _ = kill_process_group(group, Signal::KILL);
}
