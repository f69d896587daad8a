//! How many slices a sort has, and how much of its input the sample reads. A plan settles both.

use record::FROM_A_PLAN;
use record::probe::Probed;

use super::stripes::STRIPE_BYTES;

/// A slice of this size is sorted within the second-level cache.
const SLICE_BYTES: u64 = 512 << 10;
/// It is also the number where the size of the input is not known.
const MIN_SLICES: u32 = 256;
/// With more slices than this, a mapper's open packets would not fit any cache.
pub const MAX_SLICES: u32 = 8192;
/// A mapper has a quarter of its memory for packets, and smaller ones than 1 KiB would not pay.
const MEMORY_PER_SLICE: usize = 4 << 10;
/// A bucket has at least this many slices, so that a run of equal rows can be spread evenly.
const MIN_SLICES_PER_BUCKET: u32 = 8;

const STRIPES_PER_SLICE: u64 = 4;
/// Stripes that are closer than this would save too little.
const MIN_STRIDE: u64 = 8 * STRIPE_BYTES;

#[derive(clap::Args, Clone, Copy)]
pub struct Sizing {
    /// About how many slices all buckets have together
    #[arg(long, value_name = "N", default_value_t = MIN_SLICES, help_heading = FROM_A_PLAN)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_SLICES.into()))]
    pub slices: u32,
    /// Sample only a few lines in each stretch of so many bytes, where a mapper can seek
    #[arg(long, value_name = "BYTES", help_heading = FROM_A_PLAN)]
    #[arg(value_parser = clap::value_parser!(u64).range(MIN_STRIDE..))]
    pub stride: Option<u64>,
}

impl Sizing {
    /// For so many bytes of rows, and mappers with so much `memory`.
    pub fn of_bytes(bytes: u64, memory: usize) -> Sizing {
        let wanted = (bytes / SLICE_BYTES).min((memory / MEMORY_PER_SLICE) as u64);
        Sizing { slices: wanted.clamp(MIN_SLICES.into(), MAX_SLICES.into()) as u32, stride: None }
    }

    /// The same for an input that is to be sampled.
    pub fn of_input(input: &Probed, memory: usize) -> Sizing {
        let sizing = Sizing::of_bytes(input.bytes, memory);
        let stride = input.bytes / (STRIPES_PER_SLICE * u64::from(sizing.slices));
        // Each stripe must be as good as a split, and the first must hold any header.
        let has_rows_anywhere = input.min_split.is_none_or(|bytes| bytes <= STRIPE_BYTES)
            && !input.description().has_decoder();
        let is_worthwhile = has_rows_anywhere && stride >= MIN_STRIDE && !input.is_coming;
        Sizing { stride: is_worthwhile.then_some(stride), ..sizing }
    }

    /// The flags that differ from their defaults.
    pub fn flags(&self) -> Vec<String> {
        let slices = (self.slices != MIN_SLICES).then(|| format!("--slices={}", self.slices));
        slices.into_iter().chain(self.stride.map(|bytes| format!("--stride={bytes}"))).collect()
    }
}

/// The number of slices that comes near `wanted`, and that gives each bucket equally many.
pub fn slices_for(wanted: u32, buckets: u32) -> usize {
    buckets as usize * (wanted / buckets).max(MIN_SLICES_PER_BUCKET) as usize
}
