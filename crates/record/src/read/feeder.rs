//! Takes the blocks of a file to a pattern: through the parser, the sieve and the steps.
//!
//! All of those work on many rows at once, and an error from many rows does not say which of them
//! is bad. Whatever has failed then gets the same rows again, one by one.

use anyhow::{Error, Result};

use super::bad_row::BadRow;
use super::batch::Batch;
use super::decoded::Decoded;
use super::layout::{BadBlock, Layout};
use super::progress::Progress;
use super::rows::{BATCH, Rows};
use super::sieve::Sieve;
use super::step::Step;

/// A pattern's loop over some rows. It is `dyn` so that all else here is compiled only once, at the
/// price of one indirect call for each [`BATCH`] rows.
pub type Visit<'v> = &'v mut dyn FnMut(&Layout, &Rows, &mut Progress) -> Result<()>;

/// Keeps what is used again from one block to the next.
pub struct Feeder<'v> {
    batch: Batch,
    sieve: Sieve,
    steps: Vec<Box<dyn Step>>,
    visit: Visit<'v>,
}

impl<'v> Feeder<'v> {
    pub fn new(layout: &Layout, steps: Vec<Box<dyn Step>>, visit: Visit<'v>) -> Feeder<'v> {
        Feeder { batch: Batch::default(), sieve: Sieve::new(layout), steps, visit }
    }

    pub fn feed_block(
        &mut self,
        block: &[u8],
        layout: &mut Layout,
        progress: &mut Progress,
    ) -> Result<()> {
        let Feeder { batch, sieve, steps, visit } = self;
        fill_batch(block, batch, layout, progress)?;
        batch.malformed.sort_unstable_by_key(|line| line.position);
        sieve.begin_block(batch.has_empty_lines);

        let rows = batch.all(block);
        let mut route = Route { layout, progress, visit: *visit };
        let mut fed = 0;
        // A malformed line takes its turn among the rows, so that an error is about the first one.
        for line in &batch.malformed {
            let is_later = |&index: &usize| rows.get(index).line_range().start > line.position;
            let first_later = (fed..rows.count()).find(is_later).unwrap_or(rows.count());
            route.sift_in_batches(rows.slice(fed..first_later), sieve, steps)?;
            route.progress.skip_line(layout, rows.text, line)?;
            fed = first_later;
        }
        route.sift_in_batches(rows.slice(fed..rows.count()), sieve, steps)?;
        progress.lines += batch.lines;
        Ok(())
    }
}

fn fill_batch(
    block: &[u8],
    batch: &mut Batch,
    layout: &mut Layout,
    progress: &mut Progress,
) -> Result<()> {
    layout.parse(block, batch).map_err(|BadBlock { position, error }| match position {
        Some(position) => {
            error.context(progress.locate_position(layout, batch.all(block).text, position))
        }
        None => {
            progress.lines += batch.lines;
            error.context(progress.locate_next_line())
        }
    })
}

/// What all rows of a block have in common on their way.
struct Route<'a> {
    layout: &'a Layout,
    progress: &'a mut Progress,
    visit: Visit<'a>,
}

type Steps<'a> = &'a mut [Box<dyn Step>];

impl Route<'_> {
    fn sift_in_batches(&mut self, rows: Rows, sieve: &mut Sieve, steps: Steps) -> Result<()> {
        for start in (0..rows.count()).step_by(BATCH) {
            let end = rows.count().min(start + BATCH);
            self.sift(rows.slice(start..end), sieve, steps)?;
        }
        Ok(())
    }

    fn sift(&mut self, rows: Rows, sieve: &mut Sieve, steps: Steps) -> Result<()> {
        match sieve.sift(self.layout, rows) {
            Ok(kept) => self.feed(Rows { decoded: Some(&Decoded::default()), ..kept }, steps),
            Err(error) => self.recover(rows, error, |route, row| route.sift(row, sieve, steps)),
        }
    }

    /// Takes rows through these steps, and then to the pattern.
    fn feed(&mut self, rows: Rows, steps: Steps) -> Result<()> {
        let error = match steps.split_first_mut() {
            Some((step, later)) => match step.run(&rows) {
                Ok(produced) => return produced.each_batch(&rows, |rows| self.feed(rows, later)),
                Err(error) => error,
            },
            None => match (self.visit)(self.layout, &rows, self.progress) {
                Ok(()) => return Ok(()),
                Err(error) => error,
            },
        };
        self.recover(rows, error, |route, row| route.feed(row, steps))
    }

    /// Finds the bad ones among rows that have failed together.
    #[cold]
    fn recover(
        &mut self,
        rows: Rows,
        error: Error,
        mut try_again: impl FnMut(&mut Self, Rows) -> Result<()>,
    ) -> Result<()> {
        if rows.count() == 1 {
            return self.progress.skip_row(self.layout, &rows.get(0), error);
        }
        if !error.is::<BadRow>() {
            return Err(error);
        }
        (0..rows.count()).try_for_each(|index| try_again(self, rows.slice(index..index + 1)))
    }
}
