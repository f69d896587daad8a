//! The files that follow from the declarations of flags, of functions and of pipeline keys.
//!
//! These tests fail if such a file is out of date. `make generate` sets `TABMILL_GENERATE`, under
//! which they rewrite it instead.

use std::any::TypeId;
use std::fmt::Write;
use std::fs;

use clap::{Arg, ArgAction, Args, Command};
use expr::RecordFlags;
use record::Reading;

use crate::sandbox::{REPOSITORY, Sandbox};

const YAML_START: &str = "\
# `make generate` writes this file from `RecordFlags` in the expr crate, and from what that holds.
about: The flags that say how a table is written, and which of its rows count.
extends: table
params:
";

/// The flags of the first release. A user's pipeline may have its own use for any other name.
const FIRST_FLAGS: &str = "where format delimiter header no-header columns multiline log-format \
                           null decimal-comma time-format max-bad";

const TABLE_START: &str = "<!-- `make generate` writes this table. -->\n";

const TABLES_START: &str = "<!-- `make generate` writes the rest of this page. -->\n";

/// The flags that a pipeline offers, which are all but those that only a plan gives.
fn flags() -> Vec<Arg> {
    let command = RecordFlags::augment_args(Command::new("records"));
    let is_offered = |flag: &&Arg| flag.get_help_heading() == Some(Reading::HEADING);
    command.get_arguments().filter(is_offered).cloned().collect()
}

fn help(flag: &Arg) -> String {
    format!("{}.", flag.get_help().unwrap())
}

fn choices(flag: &Arg) -> Vec<String> {
    flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect()
}

/// The lines that declare the flag as a parameter of a pipeline.
fn parameter(flag: &Arg) -> String {
    let mut keys = Vec::new();
    if !flag.get_action().takes_values() {
        keys.push("type: flag".to_owned());
    } else if flag.get_value_parser().type_id() == TypeId::of::<u64>() {
        keys.extend(["type: int".to_owned(), "min: 0".to_owned()]);
    } else {
        keys.push("type: text".to_owned());
        if !choices(flag).is_empty() {
            keys.push(format!("choices: [{}]", choices(flag).join(", ")));
        }
    }
    if matches!(flag.get_action(), ArgAction::Append) {
        keys.push("repeats: true".to_owned());
    }
    if let [default] = flag.get_default_values() {
        keys.push(format!("default: {}", default.display()));
    }
    if !FIRST_FLAGS.split(' ').any(|name| flag.get_long() == Some(name)) {
        keys.push("yields: true".to_owned());
    }
    if !["where", "derive"].map(Some).contains(&flag.get_long()) {
        keys.push("heading: Reading the input".to_owned());
    }
    // A JSON string is a YAML string, so quotes keep a name such as `null` and any help as text.
    let quoted = |text: &str| serde_json::to_string(text).unwrap();
    keys.push(format!("help: {}", quoted(&help(flag))));
    format!("  {}:\n    {}\n", quoted(flag.get_long().unwrap()), keys.join("\n    "))
}

/// The flag's row in the manual's table.
fn row(flag: &Arg) -> String {
    let mut usage = format!("--{}", flag.get_long().unwrap());
    if flag.get_action().takes_values() {
        write!(usage, " {}", flag.get_value_names().unwrap()[0]).unwrap();
    }
    let meaning = help(flag).replace('<', "&lt;").replace('|', "\\|");
    format!("| `{usage}` | {meaning} |\n")
}

fn read(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap()
}

#[track_caller]
fn must_hold(name: &str, wanted: &str) {
    if std::env::var_os("TABMILL_GENERATE").is_some() {
        fs::write(format!("{REPOSITORY}/{name}"), wanted).unwrap();
    }
    assert!(read(name) == wanted, "{name} is out of date; run `make generate`");
}

#[test]
fn the_pipelines_offer_the_flags_over_records() {
    let parameters: String = flags().iter().map(parameter).collect();
    must_hold("pipelines/bases/records.yaml", &format!("{YAML_START}{parameters}"));
}

#[test]
fn the_manual_lists_the_flags_over_records() {
    let page = read("docs/records.md");
    let (before, from_table) = page.split_once(TABLE_START).unwrap();
    let (_, after) = from_table.split_once("\n\n").unwrap();
    let rows: String = flags().iter().map(row).collect();
    let table = format!("| Flag | Meaning |\n| --- | --- |\n{rows}");
    must_hold("docs/records.md", &format!("{before}{TABLE_START}{table}\n{after}"));
}

#[test]
fn the_manual_lists_the_functions() {
    let page = read("docs/functions.md");
    let (before, _) = page.split_once(TABLES_START).unwrap();
    let mut tables = String::new();
    for expr::Group { name, functions } in &expr::GROUPS {
        write!(tables, "\n## {name}\n\n| Function | Gives | Example | Result |\n").unwrap();
        tables += "| --- | --- | --- | --- |\n";
        for function @ expr::Function { help, example: (example, result), .. } in *functions {
            let cells = [function.usage(), example.to_string(), result.to_string()];
            let [usage, example, result] = cells.map(|cell| cell.replace('|', "\\|"));
            writeln!(tables, "| `{usage}` | {help} | `{example}` | `{result}` |").unwrap();
        }
    }
    must_hold("docs/functions.md", &format!("{before}{TABLES_START}{tables}"));
}

#[test]
fn the_manual_lists_the_keys_of_a_pipeline() {
    let schema: serde_json::Value =
        serde_json::from_slice(&Sandbox::new().stdout("tabmill schema")).unwrap();
    let part = |name: &str| &schema["definitions"][name];
    let page = read("docs/pipeline-keys.md");
    let (before, _) = page.split_once(TABLES_START).unwrap();
    let mut tables = String::new();
    for (heading, node) in [
        ("The file", &schema),
        ("A parameter", part("Param")),
        ("An entry under `jobs`", part("JobEntry")),
        ("`repeat`", part("RepeatEntry")),
        ("`every-job`", part("Shared")),
        ("`store`", part("RunEntry")),
    ] {
        write!(tables, "\n## {heading}\n\n| Key | Meaning |\n| --- | --- |\n").unwrap();
        for (key, property) in node["properties"].as_object().unwrap() {
            let meaning = property["description"].as_str().expect(key).replace('\n', " ");
            writeln!(tables, "| `{key}` | {} |", meaning.trim_end_matches('.')).unwrap();
        }
    }
    must_hold("docs/pipeline-keys.md", &format!("{before}{TABLES_START}{tables}"));
}
