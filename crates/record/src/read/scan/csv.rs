//! The scan that cuts CSV into rows and fields, and passes over what stands in quotes.
//!
//! The [quoted stretches](Vectors::quoted_stretches) hide their delimiters and line breaks:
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
use super::vectors::{DENSE_STEP, STRETCH, STRIPE, Scan, Stripes, Vectors, spread_last};

const QUOTE: u8 = b'"';

/// How many starts of rows are written at a time.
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
        let mut lexer = Lexer {
            text,
            delimiter,
            oddities,
            before: Before::START_OF_ROW,
            line_breaks: 0,
            wrapping: 0,
        };
        let mut masks = [Stops::default(); STRETCH];

        // The padding must be no delimiter.
        for (start, stretch) in Stripes::new(text, u8::from(delimiter == 0)).stretches() {
            let masks = &mut masks[..stretch.len()];
            for (index, (stops, stripe)) in masks.iter_mut().zip(stretch).enumerate() {
                *stops = lexer.stops_of(vectors, stripe, start + index * STRIPE);
            }
            room_for(edges, edge_count, STRETCH * STRIPE);
            room_for(starts, rows + 1, STRETCH * STRIPE);
            let edges = &mut edges[..];
            let starts = &mut starts[1..];
            let mut base = start as u32 + 1;
            for &Stops { all, row_ends } in &*masks {
                let found = all.count_ones() as usize;
                vectors.write_positions::<DENSE_STEP>(all, found, base, &mut edges[edge_count..]);
                rows += write_starts(all, row_ends, edge_count, &mut starts[rows..]);
                edge_count += found;
                base += STRIPE as u32;
            }
        }
        CsvSummary { rows, line_breaks: lexer.line_breaks, has_wrapping: lexer.wrapping != 0 }
    }
}

/// The masks of a stripe's bytes that end a field, and of those among them that end a row.
#[derive(Clone, Copy, Default)]
struct Stops {
    all: u64,
    row_ends: u64,
}

/// Takes the stripes of a text in turn.
struct Lexer<'a> {
    text: &'a [u8],
    delimiter: u8,
    oddities: &'a mut Vec<u32>,
    before: Before,
    line_breaks: u64,
    /// This has a set bit once any stripe has had a quote or a CR.
    wrapping: u64,
}

impl Lexer<'_> {
    /// The stops of the next stripe, which lies at `start`.
    #[inline(always)]
    fn stops_of(&mut self, vectors: impl Vectors, stripe: &[u8; STRIPE], start: usize) -> Stops {
        let lfs = vectors.mask_of(stripe, [b'\n']);
        let delimiters = vectors.mask_of(stripe, [self.delimiter]);
        let wrapping = vectors.mask_of(stripe, [QUOTE, b'\r']);
        if wrapping | self.before.quoted | self.before.closing == 0 {
            // Such a stripe is cut like one of TSV.
            self.line_breaks += u64::from(lfs.count_ones());
            self.before.stop = (delimiters | lfs) >> 63;
            return Stops { all: delimiters | lfs, row_ends: lfs };
        }
        let quotes = vectors.mask_of(stripe, [QUOTE]);
        let crs = wrapping & !quotes;
        let mut breaks = lfs;
        if crs != 0 {
            // A CRLF ends its line at the LF.
            let is_lf_next = self.text.get(start + STRIPE) == Some(&b'\n');
            breaks |= crs & !(lfs >> 1 | u64::from(is_lf_next) << 63);
        }
        let separators = delimiters | breaks;
        self.line_breaks += u64::from(breaks.count_ones());
        self.wrapping |= wrapping;

        let field_ends = separators | crs;
        let mut quoting = Quoting::new(vectors, quotes, separators, self.before);
        if quoting.misplaced_openings() | quoting.not_ending_field(field_ends) != 0 {
            quoting = self.one_by_one(vectors, start, quoting, field_ends);
        }
        self.before = quoting.for_next_stripe();
        Stops { all: quoting.stops, row_ends: quoting.stops & breaks }
    }

    /// Drops the quotes that are mere text from the stripe at `start`, and notes its oddities.
    #[inline(always)]
    fn one_by_one(
        &mut self,
        vectors: impl Vectors,
        start: usize,
        mut quoting: Quoting,
        field_ends: u64,
    ) -> Quoting {
        let mut padded_openings = 0;
        while let misplaced @ 1.. = quoting.misplaced_openings() & !padded_openings {
            let first = misplaced.trailing_zeros();
            if ends_in_padding(&self.text[..start + first as usize], self.delimiter) {
                padded_openings |= 1 << first;
            } else {
                let quotes = quoting.quotes ^ 1 << first;
                quoting = Quoting::new(vectors, quotes, quoting.separators, quoting.before);
            }
        }
        let mut odd = padded_openings | quoting.not_ending_field(field_ends);
        while odd != 0 {
            self.oddities.push(start as u32 + odd.trailing_zeros());
            odd &= odd - 1;
        }
        quoting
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
    fn new(vectors: impl Vectors, quotes: u64, separators: u64, before: Before) -> Quoting {
        let quoted = vectors.quoted_stretches(quotes) ^ before.quoted;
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
}

/// Whether nothing but spaces stands between the start of a field and the end of `text`.
fn ends_in_padding(text: &[u8], delimiter: u8) -> bool {
    let last_filled = text.iter().rev().find(|&&byte| byte != b' ' || byte == delimiter);
    last_filled.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte))
}
