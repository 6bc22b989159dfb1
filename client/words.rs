//! Findings in words, for the commands to share.

use sudoku_service::{grid::Conflict, proto::Verdict};

use crate::input::Puzzle;

const CONFLICTS_NAMED: usize = 3;
/// A longer list of cells is given as a count.
pub const CELLS_NAMED: usize = 24;

/// File names and a server's messages can hold control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    let escape = |symbol: char| match symbol {
        '\\' | '\'' | '"' => symbol.to_string(),
        _ if symbol.is_alphanumeric() => symbol.to_string(),
        _ => symbol.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

/// Such as `r1c4, r2c9`.
pub fn cell_names(puzzle: Puzzle, cells: &[usize]) -> String {
    let size = puzzle.shape().size();
    let name = |cell: &usize| format!("r{}c{}", cell / size + 1, cell % size + 1);
    cells.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// The wrong boxes are a likely cause of no solution, or of several.
pub fn box_hint(Puzzle { notation, .. }: Puzzle) -> Option<String> {
    let others = notation.shape.alternatives().filter(|_| notation.shape_assumed);
    let others: Vec<String> = others.map(|shape| shape.to_string()).collect();
    let hint =
        || format!(" ({} boxes were assumed; try --box {})", notation.shape, others.join(" or "));
    (!others.is_empty()).then(hint)
}

/// Names the repeated givens too, if there are any.
pub fn no_solution(puzzle: Puzzle) -> String {
    let describe = |Conflict { value, unit, cells }: &Conflict| {
        let (symbol, unit) = (puzzle.notation.symbols.show(*value), unit.name());
        format!("; {symbol} repeats in a {unit} at {}", cell_names(puzzle, cells))
    };
    let conflicts = puzzle.conflicts();
    let named: String = conflicts.iter().take(CONFLICTS_NAMED).map(describe).collect();
    match conflicts.len().saturating_sub(CONFLICTS_NAMED) {
        0 => format!("no solution{named}"),
        more => format!("no solution{named}; and {more} more"),
    }
}

/// Why a command that needs exactly one solution has no answer.
pub fn not_unique(puzzle: Puzzle, verdict: Verdict) -> String {
    let cause = match verdict {
        Verdict::Multiple => "more than one solution".to_owned(),
        Verdict::NoSolution => no_solution(puzzle),
        _ => return "time ran out before uniqueness was proved".to_owned(),
    };
    cause + &box_hint(puzzle).unwrap_or_default()
}

/// Whether a server's text is safe to print as it is.
pub fn is_plain(text: &str) -> bool {
    !text.contains(char::is_control)
}

/// As [`no_solution`], with what `Repair` has found: givens that `clash`, and the likely typos.
pub fn why_no_solution(puzzle: Puzzle, clash: &[usize], suspects: &[usize]) -> String {
    let name = |cells: &[usize]| match cells.len() {
        ..=CELLS_NAMED => cell_names(puzzle, cells),
        count => format!("{count} givens"),
    };
    let mut text = no_solution(puzzle);
    if !clash.is_empty() && puzzle.conflicts().is_empty() {
        text += &format!("; {} clash", name(clash));
    }
    match suspects {
        [] => text,
        [_] => format!("{text}; removing {} would cure it", name(suspects)),
        _ => format!("{text}; removing any one of {} would cure it", name(suspects)),
    }
}
