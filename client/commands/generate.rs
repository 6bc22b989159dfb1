//! `generate`: new puzzles, from one stream that resumes where it broke.

use std::io::{self, IsTerminal};
use std::{num::NonZero, time::Instant};

use anyhow::{bail, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sudoku_service::grid::text::{Notation, Symbols};
use sudoku_service::grid::{Puzzles, Shape};
use sudoku_service::logic::{Difficulty, Rating};
use sudoku_service::proto::{self, GenerateRequest, PackedPuzzles, RateResponse, RatingRange};
use sudoku_service::proto::{Verdict, generate_response::Event};

use crate::exit::{BadUsage, Exit};
use crate::flags::{ConnectionFlags, Format, OutputFlags, SymmetryFlag};
use crate::input::{Entry, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Report, Value, book};
use crate::service::{Client, Service, misfit};
use crate::terminal;

const DIGITS_THEN_LETTERS: &str = "123456789ABCDEFGHIJKLMNOP";

pub const EXAMPLES: &str = "\
Examples:
  sudoku generate --difficulty easy --symmetry rotate180
  sudoku generate --seed 2027-01-04 --format json             The same puzzle everywhere
  sudoku generate --size 16 --rating 3.0-4.4 --count 10
  sudoku generate --count 100 --difficulty hard --output book.pdf";

#[derive(Args)]
pub struct Generate {
    /// The side of the grid, from 4 to 25 [default: 9]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// Rows and columns of a box, such as 2x3; also fixes the size
    #[arg(long = "box", value_name = "RxC")]
    shape: Option<Shape>,
    /// How many puzzles
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZero<u64>,
    /// Any text, such as a date; it always gives the same puzzles [default: a random one]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    seed: Option<String>,
    /// Leave out the seed's first N puzzles
    #[arg(long, value_name = "N", default_value_t = 0, requires = "seed")]
    skip: u64,
    #[command(flatten)]
    symmetry: SymmetryFlag,
    /// How hard [default: any; up to 16x16, with no spare clue]
    #[arg(long, ignore_case = true, value_parser = difficulties())]
    difficulty: Option<Difficulty>,
    /// A range on the scale of `sudoku rate`, such as 3.0-4.4, or one rating
    #[arg(long, value_name = "LOW-HIGH", conflicts_with = "difficulty", value_parser = ratings)]
    rating: Option<RatingRange>,
    /// The symbols for the values, in order, such as 0123456789ABCDEF or 1-16 [default: 1-9, then A-P]
    #[arg(long)]
    symbols: Option<Symbols>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: ConnectionFlags,
}

fn difficulties() -> impl TypedValueParser<Value = Difficulty> {
    PossibleValuesParser::new(Difficulty::ALL.map(Difficulty::name)).try_map(|name| name.parse())
}

fn ratings(text: &str) -> anyhow::Result<RatingRange> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    let (low, high): (Rating, Rating) = (low.parse()?, high.parse()?);
    ensure!(low <= high && high > Rating::default(), "expected LOW-HIGH, such as 3.0-4.4");
    Ok(RatingRange { low: low.number(), high: high.number() })
}

impl Generate {
    pub fn run(self) -> anyhow::Result<Exit> {
        let notation = self.notation()?;
        let mut report = Report::open(&self.output, &[])?;
        let mut service = Service::connect(&self.connection)?;
        let shows_rating = match self.output.format() {
            Some(format) => !matches!(format, Format::Line | Format::Pdf),
            None => !notation.is_one_line,
        };
        let request = GenerateRequest {
            box_shape: Some(notation.shape.into()),
            count: self.count.get(),
            seed: self.seed.clone().unwrap_or_default(),
            first_index: self.skip,
            symmetry: self.symmetry.number(),
            difficulty: self.difficulty.map_or(0, |asked| proto::Difficulty::from(asked).into()),
            ratings: self.rating,
            include_rating: shows_rating,
            packed: true,
            time_limit: service.time_limit,
            ..Default::default()
        };
        let (start, mut seed, mut done) = (Instant::now(), self.seed, 0);
        let mut events = service.follow(request, Client::generate).with_pulse();
        let timed_out = loop {
            match events.next()?.event {
                Some(Event::Progress(progress)) if seed.is_none() => {
                    terminal::say(&format!("seed: {}\n", progress.seed.escape_debug()));
                    events.advance().seed = seed.insert(progress.seed).clone();
                }
                Some(Event::PackedPuzzles(pack)) => {
                    ensure!(pack.first_index == self.skip + done, misfit());
                    print(&pack, &notation, seed.as_deref().unwrap_or_default(), &mut report)?;
                    done += pack.minimal.len() as u64;
                    if done >= self.count.get() {
                        _ = events.next();
                        break false;
                    }
                    let rest = events.advance();
                    (rest.first_index, rest.count) = (self.skip + done, self.count.get() - done);
                }
                Some(Event::Outcome(_)) => break true,
                _ => {}
            }
            if terminal::shows_progress() && start.elapsed() > terminal::TICK {
                terminal::show_collection(start, done, Some(self.count.get()));
            }
        };
        events.close();
        // A run that made nothing leaves an existing file as it was.
        let exit = report.finish()?;
        if timed_out {
            bail!("time ran out after {done} of {} puzzles; try a longer --time-limit", self.count);
        }
        Ok(exit)
    }

    fn notation(&self) -> Result<Notation, BadUsage> {
        let size = self.size.unwrap_or(self.shape.unwrap_or(Shape::CLASSIC).size());
        let shape = Shape::for_size(size, self.shape).map_err(|e| BadUsage(e.to_string()))?;
        let symbols = match self.symbols.clone() {
            Some(Symbols::Characters(all)) if all.len() != size => {
                return Err(BadUsage(format!("a {size}x{size} grid needs {size} --symbols")));
            }
            Some(symbols) => symbols,
            None if size <= Shape::CLASSIC.size() => Symbols::Decimal,
            None => Symbols::Characters(DIGITS_THEN_LETTERS.chars().take(size).collect()),
        };
        let is_looked_at = self.output.output.is_none() && io::stdout().is_terminal();
        let is_one_line = !is_looked_at || self.count.get() > 1;
        Ok(Notation { shape, shape_assumed: false, symbols, is_one_line })
    }
}

fn print(
    pack: &PackedPuzzles,
    notation: &Notation,
    seed: &str,
    report: &mut Report,
) -> anyhow::Result<()> {
    let grids = |cells| {
        let grids = Puzzles::new(notation.shape, cells).ok();
        grids.filter(|grids| grids.count() == pack.minimal.len()).ok_or_else(misfit)
    };
    let (puzzles, solutions) = (grids(&pack.puzzles)?, grids(&pack.solutions)?);
    for (at, &is_minimal) in pack.minimal.iter().enumerate() {
        let (puzzle, solution) = (Puzzle::plain(notation, puzzles.get(at)), solutions.get(at));
        let (index, rated) = (pack.first_index + at as u64, pack.ratings.get(at));
        let made = Made { puzzle, solution, rated, is_minimal, seed, index };
        report.answer(&Entry::made(puzzle), &made)?;
    }
    report.flush()
}

struct Made<'a> {
    puzzle: Puzzle<'a>,
    solution: &'a [u8],
    rated: Option<&'a RateResponse>,
    is_minimal: bool,
    seed: &'a str,
    index: u64,
}

impl Made<'_> {
    fn difficulty(&self) -> Option<&'static str> {
        Some(self.rated?.difficulty().known()?.name())
    }
}

impl Answer for Made<'_> {
    const HAS_VERDICT: bool = false;

    fn outcome(&self) -> Outcome {
        Outcome::of(Verdict::Unique)
    }

    fn line(&self, out: &mut Vec<u8>) {
        self.puzzle.write(out);
    }

    fn grid(&self, canvas: &mut Canvas) {
        canvas.puzzle(self.puzzle);
        let clues = self.puzzle.cells.iter().filter(|&&value| value != 0).count();
        let rated = self.rated.zip(self.difficulty()).map(|(rated, difficulty)| {
            let bound = if rated.lower_bound { " or more" } else { "" };
            format!(", {difficulty}, rated {:.1}{bound}", rated.rating)
        });
        canvas.caption(format_args!("{clues} clues{}", rated.unwrap_or_default()));
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add("solution", |made| Some(Value::Grid(made.solution)));
        fields.add("rating", |made| Some(Value::Json(made.rated?.rating.into())));
        fields.add("difficulty", |made| Some(Value::Text(made.difficulty()?.into())));
        fields.add("technique", |made| Some(Value::Text(made.rated?.technique.as_str().into())));
        fields.add("lower_bound", |made| made.rated?.lower_bound.then(|| Value::Json(true.into())));
        fields.add("minimal", |made| Some(Value::Json(made.is_minimal.into())));
        fields.add("seed", |made| Some(Value::Text(made.seed.into())));
        fields.add("index", |made| Some(Value::Json(made.index.into())));
    }

    fn for_book(&self) -> Option<book::Solved<'_>> {
        Some(book::Solved { verdict: Some(Verdict::Unique), solution: Some(self.solution) })
    }
}
