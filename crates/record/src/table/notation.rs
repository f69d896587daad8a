//! How a table writes its missing values, numbers and times, as the user's flags say it.

use std::ops::Not;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use serde::{Deserialize, Serialize};

use crate::value::time::Zone;

#[derive(Args, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[serde(default, rename_all = "kebab-case")]
pub struct Notation {
    /// A text that stands for a missing value. It may be repeated
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub null: Vec<String>,
    /// Numbers are written as 1,5 for one and a half
    #[arg(long)]
    #[serde(skip_serializing_if = "Not::not")]
    pub decimal_comma: bool,
    /// The mark between thousands, as in 1,234,567
    #[arg(long, value_name = "C", value_parser = parse_mark)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thousands: Option<char>,
    /// How times are written: codes such as %d/%m/%Y, or epoch, epoch-ms, epoch-us, epoch-ns or spreadsheet
    #[arg(long, value_name = "FORMAT")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    /// The zone of buckets, and of times that have none, such as Europe/Berlin. By default UTC
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    /// The year of times that have none, as in syslog
    #[arg(long, value_name = "N", value_parser = value_parser!(i16).range(1000..=9999))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<i16>,
}

impl Notation {
    /// The decimal point. A dot that stands between thousands cannot be that too.
    pub fn point(&self) -> u8 {
        if self.decimal_comma || self.thousands == Some('.') { b',' } else { b'.' }
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            !(self.decimal_comma && self.thousands == Some(',')),
            "--decimal-comma and --thousands , give the comma two meanings; leave one out"
        );
        Ok(())
    }

    pub fn is_default(&self) -> bool {
        *self == Notation::default()
    }

    /// This notation, with `stored` for all that it leaves open. The marks of both hold.
    pub fn or(&self, stored: &Notation) -> Notation {
        let mut null = stored.null.clone();
        null.extend(self.null.iter().filter(|mark| !stored.null.contains(mark)).cloned());
        Notation {
            null,
            decimal_comma: self.decimal_comma || stored.decimal_comma,
            thousands: self.thousands.or(stored.thousands),
            time_format: self.time_format.clone().or_else(|| stored.time_format.clone()),
            zone: self.zone.or(stored.zone),
            year: self.year.or(stored.year),
        }
    }
}

fn parse_mark(text: &str) -> Result<char, &'static str> {
    match text.parse::<char>() {
        Ok(mark) if !mark.is_alphanumeric() && !mark.is_control() && !"+-".contains(mark) => {
            Ok(mark)
        }
        _ => Err("the mark is one character, such as a comma, a dot or a space"),
    }
}
