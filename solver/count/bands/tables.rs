//! What all the threads on one sum read: the triples, and which partitions fit which.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::ControlFlow;

use fearless_simd::{Level, Simd, dispatch};

use super::chute::{Chute, Fits, TILE, Triple, line};
use super::plan::{Plan, Roles};
use super::{Masks, Pace};
use crate::solver::bits::ones;
use crate::solver::count::memory::Lease;
use crate::solver::twins::twins;

/// Looking up one triple's kind, in processor cycles.
const MERGE_COST: usize = 200;

pub struct Tables {
    /// Each with the number of triples that it stands for.
    pub(super) terms: Vec<(Triple, u32)>,
    pub(super) middle: Vec<Triple>,
    /// The inner stack's partitions in the last two bands, in one run for each of the first band's.
    pub(super) inner: Runs<[u16; 2]>,
    /// In an order of their own, which the stacks' triples follow.
    pub(super) bands: Vec<Band>,
    /// The number of solutions that each one counted stands for, by the order of like lines.
    pub(super) line_orders: u128,
    term_cost: usize,
    _lease: Option<Lease>,
}

/// All that it takes to count a band's fillings.
pub struct Band {
    /// Its partitions by rows in the outer, middle and inner box, in order of the middle one.
    pub rows: Vec<Triple>,
    /// From columns to rows.
    pub outer: Fits,
    /// From rows to columns.
    pub middle: Runs<u16>,
    /// From rows to columns.
    pub inner: Fits,
    /// The numbers of partitions by columns.
    pub middle_len: usize,
    pub inner_len: usize,
}

/// Lists, end to end.
pub struct Runs<T> {
    items: Vec<T>,
    starts: Vec<u32>,
}

impl<T> Runs<T> {
    fn with_capacity(runs: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(runs + 1);
        starts.push(0);
        Self { items: Vec::with_capacity(items), starts }
    }

    fn end_run(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline(always)]
    pub fn get(&self, run: usize) -> &[T] {
        &self.items[self.starts[run] as usize..self.starts[run + 1] as usize]
    }

    #[inline(always)]
    pub fn total_len(&self) -> usize {
        self.items.len()
    }
}

impl Tables {
    /// The tables hold `lease` for as long as they last.
    pub fn new(
        level: Level,
        plan: &Plan,
        lease: Option<Lease>,
        pace: &mut Pace,
    ) -> ControlFlow<(), Self> {
        dispatch!(level, simd => Self::build(simd, plan, lease, pace))
    }

    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// Roughly, in processor cycles.
    pub fn term_cost(&self) -> usize {
        self.term_cost
    }

    #[inline(always)]
    fn build<S: Simd>(
        simd: S,
        plan: &Plan,
        lease: Option<Lease>,
        pace: &mut Pace,
    ) -> ControlFlow<(), Self> {
        let Roles { outer, middle, inner } = plan.roles;
        let chutes = &plan.chutes;
        // The fewer the runs, the longer they are.
        let first = narrowest_box(&chutes[inner]);
        let order = [first, (first + 1) % 3, (first + 2) % 3];
        let in_order = |triple: Triple| order.map(|index| triple[index]);

        // Consecutive terms then often share one band's table.
        let triples = chutes[outer].triples(simd, narrowest_box(&chutes[outer]), pace)?;
        let mut terms = merge_twins(&chutes[outer], &plan.masks, triples, pace)?;
        terms.iter_mut().for_each(|(triple, _)| *triple = in_order(*triple));

        let mut lanes = chutes[middle].triples(simd, narrowest_box(&chutes[middle]), pace)?;
        lanes.iter_mut().for_each(|triple| *triple = in_order(*triple));

        let triples = chutes[inner].triples(simd, first, pace)?;
        let run_count = chutes[inner].boxes[first].len;
        let mut runs = Runs::with_capacity(run_count, triples.len());
        let mut triples = triples.into_iter().map(in_order).peekable();
        for run in 0..run_count {
            while let Some([_, second, third]) = triples.next_if(|t| usize::from(t[0]) == run) {
                runs.items.push([second, third]);
            }
            runs.end_run();
        }

        let mut bands = Vec::with_capacity(3);
        for index in order {
            bands.push(Band::new(simd, plan, index, pace)?);
        }
        ControlFlow::Continue(Self {
            terms,
            middle: lanes,
            inner: runs,
            bands,
            line_orders: chutes.iter().map(|chute| chute.line_orders.len() as u128).product(),
            term_cost: plan.term_cost(),
            _lease: lease,
        })
    }
}

impl Band {
    #[inline(always)]
    fn new<S: Simd>(simd: S, plan: &Plan, index: usize, pace: &mut Pace) -> ControlFlow<(), Self> {
        let Roles { outer, middle, inner } = plan.roles;
        let band = &plan.chutes[plan.roles.band(index)];
        let by_rows = |stack: usize| &band.boxes[stack % 3];
        let by_columns = |stack: usize| &plan.chutes[stack].boxes[index];

        let mut rows = band.triples(simd, middle % 3, pace)?;
        rows.iter_mut().for_each(|triple| *triple = [outer, middle, inner].map(|s| triple[s % 3]));

        let (fits, run_count) =
            (Fits::new(simd, by_rows(middle), by_columns(middle), pace)?, by_rows(middle).len);
        let words = (0..run_count).flat_map(|run| fits.of(run));
        let mut runs = Runs::with_capacity(run_count, words.map(|w| w.count_ones() as usize).sum());
        for run in 0..run_count {
            for (tile, &word) in fits.of(run).iter().enumerate() {
                runs.items.extend(ones(word).map(|bit| (tile * TILE + bit) as u16));
            }
            runs.end_run();
            pace.spend(by_columns(middle).len)?;
        }
        ControlFlow::Continue(Self {
            rows,
            outer: Fits::new(simd, by_columns(outer), by_rows(outer), pace)?,
            middle: runs,
            inner: Fits::new(simd, by_rows(inner), by_columns(inner), pace)?,
            middle_len: by_columns(middle).len,
            inner_len: by_columns(inner).len,
        })
    }
}

fn narrowest_box(chute: &Chute) -> usize {
    (0..3).min_by_key(|&index| chute.boxes[index].len).unwrap_or(0)
}

/// Triples that differ only by swapping twin values, or like lines, have equal terms. Keeps one of
/// each kind, with the number of that kind.
fn merge_twins(
    stack: &Chute,
    masks: &Masks,
    triples: Vec<Triple>,
    pace: &mut Pace,
) -> ControlFlow<(), Vec<(Triple, u32)>> {
    let twins = twins(masks, 9);
    if twins.iter().all(|set| set.is_power_of_two()) {
        return ControlFlow::Continue(triples.into_iter().map(|triple| (triple, 1)).collect());
    }
    // A value takes one of six routes through the stack: a column in the first band, and another
    // in the second. A kind says how many of each set of twins take each, which is three at most.
    const ROUTES: [(usize, usize); 6] = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
    let kind = |triple: Triple, order: &[usize; 3]| {
        let [top, next] = [0, 1].map(|i| stack.boxes[i].partitions()[usize::from(triple[i])]);
        let mut kind = 0u128;
        for (route, (from, to)) in ROUTES.into_iter().enumerate() {
            for value in ones(line(top, order[from]) & line(next, order[to])) {
                kind += 1 << (2 * (ROUTES.len() * twins[value].trailing_zeros() as usize + route));
            }
        }
        kind
    };
    let (mut terms, mut place_of) = (Vec::<(Triple, u32)>::new(), HashMap::<_, usize>::new());
    for triple in triples {
        match place_of.entry(stack.line_orders.iter().map(|order| kind(triple, order)).min()) {
            Entry::Occupied(place) => terms[*place.get()].1 += 1,
            Entry::Vacant(place) => {
                place.insert(terms.len());
                terms.push((triple, 1));
            }
        }
        pace.spend(MERGE_COST * stack.line_orders.len())?;
    }
    ControlFlow::Continue(terms)
}
