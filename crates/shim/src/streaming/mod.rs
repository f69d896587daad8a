//! `hadoop jar hadoop-streaming.jar`: runs the job on the local engine, and logs as Hadoop's client.

mod log;
mod output;
mod paths;

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use job::flags::{self, Parsed};
use job::{BadPath, Engine, Event, Events, Job};
use local::{LocalEngine, PlayedCluster};

use self::log::ClientLog;
use self::output::Output;
use self::paths::MissingCacheFile;
use crate::files::{FileSystems, System};
use crate::settings::{IN_TRIAL, Settings};
use crate::stand_ins::{self, PROGRAM_FOLDER};

const HELP: &str = "This is Tabmill's stand-in. `tabmill streaming -help` lists the options.";

/// `words` are the job's flags. Returns the exit status.
pub fn run(words: &[String], settings: &Settings) -> u8 {
    let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let submission =
        Submission { settings, cluster_id: started.as_millis(), log: ClientLog::new() };
    match submission.submit(words) {
        Ok(()) => 0,
        Err(error) => {
            submission.log.fail(&error);
            if error.is::<MissingCacheFile>() {
                MissingCacheFile::EXIT_STATUS
            } else {
                BadPath::exit_status(&error)
            }
        }
    }
}

/// One job, on its way from its flags to its verdict.
struct Submission<'a> {
    settings: &'a Settings,
    /// The first number of the job's id. On a cluster, that is the time at which it was started.
    cluster_id: u128,
    log: ClientLog,
}

impl Submission<'_> {
    fn submit(&self, words: &[String]) -> Result<()> {
        let Some(Parsed { mut job, cached, mut warnings }) =
            flags::parse(words, &host::LocalFiles)?
        else {
            protocol::report::log(HELP);
            return Ok(());
        };
        let _guardian = host::cleanup::on_signals()?;
        let files = FileSystems::new(&self.settings.root, &job.properties)?;
        let typed_output = job.output.clone();
        let output = Output::new(&files, &typed_output)?;
        paths::resolve(&mut job, &cached, &files)?;
        job.env.splice(..0, self.settings.variables());
        output.direct(&mut job)?;

        // A check is to notice the files that the job does not ship.
        let as_typed = job.clone();
        warnings.extend(host::mentions::ship_mentioned_files(&mut job)?);
        for warning in &warnings {
            self.log.send(Event::Warning(warning));
        }
        // Tasks get stand-ins of their own, since ours may have been called by their path.
        let scratch = stand_ins::temporary_home(self.settings)?;
        let engine_settings = self.engine_settings(&files, scratch.path());
        self.log.name_job(&engine_settings.job_id(1));
        let counters =
            LocalEngine::new(scratch.path(), engine_settings.clone()).run(&job, &self.log)?;
        output.commit()?;
        self.log.succeed(&counters, &typed_output);

        if self.settings.checks_jobs {
            self.check(as_typed, scratch.path(), engine_settings)?;
        }
        Ok(())
    }

    fn engine_settings(&self, files: &FileSystems, home: &Path) -> local::Settings {
        let cluster = PlayedCluster {
            id: self.cluster_id,
            root: self.settings.root.clone(),
            uri: files.uri(System::Hdfs),
        };
        local::Settings {
            played_cluster: Some(cluster),
            tools: Some(home.join(PROGRAM_FOLDER)),
            ..local::Settings::default()
        }
    }

    fn check(&self, mut job: Job, scratch: &Path, settings: local::Settings) -> Result<()> {
        job.env.push((IN_TRIAL.to_owned(), true.to_string()));
        let verdict = check::run_job(scratch, settings, check::Choices::default(), &job)?;
        self.log.give_verdict(&verdict);
        ensure!(!verdict.has_findings, "the answer may differ on a cluster");
        Ok(())
    }
}
