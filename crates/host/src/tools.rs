//! Readies a job for a cluster, whose nodes lack the tools that lie beside `tabmill`.
//!
//! [`programs`] says what a tool is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use job::properties::HEAP_SHARE;
use job::{Command, Job, Shipped, paths};

use crate::mentions::{self, Certainty};
use crate::{elf, programs};

/// By default a JVM may fill four fifths of its container, which leaves no room for a tool.
const HEAP_SHARE_BESIDE_TOOL: f64 = 0.5;

/// Refuses what a cluster would refuse later: a missing tool, or a link that a URI cannot carry.
pub fn check(job: &Job, folder: &Path) -> Result<()> {
    for program in job.commands().map(Command::program) {
        let is_shipped = job.provides(Path::new(program)) || belongs_with_tools(folder, program);
        if !is_shipped && !program.contains('/') {
            refuse_missing_tool(program, folder)?;
        }
    }
    for file in job.shipped() {
        ensure!(
            paths::is_plain(&file.link),
            "Hadoop cannot ship a file under the name {}; rename it in plain letters",
            file.link
        );
    }
    Ok(())
}

/// `program` is not shipped, so it is left to the nodes, unless a tool was evidently meant.
fn refuse_missing_tool(program: &str, folder: &Path) -> Result<()> {
    let on_path = programs::find_executable(program, &programs::search_path(Some(folder))?);
    let is_ordinary = on_path.as_ref().is_some_and(|path| elf::declaration(path).is_none());
    if is_ordinary {
        return Ok(());
    }
    let not_found = format!("`{program}` was not found in {}", folder.display());
    let tools = programs::tools_in(folder);
    let may_be_java_class = program.contains('.') || program == "aggregate";
    // With no tool at all, `tabmill` has been copied away from the rest of its installation.
    ensure!(
        !tools.is_empty() || may_be_java_class,
        "{not_found}; keep all of Tabmill's executables in one folder"
    );
    let relatives = tools.iter().filter(|tool| are_relatives(program, tool));
    if let Some(nearest) = relatives.min_by_key(|tool| strsim::osa_distance(program, tool)) {
        bail!("{not_found}; did you mean `{nearest}`?");
    }
    Ok(())
}

/// Whether two names have the same first word, as the programs of one suite do.
fn are_relatives(name: &str, other: &str) -> bool {
    match (name.split_once('-'), other.split_once('-')) {
        (Some((suite, _)), Some((other_suite, _))) => suite == other_suite,
        _ => false,
    }
}

/// Whether `folder` has a tool of this name, or a script that a user has added to the tools' suite.
/// A script cannot carry a declaration, so only its name can tell it from `cat` or `python3`.
fn belongs_with_tools(folder: &Path, name: &str) -> bool {
    if programs::is_tool(folder, name) {
        return true;
    }
    // The cheap tests come first, since listing the tools opens every file in the folder.
    name.contains('-')
        && paths::is_plain(name)
        && folder.join(name).is_file()
        && programs::tools_in(folder).iter().any(|tool| are_relatives(name, tool))
}

/// Ships the tools in `folder` that the job's commands or scripts name, and returns their paths.
pub fn ship(job: &mut Job, folder: &Path) -> Result<Vec<PathBuf>> {
    let in_scripts = tools_among(mentions::in_scripts(job, Certainty::Possible), folder);
    let mut tools = in_scripts.clone();
    for command in job.commands_mut() {
        let (program, arguments) = command.words().split_at(1);
        let as_program = tools_among(mentions::in_words(program, Certainty::Possible), folder);
        let in_arguments = tools_among(mentions::in_words(arguments, Certainty::Possible), folder);
        // Hadoop looks in the task's folder only for the command's own program.
        if !in_arguments.is_empty() || !in_scripts.is_empty() {
            *command = command.with_folder_on_path();
        }
        tools.extend(as_program);
        tools.extend(in_arguments);
    }
    if !tools.is_empty() && job.properties.get(HEAP_SHARE).is_none() {
        job.properties.set(HEAP_SHARE, HEAP_SHARE_BESIDE_TOOL);
    }
    let mut shipped = Vec::new();
    for tool in tools {
        // A file of the user's own by that name takes the tool's place.
        if !job.provides(Path::new(&tool)) {
            let path = folder.join(&tool);
            job.ship(Shipped { source: paths::text(&path)?.to_owned(), link: tool })?;
            shipped.push(path);
        }
    }
    Ok(shipped)
}

fn tools_among(names: Vec<String>, folder: &Path) -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(names);
    names.retain(|name| belongs_with_tools(folder, name));
    names
}
