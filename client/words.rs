//! Answers and places in words.

use sudoku_service::grid::Conflict;
use sudoku_service::proto::Verdict;

use crate::answer::{Answer, Entry};

const CONFLICTS_NAMED: usize = 3;

/// File names and a server's messages can hold control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    let escape = |symbol: char| match symbol {
        '\\' | '\'' | '"' => symbol.to_string(),
        _ if symbol.is_alphanumeric() => symbol.to_string(),
        _ => symbol.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn place(entry: &Entry) -> String {
    let file = if entry.file == "-" { "<stdin>".to_owned() } else { printable(entry.file) };
    if entry.line == 0 { file } else { format!("{file}:{}", entry.line) }
}

pub fn sentence(answer: &Answer) -> String {
    let finding = match answer.verdict {
        Verdict::Unique => "exactly one solution".to_owned(),
        Verdict::Multiple => {
            format!(
                "more than one solution; two differ in {} cells",
                answer.differing_cells().len()
            )
        }
        Verdict::NoSolution => format!("no solution{}", repeats(answer)),
        Verdict::TimedOut if answer.solution.is_some() => {
            "solved, but time ran out before uniqueness was proved".to_owned()
        }
        Verdict::TimedOut => "time ran out".to_owned(),
        Verdict::Solved | Verdict::Unspecified => "uniqueness was not checked".to_owned(),
    };
    finding + &box_hint(answer).unwrap_or_default()
}

/// The wrong boxes are a likely cause of no solution, or of several.
pub fn box_hint(Answer { notation, verdict, .. }: &Answer) -> Option<String> {
    if !notation.shape_assumed || !matches!(verdict, Verdict::NoSolution | Verdict::Multiple) {
        return None;
    }
    let others: Vec<String> =
        notation.shape.alternatives().map(|shape| shape.to_string()).collect();
    let hint =
        || format!(" ({} boxes were assumed; try --box {})", notation.shape, others.join(" or "));
    (!others.is_empty()).then(hint)
}

fn repeats(answer: &Answer) -> String {
    let size = answer.notation.shape.size();
    let describe = |Conflict { value, unit, cells }: &Conflict| {
        let names: Vec<_> =
            cells.iter().map(|cell| format!("r{}c{}", cell / size + 1, cell % size + 1)).collect();
        let (symbol, unit) = (answer.notation.symbols.show(*value), unit.name());
        format!("; {symbol} repeats in a {unit} at {}", names.join(", "))
    };
    let conflicts = answer.conflicts();
    let named: String = conflicts.iter().take(CONFLICTS_NAMED).map(describe).collect();
    match conflicts.len().saturating_sub(CONFLICTS_NAMED) {
        0 => named,
        more => format!("{named}; and {more} more"),
    }
}
