//! Taking a line out of what word processors, forums and programs put around it.

use std::borrow::Cow;

use super::cut::is_punctuation;
use super::{Options, Symbols, USUAL_SIZES};

/// Full-width forms stand this far above their ASCII twins.
const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;

/// The line with ASCII for typographic signs, and dots for spaces that are blanks.
pub fn respelled<'a>(text: &'a str, options: &Options) -> Cow<'a, str> {
    let text = if text.is_ascii() { text.into() } else { Cow::Owned(in_ascii(text, options)) };
    let has_spaced_cells = |quote| text.split(quote).skip(1).step_by(2).any(has_space_blanks);
    let Some(quote) = ["\"", "'"].into_iter().find(|&quote| has_spaced_cells(quote)) else {
        return text;
    };
    let part = |(at, part): (usize, &str)| match at % 2 == 1 && has_space_blanks(part) {
        true => part.replace(' ', "."),
        false => part.to_owned(),
    };
    text.split(quote).enumerate().map(part).collect::<Vec<_>>().join(quote).into()
}

/// Whether a quoted text or a field has the length of a row or a puzzle, and no other blank.
pub fn has_space_blanks(text: &str) -> bool {
    let size = USUAL_SIZES.into_iter().find(|size| [size * size, *size].contains(&text.len()));
    let has_letters = size.is_some_and(|size| size > super::LARGEST_DIGIT && text.len() > size);
    let is_cell =
        |byte| matches!(byte, b' ' | b'1'..=b'9') || has_letters && byte.is_ascii_uppercase();
    size.is_some() && text.contains(' ') && text.bytes().all(is_cell)
}

fn in_ascii(text: &str, options: &Options) -> String {
    let is_sign = |symbol| matches!(symbol, '*' | '!');
    // The client points out a cell with a sign in place of the space after it.
    let has_signs = text.starts_with("│ ")
        && text.match_indices(is_sign).all(|(at, _)| text[..at].ends_with(char::is_alphanumeric));
    let is_given =
        |c| matches!(&options.symbols, Some(Symbols::Characters(all)) if all.contains(&c));
    let mut ascii = String::with_capacity(text.len());
    for symbol in text.chars() {
        let plain = match symbol {
            _ if has_signs && is_sign(symbol) => ' ',
            _ if symbol.is_ascii() || is_given(symbol) => symbol,
            '…' => {
                ascii += "..";
                '.'
            }
            '·' | '•' | '∙' | '⋅' | '・' => '.',
            '‐'..='―' | '−' => '-',
            '‘'..='„' => '"',
            '│' | '┆' | '┊' | '╎' | '¦' => '|',
            '┃' | '║' => '!',
            '─'..='╿' => '=',
            '！'..='～' => char::from((symbol as u32 - FULL_WIDTH_OFFSET) as u8),
            '\u{feff}' | '\u{200b}' => continue,
            _ if symbol.is_whitespace() => ' ',
            _ => symbol,
        };
        ascii.push(plain);
    }
    ascii
}

/// The line without an email's or a forum's quoting, a row's name, or LaTeX's and MATLAB's line ends.
pub fn unwrapped(line: &str) -> &str {
    let text =
        line.trim_start_matches('>').trim_start_matches("[code]").trim_end_matches("[/code]");
    let text = text
        .trim_end()
        .strip_suffix(" ...")
        .filter(|code| code.ends_with([';', '[']))
        .unwrap_or(text);
    let is_row_name = |name: &str| {
        name.trim_matches(|c: char| c == ' ' || c.is_ascii_digit()).eq_ignore_ascii_case("row")
    };
    let latex =
        text.trim().strip_suffix('.').filter(|row| row.starts_with('|') && row.ends_with('|'));
    match text.split_once(':') {
        Some((name, cells)) if is_row_name(name) => cells,
        _ => latex.unwrap_or(text),
    }
}

pub fn before_comment(text: &str) -> &str {
    // A # that touches a cell may be a stray, and must not hide the rest of its line.
    let starts_word = |&at: &usize| text[..at].chars().next_back().is_none_or(is_punctuation);
    let comment = text.match_indices('#').map(|(at, _)| at).find(starts_word);
    let text = &text[..comment.unwrap_or(text.len())];
    let is_slashes = |&at: &usize| {
        text[at..].starts_with("//") && !text[..at].ends_with(':') && starts_word(&at)
    };
    &text[..text.match_indices('/').map(|(at, _)| at).find(is_slashes).unwrap_or(text.len())]
}
