//! The table that a pseudo-terminal shows.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

fn on_terminal(columns: usize) -> String {
    format!("python3 $REPO/tests/on_terminal.py {columns} tabmill")
}

const ROWS: &str =
    "name,n,note\n東京都,1200,\"a\tb\"\ne\u{301},-5,\x1b[2J\nx,3.5,a note that goes on and on\n";

#[test]
fn a_terminal_gets_a_table_and_a_pipe_does_not() {
    let sandbox = Sandbox::with(&[("in.csv", ROWS)]);
    sandbox.prints(
        &format!("{} filter in.csv", on_terminal(30)),
        "name       n  note\n\
         ──────  ────  ────────────────\n\
         東京都  1200  a\\tb\n\
         e\u{301}         -5  \\u{1b}[2J\n\
         x        3.5  a note that goe…\n",
    );
    let tsv = ROWS.replace("\"a\tb\"", "a\\tb").replace(',', "\t");
    sandbox.prints("tabmill filter in.csv", &tsv);
    sandbox.prints(&format!("{} filter in.csv --to tsv", on_terminal(30)), &tsv);
}

#[test]
fn no_line_is_wider_than_the_terminal() {
    let sandbox = Sandbox::with(&[("in.csv", ROWS)]);
    let width = |c: char| match c {
        '\u{301}' => 0,
        '東' | '京' | '都' => 2,
        _ => 1,
    };
    for columns in [5, 9, 14, 21] {
        for call in ["filter in.csv", "filter in.csv --select name,n --to bars"] {
            let shown = sandbox.stdout(&format!("{} {call}", on_terminal(columns))).to_string();
            for line in shown.lines() {
                assert!(line.chars().map(width).sum::<usize>() <= columns, "{columns}: {shown}");
            }
        }
    }
}

#[test]
fn a_number_after_the_first_rows_is_not_cut() {
    let sandbox = Sandbox::new();
    sandbox.stdout("{ echo n; seq 200000; echo 123456789012; } > in.csv");
    let shown = sandbox.stdout(&format!("{} filter in.csv", on_terminal(40)));
    assert_eq!(shown.lines().count(), 200_003);
    assert!(shown.ends_with(b"\n123456789012\n"));
}

#[test]
fn a_long_result_is_not_held() {
    let sandbox = Sandbox::new();
    sandbox.stdout("{ echo a,b; yes \"n$(seq -s '' 200),x\" | head -n 100000; } > in.csv || true");
    sandbox.stdout("tabmill filter in.csv -o rows");
    // The rows take 49 MB, and the printer may allocate 16.
    let print = "sh -c 'ulimit -d 16000; exec mr-table print rows --to table'";
    sandbox.prints(&format!("python3 $REPO/tests/on_terminal.py 40 {print} | wc -l"), "100002\n");
}

#[test]
fn a_bar_keeps_its_number() {
    let sandbox = Sandbox::with(&[("in.csv", "first,second,n\nabcdefgh,abcdefgh,12\n")]);
    sandbox.prints(
        &format!("{} filter in.csv --to bars | head -n 3", on_terminal(24)),
        "first      n\n────────  ──\nabcdefgh  12  ████████\n",
    );
}

#[test]
fn a_column_that_was_shown_stays() {
    let sandbox = Sandbox::new();
    sandbox
        .stdout("{ echo a,n; seq 99999 | sed s/^/abcdefgh,/; echo q,1$(seq -s '' 15); } > in.csv");
    let shown = sandbox.stdout(&format!("{} filter in.csv", on_terminal(20)));
    assert!(shown.contains_str("1123456789101112"), "{:?}", shown.lines().next_back());
}
