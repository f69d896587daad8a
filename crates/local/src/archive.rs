//! Unpacks a shipped archive.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use protocol::text::printable;

const MAX_BYTES: u64 = 16 << 30;
/// Each member counts as at least this much, which limits their number to about a million.
const LEAST_MEMBER_BYTES: u64 = 16 << 10;

/// Creates `folder` with the archive's members. None of them can land outside it.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let name = archive.to_string_lossy().to_lowercase();
    let open = || File::open(archive).map(BufReader::new);
    fs::create_dir(folder)?;
    match name.rsplit('.').next() {
        _ if is_zip(archive) => unzip(open()?, folder),
        Some("tar") => untar([open()?, open()?], folder),
        _ if name.ends_with(".tgz") || name.ends_with(".tar.gz") => {
            untar([open()?, open()?].map(MultiGzDecoder::new), folder)
        }
        _ => bail!(
            "an archive must be a .zip, .jar, .tar, .tgz or .tar.gz; ship other files with -files"
        ),
    }
}

pub fn is_zip(archive: &Path) -> bool {
    let extension = archive.extension().unwrap_or_default();
    ["zip", "jar"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn add_member(total: &mut u64, bytes: u64) -> Result<()> {
    *total = total.saturating_add(bytes.max(LEAST_MEMBER_BYTES));
    ensure!(
        *total <= MAX_BYTES,
        "unpacked, it is beyond the limit of {} GiB; unpack it yourself, and name its path",
        MAX_BYTES >> 30
    );
    Ok(())
}

fn unzip(file: BufReader<File>, folder: &Path) -> Result<()> {
    let (mut archive, mut total) = (zip::ZipArchive::new(file)?, 0);
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index)?;
        add_member(&mut total, member.size())?;
        let name = printable(member.name_raw());
        ensure!(
            member.enclosed_name().is_some(),
            "its member {name} would land outside the task's folder"
        );
    }
    Ok(archive.extract(folder)?)
}

/// It is read twice, so that nothing is written of one that is too large.
fn untar([preview, source]: [impl Read; 2], folder: &Path) -> Result<()> {
    let mut total = 0;
    for member in tar::Archive::new(preview).entries()? {
        add_member(&mut total, member?.size())?;
    }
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
