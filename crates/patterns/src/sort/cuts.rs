//! Where the cuts of a total sort come from, and their form for lone numbers.

use anyhow::{Result, ensure};
use record::{Compact, Decimal, Kind};

use super::flags::Flags;
use super::item::{push_number_key, row_of};
use crate::shared::range::Range;
use crate::shared::sample_sort::cuts::Cuts;
use crate::shared::sample_sort::sizing::slices_for;

/// The cuts that `--cuts` or `--range` gives. With neither, there must be just one bucket.
pub fn from_flags(flags: &Flags) -> Result<Option<Cuts>> {
    let cuts = if let Some(path) = &flags.cuts {
        Cuts::read(path, &flags.key_types())?
    } else if let Some(range) = &flags.range {
        let first = &flags.columns()[0];
        ensure!(first.kind != Some(Kind::Text), "--range needs a column of numbers");
        evenly(range, flags, first.descending)
    } else {
        flags.buckets.check(1)?;
        return Ok(None);
    };
    flags.buckets.check(cuts.buckets)?;
    Ok(Some(cuts))
}

/// Cuts at equal distances. Each is the item of a lone number, which also sorts in the right
/// place among the items of wider rows.
fn evenly(range: &Range, flags: &Flags, descending: bool) -> Cuts {
    let buckets = flags.buckets.count();
    let slices = slices_for(flags.sizing.slices, buckets) as u64;
    let mut span = -range.low.clone();
    span += &range.high;
    let mut items = Vec::new();
    for index in 1..slices {
        let mut value = (&span * &index.into()).divided_by(&slices.into());
        value += &range.low;
        let mut item = Vec::new();
        push_number_key(&mut item, &value, descending);
        value.write(&mut item);
        items.push(item);
    }
    // For a descending key, they have been made in reverse.
    items.sort();
    Cuts { buckets, items }
}

/// The cuts as words, if every one of them is a lone number.
pub fn as_numbers(cuts: &Cuts, descending: bool) -> Option<Vec<Compact>> {
    cuts.items.iter().map(|item| as_number(item, descending)).collect()
}

/// The word from which the reducer would make exactly this item, if there is one.
fn as_number(item: &[u8], descending: bool) -> Option<Compact> {
    let text = row_of(item, 1)?;
    let value = Decimal::parse(text, b'.').ok()?;
    let places = text.iter().rev().position(|&byte| byte == b'.').unwrap_or(0) as u32;
    let units = i64::try_from(value.units_at(places)?).ok()?;
    let word = Compact::of_text(units, places, text.len(), descending)?;

    let mut rebuilt = Vec::new();
    push_number_key(&mut rebuilt, &value, descending);
    word.write(descending, &mut rebuilt);
    (rebuilt == item).then_some(word)
}
