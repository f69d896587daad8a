//! Doubts whether a column that is read as times gives the times that are meant.

use protocol::text::excerpt;

use crate::probe::head::Head;
use crate::probe::sample::SampledColumn;
use crate::read::layout::Layout;
use crate::read::reading::Reading;
use crate::table::column::{Column, Kind};
use crate::value::number::Decimal;
use crate::value::time::{TimeParser, lacks_only_year};

/// As a spreadsheet's days, these are the years from 1927 to 2173. As seconds, they all lie in the
/// first two days of 1970.
const LEAST_DAY: Decimal = Decimal::new(10_000, 0);
const GREATEST_DAY: Decimal = Decimal::new(100_000, 0);

/// No log is silent for so long, so a gap of this length lies between January and the autumn before.
const NINE_MONTHS: Decimal = Decimal::new(270 * 86_400, 0);

pub fn doubt(heads: &[Head], flags: &Reading, column: &Column) -> Option<String> {
    let typed = Layout::new(flags, &[]).ok()?.type_of(column, Kind::Text);
    if !matches!(typed.kind, Kind::Time(_)) {
        return None;
    }
    let column = SampledColumn::take(heads, &flags.table, column)?;
    day_numbers(&column).or_else(|| new_year(&column))
}

fn day_numbers(column: &SampledColumn) -> Option<String> {
    let spelling = &column.field.spelling;
    let numbers: Vec<Decimal> = column.iter().filter_map(|value| spelling.number(value)).collect();
    let are_days = (LEAST_DAY..GREATEST_DAY).contains(numbers.iter().max()?);
    (are_days && !spelling.has_time_format()).then(|| {
        format!(
            "{} has numbers such as {}, which as seconds lie in January 1970; add --time-format \
             spreadsheet if they count days, or else --time-format epoch",
            column.field.label,
            excerpt(&column.values[0])
        )
    })
}

/// `--year` puts the December and the January of one winter into the same year.
fn new_year(column: &SampledColumn) -> Option<String> {
    let spelling = &column.field.spelling;
    let year = spelling.times.year?;
    let without_year = TimeParser { year: None, ..spelling.times.clone() };
    let yearless = column.iter().filter(|value| lacks_only_year(&without_year, value));
    let mut times: Vec<Decimal> =
        yearless.filter_map(|value| spelling.parse(value, Kind::Time(None))).collect();
    times.sort_unstable();
    let has_gap = times.array_windows().any(|[earlier, later]| {
        let mut limit = earlier.clone();
        limit += &NINE_MONTHS;
        *later > limit
    });
    let label = &column.field.label;
    has_gap.then(|| {
        format!(
            "{label} seems to run over New Year, but --year puts all of it into {year}; read each \
             year in a run of its own, as with --where '{label} ~ ^(Nov|Dec)'"
        )
    })
}
