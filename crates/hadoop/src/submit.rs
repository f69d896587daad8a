//! Submits one job with `hadoop jar`, and follows it to its end.

use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Error, Result, anyhow};
use host::cleanup::{self, Guard};
use host::{ProcessGroup, TempFolder};
use job::{Counters, Event, Events, Job, flags};
use protocol::LineReader;
use protocol::report::note;

use crate::client::{Client, UTF8_LOCALE, run_undisturbed};
use crate::log::Log;

/// What `yarn application` runs. Named this way, it needs no command but `hadoop`.
const YARN_APPLICATION: [&str; 2] =
    ["org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application"];

pub fn run(client: &Client, jar: &Path, job: &Job, events: &dyn Events) -> Result<Counters> {
    // The local runner links the shipped files into the client's folder, and runs the tasks there.
    let folder = TempFolder::new(&client.scratch, "job-")?;
    let log = Arc::new(Mutex::new(Log::default()));
    let _kill_on_exit = kill_on_exit(client.clone(), Arc::clone(&log));

    let (reader, writer) = io::pipe()?;
    let child = start(client, jar, job, folder.path(), writer)
        .with_context(|| format!("cannot run {}", client.program.display()))?;
    follow(reader, &log, job, events)?;
    let status = child.finish()?;

    let mut log = log.lock().unwrap();
    if !status.success() {
        return Err(failure(status, &log, job));
    }
    log.has_ended = true;
    Ok(std::mem::take(&mut log.counters))
}

/// Starts Hadoop's client in `folder`. Its stdout and stderr both go to `output`.
fn start(
    client: &Client,
    jar: &Path,
    job: &Job,
    folder: &Path,
    output: PipeWriter,
) -> io::Result<ProcessGroup> {
    let mut command = Command::new(&client.program);
    command.arg("jar").arg(jar).args(flags::print(job).concat());
    command.current_dir(folder).env("PWD", folder);
    // A site may have silenced the messages that we follow.
    command.env("HADOOP_ROOT_LOGGER", "INFO,console").env("LC_ALL", UTF8_LOCALE);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    ProcessGroup::spawn(command).map_err(|error| match error.kind() {
        io::ErrorKind::ArgumentListTooLong => {
            io::Error::other("the job has too many inputs; name their folder")
        }
        _ => error,
    })
}

/// Reads all that the client prints, and passes on what tells of progress.
fn follow(output: PipeReader, log: &Mutex<Log>, job: &Job, events: &dyn Events) -> Result<()> {
    let mut lines = LineReader::new(output);
    while let Some(line) = lines.next_line()? {
        let line = String::from_utf8_lossy(line);
        let progress = log.lock().unwrap().read_line(&line);
        if let Some(progress) = progress {
            events.send(Event::Note(&format!("[{}] {progress}", job.title())));
        }
    }
    Ok(())
}

fn failure(status: ExitStatus, log: &Log, job: &Job) -> Error {
    let mut message = format!("Hadoop failed with {status}");
    if let Some(cause) = log.cause(job) {
        message = format!("{cause}\n  {message}");
    }
    if let Some(id) = &log.application {
        message += &format!("\n  application: {id}");
        message +=
            &format!("\n  its tasks' stderr: yarn logs -applicationId {id} -log_files stderr");
    }
    anyhow!("{message}\n  it said:{}", log.tail())
}

/// An application outlives the client that submitted it, so it is killed unless it has ended.
fn kill_on_exit(client: Client, log: Arc<Mutex<Log>>) -> Guard {
    cleanup::defer(move || {
        let log = log.lock().unwrap();
        if let Some(id) = &log.application
            && !log.has_ended
        {
            kill(&client, id);
        }
    })
}

fn kill(client: &Client, id: &str) {
    let outcome = match run_undisturbed(client.command(&YARN_APPLICATION, &["-kill", id])) {
        Ok(()) => format!("killed {id}"),
        Err(_) => format!("if {id} is running, end it with `yarn application -kill {id}`"),
    };
    note(&format!("tabmill: {outcome}"));
}
