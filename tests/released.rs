//! What users have stored with a release keeps working.
//!
//! `tests/released/RELEASE/` holds the built-in pipelines of that release, as `tabmill show` printed
//! them and as users may have copied them. They are never edited.

use crate::sandbox::Sandbox;

const SHANGHAI: &str = "--left shop/orders.csv --right shop/customers.csv --on customer \
                        --right-where 'city = Shanghai' | sort";

/// Each pipeline with the rest of a call in `pipelines/examples`.
const CALLS: [(&str, &str); 21] = [
    ("wordcount", "notes"),
    ("topwords", "notes -k 3 --lowercase"),
    ("index", "notes --counts"),
    ("filter", "shop/orders.csv --where 'amount > 100' --select order,day:month --to csv"),
    ("filter", "notes"),
    ("distinct", "shop/customers.csv --key city"),
    ("distinct", "notes --tokens words"),
    ("groupby", "shop/orders.csv --key day:month --agg count,sum:amount --reducers 2"),
    ("sort", "shop/orders.csv --by amount --range 0..500"),
    ("topk", "shop/orders.csv --by amount -k 3"),
    ("kth", "shop/orders.csv --by amount -k 2"),
    ("median", "shop/orders.csv --by amount"),
    ("quantile", "shop/orders.csv --by amount --at 0.3,0.9 --tolerance 0.1"),
    ("frequent", "shop/orders.csv --key customer -k 3 --sketch-above 0"),
    ("frequent-approx", "shop/orders.csv --key customer -k 3"),
    ("bloom", "shop/customers.csv --key customer --error-rate 0.1"),
    ("join", SHANGHAI),
    ("join-replicated", SHANGHAI),
    ("join-repartition", SHANGHAI),
    ("join-semi", SHANGHAI),
    ("join-bloom", SHANGHAI),
];

#[test]
fn copies_of_the_first_pipelines_give_the_same_rows() {
    let sandbox = Sandbox::new();
    sandbox.stdout("cp -R $REPO/pipelines/examples/{notes,shop} $REPO/tests/released/0.1.0 .");
    // In `copy`, a pipeline extends today's bases. In `whole`, it extends copies of them too.
    sandbox.stdout(
        "mv 0.1.0 copy; cp -R copy whole; sed -Ei 's/^extends: (.*)/extends: \\1.yaml/' whole/*",
    );
    for (name, rest) in CALLS {
        let wanted = sandbox.stdout(&format!("tabmill run {name} {rest}"));
        assert!(!wanted.is_empty(), "{name}");
        for folder in ["copy", "whole"] {
            sandbox.prints(&format!("tabmill run {folder}/{name}.yaml {rest}"), &wanted);
        }
    }
}

#[test]
fn the_first_columns_file_is_still_read_and_only_gains_lines() {
    const STORED: &str =
        "tabmill-columns=1\nformat=tsv\nnames=a%2Cb,sum_n\nheader=true\nescaped=y\norder=1\n";
    let sandbox = Sandbox::with(&[
        ("in.csv", "\"a,b\",n\nx\\y,2\n"),
        ("old/_columns", STORED),
        ("old/part-00000", "y\t1\n"),
        ("old/part-00001", "x\\\\y\t2\n"),
    ]);
    sandbox.stdout("tabmill run groupby in.csv --key 1 --agg sum:n -o new");
    sandbox.prints("grep -v ^values= new/_columns", STORED);
    sandbox.prints("tabmill run groupby old new --agg sum:sum_n", "sum_sum_n\n5\n");
    sandbox.prints("mr-table print old --to csv", "\"a,b\",sum_n\nx\\y,2\ny,1\n");
    sandbox.prints("tabmill run groupby old --agg sum:sum_n", "sum_sum_n\n3\n");
}

#[test]
fn an_own_plan_may_print_only_the_first_values() {
    let yaml = "extends: records\nparams:\n  input: { type: path }\nlet:\n  table: cat plan\n\
                jobs:\n  copy: { input: $(input), mapper: cat }\n";
    let plan = "columns=tabmill-columns=1\nplain=true\nmin-split\nif-csv\n";
    let sandbox = Sandbox::with(&[("own.yaml", yaml), ("plan", plan), ("in", "a\tb\n")]);
    sandbox.prints("tabmill run own.yaml in", "a\tb\n");
    sandbox.prints("tabmill explain own.yaml in --as pipe | sh", "a\tb\n");
}

#[test]
fn an_extended_filter_may_use_the_key_in_its_own_way() {
    let yaml = "extends: filter\njobs:\n  filter:\n    input: $(input)\n    files: [keys]\n    \
                mapper: mr-filter map $(--records) $(table.flags) $(--key) --keys keys\n";
    let sandbox = Sandbox::with(&[("own.yaml", yaml), ("keys", "b\n"), ("in", "1\ta\n2\tb\n")]);
    sandbox.prints("tabmill run own.yaml in --key 2", "2\tb\n");
}

#[test]
fn a_pipeline_keeps_its_own_use_for_the_name_of_a_later_flag() {
    let yaml = "extends: groupby\nparams:\n  zone: { type: text }\n  skip: { type: int, default: 1 }\n\
                jobs:\n  trim: { input: $(groups), mapper: 'sed s/^/$(zone)$(skip)/' }\n";
    let join = "extends: join\nparams:\n  left-comment: { type: text }\n";
    let sandbox = Sandbox::with(&[("own.yaml", yaml), ("year.yaml", join), ("in", "a\t1\n")]);
    sandbox.prints("tabmill run own.yaml in --key 1 --zone north", "north1a\t1\n");
    let call = "tabmill run year.yaml --left in --right in --on 1 --left-comment a --year 2024";
    sandbox.prints(call, "a\t1\ta\t1\n");
}

#[test]
fn a_program_may_hold_an_output_while_it_catches_a_panic() {
    fn is_unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_unwind_safe::<protocol::Output>();
}
