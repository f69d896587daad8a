//! Writes a result as CSV or JSON Lines.

use std::io::{Read, Write};

use anyhow::{Result, ensure};
use protocol::text::push_escaped;
use protocol::{LineReader, Output};
use record::{Description, Format, Reader, Reading, push_count};

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Target {
    #[default]
    Tsv,
    Csv,
    Jsonl,
}

impl Target {
    /// Whether rows of this format are printed as they are.
    pub fn keeps(self, format: Format) -> bool {
        self == Target::Tsv || (self, format) == (Target::Jsonl, Format::Jsonl)
    }
}

pub fn write_header(description: &Description, target: Target, output: &mut Output) -> Result<()> {
    let Some(names) = description
        .columns
        .as_ref()
        .filter(|_| description.prints_header && target != Target::Jsonl)
    else {
        return Ok(());
    };
    let mut line = Vec::new();
    for (place, name) in names.0.iter().enumerate() {
        match target {
            Target::Csv => push_csv(&mut line, name, false),
            _ if description.is_escaped(place)
                || name.iter().any(|byte| b"\t\r\n".contains(byte)) =>
            {
                push_escaped(&mut line, name)
            }
            _ => line.extend_from_slice(name),
        }
        line.push(if target == Target::Csv { b',' } else { b'\t' });
    }
    Ok(output.line(&line[..line.len() - 1])?)
}

pub fn run(
    rows: impl Read,
    description: &Description,
    target: Target,
    output: &mut Output,
) -> Result<()> {
    ensure!(
        description.format() != Format::Jsonl,
        "whole JSON rows have no columns for CSV; pick some with --select"
    );
    write_header(description, target, output)?;
    let (mut input, mut line) = (LineReader::new(rows), Vec::new());
    let mut reader = Reader::new(&mut input, &Reading::of(description.clone()), &[])?;
    reader.want_all_fields();
    reader.each_row(|layout, row| {
        line.clear();
        // Unquoted, such a row would be taken for a blank one.
        let is_blank = row.fields().all(|field| field.iter().all(|&byte| byte == b' '));
        for (place, field) in row.fields().enumerate() {
            line.push(b',');
            if target == Target::Csv {
                push_csv(&mut line, field, is_blank);
                continue;
            }
            match layout.names.as_ref().and_then(|names| names.0.get(place)) {
                Some(name) => push_json(&mut line, name),
                None => {
                    line.push(b'"');
                    push_count(&mut line, place as u64 + 1);
                    line.push(b'"');
                }
            }
            line.push(b':');
            push_json(&mut line, field);
        }
        if target == Target::Jsonl {
            line[0] = b'{';
            line.push(b'}');
        }
        Ok(output.line(&line[usize::from(target == Target::Csv)..])?)
    })
}

fn push_csv(line: &mut Vec<u8>, field: &[u8], always_quoted: bool) {
    if !always_quoted && !field.iter().any(|byte| b",\"\r\n".contains(byte)) {
        return line.extend_from_slice(field);
    }
    line.push(b'"');
    for &byte in field {
        line.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    line.push(b'"');
}

/// Always a string, so that `007` keeps its bytes. So do bytes that are not UTF-8.
fn push_json(line: &mut Vec<u8>, field: &[u8]) {
    line.push(b'"');
    for &byte in field {
        match byte {
            b'"' => line.extend(br#"\""#),
            b'\\' | b'\t' | b'\n' | b'\r' => push_escaped(line, &[byte]),
            ..b' ' => drop(write!(line, "\\u{byte:04x}")),
            _ => line.push(byte),
        }
    }
    line.push(b'"');
}
