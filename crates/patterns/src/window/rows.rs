//! Reads the rows of the input, and turns each into its item.

use std::io::Read;

use anyhow::Result;
use record::{Field, Key, Keys, Kind, Layout, Reader, Row, Rows, Selection, Spans};

use super::flags::{Flags, Kept, TypedColumns};
use super::item::{self, Escapes};

pub struct ItemBuilder {
    per: Key,
    /// The first column of `--by` if it has times, which are read faster a batch at a time.
    by_time: Key,
    /// The other columns of `--by`.
    by: Key,
    /// It is `None` if rows are kept whole.
    selection: Option<Selection>,
    /// One for each item of `--add`.
    values: Vec<Value>,
    groups: Keys,
    times: Keys,
    items: Keys,
    scratch: Vec<u8>,
}

/// What a function takes from each row.
enum Value {
    Nothing,
    Number(Field),
    /// It is written as it would stand in the row, and so in that row's format.
    Copy(Field),
}

/// The groups and the items of some rows.
pub struct ItemBatch<'a> {
    pub groups: Spans<'a>,
    pub items: Spans<'a>,
}

impl ItemBuilder {
    pub fn of_task(flags: &Flags, reader: &mut Reader<impl Read>) -> Result<ItemBuilder> {
        let typed = TypedColumns::of_task(flags, &reader.layout)?;
        ItemBuilder::bind(flags, &typed, &flags.kept(), reader)
    }

    pub fn bind(
        flags: &Flags,
        typed: &TypedColumns,
        kept: &Kept,
        reader: &mut Reader<impl Read>,
    ) -> Result<ItemBuilder> {
        let mut values = Vec::new();
        for (index, (added, column)) in flags.added().iter().zip(&typed.values).enumerate() {
            values.push(match column {
                None => Value::Nothing,
                Some(_) if typed.is_delta_of_order(flags, &reader.layout, index) => Value::Nothing,
                Some(column) if added.function.copies() => {
                    Value::Copy(reader.layout.bind_as_written(column)?)
                }
                Some(column) => Value::Number(reader.bind(column, Kind::Number)?),
            });
        }

        let per = Key::bind(reader, flags.per())?;
        let mut by = Key::bind(reader, &typed.by)?;
        let has_times = by.0.first().is_some_and(|first| matches!(first.typed.kind, Kind::Time(_)));
        let by_time = Key(by.0.drain(..usize::from(has_times)).collect());
        let selection = match kept {
            Kept::All => None,
            Kept::Columns(columns) => Some(Selection::bind_loosely(reader, columns)?),
            Kept::Group => Some(Selection::bind(reader, &[])?),
        };
        if selection.is_some() {
            reader.forgo_whole_rows();
        }
        Ok(ItemBuilder {
            per,
            by_time,
            by,
            selection,
            values,
            groups: Keys::default(),
            times: Keys::default(),
            items: Keys::default(),
            scratch: Vec::new(),
        })
    }

    /// The field that the function at this index of `--add` reads as a number.
    pub fn number_field(&self, index: usize) -> Option<&Field> {
        match &self.values[index] {
            Value::Number(field) => Some(field),
            Value::Nothing | Value::Copy(_) => None,
        }
    }

    pub fn of_rows<'a>(&'a mut self, layout: &Layout, rows: &Rows<'a>) -> Result<ItemBatch<'a>> {
        let groups = self.groups.of(&self.per, rows)?;
        let times = if self.by_time.0.is_empty() {
            None
        } else {
            Some(self.times.of(&self.by_time, rows)?)
        };

        for escapes in [Escapes::Off, Escapes::On] {
            self.items.clear();
            for (index, row) in rows.iter().enumerate() {
                layout.check_room_for_keys(&row)?;
                let item = self.items.begin();
                item::push_group(item, groups.get(index));
                if let Some(times) = times {
                    self.by_time.push_again_for_sort(times.get(index), item)?;
                }
                self.by.push_for_sort(&row, item)?;

                let printed = match &mut self.selection {
                    Some(selection) => selection.write(&row, &mut self.scratch)?,
                    None => layout.whole(&row, &mut self.scratch),
                };
                item::push_row(item, printed, escapes);
                for value in &self.values {
                    value.push(layout, &row, escapes, &mut self.scratch, item)?;
                }
                self.items.keep();
            }
            if !item::needs_escapes(self.items.kept(), rows.count() * self.values.len()) {
                break;
            }
        }
        Ok(ItemBatch { groups, items: self.items.take() })
    }
}

impl Value {
    #[inline(always)]
    fn push(
        &self,
        layout: &Layout,
        row: &Row,
        escapes: Escapes,
        scratch: &mut Vec<u8>,
        item: &mut Vec<u8>,
    ) -> Result<()> {
        match self {
            Value::Nothing => item::push_number(item, None),
            Value::Number(field) => item::push_number(item, field.value(row)?.as_ref()),
            Value::Copy(field) => {
                scratch.clear();
                layout.write_value(field, row, scratch)?;
                item::push_value(item, scratch, escapes);
            }
        }
        Ok(())
    }
}
