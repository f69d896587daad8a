//! The error for a job that has failed on Hadoop.

use std::process::ExitStatus;

use anyhow::{Error, anyhow};
use job::Job;

use crate::client::Client;
use crate::log::Log;
use crate::site::Site;
use crate::task_stderr::{self, AGGREGATION};

pub struct Failure<'a> {
    pub job: &'a Job,
    /// That of Hadoop's client.
    pub status: ExitStatus,
    pub log: &'a Log,
}

impl Failure<'_> {
    /// Its first line is the likeliest cause.
    pub fn to_error(&self, client: &Client, site: &Site) -> Error {
        let mut details = format!("Hadoop failed with {}", self.status);
        let mut add = |label: &str, text: &str| details += &format!("\n  {label}:{text}");
        let mut stderr = Vec::new();
        if let Some(id) = &self.log.application {
            add("application", &format!(" {id}"));
            if let Some(attempt) = self.log.failed_attempt() {
                add("attempt", &format!(" {attempt}"));
                let job_id = id.replace("application_", "job_");
                stderr = task_stderr::fetch(client, site, &job_id, &attempt).unwrap_or_default();
            }
            if !stderr.is_empty() {
                add("stderr", &indented(&stderr));
            }
            if site.properties().flag(AGGREGATION) == Some(false) {
                let place = format!(" stay on the nodes, since {AGGREGATION} is false");
                add("all logs", &format!("{place}; the job's web page links to them"));
            } else {
                add("all logs", &format!(" yarn logs -applicationId {id} -log_files stderr"));
            }
        }
        let said = self.log.tail();
        add("it said", &indented(&said));
        match self.cause(&stderr, &said) {
            Some(cause) => anyhow!("{cause}\n  {details}"),
            None => anyhow!(details),
        }
    }

    /// The error of one of the job's own programs, or the task's last words, or else Hadoop's first
    /// error. Under the local runner, the tasks' stderr is among what Hadoop has `said`.
    fn cause<'l>(&self, stderr: &'l [String], said: &'l [String]) -> Option<&'l str> {
        let of_program = stderr.iter().rev().chain(said).find_map(|line| {
            let (speaker, message) = line.split_once(": ")?;
            self.job.commands().any(|command| command.program() == speaker).then_some(message)
        });
        // Hadoop itself ends a task that is silent or takes too much memory, whatever that has said.
        let is_verdict = |line: &&String| line.contains("Timed out") || line.contains("beyond");
        let last_words = stderr.iter().rfind(|line| !line.starts_with(char::is_whitespace));
        let is_error = |line: &&String| line.contains("Error") || line.contains("Exception");
        let of_hadoop = said.iter().find(is_error).or(said.first());
        of_program.or(said.iter().find(is_verdict).or(last_words).or(of_hadoop).map(String::as_str))
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n    {line}")).collect()
}
