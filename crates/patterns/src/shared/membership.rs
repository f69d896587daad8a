//! A set of keys that a mapper tests rows against: an exact one, or a Bloom filter.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use protocol::text::excerpt;
use record::{Column, Description, Format, Key, Notation, Reader, Reading, Type, stored};

use crate::shared::bloom::Filter;
use crate::shared::combining::Table;
use crate::shared::memory;
use crate::shared::side_file;

/// Both kinds hold keys in their [form on the wire](record::key).
pub enum Membership {
    Exact(Table<()>),
    Bloom(Filter),
}

impl Membership {
    /// Reads a TSV file or an output folder, whose first columns are a key of these types. With no
    /// types, each whole row is a key. `tested` says how the rows that will be tested are read.
    pub fn of_table(path: &Path, types: &[Type], tested: &Reading) -> Result<Membership> {
        let reading = reading_of_keys(path, tested)?;
        let mut lines = side_file::open_text(path)?;
        let mut table = Table::growing(memory::for_data()?);
        let mut reader = Reader::of_side_file(&mut lines, &reading)?;
        let key = Key::bind_or_all(&mut reader, &first_columns(types))?;
        let mut buffer = Vec::new();
        let must_be_utf8 = tested.table.encoding().is_some();
        let outcome = reader.each_row(|layout, row| {
            ensure!(
                !must_be_utf8 || row.line().is_utf8(),
                "{} is not UTF-8, which the rows are under --encoding; convert the keys, as \
                 `tabmill run filter --encoding` does",
                excerpt(row.line())
            );
            ensure!(
                table.make_room(1),
                "they do not fit in memory; raise --memory, or use --bloom or a join"
            );
            table.entry(key.or_fields(layout, row, &mut buffer)?);
            Ok(())
        });
        outcome.with_context(|| format!("cannot read the keys in {}", path.display()))?;
        Ok(Membership::Exact(table))
    }

    /// Reads lines that are keys in their form on the wire. It returns `None` if they do not fit
    /// in half of the task's memory.
    pub fn of_wire_keys(path: &Path) -> Result<Option<Membership>> {
        let mut lines = side_file::open(path)?;
        let mut table = Table::growing(memory::for_data()? / 2);
        while let Some(key) = lines.next_line()? {
            if !table.make_room(1) {
                return Ok(None);
            }
            table.entry(key);
        }
        Ok(Some(Membership::Exact(table)))
    }

    /// It is true for every key of the set. A Bloom filter also lets a few others pass.
    #[inline(always)]
    pub fn may_hold(&self, key: &[u8]) -> bool {
        match self {
            Membership::Exact(table) => table.contains(key),
            Membership::Bloom(filter) => filter.may_hold(key),
        }
    }
}

/// How a table of keys is read. It shares only `--null`, `--zone` and `--trim` with the tested rows.
fn reading_of_keys(path: &Path, tested: &Reading) -> Result<Reading> {
    let name = path.to_string_lossy();
    ensure!(
        Format::of_name(&name) == Format::Tsv && !name.ends_with(".bloom"),
        "the keys in {name} must be TSV; \
         make a folder of them with `tabmill run distinct --key COLS -o DIR`, \
         or use --bloom for a filter"
    );
    let Notation { null, zone, .. } = tested.table.notation.clone();
    let notation = Notation { null, zone, ..Notation::default() };
    let spelling = Description { notation, trim: tested.table.trim, ..Description::default() };
    if path.is_dir()
        && let Some(parts) = stored::read(path)?
    {
        ensure!(
            parts.is_of_parts(),
            "the keys in {name} must be TSV; write that folder without --to"
        );
        return Ok(Reading::of(parts.with_flags_of(&spelling)));
    }
    Ok(Reading::of(spelling))
}

/// The first columns of a table, with these types.
fn first_columns(types: &[Type]) -> Vec<Column> {
    let column = |(place, typed): (usize, &Type)| Column {
        kind: Some(typed.kind),
        descending: typed.descending,
        ..Column::at(place)
    };
    types.iter().enumerate().map(column).collect()
}
