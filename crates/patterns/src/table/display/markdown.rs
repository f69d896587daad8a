//! `--to markdown`: a pipe table of GitHub Flavored Markdown, in which users' text stays text.

use anyhow::Result;
use protocol::Output;

use super::cells::{Alignment, Extent, Line, Table};
use super::text;
use crate::table::rows::Folder;

pub fn print(folder: &Folder, output: &mut Output) -> Result<()> {
    let mut table = Table::new(folder, Extent::All)?;
    let mut alignment = Alignment::default();
    // A renderer drops the cells that the header has no room for, so all rows must be seen first.
    table.each_line(Extent::All, |line, numbers| {
        match line {
            Line::Cells(cells) => alignment.add(cells, numbers),
            Line::Other(line) => alignment.add(&[line], numbers),
        }
        Ok(())
    })?;
    let mut names = table.names.clone();
    names.extend((names.len() + 1..=alignment.width()).map(|number| number.to_string().into()));
    if names.is_empty() {
        return Ok(());
    }

    let mut writer = RowWriter { width: names.len(), line: String::new(), cell: String::new() };
    writer.write(&names.iter().map(Vec::as_slice).collect::<Vec<_>>(), output)?;
    let rule = |place| if alignment.is_right(place) { " ---: |" } else { " --- |" };
    output.line(format!("|{}", (0..names.len()).map(rule).collect::<String>()).as_bytes())?;
    table.each_line(Extent::All, |line, _| match line {
        Line::Cells(cells) => writer.write(cells, output),
        Line::Other(line) => writer.write(&[line], output),
    })
}

struct RowWriter {
    width: usize,
    line: String,
    cell: String,
}

impl RowWriter {
    fn write(&mut self, cells: &[&[u8]], output: &mut Output) -> Result<()> {
        self.line.clear();
        self.line.push('|');
        for place in 0..self.width {
            text::show(cells.get(place).copied().unwrap_or_default(), &mut self.cell);
            self.line.push(' ');
            push_escaped(&self.cell, &mut self.line);
            self.line += " |";
        }
        Ok(output.line(self.line.as_bytes())?)
    }
}

/// Appends the text with an escape for each character that could be markup.
fn push_escaped(text: &str, line: &mut String) {
    for (start, character) in text.char_indices() {
        match character {
            // Entities work in the renderers that take no backslash before these.
            '<' => *line += "&lt;",
            '>' => *line += "&gt;",
            '&' => *line += "&amp;",
            '_' if is_inside_word(text, start) => line.push('_'),
            '\\' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '$' => line.extend(['\\', character]),
            _ => line.push(character),
        }
    }
}

/// An underscore between two letters or digits starts no emphasis, so `sum_amount` stays readable.
fn is_inside_word(text: &str, underscore: usize) -> bool {
    text[..underscore].ends_with(char::is_alphanumeric)
        && text[underscore + 1..].starts_with(char::is_alphanumeric)
}
