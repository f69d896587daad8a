//! The steps of a scan in AVX-512, where a stripe is one vector.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::vectors::{LAST_CONTROL, SLACK, STRIPE, Scan, Vectors};

/// Only [`Avx512::detect`] makes one, so a value shows that the processor has these instructions.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Avx512> {
        let has_all = Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi2");
        has_all.then_some(Avx512(()))
    }

    #[inline]
    pub fn run<S: Scan>(self, scan: S) -> S::Output {
        // SAFETY: `self` shows that the processor has the instructions.
        unsafe { self.run_with_instructions(scan) }
    }

    #[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,bmi2,popcnt")]
    fn run_with_instructions<S: Scan>(self, scan: S) -> S::Output {
        scan.run(self)
    }

    #[inline(always)]
    fn load(self, stripe: &[u8; STRIPE]) -> __m512i {
        // SAFETY: `self` shows that there is AVX-512, and the load reads the stripe's 64 bytes.
        unsafe { _mm512_loadu_si512(stripe.as_ptr().cast()) }
    }
}

/// The numbers from 0 to 63.
const INDICES: [u8; STRIPE] = {
    let mut indices = [0; STRIPE];
    let mut at = 0;
    while at < STRIPE {
        indices[at] = at as u8;
        at += 1;
    }
    indices
};

impl Vectors for Avx512 {
    #[inline(always)]
    fn mask_of<const N: usize>(self, stripe: &[u8; STRIPE], wanted: [u8; N]) -> u64 {
        let bytes = self.load(stripe);
        let mut mask = 0;
        for byte in wanted {
            // SAFETY: `self` shows that there is AVX-512.
            mask |= unsafe { _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte as i8)) };
        }
        mask
    }

    #[inline(always)]
    fn mask_of_controls(self, stripe: &[u8; STRIPE]) -> u64 {
        // SAFETY: `self` shows that there is AVX-512.
        unsafe { _mm512_cmple_epu8_mask(self.load(stripe), _mm512_set1_epi8(LAST_CONTROL as i8)) }
    }

    /// One instruction, `vpcompressb`, gathers the indices of all set bits at the start of a
    /// vector. They are then widened to words and stored, 16 at a time.
    #[inline(always)]
    fn write_positions<const STEP: usize>(
        self,
        mask: u64,
        count: usize,
        base: u32,
        into: &mut [u32],
    ) {
        // SAFETY: `self` shows that there is AVX-512, and each store fills a slice of 16 words.
        unsafe {
            let mut indices = _mm512_maskz_compress_epi8(mask, self.load(&INDICES));
            let mut written = 0;
            loop {
                let first_16 = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(indices));
                let positions = _mm512_add_epi32(first_16, _mm512_set1_epi32(base as i32));
                _mm512_storeu_si512(into[written..written + SLACK].as_mut_ptr().cast(), positions);
                written += SLACK;
                if written >= count {
                    return;
                }
                // A rotation by four words brings the next 16 indices to the start.
                indices = _mm512_alignr_epi32(indices, indices, 4);
            }
        }
    }

    #[inline(always)]
    fn write_bytes(self, stripe: &[u8; STRIPE], mask: u64, into: &mut [u8]) {
        // SAFETY: `self` shows that there is AVX-512, and the store fills a slice of 64 bytes.
        unsafe {
            let gathered = _mm512_maskz_compress_epi8(mask, self.load(stripe));
            _mm512_storeu_si512(into[..STRIPE].as_mut_ptr().cast(), gathered);
        }
    }
}
