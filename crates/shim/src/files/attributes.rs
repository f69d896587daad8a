//! The mode, owner, group and replication of a file.
//!
//! In the root these are only remembered, and never enforced. They are kept in an extended
//! attribute, which moves and vanishes with its file. The file's real mode is not changed.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{XattrFlags, lgetxattr, lsetxattr};

use super::accounts;

/// Its value is `MODE:REPLICATION:OWNER:GROUP`, with the mode in octal.
const EXTENDED_ATTRIBUTE: &str = "user.tabmill.hdfs";
const MAX_VALUE_BYTES: usize = 1024;

pub const STICKY: u32 = 0o1000;

#[derive(Clone, PartialEq)]
pub struct Attributes {
    /// The permissions and the sticky bit.
    pub mode: u32,
    pub replication: u16,
    pub owner: String,
    pub group: String,
}

impl Attributes {
    /// What a one-node HDFS gives to a file or folder that `user` makes.
    pub fn of_new(is_folder: bool, user: &str) -> Attributes {
        Attributes {
            mode: if is_folder { 0o755 } else { 0o644 },
            replication: 1,
            owner: user.to_owned(),
            group: "supergroup".to_owned(),
        }
    }

    pub fn of_local(metadata: &Metadata) -> Attributes {
        Attributes {
            mode: metadata.mode() & (STICKY | 0o777),
            replication: 1,
            owner: accounts::user(metadata.uid()),
            group: accounts::group(metadata.gid()),
        }
    }

    /// What was [stored](Self::store) for this file, if anything.
    pub fn stored(file: &Path) -> Option<Attributes> {
        let mut buffer = [0; MAX_VALUE_BYTES];
        let len = lgetxattr(file, EXTENDED_ATTRIBUTE, &mut buffer).ok()?;
        let mut fields = str::from_utf8(&buffer[..len]).ok()?.splitn(4, ':');
        Some(Attributes {
            mode: u32::from_str_radix(fields.next()?, 8).ok()?,
            replication: fields.next()?.parse().ok()?,
            owner: fields.next()?.to_owned(),
            group: fields.next()?.to_owned(),
        })
    }

    pub fn store(&self, file: &Path) -> io::Result<()> {
        let Attributes { mode, replication, owner, group } = self;
        let value = format!("{mode:o}:{replication}:{owner}:{group}");
        if value.len() > MAX_VALUE_BYTES {
            return Err(io::Error::other("The names of the owner and the group are too long"));
        }
        Ok(lsetxattr(file, EXTENDED_ATTRIBUTE, value.as_bytes(), XattrFlags::empty())?)
    }

    /// The mode as nine letters, such as `rw-r--r--`.
    pub fn permissions(&self) -> String {
        let mut letters = String::new();
        for (letter, bit) in "rwxrwxrwx".chars().zip((0..9).rev()) {
            letters.push(if self.mode & (1 << bit) != 0 { letter } else { '-' });
        }
        if self.mode & STICKY != 0 {
            let others_may_enter = letters.pop() == Some('x');
            letters.push(if others_may_enter { 't' } else { 'T' });
        }
        letters
    }
}
