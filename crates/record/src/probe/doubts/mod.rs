//! Warnings about a sample that can be read, but that most likely does not mean what it is read as.
//!
//! Each doubt is one function from the sample to a sentence, which names the cause and the flag
//! that settles it. None of them changes how the input is read, and a clean file raises none.

mod cells;
mod conditions;
mod escapes;
mod footer;
mod format;
mod keys;
mod order;
mod rows;
mod sheet;
mod times;

use protocol::report::note;

use super::head::Head;
use crate::read::reading::Reading;
use crate::table::column::Column;
use crate::table::description::Description;
use sheet::Sheet;

pub use escapes::about_escapes;
pub use keys::{about_groups, about_matches};
pub use order::about_order;

/// Warns if the files are in another format than they are read in, or have lines that are no rows.
/// `given` is what the user has said, and `flags` what the tasks will be told.
pub fn about_files(heads: &[Head], flags: &Reading, given: &Description, used: &[Column]) {
    let sheets: Vec<Sheet> =
        heads.iter().map(|head| Sheet::new(head, flags, given, used)).collect();
    let first_to_raise = |doubt: &fn(&Sheet) -> Option<String>| {
        sheets.iter().find_map(|sheet| Some(format!("{}: {}", sheet.head.file, doubt(sheet)?)))
    };
    // In a wrong format the rows mean nothing, and would only raise further doubts in vain.
    match format::DOUBTS.iter().find_map(first_to_raise) {
        Some(doubt) => warn(&doubt),
        None => rows::DOUBTS.iter().filter_map(first_to_raise).for_each(|doubt| warn(&doubt)),
    }
}

/// Warns of a condition or a time that will not give what the user expects.
pub fn about_values(heads: &[Head], flags: &Reading, used: &[Column]) {
    for condition in &flags.conditions {
        conditions::doubt(heads, flags, condition).as_deref().map(warn);
    }
    let in_conditions = flags.conditions.iter().map(|condition| &condition.column);
    let mut columns = used.iter().chain(in_conditions);
    columns.find_map(|column| times::doubt(heads, flags, column)).as_deref().map(warn);
}

fn warn(doubt: &str) {
    note(&format!("warning: {doubt}"));
}
