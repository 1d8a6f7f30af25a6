//! Finds the kubeconfig and replaces it safely.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use eksynth_document::Source;

/// The first file of `KUBECONFIG`, whose entries win over those of later ones, or `~/.kube/config`.
pub fn default_path() -> Result<PathBuf> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let first = std::env::split_paths(&listed).find(|path| !path.as_os_str().is_empty());
    first
        .or_else(|| Some(std::env::home_dir()?.join(".kube").join("config")))
        .context("there is no home folder; name a file with --kubeconfig")
}

/// The lock file that kubectl takes too.
struct Lock(PathBuf);

impl Lock {
    fn take(path: &Path) -> Result<Self> {
        let lock = path.with_added_extension("lock");
        match File::create_new(&lock) {
            Ok(_) => Ok(Self(lock)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("another program is writing it; if none is, remove {}", lock.display())
            }
            Err(error) => Err(error.into()),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock that stays behind is reported by the next writer.
        let _ = fs::remove_file(&self.0);
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Windows PowerShell's `>` writes UTF-16, which kubectl reads and saves as UTF-8.
fn read(path: &Path) -> Result<String> {
    String::from_utf8(fs::read(path)?).or_else(|other| {
        let source = Source::decode("it", other.as_bytes());
        Ok(source.map_err(|error| anyhow!(error.message))?.text().to_owned())
    })
}

/// Replaces the file at once with what `edit` makes of its text. Only its owner can read it.
pub fn update(path: &Path, edit: impl FnOnce(String) -> Result<String>) -> Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let _lock = Lock::take(path)?;
    // A link stays a link, and the file behind it is replaced.
    let (target, text) = match fs::canonicalize(path) {
        Ok(target) if target.is_file() => (target, read(path)?),
        Ok(_) => bail!("it is not a regular file"),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        Err(_) if path.is_symlink() => bail!("it is a link to a file that does not exist"),
        Err(_) => (path.to_owned(), String::new()),
    };
    let text = edit(text)?;
    let mut file = tempfile::NamedTempFile::new_in(folder_of(&target))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_edit_or_a_held_lock_leaves_the_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/config");
        update(&path, |_| Ok("first".into())).unwrap();
        assert!(update(&path, |_| bail!("no")).is_err());
        assert_eq!(fs::read_dir(folder_of(&path)).unwrap().count(), 1);

        let _held = Lock::take(&path).unwrap();
        let error = update(&path, |_| Ok("second".into())).unwrap_err();
        assert!(error.to_string().ends_with("config.lock"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
    }

    #[test]
    fn utf_16_is_read_and_any_other_encoding_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config");
        fs::write(&path, b"\xff\xfea\0:\0 \0\xeb\0").unwrap();
        update(&path, Ok).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a: ë");

        fs::write(&path, b"a: Zo\xeb\n").unwrap();
        assert!(update(&path, Ok).unwrap_err().to_string().contains("Windows-1252"));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_stays_a_link_and_its_file_becomes_private() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let (link, real) = (folder.path().join("link"), folder.path().join("real"));
        fs::write(&real, "old").unwrap();
        symlink(&real, &link).unwrap();
        update(&link, |text| Ok(text + " new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "old new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
    }
}
