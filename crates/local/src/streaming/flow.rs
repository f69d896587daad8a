//! Where a mapper, combiner or reducer gets its pairs, and where it puts them.

use anyhow::Result;

use super::pair::Pair;

pub trait Input {
    /// Gives `visit` each pair, after the bytes that it was sorted by. Returns the number of pairs.
    fn each(self, visit: impl FnMut(&[u8], Pair) -> Result<()>) -> Result<u64>;
}

pub trait Output {
    fn pair(&mut self, pair: Pair) -> Result<()>;

    /// Takes a pair whose key and value are both null. It counts as a record, but makes no line.
    fn null_pair(&mut self) -> Result<()> {
        Ok(())
    }
}
