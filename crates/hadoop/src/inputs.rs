//! What the engine knows of a job's files, so as to name them briefly and to order its parts.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use job::{InputFile, paths, splits};

/// Up to here, files are named one by one. A command line holds some ten thousand.
const MANY_FILES: usize = 100;

#[derive(Default)]
pub struct Known {
    /// By the input that names each.
    files: HashMap<String, InputFile>,
    /// The number of visible entries in each folder that was seen whole.
    pub folder_sizes: HashMap<String, usize>,
    /// For the output of each map-only job, the numbers of its parts in the order of its input.
    pub part_orders: HashMap<String, Vec<usize>>,
}

impl Known {
    pub fn add(&mut self, uri: &str, len: u64) {
        self.files.insert(paths::literal(uri), InputFile::new(uri.into(), len));
    }

    pub fn file(&self, input: &str) -> Option<&InputFile> {
        self.files.get(input)
    }

    /// The same inputs, with a folder in the place of all its files.
    pub fn abridge(&self, inputs: &[String]) -> Vec<String> {
        let folder = |input: &String| Some(self.file(input)?.path.to_str()?.rsplit_once('/')?.0);
        let abridge = |run: &[String]| match folder(&run[0]) {
            Some(uri)
                if run.len() > MANY_FILES
                    && self.folder_sizes.get(uri) == Some(&run.len())
                    && run.is_sorted_by(|a, b| self.files[a].path < self.files[b].path) =>
            {
                vec![paths::literal(uri)]
            }
            _ => run.to_vec(),
        };
        inputs.chunk_by(|a, b| folder(a) == folder(b)).flat_map(abridge).collect()
    }
}

/// Hadoop numbers its map tasks from the longest split down, and equal ones in the input's order.
pub fn part_order(files: &[InputFile], split_size: u64) -> Vec<usize> {
    let splits = files.iter().flat_map(|file| splits::ranges(file, split_size));
    let mut by_length: Vec<_> =
        splits.map(|range| Reverse(range.end - range.start)).zip(0..).collect();
    by_length.sort();
    let mut order = vec![0; by_length.len()];
    for (part, &(_, place)) in by_length.iter().enumerate() {
        order[place] = part;
    }
    order
}

/// The number in `part-00012.gz`, and what follows it.
pub fn part_number(path: &Path) -> Option<(usize, &str)> {
    let rest = path.file_name()?.to_str()?.strip_prefix("part-")?;
    let (digits, extension) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
    Some((digits.parse().ok()?, extension))
}
