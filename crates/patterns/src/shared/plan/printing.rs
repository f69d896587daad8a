//! The flag `--to` of a plan, and the probe of one input under it.

use std::io::{self, Write};

use anyhow::Result;
use clap::ValueEnum;
use protocol::listing::TAILS_LATER;
use record::probe::{Listed, Probed, probe, wanted_heads};
use record::{Column, Format, Reading, Target};

/// What becomes of the result, as far as that bears on how the input is read.
#[derive(clap::Args)]
pub struct Printing {
    /// The format in which the result will be printed
    #[arg(long, value_name = "FORMAT", default_value = "tsv")]
    to: String,
}

impl Printing {
    /// Whether the rows will be printed in another format than that of the parts.
    pub fn is_converted(&self) -> bool {
        self.to != Format::Tsv.name()
    }

    /// Whether rows in this format can be printed so.
    pub fn takes(&self, format: Format) -> bool {
        Target::from_str(&self.to, false).is_ok_and(|target| target.takes(format))
    }

    /// Probes one input. If that would take more heads than its listing has, the pipeline is asked
    /// for them at once, since the probe may well fail for the lack of them.
    pub fn probe(&self, files: &[Listed], reading: &Reading, used: &[Column]) -> Result<Probed> {
        if let Some(heads) = wanted_heads(files, reading, used) {
            writeln!(io::stdout(), "{}", heads.request())?;
        }
        if files.iter().any(Listed::lacks_tail) {
            writeln!(io::stdout(), "{TAILS_LATER}")?;
        }
        let input = probe(files, reading, used)?;
        input.warn_of_escapes(self.is_converted());
        Ok(input)
    }
}
