//! Finds the cause of a failure in what a command has written to stderr.

/// How clap starts an error, and the lines with which it goes on to speak of the executable's own
/// command line, which the user of a pipeline has not typed.
const USAGE_ERROR: &str = "error: ";
const USAGE_LINES: [&str; 2] = ["Usage: ", "For more information, try"];

/// The lines of a command that has failed, in two groups.
pub struct Complaint {
    /// Its last error, without its own name before that.
    pub cause: Vec<String>,
    /// What it said before, such as warnings.
    pub earlier: Vec<String>,
}

impl Complaint {
    /// By the Unix custom, an error starts with the name of its program. If no line does, all are
    /// taken for the cause. It is `None` if the command has said nothing.
    pub fn find(program: &str, lines: &[String]) -> Option<Complaint> {
        let own_start = format!("{program}: ");
        let start_of = |line: &str| {
            [&own_start, USAGE_ERROR].into_iter().find(|start| line.starts_with(start))
        };
        let first = lines.iter().rposition(|line| start_of(line).is_some()).unwrap_or(0);
        let (earlier, from_error) = lines.split_at(first);

        let is_usage = |line: &&String| USAGE_LINES.iter().any(|start| line.starts_with(start));
        let filled = from_error.iter().filter(|line| !line.trim().is_empty());
        let mut cause: Vec<String> = filled.take_while(|line| !is_usage(line)).cloned().collect();
        let Some(first_line) = cause.first_mut() else {
            return (!lines.concat().trim().is_empty())
                .then(|| Complaint { cause: lines.to_vec(), earlier: Vec::new() });
        };
        first_line.drain(..start_of(first_line).map_or(0, str::len));
        Some(Complaint { cause, earlier: earlier.to_vec() })
    }
}
