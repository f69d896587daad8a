//! The engine itself. It uploads inputs, and adapts each job to the cluster before submitting it.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use host::{cleanup, elf, tools};
use job::properties::{FIRST_RECORDS, MAPPERS, MERGER, MIN_SPLIT_SIZE, REDUCERS};
use job::{Counters, Engine, Event, Events, InputFile, Job, Properties, Storage};
use job::{flags, paths, splits, traps};
use protocol::task::{DEFAULT_MEMORY, MEMORY_VARIABLE, ORDER_VARIABLE};
use protocol::text::parse_size;

use crate::client::{Client, UTF8_LOCALE};
use crate::links::{self, Links, PlainFolder};
use crate::merging::{self, Merging};
use crate::parts::PartOrder;
use crate::site::Site;
use crate::storage::ClusterStorage;
use crate::submit::Submission;
use crate::uploads::Uploads;
use crate::{containers, installation};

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
    /// It is read for the first job.
    site: OnceCell<Site>,
    uploads: RefCell<Uploads>,
    has_warned_of_dynamic_tool: Cell<bool>,
    /// It is dropped last, since the others may still use it.
    _plain_scratch: PlainFolder,
}

/// The task counts that suit a pipeline over this much input on a cluster.
pub fn defaults(input_bytes: u64) -> Properties {
    let reducers = input_bytes.div_ceil(BYTES_PER_REDUCER).clamp(1, MAX_DEFAULT_REDUCERS);
    let mut properties = Properties::default();
    properties.set(REDUCERS, reducers);
    properties
}

/// It is the default, unless the job asks for more mappers or for larger splits.
fn split_size(job: &Job, files: &[InputFile]) -> Result<u64> {
    let bytes: u64 = files.iter().map(|file| file.len).sum();
    let share = job.properties.parsed::<u64>(MAPPERS)?.map(|mappers| bytes / mappers.max(1));
    let least = job.properties.parsed(MIN_SPLIT_SIZE)?.unwrap_or(1);
    Ok(share.unwrap_or(u64::MAX).min(DEFAULT_SPLIT_BYTES).max(least).max(1))
}

impl HadoopEngine {
    /// `scratch` is a private folder on this machine, which the caller removes afterwards.
    pub fn new(scratch: &Path, settings: Settings) -> Result<HadoopEngine> {
        let program = installation::program(settings.program.as_deref())?;
        let streaming_jar =
            installation::streaming_jar(settings.streaming_jar.as_deref(), &program)?;
        let plain_scratch = PlainFolder::new(scratch)?;
        let scratch = plain_scratch.path.clone();
        let client = Client { program, properties: settings.properties, scratch };
        Ok(HadoopEngine {
            storage: ClusterStorage::new(client.clone(), settings.temporary_root),
            client,
            streaming_jar,
            memory: settings.memory,
            tools: settings.tools,
            site: OnceCell::new(),
            uploads: RefCell::default(),
            has_warned_of_dynamic_tool: Cell::new(false),
            _plain_scratch: plain_scratch,
        })
    }

    fn site(&self) -> &Site {
        self.site.get_or_init(|| Site::read(&self.client))
    }

    /// Runs the job as two if its mappers are too many for its one reducer.
    fn run_in_levels(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        let Some(merging) = Merging::of(job)? else { return self.submit(job, events) };
        let mappers = self.count_splits(job)?;
        if !merging.pays_for(mappers) {
            return self.submit(job, events);
        }
        let note =
            format!("[{}] merging the lines of {mappers} mappers in a second job", job.title());
        events.send(Event::Note(&note));
        let first = merging.first_job();
        let _removal = cleanup::defer(self.storage.removal(&first.output));
        let counters = self.submit(&first, events)?;
        let parts = self.files_of(&paths::literal(&first.output))?;
        let second = merging.second_job(&first, parts.iter().map(|part| part.len).sum());
        Ok(merging::joined(counters, &self.submit(&second, events)?))
    }

    /// Adapts the job to the cluster, and runs it there.
    fn submit(&self, job: &Job, events: &dyn Events) -> Result<Counters> {
        let mut submitted = job.clone();
        submitted.properties.remove(MERGER);
        self.ship_tools(&mut submitted, events)?;
        self.site().pin(&mut submitted)?;
        self.link_shipped_files(&mut submitted)?;
        flags::name_in_cache(&mut submitted, |file| paths::remote(file.source.as_ref()).is_some());
        let part_order = self.settle_inputs(&mut submitted)?;

        let HadoopEngine { client, streaming_jar, .. } = self;
        let submission = Submission { client, site: self.site(), streaming_jar, job: &submitted };
        let counters = submission.run(events)?;
        if let Some(order) = part_order {
            self.storage.catalog.borrow_mut().add_part_order(&job.output, order);
        }
        Ok(counters)
    }

    /// Names the inputs as Hadoop is to get them. For a map-only job, returns the order of its parts.
    fn settle_inputs(&self, job: &mut Job) -> Result<Option<PartOrder>> {
        // A mapper is told the name of its file, which its JVM would spoil in the C locale.
        if !job.inputs.iter().all(|input| input.is_ascii()) {
            job.properties.set("mapreduce.map.env.LC_ALL", UTF8_LOCALE);
        }
        let is_map_only = job.reducers()? == 0;
        let tells_order = job.properties.get(FIRST_RECORDS).is_some();
        let keeps_order = is_map_only || tells_order;
        let part_order = if keeps_order { Some(self.pin_splits(job)?) } else { None };
        if tells_order && let Some(order) = &part_order {
            job.env.push((ORDER_VARIABLE.to_owned(), order.for_tasks()));
        }
        // A local file system lists a folder in no particular order, which would spoil that of the
        // parts.
        let reads_local_files = job.inputs.iter().any(|input| input.starts_with("file:"));
        if !(keeps_order && reads_local_files) {
            job.inputs = self.storage.catalog.borrow().abridge(&job.inputs);
        }
        Ok(if is_map_only { part_order } else { None })
    }

    fn ship_tools(&self, job: &mut Job, events: &dyn Events) -> Result<()> {
        let own_properties = job.properties.clone();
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
        if !shipped.is_empty() && self.site().is_known() {
            let memory = job.env.iter().rfind(|(name, _)| name == MEMORY_VARIABLE);
            let bytes =
                memory.and_then(|(_, size)| parse_size(size).ok()).unwrap_or(DEFAULT_MEMORY);
            containers::make_room(job, &own_properties, self.site().properties(), bytes);
            containers::compile_less(job, &own_properties, self.site().properties());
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
        let files = self.input_files(job)?;
        let size = split_size(job, &files)?;
        job.properties.set_split_size(size);
        job.inputs =
            files.iter().map(|file| paths::literal(&file.path.to_string_lossy())).collect();
        Ok(PartOrder::new(&files, size))
    }

    fn count_splits(&self, job: &Job) -> Result<usize> {
        let files = self.input_files(job)?;
        let size = split_size(job, &files)?;
        Ok(files.iter().map(|file| splits::ranges(file, size).len()).sum())
    }

    fn input_files(&self, job: &Job) -> Result<Vec<InputFile>> {
        let mut files = Vec::new();
        for input in &job.inputs {
            files.extend(self.files_of(input)?);
        }
        Ok(files)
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

    fn import(&self, files: &[InputFile], kept: Option<&str>) -> Result<Vec<String>> {
        let local: Vec<_> = files.iter().filter(|file| file.uri().is_none()).collect();
        let mut uploaded = self.uploads.borrow_mut().add(&local, kept, &self.storage)?.into_iter();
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
        let is_first_job = self.site.get().is_none();
        let of_site = if is_first_job { self.site().warning() } else { None };
        for warning in traps::in_properties(job).into_iter().chain(of_site) {
            events.send(Event::Warning(&warning));
        }
        events.send(Event::JobStarted(job));
        let counters = self.run_in_levels(job, events).map_err(|error| {
            anyhow!(self.uploads.borrow().with_own_names(&format!("{error:#}")))
        })?;
        events.send(Event::JobFinished { job, counters: &counters });
        Ok(counters)
    }
}
