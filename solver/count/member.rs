//! One thread's part in a count: take a task, work on it, hand it in.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::bands::{Pace, Plan, Tables, Workspace};
use super::memory::LEAN_TABLES;
use super::pool::{Pool, Standing, Ticket};
use super::task::{Task, Work};
use crate::grid::{Grid, Shape};
use crate::solver::twins::split_twins;
use crate::solver::walk::{Pile, Visitor, Walker, narrow};
use crate::solver::{Helper, Observer, Snapshot, Solver, Stats};

/// How often a thread looks at the pool, and offers work. Starting a helper takes less.
const GLANCE: Duration = Duration::from_micros(250);
/// In company, a walk is handed in this often, so that little is lost if its thread is paused.
const STINT: Duration = Duration::from_millis(20);
/// In company, the bytes that a walk's pile may take. Each handing in leaves more in it.
const SHARED_PILE_MEMORY: usize = 2 << 20;
/// Terms are taken together up to about this many processor cycles.
const CYCLES_PER_TASK: usize = 1_000_000;

/// The threads on one count.
pub struct Crew {
    pub puzzle: Grid,
    /// The candidates that all the tasks lie within.
    pub root: Vec<u32>,
    pub pool: Pool,
}

/// Hears, now and then, how many solutions are certain. Breaks to leave the count.
pub type Progress<'a> = dyn FnMut(u128, &dyn Observer) -> ControlFlow<()> + 'a;

/// Stands between a thread's work and its observer.
struct Member<'a> {
    crew: &'a Arc<Crew>,
    number: usize,
    observer: &'a mut dyn Observer,
    progress: &'a mut Progress<'a>,
    /// The task under way, and the solutions of it that have been visited.
    ticket: Ticket,
    weight: u128,
    visited: u64,
    taken_at: Instant,
    next_glance: Instant,
    /// This thread's work when it last told the pool, and the work of all then.
    own_work: Stats,
    all_work: Stats,
    has_company: bool,
    wants_pile: bool,
    has_left: bool,
}

impl Crew {
    /// Takes part as the thread whose count it is, and then dismisses the helpers. Returns whether
    /// the last that `progress` heard was the whole count, and the work of all.
    pub fn lead<'a>(
        self: &'a Arc<Self>,
        solver: &mut Solver,
        observer: &'a mut dyn Observer,
        progress: &'a mut Progress<'a>,
    ) -> (bool, Stats) {
        let standing = self.take_part(solver, observer, progress);
        self.pool.close();
        (standing.is_complete, standing.work)
    }

    /// Works on tasks until none is left, or `observer` or `progress` breaks.
    fn take_part<'a>(
        self: &'a Arc<Self>,
        solver: &mut Solver,
        observer: &'a mut dyn Observer,
        progress: &'a mut Progress<'a>,
    ) -> Standing {
        let (level, now) = (solver.level, Instant::now());
        let mut member = Member {
            crew: self,
            number: self.pool.join(),
            observer,
            progress,
            ticket: Ticket::default(),
            weight: 0,
            visited: 0,
            taken_at: now,
            next_glance: now + GLANCE,
            own_work: Stats::default(),
            all_work: Stats::default(),
            has_company: false,
            wants_pile: false,
            has_left: false,
        };
        let mut walker = Walker::new(solver, &self.puzzle, &self.root);
        let mut workspace = Workspace::default();
        while !member.has_left
            && let Some((ticket, task)) = self.pool.take(member.number)
        {
            member.start(ticket, task.weight);
            let outcome = match &task.work {
                Work::Masks(masks) => {
                    // New tables are about to take its place.
                    workspace = Workspace::default();
                    member.choose_method(level, &task, masks)
                }
                Work::Walk(pile) => member.walk(&mut walker, &task, pile),
                Work::Terms(tables, terms) => {
                    member.sum(level, &mut workspace, &task, tables, terms.clone())
                }
            };
            if let ControlFlow::Continue((solutions, leftovers)) = outcome {
                let solutions = solutions.saturating_mul(task.weight);
                self.pool.hand_in(member.number, ticket, solutions, leftovers);
            }
        }
        member.glance(walker.work())
    }
}

/// A task's solutions that have been counted, and tasks for the others.
type Outcome = ControlFlow<(), (u128, Vec<Task>)>;

impl Member<'_> {
    fn start(&mut self, ticket: Ticket, weight: u128) {
        self.ticket = ticket;
        self.weight = weight;
        self.visited = 0;
        self.taken_at = Instant::now();
        self.wants_pile = false;
    }

    fn choose_method(&mut self, level: Level, task: &Task, masks: &[u32]) -> Outcome {
        self.report()?;
        let (shape, mut masks) = (self.crew.puzzle.shape(), masks.to_vec());
        narrow(shape, &mut masks);
        let parts = if shape == Shape::CLASSIC {
            let plan = Plan::new(level, &masks);
            if plan.bytes() <= LEAN_TABLES {
                let report = &mut || self.report();
                let tables = Tables::new(level, &plan, None, &mut Pace::new(report))?;
                return ControlFlow::Continue((0, vec![task.with(Work::all_terms(tables))]));
            }
            plan.split()
        } else if let Some(parts) = split_twins(&masks, shape.size()) {
            parts
        } else {
            return ControlFlow::Continue((0, vec![task.with(Work::Walk(Pile::new(masks)))]));
        };
        let weighted = |(masks, weight): (_, u32)| Task {
            weight: task.weight.saturating_mul(weight.into()),
            work: Work::Masks(masks),
        };
        let leftovers = parts.into_iter().map(weighted).collect();
        ControlFlow::Continue((0, leftovers))
    }

    fn walk(&mut self, walker: &mut Walker, task: &Task, pile: &Pile) -> Outcome {
        let mut pile = pile.clone();
        walker.walk(&mut pile, self)?;
        let other = self.crew.pool.is_short().then(|| pile.split_off()).flatten();
        let piles = other.into_iter().chain([pile]).filter(|pile| !pile.is_empty());
        let leftovers = piles.map(|pile| task.with(Work::Walk(pile))).collect();
        ControlFlow::Continue((self.visited.into(), leftovers))
    }

    fn sum(
        &mut self,
        level: Level,
        workspace: &mut Workspace,
        task: &Task,
        tables: &Arc<Tables>,
        terms: Range<usize>,
    ) -> Outcome {
        if terms.len() > 1 && terms.len() * tables.term_cost() > CYCLES_PER_TASK {
            let middle = terms.start.midpoint(terms.end);
            let halves = [middle..terms.end, terms.start..middle];
            let halves = halves.map(|half| task.with(Work::Terms(tables.clone(), half)));
            return ControlFlow::Continue((0, halves.into()));
        }
        self.report()?;
        let sum = workspace.sum(level, tables, terms, &mut Pace::new(&mut || self.report()))?;
        ControlFlow::Continue((sum, Vec::new()))
    }

    /// Reports from work that makes no guesses.
    fn report(&mut self) -> ControlFlow<()> {
        let (crew, stats) = (self.crew, self.own_work);
        let partial_grid = &|| crew.puzzle.cells().to_vec();
        self.observe(&Snapshot { stats, solution: None, partial_grid })
    }

    fn glance(&mut self, own_work: Stats) -> Standing {
        let standing = self.crew.pool.standing(self.ticket, own_work - self.own_work);
        let is_wanted = standing.takers > 0;
        let visited = if is_wanted { self.weight.saturating_mul(self.visited.into()) } else { 0 };
        let certain = standing.solutions.saturating_add(visited);
        self.has_left |= (self.progress)(certain, self.observer).is_break();
        self.own_work = own_work;
        self.all_work = standing.work;
        self.has_company = standing.members > 1;
        self.wants_pile =
            standing.takers > 1 || self.has_company && self.taken_at.elapsed() > STINT;
        standing
    }
}

impl Visitor for Member<'_> {
    fn visit(&mut self, _: &dyn Fn(&mut [u8])) {
        self.visited += 1;
    }

    fn wants_pile(&self) -> bool {
        self.wants_pile
    }

    fn pile_memory(&self) -> Option<usize> {
        self.has_company.then_some(SHARED_PILE_MEMORY)
    }
}

impl Observer for Member<'_> {
    /// Breaks if the thread must leave, and also if another has finished its task.
    fn observe(&mut self, snapshot: &Snapshot) -> ControlFlow<()> {
        let (now, mut is_wanted) = (Instant::now(), true);
        if now >= self.next_glance {
            self.next_glance = now + GLANCE;
            is_wanted = self.glance(snapshot.stats).takers > 0;
            if self.number == 0 && is_wanted && !self.has_left {
                self.observer.offer_work(&|| helper(self.crew.clone()));
            }
        }
        let whole = Snapshot { stats: self.all_work, ..*snapshot };
        self.has_left = self.has_left || self.observer.observe(&whole).is_break();
        if is_wanted && !self.has_left { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn clause_memory(&self) -> usize {
        self.observer.clause_memory()
    }
}

fn helper(crew: Arc<Crew>) -> Helper {
    Helper::new(move |solver, observer| {
        crew.take_part(solver, observer, &mut |_, _| ControlFlow::Continue(()));
    })
}
