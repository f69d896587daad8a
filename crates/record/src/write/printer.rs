//! The header and the rows of a result, as they are printed.

use anyhow::{Result, bail, ensure};
use protocol::text::{excerpt, push_escaped};

use super::csv;
use super::json::{Objects, ensure_utf8};
use crate::read::batch::Batch;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::read::rows::Row;
use crate::table::description::Description;
use crate::table::format::Format;

/// The format that the user asks for with `--to`.
#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Target {
    #[default]
    Tsv,
    Csv,
    Jsonl,
}

impl Target {
    /// Whether rows in this format can be printed at all. Rows with keys have no columns for CSV.
    pub fn takes(self, format: Format) -> bool {
        self != Target::Csv || !format.is_keyed()
    }
}

pub struct Printer {
    target: Target,
    /// That of the result's parts.
    layout: Layout,
    /// Scratch space for the rows of some lines.
    batch: Batch,
    objects: Objects,
}

impl Printer {
    pub fn new(description: Description, target: Target) -> Result<Printer> {
        let format = description.format();
        ensure!(
            target.takes(format),
            "whole {} rows have no columns for CSV; pick some with --select",
            if format == Format::Logfmt { "logfmt" } else { "JSON" }
        );
        let mut layout = Layout::new(&Reading::of(description), &[])?;
        layout.want_all_fields();
        let printer =
            Printer { target, layout, batch: Batch::default(), objects: Objects::default() };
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
        match self.target {
            Target::Tsv => true,
            Target::Csv => false,
            Target::Jsonl => self.layout.format == Format::Jsonl,
        }
    }

    /// Whether some bytes cannot be printed, so that [`Self::check`] may fail.
    pub fn refuses_bytes(&self) -> bool {
        self.target == Target::Jsonl
    }

    /// Fails if some lines, of a part or printed, hold bytes that the target cannot.
    pub fn check(&self, lines: &[u8]) -> Result<()> {
        if self.refuses_bytes() { ensure_utf8(lines) } else { Ok(()) }
    }

    /// The line of names. It is empty unless the result has a header and the target takes one.
    pub fn header(&self) -> Vec<u8> {
        let description = self.description();
        let mut line = Vec::new();
        let Some(names) = &description.columns else { return line };
        if !description.prints_header || self.target == Target::Jsonl {
            return line;
        }
        for (place, name) in names.0.iter().enumerate() {
            if self.target == Target::Csv {
                csv::push_field(name, &mut line);
                line.push(b',');
            } else {
                push_tsv_name(name, description.is_escaped(place), &mut line);
                line.push(b'\t');
            }
        }
        line.pop();
        line.push(b'\n');
        line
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
        if self.target == Target::Csv {
            csv::push_row(row, into);
        } else if self.layout.format == Format::Logfmt {
            self.objects.push_pairs(row.line(), into);
        } else {
            self.objects.push_row(row, self.layout.names.as_ref(), into);
        }
        into.push(b'\n');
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
