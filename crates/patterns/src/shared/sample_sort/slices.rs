//! Reads a reducer's input slice by slice.
//!
//! The shuffle brings the packets of each slice together, with the slices in order. So a reducer
//! collects one slice at a time, and sorts and writes it when the next begins. Single items arrive
//! in order already.

use anyhow::{Context, Result, ensure};
use protocol::text::excerpt;
use protocol::{Input, Output};

use super::wire::{Content, FOREIGN, Form, Line, PacketKind};

/// What a reducer does with the slices.
pub trait SliceReducer {
    fn add_packet(&mut self, kind: PacketKind, packet: &[u8]) -> Result<()>;

    /// Writes the rows of all packets since the last call, in order, and forgets them.
    fn end_slice(&mut self, output: &mut Output) -> Result<()>;

    fn write_single(&mut self, item: &[u8], output: &mut Output) -> Result<()>;
}

/// Feeds all input to the reducer that `new` makes for its form. An empty input needs none.
pub fn read<R: SliceReducer>(
    input: &mut Input,
    output: &mut Output,
    new: impl FnOnce(Form) -> R,
) -> Result<Option<R>> {
    if !input.advance()? {
        return Ok(None);
    }
    let form = or_foreign(Line::parse(input.line()), input)?.form;
    let mut reducer = new(form);

    let mut position = Vec::new();
    loop {
        let line = or_foreign(Line::parse(input.line()).filter(|line| line.form == form), input)?;
        if line.position != position {
            ensure!(
                line.position > &position[..],
                "{}: the input is not sorted; put `LC_ALL=C sort` before this command",
                locate(input)
            );
            reducer.end_slice(output)?;
            line.position.clone_into(&mut position);
        }

        let taken = match line.content {
            Content::Item(item) => reducer.write_single(item, output),
            Content::Packet { kind, bytes } => reducer.add_packet(kind, bytes),
        };
        taken.with_context(|| locate(input))?;

        if !input.advance()? {
            reducer.end_slice(output)?;
            return Ok(Some(reducer));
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
