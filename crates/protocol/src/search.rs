//! Finds a byte that is expected to be near, such as the tab or the line break after a short key.

use memchr::memchr;

use crate::window;

/// How many windows of 16 bytes are searched inline before `memchr` takes over.
const INLINE_WINDOWS: usize = 2;

/// The position of the first `wanted` byte.
///
/// `memchr` is faster on long text, but it chooses its code at run time, and for a byte among the
/// first few that call costs more than this whole search.
#[inline(always)]
pub(crate) fn find_near(wanted: u8, bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes;
    for _ in 0..INLINE_WINDOWS {
        let searched = bytes.len() - rest.len();
        let Some((next_window, later)) = rest.split_first_chunk() else {
            return rest.iter().position(|&byte| byte == wanted).map(|at| searched + at);
        };
        let at = window::find(next_window, wanted..=wanted);
        if at < next_window.len() {
            return Some(searched + at);
        }
        rest = later;
    }
    let searched = bytes.len() - rest.len();
    memchr(wanted, rest).map(|at| searched + at)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_first_match_is_found(bytes in vec(0..40u8, 0..80)) {
            prop_assert_eq!(find_near(9, &bytes), memchr(9, &bytes));
        }
    }
}
