//! The scan that cuts CSV into rows and fields, and passes over what stands in quotes.
//!
//! The [quoted stretches](quoted_stretches) hide their delimiters and line breaks:
//!
//! ```text
//! text       a , " b , c " , d \n
//! quotes     0 0 1 0 0 0 1 0 0 0
//! quoted     0 0 1 1 1 1 0 0 0 0
//! stops      0 1 0 0 0 0 0 1 0 1
//! ```
//!
//! A quote counts only at the start of a field, so `5" disk` needs none. The masks show at once
//! whether a stripe has a quote in any other place, and only then are its quotes taken one by one.

use super::instructions::Instructions;
use super::room::room_for;
use super::vectors::{STRIPE, Scan, Stripes, Vectors, quoted_stretches, spread_last};

const QUOTE: u8 = b'"';

/// How many edges and how many starts of rows are written at a time.
const EDGE_STEP: usize = 8;
const START_STEP: usize = 2;

/// What the scan has found besides the edges and the starts.
#[derive(Debug, PartialEq)]
pub struct CsvSummary {
    /// The number of rows whose line break lies in the text.
    pub rows: usize,
    /// The number of line breaks, in quotes or not. A CRLF is one.
    pub line_breaks: u64,
    /// Whether the text has any quote or CR, which a field between its edges may then include.
    pub has_wrapping: bool,
}

/// Where the scan leaves its findings. Any edges and starts beyond the last row mean nothing.
pub struct CsvFindings<'a> {
    /// 0, and the position after each delimiter and each line break that is not in quotes.
    pub edges: &'a mut Vec<u32>,
    /// The index in `edges` at which each row starts, and then where another would.
    pub starts: &'a mut Vec<u32>,
    /// Positions in the quoted fields that take more than dropping their first and last byte: those
    /// with a doubled quote, or with anything around their quotes. They ascend.
    pub oddities: &'a mut Vec<u32>,
}

/// Cuts `text`, which must start with a row and end in a line break.
pub fn cut_csv(text: &[u8], delimiter: u8, into: CsvFindings) -> CsvSummary {
    Instructions::best().run(CutCsv { text, delimiter, into })
}

pub(super) struct CutCsv<'a> {
    pub text: &'a [u8],
    pub delimiter: u8,
    pub into: CsvFindings<'a>,
}

impl Scan for CutCsv<'_> {
    type Output = CsvSummary;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> CsvSummary {
        let CutCsv { text, delimiter, into: CsvFindings { edges, starts, oddities } } = self;
        room_for(edges, 0, 1)[0] = 0;
        room_for(starts, 0, 1)[0] = 0;
        oddities.clear();
        let mut edge_count = 1;
        let mut rows = 0;
        let mut line_breaks = 0;
        let mut wrapping = 0;
        let mut before = Before::START_OF_ROW;

        // The padding must be no delimiter.
        let stripes = Stripes::new(text, u8::from(delimiter == 0));
        for (start, stripe) in stripes.iter() {
            let lfs = vectors.mask_of(stripe, [b'\n']);
            let crs = vectors.mask_of(stripe, [b'\r']);
            let mut breaks = lfs;
            if crs != 0 {
                // A CRLF ends its line at the LF.
                let is_lf_next = text.get(start + STRIPE) == Some(&b'\n');
                breaks |= crs & !(lfs >> 1 | u64::from(is_lf_next) << 63);
            }
            let separators = vectors.mask_of(stripe, [delimiter]) | breaks;
            let quotes = vectors.mask_of(stripe, [QUOTE]);
            line_breaks += u64::from(breaks.count_ones());
            wrapping |= quotes | crs;

            let mut quoting = Quoting::new(quotes, separators, before);
            let misplaced =
                quoting.misplaced_openings() | quoting.not_ending_field(separators | crs);
            if misplaced != 0 {
                quoting = Quoting::one_by_one(
                    text,
                    start,
                    delimiter,
                    quoting,
                    separators | crs,
                    oddities,
                );
            }
            before = quoting.for_next_stripe();

            let stops = quoting.stops;
            let found = stops.count_ones() as usize;
            let room = room_for(edges, edge_count, STRIPE);
            vectors.write_positions::<EDGE_STEP>(stops, found, start as u32 + 1, room);
            rows +=
                write_starts(stops, stops & breaks, edge_count, room_for(starts, rows + 1, STRIPE));
            edge_count += found;
        }
        CsvSummary { rows, line_breaks, has_wrapping: wrapping != 0 }
    }
}

/// Writes the index of the edge after each of the `row_ends`, and returns their number. The first
/// of the `stops` has the edge at `first_edge`.
#[inline(always)]
fn write_starts(stops: u64, mut row_ends: u64, first_edge: usize, into: &mut [u32]) -> usize {
    let count = row_ends.count_ones() as usize;
    let mut written = 0;
    loop {
        for start in &mut into[written..written + START_STEP] {
            let earlier = !row_ends & row_ends.wrapping_sub(1);
            *start = first_edge as u32 + (stops & earlier).count_ones();
            row_ends &= row_ends.wrapping_sub(1);
        }
        written += START_STEP;
        if written >= count {
            return count;
        }
    }
}

/// What a stripe must know of the byte before it.
#[derive(Clone, Copy)]
struct Before {
    /// All bits are set if it is quoted.
    quoted: u64,
    /// Each of these is 1 if the byte is one, and else 0.
    stop: u64,
    closing: u64,
}

impl Before {
    const START_OF_ROW: Before = Before { quoted: 0, stop: 1, closing: 0 };
}

/// The masks of one stripe, if each of these `quotes` opens or closes a quoted stretch.
#[derive(Clone, Copy)]
struct Quoting {
    quotes: u64,
    /// The delimiters and line breaks, quoted or not.
    separators: u64,
    quoted: u64,
    /// The separators that end a field.
    stops: u64,
    before: Before,
}

impl Quoting {
    #[inline(always)]
    fn new(quotes: u64, separators: u64, before: Before) -> Quoting {
        let quoted = quoted_stretches(quotes) ^ before.quoted;
        Quoting { quotes, separators, quoted, stops: separators & !quoted, before }
    }

    #[inline(always)]
    fn after_closings(&self) -> u64 {
        (self.quotes & !self.quoted) << 1 | self.before.closing
    }

    /// The opening quotes that neither start a field nor are the second of a doubled quote.
    #[inline(always)]
    fn misplaced_openings(&self) -> u64 {
        let after_stops = self.stops << 1 | self.before.stop;
        self.quotes & self.quoted & !(after_stops | self.after_closings())
    }

    /// The bytes that follow a closing quote and are none of the `field_ends`.
    #[inline(always)]
    fn not_ending_field(&self, field_ends: u64) -> u64 {
        self.after_closings() & !field_ends
    }

    #[inline(always)]
    fn for_next_stripe(&self) -> Before {
        let closing = (self.quotes & !self.quoted) >> 63;
        Before { quoted: spread_last(self.quoted), stop: self.stops >> 63, closing }
    }

    /// Drops the quotes that are mere text from the stripe at `start`, and notes its oddities.
    #[inline(always)]
    fn one_by_one(
        text: &[u8],
        start: usize,
        delimiter: u8,
        mut quoting: Quoting,
        field_ends: u64,
        oddities: &mut Vec<u32>,
    ) -> Quoting {
        let mut padded_openings = 0;
        while let misplaced @ 1.. = quoting.misplaced_openings() & !padded_openings {
            let first = misplaced.trailing_zeros();
            if ends_in_padding(&text[..start + first as usize], delimiter) {
                padded_openings |= 1 << first;
            } else {
                let quotes = quoting.quotes ^ 1 << first;
                quoting = Quoting::new(quotes, quoting.separators, quoting.before);
            }
        }
        let mut odd = padded_openings | quoting.not_ending_field(field_ends);
        while odd != 0 {
            oddities.push(start as u32 + odd.trailing_zeros());
            odd &= odd - 1;
        }
        quoting
    }
}

/// Whether nothing but spaces stands between the start of a field and the end of `text`.
fn ends_in_padding(text: &[u8], delimiter: u8) -> bool {
    let last_filled = text.iter().rev().find(|&&byte| byte != b' ' || byte == delimiter);
    last_filled.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte))
}
