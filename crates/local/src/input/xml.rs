//! The records of Hadoop's `StreamXmlRecordReader`: the text from a begin mark to an end mark.
//!
//! No XML is parsed. An extent owns each record whose begin mark starts in it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};

use anyhow::{Context, Result, ensure};
use job::Properties;
use protocol::MAX_LINE_BYTES;
use protocol::text::{excerpt, human_size};

use super::extent::{Encoding, Extent};

const BUFFER_BYTES: usize = 128 << 10;

/// Neither mark is empty.
pub struct Marks {
    begin: Vec<u8>,
    end: Vec<u8>,
}

#[derive(Default)]
pub struct Outcome {
    pub records: u64,
    /// Whether the file ended before the end mark of one more record.
    pub has_unended_record: bool,
}

impl Marks {
    pub fn new(properties: &Properties) -> Result<Marks> {
        ensure!(
            properties.flag("stream.recordreader.slowmatch") != Some(true),
            "slowmatch=true of StreamXmlRecordReader is not supported; \
             without it, the marks are plain text and CDATA sections are not skipped"
        );
        let mark = |name: &str| {
            let text = properties.get(&format!("stream.recordreader.{name}"));
            text.map(Vec::from).with_context(|| {
                format!(
                    "StreamXmlRecordReader has no `{name}` mark; \
                     write -inputreader 'StreamXmlRecordReader,begin=<page>,end=</page>'"
                )
            })
        };
        Ok(Marks { begin: mark("begin")?, end: mark("end")? })
    }

    /// Gives `visit` each record of the extent, with both its marks.
    pub fn each_record(
        &self,
        extent: &Extent,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Outcome> {
        ensure!(
            extent.encoding() == Encoding::Plain,
            "StreamXmlRecordReader cannot read a compressed file, in Hadoop either; unpack it first"
        );
        let mut text = Text::open(extent)?;
        let mut outcome = Outcome::default();
        let mut record = Vec::new();
        while self.pass_begin_mark(&mut text, extent.range.end)? {
            if !self.read_record(&mut text, &mut record)? {
                outcome.has_unended_record = true;
                break;
            }
            visit(&record)?;
            outcome.records += 1;
        }
        Ok(outcome)
    }

    /// Moves past the next begin mark. Returns false if none starts before the offset `limit`.
    fn pass_begin_mark(&self, text: &mut Text, limit: u64) -> io::Result<bool> {
        let mut search = Search::new(&self.begin);
        while !search.has_found() {
            let bytes = text.reader.fill_buf()?;
            let earliest_start = text.offset - search.matched as u64;
            if bytes.is_empty() || earliest_start >= limit {
                return Ok(false);
            }
            let used = search.advance(bytes);
            text.consume(used);
        }
        Ok(text.offset - (self.begin.len() as u64) < limit)
    }

    /// Reads the record whose begin mark has just been passed. Returns false if it has no end.
    fn read_record(&self, text: &mut Text, record: &mut Vec<u8>) -> Result<bool> {
        // Hadoop looks for the end mark from the start of the begin mark.
        let mut search = Search::new(&self.end);
        let used = search.advance(&self.begin);
        self.begin[..used].clone_into(record);
        while !search.has_found() {
            let bytes = text.reader.fill_buf()?;
            if bytes.is_empty() {
                return Ok(false);
            }
            let used = search.advance(bytes);
            record.extend_from_slice(&bytes[..used]);
            text.consume(used);
            ensure!(
                record.len() <= MAX_LINE_BYTES,
                "a record is longer than the limit of {}; does {} end each one?",
                human_size(MAX_LINE_BYTES as u64),
                excerpt(&self.end)
            );
        }
        Ok(true)
    }
}

/// A file from the start of an extent to the file's end.
struct Text {
    reader: BufReader<Take<File>>,
    /// The place in the file of the next byte.
    offset: u64,
}

impl Text {
    fn open(extent: &Extent) -> Result<Text> {
        let mut file = File::open(&extent.file.path)?;
        host::ensure_whole(&extent.file)?;
        let offset = file.seek(SeekFrom::Start(extent.range.start))?;
        let rest = file.take(extent.file.len - offset);
        Ok(Text { reader: BufReader::with_capacity(BUFFER_BYTES, rest), offset })
    }

    fn consume(&mut self, count: usize) {
        self.reader.consume(count);
        self.offset += count as u64;
    }
}

/// Hadoop's search for a mark, which never looks at a byte twice. So a mark that starts within a
/// near match, as `<a>` does in `<<a>`, is missed. A better search would give other records.
struct Search<'a> {
    mark: &'a [u8],
    /// How many of the mark's bytes the last bytes of the text have matched.
    matched: usize,
}

impl<'a> Search<'a> {
    fn new(mark: &'a [u8]) -> Search<'a> {
        Search { mark, matched: 0 }
    }

    fn has_found(&self) -> bool {
        self.matched == self.mark.len()
    }

    /// Reads up to the end of the mark or of `bytes`, and returns how many bytes that took.
    fn advance(&mut self, bytes: &[u8]) -> usize {
        let mut used = 0;
        while used < bytes.len() && !self.has_found() {
            if self.matched == 0 {
                let Some(gap) = memchr::memchr(self.mark[0], &bytes[used..]) else {
                    return bytes.len();
                };
                used += gap;
            }
            let is_match = bytes[used] == self.mark[self.matched];
            self.matched = if is_match { self.matched + 1 } else { 0 };
            used += 1;
        }
        used
    }
}
