//! Lowers a step to a job, by filling in its names.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use job::implied;
use job::properties::{JOB_NAME, MERGER, MIN_SPLIT_SIZE, REDUCERS};
use job::{Command, Job, Properties, Shipped, Storage, paths};
use protocol::starts;

use super::shuffle::{self, SecondarySort};
use crate::language::{Shuffle, SortColumn, Step, Template, Word, prefix_of};
use crate::program::Program;
use crate::staging::{Inputs, Item};
use crate::values::{FileWord, Filler, Scope, Value, under_own_name};

/// Finds the files of every INPUT that some job names. It needs only the parameters' values.
pub fn find_inputs(program: &Program, storage: Option<&dyn Storage>) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    for step in &program.steps {
        let scope = &program.scope.for_first_input_of(step);
        // What a `let` picks later is always one of the other INPUTs.
        let known = step.input.iter().filter(|template| template.lone_dotted_name().is_none());
        for item in items(step, known, scope).map_err(|error| step.error("input", error))? {
            if let Item::Paths(paths) = item {
                paths.iter().try_for_each(|path| inputs.add(path, storage))?;
            }
        }
    }
    Ok(inputs)
}

pub fn input_items(step: &Step, scope: &Scope) -> Result<Vec<Item>> {
    items(step, &step.input, scope)
}

fn items<'a>(
    step: &Step,
    templates: impl IntoIterator<Item = &'a Template>,
    scope: &Scope,
) -> Result<Vec<Item>> {
    let mut filler = Filler::new(scope, FileWord::Location);
    let mut items = Vec::new();
    let mut results: Vec<String> = Vec::new();
    for template in templates {
        items.push(match template.lone_name().and_then(|name| scope.get(name)) {
            Some(Value::File(output)) => Item::Output(output.clone()),
            Some(Value::Results(names)) => {
                // As with a file, a result that two items hold is read once.
                let new: Vec<_> =
                    names.iter().filter(|name| !results.contains(name)).cloned().collect();
                items.extend(scope.outputs_of(&new).into_iter().map(Item::Output));
                results.extend(new);
                continue;
            }
            Some(Value::Paths(paths)) => Item::Paths(paths.clone()),
            _ => {
                let paths = filler.words(template)?.into_iter().map(PathBuf::from);
                // A path that starts with a value is the user's, so it is not relative to the file.
                Item::Paths(if template.starts_with_name() {
                    paths.collect()
                } else {
                    paths.map(|path| step.place.source.resolve(&path)).collect()
                })
            }
        });
    }
    Ok(items)
}

/// The step's job, with neither inputs nor an output. Its own `conf` wins over `defaults`.
pub fn job(step: &Step, scope: &Scope, defaults: &Properties) -> Result<Job> {
    let listed_files =
        listed(step, &step.files, scope).map_err(|error| step.error("files", error))?;
    let mut lowering = Lowering {
        step,
        filler: Filler::new(scope, FileWord::Link),
        job: Job { properties: defaults.clone(), ..Job::default() },
    };
    lowering.job.properties.set(JOB_NAME, &step.name);
    if let Some(Value::Words(words)) =
        scope.get(&format!("{}{}", prefix_of(&step.name), starts::NAME))
    {
        lowering.job.properties.set(starts::NAME, words.join(" "));
    }
    lowering.set_commands()?;
    lowering.set_env()?;
    if step.shuffle == Shuffle::Lines {
        shuffle::whole_lines(&mut lowering.job);
    }
    lowering.set_classes()?;
    lowering.set_conf()?;
    lowering.set_reducers()?;

    let merger = step.merger.as_ref().map(|words| lowering.command("merger", words));
    let mut merger = merger.transpose()?;

    let Lowering { mut job, filler, .. } = lowering;
    if let Some(sort) = secondary_sort(step, scope)? {
        sort.apply(step, &mut job).map_err(|error| step.error("conf", error))?;
    }
    if step.shuffle == Shuffle::Lines {
        shuffle::settle_partitioner(step, &mut job);
    }
    implied::take_classes(&mut job);
    for file in listed_files.into_iter().chain(filler.into_named_files()) {
        job.ship(file).map_err(|error| step.error("files", error))?;
    }
    let archives = listed(step, &step.archives, scope);
    archives
        .and_then(|archives| archives.into_iter().try_for_each(|archive| job.ship_archive(archive)))
        .map_err(|error| step.error("archives", error))?;
    carry_awkward_env(&mut job, merger.as_mut());
    if let Some(merger) = merger {
        job.properties.set(MERGER, merger.to_hadoop());
    }
    Ok(job)
}

fn secondary_sort(step: &Step, scope: &Scope) -> Result<Option<SecondarySort>> {
    let columns =
        |key, templates| sort_columns(templates, scope).map_err(|error| step.error(key, error));
    let partition = columns("partition-by", &step.partition_by)?;
    if !partition.iter().all(SortColumn::is_plain) {
        return Err(step.error("partition-by", "`num` and `desc` belong in `sort-by`"));
    }
    Ok(SecondarySort::new(partition, columns("sort-by", &step.sort_by)?))
}

fn sort_columns(templates: &[Template], scope: &Scope) -> Result<Vec<SortColumn>> {
    let mut filler = Filler::new(scope, FileWord::Link);
    let mut columns = Vec::new();
    for template in templates {
        for list in filler.words(template)? {
            columns.extend(SortColumn::parse_list(&list)?);
        }
    }
    Ok(columns)
}

/// A warning, if the step's reducer would not get the lines of a group one after another.
pub fn order_warning(step: &Step, scope: &Scope) -> Option<String> {
    let sort = secondary_sort(step, scope).ok()??;
    let problem = "this does not start with the columns of `partition-by`, so a reducer gets the \
                   lines of its groups mixed; to keep each group together, name those first";
    (!sort.keeps_groups_together()).then(|| step.error("sort-by", problem).to_string())
}

/// What the step lists under `files` or `archives`.
fn listed(step: &Step, templates: &[Template], scope: &Scope) -> Result<Vec<Shipped>> {
    let mut files = Vec::new();
    for item in items(step, templates, scope)? {
        match item {
            Item::Output(output) => files.push(output),
            Item::Paths(paths) => {
                for path in paths {
                    files.push(under_chosen_name(&path)?);
                }
            }
        }
    }
    Ok(files)
}

/// Reads `PATH` or `PATH#NAME`. If a file has the `#` in its own name, that file is meant.
fn under_chosen_name(item: &Path) -> Result<Shipped> {
    if let Some((path, link)) = item.to_str().and_then(|text| text.rsplit_once('#'))
        && !paths::without_file_scheme(item)?.exists()
    {
        return Ok(Shipped { link: link.to_owned(), ..under_own_name(path.as_ref())? });
    }
    under_own_name(item)
}

/// A job that is being filled in, one key of its step after another.
struct Lowering<'a> {
    step: &'a Step,
    filler: Filler<'a>,
    job: Job,
}

impl Lowering<'_> {
    fn set_commands(&mut self) -> Result<()> {
        let step = self.step;
        self.job.mapper = Some(self.command("mapper", &step.mapper)?);
        if let Some(words) = &step.combiner {
            self.job.combiner = Some(self.command("combiner", words)?);
        }
        if let Some(words) = &step.reducer {
            self.job.reducer = Some(self.command("reducer", words)?);
        }
        Ok(())
    }

    fn set_env(&mut self) -> Result<()> {
        for (name, template) in &self.step.env {
            if let Some(value) = self.value("env", template)? {
                self.job.env.push((name.clone(), value));
            }
        }
        Ok(())
    }

    fn set_classes(&mut self) -> Result<()> {
        let step = self.step;
        self.job.input_format = self.optional_value("inputformat", &step.input_format)?;
        self.job.output_format = self.optional_value("outputformat", &step.output_format)?;
        self.job.partitioner = self.optional_value("partitioner", &step.partitioner)?;
        Ok(())
    }

    fn set_conf(&mut self) -> Result<()> {
        for (name, template) in &self.step.conf {
            let Some(value) = self.value("conf", template)? else { continue };
            // Of two floors for the size of a split, the higher holds.
            if name == MIN_SPLIT_SIZE
                && let Some(floor) = self.job.properties.parsed::<u64>(MIN_SPLIT_SIZE)?
                && value.parse().is_ok_and(|own: u64| own <= floor)
            {
                continue;
            }
            self.job.properties.set(name, value);
        }
        Ok(())
    }

    fn set_reducers(&mut self) -> Result<()> {
        if let Some(count) = self.optional_value("reducers", &self.step.reducers)? {
            self.job.properties.set(REDUCERS, count);
        }
        if self.job.reducer.is_none() {
            self.job.properties.set(REDUCERS, 0);
        } else {
            let has_reducers = self.job.properties.get(REDUCERS) != Some("0");
            ensure!(has_reducers, "a job with a reducer cannot have 0 reducers");
        }
        Ok(())
    }

    fn command(&mut self, key: &str, words: &[Word]) -> Result<Command> {
        self.filler.command(words).map_err(|error| self.step.error(key, error))
    }

    fn optional_value(&mut self, key: &str, template: &Option<Template>) -> Result<Option<String>> {
        template.as_ref().map_or(Ok(None), |template| self.value(key, template))
    }

    fn value(&mut self, key: &str, template: &Template) -> Result<Option<String>> {
        self.filler.at_most_one(template).map_err(|error| self.step.error(key, error))
    }
}

/// Hadoop's `-cmdenv` cuts a value at its spaces and expands `$`. So every variable whose value is
/// not plain is set by `env`, in front of each command.
fn carry_awkward_env(job: &mut Job, merger: Option<&mut Command>) {
    let is_plain = |value: &str| value.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'$');
    let awkward = job.env.extract_if(.., |(_, value)| !is_plain(value));
    let assignments: Vec<_> = awkward.map(|(name, value)| format!("{name}={value}")).collect();
    if assignments.is_empty() {
        return;
    }
    // A class runs inside the engine, where `env` cannot start it.
    let reducer = job.reducer.as_mut().filter(|reducer| !reducer.is_aggregate());
    let commands =
        [job.mapper.as_mut(), job.combiner.as_mut(), merger, reducer].into_iter().flatten();
    for command in commands.filter(|command| !command.is_hadoop_class()) {
        let is_shipped = job.files.iter().any(|file| file.link == command.program());
        let mut words = vec!["env".to_owned()];
        if assignments[0].starts_with('-') {
            words.push("--".to_owned());
        }
        words.extend_from_slice(&assignments);
        words.extend(words_after_env(command, is_shipped));
        *command = Command::new(words).expect("it starts with `env`");
    }
}

/// The words by which `env` runs a command. Unlike an engine, `env` does not look in the task's
/// folder by itself, and it takes a program with `=` in its name for one more variable.
pub fn words_after_env(command: &Command, is_shipped: bool) -> Vec<String> {
    let mut words = command.words().to_vec();
    if is_shipped {
        words[0].insert_str(0, "./");
    }
    if command.program().contains('=') {
        words.splice(..0, ["sh", "-c", r#"exec "$@""#, "sh"].map(String::from));
    }
    words
}
