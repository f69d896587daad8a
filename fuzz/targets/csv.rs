//! Holds the reader of CSV to csv-core, which walks the bytes with a state machine.
//!
//! Tabmill differs from it on purpose in three ways. It drops a row of nothing but commas and spaces,
//! it allows spaces around a quoted field, and it refuses any other field that is badly quoted.
#![no_main]

use bstr::{BString, ByteSlice};
use csv_core::ReadFieldResult;
use protocol::LineReader;
use record::{Column, Description, Format, Kind, Reader, Reading};

type Table = Vec<Vec<BString>>;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.contains_str("\" ") || input.contains_str(" \"") {
        return;
    }
    // The start of a file may mean more than a row does, such as a byte order mark or the magic
    // of a tar archive. So the input comes after a long row.
    let text = [&[b'a'; 300][..], b"\n", input, b"\n"].concat();
    let wanted = rows_of_peer(&text);
    for capacity in [7, 1 << 16] {
        assert_eq!(rows(&text, capacity, Fields::All).ok(), wanted);
    }
    let first_fields = wanted.map(|rows| rows.iter().map(|row| row[..1].to_vec()).collect());
    assert_eq!(rows(&text, 1 << 16, Fields::First).ok(), first_fields);
});

enum Fields {
    All,
    First,
}

fn rows(text: &[u8], capacity: usize, fields: Fields) -> anyhow::Result<Table> {
    let table =
        Description { format: Some(Format::Csv), no_header: true, ..Description::default() };
    let mut lines = LineReader::with_capacity(capacity, text);
    let mut reader = Reader::of_side_file(&mut lines, &Reading::of(table))?;
    let count = match fields {
        Fields::All => {
            reader.want_all_fields();
            usize::MAX
        }
        Fields::First => {
            reader.bind(&Column::at(0), Kind::Text)?;
            reader.forgo_whole_rows();
            1
        }
    };
    let mut rows = Vec::new();
    reader.each_row(|_, row| {
        rows.push(row.fields().take(count).map(BString::from).collect());
        Ok(())
    })?;
    Ok(rows)
}

/// It is `None` if a field is badly quoted.
fn rows_of_peer(mut text: &[u8]) -> Option<Table> {
    let mut reader = csv_core::Reader::new();
    let mut buffer = vec![0; text.len()];
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut is_blank = true;
    loop {
        let (result, read, len) = reader.read_field(text, &mut buffer);
        let written = &text[text[..read].find_not_byteset("\r\n").unwrap_or(read)..read];
        let is_quoted = written.starts_with(b"\"");
        let ReadFieldResult::Field { record_end } = result else {
            // Every row ends in a line break, unless a quote is still open.
            return (!is_quoted).then_some(rows);
        };
        let field = BString::from(&buffer[..len]);
        let well_quoted = [b"\"", &field.replace("\"", "\"\"")[..], b"\""].concat();
        if is_quoted && written[..written.len() - 1] != well_quoted {
            return None;
        }
        is_blank &= !is_quoted && field.iter().all(|&byte| byte == b' ');
        row.push(field);
        if record_end {
            let whole = std::mem::take(&mut row);
            rows.extend((!is_blank).then_some(whole));
            is_blank = true;
        }
        text = &text[read..];
    }
}
