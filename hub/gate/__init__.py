"""The one way in: a running `Hub`, and the `Call` through which every operation reads and writes."""
