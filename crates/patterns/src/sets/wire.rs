//! The tag after a key on the wire, which says what side the key is from.

use anyhow::{Result, bail};
use protocol::text::excerpt;

use crate::shared::sides::Side;

const LEFT: u8 = b'L';
const RIGHT: u8 = b'R';

/// Appends a whole line.
#[inline]
pub fn push_line(lines: &mut Vec<u8>, key: &[u8], side: Side) {
    let tag = match side {
        Side::Left => LEFT,
        Side::Right => RIGHT,
    };
    lines.extend_from_slice(key);
    lines.extend([b'\t', tag, b'\n']);
}

/// The side that a line's value stands for.
#[inline]
pub fn side_of(value: &[u8]) -> Result<Side> {
    match value {
        [LEFT] => Ok(Side::Left),
        [RIGHT] => Ok(Side::Right),
        _ => bail!("the value {} is not from `mr-sets map`", excerpt(value)),
    }
}
