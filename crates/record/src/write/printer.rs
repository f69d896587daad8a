//! The header and the rows of a result, as they are printed.

use anyhow::{Result, bail, ensure};
use protocol::BOM;
use protocol::text::{excerpt, push_escaped};

use super::form::{Form, Target};
use super::json::{Objects, ensure_utf8};
use super::typed::TypedObjects;
use super::{csv, spreadsheet};
use crate::read::batch::Batch;
use crate::read::column_type::Escape;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::read::rows::Row;
use crate::table::column::Column;
use crate::table::description::Description;
use crate::table::format::Format;
use crate::table::notation::Notation;
use crate::table::values::{Run, Values};

/// It writes the targets that go [row by row](Target::is_row_by_row), and for `json` the objects.
pub struct Printer {
    form: Form,
    /// That of the result's parts.
    layout: Layout,
    /// Scratch space for the rows of some lines.
    batch: Batch,
    objects: Objects,
    typed_objects: TypedObjects,
}

impl Printer {
    pub fn new(description: Description, form: Form) -> Result<Printer> {
        form.check(description.format())?;
        let mut layout = Layout::new(&Reading::of(description), &[])?;
        layout.want_all_fields();
        let printer = Printer {
            form,
            layout,
            batch: Batch::default(),
            objects: Objects::default(),
            typed_objects: TypedObjects::default(),
        };
        for name in printer.description().columns.iter().flat_map(|names| &names.0) {
            printer.check(name)?;
        }
        Ok(printer)
    }

    fn description(&self) -> &Description {
        &self.layout.flags.table
    }

    /// Whether the lines of the parts are printed as they are.
    pub fn keeps_lines(&self) -> bool {
        if self.form.to == Target::Tsv {
            // Under a header, the line of a log must become its columns.
            self.layout.format == Format::Tsv || !self.form.print_header
        } else {
            self.form.to.is_json() && self.layout.format == Format::Jsonl
        }
    }

    /// Whether some bytes cannot be printed, so that [`Self::check`] may fail.
    pub fn refuses_bytes(&self) -> bool {
        self.form.to.is_json()
    }

    /// Fails if some lines, of a part or printed, hold bytes that the target cannot.
    pub fn check(&self, lines: &[u8]) -> Result<()> {
        if self.refuses_bytes() { ensure_utf8(lines) } else { Ok(()) }
    }

    fn has_header(&self) -> bool {
        let description = self.description();
        let had_one = description.prints_header && description.columns.is_some();
        self.layout.names.is_some()
            && !self.form.to.is_json()
            && (had_one || self.form.print_header)
    }

    /// What stands before the first row: any byte order mark, and any line of names.
    pub fn header(&self) -> Vec<u8> {
        let mut line = Vec::from(if self.form.to == Target::Spreadsheet { BOM } else { b"" });
        let Some(names) = &self.layout.names else { return line };
        if !self.has_header() {
            return line;
        }
        if self.form.to == Target::Spreadsheet {
            spreadsheet::push_cells(names.0.iter().map(Vec::as_slice), &mut line);
            line.push(b'\n');
            return line;
        }
        for (place, name) in names.0.iter().enumerate() {
            if self.form.to == Target::Csv {
                csv::push_field(name, &mut line);
                line.push(b',');
            } else {
                push_tsv_name(name, self.description().is_escaped(place), &mut line);
                line.push(b'\t');
            }
        }
        line.pop();
        line.push(b'\n');
        line
    }

    /// The description of a folder whose parts each hold what this prints, as CSV or JSON Lines.
    pub fn description_of_text(&self) -> Description {
        let decoded = self.description().gives_utf8();
        if self.keeps_lines() {
            return Description { order: None, ..self.description().clone() };
        }
        if self.form.to.is_csv() {
            return Description {
                format: Some(Format::Csv),
                columns: self.layout.names.clone(),
                prints_header: self.has_header(),
                values: Run::all(self.values()),
                decoded,
                ..Description::default()
            };
        }
        let values = Run::all([self.values_of_all_keys()]);
        Description { format: Some(Format::Jsonl), values, decoded, ..Description::of_parts() }
    }

    /// Whether [`Self::description_of_text`] lacks the spelling of some column.
    pub fn loses_spelling(&self) -> bool {
        if self.keeps_lines() || self.form.to.is_csv() {
            return false;
        }
        let stored = self.values_of_all_keys().notation;
        self.values().filter(|values| !values.is_computed).any(|Values { mut notation, .. }| {
            // With types, a mark for no value has become `null`.
            if self.form.is_typed() {
                notation.null.clone_from(&stored.null);
            }
            notation != stored
        })
    }

    fn values(&self) -> impl Iterator<Item = Values> {
        let named = self.layout.names.as_ref().map_or(0, |names| names.count());
        let runs = self.description().values.iter();
        let width = runs.map(|run| run.index() + 1).fold(named, usize::max);
        (0..width).map(|index| self.layout.values_of(&Column::at(index)))
    }

    /// The keys of JSON have no places, so all that can be stored is what holds for every one.
    fn values_of_all_keys(&self) -> Values {
        let (computed, kept): (Vec<_>, Vec<_>) =
            self.values().partition(|values| values.is_computed);
        let Some(first) = kept.first() else { return Values::default() };
        let mut null = first.notation.null.clone();
        null.retain(|mark| kept.iter().all(|other| other.notation.null.contains(mark)));
        let spelling = |values: &Values| Notation { null: Vec::new(), ..values.notation.clone() };
        let is_shared =
            computed.is_empty() && kept.iter().all(|other| spelling(other) == spelling(first));
        let notation = if is_shared { spelling(first) } else { Notation::default() };
        let mut untyped = kept.iter().filter(|values| values.kind.is_none()).peekable();
        let has_dash = untyped.peek().is_some() && untyped.all(|values| values.has_dash);
        Values { notation: Notation { null, ..notation }, has_dash, ..Values::default() }
    }

    /// Appends the printed form of some whole lines of a part.
    pub fn push_lines(&mut self, lines: &[u8], into: &mut Vec<u8>) -> Result<()> {
        self.check(lines)?;
        if self.keeps_lines() {
            into.extend_from_slice(lines);
            return Ok(());
        }
        let mut batch = std::mem::take(&mut self.batch);
        self.layout.parse(lines, &mut batch).map_err(|fault| fault.error)?;
        if let Some(line) = batch.malformed.first() {
            bail!("a row of the result cannot be converted: {}", line.problem);
        }
        for row in batch.all(lines).iter() {
            // A job that uses no column passes on any line of a log, whatever its form.
            ensure!(
                row.width() > 0 || self.layout.format.is_keyed(),
                "the line {} has none of the log's fields; print it as it is, without --to",
                excerpt(row.line())
            );
            self.push_row(&row, into);
        }
        self.batch = batch;
        Ok(())
    }

    /// Whether [`Self::push_row`] may be given the rows of this input. It may if their lines in a
    /// part would be converted, and would give the very same fields back.
    pub fn takes_rows_of(&self, input: &Layout) -> bool {
        !self.keeps_lines()
            && self.layout.format == Format::Tsv
            && input.format.is_delimited()
            && input.derived.is_empty()
            && input.escapes == self.layout.escapes
    }

    /// Appends the printed form of a row that has been cut into all its fields. The caller must
    /// [check](Self::check) that text.
    #[inline(always)]
    pub fn push_row(&mut self, row: &Row, into: &mut Vec<u8>) {
        let has_fields = self.layout.format != Format::Logfmt;
        match self.form.to {
            Target::Csv => csv::push_row(row, into),
            Target::Jsonl if has_fields && !self.form.typed => {
                self.objects.push_row(row, self.layout.names.as_ref(), into);
            }
            _ => self.push_rarer_row(row, into),
        }
        into.push(b'\n');
    }

    #[inline(never)]
    fn push_rarer_row(&mut self, row: &Row, into: &mut Vec<u8>) {
        if self.layout.format == Format::Logfmt {
            self.objects.push_pairs(row.line(), into);
        } else if self.form.to.is_json() {
            self.typed_objects.push_row(row, &self.layout, into);
        } else if self.form.to == Target::Spreadsheet {
            spreadsheet::push_cells(row.fields(), into);
        } else {
            for field in row.fields() {
                Escape::Tabs.write(field, into);
                into.push(b'\t');
            }
            into.pop();
        }
    }
}

/// A name is escaped if the values of its column are, or if it would break the line otherwise.
fn push_tsv_name(name: &[u8], is_column_escaped: bool, into: &mut Vec<u8>) {
    if is_column_escaped || name.iter().any(|byte| b"\t\r\n".contains(byte)) {
        push_escaped(into, name);
    } else {
        into.extend_from_slice(name);
    }
}
