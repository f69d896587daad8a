//! Pipeline files: how they are found and read, their parameters, and their mistakes.

use bstr::ByteSlice;
use predicates::prelude::*;
use predicates::str::contains;

use crate::sandbox::Sandbox;

const TOP: &str = "\
about: The most frequent words.
params:
  input: { type: path }
  k: { type: int, default: 2, min: 1, help: How many words to keep. }
jobs:
  counts:
    input: $(input)
    mapper: mr-wordcount map
    combiner: mr-wordcount combine
    reducer: mr-wordcount reduce
  top:
    input: $(counts)
    mapper: mr-topk map --by 2 -k $(k)
    reducer: mr-topk reduce --by 2 -k $(k)
    reducers: 1
";

fn with_top() -> Sandbox {
    Sandbox::with(&[("top.yaml", TOP), ("in.txt", "c b b a c\n")])
}

#[test]
fn built_in_pipelines_are_listed_and_shown() {
    let sandbox = Sandbox::new();
    let listed = sandbox.stdout("tabmill list | cut -d ' ' -f 1");
    sandbox.prints("cd $REPO/pipelines; ls *.yaml | sed 's/.yaml//' | sort", listed);
    sandbox.stdout("tabmill show topwords | cmp - $REPO/pipelines/topwords.yaml");
    sandbox.fails("tabmill run wordcont x", 2, &["did you mean `wordcount`"]);
}

#[test]
fn parameters_are_typed_flags() {
    let sandbox = with_top();
    sandbox.prints("tabmill run top.yaml in.txt", "b\t2\nc\t2\n");
    sandbox.prints("tabmill run -j 1 top.yaml -k 1 in.txt -q", "b\t2\n");
    let help = contains("The most frequent words")
        .and(contains("How many words"))
        .and(contains("--memory"));
    sandbox.run("tabmill run top.yaml --help").success().stdout(help);
    for flags in ["", "in.txt -k many", "in.txt -k 0", "in.txt --colour", "in.txt --memory 1X"] {
        sandbox.fails(&format!("tabmill run top.yaml {flags}"), 2, &["error"]);
    }
}

#[test]
fn a_value_stays_one_argument() {
    let yaml = r#"
params:
  label: { type: text }
  note: { type: text }
  loud: { type: flag }
jobs:
  show:
    input: in.txt
    env: { LABEL: <$(label)>, PLAIN: 1.10 }
    mapper: sh -c 'printf "%s|" "$LABEL" $PLAIN "$@"' sh x$(label) $(--note) $(--loud) '$$(k)'
    shuffle: lines
"#;
    let sandbox = Sandbox::with(&[("job/show.yaml", yaml), ("job/in.txt", "")]);
    let script = r#"tabmill run job/show.yaml --label 'it'\''s "上海", $(note) *'"#;
    sandbox.prints(script, "<it's \"上海\", $(note) *>|1.10|xit's \"上海\", $(note) *|$(k)|\n");
    sandbox.prints(
        "tabmill run job/show.yaml --label '' --note -1 --loud",
        "<>|1.10|x|--note=-1|--loud|$(k)|\n",
    );
    sandbox.fails("tabmill run job/show.yaml", 2, &["--label"]);
}

#[test]
fn files_parameters_and_earlier_jobs_are_shipped() {
    let yaml = "
params:
  input: { type: path }
  extra: { type: path }
jobs:
  joined:
    input: $(input)
    files: [tools/show.sh]
    mapper: show.sh $(later) $(extra)
  later:
    input: $(input)
    mapper: tr a-z A-Z
  last:
    input: [$(joined), $(later)]
    mapper: cat
print: tr '\\t' =
";
    let sandbox =
        Sandbox::with(&[("job/job.yaml", yaml), ("in.txt", "a\tb\n"), ("my list", "c\td\n")]);
    sandbox.write(
        "job/tools/show.sh",
        "#!/bin/sh\ncat $1/part-* \"$2\"; chmod u+w \"$2\"; echo spoilt > \"$2\"",
    );
    sandbox.prints("tabmill run job/job.yaml --extra 'my list' in.txt", "A=B\nc=d\nA=B\n");
    assert_eq!(sandbox.read("my list"), "c\td\n");
}

#[test]
fn mistakes_are_named_with_their_line_before_anything_runs() {
    let sandbox = with_top();
    for (right, wrong, words) in [
        ("combiner:", "combner:", &["top.yaml:9:", "did you mean `combiner`"][..]),
        ("$(counts)", "$(cuonts)", &["top.yaml:12:", "did you mean `counts`"]),
        ("$(counts)", "\n      - $(counts)\n      - $(nothing)", &["top.yaml:14:", "`input`, `k`"]),
        ("$(input)", "$(top)", &["top.yaml:12:", "counts needs top needs counts"]),
        ("type: int", "type: integer", &["top.yaml:4:", "`int`"]),
        ("default: 2", "default: two", &["top.yaml:4:", "whole number"]),
        ("  k:", "  memory:", &["top.yaml:4:", "flag of `tabmill run`"]),
        ("  top:", "  counts:", &["duplicate", "counts"]),
        ("reducers: 1", "reducers: one", &["top.yaml:15:", "whole number"]),
        ("reducers: 1", "files: [absent.py]", &["top.yaml:15:", "absent.py"]),
        ("mr-topk reduce", "mr-tpok reduce", &["top.yaml:11:", "`mr-tpok` was not found"]),
        (
            "reducers: 1",
            "reducers: 1\nprint: nothing",
            &["top.yaml:16:", "`nothing` was not found"],
        ),
        ("-k $(k)\n    reducers", "'-k\n    reducers", &["top.yaml:14:", "quote"]),
        ("    mapper: mr-wordcount map\n", "", &["missing key `mapper`"]),
        ("  top:", "\ttop:", &["top.yaml:11:", "not with tabs"]),
        ("about: ", "about:\u{a0}", &["no-break space after the colon on line 1"]),
        ("about: ", "```yaml\nabout: ", &["top.yaml:1:", "Markdown fence"]),
    ] {
        sandbox.write(
            "top.yaml",
            TOP.replace(right, wrong).replace("mr-wordcount map", "sh -c 'touch $HERE/ran'"),
        );
        sandbox.fails("tabmill run top.yaml in.txt", 2, words);
        assert!(!sandbox.path("ran").exists());
    }
}

#[test]
fn a_pipeline_saved_on_windows_works() {
    let sandbox = with_top();
    let text = format!("\u{feff}{}", TOP.replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        sandbox.write("top.yaml", bytes);
        sandbox.prints("tabmill run top.yaml in.txt", "b\t2\nc\t2\n");
    }
    sandbox.write("top.yaml", TOP.as_bytes().repeatn(1000));
    sandbox.fails("tabmill run top.yaml in.txt", 2, &["limit"]);
}

#[test]
fn the_python_example_runs() {
    let script =
        "tabmill run $REPO/pipelines/examples/python/lengths.yaml in.txt --shortest 2 --reducers 3";
    Sandbox::with(&[("in.txt", "A mill, the Mill; one wheel.\n")])
        .prints(script, "003\t2\n004\t1\n005\t1\n");
}
