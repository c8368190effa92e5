//! What every filter does, and how its work is put off until a response is asked for.

use std::fmt;
use std::sync::{Arc, LazyLock};

use radiomics_core::{Bounds, Patch};

use super::source::Frame;
use super::{FilterError, Source};

/// Work that is yet to be done.
pub(super) type Job<'a, T = Patch> = Box<dyn FnOnce() -> Result<T, FilterError> + Send + 'a>;

/// One response image of a filter, yet to be computed.
///
/// Responses can be computed in any order and on any threads. A step that several share is done once, by the first
/// to need it, and freed after the last.
pub struct Response<'a> {
    pub(super) name: String,
    pub(super) job: Job<'a>,
}

impl Response<'_> {
    /// Its entry in [`Filter::names`](super::Filter::names).
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The wanted box of the response. It is NaN or infinite near input voxels that are.
    ///
    /// # Errors
    /// Fails if the filter needs a region that the source lacks, or more memory than its limit.
    pub fn compute(self) -> Result<Patch, FilterError> {
        (self.job)()
    }
}

impl fmt::Debug for Response<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Response").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A filter with any number of responses.
pub(super) trait Method {
    fn names(&self) -> Vec<String>;

    /// The box of input that the responses depend on.
    fn input(&self, frame: &Frame) -> Result<Bounds, FilterError>;

    /// One job for each name. The source covers the input box.
    fn jobs<'a>(&self, source: Source<'a>, frame: Frame) -> Result<Vec<Job<'a>>, FilterError>;
}

/// A filter with one response.
pub(super) trait SingleMethod: Copy + Send + 'static {
    fn name(&self) -> String;

    /// The box of input that the response depends on.
    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError>;

    /// The response. The source covers the input box.
    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError>;
}

impl<T: SingleMethod> Method for T {
    fn names(&self) -> Vec<String> {
        vec![self.name()]
    }

    fn input(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        self.input_box(frame)
    }

    fn jobs<'a>(&self, source: Source<'a>, frame: Frame) -> Result<Vec<Job<'a>>, FilterError> {
        let filter = *self;
        Ok(vec![Box::new(move || filter.compute(&source, &frame))])
    }
}

/// A step that several jobs need. Threads block on it, so it must not itself wait for rayon's.
pub(super) struct Shared<'a, T>(Arc<LazyLock<Result<T, FilterError>, Job<'a, T>>>);

impl<'a, T> Shared<'a, T> {
    pub(super) fn new(job: impl FnOnce() -> Result<T, FilterError> + Send + 'a) -> Self {
        Self(Arc::new(LazyLock::new(Box::new(job))))
    }

    pub(super) fn get(&self) -> Result<&T, FilterError> {
        LazyLock::force(&self.0).as_ref().map_err(Clone::clone)
    }
}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
