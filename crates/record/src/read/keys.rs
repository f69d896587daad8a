//! The keys of a batch of rows, gathered so that their lookups can overlap.

use anyhow::Result;
use protocol::window;

use crate::key::{self, SEPARATOR};
use crate::read::field::Field;
use crate::read::key_columns::Key;
use crate::read::layout::Layout;
use crate::read::rows::{BATCH, Rows, Span};

/// The room for a key of a few short columns.
const CELL: usize = 128;

/// Up to [`BATCH`] pieces of one text.
#[derive(Clone, Copy)]
pub struct Spans<'a> {
    pub text: &'a [u8],
    pub spans: &'a [Span],
}

impl<'a> Spans<'a> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> &'a [u8] {
        let [start, end] = self.spans[index];
        &self.text[start as usize..end as usize]
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.spans.len()).map(move |index| self.get(index))
    }
}

/// Where such pieces are built.
pub struct Keys {
    bytes: Vec<u8>,
    spans: [Span; BATCH],
    count: usize,
    /// Where the last one ends.
    end: usize,
    cells: Vec<[u8; CELL]>,
}

impl Default for Keys {
    fn default() -> Keys {
        Keys { bytes: Vec::new(), spans: [[0; 2]; BATCH], count: 0, end: 0, cells: Vec::new() }
    }
}

impl Keys {
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Long keys fill a batch early.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == BATCH || self.end > 1 << 16
    }

    /// Where to append the next key. It is forgotten unless [`Self::keep`] follows.
    #[inline]
    pub fn begin(&mut self) -> &mut Vec<u8> {
        self.bytes.truncate(self.end);
        &mut self.bytes
    }

    #[inline]
    pub fn keep(&mut self) {
        self.spans[self.count] = [self.end as u32, self.bytes.len() as u32];
        (self.count, self.end) = (self.count + 1, self.bytes.len());
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.count, self.end) = (0, 0);
    }

    /// Lends out those that were kept, and starts over.
    #[inline]
    pub fn take(&mut self) -> Spans<'_> {
        // Lets the last key be read as a whole window too.
        self.bytes.extend([0; 16]);
        self.end = 0;
        Spans { text: &self.bytes, spans: &self.spans[..std::mem::take(&mut self.count)] }
    }

    /// The rows' lines, as they stand in the input.
    pub fn lines<'a>(&'a mut self, rows: &Rows<'a>) -> Spans<'a> {
        self.spans.iter_mut().zip(rows.line_spans()).for_each(|(place, span)| *place = span);
        Spans { text: rows.text, spans: &self.spans[..rows.count()] }
    }

    /// What [`Key::push`] gives for each row. Mostly that is a field as it stands.
    pub fn of<'a>(&'a mut self, key: &Key, rows: &Rows<'a>) -> Result<Spans<'a>> {
        let text = match &key.0[..] {
            fields if !fields.iter().all(Field::is_own_key) => None,
            [field] => self.point_at(rows.text, rows.spans(field.place)).then_some(rows.text),
            fields if self.fill_cells(fields, rows) => {
                return Ok(Spans {
                    text: self.cells.as_flattened(),
                    spans: &self.spans[..rows.count()],
                });
            }
            _ => None,
        };
        if let Some(text) = text {
            return Ok(Spans { text, spans: &self.spans[..rows.count()] });
        }
        self.clear();
        for row in rows.iter() {
            key.push(&row, self.begin())?;
            self.keep();
        }
        Ok(self.take())
    }

    /// The same, but with no columns the key is the whole row.
    pub fn of_columns_or_row<'a>(
        &'a mut self,
        key: &Key,
        layout: &Layout,
        rows: &Rows<'a>,
        scratch: &mut Vec<u8>,
    ) -> Result<Spans<'a>> {
        if !key.0.is_empty() {
            return self.of(key, rows);
        } else if layout.keeps_lines() && self.point_at(rows.text, rows.line_spans()) {
            return Ok(Spans { text: rows.text, spans: &self.spans[..rows.count()] });
        }
        self.clear();
        for row in rows.iter() {
            key::push_text(self.begin(), layout.whole(&row, scratch));
            self.keep();
        }
        Ok(self.take())
    }

    /// False if a piece needs escapes.
    #[inline(always)]
    fn point_at(&mut self, text: &[u8], spans: impl Iterator<Item = Span>) -> bool {
        self.spans.iter_mut().zip(spans).all(|(place, [start, end])| {
            *place = [start, end];
            key::is_plain(&text[start as usize..], (end - start) as usize)
        })
    }

    /// Copies a column at a time. False unless all fields are short and need no escapes.
    fn fill_cells(&mut self, fields: &[Field], rows: &Rows) -> bool {
        self.cells.resize(BATCH, [0; CELL]);
        let (mut lens, text) = ([0u8; BATCH], rows.text);
        for field in fields {
            for ((cell, len), [start, end]) in
                self.cells.iter_mut().zip(&mut lens).zip(rows.spans(field.place))
            {
                let (bytes, size) =
                    (text.get(start as usize..start as usize + 16), (end - start) as usize);
                let room = cell.get_mut(usize::from(*len)..usize::from(*len) + 17);
                let Some((bytes, room)) = bytes.and_then(<[u8]>::first_chunk).zip(room) else {
                    return false;
                };
                if window::find(bytes, key::ESCAPED) < size {
                    return false;
                }
                room[..16].copy_from_slice(bytes);
                room[size] = SEPARATOR;
                *len += size as u8 + 1;
            }
        }
        for ((span, len), start) in self.spans.iter_mut().zip(lens).zip((0..).step_by(CELL)) {
            *span = [start, start + u32::from(len.saturating_sub(1))];
        }
        true
    }
}
