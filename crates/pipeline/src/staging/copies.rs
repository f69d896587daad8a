//! Copies the inputs that no engine can read in place: streams, and text in UTF-16.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;
use host::codec;
use job::{Engine, InputFile, Properties, Storage};
use protocol::compression::Compression;

use super::text::{self, Text};

const COPY_BUFFER_BYTES: usize = 128 << 10;

/// The property that lists the codecs which a cluster has beside Hadoop's own.
const EXTRA_CODECS: &str = "io.compression.codecs";
const HADOOP_PACKAGE: &str = "org.apache.hadoop.";

/// Where the tasks run, which decides the codecs that their input can have.
#[derive(Clone, Copy, PartialEq)]
pub enum TaskSite {
    ThisMachine,
    Cluster,
}

impl TaskSite {
    pub fn of(engine: &dyn Engine) -> TaskSite {
        if engine.storage().is_some() { TaskSite::Cluster } else { TaskSite::ThisMachine }
    }
}

pub struct Stager<'a> {
    pub site: TaskSite,
    pub storage: Option<&'a dyn Storage>,
    /// The folder for the copies.
    pub scratch: &'a Path,
    /// Those that the user set for every job.
    pub properties: &'a Properties,
}

impl Stager<'_> {
    /// Makes sure that tasks will read the file as text. If that takes a copy, it returns the copy.
    pub fn stage(&self, file: &InputFile) -> Result<Option<InputFile>> {
        if self.is_left_to_cluster(file) {
            return Ok(None);
        }
        self.copy_if_needed(file).map_err(|error| self.explain(file, &error))
    }

    /// Does what [`Stager::stage`] can do without opening the file.
    pub fn check_name(&self, file: &InputFile) -> Result<()> {
        if self.is_left_to_cluster(file) {
            return Ok(());
        }
        text::refuse_by_name(&file.path).map_err(|error| self.explain(file, &error))
    }

    /// Whether the file is in a codec that we lack and the cluster has, such as Snappy.
    ///
    /// Hadoop reads a file as text if it has no codec for it. So a codec that does not come with
    /// Hadoop, such as LZO, counts only if the user says that the cluster has it.
    fn is_left_to_cluster(&self, file: &InputFile) -> bool {
        let Some(format) = Compression::in_hadoop(&file.path) else { return false };
        let extra = self.properties.get(EXTRA_CODECS).unwrap_or_default();
        let is_on_cluster =
            |class: &&str| class.starts_with(HADOOP_PACKAGE) || extra.contains(class);
        self.site == TaskSite::Cluster
            && file.is_regular
            && !codec::is_supported(format)
            && format.hadoop_classes().iter().any(is_on_cluster)
    }

    fn copy_if_needed(&self, file: &InputFile) -> io::Result<Option<InputFile>> {
        let text = Text::open(file, self.storage)?;
        // Files under /proc claim to be empty.
        let has_true_size = file.is_regular && (file.len > 0 || text.is_empty());
        // Few clusters have the native library that reads Zstandard.
        let is_unreadable_on_cluster = self.storage.is_some()
            && file.uri().is_none()
            && Compression::in_hadoop(&file.path) == Some(Compression::Zstd);
        if has_true_size && !text.is_utf16() && !is_unreadable_on_cluster {
            return Ok(None);
        }
        self.copy(text::shown(&file.path), text).map(Some)
    }

    /// Writes the text as UTF-8, under its own name without a codec's extension.
    fn copy(&self, name: &Path, text: Text) -> io::Result<InputFile> {
        let was_compressed = Compression::in_hadoop(name).is_some();
        let base = if was_compressed { name.file_stem() } else { name.file_name() };
        let path = tempfile::tempdir_in(self.scratch)?.keep().join(base.unwrap_or_default());

        let mut utf8 =
            DecodeReaderBytesBuilder::new().bom_sniffing(text.is_utf16()).build(text.into_reader());
        let mut copy = BufWriter::with_capacity(COPY_BUFFER_BYTES, File::create(&path)?);
        let len = io::copy(&mut utf8, &mut copy)?;
        copy.flush()?;
        Ok(InputFile::new(path, len))
    }

    fn explain(&self, file: &InputFile, error: &io::Error) -> Error {
        let name = text::shown(&file.path).display();
        match protocol::text::room_advice(error) {
            Some(advice) => anyhow!(
                "cannot copy {name} to {}: {error}; {advice}, or name another folder with --tmp",
                self.scratch.display()
            ),
            None => anyhow!("cannot read {name}: {error}"),
        }
    }
}
