//! Disks that fill up or refuse, and files that are cut or damaged.

use crate::sandbox::Sandbox;
use crate::shapes::table;

fn with_numbers(keys: &str) -> Sandbox {
    Sandbox::with_job(keys, &table((0..100_000).map(|n| [n, n])))
}

#[test]
fn a_write_that_fails_names_the_place_and_the_way_out() {
    let sandbox = with_numbers("mapper: cat\nreducer: cat");
    let run = "ulimit -f 100; tabmill run job.yaml in.txt -o out";
    sandbox.fails(run, 1, &["part-00000", "ulimit -f"]);
    sandbox.fails(&format!("{run} --memory 1M"), 1, &["spill file in", "ulimit -f", "--tmp"]);
    sandbox.fails("ulimit -f 100; tabmill run job.yaml - < in.txt", 1, &["stdin", "--tmp"]);
    sandbox.fails("tabmill run job.yaml in.txt > /dev/full", 1, &["stdout", "No space"]);
    sandbox.fails("tabmill run job.yaml in.txt -o /proc/out", 2, &["/proc/out", "may write to"]);
    sandbox.fails("tabmill run job.yaml in.txt --tmp /proc", 2, &["/proc", "--tmp"]);
}

#[test]
#[ignore = "needs user namespaces, which `make test-system` assumes"]
fn a_real_disk_is_full_or_read_only() {
    let sandbox = with_numbers("mapper: cat\nreducer: cat");
    let on_disk = |options: &str, run: &str| {
        format!(
            "mkdir -p disk; unshare -Urm sh -c 'mount -t tmpfs -o {options} none disk \
             && {run}; status=$?; ls -A disk | grep . || exit $status'"
        )
    };
    for pipeline in ["job.yaml", "sort"] {
        let run = format!("tabmill run {pipeline} in.txt");
        sandbox.fails(
            &on_disk("size=256k", &format!("{run} -o disk/out")),
            1,
            &["disk/", "free some space"],
        );
        sandbox.fails(
            &on_disk("size=256k", &format!("{run} --tmp disk --memory 1M -o out")),
            1,
            &["disk/", "--tmp"],
        );
        sandbox.fails(&on_disk("ro", &format!("{run} -o disk/out")), 2, &["disk/out", "ead-only"]);
    }
}

#[test]
fn a_compressed_file_that_is_cut_off_is_an_error() {
    let sandbox = with_numbers("mapper: cat");
    let cut =
        "gzip -c in.txt > whole; head -c 300000 whole > cut.gz; tabmill run job.yaml cut.gz -o out";
    sandbox.fails(cut, 1, &["cut.gz", "cut off", "again"]);
}

#[test]
fn an_input_that_shrinks_is_an_error() {
    for is_raw in [true, false] {
        for mapper in [
            "truncate -s 99 $HERE/in.txt; cat",
            "cat; truncate -s 99 $HERE/in.txt",
            "cd $HERE; cp in.txt new; mv new in.txt; cat",
        ] {
            let sandbox = with_numbers(&format!(
                "mapper: sh -c '{mapper}'\nconf: {{ tabmill.input.raw: {is_raw} }}"
            ));
            sandbox.fails(
                "tabmill run job.yaml in.txt -j 1 -o out",
                1,
                &["in.txt", "has shrunk", "run again"],
            );
        }
    }
}

#[test]
fn a_damaged_spill_is_an_error() {
    let sandbox = with_numbers("mapper: sh map.sh\nfiles: [map.sh]\nreducer: cat");
    // The tenth byte is within the first record, so that only a checksum can tell.
    let damage = "for file in $(find /proc/$PPID/fd -lname '*(deleted)'); \
                  do printf x | dd of=$file bs=1 seek=9 conv=notrunc; done";
    let wait = "until test -s \"$(find /proc/$PPID/fd -lname '*(deleted)' | tail -n 1)\"; \
                do sleep 0.01; done";
    sandbox.write("map.sh", format!("cat; {wait}; {damage} 2> /dev/null"));
    sandbox.fails(
        "tabmill run job.yaml in.txt --memory 1M -o out",
        1,
        &["spill file in", "damaged", "--tmp"],
    );
}

#[test]
fn two_runs_cannot_mix_their_parts() {
    let wait = "touch $HERE/$NAME; until test -e $HERE/a -a -e $HERE/b; do sleep 0.01; done";
    let sandbox =
        Sandbox::with_job(&format!("mapper: sh -c 'sed s/.*/$NAME/; {wait}'"), "1\n2\n3\n");
    let run = "tabmill run job.yaml in.txt --split-size 2 -o out";
    let race = format!("for name in a b; do (NAME=$name {run} && echo won) & done; wait");
    sandbox.prints(&format!("({race}); cat out/* | uniq | wc -l"), "won\n1\n");
}

#[test]
#[ignore = "needs strace, which `make test-system` assumes"]
fn parts_are_synced_before_the_result_appears() {
    let sandbox = Sandbox::with(&[("in.txt", "a\n")]);
    for run in ["run wordcount in.txt -o out", "streaming -input in.txt -output out -mapper cat"] {
        let calls = format!(
            "rm -rf out; strace -f -y -o calls -e trace=fsync,openat,rename,renameat2 tabmill {run}"
        );
        let steps =
            r#"grep -oE 'fsync.*part-0|_SUCCESS.*O_CREAT|/out"' calls | cut -c 1-4 | tail -n 3"#;
        sandbox.prints(&format!("{calls} && {steps}"), "fsyn\n_SUC\n/out\n");
    }
}

#[test]
fn temporary_files_are_private() {
    let sandbox =
        Sandbox::with_job("mapper: sh -c 'stat -c %a $HERE/../tmp/* $HERE/.tabmill*'", "");
    sandbox.prints("umask 0; tabmill run job.yaml in.txt -o out && cat out/*", "700\t\n700\t\n");
}

#[test]
fn many_files_and_reducers_need_few_descriptors() {
    let sandbox = Sandbox::new();
    (0..400).for_each(|n| sandbox.write(&format!("in/{n}"), format!("{n}\n")));
    for shape in ["--reducers 1000", "--split-size 1"] {
        sandbox.prints(
            &format!("ulimit -n 64; tabmill run distinct in {shape} --memory 1M | wc -l"),
            "400\n",
        );
    }
}

#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let sandbox = Sandbox::with(&[("deep.jsonl", &format!("{{\"a\":{}", "[".repeat(100_000)))]);
    let mut header = tar::Header::new_gnu();
    header.set_size(1 << 40);
    header.set_path("huge").unwrap();
    header.set_cksum();
    sandbox.write("huge.tar", header.as_bytes());
    for (command, status, limit) in [
        ("mr-distinct map < /dev/zero", 1, "limit of 256 MiB"),
        ("tabmill run /dev/zero", 2, "limit of 64 KiB"),
        ("mr-distinct map --format jsonl --key a < deep.jsonl", 1, "limit of 500"),
        (
            "tabmill streaming -archives huge.tar -input deep.jsonl -output out",
            1,
            "limit of 16 GiB",
        ),
    ] {
        sandbox.fails(&format!("ulimit -v 1000000; {command}"), status, &[limit]);
    }
}

#[test]
fn a_zip_cannot_hold_more_than_it_declares() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("zeros", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut zip, &[0; 1_000_000]).unwrap();
    let honest = zip.finish().unwrap().into_inner();
    let sandbox = Sandbox::with(&[("in", "")]);
    sandbox.write(
        "a.zip",
        bstr::ByteSlice::replace(&honest[..], 1_000_000u32.to_le_bytes(), 10u32.to_le_bytes()),
    );
    let run = "ulimit -f 100; tabmill streaming -archives a.zip -input in -output out";
    assert!(!sandbox.fails(run, 1, &["a.zip"]).contains("too large"));
}
