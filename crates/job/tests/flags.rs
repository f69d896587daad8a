//! Any job survives the journey through a command line.

use std::process;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use tabmill_job::{Command, Job, Properties, Shipped, flags};

/// Short texts of the characters that options, quoting, lists and URIs treat specially.
const TEXT: &str = "[-a'\" \t\n,#%=$\\\\{}上]{0,5}";

fn words() -> impl Strategy<Value = Vec<String>> {
    vec(prop_oneof![4 => TEXT, 4 => "[a'\" ]{1,3}", 1 => "NONE|-input|-D"], 1..4)
}

fn command() -> impl Strategy<Value = Option<Command>> {
    option::of(words().prop_map(|words| Command::new(words).unwrap()))
}

fn shipped(prefix: &'static str) -> impl Strategy<Value = Vec<Shipped>> {
    btree_map(TEXT, option::of(TEXT), 0..3).prop_map(move |items| {
        let item = |(name, source): (String, Option<String>)| {
            let link = format!("{prefix}{name}");
            Shipped { source: format!("/{}", source.as_ref().unwrap_or(&link)), link }
        };
        items.into_iter().map(item).collect()
    })
}

prop_compose! {
    fn job()(
        inputs in vec(TEXT, 1..3),
        output in TEXT,
        [mapper, combiner, reducer] in [command(), command(), command()],
        classes in vec(option::of("a\\.B"), 3),
        lazy_output: bool,
        settings in vec(("[a-c.]{1,3}|mapred\\.reduce\\.tasks", TEXT), 0..4),
        files in shipped("f"),
        archives in shipped("a"),
        env in vec(("[A-C]", "[a=$'\"上]{0,3}"), 0..3),
    ) -> Job {
        let mut properties = Properties::default();
        for (name, value) in &settings {
            properties.set(name, value);
        }
        let [input_format, partitioner, output_format] = classes.try_into().unwrap();
        // With a slash before it, no path can be mistaken for an option.
        let inputs = inputs.iter().map(|input| format!("/{input}")).collect();
        let output = format!("/{output}");
        Job {
            inputs, output, mapper, combiner, reducer, input_format, partitioner, output_format,
            lazy_output, properties, files, archives, env,
        }
    }
}

proptest! {
    #[test]
    fn a_printed_job_parses_back_to_itself(job in job()) {
        let words = flags::print(&job).concat();
        let parsed = flags::parse(&words, &flags::NoFiles).unwrap().unwrap();
        prop_assert_eq!(parsed.job, job);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]
    #[test]
    fn a_real_shell_decodes_awkward_words(words in words()) {
        // The empty word is one that Hadoop cannot carry, so the command is always encoded.
        let mut all = ["printf", "%s|", ""].map(String::from).to_vec();
        all.extend_from_slice(&words);
        let text = Command::new(all).unwrap().to_hadoop();
        // The encoded form is `sh -c 'A' 'B'`, which a shell cuts as Hadoop does.
        let output = process::Command::new("sh").args(["-c", &text]).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        prop_assert_eq!(printed, format!("|{}|", words.join("|")));
    }
}
