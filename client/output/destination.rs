//! Where the rows go: standard output, or the file of `--output`.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::{exit::BadUsage, input::is_standard_input};

pub struct Destination {
    target: Target,
    /// For messages.
    path: PathBuf,
}

enum Target {
    Standard {
        stream: AutoStream<io::Stdout>,
        has_colour: bool,
        is_terminal: bool,
    },
    /// A device or a pipe.
    Special(File),
    /// Written in place, so that it keeps the rows of a run that is cut short.
    New(NewFile),
    /// Written beside the file that exists, and moved over it at the end.
    Replacement {
        draft: NamedTempFile,
        of: PathBuf,
    },
}

/// Removed again if nothing was written to it.
struct NewFile {
    file: File,
    path: PathBuf,
}

impl Drop for NewFile {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            _ = fs::remove_file(&self.path);
        }
    }
}

impl Destination {
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            let stdout = io::stdout();
            let has_colour = AutoStream::choice(&stdout) != ColorChoice::Never;
            let is_terminal = stdout.is_terminal();
            // Without colour there is nothing to strip, and looking for it would take time.
            let stream = match has_colour {
                true => AutoStream::always(stdout),
                false => AutoStream::always_ansi(stdout),
            };
            let target = Target::Standard { stream, has_colour, is_terminal };
            return Ok(Self { target, path: "standard output".into() });
        };
        let refusal = || BadUsage(format!("cannot write to {}", path.display()));
        Ok(Self { target: open_file(path, inputs).with_context(refusal)?, path: path.into() })
    }

    pub fn has_colour(&self) -> bool {
        matches!(self.target, Target::Standard { has_colour: true, .. })
    }

    pub fn is_terminal(&self) -> bool {
        match &self.target {
            Target::Standard { is_terminal, .. } => *is_terminal,
            Target::Special(file) => file.is_terminal(),
            Target::New(_) | Target::Replacement { .. } => false,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        let writer: &mut dyn Write = match &mut self.target {
            Target::Standard { stream, .. } => stream,
            Target::Special(file) | Target::New(NewFile { file, .. }) => file,
            Target::Replacement { draft, .. } => draft.as_file_mut(),
        };
        let written = writer.write_all(bytes).and_then(|()| writer.flush());
        written.with_context(|| format!("cannot write to {}", self.path.display()))
    }

    /// Puts the rows in place of the file that was there. Without this call, that file stays.
    pub fn keep(self) -> anyhow::Result<()> {
        let Target::Replacement { draft, of } = self.target else { return Ok(()) };
        let moved = draft.as_file().sync_all().and_then(|()| Ok(draft.persist(of)?));
        moved.map(drop).with_context(|| format!("cannot replace {}", self.path.display()))
    }
}

fn open_file(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<Target> {
    // Opening shows that the user may write to it, and changes nothing.
    let (file, is_new) = match File::options().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => (File::create(path)?, true),
        opened => (opened?, false),
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(Target::Special(file));
    }
    let handle = Handle::from_file(file.try_clone()?)?;
    // Through any link, so that the link stays.
    let path = fs::canonicalize(path)?;
    let new = is_new.then(|| NewFile { file, path: path.clone() });
    let is_the_output = |input: &PathBuf| match is_standard_input(input) {
        true => Handle::stdin().is_ok_and(|input| input == handle),
        false => input.is_file() && Handle::from_path(input).is_ok_and(|input| input == handle),
    };
    ensure!(!inputs.iter().any(is_the_output), "it is also an input; choose another name");
    if let Some(new) = new {
        return Ok(Target::New(new));
    }
    let draft = NamedTempFile::with_prefix_in(".sudoku-", path.parent().unwrap_or(&path))?;
    draft.as_file().set_permissions(metadata.permissions())?;
    Ok(Target::Replacement { draft, of: path })
}
