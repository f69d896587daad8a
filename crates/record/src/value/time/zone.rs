//! A time zone, which says how far a local clock is ahead of UTC.
//!
//! The rules are compiled in. A cluster's nodes then need no database of zones, and cannot disagree
//! about one.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{AmbiguousOffset, TimeZone};
use serde::{Deserialize, Serialize};

/// A zone is read once from a flag and lives as long as the process, so that the types of columns,
/// which hold one, can be copied freely.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(into = "String", try_from = "String")]
pub struct Zone(&'static Named);

#[derive(Debug, PartialEq)]
struct Named {
    name: String,
    rules: TimeZone,
}

impl Zone {
    /// The seconds by which the zone is ahead of UTC, at this second since 1970.
    pub fn offset_at(self, second: i64) -> i32 {
        // Our calendar reaches a day further than jiff's timestamps do.
        let second = second.clamp(Timestamp::MIN.as_second() + 1, Timestamp::MAX.as_second());
        let timestamp = Timestamp::from_second(second).unwrap_or_default();
        self.0.rules.to_offset(timestamp).seconds()
    }

    /// The same, when the zone's clocks show this time. If they skip it or show it twice, the
    /// offset from before the change holds, as RFC 5545 has it.
    pub fn offset_of_clock(self, clock: DateTime) -> i32 {
        match self.0.rules.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.seconds(),
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => {
                before.seconds()
            }
        }
    }

    pub fn is_utc(self) -> bool {
        self.0.rules == TimeZone::UTC
    }
}

impl FromStr for Zone {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Zone, Self::Err> {
        // POSIX's `UTC+2` is not taken, since it means two hours behind UTC and few expect that.
        let rules = if name.starts_with(['+', '-']) {
            DateTimeParser::new().parse_time_zone(name)
        } else {
            TimeZone::get(name)
        };
        let rules = rules.ok().filter(|rules| !rules.is_unknown());
        let rules =
            rules.ok_or("a zone is a name such as Europe/Berlin, or an offset such as +05:30")?;
        Ok(Zone(Box::leak(Box::new(Named { name: name.to_owned(), rules }))))
    }
}

impl TryFrom<String> for Zone {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Zone, Self::Error> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> String {
        zone.0.name.clone()
    }
}
