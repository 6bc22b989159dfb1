//! Workbooks and gzip files.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::{PUZZLE, read};

#[test]
fn joined_gzip_files_are_read_as_one_text() {
    let packed = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    assert_eq!(read([packed(&PUZZLE[..40]), packed(&PUZZLE[40..])].concat()), [PUZZLE]);
}

/// The sample workbook, with a sheet of these cells.
#[cfg(feature = "workbook")]
fn workbook(cells: &[(&str, u32, &str)]) -> Vec<u8> {
    const SHEET: &str = "xl/worksheets/sheet1.xml";
    let mut sample = zip::ZipArchive::new(std::io::Cursor::new(crate::case("sheet.xlsx"))).unwrap();
    let mut book = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let replaced = sample.index_for_name(SHEET);
    for index in (0..sample.len()).filter(|&index| Some(index) != replaced) {
        book.raw_copy_file(sample.by_index(index).unwrap()).unwrap();
    }
    book.start_file(SHEET, zip::write::SimpleFileOptions::default()).unwrap();
    write!(book, "<worksheet><sheetData>").unwrap();
    for (column, row, text) in cells {
        let kind = if text.parse::<f64>().is_ok() { "n" } else { "str" };
        write!(book, r#"<row r="{row}"><c r="{column}{row}" t="{kind}"><v>{text}</v></c></row>"#)
            .unwrap();
    }
    write!(book, "</sheetData></worksheet>").unwrap();
    book.finish().unwrap().into_inner()
}

#[test]
#[cfg(feature = "workbook")]
fn a_sheet_is_a_table_or_a_grid_wherever_it_stands() {
    let found = read(workbook(&[
        ("B", 2, "note"),
        ("C", 2, "puzzle"),
        ("B", 3, "a, \"b\""),
        ("C", 3, PUZZLE),
        ("B", 4, "c"),
        ("C", 5, "5.3E80"),
    ]));
    assert_eq!(found[..2], [PUZZLE, "4: this record has no puzzle"]);
    assert!(found[2].starts_with("5: a spreadsheet has rounded"), "{found:?}");
    assert_eq!(read(workbook(&[("A", 1, "1"), ("D", 3, "2")])), ["1..........2...."]);
}

#[test]
#[cfg(feature = "workbook")]
fn a_far_cell_counts_against_the_limit() {
    assert!(read(workbook(&[("XFD", 1_000_000, "1")])).concat().contains("more than 256 MiB"));
}
