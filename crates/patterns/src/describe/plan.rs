//! The plan of a description: it writes a row for each column. It also tells the user what it has seen.

use anyhow::Result;
use record::probe::{Probed, ResultColumn};
use record::{Description, Enough, Escape, Kind, Layout, Names, Type, Values, Whence};

use super::columns::{self, AllColumns, Entry};
use super::flags::{Flags, MAX_HASHES};
use super::remarks::{self, ColumnSample};
use crate::shared::plan::{Plan, Source};

/// The sample ends after so many rows, or once it has so many values in all.
const MAX_SAMPLED_ROWS: u64 = 1000;
const MAX_SAMPLED_VALUES: usize = 50_000;
/// The columns of a wide table share so many hashes, but each keeps enough for an error of 3%.
const HASHES_OF_TABLE: u32 = 1 << 20;
const MIN_HASHES: u32 = 1 << 10;
/// The first keys travel on the mappers' command lines.
const MAX_KEY_BYTES: usize = 30 << 10;

pub fn plan(source: &Source, flags: &Flags) -> Result<Plan> {
    let input = source.probe(&flags.reading, &[])?;
    let sample = sample_columns(&input);
    if !input.is_coming {
        remarks::tell_reading(&input, &sample);
    }
    remarks::tell_spellings(&sample);

    let hashes = (HASHES_OF_TABLE / sample.len().max(1) as u32).clamp(MIN_HASHES, MAX_HASHES);
    let mut own_flags = Vec::new();
    if input.layout.format.is_keyed() && !sample.is_empty() {
        let mut bytes = 0;
        let names = sample.into_iter().map(|entry| entry.name);
        let first = names.take_while(|name| {
            bytes += name.len() + 1;
            bytes <= MAX_KEY_BYTES
        });
        own_flags.push(format!("--first-keys={}", Names(first.collect())));
    }
    let mut plan = Plan::with_flags(&input, &own_flags, &result(&input));
    plan.set("hashes", hashes);
    Ok(plan)
}

fn sample_columns(input: &Probed) -> Vec<Entry<ColumnSample>> {
    let new_column = |layout: &Layout, whence: Whence| {
        let column = layout.column_of(whence);
        let has_type =
            layout.values_of(&column).kind.is_some_and(|kind| !matches!(kind, Kind::Time(_)));
        ColumnSample {
            spelling: layout.spelling_of(&column).spelling,
            has_type,
            values: Vec::new(),
        }
    };
    let mut columns = AllColumns::new(&input.layout, &new_column);
    let mut value_count = 0;
    input.read_heads(|mut reader| {
        columns::want_all(&mut reader);
        reader.each_batch(|layout, rows| {
            if columns.row_count >= MAX_SAMPLED_ROWS || value_count >= MAX_SAMPLED_VALUES {
                return Err(Enough.into());
            }
            columns.add(layout, rows, |column, cells| {
                let values = cells.values.iter().filter(|value| !column.spelling.is_missing(value));
                // No flag bears on the spelling of a number of JSON, but a whole one may be a time.
                let may_need_flag =
                    |value: &&[u8]| !cells.is_bare_json || value.iter().all(u8::is_ascii_digit);
                column.values.extend(values.filter(may_need_flag).map(<[u8]>::to_vec));
                value_count += cells.values.spans.len();
            });
            Ok(())
        })
    });
    columns.entries
}

fn result(input: &Probed) -> Description {
    let text = |name: &str| ResultColumn {
        name: name.into(),
        typed: Type { escape: Escape::All, ..Type::plain(Kind::Text) },
        values: Values::default(),
    };
    let number = |name| ResultColumn::computed(name, Kind::Number);
    let columns = [
        text("column"),
        text("type"),
        number("values"),
        number("missing"),
        number("distinct"),
        text("min"),
        text("max"),
        number("mean"),
    ];
    input.named_result(&columns)
}
