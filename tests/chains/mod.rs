//! Chains of pipelines, and the forms in which a result is printed.

mod files;
mod limit;
mod mistakes;
mod output;
mod random;
mod screen;
mod steps;

use crate::sandbox::Sandbox;

const ORDERS: &str = "\
id,customer,amount,note
1,7,10.5,\"a\tb\"
2,8,4,plain
3,7,20,\"two
lines\"
4,9,,back\\slash
5,8,1.25,
";

const CUSTOMERS: &str = "\
customer,name,city
7,Ada,Oslo
8,\"Bo, Jr\",Rome
6,Cy,Oslo
";

const JOIN: &str = "join --left orders.csv --right customers.csv --on customer";

fn shop() -> Sandbox {
    Sandbox::with(&[("orders.csv", ORDERS), ("customers.csv", CUSTOMERS)])
}
