//! The steps that every scan is made of, and their portable form.

/// The number of bytes that one mask stands for.
pub const STRIPE: usize = 64;

/// A scan works on a *stretch* of this many stripes at a time, and makes room for them at once.
///
/// If its masks take many steps, it finds those of the whole stretch before it writes a position.
/// The processor can then overlap the steps of several stripes.
pub const STRETCH: usize = 64;

/// How many words [`Vectors::write_positions`] may write beyond those that it is asked for.
pub const SLACK: usize = 16;

/// How many positions are written at a time, where a stripe holds few and where it holds many.
pub const SPARSE_STEP: usize = 2;
pub const DENSE_STEP: usize = 8;

/// The highest of the ASCII control bytes that lie below the space.
pub const LAST_CONTROL: u8 = 0x1F;

/// One processor's way to do each step. To hold a value is proof that its instructions exist.
pub trait Vectors: Copy {
    /// The mask of the bytes that are one of `wanted`.
    fn mask_of<const N: usize>(self, stripe: &[u8; STRIPE], wanted: [u8; N]) -> u64;

    /// The same of the stripe that `text` starts with, in which only the first `len` bytes count.
    #[inline(always)]
    fn mask_of_start<const N: usize>(self, text: &[u8], len: usize, wanted: [u8; N]) -> u64 {
        let mask = match text.first_chunk() {
            Some(stripe) => self.mask_of(stripe, wanted),
            None => self.mask_of(&padded(text), wanted),
        };
        let beyond_len = u64::MAX.unbounded_shl(len as u32);
        mask & !beyond_len
    }

    /// The mask of the bytes up to [`LAST_CONTROL`].
    fn mask_of_controls(self, stripe: &[u8; STRIPE]) -> u64;

    /// The mask of the bytes from each opening quote up to its closing one, which is left out.
    ///
    /// This is a prefix XOR, as in simdjson and simdcsv: each bit becomes the parity of the quotes
    /// up to it. Each step doubles the distance over which that holds.
    #[inline(always)]
    fn quoted_stretches(self, quotes: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(quotes, |parity, distance| parity ^ parity << distance)
    }

    /// Writes the index of each of the first `count` set bits, plus `base`.
    ///
    /// It writes `STEP` words at a time, whether or not there are that many bits, which spares a
    /// branch for each. So `into` needs room for a whole stripe and [`SLACK`] more words, of which
    /// the rest get any value.
    #[inline(always)]
    fn write_positions<const STEP: usize>(
        self,
        mut mask: u64,
        count: usize,
        base: u32,
        into: &mut [u32],
    ) {
        let mut written = 0;
        loop {
            for position in &mut into[written..written + STEP] {
                *position = base + mask.trailing_zeros();
                // This clears the lowest set bit.
                mask &= mask.wrapping_sub(1);
            }
            written += STEP;
            if written >= count {
                return;
            }
        }
    }

    /// Writes the byte of `stripe` at each set bit. `into` needs room for a whole stripe, of which
    /// the rest gets any value.
    #[inline(always)]
    fn write_bytes(self, stripe: &[u8; STRIPE], mut mask: u64, into: &mut [u8]) {
        for eight in into[..STRIPE].as_chunks_mut::<8>().0 {
            for byte in eight {
                // The remainder turns the index of no bit into one that exists.
                *byte = stripe[mask.trailing_zeros() as usize % STRIPE];
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                return;
            }
        }
    }
}

/// A mask whose bits are all equal to the last of this one.
#[inline(always)]
pub fn spread_last(mask: u64) -> u64 {
    (mask.cast_signed() >> 63).cast_unsigned()
}

/// A text as whole stripes, for a scan that carries some state from each to the next.
pub struct Stripes<'a> {
    whole: &'a [[u8; STRIPE]],
    /// The rest of the text, and then padding.
    last: [[u8; STRIPE]; 1],
}

impl<'a> Stripes<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], padding: u8) -> Stripes<'a> {
        let (whole, rest) = text.as_chunks();
        let mut last = [padding; STRIPE];
        last[..rest.len()].copy_from_slice(rest);
        Stripes { whole, last: [last] }
    }

    /// The stripes, up to [`STRETCH`] at a time, after the position at which they start.
    #[inline(always)]
    pub fn stretches(&self) -> impl Iterator<Item = (usize, &[[u8; STRIPE]])> {
        let starts = (0..).step_by(STRETCH * STRIPE);
        starts.zip(self.whole.chunks(STRETCH)).chain([(self.whole.len() * STRIPE, &self.last[..])])
    }
}

/// A scan with its arguments, to be compiled once for each kind of [`Vectors`].
pub trait Scan {
    type Output;

    /// This and all that it calls must be `#[inline(always)]`. Only then is it compiled as a part
    /// of the caller, which has the vector instructions switched on.
    fn run(self, vectors: impl Vectors) -> Self::Output;
}

#[cold]
fn padded(text: &[u8]) -> [u8; STRIPE] {
    let mut stripe = [0; STRIPE];
    stripe[..text.len()].copy_from_slice(text);
    stripe
}

/// Plain loops, which the compiler turns into whatever vectors the baseline processor has.
#[derive(Clone, Copy)]
pub struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn mask_of<const N: usize>(self, stripe: &[u8; STRIPE], wanted: [u8; N]) -> u64 {
        // An early exit, as in `contains`, would keep the compiler from using vectors.
        let is_wanted = |byte| wanted.iter().fold(false, |found, &other| found | (byte == other));
        pack_bits(stripe.map(|byte| u8::from(is_wanted(byte))))
    }

    #[inline(always)]
    fn mask_of_controls(self, stripe: &[u8; STRIPE]) -> u64 {
        pack_bits(stripe.map(|byte| u8::from(byte <= LAST_CONTROL)))
    }
}

/// Packs bytes that are each 0 or 1 into a mask.
///
/// This is SWAR (SIMD within a register): one multiplication moves the low bit of each of a word's
/// eight bytes into the word's top byte.
#[inline(always)]
fn pack_bits(bits: [u8; STRIPE]) -> u64 {
    let mut mask = 0;
    for eight in bits.as_chunks().0.iter().rev() {
        let packed = u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        mask = mask << 8 | packed;
    }
    mask
}
