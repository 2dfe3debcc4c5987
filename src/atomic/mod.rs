//! Files that appear whole or not at all.

mod batch;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub use self::batch::Batch;

/// Collects a file's content in a nameless file, so that even a kill leaves nothing behind.
pub struct Spool {
    path: PathBuf,
    content: BufWriter<File>,
}

/// Creates the folder too.
pub fn write(path: &Path, mut bytes: &[u8]) -> io::Result<()> {
    replace(path, &mut bytes)
}

/// As [`write`], but it fails with `AlreadyExists` rather than replace anything.
pub fn create(path: &Path, mut bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    beside(&path, &mut bytes)?.persist_noclobber(&path)?;
    Ok(())
}

impl Spool {
    /// Fails now, before a long run, if the file could not be written.
    pub fn create(path: &Path) -> io::Result<Self> {
        let content = match destination(path)? {
            Some(path) => tempfile::tempfile_in(path.parent().unwrap_or(&path))?,
            None => tempfile::tempfile()?,
        };
        Ok(Self { path: path.to_owned(), content: BufWriter::with_capacity(1 << 16, content) })
    }

    pub fn commit(&mut self) -> io::Result<()> {
        self.content.rewind()?;
        replace(&self.path, self.content.get_mut())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.content.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.content.flush()
    }
}

pub fn replace(path: &Path, content: &mut impl Read) -> io::Result<()> {
    let Some(path) = destination(path)? else {
        return io::copy(content, &mut File::options().append(true).open(path)?).map(drop);
    };
    beside(&path, content)?.persist(&path)?;
    Ok(())
}

fn beside(path: &Path, content: &mut impl Read) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut temporary = builder.prefix(".skill-sandbox-").tempfile_in(path.parent().unwrap_or(path))?;
    io::copy(content, temporary.as_file_mut())?;
    Ok(temporary)
}

/// The file to rename over, with links followed and its folder made. `None` for a device or a pipe.
fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(metadata) if metadata.is_file() && !path.starts_with("/dev") => fs::canonicalize(path).map(Some),
        Ok(metadata) if !metadata.is_file() || path.is_symlink() => Ok(None),
        _ => {
            let path = std::path::absolute(path)?;
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            Ok(Some(path))
        }
    }
}
