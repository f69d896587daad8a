//! The commands in the documents, and what `tabmill` writes about itself.

use bstr::ByteSlice;

use crate::sandbox::{REPOSITORY, Sandbox};

fn with_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stdout("cp -R $REPO/pipelines/examples/. . && rm -rf build");
    sandbox
}

/// A block marked `sh` must work in `pipelines/examples`. One that builds Tabmill or needs a
/// cluster is marked `console`, and `--engine hadoop` is left to the tests on Hadoop. A block
/// marked `output` right after it is what a terminal must show.
#[test]
fn the_examples_in_the_documents_work() {
    let pages = Sandbox::new().stdout("cd $REPO; ls README.md docs/*.md docs/*/*.md");
    let mut count = 0;
    for page in pages.lines() {
        let text = std::fs::read_to_string(format!("{REPOSITORY}/{}", page.as_bstr())).unwrap();
        let sandbox = with_examples();
        let mut checked_outputs = 0;
        for rest in text.split("```sh\n").skip(1) {
            let (block, after) = rest.split_once("```").unwrap();
            let script = block.replace(" --engine hadoop", "").replace("cd pipelines/examples", "");
            if let Some(output) = after.trim_start().strip_prefix("```output\n") {
                sandbox.write("../example", script);
                let on_terminal = "python3 $REPO/tests/on_terminal.py 80 bash -e ../example";
                sandbox.prints(on_terminal, output.split("```").next().unwrap());
                checked_outputs += 1;
            } else {
                sandbox.stdout(&format!("set -e\n{script}"));
            }
            count += 1;
        }
        assert_eq!(checked_outputs, text.matches("```output").count(), "{}", page.as_bstr());
    }
    assert!(count >= 15, "{count}");
}

#[test]
fn the_readme_shows_the_pipeline_that_it_runs() {
    let read = |name| std::fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap();
    assert!(read("README.md").contains(&read("pipelines/examples/hours.yaml")));
}

#[test]
fn a_graph_has_the_jobs_and_keeps_names_as_text() {
    let sandbox = Sandbox::with(&[("a\"<b>", "1\n")]);
    let graph = sandbox.stdout("tabmill explain sort a* --as mermaid");
    for line in [
        "flowchart LR",
        "input0[(\"a#34;#60;b#62;\")] --> job1",
        "job0 -.-> job1",
        "<b>cuts</b><br>mr-partition sample",
    ] {
        assert!(graph.contains_str(line), "{graph}");
    }
}

#[test]
fn the_schema_has_the_keys_of_a_job() {
    let schema: serde_json::Value =
        serde_json::from_slice(&Sandbox::new().stdout("tabmill schema")).unwrap();
    let job = &schema["definitions"]["JobEntry"];
    assert_eq!(
        job["oneOf"],
        serde_json::json!([
            {"required": ["input", "mapper"]},
            {"required": ["run"]},
            {"required": ["repeat"], "properties": {"repeat": {"required": ["jobs"]}}},
        ])
    );
    assert!(job["properties"]["fail-if"].is_object() && job["additionalProperties"] == false);
}

#[test]
fn bash_completes_pipelines_and_their_flags() {
    let sandbox = Sandbox::new();
    for (words, wanted) in [
        ("run topw", "topwords\n"),
        ("run groupby in --ag", "--agg\n"),
        ("check join --right-wh", "--right-where\n"),
    ] {
        let script = format!(
            "source <(tabmill completions bash)
             COMP_WORDS=(tabmill {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _tabmill tabmill ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        sandbox.prints(&script, wanted);
    }
}

#[test]
fn every_executable_has_a_man_page() {
    let sandbox = Sandbox::new();
    sandbox.stdout(
        "tabmill man pages
         for main in $REPO/bin/mr-*.rs; do
           grep -q 'hadoop\\|Usage' pages/$(basename $main .rs).1 || exit
         done",
    );
    assert!(sandbox.read("pages/tabmill-run.1").contains_str(r"\-\-resume"));
    assert!(sandbox.read("pages/mr-join.1").contains_str(".SH REPLICATED"));
}
