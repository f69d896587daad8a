//! The files that a job's commands and scripts mention, but that it does not ship.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use host::mentions::{self, Certainty};
use job::{Job, Shipped};

/// Any node is likely to have the files in these folders.
const SYSTEM_FOLDERS: [&str; 10] =
    ["/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/sbin", "/sys", "/usr"];

#[derive(Default)]
pub struct Mentioned {
    /// The files named by a relative path, as the job would have to ship them. Each link is
    /// listed once.
    pub relative: Vec<Shipped>,
    /// The user's own files that are named by an absolute path.
    pub absolute: Vec<String>,
}

/// `home` is the folder of the pipeline's file.
pub fn find(job: &Job, home: &Path) -> Mentioned {
    let names = BTreeSet::from_iter(mentions::in_job(job, Certainty::Likely));
    let folders = likely_folders(job, home);
    let mut mentioned = Mentioned::default();
    for name in names {
        let path = Path::new(name.trim_start_matches("./"));
        if path.is_absolute() {
            if path.is_file() && !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) {
                mentioned.absolute.push(name);
            }
        } else if !name.contains("..")
            && !job.provides(path)
            && let Some(file) = locate(path, &folders)
            && !job.shipped().chain(&mentioned.relative).any(|other| other.link == file.link)
        {
            mentioned.relative.push(file);
        }
    }
    mentioned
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
    // Python imports a module by its name without the extension.
    for link in [path.to_owned(), path.with_added_extension("py")] {
        let mut sources = folders.iter().map(|folder| folder.join(&link));
        if let Some(source) = sources.find(|source| source.is_file()) {
            let source = source.display().to_string();
            return Some(Shipped { source, link: link.display().to_string() });
        }
    }
    None
}
