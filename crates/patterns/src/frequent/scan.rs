//! Exact counts in one process, for data whose distinct keys fit in memory.

use anyhow::{Context, Result, anyhow, ensure};
use protocol::{Input, Output};
use record::{Column, Columns, Decimal, Kind, Reader, key};

use super::exact::count_all;
use super::{Flags, Printer, Ranking};
use crate::shared::combining::Table;
use crate::shared::memory;
use crate::shared::range::Range;

const TOO_MANY: &str =
    "the keys do not fit in memory; raise TABMILL_TASK_MEMORY, or use `tabmill run frequent`";

pub fn run(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if let Some(range) = &flags.range {
        return in_array(flags, range, input, output);
    }
    let mut ranking = Ranking::new(flags.k)?;
    let mut table = count_all(flags, input, Table::growing(memory::for_data()?, 1), |_| {
        Err(anyhow!(TOO_MANY))
    })?;
    table.drain(|key, count| {
        ranking.offer(key, count);
        anyhow::Ok(())
    })?;
    flags.printer()?.print_all(ranking, output)
}

fn in_array(
    flags: &Flags,
    Range { low, high }: &Range,
    input: &mut Input,
    output: &mut Output,
) -> Result<()> {
    let whole = |number: &Decimal| {
        number.units_at(0).or_else(|| {
            number
                .ceiling()
                .filter(|&up| i64::try_from(up).is_ok_and(|up| Decimal::new(up, 0) == *number))
        })
    };
    let whole = |number: &Decimal| whole(number).and_then(|units| i64::try_from(units).ok());
    let (first, last) = whole(low).zip(whole(high)).context("--range takes whole numbers")?;
    ensure!(last.abs_diff(first) < (memory::for_data()? / size_of::<u64>()) as u64, TOO_MANY);
    let columns = Columns::of(&flags.key);
    ensure!(columns.len() <= 1, "--range takes one column");
    let column =
        Column { kind: Some(Kind::Number), ..columns.first().cloned().unwrap_or(Column::at(0)) };

    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&column))?;
    let field = reader.bind(&column, Kind::Number)?;
    let (mut counts, mut missing) = (vec![0u64; last.abs_diff(first) as usize + 1], 0);
    reader.each_row(|_, row| {
        match field
            .value(row)?
            .map(|value| whole(&value).filter(|number| (first..=last).contains(number)))
        {
            None => missing += 1,
            Some(Some(number)) => counts[number.abs_diff(first) as usize] += 1,
            Some(None) => {
                return Err(
                    field.bad(row, &format!("is not a whole number in --range {low}..{high}"))
                );
            }
        }
        Ok(())
    })?;

    let (mut ranking, mut key) = (Ranking::new(flags.k)?, Vec::new());
    let counted = (first..=last).map(Some).zip(counts).chain([(None, missing)]);
    for (number, count) in counted.filter(|&(_, count)| count > 0) {
        key.clear();
        number.inspect(|&number| {
            key::push_number(&mut key, &Decimal::new(number, 0), column.descending)
        });
        ranking.offer(&key, count);
    }
    Printer { types: vec![field.typed], ..flags.printer()? }.print_all(ranking, output)
}
