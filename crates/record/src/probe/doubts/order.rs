//! The doubt whether a column that is sorted as bytes holds numbers or times.

use protocol::text::excerpt;

use super::cells::{is_date_in_no_order, is_void};
use super::warn;
use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::read::spelling::Spelling;
use crate::table::column::{Column, Kind};
use crate::table::description::Description;
use crate::table::notation::Notation;
use crate::value::number::Decimal;

/// Warns of each column that has no type, and whose bytes would put its sampled values out of order.
pub fn about_order(heads: &[Head], table: &Description, columns: &[Column]) {
    for column in columns.iter().filter(|column| column.kind.is_none()) {
        let sample = SampledColumn::take(heads, table, column);
        let sample = sample.filter(|sample| sample.field.typed.kind == Kind::Text);
        sample.as_ref().and_then(doubt).as_deref().map(warn);
    }
}

fn doubt(column: &SampledColumn) -> Option<String> {
    let mut values: Vec<&[u8]> = column.iter().filter(|value| !is_void(value)).collect();
    values.sort_unstable();
    values.dedup();
    let label = &column.field.label;
    let advice = |[first, second]: [&[u8]; 2], suffix: &str, more: &str| {
        format!(
            "{label} is sorted as text, which puts {} before {}; write {label}:{suffix}{more}, or \
             {label}:text if that is meant",
            excerpt(first),
            excerpt(second)
        )
    };

    let spelling = &column.field.spelling;
    let as_time = |value: &[u8]| spelling.parse(value, Kind::Time(None));
    if spelling.has_time_format()
        && let Some(order) = Order::of(&values, as_time)
    {
        return Some(advice(order.wrong_pair?, "time", ""));
    }
    if let Some(order) = Order::of(&values, |value| spelling.number(value)) {
        return Some(advice(order.wrong_pair?, "num", ""));
    }
    if let Some(order) = Order::of(&values, as_time) {
        return Some(advice(order.wrong_pair?, "time", ""));
    }
    if let [first, .., last] = values[..]
        && values.iter().any(|value| is_date_in_no_order(value))
    {
        let are_dates =
            2 * values.iter().filter(|value| value.first().is_some_and(u8::is_ascii_digit)).count()
                > values.len();
        return are_dates.then(|| advice([first, last], "time", " with --time-format"));
    }
    let order =
        other_spellings().find_map(|other| Order::of(&values, |value| other.number(value)))?;
    Some(advice(order.wrong_pair?, "num", " with --decimal-comma or --thousands"))
}

/// The commonest spellings of numbers that need a flag.
fn other_spellings() -> impl Iterator<Item = Spelling> {
    let spelling = |mark| Spelling::new(&Notation { thousands: Some(mark), ..Notation::default() });
    [',', '.'].into_iter().map(spelling)
}

/// How texts that are sorted as bytes stand to each other as values.
struct Order<'a> {
    /// Two neighbours of which the first has the greater value.
    wrong_pair: Option<[&'a [u8]; 2]>,
}

impl<'a> Order<'a> {
    /// Returns `None` unless `parse` can read nearly all texts. One may be a header or a remark.
    fn of(sorted: &[&'a [u8]], parse: impl Fn(&[u8]) -> Option<Decimal>) -> Option<Order<'a>> {
        let read: Vec<_> = sorted.iter().filter_map(|&text| Some((text, parse(text)?))).collect();
        let unread = sorted.len() - read.len();
        let is_readable = unread == 0 || (read.len() >= 3 && unread <= 1 + sorted.len() / 20);
        let wrong = read.array_windows().find(|[(_, first), (_, second)]| first > second);
        is_readable
            .then(|| Order { wrong_pair: wrong.map(|[(first, _), (second, _)]| [*first, *second]) })
    }
}
