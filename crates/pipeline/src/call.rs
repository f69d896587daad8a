//! One call of a pipeline, from its parsed flags to its result.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use job::{Engine, Event, Events, Properties, Storage};

use crate::delivery::Destination;
use crate::explain::{self, ClusterForm, Form, PipeForm};
use crate::plan::{self, Options, Plan, Request};
use crate::program::Program;
use crate::run;
use crate::staging::{self, Inputs, Stager, TaskSite};
use crate::values::Value;
use crate::wrong_call::WrongCall;

/// A call whose inputs exist and whose output is free. Nothing has been read or run yet.
pub struct Call<'a> {
    request: Request<'a>,
    inputs: Inputs,
    /// `None` if the result is to be printed.
    destination: Option<Destination<'a>>,
    staging_threads: usize,
}

impl<'a> Call<'a> {
    /// Finds the inputs and checks the output.
    ///
    /// `scratch` is a private folder on this machine, which
    /// the caller removes afterwards. Up to `staging_threads` inputs are unpacked into it at once.
    pub fn new(
        program: &'a Program,
        options: Options,
        storage: Option<&'a dyn Storage>,
        scratch: &'a Path,
        staging_threads: usize,
    ) -> Result<Call<'a>> {
        let inputs = plan::find_inputs(program, storage)?;
        let mut destination = None;
        if let Some(folder) = &options.output {
            let beside = program.ending.beside.keys().cloned().collect();
            let found = Destination::new(folder, options.overwrite, beside, storage)?;
            found.spare_inputs(&inputs)?;
            destination = Some(found);
        }
        let request = Request { program, options, storage, scratch };
        Ok(Call { request, inputs, destination, staging_threads })
    }

    /// Runs the jobs, and prints the result or commits it to the output folder.
    pub fn run(mut self, engine: &dyn Engine, events: &dyn Events) -> Result<()> {
        let site = TaskSite::of(engine);
        // `--resume` must know all of an input before it can tell whether a job is done.
        let allows_streams = site == TaskSite::ThisMachine && !self.request.options.resume;
        self.stage_with(site, allows_streams, events)?;
        let plan = self.plan(site, |bytes| engine.defaults(bytes), events)?;
        run::run(&plan, self.destination.as_ref(), engine, events)
    }

    /// Runs the jobs within `folder` and delivers nothing. Returns the folder of the result.
    /// It may be called again.
    pub fn rehearse(
        &mut self,
        engine: &dyn Engine,
        reducers: u32,
        folder: &Path,
        events: &dyn Events,
    ) -> Result<PathBuf> {
        self.request.options.reducers = Some(reducers);
        let site = TaskSite::of(engine);
        self.stage(site, events)?;
        let plan = self.plan(site, |bytes| engine.defaults(bytes), events)?;
        run::rehearse(&plan, engine, folder, events)
    }

    /// The jobs as a script of plain `hadoop jar` commands.
    ///
    /// `temporary_root` is the URI under which the script keeps the outputs of jobs. `defaults`
    /// gives the task counts for so many bytes of input.
    pub fn as_hadoop_script(
        mut self,
        temporary_root: Option<&str>,
        defaults: fn(u64) -> Properties,
        events: &dyn Events,
    ) -> Result<String> {
        self.stage(TaskSite::Cluster, events)?;
        let form = ClusterForm { request: &self.request, temporary_root };
        self.script(&self.plan(TaskSite::Cluster, defaults, events)?, &form, events)
            .context(WrongCall)
    }

    /// The jobs as a script of Unix pipes, each with one reducer.
    pub fn as_pipe_script(mut self, events: &dyn Events) -> Result<String> {
        self.request.options.reducers = Some(1);
        self.stage(TaskSite::ThisMachine, events)?;
        let plan = self.plan(TaskSite::ThisMachine, |_| Properties::default(), events)?;
        self.script(&plan, &PipeForm { request: &self.request }, events).context(WrongCall)
    }

    /// The jobs as a Mermaid flowchart.
    pub fn as_mermaid(mut self, events: &dyn Events) -> Result<String> {
        // A graph reads no rows, so it takes whatever a cluster would take.
        self.stage(TaskSite::Cluster, events)?;
        let plan = self.plan(TaskSite::Cluster, |_| Properties::default(), events)?;
        explain::flowchart(&plan).context(WrongCall)
    }

    /// Plans the jobs and no more, which finds a wrong name.
    pub fn verify(mut self, events: &dyn Events) -> Result<()> {
        self.stage(TaskSite::Cluster, events)?;
        self.plan(TaskSite::Cluster, |_| Properties::default(), events).map(drop)
    }

    /// Stages all of each input.
    fn stage(&mut self, site: TaskSite, events: &dyn Events) -> Result<()> {
        self.stage_with(site, false, events)
    }

    fn stage_with(
        &mut self,
        site: TaskSite,
        allows_streams: bool,
        events: &dyn Events,
    ) -> Result<()> {
        for warning in &self.request.program.warnings {
            events.send(Event::Warning(warning));
        }
        for input in self.inputs.without_files() {
            events.send(Event::Warning(&format!("the input {} holds no files", input.display())));
        }
        let Request { options, storage, scratch, .. } = &self.request;
        let properties = &options.properties;
        let threads = self.staging_threads;
        // Only a plain run on this machine is sure to gain. A cluster would need the text uploaded,
        // and `--resume` may have no job left to run.
        let to_unpack = if allows_streams { self.worth_unpacking() } else { HashSet::new() };
        self.inputs.stage(&Stager {
            site,
            storage: *storage,
            scratch,
            properties,
            threads,
            allows_streams,
            to_unpack: &to_unpack,
        })
    }

    /// The compressed files to unpack first, among those of the parameters that have `reread`.
    fn worth_unpacking(&self) -> HashSet<PathBuf> {
        let mut files = Vec::new();
        let program = self.request.program;
        for name in &program.reread_params {
            if let Some(Value::Paths(paths)) = program.scope.get(name) {
                files.extend(self.inputs.members_of(paths).map(|member| self.inputs.file(member)));
            }
        }
        staging::worth_unpacking(files, self.request.scratch)
    }

    fn plan(
        &self,
        site: TaskSite,
        defaults: impl FnOnce(u64) -> Properties,
        events: &dyn Events,
    ) -> Result<Plan<'_>> {
        let defaults = defaults(self.inputs.text_bytes());
        let plan = Plan::new(&self.request, &self.inputs, site, defaults, events);
        plan.map_err(|error| self.inputs.name_originals(error))
    }

    fn script(&self, plan: &Plan, form: &dyn Form, events: &dyn Events) -> Result<String> {
        explain::script(plan, self.destination.as_ref(), form, events)
    }
}
