//! The mapper of one round of selection.
//!
//! It buffers the values that lie inside a window, and sends their pivots. The values outside
//! cannot be an answer, so it only counts them. The first round has one window, for all values.

use std::io;

use anyhow::Result;
use protocol::{Input, Output, report, task};
use record::{Compact, Kind, Reader};

use super::buffer::Buffer;
use super::counts::{ALL_VALUES, Counts, ROUNDS_TO_COME};
use super::flags::Flags;
use super::window::{self, Place, Window, place_among};
use crate::shared::memory;

/// Smaller buffers would hold little more values than they have pivots.
const MIN_BUFFER_BYTES: usize = 256 << 10;
/// A larger buffer costs more to fill and to sort than its fewer pivots save.
const MAX_BUFFER_BYTES: usize = 8 << 20;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    if task::under_engine() {
        // The pipeline's loop reads this counter, and would warn if no task reported it.
        report::counter(report::STEERING, ROUNDS_TO_COME, 0);
    }
    let column = flags.ascending_column();
    let mut reader = Reader::new(input, &flags.reading, std::slice::from_ref(&column))?;
    reader.forgo_whole_rows();
    let field = reader.bind(&column, Kind::Number)?;
    let windows = Windows::new(flags, field.typed.kind)?;
    let mut values = Values::new(flags, windows.count())?;
    let mut key = Vec::new();
    reader.each_number(&field, |_, number, rows, index| {
        if let Some(word_windows) = &windows.as_words {
            let word = match number {
                Some(number) => Compact::of_value(&number),
                None => field.value(&rows.get(index))?.and_then(|value| Compact::of_value(&value)),
            };
            if let Some(word) = word {
                let place = place_among(word_windows, &word);
                return Ok(values.add(place, output, |buffer| buffer.push_word(word))?);
            }
        }
        key.clear();
        let has_value = field.push_key(&rows.get(index), &mut key)?;
        if has_value {
            values.add(windows.place_of_key(&key), output, |buffer| buffer.push_key(&key))?;
        }
        Ok(())
    })?;
    Ok(values.finish(&windows, output)?)
}

/// The windows of this round, in order, in the two forms in which values are compared with them.
struct Windows {
    /// `None` in the first round, whose window has no ends.
    as_keys: Option<Vec<Window<Vec<u8>>>>,
    /// `None` if the values are text, or if the end of some window does not fit a word.
    as_words: Option<Vec<Window<Compact>>>,
}

impl Windows {
    fn new(flags: &Flags, kind: Kind) -> Result<Windows> {
        let as_keys = flags.previous.as_deref().map(window::read).transpose()?;
        let as_words = match &as_keys {
            _ if kind == Kind::Text => None,
            Some(windows) => windows.iter().map(Window::as_words).collect(),
            None => Some(vec![Window { low: Compact(u64::MIN), high: Compact(u64::MAX) }]),
        };
        Ok(Windows { as_keys, as_words })
    }

    fn count(&self) -> usize {
        self.as_keys.as_ref().map_or(1, Vec::len)
    }

    #[inline(always)]
    fn place_of_key(&self, key: &Vec<u8>) -> Place {
        match &self.as_keys {
            Some(windows) => place_among(windows, key),
            None => Place::Inside(0),
        }
    }
}

/// What the mapper has kept of the values so far.
struct Values<'a> {
    flags: &'a Flags,
    /// For each window, the values inside it whose pivots are yet to be sent.
    buffers: Vec<Buffer>,
    /// A buffer is flushed when it takes more bytes than this.
    buffer_limit: usize,
    /// Entry n counts the values outside all windows that have n windows below them.
    outside: Vec<u64>,
    /// The number of all values, inside and outside.
    count: u64,
}

impl<'a> Values<'a> {
    fn new(flags: &'a Flags, windows: usize) -> io::Result<Values<'a>> {
        // A vector may take twice its length, so the buffers share half of the memory.
        let bytes = (memory::for_data()? / 2).clamp(MIN_BUFFER_BYTES, MAX_BUFFER_BYTES);
        Ok(Values {
            flags,
            buffers: std::iter::repeat_with(Buffer::default).take(windows).collect(),
            buffer_limit: bytes / windows,
            outside: vec![0; windows + 1],
            count: 0,
        })
    }

    /// Counts a value. If it is inside a window, `push` is to put it in that window's buffer.
    #[inline(always)]
    fn add(
        &mut self,
        place: Place,
        output: &mut Output,
        push: impl FnOnce(&mut Buffer),
    ) -> io::Result<()> {
        self.count += 1;
        match place {
            Place::Outside(windows_below) => self.outside[windows_below] += 1,
            Place::Inside(index) => {
                let buffer = &mut self.buffers[index];
                push(buffer);
                if buffer.bytes() > self.buffer_limit {
                    buffer.flush(self.flags, output)?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self, windows: &Windows, output: &mut Output) -> io::Result<()> {
        for buffer in &mut self.buffers {
            buffer.flush(self.flags, output)?;
        }
        // The values just below a window are all at most its low end, so that serves as their
        // pivot. Those above the last window matter only to the number of all values.
        let windows = windows.as_keys.as_deref().unwrap_or_default();
        for (window, &just_below) in windows.iter().zip(&self.outside) {
            if just_below > 0 {
                Counts::exactly(just_below).write(&window.low, output)?;
            }
        }
        Counts::exactly(self.count).write(ALL_VALUES, output)
    }
}
