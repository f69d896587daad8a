//! No name can drive the user's terminal: every message shows control characters as escapes.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

/// The sequence that resets a terminal, a bell, DEL, and the C1 form of `ESC [`.
const NAME: &str = "n\u{1b}c\x07\x7f\u{9b}z";
/// The same in a double-quoted string of YAML.
const IN_YAML: &str = r"n\ec\a\x7f\x9bz";
/// The same in a message.
const SHOWN: &str = r"n\u{1b}c\u{7}\u{7f}\u{9b}z";

#[track_caller]
fn assert_escaped(text: &[u8], origin: &str) {
    let text = text.to_str().unwrap();
    let is_harmful = |c: char| c.is_control() && c != '\n' && c != '\t';
    assert!(!text.contains(is_harmful), "{origin}: {text:?}");
    assert!(text.contains(SHOWN), "{origin}: {text:?}");
}

/// Runs a script in which `$N` is the name. What it prints on stderr must show the name, escaped.
#[track_caller]
fn shows_name(sandbox: &Sandbox, script: &str, status: i32) -> String {
    let assert = sandbox.run(&format!("export N='{NAME}'; {script}")).code(status);
    let stderr = &assert.get_output().stderr;
    assert_escaped(stderr, script);
    stderr.to_str_lossy().into_owned()
}

fn with_tables() -> Sandbox {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\nx,1\n")]);
    sandbox.write(&format!("bad/{NAME}.csv"), "a,b\nx,y\n");
    sandbox.write("named.csv", format!("a,{NAME}\nx,1\nx,y\n"));
    sandbox
}

#[test]
fn names_of_files_and_folders() {
    let sandbox = with_tables();
    sandbox.write(&format!("cut/{NAME}.gz"), b"\x1f\x8b");
    for (script, status) in [
        ("tabmill run groupby bad --key a --agg sum:b", 1),
        ("tabmill run groupby bad --key a --agg sum:b --max-bad 1", 0),
        ("tabmill run wordcount cut", 1),
        ("tabmill run wordcount $N", 2),
        ("mkdir $N.empty; tabmill run wordcount $N.empty", 0),
        ("touch $N.out; tabmill run wordcount in.csv -o $N.out", 2),
        ("tabmill run wordcount in.csv --tmp in.csv/$N", 2),
        ("tabmill run wordcount in.csv --report $N/run.html", 2),
        ("tabmill explain wordcount $N", 2),
        ("tabmill streaming -input $N -output out", 5),
        ("tabmill streaming -conf $N -input in.csv -output out", 1),
        ("touch $N.txt; tabmill streaming -input in.csv -output a -mapper \"cat - $N.txt\"", 0),
        ("tabmill check streaming -input bad -output out -mapper false >&2", 1),
    ] {
        shows_name(&sandbox, script, status);
    }
}

#[test]
fn names_of_columns_properties_and_counters() {
    let sandbox = with_tables();
    sandbox.write("count.sh", "echo reporter:counter:$N,$N,1 >&2; cat");
    let job = "-input in.csv -output out";
    for (script, status) in [
        ("tabmill run groupby named.csv --key absent".to_owned(), 1),
        (format!("tabmill streaming -D $N=$N {job} && rm -r out"), 0),
        (format!("tabmill check streaming -D $N=$N {job} >&2"), 1),
        (format!("tabmill streaming -file count.sh {job} -mapper 'sh count.sh' && rm -r out"), 0),
        (format!("tabmill streaming {job} -mapper $N"), 1),
        (format!("tabmill streaming {job} -mapper cat -partitioner $N"), 1),
    ] {
        shows_name(&sandbox, &script, status);
    }
}

#[test]
fn pipeline_files_and_what_they_hold() {
    let sandbox = with_tables();
    let job = "jobs: { a: { input: in.csv, mapper: cat } }";
    sandbox.write(&format!("{NAME}.yaml"), "jobs: [");
    sandbox.write("key.yaml", format!("\"{IN_YAML}\": 1\n{job}"));
    sandbox.write("about.yaml", format!("about: \"{IN_YAML}\"\n{job}"));
    for (script, status) in [
        ("tabmill run $N.yaml", 2),
        ("tabmill run $N", 2),
        ("tabmill run key.yaml", 2),
        ("tabmill run about.yaml --help >&2", 0),
    ] {
        shows_name(&sandbox, script, status);
    }
}

#[test]
fn a_failure_keeps_its_lines_and_the_page_has_no_controls() {
    let mapper =
        format!(r#"mapper: "sh -c 'echo reporter:counter:$N,$N,1 >&2; $1' sh $AFTER {IN_YAML}""#);
    let named = format!("conf: {{ mapreduce.job.name: \"{IN_YAML}\" }}");
    let run = "tabmill run job.yaml in.txt --report run.html";

    let sandbox =
        Sandbox::with_job(&format!("{named}\n{}", mapper.replace("$AFTER", "false")), "a\n");
    let message = shows_name(&sandbox, run, 1);
    assert!(message.lines().any(|line| line.starts_with("  command:")), "{message}");
    assert_escaped(&sandbox.read("run.html"), "the page of a failure");

    // A run of two seconds also has a line of progress and a summary.
    let slow = mapper.replace("$AFTER", "'sleep 2'");
    let sandbox = Sandbox::with_job(&format!("{named}\n{slow}"), "a\n");
    let said = shows_name(&sandbox, run, 0);
    for start in
        [format!("[{SHOWN}] map 0/1"), format!("[{SHOWN}] {SHOWN}: "), format!("{SHOWN}  ")]
    {
        assert!(said.lines().any(|line| line.starts_with(&start)), "no {start} in {said}");
    }
    assert_escaped(&sandbox.read("run.html"), "the page of a success");
}

#[test]
fn wrong_arguments() {
    let sandbox = with_tables();
    for script in [
        "tabmill $N",
        "tabmill run wordcount in.csv --$N",
        "tabmill run wordcount in.csv --memory $N",
        "tabmill streaming -j $N -input in.csv -output out",
    ] {
        shows_name(&sandbox, script, 2);
    }
    let mains = sandbox.stdout("cd $REPO/bin; ls -d mr-*");
    for main in mains.to_str().unwrap().lines() {
        shows_name(&sandbox, &format!("{} $N", main.trim_end_matches(".rs")), 2);
    }
}

#[test]
fn executables_in_a_pipe() {
    let sandbox = with_tables();
    shows_name(&sandbox, "mr-bloom info $N", 1);
    shows_name(&sandbox, "mr-table print $N", 1);
    sandbox.write(&format!("{NAME}.csv"), "Title\n\na,b\nx,1\ny,2\n");
    shows_name(&sandbox, "mr-table probe $N.csv", 0);
    let bad_row = "echo y | mapreduce_map_input_file=$N mr-groupby map --agg sum:1";
    shows_name(&sandbox, bad_row, 1);
    shows_name(&sandbox, &format!("{bad_row} --max-bad 1"), 0);
}

#[test]
fn rows_on_stdout_keep_their_bytes() {
    let row = format!("{NAME}\n");
    Sandbox::with(&[("in.txt", &row)]).prints("tabmill run distinct in.txt", &row);
}

#[test]
fn a_script_spells_out_control_bytes() {
    let sandbox = Sandbox::with(&[("n\u{1b}[2J\u{9b}", "a\n")]);
    for form in ["hadoop", "pipe"] {
        let script = sandbox.stdout(&format!("tabmill explain index n* --as {form} | tee script"));
        assert!(!script.to_string().contains(['\u{1b}', '\u{9b}']), "{script:?}");
    }
    sandbox.prints("sh script", sandbox.stdout("tabmill run index n*"));
}
