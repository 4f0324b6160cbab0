"""What only Windows can show. Elsewhere these are not collected; `.ci/wine/run` runs them under Wine."""
