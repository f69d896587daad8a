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
            // Eight are written at a time, wanted or not, which spares a branch for each.
            edges.resize(1 + total + 8, 0);
            let mut count = 1;
            for (after, &mask) in (1..).step_by(64).zip(masks) {
                let (mut rest, end) = (mask, count + mask.count_ones() as usize);
                while count < end {
                    for edge in &mut edges[count..count + 8] {
                        *edge = after + rest.trailing_zeros();
                        rest &= rest.wrapping_sub(1);
                    }
                    count += 8;
                }
                count = end;
            }
            edges.truncate(count);
        },
    );
}

/// Fills `places` with 0, and then the index among the [`edges`] of `all` of each bit of `some`.
pub fn places(all: &[u64], some: &[u64], places: &mut Vec<u32>) {
    with_bit_instructions(
        #[inline(always)]
        || {
            let total: usize = some.iter().map(|mask| mask.count_ones() as usize).sum();
            places.resize(1 + total + 2, 0);
            let (mut count, mut before) = (1, 0);
            for (&all, &some) in all.iter().zip(some) {
                let (mut rest, end) = (some, count + some.count_ones() as usize);
                loop {
                    for place in &mut places[count..count + 2] {
                        *place = before + (all & (rest ^ rest.wrapping_sub(1))).count_ones();
                        rest &= rest.wrapping_sub(1);
                    }
                    count += 2;
                    if count >= end {
                        break;
                    }
                }
                (count, before) = (end, before + all.count_ones());
            }
            places.truncate(count);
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
            text in vec(prop_oneof![Just(0u8), Just(b' '), Just(0xff), any::<u8>()], 0..200),
        ) {
            let (wanted, mut masks) = ([0, b' ', 0xff], vec![7]);
            find_all(&text, wanted, &mut masks);
            let mark = |mask: u64, byte: &u8| mask << 1 | u64::from(wanted.contains(byte));
            let model: Vec<_> = text.chunks(64).map(|block| block.iter().rev().fold(0, mark)).collect();
            prop_assert_eq!(&masks, &model);
            for (block, &mask) in text.as_chunks().0.iter().zip(&model) {
                prop_assert_eq!(portable_mask(block, wanted), mask);
            }

            let (mut spaces, mut all_edges, mut space_places) = (Vec::new(), Vec::new(), Vec::new());
            find_all(&text, [b' '], &mut spaces);
            edges(&masks, &mut all_edges);
            places(&masks, &spaces, &mut space_places);
            let after = |wanted: &[u8]| -> Vec<_> {
                (0..=text.len() as u32).filter(|&at| at == 0 || wanted.contains(&text[at as usize - 1])).collect()
            };
            prop_assert_eq!(&all_edges, &after(&wanted));
            prop_assert_eq!(space_places.iter().map(|&place| all_edges[place as usize]).collect::<Vec<_>>(), after(b" "));
        }
    }
}
