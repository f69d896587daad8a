//! A split, which is the input of one map task, and the slices of files that it is made of.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use job::InputFile;
use protocol::compression::Compression;

use crate::names::shown;

/// Some bytes of a stored file. They stand for each record whose preceding ending lies in them,
/// and for the file's first record if they start at 0.
#[derive(Clone)]
pub struct Slice {
    pub file: Arc<InputFile>,
    pub range: Range<u64>,
}

/// How the text of a slice is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Plain,
    /// The slice is a whole compressed file.
    Compressed,
    /// The slice is a part of a bzip2 file, the one compressed format that can be split.
    Bzip2Blocks,
}

impl Slice {
    pub fn new(file: &Arc<InputFile>, range: Range<u64>) -> Slice {
        Slice { file: Arc::clone(file), range }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn starts_file(&self) -> bool {
        self.range.start == 0
    }

    /// The file's name as a mapper is told it. As in Hadoop, it is not percent-encoded.
    pub fn uri(&self) -> String {
        format!("file:{}", self.file.path.display())
    }

    pub fn storage(&self) -> Storage {
        match Compression::in_hadoop(&self.file.path) {
            None => Storage::Plain,
            Some(Compression::Bzip2) if self.range != (0..self.file.len) => Storage::Bzip2Blocks,
            Some(_) => Storage::Compressed,
        }
    }

    /// The slice that lies in `other` where this one lies in its own file.
    pub fn same_share_of(&self, other: InputFile) -> Slice {
        // Rounding up keeps a later slice from starting at 0, and so from taking the first record.
        let scale = |offset: u64| {
            let product = u128::from(offset) * u128::from(other.len);
            product.div_ceil(self.file.len.max(1).into()) as u64
        };
        let range = scale(self.range.start)..scale(self.range.end);
        Slice { file: Arc::new(other), range }
    }
}

pub struct Split {
    /// There is at least one. Only the first can begin in the middle of a file, unless the slice
    /// before it holds the preceding bytes.
    pub slices: Vec<Slice>,
}

impl Split {
    pub fn of(file: &Arc<InputFile>, range: Range<u64>) -> Split {
        Split { slices: vec![Slice::new(file, range)] }
    }

    pub fn first(&self) -> &Slice {
        &self.slices[0]
    }

    pub fn len(&self) -> u64 {
        self.slices.iter().map(Slice::len).sum()
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Slice { file, range } = self.first();
        write!(f, "{}, bytes {}-{}", shown(&file.path), range.start, range.end)?;
        match self.slices.len() - 1 {
            0 => Ok(()),
            more => write!(f, ", and {more} more"),
        }
    }
}
