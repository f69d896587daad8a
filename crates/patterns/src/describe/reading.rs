//! Reads the values of one column into its summary.
//!
//! Most columns have few different values. So a direct-mapped cache holds the hashes of recent ones,
//! and a value that it has needs no more than to be counted and added.

use std::ops::Range;

use record::time::TimeFormat;
use record::{BATCH, Cells, Decimal, Kind, Plain, Span, Spans, Spelling, bytes_of};
use xxhash_rust::xxh3::xxh3_64;

use super::summary::Summary;

/// The cache grows with the values so far, since there may be thousands of columns.
const VALUES_PER_CACHE_SLOT: u64 = 16;
const MAX_CACHE_SLOTS: u64 = 1 << 14;

/// Under a `--time-format` that counts from some day, any number is a time. It is taken for one only
/// within these seconds, which are the years from 1973 to 2099.
const LIKELY_SECONDS: Range<Decimal> = Decimal::new(100_000_000, 0)..Decimal::new(4_100_000_000, 0);

pub struct ColumnReader {
    pub summary: Summary,
    spelling: Spelling,
    /// Whether the format or a formula says that the column has times.
    has_times: bool,
    recent: Vec<u64>,
}

impl ColumnReader {
    /// `kind` is the type that the column has of its own.
    pub fn new(spelling: Spelling, kind: Option<Kind>) -> ColumnReader {
        let has_times = matches!(kind, Some(Kind::Time(_)));
        let summary = Summary {
            is_no_number: has_times || kind == Some(Kind::Text),
            is_no_time: !has_times && kind.is_some(),
            ..Summary::default()
        };
        ColumnReader { summary, spelling, has_times, recent: Vec::new() }
    }

    pub fn memory(&self) -> usize {
        self.summary.memory() + size_of_val(&self.recent[..])
    }

    pub fn add(&mut self, Cells { values, is_bare_json }: Cells) {
        let mut spans = [[0; 2]; BATCH];
        let values = self.without_voids(values, &mut spans);
        self.summary.values.count += values.spans.len() as u64;

        if !self.summary.is_no_number {
            self.add_numbers(values, is_bare_json);
        }
        let mut new_spans = [[0; 2]; BATCH];
        for text in self.not_recent(values, &mut new_spans).iter() {
            self.summary.values.note(text);
            if !self.summary.is_no_time {
                self.add_time(text);
            }
        }
    }

    /// Drops the missing values, and sets aside those that are missing only among numbers.
    #[inline]
    fn without_voids<'a>(&mut self, values: Spans<'a>, kept: &'a mut [Span; BATCH]) -> Spans<'a> {
        let may_be_void =
            |text: &[u8]| text.first().is_none_or(|&byte| byte <= b' ') || text == b"-";
        if !self.spelling.has_missing_marks() && !values.iter().any(may_be_void) {
            return values;
        }

        let mut count = 0;
        for &span in values.spans {
            let text = bytes_of(values.text, span);
            if self.spelling.is_missing(text) {
                continue;
            }
            if self.spelling.is_missing(text.trim_ascii())
                || (self.spelling.has_dash_for_no_number && text == b"-")
            {
                self.summary.voids.count += 1;
                self.summary.voids.note(text);
            } else {
                kept[count] = span;
                count += 1;
            }
        }
        Spans { text: values.text, spans: &kept[..count] }
    }

    fn add_numbers(&mut self, values: Spans, is_bare_json: bool) {
        let ColumnReader { summary, spelling, .. } = self;
        let point = if is_bare_json { b'.' } else { spelling.point };
        for &span in values.spans {
            let number = if let Some(plain) = Plain::parse(values.text, span, point) {
                summary.is_no_integer |= plain.scale > 0;
                plain.value()
            } else {
                let text = bytes_of(values.text, span);
                let number = if is_bare_json {
                    Decimal::parse(text, point).ok()
                } else {
                    spelling.number(text)
                };
                let Some(number) = number else {
                    summary.is_no_number = true;
                    return;
                };
                summary.is_no_integer |= text.iter().any(|byte| [point, b'e', b'E'].contains(byte));
                number
            };
            summary.sum += &number;
            summary.numbers.add(&number);
        }
    }

    /// The values that the cache does not have. It has them afterwards.
    #[inline]
    fn not_recent<'a>(&mut self, values: Spans<'a>, kept: &'a mut [Span; BATCH]) -> Spans<'a> {
        let wanted_slots =
            (self.summary.values.count / VALUES_PER_CACHE_SLOT).clamp(1, MAX_CACHE_SLOTS);
        let slots = 1 << wanted_slots.ilog2();
        self.recent.resize(slots, 0);

        let mut count = 0;
        for &span in values.spans {
            let hash = xxh3_64(bytes_of(values.text, span));
            let slot = &mut self.recent[hash as usize & (slots - 1)];
            // There is no branch, since hits and misses come in no predictable order. The remainder
            // never wraps, and only lets the compiler drop the bounds check.
            kept[count % BATCH] = span;
            count += usize::from(*slot != hash);
            *slot = hash;
        }
        Spans { text: values.text, spans: &kept[..count] }
    }

    fn add_time(&mut self, text: &[u8]) {
        let time = self.spelling.parse(text, Kind::Time(None));
        match time.filter(|time| self.has_times || self.is_meant_as_time(text, time)) {
            Some(time) => self.summary.times.add(&time),
            None => self.summary.is_no_time = true,
        }
    }

    /// A bare number can be read as seconds since 1970, but that does not make it a time.
    fn is_meant_as_time(&self, text: &[u8], time: &Decimal) -> bool {
        match self.spelling.times.format {
            TimeFormat::Standard => Decimal::parse(text, b'.').is_err(),
            TimeFormat::Epoch { .. } | TimeFormat::Spreadsheet { .. } => {
                LIKELY_SECONDS.contains(time)
            }
            TimeFormat::Strptime(_) => true,
        }
    }
}
