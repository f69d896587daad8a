//! The flags of `mr-distinct`, which all of its roles take. A field's comment is its `--help`.

use expr::RecordFlags;
use record::{Column, Columns};

use crate::shared::words::Tokens;

#[derive(clap::Args)]
pub struct Flags {
    /// The columns to take [default: the whole row]
    #[arg(long, value_name = "COLS", conflicts_with = "tokens")]
    key: Option<Columns>,
    #[command(flatten)]
    pub words: Tokens,
    #[command(flatten)]
    pub reading: RecordFlags,
}

impl Flags {
    /// The columns of the key. There are none if the key is a whole row or a word.
    pub fn key(&self) -> &[Column] {
        Columns::of(&self.key)
    }

    /// Whether the input is plain text to be cut into words, rather than a table.
    pub fn reads_words(&self) -> bool {
        self.words.tokens.is_some()
    }
}
