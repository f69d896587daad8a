//! Submits one job and follows it to its end.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};
use host::{ProcessGroup, TempFolder, cleanup};
use job::properties::JOB_NAME;
use job::{Counters, Event, Events, Job, flags};
use protocol::LineReader;

use crate::client::{Client, UTF8_LOCALE, run_undisturbed};
use crate::log::Log;

/// What `yarn application` runs. Named this way, it needs no command but `hadoop`.
const YARN_APPLICATION: [&str; 2] =
    ["org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application"];

pub fn run(client: &Client, jar: &Path, job: &Job, events: &dyn Events) -> Result<Counters> {
    // The local runner links the shipped files into its own folder, and runs the tasks there.
    let folder = TempFolder::new(&client.scratch, "job-")?;
    let log = Arc::new(Mutex::new(Log::default()));
    let ((), _killer) = cleanup::guarded(|| {
        let (client, log) = (client.clone(), Arc::clone(&log));
        Ok(((), move || kill_if_running(&client, &log)))
    })?;

    let (words, (said, end)) = (flags::print(job).concat(), io::pipe()?);
    let mut command = Command::new(&client.program);
    command.arg("jar").arg(jar).args(&words).current_dir(folder.path());
    command.env("HADOOP_ROOT_LOGGER", "INFO,console").env("PWD", folder.path());
    command.env("LC_ALL", UTF8_LOCALE);
    command.stdin(Stdio::null()).stdout(end.try_clone()?).stderr(end);
    let child = ProcessGroup::spawn(command).map_err(|error| match error.kind() {
        io::ErrorKind::ArgumentListTooLong => {
            io::Error::other("the job has too many inputs; name their folder")
        }
        _ => error,
    });
    let child = child.with_context(|| format!("cannot run {}", client.program.display()))?;

    let (mut lines, name) =
        (LineReader::new(said), job.properties.get(JOB_NAME).unwrap_or_default());
    while let Some(line) = lines.next_line()? {
        let line = String::from_utf8_lossy(line);
        let news = log.lock().unwrap().take(&line);
        news.inspect(|news| events.send(Event::Note(&format!("[{name}] {news}"))));
    }
    let status = child.finish()?;
    let mut log = log.lock().unwrap();
    if !status.success() {
        let logs = log.application.as_ref().map(|id| {
            format!("\n  application: {id}\n  its tasks' stderr: yarn logs -applicationId {id} -log_files stderr")
        });
        bail!("Hadoop failed with {status}{}\n  it said:{}", logs.unwrap_or_default(), log.tail());
    }
    log.has_ended = true;
    Ok(std::mem::take(&mut log.counters))
}

/// An application outlives the client that submitted it.
fn kill_if_running(client: &Client, log: &Mutex<Log>) {
    let log = log.lock().unwrap();
    if let Some(id) = log.application.as_ref().filter(|_| !log.has_ended) {
        let outcome = match run_undisturbed(client.command(&YARN_APPLICATION, &["-kill", id])) {
            Ok(()) => format!("killed {id}"),
            Err(_) => format!("if {id} is running, end it with `yarn application -kill {id}`"),
        };
        protocol::report::log(&format!("tabmill: {outcome}"));
    }
}
