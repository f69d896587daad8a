//! The engine's settings, and its side of the `Engine` trait.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::{RemoteFolder, tools};
use job::properties::{MIN_SPLIT_SIZE, REDUCERS};
use job::{Counters, Engine, Event, Events, InputFile, Job, Properties, Storage, paths};
use protocol::task::MEMORY_VARIABLE;

use crate::client::{Client, UTF8_LOCALE};
use crate::inputs::{Known, part_number, part_order};
use crate::{installation, submit};

const BYTES_PER_REDUCER: u64 = 1 << 30;
const MAX_DEFAULT_REDUCERS: u64 = 999;
/// HDFS's default block.
const DEFAULT_SPLIT_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub struct Settings {
    /// This and the jar are looked for unless they are given.
    pub program: Option<PathBuf>,
    pub streaming_jar: Option<PathBuf>,
    /// For every call of `hadoop`.
    pub properties: Properties,
    /// A URI. By default, `/tmp` on the default file system.
    pub temporary_root: Option<String>,
    /// For each `mr-*` task.
    pub memory: Option<usize>,
    /// The folder of the executables to ship.
    pub tools: PathBuf,
}

pub struct HadoopEngine {
    pub(crate) client: Client,
    pub(crate) temporary_root: OnceCell<String>,
    pub(crate) known: RefCell<Known>,
    streaming_jar: PathBuf,
    memory: Option<usize>,
    tools: PathBuf,
    uploads: RefCell<Vec<RemoteFolder>>,
    has_warned: Cell<bool>,
}

/// The task counts that suit a pipeline over this much input on a cluster.
pub fn defaults(input_bytes: u64) -> Properties {
    let mut properties = Properties::default();
    properties
        .set(REDUCERS, input_bytes.div_ceil(BYTES_PER_REDUCER).clamp(1, MAX_DEFAULT_REDUCERS));
    properties
}

impl HadoopEngine {
    /// `scratch` is a private folder on this machine, which the caller removes afterwards.
    pub fn new(scratch: &Path, settings: Settings) -> Result<HadoopEngine> {
        let Settings { program, streaming_jar, properties, temporary_root, memory, tools } =
            settings;
        let program = installation::program(program.as_deref())?;
        Ok(HadoopEngine {
            streaming_jar: installation::streaming_jar(streaming_jar.as_deref(), &program)?,
            client: Client { program, properties, scratch: scratch.to_owned() },
            temporary_root: temporary_root.map_or_else(OnceCell::new, OnceCell::from),
            known: RefCell::default(),
            memory,
            tools,
            uploads: RefCell::default(),
            has_warned: Cell::new(false),
        })
    }

    /// A new folder of links to `files`, and their names in it, which Hadoop cannot misread.
    fn link_all<'a>(
        &self,
        files: impl Iterator<Item = &'a Path>,
    ) -> Result<(PathBuf, Vec<String>)> {
        let folder = tempfile::tempdir_in(&self.client.scratch)?.keep().join("files");
        fs::create_dir(&folder)?;
        let link = |(number, file)| {
            let name = paths::plain_name(number, file);
            symlink(std::path::absolute(file)?, folder.join(&name))?;
            Ok(name)
        };
        let names = files.enumerate().map(link).collect::<Result<_>>()?;
        Ok((folder, names))
    }

    /// The URI under which tasks can read a local folder.
    fn upload(&self, folder: PathBuf) -> Result<String> {
        let root = self.temporary_root()?;
        if root.starts_with("file:") {
            return Ok(format!("file://{}", paths::text(&folder)?));
        }
        let holder = RemoteFolder::new(self, &root)?;
        self.put(&[folder], &holder.uri)?;
        let uri = format!("{}/files", holder.uri);
        self.uploads.borrow_mut().push(holder);
        Ok(uri)
    }

    fn ship(&self, job: &mut Job, events: &dyn Events) -> Result<()> {
        let shipped = tools::ship(job, &self.tools)?;
        if let Some(dynamic) = shipped.iter().find(|path| host::elf::is_dynamic(path))
            && !self.has_warned.replace(true)
        {
            events.send(Event::Warning(&format!(
                "{} is dynamically linked, and may not start on a node with an older C library; \
                 `make dist` builds static executables",
                dynamic.display()
            )));
        }
        job.env
            .splice(..0, self.memory.map(|bytes| (MEMORY_VARIABLE.to_owned(), bytes.to_string())));
        let mut local: Vec<_> =
            job.files.iter_mut().filter(|file| file.source.starts_with('/')).collect();
        let (folder, names) = self.link_all(local.iter().map(|file| Path::new(&file.source)))?;
        for (file, name) in local.iter_mut().zip(names) {
            file.source = format!("file://{}", paths::text(&folder.join(name))?);
        }
        Ok(())
    }

    /// Pins the size of a map-only job's splits, so as to know which part is from where.
    fn pin_splits(&self, job: &mut Job) -> Result<Vec<usize>> {
        let size = job.properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(DEFAULT_SPLIT_BYTES).max(1);
        job.properties.set_split_size(size);
        let mut files = Vec::new();
        for input in &job.inputs {
            let known = self.known.borrow().file(input).cloned();
            files.extend(known.map_or_else(|| self.parts_of(input), |file| Ok(vec![file]))?);
        }
        job.inputs =
            files.iter().map(|file| paths::literal(&file.path.to_string_lossy())).collect();
        Ok(part_order(&files, size))
    }

    /// The parts of an earlier job, in the order of its input.
    fn parts_of(&self, output: &str) -> Result<Vec<InputFile>> {
        let mut parts = self.list(output)?.with_context(|| format!("{output} has vanished"))?;
        parts.retain(|part| !paths::is_hidden(&part.path));
        let known = self.known.borrow();
        if let Some((_, order)) =
            known.part_orders.iter().find(|(uri, _)| paths::literal(uri) == output)
        {
            parts.sort_by_cached_key(|part| {
                part_number(&part.path)
                    .and_then(|(number, _)| order.iter().position(|&n| n == number))
            });
        }
        Ok(parts)
    }
}

impl Engine for HadoopEngine {
    fn storage(&self) -> Option<&dyn Storage> {
        Some(self)
    }

    fn import(&self, files: &[InputFile]) -> Result<Vec<String>> {
        let local = files.iter().filter(|file| file.uri().is_none());
        let (folder, names) = self.link_all(local.map(|file| file.path.as_path()))?;
        let folder = if names.is_empty() { String::new() } else { self.upload(folder)? };
        let mut known = self.known.borrow_mut();
        known.folder_sizes.insert(folder.clone(), names.len());
        let mut copies = names.iter().map(|name| format!("{folder}/{name}"));
        let locate = |file: &InputFile| {
            let uri = file.uri().map(str::to_owned).or_else(|| copies.next()).unwrap_or_default();
            known.add(&uri, file.len);
            uri
        };
        Ok(files.iter().map(locate).collect())
    }

    fn defaults(&self, input_bytes: u64) -> Properties {
        defaults(input_bytes)
    }

    /// Only the cluster knows its other programs and classes.
    fn check(&self, job: &Job) -> Result<()> {
        tools::check(job, &self.tools)?;
        job.reducers().map(drop)
    }

    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        job::traps::in_properties(job).iter().for_each(|trap| events.send(Event::Warning(trap)));
        events.send(Event::JobStarted(job));
        let mut submitted = job.clone();
        self.ship(&mut submitted, events)?;
        let order = (job.reducers()? == 0).then(|| self.pin_splits(&mut submitted)).transpose()?;
        // A local file system lists a folder in no particular order.
        if order.is_none() || !submitted.inputs.iter().any(|input| input.starts_with("file:")) {
            submitted.inputs = self.known.borrow().abridge(&submitted.inputs);
        }
        if !job.inputs.iter().all(|name| name.is_ascii()) {
            submitted.properties.set("mapreduce.map.env.LC_ALL", UTF8_LOCALE);
        }
        let counters = submit::run(&self.client, &self.streaming_jar, &submitted, events)?;
        self.known.borrow_mut().part_orders.extend(order.map(|order| (job.output.clone(), order)));
        events.send(Event::JobFinished { job, counters: &counters });
        Ok(counters)
    }
}
