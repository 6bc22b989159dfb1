//! `solve --all`: a row for each solution.
//!
//! Short lists come whole, in the batch. A puzzle that has more gets a stream of its own, which
//! goes no faster than the output is taken.

use anyhow::ensure;
use bytes::Bytes;
use sudoku_service::grid::Puzzles;
use sudoku_service::proto::{Ending, ListSolutionsRequest, SolutionList, Verdict};
use sudoku_service::proto::{SolveBatchRequest, SolveBatchResponse};
use sudoku_service::proto::{list_solutions_response::Event, solve_batch_request::Task};

use super::count::{self, Total};
use crate::exit::Exit;
use crate::input::{Entry, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Report, Value};
use crate::pipeline::Batched;
use crate::service::{Client, Service, misfit};

/// A longer list takes more time than a call of its own does.
const SHORT_LIST: u64 = 1024;

pub struct Listing {
    limit: Option<u64>,
    /// That of the last answer.
    short_list: Bytes,
}

impl Batched for Listing {
    type Answer<'a> = Row<'a>;

    const PARTS_AHEAD: usize = 4;

    fn task(&self) -> SolveBatchRequest {
        let limit = self.limit.unwrap_or(SHORT_LIST).min(SHORT_LIST);
        let task = Task::ListSolutions(ListSolutionsRequest { limit, ..Default::default() });
        SolveBatchRequest { task: Some(task), ..Default::default() }
    }

    fn count(response: &SolveBatchResponse) -> usize {
        response.lists.len()
    }

    fn answer<'a>(
        &mut self,
        _: &Entry<'a>,
        puzzle: Puzzle<'a>,
        response: &'a mut SolveBatchResponse,
        index: usize,
    ) -> anyhow::Result<Row<'a>> {
        let list = std::mem::take(&mut response.lists[index]);
        let solutions = list.solutions.len() / puzzle.cells.len();
        let total = Total::new(puzzle, solutions as u128, list.ending())?;
        self.short_list = list.solutions;
        Ok(Row::Last(total))
    }

    fn print<'a>(
        &mut self,
        entry: &Entry<'a>,
        answer: Row<'a>,
        report: &mut Report,
        service: &mut Service,
    ) -> anyhow::Result<()> {
        let Row::Last(mut total) = answer else { return Ok(()) };
        let is_cut_short = self.limit.is_none_or(|limit| total.solutions < limit.into());
        total.solutions = 0;
        if total.ending == Ending::Limit && is_cut_short {
            self.follow(entry, &mut total, report, service)?;
        } else {
            print_rows(entry, &self.short_list, &mut total, report)?;
        }
        let last = Row::Last(total);
        // Its row would only get in the way of those who count them.
        if report.draws() || last.outcome().exit != Exit::Success {
            report.row(entry, &last)?;
        }
        report.conclude(entry, &last);
        Ok(())
    }

    /// An empty list that is cut short, so that the puzzle has its own stream from the start.
    fn lone(&mut self, _: Puzzle, _: &mut Service) -> anyhow::Result<Option<SolveBatchResponse>> {
        let lists = vec![SolutionList { ending: Ending::Limit.into(), ..Default::default() }];
        Ok(Some(SolveBatchResponse { lists, ..Default::default() }))
    }
}

impl Listing {
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, short_list: Bytes::new() }
    }

    fn follow(
        &self,
        entry: &Entry,
        total: &mut Total,
        report: &mut Report,
        service: &mut Service,
    ) -> anyhow::Result<()> {
        let request = ListSolutionsRequest {
            puzzle: Some(total.puzzle.message()),
            limit: self.limit.unwrap_or(0),
            time_limit: service.time_limit,
            packed: true,
            ..Default::default()
        };
        let mut events = service.follow(request, Client::list_solutions).with_pulse();
        loop {
            report.flush()?;
            match events.next()?.event {
                Some(Event::PackedSolutions(cells)) => print_rows(entry, &cells, total, report)?,
                Some(Event::Progress(progress)) => {
                    // A retry may go in another order, so it cannot skip what has been printed.
                    ensure!(
                        progress.puzzle.is_none() || total.solutions == 0,
                        "{}the call broke after {} solutions, so the list is not complete",
                        entry.place(),
                        total.solutions
                    );
                    count::show(&progress, total.solutions);
                }
                Some(Event::Outcome(outcome)) => {
                    ensure!(outcome.count.parse() == Ok(total.solutions), misfit());
                    events.close();
                    *total = Total::new(total.puzzle, total.solutions, outcome.ending())?;
                    return Ok(());
                }
                Some(Event::Solution(_)) | None => {}
            }
        }
    }
}

fn print_rows(
    entry: &Entry,
    packed: &[u8],
    total: &mut Total,
    report: &mut Report,
) -> anyhow::Result<()> {
    let puzzle = total.puzzle;
    ensure!(Puzzles::new(puzzle.shape(), packed).is_ok(), misfit());
    for cells in packed.chunks(puzzle.cells.len()) {
        report.row(entry, &Row::Solution(puzzle, cells))?;
        total.solutions += 1;
    }
    Ok(())
}

pub enum Row<'a> {
    Solution(Puzzle<'a>, &'a [u8]),
    /// How the list ended.
    Last(Total<'a>),
}

impl Answer for Row<'_> {
    fn outcome(&self) -> Outcome {
        match self {
            Self::Solution(..) => Outcome::of(Verdict::Solved),
            Self::Last(Total { solutions: 0, ending: Ending::Exact, .. }) => {
                Outcome::of(Verdict::NoSolution)
            }
            Self::Last(total) => total.outcome(),
        }
    }

    fn line(&self, out: &mut Vec<u8>) {
        match self {
            Self::Solution(puzzle, cells) => puzzle.write_cells(cells, out),
            Self::Last(_) => out.extend(format!("-\t{}", self.outcome().word).bytes()),
        }
    }

    fn grid(&self, canvas: &mut Canvas) {
        match self {
            Self::Solution(puzzle, cells) => canvas.grid(*puzzle, cells, &[]),
            Self::Last(total) => total.grid(canvas),
        }
    }

    fn fields(fields: &mut Fields<Self>) {
        fields.add_or_null("solution", |row| match row {
            Self::Solution(_, cells) => Some(Value::Grid(cells)),
            Self::Last(_) => None,
        });
    }

    fn warning(&self, is_drawn: bool) -> Option<String> {
        match self {
            Self::Solution(..) => None,
            Self::Last(total) => total.warning(is_drawn),
        }
    }
}
