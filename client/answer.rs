//! Pairing each entry of a chunk with what the service said of it.

use anyhow::ensure;
use sudoku_service::grid::text::Notation;
use sudoku_service::grid::{Conflict, Grid, Puzzles, Shape};
use sudoku_service::proto::{SolveBatchResponse, Verdict};

use crate::input::{Chunk, Run};

pub struct Entry<'a> {
    pub file: &'a str,
    /// 0 stands for the file as a whole.
    pub line: u64,
    /// Or why this is not a puzzle.
    pub answer: Result<Answer<'a>, &'a str>,
}

pub struct Answer<'a> {
    pub notation: &'a Notation,
    pub verdict: Verdict,
    pub puzzle: &'a [u8],
    pub solution: Option<&'a [u8]>,
    pub other_solution: Option<&'a [u8]>,
}

impl Entry<'_> {
    pub fn verdict(&self) -> Verdict {
        self.answer.as_ref().map_or(Verdict::Unspecified, |answer| answer.verdict)
    }
}

impl Answer<'_> {
    pub fn conflicts(&self) -> Vec<Conflict> {
        let puzzle = (self.verdict == Verdict::NoSolution)
            .then(|| Grid::new(self.notation.shape, self.puzzle.to_vec()));
        puzzle.and_then(Result::ok).map(|grid| grid.conflicts()).unwrap_or_default()
    }

    pub fn differing_cells(&self) -> Vec<usize> {
        let (Some(one), Some(other)) = (self.solution, self.other_solution) else {
            return Vec::new();
        };
        (0..one.len()).filter(|&cell| one[cell] != other[cell]).collect()
    }
}

/// `responses` has one for each of the chunk's packs.
pub fn pair_up<'a>(
    chunk: &'a Chunk,
    responses: &'a [SolveBatchResponse],
) -> anyhow::Result<impl Iterator<Item = Entry<'a>>> {
    for ((shape, puzzles), response) in chunk.packs.iter().zip(responses) {
        ensure!(
            fits(response, *shape, puzzles.len()),
            "the server's answer does not fit the request"
        );
    }
    // How many puzzles, and how many with a second solution, have been taken from each pack.
    let mut taken = vec![(0, 0); responses.len()];
    let places = chunk.runs.iter().flat_map(|run| run.lines.iter().map(move |&line| (run, line)));
    Ok(places.map(move |(Run { file, content, .. }, line)| {
        let answer = content.as_ref().map_err(String::as_str).map(|(notation, pack)| {
            let (response, (index, others)) = (&responses[*pack], &mut taken[*pack]);
            let length = notation.shape.cell_count();
            let nth = |packed: &'a [u8], nth: usize| &packed[nth * length..][..length];
            let verdict = Verdict::try_from(response.verdicts[*index]).unwrap_or_default();
            let answer = Answer {
                notation,
                verdict,
                puzzle: nth(&chunk.packs[*pack].1, *index),
                solution: Some(nth(&response.solutions, *index)).filter(|cells| cells[0] != 0),
                other_solution: (verdict == Verdict::Multiple)
                    .then(|| nth(&response.other_solutions, *others)),
            };
            (*index, *others) =
                (*index + 1, *others + usize::from(answer.other_solution.is_some()));
            answer
        });
        Entry { file, line, answer }
    }))
}

fn fits(response: &SolveBatchResponse, shape: Shape, bytes: usize) -> bool {
    let holds =
        |packed, count| Puzzles::new(shape, packed).is_ok_and(|grids| grids.count() == count);
    let known = response.verdicts().filter(|&verdict| verdict != Verdict::Unspecified).count();
    let multiple = response.verdicts().filter(|&verdict| verdict == Verdict::Multiple).count();
    (known, known * shape.cell_count()) == (response.verdicts.len(), bytes)
        && holds(&response.solutions, known)
        && holds(&response.other_solutions, multiple)
}
