//! The input files as tasks see them, once an engine or a script has given each a URI.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use job::{Shipped, paths};
use protocol::text::{full_uri, push_escaped};

use super::inputs::{Inputs, Member};

/// An item of a job's `input` or `files`, with its names filled in.
pub enum Item {
    /// The output of an earlier job.
    Output(Shipped),
    /// Paths or URIs, as the user wrote them.
    Paths(Vec<PathBuf>),
}

pub struct Locations<'a> {
    inputs: &'a Inputs,
    /// One for each of [`Inputs::files`], in the same order.
    uris: Vec<String>,
}

impl<'a> Locations<'a> {
    pub fn new(inputs: &'a Inputs, uris: Vec<String>) -> Locations<'a> {
        Locations { inputs, uris }
    }

    /// The `-input` words of a job with these items. A file that two items hold is read once.
    pub fn for_job(&self, items: &[Item]) -> Vec<String> {
        let mut locations: Vec<&str> = Vec::new();
        let mut in_earlier_items = HashSet::new();
        for item in items {
            match item {
                Item::Output(output) => locations.push(&output.source),
                Item::Paths(paths) => {
                    // Within one item, a file that the user names twice is read twice.
                    let indexes = self.inputs.members_of(paths).map(|member| member.index);
                    let new: Vec<_> =
                        indexes.filter(|index| !in_earlier_items.contains(index)).collect();
                    locations.extend(new.iter().map(|&index| self.uris[index].as_str()));
                    in_earlier_items.extend(new);
                }
            }
        }
        if locations.is_empty()
            && let Some(index) = self.inputs.substitute()
        {
            locations.push(&self.uris[index]);
        }
        locations.into_iter().map(paths::literal).collect()
    }

    /// Sorted lines of `URI<TAB>name`, from which a task learns what the user calls its file.
    pub fn names(&self, inputs: &[PathBuf]) -> Vec<Vec<u8>> {
        let mut lines = Vec::new();
        for member in self.inputs.members_of(inputs) {
            let mut line = Vec::new();
            push_escaped(&mut line, full_uri(&self.uris[member.index]).as_bytes());
            line.push(b'\t');
            push_escaped(&mut line, short_name(member, inputs).as_os_str().as_encoded_bytes());
            lines.push(line);
        }
        lines.sort();
        lines
    }
}

/// If the only INPUT is a folder, its files are named by their paths within it.
fn short_name<'a>(member: &'a Member, inputs: &[PathBuf]) -> &'a Path {
    if let [folder] = inputs
        && let Ok(inside) = member.name.strip_prefix(folder)
        && inside != ""
    {
        return inside;
    }
    &member.name
}
