//! What the cluster's site files say, and what a job does about it.

use anyhow::{Result, bail};
use job::flags::Configuration;
use job::pins::{self, Pin};
use job::properties::{
    COMPARATOR, COMPRESS, PARTITION_FIELDS, RECORD_DELIMITER, REDUCERS, TRUNCATE_LIMIT,
};
use job::{Job, Properties};
use protocol::text::excerpt;

use crate::client::Client;

/// Its `main` prints every property that a job would start with.
const PRINT_CONFIGURATION: &str = "org.apache.hadoop.mapred.JobConf";

/// These change a result and have no neutral value. An empty one would not do, since a node's own
/// site files then fill it in again.
const WITHOUT_PIN: [&str; 2] = [RECORD_DELIMITER, PARTITION_FIELDS];
/// A task must get the name of its file whole, and HDFS allows so many characters in one.
const LONGEST_PATH: u64 = 8000;
const PATH_FILTER: &str = "mapreduce.input.pathFilter.class";

/// It knows no property if Hadoop cannot print them, as old versions cannot.
#[derive(Default)]
pub struct Site(Configuration);

impl Site {
    pub fn read(client: &Client) -> Site {
        let printed = client.run(client.command(&[PRINT_CONFIGURATION], &[])).unwrap_or_default();
        let mut configuration = Configuration::default();
        // A site's own script may print a line before or after it.
        let start = printed.find("<configuration>");
        let end = printed.rfind("</configuration>").map(|at| at + "</configuration>".len());
        let xml = start.zip(end).and_then(|(start, end)| printed.get(start..end));
        match configuration.add(xml.unwrap_or_default()) {
            Ok(()) => Site(configuration),
            Err(_) => Site::default(),
        }
    }

    pub fn is_known(&self) -> bool {
        self.0.properties.iter().next().is_some()
    }

    pub fn properties(&self) -> &Properties {
        &self.0.properties
    }

    /// Sets each property that the job's result depends on and that the user has not set. It fails
    /// if the site would overrule one of them.
    pub fn pin(&self, job: &mut Job) -> Result<()> {
        let of_job = pins::of_job(job);
        for &(name, value) in pins::HARMLESS_IF_FINAL.iter().chain(&pins::ESSENTIAL).chain(&of_job)
        {
            if job.properties.get(name).is_none() {
                job.properties.set(name, value);
            }
        }
        for (name, wanted) in job.properties.iter() {
            self.ensure_allows(name, wanted)?;
        }
        for name in WITHOUT_PIN.into_iter().filter(|name| job.properties.get(name).is_none()) {
            if let Some(value) = self.properties().get(name) {
                bail!(
                    "a site file sets {name} to {}, which would change the result, \
                     and no job can unset it; if you want that value, give it with -D",
                    excerpt(value)
                );
            }
        }
        Ok(())
    }

    /// A node gives its tasks a final value, whatever the job says.
    fn ensure_allows(&self, name: &str, wanted: &str) -> Result<()> {
        if self.0.is_final(name)
            && let Some(value) = self.properties().get(name).filter(|&value| value != wanted)
            && could_change_rows(name, value)
        {
            bail!(
                "a site file sets {name} to {} and calls that final, but this job needs {}; \
                 ask for that to be lifted, or if you want the site's value, give it with -D",
                excerpt(value),
                excerpt(wanted)
            );
        }
        Ok(())
    }

    /// A warning, if the site keeps some files from all jobs.
    pub fn warning(&self) -> Option<String> {
        let class = self.properties().get(PATH_FILTER)?;
        Some(format!("a site file sets {PATH_FILTER}, so jobs skip the files that {class} rejects"))
    }
}

/// Whether tasks that get this value in place of the job's own may write other rows.
fn could_change_rows(name: &str, value: &str) -> bool {
    if name == TRUNCATE_LIMIT {
        return value.trim().parse().is_ok_and(|limit: u64| limit < LONGEST_PATH);
    }
    let is_among = |pins: &[Pin]| pins.iter().any(|&(pinned, _)| pinned == name);
    let is_of_shuffle = name.starts_with("stream.") || name.starts_with("mapreduce.partition.");
    let is_listed = [COMPARATOR, COMPRESS, REDUCERS].contains(&name) || WITHOUT_PIN.contains(&name);
    (is_of_shuffle || is_listed || is_among(&pins::ESSENTIAL))
        && !is_among(&pins::HARMLESS_IF_FINAL)
}
