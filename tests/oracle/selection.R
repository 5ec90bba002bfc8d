# Writes R's answers on subsets and ridge regression to selection.json.
#
# Run from the root of the project: Rscript tests/oracle/selection.R
# Needs MASS and jsonlite.

read <- function(data) {
  na.omit(read.csv(sprintf("linreg_teach/datasets/%s.csv", data), na.strings = c("", "NA")))
}
weigh <- function(d, weights) if (!is.null(weights)) eval(str2lang(weights), d)

# Every model that can be reached by dropping terms as `drop1` allows.
subsets <- function(data, formula, weights = NULL) {
  d <- read(data)
  fit <- function(f) do.call(lm, list(f, d, weights = weigh(d, weights)))
  full <- fit(as.formula(formula))
  found <- list()
  visit <- function(labels) {
    name <- if (length(labels)) paste(labels, collapse = " + ") else "1"
    if (!is.null(found[[name]])) return()
    f <- reformulate(name, formula(full)[[2]])
    m <- fit(f)
    found[[name]] <<- list(
      terms = name, p = m$rank, rss = deviance(m), cp = extractAIC(m, sigma(full)^2)[2],
      aic = AIC(m), bic = BIC(m), press = sum(rstandard(m, type = "predictive")^2))
    for (term in drop.scope(f)) visit(setdiff(labels, term))
  }
  visit(attr(terms(full), "term.labels"))
  list(data = data, formula = formula, weights = weights, models = unname(found))
}

# `lm.ridge` takes no weights, and gives neither df nor PRESS. For those, ridge is least squares
# on the data with one more row for each penalised column.
ridge <- function(data, formula, weights = NULL, scale = TRUE) {
  d <- read(data)
  f <- as.formula(formula)
  X <- model.matrix(f, d)
  y <- d[[all.vars(f)[1]]]
  n <- nrow(X)
  w <- if (is.null(weights)) rep(1, n) else weigh(d, weights)
  slopes <- colnames(X) != "(Intercept)"
  centred <- if (all(slopes)) X else sweep(X, 2, colSums(w * X) / sum(w))
  units <- if (scale) sqrt(colSums(w * centred^2) / n) else rep(1, ncol(X))
  penalties <- c(0.001, 0.5, 30, 1e4)
  fits <- lapply(penalties, function(penalty) {
    rows <- diag(sqrt(penalty) * units)[slopes, ]
    lm(c(y, rep(0, nrow(rows))) ~ 0 + rbind(X, rows), weights = c(w, rep(1, nrow(rows))))
  })
  mass <- if (scale && is.null(weights)) coef(MASS::lm.ridge(f, d, lambda = penalties))
  list(data = data, formula = formula, weights = weights, scale = scale, penalties = penalties,
       coef = unname(if (is.null(mass)) t(sapply(fits, coef)) else mass),
       df = sapply(fits, function(m) sum(hatvalues(m)[1:n])),
       press = sapply(fits, function(m) sum(rstandard(m, type = "predictive")[1:n]^2)))
}

longley <- "employed ~ deflator + gnp + unemployed + armed_forces + population + year"
dependent <- "stack_loss ~ air_flow + water_temp + I(air_flow - water_temp) + acid_conc"
answers <- list(
  subsets = list(
    subsets("longley", longley),
    subsets("cars", "mpg ~ weight * origin + year", "1 / displacement"),
    subsets("penguins", "body_mass_g ~ species * sex * bill_depth_mm"),
    subsets("stackloss", dependent, "1 / air_flow")
  ),
  ridge = list(
    ridge("longley", longley),
    ridge("longley", longley, scale = FALSE),
    ridge("cars", "mpg ~ weight * origin + year"),
    ridge("cars", "mpg ~ weight * origin + year", "1 / displacement"),
    ridge("cars", "mpg ~ weight + year", "1 / displacement", scale = FALSE),
    ridge("engel", "food ~ 0 + income + sqrt(income)"),
    ridge("engel", "food ~ 0 + income + sqrt(income)", "1 / income"),
    ridge("stackloss", dependent)
  )
)
jsonlite::write_json(answers, "tests/oracle/selection.json", digits = NA, auto_unbox = TRUE,
                     null = "null")
