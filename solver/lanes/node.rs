//! One 9x9 search state, outside the SIMD lanes.

pub const CELLS: usize = 81;
/// Cells move in and out of the lanes eight at a time.
pub const PADDED_CELLS: usize = CELLS.next_multiple_of(8);
pub const ALL_VALUES: u16 = 0x1ff;

/// The candidates of each cell: bit `v - 1` is set while the cell can hold `v`.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Node(pub [u16; PADDED_CELLS]);

impl Default for Node {
    fn default() -> Self {
        Self([0; PADDED_CELLS])
    }
}

impl Node {
    #[inline(always)]
    pub fn set_puzzle(&mut self, puzzle: &[u8]) {
        for (candidates, &given) in self.0.iter_mut().zip(&puzzle[..CELLS]) {
            *candidates = if given == 0 { ALL_VALUES } else { 1 << ((given - 1) & 15) };
        }
    }

    #[inline(always)]
    pub fn narrow(&mut self, marks: &[u32]) {
        for (candidates, &mask) in self.0.iter_mut().zip(marks) {
            *candidates &= mask as u16;
        }
    }

    /// Writes each cell's value. Every cell must have one candidate.
    #[inline(always)]
    pub fn write_solution(&self, values: &mut [u8]) {
        for (value, &candidate) in values[..CELLS].iter_mut().zip(&self.0) {
            *value = (candidate << 1).wrapping_sub(1).count_ones() as u8;
        }
    }

    pub fn partial_grid(&self) -> Vec<u8> {
        let value = |bits: &u16| if bits.is_power_of_two() { bits.ilog2() as u8 + 1 } else { 0 };
        self.0[..CELLS].iter().map(value).collect()
    }

    /// The open cell with the fewest candidates.
    #[inline(always)]
    pub fn narrowest_cell(&self) -> Option<usize> {
        // A filled cell wraps round to a key above every open one.
        let key =
            |(cell, bits): (u16, &u16)| (bits.count_ones() as u16).wrapping_sub(2) << 7 | cell;
        let cell = usize::from((0..).zip(&self.0[..CELLS]).map(key).min()? & 0x7f);
        (self.0[cell].count_ones() > 1).then_some(cell)
    }

    /// Keeps the lowest candidate of `cell`, and makes `rest` the branch with its others.
    #[inline(always)]
    pub fn split(&mut self, cell: usize, rest: &mut Self) {
        *rest = *self;
        self.0[cell] &= self.0[cell].wrapping_neg();
        rest.0[cell] ^= self.0[cell];
    }
}
