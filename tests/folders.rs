//! What an output folder remembers of its values, for the run that reads it.

use crate::sandbox::Sandbox;

const SALES: &str = "day;rate;amount\n15.01.2024;1,5;1.000,5\n20.01.2024;1,5;NA\n02.03.2024;2;9\n";
const SPELLING: &str = "--decimal-comma --thousands . --time-format %d.%m.%Y --null NA";

#[test]
fn fields_that_are_passed_on_keep_their_spelling() {
    let sandbox = Sandbox::with(&[("in.csv", SALES)]);
    for call in
        ["filter", "filter --select amount,day", "sort --by day:time", "distinct", "frequent"]
    {
        sandbox.stdout(&format!("tabmill run {call} in.csv {SPELLING} -o kept --overwrite"));
        // A second folder remembers what the first one did.
        sandbox.stdout("tabmill run filter kept -o again --overwrite");
        sandbox.prints_calmly(
            "tabmill run groupby again --key day:month --agg count:amount,sum:amount | tail -n +2",
            "2024-01-01T00:00:00Z\t1\t1000.5\n2024-03-01T00:00:00Z\t1\t9\n",
        );
    }
}

#[test]
fn computed_values_are_typed_and_spelt_in_the_one_way_whatever_the_flags() {
    let sandbox = Sandbox::with(&[("in.csv", SALES)]);
    let totals = "--key rate --agg sum:amount,max:day:time";
    sandbox.stdout(&format!("tabmill run groupby in.csv {SPELLING} {totals} -o kept"));
    for flags in ["", SPELLING] {
        let sorted = format!("tabmill run sort kept --by sum_amount {flags} | cut -f 2");
        sandbox.prints_calmly(&sorted, "sum_amount\n9\n1000.5\n");
        let again =
            format!("tabmill run groupby kept --agg sum:rate,sum:sum_amount,min:max_day {flags}");
        sandbox
            .prints_calmly(&format!("{again} | tail -n 1"), "3.5\t1009.5\t2024-01-20T00:00:00Z\n");
    }
}

#[test]
fn a_count_is_not_taken_for_the_mark_of_its_input() {
    let sandbox = Sandbox::with(&[("in.csv", "k,n\na,1\nb,5\n")]);
    sandbox.stdout("tabmill run groupby in.csv --null 1 --key k --agg count:n,count -o kept");
    sandbox.prints("tabmill run groupby kept --agg sum:count", "sum_count\n2\n");
}

#[test]
fn each_side_of_a_join_keeps_its_own_spelling() {
    let sandbox =
        Sandbox::with(&[("a.csv", "k;x\n1;1,5\n2;?\n"), ("b.csv", "k,y\n1,\"1,500\"\n2,2.5\n")]);
    let flags = "--left-decimal-comma --left-null '?' --right-thousands ,";
    sandbox.stdout(&format!("tabmill run join --left a.csv --right b.csv --on k {flags} -o kept"));
    sandbox.prints("tabmill run groupby kept --agg sum:x,sum:y", "sum_x\tsum_y\n1.5\t1502.5\n");
}

#[test]
fn a_stored_type_is_not_forced_on_the_other_side_of_a_join() {
    let sandbox = Sandbox::with(&[("a.csv", "k\n7\n"), ("b.csv", "k\nx\n7\n")]);
    sandbox.stdout("tabmill run distinct a.csv --key k:num -o kept");
    sandbox.prints("tabmill run join --left kept --right b.csv --on k", "k\tk_right\n7\t7\n");
}

#[test]
fn days_stay_in_their_zone() {
    let sandbox = Sandbox::with(&[("in", "2024-03-31T22:30:00Z\n")]);
    sandbox.stdout("tabmill run distinct in --key 1:day --zone Europe/Berlin -o days");
    sandbox.prints("tabmill run distinct days --key 1", "2024-04-01T00:00:00+02:00\n");
    sandbox.prints("tabmill run distinct days --key 1:month", "2024-04-01T00:00:00+02:00\n");
}

#[test]
fn a_column_of_a_log_keeps_what_its_format_said() {
    let sandbox = Sandbox::with(&[(
        "in",
        "[04/Mar/2024:10:00:00 +0000] -\n[01/Apr/2024:10:00:00 +0000] 5\n",
    )]);
    sandbox.stdout("tabmill run filter in --log-format '%t %b' --select bytes,time -o kept");
    sandbox
        .prints("tabmill run groupby kept --agg sum:bytes,max:time", "5\t2024-04-01T10:00:00Z\n");
}

#[test]
fn a_folder_is_decoded_once() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", b"x\nd\xe9j\xe0,n\n\xe9,1\n");
    let flags = "--encoding cp1252 --skip 1";
    sandbox.stdout(&format!(
        "tabmill run filter in.csv {flags} -o decoded; tabmill run filter in.csv --skip 1 -o raw"
    ));
    for folder in ["decoded", "raw"] {
        sandbox.prints_calmly(&format!("tabmill run filter {folder} {flags}"), "déjà\tn\né\t1\n");
    }
    sandbox.fails("tabmill run filter raw --encoding cp1252 -o again; tabmill run filter raw again --encoding cp1252", 1, &["two runs"]);
}

#[test]
fn folders_that_disagree_on_their_spelling_say_so() {
    let sandbox = Sandbox::with(&[("in.csv", "n\nNA\n")]);
    sandbox.stdout("tabmill run filter in.csv --null NA -o a; tabmill run filter in.csv -o b");
    sandbox.warns("tabmill run groupby a b --agg count:n", &["--null"]);
}

#[test]
fn folders_keep_what_they_agree_on() {
    let sandbox = Sandbox::with(&[("in.csv", "k;v\na;1,234\n")]);
    let sum = "tabmill run groupby in.csv --key k --agg sum:v --thousands .";
    sandbox.stdout(&format!("{sum} -o a; {sum} --null NA -o b"));
    sandbox.prints("tabmill run groupby a b --agg sum:sum_v --thousands .", "sum_sum_v\n2.468\n");
}

#[test]
fn a_stored_type_is_not_forced_on_a_condition_or_on_other_keys() {
    let sandbox =
        Sandbox::with(&[("in.csv", "id,day\n1,2024-01-15\n2,2024-02-15\n"), ("keys", "id\n1\n")]);
    sandbox.stdout("tabmill run distinct in.csv --key id:num,day:day -o kept");
    sandbox.prints("tabmill run filter kept --where 'day >= 2024-02' --select id", "id\n2\n");
    sandbox.prints("tabmill run filter kept --key id --keys keys --select id", "id\n1\n");
    sandbox
        .prints("tabmill run bloom kept --key id > ids; mr-bloom test ids --key 1 < keys", "1\n");
}
