//! Each sheet of an xlsx workbook is read as its export to CSV would be.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::container::Lines;
use super::decode::Output;
use super::input::Halt;
use super::{Fault, LINE_LIMIT, USUAL_SIZES, WIDEST_ROW, WORKBOOK_LIMIT};

/// A cell's number keeps fifteen digits, so one this large has been rounded.
const ROUNDED: f64 = 1e15;

/// The row, the column and the text of each cell that has any, in the order of reading.
type Sheet = Vec<(u32, u32, Box<str>)>;

pub fn read(file: &mut dyn Read, out: &mut Output) -> Result<(), Halt> {
    let mut bytes = Vec::new();
    out.caught_up()?;
    file.take(WORKBOOK_LIMIT + 1).read_to_end(&mut bytes)?;
    check_size(&bytes).map_err(Halt::Refused)?;
    let mut book = Xlsx::new(Cursor::new(&bytes[..])).map_err(damaged).map_err(Halt::Refused)?;
    // Empty cells and shared strings take no room in the file, but do once they are written out.
    let mut room = WORKBOOK_LIMIT;
    for name in book.sheet_names() {
        let sheet = cells(&mut book, &name, &mut room).map_err(Halt::Refused)?;
        export(&sheet, &mut room, out)?;
    }
    Ok(())
}

fn damaged(error: impl ToString) -> Fault {
    Fault::Archive(error.to_string().escape_debug().to_string())
}

fn spend(room: &mut u64, bytes: u64) -> Result<(), Fault> {
    room.checked_sub(bytes).map(|left| *room = left).ok_or(Fault::LargeWorkbook)
}

/// Unpacks every part, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> Result<(), Fault> {
    spend(&mut { WORKBOOK_LIMIT }, bytes.len() as u64)?;
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    archive.index_for_name("xl/workbook.xml").ok_or(Fault::Binary)?;
    let mut room = WORKBOOK_LIMIT;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(room + 1);
        spend(&mut room, io::copy(&mut part, &mut io::sink()).map_err(damaged)?)?;
    }
    Ok(())
}

fn cells(book: &mut Xlsx<Cursor<&[u8]>>, name: &str, room: &mut u64) -> Result<Sheet, Fault> {
    let mut sheet = Sheet::new();
    let mut reader = match book.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(sheet),
        reader => reader.map_err(damaged)?,
    };
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        spend(room, text.len() as u64)?;
        sheet.extend((!text.is_empty()).then(|| (row, column, text.into())));
    }
    sheet.sort_by_key(|&(row, column, _)| (row, column));
    Ok(sheet)
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Float(number) if number.abs() >= ROUNDED => {
            format!("{number:E}").replace('E', "E+")
        }
        DataRef::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        _ => calamine::Data::from(value.clone()).to_string(),
    }
}

fn export(sheet: &Sheet, room: &mut u64, out: &mut Output) -> Result<(), Halt> {
    let mut height = sheet.last().map_or(0, |cell| cell.0 as usize + 1);
    let mut width = sheet.iter().map(|cell| cell.1 as usize + 1).max().unwrap_or(0);
    // A sheet does not record a grid's last row or column if it is empty.
    let side = height.max(width);
    if height.abs_diff(width) == 1 && side <= WIDEST_ROW && USUAL_SIZES.contains(&side) {
        let is_grid = sheet.iter().all(|(.., text)| super::cut::whole_cell(text).is_some());
        (height, width) = if is_grid { (side, side) } else { (height, width) };
    }
    spend(room, height as u64 * width as u64).map_err(Halt::Refused)?;

    let (mut lines, mut line) = (Lines::new(true), String::new());
    let mut cells = sheet.iter().peekable();
    for row in 0..height as u32 {
        line.clear();
        let mut commas = 0;
        while let Some((_, column, text)) = cells.next_if(|cell| cell.0 == row) {
            line.extend((commas..*column).map(|_| ','));
            commas = *column;
            match text.contains([',', '"', '\n', '\r']) {
                true => line += &format!("\"{}\"", text.replace('"', "\"\"")),
                false => line += text,
            }
        }
        line.extend((commas as usize + 1..width).map(|_| ','));
        let line = Some(line.as_bytes()).filter(|line| line.len() <= LINE_LIMIT);
        lines.push(u64::from(row) + 1, line, out);
    }
    lines.finish(out);
    out.caught_up()
}
