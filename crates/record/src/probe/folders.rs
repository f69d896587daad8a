//! The description of an input that is made of output folders, each with a `_columns` file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::listing::Listed;
use crate::read::reading::Reading;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Escaped;
use crate::table::values::Run;

/// The stored description of the files, if all are parts in output folders that agree on it.
///
/// Parts may be mixed with other files only if they are plain TSV, which needs no description.
pub fn description(files: &[Listed], given: &Description) -> Result<Option<Description>> {
    let described = described(files);
    let Some(&(first, description)) = described.first() else { return Ok(None) };
    if given.needs_converting()
        && let Some((decoded, _)) = described.iter().find(|(_, table)| table.decoded)
        && let Some(other) = outsider(files, |table| table.decoded)
    {
        bail!(
            "{} is in UTF-8 already and so needs no --encoding, but {} may not be; read them in \
             two runs",
            decoded.name,
            other.name
        );
    }

    let agrees = |other: &Description| has_same_columns(other, description);
    let Some(outsider) = outsider(files, agrees) else {
        let values: Vec<&[Run]> = described.iter().map(|(_, table)| &table.values[..]).collect();
        let decoded = described.iter().all(|(_, table)| table.decoded);
        return Ok(Some(Description {
            values: Run::common(&values),
            decoded,
            ..description.clone()
        }));
    };
    if described.iter().all(|(_, other)| agrees(other)) && is_plain_tsv(description) {
        return Ok(None);
    }
    bail!(
        "{} is a part of an output folder with its own columns, and {} does not have the same; \
         print both as files first",
        first.name,
        outsider.name
    )
}

/// Warns if a folder remembers a spelling that does not hold for all the files, and so is not in
/// the description under which they are read.
pub fn warn_of_lost_spelling(files: &[Listed], flags: &Reading) {
    let is_lost = |(_, own): &&(&Listed, &Description)| {
        own.values.iter().any(|run| {
            let kept = Run::find(&flags.table.values, Some(run.index()));
            !run.values.is_computed
                && !run.values.notation.is_default()
                && kept.notation != run.values.notation
        })
    };
    if let Some((file, _)) = described(files).iter().find(is_lost) {
        flags.warn(&format!(
            "the inputs do not all spell their values as {} does, so only flags such as --null say \
             how they are read",
            file.folder().unwrap_or(Path::new("")).display()
        ));
    }
}

fn described(files: &[Listed]) -> Vec<(&Listed, &Description)> {
    files.iter().filter_map(|file| Some((file, file.description.as_ref()?))).collect()
}

/// The first file that lies in no folder with such a description. Only one file of each folder
/// has that with it.
fn outsider(files: &[Listed], is_such: impl Fn(&Description) -> bool) -> Option<&Listed> {
    let described = described(files).into_iter().filter(|(_, table)| is_such(table));
    let folders: HashSet<_> = described.map(|(file, _)| file.folder()).collect();
    files.iter().find(|file| !folders.contains(&file.folder()))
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
