//! The commonest line by far, read without cutting it up: 81 digits and dots, perhaps after a
//! short id, and before a solution or a short remark. Every other line takes the general path.

const CELLS: usize = 81;
/// Text of this length cannot hold a second puzzle.
const SHORT: usize = 40;

pub fn read(line: &[u8]) -> Option<[u8; CELLS]> {
    let cells = at_start(line).or_else(|| {
        let id = line.iter().take(SHORT).take_while(|byte| byte.is_ascii_alphanumeric()).count();
        at_start(after_separator(&line[id..])?)
    })?;
    // A full grid among other fields may be the solution of a damaged puzzle.
    (line.len() == CELLS || cells.contains(&0)).then_some(cells)
}

fn at_start(text: &[u8]) -> Option<[u8; CELLS]> {
    let (field, rest) = unquoted(text).split_first_chunk::<CELLS>()?;
    let rest = unquoted(rest);
    let mut cells = [0; CELLS];
    let mut highest = 0;
    for (cell, &byte) in cells.iter_mut().zip(field) {
        *cell = if byte == b'.' { 0 } else { byte.wrapping_sub(b'0') };
        highest = highest.max(*cell);
    }
    (highest <= 9 && (rest.is_empty() || is_aside(after_separator(rest)?))).then_some(cells)
}

fn unquoted(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\"").unwrap_or(text)
}

fn after_separator(text: &[u8]) -> Option<&[u8]> {
    text.split_first().filter(|(first, _)| b" \t,;".contains(first)).map(|(_, rest)| rest)
}

fn is_aside(text: &[u8]) -> bool {
    let is_full = |field: &[u8]| field.iter().fold(0, |high, b| b.wrapping_sub(b'1').max(high)) < 9;
    match unquoted(text).split_at_checked(CELLS) {
        Some((solution, rest)) if is_full(solution) => {
            let rest = unquoted(rest);
            rest.is_empty() || rest.len() <= SHORT && after_separator(rest).is_some()
        }
        _ => text.len() <= SHORT || text.starts_with(b"#"),
    }
}
