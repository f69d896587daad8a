//! Jobs that need more than a cluster gives them, or that cannot start.

use crate::gallery::{job, python};

#[test]
fn crlf_in_a_shebang() {
    job().mapper("#!/bin/sh\r\ncat\r\n").finds(&["CRLF"]);
}

#[test]
fn grep_as_a_mapper() {
    job().key("mapper: grep -w 299").finds(&["grep exits with 1"]);
}

#[test]
fn a_variable_that_it_cannot_do_without() {
    let mapper = python("least = int(os.environ['LEAST'])\nprint(sys.stdin.read(), end='')");
    job().setup("export LEAST=5").mapper(&mapper).finds(&["environment variable LEAST", "`env`"]);
}

#[test]
fn a_variable_that_has_a_default() {
    let mapper = "awk -v least=\"${LEAST:-0}\" '$3 > least'";
    job().setup("export LEAST=500").mapper(mapper).finds(&["environment variable LEAST"]);
}

#[test]
fn a_sibling_module() {
    let mapper = python("import helper\nprint(sys.stdin.read(), end='')");
    job().file("helper.py", "").mapper(&mapper).finds(&["Add helper.py"]);
    job().file("helper.py", "").mapper(&mapper).arguments("sales.tsv --allow files").passes();
}

#[test]
fn a_package_that_only_the_users_path_has() {
    let mapper = python("from tools.text import strip\nprint(sys.stdin.read(), end='')");
    job()
        .file("lib/tools/text.py", "strip = 1")
        .setup("export PYTHONPATH=$HERE/lib")
        .mapper(&mapper)
        .finds(&["PYTHONPATH", "not shipped"]);
}

#[test]
fn a_module_in_a_folder_of_this_machine() {
    let case = job().file("lib/helper.py", "");
    let folder = case.sandbox.path("lib").display().to_string();
    let mapper = python(&format!(
        "sys.path.append('{folder}')\nimport helper\nprint(sys.stdin.read(), end='')"
    ));
    case.mapper(&mapper).finds(&["lib/helper.py, which is not shipped"]);
}

#[test]
fn a_program_from_the_projects_folder() {
    let setup = "mkdir bin; cp /bin/cat bin/copy; PATH=$HERE/bin:$PATH";
    job().setup(setup).mapper("copy").finds(&["environment variable PATH"]);
}

#[test]
fn a_stop_list_that_may_be_missing() {
    let mapper = "if test -e stop.txt; then grep -vf stop.txt; else cat; fi";
    job().file("stop.txt", "Lima\n").mapper(mapper).finds(&["Add stop.txt"]);
}

#[test]
fn options_for_a_comparator_that_is_not_there() {
    let options = "conf: { mapreduce.partition.keycomparator.options: -nr }";
    job().mapper("cut -f 3").reducer("cat").key(options).finds(&["does nothing without"]);
}
