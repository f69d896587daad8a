//! Runs jobs that are in no loop, each as soon as those that it needs have ended.
//!
//! A failure has the effect that it would have if the jobs ran one at a time. Those before it still
//! run to their end, so that `--resume` can keep them, and those after it are cancelled.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use anyhow::{Error, Result};
use job::{Counters, Event, Events, Lane, SideBySide};

use super::jobs::{Begun, Finished, InLoop, JobRunner, Launch};
use crate::language::Step;
use crate::plan;

/// Is told of each job that has succeeded, before any that needs it begins.
pub type OnFinished<'f, 'a> = &'f mut dyn FnMut(&mut JobRunner<'a>, Finished<'a>);

/// `steps` are in an order in which they could run one at a time.
pub fn run<'a>(
    jobs: &mut JobRunner<'a>,
    steps: &[&'a Step],
    on_finished: OnFinished<'_, 'a>,
) -> Result<()> {
    // Whether a job may take a stream depends on which jobs are still to come.
    let has_stream = jobs.plan.inputs.arriving().is_some();
    let engine = if has_stream { None } else { jobs.engine.side_by_side() };
    let (sender, receiver) = mpsc::channel();
    let waiting = (1..).map(Lane).zip(steps.iter().copied()).collect();
    let mut dispatcher = Dispatcher {
        jobs,
        engine,
        on_finished,
        waiting,
        running: BTreeMap::new(),
        failure: None,
        sender,
        receiver,
    };
    thread::scope(|scope| {
        while !dispatcher.waiting.is_empty() || !dispatcher.running.is_empty() {
            dispatcher.advance(scope);
        }
    });
    dispatcher.failure.map_or(Ok(()), |(_, error)| Err(error))
}

/// The lanes are in the order of the steps.
struct Dispatcher<'d, 'f, 'a> {
    jobs: &'d mut JobRunner<'a>,
    engine: Option<&'a dyn SideBySide>,
    on_finished: OnFinished<'f, 'a>,
    waiting: BTreeMap<Lane, &'a Step>,
    running: BTreeMap<Lane, Running<'a>>,
    /// That of the earliest step which has failed.
    failure: Option<(Lane, Error)>,
    sender: Sender<Ended>,
    receiver: Receiver<Ended>,
}

struct Running<'a> {
    launch: Launch<'a>,
    is_cancelled: Arc<AtomicBool>,
}

type Ended = (Lane, Result<Counters>);

impl<'a> Dispatcher<'_, '_, 'a> {
    /// Skips or starts one job, or else waits for one to end.
    fn advance<'s>(&mut self, scope: &'s thread::Scope<'s, '_>)
    where
        'a: 's,
    {
        let ready = self.ready_steps();
        for &(lane, step) in &ready {
            match plan::is_wanted(step, &self.jobs.scope) {
                Ok(true) => continue,
                Ok(false) => self.jobs.scope.skip_with_loop(step),
                Err(error) => self.fail(lane, error),
            }
            self.waiting.remove(&lane);
            return;
        }
        let Some(&(lane, step)) = ready.first() else { return self.wait() };
        self.waiting.remove(&lane);
        let has_company = ready.len() > 1 || !self.running.is_empty();
        let shared_engine = if has_company { self.engine } else { None };
        let Some(engine) = shared_engine else {
            let outcome = self.jobs.run(step, InLoop::default());
            return self.conclude(lane, outcome);
        };
        match self.jobs.begin(step, InLoop::default()) {
            Ok(Begun::ToRun(launch)) => self.spawn(scope, engine, lane, *launch),
            Ok(Begun::Kept(finished)) => self.conclude(lane, Ok(finished)),
            Err(error) => self.fail(lane, error),
        }
    }

    /// The steps that need none which has yet to end, as far as the engine has room for them.
    fn ready_steps(&self) -> Vec<(Lane, &'a Step)> {
        let most_jobs = self.engine.map_or(1, SideBySide::most_jobs);
        if self.running.len() == most_jobs {
            return Vec::new();
        }
        let schedule = &self.jobs.plan.schedule;
        let is_ready = |&(lane, step): &(Lane, &Step)| {
            let running = self.running.values().map(|running| running.launch.step);
            let earlier = self.waiting.range(..lane).map(|(_, &step)| step);
            !running.chain(earlier).any(|other| schedule.needs(step, other))
        };
        let ready = self.waiting.iter().map(|(&lane, &step)| (lane, step)).filter(is_ready);
        ready.take(if most_jobs == 1 { 1 } else { usize::MAX }).collect()
    }

    /// Returns once the job has started, so that jobs start in their order.
    fn spawn<'s>(
        &mut self,
        scope: &'s thread::Scope<'s, '_>,
        engine: &'a dyn SideBySide,
        lane: Lane,
        launch: Launch<'a>,
    ) where
        'a: 's,
    {
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (started, has_started) = mpsc::channel();
        let events = InLane { lane, events: self.jobs.events, started };
        let job = launch.job.clone();
        let cancellation = Arc::clone(&is_cancelled);
        let sender = self.sender.clone();
        scope.spawn(move || sender.send((lane, engine.run_beside(&job, &cancellation, &events))));
        // A job that fails before its start closes the channel instead.
        let _ = has_started.recv();
        self.running.insert(lane, Running { launch, is_cancelled });
    }

    fn wait(&mut self) {
        let (lane, outcome) = self.receiver.recv().expect("the dispatcher holds a sender");
        let Running { launch, .. } = self.running.remove(&lane).expect("a job ends once");
        let outcome = self.jobs.end(launch, outcome);
        self.conclude(lane, outcome);
    }

    fn conclude(&mut self, lane: Lane, outcome: Result<Finished<'a>>) {
        match outcome {
            Ok(finished) => (self.on_finished)(self.jobs, finished),
            Err(error) => self.fail(lane, error),
        }
    }

    fn fail(&mut self, lane: Lane, error: Error) {
        self.jobs.events.send_in(lane, Event::JobAbandoned);
        if self.failure.is_none() && self.running.range(..lane).next().is_some() {
            self.jobs.events.send(Event::Note("a job has failed; the jobs before it still finish"));
        }
        self.waiting.retain(|&other, _| other < lane);
        for (_, later) in self.running.range(lane..) {
            later.is_cancelled.store(true, Relaxed);
        }
        if self.failure.as_ref().is_none_or(|&(failed, _)| lane < failed) {
            self.failure = Some((lane, error));
        }
    }
}

/// Marks the events of one job with its lane.
struct InLane<'a> {
    lane: Lane,
    events: &'a dyn Events,
    started: Sender<()>,
}

impl Events for InLane<'_> {
    fn send(&self, event: Event) {
        let is_start = matches!(event, Event::JobStarted(_));
        self.events.send_in(self.lane, event);
        if is_start {
            let _ = self.started.send(());
        }
    }

    fn wants_keys(&self) -> bool {
        self.events.wants_keys()
    }
}
