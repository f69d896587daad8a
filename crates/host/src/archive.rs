//! Reads the zip and tar archives that a job ships.
//!
//! An archive may be a stranger's, so unpacking limits its size and keeps it inside its folder.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::read::MultiGzDecoder;

const MAX_UNPACKED_BYTES: u64 = 16 << 30;
/// Each member counts as at least this much, which limits their number to about a million.
const MIN_MEMBER_BYTES: u64 = 16 << 10;

type Zip = zip::ZipArchive<BufReader<File>>;
type Tar = tar::Archive<Box<dyn Read>>;

enum Archive {
    Zip(Zip),
    Tar(Tar),
}

impl Archive {
    /// As in Hadoop, the file's name decides its format.
    fn open(path: &Path) -> Result<Archive> {
        let name = path.to_string_lossy().to_lowercase();
        let file = || File::open(path).map(BufReader::new);
        if name.ends_with(".zip") || name.ends_with(".jar") {
            Ok(Archive::Zip(Zip::new(file()?)?))
        } else if name.ends_with(".tar") {
            Ok(Archive::Tar(Tar::new(Box::new(file()?))))
        } else if name.ends_with(".tgz") || name.ends_with(".tar.gz") {
            Ok(Archive::Tar(Tar::new(Box::new(MultiGzDecoder::new(file()?)))))
        } else {
            bail!(
                "an archive must be a .zip, .jar, .tar, .tgz or .tar.gz; \
                 ship other files with -files"
            )
        }
    }
}

/// Creates `folder` with the archive's members. None of them can land outside it.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    // The archive is read twice, so that nothing is written of one that is too large.
    match Archive::open(archive)? {
        Archive::Zip(zip) => check_zip(zip)?,
        Archive::Tar(tar) => check_tar(tar)?,
    }
    match Archive::open(archive)? {
        Archive::Zip(mut zip) => Ok(zip.extract(folder)?),
        Archive::Tar(tar) => extract_tar(tar, folder),
    }
}

/// The contents of one member, if there is such a member and it is shorter than `limit` bytes.
pub(crate) fn read_member(archive: &Path, name: &Path, limit: u64) -> Option<Vec<u8>> {
    match Archive::open(archive).ok()? {
        Archive::Zip(mut zip) => read_below(zip.by_name(name.to_str()?).ok()?, limit),
        Archive::Tar(mut tar) => {
            // `tar -cf a.tar .` puts `./` before every name.
            let is_wanted = |path: &Path| path.strip_prefix(".").unwrap_or(path) == name;
            let mut members = tar.entries().ok()?.map_while(Result::ok);
            let member = members.find(|member| member.path().is_ok_and(|path| is_wanted(&path)))?;
            read_below(member, limit)
        }
    }
}

fn read_below(member: impl Read, limit: u64) -> Option<Vec<u8>> {
    let mut contents = Vec::new();
    member.take(limit).read_to_end(&mut contents).ok()?;
    if (contents.len() as u64) < limit { Some(contents) } else { None }
}

fn check_zip(mut zip: Zip) -> Result<()> {
    let mut size = UnpackedSize::default();
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index)?;
        size.add_member(member.size())?;
        ensure!(member.enclosed_name().is_some(), escape_error(member.name_raw()));
    }
    Ok(())
}

fn check_tar(mut tar: Tar) -> Result<()> {
    let mut size = UnpackedSize::default();
    for member in tar.entries()? {
        size.add_member(member?.size())?;
    }
    Ok(())
}

fn extract_tar(mut tar: Tar, folder: &Path) -> Result<()> {
    for member in tar.entries()? {
        let mut member = member?;
        // A folder whose mode would keep its members out is skipped. Unpacking them creates it.
        let header = member.header();
        if header.entry_type().is_dir() && header.mode()? & 0o700 != 0o700 {
            continue;
        }
        // This refuses `..`, and any path that a link would lead outside.
        let is_inside = member.unpack_in(folder)?;
        ensure!(is_inside, escape_error(&member.path_bytes()));
    }
    Ok(())
}

fn escape_error(member_name: &[u8]) -> String {
    let name = protocol::text::printable(member_name);
    format!("its member {name} would land outside the task's folder")
}

/// The sizes that an archive's members claim, added up.
#[derive(Default)]
struct UnpackedSize {
    bytes: u64,
}

impl UnpackedSize {
    fn add_member(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes.max(MIN_MEMBER_BYTES));
        ensure!(
            self.bytes <= MAX_UNPACKED_BYTES,
            "unpacked, it is beyond the limit of {} GiB; unpack it yourself, and name its path",
            MAX_UNPACKED_BYTES >> 30
        );
        Ok(())
    }
}
