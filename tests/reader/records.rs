//! Tables and JSON records: their fields, their stated solutions, and the client's own output.

use sudoku_service::grid::text::{self, Field, Options, Record, Sink, Symbols};
use sudoku_service::grid::{UnitKind, WrongSolution};

use crate::{PUZZLE, SOLUTION, case, read, read_with};

#[derive(Default)]
struct Seen {
    /// Each record's line, id and other fields.
    fields: Vec<String>,
    solutions: Vec<Option<Result<(), WrongSolution>>>,
}

impl Sink for Seen {
    fn record(&mut self, Record { line, puzzle, fields }: Record) {
        let show = |field: Field| String::from_utf8_lossy(&field.text()).into_owned();
        let id = fields.and_then(|fields| fields.id()).map(show).unwrap_or_default();
        let others = fields.into_iter().flat_map(|fields| fields.others());
        let others: Vec<_> =
            others.map(|(name, value)| format!("{name}={}", show(value))).collect();
        self.fields.push(format!("{line} [{id}] {}", others.join(" ")));
        self.solutions.push(puzzle.ok().and_then(|puzzle| puzzle.verify_stated_solution()));
    }

    fn wants_fields(&self) -> bool {
        true
    }
}

fn seen(text: impl AsRef<[u8]>) -> Seen {
    let mut seen = Seen::default();
    text::read(text.as_ref(), &Options::default(), &mut seen).unwrap();
    seen
}

#[test]
fn every_row_keeps_its_fields_whatever_its_puzzle() {
    let table = format!("Note,Puzzle ID,Grid\n,7,TBD\n\"a, \"\"b\"\"\nc\",#8,{PUZZLE}\nd\n");
    let expected = [
        "2 [7] Note= Puzzle ID=7",
        "3 [#8] Note=a, \"b\"\nc Puzzle ID=#8",
        "5 [] Note=d Puzzle ID=",
    ];
    assert_eq!(seen(&table).fields, expected);
    assert_eq!(read(table)[0], "2: this record has no puzzle: found \"TBD\"");
    assert_eq!(seen(format!("A1,\nA2,{PUZZLE}")).fields, ["1 [] column1=A1", "2 [] column1=A2"]);
}

#[test]
fn every_json_record_keeps_its_keys_whatever_its_puzzle() {
    let json = format!(
        "[{{\"id\": 1, \"data\": \"\"}},\n{{\"id\": \"b\", \"data\": \"{PUZZLE}\", \"tags\": [\n 1,\n 2]}},\n{{\"id\": 3}}]"
    );
    assert_eq!(seen(&json).fields, ["1 [1] id=1", "2 [b] id=b tags=[1,2]", "5 [3] id=3"]);
    assert_eq!(
        read(json),
        ["1: this record has no puzzle", PUZZLE, "5: this record has no puzzle"]
    );
}

#[test]
fn a_solution_is_never_taken_for_a_missing_puzzle() {
    for header in ["id,puzzle,solution\n", "nr,rätsel,lösung\n", ""] {
        let found =
            read(format!("{header}1,TBD,{SOLUTION}\n2,{PUZZLE},{SOLUTION}\n3,#N/A,{SOLUTION}\n"));
        assert!(found.len() == 3 && found[1] == PUZZLE, "{found:?}");
        assert!(found[0].contains("no puzzle") && found[2].contains("no puzzle"), "{found:?}");
    }
    assert!(read(format!("puzzle,solution\n,{SOLUTION}\n")).concat().contains("no puzzle"));
    assert_eq!(read(format!("puzzle\n{PUZZLE}\nTBD\n")).len(), 2);
}

#[test]
fn no_record_vanishes_from_any_kind_of_list() {
    let p = PUZZLE;
    let lists = [
        format!(r#"["", "{p}", null, "{p}"]"#),
        format!(
            r#"[{{"a": {{"b": ""}}}}, {{"a": {{"b": "{p}"}}}}, {{"a": null}}, {{"a": {{"b": "{p}"}}}}]"#
        ),
        format!(r#"{{"a": "{0}", "b": "{p}", "c": "{0}", "d": "{p}"}}"#, &p[1..]),
        format!("| id | puzzle |\n|---|---|\n| 1 | |\n| 2 | {p} |\n| 3 | TBD |\n| 4 | {p} |\n"),
        format!("id,puzzle,note\n1,,\"open\n2,{p},\n3\n4,{p},\n"),
    ];
    for list in lists {
        let is_read: Vec<bool> = read(&list).iter().map(|found| found == p).collect();
        assert_eq!(is_read, [false, true, false, true], "{list}");
    }
}

#[test]
fn a_cut_off_json_line_is_blamed_alone() {
    assert_eq!(read(case("records-cut-line.jsonl"))[1], "2: invalid JSON: it is cut off");
}

#[test]
fn a_stated_solution_is_verified_wherever_it_stands() {
    let changed = |at: usize, value: &str| [&SOLUTION[..at], value, &SOLUTION[at + 1..]].concat();
    let solutions = [
        (SOLUTION.to_owned(), Some(Ok(()))),
        (changed(0, "1"), Some(Err(WrongSolution::Differs { row: 1, column: 1 }))),
        (changed(2, "1"), Some(Err(WrongSolution::Repeats { unit: UnitKind::Row, number: 1 }))),
        (changed(2, "0"), Some(Err(WrongSolution::Blank { row: 1, column: 3 }))),
        (changed(2, ""), Some(Err(WrongSolution::Unreadable))),
        (String::new(), None),
        ("1".to_owned(), None),
    ];
    for (index, (stated, expected)) in solutions.into_iter().enumerate() {
        for p in [PUZZLE.to_owned(), PUZZLE.replace('.', "_")] {
            let forms = [
                format!("id,solution,puzzle\n1,{stated},{p}\n"),
                format!("{{\"puzzle\": \"{p}\", \"solution\": \"{stated}\"}}"),
                format!("{p} {stated}"),
                format!("{p};{stated}"),
                format!("level = {{\n  solution: '{stated}',\n  grid: '{p}'\n}}"),
            ];
            // Without a name, only a full grid is known to be a solution.
            for text in &forms[..if index < 3 { forms.len() } else { 2 }] {
                assert_eq!(seen(text).solutions, [expected], "{text}");
            }
        }
    }
}

#[test]
fn the_clients_json_keeps_its_boxes_symbols_and_pencilmarks() {
    let (cells, lists) = (vec![0; 36], vec![[1, 6]; 36]);
    let json = format!(
        r#"{{"file":"a","line":1,"box":[3,2],"puzzle":{cells:?},"pencilmarks":{lists:?},"symbols":"uvwxyz","fields":{{"grid":"{PUZZLE}"}}}}"#
    );
    let [(_, Ok((grid, notation)))] = &read_with(json, &Options::default())[..] else { panic!() };
    assert_eq!((grid.shape().rows(), grid.candidates()), (3, Some(&[0b100001; 36][..])));
    assert_eq!(notation.symbols, "uvwxyz".parse::<Symbols>().unwrap());
}

#[test]
fn the_signs_in_the_clients_grids_are_no_cells() {
    let drawn = "┌─────┬─────┐\n│ 1*2*│ 3 4 │\n│ 3 4 │ 1!2*│\n├─────┼─────┤\n│ 2 1 │ 4 3 │\n│ 4 3 │ 2 1 │\n└─────┴─────┘\n";
    assert_eq!(
        read(format!("{drawn}{drawn}a.txt:1: multiple: two differ\n")),
        ["1234341221434321"; 2]
    );
}
