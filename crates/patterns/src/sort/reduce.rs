//! The reduce side of a sample sort.
//!
//! The shuffle brings the packets of each slice together, with the slices in order. So the reducer
//! collects one slice at a time, and sorts and writes it when the next begins. Single items arrive
//! in order already, and only lose their keys.

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Input, Output};
use shuffle::Store;

use super::item::row_of;
use super::slice::SliceSorter;
use super::wire::{Content, FOREIGN, Line};
use crate::shared::memory;

pub fn reduce(input: &mut Input, output: &mut Output) -> Result<()> {
    let memory = memory::for_data()?;
    if !input.advance()? {
        return Ok(());
    }
    let form = or_foreign(Line::parse(input.line()), input)?.form;
    // A slice spills only when the memory is used up, so the store gets none to keep runs in.
    let store = Store::new(std::env::temp_dir(), 0);
    let mut slice = SliceSorter::new(form, &store, memory);
    let mut position = Vec::new();
    loop {
        let line = or_foreign(Line::parse(input.line()).filter(|line| line.form == form), input)?;
        if line.position != position {
            ensure!(
                line.position > &position[..],
                "{}: the input is not sorted; put `LC_ALL=C sort` before this command",
                locate(input)
            );
            slice.write_sorted(output)?;
            line.position.clone_into(&mut position);
        }
        match line.content {
            Content::Item(item) => output.line(or_foreign(row_of(item, form.columns()), input)?)?,
            Content::Packet { kind, bytes } => {
                slice.add_packet(kind, bytes).with_context(|| locate(input))?;
            }
        }
        if !input.advance()? {
            return slice.write_sorted(output);
        }
    }
}

/// What was read from the current line, or else the error that the line is not the mapper's.
#[inline(always)]
fn or_foreign<T>(read: Option<T>, input: &Input) -> Result<T> {
    read.context(FOREIGN).with_context(|| locate(input))
}

#[cold]
fn locate(input: &Input) -> String {
    format!("line {}, {}", input.line_number(), excerpt(input.line()))
}
