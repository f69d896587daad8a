//! The order in which jobs run: a topological sort by depth-first search.
//!
//! The jobs of a loop run together. So the entries of the file are sorted first, each with all its
//! jobs, and then the jobs within each loop.

use std::collections::HashMap;

use anyhow::{Error, Result};
use indexmap::{IndexMap, IndexSet};

use super::definition::Entry;
use super::source::Place;
use super::step::Need;

/// What one entry under the top-level `jobs` has come to.
pub struct Group {
    /// In the order of the file. Only a loop has more than one.
    pub entries: Vec<Entry>,
    /// The jobs that the keys of a loop itself name.
    pub needs: Vec<Need>,
}

impl Group {
    pub fn of(entry: Entry) -> Group {
        Group { entries: vec![entry], needs: Vec::new() }
    }
}

/// That one node waits for another.
struct Edge<'a> {
    to: &'a str,
    /// The key that says so.
    place: Place,
}

type Graph<'a> = IndexMap<&'a str, Vec<Edge<'a>>>;

/// Puts each job after those that it needs, and otherwise keeps the order of the file.
pub fn in_running_order(groups: IndexMap<String, Group>) -> Result<Vec<Entry>> {
    let order = topological_order(&between_groups(&groups)?)?;
    let mut entries = Vec::new();
    for group in arranged(groups.into_values().collect(), &order) {
        let order = topological_order(&within_group(&group))?;
        let first = entries.len();
        entries.extend(arranged(group.entries, &order));
        if let Entry::Job(step) = &mut entries[first] {
            step.needs.extend(group.needs);
        }
    }
    Ok(entries)
}

fn between_groups(groups: &IndexMap<String, Group>) -> Result<Graph<'_>> {
    let owners = owners(groups)?;
    let mut graph = Graph::new();
    for (name, group) in groups {
        let is_own = |need: &&Need| group.entries.iter().any(|entry| entry.name() == need.job);
        let of_loop = group.needs.iter().map(|need| (need, place_of_loop(group).child(need.key)));
        let of_jobs = group.entries.iter().flat_map(|entry| {
            let needs = entry.needs().iter().filter(|need| !is_own(need));
            needs.map(|need| (need, entry.place().child(need.key)))
        });
        let mut edges = Vec::new();
        for (need, place) in of_jobs.chain(of_loop) {
            let Some(to) = owners.get(need.job.as_str()) else {
                return Err(
                    place.error(format!("`{}` is gone, since its loop was replaced", need.job))
                );
            };
            edges.push(Edge { to, place });
        }
        graph.insert(name, edges);
    }
    Ok(graph)
}

fn place_of_loop(group: &Group) -> Place {
    let first = &group.entries[0];
    match first.job().and_then(|job| job.repeat.as_ref()) {
        Some(repeat) => repeat.place.parent(),
        None => first.place().clone(),
    }
}

/// For the name of each job and loop, the name of its group.
fn owners(groups: &IndexMap<String, Group>) -> Result<HashMap<&str, &str>> {
    let mut owners: HashMap<_, _> =
        groups.keys().map(|name| (name.as_str(), name.as_str())).collect();
    for (name, group) in groups {
        for entry in group.entries.iter().filter(|entry| entry.name() != name) {
            if owners.insert(entry.name(), name).is_some() {
                return Err(entry.place().error("another job has this name; rename one of them"));
            }
        }
    }
    Ok(owners)
}

fn within_group(group: &Group) -> Graph<'_> {
    let mut graph: Graph = group.entries.iter().map(|entry| (entry.name(), Vec::new())).collect();
    for entry in &group.entries {
        for need in entry.needs() {
            if graph.contains_key(need.job.as_str()) {
                let edge = Edge { to: &need.job, place: entry.place().child(need.key) };
                graph[entry.name()].push(edge);
            }
        }
    }
    graph
}

/// The positions of the nodes, each after those that it waits for.
fn topological_order(graph: &Graph) -> Result<Vec<usize>> {
    let mut ordered = IndexSet::new();
    for &first in graph.keys() {
        // Each node on the trail waits for the one after it.
        let mut trail = IndexSet::from([first]);
        while let Some(&node) = trail.last() {
            match graph[node].iter().find(|edge| !ordered.contains(edge.to)) {
                None => {
                    ordered.insert(node);
                    trail.pop();
                }
                Some(edge) if trail.contains(edge.to) => return Err(cycle_error(&trail, edge)),
                Some(edge) => {
                    trail.insert(edge.to);
                }
            }
        }
    }
    Ok(ordered.into_iter().filter_map(|node| graph.get_index_of(node)).collect())
}

/// `order` holds each position of `items` once.
fn arranged<T>(items: Vec<T>, order: &[usize]) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(|&position| items[position].take()).collect()
}

/// `edge` leads from the last node on the trail back to an earlier one.
fn cycle_error(trail: &IndexSet<&str>, edge: &Edge) -> Error {
    let mut cycle: Vec<&str> = trail.iter().copied().skip_while(|job| *job != edge.to).collect();
    cycle.push(edge.to);
    let cycle = cycle.join(" needs ");
    edge.place.error(format!("the jobs form a cycle, so none can start: {cycle}"))
}
