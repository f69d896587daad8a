//! The lines that pass from a mapper to its reducer.
//!
//! ```text
//! label<TAB><form><kind of packet><serial in hex><packet>
//! label<TAB><form>=item
//! ```
//!
//! Sorting these lines as bytes brings the packets of each slice together, with the slices in
//! order. The serials keep those packets in the order of the input, so that rows which were sorted
//! there still are. No packet holds a line break, so the lines can pass through Hadoop or `sort`.

use anyhow::{Result, ensure};
use protocol::split_key;
use record::Column;

use super::label::label;

/// Follows the form on a line that holds a single item.
const SINGLE_ITEM: u8 = b'=';
/// A serial has this many digits, so that serials sort as text.
pub const SERIAL_DIGITS: usize = 14;

/// The error for a line that the reducer cannot read.
pub const FOREIGN: &str = "it was not written by the role `map` with the same flags";

/// What the reducer must know of the key: how many columns it has, and whether the first descends.
///
/// It is one byte of every line, so the reducer needs no flags and cannot be given the wrong ones.
#[derive(Clone, Copy, PartialEq)]
pub struct Form(u8);

impl Form {
    /// For a reducer that needs to be told nothing.
    pub const PLAIN: Form = Form(Form::FIRST);

    /// Forms count up from this byte, which is above the tab and the line breaks.
    const FIRST: u8 = b'0';
    const MAX_COLUMNS: usize = 100;

    pub fn of(columns: &[Column]) -> Result<Form> {
        ensure!(
            columns.len() <= Form::MAX_COLUMNS,
            "--by takes at most {} columns",
            Form::MAX_COLUMNS
        );
        let is_descending = columns.first().is_some_and(|first| first.descending);
        Ok(Form(Form::FIRST + 2 * columns.len() as u8 + u8::from(is_descending)))
    }

    #[inline]
    pub fn columns(self) -> usize {
        usize::from(self.0.wrapping_sub(Form::FIRST) / 2)
    }

    #[inline]
    pub fn is_descending(self) -> bool {
        self.0.wrapping_sub(Form::FIRST) % 2 == 1
    }
}

/// What comes before the item on a line that holds a single one.
pub fn single_item_start(form: Form) -> Vec<u8> {
    let mut start = line_start(label(0, 1), form);
    start.push(SINGLE_ITEM);
    start
}

/// The bytes with which every line with this label starts.
pub fn line_start(mut label: Vec<u8>, form: Form) -> Vec<u8> {
    label.extend([b'\t', form.0]);
    label
}

/// What a packet holds. The value is the byte that says so on the wire.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum PacketKind {
    /// Items, each after its [length](short_length).
    Items = b'i',
    /// Lone numbers, each as the eight little-endian bytes of a `Compact`. They are [escaped].
    ///
    /// [escaped]: crate::shared::binary
    Numbers = b'n',
}

impl PacketKind {
    fn from_byte(byte: u8) -> Option<PacketKind> {
        let kinds = [PacketKind::Items, PacketKind::Numbers];
        kinds.into_iter().find(|&kind| kind as u8 == byte)
    }
}

/// A line as the reducer sees it.
pub struct Line<'a> {
    pub form: Form,
    /// The bytes by which lines must ascend: the label of a slice, or else the single item.
    pub position: &'a [u8],
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Item(&'a [u8]),
    Packet { kind: PacketKind, bytes: &'a [u8] },
}

impl<'a> Line<'a> {
    #[inline(always)]
    pub fn parse(line: &'a [u8]) -> Option<Line<'a>> {
        let (label, value) = split_key(line);
        let (&form, rest) = value.split_first()?;
        let form = Form(form);
        if let [SINGLE_ITEM, item @ ..] = rest {
            return Some(Line { form, position: rest, content: Content::Item(item) });
        }
        let (&kind, rest) = rest.split_first()?;
        let bytes = rest.get(SERIAL_DIGITS..)?;
        let content = Content::Packet { kind: PacketKind::from_byte(kind)?, bytes };
        Some(Line { form, position: label, content })
    }
}

/// The first byte of a long item's length, which takes so many more.
const LONG: u8 = 0xFF;
const LONG_LENGTH_BYTES: usize = 5;

/// The length of a short item, as one byte. Its top bit is set, so it is no line break. Items hold
/// no line break either, so a packet of them needs no escapes.
#[inline(always)]
pub fn short_length(len: usize) -> Option<[u8; 1]> {
    (len < usize::from(LONG & 0x7F)).then_some([0x80 | len as u8])
}

/// The length of any item: a mark, and then groups of seven bits, lowest first.
#[inline(always)]
pub fn long_length(len: usize) -> [u8; 1 + LONG_LENGTH_BYTES] {
    std::array::from_fn(|at| {
        at.checked_sub(1).map_or(LONG, |group| 0x80 | (len >> (7 * group)) as u8)
    })
}

/// Gives `visit` each item of a packet of them.
#[inline(always)]
pub fn each_item(
    mut packet: &[u8],
    mut visit: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> Result<()> {
    while let Some(item) = take_item(&mut packet) {
        visit(item)?;
    }
    ensure!(packet.is_empty(), FOREIGN);
    Ok(())
}

/// Takes the first item off a packet. If no whole item is left, the packet stays as it is.
#[inline(always)]
fn take_item<'a>(packet: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (len, after_length) = match packet.split_first()? {
        (&LONG, rest) => {
            let (groups, rest) = rest.split_first_chunk::<LONG_LENGTH_BYTES>()?;
            (groups.iter().rfold(0, |len, group| len << 7 | usize::from(group & 0x7F)), rest)
        }
        (short, rest) => (usize::from(short & 0x7F), rest),
    };
    let (item, rest) = after_length.split_at_checked(len)?;
    *packet = rest;
    Some(item)
}
