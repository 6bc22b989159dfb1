//! Moving cells between nodes, where a search's lie side by side, and a grid, where the lanes' do.
//!
//! A *strip* is the cells that are moved together. Its blocks change places as they are read or
//! written, and then the words within the blocks do.

use fearless_simd::Simd;

use super::node::Node;
use super::vector::{MOST_BLOCKS, MOST_LANES, Vector};

/// Words of 16 bits in a block.
const MOST_WORDS: usize = 8;

/// The vectors that a grid of so many cells takes.
#[inline(always)]
pub fn room<S: Simd, V: Vector<S>>(cell_count: usize) -> usize {
    cell_count.next_multiple_of(V::STRIP)
}

/// `grid` must have its [`room`], and `nodes` one node a lane.
#[inline(always)]
pub fn load<S: Simd, V: Vector<S>>(simd: S, nodes: &[Node], grid: &mut [V]) {
    let mut words: [&[V::Element]; MOST_LANES] = Default::default();
    for lane in 0..V::LEN {
        words[lane] = &nodes[lane].words()[..grid.len()];
    }
    for first in (0..grid.len() / V::STRIP).map(|strip| strip * V::STRIP) {
        let mut squares = [[V::all(simd, 0); MOST_WORDS]; MOST_BLOCKS];
        for lane in 0..V::BLOCK {
            let blocks = V::read_strip(simd, first, &words[lane..]);
            for square in 0..V::STRIP / V::BLOCK {
                squares[square][lane] = blocks[square];
            }
        }
        for square in 0..V::STRIP / V::BLOCK {
            let cells = transpose_within_blocks(&squares[square]);
            grid[first + square * V::BLOCK..][..V::BLOCK].copy_from_slice(&cells[..V::BLOCK]);
        }
    }
}

#[inline(always)]
pub fn store<S: Simd, V: Vector<S>>(grid: &[V], nodes: &mut [Node]) {
    let mut words: [&mut [V::Element]; MOST_LANES] = Default::default();
    for (words, node) in words.iter_mut().zip(&mut nodes[..V::LEN]) {
        *words = &mut node.words_mut()[..grid.len()];
    }
    for first in (0..grid.len() / V::STRIP).map(|strip| strip * V::STRIP) {
        let mut squares = [[grid[0]; MOST_WORDS]; MOST_BLOCKS];
        for square in 0..V::STRIP / V::BLOCK {
            squares[square] = transpose_within_blocks(&grid[first + square * V::BLOCK..]);
        }
        for lane in 0..V::BLOCK {
            let blocks = [squares[0][lane], squares[1][lane], squares[2][lane], squares[3][lane]];
            V::write_strip(blocks, first, &mut words[lane..]);
        }
    }
}

/// Transposes each square of words that the same block of the first `rows` makes.
#[inline(always)]
fn transpose_within_blocks<S: Simd, V: Vector<S>>(rows: &[V]) -> [V; MOST_WORDS] {
    let (side, mut square) = (V::BLOCK, [rows[0]; MOST_WORDS]);
    square[..side].copy_from_slice(&rows[..side]);
    for _ in 0..side.ilog2() {
        let before = square;
        for row in 0..side / 2 {
            [square[2 * row], square[2 * row + 1]] =
                before[row].zip_within_blocks(before[row + side / 2]);
        }
    }
    square
}
