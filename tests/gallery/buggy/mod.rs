//! Each of these jobs has one bug.

mod combiners;
mod last_keys;
mod needs;
mod output;
mod reducers;
mod splits;

const SUM_WITHOUT_END: &str =
    r#"awk -F'\t' 'NR > 1 && $1 != key { print key "\t" sum; sum = 0 } { key = $1; sum += $2 }'"#;
