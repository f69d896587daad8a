//! A random table, spread over files as people save them.

use fastrand::Rng;

use super::format::{Format, Row};
use super::value::{Cell, Kind, one_in, pick};

const NAMES: [&str; 6] = ["city", "n", "when", "note", "größe", "x_1"];

const LOG_COLUMNS: [(&str, Kind); 10] = [
    ("ip", Kind::Text),
    ("user", Kind::Text),
    ("time", Kind::Time),
    ("method", Kind::Text),
    ("path", Kind::Text),
    ("protocol", Kind::Text),
    ("status", Kind::Number),
    ("bytes", Kind::Number),
    ("referer", Kind::Text),
    ("agent", Kind::Text),
];

#[derive(Clone)]
pub struct Table {
    pub format: Format,
    /// One for each column, even if the files do not hold them.
    pub names: Vec<&'static str>,
    pub kinds: Vec<Kind>,
    /// The text that `--null` declares to be missing.
    pub null: Option<&'static str>,
    /// There is at least one.
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct File {
    pub rows: Vec<Row>,
    pub style: Style,
}

/// The ways to save a file that must not change its rows.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub has_crlf: bool,
    pub has_byte_order_mark: bool,
    pub lacks_last_ending: bool,
    /// With no rows, the file has no header either. The last file of a table keeps its header.
    pub may_be_empty: bool,
    pub is_gzipped: bool,
}

/// A row as a pipeline should see it.
pub struct Record<'a> {
    pub cells: &'a [Cell],
    pub line: String,
}

impl Table {
    /// Draws a table in which at least one column is of the kind `needed`.
    pub fn draw(random: &mut Rng, format: Format, needed: Kind) -> Table {
        let mut table =
            Table { format, names: Vec::new(), kinds: Vec::new(), null: None, files: Vec::new() };
        if format == Format::AccessLog {
            (table.names, table.kinds) = LOG_COLUMNS.into_iter().unzip();
        } else {
            let width = random.usize(1..=NAMES.len());
            let kinds = [Kind::Text, Kind::Text, Kind::Number, Kind::Time];
            table.names = NAMES[..width].to_vec();
            table.kinds = (0..width).map(|_| pick(random, &kinds)).collect();
            table.kinds[random.usize(..width)] = needed;
            table.null = pick(random, &[None, None, Some("NA"), Some("-")]);
        }
        // The probe looks only at the first few files, so some tables have more than those.
        for _ in 0..pick(random, &[1, 1, 2, 2, 3, 7]) {
            let file = table.draw_file(random);
            table.files.push(file);
        }
        table
    }

    fn draw_file(&self, random: &mut Rng) -> File {
        let count = match random.u32(..20) {
            0..3 => 0,
            // The reader hands on 128 rows at a time.
            3 => random.usize(129..300),
            _ => random.usize(1..20),
        };
        let style = Style {
            has_crlf: one_in(random, 4),
            has_byte_order_mark: one_in(random, 6),
            lacks_last_ending: one_in(random, 4),
            may_be_empty: random.bool(),
            is_gzipped: one_in(random, 6),
        };
        File { rows: (0..count).map(|_| self.draw_row(random)).collect(), style }
    }

    fn draw_row(&self, random: &mut Rng) -> Row {
        let cells = (0..self.kinds.len()).map(|column| self.draw_cell(random, column)).collect();
        Row { cells, is_quoted: one_in(random, 4), is_sparse: one_in(random, 3) }
    }

    pub fn draw_cell(&self, random: &mut Rng, column: usize) -> Cell {
        if self.format == Format::AccessLog {
            return self.draw_log_cell(random, self.names[column]);
        }
        if one_in(random, 7) {
            return Cell::missing(pick(random, &["", self.null.unwrap_or("")]));
        }
        self.draw_present_cell(random, self.kinds[column])
    }

    fn draw_present_cell(&self, random: &mut Rng, kind: Kind) -> Cell {
        loop {
            let cell = Cell::draw(random, kind);
            if self.format.can_hold(&cell.text) && self.null != Some(&cell.text) {
                return cell;
            }
        }
    }

    fn draw_log_cell(&self, random: &mut Rng, name: &str) -> Cell {
        match name {
            "ip" => Cell::text(pick(random, &["192.0.2.1", "192.0.2.10", "2001:db8::1"])),
            "user" => Cell::text(pick(random, &["-", "a", "b", "a b"])),
            "time" => Cell::draw_log_time(random),
            "method" => Cell::text(pick(random, &["GET", "POST"])),
            "path" => Cell::text(pick(random, &["/", "/a", "/a?b=c,d", "/a b", "/é"])),
            "protocol" => Cell::text(pick(random, &["HTTP/1.1", "HTTP/2.0"])),
            "status" => Cell::integer(pick(random, &[200, 304, 404])),
            "bytes" if one_in(random, 5) => Cell::missing("-"),
            "bytes" => Cell::integer(random.i128(0..12)),
            _ => self.draw_present_cell(random, Kind::Text),
        }
    }

    /// The flags that say how the table is written, without their dashes.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = self.format.flags();
        if let Some(mark) = self.null {
            flags.push(format!("null={mark}"));
        }
        flags
    }

    /// The rows of all the files, in order and without those that are blank.
    pub fn records(&self) -> Vec<Record<'_>> {
        let mut records = Vec::new();
        for file in &self.files {
            for (row, line) in file.rows.iter().zip(self.lines(file)) {
                if !self.format.is_blank(row) {
                    records.push(Record { cells: &row.cells, line });
                }
            }
        }
        records
    }

    fn lines(&self, file: &File) -> Vec<String> {
        let mut rows = file.rows.clone();
        // A JSON key that no row has is refused as a typing mistake, so the first row has all.
        if let Some(first) = rows.first_mut() {
            first.is_sparse = false;
        }
        rows.iter().map(|row| self.format.line(&self.names, row)).collect()
    }

    /// The text of the file with this index, before any compression.
    pub fn content(&self, index: usize) -> String {
        let file = &self.files[index];
        let is_last = index + 1 == self.files.len();
        let is_empty = file.rows.is_empty() && file.style.may_be_empty && !is_last;
        let mut lines = self.lines(file);
        if self.format.has_header() && !is_empty {
            let cells = self.names.iter().map(|name| Cell::text(name)).collect();
            let header = Row { cells, is_quoted: false, is_sparse: false };
            lines.insert(0, self.format.line(&self.names, &header));
        }

        let ending = if file.style.has_crlf { "\r\n" } else { "\n" };
        let mut content = lines.join(ending);
        if !lines.is_empty() && !file.style.lacks_last_ending {
            content.push_str(ending);
        }
        if file.style.has_byte_order_mark {
            content.insert(0, '\u{feff}');
        }
        content
    }

    /// Tables that each lack one thing of this one, with the largest cuts first.
    pub fn simpler(&self) -> Vec<Table> {
        let mut tables = Vec::new();
        let mut add = |change: &dyn Fn(&mut Vec<File>)| {
            let mut table = self.clone();
            change(&mut table.files);
            tables.push(table);
        };
        for (index, file) in self.files.iter().enumerate() {
            if self.files.len() > 1 {
                add(&|files| drop(files.remove(index)));
            }
            if file.style != Style::default() {
                add(&|files| files[index].style = Style::default());
            }
            let count = file.rows.len();
            let mut cut = count;
            while cut > 0 {
                for start in (0..=count - cut).step_by(cut) {
                    add(&|files| drop(files[index].rows.drain(start..start + cut)));
                }
                cut /= 2;
            }
        }
        tables
    }
}
