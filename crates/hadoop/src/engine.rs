//! The engine itself. It uploads inputs, and adapts each job to the cluster before submitting it.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use host::{RemoteFolder, elf, tools};
use job::properties::{FIRST_RECORDS, MIN_SPLIT_SIZE, REDUCERS};
use job::{Counters, Engine, Event, Events, InputFile, Job, Properties, Storage, paths, traps};
use protocol::task::{MEMORY_VARIABLE, ORDER_VARIABLE};

use crate::client::{Client, UTF8_LOCALE};
use crate::links::{self, Links};
use crate::parts::PartOrder;
use crate::storage::ClusterStorage;
use crate::{installation, submit};

const BYTES_PER_REDUCER: u64 = 1 << 30;
const MAX_DEFAULT_REDUCERS: u64 = 999;
/// The default size of a block in HDFS.
const DEFAULT_SPLIT_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub struct Settings {
    /// The `hadoop` command. It is looked for unless it is given.
    pub program: Option<PathBuf>,
    /// It is looked for unless it is given.
    pub streaming_jar: Option<PathBuf>,
    /// Properties for every call of `hadoop`.
    pub properties: Properties,
    /// The URI under which temporary folders go. By default it is `/tmp` on the default file
    /// system.
    pub temporary_root: Option<String>,
    /// The bytes of memory for each task that runs one of Tabmill's tools.
    pub memory: Option<usize>,
    /// The folder of the tools to ship.
    pub tools: PathBuf,
}

pub struct HadoopEngine {
    client: Client,
    storage: ClusterStorage,
    streaming_jar: PathBuf,
    memory: Option<usize>,
    tools: PathBuf,
    /// The folders of uploaded inputs, which are removed when the engine is dropped.
    uploads: RefCell<Vec<RemoteFolder>>,
    has_warned_of_dynamic_tool: Cell<bool>,
}

/// The task counts that suit a pipeline over this much input on a cluster.
pub fn defaults(input_bytes: u64) -> Properties {
    let reducers = input_bytes.div_ceil(BYTES_PER_REDUCER).clamp(1, MAX_DEFAULT_REDUCERS);
    let mut properties = Properties::default();
    properties.set(REDUCERS, reducers);
    properties
}

impl HadoopEngine {
    /// `scratch` is a private folder on this machine, which the caller removes afterwards.
    pub fn new(scratch: &Path, settings: Settings) -> Result<HadoopEngine> {
        let program = installation::program(settings.program.as_deref())?;
        let streaming_jar =
            installation::streaming_jar(settings.streaming_jar.as_deref(), &program)?;
        let client =
            Client { program, properties: settings.properties, scratch: scratch.to_owned() };
        Ok(HadoopEngine {
            storage: ClusterStorage::new(client.clone(), settings.temporary_root),
            client,
            streaming_jar,
            memory: settings.memory,
            tools: settings.tools,
            uploads: RefCell::default(),
            has_warned_of_dynamic_tool: Cell::new(false),
        })
    }

    /// Makes local files readable by tasks, and returns the URI of each.
    fn upload(&self, files: &[&Path]) -> Result<Vec<String>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let Links { folder, names } = Links::new(&self.client.scratch, files.iter().copied())?;
        let root = self.storage.temporary_root()?;
        let folder_uri = if root.starts_with("file:") {
            links::file_uri(&folder)?
        } else {
            let holder = RemoteFolder::new(&self.storage, &root)?;
            self.storage.put(&[folder], &holder.uri)?;
            let uri = format!("{}/{}", holder.uri, links::FOLDER_NAME);
            self.uploads.borrow_mut().push(holder);
            uri
        };
        self.storage.catalog.borrow_mut().add_folder(&folder_uri, names.len());
        Ok(names.iter().map(|name| format!("{folder_uri}/{name}")).collect())
    }

    fn ship_tools(&self, job: &mut Job, events: &dyn Events) -> Result<()> {
        let shipped = tools::ship(job, &self.tools)?;
        if !self.has_warned_of_dynamic_tool.get()
            && let Some(tool) = shipped.iter().find(|path| elf::is_dynamic(path))
        {
            self.has_warned_of_dynamic_tool.set(true);
            events.send(Event::Warning(&format!(
                "{} is dynamically linked, and may not start on a node with an older C library; \
                 `make dist` builds static executables",
                tool.display()
            )));
        }
        if let Some(bytes) = self.memory {
            // It goes first, so that a job's own value overrules it.
            job.env.insert(0, (MEMORY_VARIABLE.to_owned(), bytes.to_string()));
        }
        Ok(())
    }

    /// Makes the job name each shipped file of this machine by the URI of a link to it.
    fn link_shipped_files(&self, job: &mut Job) -> Result<()> {
        let shipped = job.files.iter_mut().chain(&mut job.archives);
        let local: Vec<_> = shipped.filter(|file| file.source.starts_with('/')).collect();
        let sources = local.iter().map(|file| Path::new(&file.source));
        let Links { folder, names } = Links::new(&self.client.scratch, sources)?;
        for (file, name) in local.into_iter().zip(names) {
            file.source = links::file_uri(&folder.join(name))?;
        }
        Ok(())
    }

    /// Fixes the files and the split size of a job, which settles the order of its map tasks.
    fn pin_splits(&self, job: &mut Job) -> Result<PartOrder> {
        let size = job.properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(DEFAULT_SPLIT_BYTES).max(1);
        job.properties.set_split_size(size);
        let mut files = Vec::new();
        for input in &job.inputs {
            files.extend(self.files_of(input)?);
        }
        job.inputs =
            files.iter().map(|file| paths::literal(&file.path.to_string_lossy())).collect();
        Ok(PartOrder::new(&files, size))
    }

    /// An input is an imported file, or the output of an earlier job. The parts of that are
    /// returned in the order of its own input.
    fn files_of(&self, input: &str) -> Result<Vec<InputFile>> {
        if let Some(file) = self.storage.catalog.borrow().file(input) {
            return Ok(vec![file.clone()]);
        }
        let mut parts =
            self.storage.list(input)?.with_context(|| format!("{input} has vanished"))?;
        parts.retain(|part| !paths::is_hidden(&part.path));
        if let Some(order) = self.storage.catalog.borrow().part_order(input) {
            parts.sort_by_cached_key(|part| order.position_of(&part.path));
        }
        Ok(parts)
    }
}

impl Engine for HadoopEngine {
    fn storage(&self) -> Option<&dyn Storage> {
        Some(&self.storage)
    }

    fn import(&self, files: &[InputFile]) -> Result<Vec<String>> {
        let local = files.iter().filter(|file| file.uri().is_none());
        let local: Vec<_> = local.map(|file| file.path.as_path()).collect();
        let mut uploaded = self.upload(&local)?.into_iter();
        let mut uris = Vec::new();
        for file in files {
            let uri = match file.uri() {
                Some(uri) => uri.to_owned(),
                None => uploaded.next().expect("each local file was uploaded"),
            };
            self.storage.catalog.borrow_mut().add_file(&uri, file.len);
            uris.push(uri);
        }
        Ok(uris)
    }

    fn defaults(&self, input_bytes: u64) -> Properties {
        defaults(input_bytes)
    }

    /// This can find little, since only the cluster knows which programs and classes it has.
    fn check(&self, job: &Job) -> Result<()> {
        tools::check(job, &self.tools)?;
        job.reducers()?;
        Ok(())
    }

    fn run(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        for warning in traps::in_properties(job) {
            events.send(Event::Warning(&warning));
        }
        events.send(Event::JobStarted(job));

        let mut submitted = job.clone();
        self.ship_tools(&mut submitted, events)?;
        self.link_shipped_files(&mut submitted)?;
        let is_map_only = job.reducers()? == 0;
        let tells_order = job.properties.get(FIRST_RECORDS).is_some();
        let keeps_order = is_map_only || tells_order;
        let part_order = if keeps_order { Some(self.pin_splits(&mut submitted)?) } else { None };
        if tells_order && let Some(order) = &part_order {
            submitted.env.push((ORDER_VARIABLE.to_owned(), order.for_tasks()));
        }
        // A local file system lists a folder in no particular order, which would spoil that of the
        // parts.
        let reads_local_files = submitted.inputs.iter().any(|input| input.starts_with("file:"));
        if !(keeps_order && reads_local_files) {
            submitted.inputs = self.storage.catalog.borrow().abridge(&submitted.inputs);
        }
        // A mapper is told the name of its file, which its JVM would spoil in the C locale.
        if !job.inputs.iter().all(|input| input.is_ascii()) {
            submitted.properties.set("mapreduce.map.env.LC_ALL", UTF8_LOCALE);
        }

        let counters = submit::run(&self.client, &self.streaming_jar, &submitted, events)?;
        if is_map_only && let Some(order) = part_order {
            self.storage.catalog.borrow_mut().add_part_order(&job.output, order);
        }
        events.send(Event::JobFinished { job, counters: &counters });
        Ok(counters)
    }
}
