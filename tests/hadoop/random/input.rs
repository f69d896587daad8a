//! Random input files, full of the bytes and line ends on which readers disagree.

use fastrand::Rng;

use super::job::File;

const WORDS: &[&str] =
    &["a", "a", "b", "ab", "B", "zz", "a b", " ", "", "é", "上海", "😀", "\u{ff5e}"];
const NUMBERS: &[&str] = &["0", "1", "2", "7", "9", "10", "11", "-2", "-10", "1.5", "-0.25", "100"];
const ODD_NUMBERS: &[&str] = &["007", "1e3", "+8", ".5", "2.50", "12345678901234567890", " 3"];
const ODD_BYTES: &[&[u8]] = &[
    b"\0",
    b"\x01",
    b"\x7f",
    b"\x80",
    b"\xff\xfe",
    b"\xc3",
    b"\xed\xa0\x80",
    b"\xf0\x9f",
    b"\xef\xbb\xbf",
    b"\xc2\x85",
    b"\x0b",
    b"\\",
    b"\t",
    b",",
    b":",
    b"\r",
];
const LINE_ENDS: &[&str] = &["\n", "\n", "\n", "\r\n", "\r", "\n\n", "\r\r\n"];

/// What the records of a job's input look like.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Fields,
    /// Keys and values for `-reducer aggregate`.
    Aggregates,
    /// Fields between `<p>` and `</p>`.
    Xml,
}

pub struct Input<'a> {
    pub rng: &'a mut Rng,
    pub shape: Shape,
    /// What mostly stands between the fields.
    pub separator: &'a str,
    /// What ends a record, if not a line end.
    pub delimiter: Option<&'a str>,
    pub may_compress: bool,
    pub most_records: usize,
}

impl Input<'_> {
    pub fn files(&mut self) -> Vec<File> {
        (0..self.pick(&[1, 1, 2, 3])).map(|number| self.file(number)).collect()
    }

    fn file(&mut self, number: usize) -> File {
        let is_compressed = self.may_compress && self.rng.u8(..4) == 0;
        let extension = if is_compressed { self.pick(&["gz", "bz2", "deflate"]) } else { "txt" };
        let is_odd = self.rng.bool();
        let usual_end = self.delimiter.unwrap_or_else(|| self.pick(&["\n", "\n", "\r\n"]));
        let mut records = Vec::new();
        if self.rng.u8(..8) == 0 {
            records.push("\u{feff}".into());
        }
        for _ in 0..self.rng.usize(..=self.most_records) {
            let has_odd_end = is_odd && self.rng.u8(..4) == 0;
            let end = if has_odd_end { self.pick(LINE_ENDS) } else { usual_end };
            records.push([self.record(is_odd), end.into()].concat());
        }
        if self.rng.u8(..4) == 0 {
            records.push(self.record(is_odd));
        }
        File { name: format!("{number}.{extension}"), records }
    }

    fn record(&mut self, is_odd: bool) -> Vec<u8> {
        match self.shape {
            Shape::Fields => self.fields(is_odd),
            Shape::Aggregates => self.aggregate(is_odd),
            Shape::Xml => {
                let before = self.pick(&["", "", " ", "<", "<q>", "</p>"]).as_bytes();
                let end = self.pick(&["</p>", "</p>", "</p>", "<</p>", "\n</p>", ""]).as_bytes();
                [before, b"<p>", &self.fields(is_odd), end].concat()
            }
        }
    }

    fn fields(&mut self, is_odd: bool) -> Vec<u8> {
        let count = self.pick(&[1, 2, 3, 4, 4, 4, 5]);
        let fields: Vec<_> = (0..count).map(|number| self.field(number, is_odd)).collect();
        fields.join(self.separator.as_bytes())
    }

    /// Words and numbers take turns, so that many keys share a field.
    fn field(&mut self, number: usize, is_odd: bool) -> Vec<u8> {
        let usual = if number.is_multiple_of(2) { WORDS } else { NUMBERS };
        match self.rng.u8(..10) {
            0 if is_odd => [self.pick(usual).as_bytes(), self.pick(ODD_BYTES)].concat(),
            1 if is_odd => self.pick(ODD_BYTES).into(),
            2 if is_odd => self.pick(ODD_NUMBERS).into(),
            _ => self.pick(usual).into(),
        }
    }

    /// The fractions are exact in binary, so that their sum does not depend on their order.
    fn aggregate(&mut self, is_odd: bool) -> Vec<u8> {
        let whole = ["1", "7", "-3", "+2", "007", "9223372036854775807"];
        let fractions = ["1", "-0.25", "1e7", " 2.5 ", "3f", "0.0009765625", ".5", "-0.0"];
        let text = self.field(0, is_odd);
        let (kind, value) = match self.rng.u8(..5) {
            0 => (self.pick(&["LongValueSum", "longvaluesum"]), self.pick(&whole).into()),
            1 => (self.pick(&["LongValueMax", "LongValueMin"]), self.pick(&whole).into()),
            2 => ("DoubleValueSum", self.pick(&fractions).into()),
            3 => (self.pick(&["StringValueMax", "StringValueMin", "UniqValueCount"]), text),
            _ => ("ValueHistogram", [text, self.pick(&["", "\t2", "\t-1"]).into()].concat()),
        };
        let name = self.pick::<&[u8]>(&[b"a", b"a", b"b", b"", b"a:b", b"\xc3\xa9", b"\xff"]);
        [kind.as_bytes(), b":", name, self.separator.as_bytes(), &value].concat()
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }
}
