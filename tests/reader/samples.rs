//! Files as people save them.

use sudoku_service::grid::text::{self, Options};
use sudoku_service::solver::{self, Verdict};

use crate::puzzles::one_line;
use crate::{PUZZLE, SOLUTION, Trickle, case, read, read_with, rows};

/// `PUZZLE` with `rule` around its bands, `bar` around its stacks and `gap` between its cells.
fn boxed([top, rule, bottom]: [&str; 3], bar: &str, gap: &str) -> String {
    let row = |row: &String| {
        let cells: Vec<String> = row.trim().chars().map(String::from).collect();
        let stacks: Vec<String> = cells.chunks(3).map(|stack| stack.join(gap)).collect();
        let side = if top.is_empty() { "" } else { bar };
        format!("{side}{gap}{}{gap}{side}\n", stacks.join(&format!("{gap}{bar}{gap}")))
    };
    let bands: Vec<String> =
        rows(PUZZLE, "").chunks(3).map(|band| band.iter().map(row).collect()).collect();
    format!("{top}\n{}{bottom}\n", bands.join(&format!("{rule}\n")))
}

fn matrix(cell: impl Fn(char) -> String) -> String {
    let row =
        |row: &String| format!("[{}]", row.trim().chars().map(&cell).collect::<Vec<_>>().join(","));
    format!("[{}]", rows(PUZZLE, "").iter().map(row).collect::<Vec<_>>().join(",\n"))
}

/// The rows of `PUZZLE`, numbered from 1 and rewritten.
fn each_row(gap: &str, rewrite: impl Fn(usize, &str) -> String) -> String {
    (1..).zip(rows(PUZZLE, gap)).map(|(number, row)| rewrite(number, row.trim()) + "\n").collect()
}

/// Each sample, and how many times it holds `PUZZLE`.
fn samples() -> Vec<(String, usize)> {
    let (p, s, zeros, grid) =
        (PUZZLE, SOLUTION, PUZZLE.replace('.', "0"), rows(PUZZLE, "").concat());
    let numbers = matrix(|cell| cell.to_string().replace('.', "0"));
    let sheet = |delimiter| rows(PUZZLE, delimiter).concat().replace('.', "");
    let mut samples = vec![
        (format!("# a comment\n{p}\n\n{zeros} # another\n"), 2),
        (format!("2\n{p}\n{p}\n"), 2),
        (format!("My hardest puzzles\n17 {p}  ED=9.8/1.2/1.2\n00015097c6c3 {zeros}  7.2\n"), 2),
        (format!("quizzes,solutions\n{zeros},{s}\n{zeros},{s}\n"), 2),
        (format!("id;solution;puzzle;rating\n1;\"{s}\";\"{p}\";2,5\n"), 1),
        (format!("{s}\t{p}\n"), 1),
        (
            format!(
                "<?xml version=\"1.0\"?>\n<opensudoku>\n<name>Easy</name>\n<game data=\"{zeros}\" />\n</opensudoku>\n"
            ),
            1,
        ),
        (format!("Grid 01\n{0}Grid 02\n{0}", grid.replace('.', "0")), 2),
        (format!("3 3\n{}", rows(&zeros, " ").concat()), 1),
        (format!("#AAn author\n#DA description\n[Puzzle]\n{grid}"), 1),
        (grid.repeat(3), 3),
        (format!("{grid}\n{grid}=========\n{grid}"), 3),
        (boxed(["", "-----------", ""], "|", ""), 1),
        (boxed(["", "------+-------+------", ""], "|", " "), 1),
        (boxed(["", "", ""], "", " "), 1),
        (boxed(["*-----------*", "|---+---+---|", "*-----------*"], "|", "").repeat(2), 2),
        (
            boxed(
                [
                    ".-------.-------.-------.",
                    ":-------+-------+-------:",
                    "'-------'-------'-------'",
                ],
                "|",
                " ",
            ),
            1,
        ),
        (boxed(["╔═══╦═══╦═══╗", "╠═══╬═══╬═══╣", "╚═══╩═══╩═══╝"], "║", ""), 1),
        (format!("Puzzle,Givens,Difficulty,\n{p},30,Easy,\n"), 1),
        (sheet(","), 1),
        (sheet(";") + ";;;;;;;;\n" + &sheet(";"), 2),
        (sheet("\t"), 1),
        (numbers.clone(), 1),
        (matrix(|cell| format!("\"{cell}\"")), 1),
        (matrix(|cell| cell.to_string().replace('.', "null")), 1),
        (format!("[{numbers}, {numbers}]"), 2),
        (
            format!(
                "{{\"name\": \"One\", \"size\": 9, \"board\": {numbers}, \"solution\": \"{s}\"}}"
            ),
            1,
        ),
        (format!("{{\"puzzle\": \"{p}\"}}\n{{\"puzzle\": \"{p}\"}}\n"), 2),
        (
            format!("9x9\n{grid}\n2.\n{grid}\n--- 3 ---\n{grid}\n[4]\n{grid}\n...\n\n12/03/2024\n"),
            4,
        ),
        (each_row("", |_, row| format!("> {row}")), 1),
        (each_row(" ", |n, row| format!("Row {n}: {row}")), 1),
        (format!("[code]{}[/code]", grid.trim()), 1),
        (format!("board = {numbers}"), 1),
        (numbers.replace(",\n", "\n").replace(',', " "), 1),
        (matrix(|cell| cell.to_string().replace('.', "None")), 1),
        ("  1 2 3 4 5 6 7 8 9\n".to_owned() + &each_row(" ", |n, row| format!("{n} {row}")), 1),
        (
            "|A|B|C|D|E|F|G|H|I|\n|-|-|-|-|-|-|-|-|-|\n".replace('-', ":-:")
                + &each_row("|", |_, row| format!("|{row}|")),
            1,
        ),
        (
            ",,,,,,,,,\n".to_owned()
                + &each_row(",", |_, row| format!(",{}", row.replace('.', ""))),
            1,
        ),
        (
            ",0,1,2,3,4,5,6,7,8\n".to_owned()
                + &each_row(",", |n, row| {
                    format!("{},{}", n - 1, row.replace('.', "").replace('5', "5.0"))
                }),
            1,
        ),
        (format!("A = [{}];", rows(&zeros, " ").join("; ").replace('\n', "")), 1),
        (format!("A = [{}];", rows(&zeros, " ").concat().replace('\n', "; ...\n")), 1),
        (
            format!("int[][] board = new int[][] {};", numbers.replace('[', "{").replace(']', "}")),
            1,
        ),
        (format!("array({}, dtype=int8)", numbers.replace(',', ", ")), 1),
        (format!("grid = [{}]", each_row("", |_, row| format!("'{}',", row.replace('.', " ")))), 1),
        (format!("[\n{}]", each_row(", ", |_, row| format!("[{}],", row.replace('.', "0")))), 1),
        (
            format!(
                "[{}]",
                each_row("", |_, row| format!("\"{row}\",")).trim_end_matches([',', '\n'])
            ),
            1,
        ),
        (
            "   0  1  2  3  4  5  6  7  8\n".to_owned()
                + &each_row(" ", |n, row| {
                    format!("{} {}", n - 1, row.replace('.', "NaN").replace('5', "5.0"))
                }),
            1,
        ),
        (format!("Try **{p}** or `{p}`.\nhttps://example.org/?{zeros}&level=2\n"), 3),
        (format!("```json\n// Two\n[{{\"grid\": \"{p}\"}},\n{{\"grid\": \"{p}\"}},]\n```\n"), 2),
        (format!("{{\"easy\": [\"{p}\"], \"hard\": {{\"a\": \"{p}\", \"b\": {numbers}}}}}"), 3),
        (
            format!(
                "sep=;\nMy book;;\n\nid;Rätsel;Lösung\n1;{p};{s}\n;;\n# aside\n2;{p};{s}\n;;\n"
            ),
            2,
        ),
        (format!("id,puzzle,note\n1,\"{}\",\n2,{p},\"two\nlines\"\n", grid.trim()), 2),
        (format!("puzzle,id\n{},1\n", p.replace('.', " ")), 1),
        (
            rows(&zeros, "")
                .concat()
                .chars()
                .map(|c| {
                    if c == '\n' { "\n".to_owned() } else { format!("{c}.000000000000000000e+00 ") }
                })
                .collect(),
            1,
        ),
        (format!("{p},{p}\n{p},{p}\n"), 4),
        (sheet(",") + ",,,,,,,,\n,,,,,,,,\n", 1),
        (sheet(",").replace('\n', ",\n"), 1),
    ];
    for titles in [
        ["1", "2"],
        ["Exported on 2015-07-22", "Puzzle 2"],
        ["20240312", "20240313"],
        ["12.03.2024", "3/13/24"],
        ["0001", "104729"],
    ] {
        for (grid, gap) in
            [(&grid, ""), (&grid.replace('.', "0"), ""), (&rows(&zeros, " ").concat(), "\n")]
        {
            samples.push((titles.map(|title| format!("{title}\n{gap}{grid}{gap}")).concat(), 2));
        }
    }
    for blank in ["-", "_", "*", "+", "0", "X", "x", "?", "·", "–"] {
        samples.extend([(p.replace('.', blank), 1), (grid.replace('.', blank), 1)]);
    }
    samples.extend(["00", "-1"].map(|blank| (rows(PUZZLE, " ").concat().replace('.', blank), 1)));
    samples
}

#[test]
fn every_layout_reads_the_same_however_it_was_saved() {
    for (text, count) in samples() {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        let saved: [Vec<u8>; 8] = [
            text.clone().into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "  \n").into(),
            text.trim_end_matches('\n').into(),
            format!("\u{feff}{text}").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for (way, bytes) in saved.iter().enumerate() {
            assert_eq!(read(bytes), vec![PUZZLE; count], "saved in way {way}:\n{text}");
        }
        let mut slowly = Vec::new();
        text::read(Trickle(&saved[1]), &Options::default(), &mut slowly).unwrap();
        assert_eq!(slowly, read_with(&text, &Options::default()), "{text}");
    }
}

#[test]
fn every_case_gets_its_expected_answers() {
    let expected = String::from_utf8(case("expected.tsv")).unwrap();
    let rows: Vec<_> = expected.lines().skip(1).map(|row| row.split_once('\t').unwrap()).collect();
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        let file = rows[0].0;
        if file.ends_with(".xlsx") && !cfg!(feature = "workbook") {
            continue;
        }
        let answer = |(_, entry): crate::Entry| {
            let Ok((grid, notation)) = entry else { return "invalid\t-".to_owned() };
            let answers = solver::solve(&grid);
            let shown = |cells| notation.symbols.rows(grid.shape().size(), cells).replace('\n', "");
            match answers.verdicts[0] {
                Verdict::Unique => format!("unique\t{}", shown(&answers.solutions)),
                Verdict::NoSolution => "none\t-".to_owned(),
                other => format!("{other:?} for {}", one_line(grid.cells())),
            }
        };
        let found: Vec<_> =
            read_with(case(file), &Options::default()).into_iter().map(answer).collect();
        assert_eq!(found, rows.iter().map(|row| row.1).collect::<Vec<_>>(), "{file}");
    }
}

#[test]
fn the_examples_in_the_docs_all_read() {
    let blocks = include_str!("../../docs/formats.md").split("```text\n").skip(1);
    let examples: Vec<&str> = blocks.map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() > 5);
    for example in examples {
        assert!(
            read_with(example, &Options::default()).iter().all(|(_, entry)| entry.is_ok()),
            "{example}"
        );
    }
}

#[test]
fn the_option_wins_over_borders_and_borders_over_the_default() {
    let plain = "12....\n".to_owned() + &"......\n".repeat(5);
    let drawn =
        "12|..|..\n".to_owned() + &"..|..|..\n".repeat(2) + "--+--+--\n" + &"..|..|..\n".repeat(3);
    for (text, option, boxes, is_assumed) in
        [(&plain, "", "2x3", true), (&drawn, "", "3x2", false), (&drawn, "1x6", "1x6", false)]
    {
        let options = Options { shape: option.parse().ok(), symbols: None };
        let (_, notation) = read_with(text, &options).remove(0).1.unwrap();
        assert_eq!((&*notation.shape.to_string(), notation.shape_assumed), (boxes, is_assumed));
    }
}

#[test]
fn a_row_of_dashes_is_empty_unless_it_must_be_a_border() {
    assert_eq!(read("12--\n----\n--21\n----\n"), ["12........21...."]);
    assert_eq!(read("1234\n----\n--21\n-1--\n"), ["1234......21.1.."]);
    assert_eq!(read("12--\n3---\n----\n--21\n---3\n"), ["12..3.....21...3"]);
}

#[test]
fn above_9x9_zero_is_a_value_only_beside_another_blank_and_without_the_top_symbol() {
    let start = |cells: &str, blank: &str| {
        read(cells.to_owned() + &blank.repeat(256 - cells.len())).remove(0)
    };
    assert!(start("03F", ".").starts_with("14G."));
    assert!(start("1F", ".").starts_with("1F."));
    assert!(start("1F", "0").starts_with("1F."));
    assert!(start("03G", ".").starts_with(".3G."));
    assert!(start("003F", ".").contains("--symbols 0123456789ABCDEF"));
    assert!(read("0123456789ABCDEF".repeat(16))[0].contains("--symbols"));
    let full = crate::puzzles::full_grid("4x4".parse().unwrap(), &mut fastrand::Rng::with_seed(1));
    let from_zero: String = full.cells().iter().map(|value| format!("{:X}", value - 1)).collect();
    assert_eq!(read(from_zero), [one_line(full.cells())]);
}

#[test]
fn a_blank_that_touches_a_number_is_a_cell() {
    let text =
        " 1  .10  .  .  .  .  .  .  .\n".to_owned() + &" .  .  .  .  .  .  .  .  .  .\n".repeat(9);
    assert!(read(text)[0].starts_with("1.A......."));
}
