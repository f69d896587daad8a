//! Finds a child's descendants by a variable that they inherit.
//!
//! Killing a child's process group is not enough, since some programs leave it, as `timeout` does.
//! So each child gets `TABMILL_PROCESS=PARENT-NUMBER`, which `/proc` shows for every process.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, kill_process};

const VARIABLE: &str = "TABMILL_PROCESS";

pub(crate) struct Mark {
    /// What `/proc/ID/environ` holds for a process that bears the mark.
    text: String,
}

impl Mark {
    /// Gives `command` a mark that no other child has.
    pub fn put_on(command: &mut Command) -> Mark {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let value = format!("{}-{number}", std::process::id());
        command.env(VARIABLE, &value);
        // A zero byte ends each variable there. It keeps child 1 from matching child 10.
        Mark { text: format!("{VARIABLE}={value}\0") }
    }

    /// Matches the mark of every child that the process `parent` has started.
    pub fn of_any_child(parent: u32) -> Mark {
        Mark { text: format!("{VARIABLE}={parent}-") }
    }

    pub fn is_borne_by(&self, process: Pid) -> bool {
        fs::read(format!("/proc/{process}/environ"))
            .is_ok_and(|environment| environment.contains_str(&self.text))
    }

    /// Looks at every process of the machine, and kills those that bear the mark.
    pub fn kill_bearers(&self) {
        let Ok(entries) = fs::read_dir("/proc") else { return };
        for entry in entries.flatten() {
            let id = entry.file_name().to_str().and_then(|name| name.parse().ok());
            if let Some(process) = id.and_then(Pid::from_raw)
                && self.is_borne_by(process)
            {
                let _ = kill_process(process, Signal::KILL);
            }
        }
    }
}
