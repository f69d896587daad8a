//! One whole case: its inputs and its command as a shell script, and what that should print.

use std::fmt::Write;

use fastrand::Rng;

use super::answer::{Order, To};
use super::evaluate::{Outcome, evaluate};
use super::format::Format;
use super::input::Input;
use super::query::{PIPELINES, Query};
use super::table::Table;
use super::value::{Kind, one_in, pick};

#[derive(Clone)]
pub struct Case {
    pipeline: &'static str,
    query: Query,
    /// One, or the left and the right side of a join.
    inputs: Vec<Input>,
    to: To,
    delivery: Delivery,
    /// Flags of `tabmill run` that must not change the rows.
    settings: Vec<String>,
}

/// The way by which the rows reach the test.
#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    Pipe,
    /// Stdout is an empty file, to which tasks may write as they go.
    File,
    /// `mr-table print` prints the folder of `-o`.
    FolderPrinted,
    /// The folder of `-o` is the input of a second run.
    FolderReadAgain,
}

/// What a case that succeeds should print.
pub struct Expected {
    pub header: String,
    pub body: String,
    pub is_ordered: bool,
}

impl Case {
    /// The number is the seed. It also picks the pipeline and the format in turn, so that even a
    /// short run has every pair of them.
    pub fn draw(number: u64) -> Case {
        let random = &mut Rng::with_seed(number);
        let pipeline = PIPELINES[number as usize % PIPELINES.len()];
        let format = Format::draw(random, number / PIPELINES.len() as u64);
        let (inputs, query) = if pipeline.starts_with("join") {
            draw_join(random, pipeline, format)
        } else {
            let input = Input::draw(random, format, Kind::Number);
            let query = Query::draw(random, pipeline, &input.table);
            (vec![input], query)
        };

        let mut to = pick(random, &[To::Tsv, To::Tsv, To::Csv, To::Jsonl]);
        let has_whole_rows = matches!(evaluate(&query, &inputs), Outcome::Lines { .. });
        if to == To::Csv && format == Format::Jsonl && has_whole_rows {
            // Whole JSON rows have no columns for CSV.
            to = To::Jsonl;
        }
        let deliveries =
            [Delivery::Pipe, Delivery::File, Delivery::FolderPrinted, Delivery::FolderReadAgain];
        let mut delivery = pick(random, &deliveries);
        let mut settings = draw_settings(random, pipeline, &inputs);
        if one_in(random, 10) {
            settings.push(draw_compression(random));
            if delivery == Delivery::FolderPrinted {
                // `mr-table print` refuses compressed parts.
                delivery = Delivery::FolderReadAgain;
            }
        }
        Case { pipeline, query, inputs, to, delivery, settings }
    }

    /// A bash script for an empty folder, which writes the inputs and then runs `command`.
    pub fn script(&self) -> String {
        let mut script = String::new();
        for (input, folder) in self.inputs.iter().zip(self.folders()) {
            script += &commands_to_write(&input.table, folder);
        }
        script + &self.command() + "\n"
    }

    fn folders(&self) -> &'static [&'static str] {
        if self.inputs.len() == 1 { &["in"] } else { &["left", "right"] }
    }

    pub fn command(&self) -> String {
        let mut run = format!("tabmill run {}", self.pipeline);
        let mut flags = self.query.flags();
        if let [input] = &self.inputs[..] {
            run += " in/*";
            flags.extend(input.flags());
        } else {
            for (input, side) in self.inputs.iter().zip(self.folders()) {
                flags.push(format!("{side}={side}"));
                flags.extend(input.flags().iter().map(|flag| format!("{side}-{flag}")));
            }
        }
        for flag in flags {
            match flag.strip_prefix("k=") {
                Some(k) => write!(run, " -k {k}").unwrap(),
                None => write!(run, " --{}", quoted(&flag)).unwrap(),
            }
        }
        for setting in &self.settings {
            write!(run, " {setting}").unwrap();
        }

        let to = format!("--to {}", self.to.name());
        match self.delivery {
            Delivery::Pipe => format!("{run} {to}"),
            Delivery::File => format!("{run} {to} > printed && cat printed"),
            Delivery::FolderPrinted => format!("{run} -o out && mr-table print out {to}"),
            Delivery::FolderReadAgain => format!("{run} -o out && tabmill run filter out {to}"),
        }
    }

    /// `None` if the run should fail with exit status 1.
    pub fn expected(&self) -> Option<Expected> {
        let is_json = self.inputs[0].table.format == Format::Jsonl;
        let (answer, to) = match evaluate(&self.query, &self.inputs) {
            Outcome::Refusal => return None,
            Outcome::Table(answer) => (answer, self.to),
            Outcome::Lines { lines, .. } if is_json || self.to == To::Tsv => (lines, To::Tsv),
            Outcome::Lines { in_columns, .. } => (in_columns, self.to),
        };
        let is_ordered = match answer.order {
            Order::Total => true,
            Order::Merged => self.delivery != Delivery::FolderReadAgain,
            Order::Any => false,
        };
        Some(Expected { header: answer.header(to), body: answer.body(to), is_ordered })
    }

    /// Cases that each lack one thing of this one.
    pub fn simpler(&self) -> Vec<Case> {
        let mut cases = Vec::new();
        for index in 0..self.settings.len() {
            let mut case = self.clone();
            case.settings.remove(index);
            cases.push(case);
        }
        if self.delivery != Delivery::Pipe {
            cases.push(Case { delivery: Delivery::Pipe, ..self.clone() });
        }
        if self.to != To::Tsv {
            cases.push(Case { to: To::Tsv, ..self.clone() });
        }
        for (side, input) in self.inputs.iter().enumerate() {
            for simpler in input.simpler() {
                let mut case = self.clone();
                case.inputs[side] = simpler;
                cases.push(case);
            }
        }
        cases
    }
}

fn draw_join(random: &mut Rng, pipeline: &str, left_format: Format) -> (Vec<Input>, Query) {
    let kind = pick(random, &[Kind::Text, Kind::Text, Kind::Number, Kind::Time]);
    let turn = random.u64(..Format::TURNS);
    let right_format = Format::draw(random, turn);
    let left = Input::draw(random, left_format, kind);
    let right = Input::draw(random, right_format, kind);
    let query = Query::draw_join(random, pipeline, &left.table, &right.table, kind);
    (vec![left, right], query)
}

fn draw_settings(random: &mut Rng, pipeline: &str, inputs: &[Input]) -> Vec<String> {
    let mut settings = Vec::new();
    if random.bool() {
        settings.push(format!("--reducers {}", random.u32(1..5)));
    }
    if random.bool() {
        // Each split costs a process, so the size is chosen for a few of them.
        let lines = inputs.iter().flat_map(|input| input.table.records());
        let bytes: usize = lines.map(|record| record.line.len() + 1).sum();
        settings.push(format!("--split-size {}", bytes / random.usize(2..6) + 10));
    }
    if random.bool() {
        settings.push(format!("-j {}", random.u32(1..4)));
    }
    // A replicated join fails, as it should, if its small side does not fit.
    if one_in(random, 4) && pipeline != "join-replicated" {
        settings.push(format!("--memory {}", pick(random, &["16K", "256K"])));
    }
    settings
}

fn draw_compression(random: &mut Rng) -> String {
    let property = "-D mapreduce.output.fileoutputformat.compress";
    let codec = pick(random, &["DefaultCodec", "GzipCodec", "BZip2Codec"]);
    format!("{property}=true {property}.codec=org.apache.hadoop.io.compress.{codec}")
}

fn commands_to_write(table: &Table, folder: &str) -> String {
    let mut commands = format!("mkdir {folder}\n");
    for (index, file) in table.files.iter().enumerate() {
        let print = format!("printf %s {}", quoted(&table.content(index)));
        let path = format!("{folder}/{index}.{}", table.format.extension());
        if file.style.is_gzipped {
            writeln!(commands, "{print} | gzip > {path}.gz").unwrap();
        } else {
            writeln!(commands, "{print} > {path}").unwrap();
        }
    }
    commands
}

/// The text as one word of bash, on one line and with every character visible.
fn quoted(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_=:,.".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    let escaped = text.as_bytes().escape_ascii().to_string();
    format!("$'{}'", escaped.replace("\\\"", "\""))
}
