//! Cutting a JSON file into values, so that each is answered as it arrives and damage stays in one.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::decode::{Found, Output};
use super::input::{Halt, Input};
use super::json_records::{List, Node, Object};
use super::{Fault, JSON_SIZE_LIMIT, LINE_LIMIT, NARROWEST_ROW, plain};

/// How far to look for the start of the JSON.
const LONGEST_OPENING: usize = 4096;
/// A value up to this long is parsed again after each read. A longer one waits until it has doubled.
const SHORT_VALUE: usize = 64 << 10;
/// Where a list's records are taken to start, until one has been read.
const USUAL_INDENT: usize = 4;

/// Reads the whole input if it is JSON. Otherwise it reads nothing, and says so.
pub fn read(input: &mut Input, out: &mut Output) -> Result<bool, Halt> {
    let start = loop {
        match opening(input.window()) {
            Some(None) => return Ok(false),
            Some(Some(start)) => break start,
            None if input.window().len() < LONGEST_OPENING && input.extend(out)? => {}
            None => return Ok(false),
        }
    };
    // Lists in Python, numpy and C look like JSON until they fail to parse.
    let is_list = input.window()[start] == b'[';
    if is_list && !opens_records(input, start, out)? && parse(input, start, out)?.is_err() {
        return Ok(false);
    }

    let (mut list, mut is_in_list) = (List::default(), false);
    let mut last = Start { column: if is_list { USUAL_INDENT } else { 0 }, opener: b'{' };
    // Where the last syntax error was found. A cut-off value takes in those after it until then.
    let mut error_offset = 0;
    while let Some(column) = skip_filler(input, out)? {
        let (first, line) = (input.window()[0], input.line);
        let plain_length = plain::json_list(input.window()).map(|list| list.length);
        let is_bracket = plain_length.is_none() && if is_in_list { b']' } else { b'[' } == first;
        if is_bracket && (is_in_list || opens_records(input, 0, out)?) {
            is_in_list = !is_in_list;
            input.consume(1);
            continue;
        }
        let like = Start {
            column: if first == last.opener { column } else { column.max(last.column) },
            ..last
        };
        let end = (input.offset() < error_offset).then(|| like.find(input.window())).flatten();
        let depth = 1 + usize::from(is_in_list);
        // An object that is whole in the window, as nearly all are, is parsed only once.
        if first == b'{'
            && end.is_none()
            && let Some((object, text)) = whole_object(input.window())
        {
            list.read(Node { line, text, depth }, Some(object), out);
            last = Start { column, opener: first };
            input.consume(text.len());
            continue;
        }
        let parsed = match (plain_length, end) {
            (Some(length), _) => Ok(length),
            (_, Some(end)) => length_of_value(&input.window()[..end]),
            _ => parse(input, 0, out)?,
        };
        let error = match parsed {
            Ok(length) => {
                let text = str::from_utf8(&input.window()[..length]).unwrap_or_default();
                list.read(Node { line, text, depth }, None, out);
                if b"{[\"".contains(&first) {
                    last = Start { column, opener: first };
                }
                input.consume(length);
                continue;
            }
            Err(error) => error,
        };
        // serde puts an error at a line break in column 0 of the next line.
        let lines_down = error.line().saturating_sub(1 + usize::from(error.column() == 0));
        let lines = input.window().split_inclusive(|&byte| byte == b'\n').take(lines_down + 1);
        let (reach, last_length) =
            lines.fold((0, 0), |(sum, _), line| (sum + line.len(), line.trim_ascii_end().len()));
        error_offset = error_offset.max(input.offset() + reach as u64);
        let has_more = like.skip_to_next(input, out)?;
        let at = Some(line + lines_down as u64).filter(|&at| !has_more || at <= input.line);
        let message = error.to_string();
        let is_cut = at.is_none()
            || error.is_eof()
            || !(1..last_length).contains(&error.column()) && message.starts_with("control");
        let cause = if is_cut {
            "it is cut off"
        } else {
            message.split(" at line ").next().unwrap_or_default()
        };
        out.found(Found::fault(at.unwrap_or(line), Fault::Json(cause.to_owned())), None);
        is_in_list &= has_more;
    }
    match is_in_list {
        true => Err(Halt::Refused(Fault::Json("the list is cut off".to_owned()))),
        false => Ok(true),
    }
}

/// The length of the spaces, commas, comments and code fences at the start of `text`, and whether
/// something else is known to follow.
fn filler(text: &[u8]) -> (usize, bool) {
    let mut at = 0;
    loop {
        at += match &text[at..] {
            [] => return (at, false),
            [b' ' | b'\t' | b'\r' | b'\n' | b',' | b';', ..] => 1,
            rest @ [b'#' | b'/' | b'`', ..] => match memchr::memchr2(b'\n', b'\r', rest) {
                Some(_) if rest.starts_with(b"`") && !rest.starts_with(b"```") => {
                    return (at, true);
                }
                Some(end) => end,
                None => return (at, false),
            },
            _ => return (at, true),
        };
    }
}

/// Where the JSON starts, if this is JSON; or `None` if it is too soon to say.
fn opening(text: &[u8]) -> Option<Option<usize>> {
    let (start, true) = filler(text) else { return None };
    let text = &text[start..];
    let first_line = memchr::memchr2(b'\n', b'\r', text).map(|end| text.split_at(end));
    let inside = text[1..].trim_ascii_start();
    let after_string = || inside.get(memchr::memchr(b'"', &inside[1..])? + 2);
    let is_json = match (text[0], inside.first()) {
        (b'{' | b'[', None) => return None,
        (b'{', Some(b'}')) | (b'[', Some(b'{' | b'[')) => true,
        // Not an array of rows in C, nor a single row of cells.
        (b'{', Some(b'"')) => !b",}".contains(after_string()?) || is_jsonl(first_line?),
        (b'[', _) if matches!(text[1], b'\r' | b'\n') => true,
        (b'[', _) => {
            let mut items = inside.split(|&byte| byte == b']').next()?.split(|&byte| byte == b'"');
            items.next();
            items.step_by(2).any(|string| string.len() >= NARROWEST_ROW)
                || first_line.map(|_| false)?
        }
        _ => is_jsonl(first_line?),
    };
    Some(is_json.then_some(start))
}

/// Whether a first line is a damaged record, with another below it.
fn is_jsonl((line, rest): (&[u8], &[u8])) -> bool {
    line.trim_ascii_end().ends_with(b"}")
        && line.contains(&b':')
        && rest.trim_ascii_start().starts_with(b"{\"")
}

/// Whether the bracket at `start` opens a list of records, which need not be held whole.
fn opens_records(input: &mut Input, start: usize, out: &mut Output) -> Result<bool, Halt> {
    let rest = |input: &Input| input.window()[start + 1..].trim_ascii_start().len();
    while rest(input) == 0 && input.window().len() < SHORT_VALUE && input.extend(out)? {}
    let first = input.window().len() - rest(input);
    if input.window().get(first) == Some(&b'{') {
        return Ok(true);
    }
    let Ok(length) = parse(input, first, out)? else { return Ok(false) };
    let text = str::from_utf8(&input.window()[first..][..length]).unwrap_or_default();
    Ok(Node { line: 0, text, depth: 0 }.is_more_than_a_row(out.options))
}

/// Reads until the window holds the value at `start`, and gives its length.
fn parse(
    input: &mut Input,
    start: usize,
    out: &mut Output,
) -> Result<serde_json::Result<usize>, Halt> {
    loop {
        let length = input.window().len();
        let parsed = length_of_value(&input.window()[start..]);
        let is_unfinished = parsed.as_ref().is_err_and(serde_json::Error::is_eof);
        let size = if is_unfinished { length } else { *parsed.as_ref().unwrap_or(&0) };
        if size as u64 > JSON_SIZE_LIMIT {
            return Err(Halt::Refused(Fault::LargeJson));
        }
        if !is_unfinished || !input.extend(out)? {
            return Ok(parsed);
        }
        let wanted = (2 * length).min(JSON_SIZE_LIMIT as usize + 1);
        while length > SHORT_VALUE && input.window().len() < wanted && input.extend(out)? {}
    }
}

fn length_of_value(text: &[u8]) -> serde_json::Result<usize> {
    let mut parser = serde_json::Deserializer::from_slice(text);
    let length = <&RawValue>::deserialize(&mut parser)?.get().len();
    if runs_on(text, length) {
        parser.end()?;
    }
    Ok(length)
}

fn whole_object(text: &[u8]) -> Option<(Object<'_>, &str)> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter();
    let object = values.next()?.ok()?;
    let length = Some(values.byte_offset()).filter(|&length| !runs_on(text, length))?;
    Some((object, str::from_utf8(&text[..length]).ok()?))
}

/// What runs on is no value: the key of an object that has lost its bracket, say.
fn runs_on(text: &[u8], length: usize) -> bool {
    text.get(length).is_some_and(|next| !b" \t\r\n,;]{[".contains(next))
}

/// Goes to the next value, and gives its column.
fn skip_filler(input: &mut Input, out: &mut Output) -> Result<Option<usize>, Halt> {
    loop {
        let (length, has_value) = filler(input.window());
        if has_value {
            let line_start = memchr::memrchr2(b'\n', b'\r', &input.window()[..length]);
            input.consume(length);
            // A record that follows `[` on its line stands one column in.
            return Ok(Some(line_start.map_or(length + 1, |at| length - at - 1)));
        }
        if input.window().len() > LINE_LIMIT {
            input.consume(input.window().len());
        }
        if !input.extend(out)? {
            return Ok(None);
        }
    }
}

/// How a record starts, which shows where to go on after a syntax error.
#[derive(Clone, Copy)]
struct Start {
    column: usize,
    opener: u8,
}

impl Start {
    /// The break before the next line that starts like this, and no further in.
    fn find(self, text: &[u8]) -> Option<usize> {
        memchr::memchr2_iter(b'\n', b'\r', text).find_map(|at| {
            let line = &text[at + 1 + usize::from(text[at..].starts_with(b"\r\n"))..];
            let indent = line.iter().take_while(|byte| b" \t".contains(byte)).count();
            let lead = line.iter().take_while(|byte| b" \t},".contains(byte)).count();
            let is_start = indent <= self.column && [self.opener, b'{'].contains(line.get(lead)?);
            is_start.then_some(if lead > indent { text.len() - line.len() + lead } else { at })
        })
    }

    /// Says whether there is one.
    fn skip_to_next(self, input: &mut Input, out: &mut Output) -> Result<bool, Halt> {
        input.consume(1);
        loop {
            let window = input.window();
            if let Some(at) = self.find(window) {
                input.consume(at);
                return Ok(true);
            }
            // The last line may yet turn out to be the one.
            let last =
                memchr::memrchr2(b'\n', b'\r', window).filter(|at| window.len() - at < SHORT_VALUE);
            let last = last.map(|at| at - usize::from(window[..=at].ends_with(b"\r\n")));
            input.consume(last.unwrap_or(window.len()));
            if !input.extend(out)? {
                input.consume(input.window().len());
                return Ok(false);
            }
        }
    }
}
