use radiomics_stats::regression::kernels::dot;
use radiomics_stats::regression::{Cholesky, Likelihood};

use super::solver::Problem;

/// This share is added to the curvature's diagonal, so that it stays invertible when the columns are dependent. A step
/// then runs along the dependence until some coefficient reaches 0, which swaps that column for the newcomer.
const DAMPING: f64 = 1e-11;
/// A column with no more than this share of its own is as good as a copy of others.
const COPY: f64 = 1e-7;

/// A column that is in the model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub(super) column: usize,
    /// The sign that its coefficient keeps while it is a member, or 0 if no absolute penalty holds it to one.
    pub(super) sign: f64,
    pub(super) coefficient: f64,
}

/// The columns in the model, with the factor of their curvature at some recent point.
///
/// Factoring costs as much as many steps, and a slightly old curvature still points nearly the right way. So the factor
/// is kept from step to step and penalty to penalty, gaining and losing rows as columns come and go.
pub(super) struct ActiveSet<'a, L> {
    problem: &'a Problem,
    pub(super) members: Vec<Member>,
    factor: Cholesky,
    /// The likelihood and penalty at which the curvature is taken.
    point: L,
    lambda: f64,
    /// How much longer a step should be than the factor says, because the likelihood has flattened since.
    stretch: f64,
    /// The steps taken since.
    age: usize,
}

impl<'a, L: Likelihood> ActiveSet<'a, L> {
    pub(super) fn new(problem: &'a Problem, point: L) -> Self {
        Self { problem, members: Vec::new(), factor: Cholesky::default(), point, lambda: 0.0, stretch: 1.0, age: 0 }
    }

    pub(super) fn columns(&self) -> Vec<usize> {
        self.members.iter().map(|member| member.column).collect()
    }

    /// Factors the curvature at a new point.
    pub(super) fn refresh(&mut self, point: &L, lambda: f64) {
        self.point.clone_from(point);
        (self.lambda, self.factor, self.stretch, self.age) = (lambda, Cholesky::default(), 1.0, 0);
        let members = std::mem::take(&mut self.members);
        self.extend(&members, members.len());
    }

    /// Whether the steps on this factor have cost as much as a new one would. A small set gets one at every step.
    pub(super) fn is_stale(&self) -> bool {
        self.age > self.members.len() / 6
    }

    /// Compares the old curvature with the present one along the last step, which changed the coefficients of `moved`
    /// by `changes` and the predictor by `shift`.
    pub(super) fn rescale(&mut self, now: &L, lambda: f64, shift: &[f64], moved: &[Member], changes: &[f64]) {
        let ridge = |(member, change): (&Member, &f64)| self.problem.penalties[member.column].ridge * change * change;
        let (ridge, mut curved) = (moved.iter().zip(changes).map(ridge).sum::<f64>(), vec![0.0; shift.len()]);
        let [old, new] = [(&self.point, self.lambda), (now, lambda)].map(|(point, lambda)| {
            point.curve(shift, &mut curved);
            dot(shift, &curved) + lambda * ridge
        });
        if (old / new).is_normal() {
            self.stretch = (old / new).clamp(0.2, 5.0);
        }
    }

    /// Takes on the coefficients that a step gave, and lists the columns that it took to 0 in `departed`. A step that
    /// `fell_short` left those columns in, so the factor must then be refreshed.
    pub(super) fn settle(&mut self, mut moved: Vec<Member>, fell_short: bool, departed: &mut Vec<usize>) {
        let mut staying = self.members.iter().peekable();
        moved.retain(|member| {
            let stays = staying.next_if(|other| other.column == member.column).is_some() || fell_short;
            departed.extend((!stays).then_some(member.column));
            stays
        });
        self.members = moved;
        self.age += 1;
    }

    /// Takes in the `newcomers` in turn. After the first `certain` of them, one that copies other members is passed
    /// over, so that a set of equal columns sends in one.
    pub(super) fn extend(&mut self, newcomers: &[Member], certain: usize) {
        let first = self.members.len();
        let columns: Vec<usize> = self.members.iter().chain(newcomers).map(|member| member.column).collect();
        let information = self.problem.columns.information_rows(&columns, first, &self.point);
        let mut places: Vec<usize> = (0..first).collect();
        for (index, (row, &newcomer)) in information.outer_iter().zip(newcomers).enumerate() {
            let diagonal = row[first + index].max(0.0) + self.lambda * self.problem.penalties[newcomer.column].ridge;
            let damping = DAMPING * (diagonal + DAMPING);
            let before = places.iter().map(|&place| row[place]).collect();
            let pivot = |pivot: f64| (index < certain || pivot > COPY * diagonal).then_some(pivot.max(0.0) + damping);
            if self.factor.push(before, diagonal, pivot) {
                places.push(first + index);
                self.members.push(newcomer);
            }
        }
    }

    /// Newton's step up the `slopes`, bent at each coefficient that reaches 0 on the way: that member leaves.
    ///
    /// Returns the change in the coefficient of each column that was a member, and the gain `slopes · step` that the
    /// unbent step promises. The members' coefficients are left as they were.
    pub(super) fn newton_step(&mut self, slopes: &[f64]) -> (Vec<f64>, f64) {
        let mut changes = vec![0.0; slopes.len()];
        let (mut places, mut slopes): (Vec<usize>, Vec<f64>) =
            ((0..slopes.len()).collect(), slopes.iter().map(|slope| slope * self.stretch).collect());
        let mut direction = self.factor.solve(&slopes);
        let gain = dot(&slopes, &direction);
        loop {
            let crossings = self.members.iter().zip(&places).zip(&direction).enumerate().filter_map(
                |(index, ((member, &place), &change))| {
                    let position = member.coefficient + changes[place];
                    (member.sign * change < 0.0 && member.sign * (position + change) <= 0.0)
                        .then(|| (index, (-position / change).max(0.0)))
                },
            );
            let first_crossing = crossings.min_by(|a, b| a.1.total_cmp(&b.1));
            let length = first_crossing.map_or(1.0, |(_, length)| length);
            places.iter().zip(&direction).for_each(|(&place, change)| changes[place] += length * change);
            let Some((index, _)) = first_crossing else { return (changes, gain) };
            changes[places.remove(index)] = -self.members.remove(index).coefficient;
            self.factor.remove(index);
            slopes.remove(index);
            slopes.iter_mut().for_each(|slope| *slope *= 1.0 - length);
            direction = self.factor.solve(&slopes);
        }
    }
}
