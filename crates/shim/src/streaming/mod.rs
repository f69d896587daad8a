//! `hadoop jar hadoop-streaming.jar`: runs the job on the local engine, and logs as Hadoop's client.

mod log;
mod output;
mod paths;

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use host::TempFolder;
use job::flags::{self, Parsed};
use job::{BadPath, Engine, Event, Events, Job};
use local::{LocalEngine, PlayedCluster};

use self::log::ClientLog;
use self::output::Output;
use self::paths::MissingCacheFile;
use crate::files::{FileSystems, System};
use crate::settings::Settings;

const HELP: &str = "This is Tabmill's stand-in. `tabmill streaming -help` lists the options.";

/// `words` are the job's flags. Returns the exit status.
pub fn run(words: &[String], settings: &Settings) -> u8 {
    let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let client = Client { settings, cluster_id: started.as_millis(), log: ClientLog::new() };
    match client.submit(words) {
        Ok(()) => 0,
        Err(error) => {
            client.log.fail(&error);
            if error.is::<MissingCacheFile>() {
                MissingCacheFile::EXIT_STATUS
            } else {
                BadPath::exit_status(&error)
            }
        }
    }
}

struct Client<'a> {
    settings: &'a Settings,
    /// The first number of the job's id. On a cluster, that is the time at which it was started.
    cluster_id: u128,
    log: ClientLog,
}

impl Client<'_> {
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
        let scratch = scratch_folder()?;
        let engine_settings = self.engine_settings(&files);
        self.log.name_job(&engine_settings.job_id(1));
        let counters =
            LocalEngine::new(scratch.path(), engine_settings.clone()).run(&job, &self.log)?;
        output.commit()?;
        self.log.succeed(&counters, &typed_output);

        if self.settings.checks_jobs {
            self.check(&as_typed, &scratch, engine_settings)?;
        }
        Ok(())
    }

    fn engine_settings(&self, files: &FileSystems) -> local::Settings {
        let cluster = PlayedCluster {
            id: self.cluster_id,
            root: self.settings.root.clone(),
            uri: files.uri(System::Hdfs),
        };
        local::Settings { played_cluster: Some(cluster), ..local::Settings::default() }
    }

    fn check(&self, job: &Job, scratch: &TempFolder, settings: local::Settings) -> Result<()> {
        let verdict = check::run_job(scratch.path(), settings, job)?;
        self.log.give_verdict(&verdict);
        ensure!(!verdict.has_findings, "the answer may differ on a cluster");
        Ok(())
    }
}

fn scratch_folder() -> Result<TempFolder> {
    let parent = std::env::temp_dir();
    TempFolder::outermost(&parent, "tabmill-").with_context(|| {
        format!("cannot keep temporary files in {}; set TMPDIR to another place", parent.display())
    })
}
