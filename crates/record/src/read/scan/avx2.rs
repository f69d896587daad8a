//! The steps of a scan in AVX2.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::vectors::{DENSE_STEP, LAST_CONTROL, Portable, STRIPE, Scan, Vectors};

/// For each value of a byte, the indices of its set bits, and then zeros.
static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < table.len() {
        let mut bits = byte;
        let mut found = 0;
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros() as u8;
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Only [`Avx2::detect`] makes one, so a value shows that the processor has these instructions.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Avx2> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("pclmulqdq")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Avx2(()))
    }

    #[inline]
    pub fn run<S: Scan>(self, scan: S) -> S::Output {
        // SAFETY: `self` shows that the processor has the instructions.
        unsafe { self.run_with_instructions(scan) }
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,pclmulqdq,popcnt")]
    fn run_with_instructions<S: Scan>(self, scan: S) -> S::Output {
        scan.run(self)
    }

    /// A stripe takes two vectors of 32 bytes.
    #[inline(always)]
    fn load(self, stripe: &[u8; STRIPE]) -> [__m256i; 2] {
        let (low, high) = stripe.split_at(STRIPE / 2);
        // SAFETY: `self` shows that there is AVX2, and each load reads a slice of 32 bytes.
        unsafe {
            [_mm256_loadu_si256(low.as_ptr().cast()), _mm256_loadu_si256(high.as_ptr().cast())]
        }
    }

    /// Fills the lowest lanes of a vector.
    #[inline(always)]
    fn load_eight(self, bytes: &[u8; 8]) -> __m128i {
        // SAFETY: the load reads the array's 8 bytes.
        unsafe { _mm_loadl_epi64(bytes.as_ptr().cast()) }
    }
}

impl Vectors for Avx2 {
    #[inline(always)]
    fn mask_of<const N: usize>(self, stripe: &[u8; STRIPE], wanted: [u8; N]) -> u64 {
        let mut mask = 0;
        for (half, bytes) in self.load(stripe).into_iter().enumerate() {
            // SAFETY: `self` shows that there is AVX2.
            let bits = unsafe {
                let mut hits = _mm256_setzero_si256();
                for byte in wanted {
                    let is_equal = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8));
                    hits = _mm256_or_si256(hits, is_equal);
                }
                _mm256_movemask_epi8(hits) as u32
            };
            mask |= u64::from(bits) << (32 * half);
        }
        mask
    }

    #[inline(always)]
    fn mask_of_controls(self, stripe: &[u8; STRIPE]) -> u64 {
        let mut mask = 0;
        for (half, bytes) in self.load(stripe).into_iter().enumerate() {
            // SAFETY: `self` shows that there is AVX2.
            let bits = unsafe {
                // AVX2 cannot compare unsigned bytes, but it can take their minimum.
                let capped = _mm256_min_epu8(bytes, _mm256_set1_epi8(LAST_CONTROL as i8));
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(capped, bytes)) as u32
            };
            mask |= u64::from(bits) << (32 * half);
        }
        mask
    }

    /// A carry-less product with a word of ones is the prefix XOR, in one instruction.
    #[inline(always)]
    fn quoted_stretches(self, quotes: u64) -> u64 {
        // SAFETY: `self` shows that there is PCLMULQDQ.
        unsafe {
            let quotes = _mm_cvtsi64_si128(quotes.cast_signed());
            _mm_cvtsi128_si64(_mm_clmulepi64_si128(quotes, _mm_set1_epi8(-1), 0)).cast_unsigned()
        }
    }

    /// Each byte of the mask picks eight indices from a table, which are widened to words and
    /// stored. The next store writes over those that stand for no bit. So there is no branch.
    #[inline(always)]
    fn write_positions<const STEP: usize>(
        self,
        mask: u64,
        count: usize,
        base: u32,
        into: &mut [u32],
    ) {
        if STEP < DENSE_STEP {
            return Portable.write_positions::<STEP>(mask, count, base, into);
        }
        let into = &mut into[..STRIPE];
        let mut written = 0;
        // SAFETY: `self` shows that there is AVX2, and each store fills a slice of 8 words.
        unsafe {
            let mut bases = _mm256_set1_epi32(base as i32);
            for bits in mask.to_le_bytes() {
                let indices = _mm256_cvtepu8_epi32(self.load_eight(&SET_BITS[usize::from(bits)]));
                let positions = _mm256_add_epi32(indices, bases);
                _mm256_storeu_si256(into[written..written + 8].as_mut_ptr().cast(), positions);
                written += bits.count_ones() as usize;
                bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
            }
        }
    }

    /// The same indices are a shuffle that gathers the wanted bytes among eight.
    #[inline(always)]
    fn write_bytes(self, stripe: &[u8; STRIPE], mask: u64, into: &mut [u8]) {
        let into = &mut into[..STRIPE];
        let mut written = 0;
        for (eight, bits) in stripe.as_chunks().0.iter().zip(mask.to_le_bytes()) {
            let indices = self.load_eight(&SET_BITS[usize::from(bits)]);
            // SAFETY: `self` shows that there is AVX2, and the store fills a slice of 8 bytes.
            unsafe {
                let gathered = _mm_shuffle_epi8(self.load_eight(eight), indices);
                _mm_storel_epi64(into[written..written + 8].as_mut_ptr().cast(), gathered);
            }
            written += bits.count_ones() as usize;
        }
    }
}
