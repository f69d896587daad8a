//! Finds Hadoop on this machine.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use host::glob;
use host::programs;

/// Where Apache's archive and the distributions keep the jar, from the installation's root.
const JAR_FOLDERS: [&str; 4] = ["share/hadoop/tools/lib", "../hadoop-mapreduce", "lib", "."];

pub fn program(given: Option<&Path>) -> Result<PathBuf> {
    let search_path = programs::search_path(None)?;
    let find = |path: &Path| programs::find_executable(path.to_str()?, &search_path);
    if let Some(given) = given {
        let found = find(&std::path::absolute(given)?);
        return found.with_context(|| format!("--hadoop {} is not an executable", given.display()));
    }
    let at_home = || find(&variable("HADOOP_HOME")?.join("bin/hadoop"));
    find(Path::new("hadoop")).or_else(at_home).context(
        "the `hadoop` command was not found; put it on PATH, set HADOOP_HOME, or name it with --hadoop",
    )
}

pub fn streaming_jar(given: Option<&Path>, program: &Path) -> Result<PathBuf> {
    if let Some(given) = given {
        ensure!(given.is_file(), "--streaming-jar {} is not a file", given.display());
        return Ok(std::path::absolute(given)?);
    }
    let around_program = program.canonicalize()?.ancestors().nth(2).map(Path::to_owned);
    let roots = [variable("HADOOP_HOME"), variable("HADOOP_MAPRED_HOME"), around_program];
    let folders =
        roots.into_iter().flatten().flat_map(|root| JAR_FOLDERS.map(|path| root.join(path)));
    let is_it = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("hadoop-streaming")
            && name.ends_with(".jar")
            && !["sources", "test"].iter().any(|kind| name.contains(kind))
    };
    folders.flat_map(|folder| glob::children(&folder).unwrap_or_default()).find(is_it).context(
        "hadoop-streaming.jar was not found; set HADOOP_HOME, or name it with --streaming-jar",
    )
}

fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name)?).ok()
}
