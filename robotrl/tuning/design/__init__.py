"""The design stage: a search for gaits in many plausible twins. docs/methods.md describes it."""
