//! A window on the text, which grows to hold one line or one JSON value.

use std::io::{self, ErrorKind, Read};

use super::decode::Output;
use super::{Fault, LINE_LIMIT};

/// The buffer doubles between these sizes while reads fill it, so a short text costs little.
const FIRST_BUFFER: usize = 4 << 10;
const USUAL_BUFFER: usize = 256 << 10;
/// A file is binary if its first bytes hold this many control characters.
const BINARY_SAMPLE: u64 = 1024;
const BINARY_CONTROLS: usize = 8;

/// Why reading ends before the input does.
pub enum Halt {
    Refused(Fault),
    Failed(io::Error),
    /// The sink wants no more.
    Stopped,
}

pub struct Input<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    bytes_read: u64,
    byte_limit: u64,
    controls: usize,
    has_ended: bool,
    /// The line on which the window starts.
    pub line: u64,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn Read, byte_limit: u64) -> Self {
        Self {
            source,
            buffer: vec![0; FIRST_BUFFER],
            start: 0,
            end: 0,
            bytes_read: 0,
            byte_limit,
            controls: 0,
            has_ended: false,
            line: 1,
        }
    }

    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// How many bytes came before the window.
    pub fn offset(&self) -> u64 {
        self.bytes_read - self.window().len() as u64
    }

    pub fn consume(&mut self, length: usize) {
        self.line += line_breaks(&self.window()[..length]);
        self.start += length;
    }

    /// Widens the window, and says whether there was more to read.
    pub fn extend(&mut self, out: &mut Output) -> Result<bool, Halt> {
        if self.has_ended {
            return Ok(false);
        }
        out.caught_up()?;
        let was_full = self.end == self.buffer.len();
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= std::mem::take(&mut self.start);
        }
        if was_full && self.buffer.len() < USUAL_BUFFER.max(2 * self.end) {
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        let length = loop {
            match self.source.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result.map_err(Halt::from)?,
            }
        };
        let sampled = length.min(BINARY_SAMPLE.saturating_sub(self.bytes_read) as usize);
        let is_control = |byte: &&u8| matches!(byte, ..b'\t' | b'\x0e'..b'\x1b');
        self.controls += self.buffer[self.end..][..sampled].iter().filter(is_control).count();
        self.end += length;
        self.bytes_read += length as u64;
        self.has_ended = length == 0;
        if self.controls >= BINARY_CONTROLS {
            Err(Halt::Refused(Fault::Binary))
        } else if self.bytes_read > self.byte_limit {
            Err(Halt::Refused(Fault::LargeGzip))
        } else {
            Ok(length > 0)
        }
    }

    /// Hands on each remaining line with its number, or `None` for one that is too long.
    pub fn for_each_line(
        &mut self,
        out: &mut Output,
        mut take: impl FnMut(u64, Option<&[u8]>, &mut Output),
    ) -> Result<(), Halt> {
        let (mut searched, mut after_return, mut is_skipping) = (0, false, false);
        loop {
            let window = &self.buffer[self.start..self.end];
            let mut start = 0;
            for end in memchr::memchr2_iter(b'\n', b'\r', &window[searched..]) {
                let (line, ending) = (&window[start..searched + end], window[searched + end]);
                let completes_crlf = after_return && line.is_empty() && ending == b'\n';
                start = searched + end + 1;
                after_return = ending == b'\r';
                if !completes_crlf && !std::mem::take(&mut is_skipping) {
                    take(self.line, Some(line).filter(|line| line.len() <= LINE_LIMIT), out);
                }
                self.line += u64::from(!completes_crlf);
            }
            if window.len() - start > LINE_LIMIT {
                if !std::mem::replace(&mut is_skipping, true) {
                    take(self.line, None, out);
                }
                (start, after_return) = (window.len(), false);
            }
            searched = window.len() - start;
            self.start += start;
            if !self.extend(out)? {
                if searched > 0 && !is_skipping {
                    take(self.line, Some(self.window()), out);
                }
                return Ok(());
            }
        }
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Failed, Self::Refused)
    }
}

pub fn line_breaks(text: &[u8]) -> u64 {
    let is_lone_return = |at: usize| text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text);
    breaks.filter(|&at| text[at] == b'\n' || is_lone_return(at)).count() as u64
}
