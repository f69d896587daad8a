//! Looks at 16 bytes at once, for text too short to repay a call. Shared by Tabmill's own crates.
//!
//! Every x86-64 processor has these vectors, so there is nothing to choose at run time.

#![allow(unsafe_code)]

use std::ops::RangeInclusive;

/// How many bytes come before the first one in `wanted`. It is 16 if there is none.
#[inline(always)]
pub fn find(window: &[u8; 16], wanted: RangeInclusive<u8>) -> usize {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::find(window, *wanted.start(), *wanted.end()) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::find(window, wanted)
}

/// Reads the last `len` bytes, from 1 to 16, as digits with at most one point among them. Returns
/// their value without it, and how many follow it, which is 16 if there is none.
#[inline(always)]
pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::read_digits(window, len, point) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::read_digits(window, len, point)
}

/// A number of at most 16 digits, with leading zeros.
#[inline(always)]
pub fn write_digits(number: u64) -> [u8; 16] {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    return unsafe { sse2::write_digits(number) };
    #[cfg(not(target_arch = "x86_64"))]
    portable::write_digits(number)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
mod portable {
    pub fn find(window: &[u8; 16], wanted: std::ops::RangeInclusive<u8>) -> usize {
        window.iter().take_while(|byte| !wanted.contains(byte)).count()
    }

    pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
        let step = |(value, places): (u64, Option<u32>), &byte: &u8| match byte {
            b'0'..=b'9' => {
                Some((10 * value + u64::from(byte - b'0'), places.map(|count| count + 1)))
            }
            _ => (byte == point && places.is_none()).then_some((value, Some(0))),
        };
        window[16 - len..]
            .iter()
            .try_fold((0, None), step)
            .map(|(value, places)| (value, places.unwrap_or(16)))
    }

    pub fn write_digits(mut number: u64) -> [u8; 16] {
        let mut digits = [0; 16];
        for digit in digits.iter_mut().rev() {
            (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
        }
        digits
    }
}

#[cfg(target_arch = "x86_64")]
mod sse2 {
    use std::arch::x86_64::*;

    /// The 16 bytes from index `n` on have their last `n` set.
    static LAST: [u8; 48] = {
        let (mut bytes, mut at) = ([0; 48], 16);
        while at < bytes.len() {
            bytes[at] = 0xFF;
            at += 1;
        }
        bytes
    };

    #[inline(always)]
    fn load(bytes: &[u8]) -> __m128i {
        // SAFETY: the slice has 16 readable bytes, and this load needs no alignment.
        unsafe { _mm_loadu_si128(bytes[..16].as_ptr().cast()) }
    }

    /// A bit for each byte.
    #[inline]
    #[target_feature(enable = "sse2")]
    fn at_most(bytes: __m128i, limit: u8) -> u32 {
        _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(limit as i8)), bytes))
            as u32
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    pub fn find(window: &[u8; 16], low: u8, high: u8) -> usize {
        let found = at_most(_mm_sub_epi8(load(window), _mm_set1_epi8(low as i8)), high - low);
        (found | 1 << 16).trailing_zeros() as usize
    }

    #[inline]
    #[target_feature(enable = "sse2")]
    pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
        let digits = _mm_and_si128(
            _mm_sub_epi8(load(window), _mm_set1_epi8(b'0' as i8)),
            load(&LAST[len % 32..]),
        );
        let points = _mm_cmpeq_epi8(digits, _mm_set1_epi8(point.wrapping_sub(b'0') as i8));
        // The digits before the last point move up into its place.
        let after = 16 - ((_mm_movemask_epi8(points) as u32) << 1 | 1).ilog2();
        let staying = load(&LAST[after as usize % 32..]);
        let digits = _mm_or_si128(
            _mm_and_si128(staying, digits),
            _mm_andnot_si128(staying, _mm_slli_si128(digits, 1)),
        );
        if at_most(digits, 9) != 0xFFFF {
            return None;
        }
        let pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(1 + (10 << 8))), 8);
        let fours = _mm_madd_epi16(pairs, _mm_set1_epi32(100 + (1 << 16)));
        let eights =
            _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(10_000 + (1 << 16)));
        let both = _mm_cvtsi128_si64(eights) as u64;
        Some((u64::from(both as u32) * 100_000_000 + (both >> 32), after))
    }

    /// Each step halves all groups of digits at once, dividing by way of a product.
    #[inline]
    #[target_feature(enable = "sse2")]
    pub fn write_digits(number: u64) -> [u8; 16] {
        let eights = _mm_set_epi64x((number % 100_000_000) as i64, (number / 100_000_000) as i64);
        let high = _mm_srli_epi64(_mm_mul_epu32(eights, _mm_set1_epi64x(0xD1B7_1759)), 45);
        let low = _mm_sub_epi32(eights, _mm_mul_epu32(high, _mm_set1_epi64x(10_000)));
        let fours = _mm_or_si128(high, _mm_slli_epi64(low, 32));
        let high = _mm_srli_epi16(_mm_mulhi_epu16(fours, _mm_set1_epi16(5243)), 3);
        let low = _mm_sub_epi16(fours, _mm_mullo_epi16(high, _mm_set1_epi16(100)));
        let pairs = _mm_or_si128(high, _mm_slli_epi32(low, 16));
        let high = _mm_mulhi_epu16(pairs, _mm_set1_epi16(6554));
        let low = _mm_sub_epi16(pairs, _mm_mullo_epi16(high, _mm_set1_epi16(10)));
        let digits =
            _mm_or_si128(_mm_or_si128(high, _mm_slli_epi16(low, 8)), _mm_set1_epi8(b'0' as i8));
        // SAFETY: any 16 bytes are a valid array of them.
        unsafe { std::mem::transmute(digits) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4000))]
        #[test]
        fn vectors_equal_the_portable_path(
            window in prop::array::uniform16(prop_oneof![30 => b'0'..=b'9', 2 => b','..=b':', 1 => any::<u8>()]),
            len in 1..=16usize,
            low in b','..b'3',
            number in 0..10u64.pow(16),
        ) {
            prop_assert_eq!(find(&window, low..=b'2'), portable::find(&window, low..=b'2'));
            prop_assert_eq!(read_digits(&window, len, b'.'), portable::read_digits(&window, len, b'.'));
            prop_assert_eq!(write_digits(number), portable::write_digits(number));
        }
    }
}
