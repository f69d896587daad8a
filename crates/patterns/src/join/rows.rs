//! One side's rows, as they stand in a result.

use std::io::Read;

use anyhow::Result;
use protocol::LineReader;
use record::{Escape, Files, Key, Keys, Layout, Reader, Row, Spans};

use super::{Flags, Side};

pub struct Rows {
    key: Key,
    form: Form,
    scratch: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Form {
    AsItIs,
    /// A line of JSON or of a log.
    OneField,
    /// Under a header, where another width would put fields under the wrong names.
    Fields(usize),
}

impl Rows {
    pub fn open<'a, R: Read>(
        flags: &Flags,
        side: Side,
        files: Files,
        input: &'a mut LineReader<R>,
    ) -> Result<(Reader<'a, R>, Rows)> {
        let columns = flags.key(side)?;
        let mut reader = Reader::of_files(files, input, flags.reading(side), &columns)?;
        let form = match &reader.layout.names {
            _ if !flags.kind.shows(Side::Right) => Form::AsItIs,
            _ if !reader.layout.format.is_delimited() => Form::OneField,
            Some(names) => Form::Fields(names.0.len()),
            None => flags
                .width(side)
                .filter(|_| flags.reading(side.other()).table.columns.is_some())
                .map_or(Form::AsItIs, Form::Fields),
        };
        if let Form::Fields(_) = form {
            reader.want_all_fields();
        }
        let key = Key::bind(&mut reader, &columns)?;
        Ok((reader, Rows { key, form, scratch: Vec::new() }))
    }

    #[inline(always)]
    pub fn text<'a>(&'a mut self, layout: &Layout, row: &Row<'a>) -> &'a [u8] {
        match self.form {
            Form::Fields(width) if row.width() != width => self.fitted(layout, row, width),
            Form::OneField => {
                self.scratch.clear();
                Escape::Tabs.write(row.line(), &mut self.scratch);
                &self.scratch
            }
            _ => layout.whole(row, &mut self.scratch),
        }
    }

    #[inline(always)]
    pub fn push_key(&self, row: &Row, into: &mut Vec<u8>) -> Result<bool> {
        self.check(row)?;
        self.key.push(row, into)
    }

    pub fn keys<'a>(&self, rows: &record::Rows<'a>, keys: &'a mut Keys) -> Result<Spans<'a>> {
        if matches!(self.form, Form::Fields(width) if rows.widest() > width) {
            rows.iter().try_for_each(|row| self.check(&row))?;
        }
        keys.of(&self.key, rows)
    }

    /// A row that is dropped is checked all the same, so that all strategies agree.
    #[inline(always)]
    fn check(&self, row: &Row) -> Result<()> {
        if let Form::Fields(width) = self.form
            && row.width() > width
            && row.fields().skip(width).any(|field| !field.trim_ascii().is_empty())
        {
            let problem =
                format!("is in a row of {} fields, but its table has {width}", row.width());
            return Err(self.key.0[0].bad(row, &problem));
        }
        Ok(())
    }

    #[cold]
    fn fitted(&mut self, layout: &Layout, row: &Row, width: usize) -> &[u8] {
        self.scratch.clear();
        for (place, field) in row.fields().chain(std::iter::repeat(&[][..])).take(width).enumerate()
        {
            layout.escape(place).write(field, &mut self.scratch);
            self.scratch.push(b'\t');
        }
        &self.scratch[..self.scratch.len() - 1]
    }
}

/// The number of fields of a row's text.
pub fn width(text: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\t', text).count()
}
