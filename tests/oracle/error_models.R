# Writes R's answers for unequal and correlated errors to error_models.jsonl, one model to a line.
#
# Run from the root of the project: Rscript tests/oracle/error_models.R
# Needs car, lmtest, MASS, nlme, sandwich and jsonlite.

# `z` is a column for the variance to depend on. `weights` is an expression that R and pandas share.
model <- function(id, formula, z, weights = NULL, rows = 300) {
  list(id = id, data = sub("-.*", "", id), formula = formula, z = z, weights = weights, rows = rows)
}

MODELS <- list(
  model("cars", "mpg ~ weight + origin", "displacement"),
  model("cars-99", "mpg ~ weight + acceleration", "year", rows = 99),
  model("co2", "co2 ~ I(year - 1960) + sin(6.283185 * year)", "year"),
  model("elnino", "dec ~ jan + mar + may + jul + sep + oct + nov", "year"),
  model("engel", "food ~ income", "income"),
  model("engel-origin", "food ~ 0 + income", "income", rows = 40),
  model("engel-weighted", "food ~ income", "income", "1 / (income * income)"),
  model("forbes", "pressure ~ boiling_point", "boiling_point"),
  model("longley", "employed ~ gnp + unemployed + armed_forces + population", "year"),
  model("macrodata", "consumption ~ income + tbill_rate", "unemployment"),
  model("nile", "volume ~ year", "year"),
  model("nile-mean", "volume ~ 1", "year", rows = 28),
  model("stackloss", "stack_loss ~ air_flow + water_temp + acid_conc", "air_flow"),
  model("stackloss-weighted", "stack_loss ~ air_flow + water_temp", "acid_conc", "1 / air_flow"),
  model("strikes", "duration ~ production", "production")
)

POWERS <- c(-1.5, -0.5, 0, 0.25, 1, 2)

gls_of <- function(formula, data, correlation) {
  fit <- nlme::gls(formula, data, correlation, nlme::varFixed(~ I(1 / w)))
  list(coef = I(unname(coef(fit))), se = I(unname(sqrt(diag(vcov(fit))))), sigma = fit$sigma,
       cov_last_row = I(unname(tail(vcov(fit), 1)[1, ])),
       residuals = head(c(residuals(fit)), 3),
       whitened = head(c(residuals(fit, "normalized")), 3) * fit$sigma)
}

# lmtest either refuses weights or reads them as counts, so it gets the whitened regression.
tests_of <- function(X, y, data) {
  whitened <- lm(I(sqrt(data$w) * y) ~ 0 + I(sqrt(data$w) * X))
  bp <- function(formula) {
    test <- lmtest::bptest(whitened, formula, data = data)
    list(statistic = test$statistic, df = test$parameter, p_value = test$p.value)
  }
  dw <- lapply(c(positive = "greater", negative = "less", `two-sided` = "two.sided"),
               function(side) lmtest::dwtest(whitened, alternative = side, iterations = 200))
  list(bp_own = if (any(X != 1)) bp(~ X), bp_z = bp(~ z),
       dw = dw$positive$statistic, dw_p = lapply(dw, `[[`, "p.value"))
}

box_cox_of <- function(X, y, w) {
  profile <- function(power) {
    g <- exp(mean(log(y)))  # in units of the geometric mean, so that no power loses its digits
    transformed <- g * car::bcPower(y / g, power)
    c(logLik(lm(transformed ~ 0 + X, weights = w)))
  }
  best <- optimize(profile, c(-9, 9), maximum = TRUE, tol = 1e-10)
  excess <- function(power) profile(power) - best$objective + qchisq(0.9, 1) / 2
  end <- function(far) uniroot(excess, sort(c(best$maximum, far)), tol = 1e-10)$root
  answers <- list(powers = POWERS, profile = sapply(POWERS, profile), power = best$maximum,
                  interval = c(end(-20), end(20)))
  if (all(w == 1)) {
    answers$mass <- MASS::boxcox(lm(y ~ 0 + X, y = TRUE), POWERS, plotit = FALSE)$y
    answers$car <- unname(car::powerTransform(lm(y ~ 0 + X))$lambda)
  }
  answers
}

# One resample of each kind, refitted, and the standard errors from many resamples of pairs.
bootstrap_of <- function(fit, X, y, w) {
  set.seed(1)
  picks <- sample(length(y), replace = TRUE)
  pool <- weighted.residuals(fit) - mean(weighted.residuals(fit))
  pool <- pool * sigma(fit) / sqrt(mean(pool^2))
  refit <- function(X, y, w) I(unname(lm.wfit(X, y, w)$coefficients))
  list(picks = picks - 1, pairs = refit(X[picks, , drop = FALSE], y[picks], w[picks]),
       residual = refit(X, fitted(fit) + pool[picks] / sqrt(w), w),
       se = if (all(w == 1)) I(unname(sqrt(diag(sandwich::vcovBS(fit, R = 20000))))))
}

answer <- function(model) {
  data <- read.csv(file.path("linreg_teach/datasets", paste0(model$data, ".csv")), na.strings = "")
  data <- head(na.omit(data), model$rows)
  data$w <- if (is.null(model$weights)) 1 else eval(str2lang(model$weights), data)
  data$z <- data[[model$z]]
  formula <- as.formula(model$formula)
  fit <- lm(formula, data, weights = w)
  X <- model.matrix(fit)
  y <- model.response(model.frame(fit))
  data$block <- (seq_along(y) - 1) %/% 4
  answers <- c(model, tests_of(X, y, data), list(
    ar1 = gls_of(formula, data, nlme::corAR1(0.7, fixed = TRUE)),
    blocks = gls_of(formula, data, nlme::corCompSymm(0.4, ~ 1 | block, fixed = TRUE)),
    box_cox = if (all(X[, 1] == 1) && model$data != "co2") box_cox_of(X, y, data$w),
    bootstrap = bootstrap_of(fit, X, y, data$w)
  ))
  jsonlite::toJSON(answers, digits = NA, auto_unbox = TRUE, null = "null")
}

writeLines(sapply(MODELS, answer), "tests/oracle/error_models.jsonl")
