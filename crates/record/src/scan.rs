//! Finds delimiters 64 bytes at a time, with the widest vectors that the processor has.

#![allow(unsafe_code)]

/// Fills `masks` with a bit for each byte of `text`, set where the byte is one of `wanted`.
/// Bit `i % 64` of mask `i / 64` stands for byte `i`, and bits beyond the text are clear.
pub fn find_all<const N: usize>(text: &[u8], wanted: [u8; N], masks: &mut Vec<u64>) {
    let (blocks, rest) = text.as_chunks::<64>();
    masks.clear();
    scan_blocks(blocks, wanted, masks);
    if !rest.is_empty() {
        let mut padded = [0; 64];
        padded[..rest.len()].copy_from_slice(rest);
        masks.push(portable_mask(&padded, wanted) & !(u64::MAX << rest.len()));
    }
}

/// Fills `edges` with 0, and then the position after each set bit of `masks`.
pub fn edges(masks: &[u64], edges: &mut Vec<u32>) {
    with_bit_instructions(
        #[inline(always)]
        || {
            let total: usize = masks.iter().map(|mask| mask.count_ones() as usize).sum();
            edges.resize(1 + total + 8, 0);
            let count = if total > 2 * masks.len() {
                flatten::<8>(masks, edges)
            } else {
                flatten::<2>(masks, edges)
            };
            edges.truncate(count);
        },
    );
}

/// Writes `N` at a time, wanted or not, which spares a branch for each. Returns how many are good.
#[inline(always)]
fn flatten<const N: usize>(masks: &[u64], edges: &mut [u32]) -> usize {
    let mut count = 1;
    for (index, &mask) in masks.iter().enumerate() {
        let (mut rest, end) = (mask, count + mask.count_ones() as usize);
        loop {
            for edge in &mut edges[count..count + N] {
                *edge = 64 * index as u32 + 1 + rest.trailing_zeros();
                rest &= rest.wrapping_sub(1);
            }
            count += N;
            if count >= end {
                break;
            }
        }
        count = end;
    }
    count
}

/// Fills `edges` with those of the `lines`, and between them with the position after each of a
/// line's first `limit` set bits of `masks`. `starts` gets the index of each line's edge.
pub fn cut_lines(
    lines: &[u32],
    masks: &mut Vec<u64>,
    limit: usize,
    edges: &mut Vec<u32>,
    starts: &mut Vec<u32>,
) {
    masks.push(0);
    with_bit_instructions(
        #[inline(always)]
        || {
            let bits = || masks.iter().map(|mask| mask.count_ones() as usize).sum();
            edges.resize(lines.len() + if limit < 16 { limit * lines.len() } else { bits() }, 0);
            starts.resize(lines.len(), 0);
            let (edges_slice, mut count) = (&mut edges[..], 1);
            for (line, start) in lines.windows(2).zip(&mut starts[1..]) {
                let (mut at, mut left) = (line[0], limit);
                loop {
                    let pair = &masks[at as usize / 64..][..2];
                    let window =
                        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (at % 64)) as u64;
                    let mut rest = window & u64::MAX >> 64u32.saturating_sub(line[1] - at);
                    let found = left.min(rest.count_ones() as usize);
                    for edge in &mut edges_slice[count..count + found] {
                        *edge = at + 1 + rest.trailing_zeros();
                        rest &= rest.wrapping_sub(1);
                    }
                    (count, left, at) = (count + found, left - found, at + 64);
                    if left == 0 || at >= line[1] {
                        break;
                    }
                }
                (edges_slice[count], *start) = (line[1], count as u32);
                count += 1;
            }
            edges.truncate(count);
        },
    );
}

/// Runs `work` compiled for the instructions that count and clear bits, if the processor has them.
#[inline(always)]
fn with_bit_instructions(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "bmi1,popcnt")]
        fn run(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has just been found to have both.
        return unsafe { run(work) };
    }
    work();
}

fn scan_blocks<const N: usize>(blocks: &[[u8; 64]], wanted: [u8; N], masks: &mut Vec<u64>) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { avx2::scan_blocks(blocks, wanted, masks) };
    }
    masks.extend(blocks.iter().map(|block| portable_mask(block, wanted)));
}

/// The compiler turns the comparisons into whatever vectors the baseline processor has.
fn portable_mask<const N: usize>(block: &[u8; 64], wanted: [u8; N]) -> u64 {
    let hits = block.map(|byte| u8::from(wanted.iter().fold(false, |hit, &w| hit | (byte == w))));
    // The product gathers the low bit of each of eight bytes in its top byte.
    let gather =
        |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    hits.as_chunks().0.iter().rev().fold(0, |mask, bytes| mask << 8 | gather(bytes))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub fn scan_blocks<const N: usize>(blocks: &[[u8; 64]], wanted: [u8; N], masks: &mut Vec<u64>) {
        let start = masks.len();
        masks.resize(start + blocks.len(), 0);
        for (block, mask) in blocks.iter().zip(&mut masks[start..]) {
            for (half, shift) in block.as_chunks::<32>().0.iter().zip([0, 32]) {
                // SAFETY: `half` is 32 readable bytes, and this load needs no alignment.
                let bytes = unsafe { _mm256_loadu_si256(half.as_ptr().cast()) };
                let mut hits = _mm256_setzero_si256();
                for byte in wanted {
                    hits = _mm256_or_si256(
                        hits,
                        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8)),
                    );
                }
                *mask |= u64::from(_mm256_movemask_epi8(hits) as u32) << shift;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_path_marks_the_same_bytes(
            text in vec(prop_oneof![9 => Just(0u8), 1 => Just(b' '), 9 => Just(0xff), 20 => any::<u8>()], 0..300),
            limit in 1..40usize,
        ) {
            let (wanted, mut masks) = ([0, b' ', 0xff], vec![7]);
            find_all(&text, wanted, &mut masks);
            let mark = |mask: u64, byte: &u8| mask << 1 | u64::from(wanted.contains(byte));
            let model: Vec<_> = text.chunks(64).map(|block| block.iter().rev().fold(0, mark)).collect();
            prop_assert_eq!(&masks, &model);
            for (block, &mask) in text.as_chunks().0.iter().zip(&model) {
                prop_assert_eq!(portable_mask(block, wanted), mask);
            }

            let (mut spaces, mut lines, mut found, mut starts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
            find_all(&text, [b' '], &mut spaces);
            edges(&spaces, &mut lines);
            find_all(&text, [0], &mut masks);
            cut_lines(&lines, &mut masks, limit, &mut found, &mut starts);
            let (mut model, mut left) = (vec![0], limit);
            for (after, &byte) in (1..).zip(&text[..lines[lines.len() - 1] as usize]) {
                model.extend((byte == b' ' || byte == 0 && left > 0).then_some(after));
                left = if byte == b' ' { limit } else { left.saturating_sub(usize::from(byte == 0)) };
            }
            prop_assert_eq!(starts.iter().map(|&start| found[start as usize]).collect::<Vec<_>>(), lines);
            prop_assert_eq!(found, model);
        }
    }
}
