//! What the caller of a check chooses.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use local::Settings;
use protocol::text::{excerpt, parse_size};

pub struct Request<'a> {
    /// A private folder, which the caller removes afterwards.
    pub scratch: &'a Path,
    /// Where the jobs are written down, and so where files that they forget to ship may lie.
    pub home: &'a Path,
    pub settings: Settings,
    pub dialect: Dialect,
    pub choices: Choices,
}

/// The flags of `tabmill check` itself.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Flags of check")]
pub struct Choices {
    /// How much to take of each large input, such as 20M [default: 4M]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub sample: Option<usize>,
    /// Accept findings of these kinds, because they are meant
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub allow: Vec<Kind>,
}

/// What a finding is about.
#[derive(ValueEnum, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Decimals that differ only in their last digits
    #[value(alias = "float")]
    Rounding,
    /// An answer that differs from one run to the next
    Chance,
    /// A need for variables of your own environment
    Environment,
    /// A need for files that are not shipped
    Files,
    /// An answer that depends on how often the combiner runs
    Combiner,
    /// An answer that depends on how the input is split
    Splits,
    /// An answer that depends on the number of reducers
    Reducers,
    /// An answer that depends on the order of a key's values
    Order,
    /// A reducer that writes nothing for its last key
    LastKey,
    /// Lines on stdout that look like a log
    Stdout,
    /// A job that gives no rows
    Empty,
    /// A counter that is malformed, or read but never reported
    Counters,
    /// A property that Hadoop would not take as it seems to be meant
    Settings,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no kind is hidden").get_name().to_owned()
    }

    pub(crate) fn parse(name: &str) -> Result<Kind> {
        Kind::from_str(name.trim(), false).map_err(|_| {
            let names: Vec<_> = Kind::value_variants().iter().map(|kind| kind.name()).collect();
            anyhow!("{} is none of {}", excerpt(name), names.join(", "))
        })
    }
}

/// How the jobs were written. Advice uses the same words.
#[derive(Clone, Copy)]
pub enum Dialect {
    Pipeline,
    Streaming,
}

impl Dialect {
    pub(crate) fn choose(self, in_pipeline: &'static str, in_flags: &'static str) -> &'static str {
        match self {
            Dialect::Pipeline => in_pipeline,
            Dialect::Streaming => in_flags,
        }
    }
}
