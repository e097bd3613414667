# TAM's severities for two rubrics. From the project's root: Rscript tests/reference/tam.R
suppressPackageStartupMessages(library(TAM))

formulas <- list(
  "rating-scale" = ~ item + rater + step,
  "partial-credit" = ~ item + rater + item:step
)
control <- list(
  nodes = seq(-15, 15, length.out = 241), conv = 1e-7, convD = 1e-7, convM = 1e-7, maxiter = 20000
)
raters <- NULL

for (form in names(formulas)) {
  marks <- read.csv(sprintf("tests/reference/%s.csv", form))
  # TAM takes a row for each reading, with a column for each criterion.
  readings <- reshape(marks, direction = "wide", idvar = c("examinee", "rater"), timevar = "item")
  fit <- tam.mml.mfr(
    resp = readings[startsWith(names(readings), "score")],
    facets = readings["rater"], pid = readings$examinee,
    formulaA = formulas[[form]], control = control, verbose = FALSE
  )
  stopifnot(fit$iter < control$maxiter)
  found <- fit$xsi.facets[fit$xsi.facets$facet == "rater", ]
  raters <- rbind(raters, data.frame(
    form, rater = sub("^rater", "", found$parameter), severity = round(found$xsi, 6)
  ))
}

write.csv(raters, "tests/reference/tam_raters.csv", row.names = FALSE, quote = FALSE)
cat(R.version.string, "with TAM", format(packageVersion("TAM")), "\n")
