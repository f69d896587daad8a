//! The properties that do what a flag does. Whoever makes a job calls these functions, so that a
//! property means the same on a command line and in a pipeline file.

use anyhow::Result;

use crate::command::Command;
use crate::job::{Job, Shipped};

pub const PARTITIONER_CLASS: &str = "mapred.partitioner.class";
const MAPPER_CLASS: &str = "mapred.mapper.class";
const COMBINER_CLASS: &str = "mapred.combiner.class";
pub const REDUCER_CLASS: &str = "mapred.reducer.class";

/// These two do what `-cacheFile` and `-cacheArchive` do.
pub const CACHE_FILES: &str = "mapreduce.job.cache.files";
pub const CACHE_ARCHIVES: &str = "mapreduce.job.cache.archives";

/// Gives each part that no flag has filled to the class that a property names.
pub fn take_classes(job: &mut Job) {
    let has_reducers = !matches!(job.reducers(), Ok(0));
    let Job { properties, mapper, combiner, reducer, partitioner, .. } = job;
    let class = |name| properties.get(name).map(str::trim);
    let mut parts = vec![(mapper, MAPPER_CLASS)];
    if has_reducers {
        parts.extend([(combiner, COMBINER_CLASS), (reducer, REDUCER_CLASS)]);
    }
    for (command, property) in parts {
        if command.is_none() {
            *command = class(property).and_then(Command::from_hadoop);
        }
    }
    if partitioner.is_none() {
        *partitioner = class(PARTITIONER_CLASS).map(str::to_owned);
    }
}

/// Ships what the properties of the distributed cache name, and returns those items.
///
/// This is only for a job that runs on this machine. Hadoop reads the properties itself, and takes
/// a plain path in them for one of its own file system.
pub fn ship_cached(job: &mut Job) -> Result<Vec<Shipped>> {
    let listed = |name| -> Result<Vec<Shipped>> {
        let uris = job.properties.get(name).into_iter().flat_map(|list| list.split(','));
        uris.map(|uri| Shipped::from_uri(uri.trim())).collect()
    };
    let files = listed(CACHE_FILES)?;
    let archives = listed(CACHE_ARCHIVES)?;
    files.iter().try_for_each(|file| job.ship(file.clone()))?;
    archives.iter().try_for_each(|archive| job.ship_archive(archive.clone()))?;
    Ok([files, archives].concat())
}
