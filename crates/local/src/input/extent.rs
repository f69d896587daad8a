//! A split, which is the input of one map task, and the extents of files that it is made of.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use job::InputFile;
use protocol::compression::Compression;

use crate::names::shown;

/// Some bytes of a stored file. They stand for each record whose preceding ending lies in them,
/// and for the file's first record if they start at 0.
#[derive(Clone)]
pub struct Extent {
    pub file: Arc<InputFile>,
    pub range: Range<u64>,
    /// Where the bytes belong, if the stored file holds a piece of a stream.
    pub origin: Option<Origin>,
}

/// A place in a stream, at the start of a line.
#[derive(Clone)]
pub struct Origin {
    /// The file by whose name the job knows the stream.
    pub file: Arc<InputFile>,
    pub offset: u64,
    pub lines_before: u64,
}

/// How the text of an extent is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Plain,
    /// The extent is a whole compressed file.
    Compressed,
    /// The extent is a part of a bzip2 file, the one compressed format that can be split.
    Bzip2Blocks,
}

impl Extent {
    pub fn new(file: &Arc<InputFile>, range: Range<u64>) -> Extent {
        Extent { file: Arc::clone(file), range, origin: None }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn starts_file(&self) -> bool {
        self.range.start == 0
    }

    /// The path of the file, or of the stream, that the job names.
    pub fn path(&self) -> &Path {
        &self.origin.as_ref().map_or(&self.file, |origin| &origin.file).path
    }

    /// Where it starts in that. A split has the line ending before its first line.
    pub fn start(&self) -> u64 {
        self.origin.as_ref().map_or(self.range.start, |origin| origin.offset.saturating_sub(1))
    }

    pub fn encoding(&self) -> Encoding {
        match Compression::in_hadoop(&self.file.path) {
            None => Encoding::Plain,
            Some(Compression::Bzip2) if self.range != (0..self.file.len) => Encoding::Bzip2Blocks,
            Some(_) => Encoding::Compressed,
        }
    }

    /// The extent that lies in `other` where this one lies in its own file.
    pub fn same_share_of(&self, other: InputFile) -> Extent {
        // Rounding up keeps a later extent from starting at 0, and so from taking the first record.
        let scale = |offset: u64| {
            let product = u128::from(offset) * u128::from(other.len);
            product.div_ceil(self.file.len.max(1).into()) as u64
        };
        let range = scale(self.range.start)..scale(self.range.end);
        Extent { file: Arc::new(other), range, origin: None }
    }
}

pub struct Split {
    /// There is at least one. Only the first can begin in the middle of a file, unless the extent
    /// before it holds the preceding bytes.
    pub extents: Vec<Extent>,
}

impl Split {
    pub fn of(file: &Arc<InputFile>, range: Range<u64>) -> Split {
        Split { extents: vec![Extent::new(file, range)] }
    }

    pub fn first(&self) -> &Extent {
        &self.extents[0]
    }

    pub fn len(&self) -> u64 {
        self.extents.iter().map(Extent::len).sum()
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = self.first();
        let start = first.start();
        write!(f, "{}, bytes {start}-{}", shown(first.path()), start + first.len())?;
        match self.extents.len() - 1 {
            0 => Ok(()),
            more => write!(f, ", and {more} more"),
        }
    }
}
