//! Web servers' access logs.
//!
//! A format is variables with fixed text between them. [`notation`] reads it as nginx or Apache
//! spells it, and [`template`] makes it ready for reading. A value runs up to the first place where
//! the text after its variable stands. [`ending`] and [`loose`] are for the values that hold that
//! text themselves.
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
mod slot;
mod template;
#[cfg(test)]
mod tests;

use std::ops::Range;

use anyhow::Result;
pub use misfit::Misfit;
use notation::Notation;
use piece::Form;
use slot::{Content, Slot};
use template::Template;

use super::lines::each_line;
use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::table::column::Kind;
use crate::table::description::Description;
use crate::table::names::Names;

pub struct Log {
    template: Template,
    /// The user's `--time-format`.
    time_format: Option<String>,
}

impl Log {
    pub fn new(table: &Description) -> Result<Log> {
        let notation = Notation::new(table.log_format.as_deref().unwrap_or("combined"))?;
        Ok(Log {
            template: Template::new(notation)?,
            time_format: table.notation.time_format.clone(),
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

    pub fn parse(&self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        // The usual formats get a loop of their own, which never asks how a value ends.
        if self.template.is_plain() {
            self.parse_lines::<true>(block, wanted.limit(), batch);
        } else {
            self.parse_lines::<false>(block, wanted.limit(), batch);
        }
    }

    fn parse_lines<const IS_PLAIN: bool>(&self, block: &[u8], limit: usize, batch: &mut Batch) {
        each_line(block, batch, |line, batch| {
            self.add_fields::<IS_PLAIN>(&block[line.clone()], line.start, limit, batch);
            Ok(())
        });
    }

    /// Adds at least `limit` fields, if the line has them. It starts at `offset` in its block.
    #[inline]
    fn add_fields<const IS_PLAIN: bool>(
        &self,
        line: &[u8],
        offset: usize,
        limit: usize,
        batch: &mut Batch,
    ) {
        let Template { prefix, slots, .. } = &self.template;
        if !prefix.is_empty() && !line.starts_with(prefix) {
            return;
        }
        // This passes the end of a line that stops within, or before, a variable's suffix.
        let mut at = prefix.len();
        let mut found = 0;
        for (index, slot) in slots.iter().enumerate() {
            if found >= limit {
                return;
            }
            let Some(len) = self.template.length::<IS_PLAIN>(index, slot, line, at) else { return };

            let start = at.min(line.len());
            match slot.content {
                Content::Ignored => {}
                Content::Column => batch.push_field(offset + start..offset + start + len),
                Content::Request => add_request(&line[start..start + len], offset + start, batch),
            }
            at += len + slot.suffix.len();
            found += slot.content.column_count();
        }
    }
}

/// Adds the three fields of `GET /path HTTP/1.1`. A client may leave out any, and a path may hold
/// spaces. The request starts at `offset` in its block.
#[inline(always)]
fn add_request(request: &[u8], offset: usize, batch: &mut Batch) {
    let end = request.len();
    let method_end = request.iter().position(|&byte| byte == b' ').unwrap_or(end);
    let path_end = match request.iter().rposition(|&byte| byte == b' ') {
        Some(space) if space > method_end && request[space..].starts_with(b" HTTP/") => space,
        _ => end,
    };
    // A part that is left out would start after its end, and becomes empty.
    let in_block = |part: Range<usize>| offset + part.start.min(part.end)..offset + part.end;
    batch.push_field(in_block(0..method_end));
    batch.push_field(in_block(method_end + 1..path_end));
    batch.push_field(in_block(path_end + 1..end));
}
