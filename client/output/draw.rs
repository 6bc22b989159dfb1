//! Drawing a grid with its box borders.

use std::{fmt::Display, io::Write};

use anstyle::{AnsiColor, Style};
use sudoku_service::grid::{Shape, text::Symbols};

use crate::input::{Entry, Puzzle};

const GIVEN: Style = Style::new().bold();
const FILLED: Style = AnsiColor::Cyan.on_default();

/// Cells to point out. Each has a sign after it, so that it shows without colour too.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub cells: &'a [usize],
    pub sign: char,
    pub colour: AnsiColor,
}

/// Draws grids. It keeps the last frame, since a collection has one shape as a rule.
pub struct Painter {
    has_colour: bool,
    frame: Option<Frame>,
}

/// An empty grid, drawn.
struct Frame {
    shape: Shape,
    symbols: Symbols,
    text: Vec<u8>,
    /// Where each cell starts in `text`. It has `width` bytes, and one more for a sign.
    starts: Vec<usize>,
    width: usize,
    /// For each value, and 0 for a blank, padded to `width`.
    spellings: Vec<String>,
    /// The same, if each is one byte.
    bytes: Option<[u8; 256]>,
}

/// What an answer draws on.
pub struct Canvas<'a> {
    painter: &'a mut Painter,
    entry: &'a Entry<'a>,
    word: &'a str,
    /// For text of the command's own.
    pub out: &'a mut Vec<u8>,
}

impl<'a> Canvas<'a> {
    pub(super) fn new(
        painter: &'a mut Painter,
        entry: &'a Entry<'a>,
        word: &'a str,
        out: &'a mut Vec<u8>,
    ) -> Self {
        Self { painter, entry, word, out }
    }

    /// Draws `cells`, such as a solution of `puzzle`. Where marks overlap, the first shows.
    pub fn grid(&mut self, puzzle: Puzzle, cells: &[u8], marks: &[Mark]) {
        self.painter.grid(puzzle, cells, marks, self.out);
    }

    /// Draws the puzzle itself, so that the reader takes it back.
    pub fn puzzle(&mut self, puzzle: Puzzle) {
        match puzzle.candidates {
            Some(masks) => puzzle.notation.draw_pencilmarks(puzzle.cells, masks, self.out),
            None => self.grid(puzzle, puzzle.cells, &[]),
        }
    }

    /// The line `file:line: outcome: sentence`.
    pub fn caption(&mut self, sentence: impl Display) {
        _ = writeln!(self.out, "{}{}: {sentence}", self.entry.place(), self.word);
    }
}

impl Painter {
    pub fn new(has_colour: bool) -> Self {
        Self { has_colour, frame: None }
    }

    pub fn grid(&mut self, puzzle: Puzzle, cells: &[u8], marks: &[Mark], out: &mut Vec<u8>) {
        let (shape, symbols) = (puzzle.shape(), &puzzle.notation.symbols);
        self.frame.take_if(|frame| (frame.shape, &frame.symbols) != (shape, symbols));
        let frame = self.frame.get_or_insert_with(|| Frame::new(shape, symbols));
        let is_plain = !self.has_colour && marks.iter().all(|mark| mark.cells.is_empty());
        if let Some(bytes) = frame.bytes.as_ref().filter(|_| is_plain) {
            let start = out.len();
            out.extend_from_slice(&frame.text);
            let drawn = &mut out[start..];
            for (&at, &value) in frame.starts.iter().zip(cells) {
                drawn[at] = bytes[usize::from(value)];
            }
            return;
        }

        let mut copied = 0;
        for (cell, (&at, &value)) in frame.starts.iter().zip(cells).enumerate() {
            out.extend_from_slice(&frame.text[copied..at]);
            copied = at + frame.width + 1;
            let (style, sign) = match marks.iter().find(|mark| mark.cells.contains(&cell)) {
                Some(mark) => (mark.colour.on_default().bold(), mark.sign),
                None if value == 0 => (Style::new(), ' '),
                None if puzzle.cells[cell] == 0 => (FILLED, ' '),
                None => (GIVEN, ' '),
            };
            let symbol = &frame.spellings[usize::from(value)];
            if self.has_colour {
                _ = write!(out, "{style}{symbol}{sign}{style:#}");
            } else {
                out.extend(symbol.bytes().chain(sign.encode_utf8(&mut [0; 4]).bytes()));
            }
        }
        out.extend_from_slice(&frame.text[copied..]);
    }
}

impl Frame {
    fn new(shape: Shape, symbols: &Symbols) -> Self {
        let size = shape.size();
        let width = symbols.width(size);
        // A Latin square's boxes are its rows or columns, and need no borders.
        let is_latin = shape.rows().min(shape.columns()) == 1;
        let (rows, columns) = if is_latin { (size, size) } else { (shape.rows(), shape.columns()) };
        let spans = vec!["─".repeat(columns * (width + 1) + 1); size / columns];
        let rule =
            |[left, middle, right]: [&str; 3]| format!("{left}{}{right}\n", spans.join(middle));

        let (mut text, mut starts) = (rule(["┌", "┬", "┐"]), Vec::new());
        for cell in 0..shape.cell_count() {
            if cell > 0 && cell % (size * rows) == 0 {
                text += &rule(["├", "┼", "┤"]);
            }
            if cell % columns == 0 {
                text += "│ ";
            }
            starts.push(text.len());
            text.extend(std::iter::repeat_n(' ', width + 1));
            if (cell + 1) % size == 0 {
                text += "│\n";
            }
        }
        text += &rule(["└", "┴", "┘"]);

        let spell = |value| format!("{:>width$}", symbols.show(value));
        let spellings: Vec<String> = (0..=size as u8).map(spell).collect();
        let byte = |value| spellings.get(value).map_or(b'?', |one: &String| one.as_bytes()[0]);
        let bytes = spellings.iter().all(|one| one.len() == 1).then(|| std::array::from_fn(byte));
        Self { shape, symbols: symbols.clone(), text: text.into(), starts, width, spellings, bytes }
    }
}
