//! Shows how far the running job has come: as a bar on a terminal, and elsewhere as a line now and
//! then. All else that a run prints on stderr passes through here too, so as not to tear the bar.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use job::{Event, Lane, TaskId};
use protocol::report::log;
use protocol::text::{human_size, printable, printable_lines};

const FIRST_LINE_AFTER: Duration = Duration::from_secs(1);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Progress {
    /// The jobs that are running. Only the first is shown.
    jobs: BTreeMap<Lane, RunningJob>,
    /// Present from a job's first drawing on a terminal until a job ends.
    bar: Option<ProgressBar>,
}

struct RunningJob {
    /// Safe to print, with no control characters.
    name: String,
    phase: Option<Phase>,
}

/// The map tasks or the reduce tasks of the running job.
struct Phase {
    kind: &'static str,
    /// Indexed by the task's number.
    tasks: Vec<TaskInput>,
    succeeded_tasks: usize,
    /// The sums over `tasks`.
    total_bytes: u64,
    read_bytes: u64,
    started: Instant,
    /// When the next plain line is due, counted from `started`.
    next_line: Duration,
}

struct TaskInput {
    total_bytes: u64,
    /// At most `total_bytes`.
    read_bytes: u64,
}

impl Progress {
    /// Returns whether the event changed what [`Progress::draw`] would show.
    pub fn record(&mut self, lane: Lane, event: &Event) -> bool {
        if let Event::JobStarted(job) = event {
            let name = printable(job.title().as_bytes());
            self.jobs.insert(lane, RunningJob { name, phase: None });
        }
        let Some(job) = self.jobs.get_mut(&lane) else { return false };
        match (event, &mut job.phase) {
            (Event::PhaseStarted { id, sizes }, _) => {
                job.phase = Some(Phase::new(id(0).kind(), sizes));
            }
            (&Event::TaskAdded { bytes }, Some(phase)) => phase.add_task(bytes),
            (&Event::TaskProgress { task, bytes }, Some(phase)) => phase.set_read(task, bytes),
            (&Event::TaskEnded { task, counters: Some(_), .. }, Some(phase)) => phase.succeed(task),
            // The next attempt of a task that failed starts from the beginning.
            (&Event::TaskEnded { task, counters: None, .. }, Some(phase)) => {
                phase.set_read(task, 0);
            }
            (Event::JobFinished { .. } | Event::JobAbandoned, _) => {
                self.jobs.remove(&lane);
                self.bar = None;
            }
            _ => return false,
        }
        true
    }

    pub fn draw(&mut self) {
        let Some(RunningJob { name, phase: Some(phase) }) = self.jobs.values_mut().next() else {
            return;
        };
        let label =
            format!("[{}] {} {}/{}", name, phase.kind, phase.succeeded_tasks, phase.tasks.len());
        if self.bar.is_none() {
            self.bar = new_bar();
        }
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(phase.total_bytes);
                state.set_pos(phase.read_bytes);
            });
            bar.set_prefix(label);
            bar.set_message(phase.figures());
        } else if phase.started.elapsed() >= phase.next_line {
            phase.next_line = phase.started.elapsed() + BETWEEN_LINES;
            log(&format!("{label}: {}", phase.figures()));
        }
    }

    /// Forgets all jobs, and takes the bar off the screen.
    pub fn clear(&mut self) {
        self.jobs.clear();
        self.bar = None;
    }

    /// Prints above the bar. The text may quote any name, so control characters are escaped.
    pub fn print(&self, text: &str) {
        let text = printable_lines(text);
        match &self.bar {
            Some(bar) => bar.suspend(|| log(&text)),
            None => log(&text),
        }
    }

    pub fn warn(&self, warning: &str) {
        self.print(&format!("tabmill: warning: {warning}"));
    }
}

/// Returns `None` unless stderr is a terminal that can show a bar.
fn new_bar() -> Option<ProgressBar> {
    if !std::io::stderr().is_terminal() {
        return None;
    }
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {msg}").expect("the template is right");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() { None } else { Some(bar) }
}

impl Phase {
    fn new(kind: &'static str, sizes: &[u64]) -> Phase {
        let unread = |&total_bytes: &u64| TaskInput { total_bytes, read_bytes: 0 };
        Phase {
            kind,
            tasks: sizes.iter().map(unread).collect(),
            succeeded_tasks: 0,
            total_bytes: sizes.iter().sum(),
            read_bytes: 0,
            started: Instant::now(),
            next_line: FIRST_LINE_AFTER,
        }
    }

    fn add_task(&mut self, total_bytes: u64) {
        self.tasks.push(TaskInput { total_bytes, read_bytes: 0 });
        self.total_bytes += total_bytes;
    }

    fn set_read(&mut self, task: TaskId, bytes: u64) {
        let input = &mut self.tasks[task.number()];
        self.read_bytes -= input.read_bytes;
        input.read_bytes = bytes.min(input.total_bytes);
        self.read_bytes += input.read_bytes;
    }

    fn succeed(&mut self, task: TaskId) {
        self.succeeded_tasks += 1;
        self.set_read(task, self.tasks[task.number()].total_bytes);
    }

    /// Such as `1 GiB of 4 GiB, 100 MiB/s, 30s left`.
    fn figures(&self) -> String {
        let rate = self.read_bytes as f64 / self.started.elapsed().as_secs_f64();
        let mut figures = format!(
            "{} of {}, {}/s",
            human_size(self.read_bytes),
            human_size(self.total_bytes),
            human_size(rate as u64)
        );
        // While the rate is zero, the quotient is no duration.
        let seconds_left = (self.total_bytes - self.read_bytes) as f64 / rate;
        if let Ok(left) = Duration::try_from_secs_f64(seconds_left)
            && !left.is_zero()
        {
            figures += &format!(", {:#} left", HumanDuration(left));
        }
        figures
    }
}
