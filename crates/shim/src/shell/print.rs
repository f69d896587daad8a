//! `cat`, `text`, `head` and `tail`, which copy files to stdout.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use protocol::compression::Compression;

use super::arguments::Arguments;
use super::context::Shell;
use crate::files::Entry;
use crate::mistake::Mistake;

/// How much `head` and `tail` print.
const EXCERPT_BYTES: u64 = 1024;
const DEFAULT_FOLLOW_DELAY: Duration = Duration::from_secs(5);

pub fn cat(shell: &Shell, arguments: &Arguments) -> Result<()> {
    shell.each(&shell.expand(arguments.operands)?, &mut |entry| {
        print(entry, entry.open_for_copy()?).map(drop)
    })
}

pub fn text(shell: &Shell, arguments: &Arguments) -> Result<()> {
    shell.each(&shell.expand(arguments.operands)?, &mut |entry| {
        print(entry, decoded(entry)?).map(drop)
    })
}

/// Hadoop knows gzip by its first bytes, and the other codecs by a file's name.
fn decoded(entry: &Entry) -> Result<Box<dyn Read>> {
    let mut file = entry.open_for_copy()?;
    let mut magic = Vec::new();
    (&mut file).take(3).read_to_end(&mut magic).map_err(|error| entry.io_error(error))?;
    let format = match magic[..] {
        [] | [_] => None,
        [0x1f, 0x8b, ..] => Some(Compression::Gzip),
        [b'S', b'E', b'Q'] => bail!(entry.error("A SequenceFile needs Java to be read")),
        [b'O', b'b', b'j'] => bail!(entry.error("An Avro file needs Java to be read")),
        _ => Compression::in_hadoop(&entry.real),
    };
    let stored = io::Cursor::new(magic).chain(file);
    match format {
        None => Ok(Box::new(stored)),
        Some(format) if host::codec::is_supported(format) => {
            Ok(decompress::decoder(format, stored).map_err(|error| entry.error(error))?)
        }
        Some(format) => Err(entry.error(host::codec::unsupported(format))),
    }
}

/// As in Hadoop, the path of `head` and `tail` is no glob.
pub fn head(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let entry = shell.files.find(&arguments.operands[0])?;
    print(&entry, entry.open()?.take(EXCERPT_BYTES)).map(drop)
}

pub fn tail(shell: &Shell, arguments: &Arguments) -> Result<()> {
    let path = &arguments.operands[0];
    let mut offset = shell.files.find(path)?.size().saturating_sub(EXCERPT_BYTES);
    loop {
        // The file is opened by its name each time, so that `-f` ends when it is removed.
        let entry = shell.files.find(path)?;
        let mut file = entry.open()?;
        file.seek(SeekFrom::Start(offset.min(entry.size())))?;
        let has_reader = print(&entry, &file)?;
        if !has_reader || !arguments.has("f") {
            return Ok(());
        }
        offset = file.stream_position()?;
        std::thread::sleep(follow_delay(arguments)?);
    }
}

fn follow_delay(arguments: &Arguments) -> Result<Duration> {
    let Some(text) = arguments.value("s") else { return Ok(DEFAULT_FOLLOW_DELAY) };
    let wrong = || Mistake(format!("-s takes milliseconds, not `{text}'"));
    match text.parse().with_context(wrong)? {
        0 => Ok(DEFAULT_FOLLOW_DELAY),
        milliseconds => Ok(Duration::from_millis(milliseconds)),
    }
}

/// Returns false if the reader has left, which is no error.
fn print(entry: &Entry, mut bytes: impl Read) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match io::copy(&mut bytes, &mut stdout).and_then(|_| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(entry.error(error)),
    }
}
