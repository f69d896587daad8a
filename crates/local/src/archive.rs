//! Unpacks a shipped archive.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use protocol::text::printable;

/// Creates `folder` with the archive's members. None of them can land outside it.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let name = archive.to_string_lossy().to_lowercase();
    let file = BufReader::new(File::open(archive)?);
    fs::create_dir(folder)?;
    match name.rsplit('.').next() {
        Some("zip" | "jar") => unzip(file, folder),
        Some("tar") => untar(file, folder),
        _ if name.ends_with(".tgz") || name.ends_with(".tar.gz") => {
            untar(MultiGzDecoder::new(file), folder)
        }
        _ => bail!(
            "an archive must be a .zip, .jar, .tar, .tgz or .tar.gz; ship other files with -files"
        ),
    }
}

fn unzip(file: BufReader<File>, folder: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(file)?;
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        let name = printable(member.name_raw());
        ensure!(
            member.enclosed_name().is_some(),
            "its member {name} would land outside the task's folder"
        );
    }
    Ok(archive.extract(folder)?)
}

fn untar(source: impl Read, folder: &Path) -> Result<()> {
    for member in tar::Archive::new(source).entries()? {
        let mut member = member?;
        let name = member.path()?.display().to_string();
        // A folder's own mode might keep its members out, so they are left to create it.
        let is_read_only_folder =
            member.header().entry_type().is_dir() && member.header().mode()? & 0o700 != 0o700;
        // This refuses `..`, and any path that a link would lead outside.
        ensure!(
            is_read_only_folder || member.unpack_in(folder)?,
            "its member {name} would land outside the task's folder"
        );
    }
    Ok(())
}
