//! How far the running job has come: a bar on a terminal, and else a line now and then.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use job::properties::JOB_NAME;
use job::{Event, TaskId};
use protocol::report::log;
use protocol::text::{human_size, printable};

const FIRST_LINE_AFTER: Duration = Duration::from_secs(1);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Progress {
    job: String,
    phase: Option<Phase>,
    bar: Option<ProgressBar>,
}

struct Phase {
    kind: &'static str,
    /// For each task, the size of its input and how much it has read.
    tasks: Vec<(u64, u64)>,
    ended: usize,
    total: u64,
    done: u64,
    started: Instant,
    next_line: Duration,
}

impl Progress {
    pub fn take(&mut self, event: &Event, is_shown: bool) {
        match (event, &mut self.phase) {
            (Event::JobStarted(job), _) => {
                self.job = printable(job.properties.get(JOB_NAME).unwrap_or("streaming").as_bytes())
            }
            (Event::PhaseStarted { id, sizes }, _) => {
                self.phase = Some(Phase {
                    kind: id(0).parts().0,
                    tasks: sizes.iter().map(|&size| (size, 0)).collect(),
                    ended: 0,
                    total: sizes.iter().sum(),
                    done: 0,
                    started: Instant::now(),
                    next_line: FIRST_LINE_AFTER,
                })
            }
            (&Event::TaskProgress { task, bytes }, Some(phase)) => phase.set(task, bytes),
            (&Event::TaskEnded { task, counters, .. }, Some(phase)) => {
                phase.ended += usize::from(counters.is_some());
                phase.set(task, if counters.is_some() { u64::MAX } else { 0 });
            }
            (Event::JobFinished { .. }, _) => (self.phase, self.bar) = (None, None),
            _ => return,
        }
        if is_shown {
            self.draw();
        }
    }

    pub fn log(&self, line: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| log(line)),
            None => log(line),
        }
    }

    fn draw(&mut self) {
        let Some(phase) = &mut self.phase else { return };
        let label = format!("[{}] {} {}/{}", self.job, phase.kind, phase.ended, phase.tasks.len());
        if self.bar.is_none() && std::io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {msg}")
                .expect("the template is right");
            let bar =
                ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
            self.bar = Some(bar).filter(|bar| !bar.is_hidden());
        }
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(phase.total);
                state.set_pos(phase.done);
            });
            bar.set_prefix(label);
            bar.set_message(phase.figures());
        } else if phase.started.elapsed() >= phase.next_line {
            phase.next_line = phase.started.elapsed() + BETWEEN_LINES;
            log(&format!("{label}: {}", phase.figures()));
        }
    }
}

impl Phase {
    fn set(&mut self, task: TaskId, bytes: u64) {
        let (size, read) = &mut self.tasks[task.parts().1];
        self.done = self.done - std::mem::replace(read, bytes.min(*size)) + *read;
    }

    fn figures(&self) -> String {
        let rate = self.done as f64 / self.started.elapsed().as_secs_f64();
        let left = Duration::try_from_secs_f64((self.total - self.done) as f64 / rate).ok();
        let left = left
            .filter(|left| !left.is_zero())
            .map(|left| format!(", {:#} left", HumanDuration(left)));
        format!(
            "{} of {}, {}/s{}",
            human_size(self.done),
            human_size(self.total),
            human_size(rate as u64),
            left.unwrap_or_default()
        )
    }
}
