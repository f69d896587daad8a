//! What Hadoop's client writes to stderr about a job, in the form that drivers such as mrjob parse.
//!
//! A record is `TIME LEVEL LOGGER: MESSAGE`, and its message may go on over more lines.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Error;
use check::Verdict;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use job::{Counters, Event, Events, TaskId};
use protocol::text::{printable, printable_lines};

const JOB: &str = "mapreduce.Job";
const STREAM_JOB: &str = "streaming.StreamJob";
/// The logger of all that Hadoop would not have said.
const TABMILL: &str = "tabmill.Shim";

/// Hadoop's client asks for a job's progress this often.
const BETWEEN_REPORTS: Duration = Duration::from_secs(1);

pub struct ClientLog {
    state: Mutex<State>,
}

struct State {
    /// What follows `job_` in the job's id.
    id: String,
    is_running: bool,
    map: Phase,
    reduce: Phase,
    last_report: String,
    last_report_time: Instant,
    /// The task that failed last, if it has not succeeded since.
    failed_task: Option<TaskId>,
}

/// The map tasks or the reduce tasks.
#[derive(Default)]
struct Phase {
    /// The bytes of each task's input.
    sizes: Vec<u64>,
    /// For each task, from 0 to 1.
    shares_done: Vec<f64>,
    succeeded_tasks: usize,
}

impl ClientLog {
    pub fn new() -> ClientLog {
        let state = State {
            id: String::new(),
            is_running: false,
            map: Phase::default(),
            reduce: Phase::default(),
            last_report: String::new(),
            last_report_time: Instant::now(),
            failed_task: None,
        };
        ClientLog { state: Mutex::new(state) }
    }

    pub fn name_job(&self, id: &str) {
        self.state.lock().unwrap().id = id.to_owned();
    }

    pub fn succeed(&self, counters: &Counters, output: &str) {
        let mut state = self.state.lock().unwrap();
        state.report_progress();
        state.is_running = false;
        record("INFO", JOB, &format!("Job job_{} completed successfully", state.id));
        record("INFO", JOB, &counters.as_hadoop());
        record("INFO", STREAM_JOB, &format!("Output directory: {output}"));
    }

    pub fn give_verdict(&self, verdict: &Verdict) {
        let level = if verdict.has_findings { "WARN" } else { "INFO" };
        record(level, TABMILL, &format!("check: {}", verdict.text.trim_end()));
    }

    pub fn fail(&self, error: &Error) {
        let state = self.state.lock().unwrap();
        let message = job::message(error);
        if state.is_running {
            state.report_failed_run(&message);
        } else if state.last_report.is_empty() {
            record("ERROR", STREAM_JOB, &format!("Error Launching job : {message}"));
        } else {
            record("ERROR", TABMILL, &message);
        }
        protocol::report::log("Streaming Command Failed!");
    }
}

impl Events for ClientLog {
    fn send(&self, event: Event) {
        let mut state = self.state.lock().unwrap();
        match event {
            Event::Warning(warning) => record("WARN", TABMILL, warning),
            Event::TaskLog { task, line } => {
                record("INFO", TABMILL, &format!("[{task}] {}", printable(line)));
            }
            Event::JobStarted(_) => {
                state.is_running = true;
                record("INFO", JOB, &format!("Running job: job_{}", state.id));
                state.report_progress();
            }
            Event::PhaseStarted { id, sizes } => {
                *state.phase_of(id(0)) = Phase::new(sizes);
            }
            Event::TaskProgress { task, bytes } => {
                state.phase_of(task).set_read(task, bytes);
                state.report_progress_if_due();
            }
            Event::TaskEnded { task, counters: Some(_), .. } => state.end_task(task),
            Event::TaskEnded { task, counters: None, .. } => {
                state.failed_task.get_or_insert(task);
            }
            _ => {}
        }
    }
}

impl State {
    fn phase_of(&mut self, task: TaskId) -> &mut Phase {
        match task {
            TaskId::Map(_) => &mut self.map,
            TaskId::Reduce(_) => &mut self.reduce,
        }
    }

    fn end_task(&mut self, task: TaskId) {
        self.failed_task.take_if(|failed| *failed == task);
        let phase = self.phase_of(task);
        phase.shares_done[task.number()] = 1.0;
        phase.succeeded_tasks += 1;
        if phase.is_done() { self.report_progress() } else { self.report_progress_if_due() }
    }

    fn report_progress_if_due(&mut self) {
        if self.last_report_time.elapsed() >= BETWEEN_REPORTS {
            self.report_progress();
        }
    }

    fn report_progress(&mut self) {
        let report = format!(" map {}% reduce {}%", self.map.percent(), self.reduce.percent());
        if report != self.last_report {
            record("INFO", JOB, &report);
        }
        self.last_report = report;
        self.last_report_time = Instant::now();
    }

    /// A driver takes the lines under `Task Id` for the cause.
    fn report_failed_run(&self, message: &str) {
        let mut cause = message;
        if let Some(task) = self.failed_task {
            let attempt = format!("attempt_{}_{}_0", self.id, task.as_hadoop());
            record("INFO", JOB, &format!("Task Id : {attempt}, Status : FAILED\n{message}"));
            cause = "Task failed";
        }
        record(
            "INFO",
            JOB,
            &format!("Job job_{} failed with state FAILED due to: {cause}", self.id),
        );
        record("ERROR", STREAM_JOB, "Job not successful!");
    }
}

impl Phase {
    fn new(sizes: &[u64]) -> Phase {
        Phase { sizes: sizes.to_vec(), shares_done: vec![0.0; sizes.len()], succeeded_tasks: 0 }
    }

    fn set_read(&mut self, task: TaskId, bytes: u64) {
        let size = self.sizes[task.number()].max(1);
        self.shares_done[task.number()] = bytes.min(size) as f64 / size as f64;
    }

    fn is_done(&self) -> bool {
        self.succeeded_tasks == self.sizes.len()
    }

    /// It is 100 only when every task has succeeded, and 0 for a phase with no tasks.
    fn percent(&self) -> u32 {
        let mean = self.shares_done.iter().sum::<f64>() / self.sizes.len().max(1) as f64;
        let most = if self.is_done() { 100 } else { 99 };
        ((mean * 100.0) as u32).min(most)
    }
}

fn record(level: &str, logger: &str, message: &str) {
    let now = TimeZone::system().to_datetime(Timestamp::now());
    let time = now.strftime("%Y-%m-%d %H:%M:%S,%3f");
    protocol::report::log(&format!("{time} {level} {logger}: {}", printable_lines(message)));
}
