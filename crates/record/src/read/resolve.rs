//! Which column a name means: one of the table's own, or a derived one.

use std::borrow::Cow;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};

use super::derived::{Derived, DerivedColumn, OwnColumns};
use super::field::Field;
use super::formulas::{Bound, Table};
use super::layout::Layout;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;
use crate::table::names::Names;
use crate::table::values::Values;

impl Layout {
    /// Binds the formulas of the flags, once the names of the table are known.
    pub(crate) fn bind_formulas(&mut self) -> Result<Bound> {
        let Some(formulas) = self.flags.formulas.clone() else { return Ok(Bound::default()) };
        self.derived = Derived::default();
        formulas.bind(self)
    }

    /// The index of a derived column among those that have been added so far.
    pub(crate) fn derived_index(&self, column: &Column) -> Option<usize> {
        self.derived.find(&self.settled(column), self.own_columns())
    }

    /// Those of these columns that are not derived.
    pub(crate) fn own_among(&self, columns: &[Column]) -> Vec<Column> {
        let own = columns.iter().filter(|column| self.derived_index(column).is_none());
        own.map(|column| self.settled(column).into_owned()).collect()
    }

    fn own_columns(&self) -> OwnColumns<'_> {
        match &self.names {
            _ if self.format.is_keyed() => OwnColumns::Keyed,
            Some(names) => OwnColumns::Named(names),
            None => OwnColumns::Unnamed(self.own_count()),
        }
    }

    /// The number of the table's own columns, if that is known.
    pub(crate) fn own_count(&self) -> Option<usize> {
        self.names.as_ref().map(Names::count).or(self.flags.table.fields.map(NonZeroUsize::get))
    }

    fn has_own_column(&self, column: &Column) -> bool {
        if self.format.is_keyed() {
            let written = column.reference.to_string().into_bytes();
            let found = self.flags.table.found_keys.as_ref();
            return found.is_some_and(|Names(keys)| keys.contains(&written));
        }
        match column.name() {
            Some(name) => self.names.as_ref().is_some_and(|names| names.has(name)),
            None => self.place(column).is_ok(),
        }
    }

    /// The column with its suffix taken as a part of its name, if the table has that name.
    pub fn settled<'a>(&self, column: &'a Column) -> Cow<'a, Column> {
        match column.with_suffix_in_name() {
            Some(named) if self.has_own_column(&named) => Cow::Owned(named),
            _ => Cow::Borrowed(column),
        }
    }

    /// A reducer never sees the header. Unless a flag has the names, it knows a derived column, and
    /// so its type, by the name alone.
    pub(super) fn check_reference_to_derived(&self, column: &Column, index: usize) -> Result<()> {
        let is_from_header = self.has_header && self.flags.table.columns.is_none();
        let derived = self.derived.get(index);
        if is_from_header && column.name().is_none() && derived.values.kind.is_some() {
            bail!(
                "column {} is derived; call it {}, or give all names with --columns",
                column.reference,
                derived.column.reference
            );
        }
        Ok(())
    }
}

impl Table for Layout {
    fn description(&self) -> &Description {
        &self.flags.table
    }

    fn file_names(&self) -> Option<&Path> {
        self.flags.file_names.as_deref()
    }

    fn is_empty(&self) -> bool {
        self.has_assumed_names
    }

    fn has_column(&self, column: &Column) -> bool {
        let column = &self.settled(column);
        self.has_own_column(column) || self.derived_index(column).is_some()
    }

    fn settled(&self, column: &Column) -> Column {
        Layout::settled(self, column).into_owned()
    }

    fn values_of(&self, column: &Column) -> Values {
        Layout::values_of(self, column)
    }

    fn derived_index(&self, column: &Column) -> Option<usize> {
        Layout::derived_index(self, column)
    }

    fn field(&mut self, column: &Column) -> Result<Field> {
        self.bind(column, Kind::Text)
    }

    fn unbound_field(&self, column: &Column) -> Result<Field> {
        self.typed_field(column, Kind::Text)
    }

    fn add_derived(&mut self, column: DerivedColumn) {
        let mut derived = std::mem::take(&mut self.derived);
        derived.push(column, self.own_columns());
        self.derived = derived;
    }
}
