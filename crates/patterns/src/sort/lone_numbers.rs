//! The mapper's fast path for lone numbers: rows that are printed as one number and nothing else.
//!
//! Such a row travels as a [`Compact`] word, from which the reducer writes the number's text again.
//! All else about the row is lost, so this path takes a row only if all of these hold:
//!
//! 1. Its format is TSV or CSV. Such a row is printed as its fields with tabs between them, and
//!    without CSV's quotes. A line of JSON or of a log is printed with the text around its fields.
//! 2. It has one field, and none is derived. The reader may leave the end of a line uncut, but that counts as a field.
//! 3. The field is a plain number, which has no byte that is escaped on the way in or out.
//! 4. The word gives back the very same text, as it does for `7.50` but not for `07` or `-0`.
//!
//! The other rows of the same input travel as items, and the reducer sorts both kinds together.

use std::io;

use protocol::Output;
use record::{BATCH, Compact, Field, Key, Kind, Layout, Plain, Rows};

use super::cuts::as_numbers;
use crate::shared::sample_sort::cuts::Cuts;
use crate::shared::sample_sort::packets::{OpenPackets, PacketWriter};
use crate::shared::sample_sort::search::NumberSearch;
use crate::shared::sample_sort::wire::PacketKind;

pub struct LoneNumbers<'a> {
    /// The one column of the key.
    field: Field,
    search: NumberSearch,
    packets: OpenPackets<'a>,
    /// Room to parse the numbers of a batch.
    parsed: [Option<Plain>; BATCH],
    /// The first `picked_count` of these are the lone numbers of the current batch.
    picked: [Compact; BATCH],
    picked_count: usize,
}

impl<'a> LoneNumbers<'a> {
    /// `None` if the table, the key or the cuts rule this path out for all rows.
    pub fn new(
        layout: &Layout,
        key: &Key,
        cuts: &Cuts,
        writer: &'a PacketWriter,
    ) -> io::Result<Option<LoneNumbers<'a>>> {
        let [field] = &key.0[..] else { return Ok(None) };
        // The reducer writes every number with a point, so a decimal comma would be lost.
        if !layout.format.is_delimited()
            || layout.has_derived()
            || field.typed.kind != Kind::Number
            || field.has_decimal_comma()
        {
            return Ok(None);
        }
        let Some(cuts) = as_numbers(cuts, field.typed.descending) else { return Ok(None) };
        Ok(Some(LoneNumbers {
            field: field.clone(),
            search: NumberSearch::new(&cuts),
            packets: OpenPackets::new(writer, PacketKind::Numbers)?,
            parsed: [None; BATCH],
            picked: [Compact(0); BATCH],
            picked_count: 0,
        }))
    }

    /// Keeps the lone numbers of a batch for [`Self::send_picked`], in place of any from before.
    /// It appends the indexes of all other rows to `other_rows`.
    #[inline(never)]
    pub fn pick(&mut self, layout: &Layout, rows: &Rows, other_rows: &mut Vec<usize>) {
        self.picked_count = 0;
        // One check for the batch is far cheaper than one for each row, and few tables mix widths.
        if rows.widest() > 1 {
            other_rows.extend(0..rows.count());
            return;
        }
        let descending = self.field.typed.descending;
        let to_word = |Plain { units, scale, len }| {
            Compact::of_text(units, scale, len.get() as usize, descending)
        };
        let mut count = 0;
        for (index, number) in self.field.plain_numbers(rows, &mut self.parsed).iter().enumerate() {
            let Some(word) = number.and_then(to_word) else {
                other_rows.push(index);
                continue;
            };
            debug_assert!(is_printed_as(word, descending, layout, rows, index));
            // The remainder never wraps. It only lets the compiler drop the bounds check.
            self.picked[count % BATCH] = word;
            count += 1;
        }
        self.picked_count = count;
    }

    /// Adds each picked number to the packet of its slice.
    #[inline(never)]
    pub fn send_picked(&mut self, output: &mut Output) -> io::Result<()> {
        let numbers = &self.picked[..self.picked_count];
        if numbers.is_empty() {
            return Ok(());
        }
        let slices = self.search.slices_of(numbers);
        for (number, &slice) in numbers.iter().zip(&slices) {
            self.packets.add(slice as usize, [&number.0.to_le_bytes()], output)?;
        }
        Ok(())
    }

    pub fn finish(self, output: &mut Output) -> io::Result<()> {
        self.packets.finish(output)
    }
}

/// Whether the reducer prints for `word` what it would print for the row at `index`.
fn is_printed_as(
    word: Compact,
    descending: bool,
    layout: &Layout,
    rows: &Rows,
    index: usize,
) -> bool {
    let mut text = Vec::new();
    word.write(descending, &mut text);
    text == layout.whole(&rows.get(index), &mut Vec::new())
}
