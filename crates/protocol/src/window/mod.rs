//! Vector code for a window of 16 bytes, shared by Tabmill's own crates.
//!
//! Most fields and numbers fit in one window. For text so short, a library call costs more than
//! the work, and a loop over the bytes mispredicts its length. These functions have neither.
//!
//! Each is written twice: in `portable.rs`, which is the one to read first, and in `sse2.rs`. Every
//! x86-64 processor has SSE2, so there is nothing to choose at run time.

#![allow(unsafe_code)]

#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable;
#[cfg(target_arch = "x86_64")]
mod sse2;

use std::ops::RangeInclusive;

/// The position of the first byte that is in `wanted`, or 16 if there is none.
#[inline(always)]
pub fn find(window: &[u8; 16], wanted: RangeInclusive<u8>) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::find(window, *wanted.start(), *wanted.end()) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::find(window, wanted)
}

/// A bit for each byte, set if that is a digit. The first byte has the lowest bit.
#[inline(always)]
pub fn mask_of_digits(window: &[u8; 16]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::mask_of_digits(window) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::mask_of_digits(window)
}

/// The position of the first byte that is below the space or one of `wanted`, or 16 if none is.
#[inline(always)]
pub fn find_control_or(window: &[u8; 16], wanted: [u8; 2]) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::find_control_or(window, wanted) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::find_control_or(window, wanted)
}

/// Whether each byte is its `least` value, or more than that by at most its `leeway`.
#[inline(always)]
pub fn is_within(window: &[u8; 16], least: &[u8; 16], leeway: &[u8; 16]) -> bool {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::is_within(window, least, leeway) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::is_within(window, least, leeway)
}

/// Reads the last `len` bytes, from 1 to 16, as digits with at most one `point` among them.
///
/// Returns the value of the digits without the point, and how many of them follow the point. That
/// count is 16 if there is no point. So `12.50` gives `(1250, 2)`, and `7` gives `(7, 16)`.
#[inline(always)]
pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::read_digits(window, len, point) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::read_digits(window, len, point)
}

/// Prints a number of at most 16 digits, with leading zeros.
#[inline(always)]
pub fn write_digits(number: u64) -> [u8; 16] {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::write_digits(number) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::write_digits(number)
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform16;
    use proptest::prelude::*;

    use super::*;

    /// Mostly digits, with some points, some neighbours of the digits, and now and then any byte.
    fn windows() -> impl Strategy<Value = [u8; 16]> {
        uniform16(prop_oneof![30 => b'0'..=b'9', 2 => b','..=b':', 1 => any::<u8>()])
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]
        #[test]
        fn vectors_equal_the_portable_path(
            window in windows(),
            len in 1..=16usize,
            low in b','..b'3',
            number in 0..10u64.pow(16),
        ) {
            prop_assert_eq!(find(&window, low..=b'2'), portable::find(&window, low..=b'2'));
            prop_assert_eq!(mask_of_digits(&window), portable::mask_of_digits(&window));
            prop_assert_eq!(
                find_control_or(&window, [low, b':']),
                portable::find_control_or(&window, [low, b':'])
            );
            prop_assert_eq!(
                read_digits(&window, len, b'.'),
                portable::read_digits(&window, len, b'.')
            );
            prop_assert_eq!(
                is_within(&window, &[low; 16], &[len as u8; 16]),
                portable::is_within(&window, &[low; 16], &[len as u8; 16])
            );
            prop_assert_eq!(write_digits(number), portable::write_digits(number));
        }
    }
}
