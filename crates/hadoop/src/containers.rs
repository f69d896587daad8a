//! Suits a task's JVM and its container to a job whose work our tools do.
//!
//! YARN kills a container that uses more than its size, and a site sizes them for a JVM alone. So
//! the JVM's heap shrinks by what the tools need, as far as it can do without. Past that, the
//! container grows. What the user has set stays as it is.

use job::properties::HEAP_SHARE;
use job::{Job, Properties};
use protocol::text::parse_size;

use crate::client::SIMPLE_COMPILER;

/// What a JVM takes beside its heap, for code, classes and threads. All sizes here are in MiB.
const JVM_OVERHEAD: u64 = 192;
/// The heap that a task needs beside its sort buffer.
const HEAP_BESIDE_BUFFER: u64 = 96;
const DEFAULT_CONTAINER: u64 = 1024;
const DEFAULT_HEAP_SHARE: f64 = 0.8;
const DEFAULT_SORT_BUFFER: u64 = 100;

const SORT_BUFFER: &str = "mapreduce.task.io.sort.mb";
/// The options of both kinds of task, unless a kind has its own.
const SHARED_OPTIONS: &str = "mapred.child.java.opts";

/// Spares the JVM of a map task its optimising compiler, unless the user has given it options. It
/// only passes a block of bytes to a tool, and compiling would take longer than that does.
pub fn compile_less(job: &mut Job, own: &Properties, site: &Properties) {
    let kind = Kind { name: "map", own, all: site };
    if kind.options_in(own).is_empty() {
        let name = kind.property("java.opts");
        // The site's options come last, so that they hold.
        let options = job.properties.get(&name).unwrap_or(kind.options_in(site));
        let options = format!("{SIMPLE_COMPILER} {options}");
        job.properties.set(&name, options.trim_end());
    }
}

/// `own` has what the user has set. Each tool may take `tool_bytes`.
pub fn make_room(job: &mut Job, own: &Properties, site: &Properties, tool_bytes: usize) {
    let mut all = site.clone();
    all.extend(&job.properties);
    let tool = (tool_bytes as u64).div_ceil(1 << 20);
    // A combiner runs while its mapper does. A reducer starts only after all combining.
    let beside_mapper = if job.combiner.is_some() { 2 * tool } else { tool };
    Kind { name: "map", own, all: &all }.make_room(beside_mapper, &mut job.properties);
    if job.reducer.is_some() {
        Kind { name: "reduce", own, all: &all }.make_room(tool, &mut job.properties);
    }
}

/// The map tasks or the reduce tasks.
struct Kind<'a> {
    name: &'a str,
    own: &'a Properties,
    /// The job's properties over the site's.
    all: &'a Properties,
}

impl Kind<'_> {
    fn make_room(&self, tools: u64, into: &mut Properties) {
        let (mut container, mut heap) = self.as_hadoop_sizes_them();
        let beside_heap = tools + JVM_OVERHEAD;
        if heap + beside_heap <= container {
            return;
        }
        let has_own_heap =
            self.own.get(HEAP_SHARE).is_some() || heap_in(self.options_in(self.own)).is_some();
        if !has_own_heap {
            heap = heap.min(container.saturating_sub(beside_heap).max(self.least_heap()));
        }
        if self.own.get(&self.property("memory.mb")).is_none() {
            container = container.max(heap + beside_heap);
        }
        // Of several -Xmx, the last holds.
        let options = format!("{} -Xmx{heap}m", self.options_in(self.all));
        into.set(&self.property("java.opts"), options.trim_start());
        into.set(&self.property("memory.mb"), container);
    }

    /// The sizes of the container and of the heap. If only one is set, the other follows from it.
    fn as_hadoop_sizes_them(&self) -> (u64, u64) {
        let share = self.all.get(HEAP_SHARE).and_then(|share| share.trim().parse().ok());
        let share = share.unwrap_or(DEFAULT_HEAP_SHARE);
        let of_admin = self.all.get(&format!("mapreduce.admin.{}.child.java.opts", self.name));
        let heap = heap_in(self.options_in(self.all)).or_else(|| heap_in(of_admin?));
        let container = self.size(&self.property("memory.mb"));
        let for_heap = heap.map(|heap| (heap as f64 / share).ceil() as u64);
        let container = container.or(for_heap).unwrap_or(DEFAULT_CONTAINER);
        (container, heap.unwrap_or((container as f64 * share).ceil() as u64))
    }

    /// The sort buffer is one array, which must fit in the old generation: two thirds of the heap.
    fn least_heap(&self) -> u64 {
        self.size(SORT_BUFFER).unwrap_or(DEFAULT_SORT_BUFFER) * 3 / 2 + HEAP_BESIDE_BUFFER
    }

    fn options_in<'p>(&self, properties: &'p Properties) -> &'p str {
        let options = properties.get(&self.property("java.opts"));
        options.or(properties.get(SHARED_OPTIONS)).unwrap_or_default()
    }

    /// Hadoop writes -1 for a size that is not set.
    fn size(&self, name: &str) -> Option<u64> {
        self.all.parsed(name).ok().flatten().filter(|&size| size > 0)
    }

    fn property(&self, end: &str) -> String {
        format!("mapreduce.{}.{end}", self.name)
    }
}

/// The last `-Xmx` among a JVM's options.
fn heap_in(options: &str) -> Option<u64> {
    let size = options.split_whitespace().rev().find_map(|option| option.strip_prefix("-Xmx"))?;
    Some(parse_size(&size.to_ascii_uppercase()).ok()? as u64 >> 20)
}

#[cfg(test)]
mod tests {
    use job::Command;

    use super::*;

    /// The size and the options that a map task with a combiner gets, if it gets any.
    fn map_container(site: &[(&str, &str)], own: &[(&str, &str)], tool_mib: usize) -> String {
        let [site, own] = [site, own].map(|pairs| {
            let mut properties = Properties::default();
            pairs.iter().for_each(|(name, value)| properties.set(name, value));
            properties
        });
        let combiner = Command::from_hadoop("mr-wordcount combine");
        let mut job = Job { combiner, properties: own.clone(), ..Job::default() };
        job.properties.set(HEAP_SHARE, 0.5);
        make_room(&mut job, &own, &site, tool_mib << 20);
        let get = |name| job.properties.get(name).unwrap_or("-");
        format!("{} {}", get("mapreduce.map.memory.mb"), get("mapreduce.map.java.opts"))
    }

    #[test]
    fn the_heap_shrinks_before_the_container_grows() {
        const SIZE: &str = "mapreduce.map.memory.mb";
        const OPTIONS: &str = "mapreduce.map.java.opts";
        assert_eq!(map_container(&[(SIZE, "-1")], &[], 256), "1024 -Xmx320m");
        assert_eq!(map_container(&[(SIZE, "4096")], &[], 256), "- -");
        assert_eq!(map_container(&[], &[], 1024), "2486 -Xmx246m");

        let site = [(SIZE, "1024"), (SHARED_OPTIONS, "-Xmx820m -Da=b")];
        assert_eq!(map_container(&site, &[], 256), "1024 -Xmx820m -Da=b -Xmx320m");
        assert_eq!(map_container(&site, &[(OPTIONS, "-Xmx1g")], 256), "1728 -Xmx1g -Xmx1024m");
        assert_eq!(
            map_container(&site, &[(SORT_BUFFER, "400")], 256),
            "1400 -Xmx820m -Da=b -Xmx696m"
        );
        assert_eq!(map_container(&[], &[(SIZE, "1500")], 1024), "1500 -Xmx246m");
    }
}
