//! Pencilmarks, as programs write them and as we do.

use fastrand::Rng;
use sudoku_service::grid::Shape;
use sudoku_service::grid::text::{Notation, Options, Symbols, read_one};

use crate::puzzles::full_grid;
use crate::{PUZZLE, read};

#[test]
fn both_forms_read_back_in_every_shape_and_alphabet() {
    let random = &mut Rng::with_seed(1);
    let alphabets =
        ["", "ABCDEFGHIJKLMNOPQRSTUVWXY", "0123456789abcdefghijklmno", "αβγδεζηθικλμνξοπρστυφχψωя"];
    for (shape, alphabet) in Shape::all().flat_map(|shape| alphabets.map(|all| (shape, all))) {
        let size = shape.size();
        let symbols: Option<Symbols> = alphabet.chars().take(size).collect::<String>().parse().ok();
        let is_unusual = !alphabet.is_ascii() || alphabet.starts_with('0') && size <= 9;
        let written_in = symbols.clone().unwrap_or(Symbols::Decimal);
        let notation =
            Notation { shape, shape_assumed: false, symbols: written_in, is_one_line: true };
        let solution = full_grid(shape, random);
        let mask =
            |&value: &u8| 1 << (value - 1) | random.u32(..) & random.u32(..) & shape.all_values();
        let mut masks: Vec<u32> = solution.cells().iter().map(mask).collect();
        masks[size + 1] = 0;

        let (mut line, mut drawn) = (Vec::new(), Vec::new());
        notation.write_pencilmarks(&[], &masks, &mut line);
        notation.draw_pencilmarks(&[], &masks, &mut drawn);
        let is_default = Shape::for_size(size, None) == Ok(shape);
        for (text, shows_boxes) in [(line, false), (drawn, shape.rows().min(shape.columns()) > 1)] {
            let text = String::from_utf8(text).unwrap();
            let options = Options {
                shape: (!is_default && !shows_boxes).then_some(shape),
                symbols: symbols.clone().filter(|_| is_unusual),
            };
            let (grid, _) =
                read_one(&text, &options).unwrap_or_else(|fault| panic!("{text}{fault:?}"));
            assert_eq!((grid.shape(), grid.candidates()), (shape, Some(&masks[..])), "{text}");
        }
    }
}

#[test]
fn givens_may_be_marked_and_blanks_allow_every_value() {
    let text = "<1> 234 34 u2\n. 34 134 13\n234 1 24 34\n234 23 12 134\n";
    let (grid, _) = read_one(text, &Options::default()).unwrap();
    assert_eq!(grid.cells()[..5], [1, 0, 0, 2, 0]);
    assert_eq!(grid.candidates().unwrap()[..5], [0b0001, 0b1110, 0b1100, 0b0010, 0b1111]);
}

#[test]
fn sixty_four_characters_are_pencilmarks_only_with_each_value_in_its_place() {
    let size = |text: &str| read_one(text, &Options::default()).unwrap().0.shape().size();
    assert_eq!(size(&"1.34.23.".repeat(8)), 4);
    assert_eq!(size(&format!("1234{}", ".".repeat(60))), 8);
}

#[test]
fn one_number_among_blanks_is_a_slip_and_no_list() {
    let text = crate::rows(PUZZLE, " ").concat().replacen('7', "17", 1);
    assert!(read(text)[0].starts_with("1: 17 in row 1, column 5"));
}
