//! Finds the `hadoop` command, its configuration and the streaming jar on this machine.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use host::{glob, programs};

/// Where Apache's archive and the distributions keep the jar, from the installation's root.
const JAR_FOLDERS: [&str; 4] = ["share/hadoop/tools/lib", "../hadoop-mapreduce", "lib", "."];

/// The variables with paths, or with lists of them, that Hadoop's script and its client read.
const PATH_VARIABLES: [&str; 14] = [
    "HADOOP_CLASSPATH",
    "HADOOP_COMMON_HOME",
    "HADOOP_CONF_DIR",
    "HADOOP_HDFS_HOME",
    "HADOOP_HOME",
    "HADOOP_LIBEXEC_DIR",
    "HADOOP_MAPRED_HOME",
    "HADOOP_PREFIX",
    "HADOOP_TOKEN_FILE_LOCATION",
    "HADOOP_YARN_HOME",
    "JAVA_HOME",
    "KRB5_CONFIG",
    "PATH",
    "YARN_CONF_DIR",
];

/// Those of Hadoop's variables that are set, with absolute paths. Its client is run in other folders
/// than the user's, where a relative path would lead nowhere.
pub fn absolute_variables() -> Vec<(&'static str, OsString)> {
    let absolute = |name| {
        let value = env::var_os(name)?;
        let paths = env::split_paths(&value).map(|path| std::path::absolute(&path).unwrap_or(path));
        Some((name, env::join_paths(paths).ok()?))
    };
    PATH_VARIABLES.into_iter().filter_map(absolute).collect()
}

pub fn program(given: Option<&Path>) -> Result<PathBuf> {
    let search_path = programs::search_path(None)?;
    let find = |path: &Path| programs::find_executable(path.to_str()?, &search_path);
    if let Some(given) = given {
        let found = find(&std::path::absolute(given)?);
        return found.with_context(|| format!("--hadoop {} is not an executable", given.display()));
    }
    let in_home = || find(&folder_in_variable("HADOOP_HOME")?.join("bin/hadoop"));
    find(Path::new("hadoop")).or_else(in_home).context(
        "the `hadoop` command was not found; \
         put it on PATH, set HADOOP_HOME, or name it with --hadoop",
    )
}

pub fn streaming_jar(given: Option<&Path>, program: &Path) -> Result<PathBuf> {
    if let Some(given) = given {
        ensure!(given.is_file(), "--streaming-jar {} is not a file", given.display());
        return Ok(std::path::absolute(given)?);
    }
    for root in possible_roots(program)? {
        for folder in JAR_FOLDERS {
            let files = glob::children(&root.join(folder)).unwrap_or_default();
            if let Some(jar) = files.into_iter().find(|file| is_streaming_jar(file)) {
                return Ok(jar);
            }
        }
    }
    bail!("hadoop-streaming.jar was not found; set HADOOP_HOME, or name it with --streaming-jar")
}

fn possible_roots(program: &Path) -> Result<Vec<PathBuf>> {
    let variables = ["HADOOP_HOME", "HADOOP_MAPRED_HOME"];
    let mut roots: Vec<_> = variables.into_iter().filter_map(folder_in_variable).collect();
    // The command is ROOT/bin/hadoop, or a link to that.
    if let Some(root) = program.canonicalize()?.ancestors().nth(2) {
        roots.push(root.to_owned());
    }
    Ok(roots)
}

fn is_streaming_jar(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_companion = name.contains("sources") || name.contains("test");
    name.starts_with("hadoop-streaming") && name.ends_with(".jar") && !is_companion
}

fn folder_in_variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name)?).ok()
}
