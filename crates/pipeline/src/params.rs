//! A pipeline's parameters as command-line flags, and the values that a call gives them.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use indexmap::IndexMap;

use crate::Pipeline;
use crate::document::{Kind, Param};
use crate::scope::Value;

/// The parameter that is given without a flag.
const POSITIONAL: &str = "input";

/// The flags of `tabmill run` and of the commands that take what it takes. Some are only held
/// back, so that no stored pipeline loses a parameter to them.
const TAKEN: &str = "o output overwrite resume until keep j jobs memory reducers split-size tmp engine \
                     hadoop streaming-jar D report stats find-bad-record as q quiet h help";

pub fn check(name: &str, param: &Param) -> Result<(), String> {
    if TAKEN.split(' ').any(|taken| taken == name) {
        return Err(format!("`{name}` is a flag of `tabmill run` itself; choose another name"));
    }
    let problem = match (param.kind, &param.default) {
        (kind, _) if name == POSITIONAL && kind != Kind::Path => {
            "`input` must have the type `path`"
        }
        (kind, _) if kind != Kind::Text && !param.choices.is_empty() => {
            "only `text` takes `choices`"
        }
        (kind, _) if kind != Kind::Int && param.min.is_some() => "only `int` takes `min`",
        (kind, _) if kind != Kind::Text && param.repeats => "only `text` takes `repeats`",
        (Kind::Flag, Some(default)) if default != "false" => "a flag is off unless it is given",
        (Kind::Int, Some(default)) if default.parse::<i64>().is_err() => {
            "the default is not a whole number"
        }
        (Kind::Int, Some(default)) if default.parse().ok() < param.min => {
            "the default is below `min`"
        }
        (_, Some(default)) if !param.choices.is_empty() && !param.choices.contains(default) => {
            "the default is not among the choices"
        }
        _ => return Ok(()),
    };
    Err(problem.to_owned())
}

/// Distinct from the names of the caller's own arguments.
fn id(name: &str) -> String {
    format!("param:{name}")
}

impl Pipeline {
    pub fn flags(&self) -> impl Iterator<Item = Arg> {
        self.params.iter().map(|(name, param)| self.flag(name, param))
    }

    fn flag(&self, name: &str, param: &Param) -> Arg {
        let arg = Arg::new(id(name)).help(param.help.clone());
        let arg = match name.parse::<char>() {
            Ok(letter) => arg.short(letter).alias(name.to_owned()),
            Err(_) if name == POSITIONAL => arg,
            Err(_) => arg.long(name.to_owned()),
        };
        if param.kind == Kind::Flag {
            return arg.action(ArgAction::SetTrue);
        }
        let arg = match &param.default {
            Some(default) => arg.default_value(default.clone()),
            None => arg.required(param.required.unwrap_or(self.needed.contains(name))),
        };
        let arg = arg.value_name(name.to_uppercase());
        let arg = if param.repeats { arg.action(ArgAction::Append) } else { arg };
        match param.kind {
            // A flag that took many paths would swallow the positional ones.
            Kind::Path if name != POSITIONAL && self.params.contains_key(POSITIONAL) => {
                arg.action(ArgAction::Append).value_parser(value_parser!(PathBuf))
            }
            Kind::Path => {
                arg.action(ArgAction::Append).num_args(1..).value_parser(value_parser!(PathBuf))
            }
            Kind::Int => arg
                .allow_negative_numbers(true)
                .value_parser(value_parser!(i64).range(param.min.unwrap_or(i64::MIN)..)),
            _ if param.choices.is_empty() => arg.allow_hyphen_values(true),
            _ => arg.value_parser(PossibleValuesParser::new(param.choices.clone())),
        }
    }

    pub(crate) fn values(&self, matches: &ArgMatches) -> IndexMap<String, Value> {
        fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
            matches.get_many::<T>(&id(name)).into_iter().flatten().cloned().collect()
        }
        let value = |name: &str, param: &Param| match param.kind {
            Kind::Flag => Value::Flag(matches.get_flag(&id(name))),
            Kind::Int => {
                Value::Words(all::<i64>(matches, name).iter().map(i64::to_string).collect())
            }
            Kind::Text => Value::Words(all(matches, name)),
            Kind::Path => Value::Paths(all(matches, name)),
        };
        let entry = |(name, param): (&String, _)| (name.clone(), value(name, param));
        self.params.iter().map(entry).collect()
    }
}
