//! Random grids, printed in every notation and read back.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sudoku_service::grid::text::Options;
use sudoku_service::grid::{Grid, Shape};

use crate::puzzles::{full_grid, one_line, thinned};
use crate::{read, read_with};

#[derive(Clone, Copy, Debug)]
enum Alphabet {
    Decimal,
    Padded,
    DecimalFromZero,
    DigitsThenLetters,
    FromZero,
    Letters,
    SmallLetters,
}

impl Alphabet {
    const ALL: [Self; 7] = {
        use Alphabet::*;
        [Decimal, Padded, DecimalFromZero, DigitsThenLetters, FromZero, Letters, SmallLetters]
    };

    /// Up to 9x9, 0 is always a blank.
    fn show(self, value: u8, size: usize, blank: &str) -> String {
        match self {
            Self::Padded => format!("{value:02}"),
            Self::DecimalFromZero if size > 9 => (i32::from(value) - 1).to_string(),
            _ if value == 0 => blank.to_owned(),
            Self::Decimal | Self::DecimalFromZero => value.to_string(),
            Self::FromZero if size > 9 => {
                format!("{}", char::from_digit(u32::from(value) - 1, 36).unwrap())
            }
            Self::DigitsThenLetters | Self::FromZero => one_line(&[value]),
            Self::Letters => char::from(b'A' + value - 1).to_string(),
            Self::SmallLetters => char::from(b'a' + value - 1).to_string(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Line,
    Rows,
    Spaced,
    Boxed,
    Sheet(&'static str),
    Json,
}

impl Layout {
    const ALL: [Self; 8] = {
        use Layout::*;
        [Line, Rows, Spaced, Boxed, Sheet(","), Sheet(";"), Sheet("\t"), Json]
    };

    fn print(self, grid: &Grid, alphabet: Alphabet, blank: &str) -> String {
        let (shape, size) = (grid.shape(), grid.shape().size());
        let blank = match (self, blank) {
            (Self::Sheet(_), _) => "",
            (_, "x") if size > 23 => ".",
            _ => blank,
        };
        let cells: Vec<String> =
            grid.cells().iter().map(|&value| alphabet.show(value, size, blank)).collect();
        let gap = if cells.iter().any(|cell| cell.len() > 1) { " " } else { "" };
        let rows = |gap: &str| cells.chunks(size).map(|row| row.join(gap) + "\n").collect();
        match self {
            Self::Line => cells.join(gap) + "\n",
            Self::Rows => rows(gap),
            Self::Spaced => rows(" "),
            Self::Sheet(delimiter) => rows(delimiter),
            Self::Json => {
                serde_json::to_string(&cells.chunks(size).collect::<Vec<_>>()).unwrap() + "\n"
            }
            Self::Boxed => {
                let rule = format!("+{}", "-".repeat(3 * shape.columns() + 1)).repeat(shape.rows())
                    + "+\n";
                let stack = |cells: &[String]| {
                    cells.iter().fold("|".to_owned(), |s, c| s + &format!("{c:>3}")) + " "
                };
                let row = |row: &[String]| {
                    row.chunks(shape.columns()).map(stack).collect::<String>() + "|\n"
                };
                let band = |band: &[String]| band.chunks(size).map(row).collect::<String>() + &rule;
                rule.clone() + &cells.chunks(size * shape.rows()).map(band).collect::<String>()
            }
        }
    }
}

/// A puzzle and a solution. It has a blank, and its lowest and highest value, or no reader could tell its alphabet.
pub fn puzzle(shape: Shape, random: &mut Rng) -> (Grid, Grid) {
    let (full, top) = (full_grid(shape, random), shape.size() as u8);
    let thin = std::iter::repeat_with(|| thinned(&full, 0.3 + 0.4 * random.f64(), random));
    let is_telling = |grid: &Grid| [0, 1, top].iter().all(|value| grid.cells().contains(value));
    let puzzle = { thin }.find(is_telling).unwrap();
    (puzzle, full)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_notation_reads_back(seed: u64, shape in "2x2|2x3|2x4|3x3|3x3|2x5|3x4|4x4|4x5|4x6|5x5", count in 1..4usize, blank in "[-._*x]") {
        let random = &mut Rng::with_seed(seed);
        let grids: Vec<Grid> = (0..count).map(|_| puzzle(shape.parse().unwrap(), random).0).collect();
        let expected: Vec<String> = grids.iter().map(|grid| one_line(grid.cells())).collect();
        for (layout, alphabet) in Layout::ALL.iter().flat_map(|&layout| Alphabet::ALL.map(|a| (layout, a))) {
            let printed: Vec<String> = grids.iter().map(|grid| layout.print(grid, alphabet, &blank)).collect();
            let text = printed.join(if matches!(layout, Layout::Line) { "" } else { "\n" });
            assert_eq!(read(&text), expected, "{layout:?} {alphabet:?}\n{text}");
        }
    }

    #[test]
    fn any_text_gives_a_puzzle_or_a_printable_fault(text in r#"(([0-9.]{9}\n){0,9}|[-0-9A-G.|+,;#\[\]{}" \t\n\x1b]{0,90}|\PC{0,9}){0,9}"#) {
        let entries = read_with(&text, &Options::default());
        prop_assert!(!entries.is_empty());
        for fault in entries.into_iter().filter_map(|(_, entry)| entry.err()) {
            prop_assert!(!fault.to_string().contains(char::is_control));
        }
    }
}
