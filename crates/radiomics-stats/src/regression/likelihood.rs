use super::kernels::dot;

/// A concave log-likelihood `ℓ` of a linear predictor `η`, with its derivatives at the point last moved to.
pub trait Likelihood: Clone {
    /// Moves to `predictor`, which has a value for each row, and returns `ℓ` there.
    fn move_to(&mut self, predictor: &[f64]) -> f64;

    /// `∂ℓ/∂η`: for each row, what was observed less what is expected.
    fn residuals(&self) -> &[f64];

    /// Writes the curvature `−∂²ℓ/∂η²` times `vector` to `product`.
    fn curve(&self, vector: &[f64], product: &mut [f64]);

    /// The least upper bound of `ℓ`, from which deviance is measured.
    fn saturated(&self) -> f64 {
        0.0
    }
}

/// The probability that has the given log-odds.
pub fn expit(log_odds: f64) -> f64 {
    (1.0 + (-log_odds).exp()).recip()
}

/// `Σ weight · ln(value)` for values within `10^±150`, at the cost of one logarithm for a run of equal weights.
#[derive(Debug, Clone, Copy)]
pub struct LogSum {
    sum: f64,
    weight: f64,
    product: f64,
}

impl LogSum {
    /// The empty sum.
    pub const ZERO: Self = Self { sum: 0.0, weight: 1.0, product: 1.0 };

    /// Adds a term.
    #[inline]
    pub fn add(&mut self, weight: f64, value: f64) {
        if weight != self.weight || !(1e-150..1e150).contains(&self.product) {
            *self = Self { sum: self.total(), weight, product: 1.0 };
        }
        self.product *= value;
    }

    /// The sum so far.
    #[inline]
    pub fn total(&self) -> f64 {
        self.sum + self.weight * self.product.ln()
    }
}

/// The likelihood of two classes, with `η` as the log-odds of the positive one.
#[derive(Debug, Clone)]
pub struct Binomial {
    /// 1 for a positive row and −1 for a negative one.
    signs: Vec<f64>,
    residuals: Vec<f64>,
    variances: Vec<f64>,
}

impl Binomial {
    /// The likelihood of the given classes.
    pub fn new(classes: impl IntoIterator<Item = bool>) -> Self {
        let signs: Vec<f64> = classes.into_iter().map(|positive| if positive { 1.0 } else { -1.0 }).collect();
        Self { residuals: vec![0.0; signs.len()], variances: vec![0.0; signs.len()], signs }
    }
}

impl Likelihood for Binomial {
    fn move_to(&mut self, predictor: &[f64]) -> f64 {
        let (mut logs, mut wrong_side) = (LogSum::ZERO, 0.0);
        let outputs = self.residuals.iter_mut().zip(&mut self.variances);
        for ((residual, variance), (sign, log_odds)) in outputs.zip(self.signs.iter().zip(predictor)) {
            // Working with the odds of the less likely class cannot overflow, and keeps tiny residuals exact.
            let (margin, odds) = (sign * log_odds, (-log_odds.abs()).exp());
            let likelier = (1.0 + odds).recip();
            *residual = sign * likelier * if margin < 0.0 { 1.0 } else { odds };
            *variance = odds * likelier * likelier;
            wrong_side += margin.min(0.0);
            logs.add(1.0, likelier);
        }
        wrong_side + logs.total()
    }

    fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    fn curve(&self, vector: &[f64], product: &mut [f64]) {
        for (product, (value, variance)) in product.iter_mut().zip(vector.iter().zip(&self.variances)) {
            *product = value * variance;
        }
    }
}

/// Least squares: `ℓ = −½ Σ (y − η)²`.
#[derive(Debug, Clone)]
pub struct Gaussian {
    values: Vec<f64>,
    residuals: Vec<f64>,
}

impl Gaussian {
    /// The likelihood of the given values.
    pub fn new(values: Vec<f64>) -> Self {
        Self { residuals: values.clone(), values }
    }
}

impl Likelihood for Gaussian {
    fn move_to(&mut self, predictor: &[f64]) -> f64 {
        for (residual, (value, fitted)) in self.residuals.iter_mut().zip(self.values.iter().zip(predictor)) {
            *residual = value - fitted;
        }
        -dot(&self.residuals, &self.residuals) / 2.0
    }

    fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    fn curve(&self, vector: &[f64], product: &mut [f64]) {
        product.copy_from_slice(vector);
    }
}
