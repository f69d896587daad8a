//! A set of keys that a mapper tests rows against.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use record::{Column, Description, Format, Key, Reader, Reading, Type, stored};

use crate::shared::bloom::Filter;
use crate::shared::combining::Table;
use crate::shared::memory;
use crate::shared::side_file;

pub enum Membership {
    Exact(Table<()>),
    Bloom(Filter),
}

impl Membership {
    /// From a TSV file or an output folder, whose first columns are a key of these types.
    pub fn of_table(path: &Path, types: &[Type], rows: &Reading) -> Result<Membership> {
        let name = path.to_string_lossy();
        ensure!(
            Format::of_name(&name) == Format::Tsv && !name.ends_with(".bloom"),
            "the keys in {name} must be TSV; make a folder of them with `tabmill run distinct --key COLS -o DIR`, or use --bloom for a filter"
        );
        let stored = if path.is_dir() { stored::read(path)? } else { None };
        let spelling = Description { null: rows.table.null.clone(), ..Description::default() };
        let flags = Reading::of(match stored {
            Some(stored) => stored.with_spelling_of(&spelling),
            None => spelling,
        });
        let column = |(place, typed): (usize, &Type)| Column {
            kind: Some(typed.kind),
            descending: typed.descending,
            ..Column::at(place)
        };
        let columns: Vec<_> = types.iter().enumerate().map(column).collect();
        let (mut lines, mut table, mut buffer) =
            (side_file::open_text(path)?, Table::growing(memory::for_data()?, 1), Vec::new());
        let mut reader = Reader::of_side_file(&mut lines, &flags)?;
        let key = Key::bind_or_all(&mut reader, &columns)?;
        let read = reader.each_row(|layout, row| {
            ensure!(
                table.make_room(1),
                "they do not fit in memory; raise --memory, or use --bloom or a join"
            );
            table.entry(key.or_fields(layout, row, &mut buffer)?);
            Ok(())
        });
        read.with_context(|| format!("cannot read the keys in {}", path.display()))?;
        Ok(Membership::Exact(table))
    }

    /// From lines that are keys as they are on the wire. `None` if they do not fit in memory.
    pub fn of_wire_keys(path: &Path) -> Result<Option<Membership>> {
        let (mut lines, mut table) =
            (side_file::open(path)?, Table::growing(memory::for_data()? / 2, 1));
        while let Some(key) = lines.next_line()? {
            if !table.make_room(1) {
                return Ok(None);
            }
            table.entry(key);
        }
        Ok(Some(Membership::Exact(table)))
    }

    #[inline(always)]
    pub fn may_hold(&self, key: &[u8]) -> bool {
        match self {
            Membership::Exact(table) => table.contains(key),
            Membership::Bloom(filter) => filter.may_hold(key),
        }
    }
}
