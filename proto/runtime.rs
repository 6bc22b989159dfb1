//! prost as the generated messages see it, with a shortcut for the cells of a grid.
//!
//! prost takes a packed field one varint at a time, which is a tenth of a small call. A number
//! below 128 is its own varint, so a run of them can be copied whole.

pub use prost::*;

pub mod encoding {
    pub use prost::encoding::*;

    pub mod uint32 {
        use prost::DecodeError;
        use prost::bytes::{Buf, BufMut};
        pub use prost::encoding::uint32::*;
        use prost::encoding::{self, DecodeContext, WireType, uint32 as general};

        fn are_small(values: &[u32]) -> bool {
            values.iter().fold(0, |all, value| all | value) < 128 && !values.is_empty()
        }

        pub fn encoded_len_packed(tag: u32, values: &[u32]) -> usize {
            if !are_small(values) {
                return general::encoded_len_packed(tag, values);
            }
            encoding::key_len(tag) + prost::length_delimiter_len(values.len()) + values.len()
        }

        pub fn encode_packed(tag: u32, values: &[u32], buffer: &mut impl BufMut) {
            if !are_small(values) {
                return general::encode_packed(tag, values, buffer);
            }
            let bytes: Vec<u8> = values.iter().map(|&value| value as u8).collect();
            encoding::bytes::encode(tag, &bytes, buffer);
        }

        pub fn merge_repeated(
            wire_type: WireType,
            values: &mut Vec<u32>,
            buffer: &mut impl Buf,
            context: DecodeContext,
        ) -> Result<(), DecodeError> {
            let mut rest = buffer.chunk();
            if wire_type == WireType::LengthDelimited
                && let Ok(length) = prost::decode_length_delimiter(&mut rest)
                && let Some(run) = rest.get(..length).filter(|run| run.is_ascii())
            {
                values.extend(run.iter().map(|&byte| u32::from(byte)));
                buffer.advance(buffer.chunk().len() - rest.len() + length);
                return Ok(());
            }
            general::merge_repeated(wire_type, values, buffer, context)
        }
    }
}

#[cfg(test)]
mod tests {
    use prost::{Message, bytes::Buf};

    use crate::proto::Grid;

    #[derive(Message)]
    struct Plain {
        #[prost(uint32, repeated, tag = "1")]
        cells: Vec<u32>,
    }

    #[test]
    fn cells_go_to_and_from_the_bytes_that_prost_gives() {
        let random = &mut fastrand::Rng::with_seed(1);
        for (count, most) in [(0, 9), (81, 9), (128, 127), (625, 25), (300, 128), (81, 1 << 25)] {
            let cells: Vec<u32> = (0..count).map(|_| random.u32(..=most)).collect();
            let bytes = Plain { cells: cells.clone() }.encode_to_vec();
            let grid = Grid { cells, ..Grid::default() };
            assert_eq!((grid.encode_to_vec(), grid.encoded_len()), (bytes.clone(), bytes.len()));
            for (head, tail) in (0..=bytes.len()).map(|cut| bytes.split_at(cut)) {
                assert_eq!(Grid::decode(head.chain(tail)).unwrap(), grid);
                assert_eq!(Grid::decode(head).is_ok(), head.is_empty() || tail.is_empty());
            }
        }
        // A field may also come unpacked, or in several runs.
        assert_eq!(Grid::decode(&[8, 1, 10, 2, 2, 3, 10, 1, 4][..]).unwrap().cells, [1, 2, 3, 4]);
    }
}
