//! Makes a parsed batch look as if its file were clean.
//!
//! It trims fields, drops a header that comes again, and moves the fields of a file whose columns
//! stand in another order than the table's. No text is copied: the rows get new edges. A batch that
//! needs none of this does not pass through here.

use std::ops::Range;

use anyhow::{Result, bail};
use protocol::BOM;

use super::batch::Batch;
use super::formats::w3c;
use super::rows::Row;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::names::Names;

pub struct Arranger {
    trims: bool,
    headers: Headers,
    /// Whether a file may lack some of the table's columns.
    is_by_name: bool,
    /// Whether the task has all of the current file. Otherwise no task may accept another order of
    /// columns, because those with the later splits would not learn of it.
    pub has_whole_file: bool,
    /// The names in the header that the current rows stand under, if one has been read.
    own_names: Names,
    /// For each of the table's columns, its index under that header. It is `None` if they agree.
    sources: Option<Vec<Option<usize>>>,
    /// The new edges are built here, and then swapped with the batch's.
    arranged: Batch,
}

/// Which rows among the data are headers.
#[derive(Clone, Copy, PartialEq)]
enum Headers {
    None,
    /// Those that have the names of the header before, in any order.
    Repeated,
    /// The `#Fields` lines of a W3C log.
    Directives,
}

/// A header among the rows that cannot be used.
pub struct BadHeader {
    /// Where its line starts in the batch's text.
    pub position: usize,
    pub error: anyhow::Error,
}

impl Arranger {
    pub fn new(table: &Description) -> Arranger {
        let headers = match table.format() {
            Format::W3c => Headers::Directives,
            _ if table.repeated_header => Headers::Repeated,
            _ => Headers::None,
        };
        Arranger {
            trims: table.trim,
            headers,
            is_by_name: table.by_name,
            has_whole_file: table.by_name,
            own_names: table.columns.clone().unwrap_or_default(),
            sources: None,
            arranged: Batch::default(),
        }
    }

    /// Whether a batch has to pass through [`Self::arrange`].
    pub fn is_needed(&self) -> bool {
        self.trims || self.headers != Headers::None || self.moves_fields()
    }

    pub fn moves_fields(&self) -> bool {
        self.sources.is_some()
    }

    /// Whether a row has the names of the header that it stands under, in any order.
    pub fn repeats_header(&self, row: &Row) -> bool {
        // The first field settles it for nearly every row, and that takes no allocation.
        self.starts_with_a_name(row) && self.names_in(row).is_reordering_of(&self.own_names)
    }

    pub fn starts_with_a_name(&self, row: &Row) -> bool {
        let first = unmarked(row.field(0)).trim_ascii();
        self.own_names.0.iter().any(|name| name.trim_ascii().eq_ignore_ascii_case(first))
    }

    /// A row's fields, taken as names.
    pub fn names_in(&self, row: &Row) -> Names {
        let name = |field| {
            let name = unmarked(field);
            if self.trims { unpadded(name) } else { name }.to_vec()
        };
        Names(row.fields().map(name).collect())
    }

    /// Takes the rows from now on to stand under `own` names. `table` has those of the result.
    pub fn set_header(&mut self, own: Names, table: &Names) -> Result<()> {
        self.sources =
            if own.resembles(table) { None } else { Some(self.sources_in(&own, table)?) };
        self.own_names = own;
        Ok(())
    }

    fn sources_in(&self, own: &Names, table: &Names) -> Result<Vec<Option<usize>>> {
        let header = if self.headers == Headers::Directives { "#Fields line" } else { "header" };
        let unknown = own.beyond(table);
        if unknown.count() >= own.filled() && self.headers != Headers::Directives {
            bail!(
                "it starts with {}, but every file must have a header with the first one's names: \
                 {}; for a title see --skip, and for other columns --by-name",
                own.listed(),
                table.listed()
            );
        }
        if self.is_by_name && unknown.count() > 0 {
            bail!(
                "its {header} has {}, which the table lacks; list all columns with --columns, as \
                 in --columns '{table},{unknown}'",
                unknown.listed()
            );
        }
        if !self.is_by_name && !own.is_reordering_of(table) {
            bail!(
                "its {header} has {}, but the first one has {}; to match columns by their names, \
                 add --by-name",
                own.listed(),
                table.listed()
            );
        }
        if !self.has_whole_file {
            bail!(
                "its {header} has the columns in another order than the first one: {}, not {}; add \
                 --by-name, so that files are kept whole",
                own.listed(),
                table.listed()
            );
        }
        Ok(table.indices_in(own))
    }

    /// `table` has the names of the result. A row that lacks one of the first `needed` of those
    /// columns, though its header has it, becomes a malformed line.
    pub fn arrange(
        &mut self,
        block: &[u8],
        batch: &mut Batch,
        table: Option<&Names>,
        needed: usize,
    ) -> Result<(), BadHeader> {
        self.arranged.begin_pairs();
        for row in batch.all(block).iter() {
            if self.is_header(&row) {
                let own = self.names_in(&row);
                let outcome = self.set_header(own.clone(), table.unwrap_or(&own));
                outcome.map_err(|error| BadHeader { position: row.line_range().start, error })?;
            } else {
                self.add_row(&row, needed);
            }
        }
        batch.take_rows_of(&mut self.arranged);
        Ok(())
    }

    #[inline]
    fn is_header(&self, row: &Row) -> bool {
        match self.headers {
            Headers::None => false,
            Headers::Repeated => self.repeats_header(row),
            Headers::Directives => w3c::is_header(row.line()),
        }
    }

    #[inline]
    fn add_row(&mut self, row: &Row, needed: usize) {
        let field_at = |index| {
            let [start, end] = row.span(index);
            let range = start as usize..end as usize;
            if self.trims { trimmed(row.text(), range) } else { range }
        };
        self.arranged.begin_row(row.line_range());
        let Some(sources) = &self.sources else {
            (0..row.width()).for_each(|index| self.arranged.push_field(field_at(index)));
            return self.arranged.end_row();
        };

        let header_width = self.own_names.count();
        if row.width() != header_width && !fits(row, header_width, sources, needed) {
            let width = row.width();
            let problem = format!("the row has {width} fields, but its header has {header_width}");
            return self.arranged.reject_row(problem);
        }
        for source in sources {
            let source = source.filter(|&index| index < row.width());
            self.arranged.push_field(source.map_or(0..0, field_at));
        }
        self.arranged.end_row();
    }
}

/// Whether a row that is not as wide as its header has the `needed` columns, and loses no value.
#[cold]
fn fits(row: &Row, header_width: usize, sources: &[Option<usize>], needed: usize) -> bool {
    let is_blank = |text: &[u8]| text.trim_ascii().is_empty();
    let has_needed = sources.iter().take(needed).flatten().all(|&index| index < row.width());
    is_blank(row.line()) || (has_needed && row.fields().skip(header_width).all(is_blank))
}

/// A range of `text` without the spaces, tabs and no-break spaces at its ends.
#[inline]
fn trimmed(text: &[u8], mut range: Range<usize>) -> Range<usize> {
    loop {
        match text[range.clone()] {
            [b' ' | b'\t', ..] => range.start += 1,
            [0xC2, 0xA0, ..] => range.start += 2,
            [.., b' ' | b'\t'] => range.end -= 1,
            [.., 0xC2, 0xA0] => range.end -= 2,
            _ => return range,
        }
    }
}

/// What `--trim` leaves of a field.
pub fn unpadded(field: &[u8]) -> &[u8] {
    &field[trimmed(field, 0..field.len())]
}

/// A name without the byte order mark that `cat` leaves before a later file's header. The mark
/// keeps a parser from seeing any quotes around the name, so those are dropped too.
fn unmarked(name: &[u8]) -> &[u8] {
    match name.strip_prefix(BOM) {
        Some([b'"', inside @ .., b'"'] | inside) => inside,
        None => name,
    }
}
