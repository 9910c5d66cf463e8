use policy_api::Severity;

/// How good the news is. Each has a colour and an icon, so that colour is never the only signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Good,
    Warn,
    Bad,
    Info,
    Neutral,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
            Self::Info => "info",
            Self::Neutral => "neutral",
        }
    }

    pub(crate) fn icon(self) -> &'static str {
        match self {
            Self::Good => "check",
            Self::Warn => "warn",
            Self::Bad => "cross",
            Self::Info | Self::Neutral => "info",
        }
    }
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Bad,
            Severity::Warning => Self::Warn,
            Severity::Info => Self::Info,
        }
    }
}
