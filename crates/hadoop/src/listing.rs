//! Reads what `hadoop fs -ls -R` prints.
//!
//! Each entry is a line of `MODE COPIES OWNER GROUP SIZE DATE TIME URI`. The URI may hold spaces,
//! so it is found by its scheme. A folder comes before what it holds.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result};
use job::paths;

pub struct Listing<'a> {
    /// The size of each file, by its URI.
    pub files: BTreeMap<&'a str, u64>,
    /// The number of visible entries in each folder, by its URI.
    pub entry_counts: HashMap<&'a str, usize>,
}

impl<'a> Listing<'a> {
    /// `text` is the listing of `glob`.
    pub fn parse(glob: &'a str, text: &'a str) -> Result<Listing<'a>> {
        let mut listing = Listing { files: BTreeMap::new(), entry_counts: HashMap::new() };
        // A folder that was asked for has no line of its own.
        listing.entry_counts.insert(glob.trim_end_matches('/'), 0);
        let uri_start = format!(" {}:/", paths::scheme(glob).unwrap_or_default());
        for line in text.lines() {
            let Some(space) = line.find(&uri_start) else { continue };
            let details = &line[..space];
            let uri = &line[space + 1..];
            listing.count_in_parent(uri);
            if details.starts_with('d') {
                listing.entry_counts.insert(uri, 0);
            } else {
                let size = size_in(details).with_context(|| format!("cannot make sense of {line}"));
                listing.files.insert(uri, size?);
            }
        }
        Ok(listing)
    }

    fn count_in_parent(&mut self, uri: &str) {
        if !paths::is_hidden(Path::new(uri))
            && let Some((parent, _name)) = uri.rsplit_once('/')
            && let Some(count) = self.entry_counts.get_mut(parent)
        {
            *count += 1;
        }
    }
}

/// The fields are counted from the end, since an owner or a group may be empty or hold a space.
fn size_in(details: &str) -> Option<u64> {
    details.split_whitespace().nth_back(2)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_have_sizes_and_folders_count_their_visible_entries() {
        let text = "\
-rw-r--r--   1 ann staff          0 2024-03-04 10:00 hdfs:///in/_SUCCESS
drwxr-xr-x   - ann staff          0 2024-03-04 10:00 hdfs:///in/more
-rw-r--r--   1 ann all staff     12 2024-03-04 10:00 hdfs:///in/more/a b
";
        let listing = Listing::parse("hdfs:///in/", text).unwrap();
        let files = [("hdfs:///in/_SUCCESS", 0), ("hdfs:///in/more/a b", 12)];
        assert_eq!(listing.files, files.into());
        assert_eq!(listing.entry_counts, [("hdfs:///in", 1), ("hdfs:///in/more", 1)].into());
    }
}
