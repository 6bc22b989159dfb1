//! The memory that a request stream's messages are given before they have come.
//!
//! tonic sets aside a message's whole length as soon as it reads the prefix, and keeps that buffer.

use axum::body::{Body, Bytes};
use futures_util::TryStreamExt;

use crate::server::ledger::Account;

/// A byte for compression, and four for the length.
const PREFIX_BYTES: usize = 5;

/// Charges `account` for the longest message that `body` announces, up to `limit`.
pub fn charged(body: Body, account: &Account, limit: usize) -> Body {
    let (mut charge, mut lengths) = (account.charge(0), Lengths::default());
    let note = move |bytes: &Bytes| charge.set(lengths.longest_after(bytes).min(limit));
    Body::from_stream(body.into_data_stream().inspect_ok(note))
}

#[derive(Default)]
struct Lengths {
    prefix: Vec<u8>,
    left_of_message: usize,
    longest: usize,
}

impl Lengths {
    fn longest_after(&mut self, mut bytes: &[u8]) -> usize {
        loop {
            let skipped = self.left_of_message.min(bytes.len());
            self.left_of_message -= skipped;
            let Some((&byte, rest)) = bytes[skipped..].split_first() else { return self.longest };
            bytes = rest;
            self.prefix.push(byte);
            if let Ok([_, length @ ..]) = <[u8; PREFIX_BYTES]>::try_from(&*self.prefix) {
                self.left_of_message = u32::from_be_bytes(length) as usize;
                self.longest = self.longest.max(self.left_of_message);
                self.prefix.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_seen_wherever_the_chunks_are_cut() {
        let stream = [&[0, 0, 0, 0, 2, 255, 255][..], &[0; 5], &[1, 0, 0, 1, 0, 255]].concat();
        for chunk in 1..=stream.len() {
            let mut lengths = Lengths::default();
            let last = stream.chunks(chunk).map(|bytes| lengths.longest_after(bytes)).max();
            assert_eq!(last, Some(256));
        }
    }
}
