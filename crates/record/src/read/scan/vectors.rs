//! The two steps that scanning is made of, for each kind of processor.

#![allow(unsafe_code)]

/// What [`Vectors::spread`] may write beyond the positions that it is asked for.
pub const SLACK: usize = 16;

pub trait Vectors: Copy {
    /// A bit for each byte, set where it is one of `wanted`.
    fn marks<const N: usize>(self, block: &[u8; 64], wanted: [u8; N]) -> u64;

    /// Writes the places of the first `count` set bits, each plus `base`. It writes `STEP` at a
    /// time, wanted or not, which spares a branch for each.
    #[inline(always)]
    fn spread<const STEP: usize>(self, mut marks: u64, count: usize, base: u32, into: &mut [u32]) {
        let mut done = 0;
        loop {
            for position in &mut into[done..done + STEP] {
                *position = base + marks.trailing_zeros();
                marks &= marks.wrapping_sub(1);
            }
            done += STEP;
            if done >= count {
                return;
            }
        }
    }
}

/// Code to compile once for each kind. `run` must be inlined, to take on the kind's instructions.
pub trait Work {
    type Output;

    fn run(self, vectors: impl Vectors) -> Self::Output;
}

#[derive(Clone, Copy)]
pub enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
}

impl Kind {
    /// Those that this processor has, the best first.
    pub fn available() -> impl Iterator<Item = Kind> {
        #[cfg(target_arch = "x86_64")]
        let special =
            [x86::Avx512::detect().map(Kind::Avx512), x86::Avx2::detect().map(Kind::Avx2)];
        #[cfg(not(target_arch = "x86_64"))]
        let special = [None];
        special.into_iter().flatten().chain([Kind::Portable])
    }

    pub fn best() -> Kind {
        Kind::available().next().unwrap_or(Kind::Portable)
    }

    pub fn run<W: Work>(self, work: W) -> W::Output {
        match self {
            Kind::Portable => work.run(Portable),
            // SAFETY: a value of this type exists only if the processor has the instructions.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(vectors) => unsafe { vectors.run(work) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(vectors) => unsafe { vectors.run(work) },
        }
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Vectors for Portable {
    /// The compiler turns the comparisons into whatever vectors the baseline processor has.
    #[inline(always)]
    fn marks<const N: usize>(self, block: &[u8; 64], wanted: [u8; N]) -> u64 {
        let hits =
            block.map(|byte| u8::from(wanted.iter().fold(false, |hit, &w| hit | (byte == w))));
        // The product gathers the low bit of each of eight bytes in its top byte.
        let gather =
            |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        hits.as_chunks().0.iter().rev().fold(0, |marks, bytes| marks << 8 | gather(bytes))
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{SLACK, Vectors, Work};

    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Avx2> {
            let has_bits = is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            (has_bits && is_x86_feature_detected!("avx2")).then_some(Avx2(()))
        }

        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        pub fn run<W: Work>(self, work: W) -> W::Output {
            work.run(self)
        }
    }

    impl Vectors for Avx2 {
        #[inline(always)]
        fn marks<const N: usize>(self, block: &[u8; 64], wanted: [u8; N]) -> u64 {
            let mut marks = 0;
            for (half, shift) in block.as_chunks::<32>().0.iter().zip([0, 32]) {
                // SAFETY: `self` shows that there is AVX2, and the load reads the 32 bytes of `half`.
                unsafe {
                    let (bytes, mut hits) =
                        (_mm256_loadu_si256(half.as_ptr().cast()), _mm256_setzero_si256());
                    for byte in wanted {
                        hits = _mm256_or_si256(
                            hits,
                            _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8)),
                        );
                    }
                    marks |= u64::from(_mm256_movemask_epi8(hits) as u32) << shift;
                }
            }
            marks
        }
    }

    #[derive(Clone, Copy)]
    pub struct Avx512(());

    impl Avx512 {
        pub fn detect() -> Option<Avx512> {
            let has_all =
                is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
            Avx2::detect().filter(|_| has_all).map(|_| Avx512(()))
        }

        #[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,bmi2,popcnt")]
        pub fn run<W: Work>(self, work: W) -> W::Output {
            work.run(self)
        }
    }

    const PLACES: [u8; 64] = {
        let (mut places, mut at) = ([0; 64], 0);
        while at < places.len() {
            places[at] = at as u8;
            at += 1;
        }
        places
    };

    impl Vectors for Avx512 {
        #[inline(always)]
        fn marks<const N: usize>(self, block: &[u8; 64], wanted: [u8; N]) -> u64 {
            let mut marks = 0;
            for byte in wanted {
                // SAFETY: `self` shows that there is AVX-512, and the load reads the 64 bytes of `block`.
                marks |= unsafe {
                    _mm512_cmpeq_epi8_mask(
                        _mm512_loadu_si512(block.as_ptr().cast()),
                        _mm512_set1_epi8(byte as i8),
                    )
                };
            }
            marks
        }

        #[inline(always)]
        fn spread<const STEP: usize>(self, marks: u64, count: usize, base: u32, into: &mut [u32]) {
            // SAFETY: `self` shows that there is AVX-512. The load reads the 64 bytes of `PLACES`,
            // and each store fills a slice of 16 words.
            unsafe {
                let mut places =
                    _mm512_maskz_compress_epi8(marks, _mm512_loadu_si512(PLACES.as_ptr().cast()));
                let mut done = 0;
                loop {
                    let first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
                    let positions = _mm512_add_epi32(first, _mm512_set1_epi32(base as i32));
                    _mm512_storeu_si512(into[done..done + SLACK].as_mut_ptr().cast(), positions);
                    done += SLACK;
                    if done >= count {
                        return;
                    }
                    places = _mm512_alignr_epi32(places, places, 4);
                }
            }
        }
    }
}
