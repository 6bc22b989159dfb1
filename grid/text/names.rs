//! What a column's or a key's name says about its content.

/// The likeliest first.
const PUZZLE: [&str; 13] = [
    "puzzle",
    "quizzes",
    "puzzles",
    "quiz",
    "question",
    "questions",
    "unsolved",
    "sudoku",
    "grid",
    "board",
    "problem",
    "mission",
    "givens",
];
const ANSWER: [&str; 5] = ["solution", "solutions", "solved", "answer", "answers"];
const ID: [&str; 8] = ["id", "uuid", "#", "no", "nr", "number", "ref", "name"];

/// The words of `puzzle_id`, `Puzzle ID` or `puzzleId`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (symbol, last) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((symbol.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(symbol.to_lowercase());
    }
    let words = spaced.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '#');
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Lower for a name that more surely means the puzzle.
pub fn puzzle_rank(name: &str) -> Option<usize> {
    PUZZLE.iter().position(|known| known.eq_ignore_ascii_case(name.trim_matches([' ', '"', '#'])))
}

/// Which of `names` most surely means the puzzle.
pub fn puzzle(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<usize> {
    let ranked = names.into_iter().enumerate();
    ranked.filter_map(|(at, name)| Some((puzzle_rank(name.as_ref())?, at))).min().map(|(_, at)| at)
}

/// Whether this name means the puzzle even when there is none under it.
pub fn is_surely_puzzle(name: &str) -> bool {
    matches!(puzzle_rank(name), Some(0 | 1))
}

/// Whether a grid under this name is not a puzzle, as in `other_solution`.
pub fn is_answer(name: &str) -> bool {
    let has = |word: &str| {
        name.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    ANSWER.into_iter().any(has) && !has("unsolved")
}

/// Whether this name means the solution itself: `solved_board` does, and `solved_at` does not.
pub fn is_solution(name: &str) -> bool {
    let is_known = |word: &String| ANSWER.contains(&&**word) || PUZZLE.contains(&&**word);
    is_answer(name) && words(name).iter().all(is_known)
}

/// The name that most surely identifies a record, such as `id` or `puzzle_no`.
pub fn id(names: &[impl AsRef<str>]) -> Option<usize> {
    let rank = |name: &str| {
        let mut words = words(name);
        words.retain(|word| !PUZZLE.contains(&&**word));
        ID.iter().position(|&id| words == [id])
    };
    let ranked = names.iter().enumerate().filter_map(|(at, name)| Some((rank(name.as_ref())?, at)));
    ranked.min().map(|(_, at)| at)
}
