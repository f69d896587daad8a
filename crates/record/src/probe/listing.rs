//! The files of an input, as a probe sees them: the name and size of each, and the head of some.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use protocol::listing::{HEAD_BYTES, MoreHeads, TAIL_BYTES, tail_path};
use protocol::report::note;

use super::head::{GLANCE_BYTES, Head};
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Escaped;
use crate::table::stored;

const NO_LISTING: &str = "this takes the listing that a pipeline gives its `let`, whose lines are \
                          SIZE, HEAD and NAME; for a table itself, use `tabmill run`";

pub struct Listed {
    pub(super) name: String,
    pub(super) bytes: u64,
    start: Start,
    /// What the `_columns` beside the head says, if there is one.
    description: Option<Description>,
}

/// Where the head of a file can be had.
enum Start {
    Unseen,
    /// A plain file that starts as the listed one does. It is read on demand, since there may be
    /// thousands.
    File(PathBuf),
    /// A stream can be read only once.
    Read(Head),
}

impl Listed {
    /// Reads the `SIZE<TAB>HEAD<TAB>NAME` lines that a pipeline gives a `let` command.
    pub fn all(listing: &Path) -> Result<Vec<Listed>> {
        let text = fs::read_to_string(listing)
            .with_context(|| format!("cannot read {}", listing.display()))?;
        let mut files: Vec<Listed> = text.lines().map(Listed::from_line).collect::<Result<_>>()?;
        // The first head in a folder has that folder's description beside it.
        let mut folders = HashSet::new();
        for file in &mut files {
            if let Start::File(head) = &file.start
                && folders.insert(file.folder().map(Path::to_owned))
            {
                file.description = description_beside(head)?;
            }
        }
        Ok(files)
    }

    fn from_line(line: &str) -> Result<Listed> {
        let (size, rest) = line.split_once('\t').context(NO_LISTING)?;
        let (head, name) = rest.split_once('\t').unwrap_or_default();
        let bytes = size.parse().ok().context(NO_LISTING)?;
        let start = if head.is_empty() { Start::Unseen } else { Start::File(head.into()) };
        Ok(Listed { name: name.to_owned(), bytes, start, description: None })
    }

    /// Looks at a regular file on this machine that is not compressed.
    pub fn open(path: &Path) -> Result<Listed> {
        let name = path.to_string_lossy().into_owned();
        let bytes = path.metadata().with_context(|| format!("cannot read {name}"))?.len();
        let description = description_beside(path)?;
        Ok(Listed { name, bytes, start: Start::File(path.into()), description })
    }

    /// Looks at the `contents` of a pipe or of a compressed file. A text that goes on beyond its
    /// head is taken to be at least as large as the file.
    pub fn open_stream(path: &Path, contents: impl Read) -> Result<Listed> {
        let name = path.to_string_lossy();
        let listed =
            Listed::read(&name, contents).with_context(|| format!("cannot read {name}"))?;
        let stored_bytes = path.metadata().map_or(0, |metadata| metadata.len());
        let is_whole = matches!(&listed.start, Start::Read(head) if head.is_whole);
        let bytes = if is_whole { listed.bytes } else { listed.bytes.max(stored_bytes) };
        Ok(Listed { bytes, description: description_beside(path)?, ..listed })
    }

    /// Looks at the start of a stream. Its size is taken to be what was read.
    pub fn read(name: &str, source: impl Read) -> io::Result<Listed> {
        let head = Head::read(name, source, HEAD_BYTES)?;
        let bytes = head.bytes.len() as u64;
        Ok(Listed { name: name.to_owned(), bytes, start: Start::Read(head), description: None })
    }

    /// Whether the file may hold rows that no probe can look at.
    pub(super) fn is_unseen(&self) -> bool {
        self.bytes > 0 && matches!(self.start, Start::Unseen)
    }

    /// The file's head and tail, if it is among those that can be looked at.
    pub(super) fn head(&self) -> Result<Option<Head>> {
        let mut head = self.first_bytes(HEAD_BYTES)?;
        if let (Some(head), Start::File(path)) = (&mut head, &self.start)
            && !head.is_whole
        {
            // Without its tail a file is only checked less.
            head.tail = read_tail(path).unwrap_or_default();
        }
        Ok(head)
    }

    /// As [`Self::head`], for a first look that is cheap enough to take at every file.
    pub(super) fn glance(&self) -> Result<Option<Head>> {
        self.first_bytes(GLANCE_BYTES)
    }

    fn first_bytes(&self, limit: u64) -> Result<Option<Head>> {
        match &self.start {
            Start::Unseen => Ok(None),
            Start::Read(head) => Ok(Some(head.clone())),
            Start::File(path) => File::open(path)
                .and_then(|file| Head::read(&self.name, file, limit))
                .with_context(|| format!("cannot read {}", self.name))
                .map(Some),
        }
    }

    fn folder(&self) -> Option<&Path> {
        Path::new(&self.name).parent()
    }
}

fn description_beside(path: &Path) -> Result<Option<Description>> {
    stored::read(path.parent().unwrap_or(path))
}

/// The last whole lines of the file for which `head` stands, and which it may be itself.
fn read_tail(head: &Path) -> io::Result<Vec<u8>> {
    let is_copy = head.metadata()?.len() == HEAD_BYTES;
    let mut file = File::open(if is_copy { tail_path(head) } else { head.into() })?;
    file.seek(SeekFrom::End(-(TAIL_BYTES as i64)))?;
    let mut tail = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut tail)?;
    let first_ending = memchr::memchr2(b'\n', b'\r', &tail);
    Ok(tail.split_off(first_ending.unwrap_or(tail.len())))
}

/// The further heads that a probe of these files would like to see.
pub fn wanted_heads(files: &[Listed], given: &Reading, used: &[Column]) -> Option<MoreHeads> {
    let unseen = files.iter().find(|file| file.is_unseen())?;
    let is_stored = files.iter().any(|file| file.description.is_some());
    let mut flags = given.clone();
    if given.table.format() == Format::Tsv {
        flags.table.format = given.table.format.or(Some(Format::of_name(&unseen.name)));
    }
    let has_header = !is_stored && Layout::new(&flags, used).is_ok_and(|layout| layout.has_header);
    // The most that an empty JSON array has is its two brackets.
    let has_no_row =
        |head: Head| head.bytes.iter().filter(|byte| !byte.is_ascii_whitespace()).count() <= 2;
    let has_seen_no_row = files.iter().filter_map(|file| file.glance().ok()?).all(has_no_row);

    let needs_all_names = has_header && given.table.by_name && given.table.columns.is_none();
    if needs_all_names || (has_seen_no_row && !is_stored) {
        Some(MoreHeads::All)
    } else if has_header || (given.table.encoding.is_some() && !is_stored) {
        Some(MoreHeads::Cheap)
    } else {
        None
    }
}

/// The stored description of the files, if all are parts in output folders that agree on it.
///
/// Parts may be mixed with other files only if they are plain TSV, which needs no description.
pub fn description(files: &[Listed]) -> Result<Option<Description>> {
    let described = described(files);
    let Some(&(first, description)) = described.first() else { return Ok(None) };

    // A file that was not looked at has the description of its folder.
    let mut agreeing_folders = HashSet::new();
    for (file, other) in &described {
        if has_same_columns(other, description) {
            agreeing_folders.insert(file.folder());
        }
    }
    let Some(outsider) = files.iter().find(|file| !agreeing_folders.contains(&file.folder()))
    else {
        let mut common = description.clone();
        common.decoded = described.iter().all(|(_, other)| other.decoded);
        if described.iter().any(|(_, other)| other.values != description.values) {
            common.values.clear();
        }
        return Ok(Some(common));
    };
    let do_all_agree = described.iter().all(|(_, other)| has_same_columns(other, description));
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

/// Warns if a folder remembers something of its values that does not hold for all the files, and
/// so is not in the description of the `table`.
pub fn warn_of_lost_values(files: &[Listed], table: &Description) {
    let is_lost =
        |(_, own): &&(&Listed, &Description)| !own.values.is_empty() && own.values != table.values;
    if let Some((file, _)) = described(files).iter().find(is_lost) {
        note(&format!(
            "warning: the inputs do not all have the types and spelling that {} has, so only flags \
             such as --null and suffixes such as :num say how values are read",
            file.folder().unwrap_or(Path::new("")).display()
        ));
    }
}

fn described(files: &[Listed]) -> Vec<(&Listed, &Description)> {
    files.iter().filter_map(|file| Some((file, file.description.as_ref()?))).collect()
}

/// Folders of different releases differ in what they remember of their values, and may yet be read
/// together.
fn has_same_columns(one: &Description, other: &Description) -> bool {
    let Description { order, values, decoded, .. } = one.clone();
    *one == Description { order, values, decoded, ..other.clone() }
}

fn is_plain_tsv(table: &Description) -> bool {
    let has_escapes = table.escaped.as_ref().is_some_and(Escaped::any);
    table.format() == Format::Tsv && table.columns.is_none() && !has_escapes
}
