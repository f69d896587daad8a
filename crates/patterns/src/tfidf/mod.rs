//! Tf-idf: the words that mark each document.
//!
//! ```text
//! score = count / words in the document * ln(documents / documents with the word)
//! ```
//!
//! The second factor is the inverse document frequency of Spärck Jones, *A Statistical
//! Interpretation of Term Specificity and its Application in Retrieval*.
//!
//! The first job groups by word, and so finds each word's *spread*: the number of documents that
//! hold it. It also counts the documents, and reports that as a counter. The second job groups by
//! document, and scores and sorts its words. A document's length sorts before its words, which Lin
//! and Dyer call order inversion. The module `wire` has the lines of both jobs.

mod flags;
mod map;
mod plan;
mod reduce;
mod spread;
mod wire;

use std::process::ExitCode;

use crate::shared::plan::Planning;
use crate::shared::role::{run_on_user_data, run_task};
use flags::Flags;

/// The subcommands of `mr-tfidf`.
#[derive(clap::Subcommand)]
pub enum Role {
    /// Count the words of each document
    Map(Flags),
    /// From those lines, sorted, find how many documents hold each word
    Spread(Flags),
    /// Turn those lines, sorted, into the result
    Reduce {
        /// The number of documents, which `spread` reports as the counter `documents`
        #[arg(long, value_name = "N")]
        document_count: u64,
        #[command(flatten)]
        flags: Flags,
    },
    /// For a pipeline's `let`: probe the input, and describe the result
    Plan(Planning<Flags>),
}

/// The whole `main` of `mr-tfidf`.
pub fn run(role: &Role) -> ExitCode {
    match role {
        Role::Map(flags) => run_on_user_data(|input, output| map::map(flags, input, output)),
        Role::Spread(_) => run_task(spread::spread),
        Role::Reduce { document_count, flags } => {
            run_task(|input, output| reduce::reduce(flags, *document_count, input, output))
        }
        Role::Plan(planning) => planning.run(plan::plan),
    }
}
