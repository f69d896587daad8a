//! What `run`, `explain` and `check` share: a pipeline, its flags, and an engine for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use clap::value_parser;
use hadoop::HadoopEngine;
use host::Outlet;
use job::{Engine, Properties};
use local::{LocalEngine, TaskOrder};
use pipeline::{BUILT_IN, Chain, Delivery, Options};
use protocol::text::parse_size;
use report::{Reporter, Style};

use crate::chain;
use crate::exit::{Failure, wrong_call};
use crate::reporting::Reporting;
use crate::resources::Resources;

// Clap cannot know a pipeline's flags before the pipeline is loaded. So on a first pass it takes
// the pipeline's name for an unknown subcommand, and collects that and all the words after it.
#[derive(clap::Subcommand)]
pub enum PipelineAndRest {
    #[command(external_subcommand)]
    Words(Vec<OsString>),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Flags of every run")]
pub struct Flags {
    /// Write a folder of parts instead of printing the rows
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Replace an earlier result in that folder, once the new one is whole
    #[arg(long)]
    overwrite: bool,
    /// Keep the finished jobs of a run that fails, and run only what is missing or changed
    #[arg(long)]
    resume: bool,
    /// Stop after this job or step, whose output is then the result
    #[arg(long, value_name = "JOB")]
    until: Option<String>,
    /// Copy each job's output to DIR/JOB
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Reducers for jobs that pin none [default: by the input's size]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    reducers: Option<u32>,
    /// Input per mapper, such as 64M [default: an even share per core]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    split_size: Option<usize>,
    #[command(flatten)]
    pub resources: Resources,
    #[command(flatten)]
    pub reporting: Reporting,
    /// Where the jobs run
    #[arg(long, value_enum, default_value_t)]
    pub engine: EngineName,
    /// Set a Hadoop property for every job, such as mapreduce.job.queuename=etl
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = parse_property)]
    properties: Vec<(String, String)>,
    /// The hadoop command [default: on PATH, or in $HADOOP_HOME]
    #[arg(long, value_name = "FILE")]
    hadoop: Option<PathBuf>,
    /// Hadoop's streaming jar [default: in $HADOOP_HOME, or near the hadoop command]
    #[arg(long, value_name = "FILE")]
    streaming_jar: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum EngineName {
    #[default]
    Local,
    Hadoop,
}

/// The words after `tabmill`. A built-in pipeline's name may stand there without `run`.
pub fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().skip(1).collect();
    if words.first().is_some_and(|first| BUILT_IN.iter().any(|(name, _)| first == name)) {
        words.insert(0, "run".into());
    }
    words
}

/// Reads the command line again, with the parameters of its pipelines as flags.
pub fn parse<F: clap::Args>(call: Option<PipelineAndRest>) -> Result<(Chain, F), Failure> {
    let Some(PipelineAndRest::Words(from_name)) = call else {
        return Err(wrong_call(anyhow!("name a pipeline; `tabmill list` shows the built-in ones")));
    };
    let mut words = command_line();
    let subcommand = words.remove(0);
    let start = words.len() - from_name.len();
    chain::parse(&subcommand.to_string_lossy(), words, start).map_err(wrong_call)
}

impl Flags {
    pub fn reporter(&self, title: &str) -> Result<Reporter> {
        let reporter = self.reporting.reporter(title, Style::Brief, self.output.as_deref())?;
        self.resources.warn(&reporter);
        Ok(reporter)
    }

    /// What becomes of a result that is not printed to a terminal.
    pub fn delivery(&self) -> Delivery {
        Delivery {
            has_folder: self.output.is_some(),
            is_on_terminal: false,
            until: self.until.clone(),
        }
    }

    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            output: self.output.clone(),
            overwrite: self.overwrite,
            resume: self.resume,
            keep: self.keep.clone(),
            reducers: self.reducers,
            split_size: self.split_size,
            properties: self.properties(),
            tools: tools()?,
            local_slots: matches!(self.engine, EngineName::Local)
                .then(|| self.resources.settings().slots()),
            task_memory: match self.engine {
                EngineName::Local => Some(self.resources.settings().task_memory()),
                EngineName::Hadoop => self.resources.settings().memory,
            },
        })
    }

    /// `outlet` is stdout, if the tasks of a local run may write there themselves.
    pub fn engine(&self, scratch: &Path, outlet: Option<Arc<Outlet>>) -> Result<Box<dyn Engine>> {
        if self.engine == EngineName::Hadoop {
            ensure!(!self.reporting.find_bad_record, "--find-bad-record needs the local engine");
            return Ok(Box::new(self.hadoop_engine(scratch)?));
        }
        let is_for_hadoop = self.hadoop.is_some()
            || self.streaming_jar.is_some()
            || self.resources.remote_tmp().is_some();
        ensure!(
            !is_for_hadoop,
            "--hadoop, --streaming-jar and a URI for --tmp need --engine hadoop"
        );
        let settings = local::Settings { outlet, ..self.local_settings()? };
        Ok(Box::new(LocalEngine::new(scratch, settings)))
    }

    pub fn local_settings(&self) -> Result<local::Settings> {
        Ok(local::Settings {
            tools: Some(tools()?),
            task_order: TaskOrder::AsInput,
            uses_declarations: true,
            hooks: check::on_failure(self.reporting.find_bad_record),
            ..self.resources.settings()
        })
    }

    pub fn hadoop_engine(&self, scratch: &Path) -> Result<HadoopEngine> {
        let settings = hadoop::Settings {
            program: self.hadoop.clone(),
            streaming_jar: self.streaming_jar.clone(),
            properties: self.properties(),
            temporary_root: self.resources.remote_tmp().map(str::to_owned),
            memory: self.resources.settings().memory,
            tools: tools()?,
        };
        HadoopEngine::new(scratch, settings)
    }

    fn properties(&self) -> Properties {
        let mut properties = Properties::default();
        for (name, value) in &self.properties {
            properties.set(name, value);
        }
        properties
    }
}

/// The folder of the `mr-*` executables, which lie beside this one.
pub fn tools() -> Result<PathBuf> {
    let mut path = std::env::current_exe()?;
    path.pop();
    Ok(path)
}

fn parse_property(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
