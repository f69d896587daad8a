//! The partitioner as a tool: rows with their bucket's label, or in a file for each bucket.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use protocol::{Input, Output, hash, split_key};
use record::{BATCH, Columns, Description, Key, Keys, Reader, Reading, stored};

use super::label::label;
use super::search::Search;
use super::{Buckets, Flags};
use crate::shared::memory;

#[derive(clap::Args)]
pub struct RangeFlags {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    sort: Flags,
}

#[derive(clap::Args)]
pub struct HashFlags {
    /// The columns to hash, as Hadoop would with tabs between them [default: up to the first tab]
    #[arg(long, value_name = "COLS")]
    key: Option<Columns>,
    #[command(flatten)]
    buckets: Buckets,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
struct Target {
    /// Write the rows of each bucket to a part in this new folder, instead of labelling them
    #[arg(long, value_name = "DIR")]
    into: Option<PathBuf>,
}

pub fn range(flags: &RangeFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let cuts = flags.sort.cuts()?.context("say where to cut, with --cuts or --range")?;
    let (mut search, mut dealer) = (Search::new(&cuts), Dealer::new(&flags.target, cuts.buckets)?);
    let ((reader, mut items), mut scratch) = (flags.sort.open(input)?, Vec::new());
    let (description, mut keys, all) =
        (reader.layout.whole_rows(None), Keys::default(), Vec::from_iter(0..BATCH));
    reader.each_batch(|layout, rows| {
        let slices =
            search.slices_of(items.of_some(layout, rows, &all[..rows.count()], &mut keys)?);
        rows.iter().zip(slices).try_for_each(|(row, slice)| {
            dealer.deal(cuts.bucket_of(slice as usize), layout.whole(&row, &mut scratch), output)
        })
    })?;
    dealer.finish(&description)
}

pub fn hash(flags: &HashFlags, input: &mut Input, output: &mut Output) -> Result<()> {
    let (buckets, columns) = (flags.buckets.count(), Columns::of(&flags.key));
    flags.buckets.check(buckets)?;
    let mut reader = Reader::new(input, &flags.reading, columns)?;
    let (Key(fields), mut dealer) =
        (Key::bind(&mut reader, columns)?, Dealer::new(&flags.target, buckets)?);
    let (mut key, mut scratch, description) =
        (Vec::new(), Vec::new(), reader.layout.whole_rows(None));
    reader.each_row(|layout, row| {
        let whole = layout.whole(row, &mut scratch);
        let key = if fields.is_empty() {
            split_key(whole).0
        } else {
            Key::select(&fields, row, &mut key)?
        };
        dealer.deal(hash::default_partition(key, buckets), whole, output)
    })?;
    dealer.finish(&description)
}

enum Dealer {
    Labels(Vec<Vec<u8>>),
    /// Each part is open only while it is written, so there may be more than file descriptors.
    Parts {
        hidden: tempfile::TempDir,
        folder: PathBuf,
        pending: Vec<Vec<u8>>,
        limit: usize,
    },
}

impl Dealer {
    fn new(target: &Target, buckets: u32) -> Result<Dealer> {
        let Some(folder) = target.into.clone() else {
            return Ok(Dealer::Labels((0..buckets).map(|bucket| label(bucket, buckets)).collect()));
        };
        let is_free =
            fs::read_dir(&folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
        anyhow::ensure!(is_free, "{} already exists; remove it first", folder.display());
        let create = || {
            let parent = std::path::absolute(&folder)?.with_file_name("");
            fs::create_dir_all(&parent)?;
            let mode = std::os::unix::fs::PermissionsExt::from_mode(0o777);
            tempfile::Builder::new().prefix(".partition-").permissions(mode).tempdir_in(parent)
        };
        let hidden = create().with_context(|| format!("cannot create {}", folder.display()))?;
        let limit = (memory::for_data()? / 2 / buckets as usize).min(128 << 10);
        Ok(Dealer::Parts { hidden, folder, pending: vec![Vec::new(); buckets as usize], limit })
    }

    #[inline]
    fn deal(&mut self, bucket: u32, row: &[u8], output: &mut Output) -> Result<()> {
        match self {
            Dealer::Labels(labels) => output.pair(&labels[bucket as usize], row)?,
            Dealer::Parts { hidden, folder, pending, limit } => {
                let rows = &mut pending[bucket as usize];
                rows.extend_from_slice(row);
                rows.push(b'\n');
                if rows.len() >= *limit {
                    append(hidden, bucket as usize, rows)
                        .with_context(|| format!("cannot write {}", folder.display()))?;
                }
            }
        }
        Ok(())
    }

    fn finish(self, description: &Description) -> Result<()> {
        let Dealer::Parts { hidden, folder, mut pending, .. } = self else { return Ok(()) };
        let mut commit = || {
            pending
                .iter_mut()
                .enumerate()
                .try_for_each(|(bucket, rows)| append(&hidden, bucket, rows))?;
            fs::write(
                hidden.path().join(stored::FILE_NAME),
                stored::lines(description).join("\n") + "\n",
            )?;
            for entry in fs::read_dir(&hidden)? {
                File::open(entry?.path())?.sync_all()?;
            }
            File::create(hidden.path().join("_SUCCESS"))?;
            fs::rename(&hidden, &folder)
        };
        commit().with_context(|| format!("cannot write {}", folder.display()))
    }
}

fn append(folder: &tempfile::TempDir, bucket: usize, rows: &mut Vec<u8>) -> io::Result<()> {
    let path = folder.path().join(format!("part-{bucket:05}"));
    File::options().create(true).append(true).open(path)?.write_all(rows)?;
    rows.clear();
    Ok(())
}
