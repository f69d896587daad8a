//! The files that the plan of a pattern with one input looks at.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use decompress::Unpacked;
use record::probe::{Listed, Probed};
use record::{Column, Reading};

use super::printing::Printing;
use crate::shared::parts;

/// The files of one input.
#[derive(clap::Args)]
pub struct Source {
    /// Files to look at [default: stdin]
    files: Vec<PathBuf>,
    /// The listing that a pipeline gives a `let` command
    #[arg(long, value_name = "FILE", conflicts_with = "files")]
    listing: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
}

impl Source {
    pub fn printing(&self) -> &Printing {
        &self.printing
    }

    /// Completes the description in `reading`, and checks that the `used` columns exist.
    pub fn probe(&self, reading: &Reading, used: &[Column]) -> Result<Probed> {
        self.probe_listed(&self.listed()?, reading, used)
    }

    /// The same, for the `files` that [`Self::listed`] gave.
    pub fn probe_listed(
        &self,
        files: &[Listed],
        reading: &Reading,
        used: &[Column],
    ) -> Result<Probed> {
        self.printing.probe(files, reading, used)
    }

    /// The files of a pipeline's listing, which cost nothing to look at. Any others are left out.
    pub fn listing(&self) -> Result<Vec<Listed>> {
        self.listing.as_deref().map_or(Ok(Vec::new()), Listed::all)
    }

    /// The files, for a plan that looks at them more than once.
    pub fn listed(&self) -> Result<Vec<Listed>> {
        if let Some(listing) = &self.listing {
            Listed::all(listing)
        } else if self.files.is_empty() {
            let stdin = Unpacked::open(Path::new("stdin"), io::stdin());
            let listed = stdin.and_then(|contents| Listed::read("stdin", contents));
            Ok(vec![listed.context("cannot read stdin")?])
        } else {
            self.files.iter().map(|path| look_at(path)).collect()
        }
    }
}

/// Looks at a file or a pipe that is named on the command line, and that may be compressed.
fn look_at(path: &Path) -> Result<Listed> {
    if parts::is_plain_file(path)? {
        Listed::open(path)
    } else {
        Listed::open_stream(path, parts::open(path)?)
    }
}
