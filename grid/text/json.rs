//! Finding rows and puzzles in JSON. What they mean is decided as for any other text.

use std::io::{self, BufRead, BufReader, Read};

use indexmap::IndexMap;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::assemble::Assembler;
use super::cut::{Cells, table_cell, whole_cell};
use super::line::{self, Doubt, Line, Row};
use super::mark::Mark;
use super::{Fault, JSON_DEPTH_LIMIT, JSON_SIZE_LIMIT};

/// Values under keys with these words are not puzzles, unless nothing else is there.
const ANSWER_WORDS: [&str; 4] = ["solution", "solved", "answer", "conflicts"];
const LONGEST_OPENING: usize = 4096;

/// Reads up to the first byte that is neither a space nor an opening bracket, and in a matrix
/// to the end of the first row.
pub fn read_opening(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut opening = Vec::new();
    for byte in input.bytes().take(LONGEST_OPENING) {
        opening.push(byte?);
        if !b"[ \t\r\n".contains(&opening[opening.len() - 1]) {
            break;
        }
    }
    if let [b'[', .., b'[', _] = opening.trim_ascii_start() {
        input.take(LONGEST_OPENING as u64).read_until(b']', &mut opening)?;
    }
    Ok(opening)
}

/// `[Puzzle]` is a title. `[5,3,0]`, `[[5 3 0]` and `[['5']` start rows for the line reader.
pub fn opens_json(opening: &[u8]) -> bool {
    let is_json_so_far =
        serde_json::from_slice::<IgnoredAny>(opening).map_or_else(|error| error.is_eof(), |_| true);
    match opening.trim_ascii_start() {
        [b'{'] | [b'[', .., b'{' | b'"'] | [b'[', b'\r' | b'\n', ..] => is_json_so_far,
        [b'[', rest @ ..] => is_json_so_far && rest.contains(&b'['),
        _ => false,
    }
}

/// Reads one value after another, so JSON lines are answered as they arrive.
pub fn read(input: BufReader<impl Read>, assembler: &mut Assembler) -> io::Result<()> {
    let mut input = CountedLines { input, line: 1 };
    while input.skip_spaces()? {
        let line = input.line;
        let mut limited = input.by_ref().take(JSON_SIZE_LIMIT);
        match Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut limited))
        {
            Ok(value) => Walk { assembler, line, counted: value.get() }.value(&value, 1),
            Err(error) if error.is_io() => return Err(error.into()),
            Err(_) if limited.limit() == 0 => {
                assembler.refuse(line, Fault::LargeJson);
                break;
            }
            Err(error) => {
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                assembler.refuse(input.line, Fault::Json(cause.to_owned()));
                if !input.skip_to_next_value()? {
                    break;
                }
            }
        }
        assembler.end_grids();
        if input.input.buffer().trim_ascii().is_empty() && assembler.caught_up().is_break() {
            break;
        }
    }
    Ok(())
}

struct CountedLines<R> {
    input: BufReader<R>,
    line: u64,
}

impl<R: Read> Read for CountedLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.line += buffer[..length].iter().filter(|&&byte| byte == b'\n').count() as u64;
        Ok(length)
    }
}

impl<R: Read> CountedLines<R> {
    /// Says whether anything follows.
    fn skip_spaces(&mut self) -> io::Result<bool> {
        while self.input.fill_buf()?.first().is_some_and(u8::is_ascii_whitespace) {
            self.read_exact(&mut [0])?;
        }
        Ok(!self.input.buffer().is_empty())
    }

    /// After a syntax error, goes on to the next line that starts an object.
    fn skip_to_next_value(&mut self) -> io::Result<bool> {
        loop {
            self.input.skip_until(b'\n')?;
            self.line += 1;
            match self.input.fill_buf()?.first() {
                Some(b'{') => return Ok(true),
                Some(_) => {}
                None => return Ok(false),
            }
        }
    }
}

struct Walk<'a, 'b, 'c> {
    assembler: &'a mut Assembler<'b>,
    /// The line on which `counted`, the rest of the document, starts.
    line: u64,
    counted: &'c str,
}

impl Walk<'_, '_, '_> {
    /// `value` must be a part of the document, and not before the last one asked about.
    fn line_of(&mut self, value: &RawValue) -> u64 {
        let offset = value.get().as_ptr().addr().saturating_sub(self.counted.as_ptr().addr());
        let (passed, rest) = self.counted.split_at(offset);
        self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count() as u64;
        self.counted = rest;
        self.line
    }

    fn value(&mut self, value: &RawValue, depth: usize) {
        let (line, text) = (self.line_of(value), value.get());
        if depth > JSON_DEPTH_LIMIT && text.starts_with(['[', '{']) {
            return self.assembler.refuse(line, Fault::DeepJson);
        }
        let walked = match text.as_bytes()[0] {
            b'[' => serde_json::from_str(text).map(|items| self.array(line, items, depth)),
            b'{' => serde_json::from_str(text).map(|fields| self.object(fields, depth)),
            b'"' => serde_json::from_str(text).map(|text: String| self.string(line, &text)),
            _ => Ok(()),
        };
        if let Err(error) = walked {
            self.assembler.refuse(line, Fault::Json(error.to_string()));
        }
    }

    fn array(&mut self, line: u64, items: Vec<&RawValue>, depth: usize) {
        if let Some(marks) = items.iter().map(|item| cell(item.get())).collect() {
            let cells = Cells { marks, is_separated: true, ..Cells::default() };
            return self.assembler.classified(line, Line::Row(Row { cells, doubt: Doubt::None }));
        }
        self.assembler.end_grids();
        items.into_iter().for_each(|item| self.value(item, depth + 1));
        self.assembler.end_grids();
    }

    fn object(&mut self, fields: IndexMap<String, &RawValue>, depth: usize) {
        let is_answer = |key: &str| {
            let key = key.to_lowercase();
            !key.contains("unsolved") && ANSWER_WORDS.iter().any(|word| key.contains(word))
        };
        for (key, value) in &fields {
            if (fields.len() == 1 || !is_answer(key)) && self.may_hold_puzzle(key, value.get()) {
                self.assembler.end_grids();
                self.value(value, depth + 1);
                self.assembler.end_grids();
            }
        }
    }

    /// Short lists and strings beside a puzzle are its sizes, names and dates.
    fn may_hold_puzzle(&self, key: &str, value: &str) -> bool {
        match value.as_bytes()[0] {
            b'"' if value.contains("\\n") => true,
            b'"' => match line::classify(value, self.assembler.options()) {
                Line::Puzzles(_) | Line::Damaged(_) => true,
                Line::Row(row) => {
                    row.cells.marks.len() > 25
                        || key.eq_ignore_ascii_case("puzzle") && row.doubt == Doubt::None
                }
                _ => false,
            },
            b'[' => value[1..].contains(['[', '{', '"']) || value.matches(',').nth(14).is_some(),
            _ => true,
        }
    }

    fn string(&mut self, line: u64, text: &str) {
        text.lines().for_each(|text| self.assembler.line(line, text.as_bytes()));
    }
}

/// The cell that a number, a null or a short string stands for.
fn cell(json: &str) -> Option<Mark> {
    match json.as_bytes()[0] {
        b'[' | b'{' => None,
        b'"' => {
            let text: String = serde_json::from_str(json).ok()?;
            whole_cell(text.trim()).filter(|_| text.chars().count() <= 2)
        }
        _ => {
            let last = json.chars().rfind(|symbol| !symbol.is_ascii_digit()).unwrap_or('?');
            let stray = Mark::Other(if last.is_alphabetic() { '?' } else { last });
            Some(table_cell(json).unwrap_or(stray))
        }
    }
}
