//! A child process that takes all that it has started with it when it goes.
//!
//! The child leads a process group, which one signal ends. A descendant that has left the group is
//! a stray, and is found by its [`Mark`].

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::io::retry_on_intr;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

use crate::cleanup::{self, Guard};
use crate::guardian::{self, Note};
use crate::mark::Mark;

/// The most process ids that [`Killer::may_have_strays`] looks at.
const MAX_IDS_TO_CHECK: i32 = 256;

/// A child that leads a process group. It is reaped last of all, so that its id cannot pass to a
/// stranger whom we might then kill.
pub struct ProcessGroup {
    leader: Child,
    killer: Killer,
    /// Kills the group.
    guard: Guard,
}

/// Ends a group from any thread. It must not outlive the group.
#[derive(Clone)]
pub struct Killer {
    target: Arc<Target>,
}

struct Target {
    /// The id of the group, which is also that of its leader.
    group: Pid,
    mark: Mark,
    /// Whether the leader is known to have exited with status 0.
    has_succeeded: AtomicBool,
}

impl ProcessGroup {
    /// Takes `command` whole, since it holds the child's ends of any pipes and must close them.
    pub fn spawn(mut command: Command) -> io::Result<ProcessGroup> {
        let mark = Mark::put_on(&mut command);
        command.process_group(0);
        let ((leader, killer), guard) = cleanup::guarded(|| {
            let leader = command.spawn()?;
            let group = Pid::from_child(&leader);
            guardian::tell(Note::GroupStarted(group));
            let target = Target { group, mark, has_succeeded: AtomicBool::new(false) };
            let killer = Killer { target: Arc::new(target) };
            let last_killer = killer.clone();
            let undo = move || {
                last_killer.kill();
                guardian::tell(Note::GroupEnded(group));
            };
            Ok(((leader, killer), undo))
        })?;
        Ok(ProcessGroup { leader, killer, guard })
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.leader.stdin.take()
    }

    pub fn killer(&self) -> &Killer {
        &self.killer
    }

    /// Waits for the leader to end without reaping it, and says whether it exited with status 0.
    pub fn wait_for_success(&self) -> bool {
        let target = &self.killer.target;
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let ended = retry_on_intr(|| process::waitid(WaitId::Pid(target.group), options));
        let has_succeeded = matches!(ended, Ok(Some(status)) if status.exit_status() == Some(0));
        target.has_succeeded.store(has_succeeded, Ordering::Relaxed);
        has_succeeded
    }

    /// Waits for the leader, and then kills what is left of the group.
    pub fn finish(mut self) -> io::Result<ExitStatus> {
        self.wait_for_success();
        drop(self.guard);
        self.leader.wait()
    }
}

impl Killer {
    pub fn id(&self) -> Pid {
        self.target.group
    }

    /// Kills the group. Unless its leader has succeeded, this also kills its strays.
    pub fn kill(&self) {
        let _ = process::kill_process_group(self.target.group, Signal::KILL);
        if !self.target.has_succeeded.load(Ordering::Relaxed) {
            self.kill_strays();
        }
    }

    /// This takes milliseconds, which is too long to do after every task.
    pub fn kill_strays(&self) {
        self.target.mark.kill_bearers();
    }

    /// False only if nothing that the leader started can still be running.
    ///
    /// Process ids rise, so a stray's lies between the leader's and the newest. After a short task
    /// those are few enough to look at.
    pub fn may_have_strays(&self) -> bool {
        let leader = self.target.group.as_raw_pid();
        let Some(newest) = newest_process_id() else { return true };
        let has_wrapped = newest < leader;
        if has_wrapped || newest - leader >= MAX_IDS_TO_CHECK {
            return true;
        }
        let mut younger = (leader + 1..=newest).filter_map(Pid::from_raw);
        younger.any(|process| self.target.mark.is_borne_by(process))
    }
}

/// The id that Linux has given out last, which is the last field of `/proc/loadavg`.
fn newest_process_id() -> Option<i32> {
    std::fs::read_to_string("/proc/loadavg").ok()?.split_whitespace().last()?.parse().ok()
}
