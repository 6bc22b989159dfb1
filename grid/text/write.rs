//! Writing pencilmarks so that the reader takes them back.

use super::{LARGEST_DIGIT, Notation, Symbols};

/// A drawn cell that has no candidate left. A dot would be read as a blank, which has them all.
pub(super) const NO_CANDIDATE: char = '∅';

impl Notation {
    /// Appends N*N*N characters: for each cell and value, its symbol or, if it is ruled out, a dot.
    ///
    /// A cell's candidates are its mask, narrowed by its value in `cells`. Either may be empty.
    /// Values that are numbers above 9 are written as letters, since each must be one character.
    pub fn write_pencilmarks(&self, cells: &[u8], masks: &[u32], out: &mut Vec<u8>) {
        let symbols = self.symbols.as_characters(self.shape.size());
        for mask in self.narrowed(cells, masks) {
            for (bit, &symbol) in symbols.iter().enumerate() {
                push(if mask >> bit & 1 == 1 { symbol } else { '.' }, out);
            }
        }
    }

    /// Appends a grid with borders that lists each cell's candidates, and ends with a newline.
    /// The arguments are those of [`write_pencilmarks`](Self::write_pencilmarks).
    pub fn draw_pencilmarks(&self, cells: &[u8], masks: &[u32], out: &mut Vec<u8>) {
        let (shape, size) = (self.shape, self.shape.size());
        let symbols = self.symbols.as_characters(size);
        let masks: Vec<u32> = self.narrowed(cells, masks).collect();
        let length = |mask: &u32| mask.count_ones().max(1) as usize;
        let width = |column| masks[column..].iter().step_by(size).map(length).max().unwrap_or(1);
        let widths: Vec<usize> = (0..size).map(width).collect();
        // A Latin square's boxes are its rows or columns, and need no borders.
        let is_latin = shape.rows().min(shape.columns()) == 1;
        let (band, stack) = if is_latin { (size, size) } else { (shape.rows(), shape.columns()) };
        let span = |widths: &[usize]| "─".repeat(widths.iter().sum::<usize>() + stack + 1);
        let spans: Vec<String> = widths.chunks(stack).map(span).collect();
        let rule =
            |[left, middle, right]: [&str; 3]| format!("{left}{}{right}\n", spans.join(middle));

        for (row, masks) in masks.chunks(size).enumerate() {
            if row % band == 0 {
                out.extend(rule(if row == 0 { ["┌", "┬", "┐"] } else { ["├", "┼", "┤"] }).bytes());
            }
            for (column, mask) in masks.iter().enumerate() {
                if column % stack == 0 {
                    out.extend("│ ".bytes());
                }
                let listed = symbols.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1);
                listed.for_each(|(_, &symbol)| push(symbol, out));
                if *mask == 0 {
                    push(NO_CANDIDATE, out);
                }
                out.resize(out.len() + widths[column] + 1 - length(mask), b' ');
            }
            out.extend("│\n".bytes());
        }
        out.extend(rule(["└", "┴", "┘"]).bytes());
    }

    fn narrowed(&self, cells: &[u8], masks: &[u32]) -> impl Iterator<Item = u32> {
        let all = self.shape.all_values();
        (0..self.shape.cell_count()).map(move |cell| {
            let given = match cells.get(cell) {
                None | Some(0) => all,
                Some(value) => 1u32.unbounded_shl(u32::from(value - 1)),
            };
            all & given & masks.get(cell).unwrap_or(&all)
        })
    }
}

impl Symbols {
    /// Appends some `cells` of a grid of `size` as UTF-8, with spaces between numbers above 9.
    pub fn write(&self, size: usize, cells: &[u8], out: &mut Vec<u8>) {
        if size <= LARGEST_DIGIT && *self == Self::Decimal {
            let digit = |&cell: &u8| if cell == 0 { b'.' } else { b'0' + cell.min(9) };
            return out.extend(cells.iter().map(digit));
        }
        if let Self::Characters(all) = self
            && all.iter().all(char::is_ascii)
        {
            let mut bytes = [b'?'; 256];
            bytes[0] = b'.';
            bytes[1..].iter_mut().zip(all.iter()).for_each(|(byte, &symbol)| *byte = symbol as u8);
            return out.extend(cells.iter().map(|&cell| bytes[usize::from(cell)]));
        }
        for (index, &cell) in cells.iter().enumerate() {
            if index > 0 && size > LARGEST_DIGIT && !matches!(self, Self::Characters(_)) {
                out.push(b' ');
            }
            self.spell(cell).for_each(|symbol| push(symbol, out));
        }
    }

    /// A grid of `size` as plain rows, each ended by a newline.
    pub fn rows(&self, size: usize, cells: &[u8]) -> String {
        let mut text = Vec::new();
        for row in cells.chunks(size.max(1)) {
            self.write(size, row, &mut text);
            text.push(b'\n');
        }
        String::from_utf8(text).expect("symbols are characters")
    }
}

fn push(symbol: char, out: &mut Vec<u8>) {
    match u8::try_from(symbol) {
        Ok(byte) if byte.is_ascii() => out.push(byte),
        _ => out.extend(symbol.encode_utf8(&mut [0; 4]).bytes()),
    }
}
