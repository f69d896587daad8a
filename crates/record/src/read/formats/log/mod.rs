//! Web servers' access logs.
//!
//! A format is variables with fixed text between them. [`notation`] reads it as nginx or Apache
//! spells it, and [`template`] makes it ready for reading. A value runs up to the first place where
//! the text after its variable stands. [`shape`] finds those places in a usual line. [`ending`]
//! and [`loose`] are for the values that hold that text themselves.
//!
//! A line is read only as far as the wanted fields, so no line is malformed. One that is cut off,
//! or does not fit the template, gives a short row.

mod apache;
mod columns;
mod ending;
mod loose;
mod misfit;
mod nginx;
mod notation;
mod piece;
mod shape;
mod slot;
mod template;
#[cfg(test)]
mod tests;
mod values;

use anyhow::Result;
pub use misfit::Misfit;
use notation::Notation;
use piece::Form;
use slot::Slot;
use template::Template;
use values::Cutter;

use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::table::column::Kind;
use crate::table::description::Description;
use crate::table::names::Names;

pub struct Log {
    template: Template,
    /// The user's `--time-format`.
    time_format: Option<String>,
    cutter: Cutter,
}

impl Log {
    pub fn new(table: &Description) -> Result<Log> {
        let notation = Notation::new(table.log_format.as_deref().unwrap_or("combined"))?;
        Ok(Log {
            template: Template::new(notation)?,
            time_format: table.notation.time_format.clone(),
            cutter: Cutter::default(),
        })
    }

    pub fn names(&self) -> &Names {
        &self.template.names
    }

    /// The type of each column. Only `time` has one.
    pub fn types(&self) -> Vec<Option<Kind>> {
        let mut types = vec![None; self.names().count()];
        if let Ok(index) = self.names().find("time") {
            types[index] = Some(Kind::Time(None));
        }
        types
    }

    /// What a server writes in the column at this index when it has no value for it.
    pub fn missing_mark(&self, index: usize) -> Option<&'static str> {
        let is_bytes = self.names().find("bytes").is_ok_and(|bytes| bytes == index);
        is_bytes.then_some("-")
    }

    /// The `--time-format` that the log's format implies for `time`, if it needs one.
    pub fn implied_time_format(&self) -> Option<&str> {
        let slot = self.slot_of(self.names().find("time").ok()?)?;
        let Form::Time(format) = &slot.variable.form else { return None };
        let is_read_by_default = ["%s", "%F", "%Y-%m-%d", "%d/%b/%Y:", "[%d/%b/%Y:"];
        match format.as_str() {
            "%s%3f" => Some("epoch-ms"),
            "%s%6f" => Some("epoch-us"),
            "%c" => Some("%a %b %e %T %Y"),
            _ if is_read_by_default.iter().any(|start| format.starts_with(start)) => None,
            _ => Some(format),
        }
    }

    /// The slot that gives the column at this index.
    fn slot_of(&self, index: usize) -> Option<&Slot> {
        let slots = self.template.slots.iter();
        slots.flat_map(|slot| std::iter::repeat_n(slot, slot.content.column_count())).nth(index)
    }

    /// Why this line gives wrong values, if it seems to. This is too slow for more than a sample.
    pub fn misfit(&self, line: &[u8]) -> Option<Misfit> {
        misfit::find(&self.template, self.time_format.as_deref(), line)
    }

    pub fn parse(&mut self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        self.cutter.cut(block, &self.template, self.template.slots_for(wanted.limit()), batch);
    }
}
