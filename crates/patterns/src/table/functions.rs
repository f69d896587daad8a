//! `mr-table functions`, which lists the functions of expressions for `tabmill functions`.

use std::io::Write;

use anyhow::{Result, ensure};
use protocol::Output;
use protocol::text::excerpt;

#[derive(clap::Args)]
pub struct Flags {
    /// List only the functions that mention this word
    word: Option<String>,
}

pub fn run(flags: &Flags, output: &mut Output) -> Result<()> {
    let word = flags.word.as_deref().unwrap_or_default();
    let listing = expr::listing(word);
    ensure!(
        !listing.is_empty(),
        "no function mentions {}; leave it out to see them all",
        excerpt(word)
    );
    Ok(output.write_all(listing.as_bytes())?)
}
