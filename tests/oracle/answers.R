# Writes R's answers for the models below to answers.jsonl, one model to a line, to 15 digits.
#
# Run from the root of the project: Rscript tests/oracle/answers.R
# Needs car, sandwich and jsonlite.

# Levels in dictionary order, which is R's default in an English locale, whatever the locale here.
as_factor <- function(x) {
  levels <- unique(na.omit(x))
  factor(x, levels[order(tolower(levels), method = "radix")])
}

# `reduced` is a nested model to test against. `weights` is an expression that R and pandas share.
model <- function(id, formula, reduced = NULL, weights = NULL) {
  list(id = id, data = sub("-.*", "", id), formula = formula, reduced = reduced, weights = weights)
}

MODELS <- list(
  model("anes96", "self_view ~ factor(party) + age + education", "self_view ~ party + age"),
  model("anscombe", "y ~ series * x", "y ~ x"),
  model("barley", "grain_yield ~ variety + site * factor(year)", "grain_yield ~ variety + site"),
  model("cars", "mpg ~ weight + horsepower + origin", "mpg ~ horsepower"),
  model("cars-curved", "log(mpg) ~ weight + I(weight^2) + year", "log(mpg) ~ weight"),
  model("cars-weighted", "mpg ~ weight * origin + year", "mpg ~ weight", "1 / displacement"),
  model("co2", "co2 ~ I(year - 1980) + I((year - 1980)^2) + sin(6.283185 * year)", "co2 ~ 1"),
  model("elnino", "dec ~ jan + mar + may + jul + sep + oct + nov", "dec ~ oct + nov"),
  model("engel", "food ~ income", "food ~ 0 + income"),
  model("engel-origin", "food ~ 0 + income"),
  model("engel-weighted", "food ~ income", "food ~ 1", "1 / (income * income)"),
  model("engel-weighted-origin", "food ~ 0 + income + sqrt(income)", NULL, "1 / income"),
  model("forbes", "log10(pressure) ~ boiling_point", "log10(pressure) ~ 1"),
  model("grunfeld", "invest ~ value + capital + firm", "invest ~ value + capital"),
  model("longley", "employed ~ deflator + gnp + unemployed + armed_forces + population + year",
        "employed ~ unemployed + armed_forces + year"),
  model("macrodata", "log(consumption) ~ log(income) + tbill_rate + factor(quarter)",
        "log(consumption) ~ log(income)"),
  model("nile", "volume ~ year", "volume ~ 1"),
  model("nile-mean", "volume ~ 1"),
  model("penguins", "body_mass_g ~ flipper_length_mm + species * sex", "body_mass_g ~ sex"),
  model("penguins-slopes", "bill_depth_mm ~ species + species:bill_length_mm",
        "bill_depth_mm ~ species + bill_length_mm"),
  model("penguins-empty-cells", "body_mass_g ~ species * island", "body_mass_g ~ species"),
  model("randhie", "log(visits + 1) ~ log_coinsurance + deductible + limitation * disease",
        "log(visits + 1) ~ disease"),
  model("seattle_weather", "temp_max ~ temp_min + sqrt(precipitation) + wind + weather",
        "temp_max ~ temp_min"),
  model("stackloss", "stack_loss ~ air_flow + water_temp + acid_conc", "stack_loss ~ air_flow"),
  model("stackloss-aliased",
        "stack_loss ~ air_flow + water_temp + I(air_flow - water_temp) + acid_conc",
        "stack_loss ~ air_flow", "1 / air_flow"),
  model("statecrime", "murder ~ hs_grad + poverty + single + white + urban", "murder ~ single"),
  model("strikes", "log(duration) ~ production", "log(duration) ~ 1"),
  model("wheat", "log(wages) ~ year + wheat", "log(wages) ~ year")
)

LEVEL <- 0.9  # not the default, so that an ignored argument shows

# Both ends and the middle, and the most extreme cases. Positions are among the rows used.
sample_cases <- function(fit) {
  spread <- round(seq(1, nobs(fit), length.out = 4))
  extreme <- sapply(list(hatvalues(fit), abs(rstudent(fit)), cooks.distance(fit)), which.max)
  sort(unique(c(spread, extreme)))
}

summary_of <- function(fit) {
  s <- summary(fit)
  rss <- deviance(fit)
  list(
    n = nobs(fit), rank = fit$rank, df_resid = fit$df.residual, sigma = s$sigma, rss = rss,
    r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, overall_f = s$fstatistic[1],
    log_likelihood = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
    press = sum((weighted.residuals(fit) / (1 - hatvalues(fit)))^2),
    variance_mle = rss / nobs(fit),
    variance_interval = rss / qchisq(c(1 + LEVEL, 1 - LEVEL) / 2, fit$df.residual)
  )
}

coefficients_of <- function(fit) {
  table <- cbind(coef(summary(fit)), na.omit(confint(fit, level = LEVEL)))
  setNames(as.data.frame(table), c("estimate", "se", "t", "p_value", "lower", "upper"))
}

influence_of <- function(fit) {
  data.frame(
    fitted = fitted(fit), residual = residuals(fit), leverage = hatvalues(fit),
    standardized = rstandard(fit), studentized = rstudent(fit),
    loo_residual = residuals(fit) / (1 - hatvalues(fit)),
    cooks_distance = cooks.distance(fit), dffits = dffits(fit), covratio = covratio(fit),
    dfbeta = dfbeta(fit)[, fit$rank], dfbetas = dfbetas(fit)[, fit$rank],
    loo_sigma = lm.influence(fit)$sigma
  )
}

f_test_of <- function(test) {
  list(statistic = test$F[2], df = c(test$Df[2], test$Res.Df[2]), p_value = test$`Pr(>F)`[2])
}

kept_columns <- function(fit) model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
weights_of <- function(fit) if (is.null(weights(fit))) rep(1, nobs(fit)) else weights(fit)
response_of <- function(fit) model.response(model.frame(fit))

# The last column and the response, each with the other columns taken out.
partial_of <- function(fit) {
  X <- kept_columns(fit)
  both <- cbind(x = X[, fit$rank], y = response_of(fit))
  w <- weights_of(fit)
  as.data.frame(sqrt(w) * lm.wfit(X[, -fit$rank, drop = FALSE], both, w)$residuals)
}

# Points on the edge of the joint confidence region of the last two coefficients.
ellipse_of <- function(fit) {
  pair <- tail(which(!is.na(coef(fit))), 2)
  unname(car::confidenceEllipse(fit, pair, levels = LEVEL, segments = 5, draw = FALSE)[1:5, ])
}

# Two restrictions that mix every coefficient, with a right-hand side near the estimate.
hypothesis_of <- function(fit) {
  s <- coef(summary(fit))
  C <- rbind(1, (-1)^seq_len(nrow(s)) * seq_len(nrow(s)))[seq_len(min(2, nrow(s))), , drop = FALSE]
  C <- signif(sweep(C, 2, s[, 2], "/"), 2)
  rhs <- round(C %*% s[, 1]) + 2
  test <- car::linearHypothesis(fit, C, c(rhs), singular.ok = TRUE)
  list(C = C, rhs = I(c(rhs)), result = f_test_of(test))
}

# Column by column, as car::vif gives for terms of one column.
collinearity_of <- function(fit, cases) {
  X <- kept_columns(fit)
  w <- weights_of(fit)
  scaled <- sqrt(w) * X
  answers <- list(
    condition_raw = kappa(scaled, exact = TRUE),
    condition_scaled = kappa(sweep(scaled, 2, sqrt(colSums(scaled^2)), "/"), exact = TRUE)
  )
  if (attr(terms(fit), "intercept") == 0 || ncol(X) < 3) return(answers)
  columns <- as.data.frame(unname(X[, -1]))
  y <- response_of(fit)
  if (!anyNA(coef(fit))) answers$vif <- car::vif(lm(y ~ ., columns, weights = w))
  if (is.null(weights(fit))) {
    pca <- prcomp(columns, scale. = TRUE)
    answers$components <- list(variance = pca$sdev^2)
    if (pca$sdev[1] > 1.01 * pca$sdev[2]) {  # in a tie, no one direction is first
      answers$components$first <- pca$rotation[, 1]
      answers$components$scores <- pca$x[cases, 1]
    }
  }
  answers
}

answer <- function(model) {
  data <- read.csv(file.path("linreg_teach/datasets", paste0(model$data, ".csv")), na.strings = "")
  data[] <- lapply(data, function(x) if (is.character(x)) as_factor(x) else x)
  data$w <- if (is.null(model$weights)) 1 else eval(str2lang(model$weights), data)
  fit_to <- function(formula, data) {
    formula <- as.formula(formula)
    if (is.null(model$weights)) lm(formula, data) else lm(formula, data, weights = w)
  }
  fit <- fit_to(model$formula, data)
  used <- data[names(residuals(fit)), ]
  cases <- sample_cases(fit)
  rows <- as.integer(rownames(used)) - 1  # as pandas labels them

  # New points: the sampled cases with each measurement moved by 3%.
  new <- used[cases, ]
  moved <- setdiff(names(Filter(is.numeric, new)), c("w", "year", "party", "quarter"))
  new[moved] <- new[moved] * 1.03
  band <- function(interval) {
    band <- suppressWarnings(predict(fit, new, interval = interval, level = LEVEL, weights = new$w))
    setNames(as.data.frame(band), c("fit", "lower", "upper"))
  }

  outlier <- car::outlierTest(fit, cutoff = Inf, n.max = 1)
  answers <- c(model, list(
    level = LEVEL,
    names = I(names(na.omit(coef(fit)))), aliased = I(names(which(is.na(coef(fit))))),
    summary = summary_of(fit),
    coefficients = coefficients_of(fit),
    cov_last_row = I(vcov(fit, complete = FALSE)[fit$rank, ]),
    sandwich_se = sapply(paste0("HC", 0:3), simplify = FALSE,
                         function(type) I(sqrt(diag(sandwich::vcovHC(fit, type))))),
    anova = setNames(as.data.frame(anova(fit)), c("df", "sum_sq", "mean_sq", "f", "p_value")),
    hypothesis = hypothesis_of(fit),
    rows = rows[cases],
    influence = influence_of(fit)[cases, ],
    partial = if (fit$rank > 1) partial_of(fit)[cases, ],
    ellipse = if (fit$rank > 1) ellipse_of(fit),
    outlier = list(row = as.integer(names(outlier$rstudent)) - 1, studentized = outlier$rstudent,
                   p_value = outlier$p, bonferroni = min(1, outlier$bonf.p, na.rm = TRUE)),
    collinearity = collinearity_of(fit, cases),
    moved = I(moved), confidence = band("confidence"), prediction = band("prediction")
  ))
  if (!is.null(model$reduced)) {
    answers$nested <- f_test_of(anova(fit_to(model$reduced, used), fit))
  }
  jsonlite::toJSON(answers, digits = NA, auto_unbox = TRUE, dataframe = "columns",
                   rownames = FALSE, na = "null", null = "null")
}

writeLines(sapply(MODELS, answer), "tests/oracle/answers.jsonl")
