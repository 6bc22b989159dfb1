//! A book to print: numbered puzzles, several to a page, and their solutions at the back.

mod sheet;

use pdf_writer::{Name, Pdf, Rect, Ref, TextStr};
use sudoku_service::grid::{Grid, text::Symbols};
use sudoku_service::logic::{Difficulty, Limits, Rater};
use sudoku_service::proto::Verdict;

use crate::{flags::Paper, input::Puzzle};
use sheet::{Align, Font, Sheet};

// Lengths are in points, from the bottom left corner.
const MARGIN: f32 = 48.0;
const GAP: f32 = 22.0;
const CAPTION_HEIGHT: f32 = 16.0;
const HEADING_HEIGHT: f32 = 14.0;
const MAX_ACROSS: f32 = 3.0;

/// The puzzles so far. They are numbered from 1.
pub struct Book {
    paper: Paper,
    entries: Vec<Entry>,
    rater: Rater,
}

/// What a command knows about a puzzle.
pub struct Solved<'a> {
    pub verdict: Option<Verdict>,
    pub solution: Option<&'a [u8]>,
}

struct Entry {
    puzzle: Grid,
    symbols: Symbols,
    /// Stands opposite the number: the difficulty, or what is wrong with the puzzle.
    remark: String,
    solution: Option<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Puzzles,
    Solutions,
}

impl Part {
    /// The smallest cell that can be written in, or read.
    fn least_cell(self) -> f32 {
        match self {
            Self::Puzzles => 21.5,
            Self::Solutions => 11.5,
        }
    }
}

/// How the grids of one size fill a page.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    across: usize,
    down: usize,
    side: f32,
}

impl Paper {
    fn size(self) -> [f32; 2] {
        match self {
            Self::A4 => [595.28, 841.89],
            Self::Letter => [612.0, 792.0],
        }
    }

    /// The room for grids, with a gap after the last one.
    fn room(self) -> [f32; 2] {
        let [width, height] = self.size().map(|length| length - 2.0 * MARGIN + GAP);
        [width, height - HEADING_HEIGHT]
    }

    fn layout(self, part: Part, size: usize) -> Layout {
        let [width, height] = self.room();
        let least = (size as f32 * part.least_cell()).max(width / (MAX_ACROSS + 1.0));
        let across = (width / (least + GAP)).floor().max(1.0);
        let down = (height / (least + GAP + CAPTION_HEIGHT)).floor().max(1.0);
        let side = (width / across).min(height / down - CAPTION_HEIGHT) - GAP;
        Layout { across: across as usize, down: down as usize, side }
    }
}

impl Book {
    pub fn new(paper: Paper) -> Self {
        Self { paper, entries: Vec::new(), rater: Rater::default() }
    }

    pub fn add(&mut self, puzzle: Puzzle, Solved { verdict, solution }: Solved) {
        let Ok(grid) = puzzle.to_grid() else { return };
        let remark = match verdict {
            Some(Verdict::Unique) => self.difficulty(&grid).name(),
            Some(Verdict::Multiple) => "more than one solution",
            Some(Verdict::NoSolution) => "no solution",
            _ => "",
        };
        let mut remark = remark.to_owned();
        remark.get_mut(..1).map(str::make_ascii_uppercase);
        let (symbols, solution) = (puzzle.notation.symbols.clone(), solution.map(<[u8]>::to_vec));
        self.entries.push(Entry { puzzle: grid, symbols, remark, solution });
    }

    /// This needs none of the slow techniques: whatever outlasts the others is expert.
    fn difficulty(&mut self, puzzle: &Grid) -> Difficulty {
        let limits =
            Limits { ceiling: Some(*Difficulty::Hard.ratings().end()), ..Limits::default() };
        let rated = self.rater.rate(puzzle.as_puzzles(), limits, &mut ());
        if rated.is_solved() { rated.rating.difficulty() } else { Difficulty::Expert }
    }

    /// `None` if there are no puzzles.
    pub fn to_pdf(&self) -> Option<Vec<u8>> {
        (!self.entries.is_empty()).then(|| bind(&sheets(&self.entries, self.paper), self.paper))
    }
}

fn sheets(entries: &[Entry], paper: Paper) -> Vec<Vec<u8>> {
    let mut sheets = Vec::new();
    for part in [Part::Puzzles, Part::Solutions] {
        let is_shown = |entry: &Entry| part == Part::Puzzles || entry.solution.is_some();
        let shown = Vec::from_iter((1..).zip(entries).filter(|(_, entry)| is_shown(entry)));
        let layout = |(_, entry): &(usize, &Entry)| paper.layout(part, entry.puzzle.shape().size());
        for run in shown.chunk_by(|a, b| layout(a) == layout(b)) {
            let layout = layout(&run[0]);
            for grids in run.chunks(layout.across * layout.down) {
                sheets.push(page(paper, part, layout, grids, sheets.len() + 1));
            }
        }
    }
    sheets
}

fn page(
    paper: Paper,
    part: Part,
    layout: Layout,
    grids: &[(usize, &Entry)],
    page: usize,
) -> Vec<u8> {
    let ([width, height], mut sheet) = (paper.size(), Sheet::new());
    if part == Part::Solutions {
        sheet.text("Solutions", Font::Bold, 13.0, [width / 2.0, height - MARGIN], Align::Centre);
    }
    sheet.text(&page.to_string(), Font::Plain, 9.0, [width / 2.0, MARGIN / 2.0], Align::Centre);

    let Layout { across, down, side } = layout;
    let [room_across, room_down] = paper.room();
    let step = [room_across / across as f32, room_down / down as f32];
    for (place, &(number, entry)) in grids.iter().enumerate() {
        let (row, column) = ((place / across) as f32, (place % across) as f32);
        let left = MARGIN - GAP / 2.0 + step[0] * (column + 0.5) - side / 2.0;
        let middle = height - MARGIN - HEADING_HEIGHT + GAP / 2.0 - step[1] * (row + 0.5);
        let top = middle + (side - CAPTION_HEIGHT) / 2.0;
        let line = top + CAPTION_HEIGHT / 3.0;
        sheet.text(&number.to_string(), Font::Bold, 11.0, [left, line], Align::Left);
        if part == Part::Puzzles {
            sheet.text(&entry.remark, Font::Plain, 10.0, [left + side, line], Align::Right);
        }
        let solution = entry.solution.as_deref().filter(|_| part == Part::Solutions);
        sheet.grid(&entry.puzzle, solution, &entry.symbols, [left, top], side);
    }
    sheet.finish()
}

fn bind(sheets: &[Vec<u8>], paper: Paper) -> Vec<u8> {
    let (mut pdf, mut next, [width, height]) = (Pdf::new(), Ref::new(1), paper.size());
    let [catalog, tree, info] = [(); 3].map(|()| next.bump());
    pdf.catalog(catalog).pages(tree);
    pdf.document_info(info).title(TextStr("Sudoku"));
    let fonts = [Font::Plain, Font::Bold].map(|font| (font.name(), next.bump()));
    for (name, font) in fonts {
        pdf.type1_font(font).base_font(name).encoding_predefined(Name(b"WinAnsiEncoding"));
    }
    let mut pages = Vec::new();
    for sheet in sheets {
        let (id, content) = (next.bump(), next.bump());
        pdf.stream(content, sheet);
        let mut page = pdf.page(id);
        page.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        page.resources().fonts().pairs(fonts);
        pages.push(id);
    }
    pdf.pages(tree).count(pages.len() as i32).kids(pages);
    pdf.finish()
}
