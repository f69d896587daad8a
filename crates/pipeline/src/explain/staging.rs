//! What a script does in place of staging, whose links and copies are gone when the script runs.

use anyhow::{Result, bail};
use protocol::compression::Compression;

use super::shell::{self, Script};
use crate::staging::{Obstacle, Original};

/// The usual command that decompresses this format from stdin, if we may rely on one.
pub fn decompressor(format: Compression) -> Option<&'static str> {
    match format {
        Compression::Gzip => Some("gzip -dc"),
        Compression::Bzip2 => Some("bzip2 -dc"),
        Compression::Zstd => Some("zstd -dc"),
        Compression::Xz => Some("xz -dc"),
        Compression::Lz4 => Some("lz4 -dc"),
        _ => None,
    }
}

/// Has the script make what staging made of the file, at the path that the word `target` gives.
/// It fails if no one command does that.
pub fn restage(script: &mut Script, original: &Original, target: &str) -> Result<()> {
    let Original { file, obstacle } = original;
    let is_local = file.uri().is_none();
    match *obstacle {
        Obstacle::WrongName(_) if is_local => {
            let source = shell::path(&file.path)?;
            // Hadoop would pass over a link that leads nowhere, so the file is opened first.
            script.line(format!("ln -s {source} {target} < {source}"));
        }
        Obstacle::NoCodec(format) if is_local && let Some(command) = decompressor(format) => {
            script.line(format!("{command} < {} > {target}", shell::path(&file.path)?));
        }
        _ => bail!("a script cannot read {} in place; {}", file.path.display(), cause(*obstacle)),
    }
    Ok(())
}

/// Why the file cannot be read, and the way out.
fn cause(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::WrongName(Some(format)) => {
            format!(
                "it is in the {} format, so end its name with .{}",
                format.name(),
                format.extension()
            )
        }
        Obstacle::WrongName(None) => "it is not compressed as its name says, so rename it".into(),
        Obstacle::NoCodec(format) => {
            format!("Hadoop has no codec for this {} file, so unpack it first", format.name())
        }
        Obstacle::Layers => "it is compressed more than once, so unpack it first".into(),
        Obstacle::Utf16 => "it is in UTF-16, so save it as a UTF-8 file first".into(),
        Obstacle::Stream => "it is a stream, so save it as a file first".into(),
    }
}
