//! Writes a job as the flags that make Hadoop run it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::command::Command;
use crate::implied::{CACHE_ARCHIVES, CACHE_FILES};
use crate::job::{Job, Shipped};

/// The characters that are percent-encoded in the URI of a shipped file.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'@').remove(b'.').remove(b'-').remove(b'_');

/// The words that follow `hadoop jar hadoop-streaming.jar`, grouped by option.
pub fn print(job: &Job) -> Vec<Vec<String>> {
    let mut options = Vec::new();
    let mut add = |name: &str, value: Option<String>| {
        if let Some(value) = value {
            options.push(vec![name.to_owned(), value]);
        }
    };
    for (name, value) in job.properties.iter() {
        add("-D", Some(format!("{name}={value}")));
    }
    add("-files", uri_list(&job.files));
    add("-archives", uri_list(&job.archives));
    for input in &job.inputs {
        add("-input", Some(input.clone()));
    }
    add("-output", Some(job.output.clone()));
    add("-inputformat", job.input_format.clone());
    add("-mapper", job.mapper.as_ref().map(Command::to_hadoop));
    add("-combiner", job.combiner.as_ref().map(Command::to_hadoop));
    add("-partitioner", job.partitioner.clone());
    add("-reducer", job.reducer.as_ref().map(Command::to_hadoop));
    add("-outputformat", job.output_format.clone());
    for (name, value) in &job.env {
        add("-cmdenv", Some(format!("{name}={value}")));
    }
    if job.lazy_output {
        options.push(vec!["-lazyOutput".to_owned()]);
    }
    options
}

/// Moves the shipped items that lie on a cluster to the properties of the distributed cache.
///
/// Given `-files`, Hadoop's client would copy such an item to its staging folder if that is on
/// another file system. Under the local runner, it then cannot find the copy.
pub fn name_in_cache(job: &mut Job, is_on_cluster: impl Fn(&Shipped) -> bool) {
    for (items, name) in [(&mut job.files, CACHE_FILES), (&mut job.archives, CACHE_ARCHIVES)] {
        let moved: Vec<_> = items.extract_if(.., |item| is_on_cluster(item)).collect();
        let Some(list) = uri_list(&moved) else { continue };
        match job.properties.get(name) {
            Some(own) => job.properties.set(name, format!("{own},{list}")),
            None => job.properties.set(name, list),
        }
    }
}

fn uri_list(files: &[Shipped]) -> Option<String> {
    if files.is_empty() {
        return None;
    }
    let uris: Vec<_> = files.iter().map(uri).collect();
    Some(uris.join(","))
}

/// `SOURCE#LINK`, or just `SOURCE` if the link has the file's own name.
fn uri(file: &Shipped) -> String {
    let source = utf8_percent_encode(&file.source, ENCODED);
    if file.source.rsplit('/').next() == Some(&file.link) {
        return source.to_string();
    }
    format!("{source}#{}", utf8_percent_encode(&file.link, ENCODED))
}
