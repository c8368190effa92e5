//! Writes a report's files into a folder that may hold an earlier report and the user's own work.
//!
//! A list in the folder records the checksum of each file written. Only a file that still has its recorded checksum is
//! ever replaced or removed.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use radiomics_io::write_atomically;
use sha1::{Digest, Sha1};

const LIST: &str = ".report-files";
const HEADER: &str = "radiomics report files, format 1";

/// A file to write, by its path from the folder.
pub(crate) struct File {
    pub path: String,
    pub bytes: Vec<u8>,
}

/// Files by path and checksum.
type Listed = BTreeSet<(String, String)>;

/// Writes the files, removes what is left of earlier ones, and returns the new names of any that were in the way.
pub(crate) fn replace(folder: &Path, files: &[File]) -> io::Result<Vec<PathBuf>> {
    let earlier = read_list(folder);
    let current: Listed = files.iter().map(|file| (file.path.clone(), checksum(&file.bytes))).collect();
    // Listed before they are written, so that a run that is cut short leaves no file unaccounted for.
    let ours: Listed = earlier.union(&current).cloned().collect();
    write_list(folder, &ours)?;
    let is_ours = |path: &str| {
        let bytes = Some(folder.join(path)).filter(|path| path.is_file()).and_then(|path| fs::read(path).ok());
        bytes.is_some_and(|bytes| ours.contains(&(path.to_owned(), checksum(&bytes))))
    };

    let mut kept = Vec::new();
    for File { path: name, bytes } in files {
        let path = folder.join(name);
        if path.is_file() && !is_ours(name) {
            kept.push(set_aside(&path)?);
        }
        write_atomically(path, |file| file.write_all(bytes))?;
    }
    for (name, _) in &earlier {
        if files.iter().all(|file| file.path != *name) && is_ours(name) {
            let path = folder.join(name);
            fs::remove_file(&path).map_err(|error| explained(&error, "remove", &path))?;
        }
    }
    write_list(folder, &current)?;
    Ok(kept)
}

fn checksum(bytes: &[u8]) -> String {
    base16ct::lower::encode_string(&Sha1::digest(bytes))
}

/// The listed files that lie inside the folder. Without a list that we can read, no file is known to be ours.
fn read_list(folder: &Path) -> Listed {
    let text = fs::read_to_string(folder.join(LIST)).unwrap_or_default();
    let mut lines = text.lines();
    if lines.next() != Some(HEADER) {
        return Listed::new();
    }
    let is_inside = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let entries = lines.filter_map(|line| line.split_once(' ')).filter(|(_, path)| is_inside(path));
    entries.map(|(checksum, path)| (path.to_owned(), checksum.to_owned())).collect()
}

fn write_list(folder: &Path, listed: &Listed) -> io::Result<()> {
    write_atomically(folder.join(LIST), |file| {
        writeln!(file, "{HEADER}")?;
        listed.iter().try_for_each(|(path, checksum)| writeln!(file, "{checksum} {path}"))
    })
}

/// Renames `name.svg` to the first of `name.kept-1.svg`, `name.kept-2.svg` and so on that is free.
fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names = (1_u64..).map(|number| path.with_extension(format!("kept-{number}.{extension}")));
    let free = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    fs::rename(path, &free).map_err(|error| explained(&error, "rename", path))?;
    Ok(free)
}

fn explained(error: &io::Error, action: &str, path: &Path) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(folder: &Path, files: &[(&str, &str)]) -> Vec<PathBuf> {
        let file = |(path, text): &(&str, &str)| File { path: (*path).to_owned(), bytes: text.as_bytes().to_vec() };
        replace(folder, &files.iter().map(file).collect::<Vec<_>>()).unwrap()
    }

    fn contents(folder: &Path) -> Vec<String> {
        let paths =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(LIST));
        let entry =
            |path: PathBuf| format!("{}={}", path.file_name().unwrap().display(), fs::read_to_string(&path).unwrap());
        paths.map(entry).collect::<BTreeSet<_>>().into_iter().collect()
    }

    #[test]
    fn a_rerun_removes_our_stale_files_and_no_others() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        write(folder, &[("same.svg", "1"), ("stale.svg", "1"), ("edited.svg", "1")]);
        fs::write(folder.join("edited.svg"), "by hand").unwrap();
        fs::write(folder.join("mine.svg"), "by hand").unwrap();
        assert!(write(folder, &[("same.svg", "2")]).is_empty());
        assert_eq!(contents(folder), ["edited.svg=by hand", "mine.svg=by hand", "same.svg=2"]);
    }

    #[test]
    fn a_users_file_in_the_way_is_renamed_each_time() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        for edit in ["1", "2"] {
            fs::write(folder.join("roc.svg"), edit).unwrap();
            assert_eq!(write(folder, &[("roc.svg", "ours")]), [folder.join(format!("roc.kept-{edit}.svg"))]);
        }
        assert_eq!(contents(folder), ["roc.kept-1.svg=1", "roc.kept-2.svg=2", "roc.svg=ours"]);
    }

    #[test]
    fn the_files_of_a_run_that_failed_halfway_are_still_ours() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let files =
            ["first.svg", "first.svg/impossible.svg"].map(|path| File { path: path.to_owned(), bytes: vec![1] });
        assert!(replace(folder, &files).is_err());
        write(folder, &[("other.svg", "2")]);
        assert_eq!(contents(folder), ["other.svg=2"]);
    }

    #[test]
    fn a_list_cannot_reach_outside_its_folder() {
        let parent = tempfile::tempdir().unwrap();
        let (folder, outside) = (parent.path().join("study"), parent.path().join("outside.svg"));
        fs::write(&outside, "1").unwrap();
        let paths = ["../outside.svg".to_owned(), outside.display().to_string()];
        write_list(&folder, &paths.map(|path| (path, checksum(b"1"))).into()).unwrap();
        write(&folder, &[]);
        assert!(outside.exists());
    }
}
