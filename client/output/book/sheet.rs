//! Drawing text and grids on one page, in the Helvetica that every PDF reader has.

use pdf_writer::{Content, Name, Str, types::LineCapStyle};
use sudoku_service::grid::{Grid, text::Symbols};

/// The widths of the characters from `' '` to `'~'`, in thousandths of the font's size. Those of
/// the bold digits are the same, and of the bold capitals nearly so.
const WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];
/// The height of a digit or a capital, as a share of the font's size.
const CAPITAL_HEIGHT: f32 = 0.71;
/// The font's size as a share of the cell, for symbols of one character and of two.
const SYMBOL_SIZES: [f32; 2] = [0.64, 0.56];
/// The lines around cells and around boxes: their width as a share of the cell, and their lightness.
const LINES: [(f32, f32); 2] = [(0.022, 0.4), (0.075, 0.0)];

#[derive(Clone, Copy)]
pub enum Font {
    Plain,
    Bold,
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

impl Font {
    pub fn name(self) -> Name<'static> {
        Name(match self {
            Self::Plain => b"Helvetica",
            Self::Bold => b"Helvetica-Bold",
        })
    }
}

pub struct Sheet(Content);

impl Sheet {
    pub fn new() -> Self {
        Self(Content::new())
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.finish().into_vec()
    }

    /// Writes ASCII `text` on the baseline at `y`.
    pub fn text(&mut self, text: &str, font: Font, size: f32, [x, y]: [f32; 2], align: Align) {
        let widths = text.bytes().flat_map(|byte| WIDTHS.get(usize::from(byte.wrapping_sub(b' '))));
        let width = widths.map(|&width| f32::from(width)).sum::<f32>() * size / 1000.0;
        let left = match align {
            Align::Left => x,
            Align::Centre => x - width / 2.0,
            Align::Right => x - width,
        };
        // Shorter numbers make a much smaller file.
        let [size, left, y] = [size, left, y].map(|length| (length * 10.0).round() / 10.0);
        self.0.begin_text().set_font(font.name(), size).next_line(left, y);
        self.0.show(Str(text.as_bytes())).end_text();
    }

    /// Draws the puzzle with its pencilmarks, or else its `solution` with the givens in bold.
    pub fn grid(
        &mut self,
        puzzle: &Grid,
        solution: Option<&[u8]>,
        symbols: &Symbols,
        [left, top]: [f32; 2],
        side: f32,
    ) {
        let size = puzzle.shape().size();
        let cell_side = side / size as f32;
        self.lines(puzzle, [left, top], side);

        // The font has no other characters.
        let is_ascii = symbols.characters().is_none_or(|characters| characters.is_ascii());
        let symbols = if is_ascii { symbols } else { &Symbols::Decimal };
        let share = SYMBOL_SIZES[usize::from(symbols.width(size) > 1)];
        // Writes in one square of a table of `across` by `across` that starts at `[left, top]`.
        let mut write = |value: u8,
                         font,
                         [left, top]: [f32; 2],
                         side: f32,
                         across,
                         index: usize| {
            let x = left + ((index % across) as f32 + 0.5) * side;
            let y = top - ((index / across) as f32 + 0.5 + CAPITAL_HEIGHT * share / 2.0) * side;
            self.text(&symbols.show(value).to_string(), font, side * share, [x, y], Align::Centre);
        };
        for (cell, &given) in puzzle.cells().iter().enumerate() {
            let value = solution.map_or(given, |solution| solution[cell]);
            if value != 0 {
                let font = if given != 0 && solution.is_some() { Font::Bold } else { Font::Plain };
                write(value, font, [left, top], cell_side, size, cell);
            } else if let Some(marks) = puzzle.candidates() {
                let (row, column) = ((cell / size) as f32, (cell % size) as f32);
                let corner = [left + column * cell_side, top - row * cell_side];
                let across = (size - 1).isqrt() + 1;
                for bit in (0..size).filter(|bit| marks[cell] >> bit & 1 == 1) {
                    write(
                        bit as u8 + 1,
                        Font::Plain,
                        corner,
                        cell_side / across as f32,
                        across,
                        bit,
                    );
                }
            }
        }
    }

    fn lines(&mut self, puzzle: &Grid, [left, top]: [f32; 2], side: f32) {
        let (shape, size) = (puzzle.shape(), puzzle.shape().size());
        let cell_side = side / size as f32;
        // A Latin square's boxes are its rows or columns, and need no borders.
        let is_latin = shape.rows().min(shape.columns()) == 1;
        let boxes = if is_latin { [size; 2] } else { [shape.rows(), shape.columns()] };
        self.0.set_line_cap(LineCapStyle::ProjectingSquareCap);
        for ([down, across], (width, grey)) in [[1, 1], boxes].into_iter().zip(LINES) {
            self.0.set_line_width(width * cell_side).set_stroke_gray(grey);
            for y in (0..=size).step_by(down).map(|line| top - line as f32 * cell_side) {
                self.0.move_to(left, y).line_to(left + side, y);
            }
            for x in (0..=size).step_by(across).map(|line| left + line as f32 * cell_side) {
                self.0.move_to(x, top).line_to(x, top - side);
            }
            self.0.stroke();
        }
    }
}
