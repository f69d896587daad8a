//! The files of an input, as a probe sees them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use protocol::BOM;

use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Escaped;
use crate::table::stored;

const HEAD_BYTES: u64 = 1 << 20;

pub struct Listed {
    pub(super) name: String,
    pub(super) bytes: u64,
    /// Only some files have been looked at.
    pub(super) head: Option<Vec<u8>>,
    description: Option<Description>,
}

impl Listed {
    /// From the `SIZE<TAB>HEAD<TAB>NAME` lines that a pipeline gives a `let` command.
    pub fn all(listing: &Path) -> Result<Vec<Listed>> {
        let read = |line: &str| {
            let (bytes, rest) =
                line.split_once('\t').context("a line is not SIZE, HEAD and NAME")?;
            let (head, name) = rest.split_once('\t').unwrap_or_default();
            let unseen = Listed {
                name: name.to_owned(),
                bytes: bytes.parse()?,
                head: None,
                description: None,
            };
            let seen = (!head.is_empty()).then(|| Listed::open(Path::new(head))).transpose()?;
            Ok(match seen {
                Some(Listed { head, description, .. }) => Listed { head, description, ..unseen },
                None => unseen,
            })
        };
        let text = fs::read_to_string(listing)
            .with_context(|| format!("cannot read {}", listing.display()))?;
        text.lines().map(read).collect()
    }

    /// A plain file here.
    pub fn open(path: &Path) -> Result<Listed> {
        let open = || {
            let file = File::open(path)?;
            io::Result::Ok(Listed {
                bytes: file.metadata()?.len(),
                ..Listed::read(&path.to_string_lossy(), file)?
            })
        };
        let listed = open().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Listed { description: stored::read(path.parent().unwrap_or(path))?, ..listed })
    }

    pub fn read(name: &str, source: impl Read) -> io::Result<Listed> {
        let mut head = Vec::new();
        let bytes = source.take(HEAD_BYTES).read_to_end(&mut head)? as u64;
        if bytes == HEAD_BYTES {
            head.truncate(protocol::whole_lines(&head).unwrap_or(head.len()));
        }
        head.drain(..if head.starts_with(BOM) { BOM.len() } else { 0 });
        Ok(Listed { name: name.to_owned(), bytes, head: Some(head), description: None })
    }
}

/// What the `_columns` of an output folder say, if the files are from such folders and all agree.
pub fn description(files: &[Listed]) -> Result<Option<Description>> {
    let described: Vec<_> =
        files.iter().filter_map(|file| Some((file, file.description.as_ref()?))).collect();
    let Some(&(first, description)) = described.first() else { return Ok(None) };
    let unordered = |description: &Description| Description { order: None, ..description.clone() };
    let alike = described.iter().filter(|(_, other)| unordered(other) == unordered(description));
    let folders: HashSet<_> = alike.map(|(file, _)| Path::new(&file.name).parent()).collect();
    let is_plain = description.format() == Format::Tsv
        && description.columns.is_none()
        && !description.escaped.as_ref().is_some_and(Escaped::any);
    match files.iter().find(|file| !folders.contains(&Path::new(&file.name).parent())) {
        None => Ok(Some(description.clone())),
        Some(_) if is_plain && folders.len() == described.len() => Ok(None),
        Some(other) => bail!(
            "{} is a part of an output folder with its own columns, and {} does not have the same; print both as files first",
            first.name,
            other.name
        ),
    }
}
