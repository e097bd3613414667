"""Whether each rater treats groups of examinees as other raters do. docs/methods.md explains."""
