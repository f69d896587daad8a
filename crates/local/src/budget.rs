//! How cores and memory are shared out. Each task that is running has a slot.
//!
//! ```text
//! | the engine | sorted runs kept in memory: 1/4 | slot | slot | ... |
//!
//! a slot:  | mapper or reducer: 1/2 | sort or merge: 1/4 | combiner: 1/8 | pipes and buffers |
//! ```
//!
//! Where tasks sort and merge their own runs, the engine keeps none, and there is no combiner. The
//! slots then share all the memory, and the sort or the merge gets 3/8 of each.

use std::fs;
use std::path::Path;

/// What the engine needs for itself.
const ENGINE_BYTES: usize = 6 << 20;
/// Rather than give a slot less than this, fewer tasks run at once.
const MIN_SLOT_BYTES: usize = 20 << 20;
/// The pipes and files that the engine may have open for a task that has a combiner.
const FILES_PER_SLOT: usize = 24;
/// Those that it has open besides.
const ENGINE_FILES: usize = 16;
/// What it takes to unpack a file from `xz -9`, which needs the most of all the usual settings.
const DECODER_BYTES: usize = 66 << 20;
/// A table of short keys takes about so many times their text.
const MEMORY_PER_INPUT_BYTE: u64 = 8;
/// The budget on a machine that does not say how much memory it has.
const FALLBACK_BYTES: usize = 1 << 30;

/// What a run may use of this machine.
#[derive(Clone, Copy)]
pub struct Budget {
    memory: usize,
    /// At least 1.
    pub threads: usize,
    /// So many tasks have a thread and their files. It is at least 1.
    most_tasks: usize,
    /// Whether the engine keeps sorted runs in memory.
    holds_runs: bool,
    /// Whether the job has the machine to itself.
    is_alone: bool,
}

/// The bytes that one running task may use, by purpose. Each is at least 1.
#[derive(Clone, Copy)]
pub struct Share {
    /// How many tasks have such a share.
    pub tasks: usize,
    pub command: usize,
    pub shuffle: usize,
    pub combiner: usize,
}

impl Budget {
    /// What is not given is taken from the machine. The limit on open files is raised if need be.
    pub fn new(memory: Option<usize>, threads: Option<usize>) -> Budget {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = threads.unwrap_or_else(cores);
        let wanted_files = threads.saturating_mul(FILES_PER_SLOT).saturating_add(ENGINE_FILES);
        let files_for_slots = host::open_files::allow(wanted_files).saturating_sub(ENGINE_FILES);
        Budget {
            memory: memory.unwrap_or_else(default_memory),
            threads,
            most_tasks: (files_for_slots / FILES_PER_SLOT).max(1),
            holds_runs: true,
            is_alone: true,
        }
    }

    /// For a job whose tasks sort and merge their own runs. It has as many slots as any other.
    pub fn with_own_runs(self) -> Budget {
        Budget { holds_runs: false, ..self }
    }

    /// For one of up to as many jobs as there are slots.
    pub fn beside_other_jobs(self) -> Budget {
        Budget { is_alone: false, ..self }
    }

    /// The bytes of sorted runs that may stay in memory.
    pub fn for_runs(&self) -> usize {
        self.memory / 4 / if self.is_alone { 1 } else { self.slots() }
    }

    fn for_slots(&self) -> usize {
        self.memory - self.memory / 4 - ENGINE_BYTES.min(self.memory / 4)
    }

    /// How many tasks can run at once.
    pub fn slots(&self) -> usize {
        (self.for_slots() / MIN_SLOT_BYTES).clamp(1, self.most_tasks)
    }

    /// How many files can be unpacked at once, while no task is running.
    pub fn decoders(&self) -> usize {
        (self.memory / DECODER_BYTES).clamp(1, self.threads)
    }

    /// How many slots a phase of so many tasks uses.
    pub fn slots_for(&self, tasks: usize) -> usize {
        tasks.clamp(1, self.slots())
    }

    /// How many slots each of so many tasks keeps from other jobs, if none reads more than
    /// `input_bytes`. A task is allowed its whole [share](Self::share), as it would be alone. But
    /// it is only counted for what its input could fill, so that small jobs can overlap.
    pub fn slots_per_task(&self, tasks: usize, input_bytes: u64) -> usize {
        let slot_bytes = (self.for_slots() / self.slots()).max(1) as u64;
        let needed = input_bytes.saturating_mul(MEMORY_PER_INPUT_BYTE).div_ceil(slot_bytes);
        (needed as usize).clamp(1, self.slots() / self.slots_for(tasks))
    }

    /// What each task gets in a phase of so many tasks.
    pub fn share(&self, tasks: usize) -> Share {
        let has_spare_quarter = self.is_alone && !self.holds_runs;
        let memory = self.for_slots() + if has_spare_quarter { self.for_runs() } else { 0 };
        let tasks = self.slots_for(tasks);
        let slot = (memory / tasks).max(8);
        let eighths_for_shuffle = if self.holds_runs { 2 } else { 3 };
        Share {
            tasks,
            command: slot / 2,
            shuffle: slot / 8 * eighths_for_shuffle,
            combiner: slot / 8,
        }
    }
}

/// A quarter of the machine's memory, or half of what the control group allows if that is less.
fn default_memory() -> usize {
    let quarter = machine_memory().map_or(FALLBACK_BYTES, |total| total / 4);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    match control_group_limit(&groups, Path::new("/sys/fs/cgroup")) {
        Some(limit) => quarter.min(limit / 2),
        None => quarter,
    }
}

fn machine_memory() -> Option<usize> {
    let text = fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes = text.strip_prefix("MemTotal:")?.split_whitespace().next()?;
    Some(kibibytes.parse::<usize>().ok()? << 10)
}

/// The lowest limit on the groups that `/proc/self/cgroup` lists, or on any above them.
fn control_group_limit(groups: &str, root: &Path) -> Option<usize> {
    groups.lines().filter_map(|line| limit_of_group(line, root)).min()
}

/// `line` has the form `ID:CONTROLLERS:/PATH`. Under version 2 it names no controllers.
fn limit_of_group(line: &str, root: &Path) -> Option<usize> {
    let (_id, rest) = line.split_once(':')?;
    let (controllers, group) = rest.split_once(":/")?;
    let file = match controllers {
        "" => "memory.max",
        "memory" => "memory.limit_in_bytes",
        _ => return None,
    };
    let own_limit = |group: &Path| {
        let text = fs::read_to_string(root.join(controllers).join(group).join(file)).ok()?;
        text.trim().parse().ok()
    };
    Path::new(group).ancestors().filter_map(own_limit).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn little_memory_means_fewer_tasks() {
        let slots = |memory| Budget::new(Some(memory), Some(32)).slots();
        assert_eq!([1, 64 << 20, 256 << 20, 8 << 30].map(slots), [1, 2, 9, 32]);
    }

    #[test]
    fn a_limit_on_a_parent_group_counts() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("pod/box")).unwrap();
        fs::write(root.path().join("pod/memory.max"), "4096\n").unwrap();
        fs::write(root.path().join("pod/box/memory.max"), "max\n").unwrap();
        assert_eq!(control_group_limit("0::/pod/box\n", root.path()), Some(4096));
        assert_eq!(control_group_limit("0::/\n", root.path()), None);
    }
}
