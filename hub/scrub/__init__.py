"""Removes secrets and personal data from text. Editor hooks import this, so it loads little."""

from hub.scrub.scrubber import Finding, Scrubbed, Scrubber

__all__ = ["Finding", "Scrubbed", "Scrubber"]
