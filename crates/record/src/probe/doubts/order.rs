//! The doubt whether a column that is sorted as bytes holds numbers or times.

use protocol::text::excerpt;

use super::cells::{is_date_in_no_order, is_void, without_unit};
use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::read::layout::Layout;
use crate::read::spelling::Spelling;
use crate::table::column::{Column, Kind};
use crate::table::notation::Notation;
use crate::value::number::Decimal;

/// Warns of each column that has no type, and whose bytes would put its sampled values out of order.
pub fn about_order(heads: &[Head], layout: &Layout, columns: &[Column]) {
    let flags = &layout.flags;
    let columns = columns.iter().map(|column| layout.settled(column));
    for column in columns.filter(|column| column.kind.is_none()) {
        if let Some(sample) = SampledColumn::of_any(heads, layout, &column)
            && sample.field.typed.kind == Kind::Text
            && let Some(doubt) = doubt(&sample)
        {
            flags.warn(&doubt);
        }
    }
}

fn doubt(column: &SampledColumn) -> Option<String> {
    let mut values: Vec<&[u8]> = column.iter().filter(|value| !is_void(value)).collect();
    values.sort_unstable();
    values.dedup();
    let label = &column.field.label;
    let advice = |order: Order, suffix: &str, more: &str| {
        let [first, second] = order.wrong_pair?.map(excerpt);
        Some(format!(
            "{label} is sorted as text, which puts {first} before {second}; write \
             {label}:{suffix}{more}, or {label}:text if that is meant"
        ))
    };

    let spelling = &column.field.spelling;
    let as_times = || Order::of(&values, |value| spelling.parse(value, Kind::Time(None)));
    if let Some(order) = spelling.has_time_format().then(as_times).flatten() {
        return advice(order, "time", "");
    }
    if let Some(order) = Order::of(&values, |value| spelling.number(value)) {
        return advice(order, "num", "");
    }
    if let Some(order) = as_times() {
        return advice(order, "time", "");
    }
    // Whether the day or the month comes first is not known, so no pair can be shown to be wrong.
    let dates: Vec<_> =
        values.iter().take(100).filter(|value| is_date_in_no_order(value)).collect();
    if values.len() > 1 && 2 * dates.len() > values.len().min(100) {
        return Some(format!(
            "{label} is sorted as text, though it holds dates such as {}; write {label}:time with \
             --time-format, or {label}:text if that is meant",
            excerpt(dates[0])
        ));
    }
    let in_other_spellings = |bare: fn(&[u8]) -> &[u8]| {
        other_spellings().find_map(|other| Order::of(&values, |value| other.number(bare(value))))
    };
    if let Some(order) = in_other_spellings(|value| value) {
        return advice(order, "num", " with --decimal-comma or --thousands");
    }
    advice(
        in_other_spellings(without_unit)?,
        "num",
        " once the signs are cut off, as --pattern can do",
    )
}

/// The commonest spellings of numbers that need a flag.
fn other_spellings() -> impl Iterator<Item = Spelling> {
    [(',', false), ('.', true), (' ', true), ('\'', false)].into_iter().map(
        |(mark, decimal_comma)| {
            Spelling::new(&Notation { thousands: Some(mark), decimal_comma, ..Notation::default() })
        },
    )
}

/// How texts that are sorted as bytes stand to each other as values.
struct Order<'a> {
    /// Two neighbours of which the first has the greater value.
    wrong_pair: Option<[&'a [u8]; 2]>,
}

impl<'a> Order<'a> {
    /// Returns `None` unless `parse` can read nearly all texts. One may be a header or a remark.
    fn of(sorted: &[&'a [u8]], parse: impl Fn(&[u8]) -> Option<Decimal>) -> Option<Order<'a>> {
        let most_unread = if sorted.len() > 3 { 1 + sorted.len() / 20 } else { 0 };
        let mut read = Vec::new();
        for (index, &text) in sorted.iter().enumerate() {
            read.extend(parse(text).map(|value| (text, value)));
            if index + 1 - read.len() > most_unread {
                return None;
            }
        }
        let wrong = read.array_windows().find(|[(_, first), (_, second)]| first > second);
        Some(Order { wrong_pair: wrong.map(|[(first, _), (second, _)]| [*first, *second]) })
    }
}
