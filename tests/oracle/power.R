# Writes R's answers on power, simultaneous inference and type II tables to power.json.
#
# Run from the root of the project: Rscript tests/oracle/power.R
# Needs car and jsonlite.

f_power <- expand.grid(noncentrality = c(0, 0.01, 3, 20, 1500), df1 = c(1, 4), df2 = c(2, 30, 1000),
                       alpha = c(0.001, 0.05))
f_power$power <- with(f_power, pf(qf(1 - alpha, df1, df2), df1, df2, noncentrality, FALSE))

# Two groups of `size` cases each, whose means are `gap` standard deviations apart.
t_power <- expand.grid(size = c(2, 9, 200), gap = c(0.1, 1, 2.5), alpha = c(0.001, 0.05))
t_power$power <- with(t_power, power.t.test(size, gap, sig.level = alpha, strict = TRUE)$power)

# Equal groups whose means have the sample variance `between`. R's size is not a whole number.
sizes <- expand.grid(groups = c(2, 3, 10), between = c(0.001, 0.1, 1), power = c(0.8, 0.99),
                     alpha = c(0.01, 0.05))
sizes$size <- mapply(function(groups, between, power, alpha) {
  power.anova.test(groups, between.var = between, within.var = 1, sig.level = alpha, power = power)$n
}, sizes$groups, sizes$between, sizes$power, sizes$alpha)

set.seed(1)
families <- list(0.03, c(0.04, 0.01, 0.011, 0.04, 0.9), c(0.02, NA, 0, 1, 0.001), runif(40)^4)
adjusted <- lapply(families, function(p) {
  list(p = I(p), holm = I(p.adjust(p, "holm")), bonferroni = I(p.adjust(p, "bonferroni")))
})

model <- function(data, formula, weights = NULL) {
  d <- na.omit(read.csv(sprintf("linreg_teach/datasets/%s.csv", data), na.strings = c("", "NA")))
  for (name in names(Filter(is.character, d))) {  # dictionary order, whatever the locale
    levels <- unique(d[[name]])
    d[[name]] <- factor(d[[name]], levels[order(tolower(levels), method = "radix")])
  }
  w <- if (!is.null(weights)) eval(str2lang(weights), d)
  fit <- do.call(lm, list(as.formula(formula), d, weights = w))
  table <- suppressMessages(car::Anova(fit))
  known <- !is.na(coef(fit))
  p <- fit$rank
  # R has no call for Scheffé's intervals, so they are made from its estimates and quantiles.
  scheffe <- function(estimate, se, k) {
    unname(c(estimate) + outer(se, c(-1, 1)) * sqrt(k * qf(0.9, k, df.residual(fit))))
  }
  mean <- predict(fit, se.fit = TRUE)
  last <- tail(coef(summary(fit)), 2)
  list(data = data, formula = formula, weights = weights,
       terms = I(rownames(table)), df = I(table$Df), sum_sq = I(table$`Sum Sq`),
       f = I(table$`F value`), p_value = I(table$`Pr(>F)`),
       bonferroni = unname(confint(fit, level = 1 - 0.1 / p)[known, ]),
       scheffe = scheffe(last[, 1], last[, 2], 2),
       band = scheffe(head(mean$fit, 4), head(mean$se.fit, 4), p))
}

models <- list(
  model("barley", "grain_yield ~ variety + site * factor(year)"),
  model("cars", "mpg ~ weight * origin + year", "1 / displacement"),
  model("engel", "food ~ 0 + income + sqrt(income)", "1 / income"),
  model("longley", "employed ~ deflator + gnp + unemployed + armed_forces + population + year"),
  model("penguins", "body_mass_g ~ island + species"),
  model("penguins", "body_mass_g ~ species * sex * bill_depth_mm"),
  model("penguins", "bill_depth_mm ~ species + species:bill_length_mm"),
  model("penguins", "body_mass_g ~ species * island + sex"),
  model("stackloss", "stack_loss ~ air_flow + water_temp + I(air_flow - water_temp) + acid_conc",
        "1 / air_flow")
)

answers <- list(f_power = f_power, t_power = t_power, sizes = sizes, adjusted = adjusted,
                models = models)
jsonlite::write_json(answers, "tests/oracle/power.json", digits = NA, auto_unbox = TRUE,
                     na = "null", null = "null")
