//! The flags that size a Bloom filter.

#[derive(clap::Args)]
pub struct Size {
    /// How many distinct keys the filter is for
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    pub capacity: u64,
    /// The share of other keys that may pass
    #[arg(long, value_name = "P", default_value_t = 0.01, value_parser = parse_rate, allow_hyphen_values = true)]
    pub error_rate: f64,
}

pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (1e-18..1.0).contains(rate));
    rate.ok_or("it must be a number between 0 and 1, such as 0.01")
}
