//! Drawing a grid with its box borders.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use sudoku_service::grid::text::Notation;

const GIVEN: Style = Style::new().bold();
const FILLED: Style = AnsiColor::Cyan.on_default();

/// Cells to point out. Each has a sign after it, so that it shows without colour too.
#[derive(Clone, Copy)]
pub enum Marked<'a> {
    None,
    Differing(&'a [usize]),
    Conflicting(&'a [usize]),
}

pub fn grid(
    notation: &Notation,
    puzzle: &[u8],
    cells: &[u8],
    marked: Marked,
    has_colour: bool,
) -> String {
    let (shape, size) = (notation.shape, notation.shape.size());
    let width = notation.symbols.width(size);
    // A Latin square's boxes are its rows or columns, and need no borders.
    let is_latin = shape.rows().min(shape.columns()) == 1;
    let (rows, columns) = if is_latin { (size, size) } else { (shape.rows(), shape.columns()) };
    let spans = vec!["─".repeat(columns * (width + 1) + 1); size / columns];
    let rule = |[left, middle, right]: [&str; 3]| format!("{left}{}{right}\n", spans.join(middle));

    let symbols: Vec<String> =
        (0..=size as u8).map(|value| format!("{:>width$}", notation.symbols.show(value))).collect();

    let mut drawn = rule(["┌", "┬", "┐"]);
    drawn.reserve(8 * cells.len());
    for (cell, &value) in cells.iter().enumerate() {
        if cell > 0 && cell % (size * rows) == 0 {
            drawn += &rule(["├", "┼", "┤"]);
        }
        if cell % columns == 0 {
            drawn += "│ ";
        }
        let (style, sign) = match marked {
            Marked::Differing(set) if set.contains(&cell) => {
                (AnsiColor::Yellow.on_default().bold(), '*')
            }
            Marked::Conflicting(set) if set.contains(&cell) => {
                (AnsiColor::Red.on_default().bold(), '!')
            }
            _ if value == 0 => (Style::new(), ' '),
            _ if puzzle[cell] == 0 => (FILLED, ' '),
            _ => (GIVEN, ' '),
        };
        let symbol = &symbols[usize::from(value)];
        if has_colour {
            _ = write!(drawn, "{style}{symbol}{sign}{style:#}");
        } else {
            drawn += symbol;
            drawn.push(sign);
        }
        if (cell + 1) % size == 0 {
            drawn += "│\n";
        }
    }
    drawn + &rule(["└", "┴", "┘"])
}
