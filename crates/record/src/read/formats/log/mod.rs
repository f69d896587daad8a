//! Web servers' access logs.
//!
//! A template is variables with fixed text between them, and a value runs up to the first place
//! where the text after its variable stands. A line is read only as far as the wanted fields, so no
//! line is malformed. One that is cut off, or does not fit the template, gives a short row.

mod template;

use std::ops::Range;

use anyhow::Result;
use template::{COMBINED, Content, LAST_OF_COMMON, Template};

use super::lines::each_line;
use super::wanted::Wanted;
use crate::read::batch::Batch;
use crate::table::column::Kind;
use crate::table::description::Description;
use crate::table::names::Names;

pub struct Log {
    template: Template,
    /// Whether the template is the combined format, of which a line may have only the common part.
    may_be_common: bool,
}

impl Log {
    pub fn new(table: &Description) -> Result<Log> {
        let format = table.log_format.as_deref();
        let template = Template::new(format.unwrap_or(COMBINED))?;
        Ok(Log { template, may_be_common: format.is_none() })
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

    pub fn parse(&self, block: &[u8], wanted: Wanted, batch: &mut Batch) {
        let limit = wanted.limit();
        each_line(block, batch, |line, batch| {
            self.add_fields(&block[line.clone()], line.start, limit, batch);
            Ok(())
        });
    }

    /// Adds at least `limit` fields, if the line has them. It starts at `offset` in its block.
    #[inline]
    fn add_fields(&self, line: &[u8], offset: usize, limit: usize, batch: &mut Batch) {
        let Template { prefix, variables, .. } = &self.template;
        if !prefix.is_empty() && !line.starts_with(prefix) {
            return;
        }
        // This passes the end of a line that stops within, or before, a variable's suffix.
        let mut at = prefix.len();
        let mut found = 0;
        for (index, variable) in variables.iter().enumerate() {
            if found >= limit {
                return;
            }
            let rest = line.get(at..).unwrap_or_default();
            let len = find_suffix(rest, &variable.suffix)
                .or_else(|| self.length_in_common_format(index, line, at));
            let Some(len) = len else { return };

            let start = offset + at.min(line.len());
            match variable.content {
                Content::Ignored => {}
                Content::Column => batch.push_field(start..start + len),
                Content::Request => add_request(&rest[..len], start, batch),
            }
            at += len + variable.suffix.len();
            found += variable.content.column_count();
        }
    }

    /// The length of a value whose suffix is missing because the line is in the common format.
    #[inline]
    fn length_in_common_format(&self, variable: usize, line: &[u8], at: usize) -> Option<usize> {
        if !self.may_be_common || variable < LAST_OF_COMMON {
            return None;
        }
        if variable == LAST_OF_COMMON && at < line.len() {
            return Some(line[at..].trim_ascii_end().len());
        }
        // The referer and the agent are empty, unless the line was cut off among them.
        let has_ended = at > line.len() && !line.ends_with(b"\"");
        has_ended.then_some(0)
    }
}

/// Where `suffix` first stands in `rest`. The line may end partway through it.
#[inline]
fn find_suffix(rest: &[u8], suffix: &[u8]) -> Option<usize> {
    let Some(&first) = suffix.first() else { return Some(rest.len()) };
    memchr::memchr_iter(first, rest).find(|&at| {
        let is_escaped_quote = first == b'"' && ends_in_escape(&rest[..at]);
        !is_escaped_quote && rest[at..].iter().zip(suffix).all(|(byte, wanted)| byte == wanted)
    })
}

/// Whether `text` ends in a backslash that is not itself escaped.
#[inline]
fn ends_in_escape(text: &[u8]) -> bool {
    let backslashes = text.iter().rev().take_while(|&&byte| byte == b'\\').count();
    backslashes % 2 == 1
}

/// Adds the three fields of `GET /path HTTP/1.1`. A client may leave out any, and a path may hold
/// spaces. The request starts at `offset` in its block.
#[inline]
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
