//! Finds delimiters with vector instructions, in the manner of simdjson's first stage (Langdale and
//! Lemire, "Parsing Gigabytes of JSON per Second").
//!
//! Text is taken in stripes of 64 bytes. A vector comparison turns a stripe into a mask with a bit
//! for each byte, and the set bits of the mask then become positions:
//!
//! ```text
//! stripe     a b , c , , d e \n ...
//! mask       0 0 1 0 1 1 0 0 1  ...    the first byte has the lowest bit
//! edges  0       3   5 6     9  ...    0, and then the position after each set bit
//! ```
//!
//! So the work has no branch for each byte, and few that depend on the length of a field. Each scan
//! is written once, and compiled for AVX-512, for AVX2 and for any processor. The files of those
//! two sets of instructions hold the crate's only unsafe code.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod csv;
mod cut;
mod edges;
pub(crate) mod instructions;
mod json;
mod masks;
mod room;
#[cfg(test)]
mod tests;
pub(crate) mod vectors;

pub(crate) use csv::{CsvFindings, cut_csv};
pub use cut::cut_lines;
pub use edges::edges;
pub(crate) use json::Tokens;
pub use masks::find_all;
pub(crate) use room::room_for;
