//! The reduce-side join. Line order brings a key's right rows before its left ones:
//!
//! ```text
//! <TAB><tag><type>width    unless the flags give a side's number of fields; this sorts first
//! key<TAB>1row       a right row
//! key<TAB>2row       a left row
//! key<TAB>3row       a right row with a missing key, and 4 for a left one; the key only spreads them
//! ```

pub mod map;
pub mod reduce;
mod spool;

use super::Side;

const RIGHT: u8 = b'1';
const LEFT: u8 = b'2';
const LONE_RIGHT: u8 = b'3';
const LONE_LEFT: u8 = b'4';

/// Of a row that may match, and of one that cannot.
fn tags(side: Side) -> (u8, u8) {
    if side == Side::Left { (LEFT, LONE_LEFT) } else { (RIGHT, LONE_RIGHT) }
}
