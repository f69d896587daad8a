//! Reads a shipped archive.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;
use protocol::text::printable;

use crate::tools::MAX_SCRIPT_BYTES;

const MAX_BYTES: u64 = 16 << 30;
/// Each member counts as at least this much, which limits their number to about a million.
const LEAST_MEMBER_BYTES: u64 = 16 << 10;

type Zip = zip::ZipArchive<BufReader<File>>;
type Tar = tar::Archive<Box<dyn Read>>;

enum Kind {
    Zip,
    Tar { is_packed: bool },
}

impl Kind {
    fn of(archive: &Path) -> Result<Kind> {
        let name = archive.to_string_lossy().to_lowercase();
        Ok(match name.rsplit('.').next() {
            Some("zip" | "jar") => Kind::Zip,
            Some("tar") => Kind::Tar { is_packed: false },
            _ if name.ends_with(".tgz") || name.ends_with(".tar.gz") => {
                Kind::Tar { is_packed: true }
            }
            _ => bail!(
                "an archive must be a .zip, .jar, .tar, .tgz or .tar.gz; ship other files with -files"
            ),
        })
    }
}

fn open_zip(archive: &Path) -> Result<Zip> {
    Ok(Zip::new(BufReader::new(File::open(archive)?))?)
}

fn open_tar(archive: &Path, is_packed: bool) -> Result<Tar> {
    let file = BufReader::new(File::open(archive)?);
    Ok(Tar::new(if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) }))
}

/// Creates `folder` with the archive's members. None of them can land outside it.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    match Kind::of(archive)? {
        Kind::Zip => unzip(open_zip(archive)?, folder),
        Kind::Tar { is_packed } => {
            untar([open_tar(archive, is_packed)?, open_tar(archive, is_packed)?], folder)
        }
    }
}

/// The text of a member that is small enough to be a script.
pub fn script_in(archive: &Path, name: &Path) -> Option<Vec<u8>> {
    let read = |member: &mut dyn Read| {
        let mut text = Vec::new();
        let len = member.take(MAX_SCRIPT_BYTES).read_to_end(&mut text).ok()?;
        ((len as u64) < MAX_SCRIPT_BYTES).then_some(text)
    };
    let is_it = |path: &Path| path.strip_prefix(".").unwrap_or(path) == name;
    match Kind::of(archive).ok()? {
        Kind::Zip => read(&mut open_zip(archive).ok()?.by_name(name.to_str()?).ok()?),
        Kind::Tar { is_packed } => {
            let mut tar = open_tar(archive, is_packed).ok()?;
            let mut members = tar.entries().ok()?.map_while(Result::ok);
            read(&mut members.find(|member| member.path().is_ok_and(|path| is_it(&path)))?)
        }
    }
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

fn unzip(mut archive: Zip, folder: &Path) -> Result<()> {
    let mut total = 0;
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
fn untar([mut preview, mut source]: [Tar; 2], folder: &Path) -> Result<()> {
    let mut total = 0;
    for member in preview.entries()? {
        add_member(&mut total, member?.size())?;
    }
    for member in source.entries()? {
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
