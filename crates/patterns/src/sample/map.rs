//! The mapper, which counts the copies of each row that may be drawn.
//!
//! The key of such a row is its group, a separator, and then the row as a column of text.

use anyhow::Result;
use protocol::{Input, Output};
use record::{Key, Keys, Reader, key};

use super::flags::Flags;
use super::survey::Survey;
use super::tickets::Lot;
use crate::shared::bins::Counter;
use crate::shared::memory;

pub fn map(flags: &Flags, input: &mut Input, output: &mut Output) -> Result<()> {
    let mut reader = Reader::new(input, &flags.reading, flags.per())?;
    let per = Key::bind(&mut reader, flags.per())?;
    let memory = memory::for_data()?;
    let survey = Survey::read(flags.survey.as_deref(), flags, memory / 4)?;
    let mut counter = Counter::new(memory / 2);

    let mut key_buffer = Keys::default();
    let mut candidates = Keys::default();
    let mut scratch = Vec::new();
    reader.each_batch(|layout, rows| {
        let groups = key_buffer.of(&per, rows)?;
        for ((row, group), bar) in rows.iter().zip(groups.iter()).zip(survey.bars_of(groups)) {
            let printed = layout.whole(&row, &mut scratch);
            let lot = Lot::of(printed, flags.seed);
            if lot.may_reach(survey.most_copies(lot), bar) {
                let key = candidates.begin();
                key.extend_from_slice(group);
                key.push(key::SEPARATOR);
                key::push_text(key, printed);
                candidates.keep();
            }
        }
        Ok(counter.add(candidates.take(), output)?)
    })?;
    Ok(counter.finish(output)?)
}
