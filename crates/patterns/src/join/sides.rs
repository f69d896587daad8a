//! The flags of the two tables: each record flag for both, or as `--left-...` and `--right-...`.

use std::ffi::OsString;
use std::str::FromStr;

use clap::builder::Resettable;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use record::{Column, Columns, Reading, split_list};

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    pub fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }

    pub fn other(self) -> Side {
        Side::BOTH[1 - self as usize]
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum JoinType {
    #[default]
    Inner,
    Left,
    Right,
    Full,
    /// The left rows that match
    Semi,
    /// The left rows that do not
    Anti,
}

impl JoinType {
    /// Whether the rows of this side that match nothing are in the result.
    pub fn keeps_unmatched(self, side: Side) -> bool {
        use JoinType::*;
        matches!((self, side), (Full, _) | (Left | Anti, Side::Left) | (Right, Side::Right))
    }

    /// Whether the result has the columns of this side.
    pub fn shows(self, side: Side) -> bool {
        side == Side::Left || !matches!(self, JoinType::Semi | JoinType::Anti)
    }

    /// No mapper knows which held rows the others have matched.
    pub fn can_hold(self, side: Side) -> bool {
        !self.keeps_unmatched(side) && self.shows(side.other())
    }
}

/// The key columns of each side.
#[derive(Clone)]
pub struct On(pub [Vec<Column>; 2]);

impl FromStr for On {
    type Err = String;

    fn from_str(text: &str) -> Result<On, String> {
        let is_pairs = split_list(text, '=').count() > 2;
        let mut sides = [Vec::new(), Vec::new()];
        for pair in if is_pairs { split_list(text, ',').collect() } else { vec![text] } {
            let lists: Vec<Columns> =
                split_list(pair, '=').map(str::parse).collect::<Result<_, _>>()?;
            match &lists[..] {
                [left @ right] | [left, right] if left.0.len() == right.0.len() => {
                    sides[0].extend_from_slice(&left.0);
                    sides[1].extend_from_slice(&right.0);
                }
                _ => {
                    return Err("write COLS, or COLS=COLS with as many columns on each side".into());
                }
            }
        }
        sides.iter_mut().flatten().for_each(|column| column.descending = false);
        Ok(On(sides))
    }
}

pub struct Readings(pub [Reading; 2]);

fn record_flags() -> Command {
    Reading::augment_args(Command::new("mr-join").no_binary_name(true))
}

impl Args for Readings {
    fn augment_args(command: Command) -> Command {
        let (mut command, flags) = (Reading::augment_args(command), record_flags());
        for side in Side::BOTH {
            command = command.args(flags.get_arguments().map(|flag| {
                let name = format!("{}-{}", side.name(), flag.get_long().unwrap_or_default());
                flag.clone().id(&name).long(&name).overrides_with(Resettable::Reset).hide(true)
            }));
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Readings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Readings, clap::Error> {
        let [left, right] = Side::BOTH.map(|side| {
            let (flags, mut words) = (record_flags(), Vec::new());
            // A side's own flags come last, and so win.
            for is_own in [false, true] {
                for flag in flags.get_arguments() {
                    let long = flag.get_long().unwrap_or_default();
                    let id = if is_own {
                        format!("{}-{long}", side.name())
                    } else {
                        flag.get_id().to_string()
                    };
                    let is_given = matches.value_source(&id) == Some(ValueSource::CommandLine);
                    for value in matches.get_raw(&id).filter(|_| is_given).into_iter().flatten() {
                        let word = words.push_mut(OsString::from(format!("--{long}")));
                        word.extend(
                            ["=".as_ref(), value]
                                .into_iter()
                                .filter(|_| flag.get_action().takes_values()),
                        );
                    }
                }
            }
            Reading::from_arg_matches(&flags.try_get_matches_from(words)?)
        });
        Ok(Readings([left?, right?]))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Readings::from_arg_matches(matches).map(|readings| *self = readings)
    }
}
