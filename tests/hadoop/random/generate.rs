//! Makes a random Streaming job from a seed.
//!
//! Hadoop defines no order among equal keys. So each combiner and reducer here either makes one
//! line of each record, or gives the same answer for any order.

use fastrand::Rng;

use super::input::{Input, Shape};
use super::job::Job;

const LIBRARY: &str = "org.apache.hadoop.mapred.lib";
const SEPARATORS: &[&str] = &["\t", "\t", "\t", ",", ",", " ", ".", "::", "|", "é", "ab"];
const DELIMITERS: &[&str] = &[";", "\n", "\r\n", "\n\n", "||", "aab", "é;"];

/// Each of these writes one line for each that it reads.
const BY_LINE: &[&str] = &[
    "cat",
    "cat",
    "cat",
    "cut -f 1,2",
    "tr , '\\t'",
    "sed 's/$/\\r/'",
    "sh -c 'cat; echo reporter:counter:Tasks,ended,1 >&2'",
];
const OF_WHOLE_INPUT: &[&str] = &[
    "sort",
    "wc -lc",
    "sh -c 'sort; printf \"no end\"'",
    "sh -c 'sort; echo $mapreduce_task_partition $mapreduce_job_maps $mapreduce_task_ismap'",
    "sh -c 'sort; exit 3'",
    "sh -c 'sort | grep -a 1'",
    "true",
];
const ONLY_MAPPERS: &[&str] = &[
    "cat -n",
    "head -n 2",
    "tr b '\\r'",
    "sh -c 'printf \"\\357\\273\\277\"; cat'",
    "sh -c 'cat; echo $map_input_start $map_input_length ${map_input_file##*/}'",
];

pub fn job(seed: u64) -> Job {
    let mut rng = Rng::with_seed(seed);
    let separator = SEPARATORS[rng.usize(..SEPARATORS.len())];
    let shape = match rng.u8(..16) {
        0 | 1 => Shape::Aggregates,
        2 => Shape::Xml,
        _ => Shape::Fields,
    };
    let mut generator = Generator { rng, separator, shape, job: Job::default() };
    generator.input();
    generator.mapper();
    generator.reducer();
    generator.streams();
    generator.output();
    generator.job.options.sort_by_key(|option| option[0] != "-D");
    generator.job
}

struct Generator {
    rng: Rng,
    /// What stands between the fields of the input.
    separator: &'static str,
    shape: Shape,
    job: Job,
}

impl Generator {
    fn input(&mut self) {
        let is_long = self.one_in(20);
        let mut most_records = if is_long { 600 } else { 14 };
        let mut may_compress = true;
        match self.rng.u8(..12) {
            _ if self.shape == Shape::Xml => {
                self.flag("-inputreader", "StreamXmlRecordReader,begin=<p>,end=</p>");
                may_compress = false;
            }
            0 | 1 => {
                self.flag("-inputformat", "KeyValueTextInputFormat");
                self.maybe_separator(
                    "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
                );
            }
            2 => {
                self.flag("-inputformat", format!("{LIBRARY}.NLineInputFormat"));
                let lines = self.rng.usize(2..9);
                self.set("mapreduce.input.lineinputformat.linespermap", lines);
                most_records = 2 * lines + 1;
                may_compress = false;
            }
            3 => {
                self.flag("-inputformat", format!("{LIBRARY}.CombineTextInputFormat"));
                let bytes = self.split_size(most_records);
                self.maybe(2, "mapreduce.input.fileinputformat.split.maxsize", &[bytes]);
            }
            _ => {}
        }
        let bytes = self.split_size(most_records);
        self.maybe(3, "fs.local.block.size", &[bytes]);
        self.maybe(12, "mapreduce.input.fileinputformat.split.minsize", &[2 * bytes]);
        self.maybe(8, "stream.map.input.ignoreKey", &[true, false]);
        let delimiter = self.maybe(8, "textinputformat.record.delimiter", DELIMITERS);
        let Generator { rng, separator, shape, job } = self;
        let shape = *shape;
        job.files = Input { rng, shape, separator, delimiter, may_compress, most_records }.files();
    }

    /// A size that cuts a file into a few splits.
    fn split_size(&mut self, most_records: usize) -> usize {
        self.rng.usize(3 * most_records..9 * most_records)
    }

    fn mapper(&mut self) {
        let mapper = match self.rng.u8(..16) {
            _ if self.shape == Shape::Aggregates => "cat".to_owned(),
            0 => return self.maybe_text_keys(),
            1 => {
                self.maybe_text_keys();
                format!("{LIBRARY}.IdentityMapper")
            }
            2 => {
                self.maybe_text_keys();
                self.selection("map")
            }
            3 => self.pick(OF_WHOLE_INPUT).to_owned(),
            4 | 5 => self.pick(ONLY_MAPPERS).to_owned(),
            6 => self.reporting(),
            _ => self.pick(BY_LINE).to_owned(),
        };
        self.flag("-mapper", mapper);
    }

    fn maybe_text_keys(&mut self) {
        let names = ["mapreduce.map.output.key.class", "mapreduce.job.output.key.class"];
        let name = self.pick(&names);
        self.maybe(2, name, &["org.apache.hadoop.io.Text"]);
    }

    fn reducer(&mut self) {
        let reducers = self.pick(&[0, 0, 1, 1, 1, 2, 2, 3, 5]);
        self.flag("-numReduceTasks", reducers);
        self.partitioner();
        if self.shape == Shape::Aggregates {
            return self.flag("-reducer", "aggregate");
        }
        self.combiner();
        let reducer = match self.rng.u8(..16) {
            0 => Some(self.selection("reduce")),
            1..=3 => None,
            4 => Some(format!("{LIBRARY}.IdentityReducer")),
            5 | 6 => Some(self.pick(OF_WHOLE_INPUT).to_owned()),
            7 => Some(self.reporting()),
            _ => Some(self.pick(BY_LINE).to_owned()),
        };
        if let Some(reducer) = reducer {
            self.flag("-reducer", reducer);
        }
        self.comparator();
    }

    fn combiner(&mut self) {
        let combiner = match self.rng.u8(..16) {
            0 | 1 => format!("{LIBRARY}.IdentityReducer"),
            2 | 3 => self.pick(BY_LINE).to_owned(),
            4 => self.reporting(),
            _ => return,
        };
        self.flag("-combiner", combiner);
    }

    fn partitioner(&mut self) {
        if self.one_in(3) {
            self.flag("-partitioner", format!("{LIBRARY}.KeyFieldBasedPartitioner"));
            let options = self.key_options();
            self.maybe(
                1,
                "mapreduce.partition.keypartitioner.options",
                &[&*options, &*options, ""],
            );
            self.maybe(6, "num.key.fields.for.partition", &[0, 1, 2, 3]);
        }
    }

    fn comparator(&mut self) {
        if self.one_in(2) {
            let package = self.pick(&[LIBRARY, "org.apache.hadoop.mapreduce.lib.partition"]);
            let class = format!("{package}.KeyFieldBasedComparator");
            self.set("mapreduce.job.output.key.comparator.class", class);
            let options = self.key_options();
            self.set("mapreduce.partition.keycomparator.options", options);
        }
    }

    /// Such as `-r -k2,2n -k 1.2,1.3`.
    fn key_options(&mut self) -> String {
        let mut options = self.pick(&["", "", "", "", "-n", "-r", "-nr", "-rn"]).to_owned();
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3]) {
            let first = self.pick(&[1, 1, 2, 2, 3]);
            let start = self.pick(&["", "", "", "", ".1", ".2"]);
            options += &format!(" {}{first}{start}", self.pick(&["-k", "-k", "-k", "-k "]));
            if self.one_in(16) {
                // This range ends before it starts. As a number it would have no consistent order.
                options += &format!(",{}r", first - 1);
                continue;
            }
            if !self.one_in(4) {
                let last = self.pick(&[first, first, first, first + 1]);
                options += &format!(",{last}{}", self.pick(&["", "", "", "", ".0", ".2", ".3"]));
            }
            options += self.pick(&["", "", "n", "r", "nr"]);
        }
        options
    }

    /// Sets the properties of field selection, and returns its class.
    fn selection(&mut self, phase: &str) -> String {
        let key = self.pick(&["0", "1", "1,0", "0-1", "2,9", "-1", "", "0-", "2-1"]);
        let value = self.pick(&[":0-", ":1-", ":2", ":3,0-1,2-", ":9", ":", ""]);
        let spec = format!("{key}{value}");
        self.set(&format!("mapreduce.fieldsel.{phase}.output.key.value.fields.spec"), spec);
        self.maybe_separator("mapreduce.fieldsel.data.field.separator");
        format!("{LIBRARY}.FieldSelectionMapReduce")
    }

    /// A command that copies its input, and writes something like a counter.
    fn reporting(&mut self) -> String {
        let [group, name] = [128, 64].map(|limit| match self.rng.u8(..8) {
            0 | 1 => self.pick(&["n", "é", "😀"]).repeat(self.rng.usize(limit - 2..limit + 3)),
            _ => self.pick(&["rows", "rows", "a b", " a ", "a=b", "上海", "a,b", ""]).to_owned(),
        });
        let amount = self.pick(&["1", "1", "-4", "+3", "0", "2 ", " 2", "5,", "1.5", "", "3\\001"]);
        format!("sh -c 'cat; printf \"reporter:counter:{group},{name},{amount}\\n\" >&2'")
    }

    /// How lines are cut into pairs, and pairs are joined to lines.
    fn streams(&mut self) {
        self.maybe_separator("stream.map.output.field.separator");
        self.maybe_separator("mapreduce.map.output.key.field.separator");
        for stream in ["map.input", "reduce.input", "reduce.output"] {
            if self.one_in(3) {
                self.maybe_separator(&format!("stream.{stream}.field.separator"));
            }
        }
        self.maybe(20, "stream.non.zero.exit.is.failure", &[false]);
        if self.shape == Shape::Aggregates {
            return;
        }
        self.maybe(1, "stream.num.map.output.key.fields", &[0, 1, 1, 2, 2, 3, 3, 4, 9]);
        self.maybe(4, "stream.num.reduce.output.key.fields", &[0, 1, 2, 3]);
        if self.one_in(30) {
            self.flag("-io", "keyonlytext");
        } else if self.one_in(6) {
            for stream in ["map.output", "reduce.input", "reduce.output"] {
                self.maybe(
                    1,
                    &format!("stream.{stream}"),
                    &["keyonlytext", "keyonlytext", "text", ""],
                );
            }
        }
    }

    fn output(&mut self) {
        self.maybe(5, "mapreduce.output.textoutputformat.separator", SEPARATORS);
        if self.one_in(6) {
            self.set("mapreduce.output.fileoutputformat.compress", true);
            let codec = self.pick(&["Default", "Deflate", "Gzip", "BZip2"]);
            let class = format!("org.apache.hadoop.io.compress.{codec}Codec");
            self.set("mapreduce.output.fileoutputformat.compress.codec", class);
        }
        if self.one_in(10) {
            self.job.options.push(vec!["-lazyOutput".to_owned()]);
        }
        if self.one_in(30) {
            self.flag("-outputformat", format!("{LIBRARY}.NullOutputFormat"));
        }
    }

    /// Mostly names the separator of the input, and now and then another or none.
    fn maybe_separator(&mut self, name: &str) {
        let separator = if self.one_in(6) { self.pick(SEPARATORS) } else { self.separator };
        if !self.one_in(8) {
            self.set(name, separator);
        }
    }

    /// One time in `odds`, sets the property to one of `values` and returns that.
    fn maybe<T: Copy + ToString>(&mut self, odds: u8, name: &str, values: &[T]) -> Option<T> {
        if !self.one_in(odds) {
            return None;
        }
        let value = self.pick(values);
        self.set(name, value);
        Some(value)
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.flag("-D", format!("{name}={}", value.to_string()));
    }

    fn flag(&mut self, flag: &str, value: impl ToString) {
        self.job.options.push(vec![flag.to_owned(), value.to_string()]);
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }
}
