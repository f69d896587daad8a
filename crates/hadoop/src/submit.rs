//! Submits one job with `hadoop jar`, and follows it to its end.

use std::fs;
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use host::cleanup::{self, Guard};
use host::{ProcessGroup, TempFolder};
use job::properties::INPUT_FOLDERS;
use job::{Counters, Event, Events, Job, flags, paths};
use protocol::LineReader;
use protocol::report::note;

use crate::client::{Client, run_undisturbed};
use crate::failure::Failure;
use crate::log::Log;
use crate::site::Site;

/// What `yarn application` runs. Named this way, it needs no command but `hadoop`.
const YARN_APPLICATION: [&str; 2] =
    ["org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application"];

/// Inputs with more bytes than this are listed in a file. A command line holds about 2 MiB.
const MAX_INPUT_BYTES: usize = 256 << 10;

pub struct Submission<'a> {
    pub client: &'a Client,
    pub site: &'a Site,
    pub streaming_jar: &'a Path,
    pub job: &'a Job,
}

impl Submission<'_> {
    pub fn run(&self, events: &dyn Events) -> Result<Counters> {
        let Submission { client, site, job, .. } = *self;
        // The local runner links the shipped files into the client's folder, and runs the tasks there.
        let folder = TempFolder::new(&client.scratch, "job-")?;
        let own_files = TempFolder::new(&client.scratch, "client-")?;
        let log = Arc::new(Mutex::new(Log::default()));
        let _kill_on_exit = kill_on_exit(client.clone(), Arc::clone(&log));

        let (reader, writer) = io::pipe()?;
        let child = self
            .start(folder.path(), own_files.path(), writer)
            .with_context(|| format!("cannot run {}", client.program.display()))?;
        follow(reader, &log, job, events)?;
        let status = child.finish()?;

        let mut shared = log.lock().unwrap();
        shared.has_ended |= status.success();
        // A signal's clean-up needs the lock, and must not wait for the stderr of a task.
        let log = shared.clone();
        drop(shared);
        if status.success() {
            Ok(log.counters)
        } else {
            Err(Failure { job, status, log: &log }.to_error(client, site))
        }
    }

    /// Starts Hadoop's client in `folder`. Its stdout and stderr both go to `output`.
    fn start(&self, folder: &Path, own_files: &Path, output: PipeWriter) -> Result<ProcessGroup> {
        // The client unpacks its jar there, and cannot remove that if it is killed.
        let options = format!("-Djava.io.tmpdir={}", own_files.display());
        let mut command = self.client.bare_command(&options);
        command.arg("jar").arg(self.streaming_jar).args(self.arguments(own_files)?);
        command.current_dir(folder).env("PWD", folder);
        // A site may have silenced the messages that we follow.
        command.env("HADOOP_ROOT_LOGGER", "INFO,console");
        command.stdout(output.try_clone()?).stderr(output);
        Ok(ProcessGroup::spawn(command)?)
    }

    /// Streaming adds each `-input` to a property, so all but the last may come from a file.
    fn arguments(&self, own_files: &Path) -> Result<Vec<String>> {
        if self.job.inputs.iter().map(String::len).sum::<usize>() <= MAX_INPUT_BYTES {
            return Ok(flags::print(self.job).concat());
        }
        let mut job = self.job.clone();
        let listed: Vec<_> = job.inputs.drain(..job.inputs.len() - 1).collect();
        let escaped = listed.iter().map(|input| input.replace('\\', r"\\").replace(',', r"\,"));
        let list = escaped.collect::<Vec<_>>().join(",");
        let file = own_files.join("inputs.xml");
        fs::write(&file, flags::configuration_text([(INPUT_FOLDERS, list.as_str())]))?;
        let conf = vec!["-conf".to_owned(), paths::text(&file)?.to_owned()];
        Ok([conf, flags::print(&job).concat()].concat())
    }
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

/// An application outlives the client that submitted it, so it is killed unless it has ended. It
/// then leaves behind what the client has staged for it.
fn kill_on_exit(client: Client, log: Arc<Mutex<Log>>) -> Guard {
    cleanup::defer(move || {
        let log = log.lock().unwrap();
        if log.has_ended {
            return;
        }
        if let Some(id) = &log.application {
            kill(&client, id);
        }
        if let Some(folder) = &log.staging_folder
            && let Err(error) = run_undisturbed(client.removal(folder))
        {
            note(&format!("tabmill: warning: cannot remove {folder}: {error}"));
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
