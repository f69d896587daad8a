//! What a job takes from this machine, and would not have on a cluster: variables and files.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use host::mentions::{self, Certainty};
use local::shown;

use crate::request::Dialect;
use crate::trials::changes::WITH_OWN_VARIABLES;
use crate::trials::{Attempt, Laboratory, SeenJob, Variable, Variation};

/// Names the user's variables without which `matters` does not hold for an attempt. It is known to
/// hold with all of them, and not with none.
pub fn variables_advice(
    laboratory: &mut Laboratory,
    job: &SeenJob,
    matters: impl Fn(&Attempt) -> bool,
) -> Result<String> {
    let words = words_of(job);
    let is_named =
        |variable: &Variable| variable.name.to_str().is_some_and(|name| words.contains(name));
    let mut variables = laboratory.setting.environment.withheld.clone();
    variables.sort_by_key(|variable| !is_named(variable));
    // This is a binary search for the shortest start of the list that has the effect.
    let mut too_few = 0;
    let mut enough = variables.len();
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        let variation = Variation::of(&WITH_OWN_VARIABLES).with_variables(&variables[..middle]);
        if matters(&laboratory.attempt(variation)?) {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    let needed = variables[..enough].last();
    let name = needed.map_or("".into(), |variable| variable.name.to_string_lossy());
    Ok(variable_advice(&name, laboratory.setting.request.dialect))
}

fn variable_advice(name: &str, dialect: Dialect) -> String {
    let ship = dialect.choose("under `files`", "with -files");
    let set = dialect.choose("under `env`", "with -cmdenv");
    let way_out = match name {
        "PATH" => format!("It runs a program from one of your own folders; ship that {ship}."),
        "HOME" => format!("It reads a file or a module from your home folder; ship that {ship}."),
        "PYTHONPATH" | "PERL5LIB" | "RUBYLIB" | "NODE_PATH" => {
            format!("It imports a module that is not shipped; ship that {ship}.")
        }
        _ => format!("A cluster does not pass it on; set it {set}."),
    };
    format!("Likely bug: it needs your environment variable {}. {way_out}", shown(name))
}

/// Advice for a failure that neither the user's variables alone nor the files alone would mend.
pub fn advice_from_message(message: &str, job: &SeenJob, dialect: Dialect) -> Option<String> {
    let cause = message.lines().next().unwrap_or_default();
    let is_in_cause = |link: &str| {
        let stem = Path::new(link).file_stem().unwrap_or_default().to_string_lossy();
        cause.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == stem)
    };
    let says_it_is_missing = ["No module named", "No such file", "not found"];
    if says_it_is_missing.iter().any(|words| cause.contains(words))
        && job.mentioned.relative.iter().any(|file| is_in_cause(&file.link))
    {
        return Some(files_advice(job, dialect));
    }
    let says_it_is_unset = ["environ[", "unbound variable", "parameter not set"];
    says_it_is_unset.iter().any(|words| message.contains(words)).then(|| {
        let set = dialect.choose("under `env`", "with -cmdenv");
        format!(
            "Likely bug: it needs an environment variable that the job does not set. Set it {set}."
        )
    })
}

pub fn files_advice(job: &SeenJob, dialect: Dialect) -> String {
    let names: Vec<_> = job.mentioned.relative.iter().map(|file| shown(&file.link)).collect();
    format!(
        "Likely bug: it needs a file or a module that is not shipped. Add {} to {}.",
        names.join(" or "),
        dialect.choose("its `files`", "-files")
    )
}

/// The words of the job's commands and scripts.
fn words_of(job: &SeenJob) -> BTreeSet<String> {
    mentions::in_job(&job.job, Certainty::Possible).into_iter().collect()
}

/// A note if a Python script imports a shipped module, and may not find it.
///
/// YARN keeps each shipped file in a folder of its own, and links to it. Python follows the link,
/// and looks for modules beside the script itself.
pub fn note_on_imports(job: &SeenJob) -> Option<String> {
    let words = BTreeSet::from_iter(mentions::in_scripts(&job.job, Certainty::Likely));
    let is_imported = |link: &str| {
        let is_run = job
            .job
            .commands()
            .any(|command| command.words().iter().any(|word| word.ends_with(link)));
        !is_run && link.strip_suffix(".py").is_some_and(|module| words.contains(module))
    };
    let module = job.job.files.iter().find(|file| is_imported(&file.link))?;
    let sets_path = words.iter().any(|word| word.starts_with("sys.path"))
        || job.job.env.iter().any(|(name, _)| name == "PYTHONPATH");
    (!sets_path).then(|| {
        format!(
            "on YARN, each shipped file of job `{}` lies in a folder of its own, so Python will not \
             find {} beside the script. Set PYTHONPATH=. for the job.",
            job.name,
            shown(&module.link)
        )
    })
}
