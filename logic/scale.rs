//! Sudoku Explainer's scale: ratings, difficulties and the names of the techniques.

use std::{fmt, ops::RangeInclusive, str::FromStr};

/// How hard a step is, or the hardest step of a puzzle. It shows and parses as `7.2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rating(pub(super) u8);

/// The four grades that Sudoku Exchange cuts the scale into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Difficulty {
    /// Below 1.5.
    Easy,
    /// Below 2.5.
    Medium,
    /// Below 5.0.
    Hard,
    /// 5.0 and above.
    Expert,
}

/// Why some text is not a [`Rating`] or a [`Difficulty`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum ScaleError {
    #[error("expected a rating from 0 to {}, such as 4.2", Rating::MAX)]
    Rating,
    #[error("expected easy, medium, hard or expert")]
    Difficulty,
}

impl Rating {
    /// Above the rating of every step.
    pub const MAX: Self = Self(u8::MAX);
    /// The easiest step that is sound only in a puzzle with exactly one solution.
    pub const ASSUMES_UNIQUENESS: Self = Self(45);
    /// The least that a puzzle rates if it outlasts every technique here.
    pub const BEYOND: Self = Technique::Beyond.base();

    /// `from_tenths(72)` is 7.2.
    pub const fn from_tenths(tenths: u8) -> Self {
        Self(tenths)
    }

    /// The nearest rating to `number`, if that is on the scale.
    pub fn from_number(number: f64) -> Option<Self> {
        (0.0..=Self::MAX.number()).contains(&number).then(|| Self((number * 10.0).round() as u8))
    }

    /// 72 for 7.2.
    pub const fn tenths(self) -> u8 {
        self.0
    }

    /// The rating as people write it.
    pub fn number(self) -> f64 {
        f64::from(self.0) / 10.0
    }

    /// The grade that holds this rating.
    pub fn difficulty(self) -> Difficulty {
        let holds = |difficulty: &Difficulty| difficulty.ratings().contains(&self);
        Difficulty::ALL.into_iter().find(holds).unwrap_or(Difficulty::Expert)
    }

    /// Whether the scale has a step of this rating. It has gaps up to 6.5, and dynamic chains all but
    /// never pass 9.9.
    pub fn is_on_scale(self) -> bool {
        matches!(self.0, 10 | 12 | 15 | 17 | 19 | 20 | 23 | 25 | 45..=54 | 56..=62 | 65..=99)
            || matches!(self.0, 26..=44) && self.0.is_multiple_of(2)
    }

    pub(super) fn plus(self, tenths: usize) -> Self {
        Self(self.0 + tenths as u8)
    }
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

impl FromStr for Rating {
    type Err = ScaleError;

    fn from_str(text: &str) -> Result<Self, ScaleError> {
        text.parse().ok().and_then(Self::from_number).ok_or(ScaleError::Rating)
    }
}

impl Difficulty {
    /// Every grade, easiest first.
    pub const ALL: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    /// `easy`, `medium`, `hard` or `expert`.
    pub fn name(self) -> &'static str {
        ["easy", "medium", "hard", "expert"][self as usize]
    }

    /// The ratings of this grade.
    pub fn ratings(self) -> RangeInclusive<Rating> {
        let (low, high) = [(0, 14), (15, 24), (25, 49), (50, u8::MAX)][self as usize];
        Rating(low)..=Rating(high)
    }
}

impl fmt::Display for Difficulty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Difficulty {
    type Err = ScaleError;

    fn from_str(text: &str) -> Result<Self, ScaleError> {
        let is_named = |difficulty: &Self| difficulty.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(is_named).ok_or(ScaleError::Difficulty)
    }
}

macro_rules! techniques {
    ($($variant:ident $tenths:literal $name:literal,)*) => {
        /// A way in which a person makes progress.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Technique {
            $(#[doc = $name] $variant,)*
        }

        impl Technique {
            /// Every technique, roughly from the easiest.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name that players know, such as `Hidden Single`.
            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }

            /// The rating before anything is added for the size of the pattern.
            pub const fn base(self) -> Rating {
                Rating([$($tenths,)*][self as usize])
            }
        }
    };
}

techniques! {
    HiddenSingle 10 "Hidden Single",
    DirectPointing 17 "Direct Pointing",
    DirectClaiming 19 "Direct Claiming",
    DirectHiddenPair 20 "Direct Hidden Pair",
    NakedSingle 23 "Naked Single",
    DirectHiddenTriplet 25 "Direct Hidden Triplet",
    Pointing 26 "Pointing",
    Claiming 28 "Claiming",
    NakedPair 30 "Naked Pair",
    XWing 32 "X-Wing",
    HiddenPair 34 "Hidden Pair",
    NakedTriplet 36 "Naked Triplet",
    Swordfish 38 "Swordfish",
    HiddenTriplet 40 "Hidden Triplet",
    XyWing 42 "XY-Wing",
    XyzWing 44 "XYZ-Wing",
    UniqueRectangle 45 "Unique Rectangle",
    UniqueLoop 46 "Unique Loop",
    NakedQuad 50 "Naked Quad",
    Jellyfish 52 "Jellyfish",
    HiddenQuad 54 "Hidden Quad",
    BivalueUniversalGrave 56 "Bivalue Universal Grave",
    AlignedPairExclusion 62 "Aligned Pair Exclusion",
    XCycle 65 "Bidirectional X-Cycle",
    YCycle 65 "Bidirectional Y-Cycle",
    XChain 66 "Forcing X-Chain",
    Cycle 70 "Bidirectional Cycle",
    Chain 70 "Forcing Chain",
    AlignedTripletExclusion 75 "Aligned Triplet Exclusion",
    Nishio 75 "Nishio Forcing Chains",
    CellChains 80 "Cell Forcing Chains",
    RegionChains 80 "Region Forcing Chains",
    DynamicContradiction 85 "Dynamic Contradiction Forcing Chains",
    DynamicDoubleChains 85 "Dynamic Double Forcing Chains",
    DynamicCellChains 85 "Dynamic Cell Forcing Chains",
    DynamicRegionChains 85 "Dynamic Region Forcing Chains",
    Beyond 90 "Beyond Dynamic Chains",
    Reveal 90 "Revealed Cell",
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
