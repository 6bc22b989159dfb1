//! `Generate`. A puzzle depends only on its index, so any worker can make any stretch of them.

use std::hash::{BuildHasher, RandomState};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream;
use tonic::Status;

use crate::grid::Shape;
use crate::logic::{Limits, Rater, Rating};
use crate::proto::{self, GenerateRequest, GenerateResponse, generate_response::Event};
use crate::proto::{GeneratedPuzzle, Generation, PackedPuzzles, RateResponse, bad_request};
use crate::server::call::{Call, Order, Pace, Replies, Sink};
use crate::server::work::Worker;
use crate::setter::{Generated, Recipe, Setter, SetterError};

const SEED_LIMIT: usize = 1024;
/// Every index is exact as a JSON number.
const INDEX_LIMIT: u64 = 1 << 53;

pub async fn generate(call: Call, request: GenerateRequest) -> Replies<GenerateResponse> {
    let recipe = recipe(&request)?;
    call.record.note_size(recipe.shape.size());
    let (first, count) = (request.first_index, request.count.max(1));
    if first.saturating_add(count) > INDEX_LIMIT {
        return Err(bad_request("count", "with first_index, must be at most 2^53"));
    }
    let job = Arc::new(Job {
        rates: request.include_rating || recipe.ratings.is_some() && !request.packed,
        packs: request.packed,
        time_limit: call.time_limit(request.time_limit)?,
        indexes: first..first + count,
        call: call.clone(),
        recipe,
    });
    let watched = job.clone();
    let progress = move || Some(Event::Progress(watched.state()).into());
    let pace =
        Pace { opening: progress(), ..Pace::new(None, request.progress_interval, progress)? };

    let length = count.div_ceil(call.threads() as u64).min(job.recipe.best_batch_size());
    let pieces = usize::try_from(count.div_ceil(length)).map_err(|e| bad_request("count", e))?;
    let order = Order::new(pieces, 0, move |piece, worker, sink| {
        let start = first + piece as u64 * length;
        job.make(start..job.indexes.end.min(start + length), worker, sink)
    });
    call.stream_orders(pace, stream::iter([Ok(order)]))
}

fn recipe(request: &GenerateRequest) -> Result<Recipe, Status> {
    let boxes = proto::shape("box_shape", request.box_shape)?;
    let size = match request.size {
        0 => boxes.unwrap_or(Shape::CLASSIC).size(),
        size => size as usize,
    };
    let seed = match request.seed.len() {
        0 => format!("{:016x}", RandomState::new().hash_one(())),
        1..=SEED_LIMIT => request.seed.clone(),
        _ => return Err(bad_request("seed", format!("is over {SEED_LIMIT} bytes"))),
    };
    let shape = proto::sized(size, boxes, "size", "box_shape")?;
    let symmetry = proto::symmetry("symmetry", request.symmetry)?;
    let recipe = Recipe { shape, symmetry, ratings: ratings(request)?, seed };
    recipe.check().map_err(|error| bad_request("ratings", error))?;
    Ok(recipe)
}

fn ratings(request: &GenerateRequest) -> Result<Option<RangeInclusive<Rating>>, Status> {
    let difficulty = proto::Difficulty::try_from(request.difficulty);
    let difficulty = difficulty.map_err(|error| bad_request("difficulty", error))?.known();
    let rating = |number| {
        let cause = || bad_request("ratings", format!("must be from 0 to {}", Rating::MAX));
        Rating::from_number(number).ok_or_else(cause)
    };
    match (difficulty, request.ratings.filter(|&range| range != Default::default())) {
        (Some(_), Some(_)) => Err(bad_request("ratings", "set either difficulty or ratings")),
        (difficulty, None) => Ok(difficulty.map(|difficulty| difficulty.ratings())),
        (None, Some(range)) if range.high == 0.0 => Ok(Some(rating(range.low)?..=Rating::MAX)),
        (None, Some(range)) => Ok(Some(rating(range.low)?..=rating(range.high)?)),
    }
}

struct Job {
    call: Call,
    recipe: Recipe,
    indexes: Range<u64>,
    /// For each puzzle, and again for its rating.
    time_limit: Duration,
    rates: bool,
    packs: bool,
}

impl Job {
    fn state(&self) -> Generation {
        Generation {
            seed: self.recipe.seed.clone(),
            box_shape: Some(self.recipe.shape.into()),
            elapsed: self.call.record.arrival.elapsed().try_into().ok(),
            ..Generation::default()
        }
    }

    fn make(
        &self,
        indexes: Range<u64>,
        worker: &mut Worker,
        sink: &Sink<GenerateResponse>,
    ) -> Result<(), Status> {
        let mut made = Vec::new();
        let ending = worker.with(|setter: &mut Setter, worker| {
            setter.generate(&self.recipe, indexes.clone(), Some(self.time_limit), worker, &mut made)
        });
        self.call.record.note_verdicts(proto::Verdict::Unique, made.len() as u64);
        let next_index = indexes.start + made.len() as u64;
        if !self.packs {
            _ = indexes.zip(made).try_for_each(|(index, made)| {
                let puzzle = message(index, &made, self.rate(&made, worker));
                sink.send(worker, Event::Puzzle(puzzle).into())
            });
        } else if !made.is_empty() {
            let packed =
                |cells: fn(&Generated) -> &[u8]| Vec::from_iter(made.iter().map(cells)).concat();
            let pack = PackedPuzzles {
                first_index: indexes.start,
                puzzles: packed(|made| made.puzzle.cells()).into(),
                solutions: packed(|made| &made.solution).into(),
                minimal: made.iter().map(|made| made.is_minimal).collect(),
                ratings: made.iter().filter_map(|made| self.rate(made, worker)).collect(),
            };
            sink.send_now(Event::PackedPuzzles(pack).into());
        }
        let timed_out = match ending {
            Ok(()) if next_index < self.indexes.end => return Ok(()),
            Ok(()) => false,
            Err(SetterError::Stopped) => true,
            Err(error) => return Err(bad_request("difficulty", error)),
        };
        sink.finish(Event::Outcome(Generation { next_index, timed_out, ..self.state() }).into());
        Ok(())
    }

    fn rate(&self, made: &Generated, worker: &mut Worker) -> Option<RateResponse> {
        let limits = Limits { time: Some(self.time_limit), ..Limits::default() };
        let rate = |rater: &mut Rater, worker: &mut Worker| {
            rater.rate(made.puzzle.as_puzzles(), limits, worker)
        };
        self.rates.then(|| made.rated.unwrap_or_else(|| worker.with(rate)).into())
    }
}

fn message(index: u64, made: &Generated, rated: Option<RateResponse>) -> GeneratedPuzzle {
    let shape = made.puzzle.shape();
    let grid = |cells| Some(proto::Grid::of_cells(shape, cells));
    let RateResponse { rating, difficulty, technique, lower_bound, .. } = rated.unwrap_or_default();
    GeneratedPuzzle {
        index,
        puzzle: grid(made.puzzle.cells()),
        solution: grid(&made.solution),
        minimal: made.is_minimal,
        rating,
        difficulty,
        technique,
        lower_bound,
    }
}

impl From<Event> for GenerateResponse {
    fn from(event: Event) -> Self {
        Self { event: Some(event) }
    }
}
