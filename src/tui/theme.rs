//! Styles. They use the terminal's own palette and background, so they read on light and dark alike.

use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::finding::Severity;
use crate::matrix::Mark;
use crate::plan::Verdict;
use crate::preflight::Readiness;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const SELECTED: Style = Style::new().fg(Color::Reset).reversed().not_dim();
pub const ACCENT: Style = Style::new().fg(Color::Cyan).bold();
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const CAUTION: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const OVERLAP: Style = Style::new().fg(Color::Magenta).bold();

pub fn mark(mark: Option<Mark>) -> Style {
    match mark {
        Some(Mark::Current) => GOOD.bold(),
        Some(Mark::Supported | Mark::InRange | Mark::Rke2Only) => GOOD,
        Some(Mark::Overlap) => OVERLAP,
        Some(Mark::Preview | Mark::Extended | Mark::Planned) => CAUTION,
        Some(Mark::Unsupported | Mark::Unknown) => FAINT,
        Some(Mark::Refused) => BAD,
        Some(Mark::Ended | Mark::Rke1Only) | None => PLAIN,
    }
}

/// A sign of one column, and a space after it.
pub fn severity(severity: Severity) -> Span<'static> {
    match severity {
        Severity::Error => Span::styled("✗ ", BAD.bold()),
        Severity::Warning => Span::styled("! ", CAUTION.bold()),
        Severity::Note => Span::styled("i ", FAINT),
    }
}

/// A sign of one column, and a space after it.
pub fn readiness(state: Readiness) -> Span<'static> {
    match state {
        Readiness::Ready => Span::styled("✓ ", GOOD.bold()),
        Readiness::Unknown => Span::styled("? ", CAUTION.bold()),
        Readiness::Reading => Span::styled("… ", FAINT),
        Readiness::NotReady => Span::styled("✗ ", BAD.bold()),
    }
}

pub fn verdict(verdict: Verdict) -> Span<'static> {
    let sign = verdict_sign(verdict);
    Span::styled(format!("{}{verdict}", sign.content), sign.style)
}

pub fn verdict_sign(verdict: Verdict) -> Span<'static> {
    let (sign, style) = match verdict {
        Verdict::Supported => ("✓", GOOD),
        Verdict::Unverified => ("?", CAUTION),
        Verdict::Recovery => ("↺", CAUTION),
        Verdict::Blocked => ("✗", BAD),
    };
    Span::styled(format!("{sign} "), style.bold())
}
