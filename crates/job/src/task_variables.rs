//! The variables that a cluster sets for a job's map or reduce tasks, because properties ask for
//! them.

use std::collections::BTreeMap;

use crate::events::TaskId;
use crate::properties::Properties;

/// This holds for a kind of task that has no list of its own.
const FOR_ALL_TASKS: &str = "mapred.child.env";

/// Whether the property of this name sets such variables.
pub fn are_set_by(property: &str) -> bool {
    let lists = ["mapreduce.map.env", "mapreduce.reduce.env", FOR_ALL_TASKS];
    lists.iter().any(|list| property.starts_with(list))
}

/// The variables of a task, in order of name.
///
/// `mapreduce.map.env` holds a list `A=1,B=2`, and `mapreduce.map.env.A` holds one value that may
/// have commas. `inherited` looks up a variable that a value names as `$NAME`.
pub fn of_task(
    properties: &Properties,
    task: TaskId,
    inherited: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    let property = format!("mapreduce.{}.env", task.kind());
    let list = properties.get(&property).or(properties.get(FOR_ALL_TASKS)).unwrap_or_default();
    let mut variables: BTreeMap<_, _> =
        list.split(',').filter_map(|item| item.split_once('=')).collect();
    let prefix = format!("{property}.");
    for (name, value) in properties.iter() {
        if let Some(variable) = name.strip_prefix(&prefix) {
            variables.insert(variable, value);
        }
    }
    variables.retain(|name, _| !name.is_empty() && name_at_start(name) == *name);
    variables.iter().map(|(&name, value)| (name.to_owned(), expand(value, &inherited))).collect()
}

/// As on a cluster, a variable that is not set stands for nothing.
fn expand(mut value: &str, inherited: impl Fn(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    while let Some((before, after)) = value.split_once('$') {
        let name = name_at_start(after);
        expanded += before;
        expanded += &if name.is_empty() { "$".into() } else { inherited(name).unwrap_or_default() };
        value = &after[name.len()..];
    }
    expanded + value
}

/// The name of a variable with which the text starts. It is empty if there is none.
fn name_at_start(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return "";
    }
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}
