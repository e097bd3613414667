# lme4's fit of each item of three samples. From the project's root: Rscript tests/reference/lme4.R
suppressPackageStartupMessages(library(lme4))

control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
variances <- raters <- NULL

for (sample in c("de-gruijter", "psychology", "schools")) {
  marks <- read.csv(sprintf("sample_data/%s.csv", sample), colClasses = c(rater = "character"))
  if (is.null(marks$item)) marks$item <- "essay"
  marks <- marks[marks$rater != "999", ]  # a code that several raters share
  if (sample == "de-gruijter") {
    # Raterboard leaves out blank answers: here, the essays to which both raters gave 0.
    marks <- marks[ave(marks$score, marks$examinee, FUN = max) > 0, ]
  }

  for (item in sort(unique(marks$item))) {
    fit <- lmer(
      score ~ 1 + (1 | examinee) + (1 | rater),
      marks[marks$item == item, ], REML = TRUE, control = control
    )
    components <- VarCorr(fit)
    variances <- rbind(variances, data.frame(
      sample, item,
      var_examinee = round(components$examinee[1], 6),
      var_rater = round(components$rater[1], 6),
      var_error = round(sigma(fit)^2, 6)
    ))
    modes <- ranef(fit)$rater
    raters <- rbind(raters, data.frame(
      sample, item, rater = rownames(modes), mode = round(modes[[1]], 6)
    ))
  }
}

write.csv(variances, "tests/reference/lme4_variances.csv", row.names = FALSE, quote = FALSE)
write.csv(raters, "tests/reference/lme4_raters.csv", row.names = FALSE, quote = FALSE)
cat(R.version.string, "with lme4", format(packageVersion("lme4")), "\n")
