//! Chooses, at run time, the widest vector instructions that the processor has.

use super::vectors::{Portable, Scan};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

#[derive(Clone, Copy)]
pub enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Instructions {
    /// Those that this processor has, the best first.
    pub fn available() -> impl Iterator<Item = Instructions> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Instructions::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Instructions::Avx2),
            Some(Instructions::Portable),
        ];
        candidates.into_iter().flatten()
    }

    pub fn best() -> Instructions {
        Instructions::available().next().unwrap_or(Instructions::Portable)
    }

    pub fn run<S: Scan>(self, scan: S) -> S::Output {
        match self {
            Instructions::Portable => scan.run(Portable),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(vectors) => vectors.run(scan),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(vectors) => vectors.run(scan),
        }
    }
}
