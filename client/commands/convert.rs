//! `convert`: each puzzle as it was read, with no service.

use clap::Args;

use crate::exit::Exit;
use crate::flags::{InputFlags, OutputFlags};
use crate::input::{Input, Packing, Puzzle};
use crate::output::{Answer, Canvas, Fields, Outcome, Report, book};

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut report = Report::open(&self.output, &self.input.files)?;
        let mut input = Input::read(&self.input, Packing::SmallOnesTogether, report.wants_fields());
        while let Some(chunk) = input.next()? {
            for (entry, _) in chunk.entries() {
                match entry.puzzle {
                    Ok(puzzle) => report.answer(&entry, &Unsolved(puzzle))?,
                    Err(_) => report.fault::<Unsolved>(&entry)?,
                }
            }
            report.flush()?;
        }
        report.finish()
    }
}

struct Unsolved<'a>(Puzzle<'a>);

impl Answer for Unsolved<'_> {
    const HAS_VERDICT: bool = false;

    fn outcome(&self) -> Outcome {
        Outcome { word: "converted", exit: Exit::Success }
    }

    fn line(&self, out: &mut Vec<u8>) {
        self.0.write(out);
    }

    fn grid(&self, canvas: &mut Canvas) {
        canvas.puzzle(self.0);
    }

    fn fields(_: &mut Fields<Self>) {}

    fn for_book(&self) -> Option<book::Solved<'_>> {
        let is_right = |stated: &&[u8]| self.0.to_grid().is_ok_and(|it| it.verify(stated).is_ok());
        Some(book::Solved { verdict: None, solution: self.0.stated_solution.filter(is_right) })
    }
}
