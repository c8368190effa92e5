//! PET to standardised uptake values by body weight, after Vácha et al. (`oncoray/suv_computation`, CC BY 4.0).

use std::f64::consts::LN_2;

use dicom_core::Tag;
use dicom_core::chrono::{Datelike, NaiveDate};
use dicom_dictionary_std::tags;

use super::data_set::DataSet;
use crate::{ReadProblem, ReadWarning};

const GE_CREATOR: Tag = Tag(0x0009, 0x0010);
const GE_SCAN_TIME: Tag = Tag(0x0009, 0x100d);
const PHILIPS_SUV_FACTOR: Tag = Tag(0x7053, 0x1000);
const PHILIPS_ACTIVITY_FACTOR: Tag = Tag(0x7053, 0x1009);
const DAY_S: f64 = 86_400.0;

/// What one PET file says about its unit, patient, dose and timing. Numbers that are not above 0 are absent.
#[derive(Debug, Clone, Default)]
pub(super) struct Pet {
    units: String,
    suv_type: String,
    corrections: Option<String>,
    decay_correction: String,
    philips_suv_factor: Option<f64>,
    philips_activity_factor: Option<f64>,
    weight: Option<f64>,
    height: Option<f64>,
    sex: String,
    dose: Option<f64>,
    half_life_s: Option<f64>,
    injection: Option<Moment>,
    series_start: Option<Moment>,
    ge_start: Option<Moment>,
    acquisition: Option<Moment>,
    frame_duration_s: Option<f64>,
    frame_reference_s: Option<f64>,
}

/// A time of day, and its date if that is known.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Moment {
    day: Option<i32>,
    second: f64,
}

impl Moment {
    fn of(date: Option<&str>, time: Option<&str>) -> Option<Self> {
        // A trailing offset from UTC is dropped, since the times that it is compared with are local.
        let time = time?.split(['+', '-']).next()?.replace(':', "");
        let part = |text: Option<&str>| {
            text.filter(|text| !text.is_empty()).map_or(Some(0.0), |text| text.parse::<f64>().ok())
        };
        let second = 3600.0 * part(Some(time.get(..2)?))? + 60.0 * part(time.get(2..4))? + part(time.get(4..))?;
        let day = date.and_then(|date| NaiveDate::parse_from_str(&date.replace(['.', '-'], ""), "%Y%m%d").ok());
        (0.0..=DAY_S).contains(&second).then_some(Self { day: day.map(|day| day.num_days_from_ce()), second })
    }

    fn of_date_time(text: Option<&str>) -> Option<Self> {
        text?.split_at_checked(8).and_then(|(date, time)| Self::of(Some(date), Some(time)))
    }

    /// Without both dates, the two are taken to be on the same day.
    fn seconds_after(self, earlier: Self) -> f64 {
        let days = self.day.zip(earlier.day).map_or(0, |(day, earlier)| day - earlier);
        f64::from(days) * DAY_S + self.second - earlier.second
    }

    fn plus(self, seconds: f64) -> Self {
        Self { second: self.second + seconds, ..self }
    }
}

pub(super) fn first_acquisition<'a>(files: impl Iterator<Item = &'a Pet>) -> Option<Moment> {
    files.filter_map(|pet| pet.acquisition).reduce(|a, b| if b.seconds_after(a) < 0.0 { b } else { a })
}

/// For each slice, the SUV of one of its units.
pub(super) fn factors(
    slices: &[&Pet],
    first_acquisition: Option<Moment>,
    warnings: &mut Vec<ReadWarning>,
) -> Result<Vec<f64>, ReadProblem> {
    let mut assume = |assumption| {
        let warning = ReadWarning::SuvAssumption { assumption };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    };
    let factor = |pet: &&Pet| match pet.factor(first_acquisition, &mut assume)? {
        factor if factor.is_finite() && factor > 0.0 => Ok(factor),
        _ => Err("the patient's weight, height or dose is not plausible".to_owned()),
    };
    slices.iter().map(factor).collect::<Result<_, String>>().map_err(|cause| ReadProblem::Suv { cause })
}

type Assume<'a> = &'a mut dyn FnMut(&'static str);

impl Pet {
    pub(super) fn of(data: &DataSet<'_>) -> Self {
        let drug = data.item(tags::RADIOPHARMACEUTICAL_INFORMATION_SEQUENCE).ok().flatten().unwrap_or_default();
        let positive = |data: &DataSet<'_>, tag| data.hint(tag).filter(|&number| number > 0.0);
        let code = |tag| data.text(tag).unwrap_or_default().to_ascii_uppercase();
        let is_ge = data.text(GE_CREATOR).is_none_or(|creator| creator.starts_with("GEMS_PETD"));
        let injection = Moment::of_date_time(drug.text(tags::RADIOPHARMACEUTICAL_START_DATE_TIME));
        Self {
            units: code(tags::UNITS),
            suv_type: code(tags::SUV_TYPE),
            corrections: data.owned_text(tags::CORRECTED_IMAGE),
            decay_correction: code(tags::DECAY_CORRECTION),
            philips_suv_factor: positive(data, PHILIPS_SUV_FACTOR),
            philips_activity_factor: positive(data, PHILIPS_ACTIVITY_FACTOR),
            weight: positive(data, tags::PATIENT_WEIGHT),
            height: positive(data, tags::PATIENT_SIZE),
            sex: code(tags::PATIENT_SEX),
            dose: positive(&drug, tags::RADIONUCLIDE_TOTAL_DOSE),
            half_life_s: positive(&drug, tags::RADIONUCLIDE_HALF_LIFE),
            injection: injection.or(Moment::of(None, drug.text(tags::RADIOPHARMACEUTICAL_START_TIME))),
            series_start: Moment::of(data.text(tags::SERIES_DATE), data.text(tags::SERIES_TIME)),
            ge_start: Moment::of_date_time(data.text(GE_SCAN_TIME)).filter(|_| is_ge),
            acquisition: Moment::of(data.text(tags::ACQUISITION_DATE), data.text(tags::ACQUISITION_TIME)),
            frame_duration_s: positive(data, tags::ACTUAL_FRAME_DURATION).map(|ms| ms / 1000.0),
            frame_reference_s: positive(data, tags::FRAME_REFERENCE_TIME).map(|ms| ms / 1000.0),
        }
    }

    fn factor(&self, first_acquisition: Option<Moment>, assume: Assume<'_>) -> Result<f64, String> {
        if self.corrections.as_ref().is_some_and(|corrections| !corrections.contains("ATTN")) {
            return Err("the image has no attenuation correction (CorrectedImage lacks ATTN)".to_owned());
        }
        match (self.units.as_str(), self.philips_suv_factor, self.philips_activity_factor) {
            ("BQML", ..) => self.suv_per_becquerel(first_acquisition, assume),
            ("GML", ..) if matches!(self.suv_type.as_str(), "" | "BW") => Ok(1.0),
            ("GML", ..) => Ok(self.weight_kg(assume)? / self.lean_mass_kg(assume)?),
            ("CM2ML", ..) => {
                let weight_kg = self.weight_kg(assume)?;
                let surface_cm2 = 71.84 * self.height_cm()?.powf(0.725) * weight_kg.powf(0.425);
                Ok(1000.0 * weight_kg / surface_cm2)
            }
            ("CNTS", Some(factor), _) => Ok(factor),
            ("CNTS", None, Some(factor)) => Ok(factor * self.suv_per_becquerel(first_acquisition, assume)?),
            ("CNTS", None, None) => Err("it holds counts (CNTS) without a factor to activity".to_owned()),
            (other, ..) => Err(format!("its Units are {other:?}")),
        }
    }

    fn weight_kg(&self, assume: Assume<'_>) -> Result<f64, String> {
        let weight = self.weight.ok_or("the patient's weight (PatientWeight) is missing")?;
        if weight < 1000.0 {
            return Ok(weight);
        }
        assume("the weight is too large for kilograms, and was read as grams");
        Ok(weight / 1000.0)
    }

    /// The standard asks for metres, but centimetres occur and cannot be mistaken for them.
    fn height_cm(&self) -> Result<f64, String> {
        let height = self.height.ok_or("the patient's height (PatientSize) is missing")?;
        Ok(if height < 3.0 { 100.0 * height } else { height })
    }

    /// The mass by which an SUV of another type than body weight was normalised.
    fn lean_mass_kg(&self, assume: Assume<'_>) -> Result<f64, String> {
        let (weight, height) = (self.weight_kg(assume)?, self.height_cm()?);
        let (ratio, mass_index) = ((weight / height).powi(2), weight / (height / 100.0).powi(2));
        let (male, female) = match self.suv_type.as_str() {
            "LBM" => (1.1 * weight - 120.0 * ratio, 1.07 * weight - 148.0 * ratio),
            "LBMJAMES128" => (1.1 * weight - 128.0 * ratio, 1.07 * weight - 148.0 * ratio),
            "LBMJANMA" => {
                (9270.0 * weight / (6680.0 + 216.0 * mass_index), 9270.0 * weight / (8780.0 + 244.0 * mass_index))
            }
            "IBW" => (48.0 + 1.06 * (height - 152.0), 45.5 + 0.91 * (height - 152.0)),
            other => return Err(format!("its SUVType is {other:?}")),
        };
        match self.sex.as_str() {
            "M" => Ok(male),
            "F" => Ok(female),
            "O" => Ok(male.midpoint(female)),
            _ => Err(format!("its SUVType is {} and PatientSex is missing", self.suv_type)),
        }
    }

    fn suv_per_becquerel(&self, first_acquisition: Option<Moment>, assume: Assume<'_>) -> Result<f64, String> {
        let mut dose_bq = self.dose.ok_or("the injected dose (RadionuclideTotalDose) is missing")?;
        if dose_bq < 1e4 {
            assume("the dose is too small for Bq, and was read as MBq");
            dose_bq *= 1e6;
        }
        if self.decay_correction != "ADMIN" {
            let half_life_s = self.half_life_s.ok_or("RadionuclideHalfLife is missing")?;
            let reference = self.reference_time(first_acquisition, half_life_s)?;
            dose_bq *= (-self.seconds_since_injection(reference, half_life_s, assume)? / half_life_s).exp2();
        }
        Ok(1000.0 * self.weight_kg(assume)? / dose_bq)
    }

    /// The time at which the tracer had the activity that the image shows.
    fn reference_time(&self, first_acquisition: Option<Moment>, half_life_s: f64) -> Result<Moment, String> {
        // Within a frame, the moment at which a decaying activity equals its mean.
        let mean_activity = self.acquisition.zip(self.frame_duration_s).map(|(start, duration_s)| {
            let decay = LN_2 * duration_s / half_life_s;
            start.plus((decay / -(-decay).exp_m1()).ln() * half_life_s / LN_2)
        });
        let reference = match self.decay_correction.as_str() {
            "NONE" => mean_activity,
            "START" => {
                // Processing after the scan may rewrite the series time; it then follows the first acquisition.
                let is_original =
                    |start: &Moment| first_acquisition.is_none_or(|first| start.seconds_after(first) < 1.0);
                let from_frame = mean_activity.zip(self.frame_reference_s).map(|(mean, offset_s)| mean.plus(-offset_s));
                self.ge_start.or(self.series_start.filter(is_original)).or(from_frame).or(first_acquisition)
            }
            other => return Err(format!("its DecayCorrection is {other:?}")),
        };
        Ok(reference.ok_or("the time or duration of the acquisition is missing")?)
    }

    fn seconds_since_injection(&self, reference: Moment, half_life_s: f64, assume: Assume<'_>) -> Result<f64, String> {
        /// A dynamic scan starts just before the injection.
        const EARLIEST_S: f64 = -600.0;
        let injection = self.injection.ok_or("the time of injection (RadiopharmaceuticalStartTime) is missing")?;
        let is_plausible = |seconds: f64| (EARLIEST_S..10.0 * half_life_s).contains(&seconds);
        let (stated_s, is_dated) = (reference.seconds_after(injection), reference.day.and(injection.day).is_some());
        if is_dated && is_plausible(stated_s) {
            return Ok(stated_s);
        }
        // Without usable dates the scan is within a day of the injection, unless the tracer lasts for several.
        let by_clock_s = (stated_s - EARLIEST_S).rem_euclid(DAY_S) + EARLIEST_S;
        if half_life_s > DAY_S / 2.0 {
            return Err("the tracer lasts for days, and the date of its injection is missing or wrong".to_owned());
        }
        if !is_plausible(by_clock_s) {
            return Err(format!("the scan would be {:.1} hours after the injection", stated_s / 3600.0));
        }
        if is_dated {
            assume("the dates of injection and scan do not fit, as after anonymisation, so only the times were used");
        }
        Ok(by_clock_s)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// 70 kg and 350 MBq, so that one half-life makes 2,500 Bq/ml an SUV of 1.
    fn factor(injection: (Option<&str>, &str), scan: (&str, &str), half_life_s: f64) -> Result<f64, ReadProblem> {
        let pet = Pet {
            units: "BQML".to_owned(),
            decay_correction: "START".to_owned(),
            weight: Some(70.0),
            dose: Some(350e6),
            half_life_s: Some(half_life_s),
            injection: Moment::of(injection.0, Some(injection.1)),
            series_start: Moment::of(Some(scan.0), Some(scan.1)),
            ..Pet::default()
        };
        factors(&[&pet], None, &mut Vec::new()).map(|factors| 2500.0 * factors[0])
    }

    #[test]
    fn midnight_and_shifted_dates_leave_the_uptake_time_alone() {
        for date in [Some("20200314"), None, Some("19990101")] {
            assert_relative_eq!(
                factor((date, "233000.00"), ("20200315", "0030"), 3600.0).unwrap(),
                1.0,
                epsilon = 1e-12
            );
        }
    }

    #[test]
    fn an_uptake_time_that_cannot_be_known_is_refused() {
        assert!(factor((None, "100000"), ("20200315", "090000"), 6586.0).is_err());
        assert!(factor((None, "100000"), ("20200315", "110000"), 282_276.0).is_err());
        assert_relative_eq!(
            factor((Some("20200312"), "11"), ("20200315", "11"), 3.0 * DAY_S).unwrap(),
            1.0,
            epsilon = 1e-12
        );
    }
}
