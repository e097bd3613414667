"""The many-facet Rasch model. docs/rasch.md describes it."""
