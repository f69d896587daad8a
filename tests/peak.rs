//! The peak memory of a command and of all the processes that it starts.
//!
//! The measure is that of the benchmarks: resident anonymous memory, summed over a session and
//! sampled from `/proc`. Sampling can miss a brief peak, but never reports one that was not there.

use std::collections::HashSet;
use std::fs;
use std::process::ExitStatus;
use std::time::Duration;

use crate::sandbox::Sandbox;

const SAMPLE_EVERY: Duration = Duration::from_millis(20);

/// The kernel's `PF_FORKNOEXEC`, the flag of a process that has not started its own program.
const FORKED_WITHOUT_EXEC: u32 = 0x40;

pub struct Measured {
    pub status: ExitStatus,
    pub peak_bytes: usize,
}

/// Runs one command, as bash writes it, in a session of its own. A process group would not do,
/// since each task leads its own.
pub fn measure(sandbox: &Sandbox, command: &str) -> Measured {
    let script = format!("exec timeout 600 {command}");
    let mut leader = sandbox.command("setsid").args(["bash", "-c", &script]).spawn().unwrap();
    let mut session = Session { leader: leader.id(), strangers: HashSet::new() };
    let mut peak_bytes = 0;
    loop {
        if let Some(status) = leader.try_wait().unwrap() {
            return Measured { status, peak_bytes };
        }
        peak_bytes = peak_bytes.max(session.anonymous_bytes());
        std::thread::sleep(SAMPLE_EVERY);
    }
}

struct Session {
    /// The leader's process id, which is also the session's.
    leader: u32,
    /// Processes of other sessions. They cannot join this one, so they are looked at only once.
    strangers: HashSet<u32>,
}

impl Session {
    fn anonymous_bytes(&mut self) -> usize {
        let mut pages = 0;
        for entry in fs::read_dir("/proc").unwrap().flatten() {
            let Ok(pid) = entry.file_name().to_string_lossy().parse() else { continue };
            if self.strangers.contains(&pid) {
                continue;
            }
            // The flags are read before the memory, since a program may start between the two.
            let Some(process) = Process::read(pid) else { continue };
            if process.session != self.leader && pid != self.leader {
                self.strangers.insert(pid);
            } else if process.flags & FORKED_WITHOUT_EXEC == 0 {
                // Until then a child shows its parent's memory, which would be counted twice.
                pages += anonymous_pages(pid).unwrap_or(0);
            }
        }
        pages * rustix::param::page_size()
    }
}

struct Process {
    session: u32,
    flags: u32,
}

impl Process {
    /// `None` if the process has ended.
    fn read(pid: u32) -> Option<Process> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        // The program's name, in parentheses, may hold spaces.
        let (_, after_name) = stat.rsplit_once(')')?;
        let fields: Vec<_> = after_name.split_whitespace().take(7).collect();
        let [_state, _parent, _group, session, _terminal, _foreground, flags] = fields[..] else {
            return None;
        };
        Some(Process { session: session.parse().ok()?, flags: flags.parse().ok()? })
    }
}

/// `None` if the process has ended.
fn anonymous_pages(pid: u32) -> Option<usize> {
    let statm = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
    let mut pages = statm.split_whitespace().skip(1);
    let resident: usize = pages.next()?.parse().ok()?;
    let backed_by_files: usize = pages.next()?.parse().ok()?;
    Some(resident.saturating_sub(backed_by_files))
}
