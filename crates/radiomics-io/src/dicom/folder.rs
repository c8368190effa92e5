//! Finds the DICOM files below a folder, and chooses one series among them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::file::{self, DicomFile, Identity, Kind};
use super::instance::Instance;
use crate::format::walk;
use crate::{ReadError, ReadProblem, ReadWarning};

/// What was made of each DICOM file, in the order of their paths, and the files that could not be opened.
pub(super) struct Survey<T> {
    pub files: Vec<(Identity, T)>,
    pub failures: Vec<ReadError>,
}

/// Looks at the header of every file below `root`, which may be a file itself.
pub(super) fn survey<T: Send>(root: &Path, inspect: impl Fn(DicomFile<'_>) -> T + Sync) -> Survey<T> {
    let (mut paths, mut failures) = (Vec::new(), Vec::new());
    for entry in walk(root) {
        match entry {
            Ok(path) => paths.push(path),
            Err(error) => {
                let path = error.path().unwrap_or(root).to_owned();
                failures.extend(error.into_io_error().map(|cause| ReadProblem::Io(cause).at(&path)));
            }
        }
    }
    let open = |path: &PathBuf| match file::open(path, |file| (file.identity(), inspect(file))) {
        Ok(None) if is_named_dicom(path) => Err(ReadProblem::NotDicom.at(path)),
        other => other.map_err(|problem| problem.at(path)),
    };
    let opened: Vec<_> = paths.par_iter().map(open).collect();
    let files = opened.into_iter().filter_map(|file| file.map_err(|error| failures.push(error)).ok()?).collect();
    Survey { files, failures }
}

/// macOS leaves a hidden `._` file beside each one that it copies.
fn is_named_dicom(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.ends_with(".dcm") && !name.starts_with('.')
}

type Candidate = (Identity, Result<Instance, ReadProblem>);

/// The files of the series `wanted`, or of the only series of scans there is.
pub(super) fn one_series(
    root: &Path,
    wanted: Option<&str>,
    warnings: &mut Vec<ReadWarning>,
) -> Result<Vec<(Identity, Instance)>, ReadError> {
    let Survey { files, failures } = survey(root, |file| (file.kind() == Kind::Image).then(|| Instance::of(file)));
    // A file too damaged to tell its series could be the first or last slice, whose loss would not show.
    for failure in failures {
        match *failure.problem {
            ReadProblem::NotDicom => warnings.push(ReadWarning::NotDicom { path: failure.path }),
            _ => return Err(failure),
        }
    }
    let only_kind = files.first().map(|(identity, _)| identity.kind);
    let mut series: BTreeMap<String, Vec<Candidate>> = BTreeMap::new();
    for (identity, instance) in files {
        match instance {
            Some(Err(problem)) if identity.series.is_empty() => return Err(problem.at(&identity.path)),
            Some(instance) => series.entry(identity.series.clone()).or_default().push((identity, instance)),
            None => {}
        }
    }
    if series.is_empty() {
        return Err(ReadProblem::NoDicomImage { found: described(only_kind) }.at(root));
    }
    let mut files = choose(series, wanted).map_err(|problem| problem.at(root))?;
    let count = files.len();
    if files.iter().any(|(identity, _)| !identity.is_localizer) {
        files.retain(|(identity, _)| !identity.is_localizer);
    }
    warnings.extend((files.len() < count).then(|| ReadWarning::Localizers { count: count - files.len() }));
    let sound = |(identity, instance): Candidate| match instance {
        Ok(instance) => Ok((identity, instance)),
        Err(problem) => Err(problem.at(&identity.path)),
    };
    files.into_iter().map(sound).collect()
}

fn described(kind: Option<Kind>) -> &'static str {
    match kind {
        Some(Kind::StructureSet) => "a structure set (RTSTRUCT), which is a mask",
        Some(Kind::Segmentation) => "a segmentation (SEG), which is a mask",
        Some(_) => "DICOM without pixels",
        None => "no DICOM file",
    }
}

fn choose(mut series: BTreeMap<String, Vec<Candidate>>, wanted: Option<&str>) -> Result<Vec<Candidate>, ReadProblem> {
    let listing = |series: &BTreeMap<String, Vec<Candidate>>| {
        let line = |(uid, files): (&String, &Vec<Candidate>)| {
            let Identity { modality, description, .. } = &files[0].0;
            format!("{uid} ({modality} {description:?}, {} files)", files.len())
        };
        series.iter().map(line).collect()
    };
    if let Some(wanted) = wanted {
        let absent = ReadProblem::NoSuchSeries { wanted: wanted.to_owned(), available: listing(&series) };
        return series.remove(wanted.trim()).ok_or(absent);
    }
    if series.values().flatten().any(is_scan) {
        series.retain(|_, files| files.iter().any(is_scan));
    }
    match series.len() {
        1 => Ok(series.into_values().flatten().collect()),
        _ => Err(ReadProblem::SeveralSeries { available: listing(&series) }),
    }
}

/// Localizers, dose grids and screen captures are taken only when there is nothing else.
fn is_scan((identity, instance): &Candidate) -> bool {
    let is_placed = |instance: &Instance| instance.frames.iter().any(|frame| frame.position_mm.is_some());
    let is_capture = match instance {
        Ok(instance) => !is_placed(instance),
        Err(_) => identity.frame_of_reference.is_none(),
    };
    !identity.is_localizer && identity.modality != "RTDOSE" && !is_capture
}
