//! What a job has come to, and whether two such outcomes agree.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bstr::{BString, ByteSlice};

use crate::conformance;

pub struct Outcome {
    pub status: i32,
    pub stderr: String,
    /// Each file's name and lines.
    pub parts: Vec<(String, Vec<BString>)>,
    /// Those of the commands, and the records into and out of each step.
    pub counters: BTreeSet<String>,
    /// For each of Hadoop's parts, the lengths of the runs of records that may come in any order.
    runs: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    SameBytes,
    SameUpToUndefinedOrder,
    BothFail,
    /// Tabmill refuses types that do not match, where Hadoop has had no record to fail on.
    RefusedWithoutRecords,
    /// The lines are the same, but `-n` has met text on which Hadoop's comparison is no order.
    OtherOrderOfMalformedNumbers,
    OtherStatus,
    OtherParts,
    OtherCounters,
}

impl Verdict {
    pub fn is_mismatch(self) -> bool {
        matches!(self, Verdict::OtherStatus | Verdict::OtherParts | Verdict::OtherCounters)
    }
}

impl Outcome {
    /// Reads the folder in which a job ran.
    pub fn read(folder: &Path) -> Outcome {
        let text = |name: &str| Some(fs::read(folder.join(name)).ok()?.to_str_lossy().into_owned());
        let status = text("status").unwrap().parse().unwrap();
        let stderr = text("stderr").unwrap();
        let mut parts = Vec::new();
        if status == 0 {
            parts = conformance::parts(&folder.join("out"), false);
        }
        let runs_of = |part: &str| {
            let number: usize = part["part-".len()..][..5].parse().unwrap();
            let lengths = text(&format!("runs-{number}")).unwrap_or_default();
            lengths.lines().map(|length| length.parse().unwrap()).collect()
        };
        let runs = parts.iter().map(|(name, _)| runs_of(name)).collect();
        let counters = conformance::counters(&stderr);
        Outcome { status, stderr, parts, counters, runs }
    }

    /// `self` is Hadoop's outcome.
    pub fn judge(&self, ours: &Outcome) -> Verdict {
        if self.status != ours.status {
            let has_no_record = !self.counters.iter().any(|it| it.contains("Map output records"));
            let is_excused =
                self.status == 0 && has_no_record && ours.stderr.contains("type mismatch");
            return if is_excused { Verdict::RefusedWithoutRecords } else { Verdict::OtherStatus };
        }
        if self.status != 0 {
            Verdict::BothFail
        } else if !self.has_parts_of(ours) {
            Verdict::OtherParts
        } else if self.counters != ours.counters {
            Verdict::OtherCounters
        } else if self.parts == ours.parts {
            Verdict::SameBytes
        } else {
            Verdict::SameUpToUndefinedOrder
        }
    }

    fn has_parts_of(&self, ours: &Outcome) -> bool {
        // The order of equal keys decides that of the new keys which a combiner makes of them.
        if ours.stderr.contains("the combiner wrote keys out of order") {
            return self.has_lines_of(ours);
        }
        self.in_one_order(&self.parts) == self.in_one_order(&ours.parts)
    }

    /// Whether each part has the same lines, in any order.
    pub fn has_lines_of(&self, ours: &Outcome) -> bool {
        let [hadoops, ours] = [self, ours].map(|outcome| {
            let mut parts = outcome.parts.clone();
            parts.iter_mut().for_each(|(_, lines)| lines.sort());
            parts
        });
        hadoops == ours
    }

    /// `parts`, with the lines of each run sorted.
    fn in_one_order(&self, parts: &[(String, Vec<BString>)]) -> Vec<(String, Vec<BString>)> {
        let mut parts = parts.to_vec();
        for ((_, lines), runs) in parts.iter_mut().zip(&self.runs) {
            if runs.iter().sum::<usize>() == lines.len() {
                let mut rest = &mut lines[..];
                for &length in runs {
                    rest.split_off_mut(..length).unwrap().sort();
                }
            } else if runs.iter().any(|&length| length > 1) {
                // Some record is not one line, so the runs cannot be found among the lines.
                lines.sort();
            }
        }
        parts
    }
}
