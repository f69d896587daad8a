//! The flags that size a Bloom filter.

/// Below this rate, a key would need about as many hashes as a filter may have.
const LEAST_RATE: f64 = 1e-18;

#[derive(clap::Args)]
pub struct Size {
    /// How many distinct keys the filter is for
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    pub capacity: u64,
    /// The share of other keys that may pass
    #[arg(long, value_name = "P", default_value_t = 0.01)]
    #[arg(value_parser = parse_rate, allow_hyphen_values = true)]
    pub error_rate: f64,
}

/// Parses the value of `--error-rate`.
pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(rate) if (LEAST_RATE..1.0).contains(&rate) => Ok(rate),
        _ => Err("it must be a number between 0 and 1, such as 0.01"),
    }
}
