//! Figures over the last second, minute, hour, day and week, in a fixed amount of memory.

/// How many samples a [`Series`] has.
pub const SAMPLES: usize = 60;

/// How far back a [`Series`] goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Period {
    /// A sample for each sixtieth of a second.
    Second,
    /// A sample for each second.
    Minute,
    /// A sample for each minute.
    Hour,
    /// A sample for each 24 minutes.
    Day,
    /// A sample for each 168 minutes.
    Week,
}

/// The seconds that one sample of each period covers.
const WIDTHS: [f64; 5] = [1.0 / 60.0, 1.0, 60.0, 1440.0, 10080.0];

/// The history of one figure, oldest first, up to the last frame.
///
/// A sample sums up the frames in its span. One without a frame repeats the one before, and those
/// from before the first frame are 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Series {
    /// The means.
    pub avg: [f32; SAMPLES],
    /// The least values.
    pub min: [f32; SAMPLES],
    /// The greatest values.
    pub max: [f32; SAMPLES],
}

impl Default for Series {
    fn default() -> Self {
        Self { avg: [0.0; SAMPLES], min: [0.0; SAMPLES], max: [0.0; SAMPLES] }
    }
}

impl Series {
    /// The newest mean.
    pub fn last(&self) -> f32 {
        self.avg[SAMPLES - 1]
    }
}

/// `N` figures over some frames.
#[derive(Clone, Copy)]
struct Sample<const N: usize> {
    frames: u32,
    sum: [f64; N],
    min: [f32; N],
    max: [f32; N],
}

impl<const N: usize> Sample<N> {
    const EMPTY: Self = Self { frames: 0, sum: [0.0; N], min: [0.0; N], max: [0.0; N] };

    fn add(&mut self, other: &Self) {
        if self.frames == 0 {
            *self = *other;
            return;
        }
        self.frames = self.frames.saturating_add(other.frames);
        for at in 0..N {
            self.sum[at] += other.sum[at];
            self.min[at] = self.min[at].min(other.min[at]);
            self.max[at] = self.max[at].max(other.max[at]);
        }
    }
}

#[derive(Clone)]
struct Ring<const N: usize> {
    samples: [Sample<N>; SAMPLES],
    /// The number of the newest span.
    newest: u64,
}

impl<const N: usize> Ring<N> {
    fn add(&mut self, span: u64, sample: &Sample<N>) {
        let place = |span: u64| (span % SAMPLES as u64) as usize;
        if span > self.newest {
            let previous = self.samples[place(self.newest)];
            let passed = (self.newest + 1..span).rev().take(SAMPLES);
            passed.for_each(|passed| self.samples[place(passed)] = previous);
            self.samples[place(span)].frames = 0;
            self.newest = span;
        }
        self.samples[place(self.newest)].add(sample);
    }
}

/// A frame goes into the shortest period only. The others hear of it when its second is over.
pub(crate) struct History<const N: usize> {
    rings: Vec<Ring<N>>,
    /// The frames of this second.
    open: Sample<N>,
    second: f64,
}

impl<const N: usize> Default for History<N> {
    fn default() -> Self {
        let ring = Ring { samples: [Sample::EMPTY; SAMPLES], newest: 0 };
        Self { rings: vec![ring; WIDTHS.len()], open: Sample::EMPTY, second: 0.0 }
    }
}

impl<const N: usize> History<N> {
    pub(crate) fn record(&mut self, time: f64, figures: [f64; N]) {
        if time >= self.second + 1.0 {
            for (ring, width) in self.rings.iter_mut().zip(WIDTHS).skip(1) {
                if self.open.frames > 0 {
                    ring.add((self.second / width) as u64, &self.open);
                }
            }
            (self.open.frames, self.second) = (0, time.floor());
        }
        let narrow = figures.map(|figure| figure as f32);
        let sample = Sample { frames: 1, sum: figures, min: narrow, max: narrow };
        self.rings[0].add((time / WIDTHS[0]) as u64, &sample);
        self.open.add(&sample);
    }

    pub(crate) fn series(&self, figure: usize, period: Period) -> Series {
        let (mut ring, mut series) = (self.rings[period as usize].clone(), Series::default());
        if period != Period::Second && self.open.frames > 0 {
            ring.add((self.second / WIDTHS[period as usize]) as u64, &self.open);
        }
        ring.samples.rotate_left(((ring.newest % SAMPLES as u64) as usize + 1) % SAMPLES);
        for (at, sample) in ring.samples.iter().enumerate().filter(|(_, it)| it.frames > 0) {
            series.avg[at] = (sample.sum[figure] / f64::from(sample.frames)) as f32;
            (series.min[at], series.max[at]) = (sample.min[figure], sample.max[figure]);
        }
        series
    }
}
