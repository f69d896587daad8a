//! The scripts that `tabmill explain` writes: they give what a run gives, or they fail.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::sandbox::Sandbox;

const SHELLS: [&str; 2] = ["dash", "bash"];

/// Starts a line of bash in which `hadoop` is a stand-in that runs jobs on the local engine.
pub const WITH_HADOOP: &str = "mkdir -p bin; ln -sf $REPO/tests/stand_in_hadoop.sh bin/hadoop; \
                               export PATH=$HERE/bin:$PATH STREAMING_JAR=$HERE/bin/hadoop; ";

/// Requires that the pipe script for a call prints `wanted` under each shell.
#[track_caller]
fn assert_pipe_prints(sandbox: &Sandbox, call: &str, wanted: impl AsRef<[u8]>) {
    sandbox.stdout(&format!("tabmill explain {call} --as pipe > script"));
    for shell in SHELLS {
        sandbox.prints(&format!("{shell} script"), &wanted);
    }
}

/// Requires that the script in the file `script` fails under each shell, and prints no row.
#[track_caller]
fn assert_script_fails(sandbox: &Sandbox, setup: &str) {
    for shell in SHELLS {
        sandbox.run(&format!("{setup}{shell} script")).failure().stdout("");
    }
}

#[test]
fn a_pipe_gives_what_a_run_gives() {
    let sandbox = Sandbox::new();
    sandbox.stdout("cp -R $REPO/pipelines/examples/. .; gzip notes/mill.txt; mkdir nothing");
    sandbox.write("it's a,b/$x.txt", "\u{feff}no tab\r\nb\t2\rb\t1");
    sandbox.write("numbers", "1\n12\n");
    for call in [
        "topwords notes -k 5",
        "topwords notes --until counts",
        "index notes \"it's a,b\" --counts",
        "python/lengths.yaml notes \"it's a,b\"",
        "halving.yaml numbers",
        "groupby shop/orders.csv --key customer --agg sum:amount --to csv",
        "groupby nothing",
        "sort shop/orders.csv --by amount:num",
        "median shop/orders.csv --by amount",
        "frequent shop/orders.csv --key customer --sketch-above 99999",
        "shanghai.yaml",
        "best.yaml shop/orders.csv",
        "filter shop/orders.csv --limit 3 --to markdown",
        "join --left shop/orders.csv --right shop/customers.csv --on customer \
         --then groupby --derive 'net = amount * 0.8' --key name --agg spent=sum:net \
         --then topk --by spent -k 3",
        "join-bloom --left shop/orders.csv --right shop/customers.csv --on customer",
    ] {
        assert_pipe_prints(&sandbox, call, sandbox.stdout(&format!("tabmill run {call}")));
    }
    sandbox.fails(
        "tabmill explain median notes --as pipe -o out > script; sh script",
        1,
        &["not a number"],
    );
}

#[test]
fn a_script_fails_if_a_file_is_missing_or_damaged() {
    for damage in ["rm a.txt", "rm 'part-*'", "rm b.gz", "truncate -s 15 b.gz", "rm keys"] {
        let sandbox = Sandbox::with(&[("a.txt", "x\n"), ("part-*", "y\n"), ("keys", "x\n")]);
        let explain = "tabmill explain filter a.txt b.gz 'part-*' --keys keys --as";
        sandbox.stdout("seq 9 | gzip > b.gz");
        for form in ["pipe", "hadoop"] {
            let script = format!("{WITH_HADOOP}{explain} {form} > {form}.sh; sh {form}.sh");
            sandbox.prints(&script, "x\n");
        }
        sandbox.stdout(damage);
        for form in ["pipe", "hadoop"] {
            assert_script_fails(&sandbox, &format!("{WITH_HADOOP}cp {form}.sh script; "));
        }
    }
}

#[test]
fn a_failure_anywhere_in_a_pipe_fails_the_script() {
    // With a counter, the job's stderr goes through one more pipe.
    for counter in ["", "fail-if: { $(this.bad) > 0: bad }"] {
        let sandbox =
            Sandbox::with_job(&format!("mapper: tac\nreducer: uniq\n{counter}"), "a\tb\n");
        assert_pipe_prints(&sandbox, "job.yaml in.txt", "a\tb\n");
        for tool in ["tac", "uniq", "sort", "sed", "tr", "cut"] {
            let does_its_work_and_fails =
                format!("#!/bin/sh\nPATH=/usr/bin:/bin {tool} \"$@\"\nexit 3");
            sandbox.write_script(&format!("{tool}/{tool}"), &does_its_work_and_fails);
            assert_script_fails(&sandbox, &format!("PATH=$HERE/{tool}:$PATH "));
        }
    }
    let sandbox = Sandbox::with_job("mapper: cat\nfail-if: { $(this.bad) > $(input): bad }", "a\n");
    sandbox.stdout("tabmill explain job.yaml in.txt --as pipe > script");
    assert_script_fails(&sandbox, "");
}

#[test]
fn a_pipe_treats_commands_as_an_engine_does() {
    for keys in [
        // The mapper reads nothing, and does not end its line.
        "mapper: printf x\nshuffle: lines",
        "mapper: printf 'x\\ry\\r\\n'\nreducer: cat",
        // The shell's own `echo` would act on the backslash.
        "mapper: echo 'a\\tb'",
        // Shipped files are executable, whatever their names are.
        "files: [lines, sed]\nmapper: lines",
        "files: [a=b]\nmapper: a=b\nenv: { -i: two words }",
        "mapper: printenv here tab a.b 1st my_setting\nconf: { my.setting: '${other}', other: 5 }
         env: { here: /1, tab: 2, a.b: 3, 1st: 4 }",
        "mapper: tr '\\r' R\nconf: { textinputformat.record.delimiter: \"\\n\" }",
    ] {
        let sandbox = Sandbox::with_job(keys, "a\rb\r\n");
        for name in ["lines", "sed", "a=b"] {
            sandbox.write(name, "#!/bin/sh\necho shipped");
        }
        let call = "job.yaml in.txt in.txt";
        assert_pipe_prints(&sandbox, call, sandbox.stdout(&format!("tabmill run {call}")));
    }
}

#[test]
fn the_result_is_that_of_the_last_job_that_ran() {
    let yaml = "
jobs:
  first: { input: in.txt, mapper: echo $(second.none) }
  second: { input: in.txt, mapper: echo second, when: $(probe.none) > 0 }
  probe: { input: in.txt, mapper: echo probe }
  last: { input: in.txt, mapper: echo last, when: $(first.none) > 0 }
every-job: { shuffle: lines }
";
    let sandbox = Sandbox::with(&[("job.yaml", yaml), ("in.txt", "")]);
    sandbox.prints("tabmill run job.yaml", "probe\n");
    assert_pipe_prints(&sandbox, "job.yaml", "probe\n");
}

#[test]
fn a_script_commits_its_output_whole_or_not_at_all() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    let explain = "tabmill explain wordcount in.txt --as pipe --output=-a/out";
    sandbox.prints(&format!("{explain} > script; sh script; cat ./-a/out/*"), "a\t1\n");
    sandbox.fails("sh script", 1, &["-a/out exists"]);

    sandbox.stdout(&format!("{explain} --overwrite > script; echo b > in.txt"));
    sandbox.write_script(
        "broken/mv",
        r#"#!/bin/sh
           case $2 in */.tabmill-*/result) [ $1 != -T ] || exit ;; esac
           exec /bin/mv "$@""#,
    );
    sandbox.fails("PATH=$HERE/broken:$PATH sh script", 1, &["cannot move the output"]);
    sandbox.prints("cat ./-a/out/*", "a\t1\n");
    sandbox.prints("sh script; cat ./-a/out/*", "b\t1\n");
    assert_eq!(sandbox.names("-a"), ["out"]);
}

#[test]
fn a_script_and_a_run_commit_to_a_cluster_alike() {
    let call = "job.yaml in.txt -o hdfs://host/a/out --overwrite --streaming-jar $STREAMING_JAR";
    for command in [
        format!("tabmill run {call} --engine hadoop"),
        format!("tabmill explain {call} --as hadoop > script; sh script"),
    ] {
        let sandbox = Sandbox::with_job("mapper: cat\nreducer: cat", "");
        sandbox.stdout("echo 'beside: { _note: made }' >> job.yaml");
        for row in ["first", "second"] {
            let script = format!("{WITH_HADOOP}set -e; echo {row} > in.txt; {command}");
            sandbox.stdout(&script);
            sandbox.prints("cat cluster/a/out/*", format!("made\n{row}\t\n"));
            assert_eq!(sandbox.names("cluster/a"), ["out"]);
        }
    }
}

/// Pieces that a shell, a glob, `printf`, an option parser or a list of Hadoop's might act on.
const AWKWARD_PIECES: &[&str] = &[
    "-",
    "--",
    " ",
    "'",
    "\"",
    "$",
    "$x",
    "$(id)",
    "`",
    "\\",
    "\\n",
    "*",
    "?",
    "[a]",
    "{a,b}",
    "\n",
    "\t",
    ",",
    "=",
    "#",
    "%s",
    ";",
    "&",
    "!",
    "(",
    "~",
    "a",
    "磨",
    "TABMILLVARIABLE",
];

fn awkward_text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(AWKWARD_PIECES), 1..5).prop_map(|pieces| pieces.concat())
}

/// Its job prints, in hexadecimal, each thing that it is given, and then the name of its file.
const ECHOING_PIPELINE: &str = r#"
params:
  input: { type: path }
  side: { type: path }
  value: { type: text }
jobs:
  show:
    input: $(input)
    files: [show.sh]
    env: { VALUE: $(value) }
    mapper: sh show.sh $(value) $(side) $(input.names)
    reducer: cat
    shuffle: lines
    fail-if: { $(value) = $(this.none): never }
beside:
  _value: $(value)
"#;

const ECHOING_MAPPER: &str = r#"
{ printf '%s|%s|' "$1" "$VALUE"; cat - "./$2"; cut -f 2 "$3"; } | od -An -v -tx1 | tr -d ' \n'
"#;

#[test]
fn awkward_names_and_values_stay_what_they_are() {
    let config = Config { cases: 24, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let texts = (awkward_text(), awkward_text(), awkward_text(), awkward_text());
    let checked = TestRunner::new_with_rng(config, seeded).run(&texts, |texts| {
        let (input, side, output, value) = texts;
        let sandbox = Sandbox::with(&[
            ("job.yaml", ECHOING_PIPELINE),
            ("show.sh", ECHOING_MAPPER),
            (&format!("in/{input}"), "row\n"),
            (&format!("side/{side}"), "side\n"),
            ("output", &output),
            ("value", &value),
        ]);
        let listed = format!("in/{input}").replace('\\', r"\\");
        let listed = listed.replace('\n', r"\n").replace('\t', r"\t");
        let given = format!("{value}|{value}|row\nside\n{listed}\n");
        let row: String = given.bytes().map(|byte| format!("{byte:02x}")).collect();

        let read = "IFS= read -rd '' value < value; IFS= read -rd '' output < output; set -e; ";
        let call = r#"job.yaml in/* --side side/* --value="$value" -o out/"$output""#;
        for command in [
            format!("tabmill run {call}"),
            format!("tabmill explain {call} --as pipe > script; dash script"),
            format!("tabmill explain {call} --as pipe > script; bash script"),
            format!("tabmill explain {call} --as hadoop > script; dash script"),
        ] {
            let show = r#"cat out/"$output"/{part-00000,_value}; rm -r out"#;
            let script = format!("{WITH_HADOOP}{read}{command}; {show}");
            sandbox.prints(&script, format!("{row}\n{value}\n"));
        }
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn a_shipped_file_may_start_with_a_dash() {
    let sandbox = Sandbox::with(&[("a.tsv", "x\t1\ny\t2\n"), ("-x.keys", "x\n")]);
    assert_pipe_prints(&sandbox, "filter a.tsv --key 1 --keys ./-x.keys", "x\t1\n");
}

#[test]
fn a_script_works_in_any_temporary_folder() {
    let sandbox = Sandbox::with(&[("in.txt", "b\na\n")]);
    sandbox.stdout("tabmill explain sort in.txt --as pipe > script; mkdir './-a $b*'");
    sandbox.prints("TMPDIR='./-a $b*' sh script", "a\nb\n");
    assert_eq!(sandbox.names("-a $b*"), [""; 0]);
}
