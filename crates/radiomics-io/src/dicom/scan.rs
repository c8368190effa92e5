//! Pairs the masks in a DICOM export with the series that they were drawn on.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use dicom_dictionary_std::tags;
use radiomics_core::{Cell, Table, TableError};

use super::file::{DicomFile, Identity, Kind};
use super::folder::{Survey, survey};
use super::{referenced_series, rtstruct, seg};
use crate::{ReadError, ReadProblem};

/// What lies below a folder of DICOM files.
#[derive(Debug)]
#[non_exhaustive]
pub struct DicomExport {
    /// Each structure set or segmentation with its series, ordered by patient.
    pub cases: Vec<DicomCase>,
    /// The series that no mask refers to, without localizers.
    pub without_mask: Vec<DicomSeries>,
    /// The files that are damaged, and the masks whose series is not there.
    pub failures: Vec<ReadError>,
}

/// A series of images in a [`DicomExport`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DicomSeries {
    /// The `SeriesInstanceUID`.
    pub uid: String,
    /// The `PatientID`, or nothing.
    pub patient_id: String,
    /// Such as `CT`, `MR` or `PT`.
    pub modality: String,
    /// The `SeriesDescription`, or nothing.
    pub description: String,
    /// The innermost folder that holds all of its files, or the file if there is only one.
    pub path: PathBuf,
    /// The number of files.
    pub file_count: usize,
    frame_of_reference: Option<String>,
}

/// A mask and the series that it was drawn on.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DicomCase {
    /// The patient's ID, followed by `_1`, `_2` and so on if the patient has several cases.
    pub id: String,
    /// The images.
    pub series: DicomSeries,
    /// The RTSTRUCT or SEG file.
    pub mask: PathBuf,
    /// The names of the mask's regions.
    pub regions: Vec<String>,
}

/// What a mask says about itself.
struct Described {
    series: Vec<String>,
    frame_of_reference: Option<String>,
    regions: Vec<String>,
}

impl DicomExport {
    /// Reads the header of every DICOM file below `folder`.
    ///
    /// A mask belongs to the series that it names or, if that is not there, to the only series in its frame of
    /// reference.
    ///
    /// # Errors
    /// Fails if the folder cannot be opened. A fault in a single file is listed under [`Self::failures`].
    pub fn scan(folder: impl AsRef<Path>) -> Result<Self, ReadError> {
        let folder = folder.as_ref();
        folder.read_dir().map_err(|error| ReadProblem::Io(error).at(folder))?;
        let Survey { files, mut failures } = survey(folder, describe);
        let mut series = series_of(files.iter().map(|(identity, _)| identity));
        let (mut cases, mut seen) = (Vec::new(), HashSet::new());
        for (identity, mask) in files {
            let paired =
                mask.and_then(|mask| mask.map(|mask| Ok((drawn_on(&mask, &series)?, mask.regions))).transpose());
            match paired {
                Ok(Some((owners, regions)))
                    if identity.instance.is_none() || seen.insert(identity.instance.clone()) =>
                {
                    let case = |series: &DicomSeries| DicomCase {
                        id: series.patient_id.clone(),
                        series: series.clone(),
                        mask: identity.path.clone(),
                        regions: regions.clone(),
                    };
                    cases.extend(owners.into_iter().map(case));
                }
                Ok(_) => {}
                Err(problem) => failures.push(problem.at(&identity.path)),
            }
        }
        for case in &cases {
            series.remove(&case.series.uid);
        }
        cases.sort_by(|a, b| a.id.cmp(&b.id));
        make_ids_unique(&mut cases);
        Ok(Self { cases, without_mask: series.into_values().collect(), failures })
    }

    /// The cases as a cohort table, whose paths are relative to `folder`, where it is to be saved.
    ///
    /// # Errors
    /// Passes on any error of [`Table::from_rows`].
    pub fn cohort_table(&self, folder: &Path) -> Result<Table, TableError> {
        let row = |DicomCase { id, series, mask, regions }: &DicomCase| {
            let (image, mask) = (relative(&series.path, folder), relative(mask, folder));
            let DicomSeries { uid, patient_id, modality, description, .. } = series.clone();
            let patient_id = if patient_id.is_empty() { id.clone() } else { patient_id };
            [id.clone(), patient_id, image, mask, uid, modality, description, regions.join("; ")].map(Cell::from)
        };
        let names = ["id", "patient_id", "image", "mask", "series", "modality", "description", "structures"];
        Table::from_rows(names, self.cases.iter().map(row))
    }
}

fn describe(mut file: DicomFile<'_>) -> Result<Option<Described>, ReadProblem> {
    let kind = file.kind();
    let (ending, data) = (file.pixel_header(), &file.data);
    let regions = match kind {
        Kind::StructureSet => ending.and(rtstruct::structures(data))?,
        Kind::Segmentation => ending.and(seg::segments(data))?,
        Kind::Image => return ending.map(|_| None),
        Kind::Other => return Ok(None),
    };
    let first_structure = data.item(tags::STRUCTURE_SET_ROI_SEQUENCE)?;
    let frame_of_reference = first_structure.and_then(|item| item.owned_text(tags::REFERENCED_FRAME_OF_REFERENCE_UID));
    Ok(Some(Described {
        series: referenced_series(data),
        frame_of_reference: frame_of_reference.or(data.owned_text(tags::FRAME_OF_REFERENCE_UID)),
        regions: regions.iter().map(ToString::to_string).collect(),
    }))
}

fn series_of<'a>(files: impl Iterator<Item = &'a Identity>) -> BTreeMap<String, DicomSeries> {
    let mut all = BTreeMap::new();
    for file in files.filter(|file| file.kind == Kind::Image && !file.is_localizer) {
        let series = all.entry(file.series.clone()).or_insert_with(|| DicomSeries {
            uid: file.series.clone(),
            patient_id: file.patient_id.clone().unwrap_or_default(),
            modality: file.modality.clone(),
            description: file.description.clone(),
            path: file.path.clone(),
            file_count: 0,
            frame_of_reference: file.frame_of_reference.clone(),
        });
        series.file_count += 1;
        while !file.path.starts_with(&series.path) && series.path.pop() {}
    }
    all
}

fn drawn_on<'a>(mask: &Described, all: &'a BTreeMap<String, DicomSeries>) -> Result<Vec<&'a DicomSeries>, ReadProblem> {
    let named: BTreeMap<_, _> = mask.series.iter().filter_map(|uid| all.get_key_value(uid)).collect();
    if !named.is_empty() {
        return Ok(named.into_values().collect());
    }
    let shares_frame = |series: &&DicomSeries| {
        series.modality != "RTDOSE"
            && mask.frame_of_reference.is_some()
            && series.frame_of_reference == mask.frame_of_reference
    };
    match all.values().filter(shares_frame).collect::<Vec<_>>() {
        only if only.len() == 1 => Ok(only),
        others => Err(ReadProblem::UnpairedMask { candidates: others.len() }),
    }
}

fn make_ids_unique(cases: &mut [DicomCase]) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    cases.iter().for_each(|case| *counts.entry(case.id.clone()).or_default() += 1);
    for same in cases.chunk_by_mut(|a, b| a.id == b.id).filter(|same| same.len() > 1 || same[0].id.is_empty()) {
        let stem = if same[0].id.is_empty() { "case".to_owned() } else { same[0].id.clone() };
        let unused = (1..).map(|number| format!("{stem}_{number}")).filter(|id| !counts.contains_key(id));
        same.iter_mut().zip(unused).for_each(|(case, id)| case.id = id);
    }
}

/// The way from `folder` to `path`, or the whole path if they share no more than the root.
fn relative(path: &Path, folder: &Path) -> String {
    let resolved = |path: &Path| {
        let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        absolute.canonicalize().unwrap_or(absolute)
    };
    let (path, folder) = (resolved(path), resolved(folder));
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if shared <= 1 {
        return path.display().to_string();
    }
    let way: PathBuf =
        folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect();
    if way.is_empty() { ".".to_owned() } else { way.display().to_string() }
}
