"""The account that preparation gives of itself."""

from dataclasses import dataclass, field


@dataclass
class Log:
    summary: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """As the fields of `Prepared` with these names."""

    def step(self, sentence: str, in_summary: str | None = None) -> None:
        """Record a step for a methods section, and for the summary, which may also name samples."""
        self.steps.append(sentence)
        self.summary.append(in_summary or sentence)
