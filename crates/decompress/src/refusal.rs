//! The errors for data that cannot be read. Each is worded to follow "cannot read NAME: ".

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};

use memchr::memmem;
use protocol::compression::Compression;

/// A message that is ready for the user. A decoder that reads from another passes it on as it is.
#[derive(Debug)]
struct Refusal(String);

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

pub fn is_refusal(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<Refusal>())
}

fn refusal(problem: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, Refusal(problem))
}

/// The error for a file in a codec of Hadoop's that Tabmill lacks. No other error of this crate has
/// the kind `Unsupported`, so a caller can leave such a file to a cluster.
pub fn unsupported(format: Compression) -> io::Error {
    let name = format.name();
    let problem = format!("Hadoop's {name} codec is not supported; decompress the file first");
    io::Error::new(ErrorKind::Unsupported, problem)
}

pub fn damaged(format: Compression, detail: impl Display) -> io::Error {
    let name = format.name();
    refusal(format!(
        "it is cut off, damaged or not in the {name} format ({detail}); fetch or make it again"
    ))
}

pub fn window_too_large(format: Compression, limit_bytes: u32) -> io::Error {
    let command = if format == Compression::Zstd { "zstd -dc --long=31" } else { "xz -dc" };
    refusal(format!(
        "it was compressed with a window of more than {} MiB; unpack it first with `{command}`",
        limit_bytes >> 20
    ))
}

pub fn too_many_layers(limit: usize) -> io::Error {
    refusal(format!("it is compressed more than {limit} times over; unpack it first"))
}

/// For a file that Hadoop has handed to a mapper as it is stored.
pub fn not_unpacked_by_engine(format: Compression) -> io::Error {
    let name = format.name();
    let way_out = match format {
        Compression::Gzip | Compression::Bzip2 | Compression::Zstd => {
            format!("end its name with .{}, or unpack it first", format.extension())
        }
        _ => "unpack it first".to_owned(),
    };
    refusal(format!(
        "it reached the mapper in the {name} format, because Hadoop Streaming unpacks a file \
         only by its extension; {way_out}"
    ))
}

/// For a format that is known by `head`, its first bytes, and that has no decoder.
pub fn not_text(format: Compression, head: &[u8]) -> io::Error {
    refusal(match format {
        Compression::Zip => zip_problem(head).to_owned(),
        Compression::SevenZip => "it is a 7z archive; extract its files with `7z x` first".into(),
        _ => format!("it is in the {} format; unpack it first", format.name()),
    })
}

/// A workbook is a zip archive too. The names of its first members give it away.
fn zip_problem(head: &[u8]) -> &'static str {
    let holds = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let office_members = ["[Content_Types].xml", "_rels/.rels", "docProps/", "xl/work", "xl/_rels"];
    if holds("vnd.oasis.opendocument.spreadsheet") {
        "it is an OpenDocument workbook (ods), which is a zip archive; save the sheet as CSV first"
    } else if office_members.into_iter().any(holds) {
        "it is an Excel workbook (xlsx) or another Office file, which is a zip archive; \
         save the sheet as CSV first"
    } else {
        "it is a zip archive, or a workbook such as xlsx; \
         extract its files with `unzip` first, or save the sheet as CSV"
    }
}
