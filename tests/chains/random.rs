//! Random chains of a join, a condition, a group by and a top k, against rows in memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fastrand::Rng;

use crate::sandbox::{NO_CAPABILITIES, Sandbox};

/// As CSV has them and as TSV prints them, in byte order. The first is missing.
const CITIES: [(&str, &str); 5] =
    [("", ""), ("\"a\tb\"", "a\\tb"), ("\"a\nb\"", "a\\nb"), ("\"a,b\"", "a,b"), ("é", "é")];

struct Sale {
    customer: u32,
    amount: i64,
}

struct Customer {
    id: u32,
    /// Its place in [`CITIES`].
    city: usize,
}

struct Case {
    sales: Vec<Sale>,
    customers: Vec<Customer>,
    keeps_unmatched: bool,
    least: i64,
    k: usize,
}

impl Case {
    fn new(random: &mut Rng) -> Case {
        let sale_count = random.usize(1..400);
        let sale = |_| Sale { customer: random.u32(..40), amount: random.i64(-99..9999) };
        let sales = (0..sale_count).map(sale).collect();
        let customer_count = random.usize(1..60);
        let customer = |_| Customer { id: random.u32(..40), city: random.usize(..CITIES.len()) };
        let customers = (0..customer_count).map(customer).collect();
        Case {
            sales,
            customers,
            keeps_unmatched: random.bool(),
            least: random.i64(-99..5000),
            k: random.usize(1..7),
        }
    }

    fn write(&self, sandbox: &Sandbox) {
        let mut sales = "unused,customer,amount\n".to_owned();
        for Sale { customer, amount } in &self.sales {
            sales += &format!("\"x,\"\"y\",{customer},{amount}\n");
        }
        sandbox.write("sales.csv", sales);
        let mut customers = "city,unused,id\n".to_owned();
        for Customer { id, city } in &self.customers {
            customers += &format!("{},z,{id}\n", CITIES[*city].0);
        }
        sandbox.write("customers.csv", customers);
    }

    fn command(&self, strategy: &str) -> String {
        let Case { least, k, .. } = self;
        let kind = if self.keeps_unmatched { "left" } else { "inner" };
        format!(
            "tabmill {strategy} --left sales.csv --right customers.csv --on customer=id \
             --type {kind} --then filter --where 'amount >= {least}' --derive 'net = 3 * amount' \
             --then groupby --key city --agg total=sum:net,count --then topk --by total -k {k}"
        )
    }

    fn answer(&self) -> String {
        let mut nets: BTreeMap<usize, Vec<i64>> = BTreeMap::new();
        for sale in self.sales.iter().filter(|sale| sale.amount >= self.least) {
            let matches = self.customers.iter().filter(|customer| customer.id == sale.customer);
            let mut cities: Vec<_> = matches.map(|customer| customer.city).collect();
            if cities.is_empty() && self.keeps_unmatched {
                cities.push(0);
            }
            for city in cities {
                nets.entry(city).or_default().push(3 * sale.amount);
            }
        }
        let mut groups: Vec<_> = nets.into_iter().collect();
        groups.sort_by_key(|(_, nets)| Reverse(nets.iter().sum::<i64>()));
        let mut answer = "city\ttotal\tcount\n".to_owned();
        for (city, nets) in groups.iter().take(self.k) {
            let total: i64 = nets.iter().sum();
            answer += &format!("{}\t{total}\t{}\n", CITIES[*city].1, nets.len());
        }
        answer
    }
}

#[test]
fn a_chain_gives_the_rows_of_the_model() {
    let mut random = Rng::with_seed(1);
    for strategy in ["join", "join-replicated", "join-repartition", "join-semi", "join-bloom"] {
        for flags in ["", "--split-size 1K --reducers 3", NO_CAPABILITIES] {
            let case = Case::new(&mut random);
            let sandbox = Sandbox::new();
            case.write(&sandbox);
            sandbox.prints(&format!("{} {flags}", case.command(strategy)), case.answer());
        }
    }
}
