//! The functions on a window, in SSE2.
//!
//! A vector is seen as lanes of 1, 2, 4 or 8 bytes. The first byte of the text is in the lowest
//! lane, so of two neighbouring lanes the lower one holds the more significant digits.

use std::arch::x86_64::*;

/// The 16 bytes from index `n` on are a mask whose last `n` bytes are set.
static TAIL_MASKS: [u8; 48] = {
    let mut bytes = [0; 48];
    let mut at = 16;
    while at < bytes.len() {
        bytes[at] = 0xFF;
        at += 1;
    }
    bytes
};

/// The first 16 of `bytes`.
#[inline(always)]
fn load(bytes: &[u8]) -> __m128i {
    // SAFETY: the slice has 16 readable bytes, and this load needs no alignment.
    unsafe { _mm_loadu_si128(bytes[..16].as_ptr().cast()) }
}

/// A mask whose last `count` bytes are set, where `count` is at most 16.
#[inline(always)]
fn tail_mask(count: usize) -> __m128i {
    // The remainder never wraps. It only lets the compiler drop the bounds check.
    load(&TAIL_MASKS[count % 32..])
}

/// A vector with `byte` in each lane.
#[inline]
#[target_feature(enable = "sse2")]
fn splat(byte: u8) -> __m128i {
    _mm_set1_epi8(byte as i8)
}

/// A bit for each byte, which is set if that byte is at most `limit`.
#[inline]
#[target_feature(enable = "sse2")]
fn at_most(bytes: __m128i, limit: u8) -> u32 {
    // SSE2 cannot compare unsigned bytes, but it can take their minimum.
    let capped = _mm_min_epu8(bytes, splat(limit));
    _mm_movemask_epi8(_mm_cmpeq_epi8(capped, bytes)) as u32
}

#[inline]
#[target_feature(enable = "sse2")]
pub fn find(window: &[u8; 16], low: u8, high: u8) -> usize {
    // Bytes below `low` wrap around to large values, so one comparison tests both bounds.
    let above_low = _mm_sub_epi8(load(window), splat(low));
    let found = at_most(above_low, high - low);
    (found | 1 << 16).trailing_zeros() as usize
}

#[inline]
#[target_feature(enable = "sse2")]
pub fn mask_of_digits(window: &[u8; 16]) -> u32 {
    at_most(_mm_sub_epi8(load(window), splat(b'0')), 9)
}

#[inline]
#[target_feature(enable = "sse2")]
pub fn find_control_or(window: &[u8; 16], [first, second]: [u8; 2]) -> usize {
    let bytes = load(window);
    let is_wanted =
        _mm_or_si128(_mm_cmpeq_epi8(bytes, splat(first)), _mm_cmpeq_epi8(bytes, splat(second)));
    let found = at_most(bytes, b' ' - 1) | _mm_movemask_epi8(is_wanted) as u32;
    (found | 1 << 16).trailing_zeros() as usize
}

#[inline]
#[target_feature(enable = "sse2")]
pub fn is_within(window: &[u8; 16], least: &[u8; 16], leeway: &[u8; 16]) -> bool {
    // The second subtraction stops at 0.
    let excess = _mm_subs_epu8(_mm_sub_epi8(load(window), load(least)), load(leeway));
    at_most(excess, 0) == 0xFFFF
}

#[inline]
#[target_feature(enable = "sse2")]
pub fn read_digits(window: &[u8; 16], len: usize, point: u8) -> Option<(u64, u32)> {
    // Each digit becomes its value, and the bytes before the number become leading zeros.
    let values = _mm_and_si128(_mm_sub_epi8(load(window), splat(b'0')), tail_mask(len));

    let is_point = _mm_cmpeq_epi8(values, splat(point.wrapping_sub(b'0')));
    // The added bit stands for no point, for which the difference wraps around to more than 16.
    let points = _mm_movemask_epi8(is_point) as u32 | 1 << 16;
    let after_point = 15u32.wrapping_sub(points.trailing_zeros()).min(16);

    let digits = close_gap(values, after_point as usize);
    // A second point is still there, and fails this test like any other byte that is no digit.
    if at_most(digits, 9) != 0xFFFF {
        return None;
    }
    Some((join_digits(digits), after_point))
}

/// Removes the byte before the last `kept`, by moving all earlier bytes one place on.
#[inline]
#[target_feature(enable = "sse2")]
fn close_gap(bytes: __m128i, kept: usize) -> __m128i {
    let stays = tail_mask(kept);
    let moved = _mm_slli_si128(bytes, 1);
    _mm_or_si128(_mm_and_si128(stays, bytes), _mm_andnot_si128(stays, moved))
}

/// The number that 16 digit values spell. Each step joins all pairs of neighbouring lanes at once:
///
/// ```text
/// 1 2 3 4 5 6 7 8  ->  12 34 56 78  ->  1234 5678  ->  12345678
/// ```
#[inline]
#[target_feature(enable = "sse2")]
fn join_digits(digits: __m128i) -> u64 {
    // The product's upper byte is ten times a lane's first digit plus its second.
    let twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(1 + (10 << 8))), 8);
    // `madd` multiplies two neighbours by 100 and 1, or by 10,000 and 1, and adds the products.
    let fours = _mm_madd_epi16(twos, _mm_set1_epi32(100 + (1 << 16)));
    let fours = _mm_packs_epi32(fours, fours);
    let eights = _mm_madd_epi16(fours, _mm_set1_epi32(10_000 + (1 << 16)));

    let both = _mm_cvtsi128_si64(eights) as u64;
    let first_eight = u64::from(both as u32);
    let last_eight = both >> 32;
    first_eight * 100_000_000 + last_eight
}

/// The reverse of [`join_digits`]: each step splits all lanes into a quotient and a remainder.
///
/// SSE2 has no division, so a step multiplies by the divisor's reciprocal in fixed point. Each
/// reciprocal is rounded up, and is exact for all values that its lanes can hold.
#[inline]
#[target_feature(enable = "sse2")]
pub fn write_digits(number: u64) -> [u8; 16] {
    let eights = _mm_set_epi64x((number % 100_000_000) as i64, (number / 100_000_000) as i64);

    // 0xD1B7_1759 is 2^45 / 10,000.
    let quotients = _mm_srli_epi64(_mm_mul_epu32(eights, _mm_set1_epi64x(0xD1B7_1759)), 45);
    let remainders = _mm_sub_epi32(eights, _mm_mul_epu32(quotients, _mm_set1_epi64x(10_000)));
    let fours = _mm_or_si128(quotients, _mm_slli_epi64(remainders, 32));

    // 5243 is 2^19 / 100, and `mulhi` drops the first 16 of those 19 bits.
    let quotients = _mm_srli_epi16(_mm_mulhi_epu16(fours, _mm_set1_epi16(5243)), 3);
    let remainders = _mm_sub_epi16(fours, _mm_mullo_epi16(quotients, _mm_set1_epi16(100)));
    let twos = _mm_or_si128(quotients, _mm_slli_epi32(remainders, 16));

    // 6554 is 2^16 / 10.
    let quotients = _mm_mulhi_epu16(twos, _mm_set1_epi16(6554));
    let remainders = _mm_sub_epi16(twos, _mm_mullo_epi16(quotients, _mm_set1_epi16(10)));
    let digits = _mm_or_si128(quotients, _mm_slli_epi16(remainders, 8));

    let text = _mm_or_si128(digits, splat(b'0'));
    // SAFETY: any 16 bytes are a valid array of them.
    unsafe { std::mem::transmute(text) }
}
