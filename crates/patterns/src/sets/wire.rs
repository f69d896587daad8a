//! The tag after a key on the wire, which says what side the key is from.

use std::io;

use anyhow::{Result, bail};
use protocol::Output;
use protocol::text::excerpt;

use crate::shared::sides::Side;

const LEFT: u8 = b'L';
const RIGHT: u8 = b'R';

#[inline]
pub fn write_line(key: &[u8], side: Side, output: &mut Output) -> io::Result<()> {
    let tag = match side {
        Side::Left => LEFT,
        Side::Right => RIGHT,
    };
    output.pair(key, &[tag])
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
