//! Restores the order of the input among the parts of a map-only job.
//!
//! Hadoop numbers its map tasks, and so their parts, from the longest split down. Splits of equal
//! length keep the order of the input. Given the files and the size of a split, the same sort
//! tells which part came from where.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use host::glob;
use job::properties::MAX_VARIABLE_BYTES;
use job::{InputFile, splits};
use protocol::report::note;
use protocol::task::UNKNOWN_ORDER;

pub struct PartOrder {
    /// Indexed by a part's number: the position of its split in the input.
    positions: Vec<usize>,
}

impl PartOrder {
    pub fn new(files: &[InputFile], split_size: u64) -> PartOrder {
        let splits = files.iter().flat_map(|file| splits::ranges(file, split_size));
        let lengths: Vec<_> = splits.map(|range| range.end - range.start).collect();
        let mut positions: Vec<_> = (0..lengths.len()).collect();
        // The sort is stable, as Hadoop's is.
        positions.sort_by_key(|&position| Reverse(lengths[position]));
        PartOrder { positions }
    }

    pub fn to_text(&self) -> String {
        self.positions.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
    }

    /// Reads what [`PartOrder::to_text`] writes.
    pub fn parse(text: &str) -> Option<PartOrder> {
        let positions = text.split(',').map(|position| position.parse().ok());
        Some(PartOrder { positions: positions.collect::<Option<_>>()? })
    }

    /// Where in the input the rows of this part came from.
    pub fn position_of(&self, part: &Path) -> Option<usize> {
        self.positions.get(PartName::parse(part)?.number).copied()
    }

    /// The value from which a map task learns the position of its own split.
    pub fn for_tasks(&self) -> String {
        let list = self.to_text();
        if list.is_empty() || list.len() > MAX_VARIABLE_BYTES {
            UNKNOWN_ORDER.to_owned()
        } else {
            list
        }
    }

    /// The name that the part would have if the parts were numbered in the input's order.
    fn new_name(&self, part: &Path) -> Option<String> {
        let extension = PartName::parse(part)?.extension;
        Some(format!("part-{:05}{extension}", self.position_of(part)?))
    }

    /// Whether there is one part for each split that was expected.
    fn fits(&self, files: &[PathBuf]) -> bool {
        files.iter().filter_map(|file| PartName::parse(file)).count() == self.positions.len()
    }
}

/// Moves the files of a job's output to the folder `to`, and numbers its parts in this order.
pub fn move_in_order(from: &Path, to: &Path, mut order: Option<&PartOrder>) -> Result<()> {
    let files = glob::children(from)?;
    if order.is_some_and(|order| !order.positions.is_empty() && !order.fits(&files)) {
        note(
            "tabmill: warning: Hadoop made other splits than asked, \
             so the parts are in its order and not the input's",
        );
        order = None;
    }
    for file in files {
        let target = match order.and_then(|order| order.new_name(&file)) {
            Some(name) => to.join(name),
            None => to.join(file.file_name().unwrap_or_default()),
        };
        fs::rename(&file, target)?;
    }
    Ok(())
}

/// A name such as `part-00012.gz`.
struct PartName<'a> {
    number: usize,
    /// With its dot, or empty.
    extension: &'a str,
}

impl PartName<'_> {
    fn parse(path: &Path) -> Option<PartName<'_>> {
        let rest = path.file_name()?.to_str()?.strip_prefix("part-")?;
        let (digits, extension) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        Some(PartName { number: digits.parse().ok()?, extension })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_split_has_the_first_part() {
        // The splits are 30, 100, 100, 50 and 70 bytes long.
        let files = [30, 250, 70].map(|len| InputFile::new("in".into(), len));
        let order = PartOrder::new(&files, 100);
        assert_eq!(order.positions, [1, 2, 4, 3, 0]);
        assert_eq!(order.new_name("out/part-00002.gz".as_ref()).unwrap(), "part-00004.gz");
        assert_eq!(order.new_name("out/_SUCCESS".as_ref()), None);
    }
}
