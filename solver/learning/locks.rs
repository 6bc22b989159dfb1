//! Locked candidates: what a box and a line that crosses it tell each other.
//!
//! A *segment* is the cells that the two share. If a value's places in one of them all lie in the
//! segment, the value cannot go anywhere else in the other.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::literal::Group;
use super::problem::{BOX, COLUMN, Problem, ROW};
use super::trail::{Reason, Trail};
use super::tuning::LITERALS_BETWEEN_LOCKS;
use crate::{grid::Shape, solver::bits::ones};

/// A segment as its line or its box sees it.
#[derive(Clone, Copy)]
struct Side {
    /// The unit's group for the first value. Those of the other values follow it.
    first_group: u16,
    /// The bits that lie outside the segment.
    outside: u32,
}

#[derive(Default)]
pub struct Locks {
    shape: Option<Shape>,
    segments: Vec<[Side; 2]>,
    /// Segments, each with the values that only one side confines to it.
    found: Vec<(usize, u32)>,
    /// The length of the trail after the last scan.
    scanned: usize,
}

impl Locks {
    pub fn reset(&mut self, shape: Shape, problem: &Problem) {
        self.scanned = 0;
        if self.shape.replace(shape) == Some(shape) {
            return;
        }
        let (rows, columns) = (shape.rows(), shape.columns());
        let side = |kind, unit, first_bit: usize, bits: usize, step: usize| Side {
            first_group: problem.group(kind, unit, 0).0,
            outside: !(0..bits).fold(0, |mask, bit| mask | 1 << (first_bit + bit * step)),
        };
        self.segments.clear();
        // A Latin square's boxes are its lines.
        for block in (0..shape.size()).filter(|_| rows.min(columns) > 1) {
            let (top, left) = (block / rows * rows, block % rows * columns);
            let across = |i| {
                [side(ROW, top + i, left, columns, 1), side(BOX, block, i * columns, columns, 1)]
            };
            let down =
                |i| [side(COLUMN, left + i, top, rows, 1), side(BOX, block, i, rows, columns)];
            self.segments.extend((0..rows).map(across).chain((0..columns).map(down)));
        }
        self.found.resize(self.segments.len(), (0, 0));
    }

    /// Removes what the locks rule out, and says whether there was any such candidate. It may
    /// not look, if little has changed.
    #[inline(always)]
    pub fn apply<S: Simd>(&mut self, simd: S, trail: &mut Trail) -> bool {
        if trail.level() > 0 && trail.literals.len().abs_diff(self.scanned) < LITERALS_BETWEEN_LOCKS
        {
            return false;
        }
        let (size, mut count) = (trail.problem.size, 0);
        for (index, &[line, block]) in self.segments.iter().enumerate() {
            let mut values = line.confined(simd, 0, trail) ^ block.confined(simd, 0, trail);
            if size > 16 {
                values |= line.confined(simd, 16, trail) ^ block.confined(simd, 16, trail);
            }
            values &= (1 << size) - 1;
            self.found[count] = (index, values);
            count += usize::from(values != 0);
        }

        let before = trail.literals.len();
        for &(index, values) in &self.found[..count] {
            let [line, block] = self.segments[index];
            for value in ones(values) {
                // Only removals were made since the scan, so the side that was confined still is.
                let group = |side: Side| Group(side.first_group + value as u16);
                let rest = |side: Side| trail.open_bits(group(side)).unwrap_or(0) & side.outside;
                let (confined, other) =
                    std::hint::select_unpredictable(rest(line) == 0, (line, block), (block, line));
                for bit in ones(rest(other)) {
                    let reason = Reason::Lock(group(confined), confined.outside);
                    trail.assign(trail.problem.member(group(other), bit).removed(), reason);
                }
            }
        }
        self.scanned = trail.literals.len();
        self.scanned > before
    }
}

impl Side {
    /// Which of 16 values, from `first`, are open in this unit and have no place outside the segment.
    #[inline(always)]
    fn confined<S: Simd>(self, simd: S, first: u16, trail: &Trail) -> u32 {
        let masks =
            u32x16::from_slice(simd, trail.masks_from::<16>(Group(self.first_group + first)));
        ((masks & self.outside).simd_eq(0).to_bitmask() as u32) << first
    }
}
