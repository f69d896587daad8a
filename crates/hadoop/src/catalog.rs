//! What the engine has learned about files on the cluster, so that it need not ask Hadoop again.

use std::collections::HashMap;

use job::{InputFile, paths};

use crate::parts::PartOrder;

/// Up to this many files of a folder are named one by one. A command line holds some ten thousand.
const MAX_NAMED_FILES: usize = 100;

#[derive(Default)]
pub struct Catalog {
    /// The imported files, each by the input that names exactly it.
    files: HashMap<String, InputFile>,
    /// The number of visible entries in each folder that was seen whole, by its URI.
    entry_counts: HashMap<String, usize>,
    /// The order of the parts of each map-only job, by the input that names its output.
    part_orders: HashMap<String, PartOrder>,
}

impl Catalog {
    pub fn add_file(&mut self, uri: &str, len: u64) {
        self.files.insert(paths::literal(uri), InputFile::new(uri.into(), len));
    }

    pub fn add_folder(&mut self, uri: &str, visible_entries: usize) {
        self.entry_counts.insert(uri.to_owned(), visible_entries);
    }

    pub fn add_part_order(&mut self, output: &str, order: PartOrder) {
        self.part_orders.insert(paths::literal(output), order);
    }

    /// The imported file that `input` names.
    pub fn file(&self, input: &str) -> Option<&InputFile> {
        self.files.get(input)
    }

    /// The order of the parts that `input` names, if a map-only job wrote them.
    pub fn part_order(&self, input: &str) -> Option<&PartOrder> {
        self.part_orders.get(input)
    }

    /// The same inputs, with a folder in the place of a long run of all its files.
    pub fn abridge(&self, inputs: &[String]) -> Vec<String> {
        let mut abridged = Vec::new();
        for run in inputs.chunk_by(|a, b| self.folder_of(a) == self.folder_of(b)) {
            if run.len() > MAX_NAMED_FILES
                && let Some(folder) = self.folder_of(&run[0])
                && self.is_whole_folder(run, folder)
            {
                abridged.push(paths::literal(folder));
            } else {
                abridged.extend_from_slice(run);
            }
        }
        abridged
    }

    fn folder_of(&self, input: &str) -> Option<&str> {
        let (folder, _name) = self.file(input)?.path.to_str()?.rsplit_once('/')?;
        Some(folder)
    }

    /// Whether these files of `folder` are all that Hadoop would list there, and in its order.
    fn is_whole_folder(&self, inputs: &[String], folder: &str) -> bool {
        self.entry_counts.get(folder) == Some(&inputs.len())
            && inputs.is_sorted_by(|a, b| self.files[a].path < self.files[b].path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_folder_in_order_is_abridged() {
        let mut catalog = Catalog::default();
        let mut inputs: Vec<_> = (0..200).map(|number| format!("hdfs:///in/{number:03}")).collect();
        for input in &inputs {
            catalog.add_file(input, 1);
        }
        catalog.add_folder("hdfs:///in", 200);
        assert_eq!(catalog.abridge(&inputs), ["hdfs:///in"]);
        assert_eq!(catalog.abridge(&inputs[1..]), inputs[1..]);
        inputs.swap(0, 1);
        assert_eq!(catalog.abridge(&inputs), inputs);
    }
}
