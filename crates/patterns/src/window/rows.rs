//! Reads the rows of the input, and turns each into its item.

use std::io::Read;

use anyhow::Result;
use record::{
    Column, Columns, Field, Key, Keys, Kind, Layout, Reader, Row, Rows, Selection, Spans,
};

use super::flags::{Flags, Typed};
use super::item;

pub struct ItemBuilder {
    per: Key,
    by: Key,
    /// It is `None` if rows are kept whole.
    selection: Option<Selection>,
    /// One for each item of `--add`.
    values: Vec<Value>,
    groups: Keys,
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
pub struct Batch<'a> {
    pub groups: Spans<'a>,
    pub items: Spans<'a>,
}

impl ItemBuilder {
    pub fn of_task(flags: &Flags, reader: &mut Reader<impl Read>) -> Result<ItemBuilder> {
        let typed = Typed::of_task(flags, &reader.layout)?;
        ItemBuilder::bind(flags, &typed, Columns::of(&flags.select), reader)
    }

    /// With no `selected` columns, rows are kept whole.
    pub fn bind(
        flags: &Flags,
        typed: &Typed,
        selected: &[Column],
        reader: &mut Reader<impl Read>,
    ) -> Result<ItemBuilder> {
        let mut values = Vec::new();
        for (added, column) in flags.added().iter().zip(&typed.values) {
            values.push(match column {
                None => Value::Nothing,
                Some(column) if added.function.copies() => {
                    Value::Copy(reader.layout.bind_as_written(column)?)
                }
                Some(column) => Value::Number(reader.bind(column, Kind::Number)?),
            });
        }

        let per = Key::bind(reader, flags.per())?;
        let by = Key::bind(reader, &typed.by)?;
        let mut selection = None;
        if !selected.is_empty() {
            selection = Some(Selection::bind_loosely(reader, selected)?);
            reader.forgo_whole_rows();
        }
        Ok(ItemBuilder {
            per,
            by,
            selection,
            values,
            groups: Keys::default(),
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

    pub fn of_rows<'a>(&'a mut self, layout: &Layout, rows: &Rows<'a>) -> Result<Batch<'a>> {
        let ItemBuilder { per, by, selection, values, groups, items, scratch } = self;
        let groups = groups.of(per, rows)?;
        items.clear();
        for (row, group) in rows.iter().zip(groups.iter()) {
            layout.check_room_for_keys(&row)?;
            let item = items.begin();
            item::push_group(item, group);
            by.push_for_sort(&row, item)?;
            match selection {
                Some(selection) => item::push_row(item, selection.write(&row, scratch)?),
                None => item::push_row(item, layout.whole(&row, scratch)),
            }
            for value in values.iter() {
                value.push(layout, &row, scratch, item)?;
            }
            items.keep();
        }
        Ok(Batch { groups, items: items.take() })
    }
}

impl Value {
    #[inline(always)]
    fn push(
        &self,
        layout: &Layout,
        row: &Row,
        scratch: &mut Vec<u8>,
        item: &mut Vec<u8>,
    ) -> Result<()> {
        match self {
            Value::Nothing => item::push_number(item, None),
            Value::Number(field) => item::push_number(item, field.value(row)?.as_ref()),
            Value::Copy(field) => {
                scratch.clear();
                layout.write_value(field, row, scratch)?;
                item::push_value(item, scratch);
            }
        }
        Ok(())
    }
}
