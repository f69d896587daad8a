//! Reads the values of one column into its summary.

use bstr::ByteSlice;
use record::{BATCH, Cells, Decimal, Kind, Span, Spans, Spelling, bytes_of};

use super::summary::Summary;

/// Fewer numbers than this do not repay the work on a whole batch.
const MIN_PLAIN_BATCH: usize = 8;

pub struct ColumnReader {
    pub summary: Summary,
    spelling: Spelling,
    /// Whether the format or a formula says that the column has times.
    has_times: bool,
}

impl ColumnReader {
    /// `kind` is the type that the column has of its own.
    pub fn new(spelling: Spelling, kind: Option<Kind>, hashes: u32) -> ColumnReader {
        let has_times = matches!(kind, Some(Kind::Time(_)));
        let summary = Summary {
            is_no_number: has_times || kind == Some(Kind::Text),
            is_no_time: !has_times && kind.is_some(),
            ..Summary::new(hashes)
        };
        ColumnReader { summary, spelling, has_times }
    }

    pub fn add(&mut self, cells: Cells) {
        let mut filled = [[0; 2]; BATCH];
        let mut values = cells.values;
        if !self.try_add_plain_numbers(cells) {
            values = self.without_voids(values, &mut filled);
            self.add_numbers(Cells { values, ..cells });
        }

        let ColumnReader { summary, spelling, has_times } = self;
        summary.values.add(values, |text| {
            if !summary.is_no_time {
                summary.is_no_date |= !matches!(text, [_, _, _, _, b'-', _, _, b'-', _, _]);
                let time = if *has_times {
                    spelling.parse(text, Kind::Time(None))
                } else {
                    spelling.evident_time(text)
                };
                match time {
                    Some(time) => summary.times.add(&time),
                    None => summary.is_no_time = true,
                }
            }
        });
    }

    fn point_of(&self, cells: Cells) -> u8 {
        if cells.is_bare_json { b'.' } else { self.spelling.point }
    }

    /// Adds many numbers at once. It adds none unless all values are short numbers.
    fn try_add_plain_numbers(&mut self, cells: Cells) -> bool {
        let count = cells.values.spans.len();
        let is_worth_trying = count >= MIN_PLAIN_BATCH
            && !self.summary.is_no_number
            && !self.spelling.has_numeric_mark;
        if is_worth_trying
            && let Some(numbers) = cells.fixed_point(self.point_of(cells))
            && let Some([least, greatest, sum]) = numbers.extremes_and_sum(count)
        {
            self.summary.is_no_integer |= numbers.has_places();
            self.summary.numbers.add(&least);
            self.summary.numbers.add(&greatest);
            self.summary.sum += &sum;
            return true;
        }
        false
    }

    /// Drops the missing values, and sets aside those that are missing only among numbers.
    #[inline]
    fn without_voids<'a>(&mut self, values: Spans<'a>, kept: &'a mut [Span; BATCH]) -> Spans<'a> {
        let ColumnReader { summary, spelling, .. } = self;
        // A column that is known to be text ends up with its voids among its values in any case.
        let is_text = summary.is_no_number && summary.is_no_time;
        if is_text
            && !spelling.has_missing_marks()
            && values.spans.iter().all(|[start, end]| start < end)
        {
            return values;
        }

        let mut count = 0;
        for &span in values.spans {
            let text = bytes_of(values.text, span);
            if spelling.is_missing(text) {
                continue;
            }
            if spelling.is_missing(text.trim_ascii())
                || (spelling.has_dash_for_no_number && text == b"-")
            {
                summary.voids.add(Spans { spans: &[span], ..values }, |_| {});
            } else {
                kept[count] = span;
                count += 1;
            }
        }
        Spans { text: values.text, spans: &kept[..count] }
    }

    fn add_numbers(&mut self, cells: Cells) {
        if self.summary.is_no_number || self.try_add_plain_numbers(cells) {
            return;
        }

        let point = self.point_of(cells);
        let ColumnReader { summary, spelling, .. } = self;
        for text in cells.values.iter() {
            let number = if cells.is_bare_json {
                Decimal::parse(text, point).ok()
            } else {
                spelling.number(text)
            };
            let Some(number) = number else {
                summary.is_no_number = true;
                return;
            };
            // A point at the very end, as in `7.`, has no places after it.
            let has_places = text
                .trim_ascii_end()
                .rsplit_once_str(&[point])
                .is_some_and(|(_, places)| !places.is_empty());
            summary.is_no_integer |= has_places || text.find_byteset("eE").is_some();
            summary.sum += &number;
            summary.numbers.add(&number);
        }
    }
}
