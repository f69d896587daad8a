//! The files that a job's commands and scripts mention, but that it does not ship.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use host::glob;
use host::mentions::{self, Certainty};
use job::{Job, Shipped};

/// Any node is likely to have the files in these folders.
const SYSTEM_FOLDERS: [&str; 10] =
    ["/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/sbin", "/sys", "/usr"];

/// These languages import a module by its name without the extension.
const MODULE_EXTENSIONS: [&str; 4] = ["py", "pm", "rb", "js"];

#[derive(Default)]
pub struct Mentioned {
    /// The files named by a relative path, as the job would have to ship them. Each link is
    /// listed once.
    pub relative: Vec<Shipped>,
    /// The user's own files that are named by an absolute path.
    pub absolute: Vec<PathBuf>,
}

/// `home` is the folder of the pipeline's file.
pub fn find(job: &Job, home: &Path) -> Mentioned {
    let names = BTreeSet::from_iter(mentions::in_job(job, Certainty::Likely));
    let folders = likely_folders(job, home);
    let mut mentioned = Mentioned::default();
    for name in &names {
        let path = Path::new(name.trim_start_matches("./"));
        if path.is_absolute() {
            mentioned.absolute.extend(users_file_at(path, &names));
        } else if !name.contains("..")
            && !job.provides(path)
            && let Some(file) = locate(path, &folders)
            && !job.shipped().chain(&mentioned.relative).any(|other| overlap(other, &file))
        {
            mentioned.relative.push(file);
        }
    }
    mentioned
}

pub fn is_of_system(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// The file itself or, for a folder such as one on Python's path, a module in it that the job names.
fn users_file_at(path: &Path, names: &BTreeSet<String>) -> Option<PathBuf> {
    if is_of_system(path) {
        return None;
    }
    if !path.is_dir() {
        return path.is_file().then(|| path.to_owned());
    }
    let relative = names.iter().filter(|name| !name.contains('/'));
    relative
        .flat_map(|name| modules(name))
        .map(|module| path.join(module))
        .find(|file| is_module(file))
}

/// Whether one link is the other, or lies inside it.
fn overlap(a: &Shipped, b: &Shipped) -> bool {
    Path::new(&a.link).starts_with(&b.link) || Path::new(&b.link).starts_with(&a.link)
}

/// Where a forgotten file may lie: in the current folder, or beside the pipeline or a shipped file.
fn likely_folders(job: &Job, home: &Path) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from([PathBuf::from("."), home.to_owned()]);
    for file in job.shipped() {
        if let Some(folder) = Path::new(&file.source).parent() {
            folders.insert(folder.to_owned());
        }
    }
    folders
}

fn locate(path: &Path, folders: &BTreeSet<PathBuf>) -> Option<Shipped> {
    let found = |link: &Path, is_there: fn(&Path) -> bool| {
        let source =
            folders.iter().map(|folder| folder.join(link)).find(|source| is_there(source))?;
        Some(Shipped { source: source.display().to_string(), link: link.display().to_string() })
    };
    let mut modules = modules(&path.to_string_lossy()).into_iter();
    found(path, Path::is_file).or_else(|| modules.find_map(|link| found(&link, is_module)))
}

/// The files and folders that an import of this name may need. `a.b` needs the package `a`.
fn modules(name: &str) -> Vec<PathBuf> {
    let files = MODULE_EXTENSIONS.iter().map(|extension| format!("{name}.{extension}").into());
    let package = name.split('.').next().filter(|first| !first.is_empty() && !first.contains('/'));
    files.chain(package.map(PathBuf::from)).collect()
}

/// Whether the path is the file of a module, or a folder with Python's modules in it.
fn is_module(path: &Path) -> bool {
    let has_extension = |path: &Path, known: &[&str]| {
        path.extension().is_some_and(|extension| known.iter().any(|known| extension == *known))
    };
    match glob::children(path) {
        Ok(children) => children.iter().any(|child| has_extension(child, &["py"])),
        Err(_) => path.is_file() && has_extension(path, &MODULE_EXTENSIONS),
    }
}
