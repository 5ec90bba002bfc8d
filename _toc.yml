format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/preface
      - file: book/notation
  - caption: "Part I: Geometry"
    numbered: 2
    chapters:
      - file: book/model
      - file: book/mle
      - file: book/projection
      - file: book/gram-schmidt
      - file: book/r-squared
      - file: book/partitioned
  - caption: "Part II: Inference"
    numbered: 2
    chapters:
      - file: book/gauss-markov
      - file: book/cochran
      - file: book/intervals-tests
      - file: book/f-tests
  - caption: "Part III: Assessment and prediction"
    numbered: 2
    chapters:
      - file: book/residuals
      - file: book/leave-one-out
      - file: book/residual-plots
      - file: book/leverage
      - file: book/cook
      - file: book/collinearity
      - file: book/prediction
  - caption: "Part IV: Practice"
    numbered: 2
    chapters:
      - file: book/factors
      - file: book/weighted
      - file: book/sandwich
      - file: book/power
      - file: book/model-choice
      - file: book/case-study
  - caption: Appendices
    numbered: 2
    style: alphaupper
    chapters:
      - file: book/linear-algebra
      - file: book/distributions
      - file: book/checks
  - caption: For instructors
    chapters:
      - file: book/syllabus
      - file: book/instructors
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/data
      - file: book/equivalents
      - file: book/api
      - file: book/claims
