//! A child process that takes all it has started with it when it goes.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use bstr::ByteSlice;
use rustix::io::retry_on_intr;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

use crate::cleanup::{self, Guard};
use crate::guardian;

/// Marks a child's descendants, since some leave its process group, as `timeout` does.
const MARK_VARIABLE: &str = "TABMILL_PROCESS";

/// A child that leads a process group. It is reaped last of all, so that its number cannot pass to
/// a stranger whom we might then kill.
pub struct ProcessGroup {
    leader: Child,
    killer: Killer,
    guard: Guard,
}

/// Ends a group from any thread. It must not outlive the group.
#[derive(Clone)]
pub struct Killer(Arc<Target>);

struct Target {
    group: Pid,
    mark: String,
    has_succeeded: AtomicBool,
}

impl ProcessGroup {
    /// Takes `command` whole, since it holds the child's ends of any pipes and must close them.
    pub fn spawn(mut command: Command) -> io::Result<ProcessGroup> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = format!("{}-{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
        let mark = format!("{id}\0");
        let ((leader, killer), guard) = cleanup::guarded(|| {
            let leader = command.env(MARK_VARIABLE, id).process_group(0).spawn()?;
            let group = Pid::from_child(&leader);
            let killer = Killer(Arc::new(Target { group, mark, has_succeeded: false.into() }));
            guardian::tell('+', group);
            Ok(((leader, killer.clone()), move || {
                killer.kill();
                guardian::tell('-', group);
            }))
        })?;
        Ok(ProcessGroup { leader, killer, guard })
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.leader.stdin.take()
    }

    pub fn killer(&self) -> &Killer {
        &self.killer
    }

    /// Waits for the leader to end, and says whether it exited with status 0.
    pub fn wait_for_success(&self) -> bool {
        let (Target { group, has_succeeded, .. }, options) =
            (&*self.killer.0, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
        let ended = retry_on_intr(|| process::waitid(WaitId::Pid(*group), options));
        let success = ended.ok().flatten().and_then(|status| status.exit_status()) == Some(0);
        has_succeeded.store(success, Ordering::Relaxed);
        success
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
        self.0.group
    }

    /// Kills the group. Unless its leader has succeeded, this also hunts down those that left it.
    pub fn kill(&self) {
        let _ = process::kill_process_group(self.0.group, Signal::KILL);
        if !self.0.has_succeeded.load(Ordering::Relaxed) {
            self.kill_strays();
        }
    }

    /// This takes milliseconds, which is too long to do after every task.
    pub fn kill_strays(&self) {
        kill_marked(&self.0.mark);
    }

    /// False only if nothing that the leader started can still be running.
    ///
    /// Ids rise, so after a short run few need a look.
    pub fn may_have_strays(&self) -> bool {
        const MOST_LOOKS: i32 = 256;
        let leader = self.0.group.as_raw_pid();
        let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
        let newest = load.split_whitespace().last().and_then(|id| id.parse().ok()).unwrap_or(0);
        let is_stray = |id| has_mark(id, &self.0.mark);
        !(leader..leader + MOST_LOOKS).contains(&newest)
            || (leader + 1..=newest).filter_map(Pid::from_raw).any(is_stray)
    }
}

/// Kills each process whose mark starts with this text.
pub(crate) fn kill_marked(start: &str) {
    for entry in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        if let Some(id) = id.filter(|&id| has_mark(id, start)) {
            let _ = process::kill_process(id, Signal::KILL);
        }
    }
}

fn has_mark(id: Pid, start: &str) -> bool {
    std::fs::read(format!("/proc/{id}/environ"))
        .is_ok_and(|all| all.contains_str(format!("{MARK_VARIABLE}={start}")))
}
