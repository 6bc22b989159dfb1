//! Stage 4: from marks to a shape, symbols and values, which go to the sink.

use super::cut::Cells;
use super::input::Halt;
use super::mark::{Mark, PLACES, count};
use super::{Fault, Fields, LARGEST_DIGIT, NARROWEST_ROW, Notation, Options, Puzzle, Record, Sink};
use super::{Symbols, WIDEST_ROW};
use crate::grid::{SIZES, Shape, ShapeError};

/// Among blanks, fewer lists of candidates than this are slips of the finger.
const FEWEST_LISTS: usize = 3;

/// A puzzle as it was written.
#[derive(Clone, Default)]
pub struct Written {
    pub marks: Vec<Mark>,
    /// The cells did not touch, so they could be numbers of two digits.
    pub is_separated: bool,
    /// The rows and columns of a box, if the text shows them.
    pub boxes: Option<(usize, usize)>,
    /// The line of each row, unless the puzzle is one line.
    pub row_lines: Vec<u64>,
    /// The values that each cell may hold, if they are stated apart from the cells.
    pub lists: Vec<Vec<u8>>,
    /// The symbols that a record names for its numbers.
    pub answer_in: Option<Symbols>,
}

/// A record as it was written.
pub struct Found {
    pub line: u64,
    pub puzzle: Result<Written, Fault>,
    pub solution: Option<Written>,
}

impl Found {
    pub fn new(line: u64, puzzle: Result<Written, Fault>) -> Self {
        Self { line, puzzle, solution: None }
    }

    pub fn fault(line: u64, fault: Fault) -> Self {
        Self::new(line, Err(fault))
    }
}

impl From<Cells> for Written {
    fn from(Cells { mut marks, is_separated, empty_ends: [_, spare], .. }: Cells) -> Self {
        let whole = marks.len().isqrt().pow(2);
        if marks.len() - whole <= spare {
            marks.truncate(whole);
        }
        Self { marks, is_separated, ..Self::default() }
    }
}

impl Written {
    /// What a solution's field states. Damage counts, as a solution with no cells.
    pub fn stated(field: Result<Self, Fault>) -> Option<Self> {
        match field {
            Err(Fault::MissingPuzzle(_) | Fault::Link) => None,
            field => Some(field.unwrap_or_default()),
        }
    }

    /// For a grid inside one field, whose rows have no lines of their own.
    pub fn unplaced(mut self) -> Self {
        self.row_lines.fill(0);
        self
    }

    /// The size that its number of cells is nearest to.
    pub fn nearest_size(&self) -> usize {
        ((self.marks.len() as f64).sqrt().round() as usize).max(NARROWEST_ROW)
    }

    /// A full grid that counts from 0 has N zeros, and one in A-Y has N of X.
    pub fn is_full(&self) -> bool {
        let size = self.nearest_size();
        let allowed = if size > LARGEST_DIGIT { size } else { 0 };
        !self.marks.contains(&Mark::Blank) && count(&self.marks, Mark::may_be_blank) <= allowed
    }

    /// Whether it has the cells of some size, and nothing that such a grid could not hold.
    pub fn is_sound(&self, options: &Options) -> bool {
        let size = self.nearest_size();
        let is_grid = size * size == self.marks.len() && SIZES.contains(&size);
        is_grid && self.marks.iter().all(|mark| mark.fits(size, options))
            || self.pencilmark_size(options).is_some()
    }

    /// N, if this is a line with N places for each cell.
    fn pencilmark_size(&self, options: &Options) -> Option<usize> {
        let length = self.marks.len();
        let size = (length as f64).cbrt().round() as usize;
        if size.pow(3) != length
            || !SIZES.contains(&size)
            || self.is_separated
            || !self.row_lines.is_empty()
        {
            return None;
        }
        // 64 characters are also an 8x8 puzzle, which cannot have so many values in their places.
        let is_puzzle_length = length.isqrt().pow(2) == length && length.isqrt() <= WIDEST_ROW;
        let is_listed = || {
            let places = self.marks.iter().enumerate().filter(|(_, mark)| !mark.may_be_blank());
            let mut symbols: Vec<_> =
                places.clone().map(|(at, mark)| (at % size, mark.to_string())).collect();
            symbols.sort_unstable();
            symbols.dedup();
            symbols.len() <= size && places.count() > length.isqrt()
        };
        let is_wanted = options.shape.map_or_else(is_listed, |shape| shape.size() == size);
        (!is_puzzle_length || is_wanted).then_some(size)
    }
}

/// A fault, and the cell that it is about.
type Misread = (usize, Fault);

/// The way to the sink.
pub struct Output<'a> {
    pub options: &'a Options,
    pub wants_fields: bool,
    /// The records so far.
    pub count: u64,
    sink: &'a mut dyn Sink,
    /// The notation of the last [`plain`](super::plain) puzzle.
    plain: Option<Notation>,
    /// The size of the last puzzle, which a line that was cut short was likely to have.
    last_size: Option<usize>,
    cells: Vec<u8>,
}

impl<'a> Output<'a> {
    pub fn new(options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        Self {
            options,
            wants_fields: sink.wants_fields(),
            count: 0,
            sink,
            plain: None,
            last_size: None,
            cells: Vec::new(),
        }
    }

    pub fn caught_up(&mut self) -> Result<(), Halt> {
        self.sink.caught_up().continue_value().ok_or(Halt::Stopped)
    }

    /// Passes on a whole puzzle in the usual symbols, and says whether the options allowed that.
    #[inline]
    pub fn plain(
        &mut self,
        line: u64,
        cells: &[u8],
        is_one_line: bool,
        stated_solution: Option<&[u8]>,
        fields: Option<&Fields>,
    ) -> bool {
        let is_same = |last: &Notation| {
            last.shape.cell_count() == cells.len() && last.is_one_line == is_one_line
        };
        if !self.plain.as_ref().is_some_and(is_same) {
            self.plain = self.plain_notation(cells.len().isqrt(), is_one_line);
        }
        let Some(notation) = &self.plain else { return false };
        let puzzle = Ok(Puzzle { notation, cells, candidates: None, stated_solution });
        self.count += 1;
        self.last_size = Some(notation.shape.size());
        self.sink.record(Record { line, puzzle, fields });
        true
    }

    #[cold]
    fn plain_notation(&self, size: usize, is_one_line: bool) -> Option<Notation> {
        let (shape, shape_assumed) =
            self.shape(size, None).ok().filter(|_| self.options.symbols.is_none())?;
        Some(Notation { shape, shape_assumed, symbols: Symbols::usual(size), is_one_line })
    }

    pub fn found(&mut self, Found { line, puzzle, solution }: Found, fields: Option<&Fields>) {
        self.count += 1;
        let decoded = puzzle.map_err(|fault| (line, fault)).and_then(|written| {
            let decoded = self.decode(&written).map_err(|(cell, fault)| {
                let row_line = written.row_lines.get(cell / written.nearest_size());
                (line.max(row_line.copied().unwrap_or(0)), fault)
            });
            Ok((decoded?, written.answer_in))
        });
        let ((mut notation, masks), answer_in) = match decoded {
            Ok(decoded) => decoded,
            Err((line, fault)) => {
                return self.sink.record(Record { line, puzzle: Err(fault), fields });
            }
        };
        let size = notation.shape.size();
        self.last_size = Some(size);
        // A short number under `solutions` is a count of them.
        let is_count =
            |marks: &[Mark]| (1..=WIDEST_ROW.min(size * size / 2)).contains(&marks.len());
        let stated = solution.filter(|solution| !is_count(&solution.marks)).map(|solution| {
            let value = |&mark: &Mark| {
                notation.symbols.value(mark, size).or_else(|| Symbols::Decimal.value(mark, size))
            };
            let values: Option<Vec<u8>> = solution.marks.iter().map(value).collect();
            values.filter(|values| values.len() == size * size).unwrap_or_default()
        });
        if let Some(symbols) = answer_in.and_then(|symbols| symbols.for_size(size).ok()) {
            notation.symbols = symbols;
        }
        let (candidates, stated_solution) = (masks.as_deref(), stated.as_deref());
        let puzzle =
            Puzzle { notation: &notation, cells: &self.cells, candidates, stated_solution };
        self.sink.record(Record { line, puzzle: Ok(puzzle), fields });
    }

    /// Fills in `self.cells`, and gives the notation and any pencilmarks.
    fn decode(&mut self, written: &Written) -> Result<(Notation, Option<Vec<u32>>), Misread> {
        let (marks, options) = (&written.marks[..], self.options);
        let is_one_line = written.row_lines.is_empty();
        let pencilmark_size = is_one_line.then(|| written.pencilmark_size(options)).flatten();
        let size = pencilmark_size.unwrap_or(written.nearest_size());
        if pencilmark_size.is_none() && marks.len() != size * size {
            return Err((0, self.wrong_length(written)));
        }
        let (shape, shape_assumed) = self.shape(size, written.boxes).map_err(|fault| (0, fault))?;
        let is_digits =
            size <= LARGEST_DIGIT && options.symbols.is_none() && pencilmark_size.is_none();
        let (symbols, mut masks) = if is_digits && self.read_digits(marks, size) {
            (Symbols::Decimal, None)
        } else {
            let symbols = match &options.symbols {
                Some(given) => given.for_size(size),
                None if pencilmark_size.is_some() => Ok(Symbols::of_pencilmarks(marks, size)),
                None => Symbols::infer(marks, shape, written.is_separated),
            };
            let symbols = symbols.map_err(|fault| (0, fault))?;
            let masks = self.read_marks(marks, &symbols, size)?;
            (symbols, masks)
        };
        if !written.lists.is_empty() {
            masks = Some(listed(&written.lists, &self.cells, size).ok_or((0, Fault::Candidates))?);
        }
        Ok((Notation { shape, shape_assumed, symbols, is_one_line }, masks))
    }

    fn wrong_length(&self, written: &Written) -> Fault {
        let found = written.marks.len();
        let expected = self.options.shape.map(Shape::size).or(self.last_size);
        let size = expected.filter(|&size| size * size > found).unwrap_or(written.nearest_size());
        let cube_size = (found as f64).cbrt().round() as usize;
        match size > WIDEST_ROW && SIZES.contains(&cube_size) {
            true => Fault::PencilmarkLength { found, size: cube_size },
            false => Fault::LineLength { found, size },
        }
    }

    /// The option wins, then what the text shows, then the default, which is said to be assumed.
    fn shape(&self, size: usize, boxes: Option<(usize, usize)>) -> Result<(Shape, bool), Fault> {
        let wanted = match (self.options.shape, boxes) {
            (None, Some((rows, columns))) if rows.checked_mul(columns) != Some(size) => {
                return Err(Fault::Borders(rows, columns, size));
            }
            (None, Some((rows, columns))) => Shape::new(rows, columns).ok(),
            (given, _) => given,
        };
        match Shape::for_size(size, wanted) {
            Err(ShapeError::Prime(size)) => Err(Fault::PrimeSize(size)),
            shape => Ok((shape?, wanted.is_none())),
        }
    }

    /// The usual case, in one pass: says whether there was nothing but blanks and values in digits.
    fn read_digits(&mut self, marks: &[Mark], size: usize) -> bool {
        self.cells.clear();
        self.cells.extend(marks.iter().map(|&mark| {
            let number = if let Mark::Number(number) = mark { number } else { u32::MAX };
            std::hint::select_unpredictable(
                matches!(mark, Mark::Blank),
                0,
                number.min(u8::MAX.into()) as u8,
            )
        }));
        usize::from(self.cells.iter().fold(0, |highest, &cell| cell.max(highest))) <= size
    }

    fn read_marks(
        &mut self,
        marks: &[Mark],
        symbols: &Symbols,
        size: usize,
    ) -> Result<Option<Vec<u32>>, Misread> {
        let places = marks.len() / (size * size);
        let stray = |at: usize| {
            let (row, column) = (at / places / size + 1, at / places % size + 1);
            let (symbol, allowed) = (marks[at].to_string(), symbols.name(size));
            (at / places, Fault::Stray { symbol, row, column, allowed })
        };
        let has_long_values = size > LARGEST_DIGIT && !matches!(symbols, Symbols::Characters(_));
        let lists = count(marks, |mark| match mark {
            Mark::Number(number) => !has_long_values && number as usize > LARGEST_DIGIT,
            _ => matches!(mark, Mark::List(_)),
        });
        let is_full =
            || !has_long_values && !marks.iter().any(|&mark| symbols.value(mark, size) == Some(0));
        self.cells.clear();
        if places == 1 && (lists == 0 || lists < FEWEST_LISTS && !is_full()) {
            let values = symbols.values(size);
            for (at, &mark) in marks.iter().enumerate() {
                self.cells.push(values(mark).ok_or_else(|| stray(at))?);
            }
            return Ok(None);
        }

        let characters = Symbols::Characters(symbols.as_characters(size).into());
        let (value, all) = (characters.values(size), (1u32 << size) - 1);
        let bit = |mark: Mark| value(mark).filter(|&value| value > 0).map(|value| 1 << (value - 1));
        let is_given = matches!(self.options.symbols, Some(Symbols::Characters(_)));
        let mut masks = vec![0; size * size];
        for (at, &mark) in marks.iter().enumerate() {
            let digit = |digit| bit(Mark::Number(digit));
            let mask = match mark {
                _ if value(mark) == Some(0) => Some(if places == 1 { all } else { 0 }),
                _ if places > 1 => bit(mark).filter(|&bit| bit == 1 << (at % places)),
                Mark::List(list) if is_given => {
                    u32::try_from(list).ok().filter(|&list| list <= all)
                }
                Mark::List(list) => {
                    unlisted(list).try_fold(0, |mask, mark| Some(mask | bit(mark)?))
                }
                Mark::Number(pair @ 10..100) if pair / 10 != pair % 10 => {
                    digit(pair / 10).zip(digit(pair % 10)).map(|(tens, units)| tens | units)
                }
                _ => bit(mark),
            };
            masks[at / places] |= mask.ok_or_else(|| stray(at))?;
        }
        let single = |mask: &u32| if mask.is_power_of_two() { mask.ilog2() as u8 + 1 } else { 0 };
        self.cells.extend(masks.iter().map(single));
        Ok(Some(masks))
    }
}

/// The digits and letters of a [`Mark::List`].
pub fn unlisted(list: u64) -> impl Iterator<Item = Mark> + Clone {
    let places = (0..PLACES).filter(move |place| list >> place & 1 == 1);
    places
        .filter_map(|place| char::from_digit(place, PLACES))
        .map(|c| Mark::of(c.to_ascii_uppercase()))
}

/// Masks for lists of values. Programs list nothing for a given.
fn listed(lists: &[Vec<u8>], cells: &[u8], size: usize) -> Option<Vec<u32>> {
    let bit = |&value: &u8| (1..=size).contains(&value.into()).then(|| 1 << (value - 1));
    let mask = |(list, given): (&Vec<u8>, &u8)| match list[..] {
        [] => Some(bit(given).unwrap_or(0)),
        _ => list.iter().try_fold(0, |mask, value| Some(mask | bit(value)?)),
    };
    (lists.len() == cells.len()).then(|| lists.iter().zip(cells).map(mask).collect())?
}
