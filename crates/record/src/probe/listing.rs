//! The files of an input, as a probe sees them: the name and size of each, and the head of a few.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use protocol::{BOM, whole_lines};

use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Escaped;
use crate::table::stored;

const NO_LISTING: &str = "this takes the listing that a pipeline gives its `let`, whose lines are \
                          SIZE, HEAD and NAME; for a table itself, use `tabmill run`";

/// How much of a file's start a probe may look at.
const HEAD_BYTES: u64 = 1 << 20;

pub struct Listed {
    pub(super) name: String,
    pub(super) bytes: u64,
    /// The file's first lines without a byte order mark, if it is among those that were looked at.
    pub(super) head: Option<Vec<u8>>,
    /// What the `_columns` beside the head says, if there is one.
    description: Option<Description>,
}

impl Listed {
    /// Reads the `SIZE<TAB>HEAD<TAB>NAME` lines that a pipeline gives a `let` command.
    pub fn all(listing: &Path) -> Result<Vec<Listed>> {
        let text = fs::read_to_string(listing)
            .with_context(|| format!("cannot read {}", listing.display()))?;
        text.lines().map(Listed::from_line).collect()
    }

    /// HEAD is the path of a plain file that starts as the listed one does, or else is empty.
    fn from_line(line: &str) -> Result<Listed> {
        let (size, rest) = line.split_once('\t').context(NO_LISTING)?;
        let (head_path, name) = rest.split_once('\t').unwrap_or_default();
        let name = name.to_owned();
        let bytes = size.parse().ok().context(NO_LISTING)?;
        if head_path.is_empty() {
            return Ok(Listed { name, bytes, head: None, description: None });
        }
        Ok(Listed { name, bytes, ..Listed::open(Path::new(head_path))? })
    }

    /// Looks at an uncompressed file on this machine.
    pub fn open(path: &Path) -> Result<Listed> {
        let cannot_read = || format!("cannot read {}", path.display());
        let file = File::open(path).with_context(cannot_read)?;
        let bytes = file.metadata().with_context(cannot_read)?.len();
        let listed = Listed::read(&path.to_string_lossy(), file).with_context(cannot_read)?;
        let description = stored::read(path.parent().unwrap_or(path))?;
        Ok(Listed { bytes, description, ..listed })
    }

    /// Looks at the start of a stream. Its size is taken to be what was read.
    pub fn read(name: &str, source: impl Read) -> io::Result<Listed> {
        let mut head = Vec::new();
        let bytes = source.take(HEAD_BYTES).read_to_end(&mut head)? as u64;
        let may_be_cut_off = bytes == HEAD_BYTES;
        if may_be_cut_off && let Some(end) = whole_lines(&head) {
            head.truncate(end);
        }
        if head.starts_with(BOM) {
            head.drain(..BOM.len());
        }
        Ok(Listed { name: name.to_owned(), bytes, head: Some(head), description: None })
    }

    fn folder(&self) -> Option<&Path> {
        Path::new(&self.name).parent()
    }
}

/// The stored description of the files, if all are parts in output folders that agree on it.
///
/// Parts may be mixed with other files only if they are plain TSV, which needs no description.
pub fn description(files: &[Listed]) -> Result<Option<Description>> {
    let described: Vec<(&Listed, &Description)> =
        files.iter().filter_map(|file| Some((file, file.description.as_ref()?))).collect();
    let Some(&(first, description)) = described.first() else { return Ok(None) };

    // A file that was not looked at has the description of its folder.
    let mut agreeing_folders = HashSet::new();
    for (file, other) in &described {
        if is_same_but_for_order(other, description) {
            agreeing_folders.insert(file.folder());
        }
    }
    let Some(outsider) = files.iter().find(|file| !agreeing_folders.contains(&file.folder()))
    else {
        return Ok(Some(description.clone()));
    };
    let do_all_agree = agreeing_folders.len() == described.len();
    if do_all_agree && is_plain_tsv(description) {
        return Ok(None);
    }
    bail!(
        "{} is a part of an output folder with its own columns, and {} does not have the same; \
         print both as files first",
        first.name,
        outsider.name
    )
}

fn is_same_but_for_order(one: &Description, other: &Description) -> bool {
    *one == Description { order: one.order.clone(), ..other.clone() }
}

fn is_plain_tsv(table: &Description) -> bool {
    let has_escapes = table.escaped.as_ref().is_some_and(Escaped::any);
    table.format() == Format::Tsv && table.columns.is_none() && !has_escapes
}
