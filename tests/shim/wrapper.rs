//! How a command comes to find the stand-ins, and what those refuse.

use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use super::{fails, prints};
use crate::sandbox::{Sandbox, wait_until};

#[test]
fn the_command_gets_its_arguments_and_stdin_and_gives_the_status() {
    let sandbox = Sandbox::new();
    // It has no `#!` line, and needs bash.
    sandbox.write_script("run.sh", "[[ -n $HADOOP_HOME ]] && echo \"$1|$2|$(cat)\"; exit 7");
    sandbox
        .run("echo in | tabmill shim -- ./run.sh 'a b' --root")
        .code(7)
        .stdout("a b|--root|in\n");
    sandbox.fails("tabmill shim -- ./absent.sh", 127, &["absent.sh"]);
    sandbox.write_script("crlf.sh", "#!/bin/sh\r\n");
    sandbox.fails("tabmill shim -- ./crlf.sh", 127, &["CRLF"]);
    sandbox.fails("chmod -x run.sh; tabmill shim -- ./run.sh", 126, &["bash ./run.sh"]);
    sandbox.fails("tabmill shim --root run.sh -- true", 2, &["cannot play HDFS"]);
}

#[test]
fn every_way_to_hadoop_leads_to_the_stand_ins() {
    let sandbox = Sandbox::with(&[("hdfs/f", "x\n")]);
    sandbox.write_script("real/bin/hadoop", "#!/bin/sh\nexit 99");
    let script = r#"set -e; cd /
        hadoop --config /etc/absent fs -cat /f
        $HADOOP_PREFIX/bin/hadoop dfs -cat /f
        env -i $HADOOP_HOME/bin/hdfs dfs -cat /f
        ls $HADOOP_HOME/share/hadoop/tools/lib
        yarn version | head -n 1
        hdfs dfsadmin -fs hdfs://name -safemode wait"#;
    sandbox.write("run.sh", script);
    sandbox.prints(
        "HADOOP_PREFIX=$PWD/real PATH=$PWD/real/bin:$PATH tabmill shim -- sh run.sh",
        "x\nx\nx\nhadoop-streaming-3.4.2.jar\nHadoop 3.4.2\nSafe mode is OFF\n",
    );
}

#[test]
fn a_signal_reaches_the_command_and_ends_the_shim_alike() {
    let sandbox = Sandbox::new();
    let mut shim = sandbox.command("tabmill");
    shim.args(["shim", "--", "sh", "-c", "echo > started; exec sleep 100"]);
    let mut shim = shim.spawn().unwrap();
    wait_until(|| sandbox.path("started").exists());
    kill_process(Pid::from_child(&shim), Signal::TERM).unwrap();
    assert_eq!(shim.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    sandbox.assert_tidy();
}

#[test]
fn installed_stand_ins_remember_their_root_and_replace_nothing_else() {
    let sandbox = Sandbox::with(&[("store/f", "x\n"), ("other/f", "y\n"), ("real/yarn", "real")]);
    let script = "set -e; tabmill shim --install bin; tabmill shim --root store --install bin
        cd real; PATH=../bin:$PATH hadoop fs -cat /f; TABMILL_SHIM_ROOT=../other ../bin/hdfs dfs -cat /f
        ../bin/mapred streaming -input /f -output /out -mapper 'hadoop fs -cat /f'; cat ../store/out/p*";
    sandbox.prints(script, "x\ny\nx\t\n");
    sandbox.fails("tabmill shim --install real", 1, &["real/yarn exists"]);
    assert_eq!(sandbox.names("real"), ["yarn"]);
}

#[test]
fn what_needs_java_or_a_cluster_is_refused_by_name() {
    let sandbox = Sandbox::new();
    for (call, status, name) in [
        ("hadoop jar count.jar org.example.Count /in /out", 1, "count.jar needs Java"),
        ("yarn jar my-streaming.jar org.example.Count", 1, "my-streaming.jar needs Java"),
        ("hadoop jar $EMPTY -input /in -output /out", 255, "is a variable empty?"),
        ("hadoop distcp /a /b", 1, "`distcp` is not supported"),
        ("hdfs namenode -format", 1, "`namenode` is not supported"),
        ("hdfs fs -ls /", 1, "`fs` is not supported"),
        ("mapred job -list", 1, "`job` is not supported"),
        ("yarn application -list", 1, "`application` is not supported"),
        ("hdfs dfsadmin -safemode enter", 255, "-safemode enter"),
        ("hdfs dfsadmin -report", 255, "-report"),
        ("hadoop", 1, "name a subcommand"),
    ] {
        fails(&sandbox, call, status, &[name]);
    }
    prints(&sandbox, "hadoop fs -help rm | cut -d ' ' -f 6-8", "-rm [-f] [-r]\n");
}
