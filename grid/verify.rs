//! Checking a solution that someone else has given, without a search.

use super::{MAX_SIZE, Shape, UnitKind};

/// Why some cells do not solve a puzzle. Rows, columns and boxes count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum WrongSolution {
    #[error("it is not a grid of the puzzle's size and symbols")]
    Unreadable,
    #[error("it leaves row {row}, column {column} blank")]
    Blank { row: usize, column: usize },
    #[error("it differs from the puzzle in row {row}, column {column}")]
    Differs { row: usize, column: usize },
    #[error("it repeats a value in {} {number}", unit.name())]
    Repeats { unit: UnitKind, number: usize },
}

pub(super) fn verify(
    shape: Shape,
    givens: &[u8],
    candidates: Option<&[u32]>,
    solution: &[u8],
) -> Result<(), WrongSolution> {
    let size = shape.size();
    if solution.len() != givens.len()
        || usize::from(solution.iter().fold(0, |a, &b| b.max(a))) > size
    {
        return Err(WrongSolution::Unreadable);
    }
    let is_wrong = |given: u8, value: u8| (value == 0) | (given != 0) & (given != value);
    let pairs = || givens.iter().zip(solution);
    // A fold vectorises; a search that stops early does not.
    if candidates.is_some() || pairs().fold(false, |any, (&a, &b)| any | is_wrong(a, b)) {
        for (cell, (&given, &value)) in pairs().enumerate() {
            let (row, column) = (cell / size + 1, cell % size + 1);
            if value == 0 {
                return Err(WrongSolution::Blank { row, column });
            }
            if is_wrong(given, value)
                || candidates.is_some_and(|all| all[cell] << 1 >> value & 1 == 0)
            {
                return Err(WrongSolution::Differs { row, column });
            }
        }
    }

    let mut seen = [[0u32; MAX_SIZE]; UnitKind::ALL.len()];
    let [rows, columns, boxes] = &mut seen;
    for (row, values) in solution.chunks_exact(size).enumerate() {
        let first_box = row - row % shape.rows();
        for stack in 0..shape.rows() {
            let mut in_stack = 0;
            for column in stack * shape.columns()..(stack + 1) * shape.columns() {
                columns[column] |= 1 << values[column];
                in_stack |= 1 << values[column];
            }
            rows[row] |= in_stack;
            boxes[first_box + stack] |= in_stack;
        }
    }
    for (unit, seen) in UnitKind::ALL.into_iter().zip(&seen) {
        if let Some(index) = seen[..size].iter().position(|&seen| seen >> 1 != shape.all_values()) {
            return Err(WrongSolution::Repeats { unit, number: index + 1 });
        }
    }
    Ok(())
}
