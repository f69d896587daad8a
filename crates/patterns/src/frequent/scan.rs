//! Exact counts in one process, for data whose distinct keys fit in memory.
//!
//! Keys are counted in a hash table. With `--range` they are whole numbers, and index an array.

use anyhow::{Context, Result, bail, ensure};
use protocol::{Input, Output};
use record::{Column, Columns, Decimal, Kind, Reader, key};

use super::flags::Flags;
use super::keys;
use super::ranking::{Printer, Ranking};
use crate::shared::combining::Table;
use crate::shared::memory;
use crate::shared::range::Range;

const TOO_MANY: &str =
    "the keys do not fit in memory; raise TABMILL_TASK_MEMORY, or use `tabmill run frequent`";

pub fn scan(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    match &flags.range {
        Some(range) => count_in_array(flags, range, input, output),
        None => count_in_table(flags, input, output),
    }
}

fn count_in_table(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut table = Table::growing(memory::for_data()?);
    keys::each_batch(flags, input, |keys| {
        ensure!(table.make_room(keys.spans.len()), TOO_MANY);
        table.look_up(keys, |_, count| *count += 1);
        Ok(())
    })?;
    let mut ranking = Ranking::new(flags.k)?;
    table.drain(|key, count| {
        ranking.offer(key, count);
        anyhow::Ok(())
    })?;
    Printer::new(flags)?.print_all(ranking, output)
}

fn count_in_array(
    flags: &Flags,
    range: &Range,
    input: &mut Input,
    output: &mut Output,
) -> Result<()> {
    let mut histogram = Histogram::new(range)?;
    let column = number_column(flags)?;
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&column))?;
    reader.forgo_whole_rows();
    let field = reader.bind(&column, Kind::Number)?;
    let out_of_range = format!("is not a whole number in --range {}..{}", range.low, range.high);
    reader.each_row(|_, row| {
        let Some(value) = field.value(row)? else {
            histogram.missing += 1;
            return Ok(());
        };
        *histogram.counter_of(&value).ok_or_else(|| field.bad(row, &out_of_range))? += 1;
        Ok(())
    })?;
    let ranking = histogram.rank(flags.k, column.descending)?;
    Printer::with_types(vec![field.typed]).print_all(ranking, output)
}

/// The one column of the key, or else the first of the row, read as numbers.
fn number_column(flags: &Flags) -> Result<Column> {
    let column = match Columns::of(&flags.key) {
        [] => Column::at(0),
        [column] => column.clone(),
        _ => bail!("--range takes one column"),
    };
    Ok(Column { kind: Some(Kind::Number), ..column })
}

/// A counter for each whole number of a range.
struct Histogram {
    first: i64,
    last: i64,
    /// Entry n counts the number `first + n`.
    counts: Vec<u64>,
    /// The number of rows that have no value.
    missing: u64,
}

impl Histogram {
    fn new(range: &Range) -> Result<Histogram> {
        const NOT_WHOLE: &str = "--range takes whole numbers";
        let first = whole_number(&range.low).context(NOT_WHOLE)?;
        let last = whole_number(&range.high).context(NOT_WHOLE)?;
        let max_counters = memory::for_data()? / size_of::<u64>();
        ensure!(last.abs_diff(first) < max_counters as u64, TOO_MANY);
        let counts = vec![0; last.abs_diff(first) as usize + 1];
        Ok(Histogram { first, last, counts, missing: 0 })
    }

    /// `None` if the value is not a whole number within the range.
    #[inline(always)]
    fn counter_of(&mut self, value: &Decimal) -> Option<&mut u64> {
        let offset = whole_number(value)?.checked_sub(self.first)?;
        self.counts.get_mut(usize::try_from(offset).ok()?)
    }

    fn rank(self, k: u64, descending: bool) -> Result<Ranking> {
        let mut ranking = Ranking::new(k)?;
        let mut key = Vec::new();
        for (number, count) in (self.first..=self.last).zip(self.counts) {
            if count > 0 {
                key.clear();
                key::push_number(&mut key, &Decimal::new(number, 0), descending);
                ranking.offer(&key, count);
            }
        }
        if self.missing > 0 {
            // The key of a missing value is empty.
            ranking.offer(b"", self.missing);
        }
        Ok(ranking)
    }
}

#[inline(always)]
fn whole_number(number: &Decimal) -> Option<i64> {
    if let Some(units) = number.units_at(0) {
        return i64::try_from(units).ok();
    }
    // A number that is written with places, such as 7.0, may still be whole.
    let ceiling = i64::try_from(number.ceiling()?).ok()?;
    (Decimal::new(ceiling, 0) == *number).then_some(ceiling)
}
