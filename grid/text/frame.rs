//! What people put around a grid's cells: titles, labels for the rows and columns, and bars that
//! fix each cell's place.

use super::cut::{Cells, is_bar};
use super::line::{Doubt, Row};
use super::mark::Mark;
use super::{LARGEST_DIGIT, NARROWEST_ROW};

/// Whether `row` is a title beside rows of `width`. A number that is much like them is one of them.
pub fn is_title(row: &Row, width: usize) -> bool {
    match row.doubt {
        Doubt::Title => true,
        Doubt::Label => {
            row.width() != width && !(row.width().abs_diff(width) == 1 && is_like_cells(row))
        }
        _ => false,
    }
}

/// Whether a number that has no grid below it could be the start of a puzzle.
pub fn may_be_cut_off(row: &Row) -> bool {
    row.doubt == Doubt::Label
        && row.width() >= NARROWEST_ROW
        && row.has_dots
        && !is_date(&row.cells.marks)
}

/// Digits with a blank, no repeat and none too large, which are not a date.
fn is_like_cells(row: &Row) -> bool {
    let marks = &row.cells.marks;
    let is_misplaced = |(at, &mark): (usize, &Mark)| matches!(mark, Mark::Number(n @ 1..) if n as usize > marks.len() + 1 || marks[..at].contains(&mark));
    let is_numbering =
        marks.len() < NARROWEST_ROW && marks[0] != Mark::Number(0) && !row.cells.is_separated;
    row.has_dots && !is_numbering && !marks.iter().enumerate().any(is_misplaced) && !is_date(marks)
}

/// Such as `20240312`.
fn is_date(marks: &[Mark]) -> bool {
    use Mark::Number as N;
    matches!(marks, [N(2), N(0), N(0..=3), _, N(0..=1), _, N(0..=3), _])
}

/// Whether `marks` count up from 0, 1 or A.
fn count_up(marks: impl Iterator<Item = Mark> + Clone) -> bool {
    let from = |first: u32| marks.clone().zip(first..).all(|(mark, n)| mark == Mark::Number(n));
    from(0) || from(1) || marks.clone().zip(1..).all(|(mark, n)| mark.letter() == Some(n))
}

/// The rows of one grid without the labels along its top and side, and whether it is sure to have
/// had them. A first row may count up by chance, so something else must set a header apart.
pub fn unlabelled(rows: &[Row]) -> Option<(Vec<Row>, bool)> {
    let top = rows.iter().position(|row| !row.is_rule())?;
    let (header, below) = (&rows[top].cells.marks, &rows[top + 1..]);
    let has_corner = header.first() == Some(&Mark::Blank);
    let labels = &header[usize::from(has_corner)..];
    let is_header = labels.len() >= NARROWEST_ROW && count_up(labels.iter().copied());
    let has_rule = below.first().is_some_and(|row| row.doubt == Doubt::Dashes);
    let body = if is_header { &below[usize::from(has_rule)..] } else { rows };

    let labelled = || body.iter().filter(|row| !row.is_rule());
    let side = labelled().map(|row| row.cells.marks.first().copied().unwrap_or(Mark::Blank));
    // Without a header, numbers down the side could be a grid that has lost its last row.
    if !is_header && side.clone().next()?.letter().is_none() {
        return None;
    }
    let height = labelled().count();
    let has_digits = |row: &Row| row.cells.marks.iter().any(|mark| matches!(mark, Mark::Number(_)));
    let has_side = labelled().all(|row| row.width() == height + 1)
        && count_up(side)
        && labelled().any(has_digits);
    // Rules that come at every row, or at every band of one, set nothing apart.
    let is_ruled =
        has_rule || body.first()?.after_border && !body[1..].iter().all(|row| row.after_border);
    let is_set_apart = is_header
        && !has_corner
        && (is_ruled || labels[0].letter().is_some() && labelled().any(has_digits));
    if !has_side && !is_set_apart {
        return None;
    }
    let mut body = body.to_vec();
    for row in body.iter_mut().filter(|row| has_side && !row.is_rule()) {
        row.cells.marks.remove(0);
        row.cells.empty_ends[1] = row.cells.empty_ends[1].min(row.width());
        row.doubt = Doubt::None;
    }
    Some((body, is_ruled && (!has_rule || height + 2 != labels.len())))
}

/// The rows of a grid whose blanks are spaces, with each value in the cell that it stands over.
pub fn with_space_blanks(rows: &[Row]) -> Option<Vec<Row>> {
    let rows = rows.iter().filter(|row| row.doubt != Doubt::Dashes);
    let first = rows.clone().next()?.drawn.as_deref()?;
    let (size, stacks) = (rows.clone().count(), first.split(is_bar).count());
    let is_short = |row: &Row| row.width() < size || row.cells.marks.contains(&Mark::Blank);
    if stacks == size || !size.is_multiple_of(stacks) || !rows.clone().any(is_short) {
        return None;
    }
    let box_width = size / stacks;
    let bars = |text| str::match_indices(text, is_bar).map(|(at, _)| at).chain([text.len()]);
    let cut = |row| {
        let Row { drawn, .. }: &Row = row;
        let text = drawn.as_deref().filter(|&text| bars(text).eq(bars(first)))?;
        let mut marks = vec![Mark::Blank; size];
        for (span, cells) in text.split(is_bar).zip(marks.chunks_mut(box_width)) {
            let is_one_number =
                |a: &u8, b: &u8| size > LARGEST_DIGIT && a.is_ascii_digit() && b.is_ascii_digit();
            let mut start = 0;
            for word in span.as_bytes().chunk_by(is_one_number) {
                let cell = &mut cells[(2 * start + word.len()) * box_width / (2 * span.len())];
                let word = &span[start..start + word.len()];
                start += word.len();
                if word != " "
                    && std::mem::replace(cell, super::cut::whole_cell(word)?) != Mark::Blank
                {
                    return None;
                }
            }
        }
        let box_width = (stacks > 1).then_some(box_width);
        let cells = Cells { marks, is_separated: true, box_width, empty_ends: [0; 2] };
        Some(Row { cells, doubt: Doubt::None, drawn: None, ..*row })
    };
    rows.map(cut).collect()
}
