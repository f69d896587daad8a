//! From a job to its flags.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{Command, Job, Shipped};

const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'@').remove(b'.').remove(b'-').remove(b'_');

/// The words that follow `hadoop jar hadoop-streaming.jar`, each option with its value.
pub fn print(job: &Job) -> Vec<Vec<String>> {
    let mut options = Vec::new();
    let mut add = |name: &str, value: Option<String>| {
        options.extend(value.map(|value| vec![name.to_owned(), value]))
    };
    for (name, value) in job.properties.iter() {
        add("-D", Some(format!("{name}={value}")));
    }
    add("-files", uris(&job.files));
    add("-archives", uris(&job.archives));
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
    options.extend(job.lazy_output.then(|| vec!["-lazyOutput".to_owned()]));
    options
}

fn uris(items: &[Shipped]) -> Option<String> {
    let uri = |Shipped { source, link }: &Shipped| {
        let is_renamed = source.rsplit('/').next() != Some(link);
        let [source, link] = [source, link].map(|text| utf8_percent_encode(text, NOT_IN_URI));
        if is_renamed { format!("{source}#{link}") } else { source.to_string() }
    };
    (!items.is_empty()).then(|| items.iter().map(uri).collect::<Vec<_>>().join(","))
}
