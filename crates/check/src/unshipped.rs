//! The files that a job's commands and scripts name, but that it does not ship.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use host::tools;
use job::{Job, Shipped};

/// What any node is likely to have.
const SYSTEM: [&str; 10] =
    ["/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/sbin", "/sys", "/usr"];

#[derive(Default)]
pub struct Mentioned {
    /// Found in the current folder, or beside the pipeline or a shipped file.
    pub relative: Vec<Shipped>,
    pub absolute: Vec<String>,
}

pub fn find(job: &Job, home: &Path) -> Mentioned {
    let own = job.commands().filter(|command| !tools::is_built_in(command));
    let mut texts: Vec<Vec<u8>> = own.map(|command| command.words().join(" ").into()).collect();
    texts.extend(
        tools::scripts(job).filter(|(file, _)| is_script(job, &file.link)).map(|(_, text)| text),
    );
    texts.extend(job.env.iter().map(|(_, value)| value.clone().into_bytes()));
    let mut named: BTreeSet<_> = texts.iter().flat_map(|text| words(text)).collect();
    let inner = named.iter().filter(|word| is_script(job, word.trim_start_matches("./")));
    let inner: Vec<_> = inner.filter_map(|word| inner_script(job, word)).collect();
    named.extend(inner.iter().flat_map(|text| words(text)));
    let beside = job.shipped().filter_map(|file| Path::new(&file.source).parent());
    let folders: BTreeSet<_> =
        beside.map(Path::to_owned).chain([PathBuf::from("."), home.to_owned()]).collect();
    let mut mentioned = Mentioned::default();
    for word in named {
        let path = Path::new(word.trim_start_matches("./"));
        if path.is_absolute() {
            let is_own = path.is_file() && !SYSTEM.iter().any(|folder| path.starts_with(folder));
            mentioned.absolute.extend(is_own.then(|| word.clone()));
        } else if !word.contains("..") && !job.shipped().any(|item| path.starts_with(&item.link)) {
            // A Python module is named without its extension.
            let candidates = [path.to_owned(), path.with_added_extension("py")];
            let found = candidates
                .iter()
                .flat_map(|link| folders.iter().map(move |folder| (folder.join(link), link)))
                .find(|(source, _)| source.is_file());
            let shipped = found.map(|(source, link)| Shipped {
                source: source.display().to_string(),
                link: link.display().to_string(),
            });
            mentioned.relative.extend(shipped.filter(|new| {
                !job.shipped().chain(&mentioned.relative).any(|item| item.link == new.link)
            }));
        }
    }
    mentioned
}

/// The text at this path in a shipped folder or archive.
fn inner_script(job: &Job, path: &str) -> Option<Vec<u8>> {
    let path = Path::new(path.trim_start_matches("./"));
    let within =
        |item: &Shipped| Some((PathBuf::from(&item.source), path.strip_prefix(&item.link).ok()?));
    let in_folder = job.files.iter().filter_map(within).find(|(source, _)| source.is_dir());
    match in_folder {
        Some((folder, name)) => tools::script(&folder.join(name)),
        None => job
            .archives
            .iter()
            .find_map(within)
            .and_then(|(archive, name)| host::archive::script_in(&archive, name)),
    }
}

/// A data file may hold any words.
fn is_script(job: &Job, path: &str) -> bool {
    let is_run = job.commands().any(|command| {
        !tools::is_built_in(command)
            && command.words().iter().take(3).any(|word| word.trim_start_matches("./") == path)
    });
    is_run
        || Path::new(path).extension().is_some_and(|found| {
            ["py", "sh", "awk", "pl", "rb", "R", "js"].iter().any(|known| found == *known)
        })
}

/// Less those in comments, and those that are written to. Two in a row may be joined to a path.
fn words(text: &[u8]) -> Vec<String> {
    let (mut found, code) =
        (Vec::new(), text.split_str(r#"""""#).step_by(2).flat_map(|code| code.lines()));
    for line in code
        .filter_map(|line| line.to_str().ok())
        .filter(|line| !line.trim_start().starts_with('#'))
    {
        let line = line.split_once(" # ").map_or(line, |(code, _)| code);
        let is_written = |word: &str| {
            line.split(word)
                .next()
                .is_some_and(|before| before.trim_end_matches([' ', '"', '\'']).ends_with('>'))
        };
        let words = line.split(|c: char| !c.is_alphanumeric() && !"._-/+@~".contains(c));
        let words: Vec<_> =
            words.filter(|&word| !["", "/"].contains(&word) && !is_written(word)).collect();
        found.extend(words.windows(2).map(|pair| pair.join("/")));
        found.extend(words.into_iter().map(str::to_owned));
    }
    found
}
